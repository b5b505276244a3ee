//! A lead plans, researchers work at once on one budget, and the lead's report is checked.

#[path = "team.rs"]
pub mod team;

use std::sync::Arc;

use agent_citations::{Citations, Evidence, Judge};
use agent_library::{EmbeddingModel, Library, Location};
use agent_loop::{Agent, Budget, Model, Provider};
use agent_tools::{Tool, http::Http, printable};

const PAGES: &str = r#"
    {"title": "Tyres", "body": "Pump road tyres to 6 bar. Check them every week."}
    {"title": "Chains", "body": "Wax a chain every 300 km. Never wax over oil."}"#;

/// The lead, with lesson 5's check on its report.
pub fn agent(model: Model, judge: impl Judge + 'static, research: Tool, budget: Budget) -> Agent {
    let check = Citations::new(judge).with_search(team::must_research());
    team::lead(model, research).with_hook(check).with_budget(budget)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    library.index_json("pages", PAGES).await?;
    let evidence = Evidence::new(Arc::new(library));

    let model = Model::new(&Http::live(), Provider::from_env());
    let budget = Budget { steps: 20, ..Budget::default() };
    let research = team::research(team::researcher(model.clone(), &evidence), budget);
    let lead = agent(model.clone(), model, research, budget);

    let run = lead.run("How hard should road tyres be, and how often do I wax a chain?").await?;

    match run.answer() {
        Some(report) => println!("{}", printable(report)),
        None => anyhow::bail!("{}", run.stop),
    }
    Ok(())
}
