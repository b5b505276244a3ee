//! The providers, and their defaults. When a model is retired, this is the table to change.

use agent_http::Key;

use super::{
    Api,
    quirk::{NEW_REPLY_LIMIT, Quirk},
};

/// A service that has models. [`Model::at`](crate::Model::at) reaches any other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Provider {
    /// Groq, which has a free tier.
    Groq,
    /// Google's Gemini, which has a free tier.
    Gemini,
    /// OpenAI, through its Responses API.
    OpenAi,
    /// Anthropic, through its Messages API.
    Anthropic,
    /// Ollama, on your own machine.
    Ollama,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Defaults {
    pub name: &'static str,
    /// Its name in OpenTelemetry's conventions.
    pub otel_name: &'static str,
    pub base_url: &'static str,
    pub key_variable: Option<&'static str>,
    pub model: &'static str,
    pub api: Api,
    /// The context window of `model`.
    pub context_tokens: Option<u64>,
    pub takes_a_seed: bool,
    /// How it departs from the chat format.
    pub quirks: &'static [Quirk],
}

/// For any other server.
pub(super) const OTHER: Defaults = Defaults {
    name: "The model server",
    otel_name: "_OTHER",
    base_url: "",
    key_variable: None,
    model: "",
    api: Api::Chat,
    context_tokens: None,
    takes_a_seed: true,
    quirks: &[],
};

impl Provider {
    /// Every provider, in the order in which [`Provider::from_env`] tries them.
    pub const ALL: &[Self] =
        &[Self::Groq, Self::Gemini, Self::OpenAi, Self::Anthropic, Self::Ollama];

    pub(super) fn defaults(self) -> Defaults {
        match self {
            Self::Groq => Defaults {
                name: "Groq",
                otel_name: "groq",
                base_url: "https://api.groq.com/openai/v1",
                key_variable: Some("GROQ_API_KEY"),
                model: "openai/gpt-oss-120b",
                context_tokens: Some(131_072),
                quirks: &[NEW_REPLY_LIMIT, Quirk::ChecksNulls],
                ..OTHER
            },
            Self::Gemini => Defaults {
                name: "Gemini",
                otel_name: "gcp.gemini",
                base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
                key_variable: Some("GEMINI_API_KEY"),
                // Its free tier allows 500 requests a day. Plain Flash's allows 20.
                model: "gemini-3.5-flash-lite",
                context_tokens: Some(1_048_576),
                takes_a_seed: false,
                quirks: &[Quirk::WantsSignatures],
                ..OTHER
            },
            Self::OpenAi => Defaults {
                name: "OpenAI",
                otel_name: "openai",
                base_url: "https://api.openai.com/v1",
                key_variable: Some("OPENAI_API_KEY"),
                model: "gpt-5.4-mini",
                api: Api::Responses,
                // The context window is 400,000 tokens, of which a request may use this many.
                context_tokens: Some(272_000),
                quirks: &[NEW_REPLY_LIMIT],
                ..OTHER
            },
            Self::Anthropic => Defaults {
                name: "Anthropic",
                otel_name: "anthropic",
                base_url: "https://api.anthropic.com/v1",
                key_variable: Some("ANTHROPIC_API_KEY"),
                model: "claude-haiku-5-5",
                api: Api::Messages,
                context_tokens: Some(1_000_000),
                ..OTHER
            },
            Self::Ollama => Defaults {
                name: "Ollama",
                otel_name: "ollama",
                base_url: "http://localhost:11434/v1",
                key_variable: None,
                // Plain `qwen3:4b` always thinks first, which takes minutes on a CPU.
                model: "qwen3:4b-instruct-2507-q4_K_M",
                ..OTHER
            },
        }
    }

    /// The first provider whose key is in the environment, or else Ollama.
    pub fn from_env() -> Self {
        let mut all = Self::ALL.iter().copied();
        all.find(|provider| provider.key().is_some()).unwrap_or(Self::Ollama)
    }

    /// The provider's name, such as `Groq`.
    pub fn name(self) -> &'static str {
        self.defaults().name
    }

    /// The variable that holds its key. Ollama needs none.
    pub fn key_variable(self) -> Option<&'static str> {
        self.defaults().key_variable
    }

    pub(crate) fn key(self) -> Option<Key> {
        Key::from_env(self.key_variable()?)
    }
}

/// Reads a provider's name, in any letter case.
impl std::str::FromStr for Provider {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().find(|provider| provider.name().eq_ignore_ascii_case(name));
        found.copied().ok_or("choose groq, gemini, openai, anthropic or ollama")
    }
}
