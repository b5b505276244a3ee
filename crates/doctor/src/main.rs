//! Says which keys and stores are set up, and tries them.

fn main() {}
