//! The functions and constants of the languages' libraries, under dagopt's names for them.

use dagopt::Math;

use crate::expression::Id;
use crate::syntax::{Function, Unit};
use crate::types::{Base, NumberType};

/// The functions that most languages have under the names of C.
pub(crate) const ELEMENTARY: &str = "sqrt exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh";
pub(crate) const SPECIAL: &str = "hypot asinh acosh atanh erf erfc";
/// The functions of two numbers. `min` and `max` take two or more, and all others one.
const BINARY: &str =
    "hypot atan2 pow fmod mod copysign fdim remainder fmin fmax minimum maximum log_to_base log_base_first angle";

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|own| own == name)
}

/// dagopt's name for a function. Each entry of a table is a name, or `spelling=name`.
pub(crate) fn look_up(tables: &[&'static str], spelling: &str) -> Option<&'static str> {
    for entry in tables.iter().flat_map(|table| table.split_ascii_whitespace()) {
        let (own, name) = entry.split_once('=').unwrap_or((entry, entry));
        if own == spelling {
            return Some(name);
        }
    }
    None
}

/// A number that is known exactly.
#[derive(PartialEq)]
pub(crate) enum Constant {
    Whole(i64),
    Of(Math, &'static Constant),
    Binary(dagopt::Binary, &'static Constant, &'static Constant),
}

pub(crate) const PI: &Constant = &Constant::Of(Math::Acos, &Constant::Whole(-1));
pub(crate) const E: &Constant = &Constant::Of(Math::Exp, &Constant::Whole(1));
pub(crate) const EPSILON: &Constant =
    &Constant::Binary(dagopt::Binary::Pow, &Constant::Whole(2), &Constant::Whole(-52));

/// A function of the language's own. None of them changes anything.
#[derive(Clone)]
pub(crate) enum Builtin {
    Math {
        name: &'static str,
        takes: Takes,
    },
    /// Its first argument as a number of this type.
    Conversion(Base),
    /// With the places of the condition and of the two values among its arguments.
    Choice([usize; 3]),
    /// A list of pairs of a value and its condition, and the value where none holds.
    Piecewise,
    /// A new array with the elements of the list that has this place among its arguments. Lists within that are its rows
    /// only if it `keeps_rows`.
    Collection {
        place: usize,
        keeps_rows: bool,
    },
    /// A new array of floats, with the size that its arguments give.
    Filled,
    /// Whether an optional argument is there.
    Presence,
    /// Something of this type about its arguments, such as their size.
    Inquiry(Base),
}

/// The arguments of a mathematical function, and the type of its value.
#[derive(Clone)]
pub(crate) enum Takes {
    /// Any numbers, which it converts to this type.
    Converted(NumberType),
    /// Doubles and integers. For other reals, its type depends on the headers.
    Doubles,
    /// Any numbers, and it works in the widest of their types. An integer counts as a double.
    Promoted,
    /// Numbers of one type, which its value has too.
    Alike,
    /// Anything, and it gives one float.
    Anything,
    /// Anything, and it gives floats in the same shape.
    AnyArrays,
    /// Floats, element by element.
    Floats,
}

impl Builtin {
    /// `None` if the function does not take so many arguments, or does something else with them.
    pub fn math(name: &'static str, takes: Takes, arguments: &[Id]) -> Option<Builtin> {
        let fits = match name {
            "min" | "max" => arguments.len() >= 2,
            "fma" => arguments.len() == 3,
            _ => arguments.len() == 1 + usize::from(is_listed(BINARY, name)),
        };
        if fits { Some(Builtin::Math { name, takes }) } else { None }
    }
}

impl Unit {
    /// The caller must see to it that no variable has this name.
    pub fn builtin(&self, function: &Function, path: &str, arguments: &[Id]) -> Option<Builtin> {
        if self.defined.contains(path) || self.macros.contains(path) && !self.type_names.contains(path) {
            return None;
        }
        (self.rules.library.function)(self, function, path, arguments)
    }

    pub fn builtin_constant(&self, path: &str) -> Option<&'static Constant> {
        if self.defined.contains(path) {
            return None;
        }
        (self.rules.library.constant)(self, path)
    }
}
