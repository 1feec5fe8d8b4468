//! The slope of each operator in each of its operands. One table serves derivatives, which make nodes of it, and
//! estimates of rounding errors, which compute with doubles.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::ir::{Math, Op, Relation};

/// The relative step by which the slope of `gamma` is found in doubles.
const GAMMA_STEP: f64 = 1e-6;

/// What slopes are made of.
pub trait Arithmetic {
    type Value: Copy;

    fn whole(&self, n: i64) -> Self::Value;
    fn is_whole(&self, x: Self::Value, n: i64) -> bool;
    /// `2 / sqrt(pi)`.
    fn erf_slope(&self) -> Self::Value;
    /// An operator with one operand has it in both places.
    fn apply(&self, op: Op, a: Self::Value, b: Self::Value) -> Self::Value;
}

pub enum Slope<V> {
    Zero,
    Plus(V),
    Minus(V),
    /// One where the condition has this truth, and else zero.
    Where(V, bool),
    Unknown,
}

/// The slope of `value` in the operand at `slot`. `x` is its first operand, and `y` its last.
#[inline(always)]
pub fn slope<A: Arithmetic>(of: &A, op: Op, slot: usize, [x, y]: [A::Value; 2], value: A::Value) -> Slope<A::Value> {
    let one = of.whole(1);
    match (op, slot) {
        (Op::Add, _) | (Op::Sub | Op::Rem, 0) => Slope::Plus(one),
        (Op::Neg | Op::Sub, _) => Slope::Minus(one),
        (Op::Mul, _) => Slope::Plus([y, x][slot]),
        (Op::Div, 0) => Slope::Plus(of.apply(Op::Div, one, y)),
        (Op::Div, _) => Slope::Minus(of.apply(Op::Div, value, y)),
        (Op::Rem, _) => Slope::Minus(of.apply(Op::Div, of.apply(Op::Sub, x, value), y)),
        (Op::Pow, 0) if of.is_whole(y, 0) => Slope::Zero,
        (Op::Pow, 0) => {
            let lower = of.apply(Op::Sub, y, one);
            Slope::Plus(of.apply(Op::Mul, y, if of.is_whole(lower, 1) { x } else { of.apply(Op::Pow, x, lower) }))
        }
        (Op::Pow, _) => Slope::Plus(of.apply(Op::Mul, value, of.apply(Op::Math(Math::Log), x, x))),
        (Op::Compare(_), _) | (Op::Select, 0) => Slope::Zero,
        (Op::Select, _) => Slope::Where(x, slot == 1),
        (Op::Math(function), _) => of_function(of, function, slot, [x, y], value),
        _ => Slope::Unknown,
    }
}

fn of_function<A: Arithmetic>(
    of: &A,
    function: Math,
    slot: usize,
    [x, y]: [A::Value; 2],
    value: A::Value,
) -> Slope<A::Value> {
    use Math::*;
    let [one, two, three, ten] = [1, 2, 3, 10].map(|n| of.whole(n));
    let erf_slope = of.erf_slope();
    let [add, sub, mul, div] = [Op::Add, Op::Sub, Op::Mul, Op::Div].map(|op| move |a, b| of.apply(op, a, b));
    let call = |function, a| of.apply(Op::Math(function), a, a);
    // `1 - x*x` would lose the digits that this product keeps near 1.
    let complement = || mul(sub(one, x), add(one, x));
    let size = match function {
        Floor | Ceil | Sign => return Slope::Zero,
        Gamma => return Slope::Unknown,
        Fmin | Fmax => return Slope::Where(of.apply(Op::Compare(Relation::Eq), value, x), slot == 0),
        Min | Minimum => return Slope::Where(of.apply(Op::Compare(Relation::Le), x, y), slot == 0),
        Max | Maximum => return Slope::Where(of.apply(Op::Compare(Relation::Ge), x, y), slot == 0),
        Abs => call(Sign, x),
        Sqrt => div(div(one, two), value),
        Cbrt => div(div(one, three), mul(value, value)),
        Hypot => div([x, y][slot], value),
        Exp => value,
        Exp2 => mul(value, call(Log, two)),
        Expm1 => call(Exp, x),
        Log => div(one, x),
        Log2 => div(one, mul(x, call(Log, two))),
        Log10 => div(one, mul(x, call(Log, ten))),
        Log1p => div(one, add(one, x)),
        Sin => call(Cos, x),
        Cos => call(Sin, x),
        Tan => add(one, mul(value, value)),
        Asin | Acos => div(one, call(Sqrt, complement())),
        Atan => div(one, add(one, mul(x, x))),
        Atan2 => div([y, x][slot], add(mul(x, x), mul(y, y))),
        Sinh => call(Cosh, x),
        Cosh => call(Sinh, x),
        // `1 - tanh(x)**2` would be zero from `x = 19` on.
        Tanh => mul(div(one, call(Cosh, x)), div(one, call(Cosh, x))),
        Asinh => div(one, of.apply(Op::Math(Hypot), x, one)),
        Acosh => div(one, call(Sqrt, mul(sub(x, one), add(x, one)))),
        Atanh => div(one, complement()),
        Erf | Erfc => {
            let square = mul(x, x);
            mul(erf_slope, call(Exp, of.apply(Op::Neg, square, square)))
        }
    };
    let is_falling = matches!(function, Cos | Acos | Erfc) || function == Atan2 && slot == 1;
    if is_falling { Slope::Minus(size) } else { Slope::Plus(size) }
}

pub struct Doubles;

impl Arithmetic for Doubles {
    type Value = f64;

    fn whole(&self, n: i64) -> f64 {
        n as f64
    }

    fn is_whole(&self, x: f64, n: i64) -> bool {
        x == n as f64
    }

    fn erf_slope(&self) -> f64 {
        FRAC_2_SQRT_PI
    }

    #[inline(always)]
    fn apply(&self, op: Op, a: f64, b: f64) -> f64 {
        match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Div => a / b,
            Op::Neg => -a,
            Op::Rem => libm::fmod(a, b),
            Op::Pow => libm::pow(a, b),
            Op::Math(function) => function.approximate(a, b),
            Op::Compare(relation) => {
                f64::from(a.partial_cmp(&b).map_or(relation == Relation::Ne, |order| relation.accepts(order)))
            }
            _ => f64::NAN,
        }
    }
}

/// What an operator that is no choice multiplies an error in its first operand by, and one in its second, if it has one.
#[inline(always)]
pub fn error_slopes(op: Op, [x, y]: [f64; 2], value: f64) -> [f64; 2] {
    match op {
        // An error passes through the kink too.
        Op::Math(Math::Abs) => [x.signum(), 0.0],
        // The operand that is passed over may be NaN.
        _ if op.extreme().is_some() => [f64::from(value == x), f64::from(value != x)],
        // A base that is not positive has a power only at whole exponents, which have no error.
        Op::Pow if x <= 0.0 => [in_doubles(op, 0, [x, y], value), 0.0],
        // The library has no digamma function, so this is a central difference.
        Op::Math(Math::Gamma) => {
            let rise = libm::lgamma(x * (1.0 + GAMMA_STEP)) - libm::lgamma(x * (1.0 - GAMMA_STEP));
            [value * rise / (2.0 * GAMMA_STEP * x), 0.0]
        }
        _ => [in_doubles(op, 0, [x, y], value), if op.takes(2) { in_doubles(op, 1, [x, y], value) } else { 0.0 }],
    }
}

#[inline(always)]
fn in_doubles(op: Op, slot: usize, operands: [f64; 2], value: f64) -> f64 {
    match slope(&Doubles, op, slot, operands, value) {
        Slope::Zero | Slope::Unknown => 0.0,
        Slope::Plus(size) => size,
        Slope::Minus(size) => -size,
        Slope::Where(condition, holds) => f64::from((condition != 0.0) == holds),
    }
}
