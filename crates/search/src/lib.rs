//! dagopt's optimizer by itself, for a compiler that needs no reader, writer, checker or picture.
//!
//! [`optimize_formulas`] is its way in and out. The crate `dagopt` has all the rest.

#![forbid(unsafe_code)]

mod algebra;
#[doc(hidden)]
pub mod dag;
mod derivative;
mod equations;
mod fragile;
mod minimal;
mod optimize;
mod passes;
mod ranges;
mod say;
mod schedule;

pub use dagopt_core::{Algebra, Arith, Binary, Error, Formulas, Level, Math, Node, Options, ParseOptions, Platform};
#[doc(hidden)]
pub use {
    derivative::{Wanted, derivatives},
    minimal::{Bound, lower_bound},
    optimize::{Pass, optimize, optimize_watched},
};

/// The same formulas with fewer operations. `meaning` gives their arithmetic, live names and pure functions.
///
/// # Errors
///
/// For a node that is not well formed, and if the work is [cancelled](Options::cancel).
pub fn optimize_formulas(formulas: &Formulas, meaning: &ParseOptions, options: &Options) -> Result<Formulas, Error> {
    Formulas::for_caller(&optimize(&formulas.program(meaning)?, options)?)
}
