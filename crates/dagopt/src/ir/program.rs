//! A whole program, and what it remembers of its source.

use std::ops::Range;
use std::sync::Arc;

use super::Function;
use crate::number::Ty;
use crate::{Arith, Notation};

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The rules that code must obey, as far as they matter to the optimizer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    /// The type of a variable that has none of its own.
    pub ty: Ty,
    /// Whether a constant can be an operand. If not, it costs an instruction.
    pub immediates: bool,
    /// Whether each variable is assigned once, copies are free, and the jumps must stay as they are.
    pub single_assignment: bool,
    /// Whether a value can be poison, so that no result may come to depend on a value that it did not.
    pub poison: bool,
    /// Whether integer division traps, and so may not move above an effect.
    pub division_traps: bool,
    /// Whether integers have a negation of their own, beside `0 - x`.
    pub has_negation: bool,
    /// Whether a call may go without a name for its result.
    pub bare_calls: bool,
    /// Whether a branch names both of its targets, so that a `goto` right after an `if` costs nothing.
    pub two_way_branches: bool,
}

impl Dialect {
    pub fn plain(ty: Ty) -> Dialect {
        Dialect {
            ty,
            immediates: true,
            single_assignment: false,
            poison: false,
            division_traps: false,
            has_negation: true,
            bare_calls: true,
            two_way_branches: false,
        }
    }
}

/// How three-address code was written, so that it can be written back the same way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    pub colon_equals: bool,
    /// Whether operators stood without spaces, as in `A:=T1*T2`.
    pub tight: bool,
    pub quadruples: bool,
}

/// Code in any notation, with its meaning: its arithmetic, its results and which calls are pure.
///
/// Get one from [`parse`](crate::parse) or a [`Builder`](crate::Builder).
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) functions: Vec<Function>,
    pub(crate) notation: Notation,
    pub(crate) arith: Arith,
    pub(crate) dialect: Dialect,
    pub(crate) style: Style,
    pub(crate) source: Arc<String>,
    /// What a notation needs to write the program back, beyond its functions.
    pub(crate) extra: Extra,
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Extra {
    None,
    Bril(Arc<crate::bril::Types>),
    Llvm(Arc<crate::llvm::Module>),
}

impl Program {
    pub(crate) fn with_functions(&self, functions: Vec<Function>) -> Program {
        let (source, extra, notes) = (self.source.clone(), self.extra.clone(), self.notes.clone());
        Program { functions, source, extra, notes, ..*self }
    }

    /// What dagopt assumed while it read the program, such as which names are dead. One sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The notation that the program was read from.
    pub fn notation(&self) -> Notation {
        self.notation
    }
}
