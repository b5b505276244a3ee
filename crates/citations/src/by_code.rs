//! The checks that need no judge. They compare text with text, and cost nothing.

use crate::{Problem, answer::Statement, pages::Page, words::Words};

/// What `statement` has that its `pages` lack. The user's own words may be repeated.
pub(crate) fn problems(statement: &Statement, pages: &[&Page], question: &Words) -> Vec<Problem> {
    let is_unknown = |text: &&str| {
        let words = Words::quoted(text);
        !question.contains(&words) && !pages.iter().any(|page| page.has_words(&words))
    };
    let quotations = statement.quotations.iter().map(String::as_str).filter(is_unknown);
    // Code may put a page's names together in a new way, but it may not bring names of its own.
    let names = statement.code.iter().flat_map(|code| code.split(|c: char| !is_in_name(c)));
    let name = names.filter(|name| name.starts_with(char::is_alphabetic)).find(is_unknown);

    let quotations = quotations.map(|quotation| Problem::Quotation(quotation.into()));
    let code = name.map(|name| Problem::Code(name.into()));
    quotations.chain(code).chain(unknown_links(&statement.links, pages)).collect()
}

/// Each link is to one of `pages`, or is in one.
pub(crate) fn unknown_links(links: &[String], pages: &[&Page]) -> Vec<Problem> {
    let unknown = links.iter().filter(|link| !pages.iter().any(|page| page.has_link(link)));
    unknown.cloned().map(Problem::Link).collect()
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
