//! Runs and compares programs. It is a part of the crate `dagopt`, and has no stable API.
//!
//! It cannot depend on the optimizer, and so shares no rule with the algebra that it checks.

#![forbid(unsafe_code)]

mod accuracy;
mod check;
mod circuit;
mod refine;
pub mod run;
mod say;

pub use accuracy::{Loss, Rounding, rounding};
pub use check::{Comparison, Difference, Numbered, check, is_proved, number_values, test, with_results_of};
