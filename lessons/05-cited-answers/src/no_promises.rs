//! A hook that sends a promise back to the model.

use agent_loop::{Error, Flow, Hook, Turn, async_trait};

pub struct NoPromises;

#[async_trait]
impl Hook for NoPromises {
    async fn before_answer(&self, _: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        if answer.contains("I promise") {
            return Ok(Flow::SendBack("Make no promises. Answer again.".into()));
        }
        Ok(Flow::Pass)
    }
}
