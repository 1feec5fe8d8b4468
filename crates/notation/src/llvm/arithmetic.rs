//! The instructions that are optimized: how they and their flags are spelled.

use dagopt_core::{Flags, Head, Op, Relation, Span, Ty, Value};
use smallvec::SmallVec;

use super::lex::{COMMA, LOCAL, Lexer, Parsed, Token};
use super::types::{Argument, Type, read_argument, read_type, write_type};
use crate::say;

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
pub(super) const INTEGER_FLAGS: &[&str] = &["nuw", "nsw", "exact", "disjoint", "nneg", "samesign"];
const FLOAT_FLAGS: &[&str] = &["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];
const FAST: u8 = 0x7f;
pub(super) const CONTRACT: Flags = Flags(1 << 5);

pub(super) struct Arithmetic<'a> {
    pub head: Head,
    pub lanes: u32,
    /// The name of the intrinsic, if it is a call.
    pub callee: &'a str,
    pub arguments: SmallVec<[(Type, Argument<'a>); 3]>,
    /// `, !dbg !7`, or empty.
    pub location: Span,
}

pub(super) fn is_opcode(word: &str) -> bool {
    OPCODES.iter().any(|row| row.0 == word)
}

/// Passes over the current word, and reads the flags after it.
#[inline]
pub(super) fn read_flags(lexer: &mut Lexer, of_floats: bool) -> Flags {
    let (names, mut flags) = (if of_floats { FLOAT_FLAGS } else { INTEGER_FLAGS }, 0);
    loop {
        lexer.advance();
        let word = lexer.word();
        // No flag ends in a digit, as most types do.
        if word.as_bytes().last().is_some_and(u8::is_ascii_digit) {
            return Flags(flags);
        }
        flags |= match names.iter().position(|&flag| flag == word) {
            Some(bit) => 1 << bit,
            None if word == "fast" && of_floats => FAST,
            None => return Flags(flags),
        };
    }
}

/// Reads the debug location, if any, up to the end of the line. `None` if more follows.
#[inline]
pub(super) fn read_end(lexer: &mut Lexer) -> Parsed<Option<Span>> {
    let start = lexer.previous_end;
    // Other metadata, such as `!fpmath`, changes the meaning.
    if lexer.eat(COMMA) && !(lexer.word() == "!dbg" && lexer.eat(Token::Sigil(b'!')) && lexer.eat(Token::Sigil(b'!'))) {
        return Ok(None);
    }
    match lexer.token {
        Token::Newline | Token::End | Token::Mark(b'}') => Ok(Some(Span::new(start, lexer.previous_end))),
        COMMA | Token::Mark(b'(') => Ok(None),
        _ => Err(lexer.expected(say::end_of_line())),
    }
}

/// Gives up on an instruction that is valid as far as it was read, but is not plain arithmetic.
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
    let (opcode, word) = (*lexer, lexer.word());
    let Some(&(name, mut op, on_floats)) = OPCODES.iter().find(|row| row.0.bytes().eq(word.bytes())) else {
        return Ok(super::intrinsics::read(lexer));
    };
    let flags = read_flags(lexer, on_floats || op == Op::Select);
    if let Op::Compare(_) = op {
        op = Op::Compare(or_opaque!(PREDICATES.iter().find(|row| row.0 == lexer.word())).1);
        lexer.advance();
    }
    let is_cast = matches!(op, Op::Truncate | Op::ZeroExtend | Op::SignExtend);
    let count = if is_cast || op == Op::Neg { 1 } else { 2 + usize::from(op == Op::Select) };
    let (mut arguments, mut of) = (SmallVec::<[(Type, _); 3]>::new(), Type { ty: Ty::VOID, lanes: 0 });
    for index in 0..count {
        if index > 0 && !lexer.eat(COMMA) {
            return Err(lexer.expected(say::another_operand()));
        }
        lexer.skip_newlines();
        if index == 0 || op == Op::Select {
            if lexer.token == LOCAL && matches!(lexer.ahead().token, COMMA) {
                return Err(lexer.expected(say::a_type()));
            }
            of = or_opaque!(read_type(lexer));
        }
        arguments.push((of, or_opaque!(read_argument(lexer, of)?)));
    }
    let Type { ty, lanes } = of;
    // One condition for all lanes is no element-wise operation.
    if arguments[0].0.lanes != lanes {
        return Ok(None);
    }
    let mut head = Head { flags, ..Head::new(op, ty) };
    if is_cast {
        if !lexer.eat_word("to") {
            return Err(lexer.expected(say::to_and_type()));
        }
        (head.ty, head.aux) = (or_opaque!(read_type(lexer).filter(|to| to.lanes == lanes)).ty, ty.code());
    }
    let fits = match op {
        Op::Select => arguments[0].0.ty == Ty::BOOL && arguments[1].0 == of && (flags == Flags::NONE || ty.is_float()),
        Op::Truncate => ty.is_int() && head.ty < ty,
        _ if is_cast => head.ty.is_int() && head.ty > ty,
        _ => ty.is_float() == on_floats,
    };
    if !fits {
        return Err(opcode.fault(say::wrong_types(name)));
    }
    match (op, &arguments[count - 1].1) {
        (Op::Compare(_), _) => head.ty = Ty::BOOL,
        // The result is poison, where dagopt's own shifts would take the count modulo the width.
        (Op::Shl | Op::Shr | Op::UnsignedShr, Argument::Constant(Value::Int(count))) => {
            or_opaque!(ty.width().filter(|&width| ty.unsigned(*count) < u64::from(width)));
        }
        _ => {}
    }
    let location = or_opaque!(read_end(lexer)?);
    Ok(Some(Arithmetic { head, lanes, callee: "", arguments, location }))
}

pub(super) fn write_flags(out: &mut String, head: Head) {
    if head.flags.0 & FAST == FAST {
        out.push_str(" fast");
    } else if head.flags != Flags::NONE {
        let names = if head.operand_ty().is_float() { FLOAT_FLAGS } else { INTEGER_FLAGS }.iter().enumerate();
        names.filter(|(bit, _)| head.flags.0 >> bit & 1 == 1).for_each(|(_, name)| out.extend([" ", name]));
    }
}

/// Writes an instruction from its opcode on. `operand` writes the operand at an index.
#[inline]
pub(super) fn write(
    out: &mut String,
    head: Head,
    lanes: u32,
    count: usize,
    mut operand: impl FnMut(&mut String, usize),
) {
    let ty = head.operand_ty();
    let is_row = |&&(_, op, on_floats): &&(&str, Op, bool)| match (op, head.op) {
        (Op::Compare(_), Op::Compare(_)) | (Op::Select, Op::Select) => true,
        _ => op == head.op && on_floats == ty.is_float(),
    };
    out.push_str(OPCODES.iter().find(is_row).expect("algebra uses only the operators of the dialect").0);
    write_flags(out, head);
    if let Op::Compare(relation) = head.op {
        PREDICATES.iter().filter(|row| row.1 == relation).for_each(|row| out.extend([" ", row.0]));
    }
    for index in 0..count {
        out.push_str(if index == 0 { " " } else { ", " });
        if index == 0 || head.op == Op::Select {
            write_type(out, Type { ty: if index == 0 && head.op == Op::Select { Ty::BOOL } else { ty }, lanes });
            out.push(' ');
        }
        operand(out, index);
    }
    if matches!(head.op, Op::Truncate | Op::ZeroExtend | Op::SignExtend) {
        out.push_str(" to ");
        write_type(out, Type { ty: head.ty, lanes });
    }
}
