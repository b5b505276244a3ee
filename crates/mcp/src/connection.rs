//! An open session with a server, and what each way of failing means for a call.

use std::{error::Error, time::Duration};

use agent_tools::{Output, ToolError};
use rmcp::{
    RoleClient, ServiceError, ServiceExt,
    model::{self, CallToolRequestParams, CallToolResponse, ErrorCode, ProtocolVersion},
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{Transport, streamable_http_client::StreamableHttpError},
};
use serde_json::Value;
use tokio::{sync::oneshot, time::timeout};

use crate::{result, secrets::Secrets, waiting::Waiting};

const MAX_TOOLS: usize = 1_000;
/// How long the second handshake may take. A server that refused the first is already running.
const TIME_TO_DISCOVER: Duration = Duration::from_secs(10);
const INPUT_REQUIRED: &str = "the tool stopped to ask for more input, which this program cannot \
                              give. Go on without it.";

type HttpError = StreamableHttpError<reqwest::Error>;
type Session = RunningService<RoleClient, ()>;

/// A connection, and the tools that its server listed.
pub(crate) type Opened = (Connection, Vec<model::Tool>);

pub(crate) struct Connection {
    session: Session,
    secrets: Secrets,
    /// The server's process, if we started it, is stopped when this is dropped.
    pub process: Option<oneshot::Sender<()>>,
}

impl Connection {
    /// Does the handshake and lists the server's tools, or says why it could not.
    pub async fn open<T: Transport<RoleClient> + 'static>(
        transport: impl Fn() -> T,
        secrets: Secrets,
        limit: Duration,
    ) -> Result<Opened, String> {
        let opening = async {
            let session =
                greet(|| Waiting::on(transport())).await.map_err(|error| match error {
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
        match timeout(limit, opening).await {
            Ok(Ok((session, tools))) => Ok((Self { session, secrets, process: None }, tools)),
            Ok(Err(reason)) => Err(secrets.fit_to_show(&reason)),
            Err(_) => Err(format!("it listed no tools within {limit:?}. Check that it speaks MCP")),
        }
    }

    /// If this future is dropped, as at a tool's time limit, rmcp tells the server to stop work.
    pub async fn call(
        &self,
        name: String,
        arguments: Value,
        is_action: bool,
    ) -> Result<Output, ToolError> {
        if self.session.is_transport_closed() {
            return Err(ToolError::Failed(
                "the tool's server has stopped. Go on without it.".into(),
            ));
        }
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let call = CallToolRequestParams::new(name).with_arguments(arguments);
        let error = match self.session.call_tool_once(call).await {
            Ok(CallToolResponse::Complete(result)) => return result::read(result, &self.secrets),
            Ok(CallToolResponse::InputRequired(_)) => {
                return Err(ToolError::Failed(INPUT_REQUIRED.into()));
            }
            Ok(_) => ServiceError::UnexpectedResponse,
            Err(error) => error,
        };
        let why = format!("the tool's server failed: {}", self.secrets.fit_to_show(&cause(&error)));
        if is_action && !was_turned_away(&error) {
            return Err(ToolError::Unconfirmed(why));
        }
        Err(ToolError::Failed(why))
    }
}

/// Version 2026-07-28 of the protocol replaced `initialize` with `server/discover`. The old
/// handshake is tried first, because an old server may exit or stay silent when it meets the new
/// one.
async fn greet<T: Transport<RoleClient> + 'static>(
    transport: impl Fn() -> T,
) -> Result<Session, ClientInitializeError> {
    let refusal = match ().serve(transport()).await {
        Err(error) if was_refused(&error) => error,
        outcome => return outcome,
    };
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    let discover = ClientLifecycleMode::Discover { preferred_versions };
    match timeout(TIME_TO_DISCOVER, ().serve_with_lifecycle(transport(), discover)).await {
        Ok(Ok(session)) => Ok(session),
        _ => Err(refusal),
    }
}

fn was_refused(error: &ClientInitializeError) -> bool {
    match error {
        ClientInitializeError::JsonRpcError(_) => true,
        ClientInitializeError::TransportError { error, .. } => {
            error.error.downcast_ref().and_then(status) == Some(400)
        }
        _ => false,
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
            Some(HttpError::AuthRequired(_) | HttpError::InsufficientScope(_)) => true,
            other => matches!(other.and_then(status), Some(401 | 403 | 404 | 413 | 429)),
        },
        _ => false,
    }
}

/// For most statuses rmcp gives only a text, such as "HTTP 403 Forbidden: …".
fn status(error: &HttpError) -> Option<u16> {
    match error {
        HttpError::HttpStatus(error) => Some(error.status),
        HttpError::UnexpectedServerResponse(text) => {
            text.strip_prefix("HTTP ")?.get(..3)?.parse().ok()
        }
        _ => None,
    }
}

/// The innermost error. Those around it name rmcp's types, and quote the whole address.
fn cause(error: &(dyn Error + 'static)) -> String {
    match (error.downcast_ref(), error.source()) {
        (Some(HttpError::AuthRequired(_) | HttpError::InsufficientScope(_)), _) => {
            "it wants a key, or a different key from the one it was given".into()
        }
        (Some(HttpError::Client(error)), _) => cause(error),
        (_, Some(source)) => cause(source),
        (_, None) => error.to_string(),
    }
}
