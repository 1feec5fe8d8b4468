//! A map from nodes, most of which lie close together.

use rustc_hash::FxHashMap;

use super::NodeId;

/// The expected nodes get a list, which is much quicker than a hash table, if at least one in this many of its places
/// is then used.
const SPARSEST: usize = 4;

pub(crate) struct NodeMap<T> {
    first: usize,
    listed: Vec<Option<T>>,
    others: FxHashMap<NodeId, T>,
}

impl<T: Copy> NodeMap<T> {
    /// `expected` are in order, and there is at least one.
    pub fn new(expected: &[NodeId]) -> NodeMap<T> {
        let first = expected[0].index();
        let span = expected[expected.len() - 1].index() + 1 - first;
        let length = if span <= SPARSEST * expected.len() { span } else { 0 };
        NodeMap { first, listed: vec![None; length], others: FxHashMap::default() }
    }

    #[inline]
    pub fn get(&self, node: NodeId) -> Option<T> {
        match self.listed.get(node.index().wrapping_sub(self.first)) {
            Some(&value) => value,
            None => self.others.get(&node).copied(),
        }
    }

    #[inline]
    pub fn insert(&mut self, node: NodeId, value: T) {
        match self.listed.get_mut(node.index().wrapping_sub(self.first)) {
            Some(place) => *place = Some(value),
            None => _ = self.others.insert(node, value),
        }
    }
}
