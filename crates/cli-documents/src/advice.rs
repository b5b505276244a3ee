//! Adds the flag to type to the library's errors.

use agent_library::Error;

pub(crate) fn on_error(error: &Error) {
    let advice = match error {
        Error::NoPages(_) => "--store is the location, and lesson 3's `index PATH` adds pages.",
        Error::StoreFile { .. } => "--store names it.",
        Error::OtherModel { .. } => "--embedder and --embedding-model choose the model.",
        Error::NoTextIndex => "(--mode vector searches by vector.)",
        Error::NoVoyageKey => "--embedder local chooses that.",
        _ => return,
    };
    agent_cli::add_advice(error, advice);
}

/// A search may run inside a tool, where its error is out of our sight. So these are added first.
pub(crate) fn before_searching() {
    [Error::NoTextIndex, Error::NoVoyageKey].iter().for_each(on_error);
    // `TagRequired` starts with a key that is not known yet, so this goes by how it ends.
    agent_cli::add_advice(&"must give it a filter.", "--where KEY=VALUE is that filter.");
}
