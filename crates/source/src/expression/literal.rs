//! What a number means in its language.

use crate::Language;

pub(crate) enum Literal {
    Integer(i64),
    /// Its digits as dagopt reads them, and its kind: `float` or `double` in C, and the like in Fortran.
    Real {
        digits: String,
        kind: String,
    },
}

/// `None` for a number that is imaginary, or that is written in a way that is not known here.
pub(crate) fn read(text: &str, language: Language) -> Option<Literal> {
    let text = text.to_ascii_lowercase();
    let (digits, kind) = match language {
        Language::C | Language::Cpp => {
            let whole = text.trim_end_matches('l');
            if let Some(hexadecimal) = whole.strip_prefix("0x") {
                return i32::from_str_radix(hexadecimal, 16).ok().map(|n| Literal::Integer(n.into()));
            } else if whole.bytes().all(|byte| byte.is_ascii_digit()) {
                return i64::from_str_radix(whole, if whole.starts_with('0') { 8 } else { 10 })
                    .ok()
                    .map(Literal::Integer);
            }
            let kind = if text.ends_with('f') {
                "float"
            } else if text.ends_with('l') {
                "long double"
            } else {
                "double"
            };
            (text.trim_end_matches(['f', 'l']).to_owned(), kind)
        }
        Language::Fortran | Language::FixedFortran => {
            let (digits, kind) = text.split_once('_').unwrap_or((&text, if text.contains('d') { "8" } else { "" }));
            (digits.replace('d', "e"), kind)
        }
        Language::Mathematica => {
            let (mantissa, power) =
                text.split_once("*^").map_or((&*text, String::new()), |(m, power)| (m, format!("e{power}")));
            (format!("{}{power}", mantissa.split('`').next()?), "")
        }
        Language::Python | Language::Matlab => (text.replace('_', "").replace('d', "e"), ""),
    };
    match digits.parse() {
        Ok(whole) => Some(Literal::Integer(whole)),
        Err(_) => digits.parse::<f64>().is_ok().then(|| Literal::Real { digits, kind: kind.into() }),
    }
}

/// Whether a float holds the number exactly, so that it is the same number in every precision.
pub(crate) fn is_exact_in_any_precision(digits: &str) -> bool {
    /// A float's digits end within this many places of its first.
    const PLACES: usize = 120;
    let significant = |text: &str| text.split('e').next().unwrap_or(text).replace('.', "").trim_matches('0').to_owned();
    digits.parse::<f32>().is_ok_and(|x| significant(&format!("{x:.PLACES$e}")) == significant(digits))
}
