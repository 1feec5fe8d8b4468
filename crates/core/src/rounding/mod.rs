//! Rounding errors in floating point: how to bound them, and at which inputs to look.
//!
//! The yardstick is the first-order bound: the sum, over every rounding, of its size times the slope of the result
//! in the rounded value. docs/accuracy.md explains how the algebra and the commands use it.

mod bound;
mod points;
mod reach;
mod tape;

pub use bound::{Cone, Cones, Sweep};
pub use points::{Points, Spread};
pub use reach::{Limit, Reach};
pub use tape::{LANES, Lanes, Step, Tape, rounds};
