//! Formulas that no statement has computed yet.

use std::cell::RefCell;

use dagopt::{Binary, Formulas, Math, Node, Number};
use dagopt_core::Mark;
use rustc_hash::FxHashSet;

use crate::deeper;
use crate::expression::is_comparison;
use crate::library::Constant;

/// The nodes of all terms. A variable among them is read when its term is computed.
#[derive(Default)]
pub(super) struct Terms {
    nodes: RefCell<Vec<Node>>,
    /// Those that stand in brackets which say only in which order to round.
    grouped: RefCell<FxHashSet<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    terms: &'a Terms,
    node: usize,
    pub is_integer: bool,
    /// Its value, if it is a known integer.
    pub constant: Option<i64>,
    /// Whether it is 1 or 0.
    pub is_truth: bool,
    /// Whether it is a float among doubles.
    pub is_single: bool,
}

fn places(terms: &[Term]) -> Vec<usize> {
    terms.iter().map(|term| term.node).collect()
}

impl Terms {
    fn add(&self, node: Node) -> Term<'_> {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        Term {
            terms: self,
            node: nodes.len() - 1,
            is_integer: false,
            constant: None,
            is_truth: false,
            is_single: false,
        }
    }

    pub fn integer(&self, n: i64) -> Term<'_> {
        Term { is_integer: true, constant: Some(n), ..self.number(n.into()) }
    }

    pub fn number(&self, number: Number) -> Term<'_> {
        self.add(Node::Constant(number))
    }

    pub fn constant(&self, constant: &Constant) -> Term<'_> {
        match *constant {
            Constant::Whole(n) => self.number(n.into()),
            Constant::Of(function, argument) => self.constant(argument).of(function),
            Constant::Binary(op, a, b) => self.constant(a).infix(op, self.constant(b)),
        }
    }

    /// A variable, or an element.
    pub fn read(&self, name: &str, indices: &[Term]) -> Term<'_> {
        self.add(if indices.is_empty() {
            Node::Variable(name.into())
        } else {
            Node::Load(name.into(), places(indices))
        })
    }

    pub fn math(&self, function: Math, arguments: &[Term]) -> Term<'_> {
        self.add(Node::Math(function, places(arguments)))
    }

    pub fn call(&self, name: String, arguments: &[Term]) -> Term<'_> {
        self.add(Node::Call(name, places(arguments)))
    }

    fn any(&self, place: usize, holds: &dyn Fn(&Node) -> bool) -> bool {
        let node = &self.nodes.borrow()[place];
        holds(node) || node.operands().into_iter().any(|operand| deeper(|| self.any(operand, holds)))
    }

    fn compute(&self, place: usize, block: &mut Formulas, mark: Mark) -> usize {
        let node = &self.nodes.borrow()[place];
        let operands = node.operands().into_iter().map(|operand| deeper(|| self.compute(operand, block, mark)));
        let operands: Vec<usize> = operands.collect();
        let copy = match node {
            Node::Call(name, _) => Node::Call(name.clone(), operands),
            Node::Load(name, _) => Node::Load(name.clone(), operands),
            _ => node.arithmetic().and_then(|op| Node::applying(op, &operands)).unwrap_or_else(|| node.clone()),
        };
        block.push_marked(copy, Mark { is_grouped: self.grouped.borrow().contains(&place), ..mark })
    }
}

impl<'a> Term<'a> {
    pub fn typed(self, is_integer: bool) -> Term<'a> {
        Term { is_integer, constant: if is_integer { self.constant } else { None }, ..self }
    }

    pub fn single(self, is_single: bool) -> Term<'a> {
        Term { is_single, ..self }
    }

    pub fn mark_grouped(self) {
        self.terms.grouped.borrow_mut().insert(self.node);
    }

    pub fn negated(self) -> Term<'a> {
        match self.constant {
            Some(n) => self.terms.integer(n.saturating_neg()),
            None => self.terms.add(Node::Negate(self.node)).typed(self.is_integer).single(self.is_single),
        }
    }

    pub fn infix(self, op: Binary, other: Term) -> Term<'a> {
        let term = self.terms.add(Node::Binary(op, self.node, other.node));
        Term { is_integer: self.is_integer && other.is_integer, is_truth: is_comparison(op), ..term }
    }

    pub fn with(self, op: Binary, n: i64) -> Term<'a> {
        self.infix(op, self.terms.integer(n))
    }

    pub fn of(self, function: Math) -> Term<'a> {
        self.terms.math(function, &[self])
    }

    /// `self ? a : b`.
    pub fn choose(self, a: Term, b: Term) -> Term<'a> {
        self.terms.add(Node::Choose(self.node, a.node, b.node)).typed(a.is_integer && b.is_integer)
    }

    /// `self && other` if `is_and`, and else `self || other`.
    pub fn logic(self, is_and: bool, other: Term<'a>) -> Term<'a> {
        let truth = other.truth();
        let [a, b] = if is_and { [truth, self.terms.integer(0)] } else { [self.terms.integer(1), truth] };
        Term { is_integer: true, is_truth: true, ..self.choose(a, b) }
    }

    /// 1 unless it is 0.
    pub fn truth(self) -> Term<'a> {
        match self.constant {
            Some(n) => self.terms.integer((n != 0).into()),
            None if self.is_truth => self,
            None => self.with(Binary::Ne, 0).typed(true),
        }
    }

    /// Whether it calls a function of the user's.
    pub fn calls(self) -> bool {
        self.terms.any(self.node, &|node| matches!(node, Node::Call(..)))
    }

    /// Whether it can stand twice in a formula without a call or much arithmetic being done twice.
    pub fn is_repeatable(self) -> bool {
        let is_simple =
            matches!(self.terms.nodes.borrow()[self.node], Node::Variable(_) | Node::Constant(_) | Node::Load(..));
        is_simple && !self.terms.any(self.node, &|node| matches!(node, Node::Call(..) | Node::Math(..)))
    }

    pub fn reads(self, name: &str) -> bool {
        self.terms.any(self.node, &|node| matches!(node, Node::Variable(own) | Node::Load(own, _) if own == name))
    }

    /// Adds its nodes to a block, from left to right, and returns the place of its value.
    pub fn compute(self, block: &mut Formulas, mark: Mark) -> usize {
        self.terms.compute(self.node, block, mark)
    }
}
