//! Lesson 1: a web search tool.

fn main() {}
