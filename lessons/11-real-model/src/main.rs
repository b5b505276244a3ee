//! One change at a time: each is measured on the same cases, and compared with the one before.

use std::sync::Arc;

use agent_citations::{Checked, Judge, Recipe};
use agent_eval::{Case, Graders, Report, compare};
use agent_library::{EmbeddingModel, Library, Location};
use agent_loop::{Agent, Model, Provider};
use agent_tools::{Documents, http::Http, printable};

const PAGES: &str = r#"
    {"title": "Tyres", "body": "Pump road tyres to 6 bar. Check them every week."}
    {"title": "Chains", "body": "Wax a chain every 300 km. Never wax over oil."}"#;

const CASES: &str = r#"{"version": 1, "cases": [
    {"id": "pressure", "question": "How hard should road tyres be?", "facts": ["6 bar"]},
    {"id": "wax", "question": "How often do I wax a chain?", "facts": ["300 km"]}
]}"#;

/// The agent's settings after this many changes. Each change keeps those before it.
pub fn recipe(changes: usize) -> Recipe {
    let mut recipe = Recipe::plain();
    recipe.finds_source = changes >= 1;
    if changes >= 2 {
        (recipe.must_search, recipe.passages) = (true, 3);
    }
    if changes >= 3 {
        recipe.plain_prompt = true;
        recipe.instructions = Recipe::for_small_model().instructions;
    }
    recipe
}

pub fn agent(
    recipe: &Recipe,
    model: Model,
    judge: impl Judge + 'static,
    pages: Arc<dyn Documents>,
) -> Agent {
    let agent = Agent::new(model, &recipe.instructions, recipe.evidence(pages).tools());
    recipe.with_check(agent, judge)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    library.index_json("pages", PAGES).await?;
    let (pages, cases) = (Arc::new(library), Case::parse_all(CASES)?);
    let model = Model::new(&Http::live(), Provider::from_env());

    let mut before = None;
    for changes in 0..=3 {
        let agent = agent(&recipe(changes), model.clone(), model.clone(), pages.clone());
        let mut report = Report::default();
        for case in &cases {
            let checked = Checked::from(case.put_to(&agent).await?);
            report.add(case, Graders::cited().grade(case, &checked));
        }
        let shown =
            before.as_ref().map_or(report.to_string(), |it| compare(it, &report).to_string());
        println!("Changes: {changes}\n{}\n", printable(&shown));
        before = Some(report);
    }
    Ok(())
}
