//! Turns what a `#[tool]` function returns into text for the model.

use std::fmt::Display;

/// What a tool may return.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`: the model reads text",
    note = "return a `String`, or a `Result<String, E>` whose `E` implements `Display`"
)]
pub trait Output {
    /// The text for the model, or the error for it.
    fn into_result(self) -> Result<String, String>;
}

macro_rules! output_as_displayed {
    ($($ty:ty),*) => {$(
        impl Output for $ty {
            fn into_result(self) -> Result<String, String> {
                Ok(self.to_string())
            }
        }
    )*};
}
output_as_displayed!(String, &str, bool, i32, i64, u32, u64, usize, f32, f64, serde_json::Value);

impl<T: Output, E: Display> Output for Result<T, E> {
    fn into_result(self) -> Result<String, String> {
        self.map_err(|error| format!("{error:#}"))?.into_result()
    }
}

/// Runs a sync tool on a thread where it cannot hold up the other calls or the clock.
pub async fn run_blocking<T: Output>(
    function: impl FnOnce() -> T + Send + 'static,
) -> Result<String, String> {
    match tokio::task::spawn_blocking(|| function().into_result()).await {
        Ok(result) => result,
        // The panic goes on to `Tool::run_approved`, as an async tool's would.
        Err(panic) => std::panic::resume_unwind(Box::new(panic)),
    }
}
