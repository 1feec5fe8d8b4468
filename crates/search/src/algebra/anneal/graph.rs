//! A circuit that can be rewired in place, in which no two nodes have the same value.
//!
//! A node is known by its value at one random point modulo a prime, so a node that is wanted is found if it exists
//! in any form at all. A move builds new operands for one node on trial, and `redefine` keeps or drops them.

use dagopt_core::{Rational, modular};
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::ledger::Ledger;
use crate::algebra::parts::Part;
use crate::algebra::parts::circuit::{Circuit, Kind, Law, Wire};
use crate::algebra::stable::Care;

/// How many nodes may be put earlier in the order to make room for a move.
const MOST_REORDERED: u32 = 24;
/// A new constant may be this long, or as long as the longest that there is.
const CONSTANT_BITS: usize = 40;
/// The room in the order between a node and its operands, which each node put between them halves.
const ORDER_GAP: u64 = 1 << 36;
const ON_TRIAL: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub value: u64,
    /// Zero unless the value is known never to be zero, so that it may be divided by.
    inverse: u64,
    /// Greater than that of either operand, which proves that there is no cycle.
    order: u64,
    /// Under poison, the atoms that it may read, as a set modulo 64.
    support: u64,
    pub a: Wire,
    pub b: Wire,
    /// Zero for a free slot.
    pub uses: u32,
    /// No atom that it reads has a higher rank.
    rank: u32,
    /// A node that may still be one of its users.
    pub user: u32,
    pub kind: Kind,
}

pub(super) struct Graph<'a> {
    pub law: Law,
    pub nodes: Vec<Node>,
    pub constants: Vec<Rational>,
    table: HashTable<u32>,
    free: Vec<u32>,
    pub on_trial: SmallVec<[u32; 8]>,
    dying: Vec<u32>,
    outputs: Vec<Wire>,
    atoms: usize,
    most_bits: usize,
    /// What each kind of node costs.
    pub prices: [i32; 5],
    pub one: Wire,
    two: Wire,
    /// Under stable algebra.
    pub ledger: Option<Ledger<'a>>,
}

fn key(value: u64) -> u64 {
    modular::size(value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
}

impl<'a> Graph<'a> {
    /// `None` if the circuit always divides by zero, or if the prime cannot tell two of its constants apart.
    pub fn new(part: &Part, care: Option<&'a Care>, circuit: &Circuit, seed: u64) -> Option<Graph<'a>> {
        let mut graph = Graph {
            law: circuit.law,
            nodes: Vec::with_capacity(circuit.gates.len() + 16),
            constants: Vec::new(),
            table: HashTable::with_capacity(2 * circuit.gates.len()),
            free: Vec::new(),
            on_trial: SmallVec::new(),
            dying: Vec::new(),
            outputs: Vec::new(),
            atoms: circuit.atoms,
            most_bits: circuit.constants().iter().map(Rational::bits).fold(CONSTANT_BITS, usize::max),
            prices: [0; 5],
            one: Wire::default(),
            two: Wire::default(),
            ledger: None,
        };
        let mut wires = Vec::with_capacity(circuit.gates.len());
        for atom in 0..circuit.atoms {
            wires.push(graph.create(Kind::Atom, Wire::default(), Wire::default(), modular::point(seed, atom), 0));
            (graph.nodes[atom].rank, graph.nodes[atom].support) =
                (part.ranks[atom], u64::from(part.dialect.poison) << (atom % 64));
            graph.enter_trials();
        }
        let [zero, one, two] = [0, 1, 2].map(|n| graph.constant(&n.into()));
        (graph.one, graph.two) = (one?, two?);
        let pinned = [zero?, one?, two?];
        let uses = circuit.count_uses();
        for (index, gate) in circuit.gates.iter().enumerate().skip(circuit.atoms) {
            let operands = || (gate.a.through(&wires), gate.b.through(&wires));
            let wire = match gate.kind {
                _ if uses[index] == 0 => Some(graph.one),
                Kind::Atom | Kind::Const => graph.constant(circuit.magnitude(Wire::to(index))?),
                Kind::Add => graph.add(operands().0, operands().1),
                Kind::Mul => graph.mul(operands().0, operands().1),
                Kind::Div => {
                    let divisor = &mut graph.nodes[operands().1.index()];
                    if divisor.inverse == 0 {
                        divisor.inverse = modular::inverse(divisor.value);
                    }
                    graph.div(operands().0, operands().1)
                }
            };
            wires.push(wire?);
            graph.enter_trials();
        }
        graph.enter_trials();
        graph.outputs = circuit.outputs.iter().map(|output| output.through(&wires)).collect();
        graph.ledger = care.map(|care| {
            let closed = care.closed_gates(circuit, &uses).into_iter().zip(&wires);
            Ledger::new(care, &graph, closed.filter_map(|(is_closed, &wire)| is_closed.then_some(wire)), &graph.outputs)
        });
        for wire in graph.outputs.clone().into_iter().chain(pinned).chain((0..circuit.atoms).map(Wire::to)) {
            graph.hold(wire);
        }
        (0..graph.nodes.len()).rev().for_each(|index| {
            if graph.nodes[index].uses == 0 {
                graph.remove(index as u32)
            }
        });
        Some(graph)
    }

    /// While loading, nodes are made in order, and none is on trial.
    fn enter_trials(&mut self) {
        for index in std::mem::take(&mut self.on_trial) {
            let node = self.nodes[index as usize];
            if node.kind.is_operation() {
                self.nodes[index as usize].order = ORDER_GAP + self.node(node.a).order.max(self.node(node.b).order);
            }
            self.enter(index);
        }
    }

    /// How many nodes there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    pub fn circuit(&self) -> Circuit {
        let mut circuit = Circuit::new(self.law, self.atoms);
        let mut places: Vec<Option<Wire>> =
            (0..self.nodes.len()).map(|index| (index < self.atoms).then(|| Wire::to(index))).collect();
        let place =
            |places: &[Option<Wire>], wire: Wire| places[wire.index()].map(|place| place.negated_if(wire.is_negated()));
        let mut pending: Vec<Wire> = self.outputs.iter().rev().copied().collect();
        while let Some(&wire) = pending.last() {
            let node = self.node(wire);
            places[wire.index()] = match (places[wire.index()], place(&places, node.a), place(&places, node.b)) {
                (Some(known), ..) => pending.pop().and(Some(known)),
                _ if node.kind == Kind::Const => Some(circuit.push_constant(&self.constants[wire.index()])),
                (_, Some(a), Some(b)) => Some(circuit.push(node.kind, a, b)),
                (_, a, _) => {
                    pending.push(if a.is_none() { node.a } else { node.b });
                    None
                }
            };
        }
        circuit.outputs = self.outputs.iter().filter_map(|&output| place(&places, output)).collect();
        circuit
    }

    #[inline]
    pub fn node(&self, wire: Wire) -> &Node {
        &self.nodes[wire.index()]
    }

    #[inline]
    pub fn is_constant(&self, wire: Wire) -> bool {
        self.node(wire).kind == Kind::Const
    }

    #[inline]
    pub fn is_divisor(&self, wire: Wire) -> bool {
        self.node(wire).inverse != 0
    }

    #[inline]
    pub fn value(&self, wire: Wire) -> u64 {
        modular::negated_if(self.node(wire).value, wire.is_negated())
    }

    #[inline]
    fn inverse(&self, wire: Wire) -> u64 {
        modular::negated_if(self.node(wire).inverse, wire.is_negated())
    }

    fn number(&self, wire: Wire) -> Rational {
        if wire.is_negated() { -&self.constants[wire.index()] } else { self.constants[wire.index()].clone() }
    }

    #[inline]
    pub fn find(&self, value: u64) -> Option<Wire> {
        let matches = |&index: &u32| {
            self.nodes[index as usize].value == value || self.nodes[index as usize].value == modular::neg(value)
        };
        let index =
            *self.table.find(key(value), matches).or_else(|| self.on_trial.iter().find(|index| matches(index)))?
                as usize;
        Some(Wire::to(index).negated_if(self.nodes[index].value != value))
    }

    #[inline]
    fn create(&mut self, kind: Kind, a: Wire, b: Wire, value: u64, inverse: u64) -> Wire {
        let mut node = Node { value, inverse, order: 0, support: 0, a, b, uses: 0, rank: 0, user: 0, kind };
        if kind.is_operation() {
            let (a, b) = (self.node(a), self.node(b));
            (node.order, node.support, node.rank) = (ON_TRIAL, a.support | b.support, a.rank.max(b.rank));
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            self.constants.push(Rational::ZERO);
            self.nodes.len() as u32 - 1
        });
        self.nodes[index as usize] = node;
        self.on_trial.push(index);
        Wire::to(index as usize)
    }

    fn create_constant(&mut self, number: Rational, value: u64, inverse: u64) -> Option<Wire> {
        (number.bits() <= self.most_bits && (self.law == Law::Field || number.is_integer())).then(|| {
            let wire = self.create(Kind::Const, Wire::default(), Wire::default(), value, inverse);
            self.constants[wire.index()] = number;
            wire
        })
    }

    fn constant(&mut self, number: &Rational) -> Option<Wire> {
        let value = modular::of(number);
        match self.find(value) {
            // Numbers that differ by a multiple of the prime have the same value here.
            Some(wire) => (self.is_constant(wire) && self.number(wire) == *number).then_some(wire),
            None => self.create_constant(number.clone(), value, modular::inverse(value)),
        }
    }

    #[inline]
    pub fn add(&mut self, a: Wire, b: Wire) -> Option<Wire> {
        let value = modular::add(self.value(a), self.value(b));
        match self.find(value) {
            None if self.is_constant(a) && self.is_constant(b) => self.constant(&(&self.number(a) + &self.number(b))),
            None if a == b => self.mul(self.two, a),
            None => Some(self.create(Kind::Add, a, b, value, 0)),
            found => found,
        }
    }

    #[inline]
    pub fn mul(&mut self, a: Wire, b: Wire) -> Option<Wire> {
        let value = modular::mul(self.value(a), self.value(b));
        self.find(value).or_else(|| {
            let inverse = if self.is_divisor(a) && self.is_divisor(b) {
                modular::mul(self.inverse(a), self.inverse(b))
            } else {
                0
            };
            match self.is_constant(a) && self.is_constant(b) {
                true => self.create_constant(&self.number(a) * &self.number(b), value, inverse),
                false => Some(self.create(Kind::Mul, a, b, value, inverse)),
            }
        })
    }

    /// `None` unless `b` is known never to be zero. In a ring, only constants divide, and only evenly.
    pub fn div(&mut self, a: Wire, b: Wire) -> Option<Wire> {
        if !self.is_divisor(b) {
            return None;
        }
        let (value, inverse) =
            (modular::mul(self.value(a), self.inverse(b)), modular::mul(self.inverse(a), self.value(b)));
        self.find(value).or_else(|| match (self.is_constant(a), self.is_constant(b)) {
            (true, true) => self.create_constant(&self.number(a) / &self.number(b), value, inverse),
            (false, true) => self.div(self.one, b).and_then(|factor| self.mul(factor, a)),
            _ => (self.law == Law::Field).then(|| self.create(Kind::Div, a, b, value, inverse)),
        })
    }

    /// The factors of a product that is never zero are never zero.
    #[inline]
    pub fn pass_down_inverse(&mut self, index: usize) {
        let Node { inverse, kind, a, b, .. } = self.nodes[index];
        if inverse != 0 && self.law == Law::Field && !(self.is_divisor(a) && self.is_divisor(b)) {
            let rest = if kind == Kind::Div { self.inverse(b) } else { self.value(b) };
            for (operand, rest) in
                [(a, rest), (b, self.value(a))].into_iter().take(if kind == Kind::Div { 1 } else { 2 })
            {
                let inverse = modular::mul(inverse, rest);
                self.nodes[operand.index()].inverse = modular::negated_if(inverse, operand.is_negated());
            }
        }
    }

    /// Counts a use, and returns the price of all that comes to life by it.
    #[inline]
    fn hold(&mut self, wire: Wire) -> i32 {
        let (mut price, mut next, base) = (0, Some(wire.index() as u32), self.dying.len());
        while let Some(index) = next {
            let node = &mut self.nodes[index as usize];
            node.uses += 1;
            if node.uses == 1 {
                price += self.prices[node.kind as usize];
                if node.kind.is_operation() {
                    self.dying.extend([node.a.index() as u32, node.b.index() as u32]);
                }
            }
            next = if self.dying.len() > base { self.dying.pop() } else { None };
        }
        price
    }

    /// Takes back a use, lists in `dying` all that is left unused, and returns its price.
    #[inline]
    fn release(&mut self, wire: Wire) -> i32 {
        let (mut price, mut at) = (0, self.dying.len());
        self.drop_use(wire);
        while let Some(&index) = self.dying.get(at) {
            let Node { kind, a, b, .. } = self.nodes[index as usize];
            (price, at) = (price + self.prices[kind as usize], at + 1);
            if kind.is_operation() {
                self.drop_use(a);
                self.drop_use(b);
            }
        }
        price
    }

    #[inline]
    fn drop_use(&mut self, wire: Wire) {
        self.nodes[wire.index()].uses -= 1;
        if self.nodes[wire.index()].uses == 0 {
            self.dying.push(wire.index() as u32);
        }
    }

    fn enter(&mut self, index: u32) {
        let nodes = &self.nodes;
        self.table.insert_unique(key(nodes[index as usize].value), index, |&other| key(nodes[other as usize].value));
    }

    fn remove(&mut self, index: u32) {
        if let Ok(entry) = self.table.find_entry(key(self.nodes[index as usize].value), |&other| other == index) {
            entry.remove();
        }
        self.free.push(index);
    }

    /// Puts a node before `user` in the order, unless it depends on `user` or that takes too long.
    fn precede(&mut self, wire: Wire, user: usize, steps: &mut u32) -> bool {
        let (node, bound) = (*self.node(wire), self.nodes[user].order);
        if node.order < bound {
            return true;
        }
        *steps += 1;
        if wire.index() == user
            || *steps > MOST_REORDERED
            || !self.precede(node.a, user, steps)
            || !self.precede(node.b, user, steps)
        {
            return false;
        }
        let floor = self.node(node.a).order.max(self.node(node.b).order);
        if bound - floor > 1 {
            self.nodes[wire.index()].order = floor + (bound - floor) / 2;
        }
        bound - floor > 1
    }

    /// Makes a node `a kind b`, which must have its value, if that raises the cost by at most `allowance`.
    #[inline]
    pub fn redefine(&mut self, index: usize, (mut kind, mut a, mut b): (Kind, Wire, Wire), allowance: i32) {
        let old = self.nodes[index];
        if kind == Kind::Add && a == b {
            (kind, a) = (Kind::Mul, self.two);
        }
        if kind == Kind::Div && self.is_constant(b) {
            let Some(factor) = self.div(self.one, b) else { return };
            (kind, b) = (Kind::Mul, factor);
        }
        let (first, second) = (self.node(a), self.node(b));
        let mut change = self.prices[kind as usize] - self.prices[old.kind as usize];
        let is_hopeless = self.node(old.a).uses > 2 - u32::from(old.a.plain() != old.b.plain())
            && self.node(old.b).uses > 1
            && change + self.price_if_new(first).max(self.price_if_new(second)) > allowance;
        if is_hopeless
            || first.rank.max(second.rank) > old.rank
            || (first.support | second.support) & !old.support != 0
            || first.kind == Kind::Const && second.kind == Kind::Const
            || !self.precede(a, index, &mut 0)
            || !self.precede(b, index, &mut 0)
        {
            return;
        }
        change += self.hold(a) + self.hold(b) - self.release(old.a) - self.release(old.b);
        if change > allowance || !self.stays_stable(index, (kind, a, b)) {
            self.dying.clear();
            let _ = self.hold(old.a) + self.hold(old.b) + self.release(a) + self.release(b);
            return self.dying.clear();
        }
        self.nodes[index] = Node { kind, a, b, ..self.nodes[index] };
        while let Some(dead) = self.dying.pop() {
            self.remove(dead);
        }
        while let Some(new) = self.on_trial.pop() {
            if self.nodes[new as usize].uses > 0 { self.enter(new) } else { self.free.push(new) }
        }
    }

    #[inline]
    fn price_if_new(&self, node: &Node) -> i32 {
        if node.uses == 0 { self.prices[node.kind as usize] } else { 0 }
    }

    /// Drops whatever is still on trial.
    #[inline]
    pub fn end_trial(&mut self) {
        while let Some(index) = self.on_trial.pop() {
            self.free.push(index);
        }
    }
}
