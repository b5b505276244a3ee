//! An API key, and keeping it out of whatever is shown or saved.

use std::fmt;

use reqwest::header::HeaderValue;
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

    /// The value of the `Authorization` header.
    pub fn bearer(&self) -> Result<HeaderValue, Error> {
        self.header("Bearer ")
    }

    pub(crate) fn header(&self, prefix: &str) -> Result<HeaderValue, Error> {
        let header = HeaderValue::try_from(format!("{prefix}{}", self.secret)).ok();
        let header = header.filter(|_| self.secret.bytes().all(|byte| byte.is_ascii_graphic()));
        let mut header = header.ok_or(Error::BadKey { variable: self.variable })?;
        header.set_sensitive(true);
        Ok(header)
    }

    /// Takes the key out of a reply: some services quote the key that they refuse.
    pub fn redact(&self, reply: &mut Value) {
        match reply {
            Value::String(text) => *text = self.hide(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.redact(field));
                let named = std::mem::take(fields).into_iter();
                *fields = named.map(|(name, field)| (self.hide(&name), field)).collect();
            }
            _ => {}
        }
    }

    /// Removes and returns the part of streamed `text` that is safe to show. An ending that could
    /// be the start of the key stays in `text` until the next piece arrives.
    pub(crate) fn take_safe(&self, text: &mut String) -> String {
        let mut safe = self.hide(text);
        let mut starts = safe.char_indices().map(|(start, _)| start);
        let doubtful = starts.find(|&start| self.secret.starts_with(&safe[start..]));
        *text = safe.split_off(doubtful.unwrap_or(safe.len()));
        safe
    }

    /// `text`, with the name of the key's variable wherever the key was.
    pub fn hide(&self, text: &str) -> String {
        // A placeholder such as "none" is no secret, and replacing it would damage the reply.
        if self.secret.len() < 8 {
            return text.to_owned();
        }
        text.replace(&self.secret, &format!("{self:?}"))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.variable)
    }
}
