//! The passes across blocks.

mod editor;
mod hoist;
mod induction;
mod joins;
mod jumps;
mod nest;
mod propagate;
mod prune;
mod rotate;

pub(crate) use hoist::hoist;
pub(crate) use induction::{is_no_longer, reduce_strength};
pub(crate) use joins::reuse_at_joins;
pub(crate) use jumps::tidy_jumps;
pub(crate) use propagate::propagate;
pub(crate) use prune::prune;
pub(crate) use rotate::rotate_loops;
