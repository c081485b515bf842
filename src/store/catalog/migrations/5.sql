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
