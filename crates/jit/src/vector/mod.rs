//! Instructions on vectors, in single assignment. Each acts on every lane alone, and every back end has them all.

mod builder;
mod lower;
mod value;

use dagopt_core::Precision;
use smallvec::SmallVec;

pub use builder::Builder;
pub use lower::{Lowered, lower};
pub use value::{Condition, Value};

use crate::math::Function;

/// None of these holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Less,
    LessOrEqual,
    Equal,
}

/// Half of the floats in a vector. Which half is up to the back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    First,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Has these bits in every word of 64 bits. A word holds one double or two floats.
    Constant(u64),
    /// Reads this row at the current points. The rows of the inputs come before those of the outputs.
    Load(u32),
    Store(u32),
    Add,
    Sub,
    Mul,
    Div,
    /// `a*b + c`, rounded once.
    MulAdd {
        negates_product: bool,
        negates_addend: bool,
    },
    Sqrt,
    Floor,
    Ceil,
    /// `test(a, b) ? c : d`.
    Choose(Test),
    And,
    Or,
    Xor,
    /// These four take each word for an unsigned integer.
    AddWords,
    SubWords,
    ShiftLeft(u8),
    ShiftRight(u8),
    /// From floats to doubles.
    Widen(Half),
    /// From both halves as doubles back to floats.
    Narrow,
    /// The first operand. Where that is NaN, a scalar routine computes the function of the other operands instead.
    Mend(Function),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    pub precision: Precision,
    /// The places of earlier instructions.
    pub operands: SmallVec<[u32; 4]>,
}
