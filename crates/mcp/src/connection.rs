//! An open session with a server, and what each way of failing means for a call.

use std::{error::Error, time::Duration};

use agent_tools::ToolError;
use rmcp::{
    RoleClient, ServiceError, ServiceExt,
    model::{
        self, CallToolRequest, CallToolRequestParams, CancelledNotificationParam, ErrorCode,
        RequestId, ServerResult,
    },
    service::{ClientInitializeError, Peer, PeerRequestOptions, RunningService},
    transport::{IntoTransport, streamable_http_client::StreamableHttpError},
};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{result, secrets::Secrets};

const MAX_TOOLS: usize = 1_000;

type HttpError = StreamableHttpError<reqwest::Error>;

/// A connection, and the tools that its server listed.
pub(crate) type Opened = (Connection, Vec<model::Tool>);

pub(crate) struct Connection {
    session: RunningService<RoleClient, ()>,
    secrets: Secrets,
    /// The server's process, if we started it, is stopped when this is dropped.
    pub process: Option<oneshot::Sender<()>>,
}

impl Connection {
    /// Greets the server and lists its tools, or says why not.
    pub async fn open<E: Error + Send + Sync + 'static, A>(
        transport: impl IntoTransport<RoleClient, E, A>,
        secrets: Secrets,
        limit: Duration,
    ) -> Result<Opened, String> {
        let opening = async {
            let session = ().serve(transport).await.map_err(|error| match error {
                ClientInitializeError::ConnectionClosed(_) => {
                    "it stopped before it answered".into()
                }
                ClientInitializeError::TransportError { error, .. } => cause(&*error.error),
                other => cause(&other),
            })?;
            let tools = session.list_all_tools().await.map_err(|error| cause(&error))?;
            if tools.len() > MAX_TOOLS {
                return Err(format!(
                    "it lists {} tools, and the limit is {MAX_TOOLS}",
                    tools.len()
                ));
            }
            Ok((session, tools))
        };
        match tokio::time::timeout(limit, opening).await {
            Ok(Ok((session, tools))) => Ok((Self { session, secrets, process: None }, tools)),
            Ok(Err(reason)) => Err(secrets.fit_to_show(&reason)),
            Err(_) => Err(format!("it listed no tools within {limit:?}. Check that it speaks MCP")),
        }
    }

    pub async fn call(
        &self,
        name: String,
        arguments: Value,
        is_action: bool,
    ) -> Result<String, ToolError> {
        if self.session.is_transport_closed() {
            return Err(ToolError::Failed(
                "the tool's server has stopped. Go on without it.".into(),
            ));
        }
        match self.send(name, arguments).await {
            Ok(result) => {
                let text = self.secrets.without_key(&result::text(&result));
                if result.is_error == Some(true) { Err(ToolError::Failed(text)) } else { Ok(text) }
            }
            Err(error) if is_action && !was_turned_away(&error) => Err(ToolError::OutcomeUnknown),
            Err(error) => {
                let reason = self.secrets.fit_to_show(&cause(&error));
                Err(ToolError::Failed(format!("the tool's server failed: {reason}")))
            }
        }
    }

    async fn send(
        &self,
        name: String,
        arguments: Value,
    ) -> Result<model::CallToolResult, ServiceError> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let call = CallToolRequest::new(CallToolRequestParams::new(name).with_arguments(arguments));
        let options = PeerRequestOptions::no_options();
        let sent = self.session.send_cancellable_request(call.into(), options).await?;

        let mut waiting = Waiting { server: sent.peer.clone(), id: Some(sent.id.clone()) };
        let reply = sent.await_response().await;
        waiting.id = None;
        match reply? {
            ServerResult::CallToolResult(result) => Ok(result),
            _ => Err(ServiceError::UnexpectedResponse),
        }
    }
}

/// Tells the server to stop work on a call that was given up, as at its time limit.
struct Waiting {
    server: Peer<RoleClient>,
    id: Option<RequestId>,
}

impl Drop for Waiting {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.id.take(), tokio::runtime::Handle::try_current()) {
            let (server, notice) =
                (self.server.clone(), CancelledNotificationParam::new(Some(id), None));
            runtime.spawn(async move { server.notify_cancelled(notice).await });
        }
    }
}

/// Whether it is certain that the tool never ran.
fn was_turned_away(error: &ServiceError) -> bool {
    match error {
        ServiceError::McpError(error) => {
            [ErrorCode::INVALID_PARAMS, ErrorCode::METHOD_NOT_FOUND].contains(&error.code)
        }
        ServiceError::TransportSend(error) => match error.error.downcast_ref() {
            Some(HttpError::Client(error)) => error.is_connect(),
            Some(HttpError::HttpStatus(error)) => error.status == 429,
            Some(HttpError::AuthRequired(_) | HttpError::InsufficientScope(_)) => true,
            _ => false,
        },
        _ => false,
    }
}

/// The innermost error. Those around it name rmcp's types, and quote the whole address.
fn cause(error: &(dyn Error + 'static)) -> String {
    match (error.downcast_ref(), error.source()) {
        (Some(HttpError::AuthRequired(_) | HttpError::InsufficientScope(_)), _) => {
            "it wants a key, or another key than it was given".into()
        }
        (Some(HttpError::Client(error)), _) => cause(error),
        (_, Some(source)) => cause(source),
        (_, None) => error.to_string(),
    }
}
