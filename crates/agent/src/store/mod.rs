//! Where runs are kept: the trait, and the store of files.

mod files;
mod interface;

pub use files::Folder;
pub(crate) use files::OneFile;
pub use interface::{Record, RunStore, StoreError};
