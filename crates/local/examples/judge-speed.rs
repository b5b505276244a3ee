//! Times the entailment model on the three claims that `reference/judge.py` times in PyTorch.

use std::time::Instant;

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
        for case in &cases[..3] {
            let text = |field| case[field].as_str().unwrap_or_default();
            model.chances(text("text"), text("claim"))?;
        }
        times.push(started.elapsed());
    }
    times.sort();
    println!("Three claims: {:.2} s", times[2].as_secs_f64());
    Ok(())
}
