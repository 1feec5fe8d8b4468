//! A whole program, and what it remembers of its source.

use std::any::Any;
use std::sync::Arc;

use super::{Extra, Function};
use crate::error::Diagnostic;
use crate::number::Ty;
use crate::{Arith, Notation};

/// The rules that code must obey, as far as they matter to the optimizer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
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
    /// The type in which real numbers will be computed.
    pub real_as: Ty,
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
            real_as: Ty::F64,
            constants_last: false,
            prefers_shifts: false,
            division_traps: false,
            has_negation: true,
            bare_calls: true,
            two_way_branches: false,
        }
    }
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
    pub(crate) source: Arc<String>,
    pub(crate) extra: Option<Arc<dyn Extra>>,
    pub(crate) notes: Vec<String>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Program {
    pub(crate) fn with_functions(&self, functions: Vec<Function>) -> Program {
        let (source, extra, notes) = (self.source.clone(), self.extra.clone(), self.notes.clone());
        Program { functions, source, extra, notes, warnings: self.warnings.clone(), ..*self }
    }

    pub(crate) fn extra<T: Extra>(&self) -> Option<&T> {
        let extra: &dyn Any = self.extra.as_deref()?;
        extra.downcast_ref()
    }

    /// What dagopt assumed while it read the program, such as which names are dead. One sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Where the text was read in one way, but means something else in another language.
    ///
    /// ```
    /// let program = dagopt::parse("q = (n + 1) // 2", &Default::default())?;
    /// assert_eq!(program.warnings()[0].span(), Some(12..16));
    /// assert!(program.render_warnings("half.tac")[0].contains("half.tac:1:13"));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Shows each warning under its line, with a caret. `file` names the source.
    pub fn render_warnings(&self, file: &str) -> Vec<String> {
        self.warnings.iter().map(|warning| warning.render_warning(&self.source, file)).collect()
    }

    /// The notation that the program was read from.
    pub fn notation(&self) -> Notation {
        self.notation
    }
}
