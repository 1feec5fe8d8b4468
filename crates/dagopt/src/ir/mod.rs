//! The one form of program that every notation is read into and written from.

mod draft;
pub(crate) mod eval;
mod extra;
mod function;
mod guards;
mod head;
mod interface;
mod interval;
mod math;
mod names;
mod op;
mod program;
mod relation;
mod speller;
mod spelling;
mod translate;

pub(crate) use draft::Draft;
pub(crate) use extra::{Access, Extra, Term};
pub(crate) use function::{Constants, Frame, Function, Instr, Operand, Role, Slots, Var};
pub(crate) use guards::{Branch, Guard, Guards};
pub(crate) use head::{Effect, Flags, Head};
pub use interface::ArrayShape;
pub use interface::Signature;
pub(crate) use interface::natural_order;
pub(crate) use interface::{ArrayUse, Interface};
pub(crate) use interval::Interval;
pub(crate) use math::{ACCURATE_POWER, Math};
pub(crate) use names::Names;
pub(crate) use op::{Class, Failure, Op};
pub(crate) use program::Dialect;
pub use program::Program;
pub(crate) use relation::Relation;
pub(crate) use speller::Speller;
pub(crate) use spelling::{is_name, is_temporary, matches, starts_name};
pub(crate) use translate::translate;
