//! Whether any program has fewer operations than a small block.

mod search;

use search::{Outcome, Search, Step, size};

use crate::dag::NodeId;
use crate::formulas::Formulas;
use crate::ir::{Head, Op};
use crate::message::say;
use crate::number::{Rational, Ty, Value, literal, modular};
use crate::{Algebra, Comparison, Error, Language, Options, Program};

/// How many values are tried for each step of effort. The default effort takes a few seconds.
const WORK: u64 = 25_000_000;
/// The whole numbers up to this one are always among the constants.
const SMALL_CONSTANTS: i64 = 2;

/// With so many inputs and constants, not even two steps can be searched.
const MOST_LEAVES: usize = 200;

/// What [`Program::prove`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimality {
    /// The shortest program that is known.
    pub program: Program,
    /// No program has fewer operations than this, among those that [`describe`](Self::describe) names.
    pub lower_bound: usize,
    constants: Vec<String>,
    divides: bool,
}

impl Minimality {
    /// Whether [`program`](Self::program) is proved to have the fewest operations.
    pub fn is_proved(&self) -> bool {
        self.program.counts().operations() <= self.lower_bound
    }

    /// The finding in words, with the programs among which it holds.
    pub fn describe(&self, language: Language) -> String {
        let (bound, count, constants) =
            (self.lower_bound, self.program.counts().operations(), self.constants.join(", "));
        let operators = if self.divides { "+ - * /" } else { "+ - *" };
        let among = say!(
            language,
            "among those that apply {operators} to the inputs and to the constants {constants}, with negations free",
            "范围：对输入和常数 {constants} 使用 {operators} 的程序，取负不计"
        );
        if self.is_proved() {
            say!(
                language,
                "proved minimal: no program has fewer than {count} operations, {among}",
                "已证明最优：没有少于 {count} 次运算的程序（{among}）"
            )
        } else {
            say!(
                language,
                "not proved minimal: it has {count} operations, and the lower bound is {bound}, {among}",
                "未能证明最优：现有 {count} 次运算，下界为 {bound}（{among}）"
            )
        }
    }
}

impl Program {
    /// Searches all programs with fewer operations than this one, which is best [optimized](Program::optimize) first.
    /// That is feasible up to five or six operations; the effort of `options` says how long to try. A shorter program
    /// takes this one's place if it is proved equivalent and, under stable algebra, as accurate.
    ///
    /// ```
    /// let minimality = dagopt::parse("y = x**15", &Default::default())?.prove(&Default::default())?;
    /// assert!(minimality.is_proved());
    /// assert_eq!(minimality.lower_bound, 5);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless it is one block of real arithmetic with no operators but `+ - * /` and whole powers.
    pub fn prove(&self, options: &Options) -> Result<Minimality, Error> {
        let formulas = Formulas::of(self)?;
        let (dag, uses) = (&formulas.dag, formulas.dag.count_uses(formulas.results.iter().map(|result| result.1)));
        let (mut residues, mut inputs, mut divides) = (vec![0; dag.len()], Vec::new(), false);
        let mut constants: Vec<Rational> = (1..=SMALL_CONSTANTS).map(Rational::from).collect();
        for node in dag.ids().filter(|node| uses[node.index()] > 0) {
            let (op, operands) = (dag.op(node), dag.operands(node));
            let of = |slot: usize| residues[operands[slot].index()];
            let is_exponent = |_: &Rational| {
                dag.ids().filter(|&user| dag.operands(user).contains(&node)).all(|user| dag.op(user) == Op::Pow)
                    && formulas.results.iter().all(|result| result.1 != node)
            };
            residues[node.index()] = match (
                op,
                dag.value(node).and_then(Value::to_rational),
                operands.last().and_then(|&last| dag.integer(last)),
            ) {
                (_, Some(constant), _) => {
                    constants.extend(
                        Some(constant.abs())
                            .filter(|size| !size.is_zero() && constants.len() < MOST_LEAVES && !is_exponent(size)),
                    );
                    modular::of(&constant)
                }
                (Op::Input, ..) => {
                    inputs.push(node);
                    modular::point(options.seed, node.index())
                }
                (Op::Neg, ..) => modular::neg(of(0)),
                (Op::Add, ..) => modular::add(of(0), of(1)),
                (Op::Sub, ..) => modular::sub(of(0), of(1)),
                (Op::Mul, ..) => modular::mul(of(0), of(1)),
                (Op::Div, ..) if of(1) != 0 => modular::mul(of(0), modular::inverse(of(1))),
                (Op::Pow, _, Some(n)) if of(0) != 0 => {
                    modular::pow(if n < 0 { modular::inverse(of(0)) } else { of(0) }, n.unsigned_abs())
                }
                _ => {
                    return Err(Error::new(format!(
                        "minimality is proved only for `+ - * /` and whole powers, not for `{}`",
                        op.symbol()
                    )));
                }
            };
            divides |= op == Op::Div || op == Op::Pow && dag.integer(operands[1]) < Some(0);
        }
        if inputs.len() + constants.len() >= MOST_LEAVES {
            return Err(Error::new(format!(
                "minimality is proved only for fewer than {MOST_LEAVES} inputs and constants"
            )));
        }
        constants.sort();
        constants.dedup();
        let targets: Vec<u64> = formulas
            .results
            .iter()
            .filter(|result| dag.value(result.1).is_none())
            .map(|result| residues[result.1.index()])
            .collect();
        let leaves = inputs.iter().map(|input| residues[input.index()]).collect();
        let mut search = Search::new(
            leaves,
            constants.iter().map(modular::of).collect(),
            &targets,
            divides,
            WORK * u64::from(options.effort),
        );
        let names =
            constants.iter().map(|constant| literal::format(Ty::REAL, &Value::Real(constant.clone()))).collect();
        let mut minimality =
            Minimality { program: self.clone(), lower_bound: search.least_steps(), constants: names, divides };
        while !minimality.is_proved() {
            options.unless_cancelled()?;
            match search.run(minimality.lower_bound) {
                Outcome::None => minimality.lower_bound += 1,
                Outcome::OutOfWork => break,
                Outcome::Found(steps) => {
                    let shorter = rebuilt(formulas.clone(), inputs, &constants, &steps, &search.values, &residues)
                        .program(self)?;
                    let is_accurate = || {
                        options.algebra == Algebra::Exact
                            || self.rounding(&shorter).is_ok_and(|rounding| rounding.loss.is_none())
                    };
                    // A new division could fail where the block does not, which the search does not see.
                    if self.check(&shorter).is_ok_and(|comparison| comparison == Comparison::Proved) && is_accurate() {
                        minimality.program = shorter.optimize(&crate::Level::O1.into())?;
                    }
                    break;
                }
            }
        }
        Ok(minimality)
    }
}

/// `values` are the residues of the inputs, the constants and the steps, and `residues` those of the old nodes.
fn rebuilt(
    mut formulas: Formulas,
    mut nodes: Vec<NodeId>,
    constants: &[Rational],
    steps: &[Step],
    values: &[u64],
    residues: &[u64],
) -> Formulas {
    let dag = &mut formulas.dag;
    nodes.extend(constants.iter().map(|constant| dag.constant(Ty::REAL, Value::Real(constant.clone()))));
    steps.iter().for_each(|&(op, a, b)| nodes.push(dag.insert(Head::new(op, Ty::REAL), &[nodes[a], nodes[b]])));
    for (_, result) in &mut formulas.results {
        let residue = residues[result.index()];
        *result = match values.iter().position(|&value| size(value) == size(residue)) {
            Some(at) if values[at] == residue => nodes[at],
            Some(at) => dag.insert(Head::new(Op::Neg, Ty::REAL), &[nodes[at]]),
            None if residue == 0 => dag.number(Ty::REAL, 0),
            None => *result,
        };
    }
    formulas
}
