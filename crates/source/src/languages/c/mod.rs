//! C, C++ and CUDA.

mod extensions;
mod macros;
mod old_style;
mod read;
mod statements;
mod survey;
mod types;

use dagopt::{Binary, Math};
use dagopt_core::{Precedence, Printed};

use super::tree::tree;
use super::{
    ChoiceForm, Grammar, Lexicon, Library, Postfix, Rules, Semantics, Spaces, Style, WIDTH, plain, with_point,
};
use crate::expression::lex::{self, is_word};
use crate::expression::literal::Literal;
use crate::expression::{Id, Level, Operator, Unary};
use crate::library::{Builtin, Constant, E, ELEMENTARY, EPSILON, PI, SPECIAL, Takes, look_up};
use crate::rewrite::SPACE;
use crate::syntax::{Function, Unit};
use crate::types::NumberType;

pub(super) const C: Rules = Rules {
    join_lines: None,
    read: |unit| read::read(unit, tree_sitter_c::LANGUAGE.into()),
    lexicon: Lexicon {
        ignores_case: false,
        ignores_blanks: false,
        comment,
        string: |rest, _| lex::quoted(rest, '"', true).or_else(|| lex::quoted(rest, '\'', true)),
        name: lex::word,
        symbols: &[
            "<<=", ">>=", "<=>", "->*", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
            "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::",
        ],
        exponent_marks: &["e", "E"],
        digit_marks: &[],
        has_suffixes: true,
        literal,
    },
    grammar: Grammar {
        infix: &[
            (",", Operator::Sequence, Level::Sequence),
            ("||", Operator::Or, Level::Or),
            ("or", Operator::Or, Level::Or),
            ("&&", Operator::And, Level::And),
            ("and", Operator::And, Level::And),
            plain("|", Binary::Or, Level::BitOr),
            plain("^", Binary::Xor, Level::BitXor),
            plain("&", Binary::And, Level::BitAnd),
            plain("==", Binary::Eq, Level::Equality),
            plain("!=", Binary::Ne, Level::Equality),
            plain("<", Binary::Lt, Level::Comparison),
            plain("<=", Binary::Le, Level::Comparison),
            plain(">", Binary::Gt, Level::Comparison),
            plain(">=", Binary::Ge, Level::Comparison),
            plain("<<", Binary::Shl, Level::Shift),
            plain(">>", Binary::Shr, Level::Shift),
            plain("+", Binary::Add, Level::Sum),
            plain("-", Binary::Sub, Level::Sum),
            plain("*", Binary::Mul, Level::Product),
            plain("/", Binary::Div, Level::Product),
            plain("%", Binary::Rem, Level::Product),
        ],
        prefix: &[
            ("-", Unary::Minus, Level::Sign),
            ("+", Unary::Plus, Level::Sign),
            ("!", Unary::Not, Level::Sign),
            ("not", Unary::Not, Level::Sign),
            ("~", Unary::Other, Level::Sign),
            ("*", Unary::Dereference, Level::Sign),
            ("&", Unary::Address, Level::Sign),
            ("++", Unary::Step(Binary::Add), Level::Sign),
            ("--", Unary::Step(Binary::Sub), Level::Sign),
        ],
        postfix: &[
            ("(", Postfix::Call(")")),
            ("{", Postfix::Construct("}")),
            ("[", Postfix::Index("]")),
            (".", Postfix::Field),
            ("->", Postfix::Field),
            ("++", Postfix::Unary(Unary::Step(Binary::Add), Level::Atom)),
            ("--", Postfix::Unary(Unary::Step(Binary::Sub), Level::Atom)),
        ],
        lists: &[["{", "}"]],
        keywords: &["sizeof", "new", "delete", "throw", "co_await", "co_yield"],
        truths: &[],
        choice: Some(ChoiceForm::Question),
        spaces: Spaces::Nothing,
        argument: Level::Assignment,
        has_slices: false,
        has_ranges: false,
        has_tuples: false,
        has_casts: true,
        has_updates: true,
        chains_comparisons: false,
        powers_group_left: false,
        has_loose_sign: false,
    },
    semantics: Semantics {
        is_typed: true,
        has_block_scopes: true,
        has_integers: true,
        has_wrapping_integers: true,
        is_exact: false,
        turns_complex: false,
        raises: false,
        truth_is_integer: true,
        logic_gives_operand: false,
        has_exact_modulo: false,
        has_overloading: false,
        has_pointers: true,
        has_references: false,
        shares_values: false,
        passes_by_reference: false,
        calls_index: false,
        first_index: 0,
        counter_keeps_last: false,
        prefers_functions: false,
    },
    library: Library {
        function,
        constant,
        real_type: |_, _, kind| NumberType::named(kind),
        double: "double",
        cast_type: Unit::c_type,
        truths: ["false", "true"],
        nulls: "NULL nullptr",
        counts: "",
        unreal: "INFINITY NAN HUGE_VAL I",
        standard: "break continue this errno stdin stdout stderr printf fprintf sprintf snprintf puts putchar scanf \
            malloc calloc realloc free memcpy memmove memset strlen strcmp exit abort assert abs labs rand \
            isnan isinf isfinite signbit frexp ldexp modf scalbn lround lrint INFINITY NAN HUGE_VAL DBL_MAX DBL_MIN \
            FLT_MAX FLT_MIN FLT_EPSILON INT_MAX INT_MIN threadIdx blockIdx blockDim gridDim __syncthreads",
        methods: "",
        properties: "",
        rounding_modes: "FENV_ACCESS fesetround fetestexcept feenableexcept _MM_SET_ROUNDING_MODE _mm_setcsr",
    },
    style: Some(Style {
        operators: &[],
        power_is_call: true,
        has_integer_powers: false,
        choice: Some(choice),
        cast,
        literal: real_literal,
        declaration: Some(|ty| format!("{} ", ty.name)),
        terminator: ";",
        stem: None,
        block_words: None,
        width: WIDTH,
        limits_lines: false,
        margin: 0,
        continuation: ["", ""],
        continues_in_brackets: false,
    }),
};

/// A header is read by these rules and may be compiled as C, so new code is valid in both languages.
pub(super) const CPP: Rules = Rules {
    read: |unit| read::read(unit, tree_sitter_cpp::LANGUAGE.into()),
    lexicon: Lexicon { name: qualified_name, ..C.lexicon },
    semantics: Semantics { has_overloading: true, has_references: true, ..C.semantics },
    ..C
};

/// Whether text parses as C++, and not as C.
pub(super) fn needs_cpp(file: &str) -> bool {
    let code = extensions::blank(file).code;
    tree(&code, tree_sitter_c::LANGUAGE).root_node().has_error()
        && !tree(&code, tree_sitter_cpp::LANGUAGE).root_node().has_error()
}

fn comment(rest: &str, _: bool) -> Option<usize> {
    if let Some(inner) = rest.strip_prefix("/*") {
        return Some("/*".len() + lex::length_through(inner, "*/"));
    }
    if !rest.starts_with("//") {
        return lex::splice(rest);
    }
    let mut end = lex::line(rest);
    while end < rest.len() && rest[..end].trim_end_matches('\r').ends_with('\\') {
        end += 1 + lex::line(&rest[end + 1..]);
    }
    Some(end)
}

fn qualified_name(rest: &str) -> usize {
    let mut end = lex::word(rest);
    while end > 0 {
        let tail = &rest[end..];
        let next = if tail.starts_with("::") { Some("::".len()) } else { template_arguments(tail) };
        let Some(length) = next else { break };
        end += length + lex::word(&tail[length..]);
    }
    end
}

/// The length of `<double, 3>`, where a call or a member follows it.
fn template_arguments(rest: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, c) in rest.char_indices() {
        depth += i32::from(c == '<') - i32::from(c == '>');
        if depth <= 0 || !is_word(c) && !"<>,:* ".contains(c) {
            let is_closed = depth == 0 && c == '>' && rest[at + 1..].starts_with(['(', '{', ':']);
            return if is_closed { Some(at + 1) } else { None };
        }
    }
    None
}

fn literal(text: &str) -> Option<Literal> {
    let text = text.to_ascii_lowercase();
    let whole = text.trim_end_matches(['u', 'l']);
    let (digits, radix) = match whole.strip_prefix("0x") {
        Some(digits) => (digits, 16),
        None if whole.bytes().all(|byte| byte.is_ascii_digit()) => (whole, if whole.starts_with('0') { 8 } else { 10 }),
        None if text.ends_with('f') => return Literal::decimal(&text[..text.len() - 1], "float"),
        None if text.ends_with('l') => return Literal::decimal(&text[..text.len() - 1], "long double"),
        None => return Literal::decimal(&text, "double"),
    };
    let value = i64::from_str_radix(digits, radix).ok()?;
    let ty = match &text[whole.len()..] {
        _ if i32::try_from(value).is_err() => NumberType::untracked(),
        "" => NumberType::named("int"),
        "u" => NumberType::named("unsigned"),
        "l" => NumberType::named("long"),
        "ll" => NumberType::named("long long"),
        "ul" | "lu" => NumberType::named("unsigned long"),
        _ => NumberType::named("unsigned long long"),
    };
    Some(Literal::Integer { value, ty })
}

const FUNCTIONS: [&str; 3] = [
    ELEMENTARY,
    SPECIAL,
    "cbrt exp2 expm1 log2 log1p tgamma=gamma fabs=abs floor ceil fmin fmax pow fmod copysign fdim fma round trunc rint \
     remainder",
];

fn function(unit: &Unit, function: &Function, path: &str, arguments: &[Id]) -> Option<Builtin> {
    let (name, template) = match path.split_once('<') {
        Some((name, rest)) => (name, Some(unit.c_type(rest.strip_suffix('>')?, function.span.start))),
        None => (path, None),
    };
    let is_type = unit.rules.semantics.has_overloading && unit.type_names.contains(path);
    if (name == "static_cast" || is_type) && arguments.len() == 1 {
        let ty = template.unwrap_or_else(|| unit.c_type(path, function.span.start));
        return if ty.is_number() { Some(Builtin::Conversion(ty.base)) } else { None };
    }
    let Some(name) = name.strip_prefix("std::") else {
        if function.is_open || template.is_some() {
            return None;
        }
        // Only a pasted formula may mean the `abs` of a real number.
        if name == "abs" && unit.is_pasted {
            return Builtin::math("abs", Takes::Alike, arguments);
        }
        return plain_function(name, Takes::Doubles, arguments);
    };
    match (look_up(&["abs min max"], name), template) {
        (Some(_), _) if arguments.len() > 2 => None,
        (Some(name), None) => Builtin::math(name, Takes::Alike, arguments),
        (Some(name), Some(ty)) if ty.is_number() && ty.base.is_real() => {
            Builtin::math(name, Takes::Converted(ty.base.number()?.clone()), arguments)
        }
        (None, None) => plain_function(name, Takes::Promoted, arguments),
        _ => None,
    }
}

/// A function of `math.h`. `takes` is for the name without a suffix.
fn plain_function(name: &str, takes: Takes, arguments: &[Id]) -> Option<Builtin> {
    if let Some(own) = look_up(&FUNCTIONS, name) {
        return Builtin::math(own, takes, arguments);
    }
    let ty = if name.ends_with('f') { "float" } else { "long double" };
    let own = look_up(&FUNCTIONS, name.strip_suffix(['f', 'l'])?)?;
    Builtin::math(own, Takes::Converted(NumberType::named(ty)), arguments)
}

fn constant(unit: &Unit, name: &str) -> Option<&'static Constant> {
    use Constant::{Of, Whole};
    use Math::{Log, Sqrt};
    Some(match name {
        _ if unit.macros.contains(name) => return None,
        "M_PI" => PI,
        "M_E" => E,
        "DBL_EPSILON" => EPSILON,
        "M_PI_2" => &Constant::Binary(Binary::Div, PI, &Whole(2)),
        "M_PI_4" => &Constant::Binary(Binary::Div, PI, &Whole(4)),
        "M_1_PI" => &Constant::Binary(Binary::Div, &Whole(1), PI),
        "M_2_PI" => &Constant::Binary(Binary::Div, &Whole(2), PI),
        "M_2_SQRTPI" => &Constant::Binary(Binary::Div, &Whole(2), &Of(Sqrt, PI)),
        "M_SQRT2" => &Of(Sqrt, &Whole(2)),
        "M_SQRT1_2" => &Of(Sqrt, &Constant::Binary(Binary::Div, &Whole(1), &Whole(2))),
        "M_LN2" => &Of(Log, &Whole(2)),
        "M_LN10" => &Of(Log, &Whole(10)),
        "M_LOG2E" => &Constant::Binary(Binary::Div, &Whole(1), &Of(Log, &Whole(2))),
        "M_LOG10E" => &Constant::Binary(Binary::Div, &Whole(1), &Of(Log, &Whole(10))),
        _ => return None,
    })
}

fn choice(test: &Printed, a: &Printed, b: &Printed) -> Printed {
    let [test, a, b] = [test, a, b].map(|part| part.within(Precedence::Comparison));
    Printed::new(format!("{test} ?{SPACE}{a} :{SPACE}{b}"), Precedence::Loose)
}

/// A cast binds more tightly than any operator that may stand beside it.
fn cast(ty: &NumberType, value: &Printed) -> Printed {
    Printed::new(format!("({}){}", ty.name, value.within(Precedence::Atom)), Precedence::Power)
}

fn real_literal(ty: &NumberType, digits: &str) -> Printed {
    let digits = with_point(digits);
    match ty.bits() {
        Some(32) => Printed::atom(digits + "f"),
        Some(64) => Printed::atom(digits),
        Some(_) => Printed::atom(digits + "L"),
        None => cast(ty, &Printed::atom(digits)),
    }
}
