//! Documents to search: load, split, embed, and store in SQLite or MongoDB.
