//! The course's props: a travel catalog and some market notes, each with a tool to search it.
//!
//! The lessons need something to look up. Your own program has its own data, so read these as
//! examples of a tool.

mod catalog;
mod currency;
mod notes;
mod price;
mod search_notes;
mod search_travel;
mod table;

pub use catalog::{Catalog, Entry, Kind};
pub use notes::Notes;
pub use price::Price;
pub use search_notes::search_notes;
pub use search_travel::search_travel;
