-- At most one row: what made the vectors.
CREATE TABLE stamp (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    model TEXT NOT NULL,
    dimensions INTEGER NOT NULL
);

CREATE TABLE pages (
    id TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX pages_by_title ON pages (title);

CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    page TEXT NOT NULL REFERENCES pages,
    embedding BLOB NOT NULL
);
CREATE INDEX pieces_by_page ON pieces (page);

-- Each passage's text, with its id as the rowid.
CREATE VIRTUAL TABLE texts USING fts5 (title, body, source UNINDEXED, tokenize = 'porter unicode61');

-- That is version 1. The files `from_version_*.sql` add the rest.
