//! Solves for an input, so that a sum cancels or a decision lies at its boundary.

use super::tape::{Step, Tape};
use crate::ir::{Math, Op};

/// The most steps of the secant method.
pub(super) const SECANT_STEPS: usize = 10;
/// A root that has been solved for is right to so many roundings.
pub(super) const ROOT_ROUNDINGS: f64 = 16.0;

/// The steps of a tape that points are aimed at.
#[derive(Default)]
pub struct Targets {
    /// The sums whose cancelling shows: those in brackets, and those of two exact values.
    pub sums: Vec<u32>,
    /// The decisions, and the functions whose domains end at one.
    pub edges: Vec<u32>,
}

/// A value that has no rounding error.
#[derive(Clone, Copy)]
struct Exact {
    is_negated: bool,
    is_constant: bool,
}

impl Targets {
    /// Without `has_plain_pairs`, the textbooks' `a + b + c` is taken for a sum of like signs.
    pub fn of(tape: &Tape, has_plain_pairs: bool) -> Targets {
        let is_sum = |step: &Step| matches!(step.op, Op::Add | Op::Sub);
        let (mut targets, mut exact) = (Targets::default(), Vec::<Option<Exact>>::with_capacity(tape.steps.len()));
        // The depth of each sum of names alone.
        let mut chains = vec![0; tape.steps.len()];
        for (index, step) in (0..).zip(&tape.steps) {
            if step.is_leaf() {
                exact.push(Some(Exact { is_negated: false, is_constant: step.op == Op::Const }));
                continue;
            }
            let mut own = None;
            if let [Some(a), Some(b)] = step.operands.map(|operand| exact[operand as usize]) {
                let is_difference = (a.is_negated != b.is_negated) != (step.op == Op::Sub);
                if is_sum(step) && (has_plain_pairs || is_difference || a.is_constant || b.is_constant) {
                    targets.sums.push(index);
                }
                if !step.is_rounded {
                    own = Some(Exact { is_negated: step.op == Op::Neg && !a.is_negated, is_constant: false });
                }
            }
            exact.push(own);
            let operands = step.operands.map(|operand| operand as usize);
            let is_name = |operand: usize| tape.steps[operand].op == Op::Input;
            if step.op == Op::Add && operands.iter().all(|&operand| is_name(operand) || chains[operand] > 0) {
                chains[index as usize] = 1 + chains[operands[0]].max(chains[operands[1]]);
            }
            if !is_sum(step) && !matches!(step.op, Op::Neg | Op::Select) {
                let is_bracket = |&operand: &u32| is_sum(&tape.steps[operand as usize]) && (has_plain_pairs || chains[operand as usize] <= 1);
                targets.sums.extend(step.operands.into_iter().filter(is_bracket));
            }
            if !is_sum(step) && gap(step.op, [0.0; 2]).is_some() {
                targets.edges.push(index);
            }
        }
        targets.sums.sort_unstable();
        targets.sums.dedup();
        targets
    }
}

/// How far the operands of a target are from where it is aimed.
fn gap(op: Op, [a, b]: [f64; 2]) -> Option<f64> {
    match op {
        Op::Add => Some(a + b),
        Op::Sub | Op::Compare(_) => Some(a - b),
        Op::Math(Math::Asin | Math::Acos | Math::Atanh | Math::Acosh) => Some(a.abs() - 1.0),
        Op::Math(Math::Log1p) => Some(a + 1.0),
        Op::Math(Math::Floor | Math::Ceil) => Some(a - libm::round(a)),
        Op::Rem => Some(a - b * libm::round(a / b)),
        _ => None,
    }
}

/// The gap of a target as a function of one input.
pub(super) struct Equation<'a> {
    pub tape: &'a Tape,
    /// The target, and all that it reads.
    pub cone: &'a [u32],
    pub input: usize,
    /// The value of each step. Only those of the cone are computed.
    pub values: &'a mut [f64],
}

impl Equation<'_> {
    /// The gap, and the target's first operand, beside which it is small or not.
    fn at(&mut self, x: f64) -> (f64, f64) {
        let tape = self.tape;
        self.values[self.input] = tape.format.round(x);
        for index in self.cone.iter().rev().map(|&index| index as usize).filter(|&index| index >= tape.inputs.len()) {
            let (step, at) = (&tape.steps[index], |operand: u32| self.values[operand as usize]);
            self.values[index] = match step.op {
                Op::Const => tape.constants[step.operands[0] as usize],
                _ => tape.format.round(step.apply(at(step.operands[0]), at(step.operands[1]), at(step.condition))),
            };
        }
        let target = &tape.steps[self.cone[0] as usize];
        let operands = target.operands.map(|operand| self.values[operand as usize]);
        (gap(target.op, operands).unwrap_or(f64::NAN), operands[0])
    }

    /// An input, other than zero, at which the gap is at most `tolerance` times the operands.
    pub fn solve(&mut self, start: f64, tolerance: f64) -> Option<f64> {
        let (mut last_x, mut last_y, mut x) = (start, self.at(start).0, start * 1.25);
        for _ in 0..SECANT_STEPS {
            x = self.tape.format.round(x);
            let (y, operand) = self.at(x);
            if y.abs() <= tolerance * operand.abs() && x != 0.0 && self.tape.inputs[self.input].contains(x) {
                return Some(x);
            }
            (last_x, last_y, x) = (x, y, x - y * (x - last_x) / (y - last_y));
            if !x.is_finite() {
                break;
            }
        }
        None
    }

    /// The root near `x` that someone would try: the size of another input, or a short decimal.
    pub fn polish(&mut self, x: f64) -> f64 {
        let format = self.tape.format;
        let places = format.digits as usize / 5;
        let short = format.round(format!("{x:.places$e}").parse().unwrap_or(x));
        let is_near = |other: f64| (other - x).abs() <= 4.0 * ROOT_ROUNDINGS * format.unit() * x.abs();
        let others = self.cone.iter().rev().take_while(|&&step| (step as usize) < self.tape.inputs.len());
        let others = others.filter(|&&step| step as usize != self.input);
        let mut others = others.map(|&step| self.values[step as usize].copysign(x));
        others.find(|&other| is_near(other)).unwrap_or(if is_near(short) { short } else { x })
    }
}
