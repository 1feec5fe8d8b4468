//! Straight-line code in floating point, as a list of steps.

use super::Format;
use crate::ir::{Interval, Math, Op};
use crate::number::Ty;
use crate::slopes::{Arithmetic, Doubles, error_slopes};

/// How many points are computed side by side, so that the loops over them become vector instructions.
pub const LANES: usize = 8;
pub type Lanes = [f64; LANES];

#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    /// Whether its value is rounded. An input that is counts as having one rounding error of its own.
    pub is_rounded: bool,
    /// Earlier steps. For a constant, its place among the constants; for a choice, its arms.
    pub operands: [u32; 2],
    /// The condition of a choice.
    pub condition: u32,
}

impl Step {
    pub fn is_leaf(&self) -> bool {
        matches!(self.op, Op::Input | Op::Const)
    }

    /// Its value, given those of its operands and of its condition.
    #[inline]
    pub fn apply(&self, a: f64, b: f64, condition: f64) -> f64 {
        match self.op {
            Op::Select if condition == 0.0 => b,
            Op::Select => a,
            op => Doubles.apply(op, a, b),
        }
    }

    /// Its slope in each operand. An operator with one operand has it in both places, and no slope in the second.
    #[inline]
    pub fn slopes(&self, a: f64, b: f64, condition: f64, value: f64) -> [f64; 2] {
        match self.op {
            Op::Select if condition == 0.0 => [0.0, 1.0],
            Op::Select => [1.0, 0.0],
            op => error_slopes(op, [a, b], value),
        }
    }
}

/// The inputs are the first steps.
#[derive(Clone)]
pub struct Tape {
    pub format: Format,
    pub steps: Vec<Step>,
    /// Where each input lies.
    pub inputs: Vec<Interval>,
    pub constants: Vec<f64>,
    pub outputs: Vec<u32>,
}

impl Tape {
    pub fn new(format: Format) -> Tape {
        Tape { format, steps: Vec::new(), inputs: Vec::new(), constants: Vec::new(), outputs: Vec::new() }
    }

    fn add(&mut self, op: Op, is_rounded: bool, operands: [u32; 2], condition: u32) -> u32 {
        self.steps.push(Step { op, is_rounded, operands, condition });
        self.steps.len() as u32 - 1
    }

    /// Inputs come before all else.
    pub fn input(&mut self, range: Interval, is_rounded: bool) -> u32 {
        self.inputs.push(range);
        self.add(Op::Input, is_rounded, [0; 2], 0)
    }

    pub fn constant(&mut self, value: f64, is_rounded: bool) -> u32 {
        self.constants.push(self.format.round(value));
        self.add(Op::Const, is_rounded, [self.constants.len() as u32 - 1; 2], 0)
    }

    #[inline]
    pub fn push(&mut self, op: Op, operands: &[u32]) -> u32 {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let is_scaling = match op {
            Op::Mul => self.is_power_of_two(first) || self.is_power_of_two(last),
            Op::Div => self.is_power_of_two(last),
            _ => false,
        };
        self.add(op, rounds(op) && !is_scaling, [if op == Op::Select { operands[1] } else { first }, last], first)
    }

    #[inline]
    fn is_power_of_two(&self, step: u32) -> bool {
        let step = &self.steps[step as usize];
        let has_one_digit = |x: f64| x.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
        step.op == Op::Const && !step.is_rounded && has_one_digit(self.constants[step.operands[0] as usize])
    }

    /// Lets no minimum or maximum pass over a NaN. Among real numbers, what reads an undefined value is undefined too.
    pub fn spread_nans(&mut self) {
        for step in &mut self.steps {
            match step.op {
                Op::Math(Math::Min | Math::Fmin) => step.op = Op::Math(Math::Minimum),
                Op::Math(Math::Max | Math::Fmax) => step.op = Op::Math(Math::Maximum),
                _ => {}
            }
        }
    }

    /// Computes every step from the inputs, which are the first values.
    pub fn run(&self, values: &mut Vec<Lanes>) {
        values.truncate(self.inputs.len());
        for step in &self.steps[self.inputs.len()..] {
            let value = if step.op == Op::Const {
                [self.constants[step.operands[0] as usize]; LANES]
            } else {
                let [a, b] = step.operands.map(|operand| &values[operand as usize]);
                match step.op {
                    Op::Add => lanes(|lane| a[lane] + b[lane]),
                    Op::Sub => lanes(|lane| a[lane] - b[lane]),
                    Op::Mul => lanes(|lane| a[lane] * b[lane]),
                    Op::Div => lanes(|lane| a[lane] / b[lane]),
                    _ => lanes(|lane| step.apply(a[lane], b[lane], values[step.condition as usize][lane])),
                }
            };
            values.push(if self.format.ty == Ty::F32 { value.map(|x| self.format.round(x)) } else { value });
        }
    }

    /// About the highest power of the inputs in any step.
    pub fn degree(&self) -> f64 {
        let mut degrees: Vec<f64> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            let operands = || step.operands.map(|operand| degrees[operand as usize]);
            let exponent = || Some(self.steps[step.operands[1] as usize]).filter(|step| step.op == Op::Const);
            degrees.push(match step.op {
                Op::Input => 1.0,
                Op::Const => 0.0,
                Op::Mul | Op::Div => operands().iter().sum(),
                Op::Pow => {
                    operands()[0] * exponent().map_or(1.0, |step| self.constants[step.operands[0] as usize].abs())
                }
                _ => operands().into_iter().fold(0.0, f64::max),
            });
        }
        degrees.into_iter().fold(1.0, f64::max)
    }
}

/// Whether an operator rounds its value.
pub fn rounds(op: Op) -> bool {
    use Math::*;
    let is_exact = matches!(op, Op::Math(Abs | Floor | Ceil | Sign)) || op.extreme().is_some();
    !is_exact && matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Pow | Op::Math(_))
}

#[inline(always)]
pub(super) fn lanes(mut value: impl FnMut(usize) -> f64) -> Lanes {
    // A plain loop is inlined and becomes vector instructions, which `array::from_fn` does not always.
    let mut all = [0.0; LANES];
    for (lane, slot) in all.iter_mut().enumerate() {
        *slot = value(lane);
    }
    all
}
