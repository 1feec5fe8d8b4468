//! The inputs at which rounding does its worst.
//!
//! Ordinary numbers hide nearly every fault. So the points also have inputs of very different sizes, inputs that lie
//! close together far from zero, and inputs that are solved for, so that a written sum nearly cancels. The edges
//! are the single points for which careful code is written.

use super::aim::{Equation, ROOT_ROUNDINGS, SECANT_STEPS};
use super::bound::{Cone, Cones};
use super::format::Format;
use super::tape::{LANES, Lanes, Tape};
use super::targets::Targets;
use crate::ir::{Interval, Math, Op};
use crate::number::Ty;
use crate::number::random::Random;

/// Inputs lie within this many binary orders of one, and no product of them beyond this share of the format's.
const MOST_ORDERS: f64 = 40.0;
const PRODUCT_SHARE: f64 = 0.685;
/// Inputs that have no range may each lie anywhere within this many binary orders of one: from 1e-30 to 1e30.
const MODERATE_ORDERS: f64 = 100.0;
/// There, a polynomial of a higher degree than this leaves even a double's range as it is written, and no short form
/// of it does so at just the same inputs. Its inputs are taken to keep its terms within so many binary orders.
const HIGHEST_DEGREE: f64 = 10.0;
const TERM_ORDERS: f64 = 800.0;
/// Code of up to so many steps is still tried in the whole range, since it has little to lose.
const SHORT_STEPS: usize = 200;
/// The share of their binary digits that close inputs have in common, and that a sum loses by cancelling.
const CLOSE_SHARES: (f64, f64) = (0.38, 0.68);
/// A sum is solved for within this many steps of its cone.
const AIMED_STEPS: usize = 2_000;
/// The same for an angle.
const ANGLE_STEPS: usize = 16;

/// Inputs that stand for counts go up to this.
const LARGEST_WHOLE: f64 = 100.0;
/// At some points, so many in a hundred of the cosines are put near a right angle.
const RIGHT_ANGLES: usize = 40;
/// A point tries to cancel at most this many sums, and as many cosines.
const MOST_TARGETS: usize = 64;

/// Within how many binary orders of one the inputs of code of this degree may each lie.
pub fn moderate_orders(format: Format, degree: f64) -> f64 {
    if format.ty == Ty::F64 && degree > HIGHEST_DEGREE { TERM_ORDERS / degree } else { MODERATE_ORDERS }
}

/// How far the points go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// So far that nothing overflows.
    Moderate,
    /// Some also to the ends of the range of the format.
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
    /// The same, out to the ends of the range.
    Extreme,
    Close,
    /// Each input is huge, tiny or ordinary.
    Mixed,
}

/// The families of a block of points, in turn.
const FAMILIES: [Family; LANES] = {
    use Family::*;
    [Ordinary, Wide, Sparse, Close, Wide, Scaled, Sparse, Wide]
};

/// What puts a point at an edge.
#[derive(Clone, Copy)]
enum Edge {
    /// One input is one, minus one, or a constant of the code.
    Constant,
    /// One input is zero, infinite or NaN.
    End,
    /// Several inputs are zero.
    Zeros,
    /// A sum cancels exactly, or a decision is at its boundary.
    Root,
}

/// The edges of a block of points, in turn.
const EDGES: [Edge; LANES] = {
    use Edge::*;
    [Constant, Root, End, Root, Constant, Zeros, End, Root]
};

/// Blocks of points. Each has the lanes of every input.
pub struct Points(pub Vec<Vec<Lanes>>);

struct Drawing<'a> {
    tape: &'a Tape,
    random: Random,
    orders: f64,
    moderate_orders: f64,
    /// The value of each step at the point in hand. Only those of a cone are computed.
    values: Vec<f64>,
}

impl Points {
    /// Every other block aims at `targets`, which are sums, with about `work` steps for each point.
    pub fn new(tape: &Tape, targets: &[u32], blocks: usize, work: usize, spread: Spread) -> Points {
        let mut drawing = Drawing::new(tape);
        let (mut cones, mut targets) = (Cones::new(tape), targets.to_vec());
        drawing.random.shuffle(&mut targets);
        let mut turns = targets.iter().copied().cycle();
        let cosines = (0..).zip(&tape.steps).filter(|(_, step)| step.op == Op::Math(Math::Cos));
        let mut cosines: Vec<Cone> = cosines.map(|(index, _)| cones.of(index, ANGLE_STEPS)).collect();
        cosines.retain(|cone| cone.frontier.is_empty());
        let block = |block: usize| {
            let mut inputs = vec![[0.0; LANES]; tape.inputs.len()];
            for (lane, family) in FAMILIES.into_iter().enumerate() {
                let extreme = if lane % 2 == 0 { Family::Extreme } else { Family::Mixed };
                drawing.draw(if spread == Spread::Extreme && block % 4 == 2 { extreme } else { family });
                let (mut is_settled, mut left) = (vec![false; tape.inputs.len()], work);
                // Of each four blocks, one has right angles alone, and one has them with sums that cancel.
                if matches!(block % 4, 0 | 3) && lane % 4 != 0 {
                    drawing.aim_at_right_angles(&cosines, &mut is_settled);
                }
                // One sum alone shows a fault best, and several at once show those of their product.
                let count = if lane % 2 == 0 { targets.len().div_ceil(blocks * LANES / 4) } else { targets.len() };
                for target in turns.by_ref().take(if block % 2 == 1 { count.min(MOST_TARGETS) } else { 0 }) {
                    let cone = cones.of(target, AIMED_STEPS);
                    if cone.frontier.is_empty() {
                        drawing.aim_near(&cone.steps, &mut is_settled);
                    }
                    left = left.saturating_sub(cone.steps.len() * SECANT_STEPS);
                    if left == 0 {
                        break;
                    }
                }
                drawing.copy_to(&mut inputs, lane);
                // The next point starts elsewhere among the targets.
                turns.nth(usize::from(count == targets.len()) * drawing.random.below(MOST_TARGETS));
            }
            inputs
        };
        Points((0..blocks).map(block).collect())
    }

    /// Points at which one thing is special, and all else is not.
    pub fn edges(tape: &Tape, targets: &Targets, blocks: usize) -> Points {
        let (mut drawing, mut cones) = (Drawing::new(tape), Cones::new(tape));
        let mut targets = [&targets.sums[..], &targets.edges].concat();
        drawing.random.shuffle(&mut targets);
        let mut turns = targets.iter().copied().cycle();
        let block = |_| {
            let mut inputs = vec![[0.0; LANES]; tape.inputs.len()];
            for (lane, edge) in EDGES.into_iter().enumerate() {
                let family = drawing.random.pick(&[Family::Ordinary, Family::Wide, Family::Sparse, Family::Sparse]);
                drawing.draw(family);
                match edge {
                    Edge::Root if !targets.is_empty() => {
                        let cone = cones.of(turns.next().expect("it cycles"), AIMED_STEPS);
                        if cone.frontier.is_empty() {
                            drawing.aim_at(&cone.steps);
                        }
                    }
                    Edge::Constant | Edge::Root => {
                        let is_one = tape.constants.is_empty() || drawing.random.percent(50);
                        let size = if is_one { 1.0 } else { drawing.random.pick(&tape.constants) };
                        drawing.set_any(&[size, size, -size]);
                    }
                    Edge::End => drawing.set_any(&[0.0, 0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]),
                    Edge::Zeros => (0..tape.inputs.len().div_ceil(2)).for_each(|_| drawing.set_any(&[0.0])),
                }
                drawing.copy_to(&mut inputs, lane);
            }
            inputs
        };
        Points((0..blocks).map(block).collect())
    }
}

impl<'a> Drawing<'a> {
    fn new(tape: &'a Tape) -> Drawing<'a> {
        let degree = tape.degree();
        let orders = MOST_ORDERS.min(PRODUCT_SHARE * tape.format.orders / degree);
        let moderate_orders =
            if tape.steps.len() <= SHORT_STEPS { MODERATE_ORDERS } else { moderate_orders(tape.format, degree) };
        Drawing { tape, random: Random::new(0), orders, moderate_orders, values: vec![0.0; tape.steps.len()] }
    }

    fn copy_to(&self, inputs: &mut [Lanes], lane: usize) {
        for (input, &value) in inputs.iter_mut().zip(&self.values) {
            input[lane] = value;
        }
    }

    /// Gives some input one of these values, if its range allows that.
    fn set_any(&mut self, values: &[f64]) {
        if self.tape.inputs.is_empty() {
            return;
        }
        let (input, value) = (self.random.below(self.tape.inputs.len()), self.random.pick(values));
        let range = self.tape.inputs[input];
        if range.contains(value) || range == Interval::ALL {
            self.values[input] = value;
        }
    }

    /// How little close numbers differ, relative to their size.
    fn closeness(&mut self) -> f64 {
        let digits = f64::from(self.tape.format.digits);
        self.size(-CLOSE_SHARES.1 * digits, -CLOSE_SHARES.0 * digits)
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random.fraction()
    }

    /// Two to the power of a number between these.
    fn size(&mut self, low: f64, high: f64) -> f64 {
        libm::exp2(self.between(low, high))
    }

    fn draw(&mut self, family: Family) {
        let orders = self.orders;
        let (scale, closeness) = (self.size(-orders, orders), self.closeness());
        let extreme = self.size(-self.tape.format.orders, self.tape.format.orders);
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
                Family::Mixed => {
                    libm::exp2(self.random.pick(&[-1.0, 0.0, 1.0]) * self.moderate_orders * self.between(0.6, 1.0))
                        * ordinary
                }
            };
            let value = if has_signs && self.random.percent(50) { -size } else { size };
            self.values[input] = self.tape.format.round(self.within(range, value));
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

    /// The inputs among the steps of a cone.
    fn inputs_of<'c>(&self, cone: &'c [u32]) -> &'c [u32] {
        &cone[cone.partition_point(|&index| index as usize >= self.tape.inputs.len())..]
    }

    /// Moves an input that no cancelled sum reads, until the cone's first step nearly cancels.
    fn aim_near(&mut self, cone: &[u32], is_settled: &mut [bool]) {
        let inputs = self.inputs_of(cone);
        let free: Vec<u32> = inputs.iter().copied().filter(|&input| !is_settled[input as usize]).collect();
        if free.is_empty() {
            return;
        }
        let input = self.random.pick(&free) as usize;
        let (start, tolerance) = (self.values[input], self.closeness());
        let root = Equation { tape: self.tape, cone, input, values: &mut self.values }.solve(start, tolerance);
        self.values[input] = start;
        let Some(root) = root else { return };
        // At the root itself, a quotient may have no value at all.
        let beside =
            self.tape.format.round(root * (1.0 + if self.random.percent(50) { tolerance } else { -tolerance }));
        self.values[input] = if self.tape.inputs[input].contains(beside) { beside } else { root };
        inputs.iter().for_each(|&input| is_settled[input as usize] = true);
    }

    /// Makes some cosines nearly zero. There `1 - sin(x)**2` has no right digit, and no family comes so near by chance.
    fn aim_at_right_angles(&mut self, cosines: &[Cone], is_settled: &mut [bool]) {
        if cosines.is_empty() {
            return;
        }
        let first = self.random.below(cosines.len());
        for cone in cosines.iter().cycle().skip(first).take(cosines.len().min(MOST_TARGETS)) {
            if !self.random.percent(RIGHT_ANGLES) {
                continue;
            }
            // From a tiny or a huge angle, the secant method finds no root.
            for input in self.inputs_of(&cone.steps).iter().map(|&input| input as usize) {
                if !is_settled[input] {
                    self.make_ordinary(input, false);
                }
            }
            self.aim_near(&cone.steps, is_settled);
        }
    }

    fn make_ordinary(&mut self, input: usize, is_whole: bool) {
        let value = if is_whole { libm::round(self.between(1.0, LARGEST_WHOLE)) } else { self.between(0.5, 1.5) };
        self.values[input] = self.tape.format.round(self.within(self.tape.inputs[input], value));
    }

    /// Moves an input to a root of the cone's first step. Its other inputs become ordinary or whole, or stay as they are.
    fn aim_at(&mut self, cone: &[u32]) {
        let inputs = self.inputs_of(cone);
        if inputs.is_empty() {
            return;
        }
        if self.random.percent(50) {
            let is_whole = self.random.percent(50);
            inputs.iter().for_each(|&input| self.make_ordinary(input as usize, is_whole));
        }
        let input = self.random.pick(inputs) as usize;
        let start = self.values[input];
        let mut equation = Equation { tape: self.tape, cone, input, values: &mut self.values };
        let root = equation.solve(start, ROOT_ROUNDINGS * self.tape.format.unit());
        let root = root.map(|root| equation.polish(root)).filter(|&root| self.tape.inputs[input].contains(root));
        self.values[input] = root.unwrap_or(start);
    }
}
