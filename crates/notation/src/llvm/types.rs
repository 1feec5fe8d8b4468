//! How types and constants are spelled. To the optimizer a vector is one of its elements, and only the text has lanes.

use std::fmt::Write;

use dagopt_core::{Span, Ty, Value};

use super::lex::{COMMA, LOCAL, Lexer, Parsed, Token};
use crate::say;

/// A longer vector is carried through, since each of its constants would be written out.
const MOST_LANES: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub ty: Ty,
    /// Zero for a scalar.
    pub lanes: u32,
}

pub(super) enum Argument<'a> {
    Local(&'a str, Span),
    Constant(Value),
}

pub(super) fn scalar_type(word: &str) -> Option<Ty> {
    match word {
        "i64" => Some(Ty::I64),
        "float" => Some(Ty::F32),
        "double" => Some(Ty::F64),
        _ => Ty::int(word.strip_prefix('i')?.parse().ok()?),
    }
}

/// A number, or a vector of a fixed length, that is not the start of a pointer or a function type.
#[inline]
pub(super) fn read_type(lexer: &mut Lexer) -> Option<Type> {
    let mut lanes = 0;
    if lexer.eat(Token::Mark(b'<')) {
        lanes = lexer.word().parse().ok().filter(|lanes| (1..=MOST_LANES).contains(lanes))?;
        lexer.advance();
        if !lexer.eat_word("x") {
            return None;
        }
    }
    let ty = scalar_type(lexer.word())?;
    lexer.advance();
    let is_closed = lanes == 0 || lexer.eat(Token::Mark(b'>'));
    let goes_on =
        matches!(lexer.token, Token::Mark(b'*' | b'(')) || lexer.token == Token::Word && lexer.word() == "addrspace";
    (is_closed && !goes_on).then_some(Type { ty, lanes })
}

/// NaNs and infinities are left as they are written.
fn scalar(ty: Ty, word: &str) -> Option<Value> {
    if ty.is_int() {
        let truth = || if ty == Ty::BOOL { word.parse::<bool>().ok().map(i128::from) } else { None };
        return Some(Value::of(
            ty,
            word.parse::<i64>().ok().or_else(|| Some(word.parse::<i128>().ok().or_else(truth)? as i64))?,
        ));
    }
    // `0x` begins the bits of a double, and `f0x` those of the type itself.
    let x = match (word.strip_prefix("f0x"), word.strip_prefix("0x"), ty) {
        (Some(digits), _, Ty::F32) => f32::from_bits(u32::from_str_radix(digits, 16).ok()?).into(),
        (Some(digits), ..) | (_, Some(digits), _) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        (.., Ty::F32) => word.parse::<f32>().ok()?.into(),
        _ => word.parse().ok()?,
    };
    Some(Value::float(ty, x)).filter(|rounded| x.is_finite() && rounded.to_f64() == x)
}

/// The value of a constant whose lanes are all the same.
fn read_constant(lexer: &mut Lexer, Type { ty, lanes }: Type) -> Option<Value> {
    let element =
        |lexer: &mut Lexer| (read_type(lexer)?.ty == ty).then(|| read_constant(lexer, Type { ty, lanes: 0 }))?;
    let (first, word) = (lexer.token, lexer.word());
    lexer.advance();
    match (word, lanes) {
        ("zeroinitializer", _) => Some(Value::of(ty, 0)),
        (_, 0) => scalar(ty, word),
        ("splat", _) => {
            let value = if lexer.eat(Token::Mark(b'(')) { element(lexer)? } else { return None };
            lexer.eat(Token::Mark(b')')).then_some(value)
        }
        _ => {
            let value = (first == Token::Mark(b'<')).then(|| element(lexer))??;
            let are_equal = (1..lanes).all(|_| lexer.eat(COMMA) && element(lexer).as_ref() == Some(&value));
            (are_equal && lexer.eat(Token::Mark(b'>'))).then_some(value)
        }
    }
}

/// `None` for a value that is valid as far as it was read, but is neither a local nor a number.
#[inline]
pub(super) fn read_argument<'a>(lexer: &mut Lexer<'a>, of: Type) -> Parsed<Option<Argument<'a>>> {
    match lexer.token {
        LOCAL => {
            let local = Argument::Local(lexer.name(), lexer.span());
            lexer.advance();
            Ok(Some(local))
        }
        Token::Word => Ok(read_constant(lexer, of).map(Argument::Constant)),
        Token::Mark(b'<') if of.lanes > 0 => Ok(read_constant(lexer, of).map(Argument::Constant)),
        _ => Err(lexer.expected(say::a_value())),
    }
}

pub(super) fn write_type(out: &mut String, Type { ty, lanes }: Type) {
    if lanes > 0 {
        out.extend(["<", itoa::Buffer::new().format(lanes), " x "]);
    }
    match ty.width() {
        Some(64) => out.push_str("i64"),
        Some(width) => out.extend(["i", itoa::Buffer::new().format(width)]),
        None => out.push_str(if ty == Ty::F32 { "float" } else { "double" }),
    }
    if lanes > 0 {
        out.push('>');
    }
}

/// Only spellings that every version of LLVM reads are written.
pub(super) fn write_constant(out: &mut String, Type { ty, lanes }: Type, value: &Value) {
    for lane in 0..lanes {
        out.push_str(if lane == 0 { "<" } else { ", " });
        write_type(out, Type { ty, lanes: 0 });
        out.push(' ');
        write_constant(out, Type { ty, lanes: 0 }, value);
    }
    let x = value.to_f64();
    // Writing to a string cannot fail. LLVM reads a decimal only if it has a point.
    let _ = match value {
        _ if lanes > 0 => out.write_str(">"),
        Value::Int(n) if ty == Ty::BOOL => write!(out, "{}", *n != 0),
        Value::Int(n) => out.write_str(itoa::Buffer::new().format(*n)),
        _ if x == 0.0 || (1e-4..1e15).contains(&x.abs()) => write!(out, "{x:?}"),
        _ => write!(out, "0x{:016X}", x.to_bits()),
    };
}
