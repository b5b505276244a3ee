//! The flags that choose a model.

use agent_loop::{Model, Provider};
use agent_tools::http::Http;
use anyhow::Result;

use crate::stand_in;

#[derive(clap::Args)]
pub struct ModelFlags {
    /// Use the first provider whose key is in the environment, or else Ollama
    #[arg(long, global = true)]
    live: bool,
    /// Use this server instead. It is sent no key
    #[arg(long, global = true, value_name = "URL", requires = "live")]
    base_url: Option<String>,
    /// Use a small model in this process. Build with `--features local`
    #[arg(long, global = true, conflicts_with = "live")]
    local: bool,
}

impl ModelFlags {
    pub async fn model(&self) -> Result<Model> {
        let model = match &self.base_url {
            Some(url) => Model::at(&Http::live(), url, "default"),
            None if self.live => Model::new(&Http::live(), Provider::from_env()),
            None if self.local => local().await?,
            None => {
                eprintln!("A few rules stand in for the model. README.md says how to get one.");
                return Ok(stand_in::model());
            }
        };
        eprintln!("Model: {model}");
        Ok(model)
    }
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
