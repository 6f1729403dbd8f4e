PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE bests (
            track TEXT NOT NULL,
            class TEXT NOT NULL,
            physics INTEGER NOT NULL,
            measure TEXT NOT NULL,
            seconds REAL NOT NULL CHECK (typeof(seconds) = 'real' AND seconds >= 0),
            replay TEXT CHECK (replay IS NULL OR typeof(replay) = 'text'),
            PRIMARY KEY (track, class, physics, measure)
        );
INSERT INTO "bests" VALUES('cf15b95b23f871e2fa93554e864ca79c','5-inch 6S',1,'lap',9.25,'a.dsreplay');
CREATE TABLE lessons (
            id TEXT NOT NULL PRIMARY KEY CHECK (typeof(id) = 'text'),
            medal INTEGER NOT NULL CHECK (medal IN (0, 1, 2, 3)),
            best REAL CHECK (best IS NULL OR typeof(best) = 'real'),
            attempts INTEGER NOT NULL CHECK (typeof(attempts) = 'integer' AND attempts >= 0)
        , paid INTEGER NOT NULL DEFAULT 0 CHECK (paid IN (0, 1, 2, 3)));
INSERT INTO "lessons" VALUES('first-hover',2,0.5,3,1);
CREATE TABLE medals (
            track TEXT NOT NULL,
            class TEXT NOT NULL,
            physics INTEGER NOT NULL,
            level INTEGER NOT NULL CHECK (level IN (0, 1, 2, 3)),
            PRIMARY KEY (track, class, physics)
        );
INSERT INTO "medals" VALUES('cf15b95b23f871e2fa93554e864ca79c','5-inch 6S',1,2);
CREATE TABLE owned_parts (
            id TEXT NOT NULL PRIMARY KEY CHECK (typeof(id) = 'text'),
            paid INTEGER CHECK (paid IS NULL OR typeof(paid) = 'integer' AND paid >= 0)
        );
CREATE TABLE wallet (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            credits INTEGER NOT NULL CHECK (typeof(credits) = 'integer' AND credits >= 0)
        );
COMMIT;
