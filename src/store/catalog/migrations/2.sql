-- A document may now have several readings, of which the views show one.

ALTER TABLE kb ADD COLUMN origin TEXT;  -- identifies the catalog's first file, to tell copies
ALTER TABLE kb ADD COLUMN seal TEXT;    -- identifies the warehouse's file as Strata last saw it

CREATE TABLE readings (
    load       INTEGER PRIMARY KEY,
    document   TEXT    NOT NULL,
    recipe     TEXT    NOT NULL,  -- JSON
    input      INTEGER NOT NULL,  -- kb.input after its load
    title      TEXT,
    pages      INTEGER NOT NULL,
    tables     INTEGER NOT NULL,
    rows       INTEGER NOT NULL,
    warnings   TEXT    NOT NULL,  -- JSON
    -- These four say how the warehouse has it now. `paths` says how it is to be.
    shown      INTEGER NOT NULL,
    name       TEXT    NOT NULL,
    path       BLOB    NOT NULL,
    tag        TEXT    NOT NULL DEFAULT '',  -- ends the ids of its tables
    succession TEXT,              -- JSON: how it differs from an earlier reading of the same bytes
    ruling     TEXT,              -- on that difference: parked, admitted or kept
    reason     TEXT,              -- why it has not taken over
    lost       INTEGER NOT NULL DEFAULT 0,   -- a rebuild went on without its rows
    findings   TEXT    NOT NULL DEFAULT '[]',  -- JSON: its diagnostics that have a kind
    restated   INTEGER NOT NULL DEFAULT 0    -- the chore that copies its set-apart rows afresh
);
CREATE INDEX readings_document ON readings (document);

INSERT INTO readings (load, document, recipe, input, title, pages, tables, rows, warnings, shown, name, path)
SELECT load, id,
       json_object('reader', 1, 'ocr', CASE
           WHEN instr(warnings, 'scanned, and not read') THEN 'absent'
           WHEN instr(warnings, 'not read, because') THEN 'failed'
           ELSE 'unneeded' END),
       input, title, pages, tables, rows, warnings, 1, name,
       coalesce((SELECT path FROM paths WHERE name = d.name), x'')
FROM documents d WHERE stage = 'done';

-- Format 1's warehouse had no set-apart rows.
UPDATE kb SET chores = chores + 1 WHERE EXISTS (SELECT 1 FROM readings);
UPDATE readings SET restated = (SELECT chores FROM kb);

-- Users' vocabulary packs, by the digest that a recipe names.
CREATE TABLE packs (
    digest TEXT PRIMARY KEY,
    texts  TEXT NOT NULL  -- JSON
);

-- A PDF's grids and addresses, as deflated JSON. Other files are read again when asked.
CREATE TABLE source_maps (
    load INTEGER PRIMARY KEY,
    body BLOB NOT NULL
);

ALTER TABLE tables RENAME TO tables_1;
CREATE TABLE tables (
    load      INTEGER NOT NULL,
    id        TEXT    NOT NULL,
    family    TEXT    NOT NULL,
    pages     TEXT    NOT NULL,  -- JSON
    rows      INTEGER NOT NULL,
    caption   TEXT,
    section   TEXT,
    set_apart TEXT    NOT NULL,  -- JSON
    digest    TEXT,              -- of its rows; format 1 kept none
    held      INTEGER NOT NULL DEFAULT 0,  -- its rows are out of sight, in the schema `held`
    totals    TEXT,              -- agree or differ
    summary   TEXT    NOT NULL DEFAULT '[]'  -- JSON: the kinds of value in each column
);
INSERT INTO tables (load, id, family, pages, rows, caption, section, set_apart)
SELECT d.load, t.id, t.family, t.pages, t.rows, t.caption, t.section, t.set_apart
FROM tables_1 t JOIN documents d ON d.id = t.document ORDER BY t.rowid;
DROP TABLE tables_1;
CREATE INDEX tables_load ON tables (load);
CREATE INDEX tables_family ON tables (family);

-- A path wants a document and shows a reading. The two differ until the gate admits the
-- document's latest reading, which is `documents.load`.
ALTER TABLE paths RENAME TO paths_1;
CREATE TABLE paths (
    id       INTEGER PRIMARY KEY,
    path     BLOB    NOT NULL UNIQUE,
    name     TEXT    NOT NULL UNIQUE,
    wanted   TEXT    NOT NULL,
    shown    INTEGER,
    added_at INTEGER NOT NULL
);
INSERT INTO paths
SELECT id, path, name, wanted, (SELECT load FROM documents WHERE id = p.shown), added_at FROM paths_1 p;
DROP TABLE paths_1;
CREATE INDEX paths_wanted ON paths (wanted);
CREATE INDEX paths_shown ON paths (shown);

-- What a path showed before a swap that a decision allowed. Undo shows it again.
CREATE TABLE swaps (
    decision INTEGER NOT NULL,
    path     INTEGER NOT NULL,
    load     INTEGER NOT NULL,
    PRIMARY KEY (decision, path)
);

ALTER TABLE documents DROP COLUMN input;
ALTER TABLE documents DROP COLUMN name;
ALTER TABLE documents DROP COLUMN title;
ALTER TABLE documents DROP COLUMN tables;
ALTER TABLE documents DROP COLUMN rows;
ALTER TABLE documents DROP COLUMN warnings;
-- Whether its bytes are in the knowledgebase. NULL until its paths have been tried for them.
ALTER TABLE documents ADD COLUMN kept INTEGER;
-- It failed for want of room, and is tried again unasked.
ALTER TABLE documents ADD COLUMN retry INTEGER NOT NULL DEFAULT 0;

ALTER TABLE families ADD COLUMN reader INTEGER NOT NULL DEFAULT 1;    -- the newest that made it
ALTER TABLE families ADD COLUMN outgrown INTEGER NOT NULL DEFAULT 0;  -- its profile is of other rows

-- An item is about a family or, if this is set, about a whole reading.
ALTER TABLE items ADD COLUMN reading INTEGER;
DROP INDEX items_open;
CREATE UNIQUE INDEX items_open ON items (family) WHERE open AND reading IS NULL;
