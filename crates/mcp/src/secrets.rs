//! What a server was told in confidence, and may quote back.

use std::process::Command;

use agent_tools::cut;
use reqwest::Url;

/// Anything shorter is no secret, and replacing it would damage the text around it.
const SHORTEST: usize = 8;
const MAX_SHOWN_BYTES: usize = 2_000;
const SECRET_VARIABLES: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    keys: Vec<String>,
    /// Parts of an address. They may be plain words too, so they are hidden only in errors.
    suspects: Vec<String>,
}

impl Secrets {
    pub fn of_address(url: &Url, key: Option<String>) -> Self {
        let parts = [url.as_str(), url.username(), url.password().unwrap_or_default()];
        let parts = parts.into_iter().chain(url.query()).chain(url.path().split('/'));
        let values = url.query_pairs().map(|(_, value)| value.into_owned());
        let suspects = parts.map(str::to_owned).chain(values).collect();
        Self { keys: Vec::from_iter(key), suspects }
    }

    pub fn of_command(command: &Command) -> Self {
        let keys = command.get_envs().filter_map(|(name, value)| {
            let name = name.to_str()?.to_uppercase();
            let is_secret = SECRET_VARIABLES.iter().any(|word| name.contains(word));
            value?.to_str().filter(|_| is_secret).map(str::to_owned)
        });
        Self { keys: keys.collect(), suspects: Vec::new() }
    }

    pub fn without_key(&self, text: &str) -> String {
        hide(text, &self.keys)
    }

    /// A server's words for an error: short, with no secret, and no control of the terminal.
    pub fn fit_to_show(&self, text: &str) -> String {
        let text = text.replace(|letter: char| letter.is_control() && letter != '\n', "");
        cut(&hide(&self.without_key(&text), &self.suspects), MAX_SHOWN_BYTES)
    }
}

fn hide(text: &str, secrets: &[String]) -> String {
    let secrets = secrets.iter().filter(|secret| secret.len() >= SHORTEST);
    secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
}
