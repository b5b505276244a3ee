//! [`Lines`]: messages to and from a server, one on each line of a stream.
//!
//! rmcp has such a transport, but it drops a reply that it cannot read. The call then waits for
//! its whole time limit, and nobody learns why.

use std::{io, mem, sync::Arc};

use rmcp::{
    ErrorData, RoleClient,
    model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::Transport,
};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    sync::Mutex,
};

const MAX_LINE_MEBIBYTES: usize = 16;
const MAX_LINE_BYTES: usize = MAX_LINE_MEBIBYTES << 20;

/// Clones share the stream, so that a second handshake can follow one that the server refused.
#[derive(Clone)]
pub(crate) struct Lines {
    reader: Arc<Mutex<Reader>>,
    writer: Arc<Mutex<dyn AsyncWrite + Send + Unpin>>,
}

impl Lines {
    pub fn new(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let stream = BufReader::new(Box::new(reader) as _);
        let reader = Arc::new(Mutex::new(Reader { stream, line: Vec::new(), is_skipping: false }));
        Self { reader, writer: Arc::new(Mutex::new(writer)) }
    }
}

/// The message in `line`, or an error in place of a broken reply. A stray `print` gives `None`.
fn read(line: &str) -> Option<ServerJsonRpcMessage> {
    let (before, json) = line.split_at(line.find('{')?);
    let message = serde_json::from_str(json).ok();
    if before.contains(|letter: char| letter.is_ascii_graphic()) {
        // A `print` with no newline can end up in front of a result. Any other line with text
        // before its JSON is a log line.
        return message.filter(|message| matches!(message, JsonRpcMessage::Response(_)));
    }
    if message.is_none() && looks_like_a_reply(json) {
        let reply: Value = serde_json::from_str(json).unwrap_or_default();
        let id = serde_json::from_value(reply["id"].clone()).ok();
        return Some(failure(id, format!("its reply cannot be read: {}", json.trim_end())));
    }
    message
}

fn looks_like_a_reply(json: &str) -> bool {
    let has = |field: &str| json.contains(&format!("\"{field}\""));
    (has("jsonrpc") && !has("method")) || (has("id") && has("result"))
}

fn failure(id: Option<RequestId>, why: String) -> ServerJsonRpcMessage {
    JsonRpcMessage::error(ErrorData::internal_error(why, None), id)
}

impl Transport<RoleClient> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let writer = Arc::clone(&self.writer);
        async move {
            let line = serde_json::to_string(&message)? + "\n";
            let mut writer = writer.lock().await;
            writer.write_all(line.as_bytes()).await?;
            writer.flush().await
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let line = self.reader.lock().await.next().await?;
            if line.len() > MAX_LINE_BYTES {
                return Some(failure(None, format!("its reply is over {MAX_LINE_MEBIBYTES} MiB")));
            }
            if let Some(message) = read(&String::from_utf8_lossy(&line)) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.writer.lock().await.shutdown().await
    }
}

/// rmcp often drops a `receive` halfway, so what has been read is kept here.
struct Reader {
    stream: BufReader<Box<dyn AsyncRead + Send + Unpin>>,
    line: Vec<u8>,
    is_skipping: bool,
}

impl Reader {
    /// The next line. A line that is too long is cut to one byte over the limit.
    async fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            let room = MAX_LINE_BYTES + 1 - self.line.len();
            (&mut self.stream).take(room as u64).read_until(b'\n', &mut self.line).await.ok()?;
            let line = mem::take(&mut self.line);
            let is_whole = *line.last()? == b'\n';
            if !mem::replace(&mut self.is_skipping, !is_whole) {
                return Some(line);
            }
        }
    }
}
