//! Finds a small circuit for one part, within a budget of work. `-O2` and `-O3` differ only in the budget.
//!
//! No one method wins everywhere. So many lanes build circuits, and the best third goes on after each round; then
//! the best circuits are annealed, by thirds again.

mod forms;
mod lane;
mod progress;

use lane::{Lane, Method};
pub(super) use progress::Meter;
pub(crate) use progress::Search;

use super::anneal::{Schedule, anneal};
use super::circuit::Circuit;
use super::layers::Relations;
use super::network::Network;
use super::packed::Packed;
use super::parallel;
use super::part::Part;
use crate::counts::Cost;
use crate::number::random::{Random, combine};

/// Less work than this is not worth a thread.
const THREADED_WORK: usize = 60_000;
const HEATS: [(f64, f64); 4] = [(0.0, 0.0), (0.01, 0.001), (0.002, 0.0005), (0.03, 0.002)];

#[derive(Clone)]
pub(super) struct Candidate {
    pub circuit: Circuit,
    cost: Cost,
}

pub(super) struct Task<'a> {
    pub part: &'a Part,
    pub budget: usize,
    pub seed: u64,
    pub jobs: usize,
    pub meter: &'a Meter<'a>,
}

impl Task<'_> {
    /// A circuit that costs less than the part as written, and no more than `known`.
    pub fn improve(&self, known: Option<Candidate>) -> Option<Candidate> {
        let mut pool = Vec::from_iter(known);
        pool.extend(self.judge(self.part.written.clone()));
        if self.budget > 0 && self.meter.goes_on() {
            let (forms, mut work) = forms::forms(&self.part.written, self.budget / 4);
            work += self.construct(&forms, self.budget * 3 / 8, &mut pool);
            pool.sort_by_key(|candidate| candidate.cost);
            let built = pool.first().cloned();
            self.refine(&mut pool, self.budget.saturating_sub(work).max(self.budget / 8));
            // It wins a tie, because its rules tell how it came about.
            pool.splice(..0, built);
        }
        pool.into_iter().min_by_key(|candidate| candidate.cost).filter(|best| best.cost < self.part.cost)
    }

    fn judge(&self, circuit: Circuit) -> Option<Candidate> {
        self.part.admits(&circuit).then(|| Candidate { cost: self.part.cost_of(&circuit), circuit })
    }

    fn anneal(&self, circuit: &Circuit, schedule: Schedule, goes_on: impl Fn(usize) -> bool) -> Option<Candidate> {
        let applies = schedule.sweeps > 0 && !circuit.law.is_bitwise();
        self.judge(applies.then(|| anneal(self.part, circuit, schedule, goes_on))??)
    }

    /// Runs `work` for each of `count` lanes, with random numbers of its own.
    fn in_lanes<T: Send>(&self, round: usize, count: usize, work: impl Fn(usize, &mut Random) -> T + Sync) -> Vec<T> {
        let jobs = if self.budget < THREADED_WORK { 1 } else { self.jobs };
        parallel::map(jobs, count, |lane| {
            work(lane, &mut Random::new(combine(combine(self.seed, round as u64), lane as u64)))
        })
    }

    /// The fewest lanes that run side by side. It grows with the work that there is for each.
    fn width(&self, size: usize) -> usize {
        match self.budget / size {
            ..200 => 1,
            200..20_000 => 2,
            20_000..200_000 => 4,
            _ => 8,
        }
    }

    /// Adds new circuits to the pool. Returns the work that it took.
    fn construct(&self, forms: &[Network], budget: usize, pool: &mut Vec<Candidate>) -> usize {
        let is_worth_packing = |form: &&Network| {
            !form.law.is_bitwise()
                && form.terms() > 4
                && 2 * lane::TERM * form.terms() < self.budget + 8 * self.part.written.size()
        };
        let packings: Vec<Packed> =
            forms.iter().filter(is_worth_packing).filter_map(|form| Packed::new(form, false)).collect();
        let layers = |relations, takes_content| {
            packings.iter().map(move |packed| Lane::of_layers(packed, relations, takes_content))
        };
        let mut lanes: Vec<Lane> = forms.iter().map(Lane::of_pairs).collect();
        lanes.splice(lanes.len().min(1)..lanes.len().min(1), layers(Relations::Shifted, true).take(1));
        lanes.extend(
            layers(Relations::Linear, true)
                .chain(layers(Relations::Shifted, false))
                .chain(layers(Relations::Shifted, true).skip(1)),
        );
        let (mut least_work, assured) = (0, 1 + usize::from(!packings.is_empty()));
        let affordable = lanes.iter().take_while(|lane| {
            least_work += 200 + 2 * lane::TERM * lane.form.terms();
            least_work < budget
        });
        lanes.truncate(affordable.count().max(assured));
        let width = self.width(self.part.written.size());
        let (mut work, mut limit, mut record) = (0, budget, usize::MAX);
        for round in 0.. {
            let least_work: usize = lanes.iter().map(|lane| lane::TERM * lane.form.terms()).sum();
            let slice = (budget / 3).max(least_work);
            if lanes.is_empty() || round > 0 && (work + slice / 2 > limit || !self.meter.goes_on()) {
                break;
            }
            let advanced = self.in_lanes(round, lanes.len(), |index, random| {
                let mut lane = lanes[index].clone();
                (lane.advance(self, slice / lanes.len(), random).max(slice / lanes.len() / 4), lane)
            });
            work += 1 + advanced.iter().map(|advanced| advanced.0).sum::<usize>();
            lanes = advanced.into_iter().map(|advanced| advanced.1).filter(|lane| lane.best.is_some()).collect();
            lanes.iter_mut().for_each(|lane| pool.append(&mut lane.samples));
            lanes.sort_by_key(|lane| lane.best.as_ref().map(|best| best.cost));
            let kept = (lanes.len() / 3).max(width).min(lanes.len());
            pool.extend(lanes.drain(kept..).filter_map(|lane| lane.best));
            // A search for an order that still pays may take some of the annealer's work.
            if let Some(Lane { method: Method::Layers { .. }, best: Some(best), .. }) = lanes.first() {
                limit = if best.cost.operations + best.cost.operations / 100 < record {
                    2 * budget
                } else {
                    limit.min(work.max(budget))
                };
                record = best.cost.operations;
            }
        }
        pool.extend(lanes.into_iter().filter_map(|lane| lane.best));
        work
    }

    /// Anneals the best of a sorted pool.
    fn refine(&self, pool: &mut Vec<Candidate>, budget: usize) {
        let Some(size) = pool.first().filter(|best| !best.circuit.law.is_bitwise()).map(|best| best.circuit.size() + 4)
        else {
            return;
        };
        let (width, bound) = (self.width(size), 2 * pool[0].cost.operations);
        pool.retain(|candidate| candidate.cost.operations <= bound);
        pool.dedup_by(|a, b| a.cost == b.cost);
        pool.truncate((budget / size / 200).clamp(1, 32));
        let rounds = (budget / size / 100).clamp(1, 6);
        for round in (0..rounds).take_while(|_| self.meter.goes_on()) {
            let count = pool.len().max(width);
            let annealed = self.in_lanes(1000 + round, count, |lane, random| {
                let start = &pool[lane % pool.len()];
                let sweeps = budget / rounds / count / (start.circuit.size() + 4);
                let heat = HEATS[if sweeps < 100 { 0 } else { (lane + round) % if sweeps < 1000 { 3 } else { 4 } }];
                self.anneal(&start.circuit, Schedule { sweeps, heat, seed: random.bits() }, |work| {
                    self.meter.spend(work)
                })
            });
            let kept = (pool.len() / 3).max(width / 2).max(1);
            // A circuit that has wandered further wins a tie.
            let best = pool.swap_remove(0);
            *pool = annealed.into_iter().flatten().chain([best]).collect();
            pool.sort_by_key(|candidate| candidate.cost);
            pool.truncate(kept);
        }
    }
}
