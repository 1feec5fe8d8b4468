//! Marks the operations that must be computed as they are written. docs/accuracy.md lists the kinds.
//!
//! Careful code is written for single points, which no test at random inputs meets. So this pass decides before the
//! search what may change. Each rule names some values, and they and all that they are computed from get
//! [`Flags::FRAGILE`]. From then on, only rules that hold bit for bit touch them.

mod decisions;
mod edges;
mod sums;

use std::borrow::Cow;

use dagopt_core::{Dialect, Flags, FlowGraph, Function, Instr, Liveness, Op, Ty};

use crate::dag::{Block, Builder, Dag, Event, NodeId, Observer};

/// A block whose constants are folded only where floating point gives the same, and what is found to be fragile in it.
struct Marks<'a> {
    dag: &'a Dag,
    uses: Vec<u32>,
    is_fragile: Vec<bool>,
}

impl Marks<'_> {
    fn live(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        Vec::from_iter(self.dag.ids().filter(|node| self.uses[node.index()] > 0)).into_iter()
    }

    fn mark(&mut self, node: NodeId) {
        self.is_fragile[node.index()] = true;
    }

    fn mark_operands(&mut self, node: NodeId) {
        self.dag.operands(node).iter().for_each(|&operand| self.mark(operand));
    }

    /// Marks all that a fragile value is computed from, be that through an element that may have been stored.
    fn spread(&mut self) {
        let mut reads_stores = false;
        for node in self.live().rev() {
            if self.is_fragile[node.index()] || reads_stores && self.dag.op(node) == Op::Store {
                reads_stores |= may_be_stored(self.dag, node);
                self.mark_operands(node);
            }
        }
    }
}

/// Whether a node is an element to which the block may have given its value.
fn may_be_stored(dag: &Dag, node: NodeId) -> bool {
    dag.op(node) == Op::Load && dag.head(node).aux != 0
}

/// The node of each instruction that assigns, in order.
#[derive(Default)]
struct Assigned(Vec<NodeId>);

impl Observer for Assigned {
    #[inline]
    fn see(&mut self, _: &Instr, event: Event, _: &Builder) {
        if let Event::Attached { node, .. } = event {
            self.0.push(node);
        }
    }
}

fn find(block: &Block, function: &Function, is_straight: bool) -> Vec<bool> {
    let dag = &block.dag;
    let mut marks = Marks {
        dag,
        uses: block.count_uses(),
        is_fragile: dag.ids().map(|node| dag.head(node).is_grouped()).collect(),
    };
    decisions::mark(&mut marks, &function.frame);
    edges::mark(&mut marks, &|var| function.range(var, is_straight));
    sums::mark(&mut marks);
    marks.spread();
    marks.is_fragile
}

/// The function with just its fragile operations marked. Code with jumps never runs in floating point, so no mark
/// passes from one block to another.
pub(crate) fn marked(function: &Function, dialect: Dialect, is_wanted: bool) -> Cow<'_, Function> {
    let mut marked = Cow::Borrowed(function);
    if dialect.ty != Ty::REAL {
        return marked;
    }
    let mut is_fragile = vec![false; function.code.len()];
    if is_wanted {
        let graph = FlowGraph::new(function);
        let mut liveness = Liveness::new(function, &graph, dialect);
        let mut builder = Builder::new(function, dialect, true);
        builder.takes_all_as_fragile = true;
        for (index, span) in graph.blocks.iter().enumerate() {
            let mut assigned = Assigned::default();
            let block = builder.build(
                graph.code(function, index),
                liveness.after(index),
                span.successors.is_empty(),
                &mut assigned,
            );
            let found = find(&block, function, graph.is_straight());
            let assigning = span.code.clone().filter(|&place| function.code[place].dest.some().is_some());
            for (place, node) in assigning.zip(assigned.0) {
                is_fragile[place] = found[node.index()] && function.code[place].head.is_arithmetic();
            }
        }
    }
    for (place, instr) in function.code.iter().enumerate() {
        if instr.head.flags.contains(Flags::FRAGILE) != is_fragile[place] {
            marked.to_mut().code[place].head.flags.0 ^= Flags::FRAGILE.0;
        }
    }
    marked
}
