//! The check, with scripted judges. `crates/local` tests it with a real one.

mod chat_judge;
mod claims;
mod entailment_judge;
mod hook;
mod markdown;

use agent_citations::{Findings, Judge, Ruling, Sentence, check};
use agent_loop::{Error, Turn, async_trait};
use agent_tools::Passage;

fn page(title: &str, body: &str) -> Passage {
    Passage { title: title.into(), source: format!("{}.md", title.len()), body: body.into() }
}

/// A judge that is a function of the claim and its sentences.
struct Scripted(fn(&str, &[Sentence]) -> Ruling);

#[async_trait]
impl Judge for Scripted {
    async fn judge(
        &self,
        claim: &str,
        sentences: &[Sentence],
        _: Option<&mut Turn<'_>>,
    ) -> Result<Ruling, Error> {
        Ok((self.0)(claim, sentences))
    }
}

/// It passes everything, so whatever fails has been caught by code.
const GULLIBLE: Scripted = Scripted(|_, _| Ruling::Supported(0));

/// It supports only a claim that ends with one of the sentences, word for word.
const LITERAL: Scripted = Scripted(|claim, sentences| {
    let same = sentences.iter().position(|sentence| claim.ends_with(&sentence.text));
    same.map_or(Ruling::NotFound, Ruling::Supported)
});

fn checked_by(judge: &dyn Judge, answer: &str, read: &[Passage]) -> Findings {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(check(answer, read, Some(judge)))
}
