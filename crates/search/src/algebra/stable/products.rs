//! Finds the new products that can leave the range of the format while each input is moderate.
//!
//! In floats `g*m1*m2` is in range for planets, and `g*(m1*m2)` is not. So each atom is taken to lie anywhere from
//! 1e-30 to 1e30, or in its range, whatever the others are.

use dagopt_core::modular;
use dagopt_core::rounding::MODERATE_ORDERS;

use super::Care;
use crate::algebra::parts::Part;
use crate::algebra::parts::circuit::{Circuit, Kind};

/// A polynomial of a higher degree than this leaves even a double's range as it is written. Its atoms are taken to
/// be so near to one that its terms stay within so many binary orders, and the last gate tries it further out.
const HIGHEST_DEGREE: f64 = 10.0;
const TERM_ORDERS: f64 = 800.0;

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
    /// `degree` is that of the written part.
    fn spans(&self, circuit: &Circuit, degree: f64) -> Vec<Span> {
        let orders = if degree <= HIGHEST_DEGREE { MODERATE_ORDERS } else { TERM_ORDERS / degree };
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

    /// Whether each output needs a new product that may be out of range, and that a later factor could have brought back.
    pub(super) fn outputs_out_of_range(&self, part: &Part, circuit: &Circuit, degree: f64) -> Vec<bool> {
        let spans = self.spans(circuit, degree);
        // The reach decides for a product of one atom, all of whose factors are large or small together.
        let may_be_out = |index: usize| {
            let Span { low, high, support } = spans[index];
            circuit.gates[index].kind != Kind::Add && support == Support::Several && high.max(-low) > self.format.orders
        };
        if !(0..spans.len()).any(may_be_out) {
            return vec![false; circuit.outputs.len()];
        }
        let (written, residues) = (part.nodes_by_residue(), circuit.residues());
        let is_new =
            |index: usize| ![residues[index], modular::neg(residues[index])].iter().any(|x| written.contains_key(x));
        // Whether each gate is such a product or a sum with one, and whether it needs a product of one of those.
        let (mut holds, mut is_spoilt) = (vec![false; spans.len()], vec![false; spans.len()]);
        for (index, gate) in circuit.gates.iter().enumerate().filter(|(_, gate)| gate.kind.is_operation()) {
            let (a, b) = (gate.a.index(), gate.b.index());
            holds[index] = is_new(index) && (may_be_out(index) || holds[a] || holds[b]);
            is_spoilt[index] = is_spoilt[a] || is_spoilt[b] || gate.kind != Kind::Add && (holds[a] || holds[b]);
        }
        circuit.outputs.iter().map(|output| is_spoilt[output.index()]).collect()
    }
}
