//! Cuts a page into pieces, at headings and paragraphs where it can.

use text_splitter::{ChunkConfig, ChunkSizer, MarkdownSplitter};

use crate::load::Page;

const PART_BYTES: usize = 32_000;

/// What the model reads for a piece. The title tells it what "it" and "this option" are about.
pub(crate) fn with_title(title: &str, piece: &str) -> String {
    format!("{}\n\n{piece}", agent_tools::cut(title, 200))
}

/// Pieces that, [`with_title`], have a `size` of at most `window`.
pub(super) fn split(page: &Page, window: usize, size: impl Fn(&str) -> usize) -> Vec<String> {
    // The splitter can leave a heading by itself, where it would match well and say nothing.
    // So a scrap of up to this size is joined to what follows, which leaves room for it.
    let scrap = window / 16;
    let room = window - size(&with_title(&page.title, "")) - scrap;
    let splitter = MarkdownSplitter::new(ChunkConfig::new(room).with_sizer(Sizer(&size)));

    // A splitter's time can grow with the square of its input, so a book is cut into parts first.
    let parts = MarkdownSplitter::new(ChunkConfig::new(PART_BYTES).with_sizer(Sizer(str::len)));

    let mut pieces: Vec<String> = Vec::new();
    for chunk in parts.chunks(&page.body).flat_map(|part| splitter.chunks(part)) {
        let heading = pieces.pop_if(|last| size(&format!("{last}\n\n")) <= scrap);
        pieces
            .push(heading.map_or_else(|| chunk.into(), |heading| format!("{heading}\n\n{chunk}")));
    }
    pieces
}

struct Sizer<F>(F);

impl<F: Fn(&str) -> usize> ChunkSizer for Sizer<F> {
    fn size(&self, text: &str) -> usize {
        self.0(text)
    }
}

#[cfg(test)]
mod tests {
    use testkit::proptest::proptest;

    use super::*;

    fn page(title: &str, body: &str) -> Page {
        Page { title: title.into(), source: String::new(), body: body.into() }
    }

    #[test]
    fn a_heading_stays_with_its_long_section() {
        let section = "A sentence of some length. ".repeat(20);
        let pieces =
            split(&page("T", &format!("# One\n\n{section}\n\n# Two\n\n{section}")), 400, str::len);
        let starts: Vec<_> = pieces.iter().map(|piece| &piece[..10]).collect();
        assert_eq!(starts, ["# One\n\nA s", "A sentence", "# Two\n\nA s", "A sentence"]);
    }

    proptest! {
        #![proptest_config(testkit::seeded(64))]

        #[test]
        fn pieces_fit_the_window_and_lose_nothing(title in ".{0,100}", body in "(# |\n|\n\n|```|- |固|[a-z]{1,40}|\\. |.){0,300}") {
            let pieces = split(&page(&title, &body), 254, str::len);
            assert!(pieces.iter().all(|piece| with_title(&title, piece).len() <= 254));
            let ink = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(ink(&pieces.concat()), ink(&body));
        }
    }
}
