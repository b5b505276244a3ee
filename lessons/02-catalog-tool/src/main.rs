//! Lesson 2: your own data behind a tool.

fn main() {}
