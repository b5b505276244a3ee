//! The flags that open a document store, for the lessons that have one.
