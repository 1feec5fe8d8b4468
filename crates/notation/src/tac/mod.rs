//! Three-address code: statements, formulas and quadruples, as people type them.

mod calls;
mod choices;
mod clean;
mod declarations;
mod expression;
mod faults;
mod foreign;
mod iloc;
mod languages;
mod layout;
mod lex;
mod numbering;
mod parse;
mod quad;
mod slashes;
mod stores;
mod triples;
mod tuples;
mod words;
mod write;

pub use calls::is_built_in;
pub(crate) use parse::parse;
pub(crate) use tuples::{write_quadruples, write_triples};
pub(crate) use write::write;
