//! What becomes of each node's zeros further on.

use dagopt_core::{Math, Op};

use crate::dag::{Dag, NodeId};

#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    /// Where it is zero, the block is sure to divide by zero.
    pub is_divisor: bool,
    /// Where it is zero, a root may be too, whose slope is then infinite.
    pub is_radicand: bool,
}

/// One for each node. `needed` lists in order those that the results need.
pub(super) fn roles(dag: &Dag, needed: &[NodeId]) -> Vec<Role> {
    let mut roles = vec![Role::default(); dag.len()];
    // A division within a choice may be guarded.
    let has_choice = needed.iter().any(|&node| dag.op(node) == Op::Select);
    for &node in needed.iter().rev() {
        let (op, operands, own) = (dag.op(node), dag.operands(node), roles[node.index()]);
        let is_negative = |exponent: NodeId| dag.value(exponent).map(|value| value.to_f64() < 0.0);
        let divisors = match op {
            _ if has_choice => &[],
            Op::Div => &operands[1..],
            Op::Mul if own.is_divisor => operands,
            Op::Pow if is_negative(operands[1]) == Some(!own.is_divisor) => &operands[..1],
            _ => &[],
        };
        divisors.iter().for_each(|divisor| roles[divisor.index()].is_divisor = true);
        let radicands = match op {
            Op::Math(Math::Sqrt | Math::Cbrt) => operands,
            Op::Pow if dag.integer(operands[1]).is_none() => &operands[..1],
            _ if own.is_radicand => operands,
            _ => &[],
        };
        radicands.iter().for_each(|radicand| roles[radicand.index()].is_radicand = true);
    }
    roles
}
