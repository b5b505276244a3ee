//! The library's tests, as one program, because each takes a while to link.

mod both_stores;
mod files;
mod filters;
mod folders;
mod formats;
#[cfg(feature = "langchain")]
mod langchain;
mod minilm;
mod mongo;
mod mongot;
mod office;
mod passages;
mod pdf;
mod released;
mod samples;
mod sqlite;
mod tables;
mod tools;
mod upgrade;
mod voyage;

use std::fmt::Debug;

use agent_library::{EmbeddingModel, Error, Library, Location, Mode};

const PAGES: &str = r#"
{"id": "tyres", "title": "Tyres", "body": "Pump road tyres up to 80 psi every week."}
{"id": "chains", "title": "Chains", "body": "Wax keeps a chain cleaner than oil. Part ZX81 is the quick link."}
{"id": "brakes", "title": "Brakes", "body": "Bleed hydraulic brakes once a year."}"#;

async fn create(location: &Location) -> Library {
    Library::create(location, EmbeddingModel::local()).await.unwrap()
}

async fn with_pages(location: &Location) -> Library {
    let library = create(location).await;
    library.index_json("bikes", PAGES).await.unwrap();
    library
}

/// The source of each hit, best first.
async fn sources(library: &Library, query: &str, mode: Mode) -> Vec<String> {
    let hits = library.search(query, mode, 10).await.unwrap();
    hits.into_iter().map(|hit| hit.source).collect()
}

#[track_caller]
fn expect_error(outcome: Result<impl Debug, Error>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    parts.iter().for_each(|part| testkit::expect_contains("the error", part, &message));
}
