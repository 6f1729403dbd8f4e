PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "owned_parts" VALUES('lark-5',120);
INSERT INTO "owned_parts" VALUES('club-motor',40);
CREATE TABLE wallet (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            credits INTEGER NOT NULL CHECK (typeof(credits) = 'integer' AND credits >= 0)
        );
INSERT INTO "wallet" VALUES(1,1234);
COMMIT;
