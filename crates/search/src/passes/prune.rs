//! Removes computations that only feed each other, however many blocks they span.

use dagopt_core::{Effect, Function, Instr, Role, Var};

/// A variable is useful if a result, an effect or a useful variable is made from it, anywhere.
pub(crate) fn prune(function: &mut Function) {
    let is_observed = function.code.iter().any(|instr| instr.head.observes());
    let is_needed =
        |var: &Var| function.role(*var).is(Role::RESULT) || is_observed && function.role(*var).is(Role::VISIBLE);
    let is_effect = |instr: &Instr| instr.head.effect() == Effect::Ordered;
    let mut pending: Vec<Var> = function.variables().filter(is_needed).collect();
    // The assignments of each variable, as linked lists of indices plus one.
    let (mut last, mut earlier) = (vec![0; function.variable_count()], vec![0; function.code.len()]);
    for (index, instr) in function.code.iter().enumerate() {
        match instr.dest.some() {
            _ if is_effect(instr) => pending.extend(function.reads(instr)),
            Some(dest) => earlier[index] = std::mem::replace(&mut last[dest.index()], index as u32 + 1),
            None => {}
        }
    }
    let mut is_useful = vec![false; function.code.len()];
    while let Some(var) = pending.pop() {
        let mut link = std::mem::take(&mut last[var.index()]);
        while let Some(index) = (link as usize).checked_sub(1) {
            is_useful[index] = true;
            pending.extend(function.reads(&function.code[index]));
            link = earlier[index];
        }
    }
    let mut is_useful = is_useful.into_iter();
    function.code.retain(|instr| is_useful.next() == Some(true) || is_effect(instr));
}
