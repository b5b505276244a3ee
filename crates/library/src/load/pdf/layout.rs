//! Joins a PDF page's pieces of text into lines, paragraphs and headings.
//!
//! pdf-inspector finds the columns and the order of reading. Its own Markdown is not used: it can
//! take prose for a table and scramble it, and it drops a lone number as a page number.

use std::ops::Range;

use agent_tools::one_line;
use pdf_inspector::{
    TextItem,
    extractor::{TextLine, group_into_lines_preserving_all_text},
    types::ItemType,
};

// Distances are in font sizes.
const WORD_GAP: f32 = 0.12;
const CELL_GAP: f32 = 1.15;
const PARAGRAPH_GAP: f32 = 1.7;
const HEADING_SIZE: f32 = 1.15;
/// A shorter line was ended on purpose, and not by the margin.
const FULL_LINE_BYTES: usize = 35;

struct Line {
    text: String,
    size: f32,
    y: f32,
}

pub(super) fn to_markdown(mut items: Vec<TextItem>) -> String {
    items.retain(|item| matches!(item.item_type, ItemType::Text | ItemType::FormField));
    items.retain(|item| !item.text.trim().is_empty());
    let usual_size = usual_size(&items);
    place_fields(&mut items, usual_size);
    let is_heading = |line: &Line| line.size > HEADING_SIZE * usual_size;

    let (mut text, mut above, mut columns) = (String::new(), None::<Line>, Vec::new());
    for TextLine { items, y, .. } in group_into_lines_preserving_all_text(items) {
        let size = self::usual_size(&items);
        let line = Line { text: row(cells(&items, size), &mut columns), size, y };
        let same_paragraph = above.filter(|above| {
            let gap = (above.y - line.y).abs();
            is_heading(above) == is_heading(&line) && gap < PARAGRAPH_GAP * line.size
        });
        match same_paragraph.map(|above| above.text) {
            None if is_heading(&line) => text += "\n\n# ",
            None => text += "\n\n",
            Some(above) if is_hyphenated(&above, &line.text) => _ = text.pop(),
            Some(_) if is_heading(&line) => text += " ",
            Some(above) if above.len() < FULL_LINE_BYTES || above.contains(" | ") => text += "\n",
            Some(_) if line.text.starts_with(|c: char| c.is_numeric() || c == '•') => {
                text += "\n"
            }
            Some(_) => text += " ",
        }
        text += &line.text;
        above = Some(line);
    }
    text
}

/// A form's values come last and have no size. This puts each on the line of its label.
fn place_fields(items: &mut Vec<TextItem>, size: f32) {
    for field in items.extract_if(.., |item| is_field(item)).collect::<Vec<_>>() {
        let beside =
            items.iter().map(|item| item.y).find(|y| (field.y - 3.0..field.y + size).contains(y));
        let field =
            TextItem { y: beside.unwrap_or(field.y), font_size: size, height: size, ..field };
        let after = items.iter().position(|item| (-item.y, item.x) > (-field.y, field.x));
        items.insert(after.unwrap_or(items.len()), field);
    }
}

fn is_field(item: &TextItem) -> bool {
    matches!(item.item_type, ItemType::FormField)
}

/// A line cut at its wide gaps, with how far across the page each part reaches.
fn cells(items: &[TextItem], size: f32) -> Vec<(String, Range<f32>)> {
    // To whichever side the line runs.
    let gap = |a: &TextItem, b: &TextItem| (b.x - a.x - a.width).max(a.x - b.x - b.width) / size;
    let is_one_cell = |a: &TextItem, b: &TextItem| {
        // Justified text can have a wide gap after a sentence.
        let widest = if a.text.trim_end().ends_with('.') { 2.0 * CELL_GAP } else { CELL_GAP };
        gap(a, b) <= widest && !is_field(a) && !is_field(b)
    };
    let cell = |items: &[TextItem]| {
        let mut text = String::new();
        for (before, item) in [&items[0]].into_iter().chain(items).zip(items) {
            if gap(before, item) > WORD_GAP {
                text += " ";
            } else if item.font_size < before.font_size && item.y > before.y + 0.2 * item.font_size
            {
                text += "^"; // Or 10² would be 102.
            }
            // Marked and not left out, since a stroke is told from a table's rule only by its place.
            text += &if item.is_strikeout {
                format!(" ~~{}~~ ", item.text.trim())
            } else {
                item.text.clone()
            };
        }
        let last = &items[items.len() - 1];
        (with_scripts_apart(&one_line(&text)), items[0].x..last.x + last.width)
    };
    items.chunk_by(is_one_cell).map(cell).collect()
}

/// The cells, with blanks where `columns`, which are those of the last full row, have nothing.
fn row(cells: Vec<(String, Range<f32>)>, columns: &mut Vec<Range<f32>>) -> String {
    let is_under = |a: &Range<f32>, b: &Range<f32>| a.start < b.end && b.start < a.end;
    let in_column = |column| cells.iter().find(|(_, reach)| is_under(reach, column));
    let placed: Vec<_> = columns.iter().map(|column| in_column(column).map(|it| &*it.0)).collect();
    if cells.len() > 1 && placed.iter().flatten().eq(cells.iter().map(|(text, _)| text)) {
        return placed.iter().map(|cell| cell.unwrap_or_default()).collect::<Vec<_>>().join(" | ");
    }
    let texts: Vec<String>;
    (texts, *columns) = cells.into_iter().unzip();
    texts.join(" | ")
}

/// pdf-inspector loses the space between a Latin word and the Hebrew or Arabic one after it.
fn with_scripts_apart(text: &str) -> String {
    text.chars().fold(String::new(), |mut text, letter| {
        let is_right_to_left = matches!(letter, '\u{5d0}'..='\u{6ff}') && letter.is_alphabetic();
        if is_right_to_left && text.ends_with(|last: char| last.is_ascii_alphabetic()) {
            text.push(' ');
        }
        text.push(letter);
        text
    })
}

/// The size of the median letter. A form's field has none.
fn usual_size(items: &[TextItem]) -> f32 {
    let sizes = items.iter().flat_map(|item| item.text.bytes().map(|_| item.font_size));
    let mut sizes: Vec<_> = sizes.filter(|&size| size > 0.0).collect();
    sizes.sort_by(f32::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(1.0)
}

fn is_hyphenated(above: &str, below: &str) -> bool {
    above.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_lowercase))
        && below.starts_with(char::is_lowercase)
}
