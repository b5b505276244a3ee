//! An agent that answers from documents, and a check of each claim that it makes.

use std::sync::Arc;

use agent_citations::{Checked, Citations, INSTRUCTIONS, Judge, Recipe, SEARCH};
use agent_library::{EmbeddingModel, Library, Location};
use agent_loop::{Agent, Model, Provider, ToolChoice};
use agent_tools::{Documents, Tool, http::Http, printable};

const PAGES: &str = r#"
    {"title": "Tyres", "body": "Pump road tyres to 6 bar. Check them every week."}
    {"title": "Chains", "body": "Wax a chain every 300 km. Never wax over oil."}"#;

/// Lesson 3's two tools. A search returns three passages.
pub fn tools(documents: Arc<dyn Documents>) -> [Tool; 2] {
    Recipe::default().evidence(documents).tools()
}

pub fn agent(model: Model, judge: impl Judge + 'static, tools: [Tool; 2]) -> Agent {
    Agent::new(model, INSTRUCTIONS, tools)
        .with_tool_choice(ToolChoice::Tool(SEARCH.into()))
        .with_hook(Citations::new(judge))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    library.index_json("pages", PAGES).await?;
    let tools = tools(Arc::new(library));

    let model = Model::new(&Http::live(), Provider::from_env());
    // The same model is the judge. It is asked afresh for each claim.
    let agent = agent(model.clone(), model, tools);

    let checked = Checked::from(agent.run("How hard should road tyres be?").await?);

    for claim in checked.findings.iter().flat_map(|findings| &findings.claims) {
        println!("{:?}: {:?}, by {:?}", claim.text, claim.verdict, claim.sentence);
    }
    match checked.run.answer() {
        Some(answer) => println!("{}", printable(answer)),
        None => anyhow::bail!("{}", checked.run.stop),
    }
    Ok(())
}
