PRAGMA user_version = 5;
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
INSERT INTO "bests" VALUES('90dd6f395a24a11ec0e16d8d45639b0f','5-inch 6S',2,'lap',18.25,NULL);
CREATE TABLE courses (
            id INTEGER PRIMARY KEY,
            track TEXT NOT NULL CHECK (typeof(track) = 'text'),
            class TEXT NOT NULL CHECK (typeof(class) = 'text'),
            name TEXT NOT NULL CHECK (typeof(name) = 'text'),
            daily INTEGER CHECK (daily IS NULL OR typeof(daily) = 'integer' AND daily BETWEEN 1 AND 3652059),
            UNIQUE (track, class)
        );
INSERT INTO "courses" VALUES(1,'90dd6f395a24a11ec0e16d8d45639b0f','5-inch 6S','Daily 2027-01-06',739987);
CREATE TABLE cup_results (
            cup TEXT NOT NULL CHECK (typeof(cup) = 'text'),
            round INTEGER NOT NULL CHECK (typeof(round) = 'integer' AND round >= 0),
            pilot TEXT NOT NULL CHECK (typeof(pilot) = 'text'),
            rank INTEGER NOT NULL CHECK (typeof(rank) = 'integer' AND rank >= 1),
            points INTEGER NOT NULL CHECK (typeof(points) = 'integer' AND points >= 0),
            seconds REAL CHECK (seconds IS NULL OR typeof(seconds) = 'real' AND seconds >= 0),
            PRIMARY KEY (cup, round, pilot)
        ) WITHOUT ROWID;
INSERT INTO "cup_results" VALUES('club',0,'Fizz',6,3,55.0);
INSERT INTO "cup_results" VALUES('club',0,'Glitch',2,8,51.0);
INSERT INTO "cup_results" VALUES('club',0,'Rivet',1,10,50.0);
INSERT INTO "cup_results" VALUES('club',0,'Sprocket',5,4,54.0);
INSERT INTO "cup_results" VALUES('club',0,'Thistle',4,5,53.0);
INSERT INTO "cup_results" VALUES('club',0,'You',3,6,52.0);
CREATE TABLE cups (
            id TEXT NOT NULL PRIMARY KEY CHECK (typeof(id) = 'text'),
            attempt INTEGER NOT NULL CHECK (typeof(attempt) = 'integer' AND attempt >= 1),
            prize INTEGER CHECK (prize IS NULL OR typeof(prize) = 'integer' AND prize >= 0),
            best INTEGER CHECK (best IS NULL OR typeof(best) = 'integer' AND best >= 1)
        ) WITHOUT ROWID;
INSERT INTO "cups" VALUES('club',2,NULL,2);
CREATE TABLE flight_time (
            day INTEGER NOT NULL CHECK (typeof(day) = 'integer' AND day BETWEEN 1 AND 3652059),
            activity TEXT NOT NULL CHECK (typeof(activity) = 'text'),
            seconds REAL NOT NULL CHECK (typeof(seconds) = 'real' AND seconds BETWEEN 0 AND 1e9),
            PRIMARY KEY (day, activity)
        ) WITHOUT ROWID;
INSERT INTO "flight_time" VALUES(739987,'racing',61.5);
CREATE TABLE freestyle_scores (
            map TEXT NOT NULL PRIMARY KEY CHECK (typeof(map) = 'text'),
            score INTEGER NOT NULL CHECK (typeof(score) = 'integer' AND score >= 0)
        ) WITHOUT ROWID;
INSERT INTO "freestyle_scores" VALUES('port',4200);
CREATE TABLE gaps_found (
            map TEXT NOT NULL CHECK (typeof(map) = 'text'),
            gap TEXT NOT NULL CHECK (typeof(gap) = 'text'),
            PRIMARY KEY (map, gap)
        ) WITHOUT ROWID;
INSERT INTO "gaps_found" VALUES('port','Letterbox');
CREATE TABLE laps (
            course INTEGER NOT NULL CHECK (typeof(course) = 'integer'),
            day INTEGER NOT NULL CHECK (typeof(day) = 'integer' AND day BETWEEN 1 AND 3652059),
            times BLOB NOT NULL CHECK (typeof(times) = 'blob' AND length(times) > 0 AND length(times) % 4 = 0),
            PRIMARY KEY (course, day)
        ) WITHOUT ROWID;
INSERT INTO "laps" VALUES(1,739987,X'2C4C00004A47000071110100');
CREATE TABLE lessons (
            id TEXT NOT NULL PRIMARY KEY CHECK (typeof(id) = 'text'),
            medal INTEGER NOT NULL CHECK (medal IN (0, 1, 2, 3)),
            best REAL CHECK (best IS NULL OR typeof(best) = 'real'),
            attempts INTEGER NOT NULL CHECK (typeof(attempts) = 'integer' AND attempts >= 0)
        , paid INTEGER NOT NULL DEFAULT 0 CHECK (paid IN (0, 1, 2, 3)));
CREATE TABLE medals (
            track TEXT NOT NULL,
            class TEXT NOT NULL,
            physics INTEGER NOT NULL,
            level INTEGER NOT NULL CHECK (level IN (0, 1, 2, 3)),
            PRIMARY KEY (track, class, physics)
        );
CREATE TABLE owned_parts (
            id TEXT NOT NULL PRIMARY KEY CHECK (typeof(id) = 'text'),
            paid INTEGER CHECK (paid IS NULL OR typeof(paid) = 'integer' AND paid >= 0)
        );
INSERT INTO "owned_parts" VALUES('primer-5',NULL);
INSERT INTO "owned_parts" VALUES('primer-2205-1750kv',NULL);
INSERT INTO "owned_parts" VALUES('wisp-5.1x3.1x3',NULL);
INSERT INTO "owned_parts" VALUES('primer-4s-1300',NULL);
INSERT INTO "owned_parts" VALUES('primer-30a-20',NULL);
INSERT INTO "owned_parts" VALUES('slate-basic',NULL);
INSERT INTO "owned_parts" VALUES('primer-micro',NULL);
INSERT INTO "owned_parts" VALUES('primer-200',NULL);
CREATE TABLE tries (
            day INTEGER NOT NULL CHECK (typeof(day) = 'integer' AND day BETWEEN 1 AND 3652059),
            element TEXT NOT NULL CHECK (typeof(element) = 'text'),
            approach TEXT NOT NULL CHECK (typeof(approach) = 'text'),
            passed INTEGER NOT NULL CHECK (typeof(passed) = 'integer' AND passed >= 0),
            failed INTEGER NOT NULL CHECK (typeof(failed) = 'integer' AND failed >= 0),
            PRIMARY KEY (day, element, approach)
        ) WITHOUT ROWID;
INSERT INTO "tries" VALUES(739987,'dive','',3,1);
INSERT INTO "tries" VALUES(739987,'split-s','left',2,0);
CREATE TABLE wallet (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            credits INTEGER NOT NULL CHECK (typeof(credits) = 'integer' AND credits >= 0)
        );
INSERT INTO "wallet" VALUES(1,1135);
COMMIT;
