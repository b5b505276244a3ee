//! Where a request goes, and the key that it carries.

use std::{fmt, net::IpAddr, time::Duration};

use reqwest::Url;
use serde_json::Value;

use crate::Error;

/// The value of an environment variable, unless it is unset or blank.
pub fn setting(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// An API key. It prints as the name of its variable, never as its value.
///
/// ```
/// let key = agent_http::Key::new("GROQ_API_KEY", "not-a-real-key");
/// assert_eq!(format!("{key:?}"), "[GROQ_API_KEY]");
/// ```
#[derive(Clone)]
pub struct Key {
    pub(crate) variable: &'static str,
    pub(crate) secret: String,
}

impl Key {
    /// A key, with the variable that an error should tell the user to fix.
    pub fn new(variable: &'static str, secret: impl Into<String>) -> Self {
        let secret = secret.into();
        Self { variable, secret }
    }

    /// The key in `variable`, if there is one.
    pub fn from_env(variable: &'static str) -> Option<Self> {
        setting(variable).map(|secret| Self::new(variable, secret))
    }

    /// Whether the key starts with `prefix`, which tells some services' keys apart.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.secret.starts_with(prefix)
    }

    /// Takes the key out of a reply: some services quote the key that they refuse.
    pub(crate) fn redact(&self, reply: &mut Value) {
        // A placeholder such as "none" is no secret, and replacing it would damage the reply.
        if self.secret.len() < 8 {
            return;
        }
        match reply {
            Value::String(text) => *text = text.replace(&self.secret, &format!("{self:?}")),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact(field)),
            _ => {}
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.variable)
    }
}

/// One address of one service.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) service: String,
    url: String,
    pub(crate) key: Option<Key>,
    pub(crate) key_advice: Option<&'static str>,
    pub(crate) headers: Vec<(&'static str, &'static str)>,
    pub(crate) rate_limit_wait: Option<Duration>,
}

impl Endpoint {
    /// `service` is what messages call it, such as "Tavily".
    pub fn new(service: impl Into<String>, url: impl Into<String>) -> Self {
        Self {
            service: service.into(),
            url: url.into(),
            key: None,
            key_advice: None,
            headers: Vec::new(),
            rate_limit_wait: None,
        }
    }

    /// Sends `key`, if there is one, as a bearer token.
    pub fn with_key(mut self, key: Option<Key>) -> Self {
        self.key = key;
        self
    }

    /// What to tell the user if the service asks for a key and this endpoint has none.
    pub fn with_key_advice(mut self, advice: &'static str) -> Self {
        self.key_advice = Some(advice);
        self
    }

    /// Sends a fixed header with every request.
    pub fn with_header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    /// How long to wait after a 429 that does not say.
    pub fn with_rate_limit_wait(mut self, wait: Duration) -> Self {
        self.rate_limit_wait = Some(wait);
        self
    }

    pub(crate) fn url(&self) -> Result<Url, Error> {
        let url = Url::parse(&self.url).ok();
        let service = self.service.clone();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(Error::BadAddress { service })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let Ok(url) = self.url() else { return false };
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

/// The service and its host. The rest of an address can hold a password.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.url() {
            Ok(url) => write!(f, "{} at {}", self.service, url.origin().ascii_serialization()),
            Err(_) => f.write_str(&self.service),
        }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Endpoint({self}, key: {:?})", self.key)
    }
}
