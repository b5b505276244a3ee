//! [`Tag`] and [`Filter`]: which of a store's pages a request may see.

use std::{collections::BTreeSet, str::FromStr};

/// A label on a page, such as `team=sales`. Letter case counts.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(String);

impl Tag {
    /// The tag `key=value`. The value can be any text, such as a customer's id.
    pub fn new(key: &str, value: impl std::fmt::Display) -> Self {
        Self(format!("{key}={value}"))
    }

    /// The tag as `key=value`.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Tag {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').unwrap_or_default();
        if key.trim().is_empty() || value.trim().is_empty() {
            return Err("write a tag as KEY=VALUE, such as team=sales");
        }
        Ok(Self::new(key.trim(), value.trim()))
    }
}

/// Lets through the pages that have every one of its tags.
///
/// Put one in a request's [`Context`](crate::Context), and the two document tools see no other
/// page. The model can neither read nor change it.
///
/// ```
/// use agent_tools::{Context, Filter, Tag};
///
/// let context = Context::default().with(Filter::new([Tag::new("customer", 7)]));
/// assert_eq!(context.get::<Filter>().unwrap().tags(), ["customer=7"]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter(BTreeSet<Tag>);

impl Filter {
    /// A filter with no tags lets every page through.
    pub fn new(tags: impl IntoIterator<Item = Tag>) -> Self {
        Self(tags.into_iter().collect())
    }

    /// Lets through only what both filters do.
    pub fn and(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    /// Each tag once, as `key=value`.
    pub fn tags(&self) -> Vec<&str> {
        self.0.iter().map(Tag::as_str).collect()
    }
}
