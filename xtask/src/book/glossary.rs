//! The glossary's table as one section for each term, so that a link or a search can lead to it.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::lesson::Lesson;

pub const PAGE: &str = "docs/glossary.md";

/// The term, meaning and lessons in a row of the table.
fn entry(line: &str) -> Option<[&str; 3]> {
    let cells: Vec<_> = line.strip_prefix("| ")?.strip_suffix(" |")?.split(" | ").collect();
    cells.try_into().ok().filter(|[term, ..]: &[&str; 3]| *term != "Term")
}

fn anchor(term: &str) -> String {
    let first_name = term.split(',').next().unwrap_or(term);
    first_name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-")
}

pub fn in_sections(glossary: &str, lessons: &[Lesson]) -> String {
    let link = |number: &str| match lessons.iter().find(|it| it.number.to_string() == number) {
        Some(lesson) => format!("[lesson {number}](/lessons/{})", lesson.id),
        None => number.to_owned(),
    };
    let section = |line: &str| match entry(line) {
        Some([term, meaning, numbers]) => {
            let links = numbers.split(", ").map(link).collect::<Vec<_>>().join(" and ");
            format!("\n### {term} {{#{}}}\n\n{meaning}. See {links}.\n", anchor(term))
        }
        None if line.starts_with('|') => String::new(),
        None => format!("{line}\n"),
    };
    glossary.lines().map(section).collect()
}

/// Links each term that `text` has in bold to its section.
pub fn with_links(text: &str, glossary: &str) -> String {
    let section_of = |bold: &str| {
        let bold = bold.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let is_it = |name: &str| [Some(&*bold), bold.strip_suffix('s')].contains(&Some(name));
        let mut terms = glossary.lines().filter_map(entry).map(|[term, ..]| term);
        terms.find(|term| term.to_lowercase().split(", ").any(is_it)).map(anchor)
    };
    let (mut linked, mut done, mut is_in_link) = (String::new(), 0, false);
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { .. }) => is_in_link = true,
            Event::End(TagEnd::Link) => is_in_link = false,
            Event::Start(Tag::Strong) if !is_in_link && range.start >= done => {
                let (before, bold) = (&text[done..range.start], &text[range.clone()]);
                if let Some(anchor) = section_of(bold.trim_matches('*')) {
                    linked += &format!("{before}[{bold}](/{PAGE}#{anchor})");
                    done = range.end;
                }
            }
            _ => {}
        }
    }
    linked + &text[done..]
}

#[test]
fn a_bold_term_is_linked_by_any_of_its_names_unless_it_is_in_a_link() {
    let glossary = "| Term | Meaning | Lesson |\n|---|---|---|\n| Chunk, passage | A piece | 3 |";
    assert_eq!(
        with_links("**Passages**, **term**, chunk, [**chunk**](a)", glossary),
        "[**Passages**](/docs/glossary.md#chunk), **term**, chunk, [**chunk**](a)"
    );
}
