//! Answers of the caller's own type.

use agent_loop::{Agent, Model, Reply, Stop, ToolChoice};
use serde_json::json;
use testkit::expect_contains;

use crate::{Log, calling, script};

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
struct Plan {
    days: u8,
    note: Option<String>,
    #[serde(default)]
    parts: Vec<Plan>,
}

fn answer(arguments: serde_json::Value) -> Reply {
    Reply::call("final_answer", arguments)
}

#[tokio::test]
async fn each_misfit_goes_back_until_the_answer_fits() {
    let model = script([
        Reply::text("Three days."),
        answer(json!({"days": 300})),
        answer(json!({"days": 1})).and_call("other", ""),
        answer(json!({"days": "3", "note": null, "parts": [{"days": 1}]})),
    ]);
    let run = Agent::new(model, "", []).answering::<Plan>().run("Plan.").await.unwrap();
    let part = Plan { days: 1, note: None, parts: vec![] };
    assert_eq!(run.answer_as().unwrap(), Some(Plan { days: 3, note: None, parts: vec![part] }));
    expect_contains("a misfit", "up to 255", &run.tool_calls[0].text());
    expect_contains("an early answer", "not taken", &run.tool_calls[1].text());
}

#[tokio::test]
async fn prose_is_never_a_typed_answer_and_makes_a_call_compulsory() {
    let choices = Log::default();
    let seen = choices.clone();
    let model = Model::from_fn(move |request| {
        seen.add(request.tool_choice == &ToolChoice::Required);
        Ok(Reply::text("Three days."))
    });
    let agent = Agent::new(model, "", []);
    let run = agent.answering::<Plan>().run("Plan.").await.unwrap();
    assert_eq!((&run.stop, run.answer()), (&Stop::Untyped("Three days.".into()), None));
    assert_eq!(choices.lines(), ["false", "true"]);
}

#[tokio::test]
async fn any_type_can_be_asked_for() {
    let agent = |value| Agent::new(calling(answer(json!({"answer": value}))), "", []);
    let list = agent(json!([1, null])).answering::<bool>().answering::<Vec<Option<u8>>>();
    assert_eq!(list.run("?").await.unwrap().answer_as().unwrap(), Some(vec![Some(1_u8), None]));

    type Counts = std::collections::BTreeMap<String, u8>;
    let run = agent(json!({"a": 1})).answering::<Counts>().run("?").await.unwrap();
    assert_eq!(run.answer_as().unwrap(), Some(Counts::from([("a".into(), 1)])));

    let run = agent(json!("Hi.")).answering::<String>().run("?").await.unwrap();
    assert_eq!(run.answer_as::<String>().unwrap().unwrap(), "Hi.");
}

#[tokio::test]
async fn a_type_is_extracted_with_no_agent_and_the_wrong_type_is_an_error() {
    let model = script([answer(json!({"days": "many"})), answer(json!({"days": 3}))]);
    assert_eq!(model.extract::<Plan>("Read the plan.", "Three days.").await.unwrap().days, 3);
    let run = Agent::new(model, "", []).answering::<Plan>().run("Plan.").await.unwrap();
    crate::expect_error(run.answer_as::<Vec<u8>>(), "the same type");
    crate::expect_error(
        script([Reply::text("No.")]).extract::<Plan>("", "?").await,
        "nothing was extracted",
    );
}

#[tokio::test]
async fn a_typed_answer_is_shown_as_it_is_written() {
    let model = Model::from_fn(|request| {
        let pieces =
            ["", r#"{"days": 3, "no"#, r#"te": "a \"{"#, r#"b", "parts": [{"days": 1"#, "}]}"];
        pieces.iter().for_each(|piece| request.show_call("final_answer", piece));
        Ok(Reply::call("final_answer", pieces.concat()))
    });
    let agent = Agent::new(model, "", []).answering::<Plan>();
    let (mut updates, mut seen) = (agent.stream(agent.start(), Some("Plan.")), Vec::new());
    while let Some(update) = updates.recv().await {
        if let agent_loop::Update::PartialAnswer(so_far) = update {
            seen.push(so_far);
        }
    }
    let whole = json!({"days": 3, "note": "a \"{b", "parts": [{"days": 1}]});
    assert_eq!(seen, [json!({"days": 3, "note": "a \"{"}), whole.clone(), whole]);
}
