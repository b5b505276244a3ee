//! The entailment model of `--local`. It is handed over as a function, so that the lessons which
//! check no answer need not compile the check.

use agent_http::Http;
use anyhow::Result;

use crate::ModelFlags;

/// `agent_local::Entailment::chances`, on a loaded model.
pub type Chances = Box<dyn Fn(&str, &str) -> Result<[f32; 3]> + Send + Sync>;

impl ModelFlags {
    /// Under `--local`, loads the entailment model. It comes with the recorder of `--record`.
    pub fn entailment(&self, http: &Http) -> Result<Option<(Chances, Http)>> {
        let recorder = self.service.local_recorder.get().unwrap_or(http);
        self.local.is_on.then(|| Ok((load()?, recorder.clone()))).transpose()
    }
}

#[cfg(feature = "local")]
fn load() -> Result<Chances> {
    let model = crate::local::entailment()?;
    Ok(Box::new(move |text, claim| Ok(model.chances(text, claim)?)))
}

#[cfg(not(feature = "local"))]
fn load() -> Result<Chances> {
    anyhow::bail!(crate::local_flags::NOT_BUILT)
}
