//! One attempt at one request, over the real network.

use std::time::{Duration, Instant};

use http::{
    Request,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER},
};
use serde_json::Value;

use crate::{
    Endpoint, Error,
    chunks::Chunks,
    connections::{self, Connections, Failure},
};

const MAX_REPLY_MEBIBYTES: usize = 16;
/// A stream wraps each token in some hundreds of bytes.
const MAX_STREAM_MEBIBYTES: usize = 64;

/// Takes a streamed reply's text as it comes.
pub(crate) type Listener<'a> = &'a (dyn Fn(&str) + Send + Sync);

/// What came back. A body that is not JSON is kept as a JSON string.
pub(crate) struct Response {
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: Value,
}

#[derive(Default)]
pub(crate) struct Network(Connections);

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
        let response = attempt.wait(started, self.0.post(endpoint.url()?, attempt.request(body)?));
        let response = response.await?;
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
}

struct Attempt<'a> {
    endpoint: &'a Endpoint,
    timeout: Duration,
}

impl Attempt<'_> {
    fn request(&self, body: &Value) -> Result<Request<reqwest::Body>, Error> {
        let mut request = Request::post(self.endpoint.url()?.as_str())
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "*/*");
        for (name, value) in &self.endpoint.headers {
            request = request.header(*name, *value);
        }
        if let Some(key) = &self.endpoint.key {
            request = request.header(AUTHORIZATION, key.bearer()?);
        }
        request.body(body.to_string().into()).map_err(|error| self.explain(error.into()))
    }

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
        step: impl Future<Output = Result<T, impl Into<Failure>>>,
    ) -> Result<T, Error> {
        match tokio::time::timeout(self.timeout.saturating_sub(since.elapsed()), step).await {
            Ok(outcome) => outcome.map_err(|error| self.explain(error.into())),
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

    /// Only the root cause is kept, which names no address: that may hold a password.
    fn explain(&self, failure: Failure) -> Error {
        let mut root: &dyn std::error::Error = &*failure;
        while let Some(source) = root.source() {
            root = source;
        }
        let (endpoint, cause) = (self.endpoint.to_string(), root.to_string());
        if connections::was_never_sent(&failure) {
            Error::Unreachable { endpoint, cause }
        } else {
            Error::Dropped { endpoint, cause }
        }
    }
}
