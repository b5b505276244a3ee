//! Lesson 8: the same tools over MCP.

fn main() {}
