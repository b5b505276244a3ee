//! Lets langchain-rust's agents use any [`Tool`].

use std::error::Error;

use serde_json::Value;

use crate::Tool;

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
