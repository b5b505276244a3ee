//! A [`Tool`] as one of langchain-rust's, and one of those as a [`Tool`].

use std::{error::Error, sync::Arc};

use serde_json::Value;

use crate::{Tool, ToolError};

impl Tool {
    /// Wraps one of langchain-rust's tools. Those do not say whether they change anything, so it
    /// is an action, unless you add [`Tool::into_read_only`].
    pub fn from_langchain(tool: Arc<dyn langchain_rust::tools::Tool>) -> Self {
        Self::from_schema(
            tool.name(),
            tool.description(),
            tool.parameters(),
            move |arguments, _| {
                let tool = Arc::clone(&tool);
                async move {
                    let result = tool.call(&arguments.to_string()).await;
                    result.map_err(|error| ToolError::Failed(error.to_string()))
                }
            },
        )
        .into_action()
    }
}

#[async_trait::async_trait]
impl langchain_rust::tools::Tool for Tool {
    fn name(&self) -> String {
        Tool::name(self).to_owned()
    }

    fn description(&self) -> String {
        Tool::description(self).to_owned()
    }

    fn parameters(&self) -> Value {
        Tool::parameters(self).clone()
    }

    async fn call(&self, arguments: &str) -> Result<String, Box<dyn Error>> {
        Ok(Tool::call(self, arguments).await?)
    }

    async fn run(&self, arguments: Value) -> Result<String, Box<dyn Error>> {
        // `parse_input` hands over the JSON as a string.
        let text = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        Ok(Tool::call(self, &text).await?)
    }
}
