//! Finds the invariant statements of a loop, and moves those before it that the books' conditions allow.

use dagopt_core::{Effect, Failure, Guarded, Instr, Message, Op, Operand};

use super::edit::Edit;
use super::site::Site;
use crate::say;

/// The instruction of the loop that gives an operand its value wherever the loop uses it.
fn only_definition(site: &Site, operand: Operand) -> Option<usize> {
    let var = operand.var()?;
    let index = site.only_assignment(var)?;
    (!site.is_live_on_entry(var)).then_some(index)
}

/// In the order in which they are found, which puts each after those that it reads.
fn invariants(site: &Site) -> Vec<usize> {
    let (function, mut found) = (site.function, Vec::new());
    loop {
        let before = found.len();
        for &index in &site.indices {
            let instr = &function.code[index];
            let is_steady =
                instr.head.effect() == Effect::Pure || instr.head.op == Op::Load && site.keeps_element(instr);
            let is_invariant = |&operand: &Operand| {
                site.keeps(operand) || only_definition(site, operand).is_some_and(|at| found.contains(&at))
            };
            if instr.dest.some().is_some()
                && is_steady
                && !found.contains(&index)
                && function.operands(instr).iter().all(is_invariant)
            {
                found.push(index);
            }
        }
        if found.len() == before {
            return found;
        }
    }
}

fn can_fail(site: &Site, instr: &Instr) -> bool {
    match instr.head.failure() {
        Failure::Never => false,
        Failure::ZeroDivisor => {
            site.function.value(site.function.operands(instr)[1]).is_none_or(|divisor| divisor.is_zero())
        }
        Failure::Domain | Failure::Unknown => true,
    }
}

/// Why an invariant statement must stay, if it must.
fn obstacle(site: &Site, edit: &Edit, index: usize, guarded: &Guarded) -> Option<Message> {
    let (instr, name) = (&site.function.code[index], edit.name(site.function.code[index].dest));
    let stays =
        |operand: &&Operand| only_definition(site, **operand).is_some_and(|at| !edit.replaced.contains_key(&at));
    if site.only_assignment(instr.dest).is_none() {
        return Some(say::assigned_elsewhere(name));
    }
    if site.is_live_on_entry(instr.dest) {
        let escapes = !site.dominates_exits(index) && site.is_live_on_exit(instr.dest);
        return Some(if escapes { say::may_be_skipped(name) } else { say::older_value_used(name) });
    }
    if can_fail(site, instr) && guarded.contains(index) {
        return Some(say::only_a_choice_needs_it());
    }
    if can_fail(site, instr) && !site.always_runs(index) {
        return Some(say::may_fail());
    }
    site.function.operands(instr).iter().find(stays).map(|&operand| say::operand_stays(edit.name(operand)))
}

pub(super) fn move_invariants(site: &Site, edit: &mut Edit) -> Vec<Message> {
    let (guarded, mut sentences) = (Guarded::new(site.function, site.outline.program.dialect), Vec::new());
    for index in invariants(site) {
        let (instr, statement) = (&site.function.code[index], site.statement(index));
        let from_loop = site.function.operands(instr).iter().find(|&&operand| !site.keeps(operand));
        let is_invariant = match from_loop {
            Some(&operand) => say::invariant_by(statement, edit.name(operand)),
            None => say::invariant(statement),
        };
        let name = edit.name(instr.dest);
        let outcome = obstacle(site, edit, index, &guarded).map(say::stays_because).unwrap_or_else(|| {
            edit.preheader.push(edit.old(index));
            edit.replaced.insert(index, Vec::new());
            say::moves(
                name.clone(),
                if site.dominates_exits(index) { say::dominates_exits() } else { say::not_needed_where_skipped(name) },
            )
        });
        sentences.push(say::two_sentences(is_invariant, outcome));
    }
    if sentences.is_empty() { vec![say::no_invariant()] } else { sentences }
}
