-- The keys of the tags that the filter of every search must have.
CREATE TABLE required_tags (key TEXT PRIMARY KEY) WITHOUT ROWID;
