//! The inputs at which rounding does its worst.
//!
//! Ordinary numbers hide nearly every fault. So the points also have inputs of very different sizes, inputs that lie
//! close together far from zero, and inputs that are solved for, so that a written sum nearly cancels.

use super::bound::Cones;
use super::tape::{LANES, Lanes, Tape};
use crate::ir::{Interval, Op};
use crate::number::random::Random;

/// Inputs lie within this many binary orders of one, and no product of them beyond so many.
const MOST_ORDERS: f64 = 40.0;
const MOST_PRODUCT_ORDERS: f64 = 700.0;
/// The same for the points that look for overflow.
const EXTREME_ORDERS: f64 = 1020.0;
/// How many binary digits close inputs have in common, and a sum loses by cancelling.
const CLOSE_BITS: (f64, f64) = (20.0, 36.0);
/// A sum is solved for within this many steps of its cone, by at most so many steps of the secant method.
const AIMED_STEPS: usize = 2_000;
const SECANT_STEPS: usize = 10;
/// A point tries to cancel at most this many sums.
const MOST_TARGETS: usize = 64;

/// How far the points go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// So far that nothing overflows.
    Moderate,
    /// Some also to the ends of the range of a double.
    Extreme,
}

#[derive(Clone, Copy)]
enum Family {
    Ordinary,
    /// Each input has a size of its own.
    Wide,
    /// Each input is ordinary, or else dwarfed by those that are.
    Sparse,
    /// All are far larger, or all far smaller, than one.
    Scaled,
    Close,
    Extreme,
}

/// The families of a block of points, in turn.
const FAMILIES: [Family; LANES] = {
    use Family::*;
    [Ordinary, Wide, Sparse, Close, Wide, Scaled, Sparse, Wide]
};

/// Blocks of points. Each has the lanes of every input.
pub struct Points(pub Vec<Vec<Lanes>>);

struct Drawing<'a> {
    tape: &'a Tape,
    random: Random,
    orders: f64,
    /// The value of each step at the point in hand. Only those of a cone are computed.
    values: Vec<f64>,
}

impl Points {
    /// Every other block aims at `targets`, which are sums, with about `work` steps for each point.
    pub fn new(tape: &Tape, targets: &[u32], blocks: usize, work: usize, spread: Spread) -> Points {
        let orders = MOST_ORDERS.min(MOST_PRODUCT_ORDERS / tape.degree());
        let mut drawing = Drawing { tape, random: Random::new(0), orders, values: vec![0.0; tape.steps.len()] };
        let (mut cones, mut targets) = (Cones::new(tape), targets.to_vec());
        drawing.random.shuffle(&mut targets);
        let mut turns = targets.iter().copied().cycle();
        let block = |block: usize| {
            let mut inputs = vec![[0.0; LANES]; tape.inputs.len()];
            for (lane, family) in FAMILIES.into_iter().enumerate() {
                drawing.draw(if spread == Spread::Extreme && block % 4 == 2 { Family::Extreme } else { family });
                let (mut is_settled, mut left) = (vec![false; tape.inputs.len()], work);
                // One sum alone shows a fault best, and several at once show those of their product.
                let count = if lane % 2 == 0 { targets.len().div_ceil(blocks * LANES / 4) } else { targets.len() };
                for target in turns.by_ref().take(if block % 2 == 1 { count.min(MOST_TARGETS) } else { 0 }) {
                    let cone = cones.of(target, AIMED_STEPS);
                    if cone.frontier.is_empty() {
                        drawing.aim(&cone.steps, &mut is_settled);
                    }
                    left = left.saturating_sub(cone.steps.len() * SECANT_STEPS);
                    if left == 0 {
                        break;
                    }
                }
                inputs.iter_mut().zip(&drawing.values).for_each(|(input, &value)| input[lane] = value);
                // The next point starts elsewhere among the targets.
                turns.nth(usize::from(count == targets.len()) * drawing.random.below(MOST_TARGETS));
            }
            inputs
        };
        Points((0..blocks).map(block).collect())
    }
}

impl Drawing<'_> {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random.fraction()
    }

    /// Two to the power of a number between these.
    fn size(&mut self, low: f64, high: f64) -> f64 {
        libm::exp2(self.between(low, high))
    }

    fn draw(&mut self, family: Family) {
        let orders = self.orders;
        let (scale, closeness) = (self.size(-orders, orders), self.size(-CLOSE_BITS.1, -CLOSE_BITS.0));
        let extreme = self.size(-EXTREME_ORDERS, EXTREME_ORDERS);
        let has_signs = self.random.percent(50) && !matches!(family, Family::Close);
        let dwarfed = self.random.pick(&[20, 50, 85]);
        for (input, &range) in self.tape.inputs.iter().enumerate() {
            let ordinary = self.between(0.5, 1.5);
            let size = match family {
                Family::Ordinary => ordinary,
                Family::Wide => self.size(-orders, orders),
                Family::Sparse if self.random.percent(dwarfed) => self.size(-orders, -orders / 2.0),
                Family::Sparse => ordinary,
                Family::Scaled => ordinary * scale,
                Family::Close => scale * (1.0 + closeness * ordinary),
                Family::Extreme => ordinary * extreme,
            };
            let value = if has_signs && self.random.percent(50) { -size } else { size };
            self.values[input] = self.within(range, value);
        }
    }

    /// The value if it lies in the range; otherwise a value near an end of the range, or anywhere in it.
    fn within(&mut self, range: Interval, value: f64) -> f64 {
        if let Some(inside) = [value, -value].into_iter().find(|&value| range.contains(value)) {
            return inside;
        }
        let (width, share) = (
            range.high - range.low,
            if self.random.percent(50) { self.random.fraction() } else { self.size(-self.orders, 0.0) },
        );
        match (width.is_finite(), range.low.is_finite()) {
            (true, _) if self.random.percent(50) => range.low + width * share,
            (true, _) => range.high - width * share,
            (false, true) => range.low + range.low.abs() / share * self.random.fraction(),
            (false, false) => range.high - range.high.abs() / share * self.random.fraction(),
        }
    }

    /// The value of a cone's first step, with one input set to `x`.
    fn evaluate(&mut self, cone: &[u32], input: usize, x: f64) -> f64 {
        self.values[input] = x;
        for index in cone.iter().rev().map(|&index| index as usize).filter(|&index| index >= self.tape.inputs.len()) {
            let (step, at) = (&self.tape.steps[index], |operand: u32| self.values[operand as usize]);
            self.values[index] = match step.op {
                Op::Const => self.tape.constants[step.operands[0] as usize],
                _ => step.apply(at(step.operands[0]), at(step.operands[1]), at(step.condition)),
            };
        }
        self.values[cone[0] as usize]
    }

    /// Moves an input that no cancelled sum reads, until the cone's first step nearly cancels.
    fn aim(&mut self, cone: &[u32], is_settled: &mut [bool]) {
        let inputs = &cone[cone.partition_point(|&index| index as usize >= is_settled.len())..];
        let free: Vec<u32> = inputs.iter().copied().filter(|&input| !is_settled[input as usize]).collect();
        if free.is_empty() {
            return;
        }
        let input = self.random.pick(&free) as usize;
        let (start, tolerance) = (self.values[input], self.size(-CLOSE_BITS.1, -CLOSE_BITS.0));
        let (mut last, mut x) = ((start, self.evaluate(cone, input, start)), start * 1.25);
        for _ in 0..SECANT_STEPS {
            let y = self.evaluate(cone, input, x);
            let term = self.values[self.tape.steps[cone[0] as usize].operands[0] as usize];
            if y.abs() <= tolerance * term.abs() && x != 0.0 && self.tape.inputs[input].contains(x) {
                // At the root itself, a quotient may have no value at all.
                let beside = x * (1.0 + if self.random.percent(50) { tolerance } else { -tolerance });
                self.values[input] = if self.tape.inputs[input].contains(beside) { beside } else { x };
                return inputs.iter().for_each(|&input| is_settled[input as usize] = true);
            }
            (last, x) = ((x, y), x - y * (x - last.0) / (y - last.1));
            if !x.is_finite() {
                break;
            }
        }
        self.values[input] = start;
    }
}
