//! Checks the nodes that will stand for a part against the part itself, at random points.

use rustc_hash::FxHashMap;

use crate::algebra::lower::{Lowering, Sink};
use crate::dag::{Dag, NodeId};
use crate::ir::{Head, Op, eval};
use crate::number::random::combine;
use crate::number::{Ty, Value};

/// Not the prime that the search uses, so that a coincidence there is not repeated here.
const PRIME: u64 = 0xd3c5_b1a7_9f28_edef;

/// A fraction modulo the prime, or a wrapping integer over one.
type Sample = (u64, u64);

/// A DAG in which each atom of the part is an input.
struct Scratch {
    dag: Dag,
    atoms: FxHashMap<NodeId, NodeId>,
}

impl Sink for Scratch {
    fn dag(&mut self) -> &mut Dag {
        &mut self.dag
    }

    fn atom(&mut self, old: NodeId) -> NodeId {
        *self.atoms.entry(old).or_insert_with(|| self.dag.append(Head::new(Op::Input, Ty::OTHER).with_aux(old.0), &[]))
    }
}

fn times(a: u64, b: u64) -> u64 {
    if b == 1 { a } else { (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64 }
}

fn minus(a: u64, b: u64) -> u64 {
    a.checked_sub(b).unwrap_or_else(|| a + (PRIME - b))
}

fn apply(head: Head, (a, b): Sample, (c, d): Sample) -> Sample {
    if head.ty.is_int() {
        let operands = [&Value::Int(a as i64), &Value::Int(c as i64)];
        let result = eval::apply(head, &operands[usize::from(head.op == Op::Neg)..], 0);
        return (result.ok().and_then(|value| value.to_i64()).unwrap_or(0) as u64, 1);
    }
    match head.op {
        Op::Neg => (minus(0, a), b),
        Op::Add => (minus(times(a, d), minus(0, times(c, b))), times(b, d)),
        Op::Sub => (minus(times(a, d), times(c, b)), times(b, d)),
        Op::Mul => (times(a, c), times(b, d)),
        _ => (times(a, d), times(c, b)),
    }
}

/// The value of a constant, or else a random one for the old node `atom`.
fn leaf(old: &Dag, atom: NodeId, like: Head, trial: u64) -> Sample {
    let draw = |turn| combine(combine(trial, turn), atom.0.into());
    // A long product of even numbers, a long `and` and a long `or` would all come out the same.
    let bits = match like.op {
        Op::And if trial == 1 => draw(0) | draw(1) | draw(2) | draw(3),
        Op::Or if trial == 1 => draw(0) & draw(1) & draw(2) & draw(3),
        _ => draw(0) | trial,
    };
    constant(old, atom).unwrap_or((if like.ty.is_int() { like.ty.wrap(bits as i64) as u64 } else { bits % PRIME }, 1))
}

fn constant(dag: &Dag, node: NodeId) -> Option<Sample> {
    match dag.value(node)? {
        Value::Int(n) => Some((*n as u64, 1)),
        value => Some(value.to_rational()?.parts_modulo(PRIME)),
    }
}

/// Whether the new nodes give the values of the old. Floats count as the real numbers that they stand for.
pub(crate) fn agrees(old: &Dag, lowering: &Lowering) -> bool {
    let (part, mut trial) = (&lowering.part, lowering.exact_trial());
    let mut scratch = Scratch { dag: Dag::new(old.dialect, false, part.nodes.len()), atoms: FxHashMap::default() };
    let outputs: Vec<NodeId> =
        (0..part.roots.len()).map(|index| lowering.output(index, &mut trial, &mut scratch)).collect();
    let (new, like) = (&scratch.dag, old.head(part.nodes[0]));
    (0..if like.ty.is_int() { 2 } else { 1 }).all(|trial| {
        let mut before: FxHashMap<NodeId, Sample> =
            FxHashMap::with_capacity_and_hasher(part.nodes.len(), Default::default());
        for &node in &part.nodes {
            let operands = old.operands(node);
            let sample =
                |operand: NodeId| before.get(&operand).copied().unwrap_or_else(|| leaf(old, operand, like, trial));
            before.insert(node, apply(old.head(node), sample(operands[0]), sample(operands[operands.len() - 1])));
        }
        let mut after: Vec<Sample> = Vec::with_capacity(new.len());
        for node in new.ids() {
            after.push(match new.operands(node) {
                [] => constant(new, node).unwrap_or_else(|| leaf(old, NodeId(new.head(node).aux), like, trial)),
                operands => {
                    apply(new.head(node), after[operands[0].index()], after[operands[operands.len() - 1].index()])
                }
            });
        }
        let mut pairs = part.roots.iter().zip(&outputs).map(|(root, output)| (before[root], after[output.index()]));
        pairs.all(|((a, b), (c, d))| times(a, d) == times(c, b) && (d != 0 || b == 0))
    })
}

#[cfg(test)]
mod tests {
    use crate::Arith;
    use crate::algebra::parts::circuit::{Gate, Kind};
    use crate::algebra::testing::Sample;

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
