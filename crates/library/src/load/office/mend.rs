//! Rewrites the XML that anydoc would misread.
//!
//! It would keep what is hidden, drop symbols and no-break hyphens, run a raised digit into the
//! number before it, misnumber headings, and not say where a slide starts. Elements are matched by their local names.

use std::ops::Range;

use quick_xml::escape::escape;
use regex::bytes::Regex;
use roxmltree::{Document, Node};

use super::{
    look::{Look, Styles},
    xml::{attribute, child, name},
};
use crate::load::symbol::symbol;

/// The text of a shape that is put first on each slide.
pub(super) const SLIDE: &str = "\u{10fffd}slide";
pub(super) const HIDDEN_SLIDE: &str = "\u{10fffd}hidden";
const DRAWING_ML: &str = "http://schemas.openxmlformats.org/drawingml/2006/main";
/// The elements that are removed whole when hidden. Any other hidden element loses only its text.
const HIDEABLE: &str = "c table table-row sp grpSp graphicFrame drawing oMath sym noBreakHyphen \
    footnoteReference endnoteReference note section";

pub(super) fn mend(xml: &Document, styles: &Styles) -> Result<String, String> {
    let root = xml.root_element();
    if root.descendants().any(|node| name(node) == "altChunk") {
        return Err("some of its text is in another format. Open it in Word and save it.".into());
    }
    let (xml, done) = (xml.input_text(), root.range().start);
    let (mended, hidden_columns) = Default::default();
    let mut mender = Mender { styles, xml, mended, done, before: (' ', ' '), hidden_columns };
    mender.visit(root, Look::default());
    Ok(mender.mended + &xml[mender.done..])
}

/// Finds where raised text starts in an EPUB's chapters, given its style sheets.
pub(super) fn raised_tags(css: &str) -> Result<Regex, regex::Error> {
    let rule = regex::Regex::new(r"\.([\w-]+)\s*\{[^}]*(?:align:\s*super|[\s;]top:\s*-)")?;
    let classes: String = rule.captures_iter(css).map(|rule| format!("|{}", &rule[1])).collect();
    Regex::new(&format!(r#"<sup\b|<span[^>]*class="(?:[^"]* )?(?:sup{classes})[ "]"#))
}

struct Mender<'a> {
    styles: &'a Styles,
    xml: &'a str,
    /// The XML up to the byte `done`.
    mended: String,
    done: usize,
    /// The shift and the last letter of the text just before.
    before: (char, char),
    /// Whether each column of the present OpenDocument table is hidden.
    hidden_columns: Vec<bool>,
}

impl<'a> Mender<'a> {
    fn visit(&mut self, node: Node, around: Look) {
        let look = self.styles.look_of(node).or(around);
        if let Some(replacement) = self.replacement(node, look) {
            return self.replace(node.range(), &replacement);
        }
        match name(node) {
            "p" | "si" => self.before = (' ', ' '),
            "table" => self.hidden_columns.clear(),
            "table-column" => {
                let columns = (self.hidden_columns.len() + repeats(node)).min(20_000);
                self.hidden_columns.resize(columns, look.is_hidden == Some(true));
            }
            "spTree" | "page" => self.mark_slide(node, look),
            _ => {}
        }
        let mut column = 0;
        for child in node.children() {
            let is_cell = name(child).ends_with("table-cell");
            let is_hidden = || self.styles.look_of(child).is_hidden == Some(true);
            if is_cell && (self.hidden_columns.get(column) == Some(&true) || is_hidden()) {
                let (table, count) = (self.prefix(child), repeats(child));
                let empty =
                    format!(r#"<{table}table-cell {table}number-columns-repeated="{count}"/>"#);
                self.replace(child.range(), &empty);
            } else {
                self.visit(child, look);
            }
            column += if is_cell { repeats(child) } else { 0 };
        }
    }

    fn replacement(&mut self, node: Node, look: Look) -> Option<String> {
        let is_hidden = look.is_hidden == Some(true);
        let prefix = self.prefix(node);
        let as_text = |text: &str| format!("<{prefix}t>{}</{prefix}t>", escape(text));
        match name(node) {
            _ if node.is_text() => self.text(node, look),
            name if is_hidden && HIDEABLE.split(' ').any(|it| it == name) => Some(String::new()),
            "p" if self.is_withdrawn(node, look) => Some(String::new()),
            "sym" => {
                let code = u32::from_str_radix(attribute(node, "char")?, 16).ok()?;
                Some(as_text(&symbol(attribute(node, "font")?, code).to_string()))
            }
            "numPr" => self.styles.numbering.properties(node, prefix),
            "pStyle" => {
                let numbering = self.styles.numbering.properties(node, prefix)?;
                Some(format!("{}{numbering}", &self.xml[node.range()]))
            }
            "page-number" => Some(String::new()),
            "noBreakHyphen" => Some(as_text("-")),
            "ruby" => {
                let base = child(node, "rubyBase")?.descendants().filter(|it| name(*it) == "t");
                Some(as_text(&base.filter_map(|it| it.text()).collect::<String>()))
            }
            // A formula that was never worked out shows as itself, and not as an empty cell.
            "c" if child(node, "v").is_none_or(|value| value.text().is_none()) => {
                let formula = as_text(&format!("={}", child(node, "f")?.text()?));
                let place = escape(attribute(node, "r")?);
                Some(format!(
                    r#"<{prefix}c r="{place}" t="inlineStr"><{prefix}is>{formula}</{prefix}is></{prefix}c>"#
                ))
            }
            _ => None,
        }
    }

    fn text(&mut self, node: Node, look: Look) -> Option<String> {
        let is_shown_text = matches!(name(node.parent()?), "t" | "p" | "h" | "span" | "a");
        let mut text = node.text().filter(|_| is_shown_text)?.to_owned();
        if look.is_hidden == Some(true) {
            return Some(String::new());
        } else if text.trim().is_empty() {
            return None;
        } else if self.styles.is_faint(node.parent()?.parent()?) {
            text.retain(char::is_whitespace); // A faint space still parts two words.
            return Some(text);
        }
        if let Some(font) = look.symbols.filter(|font| !font.is_empty()) {
            text = text.chars().map(|code| symbol(font, code.into())).collect();
        }
        // Unmarked, 10² would be 102. H₂O is clear as H2O.
        let shift = look.shift.unwrap_or(' ');
        if shift != self.before.0 && (shift == '^' || (shift == '_' && self.before.1.is_numeric()))
        {
            text.insert(0, shift);
        }
        self.before = (shift, text.chars().next_back()?);
        (node.text() != Some(&text)).then(|| escape(text).into())
    }

    /// A Word paragraph that is hidden or deleted whole, and so takes no clause number.
    fn is_withdrawn(&self, paragraph: Node, look: Look) -> bool {
        let mark = child(paragraph, "pPr").and_then(|properties| child(properties, "rPr"));
        let is_gone =
            |mark| ["vanish", "del", "moveFrom"].iter().any(|it| child(mark, it).is_some());
        let is_shown = |run: Node| {
            child(run, "t").is_some()
                && run.parent().is_some_and(|parent| name(parent) != "moveFrom")
                && self.styles.look_of(run).or(look).is_hidden != Some(true)
        };
        mark.is_some_and(is_gone) && !paragraph.descendants().any(is_shown)
    }

    fn mark_slide(&mut self, slide: Node, look: Look) {
        let mark = if look.is_hidden == Some(true) { HIDDEN_SLIDE } else { SLIDE };
        let p = self.prefix(slide);
        let shape = match (name(slide), name(slide.document().root_element())) {
            ("spTree", "sld") => format!(
                "<{p}sp><{p}txBody><p xmlns='{DRAWING_ML}'><r><t>{mark}</t></r></p></{p}txBody></{p}sp>"
            ),
            ("page", "document-content") => format!(
                "<{p}frame presentation:class='title'><{p}text-box><text:p>{mark}</text:p>\
                 </{p}text-box></{p}frame>"
            ),
            _ => return,
        };
        match slide.first_child().map(|first| first.range().start) {
            Some(start) => self.replace(start..start, &shape),
            None => self.replace(slide.range(), &format!("<{p}{0}>{shape}</{p}{0}>", name(slide))),
        }
    }

    /// Such as `w:`.
    fn prefix(&self, element: Node) -> &'a str {
        let tag = self.xml[element.range()].strip_prefix('<').unwrap_or_default();
        let end = tag.find([':', '/', '>', ' ']).filter(|&at| tag[at..].starts_with(':'));
        end.map_or("", |at| &tag[..=at])
    }

    fn replace(&mut self, range: Range<usize>, with: &str) {
        self.mended += self.xml.get(self.done..range.start).unwrap_or_default();
        self.mended += with;
        self.done = range.end;
    }
}

fn repeats(node: Node) -> usize {
    let count = attribute(node, "number-columns-repeated").and_then(|it| it.parse::<u16>().ok());
    count.unwrap_or(1).into()
}
