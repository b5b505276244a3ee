//! [`Loader`]: which model to load, and how.

use std::path::Path;

use candle_core::quantized::GgmlDType;

use crate::{
    config::Config,
    engine::Engine,
    error::{Result, cannot_load, failed},
    files::{self, DEFAULT_MODEL},
    local::Local,
    network::Network,
    template::Template,
    weights::Weights,
};

/// Which model to load, and how.
#[derive(Debug, Clone)]
pub struct Loader {
    model: String,
    precision: GgmlDType,
    context_tokens: usize,
}

impl Default for Loader {
    /// [`DEFAULT_MODEL`] with 8-bit weights, and a context of 8,192 tokens.
    fn default() -> Self {
        Self { model: DEFAULT_MODEL.into(), precision: GgmlDType::Q8_0, context_tokens: 8192 }
    }
}

impl Loader {
    /// Loads a folder, or a larger Granite 4.0 from the Hugging Face cache.
    pub fn with_model(self, name_or_folder: &str) -> Self {
        Self { model: name_or_folder.into(), ..self }
    }

    /// Keeps the weights exact, as 32-bit floats. That is slower, and takes more memory.
    pub fn unquantised(self) -> Self {
        Self { precision: GgmlDType::F32, ..self }
    }

    /// Sets the most tokens in a prompt and its reply together, up to the model's own limit.
    pub fn with_context_tokens(self, context_tokens: usize) -> Self {
        Self { context_tokens, ..self }
    }

    /// Loads the model. If it has to be downloaded, `progress` is told the bytes so far and in all.
    pub async fn load(self, progress: impl Fn(u64, u64)) -> Result<Local> {
        let (folder, name) = files::find(&self.model, progress).await?;
        tokio::task::spawn_blocking(move || self.read(&folder, &name)).await.map_err(failed)?
    }

    fn read(self, folder: &Path, name: &str) -> Result<Local> {
        let config = Config::read(folder)?;
        let context_tokens = self.context_tokens.min(config.max_position_embeddings);
        let end = config.eos_token_id;
        let network = || Network::load(config, &Weights::open(folder, self.precision)?);
        let (template, network) = rayon::join(|| Template::read(folder, end), network);
        let network = network.map_err(|cause| cannot_load(folder, cause))?;

        let about = format!("{name} (in this process, {:?})", self.precision);
        Ok(Local::new(about, template?, Engine::new(network, context_tokens), context_tokens))
    }
}
