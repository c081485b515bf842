-- Times are milliseconds since 1970, in UTC. Columns marked JSON hold a type of `catalog::format`.

-- One row.
CREATE TABLE kb (
    id           TEXT    NOT NULL,
    version      INTEGER NOT NULL DEFAULT 0,  -- the active version
    published    INTEGER NOT NULL DEFAULT 0,  -- the version that the warehouse shows
    draft        INTEGER NOT NULL DEFAULT 1,
    epoch        INTEGER NOT NULL DEFAULT 0,  -- rises whenever the lease is taken
    generation   INTEGER NOT NULL DEFAULT 0,  -- rises whenever a document is queued
    last_load    INTEGER NOT NULL DEFAULT 0,
    applied      INTEGER NOT NULL DEFAULT 0,  -- the last intent that was taken on
    input        INTEGER NOT NULL DEFAULT 0,  -- rises whenever there is something to model
    modelled     INTEGER NOT NULL DEFAULT 0,  -- the input that the last good round covered
    failed_input INTEGER,                     -- the input on which the last round failed
    behind_since INTEGER,
    chores       INTEGER NOT NULL DEFAULT 0,  -- rises whenever the warehouse needs upkeep
    chores_done  INTEGER NOT NULL DEFAULT 0,
    paused       INTEGER NOT NULL DEFAULT 0,
    wave_since   INTEGER NOT NULL DEFAULT 0,  -- when ingest last stopped being idle
    matcher      TEXT    NOT NULL DEFAULT '', -- who gave the cached verdicts
    revision     INTEGER NOT NULL DEFAULT 0   -- rises when families, versions or items change
);

CREATE TABLE documents (
    id         TEXT PRIMARY KEY,
    stage      TEXT    NOT NULL,  -- queued, extract, ocr, tidy, load, done or failed
    claim      TEXT,              -- the process that works on it
    generation INTEGER NOT NULL DEFAULT 0,
    load       INTEGER,
    input      INTEGER,           -- kb.input after its load
    name       TEXT,              -- the name that its rows carry
    title      TEXT,
    pages      INTEGER NOT NULL DEFAULT 0,
    pages_done INTEGER NOT NULL DEFAULT 0,
    tables     INTEGER NOT NULL DEFAULT 0,
    rows       INTEGER NOT NULL DEFAULT 0,
    warnings   TEXT    NOT NULL DEFAULT '[]',  -- JSON
    error      TEXT
);
CREATE INDEX documents_pending ON documents (generation) WHERE stage NOT IN ('done', 'failed');

-- While a changed file is being read, its path wants the new document and still shows the old.
CREATE TABLE paths (
    id       INTEGER PRIMARY KEY,
    path     BLOB    NOT NULL UNIQUE,
    name     TEXT    NOT NULL UNIQUE,
    wanted   TEXT    NOT NULL,
    shown    TEXT,
    added_at INTEGER NOT NULL
);
CREATE INDEX paths_wanted ON paths (wanted);
CREATE INDEX paths_shown ON paths (shown);

CREATE TABLE tables (
    id        TEXT PRIMARY KEY,
    document  TEXT    NOT NULL,
    family    TEXT    NOT NULL,
    pages     TEXT    NOT NULL,  -- JSON
    rows      INTEGER NOT NULL,
    caption   TEXT,
    section   TEXT,
    set_apart TEXT    NOT NULL   -- JSON
);
CREATE INDEX tables_document ON tables (document);
CREATE INDEX tables_family ON tables (family);

CREATE TABLE families (
    id          TEXT PRIMARY KEY,
    document    TEXT    NOT NULL,  -- the first that brought it
    label       TEXT    NOT NULL DEFAULT '',
    columns     TEXT    NOT NULL,  -- JSON
    tables      INTEGER NOT NULL,
    documents   INTEGER NOT NULL,
    rows        INTEGER NOT NULL,
    headerless  INTEGER NOT NULL,
    claim       TEXT,              -- the process that has it described
    think_error TEXT,
    annotated   INTEGER NOT NULL DEFAULT 0,  -- its comments are in the warehouse
    stale       INTEGER NOT NULL DEFAULT 0,  -- its statistics still count removed rows
    reconsider  INTEGER NOT NULL DEFAULT 0,
    profile     TEXT               -- JSON
);
CREATE INDEX families_undescribed ON families (claim) WHERE profile IS NULL;

-- The large parts of a family, apart, so that listing families stays quick.
CREATE TABLE family_facts (
    id          TEXT PRIMARY KEY,
    sample_rows TEXT NOT NULL DEFAULT '[]',  -- JSON
    facts       TEXT NOT NULL,               -- JSON
    basis       TEXT                         -- JSON: the facts when it was first matched
);

-- A warehouse transaction that may or may not have committed.
CREATE TABLE intents (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    body TEXT NOT NULL  -- JSON
);

CREATE TABLE verdicts (
    id   TEXT PRIMARY KEY,
    body TEXT NOT NULL  -- JSON
);

CREATE TABLE replies (
    key   TEXT PRIMARY KEY,
    reply TEXT NOT NULL
);

-- Versions that only attach tables share an ontology.
CREATE TABLE ontologies (
    digest TEXT PRIMARY KEY,
    body   TEXT NOT NULL  -- JSON
);

CREATE TABLE versions (
    version    INTEGER PRIMARY KEY,
    created_at INTEGER NOT NULL,
    cause      TEXT    NOT NULL,
    author     TEXT    NOT NULL,
    summary    TEXT    NOT NULL,
    watermark  INTEGER NOT NULL,
    ontology   TEXT    NOT NULL REFERENCES ontologies,
    changes    TEXT    NOT NULL  -- JSON
);

CREATE TABLE items (
    id        INTEGER PRIMARY KEY,
    family    TEXT    NOT NULL,
    open      INTEGER NOT NULL DEFAULT 1,
    opened_at INTEGER NOT NULL,
    drift     TEXT    NOT NULL  -- JSON
);
CREATE UNIQUE INDEX items_open ON items (family) WHERE open;

CREATE TABLE decisions (
    id      INTEGER PRIMARY KEY,
    action  TEXT    NOT NULL,  -- JSON
    family  TEXT,
    item    INTEGER,
    summary TEXT    NOT NULL,
    who     TEXT    NOT NULL,
    at      INTEGER NOT NULL,
    note    TEXT    NOT NULL,
    version INTEGER NOT NULL,
    undone  INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE rounds (
    id         INTEGER PRIMARY KEY,
    process    TEXT    NOT NULL,
    pid        INTEGER NOT NULL,
    advisor    TEXT    NOT NULL,
    trailing   INTEGER NOT NULL,
    input      INTEGER NOT NULL,  -- kb.input when it started
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    phase      TEXT    NOT NULL,
    cancel     INTEGER NOT NULL DEFAULT 0,
    outcome    TEXT,
    version    INTEGER,
    error      TEXT,
    matching   TEXT,  -- JSON
    budget     TEXT   -- JSON
);
CREATE INDEX rounds_running ON rounds (id) WHERE outcome IS NULL;

CREATE TABLE holds (
    id        INTEGER PRIMARY KEY,
    process   TEXT    NOT NULL,
    pid       INTEGER NOT NULL,
    mode      TEXT    NOT NULL,
    stage     TEXT    NOT NULL,
    subject   TEXT    NOT NULL,
    asked_at  INTEGER NOT NULL,
    opened_at INTEGER,
    closed_at INTEGER,
    blocker   TEXT  -- JSON
);
CREATE INDEX holds_open ON holds (id) WHERE closed_at IS NULL;

CREATE TABLE events (
    id      INTEGER PRIMARY KEY,
    at      INTEGER NOT NULL,
    pid     INTEGER NOT NULL,
    level   TEXT    NOT NULL,
    kind    TEXT    NOT NULL,
    message TEXT    NOT NULL
);

CREATE TABLE faults (
    source  TEXT PRIMARY KEY,
    message TEXT    NOT NULL,
    since   INTEGER NOT NULL
);

-- The lease, rerun flag and debounce when there is no Redis.
CREATE TABLE keys (
    key        TEXT PRIMARY KEY,
    value      TEXT NOT NULL,
    expires_at INTEGER
);

CREATE TABLE statements (
    id  INTEGER PRIMARY KEY,
    sql TEXT NOT NULL UNIQUE
);
