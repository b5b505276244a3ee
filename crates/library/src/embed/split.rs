//! Cuts a page into pieces, at headings and paragraphs where it can.

use text_splitter::{ChunkConfig, ChunkSizer, MarkdownSplitter};

use crate::load::Page;

/// What the model reads for a piece. The title tells it what "it" and "this option" are about.
pub(crate) fn with_title(title: &str, piece: &str) -> String {
    format!("{}\n\n{piece}", agent_tools::cut(title, 200))
}

/// Pieces that, [`with_title`], have a `size` of at most `window`.
pub(super) fn split(page: &Page, window: usize, size: impl Fn(&str) -> usize) -> Vec<String> {
    let room = window - size(&with_title(&page.title, ""));
    let splitter = MarkdownSplitter::new(ChunkConfig::new(room).with_sizer(Sizer(size)));
    splitter.chunks(&page.body).map(str::to_owned).collect()
}

struct Sizer<F>(F);

impl<F: Fn(&str) -> usize> ChunkSizer for Sizer<F> {
    fn size(&self, text: &str) -> usize {
        self.0(text)
    }
}
