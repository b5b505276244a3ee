//! Turns folders into files, and files into pages.

mod csv;
mod docx;
mod format;
mod html;
mod json;
mod markdown;
mod page;
mod pdf;
mod pdf_limits;
mod pdf_text;
mod table;
mod walk;

pub(crate) use format::{Format, reread};
pub(crate) use json::json_pages;
pub(crate) use page::{ID_PREFIX, Layout, Page, Pages, place};
pub(crate) use walk::{Entry, walk};
