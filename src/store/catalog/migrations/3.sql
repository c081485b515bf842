-- Documents have facts, and a family's tables may be placed by topic.

ALTER TABLE readings ADD COLUMN facts TEXT NOT NULL DEFAULT '[]';  -- JSON
ALTER TABLE tables ADD COLUMN topic TEXT;
