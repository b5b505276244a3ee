//! Finds a file in the cache, or downloads it there.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use agent_http::{root_cause, setting};
use reqwest::{Response, StatusCode, header::RANGE};

use crate::{Error, Pinned, checked::is_intact};

/// A server of models, and the folder that keeps what came from it.
#[derive(Debug, Clone)]
pub struct Hub {
    endpoint: String,
    cache: PathBuf,
    is_offline: bool,
    patience: Duration,
}

impl Hub {
    /// The server at `endpoint`, with its files kept under `cache`.
    pub fn new(endpoint: &str, cache: impl Into<PathBuf>) -> Self {
        let endpoint = endpoint.trim_end_matches('/').into();
        Self { endpoint, cache: cache.into(), is_offline: false, patience: Duration::from_secs(60) }
    }

    /// The server and the cache that Hugging Face's own clients use, so that they share one copy.
    ///
    /// Reads `HF_ENDPOINT`, `HF_HUB_CACHE`, `HF_HOME`, `XDG_CACHE_HOME`, `HF_HUB_OFFLINE` and
    /// `HF_HUB_DOWNLOAD_TIMEOUT`.
    pub fn from_env() -> Self {
        let home = dirs::home_dir().unwrap_or_else(std::env::temp_dir);
        // No shell has expanded the `~` of a path that came from `.env`.
        let expand =
            |path: PathBuf| path.strip_prefix("~").map_or(path.clone(), |it| home.join(it));
        let folder = |variable| setting(variable).map(PathBuf::from).map(expand);
        let caches = folder("XDG_CACHE_HOME").unwrap_or(home.join(".cache"));
        let hugging_face = folder("HF_HOME").unwrap_or(caches.join("huggingface"));
        let cache = folder("HF_HUB_CACHE").unwrap_or(hugging_face.join("hub"));

        let endpoint = setting("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let hub = Self::new(&endpoint, cache);
        let offline = setting("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        let seconds = setting("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse().ok());
        Self {
            is_offline: ["1", "on", "yes", "true"].contains(&&*offline),
            patience: seconds.map_or(hub.patience, Duration::from_secs),
            ..hub
        }
    }

    /// The folder that holds, or will hold, the files of `repository` at `commit`.
    pub fn folder(&self, repository: &str, commit: &str) -> PathBuf {
        self.repository(repository).join("snapshots").join(commit)
    }

    /// The folder of `repository`, if `hf download` has put it in the cache. Nothing is checked.
    pub fn downloaded(&self, repository: &str) -> Option<PathBuf> {
        let commit = fs::read_to_string(self.repository(repository).join("refs/main")).ok()?;
        Some(self.folder(repository, commit.trim()))
    }

    fn repository(&self, name: &str) -> PathBuf {
        self.cache.join(format!("models--{}", name.replace('/', "--")))
    }

    /// The path of the file, whose hash has been checked. During a download, `progress` is told
    /// how many bytes are there.
    pub async fn fetch(&self, file: &Pinned, progress: impl Fn(u64)) -> Result<PathBuf, Error> {
        let path = self.folder(file.repository, file.commit).join(file.name);
        let on_disk = |cause| Error::Cache { path: path.clone(), cause };
        if path.try_exists().map_err(on_disk)? {
            let is_intact = is_intact(file, &path).await.map_err(on_disk)?;
            return if is_intact { Ok(path) } else { Err(Error::Damaged(path)) };
        }
        if self.is_offline {
            return Err(Error::Offline(path));
        }
        match self.download(file, &path, progress).await {
            Ok(()) => Ok(path),
            Err(Failure::Disk(cause)) => Err(on_disk(cause)),
            Err(Failure::Network(cause)) => Err(Error::Download { file: file.name, cause }),
        }
    }

    /// Fills a file beside `path` and then renames it, so that no process ever sees half a model.
    /// What an interrupted run left in that file is kept.
    async fn download(
        &self,
        file: &Pinned,
        path: &Path,
        progress: impl Fn(u64),
    ) -> Result<(), Failure> {
        let partial_path = path.with_added_extension("incomplete");
        let mut partial = open_alone(&partial_path).await?;
        if path.exists() {
            // Another process has finished the download meanwhile.
            fs::remove_file(partial_path).ok();
            return Ok(());
        }

        let mut bytes = partial.seek(SeekFrom::End(0))?;
        if bytes < file.bytes {
            let mut response = self.request(file, bytes).await?;
            if response.status() != StatusCode::PARTIAL_CONTENT {
                bytes = partial.seek(SeekFrom::Start(0))?;
            }
            while bytes < file.bytes
                && let Some(chunk) = response.chunk().await?
            {
                partial.write_all(&chunk)?;
                bytes += chunk.len() as u64;
                progress(bytes);
            }
        }

        if !file.matches(partial.try_clone()?).await? {
            partial.set_len(0)?;
            return Err(Failure::Network("what arrived does not match its SHA-256 hash".into()));
        }
        partial.sync_all()?;
        Ok(fs::rename(partial_path, path)?)
    }

    async fn request(&self, file: &Pinned, from_byte: u64) -> reqwest::Result<Response> {
        let Pinned { repository, commit, name, .. } = file;
        let client = reqwest::Client::builder().connect_timeout(self.patience);
        let client = client.read_timeout(self.patience).build()?;
        let mut request =
            client.get(format!("{}/{repository}/resolve/{commit}/{name}", self.endpoint));
        if from_byte > 0 {
            request = request.header(RANGE, format!("bytes={from_byte}-"));
        }
        request.send().await?.error_for_status()
    }
}

/// Opens a file once no other download has it. The system frees the lock of a killed process.
async fn open_alone(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    // A file system that has no locks is used without one: the hash still guards the result.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(file)
}

enum Failure {
    Disk(io::Error),
    Network(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Disk(error)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        // A mirror's address may hold a password, and a redirect's holds a signature.
        Self::Network(root_cause(&error.without_url()))
    }
}
