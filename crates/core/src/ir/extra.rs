//! What a notation keeps beside a program's functions, and what others may ask of it.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use super::{Attributes, Bearer, Flags, Function, Instr, Op, Program, Relation, Var};
use crate::EmitOptions;
use crate::number::{Ty, Value};

#[derive(Clone)]
pub enum Term {
    Variable(Var),
    Constant(Value),
}

/// What an opaque instruction does, where that is simple.
pub enum Access {
    Return(Option<(Ty, Term)>),
    /// A pointer, plus an index times this many bytes.
    Offset(Var, (Ty, Term), i64),
    Load(Var, Ty),
    Store(Var, (Ty, Term)),
    Compare(Relation, Flags, [(Ty, Term); 2]),
}

/// Only the notation knows the type. Functions are named by their place in the program.
pub trait Extra: Debug + Send + Sync + RefUnwindSafe {
    /// The program as text, if the target is this notation.
    fn write(&self, _program: &Program, _options: &EmitOptions) -> Option<String> {
        None
    }

    /// Whether the new code of a function is to take the place of the old.
    fn takes(&self, _function: usize, _new: &Function) -> bool {
        true
    }

    /// The program as a reader should see it, if the optimizer sees less. Each instruction has the text of its statement.
    fn shown(&self, _program: &Program) -> Option<Program> {
        None
    }

    /// Whether the text defines functions that the program lacks.
    fn hides_functions(&self) -> bool {
        false
    }

    /// Whether the code of a function means more than its instructions say.
    fn is_unusual(&self, _program: &Program, _function: usize) -> bool {
        false
    }

    /// Whether a pointer parameter is known to reach memory that no other does.
    fn is_unaliased(&self, _function: usize, _parameter: Var) -> bool {
        false
    }

    fn access(&self, _program: &Program, _function: usize, _opaque: &Instr) -> Option<Access> {
        None
    }

    fn attributes(&self, _program: &Program, _function: usize, _bearer: Bearer) -> Attributes {
        Attributes::default()
    }

    /// What a pure call computes: a function, or for the extremes of integers the relation that prefers the first.
    fn intrinsic(&self, _name: &str) -> Option<Op> {
        None
    }

    /// Whether an integer instruction has this flag, such as `nsw`.
    fn promises(&self, _instr: &Instr, _flag: &str) -> bool {
        false
    }
}
