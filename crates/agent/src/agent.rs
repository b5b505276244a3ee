//! [`Agent`]: its parts, and how to set them. The loop is in `turn/agent_loop.rs`.

use std::{any::Any, sync::Arc};

use agent_tools::Tool;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{
    Budget, Cause, Event, Hook, Message, Model, Remote, Run, ToolChoice, Toolbox, Turn,
    action::toolbox::{IntoToolbox, find},
    delegate::parent::Parent,
    turn::{event::Observer, typed::AnswerForm},
};

type Condition = dyn Fn(&Turn<'_>) -> bool + Send + Sync;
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
    /// The tools that are not always offered, by name.
    pub(crate) conditions: Vec<(String, Arc<Condition>)>,
    pub(crate) remote: Option<Remote>,
    /// The agent that called this one as a tool.
    pub(crate) parent: Option<Arc<Parent>>,
}

impl Agent {
    /// An agent with the default [`Budget`]. `tools` is a [`Toolbox`], or an array or `Vec` of tools.
    pub fn new(model: Model, instructions: impl Into<String>, tools: impl IntoToolbox) -> Self {
        Self {
            model,
            toolbox: tools.into_toolbox(),
            budget: Budget::default(),
            observer: Arc::new(|_| {}),
            instructions: instructions.into(),
            tool_choice: ToolChoice::Auto,
            view: None,
            hooks: Vec::new(),
            answer_form: None,
            conditions: Vec::new(),
            remote: None,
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

    /// Adds a tool that the model is offered only in the steps for which `condition` holds. At any
    /// other step the model cannot call it, and is not told of it.
    pub fn with_tool_when(
        mut self,
        tool: Tool,
        condition: impl Fn(&Turn<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.conditions.push((tool.name().into(), Arc::new(condition)));
        self.toolbox.tools.push(tool);
        self
    }

    /// Calls `observer` with each [`Event`], after any observer that was added before it. This crate prints nothing itself.
    pub fn with_observer(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        let earlier = self.observer;
        self.observer = Arc::new(move |event| {
            earlier(event.clone());
            observer(event);
        });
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
    /// Without a view, an agent sends all that fits the model's context window and its budget.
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
    /// fit the schema, the model is told to try again, for as long as the budget lasts. If it
    /// answers in prose twice running, the turn ends with [`Stop::Untyped`](crate::Stop::Untyped).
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
    /// let rating: Option<Rating> = agent.run("Good, but heavy.").await?.answer_as()?;
    /// assert_eq!(rating.unwrap().stars, 4);
    /// # Ok(()) }
    /// ```
    pub fn answering<T: DeserializeOwned + JsonSchema + 'static>(mut self) -> Self {
        self.answer_form = Some(AnswerForm::of::<T>());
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
        let mut tools = self.toolbox.clone();
        tools.tools.extend(self.answer_form.as_ref().map(|form| form.tool.clone()));
        match &self.tool_choice {
            ToolChoice::Tool(name) if find(&tools.tools, name).is_err() => {
                Err(Cause::Setup(format!(
                    "the tool choice names {name:?}, which is not among its tools. \
                     Add it, or name another."
                )))
            }
            _ => tools.check_names().map_err(Cause::Setup),
        }
    }
}
