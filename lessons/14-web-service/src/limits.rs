//! How much one customer may send. Every turn costs you money.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use support_desk::orders::Customer;

use super::problem::{Problem, Result};

pub const MAX_BODY_BYTES: usize = 64 << 10;
pub const MAX_CONVERSATIONS: u32 = 200;
const MAX_CHARACTERS: usize = 4_000;
pub const TURNS_A_MINUTE: usize = 20;
/// A list reads each of the customer's conversations. An open page may ask for 30 in a minute.
pub const LISTS_A_MINUTE: usize = 120;
const MINUTE: Duration = Duration::from_secs(60);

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

/// A limit on how often each customer may do one thing. Each process counts for itself.
#[derive(Clone)]
pub struct Rate {
    limit: usize,
    what: &'static str,
    starts: Arc<Mutex<HashMap<u32, Vec<Instant>>>>,
}

impl Rate {
    pub fn per_minute(limit: usize, what: &'static str) -> Self {
        Self { limit, what, starts: Arc::default() }
    }

    pub fn admit(&self, customer: Customer) -> Result<()> {
        let mut customers = self.starts.lock().unwrap();
        let starts = customers.entry(customer.0).or_default();
        starts.retain(|start| start.elapsed() < MINUTE);
        if starts.len() >= self.limit {
            let text =
                format!("That is over {} {} in a minute. Wait a little.", self.limit, self.what);
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, text));
        }
        starts.push(Instant::now());
        Ok(())
    }
}
