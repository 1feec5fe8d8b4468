//! Greedy extraction: again and again, names the pair of terms or of factors that saves the most.
//!
//! Two terms give the sum that is left once their common factor is out, so sharing and factoring compete on one
//! measure of gain. Gains in the queue may be too high, and are counted again when their turn comes.

use std::collections::BinaryHeap;

use dagopt_core::{combine, modular};
use rustc_hash::FxHashMap;

use super::gray_order::GrayOrder;
use crate::algebra::forms::network::{Factor, Monomial, Network, Term, take_content};
use crate::algebra::parts::circuit::Law;
use crate::algebra::search::Meter;

/// What an addition is worth.
pub(crate) const UNIT: i32 = 16;
/// How many of the other factors of its term a factor is paired with, which keeps long products near-linear.
const PAIRED_FACTORS: usize = 12;
/// Addition chains make higher powers cheap, so a term's degree and a shared pair's power count only this far.
const COUNTED_DEGREE: usize = 64;
const COUNTED_POWER: u32 = 8;
/// Two coefficients longer than this have no useful common divisor, so one of them is taken out whole.
const SHORT_BITS: usize = 16;
const MOST_EXPONENT_RATIO: u32 = 16;
/// So many steps pass between two looks at whether the search goes on.
const UNWATCHED_WORK: usize = 1 << 15;
const NONE: u32 = u32::MAX;

/// What extraction takes each saving to be worth. These are guesses, which restarts vary; the cost model judges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weights {
    /// What a multiplication that factoring saves is worth. It may have been shared anyway.
    pub factoring: i32,
    /// What a multiplication that a shared pair of factors saves is worth; zero leaves those to the end.
    pub sharing: i32,
    /// How many other terms of its sum a term is paired with.
    pub reach: usize,
    /// Breaks ties: zero for the oldest, one for the newest, and otherwise a seed.
    pub ties: u64,
}

struct Slot {
    term: Term,
    /// `NONE` for an output.
    sum: u32,
    is_live: bool,
    /// The last recount in which an occurrence claimed it.
    claimed: u32,
    hash: u64,
    /// The coefficient, and its inverse, modulo the prime.
    residues: [u64; 2],
}

/// Two terms of one sum, or twice a term that has a pair of factors.
#[derive(Clone, Copy)]
struct Occurrence {
    slots: [u32; 2],
    gain: i32,
    next: u32,
}

struct Candidate {
    /// `None` for a pair of terms.
    factors: Option<[Factor; 2]>,
    first: u32,
    price: i32,
    /// At least what it gains.
    gain: i32,
    /// The gain under which it stands in the queue.
    queued: i32,
    tie: u32,
}

struct Extraction<'a> {
    meter: &'a Meter<'a>,
    network: Network,
    weights: Weights,
    slots: Vec<Slot>,
    members: Vec<Vec<u32>>,
    /// The symbols that stand in one term only. No pair with one of them can occur twice.
    is_lonely: Vec<bool>,
    occurrences: Vec<Occurrence>,
    candidates: Vec<Candidate>,
    places: FxHashMap<u64, u32>,
    risen: Vec<u32>,
    queue: BinaryHeap<(i32, u32, u32)>,
    recounts: u32,
    work: usize,
    /// The work at which the meter is next asked; `None` once it has said to stop.
    next_look: Option<usize>,
}

/// Returns the new network, whose sums are in no order, and the work that it took.
pub(crate) fn extract(old: &Network, weights: Weights, meter: &Meter) -> (Network, usize) {
    let order = old.order();
    let mut holders = vec![0u32; old.symbols()];
    let terms = order.iter().flat_map(|&place| &old.sums[place]).chain(&old.outputs);
    terms.flat_map(|term| &term.monomial.0).for_each(|power| holders[power.0.symbol()] += power.1.min(2));
    let mut extraction = Extraction {
        is_lonely: holders.into_iter().map(|count| count == 1).collect(),
        network: old.emptied(),
        weights,
        slots: Vec::new(),
        members: vec![Vec::new(); old.sums.len()],
        occurrences: Vec::new(),
        candidates: Vec::new(),
        places: FxHashMap::default(),
        risen: Vec::new(),
        queue: BinaryHeap::new(),
        recounts: 0,
        work: 0,
        next_look: Some(UNWATCHED_WORK),
        meter,
    };
    let outputs: Vec<u32> = old.outputs.iter().map(|output| extraction.add(NONE, output.clone())).collect();
    let gray_order = GrayOrder::new(old, &order);
    for place in order {
        for term in gray_order.arrange(&old.sums[place]) {
            extraction.add(place as u32, term.clone());
        }
    }
    extraction.run();
    if weights.sharing == 0 {
        (extraction.weights.sharing, extraction.weights.reach) = (UNIT, 0);
        (0..extraction.slots.len() as u32).for_each(|slot| extraction.offer_factors(slot));
        extraction.run();
    }
    let Extraction { mut network, slots, members, work, .. } = extraction;
    let live = |slots_of: &Vec<u32>| {
        let mut sum: Vec<Term> = slots_of
            .iter()
            .map(|&slot| &slots[slot as usize])
            .filter(|slot| slot.is_live)
            .map(|slot| slot.term.clone())
            .collect();
        sum.sort_by(|a, b| a.monomial.cmp(&b.monomial));
        sum
    };
    network.sums = members.iter().map(live).collect();
    network.outputs = outputs.into_iter().map(|slot| slots[slot as usize].term.clone()).collect();
    (network, work)
}

/// Whether two factors with these exponents are worth pairing. Each pair takes the smaller exponent from the larger,
/// so `a**1000 * b` would take a thousand steps to become what an addition chain gives in ten.
fn are_close(m: u32, n: u32) -> bool {
    m.max(n) / m.min(n).max(1) <= MOST_EXPONENT_RATIO
}

/// The multiplications in a term.
fn multiplications(is_unit: bool, degree: usize) -> i32 {
    (degree.min(COUNTED_DEGREE) as i32 - i32::from(is_unit)).max(0)
}

impl Extraction<'_> {
    /// Whether the search has been stopped. From then on nothing is paired or named, which leaves a valid network.
    fn is_stopped(&mut self) -> bool {
        if self.next_look.is_some_and(|work| self.work >= work) {
            self.next_look = self.meter.goes_on().then_some(self.work + UNWATCHED_WORK);
        }
        self.next_look.is_none()
    }

    fn add(&mut self, sum: u32, term: Term) -> u32 {
        let hash = term.monomial.0.iter().fold(0u64, |hash, &(factor, exponent)| {
            hash.wrapping_add(combine(0, factor.0.into()).wrapping_mul(exponent.into()))
        });
        let residue = modular::of(&term.coefficient);
        let slot = self.slots.len() as u32;
        self.slots.push(Slot {
            term,
            sum,
            is_live: true,
            claimed: 0,
            hash,
            residues: [residue, modular::inverse(residue)],
        });
        let is_stopped = self.is_stopped();
        self.offer_factors(slot);
        if sum != NONE {
            let mut members = std::mem::take(&mut self.members[sum as usize]);
            let mut kept = members.len();
            let mut at = members.len();
            let term = &self.slots[slot as usize].term;
            let is_apart = term.coefficient.is_unit()
                && term.monomial.degree() > 0
                && term.monomial.0.iter().all(|power| self.is_lonely(power.0));
            while !is_apart && !is_stopped && at > 0 && members.len() - kept < self.weights.reach {
                at -= 1;
                if self.slots[members[at] as usize].is_live {
                    self.offer_terms(members[at], slot);
                    kept -= 1;
                    members[kept] = members[at];
                }
            }
            members.drain(at..kept);
            members.push(slot);
            self.members[sum as usize] = members;
        }
        slot
    }

    fn is_lonely(&self, factor: Factor) -> bool {
        self.is_lonely.get(factor.symbol()) == Some(&true)
    }

    fn offer_factors(&mut self, slot: u32) {
        if self.weights.sharing == 0 || self.is_stopped() || !self.slots[slot as usize].is_live {
            return;
        }
        let mut powers = self.slots[slot as usize].term.monomial.0.clone();
        powers.retain(|power| !self.is_lonely(power.0));
        for (place, &(a, m)) in powers.iter().enumerate() {
            for &(b, n) in &powers[place..(place + PAIRED_FACTORS).min(powers.len())] {
                // Powers of one base are left to the addition chains.
                if a != b && are_close(m, n) {
                    let key = combine(1, u64::from(a.0) << 32 | u64::from(b.0));
                    let times = if m == n { 1 + m.min(COUNTED_POWER).ilog2() as i32 } else { 1 };
                    self.offer(key, Some([a, b]), [slot; 2], times * self.weights.sharing, self.weights.sharing);
                }
            }
        }
    }

    fn offer_terms(&mut self, first: u32, second: u32) {
        let (a, b) = (&self.slots[first as usize], &self.slots[second as usize]);
        let (a, b) = if (a.hash.wrapping_sub(b.hash) as i64) < 0 { (b, a) } else { (a, b) };
        let key = combine(a.hash.wrapping_sub(b.hash), modular::mul(a.residues[0], b.residues[1]));
        let (a, b) = (&a.term, &b.term);
        let common: usize = a.monomial.shared(&b.monomial).map(|power| power.1 as usize).sum();
        let (degrees, units) =
            ([a, b].map(|term| term.monomial.degree()), [a, b].map(|term| term.coefficient.is_unit()));
        let (outside, inside) = match units {
            [false, false] => {
                let content = a.coefficient.gcd(&b.coefficient);
                (content.is_one(), [a, b].map(|term| term.coefficient.abs() == content))
            }
            _ => (true, units),
        };
        let before = multiplications(units[0], degrees[0]) + multiplications(units[1], degrees[1]);
        let price = multiplications(inside[0], degrees[0] - common) + multiplications(inside[1], degrees[1] - common);
        let gain = UNIT + self.weights.factoring * (before - multiplications(outside, common + 1));
        self.offer(key, None, [first, second], gain, UNIT + self.weights.factoring * price);
    }

    fn offer(&mut self, key: u64, factors: Option<[Factor; 2]>, slots: [u32; 2], gain: i32, price: i32) {
        self.work += 1;
        let place = *self.places.entry(key).or_insert(self.candidates.len() as u32);
        if place as usize == self.candidates.len() {
            let tie = match self.weights.ties {
                0 => !place,
                1 => place,
                seed => combine(seed, key) as u32,
            };
            self.candidates.push(Candidate { factors, first: NONE, price, gain: -price, queued: 0, tie });
        }
        let candidate = &mut self.candidates[place as usize];
        self.occurrences.push(Occurrence { slots, gain, next: candidate.first });
        candidate.first = self.occurrences.len() as u32 - 1;
        if candidate.gain <= candidate.queued && candidate.gain + gain > candidate.queued {
            self.risen.push(place);
        }
        candidate.gain += gain;
    }

    /// Drops the occurrences that are gone, and returns the gain of those that do not overlap.
    fn recount(&mut self, place: u32, chosen: &mut Vec<[u32; 2]>) -> i32 {
        self.recounts += 1;
        chosen.clear();
        let candidate = &mut self.candidates[place as usize];
        let (mut at, mut gain) = (std::mem::replace(&mut candidate.first, NONE), -candidate.price);
        while let Some(occurrence) = self.occurrences.get_mut(at as usize) {
            self.work += 1;
            let (this, slots) =
                (std::mem::replace(&mut at, occurrence.next), occurrence.slots.map(|slot| &self.slots[slot as usize]));
            let has_factors =
                |factors: [Factor; 2]| factors.iter().all(|&factor| slots[0].term.monomial.exponent(factor) > 0);
            if slots[0].is_live && slots[1].is_live && candidate.factors.is_none_or(has_factors) {
                occurrence.next = std::mem::replace(&mut candidate.first, this);
                if slots.iter().all(|slot| slot.claimed != self.recounts) {
                    occurrence.slots.iter().for_each(|&slot| self.slots[slot as usize].claimed = self.recounts);
                    gain += occurrence.gain;
                    chosen.push(occurrence.slots);
                }
            }
        }
        candidate.gain = gain;
        gain
    }

    fn run(&mut self) {
        let mut chosen = Vec::new();
        while !self.is_stopped() {
            for place in self.risen.drain(..) {
                let candidate = &mut self.candidates[place as usize];
                candidate.queued = candidate.gain;
                self.queue.push((candidate.gain, candidate.tie, place));
            }
            let Some((queued, _, place)) = self.queue.pop() else { return };
            if queued != self.candidates[place as usize].queued {
                continue;
            }
            let gain = self.recount(place, &mut chosen);
            let candidate = &mut self.candidates[place as usize];
            candidate.queued = 0;
            if gain < queued {
                self.risen.extend((gain > 0).then_some(place));
                continue;
            }
            candidate.gain = -candidate.price;
            match candidate.factors {
                Some(factors) => self.name_factors(factors, &chosen),
                None => self.name_terms(&chosen),
            }
        }
    }

    fn new_sum(&mut self, terms: impl IntoIterator<Item = Term>) -> Factor {
        self.members.push(Vec::new());
        for term in terms {
            self.add(self.members.len() as u32 - 1, term);
        }
        Factor::of(self.network.atoms + self.members.len() - 1)
    }

    fn name_factors(&mut self, factors: [Factor; 2], chosen: &[[u32; 2]]) {
        let pair = |exponent| Monomial(factors.map(|factor| (factor, exponent)).into_iter().collect());
        let name = self.new_sum([]);
        for &[slot, _] in chosen {
            let Slot { term, sum, .. } = &self.slots[slot as usize];
            let times = term.monomial.exponent(factors[0]).min(term.monomial.exponent(factors[1]));
            let monomial = term.monomial.over(&pair(times)).times(&Monomial::power(name, times));
            if *sum == NONE || self.weights.reach == 0 {
                // No pair of terms is at stake, so the term can stay in its place.
                self.slots[slot as usize].term.monomial = monomial.clone();
                let others = monomial.0.iter().rev().skip(1).take(PAIRED_FACTORS);
                for &(other, _) in others.filter(|power| are_close(power.1, times)) {
                    let key = combine(1, u64::from(other.0) << 32 | u64::from(name.0));
                    self.offer(key, Some([other, name]), [slot; 2], self.weights.sharing, self.weights.sharing);
                }
            } else {
                let (sum, term) = (*sum, Term { coefficient: term.coefficient.clone(), monomial });
                self.slots[slot as usize].is_live = false;
                self.add(sum, term);
            }
        }
        self.add((name.symbol() - self.network.atoms) as u32, pair(1).into());
    }

    /// The content of two terms, and what is left of them.
    fn divide(&self, slots: [u32; 2]) -> (Term, [Term; 2]) {
        let mut pair = slots.map(|slot| self.slots[slot as usize].term.clone());
        pair.sort_by(|a, b| a.monomial.cmp(&b.monomial));
        let mut content = take_content(&mut pair, self.network.law);
        if self.network.law == Law::Field && pair.iter().all(|term| term.coefficient.bits() > SHORT_BITS) {
            let first = pair[0].coefficient.clone();
            pair = pair.map(|term| term.scaled(&first.reciprocal()));
            content = content.scaled(&first);
        }
        (content, pair)
    }

    fn name_terms(&mut self, chosen: &[[u32; 2]]) {
        let divided: Vec<_> = chosen.iter().map(|&slots| (slots, self.divide(slots))).collect();
        let pair = divided[0].1.1.clone();
        let sum_of = |slots: [u32; 2]| self.slots[slots[0] as usize].sum;
        let is_whole_sum = |slots: [u32; 2]| {
            self.members[sum_of(slots) as usize]
                .iter()
                .rev()
                .filter(|&&slot| self.slots[slot as usize].is_live)
                .nth(2)
                .is_none()
        };
        // A sum that is nothing but the pair serves as its name.
        let owner = divided.iter().find(|(slots, (content, theirs))| {
            content.monomial.0.is_empty() && content.coefficient.is_unit() && *theirs == pair && is_whole_sum(*slots)
        });
        let owner = owner.map(|(slots, (content, _))| (*slots, sum_of(*slots), content.coefficient.clone()));
        owner.iter().for_each(|owner| {
            self.is_lonely.get_mut(self.network.atoms + owner.1 as usize).into_iter().for_each(|is| *is = false)
        });
        let name = match &owner {
            Some((_, sum, sign)) => Term::symbol(self.network.atoms + *sum as usize).scaled(sign),
            None => Monomial::power(self.new_sum([]), 1).into(),
        };
        for (slots, (content, theirs)) in divided {
            if theirs == pair && owner.as_ref().is_none_or(|owner| owner.0 != slots) {
                slots.iter().for_each(|&slot| self.slots[slot as usize].is_live = false);
                self.add(self.slots[slots[0] as usize].sum, content.times(&name));
            }
        }
        if owner.is_none() {
            for term in pair {
                self.add(self.members.len() as u32 - 1, term);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{UNIT, Weights, extract};
    use crate::algebra::construct::assemble::assemble;
    use crate::algebra::forms::flatten::flatten;
    use crate::algebra::testing::Sample;
    use dagopt_core::Arith;

    fn cost_after_extraction(text: &str, arith: Arith) -> usize {
        let sample = Sample::new(text, arith);
        let network = flatten(&sample.part().written, true, &[]).unwrap();
        let weights = Weights { factoring: 8, sharing: UNIT, reach: 32, ties: 0 };
        sample.cost_of(assemble(&extract(&network, weights, &Default::default()).0))
    }

    #[test]
    fn a_pair_of_terms_is_shared_whatever_its_sign_and_factor() {
        assert_eq!(cost_after_extraction("x = a + c - b; y = d + b - a", Arith::Real), 3);
        assert_eq!(cost_after_extraction("x = a + c + b; y = e*a + d + e*b", Arith::Real), 4);
    }

    #[test]
    fn a_pair_of_factors_is_shared() {
        assert_eq!(cost_after_extraction("x = a*c*b; y = b*d*a", Arith::Real), 3);
    }

    #[test]
    fn a_common_factor_is_taken_out_and_coefficients_stay_whole() {
        assert_eq!(cost_after_extraction("y = a*c + a*d + b*c + b*d", Arith::Real), 3);
        assert_eq!(cost_after_extraction("x = 6*a + 9*b + c; y = 10*a + 15*b + d", Arith::I32), 7);
    }
}
