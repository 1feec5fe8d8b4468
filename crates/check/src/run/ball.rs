//! Ball arithmetic: an irrational value is a long rational with a bound on its error.
//!
//! `check` computes so, to tell a real difference from its own rounding, however small either is.

use std::cell::RefCell;

use dagopt_core::{Fault, Head, Math, Op, Rational, Ty, Value, eval};
use dashu_float::round::mode::HalfEven;
use dashu_float::{ConstCache, Context, FBig};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

type Float = FBig<HalfEven>;
type Call = (Op, Vec<Rational>);

/// A ball is sharp if its radius is this many bits below one, or below its centre.
const SHARP_BITS: f64 = 32.0;
/// The bits that can be trusted where only double precision is at hand.
const DOUBLE_BITS: f64 = 46.0;
/// An irrational argument of an unknown function, or an index, is known by this many of its bits.
const KEY_BITS: usize = 128;

/// A number that lies within `2^radius` of `centre`.
#[derive(Clone, Debug, PartialEq)]
pub struct Ball {
    pub centre: Value,
    radius: f64,
}

impl From<Value> for Ball {
    fn from(centre: Value) -> Ball {
        Ball { centre, radius: f64::NEG_INFINITY }
    }
}

/// How far a run can be trusted, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Certain,
    /// A value that cannot be told from an integer was taken to be it, as in `floor(sqrt(3) * sqrt(3))`.
    Assumed,
    /// Rounding alone may have decided something.
    Lost,
}

/// `log2(2^a + 2^b)`.
fn plus(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low == f64::NEG_INFINITY { high } else { high + libm::log2(1.0 + libm::exp2(low - high)) }
}

fn real(x: &Ball) -> Rational {
    x.centre.to_rational().expect("only rationals have a radius")
}

fn rounded(x: &Rational, bits: usize) -> Float {
    x.to_big().to_float(bits).value()
}

fn exactly(x: Float) -> Rational {
    Rational::from_big(RBig::try_from(x).expect("it is finite"))
}

/// Rounds to exactly [`KEY_BITS`] bits. [`rounded`] may keep one more, as the lengths of a fraction's parts happen to be.
fn leading_bits(x: &Rational) -> Rational {
    let estimate = x.log2().floor() as i64;
    let exponent = estimate - i64::from(x.abs() < Rational::power_of_two(estimate));
    let shift = KEY_BITS as i64 - 1 - exponent;
    &(x * &Rational::power_of_two(shift)).round() * &Rational::power_of_two(-shift)
}

impl Ball {
    pub fn is_exact(&self) -> bool {
        self.radius == f64::NEG_INFINITY
    }

    /// The logarithm of a bound on the size of its centre.
    fn size(&self) -> f64 {
        real(self).log2() + 1.0
    }

    fn is_sharp(&self) -> bool {
        self.radius + SHARP_BITS <= self.size().max(0.0)
    }

    /// Whether the two may be the same number. `None` if they may, but are too wide for that to mean anything.
    pub fn may_equal(&self, other: &Ball) -> Option<bool> {
        if self.is_exact() && other.is_exact() {
            return Some(self.centre == other.centre);
        }
        let overlap = (&real(self) - &real(other)).log2() - 1.0 <= plus(self.radius, other.radius);
        (!overlap || self.is_sharp() && other.is_sharp()).then_some(overlap)
    }

    /// The integer that it cannot be told from, if there is one; otherwise itself.
    pub fn snapped(&self, certainty: &mut Certainty) -> Ball {
        if self.is_exact() {
            return self.clone();
        }
        let nearest = Ball::from(Value::Real(real(self).round()));
        match self.may_equal(&nearest) {
            Some(true) if self.radius <= -SHARP_BITS => {
                *certainty = Certainty::Assumed.max(*certainty);
                return nearest;
            }
            None => *certainty = Certainty::Lost,
            Some(_) => {}
        }
        self.clone()
    }

    /// A value that is the same for all balls around one number.
    pub fn key(&self, certainty: &mut Certainty) -> Value {
        let ball = self.snapped(certainty);
        if ball.is_exact() {
            return ball.centre;
        }
        if ball.radius + SHARP_BITS + KEY_BITS as f64 > ball.size() {
            *certainty = Certainty::Lost;
        }
        let (centre, reach) = (real(&ball), Rational::power_of_two(ball.radius.ceil() as i64));
        let simplest = Rational::from_big(RBig::simplest_in((&centre - &reach).to_big(), (&centre + &reach).to_big()));
        // Every ball holds a fraction with half as many bits as are known of it.
        let is_rational = 4.0 * simplest.bits() as f64 <= ball.size() - ball.radius;
        Value::Real(if is_rational { simplest } else { leading_bits(&centre) })
    }
}

/// Computes with balls of one precision.
pub struct Balls {
    /// The bits to which an irrational value is rounded.
    precision: usize,
    /// The longest that a numerator or a denominator may be.
    most_bits: usize,
    constants: RefCell<ConstCache>,
    /// Both programs, and many of their runs, call the same functions on the same numbers.
    known: RefCell<FxHashMap<Call, Result<Ball, Fault>>>,
}

impl Balls {
    pub fn new(precision: usize, most_bits: usize) -> Balls {
        Balls { precision, most_bits, constants: RefCell::new(ConstCache::new()), known: RefCell::default() }
    }

    /// How many functions have been computed, which is where the time goes.
    pub fn calls(&self) -> usize {
        self.known.borrow().len()
    }

    /// The value of a pure operator other than a choice.
    pub fn apply(&self, head: Head, operands: &[Ball], certainty: &mut Certainty) -> Result<Ball, Fault> {
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let on_centres = |operands: &[Ball]| {
            let centres: smallvec::SmallVec<[&Value; 2]> = operands.iter().map(|operand| &operand.centre).collect();
            eval::apply(head, &centres, self.most_bits)
        };
        if a.is_exact() && b.is_exact() {
            return match on_centres(operands) {
                Err(Fault::Inexact) if head.ty == Ty::REAL => {
                    self.function(head.op, operands.iter().map(real).collect())
                }
                Err(Fault::Inexact) => eval::approximate(head, &[&a.centre, &b.centre]).map(Ball::from),
                value => value.map(Ball::from),
            };
        }
        let derived = |op: Op, operands: &[&Ball], certainty: &mut Certainty| {
            self.apply(
                Head::new(op, head.ty),
                &operands.iter().map(|&operand| operand.clone()).collect::<Vec<_>>(),
                certainty,
            )
        };
        let radius = match head.op {
            Op::Copy | Op::Neg | Op::Math(Math::Abs) => a.radius,
            op if matches!(op, Op::Add | Op::Sub) || op.extreme().is_some() => plus(a.radius, b.radius),
            Op::Mul => plus(plus(a.size() + b.radius, b.size() + a.radius), a.radius + b.radius),
            Op::Compare(_) => {
                let gap = derived(Op::Sub, &[a, b], certainty)?.snapped(certainty);
                return on_centres(&[gap, Value::of(head.ty, 0).into()]).map(Ball::from);
            }
            Op::Rem => {
                let quotient = derived(Op::Div, &[a, b], certainty)?;
                let rounding = if real(&quotient).is_negative() { Math::Ceil } else { Math::Floor };
                let multiple =
                    derived(Op::Mul, &[&derived(Op::Math(rounding), &[&quotient], certainty)?, b], certainty)?;
                return derived(Op::Sub, &[a, &multiple], certainty);
            }
            // The rest have edges, and each edge is at an integer.
            _ => {
                let snapped: Vec<Ball> = operands.iter().map(|operand| operand.snapped(certainty)).collect();
                return if snapped == operands {
                    self.across(head, operands, certainty)
                } else {
                    self.apply(head, &snapped, certainty)
                };
            }
        };
        Ok(self.trimmed(Ball { centre: on_centres(operands)?, radius }))
    }

    /// An operator on balls, by how far its value moves from each centre to the rim.
    fn across(&self, head: Head, operands: &[Ball], certainty: &mut Certainty) -> Result<Ball, Fault> {
        let mut points: Vec<Ball> = operands.iter().map(|operand| operand.centre.clone().into()).collect();
        let mut value = self.apply(head, &points, certainty)?;
        for (slot, operand) in operands.iter().enumerate().filter(|(_, operand)| !operand.is_exact()) {
            // A function may swing any number of times within a wide ball.
            if operand.radius > -SHARP_BITS && matches!(head.op, Op::Math(Math::Sin | Math::Cos | Math::Tan)) {
                *certainty = Certainty::Lost;
            }
            let rim = &real(operand) + &Rational::power_of_two(operand.radius.ceil() as i64);
            let centre = std::mem::replace(&mut points[slot], Value::Real(rim).into());
            let moved = self.apply(head, &points, certainty)?;
            value.radius = plus(value.radius, plus((&real(&moved) - &real(&value)).log2() + 2.0, moved.radius));
            points[slot] = centre;
        }
        // Two points say nothing of a function that is steep enough to spread them so, as `tan` is near its pole.
        if !value.is_sharp() {
            *certainty = Certainty::Lost;
        }
        Ok(self.trimmed(value))
    }

    /// Rounds a centre that has grown long.
    fn trimmed(&self, ball: Ball) -> Ball {
        let (centre, least) = (real(&ball), -(self.most_bits as f64) / 2.0);
        if ball.is_exact() || centre.bits() as f64 <= 2.0 * self.precision as f64 + centre.log2().abs() {
            return Ball { radius: if ball.is_exact() { ball.radius } else { ball.radius.max(least) }, ..ball };
        }
        let radius = plus(ball.radius, ball.size() - self.precision as f64).max(least);
        Ball { centre: Value::Real(exactly(rounded(&centre, self.precision))), radius }
    }

    fn function(&self, op: Op, arguments: Vec<Rational>) -> Result<Ball, Fault> {
        let mut known = self.known.borrow_mut();
        known.entry((op, arguments)).or_insert_with_key(|(_, arguments)| self.compute(op, arguments)).clone()
    }

    /// A function or a power at a point where its value is irrational.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn compute(&self, op: Op, arguments: &[Rational]) -> Result<Ball, Fault> {
        use Math::*;
        let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        // The arguments are long enough that rounding them costs nothing, even close to an edge.
        let [a, b] = [first, last].map(|x| rounded(x, 2 * (self.precision + x.bits())));
        let (x, y, context) = (a.repr(), b.repr(), Context::<HalfEven>::new(self.precision));
        let mut constants = self.constants.borrow_mut();
        let cache = Some(&mut *constants);
        let function = if let Op::Math(function) = op { Some(function) } else { None };
        // About the logarithm of the value, where that can be too large to hold.
        let growth = match function {
            Some(Exp | Exp2) => first.to_f64(),
            Some(Expm1) => first.to_f64().max(0.0),
            Some(Sinh | Cosh) => first.to_f64().abs(),
            None if !first.is_zero() => last.to_f64() * first.log2(),
            _ => 0.0,
        };
        let limit = self.most_bits as f64 / 4.0;
        if growth.abs() > limit {
            let vanishing = Ball { centre: Value::of(Ty::REAL, 0), radius: -limit / 2.0 };
            return if growth < 0.0 && (function.is_some() || !first.is_negative()) {
                Ok(vanishing)
            } else {
                Err(Fault::TooLarge)
            };
        }
        let Some(function) = function else {
            return if first.is_negative() {
                Err(Fault::Undefined)
            } else {
                self.ball_of(context.powf(x, y, cache).ok())
            };
        };
        let value = match function {
            // Beyond this, the value is one to any precision at hand, and computing it would take long.
            Tanh if first.to_f64().abs() > limit => {
                return Ok(Ball {
                    centre: Value::of(Ty::REAL, if first.is_negative() { -1 } else { 1 }),
                    radius: -limit,
                });
            }
            Expm1 if first.to_f64() < -limit => return Ok(Ball { centre: Value::of(Ty::REAL, -1), radius: -limit }),
            Sqrt => context.sqrt(x),
            Cbrt => context.cbrt(x),
            Hypot => context.hypot(x, y),
            Exp => context.exp(x, cache),
            Exp2 => context.powf(Float::from(2u8).repr(), x, cache),
            Expm1 => context.exp_m1(x, cache),
            Log => context.ln(x, cache),
            Log2 => context.log2(x, cache),
            Log10 => context.log10(x, cache),
            Log1p => context.ln_1p(x, cache),
            Sin => context.sin(x, cache),
            Cos => context.cos(x, cache),
            Tan => context.tan(x, cache),
            Asin => context.asin(x, cache),
            Acos => context.acos(x, cache),
            Atan => context.atan(x, cache),
            Atan2 if first.is_zero() && !last.is_negative() => return Ok(Value::of(Ty::REAL, 0).into()),
            Atan2 => context.atan2(x, y, cache),
            Sinh => context.sinh(x, cache),
            Cosh => context.cosh(x, cache),
            Tanh => context.tanh(x, cache),
            Asinh => context.asinh(x, cache),
            Acosh => context.acosh(x, cache),
            Atanh => context.atanh(x, cache),
            Erf | Erfc | Gamma | Abs | Min | Max | Fmin | Fmax | Minimum | Maximum | Floor | Ceil | Sign => {
                return in_double_precision(function, first, last);
            }
        };
        self.ball_of(value.ok())
    }

    fn ball_of(&self, value: Option<dashu_float::round::Rounded<Float>>) -> Result<Ball, Fault> {
        let centre =
            exactly(value.map(|value| value.value()).filter(|value| value.repr().is_finite()).ok_or(Fault::Undefined)?);
        let radius = if centre.is_zero() { f64::NEG_INFINITY } else { centre.log2() + 2.0 - self.precision as f64 };
        Ok(Ball { centre: Value::Real(centre), radius })
    }
}

/// For the functions that have no implementation at higher precision.
fn in_double_precision(function: Math, x: &Rational, y: &Rational) -> Result<Ball, Fault> {
    let at = |scale: f64| function.approximate(x.to_f64() * scale, y.to_f64());
    let (value, nearby) = (at(1.0), at(1.0 - 4.0 * f64::EPSILON));
    let is_pole = function == Math::Gamma && x.is_integer() && *x <= Rational::ZERO;
    let centre = Rational::from_f64(value).ok_or(if is_pole { Fault::Undefined } else { Fault::TooLarge })?;
    let error = (value - nearby).abs() + value.abs() * libm::exp2(-DOUBLE_BITS) + f64::MIN_POSITIVE;
    error.is_finite().then(|| Ball { centre: Value::Real(centre), radius: libm::log2(error) }).ok_or(Fault::TooLarge)
}
