//! The meaning of each pure operator.

use std::cmp::Ordering;

use dashu_int::IBig;

use super::{Rational, Ty, Value};
use crate::ir::{Head, Math, Op, Relation};

/// Why an operation has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    DivisionByZero,
    NotAnInteger,
    TooLarge,
    /// The result is irrational, or would depend on a mathematics library. See [`approximate`].
    Inexact,
    Undefined,
}

impl Fault {
    pub fn describe(self) -> &'static str {
        match self {
            Fault::DivisionByZero => "division by zero",
            Fault::NotAnInteger => "this operator needs integers",
            Fault::TooLarge => "the number is too large",
            Fault::Inexact | Fault::Undefined => "this operation has no value here",
        }
    }
}

pub(crate) fn negate(ty: Ty, x: &Value) -> Value {
    match x {
        Value::Int(n) => Value::Int(ty.wrap(n.wrapping_neg())),
        Value::Float(_) => Value::float(ty, -x.to_f64()),
        Value::Real(x) => Value::Real(-x),
    }
}

/// The exact result, or for floats the correctly rounded one. Rationals may be `most_bits` long.
pub(crate) fn apply(head: Head, operands: &[&Value], most_bits: usize) -> Result<Value, Fault> {
    let ty = head.ty;
    match (head.op, operands) {
        (Op::Copy, [x]) => Ok((*x).clone()),
        (Op::Neg, [x]) => Ok(negate(ty, x)),
        (Op::Not, [x]) => Ok(Value::of(ty, x.is_zero().into())),
        (Op::Select, [condition, a, b]) => Ok(if condition.is_zero() { *b } else { *a }.clone()),
        (Op::Truncate | Op::SignExtend, [Value::Int(n)]) => Ok(Value::Int(ty.wrap(*n))),
        (Op::ZeroExtend, [Value::Int(n)]) => Ok(Value::Int(ty.wrap(head.operand_ty().unsigned(*n) as i64))),
        (Op::Reinterpret, [Value::Int(bits)]) => Ok(Value::Float(*bits as u64)),
        (Op::Reinterpret, [Value::Float(bits)]) => Ok(Value::Int(*bits as i64)),
        (Op::Compare(relation), [a, b]) => Ok(Value::of(ty, holds(relation, head.operand_ty(), a, b).into())),
        (Op::Math(function), _) => math(function, ty, operands),
        (op, [Value::Int(a), Value::Int(b)]) => integer(op, ty, *a, *b).map(|n| Value::Int(ty.wrap(n))),
        (op, [a @ Value::Float(_), b]) => float(op, a.to_f64(), b.to_f64()).map(|x| Value::float(ty, x)),
        (op, [Value::Real(a), Value::Real(b)]) => match real(op, a, b, most_bits)? {
            x if x.bits() > most_bits => Err(Fault::TooLarge),
            x => Ok(Value::Real(x)),
        },
        _ => Err(Fault::Undefined),
    }
}

/// The result, to double precision, of an operation that [`apply`] calls inexact.
pub(crate) fn approximate(head: Head, operands: &[&Value]) -> Result<Value, Fault> {
    let (x, y) = (operands[0].to_f64(), operands[operands.len() - 1].to_f64());
    let result = match head.op {
        Op::Math(function) => function.approximate(x, y),
        _ => libm::pow(x, y),
    };
    if head.ty.is_float() {
        return Ok(Value::float(head.ty, result));
    }
    Rational::from_f64(result).map(Value::Real).ok_or(Fault::Undefined)
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Real(a), Value::Real(b)) => Some(a.cmp(b)),
        _ => a.to_f64().partial_cmp(&b.to_f64()),
    }
}

pub(crate) fn holds(relation: Relation, ty: Ty, a: &Value, b: &Value) -> bool {
    let ordering = match (a, b) {
        (Value::Int(a), Value::Int(b)) if relation.is_unsigned() => Some(ty.unsigned(*a).cmp(&ty.unsigned(*b))),
        _ => order(a, b),
    };
    ordering.map_or(relation == Relation::Ne, |ordering| relation.accepts(ordering))
}

fn integer(op: Op, ty: Ty, a: i64, b: i64) -> Result<i64, Fault> {
    let count = || (ty.unsigned(b) % u64::from(ty.width().unwrap_or(64))) as u32;
    Ok(match op {
        Op::Div | Op::Rem | Op::UnsignedDiv | Op::UnsignedRem if b == 0 => return Err(Fault::DivisionByZero),
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div => a.wrapping_div(b),
        Op::Rem => a.wrapping_rem(b),
        Op::UnsignedDiv => (ty.unsigned(a) / ty.unsigned(b)) as i64,
        Op::UnsignedRem => (ty.unsigned(a) % ty.unsigned(b)) as i64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << count(),
        Op::Shr => a >> count(),
        Op::UnsignedShr => (ty.unsigned(a) >> count()) as i64,
        Op::Pow => {
            let (exponent, length) = (b.unsigned_abs(), 64 - b.unsigned_abs().leading_zeros());
            let step = |power: i64, bit: u32| {
                power.wrapping_mul(power).wrapping_mul(if exponent >> bit & 1 == 1 { a } else { 1 })
            };
            let power = ty.wrap((0..length).rev().fold(1, step));
            if b < 0 { integer(Op::Div, ty, 1, power)? } else { power }
        }
        _ => return Err(Fault::Undefined),
    })
}

/// For `f32` the caller rounds again; a double is long enough that rounding twice changes none of these.
fn float(op: Op, a: f64, b: f64) -> Result<f64, Fault> {
    Ok(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Rem => libm::fmod(a, b),
        Op::Pow if b == 0.0 => 1.0,
        Op::Pow if b == 1.0 => a,
        Op::Pow if b == 2.0 => a * a,
        Op::Pow if b == -1.0 => 1.0 / a,
        Op::Pow => return Err(Fault::Inexact),
        _ => return Err(Fault::NotAnInteger),
    })
}

fn real(op: Op, a: &Rational, b: &Rational, most_bits: usize) -> Result<Rational, Fault> {
    let whole = |x: &Rational| if x.is_integer() { Ok(x.to_big().trunc()) } else { Err(Fault::NotAnInteger) };
    let from_whole = |n: IBig| Rational::from_big(n.into());
    Ok(match op {
        Op::Div | Op::Rem if b.is_zero() => return Err(Fault::DivisionByZero),
        Op::Pow if a.is_zero() && b.is_negative() => return Err(Fault::DivisionByZero),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Rem => a - &(&(a / b).truncate() * b),
        Op::And => from_whole(whole(a)? & whole(b)?),
        Op::Or => from_whole(whole(a)? | whole(b)?),
        Op::Xor => from_whole(whole(a)? ^ whole(b)?),
        Op::Shl | Op::Shr => {
            let count = usize::try_from(whole(b)?).ok().filter(|&count| count <= most_bits).ok_or(Fault::Undefined)?;
            from_whole(if op == Op::Shl { whole(a)? << count } else { whole(a)? >> count })
        }
        Op::Pow => match b {
            Rational::Small(power, degree) if !b.is_integer() => {
                let root = usize::try_from(degree.get()).ok().and_then(|degree| a.root(degree));
                root.ok_or(Fault::Inexact)?.pow(*power, most_bits).ok_or(Fault::TooLarge)?
            }
            Rational::Small(power, _) => a.pow(*power, most_bits).ok_or(Fault::TooLarge)?,
            Rational::Big(_) => return Err(if b.is_integer() { Fault::TooLarge } else { Fault::Inexact }),
        },
        _ => return Err(Fault::Undefined),
    })
}

fn math(function: Math, ty: Ty, operands: &[&Value]) -> Result<Value, Fault> {
    match (function, operands) {
        (Math::Min | Math::Max, [a, b]) => {
            let wanted = if function == Math::Min { Ordering::Less } else { Ordering::Greater };
            Ok(if order(b, a) == Some(wanted) { *b } else { *a }.clone())
        }
        (Math::Abs, [Value::Int(n)]) => Ok(Value::Int(ty.wrap(n.wrapping_abs()))),
        (Math::Floor | Math::Ceil, [Value::Int(n)]) => Ok(Value::Int(*n)),
        (_, [Value::Int(_), ..]) => Err(Fault::Undefined),
        (Math::Abs | Math::Floor | Math::Ceil | Math::Sqrt, [x @ Value::Float(_)]) => {
            Ok(Value::float(ty, function.approximate(x.to_f64(), 0.0)))
        }
        (Math::Abs, [Value::Real(x)]) => Ok(Value::Real(x.abs())),
        (Math::Floor, [Value::Real(x)]) => Ok(Value::Real(x.floor())),
        (Math::Ceil, [Value::Real(x)]) => Ok(Value::Real(-&(-x).floor())),
        (Math::Sqrt, [Value::Real(x)]) => x.root(2).map(Value::Real).ok_or(Fault::Inexact),
        (Math::Sin | Math::Tan | Math::Asin | Math::Atan | Math::Sinh | Math::Tanh, [x]) if x.is_zero() => {
            Ok((*x).clone())
        }
        (Math::Cos | Math::Cosh | Math::Exp, [x]) if x.is_zero() => Ok(Value::of(ty, 1)),
        (Math::Log, [x]) if x.to_i64() == Some(1) => Ok(Value::of(ty, 0)),
        _ => Err(Fault::Inexact),
    }
}
