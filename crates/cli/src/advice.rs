//! The libraries do not know these flags, so their errors end with general advice. This
//! adds the flag to type.
//!
//! The flag is chosen where the error happens, by its type. By the time that it is printed, it may
//! have passed through a tool or a judge, which keep only its text.

use std::{collections::BTreeMap, fmt::Display};

use agent_http::{Error, Refusal, RefusalKind};
use parking_lot::Mutex;

/// A server may go on failing for months.
const MAX_ERRORS: usize = 1_000;

/// The text of each error so far that a flag can mend, and the advice for it.
static ADVICE: Mutex<BTreeMap<String, &str>> = Mutex::new(BTreeMap::new());

/// Has `advice` follow `error`, wherever that is printed.
pub fn add_advice(error: &dyn Display, advice: &'static str) {
    let mut known = ADVICE.lock();
    if known.len() < MAX_ERRORS {
        known.insert(error.to_string(), advice);
    }
}

/// `text`, with its advice after each error in it.
pub fn advise(text: &str) -> String {
    let add = |text: String, (error, advice)| text.replace(error, &format!("{error} {advice}"));
    ADVICE.lock().iter().fold(text.into(), add)
}

pub(crate) fn on_http_error(error: &Error) {
    let advice = match error {
        Error::TimedOut { .. } => "--timeout sets the limit.",
        Error::Offline { .. } => "Add --live, without which nothing is sent.",
        Error::BadTape(_) => "Use --live --record FILE.",
        Error::Mismatch { .. } => "Add --live.",
        Error::Refused(refusal) => {
            let Some(advice) = for_refusal(refusal) else { return };
            advice
        }
        _ => return,
    };
    add_advice(error, advice);
}

fn for_refusal(Refusal { kind, service, had_key, .. }: &Refusal) -> Option<&'static str> {
    let lacks_key = !had_key && matches!(kind, RefusalKind::Key | RefusalKind::Quota);
    Some(match (kind, service.as_str()) {
        (RefusalKind::Other, _) => "--trace shows it.",
        (_, "Tavily") => return None,
        (RefusalKind::Model, "Voyage") => "--embedding-model names it.",
        (_, "Voyage") if lacks_key => "--embedder local chooses that.",
        // Any other service is the chat model's.
        (RefusalKind::Model | RefusalKind::NoTools, _) => "--model names the model.",
        (RefusalKind::ReasoningEffort, _) => "Add --reasoning-effort none, or --api responses.",
        _ if lacks_key => {
            "Set OPENAI_API_KEY to it, and add --provider openai. \
             For a key in another variable, add --key-variable NAME."
        }
        _ => return None,
    })
}
