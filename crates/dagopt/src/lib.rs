//! Turns straight-line code into a small correct DAG, shows it, and writes it back as code.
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
//!
//! [`Program::nodes`] gives a result as typed nodes, and [`Program::evaluate`] runs it on numbers.
//! `examples/compiler.rs` uses both in a small compiler.
//!
//! Three features are on by default. `llvm` and `bril` read and write those notations, and `pictures` makes SVG, DOT,
//! Mermaid and HTML. Without one, asking for what it does gives an error.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(not(all(feature = "bril", feature = "llvm", feature = "pictures")), allow(dead_code, unused_imports))]

mod accuracy;
mod algebra;
#[cfg(feature = "bril")]
mod bril;
mod builder;
mod check;
mod codegen;
mod cost;
mod dag;
mod derivative;
#[cfg(feature = "pictures")]
mod draw;
mod error;
mod explain;
mod flow;
mod formulas;
mod ir;
mod json;
pub mod limits;
#[cfg(feature = "llvm")]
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
mod typed;
mod view;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/compilers.md")]
struct Guide;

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
pub use typed::{Node, Number};
