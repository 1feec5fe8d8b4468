//! Tests a circuit's rounding errors at hard points, and mends the outputs that it spoils.

use std::sync::OnceLock;

use dagopt_core::rounding::{Cone, Cones, LANES, Lanes, Points, Spread, Sweep, Tape, moderate_orders};
use dagopt_core::{Op, Rational};
use rustc_hash::FxHashSet;

use super::Care;
use crate::algebra::Work;
use crate::algebra::parts::Part;
use crate::algebra::parts::circuit::{Circuit, Kind, Wire};
use crate::algebra::search::Meter;

/// An output is spoilt where its typical error is more than this many times the bound for the written code.
const MOST_LOSS: f64 = 12.0;
/// There is a block of points for each so much work on an operation, within these limits.
const WORK_PER_BLOCK: Work = 16;
const BLOCKS: (Work, Work) = (4, 48);
/// A part of this size is too large for the caches, and may have half as few.
const HUGE_SIZE: usize = 30_000;
/// The cones of all outputs together have at most as many steps as there is work, but each has at least this many.
const LEAST_CONE: usize = 16;
/// One in this many of the work goes into aiming the points.
const AIMING_SHARE: Work = 2;

pub(crate) struct Probes<'a> {
    part: &'a Part,
    pub care: &'a Care,
    budget: Work,
    meter: &'a Meter<'a>,
    /// Both versions round these alike, so that their rounding does not count.
    written_constants: FxHashSet<&'a Rational>,
    /// The highest power of the atoms in the written circuit.
    degree: OnceLock<f64>,
    /// Made when the first circuit is tested, since many parts have none worth testing.
    reference: OnceLock<Reference>,
}

pub(crate) enum Mending {
    Sound,
    /// The circuit with each output that it spoils computed as it was written.
    Mended(Circuit),
    /// It spoils every output.
    Spoilt,
}

struct Reference {
    points: Points,
    /// For each block of points and each output, the written code's value, or its negation, and bound. The bound is infinite where nothing is asked.
    bounds: Vec<Vec<(Lanes, Lanes)>>,
}

impl<'a> Probes<'a> {
    pub fn new(part: &'a Part, care: &'a Care, budget: Work, meter: &'a Meter) -> Probes<'a> {
        let written_constants = part.written.constants().iter().collect();
        Probes { part, care, budget, meter, written_constants, degree: OnceLock::new(), reference: OnceLock::new() }
    }

    /// The circuit in floating point, with a step for each gate. A step may hold its gate's negation.
    fn tape(&self, circuit: &Circuit) -> Tape {
        let (mut tape, mut steps) = (Tape::new(self.care.format), Vec::with_capacity(circuit.gates.len()));
        for (index, gate) in circuit.gates.iter().enumerate() {
            let operands = || [gate.a, gate.b].map(|operand| operand.through(&steps));
            let (step, is_negated) = match (gate.kind, circuit.magnitude(Wire::to(index))) {
                (_, Some(constant)) => {
                    let is_rounded = !constant.fits(tape.format.ty) && !self.written_constants.contains(constant);
                    (tape.constant(constant.to_f64(), is_rounded), false)
                }
                (Kind::Atom, _) => (tape.input(self.care.atoms[index].range, self.care.atoms[index].is_rounded), false),
                (kind, _) => {
                    let [a, b] = operands();
                    let (op, is_negated) = match (kind, a.is_negated() != b.is_negated()) {
                        (Kind::Add, signs_differ) => (if signs_differ { Op::Sub } else { Op::Add }, a.is_negated()),
                        (_, signs_differ) => (if kind == Kind::Mul { Op::Mul } else { Op::Div }, signs_differ),
                    };
                    (tape.push(op, &[a.index() as u32, b.index() as u32]), is_negated)
                }
            };
            steps.push(Wire::to(step as usize).negated_if(is_negated));
        }
        tape.outputs = circuit.outputs.iter().map(|output| output.index() as u32).collect();
        tape
    }

    fn longest_cone(&self) -> usize {
        (self.budget / self.part.roots.len() as Work).min(u32::MAX.into()).max(LEAST_CONE as Work) as usize
    }

    /// Makes now what the first test would have to.
    pub fn prepare(&self) {
        self.reference.get_or_init(|| self.reference());
    }

    fn reference(&self) -> Reference {
        let tape = self.tape(&self.part.written);
        self.degree.get_or_init(|| tape.degree());
        let size = self.part.written.size();
        let fewest = if size < HUGE_SIZE { BLOCKS.0 } else { BLOCKS.0 / 2 };
        let blocks = (self.budget / size as Work / WORK_PER_BLOCK).clamp(fewest, BLOCKS.1);
        let aiming = (self.budget / AIMING_SHARE / blocks).min(u32::MAX.into()) as usize;
        let targets: Vec<u32> = self.care.brackets.iter().map(|bracket| bracket.index() as u32).collect();
        let points = Points::new(&tape, &targets, blocks as usize, aiming, Spread::Moderate);
        let (mut cones, mut sweep) = (Cones::new(&tape), Sweep::new(&tape));
        let cones: Vec<Cone> = tape.outputs.iter().map(|&output| cones.of(output, self.longest_cone())).collect();
        let bounds_at = |inputs: &Vec<Lanes>| {
            sweep.run(inputs);
            let is_out = sweep.out_of_range();
            let asked = |cone: &Cone| {
                let (step, bound) = (cone.steps[0] as usize, sweep.bound(cone));
                let is_asked = |lane: usize| bound[lane].is_normal() && !is_out[step][lane];
                (
                    sweep.values[step],
                    std::array::from_fn(|lane| if is_asked(lane) { bound[lane] } else { f64::INFINITY }),
                )
            };
            cones.iter().map(asked).collect()
        };
        Reference {
            bounds: points.0.iter().take_while(|_| !self.meter.is_cancelled()).map(bounds_at).collect(),
            points,
        }
    }

    /// Whether each output comes nearer to overflow or underflow than it was written.
    pub fn outputs_out_of_range(&self, circuit: &Circuit) -> Vec<bool> {
        let (care, written) = (self.care, &self.part.written);
        let degree = *self.degree.get_or_init(|| self.tape(written).degree());
        let mut is_out = care.outputs_out_of_range(written, circuit, moderate_orders(care.format, degree));
        let reaches = care.reaches(circuit);
        for (index, output) in circuit.outputs.iter().enumerate() {
            is_out[index] |= !reaches[output.index()].is_within(care.limits[index]);
        }
        is_out
    }

    /// Whether each output is out of range, or is less accurate somewhere than it was written.
    fn spoilt_outputs(&self, circuit: &Circuit) -> Vec<bool> {
        let (reference, tape) = (self.reference.get_or_init(|| self.reference()), self.tape(circuit));
        let mut is_spoilt = self.outputs_out_of_range(circuit);
        let (mut search, mut sweep) = (Cones::new(&tape), Sweep::new(&tape));
        let mut cones: Vec<Option<Cone>> = tape.outputs.iter().map(|_| None).collect();
        for (inputs, bounds) in reference.points.0.iter().zip(&reference.bounds) {
            if !is_spoilt.contains(&false) || self.meter.is_cancelled() {
                break;
            }
            sweep.run(inputs);
            sweep.carry();
            for (output, (written, bound)) in bounds.iter().enumerate() {
                let is_small = |loss: &dyn Fn(usize) -> f64| {
                    (0..LANES).all(|lane| loss(lane) <= MOST_LOSS || bound[lane].is_infinite())
                };
                let (step, carried) = (tape.outputs[output], sweep.carried[tape.outputs[output] as usize]);
                if !is_spoilt[output] && !is_small(&|lane| carried[lane] / bound[lane]) {
                    let cone = cones[output].get_or_insert_with(|| search.of(step, self.longest_cone()));
                    let losses = sweep.typical_error(cone, bound);
                    // A slope can overflow where no value does. Then only the error that was really made counts.
                    let made = |lane: usize| {
                        (sweep.values[step as usize][lane].abs() - written[lane].abs()).abs()
                            / tape.format.unit()
                            / bound[lane]
                    };
                    is_spoilt[output] =
                        !is_small(&|lane| if losses[lane].is_finite() { losses[lane] } else { made(lane) });
                }
            }
        }
        is_spoilt
    }

    pub fn mend(&self, circuit: &Circuit) -> Mending {
        let is_spoilt = self.spoilt_outputs(circuit);
        match (is_spoilt.contains(&true), is_spoilt.contains(&false)) {
            (false, _) => Mending::Sound,
            (true, true) => Mending::Mended(circuit.spliced(&self.part.written, &is_spoilt)),
            (true, false) => Mending::Spoilt,
        }
    }
}
