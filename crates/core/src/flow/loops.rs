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

/// The cycles that are no natural loops, each from the head of the edge that closes it to its tail. A graph is
/// reducible if it has none: every edge that leads back along the path of a depth-first walk is a back edge.
pub fn irreducible_cycles(successors: &[Vec<usize>], loops: &[Loop]) -> Vec<Vec<usize>> {
    let (mut place_on_path, mut followed) = (vec![None; successors.len()], vec![0; successors.len()]);
    let (mut path, mut cycles, mut listed) = (Vec::from_iter((!successors.is_empty()).then_some(0)), Vec::new(), 0);
    while let Some(&from) = path.last() {
        place_on_path[from] = Some(path.len() - 1);
        followed[from] += 1;
        let Some(&to) = successors[from].get(followed[from] - 1) else {
            place_on_path[from] = None;
            path.pop();
            continue;
        };
        match place_on_path[to] {
            Some(start) if listed < LISTED_BLOCKS && !loops_from(loops, from).any(|natural| natural.header == to) => {
                listed += path.len() - start;
                cycles.push(path[start..].to_vec());
            }
            None if followed[to] == 0 => path.push(to),
            _ => {}
        }
    }
    cycles
}

/// Those of the loops that [`find_loops`] gives whose back edges leave this block.
pub fn loops_from(loops: &[Loop], tail: usize) -> impl Iterator<Item = &Loop> {
    loops[loops.partition_point(|natural| natural.tail < tail)..].iter().take_while(move |natural| natural.tail == tail)
}
