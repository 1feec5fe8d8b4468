//! Three-address code: statements, formulas and quadruples, as people type them.

mod clean;
mod expression;
mod faults;
mod lex;
mod meaning;
mod numbering;
mod parse;
mod quad;
mod tuples;
mod write;

pub(crate) use lex::is_name;
pub(crate) use meaning::{Draft, is_temporary};
pub(crate) use parse::parse;
pub(crate) use tuples::{write_quadruples, write_triples};
pub(crate) use write::{Speller, write};
