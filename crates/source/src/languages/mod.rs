//! All that differs among the languages. Each has a folder, whose `mod.rs` holds its [`Rules`].
//!
//! The rest of the crate never asks which language it has. It asks for one rule.

mod c;
mod fortran;
mod mathematica;
mod matlab;
mod python;
mod tree;

use dagopt::{Binary, Error};
use dagopt_core::Printed;

use crate::Language;
use crate::expression::literal::Literal;
use crate::expression::{Id, Level, Operator, Unary};
use crate::library::{Builtin, Constant};
use crate::syntax::{Function, Unit};
use crate::text::Text;
use crate::types::{NumberType, Type};

pub(crate) struct Rules {
    /// Makes the code that is parsed from the file, if it is not the same. The code begins at the given byte.
    pub join_lines: Option<fn(&mut Text, usize)>,
    /// Finds the functions, their variables and their statements.
    pub read: fn(&mut Unit) -> Result<(), Error>,
    pub lexicon: Lexicon,
    pub grammar: Grammar,
    pub semantics: Semantics,
    pub library: Library,
    /// `None` for a language that is only read.
    pub style: Option<Style>,
}

/// Each function here gives the length of its kind of text, if the rest of the code begins with that.
pub(crate) struct Lexicon {
    pub ignores_case: bool,
    /// Whether a name may have blanks in it.
    pub ignores_blanks: bool,
    /// A comment or a continuation. The flag says whether it would be the first thing on its line.
    pub comment: fn(&str, bool) -> Option<usize>,
    /// The flag says whether a value ends directly before it.
    pub string: fn(&str, bool) -> Option<usize>,
    /// Zero if there is none.
    pub name: fn(&str) -> usize,
    /// The symbols of several characters, the longer first. Some are there only so that they are not split.
    pub symbols: &'static [&'static str],
    pub exponent_marks: &'static [&'static str],
    /// What may stand among the digits of a number.
    pub digit_marks: &'static [char],
    /// Whether letters directly after a number are a part of it.
    pub has_suffixes: bool,
    /// What a number means. `None` for one that is imaginary, or written in a way that is not known here.
    pub literal: fn(&str) -> Option<Literal>,
}

pub(crate) struct Grammar {
    pub infix: &'static [(&'static str, Operator, Level)],
    /// Each with the level of its operand.
    pub prefix: &'static [(&'static str, Unary, Level)],
    pub postfix: &'static [(&'static str, Postfix)],
    /// The brackets around a list.
    pub lists: &'static [[&'static str; 2]],
    /// Words that begin an expression with variables or control flow of its own, which is not parsed.
    pub keywords: &'static [&'static str],
    /// The truth values that are symbols, and no names.
    pub truths: &'static [&'static str],
    pub choice: Option<ChoiceForm>,
    pub spaces: Spaces,
    /// The loosest operator in an argument.
    pub argument: Level,
    /// Whether an argument may be `name=value` or a slice.
    pub has_slices: bool,
    /// Whether `a:b` is a value.
    pub has_ranges: bool,
    /// Whether `a, b` is a list.
    pub has_tuples: bool,
    pub has_casts: bool,
    /// Whether `a += b` and its like exist.
    pub has_updates: bool,
    /// Whether `a < b < c` means `a < b and b < c`.
    pub chains_comparisons: bool,
    pub powers_group_left: bool,
    /// Whether `-a*b` is `-(a*b)`. It is parsed as `(-a)*b` all the same, which is equal unless `a` is an integer.
    pub has_loose_sign: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Postfix {
    /// With the closing bracket.
    Call(&'static str),
    /// The same, but only after a name.
    Construct(&'static str),
    Index(&'static str),
    /// `f[x]` is a call, and `a[[i]]` an element.
    CallOrPart,
    Field,
    Unary(Unary, Level),
    /// An operator that is not read, and that must not be taken for the start of the next operand.
    Foreign,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChoiceForm {
    /// `condition ? a : b`
    Question,
    /// `a if condition else b`
    IfElse,
}

/// What spaces and line ends mean within an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spaces {
    Nothing,
    /// `[a -b]` has two elements, and a new line begins a row.
    SeparateElements,
    /// `a b` is a product, and a line end outside brackets ends the expression.
    Multiply,
}

/// Each field states one rule of what code means.
pub(crate) struct Semantics {
    /// Variables are declared with types, and a quotient of integers is an integer. Otherwise a variable has the type
    /// of its last value, and is a float only on evidence.
    pub is_typed: bool,
    /// A variable exists from its declaration to the end of its block. Otherwise it exists in all its function.
    pub has_block_scopes: bool,
    /// Whole numbers are integers, and not floats.
    pub has_integers: bool,
    /// Formulas over integers can be rewritten, since each signed type has an unsigned one that wraps around.
    pub has_wrapping_integers: bool,
    /// Numbers are never rounded.
    pub is_exact: bool,
    /// The root or the logarithm of a negative number is complex.
    pub turns_complex: bool,
    /// A division or a function can raise an exception, so it must run exactly when it did.
    pub raises: bool,
    /// A comparison gives an integer.
    pub truth_is_integer: bool,
    /// `a or b` gives one of its operands.
    pub logic_gives_operand: bool,
    /// The remainder with the sign of the divisor is exact, and not `a - b*floor(a/b)`.
    pub has_exact_modulo: bool,
    /// An operator, an index or a conversion of an unknown type may run any code.
    pub has_overloading: bool,
    /// An array that is named without its subscripts is a pointer, which may be kept and used later.
    pub has_pointers: bool,
    /// A function can keep a reference to a variable that it is given.
    pub has_references: bool,
    /// An assignment makes another name for an array, and no copy.
    pub shares_values: bool,
    /// What is assigned to a parameter is seen by the caller.
    pub passes_by_reference: bool,
    /// Round brackets after an array select an element.
    pub calls_index: bool,
    /// The index of an array's first element, unless it is declared otherwise.
    pub first_index: i64,
    /// After a loop, its counter has the last value that the body saw, and not the one that ended the loop.
    pub counter_keeps_last: bool,
    /// Statements beside functions only set them up, so `--from` reads a function if there is one.
    pub prefers_functions: bool,
}

/// Lists of names have spaces between them.
pub(crate) struct Library {
    /// What a call of this path with these arguments is, unless the text gives the name another meaning.
    pub function: fn(&Unit, &Function, &str, &[Id]) -> Option<Builtin>,
    pub constant: fn(&Unit, &str) -> Option<&'static Constant>,
    /// The real type that a literal's kind stands for.
    pub real_type: fn(&Unit, &Function, &str) -> NumberType,
    /// The kind of a double.
    pub double: &'static str,
    /// The type that the text of a cast names at this place.
    pub cast_type: fn(&Unit, &str, usize) -> Type,
    /// The names of falsehood and of truth.
    pub truths: [&'static str; 2],
    /// The names of the value that an absent argument has.
    pub nulls: &'static str,
    /// The names of whole numbers that the language provides.
    pub counts: &'static str,
    /// The names of values that are no real numbers.
    pub unreal: &'static str,
    /// Names that the language defines, and that are no macros which reach a function's variables.
    pub standard: &'static str,
    /// The methods of an array of floats that change nothing, and give such an array.
    pub methods: &'static str,
    /// The fields of such an array that only describe it.
    pub properties: &'static str,
    /// Words that show that a file changes how numbers are rounded, or reads the flags of floating point.
    pub rounding_modes: &'static str,
}

/// How new code is written.
pub(crate) struct Style {
    /// The operators that dagopt's own notation spells otherwise.
    pub operators: &'static [(Binary, &'static str)],
    /// Whether a power is a call of the library.
    pub power_is_call: bool,
    /// Whether a whole exponent must be written as an integer.
    pub has_integer_powers: bool,
    /// From the condition and the two values. `None` if the language has no such expression.
    pub choice: Option<fn(&Printed, &Printed, &Printed) -> Printed>,
    pub cast: fn(&NumberType, &Printed) -> Printed,
    /// A real constant with these digits.
    pub literal: fn(&NumberType, &str) -> Printed,
    /// What stands before the names in a declaration. `None` if variables are not declared.
    pub declaration: Option<fn(&NumberType) -> String>,
    /// What ends each statement.
    pub terminator: &'static str,
    /// How the names of temporaries begin, if they cannot follow those that the function had.
    pub stem: Option<&'static str>,
    /// The words that make a block of the one statement after `if`, where braces do not.
    pub block_words: Option<[&'static str; 2]>,
    /// The width of new lines.
    pub width: usize,
    /// Whether a compiler refuses or cuts a line that is too long.
    pub limits_lines: bool,
    /// The columns before a statement that are not for code.
    pub margin: usize,
    /// What ends a line that is continued, and what begins the next.
    pub continuation: [&'static str; 2],
    /// Whether a formula goes on to the next line only within brackets.
    pub continues_in_brackets: bool,
}

impl Language {
    /// The rules for this text. A language with two forms chooses one.
    pub(crate) fn rules(self, bytes: &[u8]) -> &'static Rules {
        match self {
            Language::C if c::needs_cpp(&String::from_utf8_lossy(bytes)) => &c::CPP,
            Language::C => &c::C,
            Language::Cpp => &c::CPP,
            Language::Fortran if fortran::looks_fixed(&String::from_utf8_lossy(bytes)) => &fortran::FIXED,
            Language::Fortran => &fortran::FREE,
            Language::FixedFortran => &fortran::FIXED,
            Language::Python => &python::PYTHON,
            Language::Matlab => &matlab::MATLAB,
            Language::Mathematica => &mathematica::MATHEMATICA,
        }
    }
}

const WIDTH: usize = 100;

const fn plain(symbol: &'static str, op: Binary, level: Level) -> (&'static str, Operator, Level) {
    (symbol, Operator::Plain(op), level)
}

/// For a language in which every real number is a double.
fn double(_: &Unit, _: &Function, _: &str) -> NumberType {
    NumberType::named("double")
}

/// For a language without casts.
fn no_type(_: &Unit, _: &str, _: usize) -> Type {
    Type::default()
}

fn as_it_is(_: &NumberType, value: &Printed) -> Printed {
    value.clone()
}

fn digits(_: &NumberType, digits: &str) -> Printed {
    Printed::atom(digits)
}

fn with_point(digits: &str) -> String {
    if digits.contains(['.', 'e']) { digits.into() } else { format!("{digits}.0") }
}
