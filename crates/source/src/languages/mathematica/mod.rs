//! Mathematica, which is read but not rewritten.

mod read;

use dagopt::Binary;

use super::{Grammar, Lexicon, Library, Postfix, Rules, Semantics, Spaces, double, no_type, plain};
use crate::expression::lex;
use crate::expression::literal::Literal;
use crate::expression::{Id, Level, Operator, Unary};
use crate::library::{Builtin, E, PI, Takes, look_up};
use crate::syntax::{Function, Unit};
use crate::types::Base;

pub(super) const MATHEMATICA: Rules = Rules {
    join_lines: None,
    read: read::read,
    lexicon: Lexicon {
        ignores_case: false,
        ignores_blanks: false,
        comment: |rest, _| lex::nested(rest, "(*", "*)").or_else(|| lex::splice(rest)),
        string: |rest, _| lex::quoted(rest, '"', true).or_else(|| lex::nested(rest, "<|", "|>")),
        name,
        symbols: &[
            "===", "=!=", "**", "//", "/.", "/@", "@@", "->", ":>", ":=", "++", "--", "<=", ">=", "==", "!=", "&&",
            "||", "+=", "-=", "*=", "/=", "^=", ";;",
        ],
        exponent_marks: &["*^"],
        // The precision follows a backtick.
        digit_marks: &['`'],
        has_suffixes: false,
        literal,
    },
    grammar: Grammar {
        infix: &[
            (";", Operator::Sequence, Level::Sequence),
            (":=", Operator::Definition, Level::Assignment),
            ("^=", Operator::Other, Level::Assignment),
            ("||", Operator::Or, Level::Or),
            ("&&", Operator::And, Level::And),
            plain("==", Binary::Eq, Level::Comparison),
            plain("!=", Binary::Ne, Level::Comparison),
            plain("<", Binary::Lt, Level::Comparison),
            plain("<=", Binary::Le, Level::Comparison),
            plain(">", Binary::Gt, Level::Comparison),
            plain(">=", Binary::Ge, Level::Comparison),
            plain("+", Binary::Add, Level::Sum),
            plain("-", Binary::Sub, Level::Sum),
            plain("*", Binary::Mul, Level::Product),
            plain("/", Binary::Div, Level::Product),
            plain("^", Binary::Pow, Level::Power),
        ],
        prefix: &[
            ("-", Unary::Minus, Level::Sign),
            ("+", Unary::Plus, Level::Sign),
            ("!", Unary::Not, Level::Not),
            ("++", Unary::Step(Binary::Add), Level::Sign),
            ("--", Unary::Step(Binary::Sub), Level::Sign),
        ],
        postfix: &[
            ("[", Postfix::CallOrPart),
            ("!", Postfix::Foreign),
            ("++", Postfix::Unary(Unary::Step(Binary::Add), Level::Atom)),
            ("--", Postfix::Unary(Unary::Step(Binary::Sub), Level::Atom)),
        ],
        lists: &[["{", "}"]],
        keywords: &[],
        truths: &[],
        choice: None,
        spaces: Spaces::Multiply,
        argument: Level::Sequence,
        has_slices: false,
        has_ranges: false,
        has_tuples: false,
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
        is_exact: true,
        turns_complex: true,
        raises: false,
        truth_is_integer: false,
        logic_gives_operand: false,
        has_exact_modulo: false,
        has_overloading: false,
        has_pointers: false,
        has_references: false,
        shares_values: false,
        passes_by_reference: false,
        calls_index: false,
        first_index: 1,
        counter_keeps_last: false,
        prefers_functions: false,
    },
    library: Library {
        function,
        constant: |_, name| match name {
            "Pi" => Some(PI),
            "E" => Some(E),
            _ => None,
        },
        real_type: double,
        double: "double",
        cast_type: no_type,
        truths: ["False", "True"],
        nulls: "",
        counts: "",
        unreal: "I Infinity ComplexInfinity Indeterminate Null Degree GoldenRatio EulerGamma Catalan \\[Pi] \\[ImaginaryI] \
            \\[ExponentialE] \\[Infinity] \\[Degree] π Return Module Block With Which Switch Do For While Table Sum Product D \
            Integrate Limit RandomReal RandomInteger Print",
        standard: "",
        methods: "",
        properties: "",
        rounding_modes: "",
    },
    style: None,
};

/// A letter may be written as `\[Alpha]`.
fn name(rest: &str) -> usize {
    let mut end = lex::word(rest);
    while rest[end..].starts_with("\\[") {
        end += lex::length_through(&rest[end..], "]");
        end += lex::word(&rest[end..]);
    }
    end
}

fn literal(text: &str) -> Option<Literal> {
    let (mantissa, power) =
        text.split_once("*^").map_or((text, String::new()), |(mantissa, power)| (mantissa, format!("e{power}")));
    Literal::decimal(&format!("{}{power}", mantissa.split('`').next()?), "")
}

const FUNCTIONS: [&str; 1] = ["Sqrt=sqrt CubeRoot=cbrt Exp=exp Log=log Log2=log2 Log10=log10 Sin=sin Cos=cos Tan=tan \
    ArcSin=asin ArcCos=acos ArcTan=atan Sinh=sinh Cosh=cosh Tanh=tanh ArcSinh=asinh ArcCosh=acosh ArcTanh=atanh Erf=erf \
    Erfc=erfc Gamma=gamma Abs=abs Floor=floor Ceiling=ceil Sign=sign Min=min Max=max Power=pow Mod=mod Sec=sec Csc=csc \
    Cot=cot Sech=sech Csch=csch Coth=coth"];

fn function(_: &Unit, _: &Function, path: &str, arguments: &[Id]) -> Option<Builtin> {
    match (path, arguments) {
        ("HoldForm" | "N" | "Boole", [_]) => Some(Builtin::Conversion(Base::double())),
        ("If", [_, _, _]) => Some(Builtin::Choice([0, 1, 2])),
        ("Piecewise", [_] | [_, _]) => Some(Builtin::Piecewise),
        ("SeriesData", [_, _, _, ..]) => Some(Builtin::Collection { place: 2, keeps_rows: false }),
        ("Log", [_, _]) => Builtin::math("log_base_first", Takes::Floats, arguments),
        ("ArcTan", [_, _]) => Builtin::math("angle", Takes::Floats, arguments),
        _ => Builtin::math(look_up(&FUNCTIONS, path)?, Takes::Floats, arguments),
    }
}
