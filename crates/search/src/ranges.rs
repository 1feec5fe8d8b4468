//! Where each value of a DAG lies, given the ranges of its inputs.

use dagopt_core::{Interval, Math, Op, Var, combine};

use crate::dag::{Dag, NodeId};

/// Where each input of a block lies, or the elements of each array.
pub(crate) type InputRanges<'a> = &'a dyn Fn(Var) -> Interval;

const NOT_NEGATIVE: Interval = Interval { low: 0.0, high: f64::INFINITY };

/// The sign of a product. It is known once the factors of unknown sign have paired off, as in `2*x*y*x*y`.
#[derive(Clone, Copy, Default)]
struct Sign {
    /// The `xor` of a hash of each factor of unknown sign.
    unknown: u64,
    is_negative: bool,
}

/// One range for each node.
pub(crate) fn ranges(dag: &Dag, range_of: InputRanges) -> Vec<Interval> {
    let (mut ranges, mut signs) = (Vec::<Interval>::with_capacity(dag.len()), Vec::<Sign>::with_capacity(dag.len()));
    for node in dag.ids() {
        let (head, operands) = (dag.head(node), dag.operands(node));
        let of = |operand: NodeId| ranges[operand.index()];
        let mut range = match (dag.value(node), head.op, operands) {
            (Some(value), ..) => Interval::around(&[value.to_f64()]),
            _ if !head.is_arithmetic() => leaf_range(dag, node, range_of),
            (_, op, &[a]) => derive(op, of(a), of(a)),
            (_, op @ Op::Select, &[_, a, b]) | (_, op, &[a, b]) => derive(op, of(a), of(b)),
            _ => Interval::ALL,
        };
        // Where one operand is NaN, the result may be the other one, however they compare.
        if dag.dialect.heeds_nan() && head.is_arithmetic() {
            for slot in head.op.slots_passed_over().filter(|&slot| dag.value(operands[slot]).is_none()) {
                let other = of(operands[1 - slot]);
                range = Interval::around(&[range.low, range.high, other.low, other.high]);
            }
        }
        let sign = if head.clobbers() { None } else { sign_of_product(dag, node, &signs) };
        match sign {
            Some(Sign { unknown: 0, is_negative: true }) => range.high = range.high.min(0.0),
            Some(Sign { unknown: 0, is_negative: false }) => range.low = range.low.max(0.0),
            _ => {}
        }
        signs.push(if range.low >= 0.0 || range.high <= 0.0 {
            Sign { unknown: 0, is_negative: range.low < 0.0 }
        } else {
            sign.unwrap_or(Sign { unknown: combine(0, node.0.into()), is_negative: false })
        });
        ranges.push(range);
    }
    ranges
}

/// The range of a node that is neither a constant nor arithmetic.
pub(crate) fn leaf_range(dag: &Dag, node: NodeId, range_of: InputRanges) -> Interval {
    let head = dag.head(node);
    let named = if head.op == Op::Load && !head.clobbers() { dag.head(dag.operands(node)[0]) } else { head };
    if named.op == Op::Input { range_of(Var(named.aux)) } else { Interval::ALL }
}

fn sign_of_product(dag: &Dag, node: NodeId, signs: &[Sign]) -> Option<Sign> {
    match (dag.op(node), dag.operands(node)) {
        (Op::Neg, &[a]) => Some(Sign { is_negative: !signs[a.index()].is_negative, ..signs[a.index()] }),
        (Op::Mul | Op::Div, &[a, b]) => {
            let (a, b) = (signs[a.index()], signs[b.index()]);
            Some(Sign { unknown: a.unknown ^ b.unknown, is_negative: a.is_negative != b.is_negative })
        }
        (Op::Pow, &[base, exponent]) => {
            Some(if dag.integer(exponent)? % 2 == 0 { Sign::default() } else { signs[base.index()] })
        }
        _ => None,
    }
}

/// An operator with one operand has it in both places.
fn derive(op: Op, x: Interval, y: Interval) -> Interval {
    use Math::*;
    let corners = |x: Interval, f: fn(f64, f64) -> f64| {
        Interval::around(&[f(x.low, y.low), f(x.low, y.high), f(x.high, y.low), f(x.high, y.high)])
    };
    let image = |function: Math, from: f64| {
        Interval::around(&[x.low.max(from), x.high].map(|end| function.approximate(end, end)))
    };
    let sizes = |x: Interval| Interval { low: x.least_size(), high: x.largest_size() };
    match op {
        Op::Neg => Interval::around(&[-x.low, -x.high]),
        Op::Add => Interval::around(&[x.low + y.low, x.high + y.high]),
        Op::Sub => Interval::around(&[x.low - y.high, x.high - y.low]),
        // An infinite end is never reached, so its product with zero is zero.
        Op::Mul => corners(x, |x, y| if x == 0.0 || y == 0.0 { 0.0 } else { x * y }),
        Op::Div if !y.contains(0.0) => corners(x, |x, y| if y.is_infinite() { 0.0 } else { x / y }),
        Op::Pow if y.low == y.high && y.low % 2.0 == 0.0 => corners(sizes(x), libm::pow),
        Op::Pow if x.low >= 0.0 => corners(x, libm::pow),
        Op::Pow if y.low == y.high && y.low.fract() != 0.0 => NOT_NEGATIVE,
        Op::Select => Interval::around(&[x.low, x.high, y.low, y.high]),
        Op::Math(Min | Fmin | Minimum) => corners(x, f64::min),
        Op::Math(Max | Fmax | Maximum) => corners(x, f64::max),
        Op::Math(Abs) => sizes(x),
        Op::Math(Hypot) => {
            Interval { low: x.least_size().max(y.least_size()), high: x.largest_size() + y.largest_size() }
        }
        Op::Math(Cosh) => Interval::around(&[x.least_size(), x.largest_size()].map(libm::cosh)),
        Op::Math(function @ (Sqrt | Log | Log2 | Log10)) => image(function, 0.0),
        Op::Math(function @ (Cbrt | Exp | Exp2 | Expm1 | Sinh | Tanh | Asinh | Atan | Erf | Erfc | Floor | Ceil)) => {
            image(function, x.low)
        }
        Op::Math(Sin | Cos | Sign) => Interval { low: -1.0, high: 1.0 },
        Op::Compare(_) => Interval { low: 0.0, high: 1.0 },
        _ => Interval::ALL,
    }
}
