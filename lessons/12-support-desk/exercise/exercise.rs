//! Exercise 12: write `credit`, an action that gives back part of an order's price.
//!
//! An order can get several credits, so its number no longer keeps a payment from being made twice.
//! After a crash, or from a copy of the run, the same call can reach you again, in any
//! process. `database.connect()` opens a new `rusqlite::Connection` to these tables:
//!
//!     orders  (id INTEGER PRIMARY KEY, customer INTEGER, rupees INTEGER)
//!     credits (call_key TEXT PRIMARY KEY, order_id INTEGER, rupees INTEGER)
//!
//! `customer.0` is the customer's id, and `key.to_string()` names this call.
//!
//! 1. An approved credit on the customer's own order adds one row to `credits`, and succeeds.
//! 2. Someone else's order is an error, in the very same words as an order that does not exist.
//! 3. An order's credits together may reach its price. Going over it is an error.
//! 4. If a call that has been paid comes again, with the same key, it succeeds and pays nothing. A
//!    call with a new key is a new credit, even for the same amount.
//! 5. If another process is in the middle of a credit, your call waits for it to finish and does not
//!    fail. Rules 1 to 4 still hold.
//! 6. No other process can add a credit between your check of what is left and your write.
//!
//! What you need:
//!
//! ```text
//! db.query_row(sql, (a, b), |row| row.get(0))?   the first row. Each `?` in the SQL takes one value,
//!                                                and a single value is written `[a]`
//! db.query_row(…).optional()?                    the same, or None if there is no row
//! db.execute(sql, (a, b, c))?
//! db.transaction_with_behavior(behavior)?        used like `db`, and undone unless you `commit()` it
//! TransactionBehavior::Deferred                  takes the write lock at the first write
//! TransactionBehavior::Immediate                 takes it at once, and waits for it if need be
//! ```
//!
//! Check your work with `cargo xtask check 12`. If you are stuck, `cargo xtask hint 12`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::CallKey;
use agent_tools::tool;
use anyhow::{Context, Result, ensure};
use checks::{Customer, Database};
use rusqlite::{OptionalExtension, TransactionBehavior};

/// Give back part of an order's price.
#[tool(action, idempotent)]
fn credit(
    #[state] database: &Database,
    #[context] customer: &Customer,
    #[context] key: &CallKey,
    /// The order's number.
    order: u32,
    /// How much to give back.
    rupees: u32,
) -> Result<String> {
    let mut db = database.connect()?;
    todo!("check the order, and add a row to credits")
}

mod checks;
