//! Asks Ollama for its context window. It chooses one by the GPU's memory, and never refuses a longer
//! request: it drops the oldest messages in silence.

use std::time::Duration;

use agent_http::{Endpoint, Http, RefusalKind, setting};
use serde_json::{Value, json};

use super::json::{list_of, text_of};
use crate::ModelError;

/// On a CPU, loading a model and reading a long prompt take minutes.
pub(super) const TIMEOUT: Duration = Duration::from_secs(600);
/// The least that Ollama chooses.
pub(super) const SMALLEST_WINDOW: u64 = 4096;

/// The window in Ollama's own variable, for a server that cannot be asked.
pub(super) fn window_from_env() -> Option<u64> {
    setting("OLLAMA_CONTEXT_LENGTH")?.parse().ok().filter(|&tokens| tokens > 0)
}

/// `None` if the server does not say. `endpoint` gives the endpoint for a path from its root.
pub(super) async fn window(
    http: &Http,
    endpoint: impl Fn(&str) -> Endpoint,
    model: &str,
) -> Result<Option<u64>, ModelError> {
    let (list, load) = (endpoint("/api/ps"), endpoint("/api/generate"));
    let loaded = match http.look_up(&list, &Value::Null).await {
        Ok(loaded) if loaded["models"].is_array() => loaded,
        Err(error) if error.may_pass() && error.refusal_kind().is_none() => return Err(error),
        _ => return Ok(None),
    };
    if let Some(window) = window_in(&loaded, model) {
        return Ok(Some(window));
    }
    // A request with no prompt only loads the model.
    match http.look_up(&load, &json!({"model": model, "stream": false})).await {
        Err(error) if error.may_pass() || error.refusal_kind() == Some(RefusalKind::Model) => {
            Err(error)
        }
        _ => Ok(window_in(&http.look_up(&list, &Value::Null).await?, model)),
    }
}

fn window_in(loaded: &Value, model: &str) -> Option<u64> {
    let is_it = |it: &&Value| {
        let name = text_of(&it["name"]);
        [name, name.trim_end_matches(":latest")].iter().any(|it| it.eq_ignore_ascii_case(model))
    };
    list_of(&loaded["models"]).iter().find(is_it)?["context_length"].as_u64().filter(|&it| it > 0)
}
