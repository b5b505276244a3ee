//! One attempt at one request, over the real network.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use http_body_util::BodyExt;
use reqwest::{
    Body, Method,
    header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderName, RETRY_AFTER},
};
use serde_json::Value;

use crate::{
    Endpoint, Error, Piece, Protocol, connections::Connections, redactor::Redactor, root_cause,
    stream::Stream,
};

const MAX_REPLY_MEBIBYTES: usize = 16;
/// A stream wraps each token in some hundreds of bytes.
const MAX_STREAM_MEBIBYTES: usize = 64;

/// One request.
#[derive(Clone, Copy)]
pub(crate) struct Post<'a> {
    pub endpoint: &'a Endpoint,
    pub body: &'a Value,
    pub protocol: &'a dyn Protocol,
    /// For the whole of a plain reply, and for each silence in a stream.
    pub timeout: Duration,
}

/// What came back. A body that is not JSON is kept as a JSON string.
pub(crate) struct Response {
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: Value,
}

impl Post<'_> {
    /// `listener` takes a streamed reply's pieces as they come.
    pub async fn send(
        &self,
        network: &Connections,
        listener: impl Fn(Piece),
    ) -> Result<Response, Error> {
        let started = Instant::now();
        let response = self.deliver(network, started).await?;
        self.protocol.heed(&|name| response.headers().get(name)?.to_str().ok());
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let (status, retry_after) = (response.status().as_u16(), header(RETRY_AFTER));
        // Go by the reply's content type, since a server may ignore `stream` in the request.
        let is_stream = header(CONTENT_TYPE).is_some_and(|kind| kind.contains("event-stream"));
        let mut body = if is_stream && response.status().is_success() {
            self.read_stream(response, listener).await?
        } else {
            self.read_whole(response, started).await?
        };
        if let Some(key) = &self.endpoint.key {
            key.redact(&mut body);
        }
        Ok(Response { status, retry_after, body })
    }

    /// Sends the request, and waits for the reply's headers.
    async fn deliver(
        &self,
        network: &Connections,
        started: Instant,
    ) -> Result<reqwest::Response, Error> {
        // The body is read only once there is a connection, which tells the two time-outs apart.
        if self.body.is_null() {
            return self.wait(started, self.request(network, Method::GET)?.send()).await;
        }
        let (json, was_sent) = (self.body.to_string(), Arc::new(OnceLock::new()));
        let (request, sent) = (
            self.request(network, Method::POST)?
                .header(CONTENT_TYPE, "application/json")
                .header(CONTENT_LENGTH, json.len()),
            Arc::clone(&was_sent),
        );
        let body = Body::from(json).map_frame(move |frame| {
            sent.get_or_init(|| ());
            frame
        });
        match self.wait(started, request.body(Body::wrap(body)).send()).await {
            Err(Error::TimedOut { endpoint, seconds }) if was_sent.get().is_none() => {
                Err(Error::Unreachable { endpoint, cause: format!("no connection in {seconds} s") })
            }
            outcome => outcome,
        }
    }

    fn request(
        &self,
        network: &Connections,
        method: Method,
    ) -> Result<reqwest::RequestBuilder, Error> {
        let url = self.endpoint.url()?;
        let client = network.client(&url).map_err(|error| self.explain(error))?;
        let mut request = client.request(method, url);
        for (name, value) in &self.endpoint.headers {
            request = request.header(*name, *value);
        }
        let Some(key) = &self.endpoint.key else { return Ok(request) };
        let (name, value) = match self.endpoint.key_header {
            Some(name) => (HeaderName::from_static(name), key.header("")?),
            None => (AUTHORIZATION, key.bearer()?),
        };
        // This replaces any header that a password in the address has made.
        Ok(request.headers(HeaderMap::from_iter([(name, value)])))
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
        listener: impl Fn(Piece),
    ) -> Result<Value, Error> {
        let mut stream = Stream::new(self.protocol.assembler());
        let mut redactor = Redactor::new(self.endpoint.key.as_ref(), listener);
        let (mut size, mut end) = (0, Ok(()));
        while !stream.is_over() {
            let next = self.wait(Instant::now(), response.chunk()).await;
            let Ok(Some(bytes)) = next else {
                end = next.map(drop);
                stream.flush().into_iter().for_each(|piece| redactor.show(piece));
                break;
            };
            size += bytes.len();
            self.check_size(size, MAX_STREAM_MEBIBYTES)?;
            stream.feed(&bytes).into_iter().for_each(|piece| redactor.show(piece));
        }
        let Some(reply) = stream.finish() else {
            end?;
            let (endpoint, cause) = (self.endpoint.to_string(), "the stream ended early".into());
            return Err(Error::Dropped { endpoint, cause });
        };
        if reply["error"].is_null() {
            redactor.flush();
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

    fn explain(&self, failure: reqwest::Error) -> Error {
        let failure = failure.without_url();
        let (endpoint, cause) = (self.endpoint.to_string(), root_cause(&failure));
        if failure.is_connect() || failure.is_builder() {
            Error::Unreachable { endpoint, cause }
        } else {
            Error::Dropped { endpoint, cause }
        }
    }
}
