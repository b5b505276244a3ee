//! The entailment model of `--local`. It is handed over as a function, so that programs which
//! check no answer need not compile the check.

use agent_http::Http;
use anyhow::Result;

use crate::Flags;

/// `agent_local::Entailment::chances`, on a loaded model.
pub type Chances = Box<dyn Fn(&str, &str) -> Result<[f32; 3]> + Send + Sync>;

impl Flags {
    /// Under `--local`, loads the entailment model. It comes with the recorder of `--record`.
    pub fn entailment(&self) -> Result<Option<(Chances, Http)>> {
        self.local.is_on.then(|| Ok((load()?, self.recorder()?))).transpose()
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
