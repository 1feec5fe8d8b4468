//! Proves two blocks equivalent, one case of their conditions after another.

use dagopt_core::{Failure, FlowGraph, Function, Guarded, Op, Program, Role, Ty, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbolic::State;
use super::terms::{Term, Terms};
use crate::run::World;

/// The most cases, and the most instructions in all of them together.
const MOST_CASES: usize = 256;
const MOST_INSTRUCTIONS: usize = 200_000;

/// What is done with an instruction in one case.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Run,
    /// It is a choice, and takes the operand at this place.
    Choose(usize),
    /// It is guarded, and no choice takes its value.
    Skip,
}

struct Proof<'a> {
    functions: [&'a Function; 2],
    guarded: [Guarded; 2],
    world: World,
    results: Vec<&'a str>,
    ty: Ty,
}

/// Whether the second program certainly does what the first does, and fails only where the first does.
pub fn is_proved(first: &Program, second: &Program) -> bool {
    let functions = [first, second].map(|program| &program.functions[0]);
    if !functions.iter().all(|function| FlowGraph::new(function).is_straight()) {
        return false;
    }
    let guarded = functions.map(|function| Guarded::new(function, first.dialect));
    let proof = Proof {
        functions,
        guarded,
        world: World::new(first, second),
        results: super::results(functions[0]),
        ty: first.arith.ty(),
    };
    proof.holds_without_cases() || proof.holds_in_each_case()
}

impl Proof<'_> {
    /// Where nothing that is guarded can fail, a choice is an operator like any other.
    fn holds_without_cases(&self) -> bool {
        let is_total = |(function, guarded): (&&Function, &Guarded)| {
            let mut code = function.code.iter().enumerate();
            code.all(|(index, instr)| !guarded.contains(index) || instr.head.failure() == Failure::Never)
        };
        self.functions.iter().zip(&self.guarded).all(is_total)
            && self.holds(&self.functions.map(|function| vec![Turn::Run; function.code.len()]))
    }

    fn holds_in_each_case(&self) -> bool {
        let length: usize = self.functions.iter().map(|function| function.code.len()).sum();
        // The outcome of each distinct condition, in the order in which they are met. False comes first.
        let mut outcomes = Vec::new();
        for _ in 0..MOST_CASES.min(MOST_INSTRUCTIONS / length.max(1)) {
            let has_choice = |turns: &[Vec<Turn>; 2]| turns.iter().flatten().any(|turn| *turn != Turn::Run);
            if !self.turns(&mut outcomes).is_some_and(|turns| has_choice(&turns) && self.holds(&turns)) {
                return false;
            }
            while outcomes.pop_if(|outcome| *outcome).is_some() {}
            let Some(last) = outcomes.last_mut() else { return true };
            *last = true;
        }
        false
    }

    /// What each instruction does if the conditions have these outcomes. Any further condition is taken as false.
    fn turns(&self, outcomes: &mut Vec<bool>) -> Option<[Vec<Turn>; 2]> {
        let (mut terms, mut places) = (Terms::new(self.ty), FxHashMap::<Term, usize>::default());
        let [first, second] = [0, 1].map(|side| {
            let (function, mut turns) = (self.functions[side], Vec::new());
            let mut state = State::new(function, &self.world, &mut terms);
            for instr in &function.code {
                let mut chosen = None;
                if instr.head.op == Op::Select {
                    let condition = state.operand(function.operands(instr)[0])?;
                    let (test, is_negated) = state.terms.test(condition);
                    let holds = state.terms.value(test).map(|value| !value.is_zero()).unwrap_or_else(|| {
                        let count = places.len();
                        let place = *places.entry(test).or_insert(count);
                        outcomes.resize(outcomes.len().max(place + 1), false);
                        outcomes[place]
                    });
                    chosen = Some(if holds != is_negated { 1 } else { 2 });
                }
                state.step(instr, chosen)?;
                turns.push(chosen.map_or(Turn::Run, Turn::Choose));
            }
            skip_unchosen(function, &self.guarded[side], &mut turns);
            Some(turns)
        });
        Some([first?, second?])
    }

    /// The terms are made afresh, so that nothing which was skipped can be taken for equal to anything.
    fn holds(&self, turns: &[Vec<Turn>; 2]) -> bool {
        let (original, mut terms) = (self.functions[0], Terms::new(self.ty));
        let is_scratch =
            |array: &str| original.frame.names.find(array).is_some_and(|var| original.role(Var(var)).is(Role::SCRATCH));
        let [first, second] = [0, 1].map(|side| {
            let mut state = State::new(self.functions[side], &self.world, &mut terms);
            for (instr, &turn) in self.functions[side].code.iter().zip(&turns[side]) {
                match turn {
                    Turn::Run => state.step(instr, None)?,
                    Turn::Choose(slot) => state.step(instr, Some(slot))?,
                    Turn::Skip => {}
                }
            }
            let mut outcome = state.memory(|array| !is_scratch(array))?;
            outcome.extend(self.results.iter().map(|name| state.variable(name)));
            outcome.push(state.effects);
            Some((outcome, std::mem::take(&mut terms.divisors), std::mem::take(&mut terms.partial)))
        });
        let (Some((old, old_divisors, old_partial)), Some((new, divisors, partial))) = (first, second) else {
            return false;
        };
        let succeeded: FxHashSet<Term> = old_partial.into_iter().collect();
        old == new
            && partial.iter().all(|operation| succeeded.contains(operation))
            && terms.are_nonzero(divisors, old_divisors) == Some(true)
    }
}

fn skip_unchosen(function: &Function, guarded: &Guarded, turns: &mut [Turn]) {
    let mut is_needed = vec![false; function.variable_count()];
    for (index, (instr, turn)) in function.code.iter().zip(turns).enumerate().rev() {
        if !instr.dest.some().is_some_and(|dest| std::mem::take(&mut is_needed[dest.index()]))
            && guarded.contains(index)
        {
            *turn = Turn::Skip;
            continue;
        }
        let is_read = |slot: usize| if let Turn::Choose(chosen) = *turn { slot == 0 || slot == chosen } else { true };
        let read = function.operands(instr).iter().enumerate().filter(|&(slot, _)| is_read(slot));
        read.filter_map(|(_, operand)| operand.var()).for_each(|var| is_needed[var.index()] = true);
    }
}
