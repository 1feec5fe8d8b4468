//! Reading and writing numbers.

use std::fmt::{Display, Write};

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Rational, Ty, Value};
use crate::limits::LITERAL_DIGITS;
use crate::{Message, say};

/// The exact value of an unsigned decimal or hexadecimal literal.
pub fn exact(text: &str) -> Result<Rational, Message> {
    if let Ok(n) = text.parse::<i64>() {
        return Ok(n.into());
    }
    let malformed = || say::not_a_number(text);
    let too_long = || say::too_many_digits(LITERAL_DIGITS);
    if text.len() > LITERAL_DIGITS + 16 {
        return Err(too_long());
    }
    if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        return UBig::from_str_radix(digits, 16).map(|n| Rational::from_big(n.into())).map_err(|_| malformed());
    }
    let (mantissa, exponent) = text.split_once(['e', 'E', 'd', 'D']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: IBig = format!("{whole}{fraction}").parse().map_err(|_| malformed())?;
    let shift = i64::from(exponent.parse::<i32>().map_err(|_| too_long())?) - fraction.len() as i64;
    let length = (whole.len() + fraction.len()) as i64;
    if length.max(length + shift).max(-shift) > LITERAL_DIGITS as i64 {
        return Err(too_long());
    }
    let scale = RBig::from(UBig::from(10u8).pow(shift.unsigned_abs() as usize));
    Ok(Rational::from_big(if shift < 0 { RBig::from(digits) / scale } else { RBig::from(digits) * scale }))
}

/// `text` is how the number was written.
pub fn convert(ty: Ty, number: &Rational, text: &dyn Display) -> Result<Value, Message> {
    Value::from_rational(ty, number)
        .ok_or_else(|| if ty.is_int() { say::not_an_integer(text) } else { say::too_large_for_floats(text) })
}

/// Reads a literal that has no sign.
pub fn parse(ty: Ty, text: &str) -> Result<Value, Message> {
    convert(ty, &exact(text)?, &text)
}

/// Reads a value as `format` writes it: with a sign, as a fraction, or as `inf` or `nan`.
pub fn parse_signed(ty: Ty, text: &str) -> Result<Value, Message> {
    let text = text.trim().trim_start_matches('(').trim_end_matches(')');
    let (negative, size) = text.strip_prefix('-').map_or((false, text.trim_start_matches('+')), |rest| (true, rest));
    let value = match (size.to_ascii_lowercase().as_str(), size.split_once('/')) {
        ("inf" | "infinity", _) if ty.is_float() => Value::float(ty, f64::INFINITY),
        ("nan", _) if ty.is_float() => Value::float(ty, f64::NAN),
        (_, Some((numerator, denominator))) => match exact(denominator)? {
            denominator if denominator.is_zero() => return Err(say::fraction_over_zero(text)),
            denominator => convert(ty, &(&exact(numerator)? / &denominator), &text)?,
        },
        _ => parse(ty, size)?,
    };
    Ok(if negative { value.negated(ty) } else { value })
}

/// Appends the shortest text that reads back as `value`. A fraction with no decimal form is `(1/3)`.
pub fn write(out: &mut String, ty: Ty, value: &Value) {
    // Writing to a string cannot fail.
    let _ = match value {
        Value::Int(n) | Value::Real(Rational::Small(n, std::num::NonZeroU64::MIN)) => {
            out.write_str(itoa::Buffer::new().format(*n))
        }
        Value::Float(bits) if ty == Ty::F32 => write!(out, "{:?}", f64::from_bits(*bits) as f32),
        Value::Float(bits) => write!(out, "{:?}", f64::from_bits(*bits)),
        Value::Real(x) => {
            let (numerator, denominator) = x.to_big().into_parts();
            match decimal(&numerator, &denominator) {
                Some(digits) => write!(out, "{}{digits}", if x.is_negative() { "-" } else { "" }),
                None => write!(out, "({numerator}/{denominator})"),
            }
        }
    };
}

pub fn format(ty: Ty, value: &Value) -> String {
    let mut text = String::new();
    write(&mut text, ty, value);
    text
}

/// The size of a fraction in decimals, where that ends and is not much longer than the fraction.
fn decimal(numerator: &IBig, denominator: &UBig) -> Option<String> {
    let mut rest = denominator.clone();
    let twos = rest.remove(&2u8.into()).unwrap_or(0);
    let fives = rest.remove(&5u8.into()).unwrap_or(0);
    if !rest.is_one() || twos.abs_diff(fives) > 20 {
        return None;
    }
    let places = twos.max(fives);
    let digits = (numerator.unsigned_abs() * UBig::from(10u8).pow(places) / denominator).to_string();
    Some(match digits.len().checked_sub(places) {
        _ if places == 0 => digits,
        Some(whole @ 1..) => format!("{}.{}", &digits[..whole], &digits[whole..]),
        _ if places - digits.len() > 6 => format!("{digits}e-{places}"),
        _ => format!("0.{digits:0>places$}"),
    })
}
