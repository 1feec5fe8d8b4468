//! Derivatives as nodes, and their sums and products.

use dagopt_core::{Head, Op, Relation, Ty};

use crate::dag::{Dag, NodeId};

/// That a node is not zero, or that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Condition {
    pub node: NodeId,
    pub holds: bool,
}

/// A derivative. Signs and factors of one cost nothing, so they are no nodes.
#[derive(Clone, Copy)]
pub(super) struct Slope {
    /// `None` for one.
    size: Option<NodeId>,
    /// What the size is yet to be divided by. That is put off, since a huge factor may still come and make up for it.
    divisor: Option<NodeId>,
    is_negative: bool,
    /// Outside of this the slope is zero, and its size means nothing. No factor of zero could say that, since another
    /// factor may be infinite there, as in `sqrt(max(x, 0))`.
    support: Option<Condition>,
    /// Whether the size is zero outside the support anyway.
    is_masked: bool,
}

pub(super) fn apply<const N: usize>(dag: &mut Dag, op: Op, mut operands: [NodeId; N]) -> NodeId {
    if op.mirrored() == Some(op) {
        operands.sort_unstable();
    }
    dag.insert(Head::new(op, Ty::REAL), &operands)
}

impl Condition {
    pub fn compare(dag: &mut Dag, relation: Relation, a: NodeId, b: NodeId) -> Condition {
        Condition { node: apply(dag, Op::Compare(relation), [a, b]), holds: true }
    }

    pub fn nonzero(dag: &mut Dag, node: NodeId) -> Condition {
        let zero = dag.number(Ty::REAL, 0);
        Condition::compare(dag, Relation::Ne, node, zero)
    }

    pub fn negated(self) -> Condition {
        Condition { holds: !self.holds, ..self }
    }

    pub fn choose(self, dag: &mut Dag, then: NodeId, otherwise: NodeId) -> NodeId {
        let [a, b] = if self.holds { [then, otherwise] } else { [otherwise, then] };
        apply(dag, Op::Select, [self.node, a, b])
    }

    /// `other` is computed only where this holds, since it may have no value elsewhere.
    pub fn and(self, other: Condition, dag: &mut Dag) -> Condition {
        if self == other {
            return self;
        }
        let failure = dag.number(Ty::REAL, i64::from(!other.holds));
        Condition { node: self.choose(dag, other.node, failure), holds: other.holds }
    }

    pub fn or(self, other: Condition, dag: &mut Dag) -> Condition {
        self.negated().and(other.negated(), dag).negated()
    }
}

impl Slope {
    pub const ONE: Slope = Slope { size: None, divisor: None, is_negative: false, support: None, is_masked: false };

    pub fn of(dag: &Dag, node: NodeId) -> Slope {
        match dag.integer(node) {
            Some(unit @ (1 | -1)) => Slope { is_negative: unit < 0, ..Slope::ONE },
            _ => Slope { size: Some(node), ..Slope::ONE },
        }
    }

    pub fn negated(self) -> Slope {
        Slope { is_negative: !self.is_negative, ..self }
    }

    pub fn over(self, divisor: NodeId) -> Slope {
        Slope { divisor: Some(divisor), is_masked: false, ..self }
    }

    /// It must have no support yet.
    pub fn within(self, support: Option<Condition>) -> Slope {
        Slope { support, ..self }
    }

    fn raw_size(self, dag: &mut Dag) -> NodeId {
        let size = self.size.unwrap_or_else(|| dag.number(Ty::REAL, 1));
        self.divisor.map_or(size, |divisor| apply(dag, Op::Div, [size, divisor]))
    }

    /// The size, or zero outside the support.
    fn magnitude(self, dag: &mut Dag) -> NodeId {
        let (size, zero) = (self.raw_size(dag), dag.number(Ty::REAL, 0));
        match self.support {
            Some(support) if !self.is_masked => support.choose(dag, size, zero),
            _ => size,
        }
    }

    pub fn node(self, dag: &mut Dag) -> NodeId {
        let size = self.magnitude(dag);
        if self.is_negative { apply(dag, Op::Neg, [size]) } else { size }
    }

    /// `onward` is the slope of what comes after this one, on the way to a result.
    pub fn times(self, onward: Slope, dag: &mut Dag) -> Slope {
        let own = if self.divisor.is_some() && onward.divisor.is_some() { Some(self.raw_size(dag)) } else { self.size };
        let size = match (own, onward.size) {
            (Some(a), Some(b)) => Some(apply(dag, Op::Mul, [a, b])),
            (a, b) => a.or(b),
        };
        let support = match (onward.support, self.support) {
            (Some(outer), Some(inner)) => Some(outer.and(inner, dag)),
            (outer, inner) => outer.or(inner),
        };
        let is_unit = |slope: Slope| slope.size.is_none() && slope.divisor.is_none() && slope.support.is_none();
        let is_masked = self.is_masked && is_unit(onward) || onward.is_masked && is_unit(self);
        let (divisor, is_negative) = (onward.divisor.or(self.divisor), self.is_negative != onward.is_negative);
        Slope { size, divisor, is_negative, support, is_masked }
    }

    pub fn plus(self, other: Slope, dag: &mut Dag) -> Slope {
        if let Some(divisor) = self.divisor.filter(|_| self.divisor == other.divisor) {
            return Slope { divisor: None, ..self }.plus(Slope { divisor: None, ..other }, dag).over(divisor);
        }
        let op = if self.is_negative == other.is_negative { Op::Add } else { Op::Sub };
        let (a, b) = (self.raw_size(dag), other.raw_size(dag));
        let sum = Slope { divisor: None, ..self };
        if self.support == other.support {
            return Slope { size: Some(apply(dag, op, [a, b])), is_masked: self.is_masked && other.is_masked, ..sum };
        }
        let supports = self.support.zip(other.support);
        if let Some((own, others)) = supports
            && own == others.negated()
        {
            let b = if op == Op::Add { b } else { apply(dag, Op::Neg, [b]) };
            return Slope { size: Some(own.choose(dag, a, b)), support: None, ..sum };
        }
        let sizes = [self.magnitude(dag), other.magnitude(dag)];
        let support = supports.map(|(own, others)| own.or(others, dag));
        Slope { size: Some(apply(dag, op, sizes)), support, is_masked: true, ..sum }
    }
}
