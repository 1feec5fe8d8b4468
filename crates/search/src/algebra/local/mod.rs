//! Rewrites that look at a few nodes at a time, and come before the block is split into parts.

mod choices;
mod extremes;
mod functions;
mod integers;
mod known_bits;
mod logic;
mod masks;
mod mixed;
mod radicals;
mod verify;

use dagopt_core::{Error, Op, Options};

use super::Search;
use crate::dag::{Block, Rebuilder};
use choices::Choices;
use known_bits::KnownBits;
use logic::Logic;
pub(crate) use verify::rewrite;

/// One kind of rewrite can make way for another. How often they all take their turn.
const MOST_ROUNDS: usize = 8;
/// Another round needs a saving of at least one in this many nodes.
const NODES_PER_SAVING: usize = 1_000;

/// The block after all the rewrites that never add to its cost.
pub(crate) fn simplify(block: &Block, options: &Options) -> Result<Block, Error> {
    options.unless_cancelled()?;
    let mut logic = Logic::default();
    let mut block = node_by_node(block, &mut logic);
    for _ in 0..MOST_ROUNDS {
        let has_integers = block.dag.ids().any(|node| block.dag.head(node).ty.is_int());
        let passes: &[fn(&Block) -> Option<Block>] =
            if has_integers { &[extremes::simplify, masks::simplify, mixed::simplify] } else { &[extremes::simplify] };
        let mut before = None;
        for pass in passes {
            options.unless_cancelled()?;
            if let Some(simpler) = pass(&block) {
                before.get_or_insert_with(|| live_nodes(&block));
                block = simpler;
            }
        }
        if before.is_none_or(|before| before.saturating_sub(live_nodes(&block)) * NODES_PER_SAVING < before) {
            break;
        }
        block = node_by_node(&block, &mut logic);
    }
    Ok(block)
}

fn live_nodes(block: &Block) -> usize {
    block.count_uses().into_iter().filter(|&uses| uses > 0).count()
}

/// Rebuilds the block through the identities, and the laws of bits, of remainders and of choices.
fn node_by_node(block: &Block, logic: &mut Logic) -> Block {
    let (uses, known) = (block.count_uses(), KnownBits::new(&block.dag));
    logic.begin_pass();
    let mut choices = has_choices(block).then(Choices::default);
    let simpler = |out: &mut Rebuilder, node| {
        let by_bits = known.simplify(out, node).or_else(|| integers::simplify(out, node, &uses));
        let by_bits = by_bits.or_else(|| logic.simplify(out, node, &uses));
        by_bits.or_else(|| choices.as_mut()?.simplify(out, node, &uses))
    };
    verify::rewrite(block, simpler).0
}

/// The block with fewer calls, through the identities of functions. `None` if none applies. It may cost more, since a
/// call can stand in the place of several operations.
pub(crate) fn with_fewer_calls(block: &Block, search: &Search) -> Result<Option<Block>, Error> {
    let (model, related) = (search.model, functions::simplify(block, search)?);
    let block = related.as_ref().unwrap_or(block);
    let from_roots = model.is_time().then(|| radicals::powers_from_roots(block)).flatten();
    Ok(from_roots.or_else(|| radicals::share_radicals(block)).or(related))
}

fn has_choices(block: &Block) -> bool {
    block.dag.ids().any(|node| block.dag.op(node) == Op::Select)
}
