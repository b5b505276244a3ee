//! One attempt at one request, over the real network.

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use reqwest::{
    Client,
    header::{CONTENT_TYPE, RETRY_AFTER},
    redirect::Policy,
};
use serde_json::Value;

use crate::{Endpoint, Error, chunks::Chunks};

const MAX_REPLY_MEBIBYTES: usize = 16;
/// A stream wraps each token in some hundreds of bytes.
const MAX_STREAM_MEBIBYTES: usize = 64;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Takes a streamed reply's text as it comes.
pub(crate) type Listener<'a> = &'a (dyn Fn(&str) + Send + Sync);

/// What came back. A body that is not JSON is kept as a JSON string.
pub(crate) struct Response {
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: Value,
}

/// Clients are made on first use and kept, because making one loads the system's certificates.
#[derive(Default)]
pub(crate) struct Network {
    loopback: OnceLock<Client>,
    remote: OnceLock<Client>,
}

impl Network {
    /// `timeout` is for the whole of a plain reply, and for each silence in a stream.
    pub async fn send(
        &self,
        endpoint: &Endpoint,
        body: &Value,
        timeout: Duration,
        listener: Listener<'_>,
    ) -> Result<Response, Error> {
        let (attempt, started) = (Attempt { endpoint, timeout }, Instant::now());
        let client = self.client(endpoint).map_err(|error| attempt.explain(error))?;
        let mut request = client.post(endpoint.url()?).json(body);
        for (name, value) in &endpoint.headers {
            request = request.header(*name, *value);
        }
        if let Some(key) = &endpoint.key {
            if !key.secret.bytes().all(|byte| byte.is_ascii_graphic()) {
                let variable = key.variable;
                return Err(Error::BadKey { variable });
            }
            request = request.bearer_auth(&key.secret);
        }

        let response = attempt.wait(started, request.send()).await?;
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let (status, retry_after) = (response.status().as_u16(), header(RETRY_AFTER));
        // The reply decides, not the request: a server may ignore `stream`.
        let is_stream = header(CONTENT_TYPE).is_some_and(|kind| kind.contains("event-stream"));
        let mut body = if is_stream && response.status().is_success() {
            attempt.read_stream(response, listener).await?
        } else {
            attempt.read_whole(response, started).await?
        };
        if let Some(key) = &endpoint.key {
            key.redact(&mut body);
        }
        Ok(Response { status, retry_after, body })
    }

    fn client(&self, endpoint: &Endpoint) -> reqwest::Result<&Client> {
        // No redirect is followed, so a key reaches only the host that it was meant for.
        let builder = Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_TIMEOUT);
        // A proxy cannot reach a server on this machine, such as Ollama.
        let (kept, builder) = if endpoint.is_loopback() {
            (&self.loopback, builder.no_proxy())
        } else {
            (&self.remote, builder)
        };
        if let Some(client) = kept.get() {
            return Ok(client);
        }
        let client = builder.build()?;
        Ok(kept.get_or_init(|| client))
    }
}

struct Attempt<'a> {
    endpoint: &'a Endpoint,
    timeout: Duration,
}

impl Attempt<'_> {
    async fn read_whole(
        &self,
        mut response: reqwest::Response,
        started: Instant,
    ) -> Result<Value, Error> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.wait(started, response.chunk()).await? {
            bytes.extend_from_slice(&chunk);
            self.check_size(bytes.len(), MAX_REPLY_MEBIBYTES)?;
        }
        let text = String::from_utf8_lossy(&bytes);
        Ok(serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text)))
    }

    async fn read_stream(
        &self,
        mut response: reqwest::Response,
        listener: Listener<'_>,
    ) -> Result<Value, Error> {
        let (mut chunks, mut unshown, mut size) = (Chunks::new(), String::new(), 0);
        let mut end = Ok(());
        while !chunks.is_over() {
            let next = self.wait(Instant::now(), response.chunk()).await;
            let Ok(Some(bytes)) = next else {
                end = next.map(drop);
                break;
            };
            size += bytes.len();
            self.check_size(size, MAX_STREAM_MEBIBYTES)?;
            unshown += &chunks.feed(&bytes);
            listener(&match &self.endpoint.key {
                Some(key) => key.take_safe(&mut unshown),
                None => std::mem::take(&mut unshown),
            });
        }
        let Some(reply) = chunks.finish() else {
            end?;
            let (endpoint, cause) = (self.endpoint.to_string(), "the stream ended early".into());
            return Err(Error::Dropped { endpoint, cause });
        };
        if reply["error"].is_null() {
            listener(&unshown);
        }
        Ok(reply)
    }

    async fn wait<T>(
        &self,
        since: Instant,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Error> {
        match tokio::time::timeout(self.timeout.saturating_sub(since.elapsed()), step).await {
            Ok(outcome) => outcome.map_err(|error| self.explain(error)),
            Err(_) => {
                let (endpoint, seconds) = (self.endpoint.to_string(), self.timeout.as_secs());
                Err(Error::TimedOut { endpoint, seconds })
            }
        }
    }

    fn check_size(&self, bytes: usize, mebibytes: usize) -> Result<(), Error> {
        if bytes > mebibytes << 20 {
            return Err(Error::TooLarge { endpoint: self.endpoint.to_string(), mebibytes });
        }
        Ok(())
    }

    fn explain(&self, error: reqwest::Error) -> Error {
        let error = error.without_url();
        let mut root: &dyn std::error::Error = &error;
        while let Some(source) = root.source() {
            root = source;
        }
        let (endpoint, cause) = (self.endpoint.to_string(), root.to_string());
        if error.is_connect() || error.is_builder() {
            Error::Unreachable { endpoint, cause }
        } else {
            Error::Dropped { endpoint, cause }
        }
    }
}
