//! Keeps new formulas over signed integers from overflowing where the written ones do not.

use dagopt::Binary;
use rustc_hash::FxHashSet;

use super::graph::{Op, Value};
use super::reading::Reading;

/// Spreads a digest over all the bits of a point.
const SPREAD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

impl Reading<'_> {
    /// `a*(b + c)` overflows for some inputs at which `a*b + a*c` does not. A new step is harmless if it is the same
    /// polynomial as a written one, as `t + t` with `t = a + b` is in `a + b + a + b`.
    pub fn may_overflow(&self, written: &[Value], values: &[Value]) -> bool {
        let graph = &self.graph;
        if self.number_type().is_unsigned() {
            return false;
        }
        // Two polynomials with such small coefficients are taken to be equal if they agree at one point of 128 bits.
        let mut points: Vec<u128> = Vec::new();
        for node in &graph.nodes {
            let operand = |slot: usize| points[node.operands[slot]];
            points.push(match &node.op {
                Op::Constant(digits) => digits.parse().unwrap_or_default(),
                Op::Negate => operand(0).wrapping_neg(),
                Op::Binary(Binary::Add) => operand(0).wrapping_add(operand(1)),
                Op::Binary(Binary::Sub) => operand(0).wrapping_sub(operand(1)),
                Op::Binary(Binary::Mul) => operand(0).wrapping_mul(operand(1)),
                _ => u128::from(node.digest).wrapping_mul(SPREAD).rotate_left(u64::BITS).wrapping_mul(SPREAD) | 1,
            });
        }
        let used = |roots: &[Value]| {
            let uses = graph.uses(roots.iter().copied());
            (0..uses.len()).filter(move |&value| uses[value] > 0)
        };
        let harmless: FxHashSet<u128> = used(written).map(|value| points[value]).collect();
        let is_step = |value: Value| !graph[value].operands.is_empty() && graph.integer(value).is_none();
        used(values).any(|value| is_step(value) && !harmless.contains(&points[value]))
    }
}
