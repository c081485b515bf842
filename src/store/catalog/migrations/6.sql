-- The input at which everything was last asked to be modelled afresh.
ALTER TABLE kb ADD COLUMN afresh INTEGER NOT NULL DEFAULT 0;

-- An item may be about values, and a family may have several such beside the one about its place.
ALTER TABLE items ADD COLUMN rewording TEXT;  -- JSON
DROP INDEX items_open;
CREATE UNIQUE INDEX items_open ON items (family) WHERE open AND reading IS NULL AND rewording IS NULL;

-- A hash of each wording, with its ObjectType and property, that an LLM has been shown.
CREATE TABLE seen_wordings (mark TEXT PRIMARY KEY) WITHOUT ROWID;

-- An LLM's doubts about how tables were read.
CREATE TABLE concerns (
    document TEXT NOT NULL,
    family   TEXT NOT NULL,
    body     TEXT NOT NULL  -- JSON
);
