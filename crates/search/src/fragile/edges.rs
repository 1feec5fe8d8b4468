//! Arguments that can reach the edge of a domain or a branch cut, by cancellation or by rounding.
//!
//! `1 - x*x/25` is zero at 5, and another form of it may be just below. A product reaches zero only with one of its
//! factors, and a sum of squares never passes it, so those stay free.

use dagopt_core::{Interval, Math, Op};

use super::{Marks, may_be_stored};
use crate::dag::{Dag, NodeId};
use crate::ranges::{InputRanges, ranges};

/// A value that comes this near to an edge counts as reaching it: ranges are rounded, and a guard keeps it just off.
const NEAR: f64 = 1e-3;

/// Which operands an operator is zero with. `None` if it can be zero by itself, as a difference or a cosine can.
fn zero_with(dag: &Dag, node: NodeId) -> Option<&[NodeId]> {
    use Math::*;
    let operands = dag.operands(node);
    match dag.op(node) {
        Op::Add | Op::Sub | Op::Rem => None,
        Op::Math(Log | Log2 | Log10 | Sin | Cos | Tan | Acos | Acosh | Atan2) => None,
        Op::Load if may_be_stored(dag, node) => None,
        Op::Math(Exp | Exp2 | Erfc | Cosh | Gamma | Hypot) => Some(&[]),
        Op::Div | Op::Pow => Some(&operands[..1]),
        Op::Select => Some(&operands[1..]),
        Op::Neg | Op::Mul | Op::Math(_) => Some(operands),
        _ => Some(&[]),
    }
}

/// Whether each node can come to zero by the cancelling of values that are not zero.
fn cancelling(dag: &Dag, ranges: &[Interval]) -> Vec<bool> {
    let mut cancels: Vec<bool> = Vec::with_capacity(dag.len());
    for node in dag.ids() {
        let (op, operands) = (dag.op(node), dag.operands(node));
        let mut margin = NEAR;
        let by_operands = match (zero_with(dag, node), operands) {
            (Some(factors), _) => factors.iter().any(|factor| cancels[factor.index()]),
            (None, &[a, b]) if matches!(op, Op::Add | Op::Sub) => {
                let (x, mut y) = (ranges[a.index()], ranges[b.index()]);
                if op == Op::Sub {
                    y = Interval { low: -y.high, high: -y.low };
                }
                let are_opposed = x.low < 0.0 && y.high > 0.0 || x.high > 0.0 && y.low < 0.0;
                // `0 - x` and `x + 0` choose the sign of a zero.
                let adds_zero = x.largest_size() == 0.0 || y.largest_size() == 0.0;
                let is_square = |term: NodeId| matches!(dag.op(term), Op::Mul | Op::Pow);
                if are_opposed {
                    margin *= x.least_size().max(y.least_size()).max(1.0);
                }
                are_opposed || adds_zero || [a, b].into_iter().any(|term| cancels[term.index()] && !is_square(term))
            }
            (None, _) => true,
        };
        cancels.push(by_operands && ranges[node.index()].least_size() <= margin);
    }
    cancels
}

fn has_edge(dag: &Dag, node: NodeId) -> bool {
    match (dag.op(node), dag.operands(node)) {
        (Op::Div, &[_, divisor]) => dag.value(divisor).is_none(),
        (Op::Pow, &[_, exponent]) => dag.integer(exponent).is_none_or(|n| n < 0),
        (op, _) => matches!(op, Op::Math(_)),
    }
}

pub(super) fn mark(marks: &mut Marks, range_of: InputRanges) {
    use Math::*;
    let dag = marks.dag;
    if !dag.ids().any(|node| has_edge(dag, node)) {
        return;
    }
    let ranges = ranges(dag, range_of);
    let cancels = cancelling(dag, &ranges);
    // The values for which zero is an edge.
    let mut ends_at_zero = vec![false; dag.len()];
    for node in marks.live().rev() {
        if ends_at_zero[node.index()] && cancels[node.index()] {
            match zero_with(dag, node) {
                Some(factors) => factors.iter().for_each(|factor| ends_at_zero[factor.index()] = true),
                // The call gives the same wherever its argument does, and may still take part in an identity.
                None if matches!(dag.op(node), Op::Math(_)) => marks.mark_operands(node),
                None => marks.mark(node),
            }
        }
        if !has_edge(dag, node) {
            continue;
        }
        let operands = dag.operands(node);
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (x, y) = (ranges[first.index()], ranges[last.index()]);
        match dag.op(node) {
            Op::Div => ends_at_zero[last.index()] = true,
            Op::Math(Sqrt | Cbrt | Log | Log2 | Log10) => ends_at_zero[first.index()] = true,
            Op::Pow => {
                ends_at_zero[first.index()] = true;
                // A negative base has a power only if the exponent is whole.
                if x.low <= 0.0 {
                    marks.mark(last);
                }
            }
            Op::Math(Asin | Acos | Atanh) if x.largest_size() >= 1.0 - NEAR => marks.mark(first),
            Op::Math(Acosh) if x.low <= 1.0 + NEAR => marks.mark(first),
            Op::Math(Log1p) if x.low <= NEAR - 1.0 => marks.mark(first),
            Op::Math(Gamma) if x.low <= NEAR => marks.mark(first),
            // On the cut, even the sign of a zero decides between pi and -pi.
            Op::Math(Atan2) if x.least_size() <= NEAR && y.low <= NEAR => marks.mark_operands(node),
            _ => {}
        }
    }
}

/// The quotients that are exactly one where a later step then gives exactly zero, as in `log(a/b)` and `1 - x/l`. Any
/// form of their operands will do, but a product with a reciprocal would not.
pub(super) fn mark_ratios(marks: &mut Marks) {
    let dag = marks.dag;
    for node in marks.live() {
        let operands = dag.operands(node);
        let meets_one = match dag.op(node) {
            Op::Add | Op::Sub => operands.iter().any(|&operand| matches!(dag.integer(operand), Some(1 | -1))),
            op => matches!(op, Op::Math(Math::Log | Math::Log2 | Math::Log10)),
        };
        let is_ratio = |operand: NodeId| dag.op(operand) == Op::Div && dag.value(dag.operands(operand)[0]).is_none();
        for &quotient in operands.iter().filter(|&&operand| meets_one && is_ratio(operand)) {
            marks.mark(quotient);
        }
    }
}

/// The minima and maxima within a divisor. Their order chooses between 0 and -0, and so the sign of an infinity.
pub(super) fn mark_signed_zeros(marks: &mut Marks) {
    let dag = marks.dag;
    if !dag.dialect.is_floating_point {
        return;
    }
    let mut is_divisor = vec![false; dag.len()];
    for node in marks.live().rev() {
        let (op, operands) = (dag.op(node), dag.operands(node));
        if is_divisor[node.index()] {
            zero_with(dag, node).unwrap_or_default().iter().for_each(|factor| is_divisor[factor.index()] = true);
            if op.extreme().is_some() {
                marks.mark(node);
            }
        }
        if matches!(op, Op::Div | Op::Pow) && has_edge(dag, node) {
            is_divisor[operands[usize::from(op == Op::Div)].index()] = true;
        }
    }
}
