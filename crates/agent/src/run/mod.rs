//! A conversation as data: its messages, its calls, and how its latest turn ended.

pub(crate) mod called;
mod calls;
pub(crate) mod data;
pub(crate) mod format;
pub(crate) mod paging;
pub(crate) mod stop;
pub(crate) mod transcript;
