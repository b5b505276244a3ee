//! Who is asking. A request proves it with a token that this server has made.

use axum::{
    extract::{FromRequestParts, State},
    http::{HeaderMap, StatusCode, header::AUTHORIZATION, request::Parts},
};
use rand::distr::{Alphanumeric, SampleString};
use rusqlite::OptionalExtension;
use sha2::{Digest, Sha256};

use crate::{
    database::Database,
    problem::{Problem, Result},
};

#[derive(Clone, Copy, serde::Serialize)]
#[serde(tag = "role", content = "id", rename_all = "snake_case")]
pub enum Who {
    Customer(u32),
    Staff,
}

/// Makes a token. Only its hash is stored, so a copy of the database signs nobody in.
pub async fn issue(db: &Database, who: Who) -> anyhow::Result<String> {
    let token = Alphanumeric.sample_string(&mut rand::rng(), 32);
    let customer = if let Who::Customer(id) = who { Some(id) } else { None };
    let sql = "INSERT INTO tokens VALUES (?, ?, unixepoch('now', '+7 days'))";
    let row = (Sha256::digest(&token).to_vec(), customer);
    db.run(move |db| db.execute(sql, row)).await.and(Ok(token))
}

pub async fn sign_out(State(db): State<Database>, headers: HeaderMap) -> Result<()> {
    let hash = hash_of_token(&headers);
    Ok(db.run(|db| db.execute("DELETE FROM tokens WHERE hash = ?", [hash]).map(drop)).await?)
}

fn hash_of_token(headers: &HeaderMap) -> Vec<u8> {
    let header = headers.get(AUTHORIZATION).map_or(&b""[..], |value| value.as_bytes());
    Sha256::digest(header.strip_prefix(b"Bearer ").unwrap_or_default()).to_vec()
}

impl FromRequestParts<Database> for Who {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, db: &Database) -> Result<Self> {
        let hash = hash_of_token(&request.headers);
        let sql = "SELECT customer FROM tokens WHERE hash = ? AND expires_at > unixepoch()";
        match db.run(|db| db.query_row(sql, [hash], |row| row.get(0)).optional()).await? {
            Some(Some(id)) => Ok(Self::Customer(id)),
            Some(None) => Ok(Self::Staff),
            None => {
                let text = "You are not signed in. Open a sign-in link.";
                Err(Problem::new(StatusCode::UNAUTHORIZED, text))
            }
        }
    }
}
