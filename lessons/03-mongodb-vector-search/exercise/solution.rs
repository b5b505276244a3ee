//! One solution to lesson 3's exercise.

use agent_tools::tool;

struct Index {
    passages: Vec<Passage>,
    /// The model that made the passages' embeddings. Like any service, it can fail.
    embed: fn(&str) -> Result<Vec<f32>, String>,
    /// The lowest score that counts as relevant.
    floor: f32,
}

struct Passage {
    title: &'static str,
    body: &'static str,
    embedding: Vec<f32>,
}

fn similarity(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let lengths = dot(a, a).sqrt() * dot(b, b).sqrt();
    if lengths == 0.0 { 0.0 } else { dot(a, b) / lengths }
}

/// Find the passages of the documentation that answer a question.
#[tool]
fn search(
    #[state] index: &Index,
    /// The question, in plain words.
    question: String,
) -> Result<String, String> {
    let question = (index.embed)(&question)?;
    let score = |passage: &Passage| similarity(&question, &passage.embedding);
    let mut hits: Vec<_> = index.passages.iter().map(|passage| (score(passage), passage)).collect();
    hits.retain(|(score, _)| *score >= index.floor);
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    if hits.is_empty() {
        return Ok("Nothing relevant was found.".into());
    }
    let lines = hits.iter().take(3).map(|(_, hit)| format!("[{}] {}", hit.title, hit.body));
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

/// `right` has the scores of passages that answered their questions, and `wrong` of some that did not.
fn choose_floor(right: &[f32], wrong: &[f32]) -> f32 {
    let mistakes = |floor: &f32| {
        let lost = right.iter().filter(|score| *score < floor).count();
        lost + wrong.iter().filter(|score| *score >= floor).count()
    };
    // Raising a floor costs nothing until it passes a right score, so only those need trying,
    // and a floor above them all.
    right.iter().copied().chain([f32::MAX]).min_by_key(mistakes).unwrap()
}

mod checks;
