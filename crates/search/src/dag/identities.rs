//! Local identities. Each is a function, named for what it does, that gives `None` where it does not apply.
//!
//! A rule gives exactly the same value wherever the operation has one, and never adds to the count of operations.
//! Unless it asks for [`is_exact`] numbers, it also holds bit for bit in floating point.

use std::cmp::Ordering;

use dagopt_core::{ACCURATE_POWER, Head, Math, Op, Relation, Ty, Value, power};

use super::{Dag, NodeId};

#[inline]
pub(super) fn apply(dag: &mut Dag, head: Head, operands: &[NodeId]) -> Option<NodeId> {
    match (head.op, operands) {
        (Op::Neg | Op::Not, &[x]) => double_negation(dag, head, x),
        (Op::Math(Math::Abs | Math::Cos | Math::Cosh), &[x]) => even_function(dag, head, x),
        (Op::Select, &[condition, a, b]) => choice(dag, head, condition, a, b),
        (op, &[a, b]) => {
            let by_constant = match (dag.op(a), dag.op(b)) {
                (_, Op::Const) => with_constant(dag, head, a, b),
                (Op::Const, _) if op.mirrored() == Some(op) => with_constant(dag, head, b, a),
                (Op::Const, _) => subtraction_from_zero(dag, head, a, b),
                _ => None,
            };
            by_constant
                .or_else(|| same_operands(dag, head, a, b))
                .or_else(|| cancelling_signs(dag, head, a, b))
                .or_else(|| absorption(dag, op, a, b))
                .or_else(|| absorption(dag, op, b, a))
                .or_else(|| repeated_extreme(dag, head, a, b))
        }
        _ => None,
    }
}

fn with_constant(dag: &mut Dag, head: Head, x: NodeId, constant: NodeId) -> Option<NodeId> {
    let n = dag.integer(constant);
    if is_neutral(head, n, dag.value(constant)?) {
        return Some(x);
    }
    absorbing_constant(dag, head, n, constant)
        .or_else(|| small_factor(dag, head, x, n))
        .or_else(|| division_by_power_of_two(dag, head, x, constant))
        .or_else(|| whole_power(dag, head, x, n?))
}

/// Whether the operands are never rounded, infinite or NaN.
fn is_exact(head: Head) -> bool {
    !head.operand_ty().is_float() && !head.is_fragile()
}

fn is_open(dag: &Dag, node: NodeId, op: Op) -> bool {
    let head = dag.head(node);
    head.op == op && head.is_open()
}

/// `x`, if `node` is `-x`.
fn negated(dag: &Dag, node: NodeId) -> Option<NodeId> {
    let head = dag.head(node);
    match (head.op, dag.operands(node)) {
        _ if !head.is_open() => None,
        (Op::Neg, &[x]) => Some(x),
        (Op::Sub, &[zero, x]) if head.ty.is_int() && dag.integer(zero) == Some(0) => Some(x),
        _ => None,
    }
}

/// `-(-x)` ==> `x`, and `not not x` ==> `x`
fn double_negation(dag: &Dag, head: Head, x: NodeId) -> Option<NodeId> {
    if head.op == Op::Neg { negated(dag, x) } else { is_open(dag, x, Op::Not).then(|| dag.operands(x)[0]) }
}

/// `cos(-x)` ==> `cos(x)`, and `abs(abs(x))` ==> `abs(x)`
fn even_function(dag: &mut Dag, head: Head, x: NodeId) -> Option<NodeId> {
    match negated(dag, x) {
        Some(x) => Some(dag.insert(head, &[x])),
        None => (head.op == Op::Math(Math::Abs) && is_open(dag, x, head.op)).then_some(x),
    }
}

/// `0 - x` ==> `-x`
fn subtraction_from_zero(dag: &mut Dag, head: Head, zero: NodeId, x: NodeId) -> Option<NodeId> {
    let is_negation = head.op == Op::Sub && is_exact(head) && dag.integer(zero) == Some(0);
    (is_negation && (dag.dialect.has_negation || negated(dag, x).is_some())).then(|| dag.derive(head, Op::Neg, &[x]))
}

/// `x * 1` ==> `x`, and so on. `n` is the constant as an integer. In floating point only `-0.0` is neutral in a sum.
fn is_neutral(head: Head, n: Option<i64>, constant: &Value) -> bool {
    match head.op {
        Op::Add => constant.is_zero() && (is_exact(head) || n.is_none()),
        Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::UnsignedShr | Op::Offset => n == Some(0),
        Op::Mul | Op::Div | Op::UnsignedDiv | Op::Pow => n == Some(1),
        Op::And => n == Some(-1),
        _ => false,
    }
}

/// `x * 0` ==> `0`, `x % 1` ==> `0`, and `x ** 0` ==> `1`
fn absorbing_constant(dag: &mut Dag, head: Head, n: Option<i64>, constant: NodeId) -> Option<NodeId> {
    match (head.op, n?) {
        (Op::Mul | Op::And, 0) | (Op::Or, -1) if is_exact(head) => Some(constant),
        (Op::Rem, 1 | -1) | (Op::UnsignedRem, 1) if head.ty.is_int() => Some(dag.number(head.ty, 0)),
        (Op::Pow, 0) => Some(dag.number(head.ty, 1)),
        _ => None,
    }
}

/// `x * -1` ==> `-x`, and `x * 2` ==> `x + x`
fn small_factor(dag: &mut Dag, head: Head, x: NodeId, n: Option<i64>) -> Option<NodeId> {
    match (head.op, n?) {
        (Op::Mul | Op::Div, -1) if dag.dialect.has_negation => Some(dag.derive(head, Op::Neg, &[x])),
        (Op::Mul, 2) if !dag.dialect.undefined_values => Some(dag.derive(head, Op::Add, &[x, x])),
        _ => None,
    }
}

/// `x / 4.0` ==> `x * 0.25`, in floating point
fn division_by_power_of_two(dag: &mut Dag, head: Head, x: NodeId, divisor: NodeId) -> Option<NodeId> {
    if head.op != Op::Div || !head.ty.is_float() || !dag.dialect.immediates {
        return None;
    }
    let reciprocal = dag.value(divisor)?.to_rational().filter(|divisor| !divisor.is_zero())?.reciprocal();
    let rounded = Value::from_rational(head.ty, &reciprocal)?;
    if rounded.to_rational() != Some(reciprocal) || rounded.is_subnormal(head.ty) {
        return None;
    }
    let factor = dag.constant(head.ty, rounded);
    Some(dag.derive(head, Op::Mul, &[x, factor]))
}

/// `x ** 3` ==> `x * x * x`. A power of a constant that was too large to fold is better left alone.
fn whole_power(dag: &mut Dag, head: Head, x: NodeId, n: i64) -> Option<NodeId> {
    let is_same = is_exact(head) || n == 2 || n == -1;
    let is_inaccurate = dag.dialect.keeps_accuracy && head.ty == Ty::REAL && n.unsigned_abs() > ACCURATE_POWER;
    if head.op != Op::Pow || !is_same || is_inaccurate || dag.value(x).is_some() {
        return None;
    }
    let product = power(&x, n.unsigned_abs(), |&a, &b| dag.derive(head, Op::Mul, &[a, b]));
    if n > 0 {
        return Some(product);
    }
    let one = dag.number(head.ty, 1);
    Some(dag.derive(head, Op::Div, &[one, product]))
}

/// `min(x, x)` ==> `x`, `x - x` ==> `0`, and so on
fn same_operands(dag: &mut Dag, head: Head, x: NodeId, other: NodeId) -> Option<NodeId> {
    Some(match head.op {
        _ if x != other => return None,
        op if matches!(op, Op::And | Op::Or) || op.extreme().is_some() => x,
        _ if !is_exact(head) || dag.value(x).is_some() => return None,
        Op::Sub | Op::Xor | Op::Rem | Op::UnsignedRem => dag.number(head.ty, 0),
        Op::Div | Op::UnsignedDiv => dag.number(head.ty, 1),
        Op::Compare(relation) => dag.number(head.ty, relation.accepts(Ordering::Equal).into()),
        _ => return None,
    })
}

/// `a + -b` ==> `a - b`, and `-a * -b` ==> `a * b`
fn cancelling_signs(dag: &mut Dag, head: Head, a: NodeId, b: NodeId) -> Option<NodeId> {
    let (op, operands, negations): (_, _, &[NodeId]) = match (head.op, negated(dag, a), negated(dag, b)) {
        (Op::Add, _, Some(y)) => (Op::Sub, [a, y], &[b]),
        (Op::Add, Some(x), _) => (Op::Sub, [b, x], &[a]),
        (Op::Sub, _, Some(y)) => (Op::Add, [a, y], &[b]),
        (Op::Mul, Some(x), Some(y)) => (Op::Mul, [x, y], &[a, b]),
        (Op::Div, Some(x), Some(y)) if !head.ty.is_int() => (Op::Div, [x, y], &[a, b]),
        _ => return None,
    };
    // If neither the negations nor the operation overflowed, the new operation does not.
    let mut flags = head.flags;
    if head.ty.is_int() {
        flags = negations.iter().fold(flags, |flags, &negation| flags.merge(dag.head(negation).flags));
    }
    Some(dag.insert(Head { op, flags, ..head }, &operands))
}

/// `x & (x & y)` ==> `x & y`, `x & (x | y)` ==> `x`, and `x & ~x` ==> `0`
fn absorption(dag: &mut Dag, op: Op, x: NodeId, other: NodeId) -> Option<NodeId> {
    let (inner, ty) = (dag.operands(other), dag.head(other).ty);
    Some(match op {
        _ if !matches!(op, Op::And | Op::Or) || !inner.contains(&x) => return None,
        _ if is_open(dag, other, op) => other,
        Op::And if is_open(dag, other, Op::Or) => x,
        Op::Or if is_open(dag, other, Op::And) => x,
        _ if is_open(dag, other, Op::Xor) && inner.iter().any(|&mask| mask != x && dag.integer(mask) == Some(-1)) => {
            dag.number(ty, if op == Op::And { 0 } else { -1 })
        }
        _ => return None,
    })
}

/// `max(a, max(b, a))` ==> `max(a, b)`, and `max(max(a, b), b)` ==> `max(a, b)`. The first operand stays the first.
fn repeated_extreme(dag: &mut Dag, head: Head, a: NodeId, b: NodeId) -> Option<NodeId> {
    head.op.extreme()?;
    if is_open(dag, a, head.op) && dag.operands(a).contains(&b) {
        return Some(a);
    }
    match *dag.operands(b) {
        [first, _] if first == a && is_open(dag, b, head.op) => Some(b),
        [other, last] if last == a && is_open(dag, b, head.op) => Some(dag.share(head, &[a, other])),
        _ => None,
    }
}

/// `c ? a : a` ==> `a`, and `a < b ? 1 : 0` ==> `a < b`
fn choice(dag: &mut Dag, head: Head, condition: NodeId, a: NodeId, b: NodeId) -> Option<NodeId> {
    if a == b {
        return Some(a);
    }
    // Where a comparison gives a number like any other, any number can be a condition.
    let test = dag.head(condition);
    let is_number = matches!(test.op, Op::Compare(_)) && test.is_open() && [test.operand_ty(), head.ty] == [test.ty; 2];
    if is_number && (dag.integer(a), dag.integer(b)) == (Some(1), Some(0)) {
        return Some(condition);
    }
    let operands = match decided_arms(dag, condition, a, b) {
        None if is_number => test_against_zero(dag, condition, a, b)?,
        operands => operands?,
    };
    // One step is taken, so that a long chain of tests does not recurse.
    Some(if operands[1] == operands[2] { operands[1] } else { dag.share(head, &operands) })
}

/// `c ? (c ? a : x) : b` ==> `c ? a : b`
fn decided_arms(dag: &Dag, condition: NodeId, a: NodeId, b: NodeId) -> Option<[NodeId; 3]> {
    let decided = |arm: NodeId, slot: usize| match dag.operands(arm) {
        inner @ &[same, ..] if same == condition && is_open(dag, arm, Op::Select) => inner[slot],
        _ => arm,
    };
    let operands = [condition, decided(a, 1), decided(b, 2)];
    (!dag.dialect.undefined_values && operands[1..] != [a, b]).then_some(operands)
}

/// `x == 0 ? a : b` ==> `x ? b : a`
fn test_against_zero(dag: &Dag, condition: NodeId, a: NodeId, b: NodeId) -> Option<[NodeId; 3]> {
    let is_zero = |node| dag.value(node).is_some_and(Value::is_zero);
    let tested = match *dag.operands(condition) {
        [x, zero] | [zero, x] if is_zero(zero) => x,
        _ => return None,
    };
    match dag.op(condition) {
        Op::Compare(Relation::Ne) => Some([tested, a, b]),
        Op::Compare(Relation::Eq) => Some([tested, b, a]),
        _ => None,
    }
}
