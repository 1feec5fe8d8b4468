//! The steps of a tape that points are aimed at.

use super::aim::gap;
use super::tape::{Step, Tape};
use crate::ir::Op;

/// A result is aimed at if it has at most so many terms, as `x - k*high - k*low` has. Where a longer one is exactly
/// zero by chance, hardly another form of it is.
const FEW_TERMS: u32 = 3;

#[derive(Default)]
pub struct Targets {
    /// The sums whose cancelling shows: those in brackets, and those of two exact values.
    pub sums: Vec<u32>,
    /// What is only aimed at exactly: decisions, the ends of domains, the roots of logarithms, and short results.
    pub edges: Vec<u32>,
}

/// A step as a sum. What is none has one term.
#[derive(Clone, Copy)]
struct Terms {
    count: u32,
    /// Whether all are inputs, and whether one is subtracted.
    are_names: bool,
    has_minus: bool,
    is_constant: bool,
    /// Whether its value has no rounding error.
    is_exact: bool,
}

fn is_sum(step: &Step) -> bool {
    matches!(step.op, Op::Add | Op::Sub)
}

fn terms(tape: &Tape) -> Vec<Terms> {
    let mut all: Vec<Terms> = Vec::with_capacity(tape.steps.len());
    for step in &tape.steps {
        let (are_names, is_constant) = (step.op == Op::Input, step.op == Op::Const);
        let mut own = Terms { count: 1, are_names, has_minus: false, is_constant, is_exact: true };
        if !step.is_leaf() {
            let [a, b] = step.operands.map(|operand| all[operand as usize]);
            own.is_exact = !step.is_rounded && a.is_exact && b.is_exact;
            if step.op == Op::Neg {
                own = Terms { has_minus: !a.has_minus, ..a };
            } else if is_sum(step) {
                own.count = a.count.saturating_add(b.count);
                own.are_names = a.are_names && b.are_names;
                own.has_minus = step.op == Op::Sub || a.has_minus || b.has_minus;
            }
        }
        all.push(own);
    }
    all
}

impl Targets {
    /// Without `has_plain_pairs`, the textbooks' `a + b + c` is taken for a sum of like signs.
    pub fn of(tape: &Tape, has_plain_pairs: bool) -> Targets {
        let (mut targets, terms) = (Targets::default(), terms(tape));
        let is_bracket = |&operand: &u32| {
            let Terms { count, are_names, has_minus, .. } = terms[operand as usize];
            is_sum(&tape.steps[operand as usize]) && (has_plain_pairs || count == 2 || has_minus || !are_names)
        };
        for (index, step) in (0..).zip(&tape.steps).filter(|(_, step)| !step.is_leaf()) {
            let [a, b] = step.operands.map(|operand| terms[operand as usize]);
            if is_sum(step) {
                let is_difference = (a.has_minus != b.has_minus) != (step.op == Op::Sub);
                if a.is_exact && b.is_exact && (has_plain_pairs || is_difference || a.is_constant || b.is_constant) {
                    targets.sums.push(index);
                }
            } else if !matches!(step.op, Op::Neg | Op::Select) {
                targets.sums.extend(step.operands.into_iter().filter(is_bracket));
                if gap(step.op, [0.0; 2]).is_some() {
                    targets.edges.push(index);
                }
            }
        }
        for &output in tape.outputs.iter().filter(|&&output| is_sum(&tape.steps[output as usize])) {
            if terms[output as usize].count <= FEW_TERMS && !terms[output as usize].are_names {
                targets.edges.push(output);
            }
        }
        targets.sums.sort_unstable();
        targets.sums.dedup();
        targets
    }
}
