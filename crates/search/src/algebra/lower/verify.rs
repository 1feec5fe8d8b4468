//! Checks the nodes that will stand for a part against the part itself, at random points.

use dagopt_core::field::{Field, Fraction};
use dagopt_core::{Head, Op, Ty, Value, combine, eval};
use rustc_hash::FxHashMap;

use crate::algebra::lower::{Lowering, Sink};
use crate::algebra::parts::circuit::Law;
use crate::dag::{Dag, NodeId, NodeMap};

/// A DAG in which each atom of the part is an input.
pub(super) struct Scratch {
    pub dag: Dag,
    atoms: FxHashMap<NodeId, NodeId>,
}

impl Scratch {
    pub fn new(old: &Dag) -> Scratch {
        Scratch { dag: Dag::new(old.dialect, false, 0), atoms: FxHashMap::default() }
    }
}

impl Sink for Scratch {
    fn dag(&mut self) -> &mut Dag {
        &mut self.dag
    }

    fn atom(&mut self, old: NodeId) -> NodeId {
        *self.atoms.entry(old).or_insert_with(|| self.dag.append(Head::new(Op::Input, Ty::OTHER).with_aux(old.0), &[]))
    }
}

/// Where the part's values are sampled.
#[derive(Clone, Copy)]
enum Domain {
    Field(Field),
    /// Integers of this type. Under `real` the bitwise operators work bit by bit, so 64 bits are as good as any.
    Wrapping(Ty),
}

impl Domain {
    fn apply(self, op: Op, a: Fraction, b: Fraction) -> Fraction {
        match (self, op) {
            // A minimum has no laws that `and` lacks, and many bits tell more than one order does.
            (Domain::Wrapping(_), _) if op.extreme().is_some() => (a.0 & b.0, 1),
            (Domain::Wrapping(ty), _) => {
                let operands = [&Value::Int(a.0 as i64), &Value::Int(b.0 as i64)];
                let result = eval::apply(Head::new(op, ty), &operands[usize::from(op == Op::Neg)..], 0);
                (result.ok().and_then(|value| value.to_i64()).unwrap_or(0) as u64, 1)
            }
            (Domain::Field(field), Op::Neg) => field.negate(a),
            (Domain::Field(field), Op::Add) => field.add(a, b),
            (Domain::Field(field), Op::Sub) => field.add(a, field.negate(b)),
            (Domain::Field(field), Op::Mul) => field.multiply(a, b),
            (Domain::Field(field), _) => field.multiply(a, (b.1, b.0)),
        }
    }

    fn constant(self, dag: &Dag, node: NodeId) -> Option<Fraction> {
        let value = dag.value(node)?.to_rational()?;
        match self {
            Domain::Field(field) => Some(field.of(&value)),
            Domain::Wrapping(_) => Some((value.low_bits()? as u64, 1)),
        }
    }

    /// The value of a constant, or else a random one for the old node `atom`.
    fn leaf(self, old: &Dag, atom: NodeId, op: Op, trial: u64) -> Fraction {
        let draw = |turn| combine(combine(trial, turn), atom.0.into());
        // A long product of even numbers, a long `and` and a long `or` would all come out the same.
        let bits = || match op {
            _ if trial == 1 && (op == Op::And || op.extreme().is_some()) => draw(0) | draw(1) | draw(2) | draw(3),
            Op::Or if trial == 1 => draw(0) & draw(1) & draw(2) & draw(3),
            _ => draw(0) | trial,
        };
        self.constant(old, atom).unwrap_or_else(|| match self {
            Domain::Field(field) => field.point(atom.index()),
            Domain::Wrapping(ty) => (ty.wrap(bits() as i64) as u64, 1),
        })
    }

    fn are_equal(self, old: Fraction, new: Fraction) -> bool {
        if let Domain::Field(field) = self { field.are_equal(old, new) } else { old == new }
    }
}

/// Whether the new nodes give the values of the old. Floats count as the real numbers that they stand for.
pub(crate) fn agrees(old: &Dag, lowering: &Lowering) -> bool {
    let (part, mut trial) = (&lowering.part, lowering.exact_trial());
    let mut scratch = Scratch::new(old);
    let outputs: Vec<NodeId> =
        (0..part.roots.len()).map(|index| lowering.output(index, &mut trial, &mut scratch)).collect();
    let (new, op) = (&scratch.dag, old.op(part.nodes[0]));
    let (domain, trials) = match part.written.law {
        Law::Field => (Domain::Field(part.field()), 1),
        _ => (Domain::Wrapping(if part.head.ty.is_int() { part.head.ty } else { Ty::I64 }), 2),
    };
    (0..trials).all(|trial| {
        let mut before = NodeMap::<Fraction>::new(&part.nodes);
        for &node in &part.nodes {
            let operands = old.operands(node);
            let sample = |operand: NodeId| before.get(operand).unwrap_or_else(|| domain.leaf(old, operand, op, trial));
            before.insert(node, domain.apply(old.op(node), sample(operands[0]), sample(operands[operands.len() - 1])));
        }
        let mut after: Vec<Fraction> = Vec::with_capacity(new.len());
        for node in new.ids() {
            after.push(match new.operands(node) {
                [] => domain
                    .constant(new, node)
                    .unwrap_or_else(|| domain.leaf(old, NodeId(new.head(node).aux), op, trial)),
                operands => {
                    domain.apply(new.op(node), after[operands[0].index()], after[operands[operands.len() - 1].index()])
                }
            });
        }
        part.roots
            .iter()
            .zip(&outputs)
            .all(|(root, output)| before.get(*root).is_some_and(|old| domain.are_equal(old, after[output.index()])))
    })
}

#[cfg(test)]
mod tests {
    use crate::algebra::parts::circuit::{Gate, Kind};
    use crate::algebra::testing::Sample;
    use dagopt_core::Arith;

    #[test]
    fn a_wrong_circuit_is_caught() {
        for arith in [Arith::Real, Arith::I32] {
            let sample = Sample::new("y = a * b - c * 3", arith);
            let agrees_after = |change: fn(&mut Gate)| {
                let mut circuit = sample.part().written;
                change(circuit.gates.last_mut().unwrap());
                sample.is_computed_by(circuit)
            };
            assert!(agrees_after(|_| ()));
            assert!(!agrees_after(|gate| gate.b = -gate.b));
            assert!(!agrees_after(|gate| gate.kind = Kind::Mul));
        }
    }
}
