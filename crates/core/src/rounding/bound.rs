//! Bounds on the rounding error of a tape's outputs, in units of the rounding of one.
//!
//! A bound that is carried forward takes one pass for all outputs, but it is far too large on a recurrence, where the
//! paths from a rounding to the output cancel. The slopes are right there too, and take one backward pass for each.

use std::collections::BinaryHeap;

use super::tape::{LANES, Lanes, Tape, lanes};
use crate::ir::{Math, Op};
use crate::slopes::error_slopes;

/// A step and what it depends on, the latest first.
#[derive(Default)]
pub struct Cone {
    pub steps: Vec<u32>,
    /// Where it is cut short: the steps that it reads, but does not hold.
    pub frontier: Vec<u32>,
}

/// Finds cones.
pub struct Cones<'a> {
    tape: &'a Tape,
    /// The last search that met each step.
    met: Vec<u32>,
    searches: u32,
    pending: BinaryHeap<u32>,
}

impl<'a> Cones<'a> {
    pub fn new(tape: &'a Tape) -> Cones<'a> {
        Cones { tape, met: vec![0; tape.steps.len()], searches: 0, pending: BinaryHeap::new() }
    }

    /// It is cut short after `most` steps.
    pub fn of(&mut self, step: u32, most: usize) -> Cone {
        self.searches += 1;
        self.pending.push(step);
        let mut cone = Cone::default();
        while let Some(index) = self.pending.pop() {
            let step = &self.tape.steps[index as usize];
            if step.is_leaf() {
                cone.steps.push(index);
            } else if cone.steps.len() >= most {
                cone.frontier.push(index);
            } else {
                cone.steps.push(index);
                for operand in [step.operands[0], step.operands[1], step.condition] {
                    if std::mem::replace(&mut self.met[operand as usize], self.searches) != self.searches {
                        self.pending.push(operand);
                    }
                }
            }
        }
        cone
    }
}

/// The slopes of an operator that do not depend on its value, each times `weight`.
#[inline(always)]
fn weighted(op: Op, [a, b]: [&Lanes; 2], weight: &Lanes) -> [Lanes; 2] {
    let mut slopes = [*weight; 2];
    for lane in 0..LANES {
        let [first, second] = error_slopes(op, [a[lane], b[lane]], 0.0);
        // What a choice passes by has no weight, and may be NaN.
        if weight[lane] != 0.0 {
            slopes[0][lane] *= first;
            slopes[1][lane] *= second;
        }
    }
    slopes
}

/// The values of a tape at some points.
pub struct Sweep<'a> {
    tape: &'a Tape,
    pub values: Vec<Lanes>,
    /// Whether each operation is looked at to see if it is exact at the point. That is slow.
    pub finds_exact: bool,
    /// All zero between uses.
    slopes: Vec<Lanes>,
    /// The bound for every step, once [`carry`](Sweep::carry) has found it.
    pub carried: Vec<Lanes>,
}

impl<'a> Sweep<'a> {
    pub fn new(tape: &'a Tape) -> Sweep<'a> {
        Sweep {
            tape,
            finds_exact: false,
            values: Vec::with_capacity(tape.steps.len()),
            slopes: Vec::new(),
            carried: Vec::new(),
        }
    }

    pub fn run(&mut self, inputs: &[Lanes]) {
        self.values.clear();
        self.values.extend_from_slice(inputs);
        self.tape.run(&mut self.values);
    }

    /// The slopes of a step in its operands, each times `weight`.
    #[inline(always)]
    fn weighted_slopes(&self, index: usize, weight: &Lanes) -> [Lanes; 2] {
        let (step, value) = (&self.tape.steps[index], &self.values[index]);
        let [a, b] = step.operands.map(|operand| &self.values[operand as usize]);

        match step.op {
            // With a constant operator, the loop becomes vector instructions.
            Op::Add => weighted(Op::Add, [a, b], weight),
            Op::Sub => weighted(Op::Sub, [a, b], weight),
            Op::Mul => weighted(Op::Mul, [a, b], weight),
            _ => {
                let condition = &self.values[step.condition as usize];
                let mut slopes = [[0.0; LANES]; 2];
                // What a choice passes by may be infinite.
                for lane in (0..LANES).filter(|&lane| weight[lane] != 0.0) {
                    let [first, second] = step.slopes(a[lane], b[lane], condition[lane], value[lane]);
                    (slopes[0][lane], slopes[1][lane]) = (weight[lane] * first, weight[lane] * second);
                }
                slopes
            }
        }
    }

    /// The size of a step's own rounding.
    #[inline(always)]
    fn rounding(&self, index: usize) -> Lanes {
        let (step, value) = (&self.tape.steps[index], &self.values[index]);
        if !self.finds_exact || step.is_leaf() {
            return *value;
        }
        let [a, b] = step.operands.map(|operand| &self.values[operand as usize]);
        let (format, mut rounding) = (self.tape.format, *value);
        for lane in 0..LANES {
            let operands = [a[lane], b[lane]];
            if value[lane] != 0.0
                && format.may_be_exact(step.op, operands, value[lane])
                && format.is_exact(step.op, operands, value[lane])
            {
                rounding[lane] = 0.0;
            }
        }
        rounding
    }

    /// For every step and lane, whether it or a step that it needs is not finite, or has underflowed.
    pub fn out_of_range(&self) -> Vec<[bool; LANES]> {
        let (sizes, mut is_out) = (self.tape.format.sizes(), Vec::<[bool; LANES]>::with_capacity(self.values.len()));
        for (step, value) in self.tape.steps.iter().zip(&self.values) {
            let [a, b] = step.operands.map(|operand| operand as usize);
            let mut own = if step.is_leaf() {
                [false; LANES]
            } else {
                std::array::from_fn(|lane| is_out[a][lane] | is_out[b][lane])
            };
            if step.op == Op::Select {
                // What a choice, a minimum or a maximum passes by may be anything.
                let condition = step.condition as usize;
                own = std::array::from_fn(|lane| is_out[if self.values[condition][lane] == 0.0 { b } else { a }][lane]);
            } else if step.op.extreme().is_some() {
                own = std::array::from_fn(|lane| is_out[if value[lane] == self.values[a][lane] { a } else { b }][lane]);
            }
            let are_in = value.iter().fold(true, |all, x| all & (x.abs() >= sizes.start) & (x.abs() < sizes.end));
            if are_in {
                is_out.push(own);
                continue;
            }
            for lane in (0..LANES).filter(|&lane| !sizes.contains(&value[lane].abs())) {
                own[lane] |= value[lane] != 0.0
                    || match step.op {
                        Op::Mul => self.values[a][lane] != 0.0 && self.values[b][lane] != 0.0,
                        Op::Div | Op::Pow => self.values[a][lane] != 0.0,
                        op => matches!(op, Op::Math(Math::Exp | Math::Exp2 | Math::Erfc)),
                    };
            }
            is_out.push(own);
        }
        is_out
    }

    /// Carries the bounds forward.
    pub fn carry(&mut self) {
        self.carried.clear();
        for (index, step) in self.tape.steps.iter().enumerate() {
            let mut bound = if step.is_rounded { self.rounding(index).map(f64::abs) } else { [0.0; LANES] };
            if !step.is_leaf() {
                let ([p, q], [a, b]) =
                    (self.weighted_slopes(index, &[1.0; LANES]), step.operands.map(|at| &self.carried[at as usize]));
                bound = lanes(|lane| bound[lane] + p[lane].abs() * a[lane] + q[lane].abs() * b[lane]);
            }
            self.carried.push(bound);
        }
    }

    /// Folds what each rounding in a cone adds to the error of its first step.
    #[inline(always)]
    fn fold(&mut self, cone: &[u32], add: impl Fn(f64, f64, usize) -> f64) -> Lanes {
        if self.slopes.is_empty() {
            // Memory that is asked for as zeros is not touched, and a short cone needs little of it.
            self.slopes = vec![[0.0; LANES]; self.tape.steps.len()];
        }
        self.slopes[cone[0] as usize] = [1.0; LANES];
        let mut total = [0.0; LANES];
        for index in cone.iter().map(|&index| index as usize) {
            let (step, weight) = (&self.tape.steps[index], std::mem::take(&mut self.slopes[index]));
            if step.is_rounded {
                let rounding = self.rounding(index);
                let share = |lane: usize| {
                    if weight[lane] == 0.0 || rounding[lane] == 0.0 { 0.0 } else { weight[lane] * rounding[lane] }
                };
                total = lanes(|lane| add(total[lane], share(lane), lane));
            }
            if !step.is_leaf() {
                for (slope, operand) in self.weighted_slopes(index, &weight).iter().zip(step.operands) {
                    let sum = &mut self.slopes[operand as usize];
                    *sum = lanes(|lane| sum[lane] + slope[lane]);
                }
            }
        }
        total
    }

    /// The first-order bound for the first step of a cone. If the cone is cut short, it is a part of that bound.
    pub fn bound(&mut self, cone: &Cone) -> Lanes {
        let bound = self.fold(&cone.steps, |total, share, _| total + share.abs());
        cone.frontier.iter().for_each(|&index| self.slopes[index as usize] = [0.0; LANES]);
        bound
    }

    /// The same, but what is cut off counts with the bound that [`carry`](Sweep::carry) has found.
    pub fn whole_bound(&mut self, cone: &Cone) -> Lanes {
        let mut bound = self.fold(&cone.steps, |total, share, _| total + share.abs());
        for index in cone.frontier.iter().map(|&index| index as usize) {
            let slope = std::mem::take(&mut self.slopes[index]);
            bound = lanes(|lane| bound[lane] + (slope[lane] * self.carried[index][lane]).abs());
        }
        bound
    }

    /// The size that the error has if the roundings are independent, over `unit`. For a cone that is cut short, the
    /// rest counts with the bound that [`carry`](Sweep::carry) has found.
    pub fn typical_error(&mut self, cone: &Cone, unit: &Lanes) -> Lanes {
        let scale = unit.map(f64::recip);
        let mut error = self
            .fold(&cone.steps, |total, share, lane| total + (share * scale[lane]) * (share * scale[lane]))
            .map(f64::sqrt);
        for index in cone.frontier.iter().map(|&index| index as usize) {
            let slope = std::mem::take(&mut self.slopes[index]);
            error = lanes(|lane| error[lane] + (slope[lane] * self.carried[index][lane] * scale[lane]).abs());
        }
        error
    }
}
