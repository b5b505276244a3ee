//! All the SQL queries. Each query that reads an order is limited to one customer.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard},
};

use agent_loop::CallKey;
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
    pub refunded: Option<Price>,
}

/// Clones share one connection.
#[derive(Clone)]
pub struct Orders {
    db: Arc<Mutex<Connection>>,
    shop: String,
}

const CUSTOMERS_ORDERS: &str = "
    SELECT id, item, orders.paise, (unixepoch() - delivered_at) / 86400, refunds.paise
    FROM orders LEFT JOIN refunds ON order_id = id WHERE customer = ?";

impl Orders {
    pub fn new(db: Connection) -> Result<Self> {
        let shop = db.query_row("SELECT id FROM shop", [], |row| row.get(0))?;
        Ok(Self { db: Arc::new(Mutex::new(db)), shop })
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

    /// Pays, unless the order has been refunded already, or the key is blocked.
    pub fn pay(&self, order: u32, paise: u64, key: &CallKey) -> Result<()> {
        let sql =
            "INSERT INTO refunds SELECT ?1, ?2, ?3 WHERE ?3 NOT IN settled ON CONFLICT DO NOTHING";
        self.db().execute(sql, (order, paise as i64, key.to_string())).map(drop)
    }

    /// What the call with this key has paid.
    pub fn paid_by(&self, key: &CallKey) -> Result<Option<Price>> {
        let sql = "SELECT paise FROM refunds WHERE call_key = ?";
        self.db().query_row(sql, [key.to_string()], |row| row.get(0).map(price)).optional()
    }

    pub fn block(&self, key: &CallKey) -> Result<()> {
        self.db().execute("INSERT OR IGNORE INTO settled VALUES (?)", [key.to_string()]).map(drop)
    }

    /// The customer, as the owner of a run.
    pub fn owner_name(&self, customer: Customer) -> String {
        format!("{}/{}", self.shop, customer.0)
    }

    /// `None` if the owner is not a customer of this shop.
    pub fn customer_of(&self, owner: Option<&str>) -> Option<Customer> {
        owner?.strip_prefix(&self.shop)?.strip_prefix('/')?.parse().ok().map(Customer)
    }

    pub(crate) fn db(&self) -> MutexGuard<'_, Connection> {
        self.db.lock().unwrap()
    }
}

fn price(paise: i64) -> Price {
    Price::from_paise(paise.unsigned_abs())
}

impl Order {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            item: row.get(1)?,
            price: price(row.get(2)?),
            days_since_delivery: row.get(3)?,
            refunded: row.get::<_, Option<i64>>(4)?.map(price),
        })
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Order {}: {}, {}, ", self.id, self.item, self.price)?;
        if let Some(paid) = self.refunded {
            return write!(f, "refunded {paid}");
        }
        match self.days_since_delivery {
            None => write!(f, "on its way"),
            Some(1) => write!(f, "delivered 1 day ago"),
            Some(days) => write!(f, "delivered {days} days ago"),
        }
    }
}
