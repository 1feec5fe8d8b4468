//! Finds the new products that can leave the range of the format while each input is moderate.
//!
//! In floats `g*m1*m2` is in range for planets, and `g*(m1*m2)` is not. So each atom is taken to lie anywhere from
//! 1e-30 to 1e30, or in its range, whatever the others are.

use dagopt_core::modular;

use rustc_hash::FxHashSet;

use super::Care;

use crate::algebra::parts::circuit::{Circuit, Kind};

/// What underflows in floats, and then grows by no more than so many binary orders, stays below 1e-30.
const HARMLESS_GAIN: f64 = 26.0;

/// Which atoms a value depends on.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    None,
    One(usize),
    Several,
}

/// The binary logarithms of the least and the largest size of a value.
#[derive(Clone, Copy)]
struct Span {
    low: f64,
    high: f64,
    support: Support,
}

impl Span {
    fn apply(kind: Kind, a: Span, b: Span) -> Span {
        let support = match (a.support, b.support) {
            (Support::None, only) | (only, Support::None) => only,
            (first, second) if first == second => first,
            _ => Support::Several,
        };
        match kind {
            Kind::Mul => Span { low: a.low + b.low, high: a.high + b.high, support },
            Kind::Div => Span { low: a.low - b.high, high: a.high - b.low, support },
            _ => Span { low: a.low.max(b.low), high: a.high.max(b.high), support },
        }
    }
}

impl Care {
    /// An atom that has no range lies within so many binary `orders` of one.
    fn spans(&self, circuit: &Circuit, orders: f64) -> Vec<Span> {
        let atom = |index: usize| {
            let range = self.atoms[index].range;
            let high = if range.largest_size().is_finite() { libm::log2(range.largest_size()) } else { orders };
            let low = if range.least_size() > 0.0 { libm::log2(range.least_size()) } else { high.min(-orders) };
            Span { low, high: high.max(low), support: Support::One(index) }
        };
        let constant = |log2: f64| Span { low: log2, high: log2, support: Support::None };
        circuit.evaluate(
            |index, value| value.map_or_else(|| atom(index), |value| constant(value.log2())),
            |span| span,
            Span::apply,
        )
    }

    /// Whether each output multiplies or divides a product that may be out of range, in a way that was not written.
    pub(super) fn outputs_out_of_range(&self, written: &Circuit, circuit: &Circuit, atom_orders: f64) -> Vec<bool> {
        let (spans, orders) = (self.spans(circuit, atom_orders), self.format.orders);
        let gains = gains(circuit, &spans);
        // The reach decides for a product of one atom, all of whose factors are large or small together.
        let may_be_out = |index: usize| {
            let Span { low, high, support } = spans[index];
            let is_beyond = high > orders || low < -orders && gains[index] > HARMLESS_GAIN;
            is_beyond && support == Support::Several && circuit.gates[index].kind != Kind::Add
        };
        if !(0..spans.len()).any(may_be_out) {
            return vec![false; circuit.outputs.len()];
        }
        let (old_sizes, sizes) = (sizes(written), sizes(circuit));
        let mut written_factors = FxHashSet::default();
        for (index, gate) in written.gates.iter().enumerate().filter(|(_, gate)| gate.kind.is_operation()) {
            written_factors.extend([gate.a, gate.b].map(|operand| [old_sizes[index], old_sizes[operand.index()]]));
        }
        // Whether each gate is such a product, or a sum with one.
        let (mut is_at_risk, mut is_spoilt) = (vec![false; spans.len()], vec![false; spans.len()]);
        for (index, gate) in circuit.gates.iter().enumerate().filter(|(_, gate)| gate.kind.is_operation()) {
            is_at_risk[index] = may_be_out(index);
            for operand in [gate.a.index(), gate.b.index()] {
                is_spoilt[index] |= is_spoilt[operand];
                if gate.kind == Kind::Add {
                    is_at_risk[index] |= is_at_risk[operand];
                } else if is_at_risk[operand] && !written_factors.contains(&[sizes[index], sizes[operand]]) {
                    is_spoilt[index] = true;
                }
            }
        }
        circuit.outputs.iter().map(|output| is_spoilt[output.index()]).collect()
    }
}

/// A number for the value of each gate, which its negation has too.
fn sizes(circuit: &Circuit) -> Vec<u64> {
    circuit.residues().into_iter().map(modular::size).collect()
}

/// By how many binary orders later factors can raise each gate on its way to an output.
fn gains(circuit: &Circuit, spans: &[Span]) -> Vec<f64> {
    let mut gains = vec![0.0_f64; spans.len()];
    for (index, gate) in circuit.gates.iter().enumerate().rev().filter(|(_, gate)| gate.kind.is_operation()) {
        let (a, b) = (gate.a.index(), gate.b.index());
        let [of_a, of_b] = match gate.kind {
            Kind::Mul => [spans[b].high, spans[a].high],
            Kind::Div => [-spans[b].low, f64::INFINITY],
            _ => [0.0; 2],
        };
        gains[a] = gains[a].max(gains[index] + of_a);
        gains[b] = gains[b].max(gains[index] + of_b);
    }
    gains
}
