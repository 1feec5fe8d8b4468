//! Back edges, and their natural loops.

use super::dominators::immediate_dominators;
use super::{BasicBlock, FlowGraph};

/// Nested loops hold quadratically many blocks, so no more than this many are listed in all.
const LISTED_BLOCKS: usize = 100_000;

/// The natural loop of an edge to a block that dominates its tail.
pub struct Loop {
    pub tail: usize,
    pub header: usize,
    /// In order; empty once too many have been listed.
    pub blocks: Vec<usize>,
}

/// The immediate dominator of each block, and the loops, of a graph whose entry is its first block.
pub fn find_loops(successors: &[Vec<usize>]) -> (Vec<Option<usize>>, Vec<Loop>) {
    let mut blocks: Vec<BasicBlock> = successors.iter().map(|_| BasicBlock::default()).collect();
    let edges = || successors.iter().enumerate().flat_map(|(from, next)| next.iter().map(move |&to| (from, to)));
    for (from, to) in edges() {
        blocks[from].successors.push(to as u32);
        blocks[to].predecessors.push(from as u32);
    }
    if blocks.is_empty() {
        return Default::default();
    }
    let graph = FlowGraph { blocks, labels: Vec::new() };
    let dominators = immediate_dominators(&graph);
    // A block dominates those that a walk of the tree meets between entering and leaving it.
    let (mut children, mut spans) = (vec![Vec::new(); successors.len()], vec![0..0; successors.len()]);
    dominators
        .iter()
        .enumerate()
        .filter_map(|(block, &parent)| Some((block, parent?)))
        .for_each(|(block, parent)| children[parent].push(block));
    let (mut stack, mut time) = (vec![(0, true)], 1);
    while let Some((block, enters)) = stack.pop() {
        if enters {
            (spans[block].start, time) = (time, time + 1);
            stack.extend([(block, false)].into_iter().chain(children[block].iter().map(|&child| (child, true))));
        }
        spans[block].end = time;
    }
    let mut back_edges: Vec<(usize, usize)> =
        edges().filter(|&(tail, header)| spans[header].contains(&spans[tail].start)).collect();
    back_edges.dedup();
    let (mut marks, mut listed) = (vec![usize::MAX; successors.len()], 0);
    let natural_loop = |(number, (tail, header)): (usize, (usize, usize))| {
        let mut members = Vec::new();
        let mut pending = if listed < LISTED_BLOCKS { vec![header, tail] } else { Vec::new() };
        while let Some(block) = pending.pop() {
            if !spans[block].is_empty() && std::mem::replace(&mut marks[block], number) != number {
                members.push(block);
                if block != header {
                    pending.extend(graph.blocks[block].predecessors.iter().map(|&before| before as usize));
                }
            }
        }
        listed += members.len();
        members.sort_unstable();
        Loop { tail, header, blocks: members }
    };
    (dominators, back_edges.into_iter().enumerate().map(natural_loop).collect())
}
