//! The local model's two files.

use std::path::PathBuf;

use agent_hub::{Hub, Pinned};

use crate::{Event, error::Result, event::Observer};

pub(super) const TOKENIZER: Pinned = Pinned {
    repository: "Xenova/all-MiniLM-L6-v2",
    commit: "751bff37182d3f1213fa05d7196b954e230abad9",
    name: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
pub(super) const NETWORK: Pinned = Pinned {
    name: "onnx/model.onnx",
    bytes: 90_387_606,
    sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    ..TOKENIZER
};

/// The path of the file, whose hash has been checked.
pub(super) async fn fetch(file: &Pinned, observer: &Observer) -> Result<PathBuf> {
    let progress = |bytes| observer(Event::Downloading { bytes, total: file.bytes });
    Ok(Hub::from_env().fetch(file, progress).await?)
}
