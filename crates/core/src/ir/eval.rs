//! The value of each pure operator. Folding and running share this code.

#![deny(clippy::wildcard_enum_match_arm)]

use std::cmp::Ordering;

use dashu_int::IBig;

use super::{Head, Math, Op, Relation};
use crate::number::{Rational, Ty, Value};
use crate::{Message, say};

/// Why an operation has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    DivisionByZero,
    NotAnInteger,
    TooLarge,
    /// The result is irrational, or would depend on a mathematics library. See [`approximate`].
    Inexact,
    Undefined,
}

type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn describe(self) -> Message {
        match self {
            Fault::DivisionByZero => say::division_by_zero(),
            Fault::NotAnInteger => say::needs_integers(),
            Fault::TooLarge => say::number_too_large(),
            Fault::Inexact | Fault::Undefined => say::no_value_here(),
        }
    }
}

/// The exact result, or for floats the correctly rounded one. Rationals may be `most_bits` long.
pub fn apply(head: Head, operands: &[&Value], most_bits: usize) -> Outcome<Value> {
    use Op::*;
    let (ty, Some(&a), Some(&b)) = (head.ty, operands.first(), operands.last()) else { return Err(Fault::Undefined) };
    let bits = || if let Value::Int(bits) = a { Ok(*bits) } else { Err(Fault::Undefined) };
    // The operator on each kind of number. For `f32` a double is so long that rounding twice changes nothing.
    let by_kind = |integer: &dyn Fn(i64, i64) -> Outcome<i64>,
                   float: Option<fn(f64, f64) -> Outcome<f64>>,
                   real: &dyn Fn(&Rational, &Rational) -> Outcome<Rational>| match (a, b) {
        (Value::Int(a), Value::Int(b)) => integer(*a, *b).map(|n| Value::Int(ty.wrap(n))),
        (Value::Float(_), _) => float.ok_or(Fault::NotAnInteger)?(a.to_f64(), b.to_f64()).map(|x| Value::float(ty, x)),
        (Value::Real(a), Value::Real(b)) => {
            Some(real(a, b)?).filter(|x| x.bits() <= most_bits).map(Value::Real).ok_or(Fault::TooLarge)
        }
        _ => Err(Fault::Undefined),
    };
    let on_whole = |integer: &dyn Fn(i64, i64) -> i64, big: &dyn Fn(IBig, IBig) -> Outcome<IBig>| {
        by_kind(&|a, b| Ok(integer(a, b)), None, &|a, b| Ok(Rational::from_big(big(whole(a)?, whole(b)?)?.into())))
    };
    let unsigned = |operation: &dyn Fn(u64, u64) -> u64| {
        by_kind(&|a, b| Ok(operation(ty.unsigned(a), ty.unsigned(b)) as i64), None, &|_, _| Err(Fault::Undefined))
    };
    let count = |b: i64| (ty.unsigned(b) % u64::from(ty.width().unwrap_or(64))) as u32;
    let big_count = |b: IBig| usize::try_from(b).ok().filter(|&count| count <= most_bits).ok_or(Fault::Undefined);
    match head.op {
        Copy => Ok(a.clone()),
        Neg => Ok(a.negated(ty)),
        Not => Ok(Value::of(ty, a.is_zero().into())),
        Select => Ok(if a.is_zero() { b } else { operands[1] }.clone()),
        Truncate | SignExtend => Ok(Value::Int(ty.wrap(bits()?))),
        ZeroExtend => Ok(Value::Int(ty.wrap(head.operand_ty().unsigned(bits()?) as i64))),
        Reinterpret => {
            Ok(if let Value::Float(bits) = a { Value::Int(*bits as i64) } else { Value::Float(bits()? as u64) })
        }
        Compare(relation) => Ok(Value::of(ty, holds(relation, head.operand_ty(), a, b).into())),
        Math(function) => math(function, ty, operands),
        Div | Rem | UnsignedDiv | UnsignedRem if b.is_zero() && !matches!(b, Value::Float(_)) => {
            Err(Fault::DivisionByZero)
        }
        Add => by_kind(&|a, b| Ok(a.wrapping_add(b)), Some(|a, b| Ok(a + b)), &|a, b| Ok(a + b)),
        Sub => by_kind(&|a, b| Ok(a.wrapping_sub(b)), Some(|a, b| Ok(a - b)), &|a, b| Ok(a - b)),
        Mul => by_kind(&|a, b| Ok(a.wrapping_mul(b)), Some(|a, b| Ok(a * b)), &|a, b| Ok(a * b)),
        Div => by_kind(&|a, b| Ok(a.wrapping_div(b)), Some(|a, b| Ok(a / b)), &|a, b| Ok(a / b)),
        Rem => by_kind(&|a, b| Ok(a.wrapping_rem(b)), Some(|a, b| Ok(libm::fmod(a, b))), &|a, b| {
            Ok(a - &(&(a / b).truncate() * b))
        }),
        Pow => by_kind(&|a, b| integer_power(ty, a, b), Some(float_power), &|a, b| real_power(a, b, most_bits)),
        And => on_whole(&|a, b| a & b, &|a, b| Ok(a & b)),
        Or => on_whole(&|a, b| a | b, &|a, b| Ok(a | b)),
        Xor => on_whole(&|a, b| a ^ b, &|a, b| Ok(a ^ b)),
        Shl => on_whole(&|a, b| a << count(b), &|a, b| Ok(a << big_count(b)?)),
        Shr => on_whole(&|a, b| a >> count(b), &|a, b| Ok(a >> big_count(b)?)),
        UnsignedDiv => unsigned(&|a, b| a / b),
        UnsignedRem => unsigned(&|a, b| a % b),
        UnsignedShr => unsigned(&|a, b| a >> count(b as i64)),
        // These have no value that their operands alone decide.
        Input | Const | PureCall | Address | Offset | Load | Store | LoadPointer | StorePointer | Call | CallParams
        | Param | Property | PureProperty | Read | Write | Alloc | Free | ToChar | Opaque | OpaqueJump | Nop
        | Label | Goto | If(_) | IfFalse(_) | Return | Halt => Err(Fault::Undefined),
    }
}

/// The result, to double precision, of an operation that [`apply`] calls inexact.
pub fn approximate(head: Head, operands: &[&Value]) -> Outcome<Value> {
    let (x, y) = (operands[0].to_f64(), operands[operands.len() - 1].to_f64());
    let result = if let Op::Math(function) = head.op { function.approximate(x, y) } else { libm::pow(x, y) };
    if head.ty.is_float() {
        return Ok(Value::float(head.ty, result));
    }
    Rational::from_f64(result).map(Value::Real).ok_or(Fault::Undefined)
}

/// What code in the floating-point type `ty` gives for an operation on real constants. `None` if that is not finite.
pub fn rounded(op: Op, ty: Ty, operands: &[&Value]) -> Option<Value> {
    let floats = operands.iter().map(|operand| Value::from_rational(ty, &operand.to_rational()?));
    let floats: Vec<Value> = floats.collect::<Option<_>>()?;
    let (head, floats) = (Head::new(op, ty), Vec::from_iter(&floats));
    let result = match apply(head, &floats, 0) {
        Err(Fault::Inexact) => approximate(head, &floats),
        result => result,
    };
    result.ok()?.to_rational().map(Value::Real)
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Real(a), Value::Real(b)) => Some(a.cmp(b)),
        _ => a.to_f64().partial_cmp(&b.to_f64()),
    }
}

#[inline]
pub fn holds(relation: Relation, ty: Ty, a: &Value, b: &Value) -> bool {
    let ordering = match (a, b) {
        (Value::Int(a), Value::Int(b)) if relation.is_unsigned() => Some(ty.unsigned(*a).cmp(&ty.unsigned(*b))),
        _ => order(a, b),
    };
    ordering.map_or(relation == Relation::Ne, |ordering| relation.accepts(ordering))
}

fn whole(x: &Rational) -> Outcome<IBig> {
    if x.is_integer() { Ok(x.to_big().trunc()) } else { Err(Fault::NotAnInteger) }
}

fn integer_power(ty: Ty, base: i64, exponent: i64) -> Outcome<i64> {
    let size = exponent.unsigned_abs();
    let step =
        |power: i64, bit: u32| power.wrapping_mul(power).wrapping_mul(if size >> bit & 1 == 1 { base } else { 1 });
    let power = ty.wrap((0..64 - size.leading_zeros()).rev().fold(1, step));
    if exponent < 0 { 1i64.checked_div(power).ok_or(Fault::DivisionByZero) } else { Ok(power) }
}

/// Only these powers are the same in every library.
fn float_power(base: f64, exponent: f64) -> Outcome<f64> {
    match exponent {
        0.0 => Ok(1.0),
        1.0 => Ok(base),
        2.0 => Ok(base * base),
        -1.0 => Ok(1.0 / base),
        _ => Err(Fault::Inexact),
    }
}

fn real_power(base: &Rational, exponent: &Rational, most_bits: usize) -> Outcome<Rational> {
    match exponent {
        _ if base.is_zero() && exponent.is_negative() => Err(Fault::DivisionByZero),
        Rational::Small(power, degree) if !exponent.is_integer() => {
            let root = usize::try_from(degree.get()).ok().and_then(|degree| base.root(degree));
            root.ok_or(Fault::Inexact)?.pow(*power, most_bits).ok_or(Fault::TooLarge)
        }
        Rational::Small(power, _) => base.pow(*power, most_bits).ok_or(Fault::TooLarge),
        Rational::Big(_) => Err(if exponent.is_integer() { Fault::TooLarge } else { Fault::Inexact }),
    }
}

fn math(function: Math, ty: Ty, operands: &[&Value]) -> Outcome<Value> {
    use Math::*;
    if let (Some(extreme), &[a, b]) = (function.extreme(), operands) {
        let meets_nan = extreme.tested_slot.is_some_and(|slot| order(operands[slot], operands[slot]).is_none());
        return Ok(if meets_nan || holds(extreme.relation, ty, b, a) { b } else { a }.clone());
    }
    match (function, operands) {
        (Abs, [Value::Int(n)]) => Ok(Value::Int(ty.wrap(n.wrapping_abs()))),
        (Floor | Ceil, [Value::Int(n)]) => Ok(Value::Int(*n)),
        (Sign, [Value::Int(n)]) => Ok(Value::Int(n.signum())),
        (_, [Value::Int(_), ..]) => Err(Fault::Undefined),
        (Abs | Floor | Ceil | Sqrt | Sign, [x @ Value::Float(_)]) => {
            Ok(Value::float(ty, function.approximate(x.to_f64(), 0.0)))
        }
        (Abs, [Value::Real(x)]) => Ok(Value::Real(x.abs())),
        (Floor, [Value::Real(x)]) => Ok(Value::Real(x.floor())),
        (Ceil, [Value::Real(x)]) => Ok(Value::Real(-&(-x).floor())),
        (Sqrt, [Value::Real(x)]) => x.root(2).map(Value::Real).ok_or(Fault::Inexact),
        (Sign, [Value::Real(x)]) => Ok(Value::of(ty, x.cmp(&Rational::ZERO) as i64)),
        (Cbrt, [Value::Real(x)]) => {
            x.abs().root(3).map(|root| Value::Real(if x.is_negative() { -&root } else { root })).ok_or(Fault::Inexact)
        }
        (Hypot, [Value::Real(x), Value::Real(y)]) => {
            (&(x * x) + &(y * y)).root(2).map(Value::Real).ok_or(Fault::Inexact)
        }
        (Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh | Expm1 | Log1p | Erf, [x]) if x.is_zero() => {
            Ok((*x).clone())
        }
        (Cos | Cosh | Exp | Exp2 | Erfc, [x]) if x.is_zero() => Ok(Value::of(ty, 1)),
        (Log | Log2 | Log10 | Acos | Acosh, [x]) if x.to_i64() == Some(1) => Ok(Value::of(ty, 0)),
        _ => Err(Fault::Inexact),
    }
}
