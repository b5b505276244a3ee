//! The loop.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use agent_tools::Tool;
use futures::future::join_all;
use tokio::time::timeout;

use crate::{
    Budget, Called, Error, Limit, Message, Model, Run, Stop, ToolCall, Toolbox, Usage,
    budget::estimate_prompt, reply::Turn,
};

/// A model that can use tools. Clones share their model's connection and their tools' state.
#[derive(Clone)]
pub struct Agent {
    model: Model,
    instructions: String,
    toolbox: Toolbox,
    budget: Budget,
    observer: Arc<dyn Fn(Event<'_>) + Send + Sync>,
}

/// Something that happened in a run, for [`Agent::with_observer`].
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum Event<'a> {
    /// The model is about to be sent the whole conversation. Steps count from 1.
    Asking { step: usize, messages: &'a [Message], tools: &'a [Tool] },
    /// The model has replied.
    Replied { text: &'a str, calls: &'a [ToolCall], usage: Usage, elapsed: Duration },
    /// A call has its result.
    Called(&'a Called),
    /// The run is over.
    Stopped(&'a Run),
}

impl Agent {
    /// An agent with the default [`Budget`]. `tools` is a [`Toolbox`], or an array or `Vec` of tools.
    pub fn new(model: Model, instructions: impl Into<String>, tools: impl Into<Toolbox>) -> Self {
        Self {
            model,
            instructions: instructions.into(),
            toolbox: tools.into(),
            budget: Budget::default(),
            observer: Arc::new(|_| {}),
        }
    }

    /// Sets what each run may spend.
    ///
    /// ```
    /// # use agent_loop::{Agent, Budget, Limit, Model, Provider, Stop};
    /// # #[tokio::main] async fn main() -> Result<(), agent_loop::Error> {
    /// # let model = Model::new(&agent_tools::http::Http::live(), Provider::Ollama);
    /// let nothing = Budget { steps: 0, ..Budget::default() };
    /// let agent = Agent::new(model, "Help.", []).with_budget(nothing);
    /// assert_eq!(agent.run("Hello.").await?.stop, Stop::Spent(Limit::Steps));
    /// # Ok(()) }
    /// ```
    pub fn with_budget(mut self, budget: Budget) -> Self {
        self.budget = budget;
        self
    }

    /// Calls `observer` with each [`Event`]. This crate prints nothing itself.
    pub fn with_observer(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Arc::new(observer);
        self
    }

    /// Works on `question` until there is an answer, or another reason to stop.
    pub async fn run(&self, question: &str) -> Result<Run, Error> {
        self.follow_up(Run::new(&self.instructions), question).await
    }

    /// Says one more thing in a finished run, and goes on with what is left of its budget.
    pub async fn follow_up(&self, mut run: Run, text: &str) -> Result<Run, Error> {
        run.messages.push(Message::User(text.into()));
        run.stop = self.take_turns(&mut run).await?;
        (self.observer)(Event::Stopped(&run));
        Ok(run)
    }

    async fn take_turns(&self, run: &mut Run) -> Result<Stop, Error> {
        while run.spent.steps < self.budget.steps {
            // The model remembers nothing, so each step sends the whole conversation.
            let (text, turn) = self.ask_model(run).await?;
            match turn {
                Turn::Answer => {
                    run.messages.push(Message::Assistant(text.clone(), vec![]));
                    return Ok(Stop::Answered(text));
                }
                Turn::Calls(calls) => {
                    if run.tool_calls.len() + calls.len() > self.budget.tool_calls {
                        return Ok(Stop::Spent(Limit::ToolCalls));
                    }
                    // The model only asks. This program runs the tools, and reports back.
                    run.messages.push(Message::Assistant(text, calls.clone()));
                    for called in self.call_tools(calls, run).await {
                        run.messages.push(called.message());
                        run.tool_calls.push(called);
                    }
                }
                Turn::BadCall(correction) => {
                    run.messages.push(Message::Assistant(text, vec![]));
                    run.messages.push(Message::User(correction));
                }
                Turn::Stop(reason) => return Ok(reason),
            }
        }
        Ok(Stop::Spent(Limit::Steps))
    }

    /// One request, within the tokens and the time that are left.
    async fn ask_model(&self, run: &mut Run) -> Result<(String, Turn), Error> {
        let spent = |limit| Ok((String::new(), Turn::Stop(Stop::Spent(limit))));
        let (messages, tools) = (&run.messages, self.toolbox.definitions());
        let prompt_tokens = estimate_prompt(messages, &tools);
        let tokens_left = self.budget.tokens_left(&run.spent).saturating_sub(prompt_tokens);
        let time_left = self.budget.time_left(&run.spent);
        if tokens_left == 0 {
            return spent(Limit::Tokens);
        } else if time_left.is_zero() {
            return spent(Limit::Time);
        }

        run.spent.steps += 1;
        (self.observer)(Event::Asking {
            step: run.spent.steps,
            messages,
            tools: self.toolbox.tools(),
        });
        let started = Instant::now();
        let request = self.model.request(messages, &tools, tokens_left);
        let reply = timeout(time_left, self.model.send(&request)).await;
        let elapsed = started.elapsed();
        run.spent.time += elapsed;
        let Ok(reply) = reply else { return spent(Limit::Time) };
        let reply = reply?;

        let usage = reply.usage.unwrap_or_else(|| Usage::estimate(prompt_tokens, &reply));
        run.spent.usage += usage;
        (self.observer)(Event::Replied { text: &reply.text, calls: reply.calls(), usage, elapsed });
        match reply.turn {
            Turn::Stop(Stop::CutOff) if tokens_left < self.model.reply_tokens => {
                spent(Limit::Tokens)
            }
            turn => Ok((reply.text, turn)),
        }
    }

    /// Runs one turn's calls at the same time, and returns their results in the order asked.
    async fn call_tools(&self, calls: Vec<ToolCall>, run: &mut Run) -> Vec<Called> {
        // Approval comes first, one call at a time and off the clock: a person may be thinking.
        let cleared: Vec<_> =
            calls.iter().map(|call| self.toolbox.clear(&call.name, &call.arguments)).collect();

        let (started, time_left) = (Instant::now(), self.budget.time_left(&run.spent));
        let running = calls.into_iter().zip(cleared).map(|(call, cleared)| async move {
            let result = match cleared {
                Ok(cleared) => cleared.run_within(time_left).await,
                Err(refusal) => Err(refusal),
            };
            Called { call, result, elapsed: started.elapsed() }
        });
        let results = join_all(running).await;
        run.spent.time += started.elapsed();
        results.iter().for_each(|called| (self.observer)(Event::Called(called)));
        results
    }
}
