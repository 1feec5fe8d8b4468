//! Goes through a circuit once with one relation, and makes anew each gate that the relation simplifies.

use dagopt_core::Options;

use super::polynomial::{Polynomial, Powers};
use super::values::Values;
use super::{Extent, Relation, Square};
use crate::algebra::parts::circuit::{Circuit, Gate, Kind, Wire};

/// A value whose polynomial grows past one of these counts as a coefficient from there on, so that nothing swells.
const MOST_DEGREE: i8 = 8;
const MOST_MONOMIALS: usize = 16;
const MOST_BITS: usize = 512;
/// Coefficients with more terms than this in all are closed, once the sum that holds them has ended.
const MOST_TERMS: usize = 12;

/// A gate as a polynomial.
#[derive(Clone)]
struct Expansion {
    polynomial: Polynomial,
    /// Whether the gate is the negation of that. So a long sum is not gone through at each of its terms.
    is_negated: bool,
    /// Whether the gate reads an atom of the relation. Otherwise it is here for the sake of its constant factor.
    has_atoms: bool,
    /// Whether it holds the product of two brackets that read the atoms. Such a one can cancel where they do not.
    is_multiplied_out: bool,
}

impl Expansion {
    fn term(powers: Powers, wire: Wire, values: &Values) -> Expansion {
        let (polynomial, has_atoms) = (Polynomial::term(powers, wire, values), powers != Powers::NONE);
        Expansion { polynomial, is_negated: false, has_atoms, is_multiplied_out: false }
    }

    fn settle_sign(&mut self) {
        if std::mem::take(&mut self.is_negated) {
            self.polynomial.negate();
        }
    }

    fn plus(self, other: Expansion) -> Expansion {
        let (mut long, short) =
            if self.polynomial.terms() < other.polynomial.terms() { (other, self) } else { (self, other) };
        long.polynomial.add(&short.polynomial, if long.is_negated == short.is_negated { 1 } else { -1 });
        long.has_atoms |= short.has_atoms;
        long.is_multiplied_out |= short.is_multiplied_out;
        long
    }

    fn times(mut self, kind: Kind, mut other: Expansion, values: &mut Values) -> Option<Expansion> {
        if self.has_atoms && other.has_atoms || kind == Kind::Div {
            self.polynomial.close(values);
            other.polynomial.close(values);
        }
        if kind == Kind::Div && other.polynomial.terms() != 1 {
            return None;
        }
        let are_brackets = self.polynomial.monomials().len() > 1 && other.polynomial.monomials().len() > 1;
        Some(Expansion {
            polynomial: self.polynomial.times(kind, &other.polynomial, values),
            is_negated: self.is_negated != other.is_negated,
            has_atoms: self.has_atoms || other.has_atoms,
            is_multiplied_out: are_brackets || self.is_multiplied_out || other.is_multiplied_out,
        })
    }

    fn is_too_large(&self) -> bool {
        let polynomial = &self.polynomial;
        polynomial.monomials().len() > MOST_MONOMIALS
            || polynomial.monomials().any(|powers| powers.degree() > MOST_DEGREE)
            || polynomial.factors().any(|factor| factor.bits() > MOST_BITS)
    }

    /// Whether no bracket has been multiplied out, or all that is left of that has one degree. `(l + r*c)**2 + (r*s)**2`
    /// is `l*l + r*r + 2*l*r*c`, whose terms cancel where the written ones are small.
    fn keeps_brackets(&self) -> bool {
        let degrees = || self.polynomial.monomials().map(Powers::degree);
        !self.is_multiplied_out || degrees().min() == degrees().max()
    }
}

struct Pass<'a> {
    relation: &'a Relation,
    extent: Extent,
    uses: Vec<u32>,
    values: Values,
    /// For each old gate so far, its new wire, and its polynomial for as long as that is needed.
    wires: Vec<Wire>,
    expansions: Vec<Option<Expansion>>,
    has_changed: bool,
}

/// `None` if no gate is made anew, or if the work is cancelled. `residues` are those of the atoms.
pub(super) fn reduce(
    circuit: &Circuit,
    relation: &Relation,
    extent: Extent,
    residues: &[u64],
    options: &Options,
) -> Option<Circuit> {
    let (uses, values) = (circuit.count_uses(), Values::new(residues));
    let (wires, mut expansions) = ((0..circuit.atoms).map(Wire::to).collect(), vec![None; circuit.atoms]);
    // A root is its own `sine`, and counts as the cosine.
    for (atom, sine, cosine) in [(relation.sine, 1, 0), (relation.cosine, 0, 1)] {
        expansions[atom.index()] = Some(Expansion::term(Powers { sine, cosine }, values.one, &values));
    }
    let mut ends_sum = circuit.find_factors(&uses);
    circuit.outputs.iter().for_each(|output| ends_sum[output.index()] = true);
    let mut pass = Pass { relation, extent, uses, values, wires, expansions, has_changed: false };
    for (index, &gate) in circuit.gates.iter().enumerate().skip(circuit.atoms) {
        options.unless_cancelled().ok()?;
        let (wire, expansion) = match circuit.magnitude(Wire::to(index)) {
            _ if pass.uses[index] == 0 => (pass.values.one, None),
            Some(constant) => {
                let wire = pass.values.constant(constant);
                (wire, Some(Expansion::term(Powers::NONE, wire, &pass.values)))
            }
            None => pass.operation(gate, ends_sum[index] || pass.uses[index] > 1, &circuit.outputs),
        };
        pass.values.pay(wire);
        pass.wires.push(wire);
        pass.expansions.push(expansion);
    }
    let outputs = circuit.outputs.iter().map(|output| output.through(&pass.wires)).collect();
    pass.has_changed.then(|| pass.values.finish(outputs))
}

impl Pass<'_> {
    fn operand(&mut self, wire: Wire) -> Expansion {
        let own = &mut self.expansions[wire.index()];
        let own = if self.uses[wire.index()] == 1 { own.take() } else { own.clone() };
        let mut own = own.unwrap_or_else(|| Expansion::term(Powers::NONE, self.wires[wire.index()], &self.values));
        own.is_negated ^= wire.is_negated();
        own
    }

    /// The new wire for an operation, and its polynomial. `is_whole` unless it only goes on into a longer sum.
    fn operation(&mut self, gate: Gate, is_whole: bool, outputs: &[Wire]) -> (Wire, Option<Expansion>) {
        let [a, b] = [gate.a, gate.b].map(|operand| operand.through(&self.wires));
        let mut known = [gate.a, gate.b].into_iter().filter_map(|operand| self.expansions[operand.index()].as_ref());
        let has_bare_factor = known.clone().any(|factor| factor.has_atoms && factor.polynomial.is_bare(&self.values));
        let mut expansion = None;
        if known.any(|operand| operand.has_atoms || gate.kind != Kind::Add) {
            let (first, second) = (self.operand(gate.a), self.operand(gate.b));
            expansion = match gate.kind {
                Kind::Add => Some(first.plus(second)),
                kind => first.times(kind, second, &mut self.values),
            };
        }
        let mut simpler = None;
        if let Some(own) = &mut expansion
            && (is_whole || own.polynomial.terms() <= MOST_TERMS)
        {
            own.settle_sign();
            if own.has_atoms {
                simpler = self.simplify(own, gate.kind == Kind::Add || has_bare_factor, outputs);
            }
            if own.polynomial.terms() > MOST_TERMS {
                own.polynomial.close(&mut self.values);
            }
            if own.is_too_large() {
                expansion = None;
            }
        }
        self.has_changed |= simpler.is_some();
        (simpler.unwrap_or_else(|| self.values.as_written(gate.kind, a, b)), expansion)
    }

    /// Reduces a polynomial, and gives a wire for it if that is to take the place of the written operation. A product
    /// such as `(x/r) * (y/r)` is not `is_cheap`, since `x*y/s` takes one operation more where its factors stay.
    fn simplify(&mut self, own: &mut Expansion, is_cheap: bool, outputs: &[Wire]) -> Option<Wire> {
        let square = match &self.relation.square {
            Square::Constant(constant) => self.values.constant(constant),
            Square::Atom(atom) => *atom,
            Square::Output(place) if outputs[*place].index() < self.wires.len() => outputs[*place].through(&self.wires),
            Square::Output(_) => return None,
        };
        let has_applied = own.polynomial.reduce(self.relation, square, self.extent, &mut self.values);

        let residue = own.polynomial.residue_without_atoms(&self.values);
        let mut wire = residue.and_then(|residue| self.values.free(residue));
        if wire.is_none() && has_applied && (self.extent != Extent::Brackets || is_cheap && own.keeps_brackets()) {
            wire = Some(own.polynomial.build(self.relation, &mut self.values));
        }
        if let (Some(wire), Some(_)) = (wire, residue) {
            *own = Expansion::term(Powers::NONE, wire, &self.values);
        }
        wire
    }
}
