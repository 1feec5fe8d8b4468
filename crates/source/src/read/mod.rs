//! Reads a file into a [`Unit`]. tree-sitter finds its functions, declarations and statements.

mod c;
mod c_types;
mod fortran;
mod mathematica;
mod matlab;
mod python;

use dagopt::Error;
use dagopt::limits::INPUT_BYTES;
use tree_sitter::{Node, Tree};

use crate::expression::{self, Id, Parser};
use crate::syntax::{Block, Kind, Statement, Unit};
use crate::text::{Span, Text, looks_fixed};
use crate::{Language, SourceOptions, say};

/// The deepest that statements may nest.
const NESTING: usize = 500;

pub(crate) fn read(bytes: &[u8], options: &SourceOptions) -> Result<Unit, Error> {
    if bytes.len() > INPUT_BYTES {
        return Err(Error::new(say::input_too_large(INPUT_BYTES >> 20)));
    }
    match options.language {
        Language::C => {
            read_as(bytes, Language::C, options).or_else(|error| read_as(bytes, Language::Cpp, options).or(Err(error)))
        }
        Language::Fortran if looks_fixed(&String::from_utf8_lossy(bytes)) => {
            read_as(bytes, Language::FixedFortran, options)
        }
        language => read_as(bytes, language, options),
    }
}

fn read_as(bytes: &[u8], language: Language, options: &SourceOptions) -> Result<Unit, Error> {
    let mut unit = Unit {
        language,
        options: options.clone(),
        text: Text::new(bytes, language),
        expressions: Default::default(),
        functions: Vec::new(),
        script: Default::default(),
        type_names: Default::default(),
        aliases: Default::default(),
        fields: Default::default(),
        inlines: Default::default(),
        defined: Default::default(),
        macros: Default::default(),
        in_macros: Default::default(),
        imports: Default::default(),
        constants: Default::default(),
        has_other_numbers: false,
    };
    match language {
        Language::C | Language::Cpp => c::read(&mut unit),
        Language::Fortran | Language::FixedFortran => fortran::read(&mut unit),
        Language::Python => python::read(&mut unit),
        Language::Matlab => matlab::read(&mut unit),
        Language::Mathematica => mathematica::read(&mut unit),
    }?;
    Ok(unit)
}

fn tree(code: &str, grammar: impl Into<tree_sitter::Language>) -> Tree {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&grammar.into()).expect("the grammar fits the library");
    parser.parse(code, None).expect("nothing cancels it")
}

/// The named children of a node, without comments.
fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node).into_iter().find(|child| child.kind() == kind)
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

/// A node and those within it, in the order of the text. Nothing within a node is visited unless `enters` says so.
fn descendants<'t>(node: Node<'t>, enters: impl Fn(Node) -> bool) -> impl Iterator<Item = Node<'t>> {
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

impl Unit {
    fn syntax_error(&self, span: Span) -> Error {
        let help = say::name_language_or_preprocess();
        self.text.error(&span, say::cannot_parse()).with_help(help)
    }

    /// Fails at the first place that the grammar did not accept and that `is_harmless` does not excuse.
    fn check_syntax(&self, root: Node, is_harmless: impl Fn(Node) -> bool) -> Result<(), Error> {
        let is_fault = |node: &Node| (node.is_error() || node.is_missing()) && !is_harmless(*node);
        if let Some(fault) = descendants(root, |node| node.has_error()).find(is_fault) {
            // An error may hold all that came before the place where the parser gave up.
            let inner = descendants(fault, |node| node.has_error()).skip(1).find(is_fault);
            let loose = fault.children(&mut fault.walk()).filter(|part| !part.is_named()).last();
            return Err(self.syntax_error(inner.or(loose).unwrap_or(fault).byte_range()));
        }
        // Only statements are read by recursion. An expression is as deep as it is long.
        let mut pending = vec![(root, 0)];
        while let Some((node, depth)) = pending.pop() {
            if depth > 2 * NESTING {
                return Err(self.text.error(&node.byte_range(), say::statements_too_deep(NESTING)));
            }
            let is_expression = ["expression", "operator", "assignment"].iter().any(|word| node.kind().contains(word));
            if !is_expression && !matches!(node.kind(), "init_declarator" | "return_statement") {
                pending.extend(children(node).into_iter().map(|inner| (inner, depth + 1)));
            }
        }
        Ok(())
    }

    fn parse(&mut self, span: Span) -> Option<Id> {
        Parser::new(&self.text.code, span, self.language, &self.type_names, &mut self.expressions).whole().ok()
    }

    fn spelling(&self, node: Node) -> String {
        self.key(self.text.code[node.byte_range()].trim())
    }

    /// The span of a node without the line end that some grammars give it.
    fn trimmed(&self, node: Node) -> Span {
        let text = &self.text.code[node.byte_range()];
        node.end_byte() - text.trim_start().len()..node.start_byte() + text.trim_end().len()
    }

    fn statement(&self, kind: Kind, node: Node) -> Statement {
        Statement { kind, span: self.trimmed(node) }
    }

    fn expression_statement(&mut self, node: Node) -> Kind {
        self.parse(node.byte_range()).map_or(Kind::Other(Vec::new()), Kind::Expression)
    }

    /// What follows the word `return`.
    fn return_statement(&mut self, node: Node) -> Kind {
        match children(node).first() {
            Some(value) => self
                .parse(value.start_byte()..node.end_byte())
                .map_or(Kind::Other(Vec::new()), |value| Kind::Return(Some(value))),
            None => Kind::Return(None),
        }
    }

    fn condition(&mut self, node: Node) -> Option<(Span, Option<Id>)> {
        Some((node.byte_range(), self.parse(node.byte_range())))
    }

    /// Calls `visit` with each name that a statement of this block assigns whole, also in the blocks within it.
    fn each_assigned(&self, block: &Block, visit: &mut impl FnMut(&str)) {
        for statement in &block.statements {
            match &statement.kind {
                Kind::Expression(id) => {
                    if let expression::Node::Assign(_, target, _) = self.expressions[*id] {
                        self.expressions.name(target).into_iter().for_each(&mut *visit);
                    }
                }
                Kind::If(arms) => arms.iter().for_each(|arm| self.each_assigned(&arm.body, visit)),
                Kind::Block(inner) => self.each_assigned(inner, visit),
                Kind::Loop(count, inner) => {
                    visit(&count.name);
                    self.each_assigned(inner, visit);
                }
                Kind::Other(blocks) => blocks.iter().for_each(|inner| self.each_assigned(inner, visit)),
                Kind::Return(_) | Kind::Declaration(_) | Kind::Idle | Kind::Labelled => {}
            }
        }
    }
}
