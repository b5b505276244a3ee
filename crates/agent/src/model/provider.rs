//! The providers, and their defaults. When a model is retired, this is the table to change.

use agent_http::Key;

/// A service that speaks the OpenAI chat format. [`Model::at`](crate::Model::at) reaches any other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Provider {
    /// Groq, which has a free tier.
    Groq,
    /// Google's Gemini, which has a free tier.
    Gemini,
    /// OpenAI.
    OpenAi,
    /// Ollama, on your own machine.
    Ollama,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Defaults {
    pub name: &'static str,
    /// Its name in OpenTelemetry's conventions.
    pub otel_name: &'static str,
    pub base_url: &'static str,
    pub key_variable: Option<&'static str>,
    pub model: &'static str,
    /// The request field that limits a reply, and its value. Thinking is paid from it too.
    pub reply_limit: (&'static str, u64),
}

/// For any other server. The reply limit is small, since nothing is known of its allowance.
pub(crate) const OTHER: Defaults = Defaults {
    name: "The model server",
    otel_name: "_OTHER",
    base_url: "",
    key_variable: None,
    model: "",
    reply_limit: ("max_tokens", 768),
};

impl Provider {
    /// Every provider, in the order in which [`Provider::from_env`] tries them.
    pub const ALL: &[Self] = &[Self::Groq, Self::Gemini, Self::OpenAi, Self::Ollama];

    pub(crate) fn defaults(self) -> Defaults {
        match self {
            Self::Groq => Defaults {
                name: "Groq",
                otel_name: "groq",
                base_url: "https://api.groq.com/openai/v1",
                key_variable: Some("GROQ_API_KEY"),
                model: "openai/gpt-oss-120b",
                // Groq charges the limit, not the reply, to its 8,000 free tokens a minute.
                reply_limit: ("max_completion_tokens", 768),
            },
            Self::Gemini => Defaults {
                name: "Gemini",
                otel_name: "gcp.gemini",
                base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
                key_variable: Some("GEMINI_API_KEY"),
                model: "gemini-flash-latest",
                reply_limit: ("max_tokens", 4096),
            },
            Self::OpenAi => Defaults {
                name: "OpenAI",
                otel_name: "openai",
                base_url: "https://api.openai.com/v1",
                key_variable: Some("OPENAI_API_KEY"),
                model: "gpt-5.4-mini",
                reply_limit: ("max_completion_tokens", 4096),
            },
            Self::Ollama => Defaults {
                name: "Ollama",
                otel_name: "ollama",
                base_url: "http://localhost:11434/v1",
                key_variable: None,
                // Plain `qwen3:4b` always thinks first, which takes minutes on a CPU.
                model: "qwen3:4b-instruct-2507-q4_K_M",
                reply_limit: ("max_tokens", 4096),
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
