//! [`Server`]: offers any tools to an MCP client. It translates, and defines no tool of its own.

use std::{collections::HashSet, sync::Arc};

use agent_tools::{CallKey, Context, Output, Tool, ToolError};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
        ToolAnnotations,
    },
    service::RequestContext,
};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::{Error, Listener, result};

/// Your tools, for an MCP client such as an editor.
pub struct Server {
    tools: Vec<Tool>,
    context: Context,
    allows_actions: bool,
}

impl Server {
    /// A server of `tools`. It refuses each call to an action, since it has no one to ask.
    pub fn new(tools: impl Into<Vec<Tool>>) -> Self {
        Self { tools: tools.into(), context: Context::default(), allows_actions: false }
    }

    /// Runs actions too. Approval is then up to the client, which may ask nobody.
    pub fn allow_actions(mut self) -> Self {
        self.allows_actions = true;
        self
    }

    /// Gives every call this tool context, which the client cannot see or set.
    ///
    /// Each call also gets a new [`CallKey`]. MCP has no way to say that a call repeats another.
    pub fn with_context(mut self, context: Context) -> Self {
        self.context = context;
        self
    }

    /// Speaks on stdin and stdout until the client hangs up. Print nothing to stdout meanwhile.
    pub async fn serve(self) -> Result<(), Error> {
        self.serve_on(tokio::io::join(tokio::io::stdin(), tokio::io::stdout())).await
    }

    /// As [`Server::serve`], on any stream.
    pub async fn serve_on(
        self,
        stream: impl AsyncRead + AsyncWrite + Send + 'static,
    ) -> Result<(), Error> {
        let session = self.into_handler()?.serve(stream).await.map_err(|_| Error::NoClient)?;
        session.waiting().await.map(drop).map_err(|_| Error::NoClient)
    }

    /// Speaks streamable HTTP to any number of clients, until this future is dropped.
    pub async fn serve_http(self, listener: Listener) -> Result<(), Error> {
        match listener.serve(self.into_handler()?).await {}
    }

    fn into_handler(self) -> Result<Handler, Error> {
        let mut names = HashSet::new();
        if let Some(twin) = self.tools.iter().find(|tool| !names.insert(tool.name())) {
            return Err(Error::SameName(twin.name().into()));
        }
        Ok(Handler(Arc::new(self)))
    }

    async fn run(&self, tool: &Tool, arguments: &str) -> Result<Output, ToolError> {
        let context = self.context.clone().with(CallKey::random());
        tool.execute(tool.decode(arguments)?, context.with_approval(self.allows_actions)).await
    }
}

/// A tool's name, description and schema, under MCP's names for them.
fn describe(tool: &Tool) -> model::Tool {
    let schema = tool.parameters().as_object().cloned().unwrap_or_default();
    model::Tool::new(tool.name().to_owned(), tool.description().to_owned(), schema)
        .with_annotations(ToolAnnotations::new().read_only(!tool.has_effects()))
}

/// Private, so that rmcp's version is no part of this crate's API.
#[derive(Clone)]
struct Handler(Arc<Server>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("agent-tools", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.tools.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Self(server) = self;
        // An unknown tool is the client's fault. Any other error is for its model to read.
        let Some(tool) = server.tools.iter().find(|tool| tool.name() == request.name) else {
            let known = server.tools.iter().map(|tool| tool.name().into()).collect();
            let error = ToolError::Unknown { name: request.name.into(), known };
            return Err(ErrorData::invalid_params(error.to_string(), None));
        };
        let arguments = json!(request.arguments).to_string();
        let call = server.run(tool, &arguments);
        // A client may cancel a call, but one that changes something is not left half done.
        let outcome = match tool.has_effects() {
            true => Some(call.await),
            false => context.ct.run_until_cancelled(call).await,
        };
        let result = match outcome {
            Some(Ok(output)) => result::write(output),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
            None => return Err(ErrorData::internal_error("the call was cancelled", None)),
        };
        Ok(result.into())
    }
}
