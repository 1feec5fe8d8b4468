//! Fortran, in free and in fixed form.

mod declarations;
mod lines;
mod read;
mod sentence;
mod statements;

use dagopt::Binary;
use dagopt_core::Printed;
pub(super) use lines::looks_fixed;

use super::{Grammar, Lexicon, Library, Postfix, Rules, Semantics, Spaces, Style, WIDTH, no_type, plain, with_point};
use crate::expression::lex;
use crate::expression::literal::Literal;
use crate::expression::{Id, Level, Operator, Unary};
use crate::library::{Builtin, ELEMENTARY, SPECIAL, Takes, look_up};
use crate::rewrite::SPACE;
use crate::syntax::{Function, Unit};
use crate::types::{Base, NumberType};

/// The name of the kind that `double precision` and `1d0` have. A compiler's flag can make it differ from kind 8.
const DOUBLE: &str = "double precision";

pub(super) const FREE: Rules = Rules {
    join_lines: Some(|text, start| lines::join(text, start, false)),
    read: read::read,
    lexicon: Lexicon {
        ignores_case: true,
        ignores_blanks: false,
        // Comments and continuations have gone when the lines are joined.
        comment: |_, _| None,
        string: |rest, _| lex::quoted(rest, '"', false).or_else(|| lex::quoted(rest, '\'', false)),
        name: lex::word,
        symbols: &[
            "**", "//", "==", "/=", "<=", ">=", "=>", "::", ".and.", ".or.", ".not.", ".eqv.", ".neqv.", ".lt.",
            ".le.", ".gt.", ".ge.", ".eq.", ".ne.", ".true.", ".false.",
        ],
        exponent_marks: &["e", "E", "d", "D"],
        digit_marks: &[],
        has_suffixes: true,
        literal,
    },
    grammar: Grammar {
        infix: &[
            (".or.", Operator::Or, Level::Or),
            (".and.", Operator::And, Level::And),
            plain("==", Binary::Eq, Level::Comparison),
            plain(".eq.", Binary::Eq, Level::Comparison),
            plain("/=", Binary::Ne, Level::Comparison),
            plain(".ne.", Binary::Ne, Level::Comparison),
            plain("<", Binary::Lt, Level::Comparison),
            plain(".lt.", Binary::Lt, Level::Comparison),
            plain("<=", Binary::Le, Level::Comparison),
            plain(".le.", Binary::Le, Level::Comparison),
            plain(">", Binary::Gt, Level::Comparison),
            plain(".gt.", Binary::Gt, Level::Comparison),
            plain(">=", Binary::Ge, Level::Comparison),
            plain(".ge.", Binary::Ge, Level::Comparison),
            plain("+", Binary::Add, Level::Sum),
            plain("-", Binary::Sub, Level::Sum),
            plain("*", Binary::Mul, Level::Product),
            plain("/", Binary::Div, Level::Product),
            plain("**", Binary::Pow, Level::Power),
        ],
        prefix: &[("-", Unary::Minus, Level::Sign), ("+", Unary::Plus, Level::Sign), (".not.", Unary::Not, Level::Not)],
        postfix: &[("(", Postfix::Call(")")), ("%", Postfix::Field)],
        lists: &[["[", "]"]],
        keywords: &[],
        truths: &[".false.", ".true."],
        choice: None,
        spaces: Spaces::Nothing,
        argument: Level::Choice,
        has_slices: true,
        has_ranges: false,
        has_tuples: false,
        has_casts: false,
        has_updates: false,
        chains_comparisons: false,
        powers_group_left: false,
        has_loose_sign: true,
    },
    semantics: Semantics {
        is_typed: true,
        has_block_scopes: false,
        has_integers: true,
        has_wrapping_integers: false,
        is_exact: false,
        turns_complex: false,
        raises: false,
        truth_is_integer: false,
        logic_gives_operand: false,
        has_exact_modulo: true,
        has_overloading: true,
        has_pointers: false,
        has_references: false,
        shares_values: false,
        passes_by_reference: true,
        calls_index: true,
        first_index: 1,
        counter_keeps_last: false,
        prefers_functions: false,
    },
    library: Library {
        function,
        constant: |_, _| None,
        real_type: declarations::real_type,
        double: DOUBLE,
        cast_type: no_type,
        truths: [".false.", ".true."],
        nulls: "",
        counts: "",
        unreal: "",
        standard: "",
        methods: "",
        properties: "",
        rounding_modes: "ieee_set_rounding_mode ieee_get_flag",
    },
    style: Some(STYLE),
};

const STYLE: Style = Style {
    operators: &[(Binary::Ne, "/=")],
    power_is_call: false,
    has_integer_powers: true,
    choice: Some(|test, a, b| Printed::call("merge", &[a.clone(), b.clone(), test.clone()], &format!(",{SPACE}"))),
    cast,
    literal: real_literal,
    declaration: Some(declaration),
    terminator: "",
    // A name that a module gives may not be declared again, and that name is not in the text.
    stem: Some("tmp_"),
    block_words: Some(["then", "end if"]),
    width: WIDTH,
    limits_lines: true,
    margin: 0,
    continuation: [" &", ""],
    continues_in_brackets: false,
};

pub(super) const FIXED: Rules = Rules {
    join_lines: Some(|text, start| lines::join(text, start, true)),
    lexicon: Lexicon { ignores_blanks: true, ..FREE.lexicon },
    style: Some(Style { width: lines::LAST_COLUMN, margin: lines::MARGIN, continuation: ["", "     &"], ..STYLE }),
    ..FREE
};

fn literal(text: &str) -> Option<Literal> {
    let text = text.to_ascii_lowercase();
    let (digits, kind) = text.split_once('_').unwrap_or((&text, if text.contains('d') { DOUBLE } else { "" }));
    Literal::decimal(&digits.replace('d', "e"), kind)
}

/// No module would give these names of Fortran 77 another meaning.
const OLD: [&str; 2] = [
    ELEMENTARY,
    "abs min max mod=fmod sign=copysign aint=trunc anint=round dsqrt=sqrt dexp=exp dlog=log dlog10=log10 dsin=sin \
     dcos=cos dtan=tan dasin=asin dacos=acos datan=atan datan2=atan2 dsinh=sinh dcosh=cosh dtanh=tanh dabs=abs \
     dmin1=min dmax1=max dmod=fmod dsign=copysign alog=log alog10=log10 amin1=min amax1=max amod=fmod",
];
const NEW: [&str; 2] = [SPECIAL, "gamma modulo=mod dim=fdim"];

fn function(unit: &Unit, function: &Function, path: &str, arguments: &[Id]) -> Option<Builtin> {
    let real = |kind: &str| Some(Builtin::Conversion(Base::Real(declarations::real_type(unit, function, kind))));
    match (path, arguments) {
        ("real" | "float", [_]) => real(""),
        ("real", &[_, kind]) => {
            real(unit.key(unit.source(kind)).trim_start_matches("kind").trim_start_matches([' ', '=']))
        }
        ("dble", [_]) => real(DOUBLE),
        ("int", [_]) => Some(Builtin::Conversion(Base::int())),
        ("merge", [_, _, _]) => Some(Builtin::Choice([2, 0, 1])),
        ("present", [_]) => Some(Builtin::Presence),
        ("size", _) => Some(Builtin::Inquiry(Base::int())),
        ("atan", [_, _]) => Builtin::math("atan2", Takes::Alike, arguments),
        _ => {
            let new = if function.is_open { None } else { look_up(&NEW, path) };
            Builtin::math(look_up(&OLD, path).or(new)?, Takes::Alike, arguments)
        }
    }
}

fn cast(ty: &NumberType, value: &Printed) -> Printed {
    Printed::atom(match ty.name.as_str() {
        "" => format!("real({})", value.text),
        DOUBLE => format!("dble({})", value.text),
        kind => format!("real({},{SPACE}{kind})", value.text),
    })
}

fn real_literal(ty: &NumberType, digits: &str) -> Printed {
    let digits = with_point(digits);
    Printed::atom(match ty.name.as_str() {
        "" => digits,
        DOUBLE if digits.contains('e') => digits.replace('e', "d"),
        DOUBLE => digits + "d0",
        kind => format!("{}_{kind}", with_point(digits.trim_end_matches("e0"))),
    })
}

fn declaration(ty: &NumberType) -> String {
    match ty.name.as_str() {
        "" => "real :: ".into(),
        DOUBLE => format!("{DOUBLE} :: "),
        kind => format!("real(kind={kind}) :: "),
    }
}
