//! Formulas as machine code. This is a part of the crate `dagopt`, and only what that shows again has a stable API.
//!
//! `vector` turns formulas into instructions that any back end has, and `math` writes the mathematical functions in
//! those. So every back end gives the same bits. `backend` orders and encodes, or interprets, the instructions, and
//! `points` feeds them from the caller's arrays.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod backend;
mod compiled;
mod math;
mod points;
mod routine;
mod say;
mod vector;

pub use backend::Backend;
pub use compiled::{Compiled, Float};
pub use points::Rows;
pub use routine::Routine;
