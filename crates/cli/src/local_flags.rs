//! The flags of the local model. They are there in every build, so that `--help` is the same.

use agent_http::Http;
use agent_loop::Model;
use anyhow::Result;

use crate::settings_flags::SettingsFlags;

#[cfg(not(feature = "local"))]
pub(crate) const NOT_BUILT: &str = "this program was built without the local model. Start a lesson \
    with `cargo xtask run`, or install it with `--features agent-cli/local`. In a project from \
    `cargo xtask new`, add `--features local`.";

#[derive(Debug, clap::Args)]
pub(crate) struct LocalFlags {
    /// Run a small real model on this machine, with no key. The first run downloads 712 MB
    #[arg(id = "local", long = "local", group = "real", conflicts_with_all = ["provider", "base_url", "replay"])]
    pub is_on: bool,
    /// Do not quantise the local model's weights. This is more exact, and slower
    #[arg(long, requires = "local")]
    unquantised: bool,
}

impl LocalFlags {
    /// The model `name`, or the default one. `recorder` records its replies.
    #[cfg(feature = "local")]
    pub fn model(
        &self,
        name: Option<&str>,
        recorder: &Http,
        settings: &SettingsFlags,
    ) -> Result<Model> {
        /// A small model can repeat itself for ever. This many tokens take about a minute.
        const REPLY_TOKENS: u64 = 1024;

        let local = crate::local::shared(name, self.unquantised)?;
        let seed = settings.seed.map_or(String::new(), |seed| format!(", seed {seed}"));
        let about = format!("{local}, temperature {}{seed}", settings.temperature.unwrap_or(0.0));
        let model = Model::from_backend(local).with_reply_tokens(REPLY_TOKENS);
        Ok(model.recorded_by(&recorder.clone().with_about(about)))
    }

    #[cfg(not(feature = "local"))]
    pub fn model(&self, _: Option<&str>, _: &Http, _: &SettingsFlags) -> Result<Model> {
        anyhow::bail!(NOT_BUILT)
    }
}
