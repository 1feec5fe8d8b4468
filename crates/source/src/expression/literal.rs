//! What a number means.

use crate::types::NumberType;

pub(crate) enum Literal {
    Integer {
        value: i64,
        ty: NumberType,
    },
    /// Its digits as dagopt reads them, and its kind: `float` or `double` in C, and the like in Fortran.
    Real {
        digits: String,
        kind: String,
    },
}

impl Literal {
    /// Decimal digits, with a point and an exponent after `e` or without them.
    pub fn decimal(digits: &str, kind: &str) -> Option<Literal> {
        if let Ok(value) = digits.parse() {
            return Some(Literal::Integer { value, ty: NumberType::named("int") });
        }
        digits.parse::<f64>().ok()?;
        Some(Literal::Real { digits: digits.into(), kind: kind.into() })
    }
}

/// Whether a float holds the number exactly, so that it is the same number in every precision.
pub(crate) fn is_exact_in_any_precision(digits: &str) -> bool {
    /// A float's digits end within this many places of its first.
    const PLACES: usize = 120;
    let significant = |text: &str| text.split('e').next().unwrap_or(text).replace('.', "").trim_matches('0').to_owned();
    digits.parse::<f32>().is_ok_and(|x| significant(&format!("{x:.PLACES$e}")) == significant(digits))
}
