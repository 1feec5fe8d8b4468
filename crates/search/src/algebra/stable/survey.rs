//! What the ranges of a block's inputs say about each of its nodes.

use dagopt_core::rounding::{Reach, rounds};
use dagopt_core::{Interval, Math, Op, Var};

use crate::dag::{Dag, NodeId};

#[derive(Clone, Copy)]
pub(crate) struct Fact {
    pub range: Interval,
    pub reach: Reach,
    /// Whether its value has a rounding error of its own.
    pub is_rounded: bool,
}

pub(crate) struct Survey(Vec<Fact>);

impl Survey {
    /// `range_of` gives the range of an input, or of the elements of an array.
    pub fn new(dag: &Dag, range_of: impl Fn(Var) -> Interval) -> Survey {
        let mut survey = Survey(Vec::with_capacity(dag.len()));
        for node in dag.ids() {
            let (head, operands) = (dag.head(node), dag.operands(node));
            let free = |range| Fact { range, reach: Reach::anywhere(range, Default::default()), is_rounded: false };
            survey.0.push(match (head.op, dag.value(node).and_then(|value| value.to_rational()), operands) {
                (_, Some(value), _) => Fact {
                    range: Interval::around(&[value.to_f64()]),
                    reach: Reach::constant(value.log2()),
                    is_rounded: !value.fits(head.ty),
                },
                (Op::Input, ..) => free(range_of(Var(head.aux))),
                (Op::Load, _, &[array, ..]) if dag.op(array) == Op::Input => free(survey.of(array).range),
                (Op::Select, _, &[_, a, b]) | (_, _, &[a, b]) if !head.clobbers() => {
                    derive(head.op, [a, b].map(|operand| survey.of(operand))).unwrap_or(free(Interval::ALL))
                }
                (_, _, &[a]) if !head.clobbers() => derive(head.op, [survey.of(a); 2]).unwrap_or(free(Interval::ALL)),
                _ => free(Interval::ALL),
            });
        }
        survey
    }

    pub fn of(&self, node: NodeId) -> Fact {
        self.0[node.index()]
    }
}

/// `None` if nothing is known of the operator's values.
fn derive(op: Op, [a, b]: [Fact; 2]) -> Option<Fact> {
    use Math::*;
    let (x, y, one) = (a.range, b.range, Reach::constant(0.0));
    let corners = |f: fn(f64, f64) -> f64| {
        Interval::around(&[f(x.low, y.low), f(x.low, y.high), f(x.high, y.low), f(x.high, y.high)])
    };
    let image = |function: Math, from: f64| {
        Interval::around(&[x.low.max(from), x.high].map(|end| function.approximate(end, end)))
    };
    let anywhere = |range| (range, Reach::anywhere(range, [a.reach, b.reach]));
    let (range, reach) = match op {
        Op::Neg => (Interval::around(&[-x.low, -x.high]), a.reach),
        Op::Add => (Interval::around(&[x.low + y.low, x.high + y.high]), a.reach.sum(b.reach)),
        Op::Sub => (Interval::around(&[x.low - y.high, x.high - y.low]), a.reach.sum(b.reach)),
        Op::Mul => (corners(|x, y| x * y), a.reach.times_power(b.reach, 1.0)),
        Op::Div => {
            (if y.contains(0.0) { Interval::ALL } else { corners(|x, y| x / y) }, a.reach.times_power(b.reach, -1.0))
        }
        Op::Pow if y.low == y.high => {
            (if x.low >= 0.0 { corners(libm::pow) } else { Interval::ALL }, one.times_power(a.reach, y.low as f32))
        }
        Op::Select | Op::Math(Min | Max) => (Interval::around(&[x.low, x.high, y.low, y.high]), a.reach.sum(b.reach)),
        Op::Math(Abs) => (Interval::around(&[x.least_size(), x.largest_size()]), a.reach),
        Op::Math(Hypot) => (Interval { low: 0.0, high: x.largest_size() + y.largest_size() }, a.reach.sum(b.reach)),
        Op::Math(Sqrt) => (image(Sqrt, 0.0), one.times_power(a.reach, 1.0 / 2.0)),
        Op::Math(Cbrt) => (image(Cbrt, x.low), one.times_power(a.reach, 1.0 / 3.0)),
        Op::Math(function @ (Log | Log2 | Log10)) => {
            (image(function, f64::MIN_POSITIVE), a.reach.times_power(a.reach, -1.0))
        }
        Op::Math(function @ (Exp | Exp2 | Expm1 | Sinh | Tanh | Atan | Erf | Erfc | Floor | Ceil)) => {
            anywhere(image(function, x.low))
        }
        Op::Math(Sin | Cos | Sign) | Op::Compare(_) => anywhere(Interval { low: -1.0, high: 1.0 }),
        Op::Math(_) | Op::Pow => anywhere(Interval::ALL),
        _ => return None,
    };
    Some(Fact { range, reach, is_rounded: rounds(op) })
}
