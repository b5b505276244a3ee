//! Pinned, checked downloads of a model's files into the Hugging Face cache.
//!
//! A [`Pinned`] file is named by its commit and its hash, so every machine gets the same bytes.
//! [`Hub::fetch`] downloads it once, to where Hugging Face's own clients look too.
//!
//! ```
//! use agent_hub::{Error, Hub, Pinned};
//!
//! const FILE: Pinned = Pinned {
//!     repository: "owner/model",
//!     commit: "c0ffee",
//!     name: "weights.bin",
//!     bytes: 5,
//!     sha256: "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824",
//! };
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // `Hub::from_env()` is the real one. Here the file is in the cache, so no server is asked.
//! let cache = tempfile::tempdir()?;
//! let hub = Hub::new("https://hub.invalid", cache.path());
//! let folder = hub.folder(FILE.repository, FILE.commit);
//! std::fs::create_dir_all(&folder)?;
//! std::fs::write(folder.join(FILE.name), "hello")?;
//!
//! let path = hub.fetch(&FILE, |_bytes| {}).await?;
//!
//! // The hash is checked again whenever the file has changed.
//! std::fs::write(path, "jello")?;
//! assert!(matches!(hub.fetch(&FILE, |_| {}).await, Err(Error::Damaged(_))));
//! # Ok(()) }
//! ```

mod checked;
mod error;
mod hub;
mod pinned;

pub use error::Error;
pub use hub::Hub;
pub use pinned::Pinned;
