//! Partial derivatives as nodes.

use std::cell::RefCell;

use dagopt_core::slopes::{self, Arithmetic};
use dagopt_core::{Error, Head, Op, Ty, literal};

use crate::dag::{Dag, NodeId};
use crate::say;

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

/// Makes slopes as nodes of a DAG.
struct Nodes<'a>(RefCell<&'a mut Dag>);

impl Arithmetic for Nodes<'_> {
    type Value = NodeId;

    fn whole(&self, n: i64) -> NodeId {
        self.0.borrow_mut().number(Ty::REAL, n)
    }

    fn is_whole(&self, x: NodeId, n: i64) -> bool {
        self.0.borrow().integer(x) == Some(n)
    }

    fn erf_slope(&self) -> NodeId {
        self.0.borrow_mut().constant(Ty::REAL, literal::parse(Ty::REAL, ERF_SLOPE).expect("it is a number"))
    }

    fn apply(&self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        let dag = &mut self.0.borrow_mut();
        if op.takes(1) { apply(dag, op, [a]) } else { apply(dag, op, [a, b]) }
    }
}

/// The label of the edge from one operand of a node. There is none where the node is constant in it.
pub(super) fn partial(dag: &mut Dag, node: NodeId, slot: usize) -> Result<Option<Label>, Error> {
    let (op, operands) = (dag.op(node), dag.operands(node));
    let ends = [operands[0], operands[operands.len() - 1]];
    Ok(match slopes::slope(&Nodes(RefCell::new(dag)), op, slot, ends, node) {
        slopes::Slope::Zero => None,
        slopes::Slope::Plus(size) => Some(Label::Times(Slope::of(dag, size))),
        slopes::Slope::Minus(size) => Some(Label::Times(Slope::of(dag, size).negated())),
        slopes::Slope::Where(condition, holds) => Some(Label::Where(condition, holds)),
        slopes::Slope::Unknown => return Err(Error::new(say::unknown_derivative(op.symbol()))),
    })
}
