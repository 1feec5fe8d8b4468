//! The search for the linear maps within a circuit, where terms may cancel freely.

use super::{Candidate, Task};
use crate::algebra::Work;
use crate::algebra::linear::elimination::Parities;
use crate::algebra::linear::walk::{knob, walk};
use crate::algebra::linear::{cancels, joined, maps, transposed};
use crate::algebra::parts::circuit::Circuit;
use crate::number::random::{Random, combine};
use crate::parallel;

/// A map with fewer operations, or with one input or output, has nothing that annealing does not find.
const FEWEST_OPERATIONS: usize = 6;

fn is_worth_walking(map: &Circuit) -> bool {
    map.atoms > 1 && map.outputs.len() > 1 && map.operations() >= FEWEST_OPERATIONS
}

impl Task<'_> {
    /// The same circuit with smaller linear maps.
    pub(super) fn shorten_maps(&self, circuit: &Circuit, budget: Work) -> Option<Candidate> {
        (self.probes.is_none() && cancels(circuit.law)).then_some(())?;
        let mut maps = maps(circuit);
        let all: usize = maps.iter().filter(|map| is_worth_walking(&map.circuit)).map(|map| map.circuit.size()).sum();
        for map in maps.iter_mut().filter(|map| is_worth_walking(&map.circuit)) {
            map.circuit = self
                .shorten(&map.circuit, knob("MUL", 1.0) as Work * budget * map.circuit.size() as Work / all as Work);
        }
        self.judge([joined(circuit, &maps)])
    }

    fn shorten(&self, map: &Circuit, budget: Work) -> Circuit {
        let random = |round: u64, lane: usize| Random::new(combine(combine(self.seed, round), lane as u64));
        let lanes = knob("LANES", 8.0) as usize;
        let mut pool = vec![map.clone()];
        if let Some(matrix) = Parities::of(map) {
            pool.extend(
                parallel::map(self.jobs, 0..lanes, |lane| {
                    let (random, mut work) = (&mut random(0, lane), 0);
                    let tries = std::iter::from_fn(|| {
                        let (circuit, spent) = (work < budget / 4 / lanes as Work).then(|| matrix.factored(random))?;
                        work += spent;
                        Some(circuit)
                    });
                    tries.min_by_key(Circuit::operations)
                })
                .into_iter()
                .flatten(),
            );
        }
        let rounds = knob("ROUNDS", 8.0) as u64;
        let (heat, legs) = (knob("HEAT", 0.001), knob("LEGS", 8.0) as u64);
        for round in 1..=rounds {
            if knob("LOG", 0.0) > 0.0 {
                eprintln!("{:?}", pool.iter().map(Circuit::operations).collect::<Vec<_>>());
            }
            let starts: Vec<&Circuit> = pool.iter().cycle().take(lanes.max(pool.len())).collect();
            let share = budget / rounds / starts.len() as Work / legs;
            let mut walked = parallel::map(self.jobs, starts.into_iter().enumerate(), |(lane, start)| {
                let (random, mut best) = (&mut random(round, lane), start.clone());
                for leg in 0..legs {
                    let next = if leg % 2 == 0 {
                        walk(&best, share, heat, random)
                    } else {
                        transposed(&best, |terms| random.shuffle(terms))
                            .and_then(|turned| walk(&turned, share, heat, random))
                            .and_then(|turned| transposed(&turned, |terms| random.shuffle(terms)))
                    };
                    best = next.filter(|next| next.operations() <= best.operations()).unwrap_or(best);
                }
                best
            });
            walked.sort_by_cached_key(Circuit::operations);
            walked.truncate(knob("KEEP", 4.0) as usize);
            pool = walked;
        }
        pool.swap_remove(0)
    }
}
