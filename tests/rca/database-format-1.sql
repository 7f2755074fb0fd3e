-- A database as release 0.1.0 wrote it. Never edit this file.
PRAGMA application_id = 1144148547;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE issues (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    status TEXT NOT NULL CHECK (status IN ('open', 'closed')),
    times_seen INTEGER NOT NULL,
    first_seen TEXT NOT NULL,
    last_seen TEXT NOT NULL,
    body TEXT NOT NULL -- The issue as JSON, as `rca analyze --json` gives it.
);
INSERT INTO "issues" VALUES(1,1,'open',2,'2026-12-25T09:40:52Z','2026-12-25T09:40:55Z','{"severity":"critical","confidence":0.7,"component":"postgres","affected_services":["postgres","orders","edge"],"description":"108 lines of new trouble in 3 services over 17 minutes. It goes on to the end of the logs.","root_cause":"The disk is full or nearly so, and writes are refused (postgres): \"could not extend file \"base/16384/24138\": No space left on device\".","recommendation":"See what is using the volume (df, du), then free or add space.","linked_commits":[],"evidence":[{"file":"logs/postgres.log","line":18,"quote":"could not extend file \"base/16384/24138\": No space left on device","pattern":"a129f8fc7a90ed15"},{"file":"logs/orders.jsonl","line":87,"quote":"order not stored error=insert order: pq: could not extend file (SQLSTATE 53100)","pattern":"cb4bed1079f37c9e"},{"file":"logs/edge.log","line":101,"quote":"\"POST /orders HTTP/1.1\" 500 4482 \"-\" \"ShopApp/5.2\" rt=57ms","pattern":"8452784ab743d75f"},{"file":"logs/orders.jsonl","line":29,"quote":"starting server commit=69d7db0","pattern":"e4de57ed86f84a58"}],"onset":"2026-03-24T02:36:57Z","suspects":[]}');
CREATE TABLE organisations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    monthly_cap_usd REAL,
    created_at TEXT NOT NULL
);
INSERT INTO "organisations" VALUES(1,'default',5.0,'2026-12-25T09:40:52Z');
CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    organisation_id INTEGER NOT NULL REFERENCES organisations ON DELETE CASCADE,
    name TEXT NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (organisation_id, name)
);
INSERT INTO "projects" VALUES(1,1,'shop','2026-12-25T09:40:52Z');
CREATE TABLE usage_records (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    at TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL -- NULL when the price is unknown.
);
INSERT INTO "usage_records" VALUES(1,1,'2026-12-25T09:41:10Z','openai','local',1200,80,0.25);
CREATE INDEX issues_by_project ON issues (project_id, status);
CREATE INDEX usage_by_project ON usage_records (project_id, at);
CREATE VIEW project_names AS
    SELECT projects.id AS project_id, organisations.name AS organisation, projects.name AS project
    FROM projects JOIN organisations ON organisations.id = organisation_id;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('organisations',5);
INSERT INTO "sqlite_sequence" VALUES('projects',4);
INSERT INTO "sqlite_sequence" VALUES('issues',1);
INSERT INTO "sqlite_sequence" VALUES('usage_records',1);
COMMIT;
