//! The checks. They compare text with text, and ask no model.

use std::sync::LazyLock;

use agent_tools::Passage;
use regex::Regex;

use crate::numbers;

const ADMISSION: &str = "the documents do not say";

/// Finds the parts of an answer that point at a source, and the ends of sentences between them.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
          [\[【] (?<citation> (?: [^\[\]【】] | \[ [^\[\]]* \] )+ ) [\]】]
        | (?: \B" | [“«„] ) (?<quotation> [^"“”«»]+ ) ["“”»]
        | (?<link> https?:// [^\s<>()\[\]"]* [\w/] )
        | [.!?] \s+ \p{Lu}
    "#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// An answer that passed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verified {
    /// It rests on these pages, as `(title, source)`, in the order cited.
    Cited(Vec<(String, String)>),
    /// It says that the documents hold no answer, and nothing else.
    Admitted,
}

/// Why an answer failed. Each message is for the model as well as the reader.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The answer cites no page that was read.
    #[error("It cites no page. Cite as [Title], or reply only: The documents do not say.")]
    NoCitation,
    /// No tool returned this page.
    #[error("No tool returned [{0}] in this run.")]
    Citation(String),
    /// This address is neither a cited page's nor in one.
    #[error("The link {0} is not from a cited page.")]
    Link(String),
    /// These words are not in the page cited for them.
    #[error("The quotation \"{0}\" is not in the page cited for it.")]
    Quotation(String),
    /// This number is in no cited page.
    #[error("The number {0} is not in any cited page.")]
    Number(String),
}

/// Checks an answer against the passages that the model `read`.
pub fn check(answer: &str, read: &[Passage]) -> Result<Verified, Vec<Problem>> {
    if plain(answer) == ADMISSION {
        return Ok(Verified::Admitted);
    }
    let marks: Vec<_> = MARK.captures_iter(answer).collect();
    let all = |kind| marks.iter().filter_map(move |mark| Some(mark.name(kind)?.as_str()));
    let named = |name: &str| -> Vec<&Passage> {
        read.iter()
            .filter(|page| plain(&page.title) == plain(name) || page.source == name.trim())
            .collect()
    };
    let cited: Vec<&Passage> = all("citation").flat_map(named).collect();
    let mut problems = Vec::new();

    // Each citation is a page that was read. Brackets copied from a cited page, as in `a[0]`,
    // are no citation.
    for name in all("citation") {
        if named(name).is_empty() && !holds(&cited, &format!("[{name}]")) {
            problems.push(Problem::Citation(name.into()));
        }
    }
    for link in all("link") {
        if !cited.iter().any(|page| page.source == link) && !holds(&cited, link) {
            problems.push(Problem::Link(link.into()));
        }
    }
    if cited.is_empty() && problems.is_empty() {
        problems.push(Problem::NoCitation);
    }

    // Each quotation is in a page that the rest of its sentence cites, or failing that, the answer.
    for (index, mark) in marks.iter().enumerate() {
        let Some(quotation) = mark.name("quotation") else { continue };
        let sentence =
            marks[index..].iter().take_while(|mark| !mark[0].starts_with(['.', '!', '?']));
        let own: Vec<_> = sentence
            .filter_map(|mark| mark.name("citation"))
            .flat_map(|name| named(name.as_str()))
            .collect();
        if !holds(if own.is_empty() { &cited } else { &own }, quotation.as_str()) {
            problems.push(Problem::Quotation(quotation.as_str().into()));
        }
    }

    // Each number, outside the citations and links, is in a cited page.
    let known: Vec<String> =
        cited.iter().flat_map(|page| numbers::all_in(&text_of(page))).collect();
    let claims = MARK.replace_all(answer, |mark: &regex::Captures| {
        if mark.name("citation").or(mark.name("link")).is_some() {
            " ".into()
        } else {
            mark[0].to_owned()
        }
    });
    let unknown = numbers::all_in(&claims).into_iter().filter(|number| !known.contains(number));
    problems.extend(unknown.map(Problem::Number));

    if !problems.is_empty() {
        return Err(without_repeats(problems));
    }
    let pages = cited.iter().map(|page| (page.title.clone(), page.source.clone()));
    Ok(Verified::Cited(without_repeats(pages)))
}

fn holds(pages: &[&Passage], words: &str) -> bool {
    pages.iter().any(|page| plain(&text_of(page)).contains(&plain(words)))
}

fn text_of(page: &Passage) -> String {
    format!("{}\n{}", page.title, page.body)
}

/// Drops what a faithful copy may change: letter case, spacing, Markdown emphasis, typographer's
/// marks, and punctuation at either end.
fn plain(text: &str) -> String {
    let text =
        text.to_lowercase().replace(['*', '`'], "").replace('’', "'").replace('\u{2011}', "-");
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").trim_matches(['.', ',', ';', ':', '"']).to_owned()
}

fn without_repeats<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
