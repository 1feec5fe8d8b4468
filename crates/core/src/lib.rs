//! What the crates of dagopt share: numbers, programs, formulas, options and messages.
//!
//! Only the items at the root of this crate are meant for other programs. Its modules may change in any release.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod cost;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod flow;
#[doc(hidden)]
pub mod formulas;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod json;
pub mod limits;
#[doc(hidden)]
pub mod message;
#[doc(hidden)]
pub mod number;
#[doc(hidden)]
pub mod options;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod print;
#[doc(hidden)]
pub mod rounding;
#[doc(hidden)]
pub mod say;
#[doc(hidden)]
pub mod slopes;

pub use cost::Counts;
pub use error::{Diagnostic, Error, ErrorKind};
pub use formulas::{Binary, Formulas, Node, Number};
#[doc(hidden)]
pub use ir::Program;
pub use ir::{ArrayShape, Math, Signature};
pub use message::{Field, Message, Setting, Voice};
pub use options::{
    Algebra, Arith, EmitOptions, ExplainFormat, GraphFormat, Language, Level, Notation, Objective, Options,
    ParseOptions, PictureStyle, Platform, Precision, RegisterMachine, Target, ViewOptions,
};
