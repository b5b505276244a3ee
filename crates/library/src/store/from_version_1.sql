-- `words` has those that the tokenizer would miss. A full-text table cannot gain a column,
-- so it is made again.
ALTER TABLE texts RENAME TO old_texts;
CREATE VIRTUAL TABLE texts USING fts5 (title, body, source UNINDEXED, words, tokenize = 'porter unicode61');
INSERT INTO texts (rowid, title, body, source) SELECT rowid, title, body, source FROM old_texts;
DROP TABLE old_texts;
