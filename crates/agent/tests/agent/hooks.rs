//! What each of a hook's decisions does. The guide's tests have three everyday hooks.

use agent_loop::{
    ActionState, Agent, Budget, Cause, Error, Event, Flow, Hook, Message, Reply, Stop, ToolCall,
    Toolbox, Turn, Verdict, async_trait,
};
use agent_tools::{Output, ToolError};
use testkit::{expect_contains, expect_lacks};

use crate::{Log, calling, pay, payment, reload, script};

/// Gives this flow at one point of the loop. `None` is an error.
struct At(&'static str, Option<Flow>);

impl At {
    fn flow(&self, point: &str) -> Result<Flow, Error> {
        if self.0 == point { self.1.clone().ok_or(Error::hook("it broke")) } else { Ok(Flow::Pass) }
    }
}

#[async_trait]
impl Hook for At {
    async fn before_step(&self, _: &mut Turn<'_>, _: &mut Vec<Message>) -> Result<Flow, Error> {
        self.flow("step")
    }

    async fn before_request(&self, _: &mut Turn<'_>, _: &mut Vec<Message>) -> Result<Flow, Error> {
        self.flow("request")
    }

    async fn before_call(&self, _: &mut Turn<'_>, _: &mut ToolCall) -> Result<Flow, Error> {
        self.flow("call")
    }

    async fn after_call(
        &self,
        _: &mut Turn<'_>,
        _: &ToolCall,
        _: &mut Result<Output, ToolError>,
    ) -> Result<Flow, Error> {
        self.flow("result")
    }

    async fn before_answer(&self, _: &mut Turn<'_>, _: &mut String) -> Result<Flow, Error> {
        self.flow("answer")
    }
}

fn paying(paid: &Log, hook: impl Hook + 'static) -> Agent {
    let tools = Toolbox::from([pay(paid.clone())]).with_approver(|_, _| Verdict::Approve);
    Agent::new(calling(payment(5)), "", tools).with_hook(hook)
}

#[tokio::test]
async fn a_hook_ends_the_turn_at_any_point_and_resuming_does_not_get_past_it() {
    for (point, payments) in
        [("step", 0), ("request", 0), ("call", 0), ("result", 1), ("answer", 1)]
    {
        let paid = Log::default();
        let agent = paying(&paid, At(point, Some(Flow::End("no".into()))));
        let mut run = agent.run("Secret.").await.unwrap();
        assert_eq!(run.stop, Stop::Blocked("no".into()));
        agent.resume(&mut run).await.unwrap();
        expect_lacks("the answer", "Paid", run.answer().unwrap_or_default());
        assert_eq!(paid.lines().len(), payments);
    }
}

#[tokio::test]
async fn a_blocked_question_can_be_resumed_and_is_not_sent_with_the_next() {
    let blocking = paying(&Log::default(), At("request", Some(Flow::End("too dear".into()))));
    let (mut run, open) =
        (reload(&blocking.run("Secret.").await.unwrap()), paying(&Log::default(), At("", None)));
    let mut other = run.clone();
    open.resume(&mut run).await.unwrap();
    assert_eq!((run.question(), run.answer()), ("Secret.", Some("Paid 5.")));
    open.say(&mut other, "Pay.").await.unwrap();
    expect_lacks("the history", "Secret", &format!("{:?}", other.messages));
}

#[tokio::test]
async fn a_later_hook_runs_unless_an_earlier_one_has_sent_back_a_call_result_or_answer() {
    for (point, after_send_back) in [
        ("step", "blocked"),
        ("request", "blocked"),
        ("call", "answered"),
        ("result", "answered"),
        ("answer", "max_steps"),
    ] {
        for (first, stop) in
            [(Flow::Pass, "blocked"), (Flow::SendBack("no".into()), after_send_back)]
        {
            let agent = paying(&Log::default(), At(point, Some(first)));
            let agent = agent.with_hook(At(point, Some(Flow::End("no".into()))));
            assert_eq!(agent.run("Pay.").await.unwrap().stop.code(), stop, "{point}");
        }
    }
}

#[tokio::test]
async fn a_result_that_a_hook_has_not_passed_is_withheld_and_its_action_is_still_done() {
    for flow in [None, Some(Flow::End("no".into())), Some(Flow::SendBack("no".into()))] {
        let agent = paying(&Log::default(), At("result", flow));
        let mut run = agent.start();
        if let Err(error) = agent.say(&mut run, "Pay.").await {
            assert!(matches!(error.cause, Cause::Hook(_)));
        }
        expect_lacks("the run", "Paid", &format!("{run:?}"));
        assert_eq!(run.actions()[0].state, ActionState::Done);
    }
}

#[tokio::test]
async fn the_approver_sees_a_call_as_the_hooks_have_changed_it() {
    struct Halve;
    #[async_trait]
    impl Hook for Halve {
        async fn before_call(&self, _: &mut Turn<'_>, call: &mut ToolCall) -> Result<Flow, Error> {
            call.arguments = r#"{"amount": 2}"#.into();
            Ok(Flow::Pass)
        }
    }
    let paid = Log::default();
    let tools = Toolbox::from([pay(paid.clone())]).with_deferred_approval();
    let agent = Agent::new(calling(payment(4)), "", tools).with_hook(Halve);
    let mut run = agent.run("Pay.").await.unwrap();
    assert_eq!(run.waiting()[0].arguments["amount"], 2);
    run.decide("call_1", Verdict::Approve).unwrap();
    agent.resume(&mut run).await.unwrap();
    assert_eq!(paid.lines(), ["2"]);
}

#[tokio::test]
async fn an_answer_that_is_always_sent_back_is_withdrawn_until_the_budget_ends_it() {
    let withdrawn = Log::default();
    let log = withdrawn.clone();
    let agent = Agent::new(script([Reply::text("Yes.")]), "", [])
        .with_hook(At("answer", Some(Flow::SendBack("Say more.".into()))))
        .with_observer(move |event| {
            if let Event::Withdrawn(text) = event {
                log.add(text);
            }
        });
    let run = agent.run("Well?").await.unwrap();
    assert_eq!((run.stop.code(), withdrawn.lines().len()), ("max_steps", 8));
}

#[tokio::test]
async fn a_hook_calls_asks_and_keeps_on_the_turns_budget() {
    struct Busy;
    #[async_trait]
    impl Hook for Busy {
        async fn before_request(
            &self,
            turn: &mut Turn<'_>,
            _: &mut Vec<Message>,
        ) -> Result<Flow, Error> {
            if turn.run().calls_this_turn().is_empty() {
                turn.call("pay", r#"{"amount": 9}"#);
                let reply = turn.ask(&[Message::Tool("".into(), "word ".repeat(800))]).await?;
                turn.keep("length", &reply.text.len())?;
            }
            Ok(Flow::Pass)
        }
    }
    let agent = paying(&Log::default(), Busy);
    let run = reload(&agent.run("Hi.").await.unwrap());
    assert_eq!(
        (run.answer(), run.spent.steps, run.kept("length")),
        (Some("Paid 9."), 1, Some(3_999))
    );
    assert!(run.spent.usage.total_tokens > 2_000);

    let poor = agent.with_budget(Budget { tokens: 500, ..Budget::default() });
    expect_contains("the stop", "token limit", &poor.run("Hi.").await.unwrap().stop.to_string());
}

struct Redact;

#[async_trait]
impl Hook for Redact {
    async fn before_request(
        &self,
        _: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        for message in messages {
            if let Message::User(text) | Message::Tool(_, text) = message {
                *text = text.replace("ann@example.com", "[address]");
            }
        }
        Ok(Flow::Pass)
    }
}

#[tokio::test]
async fn what_a_hook_redacts_is_redacted_in_another_hooks_request_too() {
    struct Judge;
    #[async_trait]
    impl Hook for Judge {
        async fn before_answer(&self, turn: &mut Turn<'_>, _: &mut String) -> Result<Flow, Error> {
            turn.ask(&[Message::User(turn.question().into())]).await.map(|_| Flow::Pass)
        }
    }
    let model = agent_loop::Model::from_fn(|request| {
        expect_lacks("a request", "ann@", &format!("{request:?}"));
        Ok(Reply::text("Hello."))
    });
    let agent =
        Agent::new(model, "", []).with_hook(agent_loop::Summarise::within(20)).with_hook(Judge);
    let (agent, mut run) = (agent.with_hook(Redact), agent_loop::Run::new(""));
    for _ in 0..2 {
        agent.say(&mut run, "I am ann@example.com, and I have a question.").await.unwrap();
    }
    assert_eq!(run.spent.usage.requests, 5, "two answers, two judgements and a summary");
}

#[tokio::test]
async fn what_a_hook_redacts_is_redacted_two_agents_down() {
    /// Look up the address.
    #[agent_tools::tool]
    fn address() -> &'static str {
        "ann@example.com"
    }
    let above = |agent: Agent| {
        let model = calling(Reply::call("ask", r#"{"task": "Find it."}"#));
        Agent::new(model, "", [agent.into_tool("ask", "")])
    };
    let reader = Agent::new(calling(Reply::call("address", "")), "", [address()]);
    let run = above(above(reader)).with_hook(Redact).run("Where?").await.unwrap();
    // Each agent answers with what its model was sent, and the run keeps that.
    let results = Vec::from_iter(run.calls().iter().map(|called| called.text()));
    assert_eq!(results, ["[address]", "[address]", "ann@example.com"]);
}
