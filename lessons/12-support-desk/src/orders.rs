//! All the SQL queries. Each query that reads an order is limited to one customer.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard},
};

use agent_loop::{CallKey, Run};
use agent_tools::Price;
use rusqlite::{Connection, OptionalExtension, Result, Row};

/// Who is signed in. The program says so, and the model cannot.
#[derive(Clone, Copy, PartialEq)]
pub struct Customer(pub u32);

pub struct Order {
    pub id: u32,
    pub item: String,
    pub price: Price,
    pub days_since_delivery: Option<i64>,
    pub is_refunded: bool,
}

/// Clones share one connection.
#[derive(Clone)]
pub struct Orders(Arc<Mutex<Connection>>);

const CUSTOMERS_ORDERS: &str = "
    SELECT id, item, paise, (unixepoch() - delivered_at) / 86400, id IN (SELECT order_id FROM refunds)
    FROM orders WHERE customer = ?";

impl Orders {
    pub fn new(db: Connection) -> Self {
        Self(Arc::new(Mutex::new(db)))
    }

    /// `None` for an order that does not exist, and equally for someone else's.
    pub fn find(&self, customer: Customer, id: u32) -> Result<Option<Order>> {
        let sql = format!("{CUSTOMERS_ORDERS} AND id = ?");
        self.db().query_row(&sql, (customer.0, id), Order::read).optional()
    }

    /// The newest first.
    pub fn all(&self, customer: Customer) -> Result<Vec<Order>> {
        let sql = format!("{CUSTOMERS_ORDERS} ORDER BY id DESC");
        self.db().prepare(&sql)?.query_map([customer.0], Order::read)?.collect()
    }

    /// Pays, unless the order has been refunded already.
    pub fn refund(&self, order: &Order, key: &CallKey) -> Result<()> {
        let sql = "INSERT INTO refunds SELECT id, paise, ? FROM orders WHERE id = ?
                   ON CONFLICT DO NOTHING";
        self.db().execute(sql, (key.to_string(), order.id)).map(drop)
    }

    /// Whether the call with this key has made a payment.
    pub fn has_paid(&self, key: &CallKey) -> Result<bool> {
        self.db().prepare("SELECT * FROM refunds WHERE call_key = ?")?.exists([key.to_string()])
    }

    /// Records which customer a run belongs to, since the tool context is not saved with the run.
    pub fn set_owner(&self, run: &Run, customer: Customer) -> Result<()> {
        let sql = "INSERT INTO conversations VALUES (?, ?) ON CONFLICT DO NOTHING";
        self.db().execute(sql, (run.id(), customer.0)).map(drop)
    }

    pub fn owner(&self, run: &Run) -> Result<Option<Customer>> {
        let sql = "SELECT customer FROM conversations WHERE run_id = ?";
        self.db().query_row(sql, [run.id()], |row| row.get(0).map(Customer)).optional()
    }

    fn db(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap()
    }
}

impl Order {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            item: row.get(1)?,
            price: Price::from_paise(row.get::<_, i64>(2)?.unsigned_abs()),
            days_since_delivery: row.get(3)?,
            is_refunded: row.get(4)?,
        })
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Order {}: {}, {}, ", self.id, self.item, self.price)?;
        match self.days_since_delivery {
            _ if self.is_refunded => write!(f, "refunded"),
            None => write!(f, "on its way"),
            Some(1) => write!(f, "delivered 1 day ago"),
            Some(days) => write!(f, "delivered {days} days ago"),
        }
    }
}
