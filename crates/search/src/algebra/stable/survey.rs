//! What the ranges of a block's inputs say about each of its nodes.

use dagopt_core::rounding::{Reach, rounds};
use dagopt_core::{Interval, Math, Op};

use crate::dag::{Dag, NodeId};
use crate::ranges::{InputRanges, ranges};

#[derive(Clone, Copy)]
pub(crate) struct Fact {
    pub range: Interval,
    pub reach: Reach,
    /// Whether its value has a rounding error that counts. That of a fragile one does not, since it is the written one.
    pub is_rounded: bool,
}

pub(crate) struct Survey(Vec<Fact>);

impl Survey {
    pub fn new(dag: &Dag, range_of: InputRanges) -> Survey {
        let mut survey = Survey(Vec::with_capacity(dag.len()));
        for (node, range) in dag.ids().zip(ranges(dag, range_of)) {
            let head = dag.head(node);
            let reach = match (dag.value(node).and_then(|value| value.to_rational()), head.op, dag.operands(node)) {
                (Some(value), ..) => Reach::constant(value.log2()),
                _ if head.clobbers() => Reach::anywhere(range, Default::default()),
                (_, op, &[a]) => derive(op, range, [survey.of(a); 2]),
                (_, op @ Op::Select, &[_, a, b]) | (_, op, &[a, b]) => derive(op, range, [survey.of(a), survey.of(b)]),
                _ => Reach::anywhere(range, Default::default()),
            };
            survey.0.push(Fact { range, reach, is_rounded: rounds(head.op) && head.is_plain() });
        }
        survey
    }

    pub fn of(&self, node: NodeId) -> Fact {
        self.0[node.index()]
    }
}

/// The reach of an operation whose values lie in `range`.
fn derive(op: Op, range: Interval, [a, b]: [Fact; 2]) -> Reach {
    use Math::*;
    let power = |exponent: f32| Reach::constant(0.0).times_power(a.reach, exponent);
    match op {
        Op::Neg | Op::Math(Abs) => a.reach,
        Op::Add | Op::Sub | Op::Select | Op::Math(Hypot) => a.reach.sum(b.reach),
        _ if op.extreme().is_some() => a.reach.sum(b.reach),
        Op::Mul => a.reach.times_power(b.reach, 1.0),
        Op::Div => a.reach.times_power(b.reach, -1.0),
        Op::Pow if b.range.low == b.range.high => power(b.range.low as f32),
        Op::Math(Sqrt) => power(1.0 / 2.0),
        Op::Math(Cbrt) => power(1.0 / 3.0),
        Op::Math(Log | Log2 | Log10) => a.reach.times_power(a.reach, -1.0),
        Op::Math(_) | Op::Pow | Op::Compare(_) => Reach::anywhere(range, [a.reach, b.reach]),
        _ => Reach::anywhere(range, Default::default()),
    }
}
