//! An agent with one tool.

use agent_kit::prelude::*;

/// Count the words in a text.
#[tool]
fn count_words(
    /// The text to count.
    text: String,
) -> usize {
    text.split_whitespace().count()
}

#[tokio::main]
async fn main() -> Result<(), agent_kit::Error> {
    let model = Model::new(&Http::live(), Provider::from_env());
    let agent = Agent::new(model, "Use your tools to count.", [count_words()]);
    let run = agent.run("How many words are in 'to be or not to be'?").await?;
    match run.answer() {
        Some(answer) => println!("{answer}"),
        None => eprintln!("No answer: {}.", run.stop),
    }
    Ok(())
}
