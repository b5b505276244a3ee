//! [`Waiting`]: makes sure that a server's error reaches the call that waits for it.

use rmcp::{
    ErrorData, RoleClient,
    model::{ClientJsonRpcMessage, JsonRpcError, JsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::Transport,
};

/// An error that names no request may be for any of them, so this fails all that are waiting.
/// rmcp would drop it, and a call would then wait for its whole time limit.
pub(crate) struct Waiting<T> {
    transport: T,
    requests: Vec<RequestId>,
    failed: Vec<ServerJsonRpcMessage>,
}

impl<T> Waiting<T> {
    pub fn on(transport: T) -> Self {
        Self { transport, requests: Vec::new(), failed: Vec::new() }
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Waiting<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        if let JsonRpcMessage::Request(request) = &message {
            self.requests.push(request.id.clone());
        }
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        while self.failed.is_empty() {
            let message = self.transport.receive().await?;
            let answered = match &message {
                JsonRpcMessage::Error(JsonRpcError { id: None, error, .. }) => {
                    // Replace the error's code. It might mean "never ran", which may not be true of
                    // every call.
                    let error = ErrorData::internal_error(error.message.clone(), None);
                    let fail = |id| JsonRpcMessage::error(error.clone(), Some(id));
                    self.failed.extend(self.requests.drain(..).map(fail));
                    continue;
                }
                JsonRpcMessage::Error(error) => error.id.as_ref(),
                JsonRpcMessage::Response(response) => Some(&response.id),
                _ => None,
            };
            self.requests.retain(|id| Some(id) != answered);
            return Some(message);
        }
        self.failed.pop()
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.transport.close().await
    }
}
