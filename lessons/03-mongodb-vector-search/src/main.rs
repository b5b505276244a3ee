//! Lesson 3: two tools over MongoDB vector search.

fn main() {}
