//! The agent loop, and the methods that start or resume it. Each step has two halves: `asking.rs`
//! asks the model, and `calling.rs` makes the calls that it asks for.

use agent_tools::Image;
use futures::FutureExt;
use tracing::Instrument;

use super::spans;
use crate::{Agent, Cause, Error, Run, Stop, Turn, model::next::Next};

impl Agent {
    /// Takes one turn: works on `text` until there is an answer or another reason to
    /// [stop](Run::stop). Each turn has a budget of its own. An action that waits from an earlier
    /// turn goes on waiting.
    ///
    /// After an error, or if this future is dropped, `run` still holds its messages, calls and
    /// costs. You can save it, [resume](Agent::resume) it, or say something else.
    pub async fn say(&self, run: &mut Run, text: &str) -> Result<(), Error> {
        self.say_with_images(run, text, &[]).await
    }

    /// As [`Agent::say`], with pictures for the model to look at. A model that cannot see them
    /// is an error.
    pub async fn say_with_images(
        &self,
        run: &mut Run,
        text: &str,
        images: &[Image],
    ) -> Result<(), Error> {
        self.check()?;
        run.start_turn(text, images);
        self.resume(run).await
    }

    /// The short form of [`Agent::say`], for a new conversation. After an error, the run is in
    /// [`Error::run`].
    pub async fn run(&self, question: &str) -> Result<Run, Error> {
        let mut run = self.start();
        match self.say(&mut run, question).await {
            Ok(()) => Ok(run),
            Err(error) => Err(Error { run: Some(run.into()), ..error }),
        }
    }

    /// Continues a run after [`Run::decide`], [`Run::retry`], a stop, an error or a restart. It runs
    /// the approved actions. Then, if the model has something to answer or to report, it goes on
    /// with what is left of the turn's budget. The run is saved whether or not this succeeds.
    ///
    /// An action that was interrupted is run again only if it is idempotent.
    pub async fn resume(&self, run: &mut Run) -> Result<(), Error> {
        self.check()?;
        run.instruct(&self.instructions);
        let (span, earlier) = (spans::agent(&self.model, run), run.spent.usage);
        let mut turn = Turn::start(self, run);
        // The box keeps each program that awaits this from compiling the whole loop again.
        let steps = self.take_steps(&mut turn).instrument(span.clone()).boxed();
        let outcome = tokio::select! {
            biased;
            () = self.until_stopped() => Ok(Stop::Cancelled),
            outcome = steps => outcome,
        };
        let outcome = match outcome {
            Ok(stop) | Err(Error { cause: Cause::Stopped(stop), .. }) => turn.end(stop).await,
            Err(error) => turn.fail(error).await,
        };
        spans::record_usage(&span, run.spent.usage.since(earlier));
        outcome.inspect_err(|error| spans::record_failure(&span, error))
    }

    async fn take_steps(&self, turn: &mut Turn<'_>) -> Result<Stop, Error> {
        loop {
            // The model only asks for calls. This program runs them, and adds their results.
            self.call_tools(turn).await?;
            if let Some(stop) = turn.reason_to_pause() {
                return Ok(stop);
            }
            turn.run.checkpoint().await?;

            // The model remembers nothing, so each step sends the conversation again.
            let (text, next) = self.ask_model(turn).await?;
            match next {
                Next::Calls(calls) => turn.add_calls(text, calls),
                Next::Answer => return Ok(turn.add_answer(text)),
                Next::SendBack(reason) => turn.send_back(text, reason),
                Next::Stop(reason) => return Ok(reason),
            }
        }
    }
}
