//! The search methods. Each takes a part, a budget and random numbers, and gives circuits.

use std::convert::identity;

use dagopt_core::Random;

use super::{Candidate, Task};
use crate::algebra::Work;
use crate::algebra::anneal::{Schedule, anneal};
use crate::algebra::construct::assemble::assemble;
use crate::algebra::construct::extract::{UNIT, Weights, extract};
use crate::algebra::construct::horner::split_long_sums;
use crate::algebra::construct::layers::{Plan, Relations, Scheme};
use crate::algebra::construct::scale::place_scales;
use crate::algebra::forms::flatten::{Depth, expand};
use crate::algebra::forms::network::Network;
use crate::algebra::forms::packed::Packed;
use crate::algebra::forms::parameters::Parameters;
use crate::algebra::parts::circuit::Circuit;

/// One way of finding circuits for a part.
pub(super) trait Method: Send {
    /// The least work with which it gives a circuit.
    fn least_work(&self) -> Work;

    /// Works for about `budget`, and at least once. A later call goes on from where this one stopped.
    fn advance(&mut self, task: &Task, budget: Work, random: &mut Random) -> Found;

    /// Whether it climbs from its best result, so that more work keeps paying, or only tries again.
    fn climbs(&self) -> bool;
}

#[derive(Default)]
pub(super) struct Found {
    /// Only the best of these is kept.
    pub candidates: Vec<Candidate>,
    /// Circuits that differ in kind. All are kept, since it shows only later which of them anneals best.
    pub samples: Vec<Candidate>,
    pub work: Work,
}

/// The least work that building a circuit takes, for each term of its form.
pub(super) const TERM: Work = 24;
/// The work of one step of extraction, and the steps of layered Horner in one unit of work.
const EXTRACTION_STEP: Work = 3;
const LAYER_STEPS: Work = 3;
/// The work to build any circuit, and to assemble and judge each of its gates.
const BUILD: Work = 100;
const GATE: Work = 6;
/// A new circuit is judged after this many sweeps of annealing, if they take at most one in so many of the budget.
const JUDGING_SWEEPS: Work = 24;
const JUDGING_SHARE: Work = 6;

/// Greedy Horner and greedy extraction, each time with other weights and ties.
pub(super) struct Extraction<'a> {
    form: &'a Network,
    tried: usize,
}

/// What to try first: the longest sum that is not split by Horner's rule, and the worth of factoring and of sharing.
const RECIPES: [(usize, i32, i32); 4] = [(usize::MAX, 8, 0), (usize::MAX, 4, 32), (2, 8, 0), (usize::MAX, 16, 16)];
/// What later recipes draw these three from.
const LONGEST_SUMS: [usize; 6] = [2, 6, 24, usize::MAX, usize::MAX, usize::MAX];
const FACTORING_WEIGHTS: [i32; 6] = [1, 2, 4, 8, 12, UNIT];
const SHARING_WEIGHTS: [i32; 7] = [0, 0, 4, 8, UNIT, 2 * UNIT, 4 * UNIT];
/// A term is paired with so many others, as far as one extraction then takes one in this many of the budget.
const REACH: (Work, Work) = (6, 200);
const PAIRING_SHARE: Work = 6;

impl<'a> Extraction<'a> {
    pub fn new(form: &'a Network) -> Extraction<'a> {
        Extraction { form, tried: 0 }
    }
}

impl Method for Extraction<'_> {
    fn least_work(&self) -> Work {
        TERM * self.form.terms() as Work
    }

    fn advance(&mut self, task: &Task, budget: Work, random: &mut Random) -> Found {
        let affordable = task.budget / (PAIRING_SHARE * EXTRACTION_STEP * self.form.terms().max(1) as Work);
        let (reach, mut found) = (affordable.clamp(REACH.0, REACH.1) as usize, Found::default());
        loop {
            let fixed = RECIPES.get(self.tried).map(|&recipe| (recipe, 0));
            let ((longest, factoring, sharing), ties) = fixed.unwrap_or_else(|| {
                let recipe =
                    (random.pick(&LONGEST_SUMS), random.pick(&FACTORING_WEIGHTS), random.pick(&SHARING_WEIGHTS));
                // Half of the time, ties go to the oldest or the newest pair.
                (recipe, random.bits() >> (random.below(2) * 63))
            });
            let (network, steps) = split_long_sums(self.form, longest.min(reach), ties & !1, task.meter);
            let (candidate, spent) =
                build(task, &network, Weights { factoring, sharing, reach, ties }, identity, budget, random);
            (self.tried, found.work) = (self.tried + 1, found.work + steps as Work + spent);
            if fixed.is_some() {
                found.samples.extend(candidate.clone());
            }
            found.candidates.extend(candidate);
            if !task.meter.spend(steps as Work + spent) || found.work + spent > budget {
                return found;
            }
        }
    }

    fn climbs(&self) -> bool {
        false
    }
}

/// Extraction that shares pairs of factors first, constants among them. Scaled matrix products gain from it.
pub(super) struct Sharing<'a>(pub &'a Parameters);

const SHARING_FIRST: Weights = Weights { factoring: 0, sharing: 4 * UNIT, reach: 32, ties: 0 };

impl Method for Sharing<'_> {
    fn least_work(&self) -> Work {
        TERM * self.0.network.terms() as Work
    }

    fn advance(&mut self, task: &Task, budget: Work, random: &mut Random) -> Found {
        let (candidate, work) =
            build(task, &self.0.network, SHARING_FIRST, |built| self.0.bind(&built), budget, random);
        task.meter.spend(work);
        Found { candidates: Vec::from_iter(candidate), samples: Vec::new(), work }
    }

    fn climbs(&self) -> bool {
        false
    }
}

/// Layered Horner, with hill climbing on its order of the variables.
pub(super) struct LayeredHorner<'a> {
    packed: &'a Packed<'a>,
    plan: Plan,
    /// That of `plan`, once it has an order.
    estimate: usize,
}

/// The first [`Plan::tolerance`].
const TOLERANCE: usize = 10;
/// Little is left to extract after layered Horner, so one recipe does.
const AFTER_LAYERS: Weights = Weights { factoring: 8, sharing: 0, reach: 32, ties: 0 };
/// About how many times as much work an order takes with relations as without.
const RELATIONS_WORK: Work = 6;

impl<'a> LayeredHorner<'a> {
    pub fn new(packed: &'a Packed<'a>, relations: Relations, takes_content: bool) -> LayeredHorner<'a> {
        let plan = Plan { order: Vec::new(), relations, takes_content, tolerance: TOLERANCE };
        LayeredHorner { packed, plan, estimate: usize::MAX }
    }

    /// Climbs from the best starting order. Returns the work that it took.
    fn search_order(&mut self, task: &Task, budget: Work, random: &mut Random) -> Work {
        let measure = |plan: &Plan| {
            let scheme = Scheme::new(self.packed, plan);
            let work = scheme.work as Work / LAYER_STEPS + scheme.size() as Work;
            task.meter.spend(work);
            (scheme.estimate(task.part.model), work)
        };
        let (mut work, mut last) = (0, 0);
        if self.plan.order.is_empty() {
            let ((orders, steps), mut least) = (self.packed.starting_orders(), usize::MAX);
            work = steps as Work;
            for order in orders {
                let plain = Plan { order, relations: Relations::None, ..self.plan };
                let (estimate, spent) = measure(&plain);
                if estimate < least {
                    (least, self.plan.order) = (estimate, plain.order);
                }
                (work, last) = (work + spent, RELATIONS_WORK * spent);
                if work > budget / 2 || !task.meter.goes_on() {
                    break;
                }
            }
            self.estimate = usize::MAX - 1;
            // Climbing needs work for this order, for a neighbour, and for building the better one.
            if work + 3 * last > budget {
                return work;
            }
            (self.estimate, last) = measure(&self.plan);
            work += last;
        }
        while work + 2 * last < budget && self.plan.order.len() > 1 && task.meter.goes_on() {
            let neighbour = self.plan.neighbour(random);
            let (estimate, spent) = measure(&neighbour);
            if estimate <= self.estimate {
                (self.estimate, self.plan) = (estimate, neighbour);
            }
            (work, last) = (work + spent, spent);
        }
        work
    }
}

impl Method for LayeredHorner<'_> {
    fn least_work(&self) -> Work {
        TERM * self.packed.network.terms() as Work
    }

    fn advance(&mut self, task: &Task, budget: Work, random: &mut Random) -> Found {
        let (before, mut found) = (self.estimate, Found::default());
        let reserve = TERM * before.min(self.packed.network.terms()) as Work / 2;
        found.work = self.search_order(task, budget.saturating_sub(reserve), random);
        if self.estimate < before && !task.meter.is_cancelled() {
            let scheme = Scheme::new(self.packed, &self.plan);
            found.work += scheme.work as Work / LAYER_STEPS;
            if let Some(network) = scheme.network().and_then(|network| expand(&network, Depth::Private, usize::MAX)) {
                let (candidate, spent) = build(task, &network, AFTER_LAYERS, identity, budget, random);
                task.meter.spend(spent);
                found.work += spent;
                found.candidates.extend(candidate);
            }
        }
        found
    }

    fn climbs(&self) -> bool {
        true
    }
}

/// Simulated annealing of a circuit that another method has built.
pub(super) struct Annealing<'a> {
    pub start: &'a Circuit,
    /// Lanes that run side by side take different heats in turn.
    pub turn: usize,
}

/// Each [`Schedule::heat`], and how many sweeps a circuit needs to recover from it.
const HEATS: [((f64, f64), Work); 4] =
    [((0.0, 0.0), 0), ((0.01, 0.001), 100), ((0.002, 0.0005), 100), ((0.03, 0.002), 1000)];
/// The work of a sweep beyond that of its moves.
pub(super) const SWEEP: Work = 4;

impl Method for Annealing<'_> {
    fn least_work(&self) -> Work {
        self.start.size() as Work + SWEEP
    }

    fn advance(&mut self, task: &Task, budget: Work, random: &mut Random) -> Found {
        let sweeps = budget / self.least_work();
        let heat = HEATS[self.turn % HEATS.iter().filter(|heat| heat.1 <= sweeps).count()].0;
        let schedule = Schedule { sweeps: sweeps as usize, heat, seed: random.bits() };
        let candidate = task.judge(annealed(task, self.start, schedule, |moves| task.meter.spend(moves as Work)));
        Found { candidates: Vec::from_iter(candidate), samples: Vec::new(), work: budget }
    }

    fn climbs(&self) -> bool {
        true
    }
}

fn annealed(task: &Task, circuit: &Circuit, schedule: Schedule, goes_on: impl Fn(usize) -> bool) -> Option<Circuit> {
    let applies = schedule.sweeps > 0 && !task.is_cautious && !circuit.law.has_one_operator();
    applies.then(|| anneal(task.part, task.probes.map(|probes| probes.care), circuit, schedule, goes_on))?
}

/// Extracts, brackets, binds any parameters, and briefly anneals. Also returns the work that it took.
fn build(
    task: &Task,
    network: &Network,
    weights: Weights,
    bind: impl Fn(Circuit) -> Circuit,
    budget: Work,
    random: &mut Random,
) -> (Option<Candidate>, Work) {
    let (mut network, steps) = extract(network, weights, task.meter);
    if task.meter.is_cancelled() {
        return (None, budget);
    }
    place_scales(&mut network);
    let circuit = bind(assemble(&network));
    let sweeps = (budget / JUDGING_SHARE / circuit.size() as Work).min(JUDGING_SWEEPS);
    let work = BUILD + EXTRACTION_STEP * steps as Work + (GATE + sweeps) * circuit.size() as Work;
    let schedule = Schedule { sweeps: sweeps as usize, heat: (0.0, 0.0), seed: random.bits() };
    let annealed = annealed(task, &circuit, schedule, |_| !task.meter.is_cancelled());
    (task.judge([circuit].into_iter().chain(annealed)), work)
}
