//! Solves for an input, so that a sum cancels or a decision lies at its boundary.

use super::tape::Tape;
use crate::ir::{Math, Op};

/// The most steps of the secant method.
pub(super) const SECANT_STEPS: usize = 10;
/// A root that has been solved for is right to so many roundings.
pub(super) const ROOT_ROUNDINGS: f64 = 16.0;

/// How far the operands of a target are from where it is aimed.
pub(super) fn gap(op: Op, [a, b]: [f64; 2]) -> Option<f64> {
    match op {
        Op::Add => Some(a + b),
        Op::Sub | Op::Compare(_) => Some(a - b),
        Op::Math(Math::Asin | Math::Acos | Math::Atanh | Math::Acosh) => Some(a.abs() - 1.0),
        Op::Math(Math::Log | Math::Log2 | Math::Log10) => Some(a - 1.0),
        Op::Math(Math::Cos) => Some(libm::cos(a)),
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
