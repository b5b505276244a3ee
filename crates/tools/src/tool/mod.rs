//! [`Tool`]: a function, plus the name, description and schema that a model reads.

mod action;

pub use action::ask_user;

use std::{fmt, sync::Arc, time::Duration};

use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tracing::Instrument;

use crate::{
    Context, Output, ToolError, arguments::Reader, context::Need, cut, derive, schema::Schema,
};

/// Long enough for a service's rate limit to be waited out.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(120);
/// About 3,000 tokens. Every later request of a run carries the result again.
const DEFAULT_SIZE_LIMIT: usize = 12_000;

type Function =
    Arc<dyn Fn(Value, Context) -> BoxFuture<'static, Result<Output, ToolError>> + Send + Sync>;

/// A function that a model can ask for. Make one with [`macro@crate::tool`]. Clones share their state.
#[derive(Clone)]
pub struct Tool {
    name: String,
    description: String,
    schema: Schema,
    function: Function,
    /// An action's first half. Its output's text is the preview, and its data is the terms.
    first_half: Option<Function>,
    is_action: bool,
    has_effects: bool,
    is_idempotent: bool,
    is_in_order: bool,
    is_question: bool,
    /// The types that its tool context must hold.
    needs: Vec<Need>,
    time_limit: Duration,
    size_limit: usize,
}

impl Tool {
    /// Makes a tool by hand. The schema is derived from `A`, so the two cannot disagree.
    ///
    /// ```
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Arguments {
    ///     /// The text to shout.
    ///     text: String,
    /// }
    ///
    /// let shout = agent_tools::Tool::new("shout", "Shout a text.", |arguments: Arguments| async move {
    ///     Ok::<_, String>(arguments.text.to_uppercase())
    /// });
    /// assert_eq!(shout.parameters()["required"][0], "text");
    /// ```
    pub fn new<A, F, E>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: fmt::Display,
    {
        Self::contextual(name, description, move |arguments, _| function(arguments))
    }

    /// As [`Tool::new`], for a function that takes each call's [`Context`] too.
    pub fn contextual<A, F, E>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: fmt::Display,
    {
        Self::contextual_with_data(name, description, function)
    }

    /// As [`Tool::contextual`], for a function that returns an [`Output`]. It is a method apart
    /// because the compiler cannot infer `T` from a closure that returns `Ok("text".into())`.
    pub fn contextual_with_data<A, F, T, E>(
        name: impl Into<String>,
        description: impl Into<String>,
        function: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<T, E>> + Send + 'static,
        T: Into<Output> + 'static,
        E: fmt::Display,
    {
        let schema = Schema { json: derive::flat::<A>(), is_derived: true };
        Self::from_parts(name.into(), description.into(), schema, untyped(function))
    }

    /// Makes a tool whose JSON Schema is known only at run time.
    ///
    /// Types, choices, ranges and required fields are checked. Any other rule, and a choice
    /// between several types, is left to `function`.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// let schema = json!({"type": "object", "properties": {"n": {"type": ["integer", "null"]}}});
    /// let echo = agent_tools::Tool::from_schema("echo", "Echo.", schema, |arguments, _| async move {
    ///     Ok(arguments.to_string())
    /// });
    /// assert_eq!(echo.decode(r#"{"n": "5"}"#), Ok(json!({"n": 5})));
    /// ```
    pub fn from_schema<F>(
        name: impl Into<String>,
        description: impl Into<String>,
        parameters: Value,
        function: impl Fn(Value, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, ToolError>> + Send + 'static,
    {
        Self::from_schema_with_data(name, description, parameters, function)
    }

    /// As [`Tool::from_schema`], for a function that returns an [`Output`].
    pub fn from_schema_with_data<F, T>(
        name: impl Into<String>,
        description: impl Into<String>,
        parameters: Value,
        function: impl Fn(Value, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<T, ToolError>> + Send + 'static,
        T: Into<Output> + 'static,
    {
        let schema = Schema { json: parameters, is_derived: false };
        Self::from_parts(name.into(), description.into(), schema, boxed(function))
    }

    /// Puts `wrapper` around each call, to log it, cache it or add to its tool context. Nothing
    /// else changes: an action still needs approval, and keeps its preview.
    ///
    /// ```
    /// # /// Ring the bell.
    /// # #[agent_tools::tool(action)]
    /// # fn ring() -> &'static str { "Ding." }
    /// let logged = ring().wrap(|inner, arguments, context| async move {
    ///     println!("{} {arguments}", inner.name());
    ///     inner.execute(arguments, context).await
    /// });
    /// assert!(logged.is_action());
    /// ```
    pub fn wrap<F, T>(
        self,
        wrapper: impl Fn(Self, Value, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<T, ToolError>> + Send + 'static,
        T: Into<Output> + 'static,
    {
        // Only the outer tool has limits, so that a limit that is set later takes effect.
        let inner = self.clone().with_time_limit(Duration::MAX).with_size_limit(usize::MAX);
        let function = boxed(move |arguments, context| wrapper(inner.clone(), arguments, context));
        // The inner tool checks the tool context, since the wrapper may add to it.
        Self { function, needs: Vec::new(), ..self }
    }

    fn from_parts(name: String, description: String, schema: Schema, function: Function) -> Self {
        Self {
            name,
            description,
            schema,
            function,
            first_half: None,
            is_action: false,
            has_effects: false,
            is_idempotent: false,
            is_in_order: false,
            is_question: false,
            needs: Vec::new(),
            time_limit: DEFAULT_TIME_LIMIT,
            size_limit: DEFAULT_SIZE_LIMIT,
        }
    }

    /// Replaces the description of the argument `name`, for one that depends on the tool's data.
    pub fn with_argument_description(mut self, name: &str, description: &str) -> Self {
        let argument = self.schema.json.get_mut("properties").and_then(|all| all.get_mut(name));
        if let Some(Value::Object(argument)) = argument {
            argument.insert("description".into(), description.into());
        }
        self
    }

    /// Sets how long a call may take. The default is 120 s.
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// Sets how much of a result a model reads at once. The default is 12,000 bytes. An agent lets
    /// the model ask for the rest, and any other caller gets the result cut to this size.
    pub fn with_size_limit(mut self, bytes: usize) -> Self {
        self.size_limit = bytes;
        self
    }

    /// For `#[context]`.
    #[doc(hidden)]
    pub fn needing<T: std::any::Any>(mut self) -> Self {
        self.needs.push(Need::of::<T>());
        self
    }

    /// The name that the model calls it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model reads to decide when to call it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The JSON Schema of its arguments.
    pub fn parameters(&self) -> &Value {
        &self.schema.json
    }

    /// [How much](Tool::with_size_limit) of a result a model reads at once, in bytes.
    pub fn size_limit(&self) -> usize {
        self.size_limit
    }

    /// All that a model ever learns about this tool, in the chat format.
    pub fn definition(&self) -> Value {
        json!({
            "type": "function",
            "function": {
                "name": self.name,
                "description": self.description,
                "parameters": self.schema.json,
            },
        })
    }

    /// Calls the tool with the JSON text that a model wrote. An action is refused.
    pub async fn call(&self, arguments: &str) -> Result<String, ToolError> {
        self.run_with(self.decode(arguments)?, Context::default()).await
    }

    /// Checks a model's arguments against the schema, and corrects harmless mistakes such as `"5"`
    /// for `5`.
    ///
    /// An action's defaults are filled in, so that whoever approves it sees them.
    pub fn decode(&self, arguments: &str) -> Result<Value, ToolError> {
        let reader = Reader { schema: &self.schema, fills_defaults: self.is_action };
        reader.read(arguments).map_err(ToolError::Arguments)
    }

    /// Runs the tool on [decoded](Tool::decode) arguments. An action is refused, unless the tool
    /// context says that it [has been approved](Context::with_approval).
    pub async fn execute(&self, arguments: Value, context: Context) -> Result<Output, ToolError> {
        if self.is_action && !context.is_approved {
            return Err(ToolError::NotApproved("there is no one to ask".into()));
        }
        let output = self.contain(&self.function, arguments, context, self.has_effects).await?;
        Ok(Output { text: cut(&output.text, self.size_limit), ..output })
    }

    /// As [`Tool::execute`], for a caller that wants only the text.
    pub async fn run_with(&self, arguments: Value, context: Context) -> Result<String, ToolError> {
        Ok(self.execute(arguments, context).await?.text)
    }

    /// Runs `function` in a task of its own, which catches a panic and is aborted at the time
    /// limit.
    async fn contain(
        &self,
        function: &Function,
        arguments: Value,
        context: Context,
        has_effects: bool,
    ) -> Result<Output, ToolError> {
        if let Some(Need { name, .. }) = self.needs.iter().find(|need| !need.is_met_by(&context)) {
            return Err(ToolError::Setup(format!(
                "the tool {} takes a `{name}` from the tool context, which has none. Give one to \
                 `with_context`, of exactly that type: not in an `Arc` or a `Box`.",
                self.name
            )));
        }
        let (mut task, function) = (JoinSet::new(), Arc::clone(function));
        task.spawn(async move { function(arguments, context).await }.in_current_span());
        let capped = |text: String| cut(&text, self.size_limit);
        match tokio::time::timeout(self.time_limit, task.join_next()).await {
            Ok(Some(Ok(Err(ToolError::Failed(why))))) => Err(ToolError::Failed(capped(why))),
            Ok(Some(Ok(Err(ToolError::Arguments(why))))) => Err(ToolError::Arguments(capped(why))),
            Ok(Some(Ok(result))) => result,
            _ if has_effects => Err(ToolError::OutcomeUnknown),
            Ok(_) => Err(ToolError::Failed("the tool crashed. Go on without it.".into())),
            Err(_) => Err(ToolError::TimedOut),
        }
    }
}

fn boxed<F, T>(function: impl Fn(Value, Context) -> F + Send + Sync + 'static) -> Function
where
    F: Future<Output = Result<T, ToolError>> + Send + 'static,
    T: Into<Output> + 'static,
{
    Arc::new(move |arguments, context| function(arguments, context).map_ok(Into::into).boxed())
}

fn untyped<A, F, T, E>(function: impl Fn(A, Context) -> F + Send + Sync + 'static) -> Function
where
    A: DeserializeOwned,
    F: Future<Output = Result<T, E>> + Send + 'static,
    T: Into<Output> + 'static,
    E: fmt::Display,
{
    boxed(move |arguments, context| {
        let running = serde_json::from_value(arguments).map(|typed| function(typed, context));
        async move {
            let running = running.map_err(|error| ToolError::Arguments(error.to_string()))?;
            running.await.map_err(|error| ToolError::Failed(error.to_string()))
        }
    })
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tool({})", self.name)
    }
}
