//! Turns straight-line code into the smallest correct DAG, shows it, and writes it back as code.
//!
//! [`parse`] text, or use a [`Builder`], to get a [`Program`]; then [`optimize`](Program::optimize) and
//! [`emit`](Program::emit) it. The library does no I/O and keeps no global state.
//!
//! ```
//! use dagopt::{Level, ParseOptions, Target};
//!
//! let program = dagopt::parse("t1 = a + b; t2 = a + b; x = t1 * t2", &ParseOptions::default())?;
//! let optimized = program.optimize(&Level::O1.into())?;
//! assert_eq!(optimized.emit(&Target::Tac.into())?, "t1 = a + b\nx = t1 * t1\n");
//! # Ok::<(), dagopt::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod accuracy;
mod algebra;
mod bril;
mod builder;
mod check;
mod codegen;
mod cost;
mod dag;
mod derivative;
mod draw;
mod error;
mod explain;
mod flow;
mod formulas;
mod ir;
pub mod limits;
mod llvm;
mod message;
mod minimal;
mod notation;
mod number;
mod optimize;
mod options;
mod parallel;
#[cfg(test)]
mod properties;
mod registers;
mod rounding;
mod run;
mod schedule;
mod show;
mod tac;
mod view;

pub use accuracy::{Loss, Rounding};
pub use builder::{Argument, Binary, Builder, Operation, Statement, Value};
pub use check::{Comparison, Difference};
pub use cost::Counts;
pub use error::{Diagnostic, Error, ErrorKind};
pub use ir::{ArrayShape, Program, Signature};
pub use minimal::Minimality;
pub use notation::parse;
pub use options::{
    Algebra, Arith, EmitOptions, ExplainFormat, GraphFormat, Language, Level, Notation, Objective, Options,
    ParseOptions, PictureStyle, Precision, RegisterMachine, Target, ViewOptions,
};
pub use run::Run;
