//! The loop, and the ways into it.

use tracing::Instrument;

use crate::{Agent, Error, Event, Message, Run, Stop, next::Next, spans};

impl Agent {
    /// Works on `question`, in a new run, until there is an answer or another reason to stop.
    ///
    /// An error loses that run. Where it matters, as with actions, use [`Agent::say`].
    pub async fn run(&self, question: &str) -> Result<Run, Error> {
        self.follow_up(self.start(), question).await
    }

    /// Says one more thing in a finished run, and goes on with what is left of its budget.
    pub async fn follow_up(&self, mut run: Run, text: &str) -> Result<Run, Error> {
        self.check()?;
        run.add_to_turn(text)?;
        self.work(&mut run).await?;
        Ok(run)
    }

    /// Starts a new turn, with a budget of its own. [`Run::stop`] then says how it ended.
    ///
    /// After an error, or if this future is dropped, `run` still holds all that was said, done
    /// and spent. You can save it, [resume](Agent::resume) it, or say something else.
    pub async fn say(&self, run: &mut Run, text: &str) -> Result<(), Error> {
        self.check()?;
        run.start_turn(text)?;
        self.work(run).await
    }

    /// Goes on with a turn that has no answer yet, on what is left of its budget: after
    /// [`Run::decide`], an error or a restart. An action that was started is never run again.
    pub async fn resume(&self, run: &mut Run) -> Result<(), Error> {
        self.check()?;
        run.check_file()?;
        match run.messages.last() {
            Some(Message::User(_) | Message::Tool(..)) => self.work(run).await,
            _ => Ok(()),
        }
    }

    async fn work(&self, run: &mut Run) -> Result<(), Error> {
        let span = spans::agent(&self.model, run);
        run.stop = Stop::Unfinished;
        let working = async {
            // A resumed run may have calls that it has yet to make.
            self.call_tools(run).await?;
            self.take_turns(run).await
        };
        let outcome = working.instrument(span.clone()).await;
        spans::record_usage(&span, run.this_turn().usage);
        run.stop = outcome.inspect_err(|error| spans::record_error(&span, error))?;
        self.tell(Event::Stopped(run));
        Ok(())
    }

    async fn take_turns(&self, run: &mut Run) -> Result<Stop, Error> {
        while run.waiting().is_empty() {
            // The model remembers nothing, so each step sends the whole conversation.
            let (text, turn) = self.ask_model(run).await?;
            match turn {
                Next::Answer => {
                    run.messages.push(Message::Assistant(text.clone(), vec![]));
                    return Ok(Stop::Answered(text));
                }
                Next::Calls(calls) => {
                    // The model only asks. This program runs the tools, and reports back.
                    run.add_calls(text, calls);
                    self.call_tools(run).await?;
                }
                Next::BadCall(correction) => {
                    run.messages.push(Message::Assistant(text, vec![]));
                    run.messages.push(Message::User(correction));
                }
                Next::Stop(reason) => return Ok(reason),
            }
        }
        Ok(Stop::AwaitingApproval)
    }
}
