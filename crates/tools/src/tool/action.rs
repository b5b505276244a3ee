//! The tools that change something, or that wait for a person.

use std::fmt;

use futures::FutureExt;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Tool, boxed, untyped};
use crate::{Context, Output, ToolError};

/// Lets the model ask the user a question, and go on when the answer comes.
pub fn ask_user() -> Tool {
    let when = "Ask the user a question, if you cannot go on without their answer.";
    Tool::question("ask_user", when)
}

impl Tool {
    /// Marks a tool that changes something. [`Tool::call`] refuses it from then on.
    pub fn into_action(mut self) -> Self {
        self.is_action = true;
        self.with_effects()
    }

    /// Marks a tool that changes something, but needs no approval. As with an action, a call
    /// that is cut short has an [unknown outcome](ToolError::OutcomeUnknown).
    pub fn with_effects(mut self) -> Self {
        self.has_effects = true;
        self
    }

    /// Declares that a tool changes nothing, so that it needs no approval. It is for a tool from
    /// elsewhere, which counts as an action until you say otherwise. Call it before [`Tool::wrap`],
    /// or the tool inside the wrapper stays an action.
    pub fn into_read_only(self) -> Self {
        Self { is_action: false, has_effects: false, ..self }
    }

    /// Declares that a second call with the same [`CallKey`](crate::CallKey) changes nothing more,
    /// and reports the first one's result. If the program is killed during such a call, an agent
    /// runs it again. Any other action would be left for a person to check.
    pub fn into_idempotent(self) -> Self {
        Self { is_idempotent: true, ..self }
    }

    /// Lets an action check a call, and say what it would do, before anyone is asked to approve it.
    ///
    /// An error goes to the model, and nobody is asked. `preview` must change nothing, and give the
    /// same text for the same effect. Use it where the arguments decide the whole effect. Where
    /// the effect depends on something that can change, such as a price, use [`Tool::with_terms`].
    pub fn with_preview<A, F, T, E>(
        mut self,
        preview: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned,
        F: Future<Output = Result<T, E>> + Send + 'static,
        T: Into<Output> + 'static,
        E: fmt::Display,
    {
        self.first_half = Some(untyped(preview));
        self
    }

    /// Makes an action in two halves, as `#[tool(action = FUNCTION)]` does.
    ///
    /// `work_out` changes nothing, and returns the terms: all that the call would do. They are
    /// saved and shown for approval. `act` gets the approved terms and not the arguments, so it
    /// cannot do anything but what was shown.
    pub fn with_terms<A, Terms, First, Second, T, E>(
        name: impl Into<String>,
        description: impl Into<String>,
        work_out: impl Fn(A, Context) -> First + Send + Sync + 'static,
        act: impl Fn(Terms, Context) -> Second + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        Terms: Serialize + DeserializeOwned + fmt::Display,
        First: Future<Output = Result<Terms, E>> + Send + 'static,
        Second: Future<Output = Result<T, E>> + Send + 'static,
        T: Into<Output> + 'static,
        E: fmt::Display,
    {
        let first = Self::contextual_with_data(name, description, move |arguments, context| {
            work_out(arguments, context).map(|terms| {
                let terms = terms.map_err(|error| format!("{error:#}"))?;
                let data = serde_json::to_value(&terms).map_err(|error| error.to_string())?;
                Ok::<_, String>(Output { data: Some(data), ..terms.to_string().into() })
            })
        });
        let (name, work_out, act) = (first.name.clone(), first.function.clone(), untyped(act));
        let function = boxed(move |arguments, context: Context| {
            let (approved, work_out, act) =
                (context.terms_for(&name), work_out.clone(), act.clone());
            async move {
                let terms = match approved {
                    Some(terms) => terms,
                    // The caller has approved the arguments alone, as an MCP client does.
                    None => work_out(arguments, context.clone()).await?.data.unwrap_or_default(),
                };
                act(terms, context).await
            }
        });
        Self { first_half: Some(first.function.clone()), function, ..first }.into_action()
    }

    /// A tool by which the model puts a question to a person. The call waits as an action does,
    /// and the person's answer is its result.
    pub fn question(name: impl Into<String>, description: impl Into<String>) -> Self {
        #[derive(serde::Deserialize, JsonSchema)]
        struct Asked {
            /// The whole question, in words that the person can answer without seeing anything else.
            question: String,
        }
        let tool = Self::new(name, description, async |_: Asked| Err("there is no one to ask"))
            .with_preview(async |asked: Asked, _| Ok::<_, String>(asked.question));
        Self { is_action: true, is_question: true, ..tool }
    }

    /// Has each call start after the earlier calls of its reply have ended, and end before the
    /// later ones start. Otherwise the calls of one reply run at the same time.
    pub fn in_order(self) -> Self {
        Self { is_in_order: true, ..self }
    }

    /// For `#[tool(action)]`. A default that is not `Serialize` cannot be shown to an approver, so
    /// the model has to give that argument.
    #[doc(hidden)]
    pub fn require_unshown_default(mut self, name: &str) -> Self {
        let json = &mut self.schema.json;
        if json["properties"][name].get("default").is_none() {
            let mut required = json["required"].as_array().cloned().unwrap_or_default();
            required.push(name.into());
            json["required"] = required.into();
        }
        self
    }

    /// Whether each call needs approval.
    pub fn is_action(&self) -> bool {
        self.is_action
    }

    /// Whether a call can change something.
    pub fn has_effects(&self) -> bool {
        self.has_effects
    }

    /// Whether a call can safely be [run again](Tool::into_idempotent).
    pub fn is_idempotent(&self) -> bool {
        self.is_idempotent
    }

    /// Whether its calls [run in order](Tool::in_order).
    pub fn is_in_order(&self) -> bool {
        self.is_in_order
    }

    /// Whether it is a [question](Tool::question) to a person.
    pub fn is_question(&self) -> bool {
        self.is_question
    }

    /// What a call would do, if the tool can say. The text is for the approver, and is never cut.
    /// The data is the [terms](Tool::with_terms).
    pub async fn preview(
        &self,
        arguments: Value,
        context: Context,
    ) -> Result<Option<Output>, ToolError> {
        let Some(first_half) = &self.first_half else { return Ok(None) };
        self.contain(first_half, arguments, context, false).await.map(Some)
    }
}
