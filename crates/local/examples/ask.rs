//! An agent on the local model. The first run downloads 712 MB.

use agent_local::Loader;
use agent_loop::{Agent, Model};
use agent_tools::{Notes, search_notes};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let local = Loader::default().load(|bytes, total| eprint!("\r{bytes} of {total}")).await?;
    let notes = Notes::parse("topic,note\nbells,Bells sell best in spring.")?;
    let agent = Agent::new(Model::from_backend(local), "Use the notes.", [search_notes(notes)]);
    let run = agent.run("What do the notes say about bells?").await?;
    println!("{}", run.answer().unwrap_or("No answer."));
    Ok(())
}
