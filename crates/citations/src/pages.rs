//! The pages that were read: which of them a citation names, and what each holds.

use std::{collections::HashMap, sync::LazyLock};

use agent_tools::Passage;
use regex::Regex;

use crate::{Sentence, markdown, nearest, pattern, words::Words};

/// What parts the names in `[Backups, Restores]` and `【2†Backups】`.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern("[,;:|†&、，；]| and "));
/// What a model puts beside a name: `Source:`, or with a `†`, a result's number and its lines.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\p{L}+: |[0-9:]+†)|†L[0-9]+(?:-L?[0-9]+)?$"));
/// A title in a list is found if it has no more separators than this in it.
const MAX_SEPARATORS: usize = 8;
/// Text with no full stop, such as a list of fields, is read in pieces of about this size.
const MAX_SENTENCE_BYTES: usize = 800;

#[derive(Default)]
pub(crate) struct Pages<'a> {
    pub sentences: Vec<Sentence>,
    read: &'a [Passage],
    /// Each title and passage apart, with its page's place, so that no quotation spans two.
    texts: Vec<(usize, Words)>,
    /// The pages' places, by title and by source.
    named: HashMap<Words, Vec<usize>>,
}

impl<'a> Pages<'a> {
    pub fn new(read: &'a [Passage]) -> Self {
        let mut pages = Self { read, ..Self::default() };
        for (at, Passage { title, source, body }) in read.iter().enumerate() {
            let is_its_page = |it: &&Passage| (&it.title, &it.source) == (title, source);
            let page_at = read.iter().position(|it| is_its_page(&it)).unwrap_or(at);
            for name in [title, &markdown::read(title).0, source].map(|name| Words::quoted(name)) {
                pages.named.entry(name).or_default().push(page_at);
            }
            let texts = [title, body].map(|text| (page_at, Words::quoted(&markdown::read(text).0)));
            pages.texts.extend(texts);
            // A search may have returned a part of a page that was also read whole.
            let mut others = read.iter().filter(is_its_page);
            if others.any(|it| it.body.len() > body.len() && it.body.contains(body)) {
                continue;
            }
            for text in markdown::pieces(body).iter().flat_map(|piece| shorter(&piece.text())) {
                let (page, source, stems) = (title.clone(), source.clone(), nearest::stems(&text));
                pages.sentences.push(Sentence { page, source, text, rank: 0, page_at, stems });
            }
        }
        pages.named.retain(|name, _| !name.is_empty());
        // Sub-agents finish in any order, and that should not change what the judge reads.
        pages.sentences.sort_by(|a, b| (&a.page, &a.source).cmp(&(&b.page, &b.source)));
        pages
    }

    /// The pages that one citation names, and the names in it that are no page's.
    pub fn named_in(&self, citation: &str) -> (Vec<usize>, Vec<String>) {
        if let Some(read) = self.called(citation) {
            return (read, Vec::new());
        }
        let list = LABEL.replace_all(citation.trim(), "");
        let (mut read, mut unread, mut rest) = (Vec::new(), Vec::new(), &*list);
        while !rest.is_empty() {
            // A title can have a comma in it, so the longest name that fits is taken.
            let cuts = SEPARATOR.find_iter(rest).map(|it| (it.start(), it.end()));
            let cuts: Vec<_> =
                cuts.take(MAX_SEPARATORS).chain([(rest.len(), rest.len())]).collect();
            let found =
                cuts.iter().rev().find_map(|&cut| Some((self.called(&rest[..cut.0])?, cut)));
            let (pages, (end, next)) = found.unwrap_or((Vec::new(), cuts[0]));
            let name = rest[..end].trim();
            unread.extend((pages.is_empty() && !name.is_empty()).then(|| name.to_owned()));
            read.extend(pages);
            rest = &rest[next..];
        }
        if read.is_empty() { (read, vec![citation.to_owned()]) } else { (read, unread) }
    }

    fn called(&self, name: &str) -> Option<Vec<usize>> {
        self.named.get(&Words::quoted(name)).cloned()
    }

    /// Whether any page has exactly this text.
    pub fn has(&self, text: &str) -> bool {
        self.read.iter().any(|passage| passage.body.contains(text))
    }

    /// Whether one of the `cited` pages has these words, or any page if none is cited.
    pub fn has_words(&self, cited: &[usize], phrase: &Words) -> bool {
        let mut texts = self.texts.iter().filter(|(at, _)| cited.is_empty() || cited.contains(at));
        texts.any(|(_, words)| words.contains(phrase))
    }

    /// Whether `link` is a page's own address, or the whole of one that is in a page.
    pub fn has_link(&self, link: &str) -> bool {
        let ends_there = |after: &str| {
            let after = after.trim_start_matches(['.', ',', ';', ':', '!', '?', '/', '*', '_']);
            !after.starts_with(|c: char| c.is_ascii_graphic() && !")]>\"'`#|".contains(c))
        };
        let mut texts = self.read.iter().flat_map(|passage| [&passage.source, &passage.body]);
        texts.any(|text| text.split(link).skip(1).any(ends_there))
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
        for Passage { title, source, .. } in self.read.iter().filter(|it| !it.source.is_empty()) {
            answer = answer.replace(&format!("[{title}] {source}"), &format!("[{title}]"));
        }
        answer.trim().into()
    }
}

fn shorter(mut rest: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let fitting = &rest[..rest.floor_char_boundary(MAX_SENTENCE_BYTES)];
        let words = fitting.rsplit_once(' ').filter(|_| fitting.len() < rest.len());
        let piece = words.map_or(fitting, |(words, _)| words);
        pieces.push(piece.into());
        rest = rest[piece.len()..].trim_start();
    }
    pieces
}
