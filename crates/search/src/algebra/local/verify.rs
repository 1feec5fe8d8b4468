//! Checks each local rewrite against the node that it replaces, by evaluating both at sample points.

use dagopt_core::slopes::error_slopes;
use dagopt_core::{Effect, Head, Op, Ty, Value, combine, eval};
use smallvec::SmallVec;

use crate::dag::{Block, Dag, NodeId, Rebuilder, rebuild};

/// At the first point the inputs are near one, where most functions have a value. At the second they are small whole
/// numbers of either sign.
const POINTS: usize = 2;
const WHOLE_INPUTS: u64 = 19;
/// Two floats agree if they differ by no more than this many times their estimated errors.
const TOLERANCE: f64 = 16.0;

/// A real number is sampled as a double, with a first-order estimate of its rounding error.
#[derive(Clone)]
struct Sample {
    value: Value,
    error: f64,
}

impl Sample {
    fn random(ty: Ty, key: u64, point: usize) -> Sample {
        let bits = combine(key, point as u64);
        let small = (bits % WHOLE_INPUTS) as i64 - WHOLE_INPUTS as i64 / 2;
        let value = match (is_rounded(ty), point) {
            (true, 0) => Value::float(ty, 0.5 + (bits >> 11) as f64 / (1u64 << 53) as f64),
            (true, _) => Value::float(ty, small as f64),
            (false, 0) => Value::Int(ty.wrap(bits as i64)),
            (false, _) => Value::Int(ty.wrap(small)),
        };
        Sample { value, error: 0.0 }
    }

    fn undefined() -> Sample {
        Sample { value: Value::float(Ty::F64, f64::NAN), error: 0.0 }
    }

    /// Where the old node has no value, or has overflowed, the new one may have any.
    fn may_become(&self, new: &Sample) -> bool {
        let gap = (self.value.to_f64() - new.value.to_f64()).abs();
        let is_near = matches!(self.value, Value::Float(_)) && gap <= TOLERANCE * (self.error + new.error);
        self.value == new.value || is_near || !self.value.is_finite() || !self.error.is_finite()
    }
}

fn is_rounded(ty: Ty) -> bool {
    ty == Ty::REAL || ty.is_float()
}

/// The value of a pure operation. One that dagopt cannot compute gets a random value that its operands decide.
fn apply(head: Head, operands: &[&Sample], point: usize) -> Sample {
    let values: SmallVec<[&Value; 4]> = operands.iter().map(|operand| &operand.value).collect();
    let needed = if head.op == Op::Select { &values[..1] } else { &values[..] };
    if needed.iter().any(|value| value.to_f64().is_nan()) {
        return Sample::undefined();
    }
    let result = match head.op {
        Op::Select => return operands[if values[0].is_zero() { 2 } else { 1 }].clone(),
        op if head.ty == Ty::REAL && op.needs_integers() => {
            let whole: Option<SmallVec<[Value; 2]>> = values.iter().map(|x| x.to_i64().map(Value::Int)).collect();
            let result = whole.and_then(|whole| eval::apply(Head::new(op, Ty::I64), &[&whole[0], &whole[1]], 0).ok());
            return result
                .map_or_else(Sample::undefined, |n| Sample { value: Value::float(Ty::F64, n.to_f64()), error: 0.0 });
        }
        _ => {
            let head = Head { ty: if head.ty == Ty::REAL { Ty::F64 } else { head.ty }, ..head };
            match eval::apply(head, &values, 0) {
                Err(eval::Fault::Inexact) => eval::approximate(head, &values),
                result => result,
            }
        }
    };
    match result {
        Ok(value @ Value::Float(_)) => {
            let (first, last, z) = (operands[0], operands[operands.len() - 1], value.to_f64());
            let slopes = error_slopes(head.op, [first.value.to_f64(), last.value.to_f64()], z);
            let carried = slopes.iter().zip([first.error, last.error]).filter(|(_, error)| *error != 0.0);
            let carried: f64 = carried.map(|(slope, error)| slope.abs() * error).sum();
            Sample { value, error: carried + f64::EPSILON * z.abs() + f64::MIN_POSITIVE }
        }
        Ok(value) => Sample { value, error: 0.0 },
        Err(eval::Fault::DivisionByZero) => Sample::undefined(),
        Err(_) => {
            let key = values.iter().fold(head.aux.into(), |key, value| combine(key, value.to_f64().to_bits()));
            Sample::random(head.ty, key, point)
        }
    }
}

/// The values of the first nodes of a DAG.
#[derive(Default)]
struct Samples(Vec<[Sample; POINTS]>);

impl Samples {
    fn of(&self, head: Head, operands: &[NodeId]) -> [Sample; POINTS] {
        std::array::from_fn(|point| {
            let operands: SmallVec<[&Sample; 4]> = operands.iter().map(|node| &self.0[node.index()][point]).collect();
            apply(head, &operands, point)
        })
    }

    fn catch_up(&mut self, dag: &Dag) {
        for node in (self.0.len()..dag.len()).map(|index| NodeId(index as u32)) {
            let head = dag.head(node);
            self.0.push(match dag.value(node) {
                Some(Value::Real(x)) => {
                    let (x, roundings) = (x.to_f64(), f64::from(x.to_i64().is_none()));
                    std::array::from_fn(|_| Sample {
                        value: Value::float(Ty::F64, x),
                        error: roundings * f64::EPSILON * x.abs(),
                    })
                }
                Some(value) => std::array::from_fn(|_| Sample { value: value.clone(), error: 0.0 }),
                None if head.effect() == Effect::Pure && !dag.operands(node).is_empty() => {
                    self.of(head, dag.operands(node))
                }
                None => std::array::from_fn(|point| Sample::random(head.ty, node.0.into(), point)),
            });
        }
    }
}

/// Rebuilds a block with the nodes that `rule` offers for its pure operations, but only with those that pass the
/// check. Also returns whether any did.
pub(crate) fn rewrite(block: &Block, mut rule: impl FnMut(&mut Rebuilder, NodeId) -> Option<NodeId>) -> (Block, bool) {
    let (mut samples, mut has_changed) = (Samples::default(), false);
    let rebuilt = rebuild(block, |out, node| {
        let new = rule(out, node)?;
        let operands: SmallVec<[NodeId; 4]> = block.dag.operands(node).iter().map(|&old| out.copy(old)).collect();
        samples.catch_up(&out.new.dag);
        let expected = samples.of(block.dag.head(node), &operands);
        let agrees = expected.iter().zip(&samples.0[new.index()]).all(|(old, new)| old.may_become(new));
        has_changed |= agrees;
        agrees.then_some(new)
    });
    (rebuilt.block, has_changed)
}

#[cfg(test)]
mod tests {
    use super::rewrite;
    use crate::algebra::testing::Sample;
    use dagopt_core::Arith;
    use dagopt_core::{Math, Op};

    /// Whether the operation `op` may be replaced by the input that it is made from.
    fn may_become_input(text: &str, arith: Arith, op: Op) -> bool {
        let block = Sample::as_written(text, arith);
        let input = block.dag.ids().find(|&node| block.dag.op(node) == Op::Input).unwrap();
        rewrite(&block, |out, node| (block.dag.op(node) == op).then(|| out.copy(input))).1
    }

    #[test]
    fn only_a_true_rewrite_passes() {
        assert!(may_become_input("y = log(exp(a))", Arith::Real, Op::Math(Math::Log)));
        assert!(!may_become_input("y = log(exp2(a))", Arith::Real, Op::Math(Math::Log)));
        assert!(may_become_input("y = a & (a | b)", Arith::I32, Op::And));
        assert!(!may_become_input("y = a & (a xor b)", Arith::I32, Op::And));
    }
}
