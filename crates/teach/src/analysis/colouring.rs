//! Colours a graph with registers: as the books do it, and with the fewest that there can be.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet as Set;

/// How many neighbours the search for the fewest registers may look at.
const WORK: usize = 20_000_000;

pub(crate) struct Removal {
    pub node: usize,
    /// The neighbours that were still in the graph. They get their registers before this node does.
    pub neighbours: Vec<usize>,
}

pub(crate) struct Colouring {
    pub removals: Vec<Removal>,
    /// By node; `None` for one that is spilled.
    pub registers: Vec<Option<usize>>,
}

fn first_free(neighbours: &Set, registers: &[Option<usize>], from: usize) -> usize {
    let taken: Set = neighbours.ones().filter_map(|other| registers[other]).collect();
    (from..).find(|&register| !taken.contains(register)).expect("there are more numbers than neighbours")
}

/// Chaitin's method with Briggs' optimism. A node with fewer neighbours than there are registers is removed, or failing
/// that the one with the most. Then the nodes come back in the reverse order, and take the first free register.
pub(crate) fn colour(graph: &[Set], count: usize) -> Colouring {
    let (mut left, mut removals) = ((0..graph.len()).collect::<Set>(), Vec::new());
    loop {
        let degree = |node: usize| graph[node].intersection_count(&left);
        let easiest = left.ones().min_by_key(|&node| degree(node)).filter(|&node| degree(node) < count);
        let Some(node) = easiest.or_else(|| left.ones().min_by_key(|&node| Reverse(degree(node)))) else { break };
        left.remove(node);
        removals.push(Removal { node, neighbours: graph[node].intersection(&left).collect() });
    }
    let mut registers = vec![None; graph.len()];
    for Removal { node, .. } in removals.iter().rev() {
        registers[*node] = Some(first_free(&graph[*node], &registers, 0)).filter(|&register| register < count);
    }
    Colouring { removals, registers }
}

/// What is known of the least number of registers.
pub(crate) struct Least {
    /// Nodes that are all neighbours of one another.
    pub clique: Vec<usize>,
    /// No fewer will do, and so many will. The two are equal unless the search ran out of work.
    pub needed: usize,
    pub enough: usize,
    /// A colouring with `enough`.
    pub registers: Vec<Option<usize>>,
}

/// The largest that is found by growing one from each node.
fn clique(graph: &[Set]) -> Vec<usize> {
    let grown = |start: usize| {
        let (mut clique, mut candidates) = (vec![start], graph[start].clone());
        while let Some(next) = candidates.ones().max_by_key(|&node| graph[node].intersection_count(&candidates)) {
            clique.push(next);
            candidates.intersect_with(&graph[next]);
        }
        clique.sort_unstable();
        clique
    };
    let mut largest = Vec::new();
    for (start, neighbours) in graph.iter().enumerate() {
        if neighbours.count_ones(..) >= largest.len() {
            largest = std::cmp::max_by_key(grown(start), largest, Vec::len);
        }
    }
    largest
}

enum Search {
    Found(Vec<Option<usize>>),
    Impossible,
    OutOfWork,
}

/// Tries all colourings, always going on with the node whose neighbours have the most registers (Brélaz's order).
fn search(graph: &[Set], clique: &[usize], count: usize, work: &mut usize) -> Search {
    let (mut registers, mut chosen) = (vec![None; graph.len()], Vec::new());
    clique.iter().enumerate().for_each(|(register, &node)| registers[node] = Some(register));
    let size: usize = graph.iter().map(|neighbours| 1 + neighbours.count_ones(..)).sum();
    while *work > size {
        *work -= size;
        let taken =
            |node: usize| graph[node].ones().filter_map(|other| registers[other]).collect::<Set>().count_ones(..);
        let open = (0..graph.len()).filter(|&node| registers[node].is_none());
        let Some(node) = open.max_by_key(|&node| (taken(node), graph[node].count_ones(..))) else {
            return Search::Found(registers);
        };
        chosen.push(node);
        loop {
            let Some(&last) = chosen.last() else { return Search::Impossible };
            let from = registers[last].take().map_or(0, |tried| tried + 1);
            // Registers that nothing has yet are all alike, so only the first of them is tried.
            let (next, unused) = (first_free(&graph[last], &registers, from), used(&registers));
            if next < count && next <= unused {
                registers[last] = Some(next);
                break;
            }
            chosen.pop();
        }
    }
    Search::OutOfWork
}

fn used(registers: &[Option<usize>]) -> usize {
    registers.iter().flatten().max().map_or(0, |last| last + 1)
}

pub(crate) fn least_registers(graph: &[Set]) -> Least {
    let (clique, registers) = (clique(graph), colour(graph, usize::MAX).registers);
    let (mut least, mut work) = (Least { needed: clique.len(), enough: used(&registers), clique, registers }, WORK);
    while least.needed < least.enough {
        match search(graph, &least.clique, least.enough - 1, &mut work) {
            Search::Found(registers) => (least.enough, least.registers) = (used(&registers), registers),
            Search::Impossible => least.needed = least.enough,
            Search::OutOfWork => break,
        }
    }
    least
}
