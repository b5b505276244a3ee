//! Joins a PDF page's pieces of text into lines, paragraphs and headings.
//!
//! pdf-inspector's own Markdown is not used: it can take prose for a table and scramble it, and it
//! drops a lone number as a page number.

use std::ops::Range;

use agent_tools::one_line;
use pdf_inspector::{TextItem, types::ItemType};

use super::order::sort_as_drawn;

// Distances are in font sizes.
const WORD_GAP: f32 = 0.12;
const CELL_GAP: f32 = 1.15;
const LINE_GAP: f32 = 0.6;
const PARAGRAPH_GAP: f32 = 1.7;
const HEADING_SIZE: f32 = 1.15;
/// A shorter line was ended on purpose, and not by the margin.
const FULL_LINE_BYTES: usize = 35;
/// Lines that are all shorter are the cells of a table, and not a column of prose.
const CELL_BYTES: usize = 25;

struct Line {
    text: String,
    size: f32,
    y: f32,
}

pub(super) fn to_markdown(mut items: Vec<TextItem>) -> String {
    items.retain(|item| matches!(item.item_type, ItemType::Text | ItemType::FormField));
    items.retain(|item| !item.text.trim().is_empty());
    let usual_size = usual_size(&items);
    let is_heading = |line: &Line| line.size > HEADING_SIZE * usual_size;

    let (mut text, mut above, mut columns) = (String::new(), None::<Line>, Vec::new());
    for items in lines(items, usual_size) {
        let (size, y) = (self::usual_size(&items), items[0].y);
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

/// The lines as they are drawn, each with its pieces in the order of reading.
fn lines(mut items: Vec<TextItem>, usual_size: f32) -> Vec<Vec<TextItem>> {
    sort_as_drawn(&mut items);
    for field in items.iter_mut().filter(|item| is_field(item)) {
        (field.font_size, field.y) = (usual_size, field.y + 0.2 * usual_size);
    }
    let is_level =
        |a: &TextItem, b: &TextItem| (a.y - b.y).abs() < LINE_GAP * a.font_size.max(b.font_size);
    let is_short =
        |line: &[TextItem]| line.iter().map(|it| it.text.len()).sum::<usize>() < CELL_BYTES;
    let drawn: Vec<_> = items.chunk_by(is_level).collect();

    let mut lines: Vec<Vec<TextItem>> = Vec::new();
    for (at, &line) in drawn.iter().enumerate() {
        // Some programs draw a table column by column, or a form's values after all its labels.
        let around = &drawn[at.saturating_sub(1)..drawn.len().min(at + 2)];
        let is_value = is_field(&line[0]) || around.iter().all(|line| is_short(line));
        let is_its_row = |row: &&mut Vec<TextItem>| {
            is_level(&row[0], &line[0]) && (is_field(&line[0]) || is_short(&row[row.len() - 1..]))
        };
        let is_above = |other: &Vec<TextItem>| is_field(&line[0]) && other[0].y < line[0].y;
        match lines.iter_mut().filter(|_| is_value).find(is_its_row) {
            Some(row) => row.extend_from_slice(line),
            None => {
                lines.insert(lines.iter().position(is_above).unwrap_or(lines.len()), line.to_vec())
            }
        }
    }
    for line in &mut lines {
        line.sort_by(|a, b| a.x.total_cmp(&b.x));
        let letters = line.iter().flat_map(|item| item.text.chars()).filter(|c| c.is_alphabetic());
        if 2 * letters.clone().filter(|&letter| is_right_to_left(letter)).count() > letters.count()
        {
            line.reverse();
        }
    }
    lines
}

fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{5d0}'..='\u{6ff}') && letter.is_alphabetic()
}

fn is_field(item: &TextItem) -> bool {
    matches!(item.item_type, ItemType::FormField)
}

/// A line cut at its wide gaps, with how far across the page each part reaches.
fn cells(items: &[TextItem], size: f32) -> Vec<(String, Range<f32>)> {
    // The gap between two items, whichever way the line runs.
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
            // Mark struck text but keep it, since the stroke may really be a table's rule.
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
        if is_right_to_left(letter) && text.ends_with(|last: char| last.is_ascii_alphabetic()) {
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
