//! Cuts a page into passages, at headings and paragraphs where it can.

use text_splitter::{ChunkConfig, ChunkSizer, MarkdownSplitter, TextSplitter};

use super::blocks::{Block, blocks, says_something};
use crate::load::{Layout, Page};

// A splitter's time can grow with the square of its input, so it is given one part at a time. The
// part is smaller when the splitter has only words to cut between, and no blocks.
const PART_BYTES: usize = 32_000;
const BLOCK_BYTES: usize = 8_000;

/// What the model reads for a passage. The title tells it what "it" and "this option" are about.
pub(crate) fn with_title(title: &str, passage: &str) -> String {
    format!("{}\n\n{passage}", agent_tools::cut(title, 200))
}

/// Cuts a page into passages whose `size`, with the title added by [`with_title`], is at most
/// `window`.
pub(super) fn split(page: &Page, window: usize, size: impl Fn(&str) -> usize) -> Vec<String> {
    // The splitter can leave a heading by itself, where it would match well and say nothing. So a
    // passage of up to this size is joined to the next, and every passage leaves room for that.
    let scrap = window / 16;
    let cutter = Cutter { room: window - size(&with_title(&page.title, "")) - scrap, size: &size };
    let mut chunks = match page.layout {
        Layout::Lines => cutter.lines(&page.body),
        layout => cutter.blocks(&page.body, layout == Layout::Markdown),
    };
    if chunks.is_empty() {
        chunks = cutter.lines(&page.body); // Markup is all that this page can be found by.
    }

    let mut passages: Vec<String> = Vec::new();
    for chunk in chunks {
        match passages.last_mut().filter(|last| size(&format!("{last}\n\n")) <= scrap) {
            Some(heading) => *heading += &format!("\n\n{chunk}"),
            None => passages.push(chunk),
        }
    }
    passages
}

#[derive(Clone, Copy)]
struct Cutter<'a> {
    room: usize,
    size: &'a dyn Fn(&str) -> usize,
}

impl ChunkSizer for Cutter<'_> {
    fn size(&self, text: &str) -> usize {
        (self.size)(text)
    }
}

impl Cutter<'_> {
    fn blocks(self, body: &str, drops_markup: bool) -> Vec<String> {
        let splitter = MarkdownSplitter::new(ChunkConfig::new(self.room).with_sizer(self));
        let cut = |part: &str| -> Vec<String> {
            let mut chunks =
                by_parts(part, 2 * PART_BYTES, |part| splitter.chunk_indices(part).collect());
            chunks.retain(|chunk| !drops_markup || says_something(chunk));
            chunks
        };

        let (mut chunks, mut part, mut done) = (Vec::new(), String::new(), 0);
        for (block, range) in blocks(body) {
            part += &body[done.min(range.start)..range.start];
            let text = &body[done.max(range.start)..range.end];
            done = range.end;
            let is_long_table = block == Block::Table && self.size(text) > self.room;
            if block == Block::Markup && drops_markup {
                continue;
            } else if is_long_table || text.len() > BLOCK_BYTES {
                chunks.extend(cut(&std::mem::take(&mut part)));
                chunks.extend(if is_long_table { self.table(text) } else { self.lines(text) });
                continue;
            } else if part.len() > PART_BYTES / if block == Block::Heading { 2 } else { 1 } {
                chunks.extend(cut(&std::mem::take(&mut part)));
            }
            part += text;
        }
        chunks.extend(cut(&(part + &body[done..])));
        chunks
    }

    /// Rows mean little without their header, so each passage repeats it.
    fn table(self, table: &str) -> Vec<String> {
        let [names, rule, rows] = table.splitn(3, '\n').collect::<Vec<_>>()[..] else {
            return self.lines(table);
        };
        // Shorten the rule under the header, since each dash is a token.
        let columns = rule.split('|').filter(|cell| cell.contains('-')).count();
        let names = names.split_whitespace().collect::<Vec<_>>().join(" ");
        let header = format!("{names}\n|{}\n", "-|".repeat(columns));
        let room = self.room.saturating_sub(self.size(&header));
        if room < self.room / 4 || rows.trim().is_empty() {
            return self.lines(table);
        }
        let rows = Self { room, ..self }.lines(rows);
        rows.into_iter().map(|rows| format!("{header}{rows}")).collect()
    }

    fn lines(self, text: &str) -> Vec<String> {
        let splitter = TextSplitter::new(ChunkConfig::new(self.room).with_sizer(self));
        by_parts(text, BLOCK_BYTES, |part| splitter.chunk_indices(part).collect())
    }
}

/// Calls `cut` on `bytes` of the text at a time. The last chunk of a part may be incomplete, so the
/// next part starts with it.
fn by_parts(mut rest: &str, bytes: usize, cut: impl Fn(&str) -> Vec<(usize, &str)>) -> Vec<String> {
    let mut all = Vec::new();
    while !rest.is_empty() {
        let part = &rest[..rest.floor_char_boundary(bytes)];
        let mut chunks = cut(part);
        let broken_off = chunks.pop_if(|(start, _)| *start > 0 && part.len() < rest.len());
        all.extend(chunks.into_iter().map(|(_, chunk)| chunk.to_owned()));
        rest = &rest[broken_off.map_or(part.len(), |(start, _)| start)..];
    }
    all
}

#[cfg(test)]
mod tests {
    use testkit::proptest::proptest;

    use super::*;

    fn page(title: &str, body: &str) -> Page {
        Page {
            title: title.into(),
            source: String::new(),
            body: body.into(),
            layout: Layout::Prose,
        }
    }

    #[test]
    fn a_heading_stays_with_its_long_section() {
        let section = "A sentence of some length. ".repeat(20);
        let passages =
            split(&page("T", &format!("# One\n\n{section}\n\n# Two\n\n{section}")), 400, str::len);
        let starts: Vec<_> = passages.iter().map(|passage| &passage[..10]).collect();
        assert_eq!(starts, ["# One\n\nA s", "A sentence", "# Two\n\nA s", "A sentence"]);
    }

    proptest! {
        #![proptest_config(testkit::seeded(64))]

        #[test]
        fn passages_fit_the_window_and_lose_nothing(title in ".{0,100}", body in "(# |\n|\n\n|```|- |固|[a-z]{1,40}|\\. |.){0,300}") {
            let passages = split(&page(&title, &body), 254, str::len);
            assert!(passages.iter().all(|passage| with_title(&title, passage).len() <= 254));
            let ink = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(ink(&passages.concat()), ink(&body));
        }
    }
}
