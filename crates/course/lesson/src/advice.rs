//! The libraries do not know the lessons' flags, so their errors end with general advice. This
//! replaces that advice with the flag to type.
//!
//! This works on text, since an error that has passed through a tool has lost its type.

const ADD_LIVE: &str = "Add --live to ask a real service.";

/// Each library's advice, and what a lesson says in its place.
const NEXT_STEPS: &[(&str, &str)] = &[
    // agent-http and agent-loop
    ("Try again, or allow it longer.", "Try again, or allow longer with --timeout."),
    (
        "and this client is offline. Use a live one.",
        "and nothing is sent without --live. Add --live.",
    ),
    ("Make one by recording a live run.", "Make one with --live --record FILE."),
    ("Ask a real service instead.", ADD_LIVE),
    ("Name another chat model.", "Name another with --model."),
    ("Name another embedding model.", "Name another with --embedding-model."),
    ("Name a model that has tools,", "Name a model that has tools with --model,"),
    ("Look at the request that was sent.", "Run again with --trace to see what was sent."),
    ("Set the reasoning effort to none,", "Add --reasoning-effort none,"),
    ("or speak the Responses API to it.", "or --api responses."),
    (
        "Give the model this server's key.",
        "Set OPENAI_API_KEY to this server's key, and add --provider openai. \
         For a key in another variable, add --key-variable NAME.",
    ),
    // agent-local
    ("Name one of ibm-granite/", "Give --model a folder, or one of ibm-granite/"),
    ("Leave that setting out.", "Leave that flag out, or use another model."),
    // agent-library
    (
        "Check the location, or index some.",
        "Check --store, or add some with lesson 3's `index PATH`.",
    ),
    ("Use another file for the store.", "Give --store another file."),
    ("Open it with that model,", "Match it with --embedder and --embedding-model,"),
    ("Search by vector, let", "Use --mode vector, let"),
    ("or use the local embedding model.", "or use --embedder local."),
];

/// An error's text, with its advice reworded to name a lesson's flags.
pub fn advise(error: &str) -> String {
    NEXT_STEPS.iter().fold(error.into(), |text, (general, ours)| text.replace(general, ours))
}

/// Adds `--local` to advice that suggests `--live`, for a lesson that has a model.
pub(crate) fn offer_local(advice: &str) -> String {
    let local = "Or add --local, for a small real model that needs no key.";
    advice.replace(ADD_LIVE, &format!("{ADD_LIVE} {local}"))
}
