//! From the flags to a judge, a recipe and a question.

use std::sync::Arc;

use agent_citations::{EntailmentJudge, Judge, Recipe};
use agent_loop::Model;
use agent_tools::http::Http;
use anyhow::Result;
use lesson::ModelFlags;

use crate::recorded::Recorded;

/// The agent's model, and the judge of its answers. That is the same model, except under `--local`.
pub fn model_and_judge(flags: &ModelFlags, http: &Http) -> Result<(Model, Arc<dyn Judge>)> {
    let model = flags.model(http)?;
    let judge = local_judge(flags, http)?.unwrap_or_else(|| Arc::new(model.clone()));
    Ok((model, judge))
}

/// The judge alone.
pub fn judge(flags: &ModelFlags, http: &Http) -> Result<Arc<dyn Judge>> {
    local_judge(flags, http)?.map_or_else(|| Ok(Arc::new(flags.model(http)?) as _), Ok)
}

fn local_judge(flags: &ModelFlags, http: &Http) -> Result<Option<Arc<dyn Judge>>> {
    Ok(flags.entailment(http)?.map(|(chances, recorder)| {
        Arc::new(Recorded { judge: EntailmentJudge::new(chances), recorder }) as _
    }))
}

/// The recipe for the chosen model. A recording plays only on the recipe that made it.
pub fn recipe(flags: &ModelFlags) -> Result<Recipe> {
    // Only a recording starts with a question here, since no script is given.
    let recorded = flags.service.question(None, "").ok();
    let is_small = flags.service.is_local()? && recorded.is_none_or(|it| asked_in(&it).is_some());
    Ok(if is_small { Recipe::for_small_model() } else { Recipe::default() })
}

/// The question that the user `gave`, else the `--replay` file's, else the `script`'s.
pub fn question(flags: &ModelFlags, gave: Option<String>, script: &str) -> Result<String> {
    if let Some(question) = gave {
        return Ok(question);
    }
    let first = flags.service.question(None, script)?;
    Ok(asked_in(&first).unwrap_or(&first).into())
}

/// The question in a prompt that `PlainPrompt` wrote, between the passages and the instructions.
fn asked_in(prompt: &str) -> Option<&str> {
    Some(prompt.rsplit_once("\n\nQuestion: ")?.1.rsplit_once('\n')?.0)
}
