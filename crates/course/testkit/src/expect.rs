//! Assertions whose failures say what was expected and what came instead.

use std::fmt::Debug;

/// Fails unless the two are equal.
#[track_caller]
pub fn expect_eq<E: Debug, A: Debug + PartialEq<E>>(what: &str, expected: E, actual: A) {
    assert!(actual == expected, "{what}\n  expected: {expected:?}\n  actual:   {actual:?}");
}

/// Fails unless `text` holds `part`.
#[track_caller]
pub fn expect_contains(what: &str, part: &str, text: &str) {
    assert!(text.contains(part), "{what}\n  expected: text with {part:?}\n  actual:   {text:?}");
}

/// Fails if `text` holds `part`.
#[track_caller]
pub fn expect_lacks(what: &str, part: &str, text: &str) {
    assert!(
        !text.contains(part),
        "{what}\n  expected: text without {part:?}\n  actual:   {text:?}"
    );
}
