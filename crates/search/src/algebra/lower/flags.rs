//! Which promises of the written operations, such as LLVM's `nsw`, still hold for the new ones.
//!
//! A broken promise makes a value poison. So a new operation keeps the flags of a written one that does the same, if
//! every output that now reads it read that one too.

use dagopt_core::{Flags, Op};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::verify::Scratch;
use crate::dag::{Dag, NodeId};

/// An operand, by the written node or the constant that it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Read {
    Node(NodeId),
    Constant(i64),
}

/// A product with a positive power of two overflows exactly where the shift does, so the two have one key.
fn key(dag: &Dag, node: NodeId, written: impl Fn(NodeId) -> Option<NodeId>) -> Option<(Op, [Read; 2])> {
    let (head, &[a, b]) = (dag.head(node), dag.operands(node)) else { return None };
    let read = |operand| dag.integer(operand).map(Read::Constant).or_else(|| written(operand).map(Read::Node));
    let (op, mut reads) = match (head.op, [read(a)?, read(b)?]) {
        (Op::Shl, [a, Read::Constant(count)]) if count < i64::from(head.ty.width()?) - 1 => {
            (Op::Mul, [a, Read::Constant(1 << count)])
        }
        other => other,
    };
    if op.mirrored() == Some(op) {
        reads.sort_unstable();
    }
    Some((op, reads))
}

impl Lowering {
    /// Finds the flags of each gate. `old` holds the written part.
    pub fn keep_flags(&mut self, old: &Dag) {
        let nodes = &self.part.nodes;
        let by_key: FxHashMap<_, NodeId> =
            nodes.iter().filter_map(|&node| Some((key(old, node, Some)?, node))).collect();
        let (mut scratch, mut made) = (Scratch::new(old), self.start());
        let outputs: Vec<NodeId> =
            (0..self.part.roots.len()).map(|index| self.output(index, &mut made, &mut scratch)).collect();
        let (new, mut twins) = (&scratch.dag, Vec::<Option<NodeId>>::new());
        for node in new.ids() {
            let atom = (new.op(node) == Op::Input).then(|| NodeId(new.head(node).aux));
            twins.push(atom.or_else(|| by_key.get(&key(new, node, |operand| twins[operand.index()])?).copied()));
        }
        for (roots, outputs) in self.part.roots.chunks(u128::BITS as usize).zip(outputs.chunks(u128::BITS as usize)) {
            let (before, after) = (readers(old, nodes.iter().copied(), roots), readers(new, new.ids(), outputs));
            for (node, readers) in after {
                let is_covered = |twin: &NodeId| readers & !before.get(twin).unwrap_or(&0) == 0;
                twins[node.index()] = twins[node.index()].filter(is_covered);
            }
        }
        let flags = |node: &NodeId| Some(old.head(twins[node.some()?.index()]?).flags);
        self.flags = made.nodes.iter().map(|node| flags(node).unwrap_or(Flags::NONE)).collect();
    }
}

/// For each node, the `roots` that read it through `nodes`, as bits.
fn readers(dag: &Dag, nodes: impl DoubleEndedIterator<Item = NodeId>, roots: &[NodeId]) -> FxHashMap<NodeId, u128> {
    let mut readers = FxHashMap::<NodeId, u128>::default();
    roots.iter().enumerate().for_each(|(bit, &root)| *readers.entry(root).or_default() |= 1 << bit);
    for node in nodes.rev() {
        if let Some(&bits) = readers.get(&node) {
            dag.operands(node).iter().for_each(|&operand| *readers.entry(operand).or_default() |= bits);
        }
    }
    readers
}
