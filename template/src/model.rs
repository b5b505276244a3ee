//! The flags that choose a model, and show what it does.

use agent_loop::{Api, Event, Model, Provider};
use agent_tools::{http::Http, printable};
use anyhow::Result;

use crate::stand_in;

#[derive(clap::Args)]
pub struct ModelFlags {
    /// Use a real model. Nothing is sent or spent without this
    #[arg(long, global = true)]
    live: bool,
    /// groq, gemini, openai, anthropic or ollama [default: the first whose key is set, else ollama]
    #[arg(long, global = true, requires = "live")]
    provider: Option<Provider>,
    /// The model's name [default: the provider's]
    #[arg(long, global = true, value_name = "NAME", requires = "live")]
    model: Option<String>,
    /// Use this server instead. It is sent a key only if --provider names one
    #[arg(long, global = true, value_name = "URL", requires = "live")]
    base_url: Option<String>,
    /// Use a small model in this process. Build with `--features local`
    #[arg(long, global = true, conflicts_with = "live")]
    local: bool,
    /// Show each request, call and result
    #[arg(long, global = true)]
    pub trace: bool,
}

impl ModelFlags {
    pub async fn model(&self) -> Result<Model> {
        let mut model = match (&self.base_url, self.provider) {
            // A server with one model, such as llama.cpp, needs no name.
            (Some(url), None) => Model::at(&Http::live(), url, ""),
            // Most other servers that take OpenAI's key speak only the chat format.
            (Some(url), Some(Provider::OpenAi)) => {
                Model::new(&Http::live(), Provider::OpenAi).with_api(Api::Chat).with_base_url(url)
            }
            (Some(url), Some(provider)) => Model::new(&Http::live(), provider).with_base_url(url),
            (None, provider) if self.live => {
                Model::new(&Http::live(), provider.unwrap_or_else(Provider::from_env))
            }
            _ if self.local => local().await?,
            _ => {
                eprintln!("A few rules stand in for the model. README.md says how to get one.");
                return Ok(stand_in::model());
            }
        };
        if let Some(name) = &self.model {
            model = model.with_name(name);
        }
        eprintln!("Model: {model}");
        Ok(model)
    }
}

/// The observer for `--trace`.
pub fn trace(event: Event<'_>) {
    let line = match event {
        Event::Asking { step, messages, .. } => format!("Step {step}: {} messages", messages.len()),
        Event::Replied { text, usage, .. } => format!("  reply: {text:?}, for {usage}"),
        Event::Calling(call) => format!("  call: {} {}", call.name, call.arguments),
        Event::Called(called) => format!("  result: {}", called.text()),
        _ => return,
    };
    eprintln!("{}", printable(&line));
}

#[cfg(feature = "local")]
async fn local() -> Result<Model> {
    let progress = |bytes, total| eprint!("Downloading: {bytes} of {total} bytes\r");
    let local = agent_local::Loader::default().load(progress).await?;
    Ok(Model::from_backend(local).with_reply_tokens(1024))
}

#[cfg(not(feature = "local"))]
async fn local() -> Result<Model> {
    anyhow::bail!("the local model is not built in. Use `cargo run --features local -- --local`.")
}
