//! [`Agent`]: its parts, and how to set them. The loop is in `agent_loop.rs`.

use std::{any::Any, sync::Arc};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{
    Budget, Cause, Event, Hook, Message, Model, Run, ToolChoice, Toolbox, event::Observer,
    parent::Parent, typed::AnswerForm,
};

type View = dyn Fn(&Run) -> Vec<Message> + Send + Sync;

/// A model that can use tools. Clones share their model's connection and their tools' state.
///
/// It keeps no conversation: each is a [`Run`], which the caller owns.
#[derive(Clone)]
pub struct Agent {
    pub(crate) model: Model,
    pub(crate) toolbox: Toolbox,
    pub(crate) budget: Budget,
    pub(crate) observer: Observer,
    pub(crate) instructions: String,
    pub(crate) tool_choice: ToolChoice,
    pub(crate) view: Option<Arc<View>>,
    pub(crate) hooks: Vec<Arc<dyn Hook>>,
    pub(crate) answer_form: Option<AnswerForm>,
    /// The agent that called this one as a tool.
    pub(crate) parent: Option<Arc<Parent>>,
}

impl Agent {
    /// An agent with the default [`Budget`]. `tools` is a [`Toolbox`], or an array or `Vec` of tools.
    pub fn new(model: Model, instructions: impl Into<String>, tools: impl Into<Toolbox>) -> Self {
        Self {
            model,
            toolbox: tools.into(),
            budget: Budget::default(),
            observer: Arc::new(|_| {}),
            instructions: instructions.into(),
            tool_choice: ToolChoice::Auto,
            view: None,
            hooks: Vec::new(),
            answer_form: None,
            parent: None,
        }
    }

    /// Adds a [`Hook`], which runs after those that were added before it.
    pub fn with_hook(mut self, hook: impl Hook + 'static) -> Self {
        self.hooks.push(Arc::new(hook));
        self
    }

    /// Sets what each turn may spend.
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

    /// Sets whether the model must call a tool. A required call is required only until the turn has
    /// made one. Otherwise the model could never answer.
    ///
    /// This is not a guarantee. Some servers ignore the setting, and a server that refuses it is
    /// asked again without it.
    pub fn with_tool_choice(mut self, choice: ToolChoice) -> Self {
        self.tool_choice = choice;
        self
    }

    /// Adds `value` to the [tool context](agent_tools::Context) of each call. The model cannot see
    /// it, and it is not saved with the run. On a server, clone the agent and give each clone its
    /// own user.
    pub fn with_context(mut self, value: impl Any + Send + Sync) -> Self {
        self.toolbox = self.toolbox.with_context(value);
        self
    }

    /// Lets `view` decide which messages each step sends, as [`keep_within`](crate::keep_within)
    /// does. The run keeps them all. If the view keeps a call without its result, or a result
    /// without its call, neither is sent.
    ///
    /// Without a view, an agent leaves out the oldest turns when they do not fit its budget or the
    /// model's context window.
    pub fn with_view(
        mut self,
        view: impl Fn(&Run) -> Vec<Message> + Send + Sync + 'static,
    ) -> Self {
        self.view = Some(Arc::new(view));
        self
    }

    /// Asks for structured output: each answer is a `T`, which [`Run::answer_as`] reads.
    ///
    /// The model gets one more tool, `final_answer`, whose schema is `T`'s. If an answer does not
    /// fit the schema, the model is told to try again, for as long as the budget lasts.
    ///
    /// ```
    /// # use agent_loop::{Agent, Model, Reply};
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Rating {
    ///     /// From 1 to 5.
    ///     stars: u8,
    /// }
    ///
    /// # #[tokio::main] async fn main() -> Result<(), agent_loop::Error> {
    /// let model = Model::from_fn(|_| Ok(Reply::call("final_answer", r#"{"stars": 4}"#)));
    /// let agent = Agent::new(model, "Rate the review.", []).answering::<Rating>();
    /// let rating: Option<Rating> = agent.run("Good, but heavy.").await?.answer_as();
    /// assert_eq!(rating.unwrap().stars, 4);
    /// # Ok(()) }
    /// ```
    pub fn answering<T: DeserializeOwned + JsonSchema + 'static>(mut self) -> Self {
        let form = AnswerForm::of::<T>();
        if self.answer_form.is_some() {
            // Removes the `final_answer` tool of the type that was set before.
            self.toolbox.tools.pop();
        }
        self.toolbox.tools.push(form.tool.clone());
        self.answer_form = Some(form);
        self
    }

    /// The model that it runs on.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A new conversation, in which nothing has been said yet.
    pub fn start(&self) -> Run {
        Run::new(&self.instructions)
    }

    pub(crate) fn check(&self) -> Result<(), Cause> {
        match &self.tool_choice {
            ToolChoice::Tool(name) if self.toolbox.find(name).is_err() => {
                Err(Cause::Setup(format!(
                    "the tool choice names {name:?}, which is not among its tools. \
                     Add it, or name another."
                )))
            }
            _ => self.toolbox.check_names().map_err(Cause::Setup),
        }
    }
}
