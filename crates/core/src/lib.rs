//! What the crates of dagopt share: numbers, programs, formulas, options and messages.
//!
//! Only what the crate `dagopt` shows again is meant for other programs. The rest may change in any release.

#![forbid(unsafe_code)]

mod cost;
mod error;
mod flow;
mod formulas;
mod ir;
mod json;
pub mod limits;
pub mod message;
mod number;
mod options;
pub mod parallel;
mod print;
pub mod rounding;
pub mod say;
pub mod sets;
pub mod slopes;

pub use ir::eval::Fault;
pub use message::{Field, Message, Setting, Voice, shorten};
pub use number::random::*;
pub use {cost::*, error::*, flow::*, formulas::*, ir::*, json::*, number::*, options::*, print::*};
