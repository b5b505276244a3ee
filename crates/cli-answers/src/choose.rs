//! From the flags to a judge, a recipe and a question.

use std::sync::Arc;

use agent_citations::{EntailmentJudge, Judge, Recipe};
use agent_cli::Flags;
use agent_loop::Model;
use anyhow::Result;

use crate::recorded::Recorded;

/// The agent's model, and the judge of its answers. That is the same model, except under `--local`.
pub fn model_and_judge(flags: &Flags, script: &str) -> Result<(Model, Arc<dyn Judge>)> {
    let model = flags.model(script)?;
    let judge = local_judge(flags)?.unwrap_or_else(|| Arc::new(model.clone()));
    Ok((model, judge))
}

/// The judge alone.
pub fn judge(flags: &Flags) -> Result<Arc<dyn Judge>> {
    local_judge(flags)?.map_or_else(|| Ok(Arc::new(flags.model(None)?) as _), Ok)
}

fn local_judge(flags: &Flags) -> Result<Option<Arc<dyn Judge>>> {
    Ok(flags.entailment()?.map(|(chances, recorder)| {
        Arc::new(Recorded { judge: EntailmentJudge::new(chances), recorder }) as _
    }))
}

/// The recipe for the chosen model. A recording plays only on the recipe that made it.
pub fn recipe(flags: &Flags) -> Result<Recipe> {
    // Only a recording starts with a question here, since no script is given.
    let recorded = flags.question(None, "").ok();
    let is_small = flags.is_local()?
        && recorded.is_none_or(|it| asked_in(&it).is_some() || it.starts_with("Repeat this"));
    Ok(if is_small { Recipe::for_small_model() } else { Recipe::default() })
}

/// The question that the user `gave`, else the `--replay` file's, else the `script`'s.
pub fn question(flags: &Flags, gave: Option<String>, script: &str) -> Result<String> {
    if let Some(question) = gave {
        return Ok(question);
    }
    let first = flags.question(None, script)?;
    Ok(asked_in(&first).unwrap_or(&first).into())
}

/// The question in a prompt that `PlainPrompt` wrote, between the passages and the instructions.
fn asked_in(prompt: &str) -> Option<&str> {
    Some(prompt.rsplit_once("\n\nQuestion: ")?.1.rsplit_once('\n')?.0)
}
