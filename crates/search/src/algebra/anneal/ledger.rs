//! Under stable algebra, refuses the moves that could cost accuracy.
//!
//! Multiplied out with every sign made positive, a node is the sum of the sizes of its terms, and its rounding error
//! is in proportion to that. Regrouping, factoring and sharing leave this sum as it is, while `(a + t) - t` adds to it.
//! So each node is also known by that sum at the random point, and a move must keep it, or else keep the node's
//! [`Outline`]. A closed bracket counts as a variable of its own in both, so that no move multiplies it out.

use dagopt_core::modular;
use dagopt_core::rounding::{Limit, Reach};

use super::graph::Graph;
use super::moves::Definition;
use super::outline::Outline;
use crate::algebra::parts::circuit::{Kind, Wire};
use crate::algebra::stable::{Care, reach};

#[derive(Clone, Copy)]
struct Entry {
    /// The sum of the sizes of its terms, which its own definition must keep.
    terms: u64,
    /// What it counts for in its users, and the inverse of that once it is needed.
    size: u64,
    inverse: u64,
    reach: Reach,
    /// That of its first definition, so that it cannot creep.
    outline: Outline,
    /// The least limit of the outputs that it serves.
    limit: Limit,
}

pub(super) struct Ledger<'a> {
    care: &'a Care,
    entries: Vec<Entry>,
}

impl<'a> Ledger<'a> {
    /// For a graph that has just been loaded, so that operands come before their users.
    pub fn new(care: &'a Care, graph: &Graph, closed: impl Iterator<Item = Wire>, outputs: &[Wire]) -> Ledger<'a> {
        let (mut ledger, mut is_closed) = (Ledger { care, entries: Vec::new() }, vec![false; graph.nodes.len()]);
        closed.for_each(|wire| is_closed[wire.index()] = graph.node(wire).kind == Kind::Add);
        for (index, is_closed) in is_closed.into_iter().enumerate() {
            let entry = ledger.entry(graph, index, Limit::NONE);
            ledger.entries.push(if is_closed {
                Entry { size: modular::point(entry.terms, index), outline: Outline::variable(index), ..entry }
            } else {
                entry
            });
        }
        outputs.iter().zip(&care.limits).for_each(|(&output, &limit)| ledger.tighten(output, limit));
        for (index, node) in graph.nodes.iter().enumerate().rev().filter(|(_, node)| node.kind.is_operation()) {
            [node.a, node.b].into_iter().for_each(|operand| ledger.tighten(operand, ledger.entries[index].limit));
        }
        ledger
    }

    #[inline]
    fn tighten(&mut self, wire: Wire, limit: Limit) {
        let entry = &mut self.entries[wire.index()];
        entry.limit = entry.limit.min(limit);
    }

    #[inline]
    fn entry(&mut self, graph: &Graph, index: usize, limit: Limit) -> Entry {
        let node = &graph.nodes[index];
        let (terms, reach) = match node.kind {
            Kind::Atom => (node.value, self.care.leaf_reach(index, None)),
            Kind::Const => {
                let constant = &graph.constants[index];
                (modular::negated_if(node.value, constant.is_negative()), self.care.leaf_reach(index, Some(constant)))
            }
            kind => self.apply((kind, node.a, node.b)),
        };
        let outline = match node.kind {
            Kind::Atom => Outline::variable(index),
            Kind::Const => Outline::constant(graph.constants[index].log2()),
            kind => self.outline((kind, node.a, node.b)),
        };
        Entry { terms, size: terms, inverse: 0, reach, outline, limit }
    }

    #[inline]
    fn outline(&self, (kind, a, b): Definition) -> Outline {
        Outline::apply(kind, &self.entries[a.index()].outline, &self.entries[b.index()].outline)
    }

    #[inline]
    fn apply(&mut self, (kind, a, b): Definition) -> (u64, Reach) {
        let second = &mut self.entries[b.index()];
        if kind == Kind::Div && second.inverse == 0 {
            second.inverse = modular::inverse(second.size);
        }
        let (a, b) = (&self.entries[a.index()], &self.entries[b.index()]);
        let terms = match kind {
            Kind::Add => modular::add(a.size, b.size),
            Kind::Div => modular::mul(a.size, b.inverse),
            _ => modular::mul(a.size, b.size),
        };
        (terms, reach(kind, a.reach, b.reach))
    }

    fn admits(&mut self, graph: &Graph, index: usize, definition: Definition) -> bool {
        let old = self.entries[index];
        self.entries.resize(graph.nodes.len(), old);
        for &new in &graph.on_trial {
            self.entries[new as usize] = self.entry(graph, new as usize, old.limit);
        }
        let (terms, reach) = self.apply(definition);
        let is_stable =
            reach.is_within(old.limit) && (terms == old.terms || self.outline(definition).is_within(&old.outline));
        if is_stable {
            (self.entries[index].terms, self.entries[index].reach) = (terms, reach);
            let (_, a, b) = definition;
            self.tighten(a, old.limit);
            self.tighten(b, old.limit);
        }
        is_stable
    }
}

impl Graph<'_> {
    /// Whether a node may get this definition, whose new operands are on trial.
    #[inline]
    pub fn stays_stable(&mut self, index: usize, definition: Definition) -> bool {
        let Some(mut ledger) = self.ledger.take() else { return true };
        let is_stable = ledger.admits(self, index, definition);
        self.ledger = Some(ledger);
        is_stable
    }
}
