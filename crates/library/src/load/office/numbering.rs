//! What Word numbers a paragraph by, where anydoc goes by something else.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::xml::{attribute, child, name};

#[derive(Default)]
pub(super) struct Numbering {
    /// Each style's level in its list, and the style that it is based on.
    styles: HashMap<String, (Option<u8>, Option<String>)>,
    /// Lists that have one definition share one count. This gives the first of them for each.
    first_lists: HashMap<String, u32>,
}

impl Numbering {
    pub(super) fn learn(&mut self, xml: &Document) {
        let mut by_definition = HashMap::new();
        for node in xml.root_element().children() {
            if let Some(style) = attribute(node, "styleId") {
                let level = child(node, "pPr").and_then(|it| value(child(it, "numPr")?, "ilvl"));
                let base = value(node, "basedOn").map(str::to_owned);
                self.styles.insert(style.into(), (level.and_then(|it| it.parse().ok()), base));
            } else if let Some(list) = attribute(node, "numId")
                && let Ok(number) = list.parse()
                && child(node, "lvlOverride").is_none()
            {
                let first = by_definition.entry(value(node, "abstractNumId")).or_insert(number);
                self.first_lists.insert(list.into(), *first);
            }
        }
    }

    /// The `numPr` to put in place of `node`, or beside it if it names a paragraph's style.
    pub(super) fn properties(&self, node: Node, w: &str) -> Option<String> {
        let paragraph = node.parent().filter(|it| name(*it) == "pPr")?;
        let own = child(paragraph, "numPr");
        if name(node) == "pStyle" && own.is_some() {
            return None;
        }
        let first = value(paragraph, "pStyle").and_then(|style| self.styles.get(style));
        let styles = std::iter::successors(first, |(_, base)| self.styles.get(base.as_ref()?));
        let level = own.and_then(|own| value(own, "ilvl")?.parse().ok());
        let level = level.or(styles.take(20).find_map(|(level, _)| *level));
        let list = own.and_then(|own| value(own, "numId"));
        let list = list.and_then(|list| self.first_lists.get(list).copied().or(list.parse().ok()));
        let level = level.map(|level| format!("<{w}ilvl {w}val='{level}'/>"));
        let list = list.map(|list| format!("<{w}numId {w}val='{list}'/>"));
        let both: String = level.into_iter().chain(list).collect();
        (!both.is_empty()).then(|| format!("<{w}numPr>{both}</{w}numPr>"))
    }
}

fn value<'a>(node: Node<'a, '_>, property: &str) -> Option<&'a str> {
    attribute(child(node, property)?, "val")
}
