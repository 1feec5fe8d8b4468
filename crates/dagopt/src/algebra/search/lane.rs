//! One way of building a part from one of its forms, which gets better the more work it is given.

use super::{Candidate, Task};
use crate::algebra::anneal::Schedule;
use crate::algebra::assemble::assemble;
use crate::algebra::extract::{Greed, UNIT, extract};
use crate::algebra::flatten::{Depth, expand};
use crate::algebra::horner::split_long_sums;
use crate::algebra::layers::{Plan, Relations, Scheme};
use crate::algebra::network::Network;
use crate::algebra::packed::Packed;
use crate::algebra::scale::place_scales;
use crate::number::random::Random;

/// The least work that building takes, for each term.
pub(super) const TERM: usize = 24;
/// The work of one step of extraction, and the steps of layered Horner in one unit of work.
const EXTRACTION_STEP: usize = 3;
const LAYER_STEPS: usize = 3;
/// A new circuit is judged after this many sweeps of annealing.
const JUDGING_SWEEPS: usize = 24;

/// What to try first: the longest sum that is not split by Horner's rule, and the worth of factoring and of sharing.
const RECIPES: [(usize, i32, i32); 4] = [(usize::MAX, 8, 0), (usize::MAX, 4, 32), (2, 8, 0), (usize::MAX, 16, 16)];

#[derive(Clone)]
pub(super) enum Method<'a> {
    /// Greedy extraction, each time with other weights and ties.
    Pairs { tried: usize },
    /// Layered Horner, with a search for its order. `estimate` is that of `plan`, once it has an order.
    Layers { packed: &'a Packed<'a>, plan: Plan, estimate: usize },
}

#[derive(Clone)]
pub(super) struct Lane<'a> {
    pub form: &'a Network,
    pub method: Method<'a>,
    pub best: Option<Candidate>,
    /// One circuit from each of the first recipes. Which of them anneals best shows only later.
    pub samples: Vec<Candidate>,
}

impl<'a> Lane<'a> {
    pub fn of_pairs(form: &'a Network) -> Lane<'a> {
        Lane { form, method: Method::Pairs { tried: 0 }, best: None, samples: Vec::new() }
    }

    pub fn of_layers(packed: &'a Packed<'a>, relations: Relations, takes_content: bool) -> Lane<'a> {
        let plan = Plan { order: Vec::new(), relations, takes_content, tolerance: 10 };
        Lane {
            form: packed.network,
            method: Method::Layers { packed, plan, estimate: usize::MAX },
            best: None,
            samples: Vec::new(),
        }
    }

    /// Works for about `budget`, and at least once. Returns the work that it took.
    pub fn advance(&mut self, task: &Task, budget: usize, random: &mut Random) -> usize {
        let (mut work, mut found) = (0, Vec::new());
        match &mut self.method {
            Method::Pairs { tried } => loop {
                let fixed = RECIPES.get(*tried).map(|&recipe| (recipe, 0));
                let ((longest, factoring, sharing), ties) = fixed.unwrap_or_else(|| {
                    let longest = random.pick(&[2, 6, 24, usize::MAX, usize::MAX, usize::MAX]);
                    (
                        (
                            longest,
                            random.pick(&[1, 2, 4, 8, 12, UNIT]),
                            random.pick(&[0, 0, 4, 8, UNIT, 2 * UNIT, 4 * UNIT]),
                        ),
                        random.bits() >> (random.below(2) * 63),
                    )
                });
                let reach = (task.budget / (6 * EXTRACTION_STEP * self.form.terms().max(1))).clamp(6, 200);
                let (network, steps) = split_long_sums(self.form, longest.min(reach), ties & !1);
                let (candidate, spent) =
                    build(task, &network, Greed { factoring, sharing, reach, ties }, budget, random);
                (*tried, work) = (*tried + 1, work + steps + spent);
                self.samples.extend(candidate.clone().filter(|_| fixed.is_some()));
                found.push(candidate);
                if !task.meter.spend(steps + spent) || work + spent > budget {
                    break;
                }
            },
            Method::Layers { packed, plan, estimate } => {
                let reserve = TERM * (*estimate).min(self.form.terms()) / 2;
                let before = *estimate;
                work = search_order(task, packed, plan, estimate, budget.saturating_sub(reserve), random);
                if *estimate < before {
                    let scheme = Scheme::new(packed, plan);
                    work += scheme.work / LAYER_STEPS;
                    if let Some(network) =
                        scheme.network().and_then(|network| expand(&network, Depth::Private, usize::MAX))
                    {
                        let (candidate, spent) = build(
                            task,
                            &network,
                            Greed { factoring: 8, sharing: 0, reach: 32, ties: 0 },
                            budget,
                            random,
                        );
                        task.meter.spend(spent);
                        work += spent;
                        found.push(candidate);
                    }
                }
            }
        }
        self.best = found.into_iter().flatten().chain(self.best.take()).min_by_key(|candidate| candidate.cost);
        work
    }
}

/// Climbs from the best starting order. Returns the work that it took.
fn search_order(
    task: &Task,
    packed: &Packed,
    plan: &mut Plan,
    estimate: &mut usize,
    budget: usize,
    random: &mut Random,
) -> usize {
    let measure = |plan: &Plan| {
        let scheme = Scheme::new(packed, plan);
        let work = scheme.work / LAYER_STEPS + scheme.size();
        task.meter.spend(work);
        (scheme.cost(), work)
    };
    let (mut work, mut last) = (0, 0);
    if plan.order.is_empty() {
        // Without relations, trying an order is several times as fast.
        let (orders, mut least) = (packed.starting_orders(), usize::MAX);
        work = orders.1;
        for order in orders.0 {
            let plain = Plan { order, relations: Relations::None, ..*plan };
            let (cost, spent) = measure(&plain);
            if cost < least {
                (least, plan.order) = (cost, plain.order);
            }
            (work, last) = (work + spent, 6 * spent);
            if work > budget / 2 {
                break;
            }
        }
        *estimate = usize::MAX - 1;
        if work + 3 * last > budget {
            return work;
        }
        (*estimate, last) = measure(plan);
        work += last;
    }
    while work + 2 * last < budget && plan.order.len() > 1 && task.meter.goes_on() {
        let neighbour = plan.neighbour(random);
        let (cost, spent) = measure(&neighbour);
        if cost <= *estimate {
            (*estimate, *plan) = (cost, neighbour);
        }
        (work, last) = (work + spent, spent);
    }
    work
}

/// Extracts, brackets and briefly anneals. Also returns the work that it took.
fn build(
    task: &Task,
    network: &Network,
    greed: Greed,
    budget: usize,
    random: &mut Random,
) -> (Option<Candidate>, usize) {
    let (mut network, steps) = extract(network, greed);
    place_scales(&mut network);
    let circuit = assemble(&network);
    let sweeps = (budget / 6 / circuit.size()).min(JUDGING_SWEEPS);
    let work = 100 + EXTRACTION_STEP * steps + (6 + sweeps) * circuit.size();
    let annealed = task.anneal(&circuit, Schedule { sweeps, heat: (0.0, 0.0), seed: random.bits() }, |_| true);
    (task.judge(circuit).into_iter().chain(annealed).min_by_key(|candidate| candidate.cost), work)
}
