//! A change of basis to the sum and the difference of two atoms, where a circuit computes both in any case.
//!
//! With `s = a + b` and `d = a - b` at hand, `a*x - b*y` and `a*y - b*x` are the sum and the difference of `s*(x - y)/2`
//! and `d*(x + y)/2`. That is two products fewer, as in Montgomery's ladder.

use dagopt_core::Rational;
use rustc_hash::FxHashSet;

use crate::algebra::parts::circuit::{Circuit, Gate, Kind, Law, Wire, Wiring};

/// A circuit, and which of its gates must stay whole.
pub(crate) struct Rebased {
    pub circuit: Circuit,
    pub is_sealed: Vec<bool>,
}

/// `None` unless some such atoms are also multiplied by other values.
pub(crate) fn rebased(circuit: &Circuit) -> Option<Rebased> {
    if circuit.law != Law::Field {
        return None;
    }
    let (uses, is_atom) = (circuit.count_uses(), |wire: Wire| wire.index() < circuit.atoms);
    let (mut sums, mut pairs, mut is_factor) = (FxHashSet::default(), Vec::new(), vec![false; circuit.gates.len()]);
    for (&Gate { kind, a, b }, _) in circuit.gates.iter().zip(&uses).filter(|&(_, &uses)| uses > 0) {
        if kind == Kind::Mul && circuit.magnitude(a).or(circuit.magnitude(b)).is_none() {
            (is_factor[a.index()], is_factor[b.index()]) = (true, true);
        } else if kind == Kind::Add && is_atom(a) && is_atom(b) {
            let (pair, is_difference) = ([a.min(b).plain(), a.max(b).plain()], a.is_negated() != b.is_negated());
            if sums.insert((pair, is_difference)) && sums.contains(&(pair, !is_difference)) {
                pairs.push(pair);
            }
        }
    }
    let (mut wiring, mut sealed) = (Wiring::new(circuit.law, circuit.atoms), Vec::new());
    let mut wires: Vec<Wire> = (0..circuit.atoms).map(Wire::to).collect();
    for [a, b] in pairs {
        if is_factor[a.index()] && is_factor[b.index()] {
            // Neither may be in another pair.
            (is_factor[a.index()], is_factor[b.index()]) = (false, false);
            let (sum, difference) = (wiring.add(a, b), wiring.add(a, -b));
            let half = wiring.constant(&Rational::from(2).reciprocal());
            for (atom, other) in [(a, difference), (b, -difference)] {
                let twice = wiring.add(sum, other);
                wires[atom.index()] = wiring.mul(half, twice);
            }
            sealed.extend([sum, difference]);
        }
    }
    sealed.first()?;
    let wires = wiring.copy(circuit, &uses, wires);
    let circuit = wiring.finish(circuit.outputs.iter().map(|output| output.through(&wires)).collect(), true);
    let mut is_sealed = vec![false; circuit.gates.len()];
    sealed.iter().for_each(|wire| is_sealed[wire.index()] = true);
    Some(Rebased { circuit, is_sealed })
}
