//! A plausible mistake: with no transaction, another process can pay between the sum and the insert.

use agent_loop::CallKey;
use agent_tools::tool;
use anyhow::{Context, Result, ensure};
use checks::{Customer, Database};
use rusqlite::OptionalExtension;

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
    let db = database.connect()?;
    let sql = "SELECT rupees FROM orders WHERE id = ? AND customer = ?";
    let price: Option<i64> = db.query_row(sql, (order, customer.0), |row| row.get(0)).optional()?;
    let price = price.with_context(|| format!("the customer has no order {order}."))?;

    // This call's own row is left out, so that a repeat fits as it did the first time.
    let sql = "SELECT coalesce(sum(rupees), 0) FROM credits WHERE order_id = ? AND call_key != ?";
    let given: i64 = db.query_row(sql, (order, key.to_string()), |row| row.get(0))?;
    ensure!(i64::from(rupees) <= price - given, "only {} rupees are left.", price - given);

    let sql = "INSERT INTO credits VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    db.execute(sql, (key.to_string(), order, rupees))?;
    Ok(format!("Credited {rupees} rupees on order {order}."))
}

mod checks;
