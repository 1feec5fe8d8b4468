//! The mathematical functions, which are pure without being declared so.

use super::Relation;
use super::op::Failure;

/// The highest power that multiplications give about as accurately as `pow` does. Their error grows with the exponent.
pub const ACCURATE_POWER: u64 = 64;

macro_rules! functions {
    ($($variant:ident $name:literal $arity:literal $failure:ident $evaluate:expr;)*) => {
        /// A mathematical function. Each is named as in C or in NumPy.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Math { $($variant),* }

        impl Math {
            pub const ALL: &[Math] = &[$(Math::$variant),*];

            /// Its name in three-address code.
            pub fn name(self) -> &'static str {
                match self { $(Math::$variant => $name),* }
            }

            /// How many arguments it takes.
            pub fn arity(self) -> usize {
                match self { $(Math::$variant => $arity),* }
            }

            #[doc(hidden)]
            pub fn failure(self) -> Failure {
                match self { $(Math::$variant => Failure::$failure),* }
            }

            /// A function of one argument ignores `y`.
            pub fn approximate(self, x: f64, y: f64) -> f64 {
                match self { $(Math::$variant => { let evaluate: fn(f64, f64) -> f64 = $evaluate; evaluate(x, y) }),* }
            }
        }
    };
}

functions! {
    Abs "abs" 1 Never |x, _| x.abs();
    Min "min" 2 Never |x, y| if y < x { y } else { x };
    Max "max" 2 Never |x, y| if y > x { y } else { x };
    Floor "floor" 1 Never |x, _| libm::floor(x);
    Ceil "ceil" 1 Never |x, _| libm::ceil(x);
    Sqrt "sqrt" 1 Domain |x, _| libm::sqrt(x);
    Cbrt "cbrt" 1 Never |x, _| libm::cbrt(x);
    Hypot "hypot" 2 Never libm::hypot;
    Exp "exp" 1 Domain |x, _| libm::exp(x);
    Exp2 "exp2" 1 Domain |x, _| libm::exp2(x);
    Expm1 "expm1" 1 Domain |x, _| libm::expm1(x);
    Log "log" 1 Domain |x, _| libm::log(x);
    Log2 "log2" 1 Domain |x, _| libm::log2(x);
    Log10 "log10" 1 Domain |x, _| libm::log10(x);
    Log1p "log1p" 1 Domain |x, _| libm::log1p(x);
    Sin "sin" 1 Never |x, _| libm::sin(x);
    Cos "cos" 1 Never |x, _| libm::cos(x);
    Tan "tan" 1 Domain |x, _| libm::tan(x);
    Asin "asin" 1 Domain |x, _| libm::asin(x);
    Acos "acos" 1 Domain |x, _| libm::acos(x);
    Atan "atan" 1 Never |x, _| libm::atan(x);
    Atan2 "atan2" 2 Never libm::atan2;
    Sinh "sinh" 1 Domain |x, _| libm::sinh(x);
    Cosh "cosh" 1 Domain |x, _| libm::cosh(x);
    Tanh "tanh" 1 Never |x, _| libm::tanh(x);
    Asinh "asinh" 1 Never |x, _| libm::asinh(x);
    // For some negative numbers the library gives a finite value.
    Acosh "acosh" 1 Domain |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) };
    Atanh "atanh" 1 Domain |x, _| libm::atanh(x);
    Erf "erf" 1 Never |x, _| libm::erf(x);
    Erfc "erfc" 1 Never |x, _| libm::erfc(x);
    Gamma "gamma" 1 Domain |x, _| libm::tgamma(x);
    Sign "sign" 1 Never |x, _| if x > 0.0 { 1.0 } else if x < 0.0 { -1.0 } else { x };
    Fmin "fmin" 2 Never |x, y| if y < x || x.is_nan() { y } else { x };
    Fmax "fmax" 2 Never |x, y| if y > x || x.is_nan() { y } else { x };
    Minimum "minimum" 2 Never |x, y| if y < x || y.is_nan() { y } else { x };
    Maximum "maximum" 2 Never |x, y| if y > x || y.is_nan() { y } else { x };
}

/// How a function picks the lesser or the greater of two numbers. Of two equal ones, such as 0 and -0, it is the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extreme {
    /// The second operand is picked where it has this relation to the first.
    pub relation: Relation,
    /// It is also picked where the operand in this slot is NaN.
    pub tested_slot: Option<usize>,
}

impl Math {
    /// `None` for a function that picks no operand.
    #[doc(hidden)]
    pub fn extreme(self) -> Option<Extreme> {
        let relation = match self {
            Math::Min | Math::Fmin | Math::Minimum => Relation::Lt,
            Math::Max | Math::Fmax | Math::Maximum => Relation::Gt,
            _ => return None,
        };
        let tested_slot = match self {
            Math::Fmin | Math::Fmax => Some(0),
            Math::Minimum | Math::Maximum => Some(1),
            _ => None,
        };
        Some(Extreme { relation, tested_slot })
    }

    /// The function with this name. It also knows the spellings of SymPy, NumPy, FORM, MATLAB and C.
    pub fn named(name: &str) -> Option<Math> {
        let exact = |name: &str| {
            let name = match name {
                "ln" => "log",
                "fabs" | "Abs" => "abs",
                "Min" => "minimum",
                "Max" => "maximum",
                "ceiling" => "ceil",
                "tgamma" => "gamma",
                _ => name,
            };
            let inverse = name.strip_prefix("arc");
            let matches =
                |known: &str| known == name || inverse.is_some_and(|rest| known.strip_prefix('a') == Some(rest));
            Math::ALL.iter().copied().find(|function| matches(function.name()))
        };
        exact(name).or_else(|| exact(name.strip_suffix(['f', '_'])?))
    }
}

/// A positive whole power by squaring and multiplying, from the highest bit of the exponent down.
pub fn power<T: Clone>(base: &T, exponent: u64, mut multiply: impl FnMut(&T, &T) -> T) -> T {
    let mut product = base.clone();
    for bit in (0..exponent.checked_ilog2().unwrap_or(0)).rev() {
        product = multiply(&product, &product);
        if exponent >> bit & 1 == 1 {
            product = multiply(&product, base);
        }
    }
    product
}
