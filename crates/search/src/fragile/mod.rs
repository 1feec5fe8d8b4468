//! Marks the operations that must be computed as they are written. docs/accuracy.md lists the kinds.
//!
//! Careful code is written for single points, which no test at random inputs meets. So this pass decides before the
//! search what may change. Each rule names some values, and they and all that they are computed from get
//! the mark. From then on, only rules that hold bit for bit touch them. Code with jumps is never generated, so no mark
//! passes from one block to another.

mod decisions;
mod edges;
mod sums;

use std::borrow::Cow;

use dagopt_core::{Dialect, FlowGraph, Frame, Function, Instr, Liveness, Op, Ty};

use crate::dag::{Block, Builder, Dag, Event, NodeId, Observer};
use crate::ranges::InputRanges;

/// A block whose constants are folded only where floating point gives the same, and what is found to be fragile in it.
struct Marks<'a> {
    dag: &'a Dag,
    uses: &'a [u32],
    is_fragile: Vec<bool>,
}

impl<'a> Marks<'a> {
    fn live(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<'a> {
        let uses = self.uses;
        self.dag.ids().filter(move |node| uses[node.index()] > 0)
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

/// Marks just the fragile nodes of a block, which was built with all taken as fragile.
pub(crate) fn mark(block: &mut Block, frame: &Frame, range_of: InputRanges) {
    let (dag, uses) = (&block.dag, block.count_uses());
    let mut marks = Marks { dag, uses: &uses, is_fragile: dag.ids().map(|node| dag.head(node).is_grouped()).collect() };
    decisions::mark(&mut marks, frame);
    decisions::mark_vanishing_nans(&mut marks);
    edges::mark(&mut marks, range_of);
    sums::mark(&mut marks);
    marks.spread();
    edges::mark_ratios(&mut marks);
    edges::mark_signed_zeros(&mut marks);
    for (node, is_fragile) in dag.ids().zip(marks.is_fragile) {
        block.dag.set_fragile(node, is_fragile);
    }
}

/// The same marks on a function's instructions, for code that does not go through the algebra.
pub(crate) fn marked(function: &Function, dialect: Dialect) -> Cow<'_, Function> {
    let mut marked = Cow::Borrowed(function);
    if dialect.ty != Ty::REAL || !dialect.keeps_accuracy || !dialect.is_floating_point {
        return marked;
    }
    let graph = FlowGraph::new(function);
    let (mut liveness, mut builder) = (Liveness::new(function, &graph, dialect), Builder::new(function, dialect, true));
    builder.takes_all_as_fragile = true;
    for (index, span) in graph.blocks.iter().enumerate() {
        let (code, mut assigned) = (graph.code(function, index), Assigned::default());
        let mut block = builder.build(code, liveness.after(index), span.successors.is_empty(), &mut assigned);
        mark(&mut block, &function.frame, &|var| function.range(var, graph.is_straight()));
        let assigning = span.code.clone().filter(|&place| function.code[place].dest.some().is_some());
        for (place, node) in assigning.zip(assigned.0) {
            if block.dag.head(node).is_fragile() {
                marked.to_mut().code[place].head.set_fragile(true);
            }
        }
    }
    marked
}
