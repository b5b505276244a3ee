//! From a model's name to the folder of its files.

use std::path::{Path, PathBuf};

use agent_hub::{Hub, Pinned};

use crate::error::{Error, Result};

/// The model that is downloaded for you.
pub const DEFAULT_MODEL: &str = "ibm-granite/granite-4.0-350m";
/// The same architecture. Those with `-h-` in their names have Mamba layers, and are not.
const LARGER_MODELS: [&str; 2] = ["ibm-granite/granite-4.0-1b", "ibm-granite/granite-4.0-micro"];

const COMMIT: &str = "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2";
#[rustfmt::skip]
const FILES: [Pinned; 4] = [
    pinned("config.json", 1_764, "089690e22b9eafadcdd385afa5b6f3ea2446674ff5398c71df23be059d7c795d"),
    pinned("chat_template.jinja", 6_418, "9524df67b77a7b25a2dfee898f75b316a157eb9d855b51e32aeac79d7c8a83ce"),
    pinned("tokenizer.json", 7_153_421, "e2bad66439538cb4d5a7580680932432ed9ece9d3b8577e675512bdf11599253"),
    pinned("model.safetensors", 704_786_224, "21bc1ccaf0eb6a8a503addd93cb7422df71129de0a641a5525e4a665813b6dfc"),
];

const fn pinned(name: &'static str, bytes: u64, sha256: &'static str) -> Pinned {
    Pinned { repository: DEFAULT_MODEL, commit: COMMIT, name, bytes, sha256 }
}

/// The model's folder, and its name with the revision where that is known.
pub(crate) async fn find(name: &str, progress: impl Fn(u64, u64)) -> Result<(PathBuf, String)> {
    let hub = Hub::from_env();
    let folder = if Path::new(name).is_dir() {
        return Ok((name.into(), name.into()));
    } else if is_short_for(name, DEFAULT_MODEL) {
        fetch(&hub, &FILES, progress).await?
    } else if let Some(larger) = LARGER_MODELS.iter().find(|it| is_short_for(name, it)) {
        hub.downloaded(larger).ok_or(Error::NotDownloaded(larger.to_string()))?
    } else {
        let known = format!("{DEFAULT_MODEL}, {}", LARGER_MODELS.join(", "));
        return Err(Error::UnknownModel { name: name.into(), known });
    };
    let commit = folder.file_name().unwrap_or_default().to_string_lossy();
    let about = format!("{name} at {commit:.12}");
    Ok((folder, about))
}

/// The folder of one model's `files`, which are downloaded if they have to be.
pub(crate) async fn fetch(
    hub: &Hub,
    files: &[Pinned],
    progress: impl Fn(u64, u64),
) -> Result<PathBuf> {
    let (mut done, total) = (0, files.iter().map(|file| file.bytes).sum());
    for file in files {
        hub.fetch(file, |bytes| progress(done + bytes, total)).await?;
        done += file.bytes;
    }
    Ok(hub.folder(files[0].repository, files[0].commit))
}

/// A name may leave out its publisher.
fn is_short_for(name: &str, repository: &str) -> bool {
    name == repository || repository.strip_prefix("ibm-granite/") == Some(name)
}
