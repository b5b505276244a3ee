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
//! [`macro@tool`] builds a [`Tool`]. With the `langchain` feature, that is
//! also a langchain-rust `Tool`, and `Tool::from_langchain` goes the other way. The tool context, a
//! [`Context`], gives a tool the values that the model must not choose, and a [`ToolError`] is
//! written for the model to read.
//!
//! Three tools come ready-made, each in a file of its own:
//!
//! | Tool | Its state |
//! |---|---|
//! | [`web_search()`] | [`Tavily`] |
//! | [`get_information_for_question_answering`] | [`Documents`] |
//! | [`get_page_content_for_summarization`] | [`Documents`] |
//!
//! [`props`] has the sample tools of the lessons.

// The macro writes `::agent_tools::…`, which has to resolve in this crate too.
extern crate self as agent_tools;

// The typed tool.
mod arguments;
mod call_key;
mod context;
mod derive;
mod error;
mod image;
#[cfg(feature = "langchain")]
mod langchain;
mod output;
mod returned;
mod schema;
mod text;
mod tool;

// The ready-made tools.
mod get_information;
mod get_page_content;
mod web_search;

// What they search.
mod documents;
mod draft;
mod file;
mod filter;
mod locked_file;
mod rows;
mod tavily;

pub mod props;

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
/// | `name: Type` | An argument: a `String`, number, `bool`, enum or struct, or an `Option` or `Vec` of one. An enum or struct derives `Deserialize` and `JsonSchema`. Of a plain enum, the model is sent only its variants' names |
/// | `#[default(VALUE)]` | The model may leave the argument out |
/// | `#[state] name: &Type` | Hidden from the model. You pass a `Type` when you make the tool |
/// | `#[context] name: &Type` | Hidden from the model. It comes from each call's [`Context`]. As an `Option<&Type>`, it may be missing |
/// | `-> T` or `-> Result<T, E>` | `T` is text, an [`Output`], or any `Serialize` value, which the model reads as JSON. The model reads `E` too |
/// | `#[tool(append = TEXT)]` | Adds to the description at run time. `TEXT` can use the state |
/// | `#[tool(action)]` | The tool changes something, so each call needs approval |
/// | `#[tool(action = FUNCTION)]` | An action in [two halves](Tool::with_terms). This function changes nothing, and returns the terms in a `Result`. `FUNCTION` takes the same state and context, and then the approved terms |
/// | `#[tool(in_order)]` | A call [does not run beside others](Tool::in_order) |
/// | `#[tool(action, idempotent)]` | Running it twice with one [`CallKey`] has the effect of running it once, so it is [run again](Tool::into_idempotent) after a crash |
/// | `#[tool(action, preview = FUNCTION)]` | `FUNCTION` takes the same parameters, and is `async` if the tool is. It [checks and describes](Tool::with_preview) a call before anyone is asked |
///
/// A misuse is a compile error that says what to do. Here, a model cannot pass the argument's type:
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
///
/// And here, threads cannot share the state:
///
/// ```compile_fail,E0277
/// /// Count.
/// #[agent_tools::tool]
/// fn count(#[state] count: &std::cell::Cell<u32>) -> u32 {
///     count.get()
/// }
/// ```
pub use agent_tools_macros::tool;
pub use call_key::CallKey;
pub use context::Context;
pub use documents::{Documents, Passage, one_part};
pub use draft::Draft;
pub use error::ToolError;
pub use file::{FileError, owner_only, read_text};
pub use filter::{Filter, Tag};
pub use get_information::get_information_for_question_answering;
pub use get_page_content::get_page_content_for_summarization;
pub use image::{Image, ImageError};
pub use locked_file::LockedFile;
pub use output::Output;
#[doc(no_inline)]
pub use props::{Catalog, Entry, Kind, Notes, Price, search_notes, search_travel};
pub use rows::{Row, Rows};
pub use tavily::{Hit, Tavily, Topic};
pub use text::{cut, markdown_table, nearest, one_line, printable};
pub use tool::{Tool, ask_user};
pub use web_search::web_search;

/// What the code written by `#[tool]` calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::context::{State, required};
    pub use crate::derive::check_argument;
    pub use crate::returned::{AsJson, AsPlain, AsResult, Returned, run_blocking, terms};
    pub use {schemars, serde};
}
