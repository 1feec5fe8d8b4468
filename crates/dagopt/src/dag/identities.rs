//! Local identities.
//!
//! Each rule gives exactly the same value wherever the operation has one, and never adds to the count of
//! operations. A rule that is not guarded by `exact` also holds, bit for bit, in floating point.

use std::cmp::Ordering;

use super::{Dag, NodeId};
use crate::ir::{ACCURATE_POWER, Head, Math, Op, Relation};
use crate::number::{Ty, Value};

/// `x`, if `node` is `-x`.
fn negated(dag: &Dag, node: NodeId) -> Option<NodeId> {
    let head = dag.head(node);
    match (head.op, dag.operands(node)) {
        _ if !head.is_plain() => None,
        (Op::Neg, &[x]) => Some(x),
        (Op::Sub, &[zero, x]) if head.ty.is_int() && dag.integer(zero) == Some(0) => Some(x),
        _ => None,
    }
}

fn is_plain(dag: &Dag, node: NodeId, op: Op) -> bool {
    let head = dag.head(node);
    head.op == op && head.is_plain()
}

#[inline]
pub(super) fn apply(dag: &mut Dag, head: Head, operands: &[NodeId]) -> Option<NodeId> {
    match (head.op, operands) {
        (Op::Neg, &[x]) => negated(dag, x),
        (Op::Not, &[x]) if is_plain(dag, x, Op::Not) => Some(dag.operands(x)[0]),
        // |-x| ==> |x|, cos(-x) ==> cos(x)
        (Op::Math(Math::Abs | Math::Cos | Math::Cosh), &[x]) => match negated(dag, x) {
            Some(x) => Some(dag.insert(head, &[x])),
            None => (head.op == Op::Math(Math::Abs) && is_plain(dag, x, head.op)).then_some(x),
        },
        (Op::Select, &[condition, a, b]) => choice(dag, head, condition, a, b),
        (op, &[a, b]) => {
            let commutes = op.mirrored() == Some(op);
            let by_constant = match (dag.op(a), dag.op(b)) {
                (_, Op::Const) => with_constant(dag, head, a, b),
                (Op::Const, _) if commutes => with_constant(dag, head, b, a),
                // 0 - x ==> -x
                (Op::Const, _) if op == Op::Sub && !head.ty.is_float() && dag.integer(a) == Some(0) => {
                    let simpler = dag.dialect.has_negation || negated(dag, b).is_some();
                    simpler.then(|| dag.derive(head, Op::Neg, &[b]))
                }
                _ => None,
            };
            by_constant
                .or_else(|| if a == b { same_operands(dag, head, a) } else { None })
                .or_else(|| signs(dag, head, a, b))
        }
        _ => None,
    }
}

fn choice(dag: &mut Dag, head: Head, condition: NodeId, a: NodeId, b: NodeId) -> Option<NodeId> {
    if a == b {
        return Some(a);
    }
    let test = dag.head(condition);
    // A choice within a choice on the same condition is decided.
    let decided = |arm: NodeId, slot: usize| match dag.operands(arm) {
        inner @ &[same, ..] if same == condition && is_plain(dag, arm, Op::Select) => inner[slot],
        _ => arm,
    };
    let simpler = match (test.op, dag.operands(condition)) {
        // Where a comparison gives a number like any other, any number can be a condition.
        (Op::Compare(relation), &[x, y]) if test.is_plain() && test.ty == test.operand_ty() && test.ty == head.ty => {
            let is_zero = |node| dag.value(node).is_some_and(Value::is_zero);
            let tested = if is_zero(y) { Some(x) } else { is_zero(x).then_some(y) };
            match (relation, tested) {
                _ if (dag.integer(a), dag.integer(b)) == (Some(1), Some(0)) => return Some(condition),
                (Relation::Ne, Some(x)) => Some([x, a, b]),
                (Relation::Eq, Some(x)) => Some([x, b, a]),
                _ => None,
            }
        }
        _ => None,
    };
    let inner = Some([condition, decided(a, 1), decided(b, 2)]).filter(|_| !dag.dialect.undefined_values);
    let operands = inner.filter(|inner| inner[1..] != [a, b]).or(simpler)?;
    // One step is taken, so that a long chain of tests does not recurse.
    let node = if operands[1] == operands[2] { operands[1] } else { dag.share(head, &operands) };
    Some(node)
}

fn with_constant(dag: &mut Dag, head: Head, x: NodeId, constant: NodeId) -> Option<NodeId> {
    let (ty, exact, value) = (head.ty, !head.ty.is_float(), dag.value(constant)?);
    let n = value.to_i64();
    Some(match (head.op, n) {
        (Op::Add, Some(0)) if exact => x,
        // x + -0.0 ==> x
        (Op::Add, None) if value.is_zero() => x,
        (Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::UnsignedShr, Some(0))
        | (Op::Mul | Op::Div | Op::UnsignedDiv | Op::Pow, Some(1))
        | (Op::And, Some(-1)) => x,
        (Op::Offset, Some(0)) => x,
        (Op::Mul | Op::And, Some(0)) | (Op::Or, Some(-1)) if exact => constant,
        (Op::Rem, Some(1 | -1)) | (Op::UnsignedRem, Some(1)) if ty.is_int() => dag.number(ty, 0),
        (Op::Pow, Some(0)) => dag.number(ty, 1),
        (Op::Mul | Op::Div, Some(-1)) if dag.dialect.has_negation => dag.derive(head, Op::Neg, &[x]),
        (Op::Mul, Some(2)) if !dag.dialect.undefined_values => dag.derive(head, Op::Add, &[x, x]),
        // x / 4.0 ==> x * 0.25
        (Op::Div, _) if !exact && dag.dialect.immediates => {
            let reciprocal = value.to_rational().filter(|divisor| !divisor.is_zero())?.reciprocal();
            let rounded = Value::from_rational(ty, &reciprocal)
                .filter(|rounded| rounded.to_rational() == Some(reciprocal) && !rounded.is_subnormal(ty))?;
            let factor = dag.constant(ty, rounded);
            dag.derive(head, Op::Mul, &[x, factor])
        }
        // A power of a constant that was too large to fold is better left alone.
        (Op::Pow, Some(n)) if (exact || n == 2 || n == -1) && dag.value(x).is_none() => {
            let is_rounded = dag.dialect.keeps_accuracy && ty == Ty::REAL;
            (!is_rounded || n.unsigned_abs() <= ACCURATE_POWER).then_some(())?;
            power(dag, head, x, n)
        }
        _ => return None,
    })
}

/// Square and multiply.
fn power(dag: &mut Dag, head: Head, x: NodeId, exponent: i64) -> NodeId {
    let size = exponent.unsigned_abs();
    let mut product = x;
    for bit in (0..size.ilog2()).rev() {
        product = dag.derive(head, Op::Mul, &[product, product]);
        if size >> bit & 1 == 1 {
            product = dag.derive(head, Op::Mul, &[product, x]);
        }
    }
    if exponent > 0 {
        return product;
    }
    let one = dag.number(head.ty, 1);
    dag.derive(head, Op::Div, &[one, product])
}

fn same_operands(dag: &mut Dag, head: Head, x: NodeId) -> Option<NodeId> {
    let exact = !head.operand_ty().is_float();
    let node = match head.op {
        Op::And | Op::Or | Op::Math(Math::Min | Math::Max) => x,
        _ if !exact || dag.value(x).is_some() => return None,
        Op::Sub | Op::Xor | Op::Rem | Op::UnsignedRem => dag.number(head.ty, 0),
        Op::Div | Op::UnsignedDiv => dag.number(head.ty, 1),
        Op::Compare(relation) => dag.number(head.ty, relation.accepts(Ordering::Equal).into()),
        _ => return None,
    };
    Some(node)
}

fn signs(dag: &mut Dag, head: Head, a: NodeId, b: NodeId) -> Option<NodeId> {
    let (op, operands) = match (head.op, negated(dag, a), negated(dag, b)) {
        // a + -b ==> a - b
        (Op::Add, _, Some(b)) => (Op::Sub, [a, b]),
        (Op::Add, Some(a), _) => (Op::Sub, [b, a]),
        (Op::Sub, _, Some(b)) => (Op::Add, [a, b]),
        // -a * -b ==> a * b
        (Op::Mul, Some(a), Some(b)) => (Op::Mul, [a, b]),
        (Op::Div, Some(a), Some(b)) if !head.ty.is_int() => (Op::Div, [a, b]),
        (Op::And | Op::Or, ..) => return absorption(dag, head.op, a, b).or_else(|| absorption(dag, head.op, b, a)),
        _ => return None,
    };
    // If neither the negations nor the operation overflowed, the new operation does not.
    let negations = [a, b].into_iter().filter(|&operand| !operands.contains(&operand) && head.ty.is_int());
    let flags = negations.fold(head.flags, |flags, negation| flags.merge(dag.head(negation).flags));
    Some(dag.insert(Head { op, flags, ..head }, &operands))
}

fn absorption(dag: &mut Dag, op: Op, x: NodeId, other: NodeId) -> Option<NodeId> {
    let (inner, ty) = (dag.operands(other), dag.head(other).ty);
    let node = match op {
        _ if !inner.contains(&x) => return None,
        // x & (x & y) ==> x & y
        _ if is_plain(dag, other, op) => other,
        // x & (x | y) ==> x
        Op::And if is_plain(dag, other, Op::Or) => x,
        Op::Or if is_plain(dag, other, Op::And) => x,
        // x & ~x ==> 0
        _ if is_plain(dag, other, Op::Xor) && inner.iter().any(|&mask| mask != x && dag.integer(mask) == Some(-1)) => {
            dag.number(ty, if op == Op::And { 0 } else { -1 })
        }
        _ => return None,
    };
    Some(node)
}
