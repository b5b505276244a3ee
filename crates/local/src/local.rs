//! [`Local`]: the loaded model, as a back end of the loop.

use std::{
    fmt,
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use agent_loop::{Backend, Message, Reply, Request, Settings, ToolChoice, Usage};
use serde_json::Value;
use tokio::sync::{Mutex, mpsc};

use crate::{
    cores,
    draft::Draft,
    engine::{Engine, Job},
    error::{Error, Result, failed},
    sampler::Sampler,
    template::Template,
};

/// A loaded model. Its clones share its weights and its cache, and take turns at them.
#[derive(Clone)]
pub struct Local {
    about: String,
    template: Arc<Template>,
    engine: Arc<Mutex<Engine>>,
    context_tokens: usize,
    tokens_read: Arc<AtomicU64>,
}

/// A [`Request`] that can move to another thread.
struct Task {
    messages: Vec<Message>,
    tools: Vec<Value>,
    tool_choice: ToolChoice,
    max_tokens: u64,
    sampler: Sampler,
}

impl Local {
    pub(crate) fn new(
        about: String,
        template: Template,
        engine: Engine,
        context_tokens: usize,
    ) -> Self {
        let (template, tokens_read) = (Arc::new(template), engine.tokens_read.clone());
        Self { about, template, engine: Arc::new(Mutex::new(engine)), context_tokens, tokens_read }
    }

    /// The tokens that the model is given for this conversation and these tools' definitions.
    pub fn prompt(&self, messages: &[Message], tools: &[Value]) -> Result<Vec<u32>> {
        self.template.prompt(messages, tools, self.context_tokens)
    }

    /// The text of some tokens, the special ones too.
    pub fn text_of(&self, tokens: &[u32]) -> Result<String> {
        self.template.decode(tokens)
    }

    /// How many tokens of its prompts the model has had to read so far. It had the rest cached.
    pub fn tokens_read(&self) -> u64 {
        self.tokens_read.load(Ordering::Relaxed)
    }

    /// Writes a reply and sends its text to `pieces`. It stops when nobody listens there any more.
    fn write(
        &self,
        task: Task,
        engine: &mut Engine,
        pieces: &mpsc::UnboundedSender<String>,
    ) -> Result<Reply> {
        let template = &*self.template;
        let opening = match (&task.tool_choice, &task.tools[..]) {
            (ToolChoice::Auto | ToolChoice::None, _) => Vec::new(),
            (ToolChoice::Tool(name), _) => template.call_opening(Some(name))?,
            (ToolChoice::Required, [only]) => {
                template.call_opening(only["function"]["name"].as_str())?
            }
            (ToolChoice::Required, [_, ..]) => template.call_opening(None)?,
            (other, _) => return Err(Error::Setting(format!("the tool choice {other:?} here"))),
        };
        let prompt = [&self.prompt(&task.messages, &task.tools)?[..], &opening].concat();
        let room = self.context_tokens.saturating_sub(prompt.len()) as u64;
        let too_long = |tokens| Error::TooLong { tokens, context: self.context_tokens };
        if room == 0 {
            return Err(too_long(prompt.len()));
        }

        let mut draft = Draft::new(template);
        opening.iter().try_for_each(|&token| draft.add(token).map(drop))?;
        let may_call = task.tool_choice != ToolChoice::None && !task.tools.is_empty();
        // After the one call that was asked for, the model could go on to call any tool.
        let last = matches!(task.tool_choice, ToolChoice::Tool(_)).then_some(template.call_end);
        let job = Job {
            prompt: &prompt,
            sampler: task.sampler,
            banned: (!may_call).then_some(template.call_start),
            is_wanted: &|| !pieces.is_closed(),
        };
        let (mut written, mut is_done) = (0, false);
        engine.write(job, |token| {
            written += 1;
            if token != template.end {
                pieces.send(draft.add(token)?.into()).ok();
            }
            is_done = token == template.end || Some(token) == last;
            let stops = is_done || written >= task.max_tokens.min(room);
            Ok(if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        if !is_done && written == room && room < task.max_tokens {
            return Err(too_long(prompt.len()));
        }

        let mut reply = draft.finish(!is_done)?;
        reply.usage = Some(Usage::new(prompt.len() as u64, written));
        Ok(reply)
    }
}

#[async_trait::async_trait]
impl Backend for Local {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, agent_loop::ModelError> {
        if request.messages.iter().any(Message::is_image) {
            return Err(agent_loop::ModelError::NoImages { model: "The local model".into() });
        }
        let task = Task {
            sampler: sampler(request.settings).map_err(agent_loop::ModelError::other)?,
            messages: request.messages.into(),
            tools: request.tools.into(),
            tool_choice: request.tool_choice.clone(),
            max_tokens: request.max_tokens,
        };
        // If this future is dropped, so is `pieces`, and the thread stops at its next token.
        let (sender, mut pieces) = mpsc::unbounded_channel();
        let (local, mut engine) = (self.clone(), self.engine.clone().lock_owned().await);
        let writing = tokio::task::spawn_blocking(move || {
            cores::run(|| local.write(task, &mut engine, &sender))
        });
        while let Some(piece) = pieces.recv().await {
            if !piece.is_empty() {
                request.show(&piece);
            }
        }
        writing.await.map_err(failed).flatten().map_err(agent_loop::ModelError::other)
    }

    fn context_tokens(&self) -> Option<u64> {
        Some(self.context_tokens as u64)
    }
}

/// The sampler for these settings, unless one of them cannot be honoured.
fn sampler(settings: &Settings) -> Result<Sampler> {
    if let Some(effort) = settings.reasoning_effort.as_ref().filter(|effort| *effort != "none") {
        return Err(Error::Setting(format!("the reasoning effort {effort:?}: it does not think")));
    }
    if let Some(field) = settings.extra.keys().next() {
        return Err(Error::Setting(format!("the extra field {field:?}")));
    }
    Sampler::new(settings.temperature, settings.seed)
}

impl fmt::Display for Local {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.about)
    }
}

impl fmt::Debug for Local {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Local({self})")
    }
}
