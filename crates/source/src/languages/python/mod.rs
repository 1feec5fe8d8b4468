//! Python, with `math`, NumPy and the libraries that copy it.

mod names;
mod read;

use dagopt::Binary;
use dagopt_core::{Precedence, Printed};

use super::{
    ChoiceForm, Grammar, Lexicon, Library, Postfix, Rules, Semantics, Spaces, Style, WIDTH, as_it_is, digits, double,
    no_type, plain,
};
use crate::expression::lex;
use crate::expression::literal::Literal;
use crate::expression::{Id, Level, Node, Operator, Unary};
use crate::library::{Builtin, Constant, E, ELEMENTARY, PI, SPECIAL, Takes, is_listed, look_up};
use crate::rewrite::SPACE;
use crate::syntax::{Function, Unit};
use crate::types::Base;

pub(super) const PYTHON: Rules = Rules {
    join_lines: None,
    read: read::read,
    lexicon: Lexicon {
        ignores_case: false,
        ignores_blanks: false,
        comment: |rest, _| if rest.starts_with('#') { Some(lex::line(rest)) } else { lex::splice(rest) },
        string,
        name: lex::word,
        symbols: &[
            "<<=", ">>=", "**=", "//=", "...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=",
            "%=", "&=", "|=", "^=", "@=", ":=", "->",
        ],
        exponent_marks: &["e", "E"],
        digit_marks: &['_'],
        has_suffixes: true,
        literal,
    },
    grammar: Grammar {
        infix: &[
            ("or", Operator::Or, Level::Or),
            ("and", Operator::And, Level::And),
            ("is", Operator::Relation, Level::LooseComparison),
            ("in", Operator::Relation, Level::LooseComparison),
            ("not", Operator::Relation, Level::LooseComparison),
            plain("==", Binary::Eq, Level::LooseComparison),
            plain("!=", Binary::Ne, Level::LooseComparison),
            plain("<", Binary::Lt, Level::LooseComparison),
            plain("<=", Binary::Le, Level::LooseComparison),
            plain(">", Binary::Gt, Level::LooseComparison),
            plain(">=", Binary::Ge, Level::LooseComparison),
            plain("|", Binary::Or, Level::BitOr),
            plain("^", Binary::Xor, Level::BitXor),
            plain("&", Binary::And, Level::BitAnd),
            plain("<<", Binary::Shl, Level::Shift),
            plain(">>", Binary::Shr, Level::Shift),
            plain("+", Binary::Add, Level::Sum),
            plain("-", Binary::Sub, Level::Sum),
            plain("*", Binary::Mul, Level::Product),
            plain("/", Binary::Div, Level::Product),
            ("%", Operator::Modulo, Level::Product),
            ("//", Operator::FloorDivision, Level::Product),
            ("@", Operator::Other, Level::Product),
            plain("**", Binary::Pow, Level::Power),
        ],
        prefix: &[
            ("-", Unary::Minus, Level::Sign),
            ("+", Unary::Plus, Level::Sign),
            ("~", Unary::Other, Level::Sign),
            ("not", Unary::Not, Level::Not),
        ],
        postfix: &[("(", Postfix::Call(")")), ("[", Postfix::Index("]")), (".", Postfix::Field)],
        lists: &[["[", "]"]],
        keywords: &["lambda", "yield", "await"],
        truths: &[],
        choice: Some(ChoiceForm::IfElse),
        spaces: Spaces::Nothing,
        argument: Level::Choice,
        has_slices: true,
        has_ranges: false,
        has_tuples: true,
        has_casts: false,
        has_updates: true,
        chains_comparisons: true,
        powers_group_left: false,
        has_loose_sign: false,
    },
    semantics: Semantics {
        is_typed: false,
        has_block_scopes: false,
        has_integers: true,
        has_wrapping_integers: false,
        is_exact: false,
        turns_complex: false,
        raises: true,
        truth_is_integer: false,
        logic_gives_operand: true,
        has_exact_modulo: true,
        has_overloading: true,
        has_pointers: false,
        has_references: false,
        shares_values: true,
        passes_by_reference: false,
        calls_index: false,
        first_index: 0,
        counter_keeps_last: true,
        prefers_functions: true,
    },
    library: Library {
        function,
        constant,
        real_type: double,
        double: "double",
        cast_type: no_type,
        truths: ["False", "True"],
        nulls: "None",
        counts: "",
        unreal: "None math.inf math.nan np.inf np.nan numpy.inf numpy.nan",
        standard: "",
        methods: "reshape copy clone expand expand_as new_tensor new_zeros new_ones new_full",
        properties: "shape ndim",
        rounding_modes: "",
    },
    style: Some(Style {
        operators: &[],
        power_is_call: false,
        has_integer_powers: false,
        choice: Some(choice),
        cast: as_it_is,
        literal: digits,
        declaration: None,
        terminator: "",
        stem: None,
        block_words: None,
        width: WIDTH,
        limits_lines: false,
        margin: 0,
        continuation: ["", ""],
        continues_in_brackets: true,
    }),
};

fn string(rest: &str, _: bool) -> Option<usize> {
    match ["'''", "\"\"\""].into_iter().find(|triple| rest.starts_with(triple)) {
        Some(triple) => Some(triple.len() + lex::length_through(&rest[triple.len()..], triple)),
        None => lex::quoted(rest, '"', true).or_else(|| lex::quoted(rest, '\'', true)),
    }
}

fn literal(text: &str) -> Option<Literal> {
    let digits = text.to_ascii_lowercase().replace('_', "");
    // An integer too large for 64 bits is still no float.
    let is_huge = !digits.contains(['.', 'e']) && digits.parse::<i64>().is_err();
    if is_huge { None } else { Literal::decimal(&digits, "") }
}

const ARRAY_MODULES: &str = "numpy torch jax.numpy cupy";
const MATH: [&str; 3] = [ELEMENTARY, SPECIAL, "cbrt exp2 expm1 log2 log1p gamma fabs=abs pow fmod copysign"];
const ARRAY_MATH: [&str; 3] = [
    ELEMENTARY,
    SPECIAL,
    "cbrt exp2 expm1 log2 log1p abs fabs=abs absolute=abs floor ceil sign trunc square fmod copysign pow power=pow mod \
     remainder=mod minimum maximum fmin fmax arcsin=asin arccos=acos arctan=atan arctan2=atan2 arcsinh=asinh \
     arccosh=acosh arctanh=atanh",
];
const COLLECTIONS: &str = "array stack vstack hstack dstack column_stack concatenate cat tensor";

/// The full name of what a path stands for, such as `numpy.sin`.
fn resolve(unit: &Unit, path: &str) -> Option<String> {
    let (first, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
    if let Some(module) = unit.imports.get(first) {
        return Some(format!("{module}{rest}"));
    }
    if unit.defined.contains(first) {
        return None;
    }
    let is_builtin = is_listed("abs min max float int range", path);
    match unit.imports.get("*").map(String::as_str) {
        None | Some("math") if is_builtin => Some(format!("builtins.{path}")),
        Some(module) if rest.is_empty() => Some(format!("{module}.{path}")),
        _ if !unit.is_pasted => None,
        _ if rest.is_empty() && unit.imports.is_empty() => Some(format!("math.{path}")),
        _ if first == "np" => Some(format!("numpy{rest}")),
        _ => Some(path.into()),
    }
}

fn function(unit: &Unit, _: &Function, path: &str, arguments: &[Id]) -> Option<Builtin> {
    let full = resolve(unit, path)?;
    let (module, name) = full.rsplit_once('.')?;
    let is_array_module = is_listed(ARRAY_MODULES, module);
    match (module, name, arguments) {
        ("builtins", "float", [_]) => Some(Builtin::Conversion(Base::double())),
        ("builtins", "int", [_]) => Some(Builtin::Conversion(Base::int())),
        ("builtins", ..) => Builtin::math(look_up(&["abs min max"], name)?, Takes::Alike, arguments),
        ("math", "log", [_, _]) => Builtin::math("log_to_base", Takes::Anything, arguments),
        // These give integers, which only a block takes for numbers like any other.
        ("math", "floor" | "ceil" | "trunc", _) if unit.is_pasted => {
            Builtin::math(look_up(&ARRAY_MATH, name)?, Takes::Anything, arguments)
        }
        ("math", ..) => Builtin::math(look_up(&MATH, name)?, Takes::Anything, arguments),
        (_, "where", [_, _, _]) if is_array_module && unit.is_pasted => Some(Builtin::Choice([0, 1, 2])),
        (_, "zeros" | "ones" | "empty", [_]) if is_array_module => Some(Builtin::Filled),
        (_, _, [_, rest @ ..]) if is_array_module && is_listed(COLLECTIONS, name) => {
            let keeps_rows = is_listed("array tensor vstack", name) || name == "stack" && rest.is_empty();
            if rest.iter().all(|&argument| is_axis(unit, argument)) {
                Some(Builtin::Collection { place: 0, keeps_rows })
            } else {
                None
            }
        }
        (_, "asarray" | "Matrix", [_]) if unit.is_pasted => Some(Builtin::Collection { place: 0, keeps_rows: true }),
        _ if is_array_module => Builtin::math(look_up(&ARRAY_MATH, name)?, Takes::Floats, arguments),
        ("scipy.special" | "mpmath", ..) if unit.is_pasted => {
            Builtin::math(look_up(&MATH, name)?, Takes::Floats, arguments)
        }
        _ => None,
    }
}

/// Any other argument may name another type, or an array to write into.
fn is_axis(unit: &Unit, argument: Id) -> bool {
    match &unit.expressions[argument] {
        Node::Keyword(name, _) if name == "dtype" => unit.source(argument).ends_with("float64"),
        Node::Keyword(name, _) => is_listed("axis dim", name),
        _ => unit.expressions.is_literal(argument),
    }
}

fn constant(unit: &Unit, path: &str) -> Option<&'static Constant> {
    // In a pasted formula, `e` and `pi` are as likely to be variables.
    if !path.contains('.') && unit.imports.is_empty() {
        return None;
    }
    let full = resolve(unit, path)?;
    match full.rsplit_once('.').filter(|(module, _)| *module == "math" || is_listed(ARRAY_MODULES, module))? {
        (_, "pi") => Some(PI),
        (_, "e") => Some(E),
        _ => None,
    }
}

fn choice(test: &Printed, a: &Printed, b: &Printed) -> Printed {
    let [test, a, b] = [test, a, b].map(|part| part.within(Precedence::Comparison));
    Printed::new(format!("{a}{SPACE}if {test}{SPACE}else {b}"), Precedence::Loose)
}
