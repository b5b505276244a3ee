//! Keeps an agent's conversations in a database.
//!
//! | Feature | Store |
//! |---|---|
//! | `sqlite` | `Sqlite`, a file that the processes of one machine can share |
//! | `mongodb` | `Mongo`, a collection that several machines can share |
//!
//! Give either to [`Runs::new`](agent_loop::Runs::new). For any other database, implement
//! [`RunStore`](agent_loop::RunStore), and run [`check_store`] on it.
//!
//! `SqliteFormat` and `MongoAddress` open those databases. `agent-library` uses them for documents
//! too.

mod check;
#[cfg(feature = "mongodb")]
mod mongo;
#[cfg(feature = "mongodb")]
mod mongo_address;
#[cfg(feature = "mongodb")]
mod mongo_error;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "sqlite")]
mod sqlite_file;

pub use check::check_store;
#[cfg(feature = "mongodb")]
pub use {mongo::Mongo, mongo_address::MongoAddress, mongo_error::MongoError};
#[cfg(feature = "sqlite")]
pub use {
    sqlite::Sqlite,
    sqlite_file::{SqliteError, SqliteFormat},
};
