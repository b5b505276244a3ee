//! The checks. They compare text with text, and ask no model.

use std::collections::HashSet;

use agent_tools::Passage;

use crate::{
    answer::{Answer, Mark},
    numbers,
    pages::{Page, Pages},
    words::Words,
};

const ADMISSION: &str = "The documents do not say.";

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

/// Checks an answer against the passages that the model `read`. Both may be Markdown.
pub fn check(answer: &str, read: &[Passage]) -> Result<Verified, Vec<Problem>> {
    let answer = Answer::read(answer);
    if Words::quoted(&answer.text) == Words::quoted(ADMISSION) {
        return Ok(Verified::Admitted);
    }
    let pages = Pages::new(read);
    let cited = pages.cited_by(answer.citations());

    let mut problems = unread_citations(&answer, &pages, &cited);
    if cited.is_empty() {
        // With no page to hold them against, nothing is known about the rest.
        problems.extend(problems.is_empty().then_some(Problem::NoCitation));
    } else {
        problems.extend(unknown_links(&answer, &cited));
        problems.extend(false_quotations(&answer, &pages, &cited));
        problems.extend(unknown_numbers(&answer, &cited));
    }
    if !problems.is_empty() {
        return Err(without_repeats(problems));
    }
    let sources = cited.iter().map(|page| (page.title.to_owned(), page.source.to_owned()));
    Ok(Verified::Cited(sources.collect()))
}

/// Each citation is a page that was read. Brackets copied from a cited page are no citation.
fn unread_citations(answer: &Answer, pages: &Pages, cited: &[&Page]) -> Vec<Problem> {
    let is_copied = |citation: &str| cited.iter().any(|page| page.has_in_brackets(citation));
    let unread = answer.citations().filter(|citation| !is_copied(citation));
    unread.flat_map(|citation| pages.look_up(citation).unread).map(Problem::Citation).collect()
}

/// Each link is to a cited page, or is in one.
fn unknown_links(answer: &Answer, cited: &[&Page]) -> Vec<Problem> {
    let unknown = answer.links.iter().filter(|link| !cited.iter().any(|page| page.has_link(link)));
    unknown.cloned().map(Problem::Link).collect()
}

/// Each quotation is in a page that the rest of its sentence cites, or failing that, the answer.
fn false_quotations(answer: &Answer, pages: &Pages, cited: &[&Page]) -> Vec<Problem> {
    let (mut problems, mut own) = (Vec::new(), HashSet::new());
    // From the end, so that `own` holds the pages cited in the rest of the sentence.
    for mark in answer.marks.iter().rev() {
        match mark {
            Mark::SentenceEnd => own.clear(),
            Mark::Citation(citation) => {
                own.extend(pages.look_up(citation).read.iter().map(|page| page.name()))
            }
            Mark::Quotation(quotation) => {
                let words = Words::quoted(quotation);
                let mut sources =
                    cited.iter().filter(|page| own.is_empty() || own.contains(&page.name()));
                if !sources.any(|page| page.has_words(&words)) {
                    problems.push(Problem::Quotation(quotation.clone()));
                }
            }
        }
    }
    problems.reverse();
    problems
}

/// Each number, outside the citations and links, is in a cited page.
fn unknown_numbers(answer: &Answer, cited: &[&Page]) -> Vec<Problem> {
    let is_known = |number: &str| cited.iter().any(|page| page.has_number(number));
    let numbers = numbers::all_in(&answer.claims);
    numbers.into_iter().filter(|number| !is_known(number)).map(Problem::Number).collect()
}

fn without_repeats(mut problems: Vec<Problem>) -> Vec<Problem> {
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.to_string()));
    problems
}
