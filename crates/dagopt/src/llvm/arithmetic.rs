//! The instructions that are optimized: how they, their flags, types and constants are spelled.

use std::fmt::Write;

use smallvec::SmallVec;

use super::lex::{COMMA, LOCAL, Lexer, Parsed, Token};
use crate::error::Span;
use crate::ir::{Flags, Head, Op, Relation};
use crate::number::{Ty, Value};

/// Each with whether it works on floats. `select` works on both.
const OPCODES: [(&str, Op, bool); 24] = [
    ("add", Op::Add, false),
    ("sub", Op::Sub, false),
    ("mul", Op::Mul, false),
    ("and", Op::And, false),
    ("or", Op::Or, false),
    ("xor", Op::Xor, false),
    ("shl", Op::Shl, false),
    ("ashr", Op::Shr, false),
    ("lshr", Op::UnsignedShr, false),
    ("sdiv", Op::Div, false),
    ("srem", Op::Rem, false),
    ("udiv", Op::UnsignedDiv, false),
    ("urem", Op::UnsignedRem, false),
    ("icmp", Op::Compare(Relation::Eq), false),
    ("trunc", Op::Truncate, false),
    ("zext", Op::ZeroExtend, false),
    ("sext", Op::SignExtend, false),
    ("select", Op::Select, false),
    ("fneg", Op::Neg, true),
    ("fadd", Op::Add, true),
    ("fsub", Op::Sub, true),
    ("fmul", Op::Mul, true),
    ("fdiv", Op::Div, true),
    ("frem", Op::Rem, true),
];

const PREDICATES: [(&str, Relation); 10] = [
    ("eq", Relation::Eq),
    ("ne", Relation::Ne),
    ("slt", Relation::Lt),
    ("sle", Relation::Le),
    ("sgt", Relation::Gt),
    ("sge", Relation::Ge),
    ("ult", Relation::UnsignedLt),
    ("ule", Relation::UnsignedLe),
    ("ugt", Relation::UnsignedGt),
    ("uge", Relation::UnsignedGe),
];

/// By bit. The first five flags of floats are [`Flags::FIELD`].
const INTEGER_FLAGS: &[&str] = &["nuw", "nsw", "exact", "disjoint", "nneg"];
const FLOAT_FLAGS: &[&str] = &["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];
const FAST: u8 = 0x7f;

pub(super) enum Argument<'a> {
    Local(&'a str, Span),
    Constant(Value),
}

pub(super) struct Arithmetic<'a> {
    pub head: Head,
    pub arguments: SmallVec<[(Ty, Argument<'a>); 3]>,
    /// `, !dbg !7`, or empty.
    pub location: Span,
}

pub(super) fn is_opcode(word: &str) -> bool {
    OPCODES.iter().any(|row| row.0 == word)
}

pub(super) fn scalar_type(word: &str) -> Option<Ty> {
    match word {
        "float" => Some(Ty::F32),
        "double" => Some(Ty::F64),
        _ => Ty::int(word.strip_prefix('i')?.parse().ok()?),
    }
}

/// A scalar type that is not the start of a pointer or a function type.
fn read_type(lexer: &mut Lexer) -> Option<Ty> {
    let ty = scalar_type(lexer.word())?;
    lexer.advance();
    (!matches!(lexer.token, Token::Mark(b'*' | b'(')) && lexer.word() != "addrspace").then_some(ty)
}

/// NaNs and infinities are left as they are written.
fn constant(ty: Ty, word: &str) -> Option<Value> {
    if ty.is_int() {
        let truth = || word.parse::<bool>().ok().filter(|_| ty == Ty::BOOL).map(i128::from);
        return Some(Value::of(ty, word.parse::<i128>().ok().or_else(truth)? as i64));
    }
    let x = match word.strip_prefix("0x") {
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        None => word.parse().ok()?,
    };
    Some(Value::float(ty, x)).filter(|rounded| x.is_finite() && rounded.to_f64() == x)
}

fn read_argument<'a>(lexer: &mut Lexer<'a>, ty: Ty) -> Parsed<Option<Argument<'a>>> {
    let argument = match lexer.token {
        LOCAL => Some(Argument::Local(lexer.name(), lexer.span())),
        Token::Word => constant(ty, lexer.word()).map(Argument::Constant),
        _ => return Err(lexer.expected("a value")),
    };
    lexer.advance();
    Ok(argument)
}

/// Gives up on an instruction that is valid as far as it was read, but is not plain scalar arithmetic.
macro_rules! or_opaque {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

/// Reads from the opcode to the end of the line. After `None` the lexer is of no further use.
#[inline]
pub(super) fn read<'a>(lexer: &mut Lexer<'a>) -> Parsed<Option<Arithmetic<'a>>> {
    let opcode = *lexer;
    let &(name, mut op, on_floats) = or_opaque!(OPCODES.iter().find(|row| row.0 == opcode.word()));
    let (flag_names, mut flags) = (if on_floats || op == Op::Select { FLOAT_FLAGS } else { INTEGER_FLAGS }, 0);
    loop {
        lexer.advance();
        flags |= match flag_names.iter().position(|&flag| flag == lexer.word()) {
            Some(bit) => 1 << bit,
            None if lexer.word() == "fast" && flag_names == FLOAT_FLAGS => FAST,
            None => break,
        };
    }
    if let Op::Compare(_) = op {
        op = Op::Compare(or_opaque!(PREDICATES.iter().find(|row| row.0 == lexer.word())).1);
        lexer.advance();
    }
    let is_cast = matches!(op, Op::Truncate | Op::ZeroExtend | Op::SignExtend);
    let count = if is_cast || op == Op::Neg { 1 } else { 2 + usize::from(op == Op::Select) };
    let (mut arguments, mut ty) = (SmallVec::<[_; 3]>::new(), Ty::VOID);
    for index in 0..count {
        if index > 0 && !lexer.eat(COMMA) {
            return Err(lexer.expected("`,` and another operand"));
        }
        lexer.skip_newlines();
        if index == 0 || op == Op::Select {
            if lexer.token == LOCAL && matches!(lexer.ahead().token, COMMA) {
                return Err(lexer.expected("a type"));
            }
            ty = or_opaque!(read_type(lexer));
        }
        arguments.push((ty, or_opaque!(read_argument(lexer, ty)?)));
    }
    let mut head = Head { flags: Flags(flags), ..Head::new(op, ty) };
    if is_cast {
        if !lexer.eat_word("to") {
            return Err(lexer.expected("`to` and a type"));
        }
        (head.ty, head.aux) = (or_opaque!(read_type(lexer)), ty.code());
    }
    let fits = match op {
        Op::Select => arguments[0].0 == Ty::BOOL && arguments[1].0 == ty && (flags == 0 || ty.is_float()),
        Op::Truncate => ty.is_int() && head.ty < ty,
        _ if is_cast => head.ty.is_int() && head.ty > ty,
        _ => ty.is_float() == on_floats,
    };
    if !fits {
        return Err(opcode.fault(format!("`{name}` does not work on these types")));
    }
    match (op, &arguments[count - 1].1) {
        (Op::Compare(_), _) => head.ty = Ty::BOOL,
        // The result is poison, where dagopt's own shifts would take the count modulo the width.
        (Op::Shl | Op::Shr | Op::UnsignedShr, Argument::Constant(Value::Int(count))) => {
            or_opaque!(ty.width().filter(|&width| ty.unsigned(*count) < u64::from(width)));
        }
        _ => {}
    }
    let start = lexer.previous_end;
    if lexer.eat(COMMA) {
        // Other metadata, such as `!fpmath`, changes the meaning.
        let is_location = lexer.word() == "!dbg" && lexer.eat(Token::Sigil(b'!')) && lexer.eat(Token::Sigil(b'!'));
        or_opaque!(is_location.then_some(()));
    }
    match lexer.token {
        Token::Newline | Token::End | Token::Mark(b'}') => {
            Ok(Some(Arithmetic { head, arguments, location: Span::new(start, lexer.previous_end) }))
        }
        COMMA | Token::Mark(b'(') => Ok(None),
        _ => Err(lexer.expected("the end of the line")),
    }
}

pub(super) fn write_type(out: &mut String, ty: Ty) {
    match ty.width() {
        Some(width) => out.extend(["i", itoa::Buffer::new().format(width)]),
        None => out.push_str(if ty == Ty::F32 { "float" } else { "double" }),
    }
}

pub(super) fn write_constant(out: &mut String, ty: Ty, value: &Value) {
    let x = value.to_f64();
    // Writing to a string cannot fail. LLVM reads a decimal only if it has a point.
    let _ = match value {
        Value::Int(n) if ty == Ty::BOOL => write!(out, "{}", *n != 0),
        Value::Int(n) => out.write_str(itoa::Buffer::new().format(*n)),
        _ if x == 0.0 || (1e-4..1e15).contains(&x.abs()) => write!(out, "{x:?}"),
        _ => write!(out, "0x{:016X}", x.to_bits()),
    };
}

/// Writes an instruction from its opcode on. `operand` writes the operand at an index.
#[inline]
pub(super) fn write(out: &mut String, head: Head, count: usize, mut operand: impl FnMut(&mut String, usize)) {
    let ty = head.operand_ty();
    let is_row = |&&(_, op, on_floats): &&(&str, Op, bool)| match (op, head.op) {
        (Op::Compare(_), Op::Compare(_)) | (Op::Select, Op::Select) => true,
        _ => op == head.op && on_floats == ty.is_float(),
    };
    out.push_str(OPCODES.iter().find(is_row).expect("algebra uses only the operators of the dialect").0);
    if head.flags.0 & FAST == FAST {
        out.push_str(" fast");
    } else if head.flags != Flags::NONE {
        let names = if ty.is_float() { FLOAT_FLAGS } else { INTEGER_FLAGS }.iter().enumerate();
        names.filter(|(bit, _)| head.flags.0 >> bit & 1 == 1).for_each(|(_, name)| out.extend([" ", name]));
    }
    if let Op::Compare(relation) = head.op {
        PREDICATES.iter().filter(|row| row.1 == relation).for_each(|row| out.extend([" ", row.0]));
    }
    for index in 0..count {
        out.push_str(if index == 0 { " " } else { ", " });
        if index == 0 || head.op == Op::Select {
            write_type(out, if index == 0 && head.op == Op::Select { Ty::BOOL } else { ty });
            out.push(' ');
        }
        operand(out, index);
    }
    if matches!(head.op, Op::Truncate | Op::ZeroExtend | Op::SignExtend) {
        out.push_str(" to ");
        write_type(out, head.ty);
    }
}
