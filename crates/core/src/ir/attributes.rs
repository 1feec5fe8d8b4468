//! What LLVM's attributes and metadata say beyond the instructions, as far as a check must know it.

use super::Instr;

/// What attributes can stand on.
#[derive(Clone, Copy)]
pub enum Bearer<'a> {
    Function,
    Result,
    Parameter(usize),
    Instruction(&'a Instr),
}

/// How an attribute that is not modelled bears on a check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// It promises something about addresses. It may be dropped, and changes no value.
    Address,
    /// It gives floats the freedom of fast ones. It may be dropped.
    Floats,
    /// It says how values are passed, so both functions must have it.
    Convention,
    /// It may mean anything.
    Unknown,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Attribute {
    pub text: String,
    pub weight: Weight,
}

#[derive(Clone, Default)]
pub struct Attributes {
    /// `noundef`: the behaviour is undefined if the value is poison.
    pub is_defined: bool,
    /// `range`: the value is poison unless it lies from the first number up to just below the second. That may wrap.
    pub range: Option<[i64; 2]>,
    /// `returned`, on a parameter.
    pub is_returned: bool,
    /// Reading or writing through the pointer, or through any for a function, is undefined.
    pub forbids_reads: bool,
    pub forbids_writes: bool,
    /// The bytes of which the address is a multiple.
    pub alignment: Option<i64>,
    /// Those that can change nothing are left out.
    pub others: Vec<Attribute>,
}
