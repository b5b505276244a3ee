//! [`Sentence`]: the smallest part of a page that a judge can name.

use std::collections::BTreeSet;

/// The beginnings of a text's words.
pub(crate) type Stems = BTreeSet<String>;

/// A sentence of a page that was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sentence {
    /// Its page's title.
    pub page: String,
    /// Its page's address or path.
    pub source: String,
    /// Its words, without markup.
    pub text: String,
    /// In [`Judge::judge`](crate::Judge::judge), 0 for the sentence that has most of the claim's words, and so on.
    pub rank: usize,
    pub(crate) page_at: usize,
    pub(crate) stems: Stems,
}
