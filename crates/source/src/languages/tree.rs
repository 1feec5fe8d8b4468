//! What the readers that use tree-sitter have in common. It finds functions, declarations and statements.

use tree_sitter::{Node, Tree};

use crate::syntax::{Kind, Reach, Statement, Unit};
use crate::text::Span;

pub(super) fn tree(code: &str, grammar: impl Into<tree_sitter::Language>) -> Tree {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&grammar.into()).expect("the grammar fits the library");
    parser.parse(code, None).expect("nothing cancels it")
}

/// The named children of a node, without comments.
pub(super) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

pub(super) fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

/// A node and those within it, in the order of the text. Nothing within a node is visited unless `enters` says so.
pub(super) fn descendants<'t>(node: Node<'t>, enters: impl Fn(Node) -> bool) -> impl Iterator<Item = Node<'t>> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if enters(node) {
            let start = pending.len();
            pending.extend(node.children(&mut node.walk()));
            pending[start..].reverse();
        }
        Some(node)
    })
}

/// The first place in a node that the grammar did not accept.
pub(super) fn fault(node: Node) -> Option<Span> {
    let is_fault = |node: &Node| node.is_error() || node.is_missing();
    let Some(fault) = descendants(node, |node| node.has_error()).find(is_fault) else {
        return if node.has_error() { Some(node.byte_range()) } else { None };
    };
    // An error may hold all that came before the place where the parser gave up.
    let inner = descendants(fault, |node| node.has_error()).skip(1).find(is_fault);
    let loose = fault.children(&mut fault.walk()).filter(|part| !part.is_named()).last();
    Some(inner.or(loose).unwrap_or(fault).byte_range())
}

impl Unit {
    pub(super) fn spelling(&self, node: Node) -> String {
        self.text.code[node.byte_range()].trim().into()
    }

    pub(super) fn field_text(&self, node: Node, field: &str) -> String {
        node.child_by_field_name(field).map_or(String::new(), |part| self.spelling(part))
    }

    pub(super) fn statement(&self, kind: Kind, node: Node) -> Statement {
        // Some nodes end with their line.
        let length = self.text.code[node.byte_range()].trim_end().len();
        Statement::new(kind, node.start_byte()..node.start_byte() + length)
    }

    /// What follows the word `return`.
    pub(super) fn return_statement(&mut self, node: Node, reach: Reach) -> Kind {
        let Some(&value) = children(node).first() else { return Kind::Return(None) };
        match self.parse(value.start_byte()..node.end_byte()) {
            Some(value) => Kind::Return(Some(value)),
            None => Kind::Opaque(reach),
        }
    }
}
