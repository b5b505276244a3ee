//! The back end on the real model, which the first run downloads.

mod agents;
mod cache;
mod judge;
mod like_transformers;
mod other_models;

use std::sync::{Arc, Mutex};

use agent_local::{Loader, Local};
use agent_loop::{Agent, Event, Model};
use agent_tools::{Notes, Tool, search_notes};
use tokio::sync::{self, MappedMutexGuard, MutexGuard};

const QUESTION: &str = "What do my notes say about bells?";

/// The default model, loaded once. A test has it to itself, so that it can count what is read.
async fn granite() -> MappedMutexGuard<'static, Local> {
    static SHARED: sync::Mutex<Option<Local>> = sync::Mutex::const_new(None);
    let mut shared = SHARED.lock().await;
    if shared.is_none() {
        *shared = Some(Loader::default().load(|_, _| {}).await.unwrap());
    }
    MutexGuard::map(shared, |shared| shared.as_mut().unwrap())
}

fn model(local: &Local) -> Model {
    Model::from_backend(local.clone()).with_reply_tokens(60)
}

fn notes() -> Tool {
    search_notes(Notes::parse("topic,note\nbells,Bells sell best in spring.").unwrap())
}

/// The pieces of the one reply that `model` streams for `question`, and the run.
async fn streamed(model: Model, question: &str) -> (Vec<String>, agent_loop::Run) {
    let pieces = Arc::new(Mutex::new(Vec::new()));
    let heard = pieces.clone();
    let agent = Agent::new(model.with_streaming(), "Be brief.", []).with_observer(move |event| {
        if let Event::Text(piece) = event {
            heard.lock().unwrap().push(piece.to_owned());
        }
    });
    let run = agent.run(question).await.unwrap();
    (pieces.lock().unwrap().clone(), run)
}
