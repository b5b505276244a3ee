//! What the two document tools need from a store.
//!
//! `agent-library` implements it, so that this crate needs no database driver or model runtime.

use std::{error::Error, fmt, sync::Arc};

use crate::{Filter, Output};

/// A tool's result is cut at 12,000 bytes. This leaves room to say that more follows.
const PART_BYTES: usize = 11_900;

/// Pages that can be searched, and fetched by title.
#[async_trait::async_trait]
pub trait Documents: Send + Sync {
    /// Up to `limit` passages, best first. The list is empty if no page is about `query`.
    async fn relevant_passages(
        &self,
        query: &str,
        limit: usize,
    ) -> Result<Vec<Passage>, Box<dyn Error + Send + Sync>>;

    /// Every whole page that has exactly this title. Titles need not be unique.
    async fn pages_titled(&self, title: &str)
    -> Result<Vec<Passage>, Box<dyn Error + Send + Sync>>;

    /// The titles of all the pages.
    async fn titles(&self) -> Result<Vec<String>, Box<dyn Error + Send + Sync>>;

    /// The same documents, without the pages that `filter` keeps out.
    ///
    /// The default is an error, so that a store which knows no tags cannot ignore a filter.
    fn within(&self, _filter: &Filter) -> Result<Arc<dyn Documents>, Box<dyn Error + Send + Sync>> {
        Err("this request has a filter, and these documents cannot be filtered.".into())
    }
}

/// The documents that a call may see.
pub(crate) fn visible(
    documents: &Arc<dyn Documents>,
    filter: Option<&Filter>,
) -> Result<Arc<dyn Documents>, Box<dyn Error + Send + Sync>> {
    filter.map_or_else(|| Ok(documents.clone()), |filter| documents.within(filter))
}

/// Part or all of a page, with what is needed to cite it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Passage {
    /// The page's title.
    pub title: String,
    /// The page's `url`, else its `id`, else its path from the folder that was indexed.
    pub source: String,
    /// The text.
    pub body: String,
}

impl Passage {
    /// The passage in parts that each fit one tool result. A part ends at a line break if possible.
    fn parts(&self) -> Vec<Self> {
        let heading = self.title.len() + self.source.len() + "[] \n".len();
        let room = PART_BYTES.saturating_sub(heading).max(PART_BYTES / 2);
        let (mut parts, mut rest) = (Vec::new(), self.body.as_str());
        while rest.len() > room {
            let fitting = &rest[..rest.floor_char_boundary(room)];
            let last = |gap| fitting.rfind(gap).filter(|&at| at > room / 2).map(|at| at + 1);
            let part;
            (part, rest) = rest.split_at(last('\n').or(last(' ')).unwrap_or(fitting.len()));
            parts.push(part);
        }
        parts.push(rest);
        let Self { title, source, .. } = self;
        let passage =
            |body: &str| Self { title: title.clone(), source: source.clone(), body: body.into() };
        parts.into_iter().map(passage).collect()
    }
}

/// A line that names the page, then the text.
impl fmt::Display for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}\n{}", self.title, self.source, self.body)
    }
}

/// As much of `pages` as fits one tool result, with a line that tells the model how to read on.
/// `part` counts from 1.
pub fn one_part(pages: &[Passage], part: Option<usize>) -> Result<Output, String> {
    let number = part.unwrap_or(1).max(1);
    let size = |passage: &Passage| passage.to_string().len() + "\n\n".len();
    let mut parts: Vec<Vec<Passage>> = Vec::new();
    for passage in pages.iter().flat_map(Passage::parts) {
        match parts.last_mut() {
            Some(last) if last.iter().chain([&passage]).map(size).sum::<usize>() < PART_BYTES => {
                last.push(passage)
            }
            _ => parts.push(vec![passage]),
        }
    }
    let (count, next) = (parts.len(), number.saturating_add(1));
    let missing = || format!("there is no part {number}. The last is part {count}.");
    let mut output = Output::from(parts.into_iter().nth(number - 1).ok_or_else(missing)?);
    if number < count {
        output.text += &format!(
            "\n\n(Part {number} of {count}. To read on, call again with \"part\": {next}.)"
        );
    }
    Ok(output)
}
