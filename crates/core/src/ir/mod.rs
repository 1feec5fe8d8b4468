//! The one form of program that every notation is read into and written from.

mod attributes;
mod draft;
pub mod eval;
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
mod statement;
mod translate;

pub use attributes::{Attribute, Attributes, Bearer, Weight};
pub use draft::Draft;
pub use extra::{Access, Extra, Term};
pub use function::{Constants, Frame, Function, Instr, Operand, Role, Slots, Var};
pub use guards::{Branch, Guard, Guards};
pub use head::{Effect, Flags, Head};
pub use interface::{ArrayShape, ArrayUse, Interface, Signature, natural_order};
pub use interval::Interval;
pub use math::{ACCURATE_POWER, Extreme, Math, power};
pub use names::Names;
pub use op::{Class, Failure, Op};
pub use program::{Dialect, Foreign, Program};
pub use relation::Relation;
pub use speller::Speller;
pub use spelling::{FIELD_PREFIX, is_exit, is_name, is_temporary, matches, starts_name};
pub use statement::Style;
pub use translate::translate;
