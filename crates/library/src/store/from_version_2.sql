-- Each tag, as `key=value`, of each page.
CREATE TABLE tags (
    tag TEXT NOT NULL,
    page TEXT NOT NULL REFERENCES pages,
    PRIMARY KEY (tag, page)
) WITHOUT ROWID;
CREATE INDEX tags_by_page ON tags (page);

-- A row for each change that has left old text in the file's unused bytes, until that is erased.
CREATE TABLE unerased (id INTEGER PRIMARY KEY AUTOINCREMENT);
INSERT INTO unerased DEFAULT VALUES;
