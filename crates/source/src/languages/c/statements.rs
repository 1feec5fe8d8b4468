//! The statements of a function of C or C++.

use dagopt::Binary;
use tree_sitter::Node;

use super::read::macro_before;
use crate::deeper;
use crate::expression::{Node as Expression, Operator, Unary};
use crate::languages::tree::children;
use crate::library::is_listed;
use crate::read::NESTING;
use crate::syntax::{Arm, Block, Count, Declarator, Function, Kind, Loop, Reach, Statement, Storage, Unit};
use crate::text::{Span, words};
use crate::types::Base;

/// What is not parsed may hold a macro, a lambda or a declaration.
const UNREAD: Kind = Kind::Opaque(Reach::Anything);

pub(super) struct Body<'a> {
    unit: &'a mut Unit,
    macros: &'a [Span],
    function: &'a mut Function,
    depth: usize,
}

impl<'a> Body<'a> {
    pub fn new(unit: &'a mut Unit, macros: &'a [Span], function: &'a mut Function) -> Body<'a> {
        Body { unit, macros, function, depth: 0 }
    }

    /// The block that is this part of a statement.
    fn block_in(&mut self, statement: Node, node: Node) -> Block {
        if node.kind() == "compound_statement" {
            return self.block(node);
        }
        let mut cursor = statement.walk();
        let head = statement
            .children(&mut cursor)
            .take_while(|&part| part != node)
            .filter(|part| part.kind() != "comment")
            .last();
        let mut statements = Vec::new();
        self.statement(node, &mut statements);
        Block::bare(statements, head.map_or(node.start_byte(), |head| head.end_byte()))
    }

    pub fn block(&mut self, node: Node) -> Block {
        let mut statements = Vec::new();
        let mut follows_directive = false;
        for part in children(node) {
            let start = statements.len();
            self.statement(part, &mut statements);
            // Nothing may come between a pragma and its statement, and an included file may end with `if (x)`.
            if std::mem::replace(&mut follows_directive, part.kind().starts_with("preproc_")) {
                statements[start..].iter_mut().for_each(set_apart);
            }
        }
        Block { statements, bare_after: None }
    }

    /// Adds the statements that a node stands for.
    pub fn statement(&mut self, node: Node, out: &mut Vec<Statement>) {
        self.depth += 1;
        let kind = deeper(|| match node.kind() {
            _ if self.depth > NESTING => None,
            "expression_statement" if children(node).is_empty() => Some(Kind::Idle),
            // `int (k) = 7;` is a declaration.
            "expression_statement"
                if words(&self.unit.text.code[node.byte_range()])
                    .next()
                    .is_some_and(|word| self.unit.type_names.contains(word))
                    && !self.unit.text.code[node.byte_range()].starts_with(['(', '*']) =>
            {
                None
            }
            "expression_statement" => self.unit.parse(node.byte_range()).map(Kind::Expression),
            "return_statement" => Some(self.unit.return_statement(node, Reach::Anything)),
            "break_statement" | "continue_statement" => Some(Kind::Opaque(Reach::Read)),
            "compound_statement" => Some(Kind::Block(self.block(node))),
            "declaration" => self.declaration(node, out),
            "if_statement" => self.branch(node),
            "for_statement" | "while_statement" | "do_statement" => self.repetition(node),
            _ => None,
        });
        self.depth -= 1;
        out.push(self.unit.statement(kind.unwrap_or(UNREAD), node));
    }

    /// If a part of the declaration is not parsed, its variables are still declared, in a statement before it.
    fn declaration(&mut self, node: Node, out: &mut Vec<Statement>) -> Option<Kind> {
        let all = self.unit.declared(node)?;
        let has = |list: &str| self.unit.specifiers(node).any(|word| is_listed(list, word));
        let is_static = has("static extern constexpr thread_local _Thread_local __thread");
        let (is_const, is_constexpr) = (has("const"), has("constexpr"));
        let macro_word = macro_before(self.macros, &self.unit.text.code, node);
        let mut is_parsed = macro_word.is_none() && !all.is_empty();
        let mut declarators = Vec::new();
        for declared in all {
            let text = declared.node.child_by_field_name("value");
            let value = text.and_then(|text| self.unit.parse(text.byte_range()));
            let mut variable = declared.variable;
            // `Vector v(a, b);` looks like the declaration of a function.
            if declared.is_function || macro_word.is_some() {
                variable.ty = Base::Other.into();
            }
            is_parsed &= !declared.is_function && text.is_some() == value.is_some();
            if declared.is_reference || variable.is_pointer && !is_static {
                variable.storage = Storage::Alias;
            } else if is_static {
                variable.storage = Storage::Static;
            }
            if !declared.is_reference
                && (is_constexpr || is_const && value.is_some_and(|value| self.is_constant(value)))
            {
                variable.constant = value;
            }
            let mut span = declared.node.byte_range();
            if let (Some(text), None) = (text, value) {
                span.end = text.start_byte();
            }
            declarators.push(Declarator { var: self.function.add(variable), span, value });
        }
        if is_parsed {
            return Some(Kind::Declaration(declarators));
        }
        declarators.iter_mut().for_each(|declarator| declarator.value = None);
        out.push(self.unit.statement(Kind::Declaration(declarators), node));
        Some(if macro_word.is_some() { UNREAD } else { Kind::Opaque(Reach::Assign) })
    }

    fn is_constant(&self, value: usize) -> bool {
        let all = &self.unit.expressions;
        all.is_literal(value)
            || matches!(&all[value], Expression::List(items) if items.iter().all(|&item| all.is_literal(item)))
    }

    fn branch(&mut self, mut node: Node) -> Option<Kind> {
        let mut arms = Vec::new();
        loop {
            // A condition that does not parse may declare a variable.
            let span = node.child_by_field_name("condition")?.byte_range();
            let condition = Some(Statement::new(Kind::Expression(self.unit.parse(span.clone())?), span));
            arms.push(Arm {
                condition,
                body: self.block_in(node, node.child_by_field_name("consequence")?),
                results_over: None,
            });
            let Some(clause) = node.child_by_field_name("alternative") else { break };
            node = children(clause).pop()?;
            if node.kind() != "if_statement" {
                arms.push(Arm { condition: None, body: self.block_in(clause, node), results_over: None });
                break;
            }
        }
        Some(Kind::If(arms))
    }

    fn repetition(&mut self, node: Node) -> Option<Kind> {
        let mut head = Vec::new();
        for part in ["initializer", "condition", "update"].iter().filter_map(|field| node.child_by_field_name(field)) {
            if part.kind() == "declaration" {
                self.statement(part, &mut head);
            } else {
                head.push(self.unit.expression_statement(part.byte_range(), Reach::Anything));
            }
        }
        let count = if node.kind() == "for_statement" { self.count(&head) } else { None };
        Some(Kind::Loop(Box::new(Loop { head, count, body: self.block_in(node, node.child_by_field_name("body")?) })))
    }

    /// `for (int i = a; i < b; ++i)`
    fn count(&self, head: &[Statement]) -> Option<Count> {
        let all = &self.unit.expressions;
        let [start, Statement { kind: Kind::Expression(test), .. }, Statement { kind: Kind::Expression(update), .. }] =
            head
        else {
            return None;
        };
        let (name, own, first) = match &start.kind {
            Kind::Declaration(declarators) if let [only] = &declarators[..] => {
                (self.function.variables[only.var].name.as_str(), Some(only.var), only.value?)
            }
            Kind::Expression(id) if let Expression::Assign(None, counter, first) = all[*id] => {
                (all.name(counter)?, None, first)
            }
            _ => return None,
        };
        let Expression::Binary(Operator::Plain(relation @ (Binary::Lt | Binary::Le)), tested, limit) = all[*test]
        else {
            return None;
        };
        let Expression::Unary(Unary::Step(Binary::Add), stepped) = all[*update] else { return None };
        if all.name(tested) != Some(name) || all.name(stepped) != Some(name) {
            return None;
        }
        Some(Count {
            name: name.into(),
            own,
            first: Some(first),
            limit,
            includes_limit: relation == Binary::Le,
            step: None,
        })
    }
}

/// Makes a statement one before which nothing is put, and which is never removed. A loop's body can still change.
fn set_apart(statement: &mut Statement) {
    statement.must_stay = true;
    statement.kind = match std::mem::replace(&mut statement.kind, UNREAD) {
        kind @ (Kind::Loop(_) | Kind::Declaration(_)) => kind,
        _ => UNREAD,
    };
}
