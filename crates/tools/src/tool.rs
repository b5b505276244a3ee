//! [`Tool`]: a function, plus the name, description and schema that a model reads.

use std::{fmt, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::{arguments, cut, schema};

/// Long enough for a service's rate limit to be waited out.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(120);
/// About 3,000 tokens. Every later request of a run carries the result again.
const DEFAULT_SIZE_LIMIT: usize = 12_000;

type Function = dyn Fn(Value) -> BoxFuture<'static, Result<String, ToolError>> + Send + Sync;

/// A function that a model can ask for. Make one with [`macro@crate::tool`]. Clones share their state.
#[derive(Clone)]
pub struct Tool {
    name: String,
    description: String,
    parameters: Value,
    function: Arc<Function>,
    is_action: bool,
    time_limit: Duration,
    size_limit: usize,
}

/// Why a call has no result. Each message is written for the model, so that it can try again.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ToolError {
    /// The model named a tool that it was not given.
    #[error("there is no tool named {name:?}. The tools are: {}.", .known.join(", "))]
    Unknown {
        /// The name in the call.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// The arguments do not fit the schema.
    #[error("{0}")]
    Arguments(String),
    /// The tool is an action, and nobody approved this call.
    #[error("the action was not approved, so nothing was done. Reason: {0}")]
    NotApproved(String),
    /// The tool returned an error, or panicked.
    #[error("{0}")]
    Failed(String),
    /// The tool took too long.
    #[error("the tool did not finish in time. Try again, or go on without it.")]
    TimedOut,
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
        let function = move |arguments| {
            let running = serde_json::from_value(arguments).map(&function);
            async move {
                let running = running.map_err(|error| ToolError::Arguments(error.to_string()))?;
                running.await.map_err(|error| ToolError::Failed(error.to_string()))
            }
            .boxed()
        };
        Self {
            name: name.into(),
            description: description.into(),
            parameters: schema::flat::<A>(),
            function: Arc::new(function),
            is_action: false,
            time_limit: DEFAULT_TIME_LIMIT,
            size_limit: DEFAULT_SIZE_LIMIT,
        }
    }

    /// Marks a tool that changes something. [`Tool::call`] refuses it from then on.
    pub fn into_action(mut self) -> Self {
        self.is_action = true;
        self
    }

    /// Sets how long a call may take. The default is 120 s.
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// Sets the size at which a result is cut. The default is 12,000 bytes.
    pub fn with_size_limit(mut self, bytes: usize) -> Self {
        self.size_limit = bytes;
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
        &self.parameters
    }

    /// Whether each call needs approval.
    pub fn is_action(&self) -> bool {
        self.is_action
    }

    /// All that a model ever learns about this tool, in the chat format.
    pub fn definition(&self) -> Value {
        json!({
            "type": "function",
            "function": {
                "name": self.name,
                "description": self.description,
                "parameters": self.parameters,
            },
        })
    }

    /// Calls the tool with the JSON text that a model wrote. An action is refused.
    pub async fn call(&self, arguments: &str) -> Result<String, ToolError> {
        if self.is_action {
            return Err(ToolError::NotApproved("there is no one to ask".into()));
        }
        self.run_approved(self.decode(arguments)?).await
    }

    /// Checks a model's arguments against the schema, and mends harmless slips such as `"5"` for `5`.
    pub fn decode(&self, arguments: &str) -> Result<Value, ToolError> {
        arguments::decode(arguments, &self.parameters).map_err(ToolError::Arguments)
    }

    /// Runs the tool on [decoded](Tool::decode) arguments. The caller vouches for any approval.
    pub async fn run_approved(&self, arguments: Value) -> Result<String, ToolError> {
        // A task of its own contains a panic, and dropping the set stops a tool that hangs.
        let mut task = JoinSet::new();
        let function = Arc::clone(&self.function);
        task.spawn(async move { function(arguments).await });
        let capped = |text: String| cut(&text, self.size_limit);
        match tokio::time::timeout(self.time_limit, task.join_next()).await {
            Ok(Some(Ok(Ok(text)))) => Ok(capped(text)),
            Ok(Some(Ok(Err(ToolError::Failed(why))))) => Err(ToolError::Failed(capped(why))),
            Ok(Some(Ok(Err(ToolError::Arguments(why))))) => Err(ToolError::Arguments(capped(why))),
            Ok(_) => Err(ToolError::Failed("the tool crashed. Go on without it.".into())),
            Err(_) => Err(ToolError::TimedOut),
        }
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tool({})", self.name)
    }
}
