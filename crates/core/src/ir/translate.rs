//! `-O0`: the code as it was written, one operator a statement.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::ir::{Flags, Function, Op, Operand, Role};

/// Removes each implicit copy that no call stands in the way of.
pub fn translate(function: &Function) -> Cow<'_, Function> {
    let is_hidden_copy = |index: usize| {
        let instr = &function.code[index];
        instr.head.is_implicit()
            || instr.head.op == Op::Copy && instr.head.is_kept() && function.name(instr.dest).is_empty()
    };
    if !(0..function.code.len()).any(is_hidden_copy) {
        return Cow::Borrowed(function);
    }
    // For each variable, how many calls come before its last use, be that through further copies.
    let mut calls_before_use = vec![0; function.variable_count()];
    let mut calls = function.code.iter().filter(|instr| instr.head.clobbers()).count();
    let mut is_dropped = vec![false; function.code.len()];
    for (index, instr) in function.code.iter().enumerate().rev() {
        calls -= usize::from(instr.head.clobbers());
        let mut used_after = calls;
        if is_hidden_copy(index) {
            used_after = calls_before_use[instr.dest.index()];
            is_dropped[index] =
                used_after <= calls || !function.reads(instr).any(|var| function.role(var).is(Role::VISIBLE));
        }
        function
            .reads(instr)
            .for_each(|var| calls_before_use[var.index()] = used_after.max(calls_before_use[var.index()]));
    }
    let mut out = function.emptied();
    let mut stands_for: Vec<Operand> = function.variables().map(Operand::from).collect();
    for (instr, is_dropped) in function.code.iter().zip(is_dropped) {
        let resolve = |operand: &Operand| operand.var().map_or(*operand, |var| stands_for[var.index()]);
        let operands: SmallVec<[Operand; 4]> = function.operands(instr).iter().map(resolve).collect();
        if is_dropped {
            stands_for[instr.dest.index()] = operands[0];
        } else {
            let flags = if instr.head.is_implicit() { Flags::NONE } else { instr.head.flags };
            out.push(crate::ir::Head { flags, ..instr.head }, instr.dest, &operands, instr.statement);
        }
    }
    Cow::Owned(out)
}
