//! Vertex elimination on the graph of partial derivatives.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use dagopt_core::limits::DERIVATIVE_OPERATIONS;
use dagopt_core::{Error, Ty};

use super::partials::{Label, Slope, partial};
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
    pub const ALL: [Order; 6] = [
        Order::Forward,
        Order::Reverse,
        Order::Fewest { is_reverse: false },
        Order::Fewest { is_reverse: true },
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

/// For each result, its derivatives by the sources from the one with the given index on. `None` if this order cannot
/// give them, or only at too great a length.
pub(super) fn jacobian(
    dag: &mut Dag,
    sources: &[NodeId],
    results: &[(NodeId, usize)],
    order: Order,
) -> Result<Option<Vec<Vec<NodeId>>>, Error> {
    let (count, uses) = (dag.len(), dag.count_uses(results.iter().map(|result| result.0)));
    let mut graph =
        Graph { inward: vec![BTreeMap::new(); count + results.len()], outward: vec![BTreeSet::new(); count] };
    let mut is_source = vec![false; count];
    sources.iter().for_each(|source| is_source[source.index()] = true);
    let is_active = |graph: &Graph, node: NodeId| is_source[node.index()] || !graph.inward[node.index()].is_empty();
    for node in dag.ids().filter(|node| uses[node.index()] > 0) {
        for (slot, operand) in dag.operands(node).to_vec().into_iter().enumerate() {
            if !is_active(&graph, operand) {
                continue;
            }
            match partial(dag, node, slot)? {
                None => {}
                // Only the forward mode has whole derivatives at hand, which a choice can pick from.
                Some(label) if order == Order::Forward && !is_source[operand.index()] => {
                    for (source, slope) in graph.inward[operand.index()].clone() {
                        graph.add(source, node.index(), slope.times(label, dag), dag);
                    }
                }
                Some(Label::Where(..)) if order != Order::Forward => return Ok(None),
                Some(label) => graph.add(operand.index(), node.index(), Slope::ONE.times(label, dag), dag),
            }
        }
        if dag.len() > count + DERIVATIVE_OPERATIONS {
            return Ok(None);
        }
    }
    for (index, result) in
        results.iter().enumerate().filter(|(_, result)| is_active(&graph, result.0)).collect::<Vec<_>>()
    {
        graph.add(result.0.index(), count + index, Slope::ONE, dag);
    }
    let rank = |graph: &Graph, vertex: usize| {
        Reverse((order.rank(vertex, graph.inward[vertex].len(), graph.outward[vertex].len()), vertex))
    };
    let mut queue: BinaryHeap<_> =
        (0..count).filter(|&vertex| !graph.inward[vertex].is_empty()).map(|vertex| rank(&graph, vertex)).collect();
    while let Some(next @ Reverse((_, vertex))) = queue.pop() {
        // A vertex is queued anew whenever its rank changes.
        if graph.inward[vertex].is_empty() || next != rank(&graph, vertex) {
            continue;
        }
        let (inward, outward) = (std::mem::take(&mut graph.inward[vertex]), std::mem::take(&mut graph.outward[vertex]));
        if dag.len() + inward.len() * outward.len() > count + DERIVATIVE_OPERATIONS {
            return Ok(None);
        }
        inward.keys().for_each(|&from| _ = graph.outward[from].remove(&vertex));
        for &to in &outward {
            let onward = Label::Times(graph.inward[to].remove(&vertex).expect("an edge is known at both its ends"));
            inward.iter().for_each(|(&from, slope)| graph.add(from, to, slope.times(onward, dag), dag));
        }
        queue.extend(
            inward
                .into_keys()
                .chain(outward)
                .filter(|&other| other < count && !is_source[other])
                .map(|other| rank(&graph, other)),
        );
    }
    let zero = dag.number(Ty::REAL, 0);
    let row = |(result, edges): (&(NodeId, usize), &BTreeMap<usize, Slope>)| {
        sources[result.1..]
            .iter()
            .map(|source| edges.get(&source.index()).map_or(zero, |slope| slope.node(dag)))
            .collect()
    };
    Ok(Some(results.iter().zip(&graph.inward[count..]).map(row).collect()))
}
