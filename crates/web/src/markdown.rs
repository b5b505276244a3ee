//! Writes a web page's elements as Markdown.
//!
//! The converter htmd would change what a page says. It moves or loses a table's cells, renumbers
//! clauses, writes ½ as 12, and adds escapes that would stop a quotation from matching.

use agent_tools::{markdown_table, one_line};
use scraper::ElementRef;

use crate::visibility::{Visibility, selector};

/// Past this many cells a table's spans are ignored, or a small page could fill the memory.
const MAX_SPANNED_CELLS: usize = 100_000;
const BLOCKS: &str = "address article aside blockquote button caption center dd details dialog div \
    dl dt fieldset figcaption figure footer form header hr legend main ol p section summary table \
    td th tr ul";

pub(crate) struct Writer<'a> {
    visibility: &'a Visibility<'a>,
    text: String,
    /// Inside `<pre>`, white space is kept.
    is_preformatted: bool,
    /// The length of the text just after a list item's marker, which no break may follow.
    marker_end: usize,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(visibility: &'a Visibility<'a>) -> Self {
        Self { visibility, text: String::new(), is_preformatted: false, marker_end: 0 }
    }

    /// What is inside `parent`.
    pub(crate) fn write(mut self, parent: ElementRef) -> String {
        self.children(parent);
        self.text.trim_end().trim_start_matches('\n').into()
    }

    fn children(&mut self, parent: ElementRef) {
        let is_faint = self.visibility.is_faint(parent);
        for child in parent.children() {
            if let Some(text) = child.value().as_text() {
                // A faint space still parts the words on either side of it.
                self.words(text.chars().filter(|c| !is_faint || c.is_whitespace()));
            } else if let Some(element) = ElementRef::wrap(child)
                && self.visibility.shows(element)
            {
                self.element(element);
            }
        }
    }

    fn element(&mut self, element: ElementRef) {
        match element.value().name() {
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                let marks = "#".repeat(name[1..].parse().unwrap_or(1));
                self.block(&format!("{marks} {}", self.inline(element)));
            }
            "pre" => {
                let code = Self { is_preformatted: true, ..Self::new(self.visibility) };
                self.block(&format!("```\n{}\n```", code.write(element)));
            }
            // A table that holds headings or tables lays out the page, and is not data.
            "table" if element.select(&selector("table, h1, h2, h3")).next().is_none() => {
                self.table(element);
            }
            "ol" => self.numbered_list(element),
            "li" => self.item("-", element),
            "br" => self.end_with("\n"),
            // Unmarked, 10² would be 102 and ½ would be 12.
            "sup" => self.text += &format!("^{}", self.inline(element)),
            "sub" if self.text.ends_with(char::is_numeric) => {
                self.text += &format!("_{}", self.inline(element));
            }
            "msqrt" => self.text += &format!("√({})", self.inline(element)),
            "mfrac" => self.formula(element, "/"),
            "msup" => self.formula(element, "^"),
            "msub" => self.formula(element, "_"),
            "span" if self.visibility.has_style(element, "vertical-align:", "super") => {
                self.text += &format!("^{}", self.inline(element));
            }
            name if BLOCKS.split(' ').any(|block| block == name) => {
                if self.text.len() != self.marker_end {
                    self.end_with("\n\n");
                }
                self.children(element);
                self.end_with("\n\n");
            }
            _ => self.children(element),
        }
    }

    /// The parts of a MathML element, with `sign` between them.
    fn formula(&mut self, element: ElementRef, sign: &str) {
        let parts = element.child_elements().map(|part| format!("({})", self.inline(part)));
        self.text += &parts.collect::<Vec<_>>().join(sign);
    }

    fn numbered_list(&mut self, list: ElementRef) {
        let number_in = |element: ElementRef, name| element.attr(name)?.trim().parse::<i32>().ok();
        let items = list.child_elements().filter(|item| item.value().name() == "li").count();
        let (first, step) =
            if list.attr("reversed").is_some() { (items as i64, -1) } else { (1, 1) };
        let mut number = number_in(list, "start").map_or(first, i64::from);
        self.end_with("\n\n");
        for child in list.child_elements().filter(|&child| self.visibility.shows(child)) {
            if child.value().name() == "li" {
                number = number_in(child, "value").map_or(number, i64::from);
                self.item(&format!("{}.", numeral(number, list.attr("type"))), child);
                number += step;
            } else {
                self.element(child);
            }
        }
        self.end_with("\n\n");
    }

    fn item(&mut self, marker: &str, item: ElementRef) {
        self.end_with("\n");
        self.text += &format!("{marker} ");
        self.marker_end = self.text.len();
        self.children(item);
    }

    fn table(&mut self, table: ElementRef) {
        for caption in table.select(&selector("caption")) {
            self.element(caption);
        }
        let (mut rows, mut rows_spanned) = (Vec::new(), Vec::<usize>::new());
        let mut room = MAX_SPANNED_CELLS;
        let shows = |element: &ElementRef| self.visibility.shows(*element);
        let sections = table.child_elements().filter(shows);
        let all = sections.flat_map(|section| section.child_elements()).filter(shows);
        for row in all.filter(|row| row.value().name() == "tr") {
            let mut cells = Vec::new();
            for cell in row.child_elements() {
                // A cell from a row above may reach down into this one.
                while rows_spanned.get(cells.len()).is_some_and(|&until| until > rows.len()) {
                    cells.push(String::new());
                }
                let at = cells.len();
                let spanned = |span| if at < room { cells_spanned(cell.attr(span)) } else { 0 };
                let across = spanned("colspan");
                cells.push(if shows(&cell) { self.inline(cell) } else { String::new() });
                cells.resize(at + 1 + across, String::new());
                rows_spanned.resize(rows_spanned.len().max(cells.len()), 0);
                let until = rows.len() + 1 + spanned("rowspan");
                rows_spanned[at..cells.len()].fill(until);
            }
            room = room.saturating_sub(cells.len());
            rows.push(cells);
        }
        self.block(&markdown_table(&rows));
    }

    /// An element's text on one line, without the permalink mark that some sites add to a heading.
    pub(crate) fn inline(&self, element: ElementRef) -> String {
        one_line(Self::new(self.visibility).write(element).trim_end_matches(['¶', '\u{200b}']))
    }

    /// In HTML, any run of white space is one space.
    fn words(&mut self, text: impl Iterator<Item = char>) {
        for c in text {
            if !c.is_whitespace() || self.is_preformatted {
                self.text.push(c);
            } else if !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    fn block(&mut self, text: &str) {
        self.end_with("\n\n");
        self.text += text;
        self.end_with("\n\n");
    }

    fn end_with(&mut self, gap: &str) {
        if !self.text.ends_with(gap) {
            self.text.truncate(self.text.trim_end().len());
            self.text += gap;
        }
    }
}

/// How many empty cells follow one that spans `columns`, to keep the next under its heading.
fn cells_spanned(columns: Option<&str>) -> usize {
    columns.and_then(|columns| columns.parse().ok()).unwrap_or(1_usize).clamp(1, 100) - 1
}

/// An item's number in the list's `type`, such as `c` or `IV`.
fn numeral(number: i64, kind: Option<&str>) -> String {
    let units = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let lower = match (kind, number) {
        (Some("a" | "A"), 1..=26) => char::from(b'a' + number as u8 - 1).into(),
        (Some("i" | "I"), 1..40) => "x".repeat(number as usize / 10) + units[number as usize % 10],
        _ => number.to_string(),
    };
    if matches!(kind, Some("A" | "I")) { lower.to_uppercase() } else { lower }
}
