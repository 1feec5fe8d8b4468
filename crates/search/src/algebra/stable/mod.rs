//! Stable algebra: keeps a part as accurate in floating point as it was written. docs/accuracy.md has the reasons.
//!
//! [`Care`] knows what the written part must not lose. The forms keep its sealed pairs whole, the annealer keeps its
//! brackets closed, and [`Probes`] test whatever the search finds. In the end, the [`LastGate`] compares the whole block with
//! the written one.

mod gate;
mod probes;
mod products;
mod survey;
mod verdict;

use dagopt_core::rounding::{Format, Limit, Reach};
use dagopt_core::{Rational, Ty, modular};
use rustc_hash::FxHashSet;

use super::parts::Part;
use super::parts::circuit::{Circuit, Gate, Kind, Law, Wire};

pub(crate) use gate::LastGate;
pub(crate) use probes::{Mending, Probes};
pub(crate) use survey::{Fact, Survey};

pub(crate) struct Care {
    format: Format,
    atoms: Vec<Fact>,
    /// The written gates that add two exact values which may cancel, as in `1 - p`. Such a sum has no error to speak
    /// of, so adding anything to either value first would lose what the sum keeps.
    pub is_sealed: Vec<bool>,
    /// The written sums that are sealed, or are a factor, a divisor or the argument of a steep function.
    brackets: Vec<Wire>,
    /// Their [`shapes`].
    shapes: FxHashSet<u64>,
    /// How near to overflow and underflow each output may come.
    pub limits: Vec<Limit>,
}

/// Gives each gate of a circuit a number that any multiple of its value has too.
fn shapes(circuit: &Circuit) -> impl Fn(Wire) -> u64 {
    let [first, second] = [0, 1].map(|seed| circuit.residues_at(seed));
    move |wire| modular::mul(first[wire.index()], modular::inverse(second[wire.index()]))
}

impl Care {
    /// `None` for a part whose numbers are never rounded.
    pub fn new(part: &Part, survey: &Survey) -> Option<Care> {
        let written = Some(&part.written).filter(|written| written.law == Law::Field)?;
        let format =
            Format::of(if part.head.ty == Ty::REAL { part.dialect.platform.precision.ty() } else { part.head.ty });
        let atoms = part.atoms.iter().map(|&atom| survey.of(atom)).collect();
        let (is_sealed, brackets, shapes, limits) = Default::default();
        let mut care = Care { format, atoms, is_sealed, brackets, shapes, limits };
        care.find_brackets(part);
        if !care.brackets.is_empty() {
            care.shapes = care.brackets.iter().copied().map(self::shapes(written)).collect();
        }
        let reaches = care.reaches(written);
        care.limits = written.outputs.iter().map(|output| reaches[output.index()].limit(format)).collect();
        Some(care)
    }

    fn find_brackets(&mut self, part: &Part) {
        let (written, uses) = (&part.written, part.written.count_uses());
        let is_factor = written.find_factors(&uses);
        let mut is_steep = vec![false; written.gates.len()];
        written.outputs.iter().zip(&part.is_steep).for_each(|(output, steep)| is_steep[output.index()] |= steep);
        // A written constant is as exact as an input, since both versions round it alike.
        let is_exact = |wire: Wire| {
            written.magnitude(wire).is_some() || self.atoms.get(wire.index()).is_some_and(|atom| !atom.is_rounded)
        };
        let are_opposed = |a: Wire, b: Wire| {
            let [x, y] = [a, b].map(|wire| self.atoms[wire.index()].range);
            x.low < 0.0 && y.high > 0.0 || x.high > 0.0 && y.low < 0.0
        };
        // The sums that go on with a plain name, as the textbooks' `a + b + c` does.
        let mut is_in_chain = vec![false; written.gates.len()];
        // The sums whose value is a divisor or a steep argument, or a term of one.
        let mut is_critical = is_steep.clone();
        self.is_sealed = vec![false; written.gates.len()];
        for (index, &Gate { kind, a, b }) in
            written.gates.iter().enumerate().rev().filter(|&(index, _)| uses[index] > 0)
        {
            is_critical[b.index()] |= kind == Kind::Div;
            if kind != Kind::Add {
                continue;
            }
            if is_critical[index] {
                (is_critical[a.index()], is_critical[b.index()]) = (true, true);
            }
            let is_leaf = |wire: Wire| !written.gate(wire).kind.is_operation();
            is_in_chain[a.index()] |= is_leaf(b);
            is_in_chain[b.index()] |= is_leaf(a);
            let may_cancel = || {
                a.is_negated() != b.is_negated()
                    || written.magnitude(a).or(written.magnitude(b)).is_some()
                    || is_factor[index]
                    || is_critical[index]
                    || (part.dialect.is_floating_point || !is_in_chain[index]) && are_opposed(a, b)
            };
            self.is_sealed[index] = is_exact(a) && is_exact(b) && a.index() != b.index() && may_cancel();
            self.brackets
                .extend((is_factor[index] || is_steep[index] || self.is_sealed[index]).then_some(Wire::to(index)));
        }
    }

    pub fn leaf_reach(&self, index: usize, constant: Option<&Rational>) -> Reach {
        constant.map_or_else(|| self.atoms[index].reach, |constant| Reach::constant(constant.log2()))
    }

    fn reaches(&self, circuit: &Circuit) -> Vec<Reach> {
        circuit.evaluate(|index, constant| self.leaf_reach(index, constant), |reach| reach, reach)
    }

    /// The sums of a circuit that must stay closed: the written brackets, and any sum that is squared or divided by.
    pub fn closed_gates(&self, circuit: &Circuit, uses: &[u32]) -> Vec<bool> {
        let mut is_closed = vec![false; circuit.gates.len()];
        for gate in circuit
            .gates
            .iter()
            .filter(|gate| gate.kind == Kind::Div || gate.kind == Kind::Mul && gate.a.plain() == gate.b.plain())
        {
            is_closed[gate.b.index()] = circuit.gate(gate.b).kind == Kind::Add;
        }
        if !self.shapes.is_empty() {
            let (shape, is_factor) = (shapes(circuit), circuit.find_factors(uses));
            for (index, gate) in circuit.gates.iter().enumerate().filter(|(_, gate)| gate.kind == Kind::Add) {
                let is_pair = [gate.a, gate.b].iter().all(|&operand| !circuit.gate(operand).kind.is_operation());
                is_closed[index] |= (is_factor[index] || is_pair) && self.shapes.contains(&shape(Wire::to(index)));
            }
        }
        is_closed
    }
}

/// The reach of a gate, given those of its operands.
#[inline]
pub(crate) fn reach(kind: Kind, a: Reach, b: Reach) -> Reach {
    if kind == Kind::Add { a.sum(b) } else { a.times_power(b, if kind == Kind::Div { -1.0 } else { 1.0 }) }
}
