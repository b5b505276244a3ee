//! Keeps an agent's conversations in a database.
//!
//! | Feature | Store |
//! |---|---|
//! | `sqlite` | `Sqlite`, a file that the processes of one machine can share |
//! | `mongodb` | `Mongo`, a collection that several machines can share |
//!
//! Give either to [`Runs::new`](agent_loop::Runs::new). For any other database, implement
//! [`RunStore`](agent_loop::RunStore), and run [`check_store`] on it.

mod check;
#[cfg(feature = "mongodb")]
mod mongo;
#[cfg(feature = "sqlite")]
mod sqlite;

pub use check::check_store;
#[cfg(feature = "mongodb")]
pub use mongo::Mongo;
#[cfg(feature = "sqlite")]
pub use sqlite::Sqlite;
