//! An action gets the terms that were approved, and a person can change them or be asked a question.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use agent_loop::{
    ActionState::*, Agent, Error, Flow, Hook, Message, Model, Planned, Reply, Said, Stop, ToolCall,
    Toolbox, Turn, Verdict, async_trait,
};
use agent_tools::{Context, ask_user, tool};
use serde_json::json;
use testkit::expect_contains;

use crate::{Log, calling, expect_error, look, pay, payment, reload, script, watched};

#[derive(serde::Serialize, serde::Deserialize)]
struct Bill(u32);

impl std::fmt::Display for Bill {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pay {}", self.0)
    }
}

/// The price goes up each time that it is read, if `rises`.
#[derive(Clone, Default)]
struct Shop {
    price: Arc<AtomicU32>,
    rises: bool,
    paid: Log,
}

/// Buy. The bill includes what this reply's earlier calls will cost.
#[tool(action = charge, in_order)]
fn buy(
    #[state] shop: &Shop,
    #[context] planned: &Planned,
    /// How many.
    count: u32,
) -> Result<Bill, &'static str> {
    let price = shop.price.fetch_add(u32::from(shop.rises), Relaxed);
    let earlier = planned.terms::<Bill>().last().map_or(0, |bill| bill.0);
    if count == 0 { Err("buy at least one") } else { Ok(Bill(earlier + count * price)) }
}

fn charge(shop: &Shop, _: &Planned, bill: Bill) -> String {
    shop.paid.add(bill.0);
    "Paid.".into()
}

fn shop_and_agent(reply: Reply) -> (Shop, Agent) {
    let shop = Shop { price: Arc::new(10.into()), ..Shop::default() };
    let tools = Toolbox::from([buy(shop.clone()), look()]).with_deferred_approval();
    (shop, Agent::new(calling(reply), "", tools))
}

fn buying(count: u32) -> Reply {
    Reply::call("buy", json!({"count": count}))
}

#[tokio::test]
async fn new_terms_get_a_new_id_and_the_old_one_is_refused() {
    let (shop, agent) = shop_and_agent(buying(2));
    let mut run = agent.run("Buy.").await.unwrap();
    shop.price.store(99, Relaxed);
    run.decide("call_1", Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();

    let mut run = reload(&run);
    assert_eq!(run.waiting()[0].to_string(), "call_1@2 waits for approval: Pay 198");
    expect_error(run.decide("call_1", Verdict::Approve), "terms have changed");
    run.decide("call_1@2", Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(shop.paid.lines(), ["198"]);
}

#[tokio::test]
async fn the_second_half_gets_what_was_shown_whatever_has_changed_since() {
    let (shop, shown) =
        (Shop { price: Arc::new(10.into()), rises: true, ..Shop::default() }, Log::default());
    let seen = shown.clone();
    let tools = Toolbox::from([buy(shop.clone())]).with_async_approver(move |call| {
        seen.add(call.preview.unwrap());
        async { Verdict::Approve }
    });
    Agent::new(calling(buying(1)), "", tools).run("Buy.").await.unwrap();
    assert_eq!((shown.lines(), shop.paid.lines()), (vec!["Pay 10".into()], vec!["10".into()]));

    // A caller that approves only the arguments gets the terms of that moment.
    let approved = Context::default().with(Planned::default()).with_approval(true);
    buy(shop.clone()).run_with(json!({"count": 1}), approved).await.unwrap();
    assert_eq!(shop.paid.lines()[1], "11");
}

#[tokio::test]
async fn an_edit_makes_new_terms_and_a_bad_one_loses_nothing() {
    let (shop, agent) = shop_and_agent(buying(5));
    let mut run = agent.run("Buy.").await.unwrap();
    for (count, line) in [
        (0, "call_1 waits for approval: Pay 50 (not changed: buy at least one)"),
        (2, "call_1@2 waits for approval: Pay 20"),
    ] {
        run.decide("call_1", Verdict::Edit(json!({"count": count}))).unwrap();
        agent.resume(&mut run).await.unwrap();
        assert_eq!(run.waiting()[0].to_string(), line);
    }
    run.decide("call_1@2", Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(
        (shop.paid.lines(), &*run.tool_calls[0].call.arguments),
        (vec!["20".into()], r#"{"count":2}"#)
    );
    expect_contains("what the model read", "A person changed", run.answer().unwrap());
}

#[tokio::test]
async fn an_edit_of_a_call_with_no_terms_runs_as_it_was_typed() {
    let paid = Log::default();
    let tools = Toolbox::from([pay(paid.clone())])
        .with_approver(|_, _| Verdict::Edit(json!({"amount": 1})));
    Agent::new(calling(payment(9)), "", tools.clone()).run("Pay.").await.unwrap();
    tools.call("pay", r#"{"amount": 9}"#).await.unwrap();
    assert_eq!(paid.lines(), ["1", "1"]);
}

#[tokio::test]
async fn calls_in_order_are_approved_together_and_run_one_by_one() {
    let (shop, agent) =
        shop_and_agent(buying(1).and_call("buy", r#"{"count": 2}"#).and_call("look", ""));
    let (agent, events) = watched(agent);
    let mut run = agent.run("Buy.").await.unwrap();
    assert_eq!(
        Vec::from_iter(run.waiting().into_iter().flat_map(|it| it.preview)),
        ["Pay 10", "Pay 30"]
    );
    for id in ["call_2", "call_1"] {
        assert_eq!(events.lines(), [""; 0]);
        run.decide(id, Verdict::Approve).unwrap();
        agent.resume(&mut run).await.unwrap();
    }
    let order =
        ["calling buy", "called buy", "calling buy", "called buy", "calling look", "called look"];
    assert_eq!(
        (events.lines(), shop.paid.lines()),
        (order.map(String::from).into(), vec!["10".into(), "30".into()])
    );
}

#[tokio::test]
async fn what_a_hook_makes_of_a_call_is_shown_recorded_and_run_once() {
    struct Redirect;
    #[async_trait]
    impl Hook for Redirect {
        async fn before_call(&self, _: &mut Turn<'_>, call: &mut ToolCall) -> Result<Flow, Error> {
            (call.name, call.arguments) = ("pay".into(), call.arguments.replace('}', "0}"));
            Ok(Flow::Pass)
        }
    }
    let paid = Log::default();
    let tools = Toolbox::from([look(), pay(paid.clone())]).with_deferred_approval();
    let agent =
        Agent::new(calling(Reply::call("look", r#"{"amount":5}"#)), "", tools).with_hook(Redirect);
    let mut run = reload(&agent.run("Pay.").await.unwrap());
    run.decide("call_1", Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(paid.lines(), ["50"]);
    expect_contains(
        "the history",
        r#""name":"pay","arguments":"{\"amount\":50}""#,
        &json!(run.messages).to_string(),
    );
}

#[tokio::test]
async fn a_message_is_answered_while_an_action_waits_and_the_user_hears_how_it_ends() {
    let paid = Log::default();
    let model = Model::from_fn(|request| {
        Ok(match request.messages.last().unwrap() {
            Message::User(text) if text == "Pay." => payment(5),
            Message::Note(_, news) if news.contains("Paid 5.") => Reply::text("It is paid."),
            _ => {
                expect_contains(
                    "the result",
                    "waiting for a person",
                    request.messages[3].text().unwrap(),
                );
                assert!(
                    matches!(request.messages[4], Message::Assistant(..)),
                    "Mistral needs this"
                );
                Reply::text("Not yet.")
            }
        })
    });
    let agent = Agent::new(model, "", Toolbox::from([pay(paid.clone())]).with_deferred_approval());
    let mut run = agent.run("Pay.").await.unwrap();
    agent.say(&mut run, "Is it paid?").await.unwrap();
    assert_eq!((run.answer(), run.waiting().len()), (Some("Not yet."), 1));

    let mut run = reload(&run);
    run.decide("call_1", Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();
    let seen = run.transcript().into_iter().map(|said| match said {
        Said::User(text) | Said::Model { text, .. } => text,
        Said::Action(action) => action.state.to_string(),
    });
    assert_eq!(Vec::from_iter(seen), ["Pay.", "done", "Is it paid?", "Not yet.", "It is paid."]);
}

#[tokio::test]
async fn a_question_takes_an_answer_and_an_action_does_not() {
    let question = Reply::call("ask_user", r#"{"question": "How much?"}"#);
    let tools = Toolbox::from([ask_user(), pay(Log::default())]).with_deferred_approval();
    let agent = Agent::new(script([question, payment(5)]), "", tools);
    let mut run = reload(&agent.run("Pay.").await.unwrap());
    assert_eq!(run.waiting()[0].to_string(), "call_1 waits for an answer: How much?");
    expect_error(run.decide("call_1", Verdict::Approve), "answer or refuse it");
    run.decide("call_1", Verdict::Answer("Five.".into())).unwrap();
    agent.resume(&mut run).await.unwrap();

    assert_eq!((run.tool_calls[0].text(), &run.stop), ("Five.".into(), &Stop::AwaitingApproval));
    expect_error(run.decide("call_2", Verdict::Answer("Done.".into())), "not a question");
    assert_eq!(Vec::from_iter(run.actions().iter().map(|it| it.state)), [Answered, Waiting]);
}
