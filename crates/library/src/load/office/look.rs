//! The formatting that changes what a text says, such as hidden or raised text.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::{
    numbering::Numbering,
    xml::{attribute, child, name},
};

/// Each field is `None` where the element does not set it, so that its style decides.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub(super) is_hidden: Option<bool>,
    is_tiny: Option<bool>,
    is_white: Option<bool>,
    /// `^` for raised text, `_` for lowered, and else a space.
    pub(super) shift: Option<char>,
    /// The font's name if it is a symbol font, and otherwise empty.
    pub(super) symbols: Option<&'static str>,
}

impl Look {
    /// What one element says, in its name or its attributes.
    fn of(node: Node) -> Self {
        let mut look = Self::default();
        let symbols =
            |font| ["Symbol", "Wingdings"].into_iter().find(|&it| it == font).or(Some(""));
        for (attribute, value) in node.attributes().map(|it| (it.name(), it.value())) {
            match (name(node), attribute, value) {
                (_, "display", "none" | "false")
                | (_, "visibility", "hidden" | "collapse" | "filter")
                | ("sld", "show", "0" | "false")
                | ("cNvPr" | "docPr", "hidden", "1" | "true") => look.is_hidden = Some(true),
                (_, "text-line-through-style", _) => {
                    look.is_hidden = look.is_hidden.max(Some(value != "none"));
                }
                // Word's sizes are in half points, and PowerPoint's in hundredths.
                ("sz", "val", _) if is_from_word(&node) => {
                    look.is_tiny = Some(matches!(value, "1" | "2"));
                }
                ("rPr", "sz", _) => look.is_tiny = Some(value == "100"),
                ("color", "val", _) => look.is_white = Some(value.eq_ignore_ascii_case("ffffff")),
                ("rFonts", "ascii", _) | ("latin", "typeface", _) | (_, "font-name", _) => {
                    look.symbols = symbols(value);
                }
                ("vertAlign", "val", _) | (_, "baseline" | "text-position", _) => {
                    look.shift = Some(shift(value));
                }
                _ => {}
            }
        }
        // anydoc knows Word's struck text itself, but not Excel's.
        let is_struck = name(node) == "strike"
            && node.tag_name().namespace().is_some_and(|it| it.contains("spreadsheet"));
        if name(node) == "vanish" || is_struck {
            look.is_hidden = Some(!matches!(attribute(node, "val"), Some("0" | "false" | "off")));
        }
        look
    }

    /// What an element of properties, such as Word's `rPr`, says with its children.
    fn within(properties: Node) -> Self {
        properties.children().map(Self::of).fold(Self::of(properties), Self::or)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            is_hidden: self.is_hidden.or(other.is_hidden),
            is_tiny: self.is_tiny.or(other.is_tiny),
            is_white: self.is_white.or(other.is_white),
            shift: self.shift.or(other.shift),
            symbols: self.symbols.or(other.symbols),
        }
    }
}

/// From `superscript`, `sub 58%`, `30000` and the like.
fn shift(position: &str) -> char {
    match position.as_bytes() {
        [b's', b'u', b'p', ..] | [b'1'..=b'9', ..] => '^',
        [b's', b'u', b'b', ..] | [b'-', ..] => '_',
        _ => ' ',
    }
}

#[derive(Default)]
pub(super) struct Styles {
    /// Each style's look and the style that it is based on, by its name, or in Excel by its number.
    all: HashMap<String, (Look, Option<String>)>,
    /// Whether white text might be visible outside a table.
    has_colour: bool,
    pub(super) numbering: Numbering,
}

impl Styles {
    pub(super) fn learn(&mut self, xml: &Document) {
        self.has_colour |= xml.descendants().filter(is_from_word).any(may_colour);
        self.numbering.learn(xml);
        let mut fonts = Vec::new();
        for node in xml.descendants() {
            match (node.parent().map_or("", name), name(node)) {
                (_, "style") => {
                    let Some(name) = attribute(node, "styleId").or(attribute(node, "name")) else {
                        continue;
                    };
                    let base = child(node, "basedOn").and_then(|base| attribute(base, "val"));
                    let base = base.or(attribute(node, "parent-style-name")).map(str::to_owned);
                    let look = Look::within(child(node, "rPr").unwrap_or(node));
                    self.all.insert(name.into(), (look, base));
                }
                ("fonts", "font") => fonts.push(Look::within(node)),
                (_, "cellXfs") => {
                    for (number, format) in node.children().filter(Node::is_element).enumerate() {
                        let font = attribute(format, "fontId")
                            .and_then(|it| fonts.get(it.parse::<usize>().ok()?));
                        self.all
                            .insert(number.to_string(), (font.copied().unwrap_or_default(), None));
                    }
                }
                _ => {}
            }
        }
    }

    /// What an element sets for the text inside it: itself, or else through its style.
    pub(super) fn look_of(&self, node: Node) -> Look {
        let style_in = |properties, kind| attribute(child(child(node, properties)?, kind)?, "val");
        let (own, style) = match name(node) {
            "r" | "fld" => (child(node, "rPr"), style_in("rPr", "rStyle")),
            "p" => (None, style_in("pPr", "pStyle")),
            "c" => (None, attribute(node, "s")),
            "sp" | "grpSp" | "graphicFrame" | "drawing" => (node.first_element_child(), None),
            _ => (None, None),
        };
        let own = own.map_or(Look::of(node), Look::within);
        own.or(self.named(style.or(attribute(node, "style-name"))))
    }

    /// Whether a run's text is tiny, or white on white.
    pub(super) fn is_faint(&self, run: Node) -> bool {
        // Look no further out, since a text box does not take the size of the text that holds it.
        let paragraph = run.ancestors().find(|it| name(*it) == "p").unwrap_or(run);
        let look = self.look_of(run).or(self.look_of(paragraph));
        // Scripts such as Arabic have a size of their own.
        let own = |property| child(child(run, "rPr")?, property);
        let is_tiny = match own("rtl").or(own("cs")) {
            Some(_) => matches!(own("szCs").and_then(|it| attribute(it, "val")), Some("1" | "2")),
            None => look.is_tiny == Some(true),
        };
        is_tiny || (look.is_white == Some(true) && !self.has_colour && !is_in_table(run))
    }

    fn named(&self, name: Option<&str>) -> Look {
        let first = name.and_then(|name| self.all.get(name));
        let chain = std::iter::successors(first, |(_, base)| self.all.get(base.as_ref()?));
        chain.take(20).fold(Look::default(), |look, (base, _)| look.or(*base))
    }
}

/// Whether an element may put a colour behind or around text. `anchor` is a floating picture.
fn may_colour(node: Node) -> bool {
    match (name(node), attribute(node, "val"), attribute(node, "fill")) {
        ("shd", Some("clear" | "nil"), None | Some("auto" | "FFFFFF" | "ffffff")) => false,
        ("shd", ..) => !is_in_table(node),
        ("background" | "anchor" | "pict" | "object" | "highlight", ..) => true,
        ("outline" | "shadow" | "emboss" | "imprint", ..) => true,
        (name, ..) => ["textOutline", "textFill", "glow"].contains(&name),
    }
}

/// In a table, or in a table's style.
fn is_in_table(node: Node) -> bool {
    node.ancestors().any(|above| name(above) == "tbl" || attribute(above, "type") == Some("table"))
}

fn is_from_word(node: &Node) -> bool {
    node.tag_name().namespace().is_some_and(|namespace| namespace.contains("word"))
}
