//! The mathematical functions, which are pure without being declared so.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};

use super::op::Failure;

/// The highest power that multiplications give about as accurately as `pow` does. Their error grows with the exponent.
pub(crate) const ACCURATE_POWER: u64 = 64;
/// The relative step by which the slope of `gamma` is found.
const GAMMA_STEP: f64 = 1e-6;

macro_rules! functions {
    ($($variant:ident $name:literal $arity:literal $failure:ident $evaluate:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Math { $($variant),* }

        impl Math {
            pub const ALL: &[Math] = &[$(Math::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Math::$variant => $name),* }
            }

            pub fn arity(self) -> usize {
                match self { $(Math::$variant => $arity),* }
            }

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
    Acosh "acosh" 1 Domain |x, _| libm::acosh(x);
    Atanh "atanh" 1 Domain |x, _| libm::atanh(x);
    Erf "erf" 1 Never |x, _| libm::erf(x);
    Erfc "erfc" 1 Never |x, _| libm::erfc(x);
    Gamma "gamma" 1 Domain |x, _| libm::tgamma(x);
    Sign "sign" 1 Never |x, _| if x > 0.0 { 1.0 } else if x < 0.0 { -1.0 } else { x };
}

impl Math {
    /// The derivative in each argument, at a point where the function has this value.
    pub fn slopes(self, x: f64, y: f64, value: f64) -> [f64; 2] {
        use Math::*;
        let slope = match self {
            Min => return if y < x { [0.0, 1.0] } else { [1.0, 0.0] },
            Max => return if y > x { [0.0, 1.0] } else { [1.0, 0.0] },
            Hypot => return [x / value, y / value],
            Atan2 => return [y, -x].map(|side| side / (x * x + y * y)),
            Abs => x.signum(),
            Floor | Ceil | Sign => 0.0,
            Sqrt => 0.5 / value,
            Cbrt => value / (3.0 * x),
            Exp => value,
            Exp2 => value * LN_2,
            Expm1 => value + 1.0,
            Log => 1.0 / x,
            Log2 => 1.0 / (x * LN_2),
            Log10 => 1.0 / (x * LN_10),
            Log1p => 1.0 / (1.0 + x),
            Sin => libm::cos(x),
            Cos => -libm::sin(x),
            Tan => 1.0 + value * value,
            Asin => 1.0 / libm::sqrt((1.0 - x) * (1.0 + x)),
            Acos => -1.0 / libm::sqrt((1.0 - x) * (1.0 + x)),
            Atan => 1.0 / (1.0 + x * x),
            Sinh => libm::cosh(x),
            Cosh => libm::sinh(x),
            Tanh => 1.0 / (libm::cosh(x) * libm::cosh(x)),
            Asinh => 1.0 / libm::hypot(x, 1.0),
            Acosh => 1.0 / libm::sqrt((x - 1.0) * (x + 1.0)),
            Atanh => 1.0 / ((1.0 - x) * (1.0 + x)),
            Erf => FRAC_2_SQRT_PI * libm::exp(-x * x),
            Erfc => -FRAC_2_SQRT_PI * libm::exp(-x * x),
            // The library has no digamma function, so this is a central difference.
            Gamma => {
                value * (libm::lgamma(x * (1.0 + GAMMA_STEP)) - libm::lgamma(x * (1.0 - GAMMA_STEP)))
                    / (2.0 * GAMMA_STEP * x)
            }
        };
        [slope, 0.0]
    }

    /// Also knows the spellings of SymPy, NumPy, FORM, MATLAB and C.
    pub fn named(name: &str) -> Option<Math> {
        let exact = |name: &str| {
            let name = match name {
                "ln" => "log",
                "fabs" | "Abs" => "abs",
                "fmin" | "Min" | "minimum" => "min",
                "fmax" | "Max" | "maximum" => "max",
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
