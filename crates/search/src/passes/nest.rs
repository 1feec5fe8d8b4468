//! The loops of a function as the passes see them: one for each header, the outer ones first.

use dagopt_core::{BasicBlock, Budget, Dialect, Effect, FlowGraph, Function, Instr, Op, Role, Var, find_loops};
use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;

pub(super) struct Nest {
    pub dominators: Vec<Option<usize>>,
    pub loops: Vec<Region>,
}

/// The blocks of all natural loops with one header.
pub(super) struct Region {
    pub header: usize,
    /// In order.
    pub blocks: Vec<usize>,
}

/// What a loop changes.
#[derive(Default)]
pub(super) struct Changes {
    pub assignments: FxHashMap<Var, u32>,
    /// The arrays that it stores to; `None` stands for any.
    stored: FxHashSet<Option<Var>>,
    /// Whether it has a call or a pointer.
    observes: bool,
}

impl Nest {
    /// In a huge function, some loops may be left out.
    pub fn new(function: &Function, graph: &FlowGraph) -> Nest {
        let jumps_back =
            |(index, block): (usize, &BasicBlock)| block.successors.iter().any(|&next| next as usize <= index);
        if !graph.blocks.iter().enumerate().any(jumps_back) {
            return Nest { dominators: Vec::new(), loops: Vec::new() };
        }
        let (dominators, mut natural) = find_loops(&graph.successor_lists());
        natural.sort_by_key(|natural| natural.header);
        let (mut loops, mut budget) = (Vec::new(), Budget::new(function));
        for same in natural.chunk_by(|a, b| a.header == b.header) {
            let mut blocks: Vec<usize> = same.iter().flat_map(|natural| &natural.blocks).copied().collect();
            blocks.sort_unstable();
            blocks.dedup();
            let is_whole = same.iter().all(|natural| !natural.blocks.is_empty());
            if is_whole && budget.spend(blocks.iter().map(|&block| graph.blocks[block].code.len()).sum()) {
                loops.push(Region { header: same[0].header, blocks });
            }
        }
        loops.sort_by_key(|region| std::cmp::Reverse(region.blocks.len()));
        Nest { dominators, loops }
    }
}

/// Whether a block is only the second target of the branch before it.
pub(super) fn is_second_target(function: &Function, graph: &FlowGraph, block: usize, dialect: Dialect) -> bool {
    let before = graph.blocks[block].code.start.checked_sub(1).map(|index| function.code[index].head.op);
    dialect.two_way_branches && matches!(before, Some(Op::If(_)))
}

/// The last instruction of a block, and its index.
pub(super) fn last(function: &Function, graph: &FlowGraph, block: usize) -> (Instr, usize) {
    let index = graph.blocks[block].code.end - 1;
    (function.code[index], index)
}

impl Region {
    pub fn contains(&self, block: usize) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    pub fn indices<'a>(&'a self, graph: &'a FlowGraph) -> impl Iterator<Item = usize> + 'a {
        self.blocks.iter().flat_map(|&block| graph.blocks[block].code.clone())
    }

    /// The predecessors of the header that lie inside the loop, or outside.
    pub fn predecessors<'a>(&'a self, graph: &'a FlowGraph, are_inside: bool) -> impl Iterator<Item = usize> + 'a {
        let all = graph.blocks[self.header].predecessors.iter().map(|&block| block as usize);
        all.filter(move |&block| self.contains(block) == are_inside)
    }

    /// The place for code that runs once whenever the loop is entered, unless reaching it would take a jump.
    /// It may get a label, so there must be one call for a loop.
    pub fn preheader(&self, graph: &FlowGraph, editor: &mut Editor, dialect: Dialect) -> Option<usize> {
        let (entries, function): (Vec<usize>, _) = (self.predecessors(graph, false).collect(), &editor.function);
        if let (&[entry], 1..) = (&entries[..], self.header)
            && let (Instr { head, .. }, jump) = last(function, graph, entry)
            && head.op == Op::Goto
            && !is_second_target(function, graph, entry, dialect)
        {
            return Some(jump);
        }
        let falls =
            |&block: &usize| !matches!(last(function, graph, block).0.head.op, Op::Goto | Op::Return | Op::Halt);
        if self.header.checked_sub(1).filter(falls).is_some_and(|before| self.contains(before)) {
            return None;
        }
        let start = graph.blocks[self.header].code.start;
        let enters =
            |(jump, _): &(Instr, usize)| jump.head.op.has_target() && jump.head.aux == function.code[start].head.aux;
        let jumps: Vec<(Instr, usize)> =
            entries.iter().map(|&entry| last(function, graph, entry)).filter(enters).collect();
        if !jumps.is_empty() {
            let label = editor.new_label();
            editor.insert_label(start, label);
            jumps.iter().for_each(|jump| editor.function.to_mut().code[jump.1].head.aux = label);
        }
        Some(start)
    }
}

impl Changes {
    pub fn new(function: &Function, indices: impl Iterator<Item = usize>) -> Changes {
        let mut changes = Changes::default();
        indices.for_each(|index| changes.add(function, &function.code[index]));
        changes
    }

    pub fn add(&mut self, function: &Function, instr: &Instr) {
        instr.dest.some().into_iter().for_each(|dest| *self.assignments.entry(dest).or_default() += 1);
        self.observes |= instr.head.observes();
        if instr.head.clobbers() || matches!(instr.head.op, Op::Store | Op::Free) {
            self.stored.insert(if instr.head.clobbers() { None } else { function.array(instr) });
        }
    }

    /// Whether a call or a pointer may read or change a variable.
    pub fn exposes(&self, function: &Function, var: Var) -> bool {
        self.observes && function.role(var).is(Role::VISIBLE)
    }

    pub fn keeps(&self, function: &Function, var: Var) -> bool {
        self.assignments.get(&var).is_none_or(|&count| count == 0) && !self.exposes(function, var)
    }

    /// Whether an instruction only computes a value, and the same one before and after these changes.
    pub fn keeps_value(&self, function: &Function, instr: &Instr) -> bool {
        let keeps_memory = match (instr.head.effect(), instr.head.op, function.array(instr)) {
            (Effect::Pinned, Op::Load, array @ Some(_)) => {
                !self.stored.contains(&array) && !self.stored.contains(&None)
            }
            (Effect::Pinned, Op::Load, None) => self.stored.is_empty(),
            (effect, ..) => effect == Effect::Pure,
        };
        keeps_memory && instr.dest != Var::NONE && function.reads(instr).all(|var| self.keeps(function, var))
    }
}
