//! The derivative of each operator in each of its operands.

#![deny(clippy::wildcard_enum_match_arm)]

use crate::dag::{Dag, NodeId};
use crate::ir::{Head, Math, Op, Relation};
use crate::number::{Ty, literal};

/// `2 / sqrt(pi)`, the slope of `erf` at zero.
const ERF_SLOPE: &str = "1.1283791670955125738961589031215451716881";

/// A derivative. Signs and factors of one cost nothing, so they are no nodes.
#[derive(Clone, Copy)]
pub(super) struct Slope {
    /// `None` for one.
    pub size: Option<NodeId>,
    pub is_negative: bool,
}

/// What an edge does to the derivative that passes along it.
#[derive(Clone, Copy)]
pub(super) enum Label {
    Times(Slope),
    /// It is zero unless the condition has this truth. No product can say that, since it may be infinite there.
    Where(NodeId, bool),
}

pub(super) fn apply<const N: usize>(dag: &mut Dag, op: Op, mut operands: [NodeId; N]) -> NodeId {
    if op.mirrored() == Some(op) {
        operands.sort_unstable();
    }
    dag.insert(Head::new(op, Ty::REAL), &operands)
}

impl Slope {
    pub const ONE: Slope = Slope { size: None, is_negative: false };

    fn of(dag: &Dag, node: NodeId) -> Slope {
        match dag.integer(node) {
            Some(unit @ (1 | -1)) => Slope { size: None, is_negative: unit < 0 },
            _ => Slope { size: Some(node), is_negative: false },
        }
    }

    fn negated(self) -> Slope {
        Slope { is_negative: !self.is_negative, ..self }
    }

    fn magnitude(self, dag: &mut Dag) -> NodeId {
        self.size.unwrap_or_else(|| dag.number(Ty::REAL, 1))
    }

    pub fn node(self, dag: &mut Dag) -> NodeId {
        let size = self.magnitude(dag);
        if self.is_negative { apply(dag, Op::Neg, [size]) } else { size }
    }

    pub fn times(self, label: Label, dag: &mut Dag) -> Slope {
        match label {
            Label::Times(other) => {
                let size =
                    self.size.zip(other.size).map(|(a, b)| apply(dag, Op::Mul, [a, b])).or(self.size).or(other.size);
                Slope { size, is_negative: self.is_negative != other.is_negative }
            }
            Label::Where(condition, holds) => {
                let (size, zero) = (self.magnitude(dag), dag.number(Ty::REAL, 0));
                let [a, b] = if holds { [size, zero] } else { [zero, size] };
                Slope { size: Some(apply(dag, Op::Select, [condition, a, b])), ..self }
            }
        }
    }

    pub fn plus(self, other: Slope, dag: &mut Dag) -> Slope {
        let (a, b) = (self.magnitude(dag), other.magnitude(dag));
        // `(c ? x : 0) + (c ? 0 : y)` is one choice.
        if let (Op::Select, Op::Select, &[c, x, not_x], &[d, not_y, y]) =
            (dag.op(a), dag.op(b), dag.operands(a), dag.operands(b))
            && c == d
            && [not_x, not_y].iter().all(|&arm| dag.integer(arm) == Some(0))
        {
            let y = if self.is_negative == other.is_negative { y } else { apply(dag, Op::Neg, [y]) };
            return Slope { size: Some(apply(dag, Op::Select, [c, x, y])), ..self };
        }
        Slope {
            size: Some(apply(dag, if self.is_negative == other.is_negative { Op::Add } else { Op::Sub }, [a, b])),
            ..self
        }
    }
}

/// The label of the edge from one operand of a node, which is `None` where the node is constant in it. The outer
/// `None` says that the derivative is unknown.
pub(super) fn partial(dag: &mut Dag, node: NodeId, slot: usize) -> Option<Option<Label>> {
    let operands = dag.operands(node).to_vec();
    let (x, y, one) = (operands[0], operands[operands.len() - 1], dag.number(Ty::REAL, 1));
    let (size, is_negative) = match (dag.op(node), slot) {
        (Op::Add, _) | (Op::Sub | Op::Rem, 0) => (one, false),
        (Op::Neg | Op::Sub, _) => (one, true),
        (Op::Mul, _) => (operands[1 - slot], false),
        (Op::Div, 0) => (apply(dag, Op::Div, [one, y]), false),
        (Op::Div, _) => (apply(dag, Op::Div, [node, y]), true),
        (Op::Rem, _) => {
            let multiple = apply(dag, Op::Sub, [x, node]);
            (apply(dag, Op::Div, [multiple, y]), true)
        }
        (Op::Pow, 0) if dag.integer(y) == Some(0) => return Some(None),
        (Op::Pow, 0) => {
            let lower = apply(dag, Op::Sub, [y, one]);
            let power = if dag.integer(lower) == Some(1) { x } else { apply(dag, Op::Pow, [x, lower]) };
            (apply(dag, Op::Mul, [y, power]), false)
        }
        (Op::Pow, _) => {
            let logarithm = apply(dag, Op::Math(Math::Log), [x]);
            (apply(dag, Op::Mul, [node, logarithm]), false)
        }
        (Op::Compare(_), _) | (Op::Select, 0) => return Some(None),
        (Op::Select, _) => return Some(Some(Label::Where(x, slot == 1))),
        (Op::Math(function), _) => return of_function(dag, function, node, [x, y], slot),
        _ => return None,
    };
    let slope = Slope::of(dag, size);
    Some(Some(Label::Times(if is_negative { slope.negated() } else { slope })))
}

fn of_function(
    dag: &mut Dag,
    function: Math,
    value: NodeId,
    [x, y]: [NodeId; 2],
    slot: usize,
) -> Option<Option<Label>> {
    use Math::*;
    let [one, two, three, ten] = [1, 2, 3, 10].map(|n| dag.number(Ty::REAL, n));
    let erf_slope = dag.constant(Ty::REAL, literal::parse_signed(Ty::REAL, ERF_SLOPE).ok()?);
    let dag = std::cell::RefCell::new(dag);
    let binary = |op| {
        let dag = &dag;
        move |a, b| apply(&mut dag.borrow_mut(), op, [a, b])
    };
    let [add, sub, mul, div] = [Op::Add, Op::Sub, Op::Mul, Op::Div].map(binary);
    let call = |function, a| apply(&mut dag.borrow_mut(), Op::Math(function), [a]);
    // `1 - x*x` would lose the digits that this product keeps near 1.
    let complement = || mul(sub(one, x), add(one, x));
    let size = match function {
        Floor | Ceil | Sign => return Some(None),
        Gamma => return None,
        Min | Max => {
            return Some(Some(Label::Where(
                binary(Op::Compare(if function == Min { Relation::Le } else { Relation::Ge }))(x, y),
                slot == 0,
            )));
        }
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
        Asinh => div(one, binary(Op::Math(Hypot))(x, one)),
        Acosh => div(one, call(Sqrt, mul(sub(x, one), add(x, one)))),
        Atanh => div(one, complement()),
        Erf | Erfc => {
            let square = mul(x, x);
            let exponent = apply(&mut dag.borrow_mut(), Op::Neg, [square]);
            mul(erf_slope, call(Exp, exponent))
        }
    };
    Some(Some(Label::Times(Slope {
        size: Some(size),
        is_negative: matches!(function, Cos | Acos | Erfc) || function == Atan2 && slot == 1,
    })))
}
