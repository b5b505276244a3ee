//! An MCP server for any list of tools. It translates, and defines no tool of its own.

use agent_loop::Toolbox;
use agent_tools::{Tool, ToolError};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
        ToolAnnotations,
    },
    service::RequestContext,
};
use serde_json::json;

pub struct Server {
    listing: Vec<model::Tool>,
    /// It has no approver, so an action would be refused.
    toolbox: Toolbox,
}

impl Server {
    pub fn new(tools: Vec<Tool>) -> Self {
        Self { listing: tools.iter().map(describe).collect(), toolbox: tools.into() }
    }
}

/// The name, description and schema of lesson 1, under MCP's names for them.
fn describe(tool: &Tool) -> model::Tool {
    let schema = tool.parameters().as_object().cloned().unwrap_or_default();
    model::Tool::new(tool.name().to_owned(), tool.description().to_owned(), schema)
        .with_annotations(ToolAnnotations::new().read_only(!tool.is_action()))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("agent-tools", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.listing.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = json!(request.arguments).to_string();
        match self.toolbox.call(&request.name, &arguments).await {
            Ok(text) => Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
            // An unknown tool is the client's fault. Any other error is for its model to read.
            Err(error @ ToolError::Unknown { .. }) => {
                Err(ErrorData::invalid_params(error.to_string(), None))
            }
            Err(error) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into())
            }
        }
    }
}
