//! [`Server`]: a model on a server, in any of the three formats, and what is known of it.

use std::{fmt, sync::Arc};

use agent_http::{Endpoint, Http, Key, Pace};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::OnceCell;

use super::{
    Api,
    entry::Entry,
    json::Reading,
    limits::Limits,
    ollama,
    provider::{Defaults, Provider},
    quirk::Quirk,
};
use crate::{ModelError, Reasoning, Reply, Request};

/// The context window assumed for a provider's other models. Few models with tools have less.
const HOSTED_CONTEXT_TOKENS: u64 = 128_000;

#[derive(Clone)]
pub(super) struct Server {
    http: Http,
    pub defaults: Defaults,
    pub api: Api,
    pub base_url: String,
    pub key: Option<Key>,
    pub model: String,
    pub retries: Option<usize>,
    pub learnt: Arc<Learnt>,
}

/// What a server has shown of itself. Clones of a model share this, so each thing is learnt once.
#[derive(Default)]
pub(super) struct Learnt {
    quirks: Mutex<Vec<Quirk>>,
    pub limits: Mutex<Limits>,
    pace: Pace,
    /// Ollama's answer, once it has been asked.
    ollama_window: OnceCell<Option<u64>>,
}

impl Server {
    pub fn new(http: &Http, defaults: Defaults, key: Option<Key>) -> Self {
        let (base_url, model) = (defaults.base_url.into(), defaults.model.into());
        let (http, api, learnt) = (http.clone(), defaults.api, Arc::default());
        Self { http, defaults, api, base_url, key, model, retries: None, learnt }
    }

    /// Refuses what the server would get wrong without saying so.
    pub async fn check(&self, request: Request<'_>, prompt_tokens: u64) -> Result<(), ModelError> {
        if request.settings.seed.is_some() && !self.takes_a_seed() {
            return Err(ModelError::NoSetting { service: self.to_string(), setting: "a seed" });
        }
        if !self.is_ollama() {
            return Ok(());
        }
        let root = self.base_url.trim_end_matches("/v1");
        let ask = || ollama::window(&self.http, |path| self.endpoint_at(root, path), &self.model);
        if let Some(window) = *self.learnt.ollama_window.get_or_try_init(ask).await? {
            self.learnt.limits.lock().window = Some(window);
        }
        match self.context_tokens(request.given_window) {
            window @ Some(tokens)
                if !(Limits { window, ..Limits::default() }).takes(prompt_tokens) =>
            {
                Err(ModelError::TooLong { model: self.to_string(), tokens })
            }
            _ => Ok(()),
        }
    }

    pub fn write(&self, request: Request<'_>, quirks: &[Quirk]) -> (Endpoint, Value) {
        let mut settings = request.settings.clone();
        // At its default effort, gpt-oss can spend all of a small reply limit on thinking.
        if self.model.contains("gpt-oss") && self.api != Api::Messages {
            settings.reasoning_effort.get_or_insert("low".into());
        }
        let origin = self.endpoint().origin();
        let reader =
            (!quirks.contains(&Quirk::RefusesReasoning)).then_some((&origin, &*self.model));
        let entries = Entry::all(request.messages, reader);

        let mut body = Map::from_iter([("model".into(), self.model.as_str().into())]);
        body.extend(self.api.write(Request { settings: &settings, ..request }, &entries));
        quirks.iter().for_each(|quirk| quirk.suit(&mut body));
        body.retain(|_, value| !value.is_null());
        (quirks.iter().fold(self.endpoint(), |it, quirk| quirk.with_headers(it)), body.into())
    }

    /// Puts the reasoning with the reply's first call, or else with the reply, and marks it as
    /// this model's.
    pub fn signed(&self, (mut reply, fields): Reading) -> Reply {
        if !fields.is_empty() {
            let place =
                reply.calls.first_mut().map_or(&mut reply.reasoning, |it| &mut it.reasoning);
            let reasoning: &mut Reasoning = place.get_or_insert_default();
            reasoning.fields = fields;
            reasoning.tokens = reply.usage.map(|usage| usage.reasoning_tokens);
        }
        let with_calls = reply.calls.iter_mut().map(|call| &mut call.reasoning);
        for reasoning in with_calls.chain([&mut reply.reasoning]).flatten() {
            (reasoning.server, reasoning.model) = (self.endpoint().origin(), self.model.clone());
        }
        reply
    }

    pub fn quirks(&self) -> Vec<Quirk> {
        let known = self.provider_defaults().quirks.iter().filter(|_| self.api == Api::Chat);
        known.chain(self.learnt.quirks.lock().iter()).copied().collect()
    }

    pub fn learn(&self, quirk: Quirk) {
        let mut learnt = self.learnt.quirks.lock();
        // A request that ran at the same time may have learnt it first.
        if !learnt.contains(&quirk) {
            learnt.push(quirk);
        }
    }

    /// A provider is known by its address too, since [`Model::at`](crate::Model::at) can reach it.
    fn provider_defaults(&self) -> Defaults {
        let mut all = Provider::ALL.iter().map(|provider| provider.defaults());
        all.find(|provider| provider.base_url == self.base_url).unwrap_or(self.defaults)
    }

    fn takes_a_seed(&self) -> bool {
        // A recording is played as it was made.
        !self.http.is_live() || (self.api == Api::Chat && self.provider_defaults().takes_a_seed)
    }

    /// What the server has said wins over a larger window that was `given` or assumed.
    pub fn context_tokens(&self, given: Option<u64>) -> Option<u64> {
        let learnt = self.learnt.limits.lock().request();
        given.or_else(|| self.assumed_window()).into_iter().chain(learnt).min()
    }

    fn assumed_window(&self) -> Option<u64> {
        if self.is_ollama() {
            // Until it has been asked, nothing is sent. A script has no window.
            let has_not_said =
                self.learnt.ollama_window.get() == Some(&None) && self.http.is_live();
            let assumed = || ollama::window_from_env().unwrap_or(ollama::SMALLEST_WINDOW);
            return has_not_said.then(assumed);
        }
        let Defaults { context_tokens, model, .. } = self.provider_defaults();
        context_tokens
            .map(|it| if self.model == model { it } else { it.min(HOSTED_CONTEXT_TOKENS) })
    }

    fn is_ollama(&self) -> bool {
        self.defaults.name == "Ollama" || self.base_url.contains(":11434")
    }

    /// With a spare model there are no retries by default, since asking the spare is quicker.
    pub fn http(&self, request: Request<'_>) -> Http {
        match self.retries.or(request.has_spare.then_some(0)) {
            Some(retries) => self.http.clone().with_retries(retries),
            None => self.http.clone(),
        }
    }

    fn endpoint(&self) -> Endpoint {
        self.endpoint_at(&self.base_url, self.api.path())
    }

    fn endpoint_at(&self, base_url: &str, path: &str) -> Endpoint {
        let url = format!("{base_url}{path}");
        let endpoint = (self.api.with_headers(Endpoint::new(self.defaults.name, url)))
            .with_pace(&self.learnt.pace)
            .with_key(self.key.clone())
            .with_key_advice("No key was sent. Give the model this server's key.");
        if self.is_ollama() { endpoint.with_timeout(ollama::TIMEOUT) } else { endpoint }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.model, self.endpoint())
    }
}
