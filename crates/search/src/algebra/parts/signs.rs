//! Decides for each gate whether the code computes its value or the negation, so that few negations are needed.

use dagopt_core::modular;

use super::Part;
use super::circuit::{Circuit, Gate, Kind, Wire};

pub(crate) struct Signs {
    is_flipped: Vec<bool>,
    pub negations: usize,
}

impl Signs {
    pub fn new(part: &Part, circuit: &Circuit, uses: &[u32]) -> Signs {
        let plain = Signs::choose(circuit, uses, |_| false);
        if plain.negations == 0 || circuit.outputs.len() == 1 {
            return plain;
        }
        // A shared gate gets its sign before its users are seen, and the sign that it was written with suited them.
        let (written, residues) = (part.nodes_by_residue(), circuit.residues());
        let was_opposite = |index: usize| written.contains_key(&modular::neg(residues[index]));
        std::cmp::min_by_key(plain, Signs::choose(circuit, uses, was_opposite), |signs| signs.negations)
    }

    /// `prefers_flip` decides for a gate that can have either sign, until an output needs the other.
    fn choose(circuit: &Circuit, uses: &[u32], prefers_flip: impl Fn(usize) -> bool) -> Signs {
        let mut signs = Signs { is_flipped: vec![false; circuit.gates.len()], negations: 0 };
        let mut wanted = vec![[false; 2]; circuit.gates.len()];
        circuit.outputs.iter().for_each(|output| wanted[output.index()][usize::from(output.is_negated())] = true);
        // For a gate whose sign can change at no cost: the gate itself, as `a - b` becomes `b - a`, or else an operand
        // of that kind which nothing else reads.
        let mut free_sign: Vec<Option<Wire>> = vec![None; circuit.gates.len()];
        for (index, &Gate { kind, a, b }) in circuit.gates.iter().enumerate().filter(|&(index, _)| uses[index] > 0) {
            if kind.is_operation() {
                let (minus_a, minus_b) = (signs.is_opposite(a), signs.is_opposite(b));
                let has_constant = circuit.magnitude(a).or(circuit.magnitude(b)).is_some();
                let is_free = has_constant || kind == Kind::Add && minus_a != minus_b;
                let private = [a, b]
                    .into_iter()
                    .find(|operand| uses[operand.index()] == 1 && free_sign[operand.index()].is_some());
                free_sign[index] = if is_free { Some(Wire::to(index)) } else { private };
                signs.is_flipped[index] = match kind {
                    _ if is_free => prefers_flip(index),
                    Kind::Add => minus_a,
                    _ => minus_a != minus_b,
                };
            }
            let is_flipped = usize::from(signs.is_flipped[index]);
            if wanted[index][1 - is_flipped] && kind != Kind::Const {
                if wanted[index][is_flipped] || free_sign[index].is_none() {
                    signs.negations += 1;
                    continue;
                }
                let path =
                    std::iter::successors(Some(index), |&at| free_sign[at].map(Wire::index).filter(|&next| next != at));
                path.for_each(|at| signs.is_flipped[at] ^= true);
            }
        }
        signs
    }

    /// Whether the code holds the negation of a wire's value.
    pub fn is_opposite(&self, wire: Wire) -> bool {
        self.is_flipped[wire.index()] != wire.is_negated()
    }
}
