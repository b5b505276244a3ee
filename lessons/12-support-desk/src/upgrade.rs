//! With format 1 of the orders file, a run did not hold its owner.

use agent_loop::{Runs, Which};

use crate::orders::{Customer, Orders};

/// The owner was in a table of the orders file or, in lesson 14, in a name such as `customer-7/3`.
pub async fn give_old_runs_owners(runs: &Runs, orders: &Orders) -> anyhow::Result<()> {
    if !orders.db().table_exists(None, "conversations")? {
        return Ok(());
    }
    for old in runs.list_all(Which::OwnedBy(None)).await? {
        let Ok(Some(mut run)) = runs.load(&old.name).await else { continue };
        let sql = "SELECT customer FROM conversations WHERE run_id = ?";
        let in_table = orders.db().query_row(sql, [run.id()], |row| row.get(0)).ok();
        let in_name = || old.name.strip_prefix("customer-")?.split_once('/')?.0.parse().ok();
        if let Some(id) = in_table.or_else(in_name) {
            run.set_owner(&orders.owner_name(Customer(id)));
            // If another process has the run, that one is doing the same.
            run.checkpoint().await.ok();
        }
    }
    Ok(())
}
