//! The back end for a model on a server, in any of the three formats.

use std::{fmt, sync::Arc, time::Duration};

use agent_http::{Endpoint, Http, Key, Refusal, RefusalKind, setting};
use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::{
    Api,
    api::Reading,
    chat,
    entry::Entry,
    exchange::Exchange,
    json::text_of,
    provider::{Defaults, Provider},
    quirk::Quirk,
};
use crate::{Backend, Finish, ModelError, Notice, Reasoning, Reply, Request};

/// On a CPU, loading a model and reading a long prompt take minutes.
const OLLAMA_TIMEOUT: Duration = Duration::from_secs(600);
const OLLAMA_CONTEXT_TOKENS: u64 = 4096;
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
    /// The quirks that its refusals have shown. Clones share the list, so each is learnt once.
    pub learnt: Arc<Mutex<Vec<Quirk>>>,
}

#[async_trait::async_trait]
impl Backend for Server {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        if request.settings.seed.is_some() && !self.takes_a_seed() {
            return Err(ModelError::NoSetting { service: self.to_string(), setting: "a seed" });
        }
        let (http, endpoint) = (self.http(request), self.endpoint());
        let (mut quirks, mut notices) = (self.quirks(), Vec::new());
        let reply = loop {
            let body = self.body(request, &quirks);
            let refusal = match http.post_with(&endpoint, &body, &Exchange(self.api, request)).await
            {
                Ok(reply) => {
                    let unexpected = || ModelError::unexpected(&endpoint, "a model's reply");
                    break self.signed(Api::read(&reply, request).ok_or_else(unexpected)?);
                }
                Err(ModelError::Refused(refusal)) => refusal,
                Err(error) => return Err(error),
            };
            let quirk = Quirk::shown_by(&refusal, self.api, &quirks);
            quirk.into_iter().filter(|quirk| quirk.lasts()).for_each(|quirk| self.learn(quirk));
            if let Some(reply) = the_models_doing(&refusal) {
                break reply;
            }
            let Some(quirk) = quirk else { return Err(ModelError::Refused(refusal)) };
            quirks.push(quirk);
            match quirk {
                Quirk::RefusesToolChoice => notices.push(Notice::ToolChoiceRefused),
                Quirk::RefusesReasoning => notices.push(Notice::ReasoningRefused),
                _ => {}
            }
        };
        Ok(Reply { notices, ..reply })
    }
}

/// Turns a refusal into a reply if the model caused it, by a bad call or by reaching its limit.
fn the_models_doing(refusal: &Refusal) -> Option<Reply> {
    let finish = match refusal.kind {
        RefusalKind::ToolCall => Finish::BadCall(refusal.message.clone()),
        RefusalKind::CutOff => Finish::CutOff,
        _ => return None,
    };
    let attempt = text_of(&refusal.body["error"]["failed_generation"]);
    Some(Reply { finish, usage: chat::read_usage(&refusal.body["usage"]), ..Reply::text(attempt) })
}

impl Server {
    pub fn new(http: &Http, defaults: Defaults, key: Option<Key>) -> Self {
        let (base_url, model) = (defaults.base_url.into(), defaults.model.into());
        let (http, api, learnt) = (http.clone(), defaults.api, Arc::default());
        Self { http, defaults, api, base_url, key, model, retries: None, learnt }
    }

    fn body(&self, request: Request<'_>, quirks: &[Quirk]) -> Value {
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
        body.into()
    }

    /// Puts the reasoning with the reply's first call, or else with the reply, and marks it as
    /// this model's.
    fn signed(&self, (mut reply, fields): Reading) -> Reply {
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

    fn quirks(&self) -> Vec<Quirk> {
        let known = self.provider_defaults().quirks.iter().filter(|_| self.api == Api::Chat);
        known.chain(self.learnt.lock().iter()).copied().collect()
    }

    fn learn(&self, quirk: Quirk) {
        let mut learnt = self.learnt.lock();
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

    /// Ollama does not report its context window, so use `OLLAMA_CONTEXT_LENGTH` or Ollama's
    /// default.
    pub fn context_tokens(&self) -> Option<u64> {
        if self.is_ollama() {
            let set = setting("OLLAMA_CONTEXT_LENGTH").and_then(|tokens| tokens.parse().ok());
            return set.or(Some(OLLAMA_CONTEXT_TOKENS));
        }
        let Defaults { context_tokens, model, .. } = self.provider_defaults();
        context_tokens
            .map(|it| if self.model == model { it } else { it.min(HOSTED_CONTEXT_TOKENS) })
    }

    fn is_ollama(&self) -> bool {
        self.defaults.name == "Ollama" || self.base_url.contains(":11434")
    }

    /// With a spare model there are no retries by default, since asking the spare is quicker.
    fn http(&self, request: Request<'_>) -> Http {
        match self.retries.or(request.has_spare.then_some(0)) {
            Some(retries) => self.http.clone().with_retries(retries),
            None => self.http.clone(),
        }
    }

    fn endpoint(&self) -> Endpoint {
        let url = format!("{}{}", self.base_url, self.api.path());
        let endpoint = (self.api.with_headers(Endpoint::new(self.defaults.name, url)))
            .with_key(self.key.clone())
            .with_key_advice("No key was sent. Give the model this server's key.");
        if self.is_ollama() { endpoint.with_timeout(OLLAMA_TIMEOUT) } else { endpoint }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.model, self.endpoint())
    }
}
