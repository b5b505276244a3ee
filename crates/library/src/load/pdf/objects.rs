//! Looks things up among a PDF's objects.

use std::iter::successors;

use lopdf::{Dictionary, Document, Object};

/// The value of `key` in `node`, or else in the nearest of its parents.
pub(super) fn inherited<'a>(
    pdf: &'a Document,
    node: &'a Dictionary,
    key: &str,
) -> Option<&'a Object> {
    let upwards =
        successors(Some(node), |node| node.get_deref(b"Parent", pdf).ok()?.as_dict().ok());
    upwards.take(32).find_map(|node| node.get(key.as_bytes()).ok())
}

/// A font or a picture, from the last of `owners` that has it.
pub(super) fn resource<'a>(
    pdf: &'a Document,
    owners: &[&'a Dictionary],
    kind: &[u8],
    name: &Object,
) -> Option<&'a Object> {
    owners.iter().rev().find_map(|owner| {
        let resources = owner.get_deref(b"Resources", pdf).ok()?.as_dict().ok()?;
        resources.get_deref(kind, pdf).ok()?.as_dict().ok()?.get(name.as_name().ok()?).ok()
    })
}

pub(super) fn is(dictionary: &Dictionary, key: &[u8], name: &[u8]) -> bool {
    dictionary.get(key).and_then(Object::as_name).ok() == Some(name)
}

pub(super) fn numbers(objects: &[Object]) -> Vec<f32> {
    objects.iter().flat_map(Object::as_float).collect()
}
