ALTER TABLE kb ADD COLUMN paused_at INTEGER;
UPDATE kb SET paused_at = unixepoch() * 1000 WHERE paused;
ALTER TABLE kb DROP COLUMN paused;

-- Writers that have waited since before this step round foreign readers at once.
ALTER TABLE kb ADD COLUMN step_asked_at INTEGER;

-- The foreign readers that writers have stepped round.
CREATE TABLE left_behind (
    id      INTEGER PRIMARY KEY,
    pid     INTEGER,
    started INTEGER NOT NULL,
    inode   INTEGER NOT NULL,
    version INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    UNIQUE (pid, started)
);

-- The latest input that may change the ontology. Those after it only attach tables.
ALTER TABLE kb ADD COLUMN remodel INTEGER NOT NULL DEFAULT 0;
UPDATE kb SET remodel = input;

-- How far a long step has come, for a document that has no pages to count.
ALTER TABLE documents ADD COLUMN percent INTEGER;

-- Kept for a reading's tables in a family to which it gives many rows, so that they are counted once.
ALTER TABLE tables ADD COLUMN stats TEXT;  -- JSON

-- The one load that is going into the warehouse over several holds.
CREATE TABLE staged (
    first_load INTEGER NOT NULL,
    families   TEXT    NOT NULL,  -- JSON
    process    TEXT               -- NULL once it is abandoned
);
