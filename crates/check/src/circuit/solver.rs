//! Hands gates to the SAT solver as clauses, and stops it after a counted amount of work.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};
use dagopt_core::Options;

use super::gates::{Bit, Gate, Gates};

/// The solver tells its count of propagations only when it stops, so it is stopped after this many conflicts.
const FIRST_ROUND: u64 = 100;
const LONGEST_ROUND: u64 = 3_000;

struct Rounds<'a> {
    conflicts_left: u64,
    watch: &'a Options,
}

impl Callbacks for Rounds<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if let ClauseKind::Learnt = kind {
            self.conflicts_left = if self.watch.is_cancelled() { 0 } else { self.conflicts_left.saturating_sub(1) };
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0
    }
}

pub(super) enum Verdict {
    /// With the output of each gate.
    Satisfiable(Vec<bool>),
    Unsatisfiable,
    Unknown,
}

pub(super) struct Solver<'a> {
    solver: batsat::Solver<Rounds<'a>>,
    /// For each gate that a question has depended on.
    literals: Vec<Option<Lit>>,
    /// What always holds, and has no clause yet.
    facts: Vec<Bit>,
    /// The work of reading solutions, counted as propagations.
    other_work: u64,
}

impl<'a> Solver<'a> {
    pub fn new(watch: &'a Options) -> Solver<'a> {
        let solver = batsat::Solver::new(SolverOpts::default(), Rounds { conflicts_left: 0, watch });
        Solver { solver, literals: Vec::new(), facts: Vec::new(), other_work: 0 }
    }

    pub fn propagations(&self) -> u64 {
        self.solver.num_propagations() + self.other_work
    }

    pub fn assume_always(&mut self, fact: Bit) {
        self.facts.push(fact);
    }

    fn literal(&self, bit: Bit) -> Lit {
        let literal = self.literals[bit.gate()].expect("its gate has been encoded");
        if bit.is_negated() { !literal } else { literal }
    }

    fn add(&mut self, clauses: &[&[Lit]]) {
        for clause in clauses {
            self.solver.add_clause_reuse(&mut clause.to_vec());
        }
    }

    /// Gives a variable and its clauses to each gate that a bit depends on, by Tseitin's method.
    fn encode(&mut self, gates: &Gates, bit: Bit) -> Lit {
        self.literals.resize(gates.list.len(), None);
        let mut pending = vec![bit.gate()];
        while let Some(&next) = pending.last() {
            let gate = gates.list[next];
            if let Some(operand) = gate.operands().iter().find(|operand| self.literals[operand.gate()].is_none()) {
                pending.push(operand.gate());
                continue;
            }
            pending.pop();
            if self.literals[next].is_some() {
                continue;
            }
            let out = Lit::new(self.solver.new_var_default(), true);
            self.literals[next] = Some(out);
            match gate {
                Gate::Input => {}
                Gate::False => self.add(&[&[!out]]),
                Gate::And(operands) => {
                    let [a, b] = operands.map(|bit| self.literal(bit));
                    self.add(&[&[!out, a], &[!out, b], &[out, !a, !b]]);
                }
                Gate::Xor(operands) => {
                    let [a, b] = operands.map(|bit| self.literal(bit));
                    self.add(&[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]]);
                }
                Gate::Choice(operands) => {
                    let [c, a, b] = operands.map(|bit| self.literal(bit));
                    self.add(&[&[!out, !c, a], &[!out, c, b], &[out, !c, !a], &[out, c, !b]]);
                }
                Gate::Majority(operands) => {
                    let [a, b, c] = operands.map(|bit| self.literal(bit));
                    self.add(&[&[!out, a, b], &[!out, a, c], &[!out, b, c]]);
                    self.add(&[&[out, !a, !b], &[out, !a, !c], &[out, !b, !c]]);
                }
            }
        }
        self.literal(bit)
    }

    /// Whether all these bits can be true, within about so many propagations.
    pub fn solve(&mut self, gates: &Gates, bits: &[Bit], propagations: u64) -> Verdict {
        if gates.is_full() {
            return Verdict::Unknown;
        }
        if bits.contains(&Bit::FALSE) {
            return Verdict::Unsatisfiable;
        }
        for fact in std::mem::take(&mut self.facts) {
            let literal = self.encode(gates, fact);
            self.add(&[&[literal]]);
        }
        let assumptions: Vec<Lit> = bits.iter().map(|&bit| self.encode(gates, bit)).collect();
        let (end, mut round) = (self.propagations() + propagations, FIRST_ROUND);
        while self.propagations() < end && !self.solver.cb().watch.is_cancelled() {
            let before = self.propagations();
            self.solver.cb_mut().conflicts_left = round;
            let found = self.solver.solve_limited(&assumptions);
            if found == lbool::FALSE {
                return Verdict::Unsatisfiable;
            }
            if found == lbool::TRUE {
                return Verdict::Satisfiable(self.outputs(gates));
            }
            let each_conflict = 1 + (self.propagations() - before) / round;
            round = (2 * round)
                .min(LONGEST_ROUND)
                .min(FIRST_ROUND + end.saturating_sub(self.propagations()) / each_conflict);
        }
        Verdict::Unknown
    }

    /// An input that no question has depended on is false.
    fn outputs(&mut self, gates: &Gates) -> Vec<bool> {
        self.other_work += gates.list.len() as u64 / 8;
        let mut outputs = Vec::with_capacity(gates.list.len());
        for (gate, literal) in gates.list.iter().zip(&self.literals) {
            outputs.push(match literal {
                Some(literal) => self.solver.value_lit(*literal) == lbool::TRUE,
                None => gate.output(|operand| operand.is_true_in(&outputs).into()) & 1 == 1,
            });
        }
        outputs
    }
}
