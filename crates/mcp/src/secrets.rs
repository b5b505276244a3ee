//! The secrets that a server was given, so that they can be hidden if it quotes them.

use std::process::Command;

use agent_tools::{cut, http::Key};
use reqwest::Url;
use serde_json::Value;

const MAX_SHOWN_BYTES: usize = 2_000;
const SECRET_VARIABLES: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    keys: Vec<Key>,
    /// Parts of an address. They may be plain words too, so they are hidden only in errors.
    suspects: Vec<Key>,
}

impl Secrets {
    pub fn of_address(url: &Url, key: Option<Key>) -> Self {
        let parts = [url.as_str(), url.username(), url.password().unwrap_or_default()];
        let parts = parts.into_iter().chain(url.query()).chain(url.path().split('/'));
        let values = url.query_pairs().map(|(_, value)| unnamed(&value));
        Self { keys: Vec::from_iter(key), suspects: parts.map(unnamed).chain(values).collect() }
    }

    pub fn of_command(command: &Command) -> Self {
        let keys = command.get_envs().filter_map(|(name, value)| {
            let name = name.to_str()?.to_uppercase();
            let is_secret = SECRET_VARIABLES.iter().any(|word| name.contains(word));
            value?.to_str().filter(|_| is_secret).map(unnamed)
        });
        Self { keys: keys.collect(), suspects: Vec::new() }
    }

    pub fn without_key(&self, text: &str) -> String {
        hide(text, &self.keys)
    }

    pub fn data_without_key(&self, mut data: Value) -> Value {
        self.keys.iter().for_each(|key| key.redact(&mut data));
        data
    }

    /// Makes a server's text safe to show in an error: short, with no secrets or control
    /// characters.
    pub fn fit_to_show(&self, text: &str) -> String {
        let text = text.replace(|letter: char| letter.is_control() && letter != '\n', "");
        cut(&hide(&self.without_key(&text), &self.suspects), MAX_SHOWN_BYTES)
    }
}

/// A secret that is shown as `[hidden]`.
fn unnamed(secret: &str) -> Key {
    Key::new("hidden", secret)
}

fn hide(text: &str, keys: &[Key]) -> String {
    keys.iter().fold(text.to_owned(), |text, key| key.hide(&text))
}
