//! Simulated annealing on a circuit.
//!
//! Most moves leave the count as it is, so the circuit wanders among its many forms until a node that it needs
//! turns out to exist already. Now and then a move may add an operation, the less often the longer it runs.

mod graph;
mod moves;

use graph::Graph;
use moves::Dice;

use super::circuit::Circuit;
use super::part::Part;
use crate::dag::Rule;
use crate::number::random::Random;

const OPERATION: i32 = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    /// How many moves are tried at each node.
    pub sweeps: usize,
    /// The chance that a move may add an operation, at the start and before the last quarter, in which none may.
    pub heat: (f64, f64),
    pub seed: u64,
}

/// The graph is loaded afresh after this many sweeps, which spreads out its order again.
const SWEEPS_PER_LOAD: usize = 512;

/// `goes_on` hears how many moves were tried, and can end the run early.
pub(super) fn anneal(
    part: &Part,
    circuit: &Circuit,
    schedule: Schedule,
    goes_on: impl Fn(usize) -> bool,
) -> Option<Circuit> {
    let mut random = Random::new(schedule.seed);
    let mut graph = Graph::new(part, circuit, random.bits())?;
    let constant = if part.dialect.immediates { 0 } else { OPERATION };
    // The last sweeps prefer additions to multiplications, and those to divisions.
    let settling = (schedule.sweeps / 16).clamp(1, 32);
    let warm = schedule.sweeps * 3 / 4;
    // Too much heat would multiply everything out.
    let ceiling = graph.len() + 4 + circuit.size() / 4;
    let (mut done, (first, last)) = (0, schedule.heat);
    for sweep in 0..schedule.sweeps {
        if sweep % SWEEPS_PER_LOAD == SWEEPS_PER_LOAD - 1 {
            graph = Graph::new(part, &graph.circuit(), random.bits())?;
        }
        let is_settling = sweep + settling >= schedule.sweeps;
        let bias = i32::from(is_settling);
        graph.prices = [0, constant, OPERATION, OPERATION + bias, OPERATION + 3 * bias];
        let heat = if sweep >= warm || first == 0.0 {
            0.0
        } else {
            first * libm::pow(last / first, sweep as f64 / warm as f64)
        };
        let threshold = (heat * 65536.0) as usize;
        for index in circuit.atoms..graph.nodes.len() {
            let node = graph.nodes[index];
            if node.uses == 0 || !node.kind.is_operation() {
                continue;
            }
            let mut dice = Dice(random.bits());
            let allowance = if dice.roll(16) < threshold && graph.len() < ceiling { OPERATION } else { 0 };
            if let Some(definition) = graph.propose(index, &mut dice) {
                graph.redefine(index, definition, allowance);
            }
            graph.end_trial();
            let node = graph.nodes[index];
            graph.nodes[if random.bits() & 1 == 0 { node.a } else { node.b }.index()].user = index as u32;
        }
        done += graph.nodes.len();
        if done > 1 << 16 && !goes_on(std::mem::take(&mut done)) {
            break;
        }
    }
    goes_on(done);
    let mut result = graph.circuit();
    result.rules = circuit.rules;
    result.rules.add(Rule::Regroup);
    Some(result)
}
