//! Rewrites that look at a few nodes at a time, and come before the block is split into parts.

mod bitwise;
mod known_bits;
mod radicals;

use known_bits::KnownBits;
pub(crate) use radicals::share_radicals;

use crate::dag::{Block, rebuild};

/// Rebuilds the block through the identities, without the masks and the bitwise operations that it does not need.
pub(crate) fn simplify(block: &Block) -> Block {
    let (uses, known) = (block.count_uses(), KnownBits::new(&block.dag));
    rebuild(block, |out, node| known.simplify(out, node).or_else(|| bitwise::distribute(out, node, &uses))).block
}
