//! The arithmetic in source files, for [`dagopt`].
//!
//! [`rewrite`] gives the same file back with its arithmetic optimized. [`translate`] reads statements or one function
//! with the meaning that they have in their language, for everything else that dagopt does.
//!
//! ```
//! use dagopt_source::{Language, SourceOptions, rewrite};
//!
//! let source = b"double f(double a, double b, double c) { return a*b + a*c; }";
//! let rewritten = rewrite(source, &SourceOptions::new(Language::C), &Default::default())?;
//! assert_eq!(rewritten.source, b"double f(double a, double b, double c) { return a * (b + c); }");
//! # Ok::<(), dagopt::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod expression;
mod header;
mod languages;
mod library;
mod options;
mod read;
mod rewrite;
mod say;
mod syntax;
mod text;
mod translate;
mod types;

pub use options::{Language, SourceOptions};
pub use rewrite::{Change, Rewritten, rewrite};
pub use translate::{Translation, translate};

/// The stack that one level of a recursion may need, and how much is added when less is left.
const STACK_MARGIN: usize = 128 << 10;
const STACK_GROWTH: usize = 8 << 20;

/// Runs one level of a recursion over source text. A long sum is a deep tree, so the stack must be able to grow.
fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_MARGIN, STACK_GROWTH, level)
}
