//! The flags that choose a model and a budget.

use std::{ops::Deref, sync::Once};

use agent_http::{Http, Key, setting};
use agent_loop::{Agent, Api, Budget, Event, Model, Provider, Usage};
use anyhow::{Context, Result, bail};

use crate::{
    ServiceFlags,
    budget_flags::{BudgetFlags, positive},
    local_flags::LocalFlags,
    note, play, print,
    settings_flags::SettingsFlags,
    trace,
};

/// A turn's time limit for the local model, and for Ollama, which may run on a CPU too.
const CPU_SECONDS: u64 = 1_800;
/// The same for a person who plays the model.
const PLAY_SECONDS: u64 = 86_400;

/// The flags of a program that has a model. They include the [`ServiceFlags`].
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct Flags {
    /// groq, gemini, openai, anthropic or ollama [default: the first whose key is set, else ollama]
    #[arg(long)]
    pub provider: Option<Provider>,
    /// The model's name, or with --local its folder [default: the provider's]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Another server. It is sent a key only if --key-variable or --provider names one
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// The server's API format: chat, responses or messages [default: the provider's, or chat for
    /// --base-url]
    #[arg(long, value_parser = api, conflicts_with = "local")]
    api: Option<Api>,
    /// The variable that holds the key for --base-url, such as OPENROUTER_API_KEY
    #[arg(long, value_name = "NAME", requires = "base_url")]
    key_variable: Option<String>,
    #[command(flatten)]
    settings: SettingsFlags,
    #[command(flatten)]
    budget: BudgetFlags,
    /// The most tokens in one reply, thinking included [default: 16384, or what the service has room for]
    #[arg(long, value_name = "N", value_parser = positive::<u64>())]
    max_reply_tokens: Option<u64>,
    /// Print the outcome as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    service: ServiceFlags,
    // These must come after `service`, which reads them too: parsing a flag uses it up.
    #[command(flatten, next_help_heading = "Model")]
    pub(crate) local: LocalFlags,
    /// Take the model's part: read what it would read, and reply for it
    #[arg(long, conflicts_with_all = ["local", "provider", "model", "base_url", "record", "replay"])]
    pub play: bool,
}

impl Deref for Flags {
    type Target = ServiceFlags;

    fn deref(&self) -> &ServiceFlags {
        &self.service
    }
}

impl Flags {
    /// Gives `agent` the chosen budget, and traces it under `--trace`.
    pub fn apply(&self, agent: Agent) -> Agent {
        agent.with_budget(self.budget()).with_observer(self.observer())
    }

    /// What `--trace` and `--stream` show of a run, its warnings, and its cost under `--price`.
    pub fn observer(&self) -> impl Fn(Event<'_>) + Send + Sync + use<> {
        let (is_traced, warning) = (self.trace, Once::new());
        move |event| match event {
            Event::Text(text) => print::piece_of_note(text),
            Event::Trimmed { turns_left_out, results_shortened } => warning.call_once(|| {
                note!(
                    "The conversation does not fit in one request. Old turns left out: \
                     {turns_left_out}. Results shortened: {results_shortened}."
                );
            }),
            Event::Notice(notice) => note!("{notice}"),
            Event::Stopped(run) => {
                if is_traced {
                    trace::agent(event);
                }
                print::end_line();
                let Usage { cost, estimated, .. } = run.this_turn().usage;
                let doubt = if estimated { ", from an estimate of the tokens" } else { "" };
                cost.iter().for_each(|cost| note!("Cost at your --price: {cost:.6}{doubt}"));
            }
            _ if is_traced => trace::agent(event),
            _ => print::end_line(),
        }
    }

    /// The model that the flags choose. With no such flag, `script` stands in for one.
    ///
    /// Where the script has no reply, or is `None`, a person at a terminal is offered its part.
    pub fn model<'a>(&self, script: impl Into<Option<&'a str>>) -> Result<Model> {
        let model = if self.play {
            Model::from_backend(play::Player)
        } else if self.local.is_on {
            self.local.model(self.model.as_deref(), &self.recorder()?, &self.settings)?
        } else if self.is_built_in() {
            let http = script.into().map_or_else(|| self.http(), |script| self.http_or(script))?;
            self.on_a_server(&http)?.wrap(play::Offer)
        } else {
            self.on_a_server(&self.http()?)?
        };
        let mut model = self.settings.apply(model);
        if let Some(tokens) = self.max_reply_tokens {
            model = model.with_reply_tokens(tokens);
        }
        if let Some((sent, written)) = self.budget.price {
            model = model.with_price(sent, written);
        }
        Ok(model)
    }

    /// A real run prints which model it is.
    fn on_a_server(&self, http: &Http) -> Result<Model> {
        let provider = self.provider.unwrap_or_else(Provider::from_env);
        let mut model = match (&self.base_url, self.provider) {
            // A server with one model, such as llama.cpp, takes any name.
            (Some(url), None) => Model::at(http, url, "default"),
            // Most servers that take a key in OPENAI_API_KEY speak only the chat format.
            (Some(url), Some(Provider::OpenAi)) => {
                Model::new(http, provider).with_api(Api::Chat).with_base_url(url)
            }
            (Some(url), Some(_)) => Model::new(http, provider).with_base_url(url),
            (None, _) => Model::new(http, provider),
        };
        if let Some(name) = &self.model {
            model = model.with_name(name);
        }
        if let Some(api) = self.api {
            model = model.with_api(api);
        }
        if let Some(variable) = self.key_variable.as_deref().filter(|_| http.is_live()) {
            model = model.with_key(key_in(variable)?);
        }
        if http.is_live() {
            if let Some(variable) = self.provider.and_then(Provider::key_variable)
                && self.key_variable.is_none()
                && setting(variable).is_none()
            {
                bail!(
                    "{variable} is not set. Put it in .env. In the course, \
                     `cargo xtask doctor` says where to get one."
                );
            }
            if self.provider.is_none() && self.base_url.is_none() && provider == Provider::Ollama {
                note!("No provider's key is set. For a free one, see console.groq.com/keys.");
            }
            note!("Model: {model}");
        }
        Ok(model)
    }

    /// The chosen budget.
    pub fn budget(&self) -> Budget {
        let is_ollama = match (&self.base_url, self.provider) {
            (Some(url), None) => url.contains(":11434"),
            (_, provider) => provider.unwrap_or_else(Provider::from_env) == Provider::Ollama,
        };
        let usual = if self.play || (self.is_built_in() && play::has_terminal()) {
            PLAY_SECONDS
        } else if is_ollama || self.local.is_on {
            CPU_SECONDS
        } else {
            Budget::default().time.as_secs()
        };
        self.budget.budget(usual)
    }
}

fn key_in(variable: &str) -> Result<Key> {
    // Do not quote the value: it may be the key itself, pasted in place of its variable's name.
    let unset = "the variable that --key-variable names is not set. \
        Put NAME=key in .env, and give only the NAME here.";
    // `.env` puts names in capitals.
    let names = [variable.to_owned(), variable.to_uppercase()];
    let name = names.into_iter().find(|name| setting(name).is_some()).context(unset)?;
    Key::from_env(name.leak()).context(unset)
}

fn api(name: &str) -> Result<Api, &'static str> {
    match &*name.to_lowercase() {
        "chat" => Ok(Api::Chat),
        "responses" => Ok(Api::Responses),
        "messages" => Ok(Api::Messages),
        _ => Err("choose chat, responses or messages"),
    }
}
