//! This lesson's own two tables, in the orders file. Every process shares them.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use rusqlite::Connection;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS tokens (
        hash BLOB PRIMARY KEY,
        customer INTEGER, -- NULL for the staff
        expires_at INTEGER NOT NULL
    ) STRICT;
    CREATE TABLE IF NOT EXISTS spending (
        customer INTEGER,
        day TEXT,
        model_tokens INTEGER NOT NULL,
        PRIMARY KEY (customer, day)
    ) STRICT;
    DELETE FROM tokens WHERE expires_at <= unixepoch()";

#[derive(Clone)]
pub struct Database(Arc<Mutex<Connection>>);

impl Database {
    pub fn open(orders: &Path) -> Result<Self> {
        let db = support_desk::database::open(orders)?;
        db.execute_batch(SCHEMA)?;
        Ok(Self(Arc::new(Mutex::new(db))))
    }

    /// SQLite blocks, so `query` runs on a thread where it delays no other request.
    pub async fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let db = self.0.clone();
        Ok(tokio::task::spawn_blocking(move || query(&db.lock().unwrap())).await??)
    }
}
