//! The one form of program that every notation is read into and written from.

mod function;
mod interface;
mod math;
mod names;
mod op;
mod program;

pub(crate) use function::{Constants, Frame, Function, Instr, Operand, Role, Slots, Var};
pub use interface::Signature;
pub(crate) use interface::{ArrayUse, Interface};
pub(crate) use math::Math;
pub(crate) use names::Names;
pub(crate) use op::{Effect, Flags, Head, Op, Relation};
pub use program::Program;
pub(crate) use program::{Dialect, Extra, Span, Style};
