//! Vertex elimination on the graph of partial derivatives.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use dagopt_core::Options;

use super::partials::Edges;
use super::slope::Slope;
use crate::dag::{Dag, NodeId};

/// Which vertex goes next. Eliminating one takes a product for each pair of a predecessor and a successor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Forward,
    Reverse,
    /// Markowitz's rule: the one with the fewest products. A tie goes to the earlier, or to the later.
    Fewest {
        is_reverse: bool,
    },
    /// First all that leave no more edges than they remove, and then the rest in one direction.
    Shrinking {
        is_reverse: bool,
    },
}

impl Order {
    /// The first takes little work whatever the shape of the Jacobian, and so sets a limit for the others.
    pub const ALL: [Order; 6] = [
        Order::Fewest { is_reverse: false },
        Order::Fewest { is_reverse: true },
        Order::Forward,
        Order::Reverse,
        Order::Shrinking { is_reverse: false },
        Order::Shrinking { is_reverse: true },
    ];

    /// The vertex with the least rank goes first.
    fn rank(self, vertex: usize, inward: usize, outward: usize) -> (usize, isize) {
        let (work, is_reverse) = match self {
            Order::Forward => (0, false),
            Order::Reverse => (0, true),
            Order::Fewest { is_reverse } => (inward * outward, is_reverse),
            Order::Shrinking { is_reverse } => (usize::from(inward * outward > inward + outward), is_reverse),
        };
        (work, if is_reverse { -(vertex as isize) } else { vertex as isize })
    }
}

/// The vertices are the nodes of the DAG, and then one for each result.
struct Graph {
    inward: Vec<BTreeMap<usize, Slope>>,
    outward: Vec<BTreeSet<usize>>,
}

impl Graph {
    fn add(&mut self, from: usize, to: usize, slope: Slope, dag: &mut Dag) {
        self.inward[to].entry(from).and_modify(|known| *known = known.plus(slope, dag)).or_insert(slope);
        self.outward[from].insert(to);
    }
}

/// What an order has made.
pub(super) struct Jacobian {
    /// For each result, its slope in each source on which it depends, by the index of that source's node.
    pub rows: Vec<BTreeMap<usize, Slope>>,
    /// How many pairs of edges were joined.
    pub work: usize,
}

/// `None` if it takes more than `most_work`, or is cancelled.
pub(super) fn jacobian(
    dag: &mut Dag,
    edges: &Edges,
    sources: &[NodeId],
    results: &[NodeId],
    order: Order,
    most_work: usize,
    options: &Options,
) -> Option<Jacobian> {
    let count = edges.len();
    let mut graph =
        Graph { inward: vec![BTreeMap::new(); count + results.len()], outward: vec![BTreeSet::new(); count] };
    let mut is_source = vec![false; count];
    sources.iter().for_each(|source| is_source[source.index()] = true);
    for (vertex, edges) in edges.iter().enumerate() {
        edges.iter().for_each(|edge| graph.add(edge.operand.index(), vertex, edge.slope, dag));
    }
    for (index, result) in results.iter().map(|result| result.index()).enumerate() {
        if is_source[result] || !edges[result].is_empty() {
            graph.add(result, count + index, Slope::ONE, dag);
        }
    }
    let rank = |graph: &Graph, vertex: usize| {
        Reverse((order.rank(vertex, graph.inward[vertex].len(), graph.outward[vertex].len()), vertex))
    };
    let mut queue: BinaryHeap<_> =
        (0..count).filter(|&vertex| !graph.inward[vertex].is_empty()).map(|vertex| rank(&graph, vertex)).collect();
    let mut work = 0;
    while let Some(next @ Reverse((_, vertex))) = queue.pop() {
        // A vertex is queued anew whenever its rank changes.
        if graph.inward[vertex].is_empty() || next != rank(&graph, vertex) {
            continue;
        }
        let (inward, outward) = (std::mem::take(&mut graph.inward[vertex]), std::mem::take(&mut graph.outward[vertex]));
        work += inward.len() * outward.len();
        if work > most_work {
            return None;
        }
        inward.keys().for_each(|&from| _ = graph.outward[from].remove(&vertex));
        for &to in &outward {
            options.unless_cancelled().ok()?;
            let onward = graph.inward[to].remove(&vertex).expect("an edge is known at both its ends");
            inward.iter().for_each(|(&from, slope)| graph.add(from, to, slope.times(onward, dag), dag));
        }
        if !matches!(order, Order::Forward | Order::Reverse) {
            let neighbours = inward.into_keys().chain(outward).filter(|&other| other < count && !is_source[other]);
            queue.extend(neighbours.map(|other| rank(&graph, other)));
        }
    }
    Some(Jacobian { rows: graph.inward.split_off(count), work })
}
