//! Which bits of each integer are the same for every input.

use dagopt_core::{Head, Op, Ty, Value, eval};

use crate::dag::{Dag, NodeId, Rebuilder};

/// The bits that must be one, and those that may be. Both are sign-extended, as values are.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bits {
    pub must: i64,
    pub may: i64,
}

impl Bits {
    pub const UNKNOWN: Bits = Bits { must: 0, may: -1 };

    /// How many are known.
    pub fn count(self) -> u32 {
        (self.must ^ self.may).count_zeros()
    }

    /// Those of a value that is one of the two.
    fn either(self, other: Bits) -> Bits {
        Bits { must: self.must & other.must, may: self.may | other.may }
    }

    /// Those of a value from zero up to this one, which is not negative.
    fn at_most(self) -> Bits {
        Bits { must: 0, may: i64::MAX >> (self.may.leading_zeros() - 1) }
    }

    fn value(self) -> Option<i64> {
        (self.must == self.may).then_some(self.must)
    }
}

pub(super) struct KnownBits(Vec<Bits>);

impl KnownBits {
    pub fn new(dag: &Dag) -> KnownBits {
        let mut known = KnownBits(Vec::with_capacity(dag.len()));
        for node in dag.ids() {
            known.0.push(known.infer(dag, node).unwrap_or(Bits::UNKNOWN));
        }
        known
    }

    /// The constant for an old node of which every bit is known.
    pub fn simplify(&self, out: &mut Rebuilder, node: NodeId) -> Option<NodeId> {
        let (dag, head) = (&out.old.dag, out.old.dag.head(node));
        let value = self.of(node).value()?;
        let is_new = head.op != Op::Const && value.unsigned_abs() <= dag.dialect.largest_integer;
        is_new.then(|| out.new.dag.number(head.ty, value))
    }

    pub fn of(&self, node: NodeId) -> Bits {
        self.0[node.index()]
    }

    fn infer(&self, dag: &Dag, node: NodeId) -> Option<Bits> {
        let head = Some(dag.head(node)).filter(|&head| is_plain_integer(head))?;
        let bits = match (head.op, dag.operands(node)) {
            (Op::Const, _) => dag.integer(node).map(|value| Bits { must: value, may: value })?,
            (Op::Compare(_), _) => Bits { must: 0, may: 1 },
            (Op::Truncate | Op::ZeroExtend | Op::SignExtend, &[x]) => monotone(head, [self.of(x)])?,
            (Op::Select, &[_, a, b]) => self.of(a).either(self.of(b)),
            (op, &[a, b]) => match (op, self.of(a), self.of(b)) {
                (_, Bits::UNKNOWN, Bits::UNKNOWN) => return None,
                (Op::And | Op::Or, a, b) => monotone(head, [a, b])?,
                (Op::Shl | Op::Shr | Op::UnsignedShr, a, b) if b.value().is_some() => monotone(head, [a, b])?,
                (Op::Xor, a, b) => {
                    Bits { must: a.must & !b.may | b.must & !a.may, may: (a.may | b.may) & !(a.must & b.must) }
                }
                (Op::Add | Op::Sub | Op::Mul, a, b) => arithmetic(op, head.ty, a, b),
                // A division by zero stays to fail.
                (_, _, b) if b.may == 0 => return None,
                (Op::UnsignedRem, _, b) if b.may >= 0 => b.at_most(),
                (Op::Rem, a, b) if a.may >= 0 && b.may >= 0 => Bits { may: a.may.min(b.may), ..a }.at_most(),
                (Op::Shr | Op::UnsignedShr | Op::UnsignedDiv | Op::UnsignedRem, a, _) if a.may >= 0 => a.at_most(),
                (Op::Div, a, b) if a.may >= 0 && b.may >= 0 => a.at_most(),
                (op, a, b) if op.extreme().is_some() => a.either(b),
                _ => return None,
            },
            _ => return None,
        };
        Some(Bits { must: head.ty.wrap(bits.must), may: head.ty.wrap(bits.may) })
    }
}

pub(super) fn is_plain_integer(head: Head) -> bool {
    head.ty.is_int() && head.is_plain()
}

/// For an operation in which setting a bit of an operand never clears one of the result.
fn monotone<const N: usize>(head: Head, operands: [Bits; N]) -> Option<Bits> {
    let apply = |values: [i64; N]| eval::apply(head, &values.map(Value::Int).each_ref(), 0).ok()?.to_i64();
    Some(Bits { must: apply(operands.map(|bits| bits.must))?, may: apply(operands.map(|bits| bits.may))? })
}

/// Low bits depend only on low bits, and high bits are zero if the greatest result does not reach them.
fn arithmetic(op: Op, ty: Ty, a: Bits, b: Bits) -> Bits {
    let lowest = |count: u32| (-1i64).checked_shl(count).map_or(-1, |rest| !rest);
    let mut known = lowest(((a.must ^ a.may) | (b.must ^ b.may)).trailing_zeros());
    let greatest = [a, b].map(|bits| ty.unsigned(bits.may));
    let (value, bound) = match op {
        Op::Add => (a.must.wrapping_add(b.must), greatest[0].checked_add(greatest[1])),
        Op::Sub => (a.must.wrapping_sub(b.must), None),
        _ => {
            known |= lowest(a.may.trailing_zeros() + b.may.trailing_zeros());
            (a.must.wrapping_mul(b.must), greatest[0].checked_mul(greatest[1]))
        }
    };
    let reached = bound.map_or(-1, |bound| lowest(64 - bound.leading_zeros()));
    Bits { must: value & known, may: (value | !known) & reached }
}

#[cfg(test)]
mod tests {
    use super::*;
    use dagopt_core::{Dialect, Math};

    /// Every pair of patterns of three bits, and every pair of values that fits them.
    #[test]
    fn inferred_bits_hold_for_every_value() {
        let ty = Ty::int(3).unwrap();
        let fits = |bits: Bits, value: i64| value & bits.must == bits.must && value | bits.may == bits.may;
        let patterns = (-4..4).flat_map(|must| (-4..4).map(move |may| Bits { must, may }));
        let cases: Vec<(Bits, i64)> =
            patterns.flat_map(|bits| (-4..4).filter(move |&x| fits(bits, x)).map(move |x| (bits, x))).collect();
        let quotients = [Op::Div, Op::Rem, Op::UnsignedDiv, Op::UnsignedRem, Op::Math(Math::Min), Op::Math(Math::Max)];
        for op in [Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr, Op::UnsignedShr]
            .into_iter()
            .chain(quotients)
        {
            let (mut dag, head) = (Dag::new(Dialect::plain(ty), false, 3), Head::new(op, ty));
            let inputs = [0, 1].map(|_| dag.append(Head::new(Op::Input, ty), &[]));
            let node = dag.append(head, &inputs);
            for (&(a, x), &(b, y)) in cases.iter().flat_map(|a| cases.iter().map(move |b| (a, b))) {
                let bits = KnownBits(vec![a, b]).infer(&dag, node).unwrap_or(Bits::UNKNOWN);
                let value = eval::apply(head, &[&Value::Int(x), &Value::Int(y)], 0).ok();
                assert!(value.is_none_or(|value| fits(bits, value.to_i64().unwrap())), "{x} {op:?} {y}");
            }
        }
    }
}
