//! Serves the script to many agents at once.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpSocket;
use tokio::runtime::{self, Runtime};
use tokio::sync::Barrier;
use tokio_native_tls::TlsAcceptor;

use crate::script;

pub const CHUNKS: usize = 500;
const PAUSE: Duration = Duration::from_millis(2);

/// Serves until it is dropped.
pub struct Server {
    pub url: String,
    _runtime: Runtime,
}

impl Server {
    /// No run gets its first reply until `at_once` have asked, so they really are in flight together.
    pub fn start(at_once: usize, tls: Option<TlsAcceptor>) -> Result<Self> {
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", socket.local_addr()?);
        let listener = runtime.block_on(async { socket.listen(4096) })?;
        let everyone = Arc::new(Barrier::new(at_once));
        runtime.spawn(async move {
            while let Ok((connection, _)) = listener.accept().await {
                let (tls, everyone) = (tls.clone(), everyone.clone());
                tokio::spawn(async move {
                    connection.set_nodelay(true)?;
                    match tls {
                        Some(tls) => serve(tls.accept(connection).await?, everyone).await,
                        None => serve(connection, everyone).await,
                    }
                });
            }
        });
        Ok(Self { url, _runtime: runtime })
    }
}

async fn serve(
    connection: impl AsyncRead + AsyncWrite + Unpin,
    everyone: Arc<Barrier>,
) -> Result<()> {
    let mut connection = BufReader::new(connection);
    loop {
        // This fails when the client hangs up, which ends the task.
        let request = read_request(&mut connection).await?;
        if request["stream"] == true {
            return stream_the_time(connection.into_inner()).await;
        }
        if script::tool_results(&request) == 0 {
            everyone.wait().await;
        }
        let body = script::completion(&request).to_string();
        let head = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        connection.write_all(format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}").as_bytes()).await?;
    }
}

async fn read_request(connection: &mut BufReader<impl AsyncRead + Unpin>) -> Result<Value> {
    let (mut lines, mut body) = (connection.lines(), Vec::new());
    while let Some(line) = lines.next_line().await?.filter(|line| !line.is_empty()) {
        if let Some(length) = line.to_lowercase().strip_prefix("content-length: ") {
            body.resize(length.parse()?, 0);
        }
    }
    connection.read_exact(&mut body).await?;
    Ok(serde_json::from_slice(&body)?)
}

/// Each chunk's text is the time at which it was written, in nanoseconds.
async fn stream_the_time(mut connection: impl AsyncWrite + Unpin) -> Result<()> {
    connection.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n").await?;
    for _ in 0..CHUNKS {
        tokio::time::sleep(PAUSE).await;
        let now = UNIX_EPOCH.elapsed()?.as_nanos().to_string();
        connection.write_all(script::chunk(&now, None).as_bytes()).await?;
    }
    let end = script::chunk("", Some("stop")) + "data: [DONE]\n\n";
    Ok(connection.write_all(end.as_bytes()).await?)
}
