//! Where a request goes.

use std::{fmt, time::Duration};

use reqwest::Url;

use crate::{Error, Key, Pace};

/// One address of one service.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) service: String,
    url: String,
    pub(crate) key: Option<Key>,
    pub(crate) key_header: Option<&'static str>,
    pub(crate) key_advice: Option<&'static str>,
    pub(crate) model_kind: &'static str,
    pub(crate) headers: Vec<(&'static str, &'static str)>,
    pub(crate) rate_limit_wait: Option<Duration>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) pace: Pace,
}

impl Endpoint {
    /// `service` is what messages call it, such as "Tavily".
    pub fn new(service: impl Into<String>, url: impl Into<String>) -> Self {
        Self {
            service: service.into(),
            url: url.into(),
            key: None,
            key_header: None,
            key_advice: None,
            model_kind: "chat",
            headers: Vec::new(),
            rate_limit_wait: None,
            timeout: None,
            pace: Pace::default(),
        }
    }

    /// Sends `key`, if there is one, as a bearer token.
    pub fn with_key(mut self, key: Option<Key>) -> Self {
        self.key = key;
        self
    }

    /// Sends the key in this header instead, such as `x-api-key`. The name is in lower case.
    pub fn with_key_header(mut self, name: &'static str) -> Self {
        self.key_header = Some(name);
        self
    }

    /// What to tell the user if the service asks for a key and this endpoint has none.
    pub fn with_key_advice(mut self, advice: &'static str) -> Self {
        self.key_advice = Some(advice);
        self
    }

    /// The kind of model to suggest if the service does not know the one that was named, such as
    /// `embedding`. The default is `chat`.
    pub fn with_model_kind(mut self, kind: &'static str) -> Self {
        self.model_kind = kind;
        self
    }

    /// Sends a fixed header with every request. Do not use it for a key, since it is not redacted.
    pub fn with_header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    /// How long to wait after a 429 that names no waiting time.
    pub fn with_rate_limit_wait(mut self, wait: Duration) -> Self {
        self.rate_limit_wait = Some(wait);
        self
    }

    /// Shares a rate limit with the other endpoints that are given `pace`. Clones share one already.
    pub fn with_pace(mut self, pace: &Pace) -> Self {
        self.pace = pace.clone();
        self
    }

    /// How long this service needs for a reply, unless the client sets a time-out of its own.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// The scheme, host and port, which hold no password.
    pub fn origin(&self) -> Option<String> {
        Some(self.url().ok()?.origin().ascii_serialization())
    }

    pub(crate) fn url(&self) -> Result<Url, Error> {
        let url = Url::parse(&self.url).ok();
        let service = self.service.clone();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(Error::BadAddress { service })
    }
}

/// The service and its host. The rest of an address can hold a password.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.origin() {
            Some(origin) => write!(f, "{} at {origin}", self.service),
            None => f.write_str(&self.service),
        }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Endpoint({self}, key: {:?})", self.key)
    }
}
