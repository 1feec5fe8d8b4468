//! The choices that callers make.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use crate::Error;
use crate::number::Ty;

/// Defines an enum whose values have the names that the command line uses.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident $what:literal { $($(#[$attribute:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$attribute])* $variant),* }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                match text {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(Error::new(format!("`{text}` is not {}; choose from {}", $what, [$($text),*].join(", ")))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str(match self { $(Self::$variant => $text),* })
            }
        }
    };
}

named! {
    /// What the operators of three-address code mean.
    Arith "an arithmetic" {
        /// Exact rationals of any size.
        #[default]
        Real = "real",
        /// Wrapping 32-bit integers.
        I32 = "i32",
        /// Wrapping 64-bit integers.
        I64 = "i64",
        /// IEEE 754 single precision, rounded at each step.
        F32 = "f32",
        /// IEEE 754 double precision, rounded at each step.
        F64 = "f64",
    }
}

impl Arith {
    pub(crate) fn ty(self) -> Ty {
        match self {
            Arith::Real => Ty::REAL,
            Arith::I32 => Ty::I32,
            Arith::I64 => Ty::I64,
            Arith::F32 => Ty::F32,
            Arith::F64 => Ty::F64,
        }
    }
}

named! {
    /// A notation that dagopt reads.
    Notation "an input notation" {
        /// Statements, formulas and quadruples.
        #[default]
        Tac = "tac",
        /// Bril's text form.
        Bril = "bril",
        /// Bril's JSON form.
        BrilJson = "bril-json",
        /// LLVM IR as text.
        Llvm = "llvm",
    }
}

named! {
    /// A notation or language that dagopt writes.
    Target "a notation for code" {
        /// The notation of the input.
        #[default]
        Same = "same",
        /// Plain three-address code.
        Tac = "tac",
        /// Quadruples.
        Quad = "quad",
        /// Triples.
        Triple = "triple",
        /// Bril's text form, from Bril.
        Bril = "bril",
        /// Bril's JSON form, from Bril.
        BrilJson = "bril-json",
        /// LLVM IR: the module that was read, or a function made from a block.
        Llvm = "llvm",
        /// A C99 function.
        C = "c",
        /// A Rust function.
        Rust = "rust",
        /// A Python function that works on NumPy arrays.
        Python = "python",
        /// A Fortran 2008 module.
        Fortran = "fortran",
        /// Code for the textbooks' [`RegisterMachine`].
        Asm = "asm",
        /// A function of MATLAB and Octave that works on arrays.
        Matlab = "matlab",
        /// A function of Mathematica, with exact constants.
        Mathematica = "mathematica",
    }
}

named! {
    /// How hard to optimize. A higher level never gives more operations.
    Level "a level" {
        /// Translate only.
        O0 = "0",
        /// The textbook: fold constants, share equal nodes, propagate copies and drop dead code.
        O1 = "1",
        /// Adds the algebra that the arithmetic allows.
        #[default]
        O2 = "2",
        /// Adds search.
        O3 = "3",
    }
}

named! {
    /// Which laws the algebra may use on real numbers, and on LLVM's fast floats.
    Algebra "an algebra" {
        /// Only so far as the result stays as accurate in floating point as the code that was written.
        #[default]
        Stable = "stable",
        /// Every law of a field, for code that runs in exact or modular arithmetic.
        Exact = "exact",
    }
}

named! {
    /// What the optimizer minimizes.
    Objective "a cost" {
        /// The number of operations.
        #[default]
        Operations = "operations",
        /// An estimate of the time that floating-point code takes on a processor with vectors.
        Time = "time",
    }
}

named! {
    /// The type in which generated code computes real numbers.
    Precision "a precision" {
        /// 64 bits.
        #[default]
        Double = "double",
        /// 32 bits.
        Single = "single",
    }
}

named! {
    /// A way to show a DAG or a flow graph.
    GraphFormat "a format for a graph" {
        /// A table of value numbers.
        #[default]
        Table = "table",
        /// JSON.
        Json = "json",
        /// Graphviz's DOT.
        Dot = "dot",
        /// A Mermaid flowchart.
        Mermaid = "mermaid",
        /// A picture.
        Svg = "svg",
    }
}

named! {
    /// The look of a picture.
    PictureStyle "a picture style" {
        /// The operator in the circle, as in the Dragon Book.
        #[default]
        Dragon = "dragon",
        /// The node's number in the circle and the operator under it, as in Chinese textbooks.
        Chinese = "chinese",
    }
}

named! {
    /// The language of an explanation.
    Language "a language" {
        /// English.
        #[default]
        English = "en",
        /// Chinese.
        Chinese = "zh",
    }
}

named! {
    /// A way to give an explanation.
    ExplainFormat "a format for an explanation" {
        /// Plain text.
        #[default]
        Text = "text",
        /// One self-contained page.
        Html = "html",
    }
}

/// Defines methods that each set one field.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $ty:ty,)*) => {
        $($(#[$doc])* #[must_use] pub fn $field(self, $field: $ty) -> Self { Self { $field, ..self } })*
    };
}

fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}

/// How to read a program, and what it means. In lists of names, `*` and `?` are wildcards.
///
/// All but the notation apply to three-address code only: Bril and LLVM IR have rules of their own.
#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    pub(crate) notation: Notation,
    pub(crate) arith: Arith,
    pub(crate) live: Option<Vec<String>>,
    pub(crate) also_live: Vec<String>,
    pub(crate) dead: Vec<String>,
    pub(crate) pure: Vec<String>,
    pub(crate) impure: Vec<String>,
    pub(crate) stores_array_first: bool,
    pub(crate) jobs: usize,
    pub(crate) ranges: Vec<(String, RangeInclusive<f64>)>,
}

impl ParseOptions {
    setters! {
        /// The notation of the text.
        notation: Notation,
        /// What the operators mean.
        arith: Arith,
        /// How many threads may read a long text of LLVM IR; by default none starts.
        jobs: usize,
    }

    /// The names needed afterwards. By default: all but the temporaries that the program reads.
    #[must_use]
    pub fn live(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { live: Some(strings(names)), ..self }
    }

    /// Names that are needed afterwards, beside those that are anyway.
    #[must_use]
    pub fn also_live(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { also_live: strings(names), ..self }
    }

    /// Names, or whole arrays, that are not needed afterwards.
    #[must_use]
    pub fn dead(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { dead: strings(names), ..self }
    }

    /// Functions and properties that have no side effects.
    #[must_use]
    pub fn pure(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { pure: strings(names), ..self }
    }

    /// Functions and operators that have side effects. Here `*` is multiplication.
    #[must_use]
    pub fn impure(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { impure: strings(names), ..self }
    }

    /// Whether the quadruple `([]=, a, i, x)` means `a[i] = x`. By default the array stands last.
    #[must_use]
    pub fn stores_array_first(self, stores_array_first: bool) -> Self {
        Self { stores_array_first, ..self }
    }

    /// Says where the inputs with this name or pattern lie, or the elements of such arrays. [`Algebra::Stable`] then
    /// keeps results accurate only there. A later range replaces an earlier one for the same name.
    ///
    /// ```
    /// use dagopt::ParseOptions;
    ///
    /// let operations = |options| {
    ///     let program = dagopt::parse("y = a/(a+b)*c; z = b/(a+b)*c", &options)?;
    ///     Ok::<_, dagopt::Error>(program.optimize(&Default::default())?.counts().operations())
    /// };
    /// assert_eq!(operations(ParseOptions::default().range("?", 1.0..=2.0))?, 4);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    #[must_use]
    pub fn range(mut self, names: impl Into<String>, range: RangeInclusive<f64>) -> Self {
        self.ranges.push((names.into(), range));
        self
    }
}

type Progress = Arc<dyn Fn(f64) -> bool + Send + Sync>;

/// How to optimize. The result does not depend on the number of jobs.
#[derive(Clone)]
pub struct Options {
    pub(crate) level: Level,
    pub(crate) algebra: Algebra,
    pub(crate) cost: Objective,
    pub(crate) precision: Precision,
    identities: bool,
    pub(crate) digits: u32,
    pub(crate) effort: u32,
    pub(crate) seed: u64,
    pub(crate) jobs: usize,
    progress: Option<Progress>,
    cancel: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            level: Level::O2,
            algebra: Algebra::Stable,
            cost: Objective::Operations,
            precision: Precision::Double,
            identities: false,
            digits: 0,
            effort: Options::DEFAULT_EFFORT,
            seed: 0,
            jobs: 1,
            progress: None,
            cancel: None,
        }
    }
}

impl From<Level> for Options {
    fn from(level: Level) -> Options {
        Options::default().level(level)
    }
}

impl Options {
    pub(crate) fn has_textbook_identities(&self) -> bool {
        self.identities && self.level == Level::O1
    }

    /// The effort of [`Level::O3`] unless another is set.
    pub const DEFAULT_EFFORT: u32 = 10;

    setters! {
        /// The level; [`Level::O2`] by default.
        level: Level,
        /// Which laws apply to real numbers; [`Algebra::Stable`] by default.
        algebra: Algebra,
        /// What is minimized; [`Objective::Operations`] by default.
        cost: Objective,
        /// The precision that the code will be generated in, whose range stable algebra keeps to.
        precision: Precision,
        /// Whether [`Level::O1`] also applies the textbooks' identities, such as `x * 1 = x`, and commutativity.
        identities: bool,
        /// The significant digits to which real factors are known. Relations that hold among them to that many digits
        /// are then used, and results are right to about as many. Zero, the default, takes them as exact.
        digits: u32,
        /// How much work the search does, in proportion.
        effort: u32,
        /// The seed of the search.
        seed: u64,
        /// How many threads may work; one by default, which starts none.
        jobs: usize,
    }

    /// Calls `report` now and then, from any thread, with the share of the search that is done.
    /// Once it returns `false`, the search ends with its best result so far.
    #[must_use]
    pub fn progress(self, report: impl Fn(f64) -> bool + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Calls `is_cancelled` now and then, at every level and from any thread. Once it returns `true`, optimizing soon
    /// ends with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    ///
    /// ```
    /// let options = dagopt::Options::default().cancel(|| true);
    /// let error = dagopt::parse("x = a + b", &Default::default())?.optimize(&options).unwrap_err();
    /// assert_eq!(error.kind(), dagopt::ErrorKind::Cancelled);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    #[must_use]
    pub fn cancel(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { cancel: Some(Arc::new(is_cancelled)), ..self }
    }

    /// Whether results must stay as accurate in floating point as they were written.
    pub fn is_stable(&self) -> bool {
        self.algebra == Algebra::Stable
    }

    pub(crate) fn unless_cancelled(&self) -> Result<(), Error> {
        match self.cancel.as_ref().is_some_and(|is_cancelled| is_cancelled()) {
            true => Err(Error::new("the work was cancelled").of_kind(crate::ErrorKind::Cancelled)),
            false => Ok(()),
        }
    }

    pub(crate) fn report(&self, share: f64) -> bool {
        self.progress.as_ref().is_none_or(|report| report(share)) && self.unless_cancelled().is_ok()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Options { level, algebra, effort, seed, jobs, .. } = self;
        write!(
            out,
            "Options {{ level: {level:?}, algebra: {algebra:?}, effort: {effort}, seed: {seed}, jobs: {jobs}, .. }}"
        )
    }
}

/// How to write code. All but the target apply to generated functions only.
#[derive(Clone, Debug, Default)]
pub struct EmitOptions {
    pub(crate) target: Target,
    pub(crate) name: Option<String>,
    pub(crate) arrays: bool,
    pub(crate) split: usize,
    pub(crate) machine: RegisterMachine,
    pub(crate) precision: Precision,
    pub(crate) header: bool,
    pub(crate) indexes_from_one: bool,
    pub(crate) batch: bool,
    pub(crate) uniform: Vec<String>,
    pub(crate) jobs: usize,
}

impl From<Target> for EmitOptions {
    fn from(target: Target) -> EmitOptions {
        EmitOptions::default().target(target)
    }
}

impl EmitOptions {
    setters! {
        /// The notation or language.
        target: Target,
        /// Whether to pass the inputs as one array and the outputs as another, instead of by name.
        arrays: bool,
        /// Splits the function into parts of at most this many operations; zero does not.
        split: usize,
        /// The machine that [`Target::Asm`] writes for.
        machine: RegisterMachine,
        /// The type of real numbers.
        precision: Precision,
        /// Whether C is written for a header: inline, and valid C++ too.
        header: bool,
        /// Whether Fortran's arrays begin at 1, and not at 0.
        indexes_from_one: bool,
        /// Whether the function loops over many points, in a way that compilers vectorize. For C, Fortran and Rust.
        batch: bool,
        /// How many threads may write a long function of LLVM IR; by default none starts.
        jobs: usize,
    }

    /// The inputs and arrays that are the same for all points of a [batch](Self::batch). Patterns are allowed.
    ///
    /// ```
    /// let options = dagopt::EmitOptions::from(dagopt::Target::C).batch(true).uniform(["k"]);
    /// let code = dagopt::parse("y = sqrt(k) * x", &Default::default())?.emit(&options)?;
    /// assert!(code.contains("size_t n, double k, const double *restrict x, double *restrict y"));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    #[must_use]
    pub fn uniform(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { uniform: strings(names), ..self }
    }

    /// The name of the function; `compute` by default.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}

pub(crate) trait Shared: std::any::Any + fmt::Debug + Send + Sync {}

/// What to show of a program, and how.
#[derive(Clone, Debug)]
pub struct ViewOptions {
    pub(crate) optimize: Options,
    pub(crate) style: Option<PictureStyle>,
    pub(crate) language: Language,
    pub(crate) title: String,
    pub(crate) machine: Option<RegisterMachine>,
    /// An optimized program. Its type belongs to a higher layer.
    pub(crate) result: Option<Arc<dyn Shared>>,
}

impl Default for ViewOptions {
    fn default() -> ViewOptions {
        ViewOptions {
            optimize: Level::O1.into(),
            style: None,
            language: Language::English,
            title: String::new(),
            machine: None,
            result: None,
        }
    }
}

impl ViewOptions {
    setters! {
        /// Which DAG: the unshared tree at [`Level::O0`], the textbook's at [`Level::O1`], which is the
        /// default, and the optimized one above that.
        optimize: Options,
        /// The language of explanations.
        language: Language,
    }

    /// The look of pictures. By default it follows the language.
    #[must_use]
    pub fn style(self, style: PictureStyle) -> Self {
        Self { style: Some(style), ..self }
    }

    /// Makes an explanation go on to code for this machine.
    #[must_use]
    pub fn machine(self, machine: RegisterMachine) -> Self {
        Self { machine: Some(machine), ..self }
    }

    /// The title of an HTML page.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub(crate) fn picture_style(&self) -> PictureStyle {
        self.style.unwrap_or(if self.language == Language::Chinese {
            PictureStyle::Chinese
        } else {
            PictureStyle::Dragon
        })
    }
}

/// The textbooks' machine with two addresses, as in `ADD R0, x`.
///
/// ```
/// use dagopt::{EmitOptions, RegisterMachine, Target};
///
/// let options = EmitOptions::from(Target::Asm).machine(RegisterMachine::default().registers(1));
/// assert_eq!(dagopt::parse("x = a + b", &Default::default())?.emit(&options)?, "LD R0, a\nADD R0, b\nST x, R0\n");
/// # Ok::<(), dagopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RegisterMachine {
    pub(crate) registers: usize,
    pub(crate) shifts: bool,
}

impl Default for RegisterMachine {
    fn default() -> RegisterMachine {
        RegisterMachine { registers: 2, shifts: false }
    }
}

impl RegisterMachine {
    setters! {
        /// How many registers it has; two by default.
        registers: usize,
        /// Whether a product with a whole number becomes shifts and additions.
        shifts: bool,
    }
}
