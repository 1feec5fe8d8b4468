//! The search for the linear maps within a circuit, where terms may cancel freely.

use dagopt_core::{Random, combine, parallel};

use super::{Candidate, THREADED_WORK, Task};
use crate::algebra::Work;
use crate::algebra::linear::elimination::Parities;
use crate::algebra::linear::walk::walk;
use crate::algebra::linear::{cancels, joined, maps, transposed};
use crate::algebra::parts::circuit::{Circuit, Law};

/// A smaller map has nothing that annealing does not find, and in a larger one a single move takes too long.
const GATES: std::ops::RangeInclusive<usize> = 8..=2000;
/// The least work of one walk, for each gate.
const WALK_WORK: Work = 40;
/// Each lane walks so many times in a round, on the map and on its transpose by turns. The better half go on.
const LEGS: Work = 8;
const MOST_LANES: Work = 8;
const MOST_ROUNDS: Work = 24;
/// The search ends if it has saved nothing in one in this many of its rounds.
const TRIAL_SHARE: Work = 4;
/// Factoring a matrix of xors takes one in this many of the budget.
const FACTORING_SHARE: Work = 4;

/// From so many xors on, every other factoring also weighs the inverse. In smaller maps that only misleads.
const LARGE_MAP: usize = 400;

fn is_worth_walking(map: &Circuit) -> bool {
    map.atoms > 1 && map.outputs.len() > 1 && GATES.contains(&map.size())
}

impl Task<'_> {
    /// The same circuit with smaller linear maps. Xors get a whole budget, since they are not annealed.
    pub(super) fn shorten_maps(&self, circuit: &Circuit) -> Option<Candidate> {
        let per_gate = self.budget / circuit.size() as Work / if circuit.law == Law::Xor { 1 } else { 2 };
        if self.probes.is_some() || !cancels(circuit.law) || per_gate < LEGS * WALK_WORK {
            return None;
        }
        let (mut maps, mut has_walked) = (maps(circuit), false);
        for map in maps.iter_mut().filter(|map| is_worth_walking(&map.circuit)) {
            (map.circuit, has_walked) = (self.shorten(&map.circuit, per_gate), true);
        }
        if has_walked { self.judge([joined(circuit, &maps)]) } else { None }
    }

    fn shorten(&self, map: &Circuit, per_gate: Work) -> Circuit {
        let random = |round: Work, lane: usize| Random::new(combine(combine(self.seed, round), lane as u64));
        let (budget, turns) = (per_gate * map.size() as Work, per_gate / (LEGS * WALK_WORK));
        let lanes = turns.isqrt().clamp(1, MOST_LANES);
        let (rounds, jobs) = ((turns / lanes).min(MOST_ROUNDS), if budget < THREADED_WORK { 1 } else { self.jobs });
        let mut pool = vec![map.clone()];
        if let Some(matrix) = Parities::of(map) {
            let factored = parallel::map(jobs, 0..lanes as usize, |lane| {
                let (random, mut work, mut turn) = (&mut random(0, lane), 0, 0);
                let tries = std::iter::from_fn(|| {
                    let goes_on = work < budget / FACTORING_SHARE / lanes && self.meter.goes_on();
                    let (circuit, spent) =
                        goes_on.then(|| matrix.factored(map.size() > LARGE_MAP && turn % 2 == 0, random))?;
                    turn += 1;
                    work += spent;
                    Some(circuit)
                });
                tries.min_by_key(Circuit::operations)
            });
            pool.extend(factored.into_iter().flatten());
            pool.sort_by_cached_key(Circuit::operations);
        }
        for round in (1..=rounds).take_while(|_| self.meter.goes_on()) {
            if TRIAL_SHARE * (round - 1) >= rounds && pool[0].operations() >= map.operations() {
                break;
            }
            let starts: Vec<&Circuit> = pool.iter().cycle().take(lanes as usize).collect();
            pool = parallel::map(jobs, starts.into_iter().enumerate(), |(lane, start)| {
                self.walk_both_ways(start.clone(), budget / rounds / lanes / LEGS, &mut random(round, lane))
            });
            pool.sort_by_cached_key(Circuit::operations);
            pool.truncate(lanes.div_ceil(2) as usize);
        }
        pool.swap_remove(0)
    }

    fn walk_both_ways(&self, mut best: Circuit, share: Work, random: &mut Random) -> Circuit {
        for leg in (0..LEGS).take_while(|_| self.meter.spend(share / 2)) {
            let turn =
                |map: Circuit, random: &mut Random| if leg % 2 == 0 { Some(map) } else { transposed(&map, random) };
            let next =
                turn(best.clone(), random).and_then(|map| walk(&map, share, random)).and_then(|map| turn(map, random));
            best = next.filter(|next| next.operations() <= best.operations()).unwrap_or(best);
        }
        best
    }
}
