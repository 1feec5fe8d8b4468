//! Proves two programs equivalent, one case of their conditions after another.
//!
//! In each case both are straight lines. Their results must have one normal form, or else, among integers, the SAT
//! solver must find no input on which they differ.

use std::collections::BTreeMap;

use dagopt_core::{Failure, Function, Op, Options, Program, Relation, Role, Ty, Value, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blast::Blaster;
use super::symbolic::State;
use super::terms::{Term, Terms};
use crate::run::{Code, World};

/// The most cases, and the most instructions in all of them together, before a last one begins.
const MOST_CASES: usize = 256;
const MOST_INSTRUCTIONS: usize = 200_000;
/// How many instructions a loop with constant bounds may add to a path.
const LOOP_INSTRUCTIONS: usize = 20_000;

pub(super) enum Decision {
    Proved,
    /// The programs probably differ where the unknowns, by their keys, have these values. A run must show it.
    Suspect(BTreeMap<u64, Value>),
    Open,
}

/// What is done with an instruction in one case.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Run,
    /// It is a choice or a branch, and this is whether its condition holds.
    Decide(bool),
    /// It is guarded, and no choice takes its value.
    Skip,
}

struct Visit {
    index: usize,
    turn: Turn,
}

pub(super) struct Condition {
    pub term: Term,
    pub holds: bool,
}

pub(super) struct Run {
    /// The contents of the arrays, the results, and the side effects.
    pub outcome: Vec<Term>,
    pub divisors: Vec<Term>,
    /// The other operations that can fail.
    partial: Vec<Term>,
}

/// Both programs along one path each, and the conditions under which they take those.
pub(super) struct Case {
    pub terms: Terms,
    pub runs: [Run; 2],
    pub conditions: Vec<Condition>,
}

impl Case {
    /// Whether the second has no operation that can fail but those of the first, divisions aside.
    pub fn fails_no_more(&self) -> bool {
        let succeeded: FxHashSet<&Term> = self.runs[0].partial.iter().collect();
        self.runs[1].partial.iter().all(|operation| succeeded.contains(operation))
    }

    fn has_one_normal_form(&mut self) -> bool {
        let [first, second] = &self.runs;
        first.outcome == second.outcome
            && self.fails_no_more()
            && self.terms.are_nonzero(second.divisors.clone(), first.divisors.clone()) == Some(true)
    }
}

struct Proof<'a> {
    programs: [Code<'a>; 2],
    world: World,
    results: Vec<&'a str>,
    ty: Ty,
}

/// Whether normal forms show that the second program does what the first does, and fails only where the first does.
pub fn is_proved(first: &Program, second: &Program) -> bool {
    Proof::new(first, second).holds_by_normal_forms()
}

pub(super) fn decide(first: &Program, second: &Program, watch: &Options) -> Decision {
    let proof = Proof::new(first, second);
    // The solver's turn tries the normal form of each case too, so only choices can need one before it.
    if (!proof.ty.is_int() || proof.has(|op| op == Op::Select)) && proof.holds_by_normal_forms() {
        return Decision::Proved;
    }
    if !proof.ty.is_int() {
        return Decision::Open;
    }
    let mut blaster = Blaster::new(proof.ty, watch);
    proof.in_each_case(!proof.are_arms_total(), |case| blaster.decide(case))
}

/// The term that a choice or a branch tests.
fn condition(state: &mut State, function: &Function, index: usize) -> Option<Term> {
    let (op, operands) = (function.code[index].head.op, function.operands(&function.code[index]));
    let first = state.operand(operands[0])?;
    let (relation, second) = match op {
        Op::If(Some(relation)) | Op::IfFalse(Some(relation)) => (relation, state.operand(operands[1])?),
        _ => (Relation::Ne, state.terms.number(0)),
    };
    Some(state.terms.apply(Op::Compare(relation), &[first, second]))
}

fn chosen_slot(holds: bool) -> usize {
    if holds { 1 } else { 2 }
}

fn is_branch(op: Op) -> bool {
    matches!(op, Op::If(_) | Op::IfFalse(_))
}

/// Whether an instruction goes to its label.
fn jumps(op: Op, turn: Turn) -> bool {
    op == Op::Goto || is_branch(op) && turn == Turn::Decide(matches!(op, Op::If(_)))
}

impl<'a> Proof<'a> {
    fn new(first: &'a Program, second: &'a Program) -> Proof<'a> {
        let (world, results) = (World::new(first, second), super::results(&first.functions[0]));
        Proof { programs: [first, second].map(Code::new), world, results, ty: first.arith.ty() }
    }

    fn has(&self, is_wanted: fn(Op) -> bool) -> bool {
        self.programs.iter().flat_map(|code| &code.function().code).any(|instr| is_wanted(instr.head.op))
    }

    /// Where nothing that is guarded can fail, a choice is an operator like any other.
    fn are_arms_total(&self) -> bool {
        self.programs.iter().all(|code| {
            let mut instrs = code.function().code.iter().enumerate();
            instrs.all(|(index, instr)| !code.guarded.contains(index) || instr.head.failure() == Failure::Never)
        })
    }

    fn holds_by_normal_forms(&self) -> bool {
        let holds = |splits_choices| matches!(self.in_each_case(splits_choices, |_| Decision::Open), Decision::Proved);
        self.are_arms_total() && holds(false) || self.has(|op| op == Op::Select) && holds(true)
    }

    /// `otherwise` decides a case whose normal forms differ.
    fn in_each_case(&self, splits_choices: bool, mut otherwise: impl FnMut(&Case) -> Decision) -> Decision {
        // The outcome of each distinct condition, in the order in which they are met. False comes first.
        let (mut outcomes, mut instructions) = (Vec::new(), 0);
        for _ in 0..MOST_CASES {
            let Some(paths) = self.paths(splits_choices, &mut outcomes) else { break };
            let Some(mut case) = self.case(&paths) else { break };
            if !case.has_one_normal_form() {
                match otherwise(&case) {
                    Decision::Proved => {}
                    decision => return decision,
                }
            }
            while outcomes.pop_if(|outcome| *outcome).is_some() {}
            let Some(last) = outcomes.last_mut() else { return Decision::Proved };
            *last = true;
            instructions +=
                paths[0].len() + paths[1].len() + (case.terms.ring.spent_share() * MOST_INSTRUCTIONS as f64) as usize;
            if instructions > MOST_INSTRUCTIONS {
                break;
            }
        }
        Decision::Open
    }

    /// The way through each program if the conditions have these outcomes. Any further condition is taken as false.
    /// `None` for a loop that tests an unknown value.
    fn paths(&self, splits_choices: bool, outcomes: &mut Vec<bool>) -> Option<[Vec<Visit>; 2]> {
        let (mut terms, mut places) = (Terms::new(self.ty), FxHashMap::<Term, usize>::default());
        let needs_values = splits_choices || self.has(is_branch);
        let [first, second] = self.programs.each_ref().map(|code| {
            let (function, mut path, mut tested) = (code.function(), Vec::new(), FxHashSet::default());
            let (mut state, mut index) = (State::new(function, &self.world, &mut terms), 0);
            while let Some(instr) = function.code.get(index) {
                let (op, mut turn) = (instr.head.op, Turn::Run);
                if is_branch(op) || splits_choices && op == Op::Select {
                    let condition = condition(&mut state, function, index)?;
                    let (test, is_negated) = state.terms.test(condition);
                    let holds = match state.terms.value(test) {
                        Some(value) => !value.is_zero(),
                        None if !tested.insert(index) => return None,
                        None => {
                            let count = places.len();
                            let place = *places.entry(test).or_insert(count);
                            outcomes.resize(outcomes.len().max(place + 1), false);
                            outcomes[place]
                        }
                    };
                    turn = Turn::Decide(holds != is_negated);
                }
                if needs_values && !op.has_target() {
                    state.step(instr, if let Turn::Decide(holds) = turn { Some(chosen_slot(holds)) } else { None })?;
                }
                path.push(Visit { index, turn });
                if path.len() > function.code.len() + LOOP_INSTRUCTIONS {
                    return None;
                }
                index = match op {
                    _ if jumps(op, turn) => code.labelled(instr.head.aux).unwrap_or(usize::MAX),
                    Op::Return | Op::Halt => usize::MAX,
                    _ => index + 1,
                };
            }
            if splits_choices {
                skip_unchosen(code, &mut path);
            }
            Some(path)
        });
        Some([first?, second?])
    }

    /// The terms are made afresh, so that nothing which was skipped can be taken for equal to anything.
    fn case(&self, paths: &[Vec<Visit>; 2]) -> Option<Case> {
        let (original, mut terms, mut conditions) = (self.programs[0].function(), Terms::new(self.ty), Vec::new());
        let is_scratch =
            |array: &str| original.frame.names.find(array).is_some_and(|var| original.role(Var(var)).is(Role::SCRATCH));
        let [first, second] = [0, 1].map(|side| {
            let (code, function) = (&self.programs[side], self.programs[side].function());
            let mut state = State::new(function, &self.world, &mut terms);
            for &Visit { index, turn } in &paths[side] {
                let (instr, mut chosen) = (&function.code[index], None);
                if let Turn::Decide(holds) = turn {
                    conditions.push(Condition { term: condition(&mut state, function, index)?, holds });
                    chosen = Some(chosen_slot(holds));
                }
                if turn != Turn::Skip && !instr.head.op.has_target() {
                    state.step(instr, chosen)?;
                } else if jumps(instr.head.op, turn) && self.world.is_destination(code, instr.head.aux) {
                    state.leave(function.symbol(instr.head.aux));
                }
            }
            let arrays = self.world.arrays().filter(|array| !is_scratch(array));
            let mut outcome = arrays.map(|array| state.contents(array)).collect::<Option<Vec<Term>>>()?;
            outcome.extend(self.results.iter().map(|name| state.variable(name)));
            outcome.push(state.effects);
            Some(Run {
                outcome,
                divisors: std::mem::take(&mut terms.divisors),
                partial: std::mem::take(&mut terms.partial),
            })
        });
        Some(Case { runs: [first?, second?], terms, conditions })
    }
}

fn skip_unchosen(code: &Code, path: &mut [Visit]) {
    let function = code.function();
    let mut is_needed = vec![false; function.variable_count()];
    for Visit { index, turn } in path.iter_mut().rev() {
        let instr = &function.code[*index];
        if !instr.dest.some().is_some_and(|dest| std::mem::take(&mut is_needed[dest.index()]))
            && code.guarded.contains(*index)
        {
            *turn = Turn::Skip;
            continue;
        }
        let is_read = |slot: usize| match *turn {
            Turn::Decide(holds) if instr.head.op == Op::Select => slot == 0 || slot == chosen_slot(holds),
            _ => true,
        };
        let read = function.operands(instr).iter().enumerate().filter(|&(slot, _)| is_read(slot));
        read.filter_map(|(_, operand)| operand.var()).for_each(|var| is_needed[var.index()] = true);
    }
}
