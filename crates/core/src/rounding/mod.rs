//! Rounding errors in floating point: how to bound them, and at which inputs to look.
//!
//! The yardstick is the first-order bound: the sum, over every rounding, of its size times the slope of the result
//! in the rounded value. docs/accuracy.md explains how the algebra and the commands use it.

mod aim;
mod bound;
mod format;
mod points;
mod reach;
mod tape;
mod targets;

pub use bound::{Cone, Cones, Sweep};
pub use format::{Format, is_round, sum_error};
pub use points::{Points, Spread, moderate_orders};
pub use reach::{Limit, Reach};
pub use tape::{LANES, Lanes, Step, Tape, rounds};
pub use targets::Targets;
