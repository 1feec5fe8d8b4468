//! What a test must make up for a program, and the random values that it takes.

use dagopt_core::{Random, Rational, Ty, Value, combine, hash_text, literal};

/// `calls` counts the calls so far, each of which may have changed it.
#[derive(Clone, Copy)]
pub enum Unknown<'a> {
    Variable {
        name: &'a str,
        calls: u64,
    },
    Element {
        array: &'a str,
        indices: &'a [Value],
        calls: u64,
    },
    /// What a `read` gives, after so many others.
    Read(u64),
    /// What a call gives, after so many others.
    Returned(u64),
    /// The value of a pure function.
    Function(&'a str, &'a [Value]),
}

impl Unknown<'_> {
    /// The same for one unknown in two programs.
    pub fn key(self, ty: Ty) -> u64 {
        let applied = |kind: u64, name: &str, arguments: &[Value]| {
            let texts = arguments.iter().map(|value| hash_text(&literal::format(ty, value)));
            texts.fold(combine(kind, hash_text(name)), combine)
        };
        match self {
            Unknown::Variable { name, calls } => combine(hash_text(name), calls),
            Unknown::Element { array, indices, calls } => combine(applied(0, array, indices), calls),
            Unknown::Function(name, arguments) => applied(1, name, arguments),
            Unknown::Read(count) => combine(2, count),
            Unknown::Returned(count) => combine(3, count),
        }
    }
}

/// The seeds take turns: simple numbers, tiny ones that often coincide, wide ones, edges.
pub fn random_value(ty: Ty, seed: u64, key: u64) -> Value {
    let mut random = Random::new(combine(seed, key));
    let wide = random.bits() as i64;
    match seed % 4 {
        0 => Value::of(ty, 1 + random.below(9) as i64),
        1 => Value::of(ty, random.below(4) as i64 - 1),
        3 if ty.is_float() && random.percent(60) => Value::float(
            ty,
            random.pick(&[0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e16, 1e38, 1e308, 0.1]),
        ),
        3 if ty.is_int() && random.percent(60) => {
            let least = i64::MIN >> (64 - ty.width().unwrap_or(64));
            Value::Int(random.pick(&[0, 1, -1, least, !least]))
        }
        3 if ty == Ty::REAL => Value::Real(&Rational::from(wide >> 52) / &Rational::from(1 + random.below(16) as i64)),
        _ if ty.is_float() => Value::float(ty, (wide >> 11) as f64 / (1u64 << 46) as f64),
        _ => Value::of(ty, wide >> random.pick(&[0, 40, 54]).max(if ty.is_int() { 0 } else { 40 })),
    }
}
