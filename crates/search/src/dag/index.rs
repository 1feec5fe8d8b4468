//! Finds the node that an operation already has.
//!
//! An equal node has the same newest operand, so each node lists the first few users whose newest operand it is.
//! Those lie close by in memory, unlike the slots of a hash table, which holds only the rest.

use dagopt_core::Head;
use hashbrown::HashTable;

use super::NodeId;

const LISTED: usize = 4;

#[derive(Clone, Copy)]
struct Links {
    last_user: NodeId,
    /// The user before this one in its own operand's list.
    sibling: NodeId,
}

#[derive(Clone, Default)]
pub(super) struct Index {
    links: Vec<Links>,
    overflow: HashTable<(u32, NodeId)>,
}

/// Equal for two operations that are the same but for the order of operands that may be exchanged.
fn hash(head: Head, operands: &[NodeId]) -> u32 {
    const ODD: u64 = 0xf135_7aea_2e62_a9c5;
    let packed = match *operands {
        [a, b] if head.op.mirrored().is_some() => u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0),
        _ => operands.iter().fold(1, |packed: u64, node| packed.wrapping_mul(ODD).wrapping_add(node.0.into())),
    };
    let product = u128::from(packed ^ (u64::from(head.aux) << 20)) * u128::from(ODD);
    (product >> 32) as u32 ^ (product >> 64) as u32
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Index {
    pub fn with_capacity(capacity: usize) -> Index {
        Index { links: Vec::with_capacity(capacity), overflow: HashTable::new() }
    }

    /// The node that `is_same` accepts. If there is none, `next` is entered, and the caller must create it.
    #[inline]
    pub fn find_or_add(
        &mut self,
        head: Head,
        operands: &[NodeId],
        next: NodeId,
        is_same: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        while self.links.len() <= next.index() {
            self.links.push(Links { last_user: NodeId::NONE, sibling: NodeId::NONE });
        }
        if let Some(newest) = operands.iter().max() {
            let mut user = self.links[newest.index()].last_user;
            for _ in 0..LISTED {
                if user == NodeId::NONE {
                    self.links[next.index()].sibling =
                        std::mem::replace(&mut self.links[newest.index()].last_user, next);
                    return None;
                }
                if is_same(user) {
                    return Some(user);
                }
                user = self.links[user.index()].sibling;
            }
        }
        let key = hash(head, operands);
        let found =
            self.overflow.find(widen(key), |&(theirs, node)| theirs == key && is_same(node)).map(|entry| entry.1);
        if found.is_none() {
            self.overflow.insert_unique(widen(key), (key, next), |entry| widen(entry.0));
        }
        found
    }
}
