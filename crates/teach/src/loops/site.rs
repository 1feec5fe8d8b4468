//! What is known of one loop, as the code stands.

use dagopt_core::{Function, Instr, Op, Operand, Role, Speller, Var};
use fixedbitset::FixedBitSet as Set;

use crate::analysis::{Solution, live_variables};
use crate::view::{Flow, Outline};

pub(super) struct Site<'a> {
    pub outline: &'a Outline<'a>,
    pub function: &'a Function,
    flow: Flow,
    pub header: usize,
    pub blocks: Vec<usize>,
    /// Its instructions, in the order of the text.
    pub indices: Vec<usize>,
    live: Solution,
    live_after: Vec<Set>,
    /// Whether it has a call or a store through a pointer.
    pub clobbers: bool,
    /// For each variable, the instructions of the loop that assign it.
    assignments: Vec<Vec<usize>>,
}

impl<'a> Site<'a> {
    /// The loop whose header has this label.
    pub fn new(outline: &'a Outline<'a>, label: &str) -> Option<Site<'a>> {
        let (flow, function) = (Flow::new(outline), outline.function);
        let header = flow.blocks.iter().position(|block| block.labels.iter().any(|own| own == label))?;
        let blocks = Some(flow.loop_of(header)).filter(|blocks| !blocks.is_empty())?;
        let indices: Vec<usize> = blocks.iter().flat_map(|&block| outline.blocks[block].code.clone()).collect();
        let mut assignments = vec![Vec::new(); function.variable_count()];
        for &index in indices.iter().filter(|&&index| function.code[index].dest != Var::NONE) {
            assignments[function.code[index].dest.index()].push(index);
        }
        let (live, clobbers) = (
            live_variables(outline).solve(outline),
            indices.iter().any(|&index| function.may_change_all(&function.code[index])),
        );
        Some(Site {
            outline,
            function,
            flow,
            header,
            blocks,
            indices,
            live_after: live.at_instructions(outline),
            live,
            clobbers,
            assignments,
        })
    }

    pub fn code(&self) -> impl Iterator<Item = &'a Instr> {
        self.indices.iter().map(|&index| &self.function.code[index])
    }

    pub fn statement(&self, index: usize) -> String {
        self.outline.spell(&self.function.code[index], &mut Speller::new(self.function))
    }

    pub fn assignments(&self, var: Var) -> &[usize] {
        &self.assignments[var.index()]
    }

    /// Whether a call or a pointer in the loop may change it.
    pub fn is_exposed(&self, var: Var) -> bool {
        self.clobbers && self.function.role(var).is(Role::VISIBLE)
    }

    /// Whether it is a constant, or a variable that the loop leaves alone.
    pub fn keeps(&self, operand: Operand) -> bool {
        operand.var().is_none_or(|var| self.assignments(var).is_empty() && !self.is_exposed(var))
    }

    /// Whether it stores to no element that a load may read.
    pub fn keeps_element(&self, load: &Instr) -> bool {
        let array = self.function.array(load);
        let may_store = |instr: &Instr| {
            instr.head.op == Op::Store && self.function.array(instr).zip(array).is_none_or(|(own, read)| own == read)
        };
        !self.clobbers && !load.head.observes() && !self.code().any(may_store)
    }

    /// The one instruction of the loop that can change a variable.
    pub fn only_assignment(&self, var: Var) -> Option<usize> {
        if let [only] = *self.assignments(var)
            && !self.is_exposed(var)
        {
            Some(only)
        } else {
            None
        }
    }

    pub fn is_live_on_entry(&self, var: Var) -> bool {
        self.live.sets[self.header].top[var.index()]
    }

    pub fn is_live_after(&self, index: usize, var: Var) -> bool {
        self.live_after[index][var.index()]
    }

    /// The edges that leave it, each from a block to another or to the exit.
    fn exits(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        let edges = self
            .blocks
            .iter()
            .flat_map(|&from| self.outline.blocks[from].edges.iter().map(move |edge| (from, edge.to)));
        edges.filter(|(_, to)| to.is_none_or(|to| !self.blocks.contains(&to)))
    }

    pub fn is_live_on_exit(&self, var: Var) -> bool {
        self.exits().any(|(_, to)| to.map_or(&self.live.problem.boundary, |to| &self.live.sets[to].top)[var.index()])
    }

    fn dominates(&self, index: usize, block: usize) -> bool {
        std::iter::successors(Some(block), |&block| self.flow.dominators[block])
            .any(|above| above == self.outline.block_of(index))
    }

    pub fn dominates_exits(&self, index: usize) -> bool {
        self.exits().all(|(from, _)| self.dominates(index, from))
    }

    /// Whether an instruction runs in the first turn, however that ends.
    pub fn always_runs(&self, index: usize) -> bool {
        let mut back_edges = self.flow.loops.iter().filter(|natural| natural.header == self.header);
        self.dominates_exits(index) && back_edges.all(|natural| self.dominates(index, natural.tail))
    }
}
