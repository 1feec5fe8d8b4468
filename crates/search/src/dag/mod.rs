//! The DAG: an append-only arena in which operands come before their users.

mod block;
mod build;
mod identities;
mod index;
mod map;
mod memory;
mod rebuild;

use dagopt_core::limits::FOLDED_BITS;
use dagopt_core::{Constants, Dialect, Head, Op, Slots, Ty, Value, eval};
use smallvec::SmallVec;

use index::Index;

pub use block::{Block, Step};
pub use build::{Builder, Event, Observer};
pub(crate) use map::NodeMap;
pub use rebuild::{Rebuilder, Rebuilt, rebuild};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const NONE: NodeId = NodeId(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn some(self) -> Option<NodeId> {
        (self != NodeId::NONE).then_some(self)
    }
}

impl From<u32> for NodeId {
    fn from(index: u32) -> NodeId {
        NodeId(index)
    }
}

impl From<NodeId> for u32 {
    fn from(node: NodeId) -> u32 {
        node.0
    }
}

pub type Operands = SmallVec<[NodeId; 4]>;

#[derive(Clone, Copy)]
struct Node {
    head: Head,
    slots: Slots<NodeId>,
}

const _: () = assert!(size_of::<Node>() == 16);

/// How the last insertion went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Created,
    Found,
    /// Also where a constant condition has chosen an operand.
    Folded,
    Rewritten,
}

#[derive(Clone)]
pub struct Dag {
    nodes: Vec<Node>,
    spill: Vec<NodeId>,
    index: Index,
    constants: Constants,
    constant_nodes: Vec<NodeId>,
    pub dialect: Dialect,
    /// Whether identities and commutativity apply.
    algebra: bool,
    pub outcome: Outcome,
}

impl Dag {
    pub fn new(dialect: Dialect, algebra: bool, capacity: usize) -> Dag {
        Dag {
            nodes: Vec::with_capacity(capacity),
            spill: Vec::new(),
            index: Index::with_capacity(capacity),
            constants: Constants::default(),
            constant_nodes: Vec::new(),
            dialect,
            algebra,
            outcome: Outcome::Created,
        }
    }

    #[expect(clippy::len_without_is_empty, reason = "nothing asks that of a DAG")]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    #[inline]
    pub fn head(&self, node: NodeId) -> Head {
        self.nodes[node.index()].head
    }

    #[inline]
    pub fn op(&self, node: NodeId) -> Op {
        self.head(node).op
    }

    #[inline]
    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        self.nodes[node.index()].slots.get(&self.spill)
    }

    #[inline]
    pub fn value(&self, node: NodeId) -> Option<&Value> {
        let head = self.head(node);
        (head.op == Op::Const).then(|| &self.constants.get(head.aux).1)
    }

    pub fn integer(&self, node: NodeId) -> Option<i64> {
        self.value(node).and_then(Value::to_i64)
    }

    /// Adds a node that is equal to no other.
    #[inline]
    pub fn append(&mut self, head: Head, operands: &[NodeId]) -> NodeId {
        self.outcome = Outcome::Created;
        self.nodes.push(Node { head, slots: Slots::new(operands, &mut self.spill) });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn constant(&mut self, ty: Ty, value: Value) -> NodeId {
        let index = self.constants.intern(ty, value);
        self.outcome = Outcome::Found;
        if index as usize == self.constant_nodes.len() {
            let node = self.append(Head::new(Op::Const, ty).with_aux(index), &[]);
            self.constant_nodes.push(node);
        }
        self.constant_nodes[index as usize]
    }

    pub fn number(&mut self, ty: Ty, n: i64) -> NodeId {
        self.constant(ty, Value::of(ty, n))
    }

    /// The one way in for an operation that may be shared: fold it, apply identities, look it up, or add it.
    #[inline]
    pub fn insert(&mut self, head: Head, operands: &[NodeId]) -> NodeId {
        if !head.is_kept() && self.is_understood(head.op, operands) {
            if let Some(folded) = self.fold(head, operands) {
                self.outcome = Outcome::Folded;
                return folded;
            }
            if self.algebra
                && let Some(node) = identities::apply(self, head, operands)
            {
                self.outcome = Outcome::Rewritten;
                return node;
            }
        }
        if head.op == Op::Neg && head.ty.is_int() && !self.dialect.has_negation {
            let zero = self.number(head.ty, 0);
            return self.share(Head { op: Op::Sub, ..head }, &[zero, operands[0]]);
        }
        self.share(head, operands)
    }

    /// Whether the rules for real numbers hold. Among complex numbers `(-8) ** (1/3)` is not -2.
    #[inline]
    fn is_understood(&self, op: Op, operands: &[NodeId]) -> bool {
        match op {
            Op::Math(function) => self.dialect.platform.knows(function),
            Op::Pow => !self.dialect.platform.is_complex || self.integer(operands[1]).is_some(),
            _ => true,
        }
    }

    /// Inserts an operation of the same type as `like`, with its fast-math flags and its mark.
    pub fn derive(&mut self, like: Head, op: Op, operands: &[NodeId]) -> NodeId {
        let mut head = Head::new(op, like.ty);
        if like.ty.is_float() || like.is_fragile() {
            head.flags = like.flags;
        }
        self.insert(head, operands)
    }

    #[inline]
    fn fold(&mut self, head: Head, operands: &[NodeId]) -> Option<NodeId> {
        if let (Op::Select, &[condition, a, b]) = (head.op, operands) {
            return self.value(condition).map(|value| if value.is_zero() { b } else { a });
        }
        if operands.iter().any(|&operand| self.op(operand) != Op::Const) {
            return None;
        }
        let values: SmallVec<[&Value; 4]> = operands.iter().filter_map(|&operand| self.value(operand)).collect();
        // No notation has literals for the infinities and NaN.
        let result = eval::apply(head, &values, FOLDED_BITS).ok().filter(Value::is_finite)?;
        if matches!(result, Value::Int(n) if n.unsigned_abs() > self.dialect.largest_integer) {
            return None;
        }
        if head.is_fragile() && self.dialect.is_floating_point && !head.op.needs_integers() {
            // In doubles `0.1 * 0.1` is not 0.01, so it is left to the generator, which rounds it as it is written.
            let ty = self.dialect.platform.precision.ty();
            if eval::rounded(head.op, ty, &values)? != eval::rounded(Op::Copy, ty, &[&result])? {
                return None;
            }
        }
        drop(values);
        Some(self.constant(head.ty, result))
    }

    #[inline]
    fn share(&mut self, head: Head, operands: &[NodeId]) -> NodeId {
        let (nodes, spill) = (&self.nodes, &self.spill);
        let mirrored = if self.algebra { head.op.mirrored() } else { None };
        let is_same = |id: NodeId| {
            let node = &nodes[id.index()];
            let theirs = node.slots.get(spill);
            (node.head.ty, node.head.aux) == (head.ty, head.aux)
                && (node.head.op == head.op && theirs.iter().eq(operands)
                    || Some(node.head.op) == mirrored && theirs.iter().rev().eq(operands))
        };
        if let Some(found) = self.index.find_or_add(head, operands, NodeId(nodes.len() as u32), is_same) {
            self.nodes[found.index()].head.absorb(head.flags);
            self.outcome = Outcome::Found;
            return found;
        }
        self.append(head, operands)
    }

    pub fn keep(&mut self, node: NodeId) {
        self.nodes[node.index()].head.flags.0 |= dagopt_core::Flags::KEEP.0;
    }

    pub fn set_fragile(&mut self, node: NodeId, is_fragile: bool) {
        self.nodes[node.index()].head.set_fragile(is_fragile);
    }

    /// Frees the index, once nothing more will be inserted.
    pub fn close(&mut self) {
        self.index = Index::default();
    }

    /// How often each node is used by `roots` and by what they need. Zero means dead.
    pub fn count_uses(&self, roots: impl Iterator<Item = NodeId>) -> Vec<u32> {
        let mut uses = vec![0; self.len()];
        roots.for_each(|root| uses[root.index()] += 1);
        for node in self.ids().rev() {
            if uses[node.index()] > 0 {
                self.operands(node).iter().for_each(|operand| uses[operand.index()] += 1);
            }
        }
        uses
    }
}
