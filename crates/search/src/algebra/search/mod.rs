//! Finds a small circuit for one part, within a budget of work. `-O2` and `-O3` differ only in the budget.
//!
//! No one method wins everywhere, so they compete by successive halving. Many lanes, each a method on a form, build
//! circuits, and the best third goes on after each round. Then the best circuits are annealed, by thirds again.

mod budget;
mod linear;
mod methods;

pub(crate) use budget::{Meter, Search};
use dagopt_core::{Cost, Random, combine, parallel};

use super::Work;
use super::construct::layers::Relations;
use super::construct::reciprocals::with_reciprocals;
use super::forms::basis::rebased;
use super::forms::forms;
use super::forms::network::Network;
use super::forms::packed::Packed;
use super::forms::parameters::Parameters;
use super::parts::Part;
use super::parts::circuit::Circuit;
use super::stable::{Mending, Probes};
use methods::{Annealing, Extraction, Found, LayeredHorner, Method, SWEEP, Sharing, TERM};

/// Less work than this is not worth a thread.
const THREADED_WORK: Work = 60_000;
/// For a circuit of this size, a thread prepares the tests of accuracy while the forms are made.
const PREPARED_SIZE: usize = 5_000;
/// The eighths of the budget that forms and construction may take, and that annealing gets whatever they took.
const FORM_EIGHTHS: Work = 2;
const CONSTRUCTION_EIGHTHS: Work = 3;
const LEAST_ANNEALING_EIGHTHS: Work = 1;
/// [`Sharing`] gets so many eighths more, if the budget has this much work for each operation.
const SHARING_EIGHTHS: Work = 1;
const SHARING_WORK: Work = 20;
/// One in this many lanes survives a round.
const SURVIVAL: usize = 3;
/// Construction is planned for this many rounds.
const CONSTRUCTION_ROUNDS: Work = 3;
/// From this much work for each operation on, at least so many lanes run side by side. More would starve each other.
const WIDTHS: [(Work, usize); 3] = [(200_000, 8), (20_000, 4), (200, 2)];
/// The work to start a lane. A lane is affordable if that and twice its least work are left.
const LANE: Work = 200;
/// A lane that ends early is still charged one in this many of its share, so that the rounds end.
const LEAST_CHARGE: Work = 4;
/// A form with no more terms than this has no order worth searching for.
const FEW_TERMS: usize = 4;
/// Layered Horner may exceed the budget by this much for each operation, since nothing else does as well on huge sums.
const LAYER_CREDIT: Work = 8;
/// One polynomial is dense if it has so many terms for each atom. Extraction is slow on it, and leaves an operation for
/// each term and one in so many more. So it is tried only if layered Horner does no better than that.
const DENSE_TERMS: usize = 128;
const EXTRACTED_SHARE: usize = 4;
/// A climbing method still pays if a round has saved one in this many operations.
const PAYING_SHARE: usize = 100;
/// Annealing does not make up for a cost of more than this many times the best.
const HOPELESS_RATIO: usize = 2;
/// At most so many circuits are annealed, and only as many as get this many sweeps each.
const MOST_ANNEALED: Work = 32;
const SWEEPS_PER_CIRCUIT: Work = 200;
/// The same for the rounds of annealing.
const MOST_ANNEALING_ROUNDS: Work = 6;
const SWEEPS_PER_ROUND: Work = 100;
/// Its rounds are numbered from here, so that their random numbers are not those of construction.
const FIRST_ANNEALING_ROUND: u64 = 1000;

/// The search begins again from its result, with one in so many of its budget, while it saves one in so many
/// operations and has this much work for each.
const REPEAT_SHARE: Work = 5;
const SHRINKING_SHARE: usize = 4;
const REPEAT_WORK: Work = 200;
/// A larger circuit would only be multiplied out again, or run out of work.
const MOST_REPEATED: usize = 400;
const MOST_REPEATS: u64 = 3;

/// Where divisions cost their time, so many of the best circuits are also tried with reciprocals.
const INVERTED: usize = 4;

/// Outputs are tried in their written form only if that takes at most one in this many of the budget.
const RESTORING_SHARE: Work = 8;

/// A circuit that may stand for the part.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub circuit: Circuit,
    cost: Cost,
}

pub(crate) struct Task<'a> {
    pub part: &'a Part,
    /// What tests accuracy, under stable algebra.
    pub probes: Option<&'a Probes<'a>>,
    pub budget: Work,
    pub seed: u64,
    pub jobs: usize,
    pub meter: &'a Meter<'a>,
    /// Whether the values of each candidate are checked, which only a part that has misled the search needs.
    pub checks_each: bool,
    /// Whether it only factors and shares what was written, which seldom costs accuracy.
    pub is_cautious: bool,
}

struct Lane<'a> {
    method: Box<dyn Method + 'a>,
    best: Option<Candidate>,
}

impl<'a> Lane<'a> {
    fn new(method: impl Method + 'a) -> Lane<'a> {
        Lane { method: Box::new(method), best: None }
    }
}

impl Task<'_> {
    /// A circuit that costs less than the part as written, and no more than `known`.
    pub fn improve(&self, known: Option<Candidate>) -> Option<Candidate> {
        let best = self.search_as_written(known.clone()).and_then(|best| self.search_again(best));
        let best = self.search_rebased(best)?;
        if self.meter.is_cancelled() {
            return None;
        }
        let best = self.restore(best);
        if self.part.is_computed_by(&best.circuit) {
            Some(best)
        } else {
            Task { checks_each: true, ..*self }.search_as_written(known)
        }
    }

    /// A circuit that has shrunk much has other forms than the part had, and they may shrink again.
    fn search_again(&self, mut best: Candidate) -> Option<Candidate> {
        let mut size = self.part.written.size();
        for turn in 1..=MOST_REPEATS {
            let (task, start) = (
                Task { budget: self.budget / REPEAT_SHARE, seed: combine(self.seed, turn), ..*self },
                best.circuit.clone(),
            );
            let smaller = start.operations();
            if !task.affords_repeating(&start) || smaller + size.div_ceil(SHRINKING_SHARE) > size {
                break;
            }
            (best, size) = (task.search(&start, &[], Some(best))?, smaller);
        }
        Some(best)
    }

    fn affords_repeating(&self, circuit: &Circuit) -> bool {
        let operations = circuit.operations();
        operations <= MOST_REPEATED && REPEAT_WORK * operations as Work <= self.budget
    }

    /// Searches again in another basis, if the circuit offers one and terms may cancel.
    fn search_rebased(&self, best: Option<Candidate>) -> Option<Candidate> {
        let old = best.as_ref().map_or(&self.part.written, |best| &best.circuit);
        let start = if self.probes.is_none() && self.affords_repeating(old) { rebased(old) } else { None };
        let Some(mut new) = start.and_then(|start| self.search(&start.circuit, &start.is_sealed, None)) else {
            return best;
        };
        // Outputs that had nothing to gain may have lost their best form on the way.
        for output in 0..old.outputs.len() {
            let mixed = self.price(new.circuit.spliced(old, &old.outputs_sharing_with(output)));
            new = mixed.filter(|mixed| mixed.cost < new.cost).unwrap_or(new);
        }
        best.into_iter().chain([new]).min_by_key(|candidate| candidate.cost)
    }

    fn search_as_written(&self, known: Option<Candidate>) -> Option<Candidate> {
        self.search(&self.part.written, self.probes.map_or(&[], |probes| &probes.care.is_sealed), known)
    }

    /// Searches among the forms of a circuit that computes the part. `is_sealed` marks its sums that stay whole.
    fn search(&self, start: &Circuit, is_sealed: &[bool], known: Option<Candidate>) -> Option<Candidate> {
        let eighths = |count: Work| self.budget * count / 8;
        let mut pool = Vec::from_iter(known);
        pool.extend(self.price(self.part.written.clone()));
        if self.budget > 0 && self.meter.goes_on() {
            let prepare = || self.probes.into_iter().for_each(Probes::prepare);
            let jobs = if self.probes.is_some() && start.size() >= PREPARED_SIZE { self.jobs } else { 1 };
            let (forms, work) = parallel::beside(jobs, prepare, || {
                forms(start, is_sealed, if self.is_cautious { 0 } else { eighths(FORM_EIGHTHS) }, self.meter)
            });
            let work = work as Work + self.construct(&forms, eighths(CONSTRUCTION_EIGHTHS), &mut pool);
            pool.extend(self.share(start, is_sealed, eighths(SHARING_EIGHTHS)));
            pool.sort_by_key(|candidate| candidate.cost);
            if self.part.model.is_time() {
                let written =
                    [&self.part.written].into_iter().chain(pool.iter().take(INVERTED).map(|best| &best.circuit));
                pool.extend(self.judge(written.filter_map(with_reciprocals).collect::<Vec<_>>()));
                pool.sort_by_key(|candidate| candidate.cost);
            }
            let built = pool.first().cloned();
            self.refine(&mut pool, self.budget.saturating_sub(work).max(eighths(LEAST_ANNEALING_EIGHTHS)));
            let best = pool.iter().min_by_key(|candidate| candidate.cost);
            pool.extend(best.and_then(|best| self.shorten_maps(&best.circuit)));
            // It wins a tie, because it is nearer to what was written.
            pool.splice(..0, built);
            if self.part.model.is_time() {
                let reciprocal = self.judge(pool.iter().filter_map(|best| with_reciprocals(&best.circuit)));
                pool.extend(reciprocal);
            }
        }
        pool.into_iter().min_by_key(|candidate| candidate.cost).filter(|best| best.cost < self.part.cost)
    }

    /// Gives each output its written form back if that costs no more, so that none is put at risk for nothing.
    fn restore(&self, mut best: Candidate) -> Candidate {
        let (written, count) = (&self.part.written, self.part.roots.len());
        let is_affordable =
            count as Work * (written.size() + best.circuit.size()) as Work <= self.budget / RESTORING_SHARE;
        if self.probes.is_some() && count > 1 && is_affordable {
            for output in (0..count).take_while(|_| self.meter.goes_on()) {
                let is_chosen: Vec<bool> = (0..count).map(|other| other == output).collect();
                let restored = self.price(best.circuit.spliced(written, &is_chosen));
                best = restored.filter(|restored| restored.cost <= best.cost).unwrap_or(best);
            }
        }
        best
    }

    /// The cheapest of these that may stand for the part, once its spoilt outputs are mended.
    fn judge(&self, circuits: impl IntoIterator<Item = Circuit>) -> Option<Candidate> {
        if self.meter.is_cancelled() {
            return None;
        }
        let mut candidates: Vec<Candidate> = circuits.into_iter().filter_map(|circuit| self.price(circuit)).collect();
        candidates.sort_by_key(|candidate| candidate.cost);
        let Some(probes) = self.probes else { return candidates.into_iter().next() };
        let mut best: Option<Candidate> = None;
        for candidate in candidates {
            if best.as_ref().is_none_or(|best| candidate.cost < best.cost) {
                let mended = match probes.mend(&candidate.circuit) {
                    Mending::Sound => Some(candidate),
                    Mending::Mended(circuit) => self.price(circuit),
                    Mending::Spoilt => None,
                };
                best = best.into_iter().chain(mended).min_by_key(|candidate| candidate.cost);
            }
        }
        best
    }

    fn price(&self, circuit: Circuit) -> Option<Candidate> {
        let is_valid = self.part.admits(&circuit) && (!self.checks_each || self.part.is_computed_by(&circuit));
        is_valid.then(|| Candidate { cost: self.part.cost_of(&circuit), circuit })
    }

    /// Gives each lane `share` of work and random numbers of its own, and notes its best circuit.
    fn advance(&self, lanes: &mut [Lane], round: u64, share: Work) -> Vec<Found> {
        let jobs = if self.budget < THREADED_WORK { 1 } else { self.jobs };
        parallel::map(jobs, lanes.iter_mut().enumerate(), |(index, lane)| {
            let random = &mut Random::new(combine(combine(self.seed, round), index as u64));
            if self.meter.is_cancelled() {
                return Found::default();
            }
            let mut found = lane.method.advance(self, share, random);
            lane.best = found.candidates.drain(..).chain(lane.best.take()).min_by_key(|candidate| candidate.cost);
            found
        })
    }

    /// The fewest lanes that run side by side, for a circuit of `size` operations.
    fn width(&self, size: Work) -> usize {
        WIDTHS.iter().find(|width| self.budget / size >= width.0).map_or(1, |width| width.1)
    }

    /// The lanes that `budget` affords, the most promising first. There is one of each method in any case.
    fn lanes<'a>(forms: &'a [Network], packings: &'a [Packed], budget: Work) -> Vec<Lane<'a>> {
        let layers = |relations, takes_content| {
            packings.iter().map(move |packed| Lane::new(LayeredHorner::new(packed, relations, takes_content)))
        };
        let extractions = || forms.iter().map(|form| Lane::new(Extraction::new(form)));
        let mut lanes: Vec<Lane> = extractions().take(1).chain(layers(Relations::Shifted, true).take(1)).collect();
        let assured = lanes.len();
        lanes.extend(extractions().skip(1).chain(layers(Relations::Linear, true)));
        lanes.extend(layers(Relations::Shifted, false).chain(layers(Relations::Shifted, true).skip(1)));
        let mut least_work = 0;
        let affordable = lanes.iter().take_while(|lane| {
            least_work += LANE + 2 * lane.method.least_work();
            least_work < budget
        });
        lanes.truncate(affordable.count().max(assured));
        lanes
    }

    /// Adds new circuits to the pool. Returns the work that it took.
    fn construct(&self, forms: &[Network], budget: Work, pool: &mut Vec<Candidate>) -> Work {
        let size = self.part.written.size() as Work;
        let is_worth_packing = |form: &&Network| {
            let is_affordable = 2 * TERM * (form.terms() as Work) < self.budget + LAYER_CREDIT * size;
            !form.law.has_one_operator() && form.terms() > FEW_TERMS && is_affordable
        };
        let packings: Vec<Packed> = forms
            .iter()
            .take_while(|_| self.meter.goes_on())
            .filter(is_worth_packing)
            .filter_map(|form| Packed::new(form, false))
            .collect();
        let mut lanes = Task::lanes(forms, &packings, budget);
        let (mut work, mut limit, mut record) = (0, budget, usize::MAX);
        // Only the one lane of each method is afforded.
        if let ([form, ..], [_, _]) = (forms, &lanes[..])
            && !packings.is_empty()
            && form.outputs.len() == 1
            && form.terms() > DENSE_TERMS * form.atoms
        {
            let mut layers = lanes.split_off(1);
            let share = layers[0].method.least_work();
            work += self.advance(&mut layers, 0, share)[0].work;
            let best = layers.pop().and_then(|lane| lane.best);
            let least_extracted = form.terms() + form.terms() / EXTRACTED_SHARE;
            let is_unbeaten = best.as_ref().is_some_and(|best| best.circuit.operations() < least_extracted);
            pool.extend(best);
            if is_unbeaten {
                return self.budget;
            }
        }
        for round in 0.. {
            let slice = (budget / CONSTRUCTION_ROUNDS).max(lanes.iter().map(|lane| lane.method.least_work()).sum());
            if lanes.is_empty() || round > 0 && (work + slice / 2 > limit || !self.meter.goes_on()) {
                break;
            }
            let share = slice / lanes.len() as Work;
            work += 1;
            for mut found in self.advance(&mut lanes, round, share) {
                work += found.work.max(share / LEAST_CHARGE);
                pool.append(&mut found.samples);
            }
            lanes.retain(|lane| lane.best.is_some());
            lanes.sort_by_key(|lane| lane.best.as_ref().map(|best| best.cost));
            let kept = (lanes.len() / SURVIVAL).max(self.width(size)).min(lanes.len());
            pool.extend(lanes.drain(kept..).filter_map(|lane| lane.best));
            // A climb that still pays may take some of the annealer's work.
            if let Some(best) = lanes.first().filter(|lane| lane.method.climbs()).and_then(|lane| lane.best.as_ref()) {
                let pays = best.cost.total + best.cost.total / PAYING_SHARE < record;
                limit = if pays { 2 * budget } else { limit.min(work.max(budget)) };
                record = best.cost.total;
            }
        }
        pool.extend(lanes.into_iter().filter_map(|lane| lane.best));
        work
    }

    /// Runs once beside the lanes, so that it takes none of their work.
    fn share(&self, written: &Circuit, is_sealed: &[bool], budget: Work) -> Option<Candidate> {
        let is_affordable = !written.law.has_one_operator() && SHARING_WORK * written.size() as Work <= self.budget;
        let parameters = (is_affordable && self.meter.goes_on()).then(|| Parameters::of(written, is_sealed))??;
        Sharing(&parameters).advance(self, budget, &mut Random::new(self.seed)).candidates.pop()
    }

    /// Anneals the best of a sorted pool.
    fn refine(&self, pool: &mut Vec<Candidate>, budget: Work) {
        let Some(best) = pool.first().filter(|best| !best.circuit.law.has_one_operator()) else { return };
        let (sweep, bound) = (best.circuit.size() as Work + SWEEP, HOPELESS_RATIO * best.cost.total);
        let (width, sweeps) = (self.width(sweep), budget / sweep);
        pool.retain(|candidate| candidate.cost.total <= bound);
        pool.dedup_by(|a, b| a.cost == b.cost);
        pool.truncate((sweeps / SWEEPS_PER_CIRCUIT).clamp(1, MOST_ANNEALED) as usize);
        let rounds = (sweeps / SWEEPS_PER_ROUND).clamp(1, MOST_ANNEALING_ROUNDS);
        for round in (0..rounds).take_while(|_| self.meter.goes_on()) {
            let count = pool.len().max(width);
            let starts = pool.iter().cycle().take(count).zip(round as usize..);
            let mut lanes: Vec<Lane> =
                starts.map(|(start, turn)| Lane::new(Annealing { start: &start.circuit, turn })).collect();
            self.advance(&mut lanes, FIRST_ANNEALING_ROUND + round, budget / rounds / count as Work);
            let mut annealed: Vec<Candidate> = lanes.into_iter().filter_map(|lane| lane.best).collect();
            let kept = (pool.len() / SURVIVAL).max(width / 2).max(1);
            // It goes last, so that a circuit that has wandered further wins a tie.
            annealed.push(pool.swap_remove(0));
            annealed.sort_by_key(|candidate| candidate.cost);
            annealed.truncate(kept);
            *pool = annealed;
        }
    }
}
