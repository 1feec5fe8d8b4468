//! Sums that are written for the way in which floats round.
//!
//! Each shows as two like terms in one sum: `1` and `1e-20` in `1 - p + 1e-20`, `s` and `-s` in `(s + y) - s`, and `a`
//! and `-(a/b)*b` in a remainder. Terms are alike if, their constant factors aside, they are equal modulo a prime.

use std::collections::VecDeque;

use dagopt_core::rounding::Format;
use dagopt_core::slopes::{Arithmetic, Doubles};
use dagopt_core::{Effect, Math, Op, combine, modular};
use rustc_hash::FxHashMap;

use super::Marks;
use crate::dag::{Dag, NodeId};

/// A constant vanishes in one that is this many times as large, unless their sum is exact.
const DWARFING: f64 = 1024.0;
/// Coefficients that agree to this share are the same, but for the roundings of their products.
const SAME: f64 = 1e-12;
/// A sum is looked into through all its own operations, and through at most this many that others read too.
const MOST_SHARED: usize = 24;

/// A value as a constant times the rest.
#[derive(Clone, Copy)]
struct Term {
    coefficient: f64,
    /// The residue of the rest, which is one for a constant, and that of the whole.
    rest: u64,
    residue: u64,
    is_constant: bool,
}

fn terms(dag: &Dag) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::with_capacity(dag.len());
    let constant = |coefficient, residue| Term { coefficient, rest: 1, residue, is_constant: true };
    let whole = |residue| Term { coefficient: 1.0, rest: residue, residue, is_constant: false };
    for node in dag.ids() {
        let (op, operands) = (dag.op(node), dag.operands(node));
        if let Some(value) = dag.value(node).and_then(|value| value.to_rational()) {
            terms.push(constant(value.to_f64(), modular::of(&value)));
            continue;
        }
        // The algebra will find that `sin(a*b)` and `sin(b*a)` are one call, so their residues must be equal too.
        let unknown = || {
            if operands.is_empty() || dag.head(node).effect() == Effect::Ordered {
                return modular::point(0, node.index());
            }
            let is_even = matches!(op, Op::Math(Math::Abs | Math::Cos | Math::Cosh));
            let residues = operands.iter().map(|operand| terms[operand.index()].residue);
            let residues = residues.map(|residue| if is_even { modular::size(residue) } else { residue });
            let name = op.symbol().bytes().map(u64::from);
            modular::point(name.chain(residues).fold(dag.head(node).aux.into(), combine), 0)
        };
        if !dag.head(node).is_arithmetic() || op == Op::Select {
            terms.push(whole(unknown()));
            continue;
        }
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (a, b) = (terms[first.index()], terms[last.index()]);
        let exponent = if op == Op::Pow { dag.integer(last).and_then(|n| u64::try_from(n).ok()) } else { None };
        let is_square = exponent == Some(2) || op == Op::Mul && first == last;
        let residue = match exponent {
            _ if is_square && dag.op(first) == Op::Math(Math::Sqrt) => terms[dag.operands(first)[0].index()].residue,
            Some(n) => modular::pow(a.residue, n),
            None => modular::apply(op, a.residue, b.residue).unwrap_or_else(unknown),
        };
        let coefficient = || Doubles.apply(op, a.coefficient, b.coefficient);
        terms.push(match op {
            _ if a.is_constant && b.is_constant => constant(coefficient(), residue),
            Op::Neg | Op::Mul | Op::Div if !is_square => {
                let rest = if op == Op::Neg { Some(a.rest) } else { modular::apply(op, a.rest, b.rest) };
                Term { coefficient: coefficient(), rest: rest.unwrap_or(residue), residue, is_constant: false }
            }
            _ => whole(residue),
        });
    }
    terms
}

/// `x - x` and `a*b - b*a` are zero in floating point too, and do not count.
fn is_sum(dag: &Dag, node: NodeId) -> bool {
    match (dag.op(node), dag.operands(node)) {
        (Op::Sub, &[a, b]) => {
            let is_mirrored =
                dag.op(a).mirrored() == Some(dag.op(b)) && dag.operands(a).iter().rev().eq(dag.operands(b));
            a != b && !is_mirrored
        }
        (op, _) => op == Op::Add,
    }
}

/// A node that a sum holds `factor` times.
#[derive(Clone, Copy)]
struct Held {
    node: NodeId,
    factor: f64,
    /// Whether nothing else reads it, or what it lies in.
    is_private: bool,
}

/// A term that a sum holds.
#[derive(Clone, Copy)]
struct Met {
    node: NodeId,
    coefficient: f64,
}

struct Sums<'a> {
    dag: &'a Dag,
    terms: Vec<Term>,
    format: Format,
    /// The nodes of the sum in hand that are still to be looked at.
    pending: VecDeque<Held>,
}

impl Sums<'_> {
    /// The operand of a negation, or of a product or a quotient with a constant.
    fn scaled(&self, node: NodeId) -> Option<NodeId> {
        let is_constant = |operand: NodeId| self.terms[operand.index()].is_constant;
        match (self.dag.op(node), self.dag.operands(node)) {
            (Op::Neg, &[x]) => Some(x),
            (Op::Mul | Op::Div, &[x, factor]) if is_constant(factor) => Some(x),
            (Op::Mul, &[factor, x]) if is_constant(factor) => Some(x),
            _ => None,
        }
    }

    /// Whether merging two like terms would lose what they were written apart for.
    fn must_stay_apart(&self, a: Met, b: Met) -> bool {
        let (x, y) = (a.coefficient, b.coefficient);
        let (small, large) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
        if small > 0.0 && (x + y).abs() <= SAME * large {
            let undoes_quotient = |node: NodeId| {
                self.dag.op(node) == Op::Mul
                    && self.dag.operands(node).iter().any(|&factor| self.dag.op(factor) == Op::Div)
            };
            return self.dag.dialect.is_floating_point || undoes_quotient(a.node) || undoes_quotient(b.node);
        }
        let [x, y] = [x, y].map(|coefficient| self.format.round(coefficient));
        small * DWARFING <= large && !self.format.is_exact(Op::Add, [x, y], self.format.round(x + y))
    }

    /// Goes through the terms of a sum, the nearest first. `is_seen` notes the sums that need no visit of their own.
    fn is_fragile(&mut self, sum: NodeId, uses: &[u32], is_seen: &mut [bool]) -> bool {
        let (mut met, mut shared) = (FxHashMap::default(), 0);
        self.pending.clear();
        self.open(Held { node: sum, factor: 1.0, is_private: true }, uses);
        while let Some(held) = self.pending.pop_front() {
            let term = self.terms[held.node.index()];
            let own = Met { node: held.node, coefficient: held.factor * term.coefficient };
            if let Some(like) = met.insert(term.rest, own)
                && self.must_stay_apart(like, own)
            {
                return true;
            }
            let mut inner = Held { factor: own.coefficient, ..held };
            while !term.is_constant && (inner.is_private || shared < MOST_SHARED) {
                shared += usize::from(!inner.is_private && !self.dag.operands(inner.node).is_empty());
                let Some(node) = self.scaled(inner.node) else {
                    if is_sum(self.dag, inner.node) {
                        is_seen[inner.node.index()] |= inner.is_private;
                        self.open(inner, uses);
                    }
                    break;
                };
                inner = Held { node, is_private: inner.is_private && uses[node.index()] == 1, ..inner };
            }
        }
        false
    }

    fn open(&mut self, sum: Held, uses: &[u32]) {
        for (slot, &node) in self.dag.operands(sum.node).iter().enumerate() {
            let factor = if slot == 1 && self.dag.op(sum.node) == Op::Sub { -sum.factor } else { sum.factor };
            self.pending.push_back(Held { node, factor, is_private: sum.is_private && uses[node.index()] == 1 });
        }
    }
}

pub(super) fn mark(marks: &mut Marks) {
    let dag = marks.dag;
    let format = Format::of(dag.dialect.platform.precision.ty());
    let mut sums = Sums { dag, terms: terms(dag), format, pending: VecDeque::new() };
    let mut is_seen = vec![false; dag.len()];
    for node in marks.live().rev().filter(|&node| is_sum(dag, node)) {
        // Among real numbers it is zero, so all that it holds is a rounding error.
        let is_error = dag.dialect.is_floating_point && sums.terms[node.index()].residue == 0;
        if is_error || !is_seen[node.index()] && sums.is_fragile(node, marks.uses, &mut is_seen) {
            marks.mark(node);
        }
    }
}
