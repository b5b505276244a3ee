//! How much one customer may send. Every turn costs you money.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use support_desk::orders::Customer;

use crate::{
    database::Database,
    problem::{Problem, Result},
};

const MAX_CHARACTERS: usize = 4_000;
const TURNS_A_MINUTE: usize = 20;
/// Enough for 100 messages that each send the model 20,000 tokens.
pub const DAILY_TOKENS: u32 = 2_000_000;

pub fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Problem::new(StatusCode::BAD_REQUEST, "The text is blank. Write something."));
    }
    if text.chars().count() > MAX_CHARACTERS { Err(too_long()) } else { Ok(()) }
}

pub fn too_long() -> Problem {
    let text = format!("The text is over {MAX_CHARACTERS} characters. Shorten it.");
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, text)
}

/// Each customer's turns in a minute, which each process counts for itself, and tokens in a day.
#[derive(Clone)]
pub struct Allowance {
    db: Database,
    daily_tokens: i64,
    turns: Arc<Mutex<HashMap<u32, Vec<Instant>>>>,
}

impl Allowance {
    pub fn new(db: Database, daily_tokens: u32) -> Self {
        Self { db, daily_tokens: daily_tokens.into(), turns: Arc::default() }
    }

    /// Lets a turn start, or says why not.
    pub async fn admit(&self, Customer(id): Customer) -> Result<()> {
        let refuse = |text| Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, text));
        let sql =
            "SELECT * FROM spending WHERE customer = ? AND day = date() AND model_tokens >= ?";
        let limit = self.daily_tokens;
        if self.db.run(move |db| db.prepare(sql)?.exists((id, limit))).await? {
            return refuse(
                "You have reached today's limit for this chat. You can write again after midnight \
                UTC. Our staff will still deal with anything that is waiting for them.",
            );
        }
        let mut customers = self.turns.lock().unwrap();
        let turns = customers.entry(id).or_default();
        turns.retain(|start| start.elapsed() < Duration::from_secs(60));
        if turns.len() >= TURNS_A_MINUTE {
            return refuse("That is too many messages in one minute. Wait a little.");
        }
        turns.push(Instant::now());
        Ok(())
    }

    pub async fn charge(&self, Customer(id): Customer, tokens: u64) -> anyhow::Result<()> {
        let sql = "INSERT INTO spending VALUES (?1, date(), ?2)
                   ON CONFLICT DO UPDATE SET model_tokens = model_tokens + ?2";
        let tokens = i64::try_from(tokens)?;
        self.db.run(move |db| db.execute(sql, (id, tokens)).map(drop)).await
    }
}
