//! Finds elements and attributes in any namespace, since each format has several of its own.

use roxmltree::Node;

pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|it| it.value())
}

pub(super) fn child<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|child| self::name(*child) == name)
}

pub(super) fn name<'x>(node: Node<'_, 'x>) -> &'x str {
    node.tag_name().name()
}
