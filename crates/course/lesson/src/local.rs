//! `--local`: a small model in this process. It is compiled only with the `local` feature.

use std::sync::OnceLock;

use agent_local::{Loader, Local};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use tokio::{runtime::Handle, task::block_in_place};

use crate::note;

/// The model, loaded on first use. Every agent of a run shares it, and what it has read.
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
    let download = OnceLock::new();
    let loading = loader.load(|bytes, total| {
        let bar = download.get_or_init(|| download_bar(total));
        bar.set_position(bytes);
        if bytes >= total {
            bar.finish_and_clear();
        }
    });
    let local = block_in_place(|| Handle::current().block_on(loading))?;
    note!(
        "Model: {local}\nIt is a small model that is often wrong. A free key gives a far better \
         one: `cargo xtask doctor` says where to get it."
    );
    Ok(local)
}

fn download_bar(total: u64) -> ProgressBar {
    note!(
        "Downloading {} ({} MB) into the Hugging Face cache. This happens once.",
        agent_local::DEFAULT_MODEL,
        total.div_ceil(1_000_000)
    );
    let style = ProgressStyle::with_template("{bar:40} {percent}%, {eta} left");
    ProgressBar::new(total).with_style(style.expect("the template is valid"))
}
