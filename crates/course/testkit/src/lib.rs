//! Help for tests and for the exercises' checks: a loopback server, scripted chat replies, a way
//! to run a lesson, and assertions that a learner can read.
//!
//! Test-only crates are ordinary dependencies of this one. That way they are in the same feature
//! set for `run` as for `test`, and neither makes Cargo compile anything again.

pub mod chat;
mod expect;
mod process;
mod server;

pub use expect::{expect_contains, expect_eq, expect_lacks};
pub use process::{Lesson, Outcome, lesson};
pub use server::{Reply, Request, Server};
pub use {proptest, tempfile};

/// Settings for a property test that tries the same `cases` inputs every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Any small JSON value, with `words` likely among its keys and strings.
pub fn any_json(
    words: &'static [&str],
) -> impl proptest::strategy::Strategy<Value = serde_json::Value> + Clone {
    use proptest::{collection::vec, prelude::*, sample::select};
    use serde_json::Value;

    let text = prop_oneof![3 => select(words).prop_map(str::to_owned), 1 => ".{0,8}"].boxed();
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text.clone().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 24, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((text.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
    .boxed()
}

/// Each JSON file in one sub-folder of `WIRE_DIR`, by name: real replies that others recorded.
pub fn wire(service: &str) -> Vec<(String, Reply)> {
    let folder =
        std::env::var("WIRE_DIR").expect("WIRE_DIR should name a folder of recorded replies");
    replies_in(&std::path::Path::new(&folder).join(service))
}

/// The same, for any folder. A `body` that is text, as a stream's is, is sent as it stands.
pub fn replies_in(folder: &std::path::Path) -> Vec<(String, Reply)> {
    let files = std::fs::read_dir(folder).unwrap();
    let read = |path: std::path::PathBuf| {
        let file: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let body = file["body"].as_str().map_or_else(|| file["body"].to_string(), str::to_owned);
        let mut reply = Reply::status(file["status"].as_u64().unwrap() as u16, body);
        for (name, value) in file["headers"].as_object().unwrap() {
            reply = reply.header(name, value.as_str().unwrap());
        }
        (path.file_stem().unwrap().to_string_lossy().into_owned(), reply)
    };
    files.map(|file| read(file.unwrap().path())).collect()
}
