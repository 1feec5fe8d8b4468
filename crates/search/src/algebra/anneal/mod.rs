//! Simulated annealing on a circuit.
//!
//! Most moves leave the count as it is, so the circuit wanders among its many forms until a node that it needs
//! turns out to exist already. Now and then a move may add an operation, the less often the longer it runs.

mod graph;
mod ledger;
mod moves;
mod outline;

use dagopt_core::Random;

use crate::algebra::parts::Part;
use crate::algebra::parts::circuit::{Circuit, Kind};
use crate::algebra::stable::Care;
use graph::Graph;
use moves::Dice;

/// The price of one unit of cost. It is larger than what breaks ties, so that a tie never outweighs an operation.
const OPERATION: i32 = 16;
/// The last sweeps settle ties: one in this many, and at most so many.
const SETTLING_SHARE: usize = 16;
const MOST_SETTLING_SWEEPS: usize = 32;
/// Too much heat would multiply everything out, so a circuit may grow by one in this many nodes, and by so many more.
const GROWTH_SHARE: usize = 4;
const GROWTH_NODES: usize = 4;
/// The bits of the random number that decides whether a move may add an operation.
const HEAT_BITS: u32 = 16;
/// How many moves pass between two reports of progress.
const REPORTED_MOVES: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    /// How many moves are tried at each node.
    pub sweeps: usize,
    /// The chance that a move may add an operation, at the start and before the last quarter, in which none may.
    pub heat: (f64, f64),
    pub seed: u64,
}

/// The graph is loaded afresh after this many sweeps, which spreads out its order again.
const SWEEPS_PER_LOAD: usize = 512;

/// `goes_on` hears how many moves were tried, and can end the run early.
pub(crate) fn anneal(
    part: &Part,
    care: Option<&Care>,
    circuit: &Circuit,
    schedule: Schedule,
    goes_on: impl Fn(usize) -> bool,
) -> Option<Circuit> {
    let mut random = Random::new(schedule.seed);
    let mut graph = Graph::new(part, care, circuit, random.bits())?;
    let costs = Kind::ALL.map(|kind| part.model.of_class(kind.class()));
    let settling = (schedule.sweeps / SETTLING_SHARE).clamp(1, MOST_SETTLING_SWEEPS);
    let warm = (schedule.sweeps as u64 * 3 / 4) as usize;
    let ceiling = graph.len() + GROWTH_NODES + circuit.size() / GROWTH_SHARE;
    let (mut done, (first, last)) = (0, schedule.heat);
    for sweep in 0..schedule.sweeps {
        if sweep % SWEEPS_PER_LOAD == SWEEPS_PER_LOAD - 1 {
            graph = Graph::new(part, care, &graph.circuit(), random.bits())?;
        }
        let is_settling = sweep + settling >= schedule.sweeps;
        let bias = i32::from(is_settling);
        graph.prices = costs
            .map(|cost| OPERATION * cost.total as i32 / part.model.unit() as i32 + bias * cost.tie_breaker() as i32);
        let heat = if sweep >= warm || first == 0.0 {
            0.0
        } else {
            first * libm::pow(last / first, sweep as f64 / warm as f64)
        };
        let threshold = (heat * f64::from(1 << HEAT_BITS)) as usize;
        for index in circuit.atoms..graph.nodes.len() {
            let node = graph.nodes[index];
            if node.uses == 0 || !node.kind.is_operation() {
                continue;
            }
            let mut dice = Dice(random.bits());
            let allowance = if dice.roll(HEAT_BITS) < threshold && graph.len() < ceiling { OPERATION } else { 0 };
            if let Some(definition) = graph.propose(index, &mut dice) {
                graph.redefine(index, definition, allowance);
            }
            graph.end_trial();
            let node = graph.nodes[index];
            graph.nodes[if random.bits() & 1 == 0 { node.a } else { node.b }.index()].user = index as u32;
        }
        done += graph.nodes.len();
        if done > REPORTED_MOVES && !goes_on(std::mem::take(&mut done)) {
            break;
        }
    }
    goes_on(done);
    let mut result = graph.circuit();
    result.may_cancel = true;
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::{Schedule, anneal};
    use crate::algebra::testing::Sample;
    use dagopt_core::Arith;

    /// The cost before and after.
    fn annealed(text: &str, arith: Arith, heat: (f64, f64), seed: u64) -> (usize, usize) {
        let sample = Sample::new(text, arith);
        let part = sample.part();
        let circuit = anneal(&part, None, &part.written, Schedule { sweeps: 400, heat, seed }, |_| true).unwrap();
        (part.cost.total, sample.cost_of(circuit))
    }

    #[test]
    fn regrouping_finds_a_node_that_exists() {
        assert_eq!(annealed("x = a + b; y = (a + c) + b", Arith::Real, (0.0, 0.0), 0), (3, 2));
        assert_eq!(annealed("x = a * b; y = (a / c) * b", Arith::Real, (0.0, 0.0), 0), (3, 2));
        assert_eq!(annealed("y = a*c + b*d + a*d + b*c", Arith::I32, (0.0, 0.0), 0), (7, 3));
    }

    #[test]
    fn values_are_kept_at_any_heat_and_no_cold_run_adds_to_the_cost() {
        let text = "x = (a + 2*b)*(c - a)/(b + c) + 3*a*b; y = x*(a - c) + 6*b*b/(b + c) - a*c";
        for seed in 0..20 {
            annealed(text, Arith::Real, (0.3, 0.1), seed);
            let (before, after) = annealed(text, Arith::Real, (0.0, 0.0), seed);
            assert!(after <= before);
        }
    }
}
