//! Documents to search: load, split, embed, and store in SQLite or MongoDB.
//!
//! ```
//! use agent_library::{EmbeddingModel, Library, Location, Mode};
//!
//! # #[tokio::main] async fn main() -> Result<(), agent_library::Error> {
//! // The embedding model runs in this process. Its 90 MB are downloaded once.
//! let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
//! let pages = r#"
//!     {"title": "Tyres", "body": "Pump road tyres up every week."}
//!     {"title": "Chains", "body": "Wax lasts longer than oil."}"#;
//! library.index_json("bikes", pages).await?;
//!
//! let hits = library.search("air pressure", Mode::Vector, 1).await?;
//! assert_eq!(hits[0].title, "Tyres");
//! # Ok(()) }
//! ```
//!
//! A *page* is a document, one page of a PDF, a slide or a chapter. A *passage*, often called a
//! chunk, is the part of a page that one vector stands for. SQLite's table and [`Event::Indexing`]
//! call it a piece, and MongoDB's collection is `chunked_docs`.
//!
//! The features `html`, `office` and `mongodb` add those readers and that store. They are on by
//! default.
//!
//! | Module | Its job |
//! |---|---|
//! | `library` | The [`Library`]: a store, with the model whose vectors it holds |
//! | `load` | Files to pages |
//! | `embed` | Pages to passages, and passages to vectors, with an [`EmbeddingModel`] |
//! | `store` | Keeps pages, passages and vectors at a [`Location`] |
//! | `index` | Brings the store up to date with the files |
//! | `search` | The three [`Mode`]s |
//! | `documents` | The [`agent_tools::Documents`] that the tools use |

mod documents;
mod embed;
mod error;
mod event;
mod hit;
mod index;
#[cfg(feature = "langchain")]
mod langchain;
mod library;
mod load;
mod mode;
mod search;
mod store;
mod vector;
mod words;

pub use embed::EmbeddingModel;
pub use error::Error;
pub use event::Event;
pub use hit::Hit;
pub use index::Report;
pub use library::Library;
pub use mode::Mode;
pub use store::Location;
#[cfg(feature = "mongodb")]
pub use {agent_stores::MongoAddress, store::vector_search_pipeline};
