//! `--local`: a small model in this process. It is compiled only with the `local` feature.

use std::sync::OnceLock;

use agent_local::{Entailment, Error, Loader, Local};
use anyhow::Result;
use tokio::{runtime::Handle, task::block_in_place};

use crate::{add_advice, download_bar, note};

/// The model, loaded on first use. Every agent of a run shares the model and its prompt cache.
pub fn shared(name: Option<&str>, is_exact: bool) -> Result<Local> {
    static LOADED: OnceLock<Local> = OnceLock::new();
    if let Some(local) = LOADED.get() {
        return Ok(local.clone());
    }
    let local = load(name, is_exact)?;
    Ok(LOADED.get_or_init(|| local).clone())
}

/// Loads before the run begins, so that a download does not count against its time.
fn load(name: Option<&str>, is_exact: bool) -> Result<Local> {
    let loader = Loader::default().with_model(name.unwrap_or(agent_local::DEFAULT_MODEL));
    let loader = if is_exact { loader.unquantised() } else { loader };
    let local = wait_for(loader.load(download_bar(agent_local::DEFAULT_MODEL)));
    if let Err(error @ Error::UnknownModel { .. }) = &local {
        add_advice(error, "--model takes that name, or a folder.");
    }
    let local = local?;
    note!(
        "Model: {local}\nIt is a small model that is often wrong. A free key gives a far better \
         one: get it at console.groq.com/keys, and put it in .env as GROQ_API_KEY."
    );
    Ok(local)
}

pub fn entailment() -> Result<Entailment> {
    let model = wait_for(Entailment::load(download_bar(Entailment::MODEL)))?;
    note!("Judge: {} (in this process)", Entailment::MODEL);
    Ok(model)
}

fn wait_for<T>(loading: impl Future<Output = T>) -> T {
    block_in_place(|| Handle::current().block_on(loading))
}
