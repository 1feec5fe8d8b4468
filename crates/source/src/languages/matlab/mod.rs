//! MATLAB and Octave.

mod read;
mod sentence;

use dagopt::Binary;

use super::{
    Grammar, Lexicon, Library, Postfix, Rules, Semantics, Spaces, Style, WIDTH, as_it_is, digits, double, no_type,
    plain,
};
use crate::expression::lex;
use crate::expression::literal::Literal;
use crate::expression::{Id, Level, Operator, Unary};
use crate::library::{Builtin, ELEMENTARY, EPSILON, PI, SPECIAL, Takes, look_up};
use crate::syntax::{Function, Unit};
use crate::types::Base;

pub(super) const MATLAB: Rules = Rules {
    join_lines: None,
    read: read::read,
    lexicon: Lexicon {
        ignores_case: false,
        ignores_blanks: false,
        comment,
        string,
        name: lex::word,
        // `a--b` is a sum in MATLAB and an error in Octave, so it is not read.
        symbols: &[
            ".**", ".*=", "./=", ".^=", ".*", "./", ".^", ".\\", ".'", "**", "++", "--", "<=", ">=", "==", "~=", "!=",
            "&&", "||", "+=", "-=", "*=", "/=", "^=", "|=", "&=",
        ],
        exponent_marks: &["e", "E", "d", "D"],
        digit_marks: &[],
        has_suffixes: true,
        literal: |text| Literal::decimal(&text.to_ascii_lowercase().replace('d', "e"), ""),
    },
    grammar: Grammar {
        infix: &[
            ("||", Operator::Or, Level::Or),
            ("&&", Operator::And, Level::And),
            ("|", Operator::Or, Level::BitOr),
            ("&", Operator::And, Level::BitAnd),
            plain("==", Binary::Eq, Level::Comparison),
            plain("~=", Binary::Ne, Level::Comparison),
            plain("!=", Binary::Ne, Level::Comparison),
            plain("<", Binary::Lt, Level::Comparison),
            plain("<=", Binary::Le, Level::Comparison),
            plain(">", Binary::Gt, Level::Comparison),
            plain(">=", Binary::Ge, Level::Comparison),
            plain("+", Binary::Add, Level::Sum),
            plain("-", Binary::Sub, Level::Sum),
            plain(".*", Binary::Mul, Level::Product),
            plain("./", Binary::Div, Level::Product),
            ("*", Operator::Matrix(Binary::Mul), Level::Product),
            ("/", Operator::Matrix(Binary::Div), Level::Product),
            ("\\", Operator::Other, Level::Product),
            (".\\", Operator::Other, Level::Product),
            plain(".^", Binary::Pow, Level::Power),
            ("^", Operator::Matrix(Binary::Pow), Level::Power),
        ],
        prefix: &[
            ("-", Unary::Minus, Level::Sign),
            ("+", Unary::Plus, Level::Sign),
            ("~", Unary::Not, Level::Sign),
            ("!", Unary::Not, Level::Sign),
        ],
        postfix: &[
            ("(", Postfix::Call(")")),
            ("{", Postfix::Index("}")),
            (".", Postfix::Field),
            ("'", Postfix::Unary(Unary::Transpose, Level::Power)),
            (".'", Postfix::Unary(Unary::Transpose, Level::Power)),
        ],
        lists: &[["[", "]"], ["{", "}"]],
        keywords: &[],
        truths: &[],
        choice: None,
        spaces: Spaces::SeparateElements,
        argument: Level::Choice,
        has_slices: true,
        has_ranges: true,
        has_tuples: false,
        has_casts: false,
        has_updates: true,
        chains_comparisons: false,
        powers_group_left: true,
        has_loose_sign: false,
    },
    semantics: Semantics {
        is_typed: false,
        has_block_scopes: false,
        has_integers: false,
        has_wrapping_integers: false,
        is_exact: false,
        turns_complex: true,
        raises: false,
        truth_is_integer: false,
        logic_gives_operand: false,
        has_exact_modulo: false,
        has_overloading: true,
        has_pointers: false,
        has_references: false,
        shares_values: false,
        passes_by_reference: false,
        calls_index: true,
        first_index: 1,
        counter_keeps_last: true,
        prefers_functions: false,
    },
    library: Library {
        function,
        constant: |_, name| match name {
            "pi" => Some(PI),
            "eps" => Some(EPSILON),
            _ => None,
        },
        real_type: double,
        double: "double",
        cast_type: no_type,
        truths: ["false", "true"],
        nulls: "",
        counts: "end nargin nargout",
        unreal: "i j Inf inf NaN nan end",
        standard: "",
        methods: "",
        properties: "",
        rounding_modes: "",
    },
    style: Some(Style {
        operators: &[(Binary::Mul, ".*"), (Binary::Div, "./"), (Binary::Pow, ".^")],
        power_is_call: false,
        has_integer_powers: false,
        choice: None,
        cast: as_it_is,
        literal: digits,
        declaration: None,
        terminator: ";",
        stem: None,
        block_words: None,
        width: WIDTH,
        limits_lines: false,
        margin: 0,
        continuation: [" ...", ""],
        continues_in_brackets: false,
    }),
};

fn comment(rest: &str, starts_line: bool) -> Option<usize> {
    if rest.starts_with("...") {
        return Some(lex::length_through(rest, "\n"));
    }
    rest.strip_prefix(['%', '#'])?;
    // The marks of a block comment stand alone on their lines, and may nest.
    let (mut depth, mut length) = (0, 0);
    for line in rest.split_inclusive('\n') {
        match line.trim() {
            "%{" | "#{" if starts_line => depth += 1,
            "%}" | "#}" => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return Some(length + lex::line(line));
        }
        length += line.len();
    }
    Some(length)
}

/// After a value, `'` transposes it.
fn string(rest: &str, follows_value: bool) -> Option<usize> {
    if follows_value && rest.starts_with('\'') {
        return None;
    }
    lex::quoted(rest, '"', true).or_else(|| lex::quoted(rest, '\'', false))
}

/// These refuse integers, so their values are floats.
const FLOAT_MATH: [&str; 3] = [ELEMENTARY, SPECIAL, "gamma log1p expm1 sec csc cot sech csch coth asec acsc acot"];
const OTHER_MATH: [&str; 1] = ["abs floor ceil sign fix=trunc round log2 mod rem=fmod power=pow min=fmin max=fmax"];

fn function(_: &Unit, _: &Function, path: &str, arguments: &[Id]) -> Option<Builtin> {
    match path {
        "reshape" if arguments.len() > 1 => Some(Builtin::Collection { place: 0, keeps_rows: false }),
        "zeros" | "ones" => Some(Builtin::Filled),
        "numel" | "length" => Some(Builtin::Inquiry(Base::double())),
        "double" => Builtin::math("double", Takes::AnyArrays, arguments),
        _ if let Some(name) = look_up(&FLOAT_MATH, path) => Builtin::math(name, Takes::AnyArrays, arguments),
        _ => Builtin::math(look_up(&OTHER_MATH, path)?, Takes::Floats, arguments),
    }
}
