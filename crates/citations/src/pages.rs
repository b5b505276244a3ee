//! The pages that were read: which of them a citation names, and what each holds.

use std::{
    collections::{HashMap, HashSet},
    sync::{LazyLock, OnceLock},
};

use agent_tools::Passage;
use regex::Regex;

use crate::{
    markdown,
    nearest::{self, Stems},
    sentences,
    words::Words,
};

/// What parts the names in `[Backups, Restores]` and `【2†Backups】`.
static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[,;:|†&、，；]| and ").expect("the pattern is valid"));
/// What a model puts beside a name: `Source:`, or with a `†`, a result's number and its lines.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[Ss]ources?:|[0-9:]+†)|†L[0-9]+(?:-L?[0-9]+)?$").expect("the pattern is valid")
});
/// A title in a list is found if it has no more separators than this in it.
const MAX_SEPARATORS: usize = 8;
/// Text with no full stop, such as a list of fields, is read in pieces of about this size.
const MAX_SENTENCE_BYTES: usize = 800;

pub(crate) struct Pages<'a> {
    pages: Vec<Page<'a>>,
    /// Places in `pages`, by title and by source.
    named: HashMap<Words, Vec<usize>>,
}

/// The passages that were read of one page.
pub(crate) struct Page<'a> {
    pub title: &'a str,
    pub source: &'a str,
    passages: Vec<&'a str>,
    /// Worked out once, and only if it is needed.
    contents: OnceLock<Contents>,
}

#[derive(Default)]
struct Contents {
    /// The title and each passage apart, so that no quotation runs from one into the next.
    texts: Vec<(String, Words)>,
    sentences: Vec<(String, Stems)>,
}

/// The names in one citation.
pub(crate) struct Named<'a> {
    pub read: Vec<&'a Page<'a>>,
    pub unread: Vec<String>,
}

impl<'a> Pages<'a> {
    pub fn new(read: &'a [Passage]) -> Self {
        let (mut pages, mut places) = (Vec::new(), HashMap::new());
        let mut named = HashMap::<Words, Vec<usize>>::new();
        for Passage { title, source, body } in read {
            let place = *places.entry((title, source)).or_insert_with(|| {
                let names =
                    [title, &markdown::read(title).text, source].map(|name| Words::quoted(name));
                for name in names.into_iter().filter(|name| !name.is_empty()) {
                    named.entry(name).or_default().push(pages.len());
                }
                pages.push(Page { title, source, passages: Vec::new(), contents: OnceLock::new() });
                pages.len() - 1
            });
            pages[place].passages.push(body);
        }
        Self { pages, named }
    }

    pub fn all(&self) -> Vec<&Page<'_>> {
        self.pages.iter().collect()
    }

    /// Each page that these citations name, once, in the order cited.
    pub fn cited_by(&self, citations: &[String]) -> Named<'_> {
        let (mut all, mut seen) = (Named { read: Vec::new(), unread: Vec::new() }, HashSet::new());
        for Named { read, unread } in citations.iter().map(|citation| self.look_up(citation)) {
            all.read.extend(read.into_iter().filter(|page| seen.insert((page.title, page.source))));
            all.unread.extend(unread);
        }
        all
    }

    /// Whether these words name no page, and one has them in brackets too, as in `stages[0]`.
    pub fn has_in_brackets(&self, words: &str) -> bool {
        let bracketed = format!("[{words}]");
        let mut texts = self.pages.iter().flat_map(|page| &page.contents().texts);
        self.look_up(words).read.is_empty() && texts.any(|(text, _)| text.contains(&bracketed))
    }

    /// A small model may copy the `[Title]` of its instructions, or the line above a passage. Or it
    /// may put its whole answer in the brackets.
    pub fn without_echoes(&self, answer: &str) -> String {
        let inside = answer.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let is_prose =
            |it: &&str| it.ends_with('.') && !it.contains(['[', ']']) && self.called(it).is_none();
        let mut answer = inside.filter(is_prose).unwrap_or(answer).to_owned();
        if self.called("Title").is_none() {
            answer = answer.replace(" [Title]", "").replace("[Title]", "");
        }
        for Page { title, source, .. } in self.pages.iter().filter(|it| !it.source.is_empty()) {
            answer = answer.replace(&format!("[{title}] {source}"), &format!("[{title}]"));
        }
        answer.trim().into()
    }

    fn look_up(&self, citation: &str) -> Named<'_> {
        if let Some(read) = self.called(citation) {
            return Named { read, unread: Vec::new() };
        }
        let list = LABEL.replace_all(citation.trim(), "");
        let (mut named, mut rest) = (Named { read: Vec::new(), unread: Vec::new() }, &*list);
        while !rest.is_empty() {
            // A title can have a comma in it, so the longest name that fits is taken.
            let cuts =
                SEPARATOR.find_iter(rest).map(|separator| (separator.start(), separator.end()));
            let cuts: Vec<_> =
                cuts.chain([(rest.len(), rest.len())]).take(MAX_SEPARATORS + 1).collect();
            let found =
                cuts.iter().rev().find_map(|&cut| Some((self.called(&rest[..cut.0])?, cut)));
            let (pages, (end, next)) = found.unwrap_or((Vec::new(), cuts[0]));
            let name = rest[..end].trim();
            named.unread.extend((pages.is_empty() && !name.is_empty()).then(|| name.to_owned()));
            named.read.extend(pages);
            rest = &rest[next..];
        }
        if named.read.is_empty() {
            named.unread = vec![citation.to_owned()];
        }
        named
    }

    fn called(&self, name: &str) -> Option<Vec<&Page<'_>>> {
        let places = self.named.get(&Words::quoted(name))?;
        Some(places.iter().map(|&place| &self.pages[place]).collect())
    }
}

impl Page<'_> {
    pub fn sentences(&self) -> &[(String, Stems)] {
        &self.contents().sentences
    }

    pub fn has_words(&self, phrase: &Words) -> bool {
        self.contents().texts.iter().any(|(_, words)| words.contains(phrase))
    }

    /// Whether `link` is this page's own address, or the whole of one that is in it.
    pub fn has_link(&self, link: &str) -> bool {
        let ends_there = |after: &str| {
            let after = after.trim_start_matches(['.', ',', ';', ':', '!', '?', '/', '*', '_']);
            after
                .chars()
                .next()
                .is_none_or(|c| c.is_whitespace() || ")]>\"'`#".contains(c) || !c.is_ascii())
        };
        let is_in = |text: &&str| text.split(link).skip(1).any(ends_there);
        is_in(&self.source) || self.passages.iter().any(is_in)
    }

    fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| {
            let texts = [self.title].into_iter().chain(self.passages.iter().copied());
            let texts: Vec<String> = texts.map(|text| markdown::read(text).text).collect();
            let paragraphs = texts[1..].iter().flat_map(|text| text.split("\n\n"));
            // Passages of one page may overlap.
            let mut seen = HashSet::new();
            let sentences =
                paragraphs.flat_map(sentences::split).filter(|it| seen.insert(it.clone()));
            let sentences =
                sentences.flat_map(in_pieces).map(|it| (it.clone(), nearest::stems(&it)));
            Contents {
                sentences: sentences.collect(),
                texts: texts.iter().map(|text| (text.clone(), Words::quoted(text))).collect(),
            }
        })
    }
}

fn in_pieces(sentence: String) -> Vec<String> {
    let (mut pieces, mut rest) = (Vec::new(), sentence.as_str());
    while rest.len() > MAX_SENTENCE_BYTES {
        let fitting = &rest[..rest.floor_char_boundary(MAX_SENTENCE_BYTES)];
        let piece = fitting.rsplit_once(' ').map_or(fitting, |(words, _)| words);
        pieces.push(piece.into());
        rest = rest[piece.len()..].trim_start();
    }
    pieces.push(rest.into());
    pieces
}
