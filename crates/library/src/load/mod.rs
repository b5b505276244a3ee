//! Turns folders into files, and files into pages.

mod contain;
mod format;
mod json;
mod markdown;
#[cfg(feature = "office")]
mod office;
mod page;
#[cfg(feature = "office")]
mod pdf;
#[cfg(feature = "office")]
mod symbol;
mod table;
mod walk;

pub(crate) use format::{Format, reread};
pub(crate) use json::json_pages;
pub(crate) use page::{ID_PREFIX, Layout, Page, Pages, place};
pub(crate) use walk::{Entry, walk};
