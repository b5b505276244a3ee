//! Settings and inputs for property tests.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::Value;

/// Settings for a property test that tries the same `cases` inputs every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Any small JSON value, with `words` likely among its keys and strings.
pub fn any_json(words: &'static [&str]) -> impl Strategy<Value = Value> + Clone {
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
