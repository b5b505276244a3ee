//! One attempt at one request, over the real network.

use std::{sync::OnceLock, time::Duration};

use reqwest::{Client, header::RETRY_AFTER, redirect::Policy};
use serde_json::Value;

use crate::{Endpoint, Error};

const MAX_REPLY_MEBIBYTES: usize = 16;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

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
    pub async fn send(
        &self,
        endpoint: &Endpoint,
        body: &Value,
        timeout: Duration,
    ) -> Result<Response, Error> {
        let failed = |error| explain(error, endpoint, timeout);
        let client = self.client(endpoint).map_err(failed)?;
        let mut request = client.post(endpoint.url()?).json(body).timeout(timeout);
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

        let mut response = request.send().await.map_err(failed)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_MEBIBYTES << 20 {
                return Err(Error::TooLarge {
                    endpoint: endpoint.to_string(),
                    mebibytes: MAX_REPLY_MEBIBYTES,
                });
            }
        }

        let text = String::from_utf8_lossy(&bytes);
        let mut body = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text));
        if let Some(key) = &endpoint.key {
            key.redact(&mut body);
        }
        let retry_after = response.headers().get(RETRY_AFTER);
        Ok(Response {
            status: response.status().as_u16(),
            retry_after: retry_after.and_then(|value| Some(value.to_str().ok()?.to_owned())),
            body,
        })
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

fn explain(error: reqwest::Error, endpoint: &Endpoint, timeout: Duration) -> Error {
    let error = error.without_url();
    let mut root: &dyn std::error::Error = &error;
    while let Some(source) = root.source() {
        root = source;
    }
    let (endpoint, cause) = (endpoint.to_string(), root.to_string());
    if error.is_connect() || error.is_builder() {
        Error::Unreachable { endpoint, cause }
    } else if error.is_timeout() {
        let seconds = timeout.as_secs();
        Error::TimedOut { endpoint, seconds }
    } else {
        Error::Dropped { endpoint, cause }
    }
}
