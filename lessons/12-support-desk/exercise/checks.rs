//! The checks. The real loop runs your tool, and then they look at what is in the database.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use agent_loop::{Agent, Message, Model, Reply, Run, Toolbox, Verdict};
use rusqlite::{
    Connection,
    hooks::{AuthAction, AuthContext, Authorization},
};
use serde_json::json;
use testkit::expect_eq;

pub struct Customer(pub u32);

#[derive(Clone)]
pub struct Database {
    path: PathBuf,
    /// What another process credits just before your `INSERT`, if you hold no lock then.
    rival: Option<u32>,
}

impl Database {
    pub fn connect(&self) -> rusqlite::Result<Connection> {
        let mut db = Connection::open(&self.path)?;
        // Each rule has ten seconds, which a busy disk can use up. A real shop must not do this.
        db.pragma_update(None, "synchronous", "OFF")?;
        if let Some(rupees) = self.rival {
            let path = self.path.clone();
            db.authorizer(Some(move |asked: AuthContext<'_>| {
                if let AuthAction::Insert { table_name: "credits" } = asked.action {
                    let _ = credit_unless_locked(&path, rupees);
                }
                Authorization::Allow
            }))?;
        }
        Ok(db)
    }
}

fn credit_unless_locked(path: &Path, rupees: u32) -> rusqlite::Result<usize> {
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::ZERO)?;
    db.execute("INSERT INTO credits VALUES ('rival', 17, ?)", [rupees])
}

/// A database, in a folder that lasts as long as this does.
struct Shop {
    database: Database,
    _folder: tempfile::TempDir,
}

/// An order's id, customer and price.
type Order = (u32, u32, u32);
const ORDERS: [Order; 3] = [(17, 1, 3200), (18, 1, 650), (21, 2, 900)];
const NO_CREDITS: [(u32, u32); 0] = [];

impl Shop {
    fn new(orders: &[Order]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = Database { path: folder.path().join("shop.sqlite"), rival: None };
        let db = database.connect().unwrap();
        let tables = "BEGIN;
            CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, rupees INTEGER);
            CREATE TABLE credits (call_key TEXT PRIMARY KEY, order_id INTEGER, rupees INTEGER);";
        db.execute_batch(tables).unwrap();
        for order in orders {
            db.execute("INSERT INTO orders VALUES (?, ?, ?)", *order).unwrap();
        }
        db.execute_batch("COMMIT").unwrap();
        Self { database, _folder: folder }
    }

    /// The same rows in another place, where nothing but the rows can be remembered.
    fn copy(&self) -> Self {
        let copy = Self::new(&[]);
        std::fs::copy(&self.database.path, &copy.database.path).unwrap();
        copy
    }

    /// Each credit's order and amount.
    fn credits(&self) -> Vec<(u32, u32)> {
        let db = self.database.connect().unwrap();
        let mut rows = db.prepare("SELECT order_id, rupees FROM credits ORDER BY rowid").unwrap();
        rows.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    }

    /// Its model passes the user's message to `credit`, as the arguments.
    fn agent(&self, customer: u32) -> Agent {
        let model = Model::from_fn(|request| match request.messages.last() {
            Some(Message::User(arguments)) => Ok(Reply::call("credit", arguments)),
            _ => Ok(Reply::text("Done.")),
        });
        let toolbox = Toolbox::from([super::credit(self.database.clone())]);
        Agent::new(model, "Help.", toolbox.with_deferred_approval())
            .with_context(Customer(customer))
    }

    /// A run whose call has been approved, unless a preview has turned it down.
    async fn approved(&self, customer: u32, order: u32, rupees: u32) -> Run {
        let arguments = json!({"order": order, "rupees": rupees}).to_string();
        let mut run = self.agent(customer).run(&arguments).await.unwrap();
        let has_run = run.tool_calls[0].result.is_ok();
        assert!(
            !has_run,
            "the credit ran before anyone approved it. Keep `action` in `#[tool(…)]`."
        );
        for call in run.waiting() {
            run.decide(&call.id, Verdict::Approve).unwrap();
        }
        run
    }

    /// Resumes a copy of the run, as a process would that had read it from a database.
    async fn resume(&self, customer: u32, run: &Run) -> Result<String, String> {
        let mut run = run.clone();
        self.agent(customer).resume(&mut run).await.unwrap();
        run.tool_calls[0].result.clone().map_err(|error| error.to_string())
    }

    async fn credit(&self, customer: u32, order: u32, rupees: u32) -> Result<String, String> {
        self.resume(customer, &self.approved(customer, order, rupees).await).await
    }
}

#[track_caller]
fn expect_success(what: &str, result: Result<String, String>) {
    assert!(result.is_ok(), "{what}\n  expected: Ok\n  actual:   {result:?}");
}

#[track_caller]
fn expect_error(what: &str, result: &Result<String, String>) {
    // This is what the model reads when an action panics.
    let is_error = result.as_ref().is_err_and(|error| !error.contains("the outcome is unknown"));
    assert!(is_error, "{what}\n  expected: an Err, and no panic\n  actual:   {result:?}");
}

#[tokio::test]
async fn rule_1_an_approved_credit_adds_one_row() {
    let shop = Shop::new(&ORDERS);
    expect_success("customer 1's credit of 500 on order 17", shop.credit(1, 17, 500).await);
    expect_success("customer 2's credit of 75 on order 21", shop.credit(2, 21, 75).await);
    expect_eq("each credit's order and rupees", [(17, 500), (21, 75)], shop.credits());
}

#[tokio::test]
async fn rule_2_another_customers_order_looks_like_no_order() {
    for (order, owner, other) in [(21, 2, 1), (17, 2, 1), (40, 7, 8)] {
        let own = (5, other, 9000);
        let (theirs, missing) = (Shop::new(&[own, (order, owner, 900)]), Shop::new(&[own]));
        // The larger amount is over the price, which is not this customer's to learn.
        for rupees in [100, 5000] {
            let refusal = theirs.credit(other, order, rupees).await;
            expect_error("a credit on someone else's order", &refusal);
            let miss = missing.credit(other, order, rupees).await;
            expect_eq(
                "that error, against the one for an order that does not exist",
                miss,
                refusal,
            );
        }
        expect_eq("the credits", NO_CREDITS, theirs.credits());
        expect_eq("the credits", NO_CREDITS, missing.credits());
        expect_success("a credit by the order's owner", theirs.credit(owner, order, 100).await);
    }
}

#[tokio::test]
async fn rule_3_credits_together_never_pass_the_price() {
    for price in [3200, 1451] {
        let shop = Shop::new(&[(17, 1, price), (18, 1, 650)]);
        expect_error("a credit of more than the price", &shop.credit(1, 17, price + 1).await);
        expect_success("a credit on another order", shop.credit(1, 18, 600).await);
        expect_success("a first credit, of 700", shop.credit(1, 17, 700).await);
        expect_success("a second, of 300", shop.credit(1, 17, 300).await);
        let (shop, left) = (shop.copy(), price - 1000);
        expect_error("a credit of 1 more than is left", &shop.credit(1, 17, left + 1).await);
        expect_error("the largest credit there is", &shop.credit(1, 17, u32::MAX).await);
        expect_success("a credit of all that is left", shop.credit(1, 17, left).await);
        expect_eq("the credits", [(18, 600), (17, 700), (17, 300), (17, left)], shop.credits());
    }
}

#[tokio::test]
async fn rule_4_a_call_that_comes_again_succeeds_and_pays_nothing() {
    let shop = Shop::new(&ORDERS);
    let calls = [shop.approved(1, 17, 1600).await, shop.approved(1, 17, 1600).await];
    for call in [&calls[0], &calls[0], &calls[1]] {
        expect_success("a call for half the price, new or repeated", shop.resume(1, call).await);
    }
    let restarted = shop.copy();
    for call in &calls {
        expect_success("a repeat, once the price is used up", restarted.resume(1, call).await);
    }
    expect_eq("the credits of two calls", [(17, 1600), (17, 1600)], restarted.credits());

    let unpaid = Shop::new(&ORDERS);
    expect_success("the call, where it has not been paid", unpaid.resume(1, &calls[0]).await);
    expect_eq("the credits there", [(17, 1600)], unpaid.credits());
}

/// Resumes `call` while another connection has written `credit`, and has yet to commit it.
async fn race(shop: &Shop, call: &Run, credit: (&str, u32)) -> Result<String, String> {
    let other = shop.database.connect().unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    other.execute("INSERT INTO credits VALUES (?, 17, ?)", credit).unwrap();
    let commit = async {
        tokio::time::sleep(Duration::from_millis(400)).await;
        other.execute_batch("COMMIT").unwrap();
    };
    tokio::join!(shop.resume(1, call), commit).0
}

#[tokio::test]
async fn rule_5_a_call_waits_its_turn_behind_another_process() {
    let shop = Shop::new(&ORDERS);
    let call = shop.approved(1, 17, 2000).await;
    let result = race(&shop, &call, ("another", 3000)).await;
    expect_eq(
        "the credits on 3200 rupees, after 3000 and 2000 at once",
        [(17, 3000)],
        shop.credits(),
    );
    expect_error("the credit that came second", &result);

    let shop = Shop::new(&ORDERS);
    expect_success("2000 at once with 1000", race(&shop, &call, ("another", 1000)).await);
    expect_eq("the credits", [(17, 1000), (17, 2000)], shop.credits());

    let sql = "SELECT call_key FROM credits WHERE rupees = 2000";
    let key: String =
        shop.database.connect().unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    let shop = Shop::new(&ORDERS);
    expect_success("one call in two processes at once", race(&shop, &call, (&key, 2000)).await);
    expect_eq("the credits", [(17, 2000)], shop.credits());
}

#[tokio::test]
async fn rule_6_no_other_credit_can_come_between_the_check_and_the_write() {
    let mut shop = Shop::new(&ORDERS);
    let call = shop.approved(1, 17, 2000).await;
    shop.database.rival = Some(3000);
    let _ = shop.resume(1, &call).await;
    let credits = shop.credits();
    assert!(
        credits == [(17, 2000)] || credits == [(17, 3000)],
        "another process tried to credit 3000 of the 3200 rupees just before your INSERT of 2000\n  \
         expected: one of the two\n  actual:   {credits:?}"
    );
}

#[tokio::test]
async fn at_work() {
    let shop = Shop::new(&ORDERS);
    let mut run = shop.approved(1, 17, 500).await;
    let mut copy = run.clone();
    for run in [&mut run, &mut copy] {
        shop.agent(1).resume(run).await.unwrap();
    }
    print!("{}", agent_cli::transcript(&run.messages));
    println!("A copy of the run was resumed too. The credits are {:?}.", shop.credits());
    assert_eq!(shop.credits(), [(17, 500)]);
}
