//! Who is asking. A request proves it with a token that this server has made.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header::AUTHORIZATION, request::Parts},
};
use rand::distr::{Alphanumeric, SampleString};
use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};
use support_desk::orders::Customer;

use super::{
    desk::Desk,
    problem::{Problem, Result},
};

/// Only a token's hash is stored, so a copy of the database signs nobody in.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS tokens (
        hash BLOB PRIMARY KEY,
        customer INTEGER, -- NULL for the staff
        expires_at INTEGER NOT NULL
    ) STRICT;
    DELETE FROM tokens WHERE expires_at <= unixepoch()";

#[derive(Clone, Copy, serde::Serialize)]
#[serde(tag = "role", content = "id", rename_all = "snake_case")]
pub enum Who {
    Customer(u32),
    Staff,
}

/// Proof that a request is from the staff.
pub struct Staff;

/// The sign-in tokens. They are in the database, so they survive a restart and every process
/// accepts them.
#[derive(Clone)]
pub struct Tokens(Arc<Mutex<Connection>>);

impl Tokens {
    pub fn new(db: Connection) -> rusqlite::Result<Self> {
        db.execute_batch(SCHEMA)?;
        Ok(Self(Arc::new(Mutex::new(db))))
    }

    pub fn issue(&self, who: Who) -> rusqlite::Result<String> {
        let token = Alphanumeric.sample_string(&mut rand::rng(), 32);
        let customer = if let Who::Customer(id) = who { Some(id) } else { None };
        let sql = "INSERT INTO tokens VALUES (?, ?, unixepoch('now', '+7 days'))";
        self.db().execute(sql, (&Sha256::digest(&token)[..], customer))?;
        Ok(token)
    }

    fn holder(&self, token: &str) -> rusqlite::Result<Option<Who>> {
        let sql = "SELECT customer FROM tokens WHERE hash = ? AND expires_at > unixepoch()";
        let row = self.db().query_row(sql, [&Sha256::digest(token)[..]], |row| row.get(0));
        row.map(|customer: Option<u32>| customer.map_or(Who::Staff, Who::Customer)).optional()
    }

    fn db(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap()
    }
}

impl FromRequestParts<Desk> for Who {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, desk: &Desk) -> Result<Self> {
        let header = request.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = header.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default();
        let (tokens, token) = (desk.tokens.clone(), token.to_owned());
        // SQLite blocks, so the query runs on a blocking thread, where it delays no other request.
        let holder = tokio::task::spawn_blocking(move || tokens.holder(&token)).await;
        holder.map_err(Problem::internal)?.map_err(Problem::internal)?.ok_or_else(|| {
            let text = "You are not signed in. Open a link that the server printed at its start.";
            Problem::new(StatusCode::UNAUTHORIZED, text)
        })
    }
}

/// A handler that takes a `Customer` runs only for a customer who is signed in.
impl FromRequestParts<Desk> for Customer {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, desk: &Desk) -> Result<Self> {
        match Who::from_request_parts(request, desk).await? {
            Who::Customer(id) => Ok(Self(id)),
            Who::Staff => Err(Problem::new(StatusCode::FORBIDDEN, "Only a customer can do that.")),
        }
    }
}

impl FromRequestParts<Desk> for Staff {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, desk: &Desk) -> Result<Self> {
        match Who::from_request_parts(request, desk).await? {
            Who::Staff => Ok(Self),
            _ => Err(Problem::new(StatusCode::FORBIDDEN, "Only the staff can do that.")),
        }
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Customer(id) => write!(f, "Customer {id}"),
            Self::Staff => write!(f, "Staff"),
        }
    }
}
