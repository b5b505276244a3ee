//! Times the model from the inside, for `cargo xtask bench local`. Prints `name<TAB>number` lines.

use std::time::Instant;

use agent_local::{Loader, Local};
use agent_loop::{Agent, Model};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Result<()> {
    // With the first token, since candle arranges the weights for this processor on first use.
    let started = Instant::now();
    let local = Loader::default().load(|_, _| {}).await?;
    ask(&local, "Hi", 1).await?;
    println!("load_seconds\t{}", started.elapsed().as_secs_f64());

    let long_prompt = "The quick brown fox jumps over the lazy dog. ".repeat(50);
    let (before, started) = (local.tokens_read(), Instant::now());
    ask(&local, &long_prompt, 1).await?;
    let read = (local.tokens_read() - before) as f64;
    println!("prompt_tokens_per_second\t{}", read / started.elapsed().as_secs_f64());

    let story = "Write a long story about a bicycle.";
    ask(&local, story, 1).await?;
    let started = Instant::now();
    let written = ask(&local, story, 64).await? as f64;
    println!("reply_tokens_per_second\t{}", written / started.elapsed().as_secs_f64());
    Ok(())
}

/// Returns how many tokens were written.
async fn ask(local: &Local, question: &str, reply_tokens: u64) -> Result<u64> {
    let model = Model::from_backend(local.clone()).with_reply_tokens(reply_tokens);
    Ok(Agent::new(model, "Help.", []).run(question).await?.spent.usage.completion_tokens)
}
