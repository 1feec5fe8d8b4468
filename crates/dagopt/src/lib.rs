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
//! `examples/compiler.rs` uses both in a small compiler. A [`Request`] does all that `dagopt opt` does: it adds
//! derivatives, optimizes, proves and warns. A [`Platform`] says what the target allows.
//!
//! Four features are on by default. `llvm` and `bril` read and write those notations, and `pictures` makes SVG, DOT,
//! Mermaid and HTML. Without one, asking for what it does gives an error. `jit` adds `Program::compile`, which makes
//! machine code.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod builder;
mod compile;
mod minimal;
mod origin;
mod pipeline;
mod program;
mod say;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/compilers.md")]
struct Guide;

pub use builder::{Builder, Value};
pub use dagopt_check::run::Run;
pub use dagopt_check::{Comparison, Difference, Loss, Rounding};
pub use dagopt_core::{
    Algebra, Analysis, Arith, ArrayShape, Binary, Counts, Diagnostic, EmitOptions, Error, ErrorKind, ExplainFormat,
    Field, Formulas, GraphFormat, Language, Level, Math, Message, Node, Notation, Number, Objective, Options,
    ParseOptions, PictureStyle, Platform, Precision, RegisterMachine, Setting, Signature, Target, ViewOptions, Voice,
    limits,
};
#[cfg(feature = "jit")]
pub use dagopt_jit::{Backend, Compiled, Float};
pub use minimal::Minimality;
pub use pipeline::{Code, Report, Request};
pub use program::{Program, parse};
