//! Tools for language models. A tool is one documented function:
//!
//! ```
//! use agent_tools::tool;
//!
//! /// Count the words in a text.
//! #[tool]
//! fn count_words(
//!     /// The text to count.
//!     text: String,
//! ) -> String {
//!     text.split_whitespace().count().to_string()
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), agent_tools::ToolError> {
//! let tool = count_words();
//! assert_eq!(tool.parameters()["properties"]["text"]["type"], "string");
//! assert_eq!(tool.call(r#"{"text": "one two"}"#).await?, "2");
//! # Ok(()) }
//! ```
//!
//! [`macro@tool`] builds a [`Tool`], which is also a [`langchain_rust::tools::Tool`].
//! Five come ready-made, each in a file of its name:
//!
//! | Tool | Its state |
//! |---|---|
//! | [`web_search()`] | [`Tavily`] |
//! | [`search_travel()`] | [`Catalog`] |
//! | [`get_information_for_question_answering`] | [`Documents`] |
//! | [`get_page_content_for_summarization`] | [`Documents`] |
//! | [`search_notes()`] | [`Notes`] |

// The macro writes `::agent_tools::…`, which has to resolve in this crate too.
extern crate self as agent_tools;

// The typed tool.
mod arguments;
mod langchain;
mod output;
mod schema;
mod text;
mod tool;

// The ready-made tools.
mod get_information;
mod get_page_content;
mod search_notes;
mod search_travel;
mod web_search;

// What they search.
mod catalog;
mod documents;
mod file;
mod notes;
mod price;
mod table;
mod tavily;

pub use agent_http as http;
/// ```
/// use agent_tools::tool;
///
/// /// Greet someone.
/// #[tool(append = format!("The greeting is {greeting}."))]
/// async fn greet(
///     #[state] greeting: &String,
///     /// Who to greet.
///     name: String,
///     /// How many times.
///     #[default(1)]
///     times: usize,
/// ) -> Result<String, &'static str> {
///     if times > 3 {
///         return Err("three times is enough");
///     }
///     Ok(format!("{greeting}, {name}! ").repeat(times))
/// }
///
/// let tool = greet("Hello".to_owned());
/// assert_eq!(tool.description(), "Greet someone. The greeting is Hello.");
/// ```
///
/// | You write | It means |
/// |---|---|
/// | `///` on the function and on each argument | What the model reads. Required |
/// | `name: Type` | An argument: a `String`, number, `bool` or enum, or an `Option` or `Vec` of one. An enum derives `Deserialize` and `JsonSchema`, and the model is sent only its variants' names |
/// | `#[default(VALUE)]` | The model may leave the argument out |
/// | `#[state] name: &Type` | Hidden from the model. You pass a `Type` when you make the tool |
/// | `-> T` or `-> Result<T, E>` | `T` is a `String`, `&str`, number, `bool` or JSON value. The model reads `E` too |
/// | `#[tool(append = TEXT)]` | Adds to the description at run time. `TEXT` can use the state |
/// | `#[tool(action)]` | The tool changes something, so each call needs approval |
///
/// A misuse is a compile error that says what to do. This argument is no type that a model can pass:
///
/// ```compile_fail,E0277
/// /// Read a file.
/// #[agent_tools::tool]
/// fn read(
///     /// The file.
///     file: std::fs::File,
/// ) -> String {
///     String::new()
/// }
/// ```
pub use agent_tools_macros::tool;
pub use catalog::{Catalog, Entry, Kind};
pub use documents::{Documents, Passage};
pub use file::{FileError, read_text};
pub use get_information::get_information_for_question_answering;
pub use get_page_content::get_page_content_for_summarization;
pub use notes::Notes;
pub use price::Price;
pub use search_notes::search_notes;
pub use search_travel::search_travel;
pub use tavily::{Hit, Tavily, Topic};
pub use text::{cut, nearest};
pub use tool::{Tool, ToolError};
pub use web_search::web_search;

/// What the code written by `#[tool]` calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::output::{Output, run_blocking};
    pub use crate::schema::check_argument;
    pub use {schemars, serde};
}
