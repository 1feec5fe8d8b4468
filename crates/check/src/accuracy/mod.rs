//! Measures the rounding errors of two programs in floating point, at the inputs where they are worst.

mod record;

use std::fmt::Write;

use dagopt_core::rounding::{Cone, Cones, Format, LANES, Points, Spread, Sweep, Targets, sum_error};
use dagopt_core::{Error, Message, Op, Platform, Program};

use crate::say;
use record::{Pair, Recording, record};

/// A result is spoilt where its error is more than this many times the bound.
const SPOILT: f64 = 100.0;
/// About how many steps are computed, which decides the number of blocks of points, within these limits.
const STEPS: usize = 400_000;
const FEWEST_BLOCKS: usize = 4;
const MOST_BLOCKS: usize = 64;
/// The cones of all results together have this many steps, and so many more for each step of the code.
const CONE_STEPS: usize = 200_000;
const CONE_STEPS_PER_STEP: usize = 4;
/// How many of its inputs a description of a point lists.
const LISTED_INPUTS: usize = 24;

/// The worst rounding errors that were found.
///
/// Each is a multiple of the first program's own bound for that result at that input. So the first's is about one or
/// less, and the second's is too if it is as accurate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rounding {
    /// The worst error of the first program.
    pub first: f64,
    /// The worst error of the second; infinite if it overflows or gives NaN where the first does not.
    pub second: f64,
    /// Where that is, if it is more than a hundred times the bound.
    pub loss: Option<Loss>,
}

/// An input at which one program is much less accurate than another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    /// The result: a name, an element, or `return`.
    pub subject: String,
    /// The value of each input that the result depends on.
    pub input: Vec<(String, f64)>,
    /// What the less accurate program gives in floating point.
    pub value: f64,
    /// The true value, rounded.
    pub exact: f64,
}

impl Rounding {
    /// The finding in words.
    pub fn finding(&self) -> Message {
        self.loss.as_ref().map_or_else(say::as_accurate, |loss| say::less_accurate(loss.finding()))
    }
}

impl Loss {
    /// The finding in words.
    pub fn finding(&self) -> Message {
        let (Loss { subject, value, exact, .. }, mut input) = (self, String::new());
        // Writing to a string cannot fail.
        self.input.iter().take(LISTED_INPUTS).for_each(|(name, value)| _ = write!(input, " {name}={value:?}"));
        input += if self.input.len() > LISTED_INPUTS { " ..." } else { "" };
        say::loss(subject, *value, *exact, input)
    }
}

/// The error of each step at one point.
fn errors(recording: &Recording, sweep: &Sweep, lane: usize) -> Vec<f64> {
    let (tape, mut errors) = (&recording.tape, Vec::<f64>::with_capacity(recording.tape.steps.len()));
    for (step, value) in tape.steps.iter().zip(sweep.values.iter().map(|values| values[lane])) {
        let error = if step.is_leaf() {
            if step.op == Op::Const { recording.constant_errors[step.operands[0] as usize] } else { 0.0 }
        } else {
            let [a, b] = step.operands.map(|operand| sweep.values[operand as usize][lane]);
            let [da, db] = step.operands.map(|operand| errors[operand as usize]);
            let condition = step.condition as usize;
            // An operation in single precision was done in doubles and then rounded.
            let narrowing = step.apply(a, b, 0.0) - value;
            match step.op {
                Op::Add => narrowing + sum_error(a, b) + da + db,
                Op::Sub => narrowing + sum_error(a, -b) + da - db,
                Op::Mul => libm::fma(a, b, -value) + a * db + b * da + da * db,
                Op::Div => (libm::fma(-value, b, a) + da - value * db) / (b + db),
                Op::Select if sweep.values[condition][lane] == 0.0 => db,
                Op::Select => da,
                // The library's own rounding is not known, and is left out.
                _ => {
                    let shares = step.slopes(a, b, 0.0, value).into_iter().zip([da, db]);
                    narrowing + shares.map(|(slope, error)| if error == 0.0 { 0.0 } else { slope * error }).sum::<f64>()
                }
            }
        };
        errors.push(error);
    }
    errors
}

/// Compares the rounding errors that this program and an equivalent one make on a platform. Unless that is sure to be
/// floating point, a plain `a + b` among other terms is taken for a sum of like signs, and no minimum passes
/// over a NaN.
pub fn rounding(program: &Program, other: &Program, platform: Platform) -> Result<Rounding, Error> {
    let format = Format::of(platform.precision.ty());
    let Pair { recordings: [mut first, mut second], inputs: input_names, outputs } = record([program, other], format)?;
    let is_floating_point = platform.is_floating_point.unwrap_or(program.dialect.is_floating_point);
    if !is_floating_point {
        first.tape.spread_nans();
        second.tape.spread_nans();
    }
    let (tape, mut found) = (&first.tape, Rounding { first: 0.0, second: 0.0, loss: None });
    let blocks = (STEPS / LANES / tape.steps.len().max(1)).clamp(FEWEST_BLOCKS, MOST_BLOCKS);
    let targets = Targets::of(tape, is_floating_point);
    let near = Points::new(tape, &targets.sums, blocks, STEPS / blocks, Spread::Extreme);
    let edges = Points::edges(tape, &targets, blocks);
    let least_unit = format.sizes().start * format.unit();
    let longest = (CONE_STEPS + CONE_STEPS_PER_STEP * tape.steps.len()) / tape.outputs.len().max(1);
    let (mut search, mut sweeps) = (Cones::new(tape), [&first, &second].map(|side| Sweep::new(&side.tape)));
    let cones: Vec<Cone> = tape.outputs.iter().map(|&output| search.of(output, longest.max(1))).collect();
    let mut worst = None;
    for (block, inputs) in near.0.iter().chain(&edges.0).enumerate() {
        let is_edge = block >= near.0.len();
        sweeps[0].finds_exact = is_edge;
        sweeps.iter_mut().for_each(|sweep| sweep.run(inputs));
        let bounds: Vec<_> = cones.iter().map(|cone| sweeps[0].bound(cone)).collect();
        let is_out = sweeps[0].out_of_range();
        for (lane, errors) in (0..LANES).map(|lane| (lane, errors(&first, &sweeps[0], lane))) {
            for (output, (&own, &theirs)) in tape.outputs.iter().zip(&second.tape.outputs).enumerate() {
                let (written, mut error) = (sweeps[0].values[own as usize][lane], errors[own as usize]);
                let (value, bound) = (sweeps[1].values[theirs as usize][lane], format.unit() * bounds[output][lane]);
                if is_out[own as usize][lane] || !(error + bound).is_finite() {
                    // With no bound, all that is asked is that an edge keeps its finite value.
                    if !is_edge || !written.is_finite() || value.is_finite() {
                        continue;
                    }
                    error = 0.0;
                }
                // A cone that is cut short gives too small a bound, so the error itself counts as one too.
                let unit = bound.max(error.abs()).max(format.unit() * written.abs()).max(least_unit);
                let loss = if value.is_finite() { ((value - written) - error).abs() / unit } else { f64::INFINITY };
                found.first = found.first.max(error.abs() / unit);
                if loss > found.second {
                    (found.second, worst) = (loss, Some((output, inputs, lane, value, written + error)));
                }
            }
        }
    }
    if found.second > SPOILT
        && let Some((output, inputs, lane, value, exact)) = worst
    {
        let read = [(tape, tape.outputs[output]), (&second.tape, second.tape.outputs[output])];
        let mut read: Vec<u32> =
            read.into_iter().flat_map(|(tape, step)| Cones::new(tape).of(step, usize::MAX).steps).collect();
        read.retain(|&step| (step as usize) < inputs.len());
        read.sort_unstable();
        read.dedup();
        let input = read.into_iter().map(|step| (input_names[step as usize].clone(), inputs[step as usize][lane]));
        found.loss = Some(Loss { subject: outputs[output].clone(), input: input.collect(), value, exact });
    }
    Ok(found)
}
