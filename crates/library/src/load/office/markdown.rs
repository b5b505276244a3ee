//! Writes anydoc's blocks as Markdown. Its own writer adds emphasis and escapes, which would stop a
//! quotation from matching its page, and it keeps text that is struck out.

use std::sync::LazyLock;

use agent_tools::{markdown_table, one_line};
use anydoc::model::{Block, CellSlot, Document, Inline, Note, Table, TableKind, checkbox_text};
use regex::Regex;

/// LaTeX patterns, each with a plainer replacement.
static PLAINER: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    [
        (r"(\\[a-zA-Z]+)(\\mathrm|\\text)", "$1 $2"),
        (r"\\(?:mathrm|text)\{([^{}]*)\}", "$1"),
        (r"\\frac\{(\w+)\}\{(\w+)\}", " $1/$2 "),
    ]
    .map(|(pattern, plainer)| (Regex::new(pattern).expect("the patterns are valid"), plainer))
});

pub(super) struct Writer<'a> {
    document: &'a Document,
    /// The footnotes that have been referred to, in that order.
    notes: Vec<&'a Note>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, notes: Vec::new() }
    }

    /// The blocks, and then their footnotes.
    pub(super) fn whole(document: &'a Document, blocks: &[Block]) -> String {
        let mut writer = Self::new(document);
        let mut text = writer.blocks(blocks);
        for (note, number) in writer.notes.clone().into_iter().zip(1..) {
            text += &format!("\n\n[^{number}]: {}", writer.blocks(&note.blocks));
        }
        text
    }

    fn blocks(&mut self, blocks: &[Block]) -> String {
        let texts = blocks.iter().map(|block| self.block(block));
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    pub(super) fn block(&mut self, block: &Block) -> String {
        let marked = |mark: &str, text: String| {
            if text.is_empty() { text } else { format!("{mark} {text}") }
        };
        match block {
            Block::Heading { level, content, .. } => marked(
                &"#".repeat(usize::from(*level).clamp(1, 6)),
                one_line(&self.inlines(content)),
            ),
            Block::Paragraph(content) => self.inlines(content).trim().into(),
            Block::List(list) => {
                let items = list.items.iter().zip(list.start..).map(|(item, number)| {
                    let label = item.marker_label.clone().unwrap_or(list.marker.label(number));
                    marked(&label, self.blocks(&item.blocks))
                });
                items.filter(|item| !item.is_empty()).collect::<Vec<_>>().join("\n")
            }
            Block::Table(table) if table.kind == TableKind::Layout || table.is_single_cell() => {
                self.rows(table).concat().join("\n\n").trim().into()
            }
            Block::Table(table) => markdown_table(&self.rows(table)),
            Block::BlockQuote(blocks) => marked(">", self.blocks(blocks)),
            Block::CodeBlock { text, .. } => format!("```\n{text}\n```"),
            Block::Math(tex) => one_line(&formula(tex)),
            Block::Rule => String::new(),
        }
    }

    /// The table's rows, padded to the same width.
    pub(super) fn rows(&mut self, table: &Table) -> Vec<Vec<String>> {
        let width = table.grid.iter().map(Vec::len).max().unwrap_or(0);
        let mut cell = |slot: Option<&CellSlot>| match slot {
            Some(CellSlot::Origin(cell)) => self.blocks(&cell.blocks),
            _ => String::new(),
        };
        table.grid.iter().map(|row| (0..width).map(|at| cell(row.get(at))).collect()).collect()
    }

    fn inlines(&mut self, inlines: &[Inline]) -> String {
        let text = |inline: &Inline| match inline {
            Inline::Text { text, style } if !style.strike => text.clone(),
            Inline::Link { content, .. } => self.inlines(content),
            Inline::NoteRef(id) => {
                self.notes.extend(self.document.notes.iter().find(|note| note.id == *id));
                format!("[^{}]", self.notes.len())
            }
            Inline::LineBreak => "\n".into(),
            Inline::Math(tex) => formula(tex),
            Inline::Checkbox(is_checked) => checkbox_text(*is_checked).into(),
            // Such as an old equation, which must not vanish from the middle of a sentence.
            Inline::Image { alt, .. } if alt.starts_with("Embedded object") => format!("[{alt}]"),
            Inline::Text { .. } | Inline::Image { .. } | Inline::Anchor(_) => String::new(),
        };
        let text: String = inlines.iter().map(text).collect();
        text.lines().map(one_line).collect::<Vec<_>>().join("\n")
    }
}

/// The formula as LaTeX, simplified where possible: ½ becomes `1/2`.
fn formula(tex: &str) -> String {
    let tex = PLAINER
        .iter()
        .fold(tex.to_owned(), |tex, (it, plainer)| it.replace_all(&tex, *plainer).into());
    if tex.contains(['\\', '{']) { format!("${tex}$") } else { tex }
}
