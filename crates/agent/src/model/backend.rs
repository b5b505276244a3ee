//! The interface between the loop and a model: a [`Request`] goes in, and a [`Reply`] comes out.

use std::{
    fmt,
    sync::atomic::{AtomicIsize, Ordering::Relaxed},
};

use serde_json::{Map, Value};

use super::estimate;
use crate::{Message, ModelError, Notice, Reasoning, ToolCall, Usage};

/// What produces the replies of a [`Model`](crate::Model). Its `Display` gives its name, and must
/// show no secret.
///
/// A back end only translates requests and replies. The loop gives calls their ids, takes thinking
/// out of the text, spots calls that were written as text, and estimates the usage if there is
/// none.
#[async_trait::async_trait]
pub trait Backend: fmt::Display + Send + Sync {
    /// The model's next reply. Dropping the future should stop the work. Return an error for a
    /// setting that the model does not support. If it cannot see images, return
    /// [`ModelError::NoImages`].
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError>;

    /// The size of the model's context window, if it is known.
    fn context_tokens(&self) -> Option<u64> {
        None
    }
}

/// All that a model is given for one step.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The conversation. Each call in it is followed by its result.
    pub messages: &'a [Message],
    /// Each tool's [definition](agent_tools::Tool::definition).
    pub tools: &'a [Value],
    /// Whether a tool must be called.
    pub tool_choice: &'a ToolChoice,
    /// How to write the reply.
    pub settings: &'a Settings,
    /// The most tokens that the reply may take.
    pub max_tokens: u64,
    pub(crate) listener: Option<&'a (dyn Fn(Shown<'_>) + Send + Sync)>,
    /// Whether another model will be asked if this one fails.
    pub(crate) has_spare: bool,
    /// The context window, if the program has set one.
    pub(crate) given_window: Option<u64>,
    /// How many tries a model may have worked on so far. One that was turned away does not count.
    pub(crate) tries: Option<&'a AtomicIsize>,
}

/// What a request's listener is shown.
#[derive(Clone, Copy)]
pub(crate) enum Shown<'a> {
    Text(&'a str),
    /// A tool's name, and a piece of its arguments. An empty piece starts a call.
    Call(&'a str, &'a str),
}

/// How a model writes its replies. A setting that is `None` keeps the model's default.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How random its choice of words is. At 0 it always takes the likeliest word.
    pub temperature: Option<f64>,
    /// Makes the random choices repeatable, as far as the service allows.
    pub seed: Option<u64>,
    /// How long it thinks first, in the service's words, such as `none`, `low` or `high`.
    pub reasoning_effort: Option<String>,
    /// More fields for each request. They replace fields of the same name, and `null` removes a
    /// field.
    pub extra: Map<String, Value>,
}

/// Whether the model must call a tool.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolChoice {
    /// It decides.
    #[default]
    Auto,
    /// It must not.
    None,
    /// It must call some tool.
    Required,
    /// It must call this one.
    Tool(String),
}

/// What a model wrote in one step.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// All its text, even what has been [shown](Request::show).
    pub text: String,
    /// The calls that it asks for.
    pub calls: Vec<ToolCall>,
    /// Why it stopped writing.
    pub finish: Finish,
    /// The tokens that the step took, if they were counted.
    pub usage: Option<Usage>,
    /// What had to be changed or left out to get this reply.
    pub notices: Vec<Notice>,
    /// The model's reasoning, if it made no call. Otherwise the reasoning is kept with the first
    /// call.
    pub(crate) reasoning: Option<Box<Reasoning>>,
    /// The part of `usage`'s completion tokens that went on earlier tries at this reply.
    pub(crate) discarded_tokens: u64,
}

/// Why a model stopped writing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// It had finished.
    #[default]
    Done,
    /// It reached [`Request::max_tokens`], or a lower limit of the service's. If that was inside a
    /// call, the call is the last in [`Reply::calls`], and its arguments are not valid JSON.
    CutOff,
    /// A content filter stopped it.
    Filtered,
    /// It wrote a malformed tool call. The text says what was wrong.
    BadCall(String),
}

impl Request<'_> {
    /// Whether anyone is waiting to be [shown](Request::show) the text as it is written.
    pub fn is_streamed(&self) -> bool {
        self.listener.is_some()
    }

    /// Passes on the next piece of the reply's text. A back end that cannot stream does not have to
    /// call this.
    pub fn show(&self, text: &str) {
        self.listener.iter().for_each(|listener| listener(Shown::Text(text)));
    }

    /// Passes on the next piece of the arguments of a call of the tool `name`. Start each call with
    /// an empty piece. The call before it is then over, or was abandoned.
    pub fn show_call(&self, name: &str, piece: &str) {
        self.listener.iter().for_each(|listener| listener(Shown::Call(name, piece)));
    }

    pub(super) fn count_tries(&self, change: isize) {
        if let Some(tries) = self.tries {
            tries.fetch_add(change, Relaxed);
        }
    }
}

impl Reply {
    /// A reply that says `text`.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A reply that calls one tool. `arguments` is JSON, as text or as a value.
    pub fn call(name: &str, arguments: impl ToString) -> Self {
        Self::default().and_call(name, arguments)
    }

    /// Adds a call.
    pub fn and_call(mut self, name: &str, arguments: impl ToString) -> Self {
        self.calls.push(ToolCall::new(name, arguments.to_string()));
        self
    }

    /// Adds the cost of another request, which was made on the way to this reply.
    pub(crate) fn pay_for(&mut self, earlier: Usage, prompt_tokens: u64) {
        let mut usage = self.usage.unwrap_or_else(|| estimate::usage(prompt_tokens, self));
        usage.requests = usage.requests.max(1);
        usage += Usage { requests: earlier.requests.max(1), ..earlier };
        self.usage = Some(usage);
        self.discarded_tokens += earlier.completion_tokens;
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("messages", &self.messages).finish_non_exhaustive()
    }
}
