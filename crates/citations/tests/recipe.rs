//! What each setting of a recipe does to a run.

use std::{error::Error, sync::Arc};

use agent_citations::{Checked, Problem, Recipe, Verified};
use agent_loop::{Agent, Model};
use agent_tools::{Documents, Passage, http::Http};
use serde_json::{Value, json};
use testkit::{Request, Server, chat};

const SEARCH: &str = "get_information_for_question_answering";
const PAGES: [(&str, &str); 4] = [
    ("Chains", "Wax a chain every 300 km."),
    ("Tyres", "Pump road tyres to 6 bar, and check them weekly."),
    ("Tubes", "Pump a spare tube to 6 bar."),
    ("Bells", "Brass bells ring longest."),
];

type Found<T> = Result<Vec<T>, Box<dyn Error + Send + Sync>>;

struct Manual;

#[async_trait::async_trait]
impl Documents for Manual {
    async fn relevant_passages(&self, _: &str, limit: usize) -> Found<Passage> {
        let passage = |(title, body): (&str, &str)| Passage {
            title: title.into(),
            source: "manual.md".into(),
            body: body.into(),
        };
        Ok(PAGES.into_iter().take(limit).map(passage).collect())
    }

    async fn pages_titled(&self, _: &str) -> Found<Passage> {
        Ok(Vec::new())
    }

    async fn titles(&self) -> Found<String> {
        Ok(PAGES.map(|(title, _)| title.into()).into())
    }
}

/// The model searches, and then gives `answer` each time that it is asked.
async fn ask(recipe: Recipe, question: &str, answer: &str) -> (Checked, Vec<Request>) {
    let server =
        Server::start([chat::call(SEARCH, json!({"user_query": "x"})), chat::answer(answer)]);
    let evidence = recipe.evidence(Arc::new(Manual));
    let model = Model::at(&Http::live(), server.url(), "scripted");
    let agent = Agent::new(model, &recipe.instructions, evidence.tools());
    (recipe.ask(&agent, &evidence, question).await.unwrap(), server.requests())
}

#[tokio::test]
async fn an_uncited_answer_gets_the_page_that_it_is_from() {
    for (answer, title) in [
        ("Pump them to **6** bar.", "Tyres"),
        ("A spare goes to 6 bar.", "Tubes"),
        ("Do this:\n\n```\nwax every 300 km\n```", "Chains"),
    ] {
        let (checked, _) = ask(Recipe::default(), "What now?", answer).await;
        assert_eq!(checked.verdict, Ok(Verified::Cited(vec![(title.into(), "manual.md".into())])));
        assert_eq!(checked.run.answer(), Some(&*format!("{answer}\n[{title}]")));
        assert!(checked.source_was_found && checked.sent_back.is_none());
    }
}

#[tokio::test]
async fn no_page_is_found_for_words_that_were_not_read() {
    let question = "Who invented the road tyres that I pump weekly?";
    for answer in [
        "Dunlop invented the road tyres that you pump weekly.",
        "The road tyres that I pump weekly.",
        // The fourth page is past the three that a search returns.
        "Brass bells ring longest.",
    ] {
        let (checked, _) = ask(Recipe::default(), question, answer).await;
        assert_eq!(checked.verdict, Err(vec![Problem::NoCitation]), "{answer}");
        assert_eq!((checked.run.answer(), checked.source_was_found), (Some(answer), false));
    }
}

#[tokio::test]
async fn a_found_page_excuses_no_invention() {
    for (answer, problem) in [
        ("Pump road tyres to 9 bar.", Problem::Number("9".into())),
        ("Pump road tyres to 6 bar [Wheels].", Problem::Citation("Wheels".into())),
    ] {
        assert_eq!(ask(Recipe::default(), "So?", answer).await.0.verdict, Err(vec![problem]));
    }
}

#[tokio::test]
async fn the_first_call_is_forced_and_the_second_attempt_may_make_none() {
    let search = json!({"type": "function", "function": {"name": SEARCH}});
    for (question, first) in [("How hard?", search), ("Summarize Tyres.", json!("required"))] {
        let (_, requests) = ask(Recipe::default(), question, "Nobody knows.").await;
        let choices: Vec<_> = requests.iter().map(|it| it.body["tool_choice"].clone()).collect();
        assert_eq!(choices, [first, Value::Null, json!("none")]);
        assert!(requests[2].said_by("user")[1].contains("exactly this sentence"));
    }
}

#[tokio::test]
async fn the_plain_recipe_leaves_everything_to_the_model() {
    let (checked, requests) = ask(Recipe::plain(), "How hard?", "Pump them to 6 bar.").await;
    assert_eq!(checked.verdict, Err(vec![Problem::NoCitation]));
    assert!(requests.iter().all(|request| request.body["tool_choice"].is_null()));
    assert!(requests[1].said_by("tool")[0].contains("[Bells]"));
    assert!(requests[2].said_by("user")[1].ends_with("Answer again."));
}
