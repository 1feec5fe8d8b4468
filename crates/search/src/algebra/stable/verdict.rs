//! Runs two forms of a block side by side, at hard points and at the edges, and says which results have been spoilt.

use dagopt_core::rounding::{Cone, Cones, LANES, Lanes, Points, Spread, Sweep, Tape, Targets, is_round};
use dagopt_core::{Error, Options, parallel};

use crate::algebra::Work;

/// A result is spoilt where the two forms differ by more than this many times the bound of the written one.
const MOST_LOSS: f64 = 64.0;
/// A round result is no luck if it is this many times its bound. The new form may then differ from it only if it
/// is the more accurate one, as `c + 1` is beside `(b + c) - b + 1`.
const NO_LUCK: f64 = 65_536.0;
/// There is a block of each kind of points for each so much work on a step, within these limits.
const WORK_PER_BLOCK: Work = 5;
const BLOCKS: (Work, Work) = (3, 48);
/// The cones of all results together have at most as many steps as there is work, but each has at least this many.
const LEAST_CONE: Work = 16;
/// The last so many steps of a long cone are looked at first.
const NEAR_STEPS: usize = 2_000;
/// A shorter tape is not worth a thread.
const THREADED_STEPS: usize = 5_000;

/// A result at one point.
struct Outcome {
    written: f64,
    new: f64,
    /// The relative error of one rounding.
    unit: f64,
}

impl Outcome {
    fn is_within(&self, error: f64) -> bool {
        (self.new - self.written).abs() <= MOST_LOSS * error
    }

    /// Nothing is asked where the written form has no value, and most results agree without a bound.
    fn agrees(&self) -> bool {
        self.written.is_nan() || self.written == self.new || self.is_within(self.unit * self.written.abs())
    }

    /// `error` bounds that of the written form, if no value on the way `is_out` of range.
    fn is_spoilt(&self, error: f64, is_edge: bool, is_out: impl FnOnce() -> bool) -> bool {
        let size = self.written.abs();
        // `tan(atan(x))` has no right digit for a huge `x`.
        let is_noise = size > 0.0 && error.is_finite() && error >= size;
        if self.agrees() || is_noise {
            return false;
        }
        // Even with no bound, an edge must keep its finite value.
        if is_edge && self.written.is_finite() && !self.new.is_finite() {
            return true;
        }
        error.is_finite() && !self.is_within(error) && !is_out()
    }

    /// Whether the errors of the written form seem to have cancelled, and the new form differs.
    fn leaves_round_value(&self, error: f64) -> bool {
        is_round(self.written) && self.written.abs() > NO_LUCK * error && !self.agrees()
    }
}

/// What one thread needs in order to run blocks of points.
struct Runner<'a> {
    tapes: &'a [Tape; 2],
    sweeps: [Sweep<'a>; 2],
    search: Cones<'a>,
    new_search: Cones<'a>,
    longest_cone: usize,
    /// That of each result, once it has needed a bound.
    cones: Vec<Option<Cone>>,
    is_spoilt: Vec<bool>,
}

impl<'a> Runner<'a> {
    fn new(tapes: &'a [Tape; 2], longest_cone: usize) -> Runner<'a> {
        let (mut sweeps, results) = (tapes.each_ref().map(Sweep::new), tapes[0].outputs.len());
        sweeps[0].finds_exact = true;
        let cones = (0..results).map(|_| None).collect();
        let [search, new_search] = tapes.each_ref().map(Cones::new);
        Runner { tapes, sweeps, search, new_search, longest_cone, cones, is_spoilt: vec![false; results] }
    }

    fn run(&mut self, inputs: &[Lanes], is_edge: bool) {
        let ([written, new], [old_sweep, new_sweep]) = (self.tapes, &mut self.sweeps);
        old_sweep.run(inputs);
        new_sweep.run(inputs);
        let (unit, mut is_out, mut has_carried) = (written.format.unit(), None, false);
        for (result, (&old_step, &new_step)) in written.outputs.iter().zip(&new.outputs).enumerate() {
            let (old, new) = (old_sweep.values[old_step as usize], new_sweep.values[new_step as usize]);
            let outcome = |lane: usize| Outcome { written: old[lane], new: new[lane], unit };
            if self.is_spoilt[result] || (0..LANES).all(|lane| outcome(lane).agrees()) {
                continue;
            }
            if self.longest_cone > NEAR_STEPS && written.steps.len() > NEAR_STEPS {
                // A part of the bound is enough for most results.
                let part = old_sweep.bound(&self.search.of(old_step, NEAR_STEPS));
                let is_suspect = |lane: usize| {
                    outcome(lane).is_spoilt(unit * part[lane], is_edge, || false)
                        || outcome(lane).leaves_round_value(unit * part[lane])
                };
                if !(0..LANES).any(is_suspect) {
                    continue;
                }
            }
            let cone = self.cones[result].get_or_insert_with(|| self.search.of(old_step, self.longest_cone));
            if !cone.frontier.is_empty() && !has_carried {
                old_sweep.carry();
                has_carried = true;
            }
            let bound = old_sweep.whole_bound(cone);
            self.is_spoilt[result] = (0..LANES).any(|lane| {
                let mut is_out = || is_out.get_or_insert_with(|| old_sweep.out_of_range())[old_step as usize][lane];
                if outcome(lane).leaves_round_value(unit * bound[lane]) && !is_out() {
                    let own_bound = new_sweep.bound(&self.new_search.of(new_step, self.longest_cone));
                    if outcome(lane).is_within(unit * own_bound[lane]) {
                        return true;
                    }
                }
                outcome(lane).is_spoilt(unit * bound[lane], is_edge, is_out)
            });
        }
    }
}

/// The tapes have the same inputs, and their outputs are the results.
pub(super) fn spoilt_results(
    tapes: &[Tape; 2],
    is_floating_point: bool,
    budget: Work,
    options: &Options,
) -> Result<Vec<bool>, Error> {
    let written = &tapes[0];
    let blocks = (budget / written.steps.len().max(1) as Work / WORK_PER_BLOCK).clamp(BLOCKS.0, BLOCKS.1);
    let longest_cone = (budget / written.outputs.len().max(1) as Work).clamp(LEAST_CONE, u32::MAX.into()) as usize;
    let (targets, aiming) = (Targets::of(written, is_floating_point), (budget / blocks).min(u32::MAX.into()) as usize);
    let jobs = if written.steps.len() < THREADED_STEPS { 1 } else { options.jobs };
    let found = parallel::map(jobs, [false, true].into_iter(), |is_edge| {
        let points = if is_edge {
            Points::edges(written, &targets, blocks as usize)
        } else {
            Points::new(written, &targets.sums, blocks as usize, aiming, Spread::Extreme)
        };
        let mut runner = Runner::new(tapes, longest_cone);
        points.0.iter().take_while(|_| !options.is_cancelled()).for_each(|inputs| runner.run(inputs, is_edge));
        runner.is_spoilt
    });
    options.unless_cancelled()?;
    Ok(found[0].iter().zip(&found[1]).map(|(near, at_edge)| near | at_edge).collect())
}
