//! An evaluation: lesson 5's agent is run on some cases, and each run is graded.

use std::sync::Arc;

use agent_citations::{Checked, Judge, Recipe};
use agent_eval::{Case, Graded, Graders, Report};
use agent_library::{EmbeddingModel, Library, Location};
use agent_loop::{Agent, Error, Model, Provider};
use agent_tools::{Tool, http::Http, printable};

const PAGES: &str = r#"
    {"title": "Tyres", "body": "Pump road tyres to 6 bar. Check them every week."}
    {"title": "Chains", "body": "Wax a chain every 300 km. Never wax over oil."}"#;

const CASES: &str = r#"{"version": 1, "cases": [
    {"id": "pressure", "question": "How hard should road tyres be?", "facts": ["6 bar"]},
    {"id": "oil", "earlier": ["How often do I wax a chain?"], "question": "Even an oily one?",
     "means": ["An oily chain should not be waxed."]},
    {"id": "bells", "question": "Which bell is loudest?", "unanswerable": true}
]}"#;

/// The agent under test. The recipe holds the settings that you might change.
pub fn agent(
    recipe: &Recipe,
    model: Model,
    judge: impl Judge + 'static,
    tools: [Tool; 2],
) -> Agent {
    recipe.with_check(Agent::new(model, &recipe.instructions, tools), judge)
}

pub async fn run_and_grade(agent: &Agent, judge: &dyn Judge, case: &Case) -> Result<Graded, Error> {
    let checked = Checked::from(case.put_to(agent).await?);
    Graders::cited().grade_with(judge, case, &checked).await
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    library.index_json("pages", PAGES).await?;
    let recipe = Recipe::default();
    let tools = recipe.evidence(Arc::new(library)).tools();

    let model = Model::new(&Http::live(), Provider::from_env());
    let agent = agent(&recipe, model.clone(), model.clone(), tools);

    let mut report = Report::default();
    for case in &Case::parse_all(CASES)? {
        report.add(case, run_and_grade(&agent, &model, case).await?);
    }

    println!("{}", printable(&report.to_string()));
    Ok(())
}
