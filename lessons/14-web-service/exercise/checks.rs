//! The checks. Each gives `messages` the updates of a real agent, whose model is scripted.

use std::{fmt, sync::Mutex, time::Duration};

use agent_loop::{Agent, Backend, Model, ModelError, Reply, Request, async_trait};
use futures::{StreamExt, stream::LocalBoxStream};
use serde_json::json;
use support_desk::{
    database,
    orders::{Customer, Orders},
};
use testkit::expect_eq;
use tokio::{sync::oneshot, time::timeout};

pub const LOOKING: &str = "One moment, please.";
pub const SORRY: &str = "Sorry, something went wrong. Please write again.";
const PATIENCE: Duration = Duration::from_secs(5);

/// What the model does next.
enum Move {
    Write(&'static str),
    Call,
    Fail,
    /// It writes no more. The sender is dropped when its request is.
    Hang(oneshot::Sender<()>),
}

struct Script(Mutex<std::vec::IntoIter<Move>>);

#[async_trait]
impl Backend for Script {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let mut reply = Reply::text("");
        loop {
            let next = self.0.lock().unwrap().next();
            match next {
                Some(Move::Write(piece)) => {
                    request.show(piece);
                    reply.text += piece;
                }
                Some(Move::Call) => {
                    reply.calls = Reply::call("find_order", json!({"order": 18})).calls;
                    return Ok(reply);
                }
                Some(Move::Fail) => return Err(ModelError::other("account acme-7 is closed")),
                Some(Move::Hang(_sender)) => std::future::pending().await,
                None => return Ok(reply),
            }
        }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("script")
    }
}

fn turn(moves: Vec<Move>) -> LocalBoxStream<'static, String> {
    let model = Model::from_backend(Script(Mutex::new(moves.into_iter())));
    let tools =
        [support_desk::look_up::find_order(Orders::new(database::samples().unwrap()).unwrap())];
    let agent = Agent::new(model, support_desk::INSTRUCTIONS, tools).with_context(Customer(1));
    super::messages(agent.stream(agent.start(), Some("Where is order 18?"))).boxed_local()
}

async fn expect_messages(case: &str, moves: Vec<Move>, expected: &[&str]) {
    let sent: Vec<String> = turn(moves).collect().await;
    expect_eq(&format!("the messages when {case}"), expected, sent);
}

use Move::{Call, Fail, Hang, Write};

#[tokio::test]
async fn rule_1_each_line_is_one_message() {
    let pieces = vec![Write("Hel"), Write("lo.\nIt is "), Write("late.")];
    expect_messages("lines come in pieces", pieces, &["Hello.", "It is late."]).await;
    let piece = vec![Write("₹650. \n\n Paid.\nThanks.\n")];
    expect_messages("one piece has several lines", piece, &["₹650.", "Paid.", "Thanks."]).await;
}

#[tokio::test]
async fn rule_2_a_line_is_sent_while_the_model_writes_the_next() {
    let mut messages = turn(vec![Write("Hello.\nIt is"), Hang(oneshot::channel().0)]);
    let first = timeout(PATIENCE, messages.next()).await;
    let first = first.expect("the model wrote \"Hello.\" and a line break, and nothing was sent");
    expect_eq("the first message", "Hello.", first.unwrap_or_default());
}

#[tokio::test]
async fn rule_3_a_call_ends_the_line_and_is_not_named() {
    let moves = vec![Write("I will look."), Call, Write("It is on its way.")];
    expect_messages("a tool is called", moves, &["I will look.", LOOKING, "It is on its way."])
        .await;
}

#[tokio::test]
async fn rule_4_an_error_drops_the_half_line_and_is_not_quoted() {
    let moves = vec![Write("Hello.\nYour refund is"), Fail];
    expect_messages("the model's service fails", moves, &["Hello.", SORRY]).await;
}

#[tokio::test]
async fn rule_5_dropping_the_stream_stops_the_model() {
    let (sender, request_ended) = oneshot::channel();
    let mut messages = turn(vec![Write("Hello.\n"), Hang(sender)]);
    timeout(PATIENCE, messages.next()).await.expect("the first line was not sent, as in rule 2");
    drop(messages);
    let has_stopped = timeout(PATIENCE, request_ended).await.is_ok();
    assert!(has_stopped, "the stream was dropped, and the model's request is still open");
}

#[tokio::test]
async fn at_work() {
    let (first, second) = ("Order 18 is chain ", "wax.\n\nIt is on its way.");
    let moves = vec![Write("Hello! I will "), Write("look."), Call, Write(first), Write(second)];
    let sent: Vec<String> = turn(moves).collect().await;
    println!("From the customer: Where is order 18?");
    sent.iter().for_each(|message| println!("To the customer:   {message}"));
    assert_eq!(sent.len(), 4);
}
