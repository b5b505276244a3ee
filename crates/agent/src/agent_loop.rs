//! The agent loop, and the methods that start or resume it.

use agent_tools::Image;
use tracing::Instrument;

use crate::{Agent, Cause, Error, Event, Message, Run, RunError, Stop, Turn, next::Next, spans};

impl Agent {
    /// Takes one turn: works on `text` until there is an answer or another reason to
    /// [stop](Run::stop). Each turn has a budget of its own.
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
        if run.stop == Stop::AwaitingApproval || !run.waiting().is_empty() {
            return Err(RunError::AwaitingApproval.into());
        }
        let mut turn = self.take_up(run)?;
        self.finish_interrupted_actions(&mut turn).await?;
        turn.run.start_turn(text, images);
        self.work(turn).await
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

    /// Continues a run after [`Run::decide`], [`Run::retry`], an error or a restart. It runs the
    /// approved actions. Then, if the turn has no answer yet, it continues the turn with what is
    /// left of its budget.
    ///
    /// An action that was interrupted is run again only if it is idempotent.
    pub async fn resume(&self, run: &mut Run) -> Result<(), Error> {
        self.work(self.take_up(run)?).await
    }

    fn take_up<'a>(&'a self, run: &'a mut Run) -> Result<Turn<'a>, Error> {
        self.check()?;
        run.instruct(&self.instructions);
        Ok(Turn::new(self, run))
    }

    /// Runs the loop, and saves the run whether or not the loop succeeds.
    async fn work(&self, mut turn: Turn<'_>) -> Result<(), Error> {
        let (span, earlier) = (spans::agent(&self.model, turn.run), turn.run.this_turn());
        let outcome = if turn.run.is_mid_turn() {
            self.finish_turn(&mut turn).instrument(span.clone()).await
        } else {
            // The turn has ended, but someone may have asked to retry one of its actions.
            self.call_tools(&mut turn).instrument(span.clone()).await
        };
        let saved = turn.run.checkpoint().await;
        spans::record_usage(&span, turn.run.this_turn().usage.since(earlier.usage));
        outcome.and_then(|()| Ok(saved?)).inspect_err(|error| match &error.cause {
            Cause::Model(error) => spans::record_error(&span, error),
            cause => spans::record_error(&span, cause),
        })
    }

    async fn finish_turn(&self, turn: &mut Turn<'_>) -> Result<(), Error> {
        turn.run.stop = Stop::Unfinished;
        let stop = match self.take_steps(turn).await {
            Ok(stop) | Err(Error { cause: Cause::Stopped(stop), .. }) => stop,
            Err(error) => return Err(error),
        };
        turn.run.end_turn(stop);
        turn.tell(Event::Stopped(turn.run));
        Ok(())
    }

    async fn take_steps(&self, turn: &mut Turn<'_>) -> Result<Stop, Error> {
        loop {
            // The model only asks for calls. This program runs them, and adds their results.
            self.call_tools(turn).await?;
            if !turn.run.waiting().is_empty() {
                return Ok(Stop::AwaitingApproval);
            }
            turn.run.checkpoint().await?;

            // The model remembers nothing, so each step sends the conversation again.
            let (text, next) = self.ask_model(turn).await?;
            match next {
                Next::Answer => {
                    turn.add_reply(text.clone());
                    return Ok(Stop::Answered(text));
                }
                Next::Calls(calls) => turn.run.add_calls(text, calls),
                Next::SendBack(reason) => {
                    turn.add_reply(text);
                    turn.run.messages.push(Message::User(reason));
                }
                Next::Stop(reason) => return Ok(reason),
            }
        }
    }
}
