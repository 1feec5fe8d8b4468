//! Makes each step that may fail run only where a choice needs it.
//!
//! A short arm becomes the lazy steps of its choice: `x != 0 ? 1 / x : 0`. Elsewhere such a step is the one lazy arm
//! of a choice on its guard. If it can trap and is needed under unrelated guards, it runs once under each. A float
//! operation only gives an infinity or a NaN, so it runs once, under the guard that covers all its uses.

use dagopt_core::{Branch, Diagnostic, Guard, Guards, Message, Op, Relation};
use rustc_hash::FxHashMap;

use super::kernel::{Action, Kernel, Step, Term};
use super::operator::{IntegerOp, Operator};
use crate::say;

/// The most lazy steps in one arm.
const LAZY_STEPS: usize = 8;
/// How many times as long the function may become, and by how many more steps.
const MOST_GROWTH: usize = 64;
const SPARE_STEPS: usize = 100_000;

/// Something to be computed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    /// An old step, wherever the guard holds.
    Step(usize, Guard),
    /// A number that is not zero exactly where the guard holds.
    Test(Guard),
}

struct Guarding<'a> {
    kernel: &'a Kernel,
    is_elementwise: bool,
    guards: Guards,
    /// The steps that can trap, or that need one, and are not always needed.
    is_unsafe: Vec<bool>,
    is_lazy: Vec<bool>,
    /// For a load, how many stores to its array come before it; and how many have been made to each array so far.
    stores_before: Vec<usize>,
    stores_made: Vec<usize>,
    made: FxHashMap<Goal, Term>,
    /// What the goal in hand needs first.
    missing: Vec<Goal>,
    is_late: bool,
    body: Vec<Step>,
    last_access: Option<usize>,
}

/// The steps that a step reads, as [`Guards::new`] takes them.
fn operands(steps: &[Step], index: usize) -> impl Iterator<Item = (usize, Option<(usize, bool)>)> {
    let step = &steps[index];
    step.operands.iter().enumerate().filter_map(move |(slot, term)| {
        let arm = (step.action == Action::Choose && slot > 0).then(|| (condition(steps, index), slot == 1));
        if let Term::Step(operand) = term { Some((*operand, arm)) } else { None }
    })
}

/// A number for the condition of a choice: its step, or past the steps if it is an input or an element.
fn condition(steps: &[Step], choice: usize) -> usize {
    if let Term::Step(step) = steps[choice].operands[0] { step } else { steps.len() + choice }
}

fn traps(kernel: &Kernel, step: &Step) -> bool {
    let has_constant_divisor = matches!(step.operands.last(), Some(Term::Integer(1..)));
    match step.action {
        Action::Apply(operator @ Operator::Integer(_)) => operator.may_fail() && !has_constant_divisor,
        Action::Load(array) => !kernel.arrays[array].is_sure_of(&step.operands),
        Action::Call(_) => true,
        Action::Apply(Operator::Float(_))
        | Action::Choose
        | Action::Store(_)
        | Action::Output(_)
        | Action::Part(_)
        | Action::Loop => false,
    }
}

pub(super) fn guard(kernel: &mut Kernel, title: &str, is_elementwise: bool) -> Result<(), Diagnostic> {
    if !kernel.has_choice() {
        return Ok(());
    }
    let steps = &kernel.body;
    let roots = (0..steps.len()).filter(|&index| !steps[index].action.has_value());
    let mut guarding = Guarding {
        kernel,
        is_elementwise,
        guards: Guards::new(steps.len(), roots, |index| operands(steps, index)),
        is_unsafe: Vec::new(),
        is_lazy: vec![false; steps.len()],
        stores_before: vec![0; steps.len()],
        stores_made: vec![0; kernel.arrays.len()],
        made: FxHashMap::default(),
        missing: Vec::new(),
        is_late: false,
        body: Vec::new(),
        last_access: None,
    };
    guarding.survey();
    let refusal = |what: Message| Diagnostic::new(say::cannot_have(title, what));
    guarding.place_all().ok_or_else(|| refusal(say::nested_choices()))?;
    if guarding.is_late {
        return Err(refusal(say::overwritten_choice()).with_help(say::test_before_store()));
    }
    kernel.body = guarding.body;
    Ok(())
}

impl Guarding<'_> {
    fn may_fail(&self, step: &Step) -> bool {
        let has_constant_divisor =
            matches!(step.operands.last(), Some(Term::Float(_))) && step.action == self.action(Op::Div);
        let is_float = matches!(step.action, Action::Apply(operator @ Operator::Float(_)) if operator.may_fail());
        traps(self.kernel, step) || is_float && !has_constant_divisor && !self.is_elementwise
    }

    fn action(&self, op: Op) -> Action {
        Action::Apply(Operator::new(op, self.kernel.ty).expect("every type has it"))
    }

    fn survey(&mut self) {
        let steps = &self.kernel.body;
        let (mut uses, mut stores) = (vec![0; steps.len()], vec![0; self.kernel.arrays.len()]);
        for (index, step) in steps.iter().enumerate() {
            let reads_unsafe = step.reads().any(|operand| self.is_unsafe[operand]);
            self.is_unsafe.push(!self.guards.demands[index].is_always() && (reads_unsafe || traps(self.kernel, step)));
            if self.guards.scope(index).is_some() {
                step.reads().for_each(|operand| uses[operand] += 1);
            }
            if let Action::Load(array) | Action::Store(array) = step.action {
                self.stores_before[index] = stores[array];
                stores[array] += usize::from(!step.action.has_value());
            }
        }
        // Compilers may fuse or widen the operations of one expression.
        let most = if self.is_elementwise {
            0
        } else if self.kernel.is_strict {
            1
        } else {
            LAZY_STEPS
        };
        let choices = (0..steps.len()).filter(|&index| self.guards.scope(index).is_some());
        for (arm, _) in choices.flat_map(|index| operands(steps, index)).filter(|operand| operand.1.is_some()) {
            let (mut tree, mut pending) = (Vec::new(), vec![arm]);
            while let Some(index) = pending.pop()
                && tree.len() < most
            {
                if uses[index] == 1 && steps[index].action != Action::Choose && !self.is_access(&steps[index]) {
                    tree.push(index);
                    pending.extend(steps[index].reads());
                }
            }
            let needs_guard = tree.iter().any(|&index| self.may_fail(&steps[index]));
            tree.into_iter().for_each(|index| self.is_lazy[index] = needs_guard);
        }
    }

    fn is_access(&self, step: &Step) -> bool {
        matches!(step.action, Action::Load(array) | Action::Store(array) if self.kernel.arrays[array].is_written())
    }

    /// Keeps the written order, but that a guarded step waits for its first user. `None` if there are too many steps.
    fn place_all(&mut self) -> Option<()> {
        let steps = &self.kernel.body;
        let mut waiting_loads = vec![Vec::new(); self.kernel.arrays.len()];
        for (index, step) in steps.iter().enumerate() {
            if let Action::Store(array) = step.action {
                std::mem::take(&mut waiting_loads[array]).into_iter().try_for_each(|load| self.reach(load))?;
            }
            let demand = &self.guards.demands[index];
            if demand.is_always() || self.is_access(step) && !self.is_unsafe[index] && !demand.cases.is_empty() {
                self.reach(self.goal(index, Guard::ALWAYS))?;
            } else if let Action::Load(array) = step.action {
                waiting_loads[array].extend(demand.cases.iter().map(|&case| self.goal(index, case)));
            }
        }
        Some(())
    }

    /// The goal that gives the value of a step to a user under `guard`.
    fn goal(&self, index: usize, guard: Guard) -> Goal {
        let own = if self.is_unsafe[index] { self.guards.case_for(index, guard) } else { self.guards.scope(index) };
        Goal::Step(index, own.unwrap_or(guard))
    }

    fn reach(&mut self, goal: Goal) -> Option<()> {
        let mut pending = vec![goal];
        while let Some(&goal) = pending.last() {
            if self.body.len() >= MOST_GROWTH * self.kernel.body.len() + SPARE_STEPS {
                return None;
            }
            if self.made.contains_key(&goal) {
                pending.pop();
                continue;
            }
            // A first try shows what is missing, and adds no step unless nothing is.
            let term = match goal {
                Goal::Step(index, guard) => self.guarded_step(index, guard),
                Goal::Test(guard) => self.test(self.guards.branch(guard).expect("what always holds needs no test")),
            };
            self.made.extend(term.map(|term| (goal, term)));
            pending.extend(self.missing.drain(..).rev());
        }
        Some(())
    }

    fn value_of(&mut self, goal: Goal) -> Term {
        self.made.get(&goal).cloned().unwrap_or_else(|| {
            self.missing.push(goal);
            self.kernel.number(0)
        })
    }

    fn term(&mut self, term: &Term, guard: Guard) -> Term {
        let &Term::Step(index) = term else { return term.clone() };
        if self.is_lazy[index] {
            Term::Lazy(self.step(index, guard).into())
        } else {
            self.value_of(self.goal(index, guard))
        }
    }

    fn step(&mut self, index: usize, guard: Guard) -> Step {
        let (steps, mut operands) = (&self.kernel.body, Vec::new());
        for (slot, term) in steps[index].operands.iter().enumerate() {
            let is_arm = steps[index].action == Action::Choose && slot > 0;
            let branch = is_arm.then(|| Branch { outer: guard, condition: condition(steps, index), holds: slot == 1 });
            let guard = branch.map_or(guard, |branch| self.guards.within(branch));
            operands.push(self.term(term, guard));
        }
        Step::new(steps[index].action, operands)
    }

    fn push(&mut self, step: Step) -> Term {
        self.body.push(step);
        Term::Step(self.body.len() - 1)
    }

    fn choose(&mut self, condition: Term, arm: Term, otherwise: i32) -> Term {
        self.push(Step::new(Action::Choose, [condition, arm, self.kernel.number(otherwise)]))
    }

    fn guarded_step(&mut self, index: usize, guard: Guard) -> Option<Term> {
        let (old, mut step) = (&self.kernel.body[index], self.step(index, guard));
        let test = (guard != Guard::ALWAYS && self.may_fail(old)).then(|| self.value_of(Goal::Test(guard)));
        if !self.missing.is_empty() {
            return None;
        }
        if let (Some(test), Action::Apply(operator), true) = (&test, step.action, self.is_elementwise) {
            // Some elements may be chosen and others not, so the others divide by one.
            let slot = usize::from(operator != Operator::Integer(IntegerOp::Pow));
            step.operands[slot] = self.choose(test.clone(), step.operands[slot].clone(), 1);
        }
        let term = match test {
            Some(test) if !(self.is_elementwise && matches!(step.action, Action::Apply(_))) => {
                self.choose(test, Term::Lazy(step.into()), 0)
            }
            _ => self.push(step),
        };
        if let (Action::Load(array) | Action::Store(array), true) = (old.action, self.is_access(old)) {
            self.is_late |= self.stores_made[array] != self.stores_before[index];
            self.stores_made[array] += usize::from(!old.action.has_value());
            let last = self.body.len() - 1;
            self.body[last].after = self.last_access.replace(last);
        }
        Some(term)
    }

    fn test(&mut self, Branch { outer, condition, holds }: Branch) -> Option<Term> {
        let steps = &self.kernel.body;
        let outer_test = (outer != Guard::ALWAYS).then(|| self.value_of(Goal::Test(outer)));
        let condition = condition
            .checked_sub(steps.len())
            .map_or(Term::Step(condition), |choice| steps[choice].operands[0].clone());
        let mut test = self.term(&condition, outer);
        if !self.missing.is_empty() {
            return None;
        }
        if !holds {
            test = self.push(Step::new(self.action(Op::Compare(Relation::Eq)), [test, self.kernel.number(0)]));
        }
        Some(outer_test.map_or(test.clone(), |outer| self.choose(outer, test, 0)))
    }
}
