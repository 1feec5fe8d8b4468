//! A whole program, and what it remembers of its source.

use std::sync::Arc;

use super::{Extra, Function, Style};
use crate::error::Diagnostic;
use crate::number::Ty;
use crate::{Algebra, Arith, Error, Message, Notation, Options, Platform, say};

/// The rules that code must obey, as far as they matter to the optimizer.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The type of a variable that has none of its own.
    pub ty: Ty,
    /// Whether a constant can be an operand. If not, it costs an instruction.
    pub immediates: bool,
    /// The size of the largest integer constant that may be made. Bril's interpreter reads larger ones as doubles.
    pub largest_integer: u64,
    /// Whether each variable is assigned once, copies are free, and the jumps must stay as they are.
    pub single_assignment: bool,
    /// Whether a value can be poison, so that no result may come to depend on a value that it did not.
    pub poison: bool,
    /// Whether each use of an undefined value may see another one, so that `x + x` need not be even.
    pub undefined_values: bool,
    /// Whether a float operation with [`Flags::FIELD`](super::Flags::FIELD) obeys the laws of a field.
    pub fast_math: bool,
    /// Whether real numbers will be computed in floating point, and must stay as accurate as they were written.
    pub keeps_accuracy: bool,
    /// Whether it is sure to run in floating point. Three-address code that is written back as such is not, and keeps
    /// the textbooks' exact constants and their `(b + c) - b = c`.
    pub is_floating_point: bool,
    /// Where real numbers will be computed.
    pub platform: Platform,
    /// Whether a constant is written last and with its sign, as in `x * 3` and `x + -1`.
    pub constants_last: bool,
    /// Whether an integer product with a power of two is always written as a shift.
    pub prefers_shifts: bool,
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
    pub const fn plain(ty: Ty) -> Dialect {
        Dialect {
            ty,
            immediates: true,
            largest_integer: u64::MAX,
            single_assignment: false,
            poison: false,
            undefined_values: false,
            fast_math: false,
            keeps_accuracy: false,
            is_floating_point: false,
            platform: Platform::ANY,
            constants_last: false,
            prefers_shifts: false,
            division_traps: false,
            has_negation: true,
            bare_calls: true,
            two_way_branches: false,
        }
    }

    /// Whether real numbers will be floats among which a NaN may be passed over, as `max(0, x)` does. Otherwise
    /// nothing is asked where an operand has no value.
    pub fn heeds_nan(&self) -> bool {
        self.keeps_accuracy && self.is_floating_point
    }
}

/// Code in any notation, with its meaning: its arithmetic, its results and which calls are pure.
#[derive(Clone, Debug)]
pub struct Program {
    pub functions: Vec<Function>,
    pub notation: Notation,
    pub arith: Arith,
    pub dialect: Dialect,
    pub source: Arc<String>,
    /// Whether the source is the text of its statements, and not of another language or missing.
    pub is_quoted: bool,
    /// What only its source says, if that is in another language.
    pub foreign: Option<Arc<Foreign>>,
    pub style: Style,
    pub extra: Option<Arc<dyn Extra>>,
    pub notes: Vec<Message>,
    pub warnings: Vec<Diagnostic>,
}

/// What a function of another language means beyond its block.
#[derive(Debug)]
pub struct Foreign {
    /// In their order. Bare statements have none.
    pub parameters: Option<Vec<String>>,
    /// Whether it writes to memory that may have another name too. In the block, different names are different places.
    pub may_overlap: bool,
}

impl Program {
    /// Code that was read from `source`, with nothing more known of it.
    pub fn new(functions: Vec<Function>, notation: Notation, dialect: Dialect, source: &Arc<String>) -> Program {
        let (source, arith, is_quoted) = (source.clone(), Arith::I64, true);
        let (foreign, style, extra, notes, warnings) = Default::default();
        Program { functions, notation, arith, dialect, source, is_quoted, foreign, style, extra, notes, warnings }
    }

    pub fn with_functions(&self, functions: Vec<Function>) -> Program {
        let (source, extra, notes) = (self.source.clone(), self.extra.clone(), self.notes.clone());
        Program {
            functions,
            source,
            extra,
            notes,
            foreign: self.foreign.clone(),
            warnings: self.warnings.clone(),
            ..*self
        }
    }

    pub fn expect_three_address_code(&self) -> Result<(), Error> {
        if self.notation == Notation::Tac { Ok(()) } else { Err(Error::new(say::needs_tac())) }
    }

    /// The rules for its code under these options.
    pub fn dialect_under(&self, options: &Options) -> Dialect {
        let keeps_accuracy = options.algebra == Algebra::Stable;
        let is_floating_point = options.platform.is_floating_point.unwrap_or(self.dialect.is_floating_point);
        Dialect { keeps_accuracy, is_floating_point, platform: options.platform, ..self.dialect }
    }
}
