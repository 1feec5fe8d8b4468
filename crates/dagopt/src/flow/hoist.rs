//! Moves what a loop does not change out of its first block.
//!
//! That block runs at least once whenever the loop is entered, so no path gets longer.

use super::dominators::immediate_dominators;
use super::{Budget, FlowGraph, Guarded};
use crate::ir::{Dialect, Effect, Function, Op, Role, Var};

/// What one loop does with a variable. It counts only while `header` is the loop in hand.
#[derive(Clone, Copy)]
struct Usage {
    header: usize,
    assignments: u32,
    /// Whether the first block has read it so far.
    is_read: bool,
}

struct Loops<'a> {
    function: &'a Function,
    graph: &'a FlowGraph,
    guarded: Guarded,
    usages: Vec<Usage>,
    /// For each block, the last loop that it was found to be in.
    member_of: Vec<usize>,
    budget: Budget,
}

impl Loops<'_> {
    fn usage(&mut self, var: Var, header: usize) -> &mut Usage {
        let usage = &mut self.usages[var.index()];
        if usage.header != header {
            *usage = Usage { header, assignments: 0, is_read: false };
        }
        usage
    }

    /// Counts the loop's assignments. Returns whether it has a call or a pointer, unless the budget ran out.
    fn survey(&mut self, before: usize, header: usize) -> Option<bool> {
        let (function, mut pending, mut observes) = (self.function, vec![header], false);
        self.budget.allow(256);
        while let Some(block) = pending.pop() {
            if block != before && std::mem::replace(&mut self.member_of[block], header) != header {
                let (code, predecessors) = (self.graph.code(function, block), &self.graph.blocks[block].predecessors);
                self.budget.spend(code.len() + predecessors.len()).then_some(())?;
                observes |= code.iter().any(|instr| instr.head.observes());
                code.iter()
                    .filter_map(|instr| instr.dest.some())
                    .for_each(|dest| self.usage(dest, header).assignments += 1);
                pending.extend(predecessors.iter().map(|&block| block as usize));
            }
        }
        Some(observes)
    }

    /// The instructions of `header` that give the same value each time round.
    fn invariants(&mut self, before: usize, header: usize) -> Vec<usize> {
        let (function, mut found) = (self.function, Vec::new());
        let Some(observes) = self.survey(before, header) else { return found };
        let is_exposed = |var: Var| observes && function.role(var).is(Role::VISIBLE);
        for index in self.graph.blocks[header].code.clone() {
            let instr = &function.code[index];
            function.reads(instr).for_each(|var| self.usage(var, header).is_read = true);
            let is_invariant = instr.head.effect() == Effect::Pure
                && !instr.head.op.is_division()
                && !self.guarded.contains(index)
                && function.reads(instr).all(|var| self.usage(var, header).assignments == 0 && !is_exposed(var));
            if let Some(dest) = instr.dest.some().filter(|&dest| is_invariant && !is_exposed(dest))
                && let Usage { assignments: assignments @ 1, is_read: false, .. } = self.usage(dest, header)
            {
                *assignments = 0;
                found.push(index);
            }
        }
        found
    }
}

pub(crate) fn hoist(mut function: Function, dialect: Dialect) -> Function {
    let graph = FlowGraph::new(&function);
    let mut loops = Loops {
        function: &function,
        graph: &graph,
        guarded: Guarded::new(&function, dialect),
        usages: vec![Usage { header: 0, assignments: 0, is_read: false }; function.variable_count()],
        member_of: vec![0; graph.blocks.len()],
        budget: Budget::new(&function),
    };
    // Each instruction that moves, and the one that it comes to stand before.
    let mut moves = Vec::new();
    for (header, before) in immediate_dominators(&graph).into_iter().enumerate() {
        // A block with several predecessors begins a loop if its dominator leads nowhere else.
        let Some(before) = before.filter(|_| graph.blocks[header].predecessors.len() > 1) else { continue };
        let (block, code) = (&graph.blocks[before], &function.code[..graph.blocks[before].code.end]);
        let place = match (code.last().map(|last| last.head.op), code.iter().nth_back(1).map(|other| other.head.op)) {
            _ if block.successors.len() > 1 => continue,
            (Some(Op::Goto), Some(Op::If(_))) if dialect.two_way_branches => continue,
            (Some(Op::If(_) | Op::IfFalse(_)), _) => continue,
            (Some(Op::Goto), _) => code.len() - 1,
            _ => code.len(),
        };
        moves.extend(loops.invariants(before, header).into_iter().map(|index| (index, place)));
    }
    if !moves.is_empty() {
        let mut order: Vec<_> = (0..function.code.len()).map(|index| (index, true, index)).collect();
        moves.into_iter().for_each(|(index, place)| order[index] = (place, false, index));
        order.sort();
        function.code = order.into_iter().map(|(.., index)| function.code[index]).collect();
    }
    function
}
