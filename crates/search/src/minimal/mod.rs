//! Whether any program has fewer operations than a small block.

mod search;

use dagopt_core::{Error, Head, Op, Options, Program, Rational, Ty, Value, modular};

use crate::dag::NodeId;
use crate::equations::Equations;
use crate::say;
use search::{Outcome, Search, Step};

/// The whole numbers up to this one are always among the constants.
const SMALL_CONSTANTS: i64 = 2;

/// With so many inputs and constants, not even two steps can be searched.
const MOST_LEAVES: usize = 200;

/// What the search of all shorter programs found.
pub struct Bound {
    /// No program has fewer operations, among those with these constants, and with division if it `divides`.
    pub operations: usize,
    pub constants: Vec<Rational>,
    pub divides: bool,
    /// A program with so many, which has the same results at one point modulo a prime. It has not been checked.
    pub candidate: Option<Program>,
}

/// A block at one random point modulo a prime.
struct Sample {
    /// By node.
    residues: Vec<u64>,
    inputs: Vec<NodeId>,
    constants: Vec<Rational>,
    divides: bool,
}

fn sample(equations: &Equations, seed: u64) -> Result<Sample, Error> {
    let (dag, results) = (&equations.dag, || equations.results.iter().map(|result| result.value));
    let (mut residues, mut inputs, mut divides) = (vec![0; dag.len()], Vec::new(), false);
    let mut constants: Vec<Rational> = (1..=SMALL_CONSTANTS).map(Rational::from).collect();
    let uses = dag.count_uses(results());
    for node in dag.ids().filter(|node| uses[node.index()] > 0) {
        let (op, operands) = (dag.op(node), dag.operands(node));
        let [a, b] = [operands.first(), operands.last()].map(|operand| operand.map_or(0, |x| residues[x.index()]));
        let exponent = if op == Op::Pow { dag.integer(operands[1]) } else { None };
        let residue = if let Some(constant) = dag.value(node).and_then(Value::to_rational) {
            let is_exponent = || {
                dag.ids().filter(|&user| dag.operands(user).contains(&node)).all(|user| dag.op(user) == Op::Pow)
                    && results().all(|result| result != node)
            };
            if !constant.is_zero() && constants.len() < MOST_LEAVES && !is_exponent() {
                constants.push(constant.abs());
            }
            Some(modular::of(&constant))
        } else if op == Op::Input {
            inputs.push(node);
            Some(modular::point(seed, node.index()))
        } else if let Some(n) = exponent {
            (a != 0).then(|| modular::pow(if n < 0 { modular::inverse(a) } else { a }, n.unsigned_abs()))
        } else {
            modular::apply(op, a, b)
        };
        residues[node.index()] = residue.ok_or_else(|| Error::new(say::minimal_operators(op.symbol())))?;
        divides |= op == Op::Div || exponent.is_some_and(|n| n < 0);
    }
    Ok(Sample { residues, inputs, constants, divides })
}

/// Searches all programs with fewer operations than this one, for as long as the effort allows. They may also use
/// the constants of its `relatives`, which compute the same.
pub fn lower_bound(program: &Program, relatives: &[&Program], options: &Options) -> Result<Bound, Error> {
    let equations = Equations::of(program, program.dialect)?;
    let mut sample = sample(&equations, options.seed)?;
    for relative in relatives {
        let Ok(own) = Equations::of(relative, relative.dialect).and_then(|own| self::sample(&own, options.seed)) else {
            continue;
        };
        sample.constants.extend(own.constants);
    }
    sample.constants.sort();
    sample.constants.dedup();
    if sample.inputs.len() + sample.constants.len() >= MOST_LEAVES {
        return Err(Error::new(say::minimal_leaves(MOST_LEAVES)));
    }
    let residue = |node: NodeId| sample.residues[node.index()];
    let results = equations.results.iter().map(|result| result.value);
    let targets: Vec<u64> = results.filter(|&result| equations.dag.value(result).is_none()).map(residue).collect();
    let leaves = sample.inputs.iter().copied().map(residue).collect();
    let constants = sample.constants.iter().map(modular::of).collect();
    let mut search = Search::new(leaves, constants, &targets, sample.divides, options);
    let (mut operations, mut candidate) = (search.least_steps(), None);
    while operations < program.counts().operations() && candidate.is_none() {
        match search.run(operations) {
            Outcome::None => operations += 1,
            Outcome::OutOfWork => break,
            Outcome::Found(steps) => {
                candidate = Some(rebuilt(equations.clone(), &sample, &steps, &search.values).program(program)?)
            }
        }
    }
    options.unless_cancelled()?;
    Ok(Bound { operations, constants: sample.constants, divides: sample.divides, candidate })
}

/// `values` are the residues of the inputs, the constants and the steps.
fn rebuilt(mut equations: Equations, sample: &Sample, steps: &[Step], values: &[u64]) -> Equations {
    let (dag, mut nodes) = (&mut equations.dag, sample.inputs.clone());
    nodes.extend(sample.constants.iter().map(|constant| dag.constant(Ty::REAL, Value::Real(constant.clone()))));
    steps.iter().for_each(|&(op, a, b)| nodes.push(dag.insert(Head::new(op, Ty::REAL), &[nodes[a], nodes[b]])));
    for result in &mut equations.results {
        let residue = sample.residues[result.value.index()];
        result.value = match values.iter().position(|&value| modular::size(value) == modular::size(residue)) {
            Some(at) if values[at] == residue => nodes[at],
            Some(at) => dag.insert(Head::new(Op::Neg, Ty::REAL), &[nodes[at]]),
            None if residue == 0 => dag.number(Ty::REAL, 0),
            None => result.value,
        };
    }
    equations
}
