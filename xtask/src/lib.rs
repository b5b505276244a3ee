//! The program behind `cargo xtask`. It depends on no crate of the course: it asks Cargo to build
//! them and then starts their binaries.
//!
//! | Command | Module |
//! |---|---|
//! | `run`, `doctor`, `bench` | [`run`] |
//! | `test` | [`mod@test`], and `tests/snapshots.rs` for the lessons' output |
//! | `review` | [`review`] |
//! | `list`, `check`, `hint`, `watch`, `reset` | [`exercise`] |
//! | `new` | [`new`] |
//! | `sync` | [`sync`] |
//! | `book` | [`book`] |
//! | `ci` | [`ci`] |

pub mod book;
pub mod cargo;
pub mod ci;
pub mod exercise;
pub mod files;
mod git;
pub mod lesson;
pub mod new;
mod openssl;
pub mod review;
pub mod run;
pub mod sandbox;
pub mod snapshot;
pub mod sync;
pub mod terminal;
pub mod test;
