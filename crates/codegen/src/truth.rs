//! Finds the steps that serve only as conditions. They are written as truth values, and not as the numbers 1 and 0.

use dagopt_core::Relation;

use super::kernel::{Action, Kernel, Step, Term};

#[derive(Clone, Copy)]
pub(super) enum Logic {
    Compare(Relation),
    /// `a ? b : 0`
    And,
    /// `a ? 1 : c`
    Or,
    /// `a == 0`, of a truth value.
    Not,
}

/// How a step can be written as a truth value.
fn logic(step: &Step, earlier: &[Option<Logic>], kernel: &Kernel) -> Option<Logic> {
    let [zero, one] = [0, 1].map(|n| kernel.number(n));
    let is_constant = |term: &Term| matches!(term, Term::Integer(_) | Term::Float(_));
    match (step.action, &step.operands[..]) {
        (Action::Choose, [_, a, b]) if step.is_lazy() || is_constant(a) && is_constant(b) => None,
        (Action::Choose, [_, _, b]) if *b == zero => Some(Logic::And),
        (Action::Choose, [_, a, _]) if *a == one => Some(Logic::Or),
        // Compilers warn about `a < a`, but not inside the helper that gives a number.
        (Action::Apply(operator), [a, b]) if a != b => match (operator.relation()?, a) {
            (Relation::Eq, &Term::Step(a)) if *b == zero && earlier[a].is_some() => Some(Logic::Not),
            (relation, _) => Some(Logic::Compare(relation)),
        },
        _ => None,
    }
}

/// For each step, how it is written if it is a truth value.
pub(super) fn truth_values(steps: &[Step], kernel: &Kernel) -> Vec<Option<Logic>> {
    let mut truths = Vec::with_capacity(steps.len());
    steps.iter().for_each(|step| truths.push(logic(step, &truths, kernel)));
    for (index, step) in steps.iter().enumerate().rev() {
        let tested = tested_slots(step, truths[index]);
        for (slot, term) in step.operands.iter().enumerate() {
            match term {
                &Term::Step(operand) if !tested.contains(&slot) => truths[operand] = None,
                Term::Lazy(lazy) => lazy.reads().for_each(|operand| truths[operand] = None),
                Term::Step(_)
                | Term::Input(_)
                | Term::Integer(_)
                | Term::Float(_)
                | Term::Exact(_)
                | Term::Index(_)
                | Term::Element(..) => {}
            }
        }
    }
    truths
}

/// The operands of which a step needs only the truth, given how it is written.
pub(super) fn tested_slots(step: &Step, logic: Option<Logic>) -> &'static [usize] {
    match logic {
        Some(Logic::And) => &[0, 1],
        Some(Logic::Or) => &[0, 2],
        Some(Logic::Not) => &[0],
        None if step.action == Action::Choose => &[0],
        Some(Logic::Compare(_)) | None => &[],
    }
}
