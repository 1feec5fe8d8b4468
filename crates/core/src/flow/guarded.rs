//! Finds the statements that may fail without harm, because only choices need their values.
//!
//! `t1 = 1 / x; y = x ? t1 : 0` is how `y = x ? 1 / x : 0` is written with one operator a statement, so it too must
//! run at zero. A statement is guarded if its value goes only to the arms of choices, or to other guarded statements,
//! within its block.

use super::{FlowGraph, Liveness};
use crate::ir::{Dialect, Effect, Function, Op, Role};

/// How the value that a variable has at some point is used in the rest of its block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Never,
    InArms,
    Always,
}

/// One flag for each instruction; none at all if the function has no choice.
#[derive(Default)]
pub struct Guarded(Vec<bool>);

impl Guarded {
    pub fn new(function: &Function, dialect: Dialect) -> Guarded {
        // Where a division traps, it does so whether it is chosen or not.
        if dialect.division_traps || function.code.iter().all(|instr| instr.head.op != Op::Select) {
            return Guarded::default();
        }
        let graph = FlowGraph::new(function);
        let mut liveness = Liveness::new(function, &graph, dialect);
        let (mut is_guarded, count) = (vec![false; function.code.len()], function.variable_count());
        let (mut uses, mut next_assignment) = (vec![Use::Never; count], vec![usize::MAX; count]);
        for (number, block) in graph.blocks.iter().enumerate().rev() {
            let (is_live, mut next_observer) = (liveness.after(number), None);
            for index in block.code.clone().rev() {
                let instr = &function.code[index];
                if let Some(dest) = instr.dest.some() {
                    let overwritten = std::mem::replace(&mut next_assignment[dest.index()], index);
                    let is_seen =
                        function.role(dest).is(Role::VISIBLE) && next_observer.is_some_and(|at| at <= overwritten);
                    is_guarded[index] = std::mem::replace(&mut uses[dest.index()], Use::Never) == Use::InArms
                        && instr.head.effect() != Effect::Ordered
                        && !is_seen
                        && (overwritten < block.code.end || !is_live(dest));
                }
                next_observer = if instr.head.observes() { Some(index) } else { next_observer };
                for (slot, operand) in function.operands(instr).iter().enumerate() {
                    let kind = if is_guarded[index] || instr.head.op == Op::Select && slot > 0 {
                        Use::InArms
                    } else {
                        Use::Always
                    };
                    operand.var().into_iter().for_each(|var| uses[var.index()] = kind.max(uses[var.index()]));
                }
            }
            let reads = graph.code(function, number).iter().flat_map(|instr| function.reads(instr));
            reads.for_each(|var| uses[var.index()] = Use::Never);
        }
        Guarded(is_guarded)
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index) == Some(&true)
    }
}
