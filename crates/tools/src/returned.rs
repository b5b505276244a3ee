//! Turns what a `#[tool]` function returns into an [`Output`].
//!
//! A `String` is `Serialize`, and so are many `Result`s, so one trait cannot tell the cases apart.
//! Method lookup can: on `&&&Returned<T>` it takes the first of the three traits below that fits.

use std::{fmt::Display, marker::PhantomData};

use serde::Serialize;
use serde_json::Value;

use crate::Output;

/// The result for the model, or the error for it.
type Text = Result<Output, String>;

/// Stands for the type that a tool returned.
pub struct Returned<T>(PhantomData<T>);

impl<T> Returned<T> {
    /// Takes the type from a value.
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

/// Text and numbers, which the model reads as they are displayed.
pub trait Plain {
    /// The text, or the error.
    fn into_text(self) -> Text;
}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        impl Plain for $ty {
            fn into_text(self) -> Text {
                Ok(self.to_string().into())
            }
        }
    )*};
}
plain!(String, &str, bool, i32, i64, u32, u64, usize, f32, f64, Value);

impl Plain for Output {
    fn into_text(self) -> Text {
        Ok(self)
    }
}

impl Plain for crate::Image {
    fn into_text(self) -> Text {
        Ok(Output { images: vec![self], ..Output::from("The result is an image.") })
    }
}

impl<T: Plain, E: Display> Plain for Result<T, E> {
    fn into_text(self) -> Text {
        self.map_err(|error| format!("{error:#}"))?.into_text()
    }
}

/// Anything else, which the model reads as JSON.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`: the model reads text",
    note = "return a `String` or a type with `#[derive(Serialize)]`, or a `Result` of one"
)]
pub trait Json {
    /// The JSON. A value that is one string loses its quotes.
    fn to_text(&self) -> Text;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Json for T {
    fn to_text(&self) -> Text {
        let json = serde_json::to_string(self);
        let json =
            json.map_err(|error| format!("the result cannot be written as JSON: {error}"))?;
        Ok(serde_json::from_str(&json).unwrap_or(json).into())
    }
}

/// The first choice.
pub trait AsPlain<T: Plain> {
    /// Displays it.
    fn text(&self, value: T) -> Text {
        value.into_text()
    }
}
impl<T: Plain> AsPlain<T> for &&Returned<T> {}

/// The second choice.
pub trait AsResult<T, E> {
    /// Writes its value as JSON, or displays its error.
    fn text(&self, result: Result<T, E>) -> Text
    where
        T: Json,
        E: Display,
    {
        result.map_err(|error| format!("{error:#}"))?.to_text()
    }
}
impl<T, E> AsResult<T, E> for &Returned<Result<T, E>> {}

/// The last choice.
pub trait AsJson<T> {
    /// Writes it as JSON.
    fn text(&self, value: T) -> Text
    where
        T: Json,
    {
        value.to_text()
    }
}
impl<T> AsJson<T> for Returned<T> {}

/// What the first half of an action returns, with its error as text.
pub fn terms<T, E: Display>(returned: Result<T, E>) -> Result<T, String> {
    returned.map_err(|error| format!("{error:#}"))
}

/// Runs a sync tool on a thread of its own, so that it cannot block other calls or time limits.
///
/// `function` is boxed, so that tokio's task is compiled once, and not again for each tool.
pub async fn run_blocking<T: Send + 'static>(
    function: Box<dyn FnOnce() -> Result<T, String> + Send>,
) -> Result<T, String> {
    let span = tracing::Span::current();
    match tokio::task::spawn_blocking(move || span.in_scope(function)).await {
        Ok(result) => result,
        // The panic goes on to `Tool::execute`, as an async tool's would.
        Err(panic) => std::panic::resume_unwind(Box::new(panic)),
    }
}
