//! Fetches the local model's two files into the Hugging Face cache, once.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use agent_http::setting;
use sha2::{Digest, Sha256};

use crate::{Error, Event, error::Result, library::Observer, load::hex};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const COMMIT: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

pub(super) const TOKENIZER: ModelFile = ModelFile {
    name: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
pub(super) const NETWORK: ModelFile = ModelFile {
    name: "onnx/model.onnx",
    bytes: 90_387_606,
    sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
};

pub(super) struct ModelFile {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

impl ModelFile {
    /// The path of the file, whose hash has been checked.
    pub(super) async fn fetch(&self, observer: &Observer) -> Result<PathBuf> {
        let repository = format!("models--{}", REPOSITORY.replace('/', "--"));
        let path = cache().join(repository).join("snapshots").join(COMMIT).join(self.name);
        if !path.exists() {
            let downloaded = self.download(&path, observer).await;
            downloaded
                .map_err(|cause| Error::Download { file: self.name, cause: root_cause(&*cause) })?;
        } else if !self.is_at(&path).unwrap_or(false) {
            return Err(Error::DamagedModel(path));
        }
        Ok(path)
    }

    /// Fills a temporary file and then renames it, so that no process ever sees half a model.
    async fn download(
        &self,
        path: &Path,
        observer: &Observer,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;

        let hub = setting("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let url =
            format!("{}/{REPOSITORY}/resolve/{COMMIT}/{}", hub.trim_end_matches('/'), self.name);
        let patience = Duration::from_secs(60);
        let client = reqwest::Client::builder().connect_timeout(patience).read_timeout(patience);
        let mut response = client.build()?.get(url).send().await?.error_for_status()?;
        let mut bytes = 0;
        while bytes < self.bytes
            && let Some(chunk) = response.chunk().await?
        {
            file.write_all(&chunk)?;
            bytes += chunk.len() as u64;
            observer(Event::Downloading { bytes, total: self.bytes });
        }

        if !self.is_at(file.path())? {
            return Err("what arrived does not match its SHA-256 hash".into());
        }
        file.persist(path)?;
        Ok(())
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        let (mut file, mut hash, mut buffer) =
            (fs::File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        while let count @ 1.. = file.read(&mut buffer)? {
            hash.update(&buffer[..count]);
        }
        Ok(hex(&hash.finalize()) == self.sha256)
    }
}

/// The folder that Hugging Face's own clients use, so that they share one copy.
fn cache() -> PathBuf {
    let folder = |variable| setting(variable).map(PathBuf::from);
    let home = || dirs::home_dir().unwrap_or_else(std::env::temp_dir);
    let caches = folder("XDG_CACHE_HOME").unwrap_or_else(|| home().join(".cache"));
    let hugging_face = folder("HF_HOME").unwrap_or(caches.join("huggingface"));
    folder("HF_HUB_CACHE").unwrap_or(hugging_face.join("hub"))
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
