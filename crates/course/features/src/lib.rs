//! This crate has no code: only its manifest matters. A crate that gains a feature is compiled
//! again, with all that depends on it. So the features that `--local` and `--langchain` would add
//! to shared crates are on from the first build. `xtask/tests/builds.rs` says when one is missing.
