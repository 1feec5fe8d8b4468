//! A form in which constants are factors like any other.
//!
//! The other forms keep a coefficient apart from its monomial, and so never see that `h/2*a` and `h/2*b` share `h/2`.

use dagopt_core::Rational;

use super::flatten::flatten;
use super::network::{Network, Term};
use crate::algebra::parts::circuit::{Circuit, Wire, Wiring};

/// The form is made only if so many terms multiply a constant, a sum and something else. Where there are fewer, as in a
/// polynomial that is multiplied out, it does no better than the others.
const FEWEST_SCALED_SUMS: usize = 4;

pub(crate) struct Parameters {
    /// Its last atoms stand for `constants`.
    pub network: Network,
    constants: Vec<Rational>,
}

impl Parameters {
    pub fn of(written: &Circuit, is_sealed: &[bool]) -> Option<Parameters> {
        let is_plain = |size: &Rational| size.is_zero() || size.is_one();
        let mut constants: Vec<Rational> = Vec::new();
        let mut wires: Vec<Wire> = (0..written.atoms).map(Wire::to).collect();
        let count = written.constants().iter().filter(|size| !is_plain(size)).count();
        let mut lifted = Circuit::new(written.law, written.atoms + count);
        lifted.may_cancel = written.may_cancel;
        let mut seals = vec![false; lifted.atoms];
        for (index, gate) in written.gates.iter().enumerate().skip(written.atoms) {
            wires.push(match written.magnitude(Wire::to(index)) {
                Some(size) if is_plain(size) => lifted.push_constant(size),
                Some(size) => {
                    constants.push(size.clone());
                    Wire::to(written.atoms + constants.len() - 1)
                }
                None => lifted.push(gate.kind, gate.a.through(&wires), gate.b.through(&wires)),
            });
            seals.resize(lifted.gates.len(), is_sealed.get(index) == Some(&true));
        }
        lifted.outputs = written.outputs.iter().map(|output| output.through(&wires)).collect();
        if count == 0 || constants.len() != count {
            return None;
        }
        let network = flatten(&lifted, true, &seals)?;
        let is_scaled_sum = |term: &&Term| {
            let symbols = || term.monomial.0.iter().map(|power| power.0.symbol());
            symbols().count() > 2
                && symbols().any(|symbol| (written.atoms..network.atoms).contains(&symbol))
                && symbols().any(|symbol| symbol >= network.atoms)
        };
        let scaled_sums = network.sums.iter().flatten().chain(&network.outputs).filter(is_scaled_sum).count();
        (scaled_sums >= FEWEST_SCALED_SUMS).then_some(Parameters { network, constants })
    }

    /// A circuit that was built from the network, with the constants in their places again.
    pub fn bind(&self, circuit: &Circuit) -> Circuit {
        let atoms = circuit.atoms - self.constants.len();
        let mut wiring = Wiring::new(circuit.law, atoms);
        let mut leaves: Vec<Wire> = (0..atoms).map(Wire::to).collect();
        leaves.extend(self.constants.iter().map(|constant| wiring.constant(constant)));
        let wires = wiring.copy(circuit, &circuit.count_uses(), leaves);
        wiring.finish(circuit.outputs.iter().map(|output| output.through(&wires)).collect(), circuit.may_cancel)
    }
}
