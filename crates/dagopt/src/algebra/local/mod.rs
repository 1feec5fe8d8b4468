//! Rewrites that look at a few nodes at a time, and come before the block is split into parts.

mod bitwise;
mod choices;
mod known_bits;
mod radicals;

use choices::Choices;
use known_bits::KnownBits;
pub(crate) use radicals::{powers_from_roots, share_radicals};

use crate::dag::{Block, Rebuilder, rebuild};
use crate::ir::Op;

/// Rebuilds the block through the identities, and the laws of bits and of choices.
pub(crate) fn simplify(block: &Block) -> Block {
    let (uses, known) = (block.count_uses(), KnownBits::new(&block.dag));
    let mut choices = block.dag.ids().any(|node| block.dag.op(node) == Op::Select).then(Choices::default);
    let simpler = |out: &mut Rebuilder, node| {
        let by_bits = known.simplify(out, node).or_else(|| bitwise::distribute(out, node, &uses));
        by_bits.or_else(|| choices.as_mut()?.simplify(out, node, &uses))
    };
    rebuild(block, simpler).block
}
