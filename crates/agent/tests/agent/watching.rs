//! A turn that is watched, steered and stopped, and what it may offer and spend.

use std::sync::Arc;

use agent_loop::{
    Agent, Backend, Budget, Cause, Finish, Limit, Message, Model, ModelError, Reply, Request, Run,
    Said, Stop, Toolbox, Update, Updates, Usage, Verdict, async_trait,
};
use agent_tools::{Tool, tool};
use serde_json::json;
use testkit::{expect_contains, expect_lacks};
use tokio::sync::Notify;

use crate::{Log, calling, expect_error, look, pay, payment, script};

async fn ended(mut updates: Updates) -> Run {
    while let Some(update) = updates.recv().await {
        if let Update::Ended(run, outcome) = update {
            outcome.unwrap();
            assert!(updates.recv().await.is_none() && !updates.remote().say("Too late."));
            return *run;
        }
    }
    panic!("there was no last update")
}

/// Writes a few words, waits to be let go, and then gives the last message back.
struct Slow(Arc<Notify>);

#[async_trait]
impl Backend for Slow {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        request.show("Once upon");
        self.0.notified().await;
        Ok(Reply::text(request.messages.last().unwrap().text().unwrap()))
    }
}

impl std::fmt::Display for Slow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("slow")
    }
}

async fn writing() -> (Updates, Arc<Notify>) {
    let go = Arc::new(Notify::new());
    let agent = Agent::new(Model::from_backend(Slow(go.clone())), "", []);
    let mut updates = agent.stream(agent.start(), Some("Tell a story."));
    while !matches!(updates.recv().await.unwrap(), Update::Text(_)) {}
    (updates, go)
}

#[tokio::test]
async fn a_stop_keeps_what_was_written() {
    let (updates, _go) = writing().await;
    updates.remote().stop();
    let run = ended(updates).await;
    assert_eq!(run.stop, Stop::Cancelled);
    assert_eq!(run.transcript()[1..], [Said::Model { text: "Once upon".into(), is_whole: false }]);
}

#[tokio::test]
async fn a_message_that_comes_during_the_last_reply_is_answered_too() {
    let (mut updates, go) = writing().await;
    assert!(updates.remote().say("A short one."));
    go.notify_one();
    while !matches!(updates.recv().await.unwrap(), Update::Text(_)) {}
    go.notify_one();
    assert_eq!(ended(updates).await.answer(), Some("A short one."));
}

#[tokio::test]
async fn a_stop_lets_a_running_action_finish_and_starts_no_other() {
    let (go, paid) = (Arc::new(Notify::new()), Log::default());
    let gate = go.clone();
    let slow = pay(paid.clone()).in_order().wrap(move |pay, arguments, context| {
        let gate = gate.clone();
        async move {
            gate.notified().await;
            pay.execute(arguments, context).await
        }
    });
    let model = script([payment(1).and_call("pay", r#"{"amount": 2}"#), Reply::text("Yes.")]);
    let agent = Agent::new(model, "", Toolbox::from([slow]).with_approver(|_, _| Verdict::Approve));
    let mut updates = agent.stream(agent.start(), Some("Pay."));
    while !matches!(updates.recv().await.unwrap(), Update::Calling(_)) {}
    updates.remote().stop();
    go.notify_one();
    let mut run = ended(updates).await;
    assert_eq!((&run.stop, run.tool_calls[0].text()), (&Stop::Cancelled, "Paid 1.".into()));
    agent.say(&mut run, "Something else?").await.unwrap();
    assert_eq!(paid.lines(), ["1"]);
}

#[tokio::test]
async fn a_cut_reply_is_kept_and_a_cut_call_is_named_as_cut() {
    let cut = |mut reply: Reply| {
        (reply.finish, reply.usage) = (Finish::CutOff, Some(Usage::new(9, 768)));
        reply
    };
    let calls = Reply::call("look", "{}").and_call("look", r#"{"at": "the be"#);
    let model = script([cut(calls), cut(Reply::text("It is a")), Reply::text("bell.")]);
    let agent = Agent::new(model, "", [look()]);
    let mut run = agent.run("Look.").await.unwrap();
    assert_eq!((&run.stop, run.tool_calls[0].text()), (&Stop::CutOff, "A bell.".into()));
    expect_contains(
        "the cut call",
        "cut off at its limit, after 768 tokens",
        &run.tool_calls[1].text(),
    );
    agent.say(&mut run, "Continue.").await.unwrap();
    assert_eq!(run.transcript()[1], Said::Model { text: "It is a".into(), is_whole: false });
}

#[tokio::test]
async fn a_hidden_tool_cannot_be_called_and_is_never_named() {
    let secret = Tool::from_schema("secret", "", json!({}), async |_, _| Ok("Found.".into()));
    let calls = ["nothing", "secret", "look", "secret"].map(|name| Reply::call(name, ""));
    let agent = Agent::new(script(calls.into_iter().chain([Reply::text("Done.")])), "", [look()]);
    let run = agent
        .with_tool_when(secret, |turn| turn.run().calls_to("look") > 0)
        .run("Go.")
        .await
        .unwrap();
    let results = Vec::from_iter(run.tool_calls.iter().map(|called| called.text()));
    expect_lacks("the error", "secret", &results[0]);
    assert_eq!(results[1], r#"Error: there is no tool named "secret". The tools are: look."#);
    assert_eq!(results[3], "Found.");
}

#[tokio::test]
async fn a_limit_on_cost_ends_the_turn_and_needs_a_price() {
    let mut reply = Reply::call("look", "");
    let mut usage = Usage::new(1_000, 100);
    usage.cached_tokens = 600;
    reply.usage = Some(usage);
    let agent = |model| {
        Agent::new(model, "", [look()]).with_budget(Budget { cost: 0.003, ..Budget::default() })
    };
    expect_error(agent(script([reply.clone()])).run("Look.").await, "with_price");

    let run =
        agent(script([reply]).with_cache_price(2.0, 10.0, 0.5, 2.5)).run("Look.").await.unwrap();
    assert_eq!((run.stop, run.spent.usage.requests), (Stop::Spent(Limit::Cost), 2));
    assert!((run.spent.usage.cost.unwrap() - 2.0 * 0.0021).abs() < 1e-9);
}

#[tokio::test]
async fn a_context_of_the_wrong_type_is_the_programmers_error_even_in_a_sub_agent() {
    /// Say whose call this is.
    #[tool]
    fn whose(#[context] user: &u32) -> u32 {
        *user
    }
    let agent = Agent::new(calling(Reply::call("whose", "")), "", [whose()]);
    let lead = Agent::new(
        calling(Reply::call("ask", r#"{"task": "?"}"#)),
        "",
        [agent.clone().into_tool("ask", "")],
    );
    for agent in [agent, lead] {
        let error = agent.with_context(Arc::new(7_u32)).run("Who?").await.unwrap_err();
        assert!(
            matches!(&error.cause, Cause::Setup(text) if text.contains("takes a `u32`")),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_turn_that_has_run_out_goes_on_with_a_new_budget() {
    let agent = Agent::new(calling(Reply::call("look", "")), "", [look()]);
    let agent = agent.with_budget(Budget { steps: 1, ..Budget::default() });
    let mut run = agent.run("Look.").await.unwrap();
    assert_eq!(run.stop, Stop::Spent(Limit::Steps));
    run.renew_budget();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(run.messages.last(), Some(&Message::Assistant("A bell.".into(), vec![])));
}
