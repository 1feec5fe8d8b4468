//! Runs two forms of a block side by side, at hard points and at the edges, and says which results have been spoilt.

use dagopt_core::rounding::{Cone, Cones, LANES, Points, Spread, Sweep, Tape, Targets, is_round};

use crate::algebra::Work;

/// A result is spoilt where the two forms differ by more than this many times the bound of the written one.
const MOST_LOSS: f64 = 64.0;
/// A round result is no luck if it is this many times its bound. Then its errors have cancelled, and none is allowed.
const NO_LUCK: f64 = 65_536.0;
/// There is a block of each kind of points for each so much work on a step, within these limits.
const WORK_PER_BLOCK: Work = 16;
const BLOCKS: (Work, Work) = (3, 48);
/// The cones of all results together have at most as many steps as there is work, but each has at least this many.
const LEAST_CONE: Work = 16;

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
    fn is_spoilt(&self, error: f64, is_out: bool, is_edge: bool) -> bool {
        let size = self.written.abs();
        // `tan(atan(x))` has no right digit for a huge `x`.
        let is_noise = size > 0.0 && error.is_finite() && error >= size;
        if self.agrees() || is_noise {
            return false;
        }
        if is_out || !error.is_finite() {
            // All that is asked is that an edge keeps its finite value.
            return is_edge && self.written.is_finite() && !self.new.is_finite();
        }
        !self.is_within(error) || is_round(self.written) && size > NO_LUCK * error
    }
}

/// The tapes have the same inputs, and their outputs are the results.
pub(super) fn spoilt_results([written, new]: &[Tape; 2], is_floating_point: bool, budget: Work) -> Vec<bool> {
    let blocks = (budget / written.steps.len().max(1) as Work / WORK_PER_BLOCK).clamp(BLOCKS.0, BLOCKS.1);
    let longest_cone = (budget / written.outputs.len().max(1) as Work).clamp(LEAST_CONE, u32::MAX.into()) as usize;
    let (targets, aiming) = (Targets::of(written, is_floating_point), (budget / blocks).min(u32::MAX.into()) as usize);
    let near = Points::new(written, &targets.sums, blocks as usize, aiming, Spread::Extreme);
    let edges = Points::edges(written, &targets, blocks as usize);
    let (mut old_sweep, mut new_sweep, mut search) = (Sweep::new(written), Sweep::new(new), Cones::new(written));
    old_sweep.finds_exact = true;
    let mut cones: Vec<Option<Cone>> = written.outputs.iter().map(|_| None).collect();
    let (mut is_spoilt, unit) = (vec![false; written.outputs.len()], written.format.unit());
    for (block, inputs) in near.0.iter().chain(&edges.0).enumerate() {
        old_sweep.run(inputs);
        new_sweep.run(inputs);
        let (is_edge, mut is_out, mut has_carried) = (block >= near.0.len(), None, false);
        for (result, (&old_step, &new_step)) in written.outputs.iter().zip(&new.outputs).enumerate() {
            let (old, new) = (old_sweep.values[old_step as usize], new_sweep.values[new_step as usize]);
            let outcome = |lane: usize| Outcome { written: old[lane], new: new[lane], unit };
            if is_spoilt[result] || (0..LANES).all(|lane| outcome(lane).agrees()) {
                continue;
            }
            let cone = cones[result].get_or_insert_with(|| search.of(old_step, longest_cone));
            if !cone.frontier.is_empty() && !has_carried {
                old_sweep.carry();
                has_carried = true;
            }
            let bound = old_sweep.whole_bound(cone);
            let is_out = is_out.get_or_insert_with(|| old_sweep.out_of_range())[old_step as usize];
            is_spoilt[result] = (0..LANES).any(|lane| outcome(lane).is_spoilt(unit * bound[lane], is_out[lane], is_edge));
            if is_spoilt[result] && std::env::var("GATE").is_ok() { let lane = (0..LANES).find(|&lane| outcome(lane).is_spoilt(unit * bound[lane], is_out[lane], is_edge)).unwrap(); eprintln!("GATE edge={is_edge} block {block} lane {lane} result {result} {:e} {:e} {:e} {:?}", old[lane], new[lane], bound[lane]*unit, inputs.iter().take(12).map(|x| x[lane]).collect::<Vec<_>>()); }
        }
    }
    is_spoilt
}
