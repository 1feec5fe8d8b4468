//! The choices that callers make.

mod choices;
mod platform;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, ErrorKind, say};

pub use choices::{
    Algebra, Analysis, Arith, ExplainFormat, GraphFormat, Language, Level, Notation, Objective, PictureStyle,
    Precision, Target,
};
pub use platform::Platform;

/// Defines options, their defaults, and for each field a method that sets it: to its argument, or through a function
/// of an argument with another type. The fields after a `;` have setters of their own. Only dagopt's crates read them.
#[macro_export]
#[doc(hidden)]
macro_rules! options {
    (
        $(#[$attribute:meta])* $name:ident {
            $($(#[$doc:meta])* $field:ident: $ty:ty = $default:expr $(=> $set:ident($given:ty))?,)*
            $(; $($other:ident: $other_ty:ty,)*)?
        }
    ) => {
        $(#[$attribute])*
        #[non_exhaustive]
        pub struct $name {
            $(#[doc(hidden)] pub $field: $ty,)*
            $($(#[doc(hidden)] pub $other: $other_ty,)*)?
        }

        impl Default for $name {
            fn default() -> $name {
                $name { $($field: $default,)* $($($other: Default::default(),)*)? }
            }
        }

        impl $name {
            $($crate::options!($(#[$doc])* fn $field: $ty $(=> $set($given))?);)*
        }
    };
    ($(#[$doc:meta])* fn $field:ident: $ty:ty) => {
        $crate::options!($(#[$doc])* fn $field: $ty => Into::into($ty));
    };
    ($(#[$doc:meta])* fn $field:ident: $ty:ty => $($set:ident)::+($given:ty)) => {
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: $given) -> Self {
            self.$field = $($set)::+($field);
            self
        }
    };
}

pub fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}

fn listed(items: impl IntoIterator<Item = impl Into<String>>) -> Option<Vec<String>> {
    Some(strings(items))
}

fn text(text: impl Into<String>) -> String {
    text.into()
}

fn given(text: impl Into<String>) -> Option<String> {
    Some(text.into())
}

options! {
    /// How to read a program, and what it means. In lists of names, `*` and `?` are wildcards.
    ///
    /// All but the notation apply to three-address code only: Bril and LLVM IR have rules of their own.
    #[derive(Clone, Debug)]
    ParseOptions {
        /// The notation of the text.
        notation: Notation = Notation::Tac,
        /// Whether text is read as three-address code even if it means something else in another language, as
        /// `n // 2` does in Python. It then gets a warning; by default it is refused.
        is_surely_tac: bool = false,
        /// What the operators mean.
        arith: Arith = Arith::Real,
        /// The names needed afterwards. By default: all but the temporaries that the program reads.
        live: Option<Vec<String>> = None => listed(impl IntoIterator<Item = impl Into<String>>),
        /// Names that are needed afterwards, beside those that are anyway.
        also_live: Vec<String> = Vec::new() => strings(impl IntoIterator<Item = impl Into<String>>),
        /// Names, or whole arrays, that are not needed afterwards.
        dead: Vec<String> = Vec::new() => strings(impl IntoIterator<Item = impl Into<String>>),
        /// Functions and properties that have no side effects.
        pure: Vec<String> = Vec::new() => strings(impl IntoIterator<Item = impl Into<String>>),
        /// Functions and operators that have side effects. Here `*` is multiplication.
        impure: Vec<String> = Vec::new() => strings(impl IntoIterator<Item = impl Into<String>>),
        /// Whether the quadruple `([]=, a, i, x)` means `a[i] = x`. By default the array stands last.
        stores_array_first: bool = false,
        /// How many threads may read a long text of LLVM IR; by default none starts.
        jobs: usize = 1,
        ; ranges: Vec<(String, RangeInclusive<f64>)>,
    }
}

impl ParseOptions {
    /// Says where the inputs with this name or pattern lie, or the elements of such arrays. [`Algebra::Stable`] then
    /// keeps results accurate only there. A later range replaces an earlier one for the same name.
    #[must_use]
    pub fn range(mut self, names: impl Into<String>, range: RangeInclusive<f64>) -> Self {
        self.ranges.push((names.into(), range));
        self
    }
}

type Progress = Arc<dyn Fn(f64) -> bool + Send + Sync>;
type Cancel = Arc<dyn Fn() -> bool + Send + Sync>;

options! {
    /// How to optimize. The result does not depend on the number of jobs.
    #[derive(Clone)]
    Options {
        /// The level; [`Level::O2`] by default.
        level: Level = Level::O2,
        /// Which laws apply to real numbers; [`Algebra::Stable`] by default.
        algebra: Algebra = Algebra::Stable,
        /// What is minimized; [`Objective::Operations`] by default.
        cost: Objective = Objective::Operations,
        /// Where the code will run; [`Platform::ANY`] by default.
        platform: Platform = Platform::ANY,
        /// Whether [`Level::O1`] also applies the textbooks' identities, such as `x * 1 = x`, and commutativity.
        identities: bool = false,
        /// The significant digits to which real factors are known. Relations that hold among them to that many digits
        /// are then used, and results are right to about as many. Zero, the default, takes them as exact.
        digits: u32 = 0,
        /// How much work the search does, in proportion.
        effort: u32 = Options::DEFAULT_EFFORT,
        /// The seed of the search.
        seed: u64 = 0,
        /// How many threads may work; one by default, which starts none.
        jobs: usize = 1,
        ; progress: Option<Progress>, cancel: Option<Cancel>,
    }
}

impl From<Level> for Options {
    fn from(level: Level) -> Options {
        Options::default().level(level)
    }
}

impl Options {
    /// The effort of [`Level::O3`] unless another is set.
    pub const DEFAULT_EFFORT: u32 = 10;

    /// The precision of the [platform](Self::platform).
    #[must_use]
    pub fn precision(self, precision: Precision) -> Self {
        Self { platform: self.platform.precision(precision), ..self }
    }

    /// Calls `report` now and then, from any thread, with the share of the search that is done.
    /// Once it returns `false`, the search ends with its best result so far.
    #[must_use]
    pub fn progress(self, report: impl Fn(f64) -> bool + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Calls `is_cancelled` now and then, at every level and from any thread. Once it returns `true`, the run ends
    /// with [`ErrorKind::Cancelled`]: within a second, for a program of up to a million operations.
    #[must_use]
    pub fn cancel(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { cancel: Some(Arc::new(is_cancelled)), ..self }
    }

    #[doc(hidden)]
    pub fn has_textbook_identities(&self) -> bool {
        self.identities && self.level == Level::O1
    }

    /// The options for one run, which stays cancelled once it is. Its stages may then leave their work half done.
    #[doc(hidden)]
    pub fn for_one_run(&self) -> Options {
        let Some(is_cancelled) = self.cancel.clone() else { return self.clone() };
        let was_cancelled = AtomicBool::new(false);
        self.clone().cancel(move || {
            if is_cancelled() {
                was_cancelled.store(true, Relaxed);
            }
            was_cancelled.load(Relaxed)
        })
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(|is_cancelled| is_cancelled())
    }

    #[doc(hidden)]
    pub fn unless_cancelled(&self) -> Result<(), Error> {
        if self.is_cancelled() {
            return Err(Error::new(say::cancelled()).of_kind(ErrorKind::Cancelled));
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn report(&self, share: f64) -> bool {
        self.progress.as_ref().is_none_or(|report| report(share)) && !self.is_cancelled()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Options { level, algebra, effort, seed, .. } = self;
        write!(out, "Options {{ level: {level:?}, algebra: {algebra:?}, effort: {effort}, seed: {seed}, .. }}")
    }
}

options! {
    /// How to write code. All but the target apply to generated functions only.
    #[derive(Clone, Debug)]
    EmitOptions {
        /// The notation or language.
        target: Target = Target::Same,
        /// The name of the function; `compute` by default.
        name: Option<String> = None => given(impl Into<String>),
        /// Whether to pass the inputs as one array and the outputs as another, instead of by name.
        arrays: bool = false,
        /// Splits the function into parts of at most this many operations; zero does not.
        split: usize = 0,
        /// The machine that [`Target::Asm`] writes for.
        machine: RegisterMachine = RegisterMachine::default(),
        /// The type of real numbers.
        precision: Precision = Precision::Double,
        /// Whether C is written for a header: inline, and valid C++ too.
        header: bool = false,
        /// Whether Fortran's arrays begin at 1, and not at 0.
        indexes_from_one: bool = false,
        /// Whether the function loops over many points, in a way that compilers vectorize. For C, Fortran and Rust.
        batch: bool = false,
        /// The inputs and arrays that are the same for all points of a [batch](Self::batch). Patterns are allowed.
        uniform: Vec<String> = Vec::new() => strings(impl IntoIterator<Item = impl Into<String>>),
        #[doc(hidden)]
        packed: Vec<String> = Vec::new(),
        /// How many threads may write a long function of LLVM IR; by default none starts.
        jobs: usize = 1,
    }
}

impl From<Target> for EmitOptions {
    fn from(target: Target) -> EmitOptions {
        EmitOptions::default().target(target)
    }
}

options! {
    /// What to show of a program, and how.
    #[derive(Clone, Debug)]
    ViewOptions {
        /// Which DAG: the unshared tree at [`Level::O0`], the textbook's at [`Level::O1`], which is the
        /// default, and the optimized one above that.
        optimize: Options = Level::O1.into(),
        /// The language of explanations.
        language: Language = Language::English,
        /// The look of pictures. By default it follows the language.
        style: Option<PictureStyle> = None => Some(PictureStyle),
        /// Makes an explanation go on to code for this machine.
        machine: Option<RegisterMachine> = None => Some(RegisterMachine),
        /// Makes a flow graph show this analysis, and an explanation tell only this one.
        analysis: Option<Analysis> = None => Some(Analysis),
        /// The title of an HTML page.
        title: String = String::new() => text(impl Into<String>),
    }
}

options! {
    /// The textbooks' machine with two addresses, as in `ADD R0, x`.
    #[derive(Clone, Copy, Debug)]
    RegisterMachine {
        /// How many registers it has; two by default.
        registers: usize = 2,
        /// Whether a product with a whole number becomes shifts and additions.
        shifts: bool = false,
    }
}
