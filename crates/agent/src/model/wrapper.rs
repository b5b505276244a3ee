//! [`Wrapper`]: code of your own around any model.

use crate::{Backend, ModelError, Reply, Request};

/// Stands between an agent and a model, to log, cache, limit or change requests and replies.
///
/// ```
/// use agent_loop::{Agent, Backend, Model, ModelError, Reply, Request, Wrapper, async_trait};
///
/// struct Shouting;
///
/// #[async_trait]
/// impl Wrapper for Shouting {
///     async fn reply(&self, request: Request<'_>, model: &dyn Backend) -> Result<Reply, ModelError> {
///         let mut reply = model.reply(request).await?;
///         reply.text = reply.text.to_uppercase();
///         Ok(reply)
///     }
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), agent_loop::Error> {
/// let model = Model::from_fn(|_| Ok(Reply::text("Hello."))).wrap(Shouting);
/// assert_eq!(Agent::new(model, "Greet.", []).run("Hi.").await?.answer(), Some("HELLO."));
/// # Ok(()) }
/// ```
#[async_trait::async_trait]
pub trait Wrapper: Send + Sync {
    /// The reply to `request`. It may ask `model` once, several times or not at all.
    async fn reply(&self, request: Request<'_>, model: &dyn Backend) -> Result<Reply, ModelError>;
}
