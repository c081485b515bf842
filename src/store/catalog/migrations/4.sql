-- Stewards correct how documents are read. A correction is the action of a decision.

-- The documents that each holds for: its own, and that one's later editions. It is '' for a
-- correction of every table of one likeness, in whatever document.
CREATE TABLE corrections (
    document TEXT    NOT NULL,
    decision INTEGER NOT NULL,
    PRIMARY KEY (document, decision)
);

-- It is being read again because its corrections have changed.
ALTER TABLE documents ADD COLUMN correcting INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tables ADD COLUMN likeness TEXT;

-- An item may be about a correction that was not applied to a document.
ALTER TABLE items ADD COLUMN document TEXT;
ALTER TABLE items ADD COLUMN lapse TEXT;  -- JSON

-- A PDF's source map is piece 0, and its grids follow, so that one page can be fetched alone.
DROP TABLE source_maps;
CREATE TABLE source_maps (
    load  INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    body  BLOB    NOT NULL,  -- deflated JSON
    PRIMARY KEY (load, piece)
);
