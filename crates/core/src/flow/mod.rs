//! Basic blocks, and what can be learned across them.

mod dominators;
mod guarded;
mod liveness;
mod loops;

use std::ops::Range;

use smallvec::SmallVec;

pub use dominators::immediate_dominators;
pub use guarded::Guarded;
pub use liveness::{LiveSets, Liveness, Walker, read_elsewhere};
pub use loops::{Loop, find_loops, irreducible_cycles, loops_from};

use crate::ir::{Function, Instr, Op};

#[derive(Default)]
pub struct BasicBlock {
    pub code: Range<usize>,
    /// A jump's target comes before the block that it would otherwise fall into.
    pub successors: SmallVec<[u32; 2]>,
    pub predecessors: SmallVec<[u32; 2]>,
    /// Whether the function can end after it.
    pub exits: bool,
}

/// The first block is the entry. There is always one.
pub struct FlowGraph {
    pub blocks: Vec<BasicBlock>,
    labels: Vec<Option<u32>>,
}

impl FlowGraph {
    pub fn new(function: &Function) -> FlowGraph {
        let mut graph = FlowGraph { blocks: Vec::new(), labels: vec![None; function.frame.symbols.len()] };
        let mut start = 0;
        for (index, instr) in function.code.iter().enumerate() {
            if instr.head.op == Op::Label {
                graph.close(&mut start, index);
                graph.labels[instr.head.aux as usize] = Some(graph.blocks.len() as u32);
            } else if instr.head.op.ends_block() {
                graph.close(&mut start, index + 1);
            }
        }
        graph.close(&mut start, function.code.len());
        if graph.blocks.is_empty() {
            graph.blocks.push(BasicBlock::default());
        }
        for index in 0..graph.blocks.len() {
            let last = graph.code(function, index).last().map(|last| last.head);
            let next = Some(index as u32 + 1).filter(|&next| (next as usize) < graph.blocks.len());
            let targets: SmallVec<[Option<u32>; 2]> = match last.map(|last| (last.op, last.aux)) {
                Some((Op::Goto, label)) => [graph.labelled(label)].into_iter().collect(),
                Some((Op::If(_) | Op::IfFalse(_), label)) => [graph.labelled(label), next].into(),
                Some((Op::Return | Op::Halt, _)) => [None].into_iter().collect(),
                Some((Op::OpaqueJump, jump)) => function
                    .frame
                    .successors
                    .get(&jump)
                    .into_iter()
                    .flatten()
                    .map(|&label| graph.labelled(label))
                    .collect(),
                _ => [next].into_iter().collect(),
            };
            for target in targets {
                match target {
                    Some(target) if graph.blocks[target as usize].predecessors.last() == Some(&(index as u32)) => {}
                    Some(target) => {
                        graph.blocks[index].successors.push(target);
                        graph.blocks[target as usize].predecessors.push(index as u32);
                    }
                    None => graph.blocks[index].exits = true,
                }
            }
        }
        graph
    }

    /// The graph in the form that [`find_loops`] takes.
    pub fn successor_lists(&self) -> Vec<Vec<usize>> {
        self.blocks.iter().map(|block| block.successors.iter().map(|&next| next as usize).collect()).collect()
    }

    fn close(&mut self, start: &mut usize, end: usize) {
        if *start < end {
            self.blocks.push(BasicBlock { code: *start..end, ..BasicBlock::default() });
            *start = end;
        }
    }

    /// The block that a label begins. A jump to any other label leaves the function.
    pub fn labelled(&self, label: u32) -> Option<u32> {
        self.labels[label as usize]
    }

    #[inline]
    pub fn code<'a>(&self, function: &'a Function, block: usize) -> &'a [Instr] {
        &function.code[self.blocks[block].code.clone()]
    }

    pub fn is_straight(&self) -> bool {
        self.blocks.len() == 1 && self.blocks[0].successors.is_empty()
    }
}

const LEAST_WORK: usize = 2_000_000;
const WORK_PER_INSTRUCTION: usize = 16;

/// Work that an analysis may do before it settles for a safe answer. It keeps the time near-linear.
pub struct Budget(usize);

impl Budget {
    pub fn new(function: &Function) -> Budget {
        Budget(LEAST_WORK + WORK_PER_INSTRUCTION * function.code.len())
    }

    /// Lets small questions be answered exactly even after large ones have used up the rest.
    pub fn allow(&mut self, work: usize) {
        self.0 += work;
    }

    pub fn spend(&mut self, work: usize) -> bool {
        self.0 = self.0.saturating_sub(work);
        self.0 > 0
    }
}
