//! Times the entailment model on the three claims that `reference/judge.py` times in PyTorch.

use std::{thread, time::Instant};

use agent_local::Entailment;
use serde_json::Value;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Entailment::load(|_, _| {}).await?;
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../tests/local-model/reference/judge.json"))?;
    let mut times = Vec::new();
    for _ in 0..5 {
        let started = Instant::now();
        // As `EntailmentJudge` does, each claim is asked for on a thread of its own.
        thread::scope(|scope| {
            for case in &cases[..3] {
                let text = |field| case[field].as_str().unwrap_or_default();
                let (model, page, claim) = (&model, text("text"), text("claim"));
                scope.spawn(move || model.chances(page, claim).expect("the pair is short"));
            }
        });
        times.push(started.elapsed());
    }
    times.sort();
    println!("Three claims, as a batch: {:.3} s", times[2].as_secs_f64());
    Ok(())
}
