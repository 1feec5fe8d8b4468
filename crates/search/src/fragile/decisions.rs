//! Decisions. There the last digit matters: in doubles `floor(49 / 49)` is 1, and `floor(49 * (1/49))` is 0.

use dagopt_core::{Frame, Math, Op};

use super::Marks;
use crate::dag::Dag;

pub(super) fn mark(marks: &mut Marks, frame: &Frame) {
    let dag = marks.dag;
    let is_floating_point = dag.dialect.is_floating_point;
    // The textbooks' subscripts and counters are whole numbers, whose sums and products are exact.
    let is_whole = if is_floating_point { vec![false; dag.len()] } else { whole_numbers(dag) };
    for node in marks.live() {
        let operands = dag.operands(node);
        let counted = match dag.op(node) {
            Op::Load | Op::If(_) | Op::IfFalse(_) => operands,
            Op::Store => &operands[..operands.len() - 1],
            _ => &[],
        };
        for &operand in counted.iter().filter(|operand| !is_whole[operand.index()]) {
            marks.mark(operand);
        }
        match dag.op(node) {
            Op::Compare(_) | Op::Rem | Op::Math(Math::Floor | Math::Ceil | Math::Sign) => marks.mark(node),
            Op::Select => marks.mark(operands[0]),
            // A function of the user's may decide anything, as `round` does. A caller answers for its opaque nodes.
            Op::PureCall if is_floating_point && !frame.numbered_functions.contains_key(&dag.head(node).aux) => {
                marks.mark_operands(node)
            }
            _ => {}
        }
    }
}

/// `fmax(k, x)` decides by whether `x` is NaN, so within `x` no NaN may vanish, as it does when `x - x` becomes 0. The
/// gate finds the other ways, but what it mends goes through these identities again.
pub(super) fn mark_vanishing_nans(marks: &mut Marks) {
    let dag = marks.dag;
    if !dag.dialect.is_floating_point {
        return;
    }
    let mut is_passed_over = vec![false; dag.len()];
    for node in marks.live().rev() {
        let (op, operands) = (dag.op(node), dag.operands(node));
        for (slot, operand) in operands.iter().enumerate() {
            is_passed_over[operand.index()] |= op.slots_passed_over().contains(&slot) || is_passed_over[node.index()];
        }
        let vanishes = match (op, operands) {
            (Op::Sub | Op::Div, &[a, b]) => a == b,
            (Op::Mul, _) => operands.iter().any(|&factor| dag.integer(factor) == Some(0)),
            _ => false,
        };
        if vanishes && is_passed_over[node.index()] {
            marks.mark(node);
        }
    }
}

/// Whether each node is a whole number, given that the inputs, the elements and the calls are.
fn whole_numbers(dag: &Dag) -> Vec<bool> {
    let mut is_whole: Vec<bool> = Vec::with_capacity(dag.len());
    for node in dag.ids() {
        is_whole.push(match dag.op(node) {
            Op::Const => dag.integer(node).is_some(),
            Op::Add | Op::Sub | Op::Mul | Op::Neg => dag.operands(node).iter().all(|operand| is_whole[operand.index()]),
            _ => !dag.head(node).is_arithmetic(),
        });
    }
    is_whole
}
