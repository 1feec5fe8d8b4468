//! The partial derivative of each node in each operand, and the rules for the points where the usual formula fails.

use std::cell::RefCell;

use dagopt_core::slopes::{self, Arithmetic};
use dagopt_core::{Error, Interval, Math, Op, Rational, Relation, Ty, Value, literal, scramble};
use smallvec::SmallVec;

use super::roles::{Role, roles};
use super::slope::{Condition, Slope, apply};
use crate::dag::{Dag, NodeId};
use crate::ranges::ranges;
use crate::say;

/// `2 / sqrt(pi)`, the slope of `erf` at zero.
const ERF_SLOPE: &str = "1.1283791670955125738961589031215451716881";
/// The direction that settles ties has whole components from this number to its double. They are exact in floats.
const DIRECTION_SIZE: u64 = 1 << 22;

/// From this exponent on, a power overflows about as soon as an exponential does.
const STEEP_EXPONENT: f64 = 16.0;

/// Which derivatives are being taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    Only,
    /// Its results will be differentiated again.
    First,
    Second,
}

/// The slope of a node in one of its operands.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub operand: NodeId,
    pub slope: Slope,
}

/// For each node, the edges from those of its operands that depend on a source.
pub(super) type Edges = Vec<SmallVec<[Edge; 2]>>;

/// What is known of a node's values.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// It depends on a source.
    is_active: bool,
    /// It grows exponentially with a source, and so overflows for ordinary inputs.
    may_overflow: bool,
    is_sum_of_squares: bool,
    /// Outside of this, a choice or a clamp holds it at zero. It is known only under a root.
    unclamped: Option<Condition>,
    /// Outside of this, a factor that no source changes holds it at zero. It too is known only under a root.
    unheld: Option<Condition>,
}

struct Labelling<'a> {
    dag: &'a mut Dag,
    pass: Pass,
    roles: Vec<Role>,
    traits: Vec<Traits>,
    /// Where each node lies, whatever the inputs are.
    ranges: Vec<Interval>,
    /// The derivative of each node along a fixed direction, in which no two sources grow at a simple ratio.
    tangents: Vec<Option<Slope>>,
}

/// The edges of all that the results need.
pub(super) fn edges(dag: &mut Dag, sources: &[NodeId], results: &[NodeId], pass: Pass) -> Result<Edges, Error> {
    let (count, uses) = (dag.len(), dag.count_uses(results.iter().copied()));
    let needed: Vec<NodeId> = dag.ids().filter(|node| uses[node.index()] > 0).collect();
    let has_kinks = needed.iter().any(|&node| is_kink(dag.op(node)));
    let (roles, ranges) = (roles(dag, &needed), ranges(dag, &|_| Interval::ALL));
    let mut labelling =
        Labelling { dag, pass, roles, ranges, traits: vec![Traits::default(); count], tangents: vec![None; count] };
    for (number, source) in sources.iter().enumerate() {
        labelling.traits[source.index()].is_active = true;
        if has_kinks {
            let component =
                labelling.dag.number(Ty::REAL, (DIRECTION_SIZE + scramble(number as u64) % DIRECTION_SIZE) as i64);
            labelling.tangents[source.index()] = Some(Slope::of(labelling.dag, component));
        }
    }
    let mut edges = vec![SmallVec::new(); count];
    for node in needed {
        let operands: SmallVec<[NodeId; 3]> = labelling.dag.operands(node).into();
        for (slot, &operand) in operands.iter().enumerate() {
            if labelling.traits[operand.index()].is_active {
                edges[node.index()].extend(labelling.partial(node, slot)?.map(|slope| Edge { operand, slope }));
            }
        }
        if !operands.is_empty() {
            labelling.traits[node.index()] = labelling.traits_of(node, !edges[node.index()].is_empty());
            labelling.tangents[node.index()] = tangent(labelling.dag, &edges[node.index()], &labelling.tangents);
        }
    }
    Ok(edges)
}

/// The derivative of a node along a direction, given those of the nodes before it. `None` is zero.
pub(super) fn tangent(dag: &mut Dag, edges: &[Edge], tangents: &[Option<Slope>]) -> Option<Slope> {
    let mut sum: Option<Slope> = None;
    for edge in edges {
        if let Some(inner) = tangents[edge.operand.index()] {
            let term = inner.times(edge.slope, dag);
            sum = Some(sum.map_or(term, |sum| sum.plus(term, dag)));
        }
    }
    sum
}

fn is_kink(op: Op) -> bool {
    op == Op::Math(Math::Abs) || op.extreme().is_some()
}

impl Labelling<'_> {
    fn traits_of(&mut self, node: NodeId, is_active: bool) -> Traits {
        use Math::*;
        let unclamped = if self.roles[node.index()].is_radicand { self.unclamped(node) } else { None };
        let unheld = if self.roles[node.index()].is_radicand && is_active { self.unheld(node) } else { None };
        let (dag, operands) = (&*self.dag, self.dag.operands(node));
        let of = |slot: usize| self.traits[operands[slot].index()];
        let may_overflow = match dag.op(node) {
            Op::Math(Exp | Exp2 | Expm1 | Sinh | Cosh) => true,
            Op::Pow if dag.value(operands[1]).is_none_or(|exponent| exponent.to_f64().abs() >= STEEP_EXPONENT) => true,
            Op::Math(Sin | Cos | Tanh | Atan | Atan2 | Erf | Erfc) => false,
            Op::Div => of(0).may_overflow && !of(1).may_overflow,
            _ => (0..operands.len()).any(|slot| of(slot).may_overflow),
        };
        let is_positive = |slot: usize| dag.value(operands[slot]).is_some_and(|value| value.to_f64() > 0.0);
        let is_scaled = |slot: usize| of(slot).is_sum_of_squares && is_positive(1 - slot);
        let is_sum_of_squares = match dag.op(node) {
            Op::Add => of(0).is_sum_of_squares && of(1).is_sum_of_squares,
            Op::Mul => operands[0] == operands[1] || is_scaled(0) || is_scaled(1),
            Op::Div => is_scaled(0),
            Op::Pow => dag.integer(operands[1]).is_some_and(|exponent| exponent > 0 && exponent % 2 == 0),
            _ => false,
        };
        Traits { is_active, may_overflow: may_overflow && is_active, is_sum_of_squares, unclamped, unheld }
    }

    fn unclamped(&mut self, node: NodeId) -> Option<Condition> {
        let operands: SmallVec<[NodeId; 3]> = self.dag.operands(node).into();
        let of = |slot: usize| self.traits[operands[slot].index()].unclamped;
        let zero_slot = operands.iter().rposition(|&operand| self.dag.integer(operand) == Some(0));
        match (self.dag.op(node), zero_slot) {
            (Op::Compare(_), _) => Some(Condition { node, holds: true }),
            (Op::Select, Some(slot @ 1..)) => Some(Condition { node: operands[0], holds: slot == 2 }),
            (Op::Math(function), Some(slot)) if function.extreme().is_some() => {
                let first = self.picks_first(node, function, [operands[0], operands[1]]);
                Some(if slot == 1 { first } else { first.negated() })
            }
            (Op::Mul, _) => match (of(0), of(1)) {
                (Some(a), Some(b)) => Some(a.and(b, self.dag)),
                (a, b) => a.or(b),
            },
            (Op::Pow, _) if self.dag.value(operands[1]).is_some_and(|exponent| exponent.to_f64() > 0.0) => of(0),
            (Op::Div | Op::Neg | Op::Math(Math::Sqrt | Math::Cbrt), _) => of(0),
            _ => None,
        }
    }

    fn unheld(&mut self, node: NodeId) -> Option<Condition> {
        let operands: SmallVec<[NodeId; 3]> = self.dag.operands(node).into();
        match self.dag.op(node) {
            Op::Mul => match (self.factor_unheld(operands[0]), self.factor_unheld(operands[1])) {
                (Some(a), Some(b)) => Some(a.and(b, self.dag)),
                (a, b) => a.or(b),
            },
            // Only a common factor is tested, since a test of each term would cost as much as the sum.
            Op::Add | Op::Sub => {
                let first = self.factor_unheld(operands[0]);
                if first == self.factor_unheld(operands[1]) { first } else { None }
            }
            Op::Pow if self.dag.value(operands[1]).is_none_or(|exponent| exponent.to_f64() <= 0.0) => None,
            Op::Pow | Op::Div | Op::Neg | Op::Math(Math::Sqrt | Math::Cbrt | Math::Abs) => {
                self.factor_unheld(operands[0])
            }
            _ => None,
        }
    }

    fn factor_unheld(&mut self, factor: NodeId) -> Option<Condition> {
        let traits = self.traits[factor.index()];
        if traits.is_active {
            return traits.unheld;
        }
        let may_be_zero = self.ranges[factor.index()].contains(0.0) && !self.roles[factor.index()].is_divisor;
        if may_be_zero { Some(Condition::nonzero(self.dag, factor)) } else { None }
    }

    /// Where a root is not held at zero, as `sqrt(k*x)` is by `k`. Its infinite slope would meet that zero.
    fn root_unheld(&self, node: NodeId, slot: usize) -> Option<Condition> {
        let operands = self.dag.operands(node);
        let order = if self.pass == Pass::First { 2.0 } else { 1.0 };
        let is_root = match (self.dag.op(node), slot) {
            (Op::Math(Math::Sqrt | Math::Cbrt), _) => true,
            (Op::Pow, 0) => self.dag.value(operands[1]).is_none_or(|n| 0.0 < n.to_f64() && n.to_f64() < order),
            _ => false,
        };
        // A root that the block divides by is never zero.
        if is_root && !self.roles[node.index()].is_divisor { self.traits[operands[0].index()].unheld } else { None }
    }

    /// `None` where the node is constant in that operand.
    fn partial(&mut self, node: NodeId, slot: usize) -> Result<Option<Slope>, Error> {
        let (op, operands) = (self.dag.op(node), self.dag.operands(node));
        let ends = [operands[0], operands[operands.len() - 1]];
        if op == Op::Math(Math::Abs) {
            let [zero, one, minus_one] = [0, 1, -1].map(|n| self.dag.number(Ty::REAL, n));
            let sign = self.picks_first(node, Math::Max, [ends[0], zero]).choose(self.dag, one, minus_one);
            return Ok(Some(Slope::of(self.dag, sign)));
        }
        if let (Op::Math(function), true) = (op, is_kink(op)) {
            let first = self.picks_first(node, function, ends);
            return Ok(Some(Slope::ONE.within(Some(if slot == 0 { first } else { first.negated() }))));
        }
        if (op, slot) == (Op::Pow, 1) && self.dag.integer(ends[0]) == Some(0) {
            return Ok(None);
        }
        // The curvature of `log(1 + e)` has the term `e*e/(1 + e)**2`, which is near 1 even where that square
        // overflows.
        if (op, self.pass) == (Op::Div, Pass::Second) && self.traits[ends[1].index()].may_overflow {
            let one = self.dag.number(Ty::REAL, 1);
            let reciprocal = apply(self.dag, Op::Div, [one, ends[1]]);
            let is_finite = Condition::nonzero(self.dag, reciprocal);
            let size = if slot == 0 { Slope::ONE } else { Slope::of(self.dag, node).negated() };
            return Ok(Some(size.over(ends[1]).within(Some(is_finite))));
        }
        let (size, is_negative) = match slopes::slope(&Nodes(RefCell::new(self.dag)), op, slot, ends, node) {
            slopes::Slope::Zero => return Ok(None),
            slopes::Slope::Plus(size) => (size, false),
            slopes::Slope::Minus(size) => (size, true),
            slopes::Slope::Where(node, holds) => return Ok(Some(Slope::ONE.within(Some(Condition { node, holds })))),
            slopes::Slope::Unknown => return Err(Error::new(say::unknown_derivative(op.symbol()))),
        };
        let support = self.support(node, slot, ends, size);
        // A zero on this one edge is enough. As a support, the test would be repeated in every derivative.
        let size = match self.root_unheld(node, slot) {
            Some(unheld) => {
                let zero = self.dag.number(Ty::REAL, 0);
                unheld.choose(self.dag, size, zero)
            }
            None => size,
        };
        let slope = Slope::of(self.dag, size).within(support);
        Ok(Some(if is_negative { slope.negated() } else { slope }))
    }

    /// Where a minimum or a maximum has the slope of its first operand.
    ///
    /// At a tie, that is the one which it picks a little further along the fixed direction. All kinks then agree on one
    /// smooth piece of the function, so `max(x, 0) + min(x, 0)` has the slope 1.
    fn picks_first(&mut self, node: NodeId, function: Math, [x, y]: [NodeId; 2]) -> Condition {
        let (dag, extreme) = (&mut *self.dag, function.extreme().expect("it picks an operand"));
        let (beats, matches) = (extreme.relation, extreme.relation.mirrored().negated());
        let [with_ties, without_ties] = if extreme.tested_slot == Some(0) {
            // These pass over a NaN, so only their value tells what they have picked.
            [Condition::compare(dag, Relation::Eq, node, x), Condition::compare(dag, Relation::Ne, node, y)]
        } else {
            [matches, beats].map(|relation| Condition::compare(dag, relation, x, y))
        };
        // Pieces that only touch have equal slopes there, so no direction tells which has the right curvature.
        if self.pass != Pass::Only {
            let range_of = |operand: NodeId| match dag.value(operand) {
                Some(value) => Interval::around(&[value.to_f64()]),
                None => self.ranges[operand.index()],
            };
            let [mut first, mut second] = [x, y].map(range_of);
            if beats == Relation::Lt {
                std::mem::swap(&mut first, &mut second);
            }
            if first.low >= second.high {
                return with_ties;
            }
            if second.low >= first.high {
                return without_ties;
            }
        }
        let zero = dag.number(Ty::REAL, 0);
        let tangent_of = |operand: NodeId| self.tangents.get(operand.index()).copied().flatten();
        let [dx, dy] = [x, y].map(|operand| tangent_of(operand).map_or(zero, |slope| slope.node(dag)));
        let wins_tie = Condition::compare(dag, matches, dx, dy);
        match dag.integer(wins_tie.node) {
            Some(0) => without_ties,
            Some(_) => with_ties,
            None => {
                let is_tie = Condition::compare(dag, Relation::Eq, x, y);
                Condition { node: is_tie.choose(dag, wins_tie.node, without_ties.node), holds: true }
            }
        }
    }

    /// Where the slope `size` holds, if there are points at which it is a zero that would meet an infinity, or the
    /// other way round. At those the function is flat.
    fn support(&mut self, node: NodeId, slot: usize, [x, y]: [NodeId; 2], size: NodeId) -> Option<Condition> {
        use Math::*;
        let (dag, (operand, other)) = (&mut *self.dag, if slot == 0 { (x, y) } else { (y, x) });
        let Traits { may_overflow, is_sum_of_squares, .. } = self.traits[operand.index()];
        let is_constant = dag.value(other).is_some();
        let (is_radicand, others) = (self.roles[node.index()].is_radicand, self.traits[other.index()]);
        if is_radicand && others.unclamped.is_some() && matches!((dag.op(node), slot), (Op::Mul, _) | (Op::Div, 1)) {
            return others.unclamped;
        }
        let is_square_root =
            dag.op(node) == Op::Pow && dag.value(y) == Some(&Value::Real(&Rational::from(1) / &Rational::from(2)));
        let is_negative = dag.value(y).is_some_and(|exponent| exponent.to_f64() < 0.0);
        // A length counts as flat at zero, which is right for a slope that exists there, but not for a curvature.
        let is_flat_at_zero = self.pass == Pass::Only && !self.roles[node.index()].is_divisor;
        // The slope holds where any of these is not zero.
        let tested: &[NodeId] = match (dag.op(node), slot) {
            (Op::Math(Exp | Exp2 | Expm1 | Tanh | Atan | Erf | Erfc), _) if may_overflow => &[size],
            (Op::Pow, 0) if may_overflow && is_negative => &[size],
            (Op::Div, 1) if may_overflow && is_constant => &[size],
            // A numerator that happens to be zero does not make the slope's own slope zero.
            (Op::Div, 1) if may_overflow => {
                let one = dag.number(Ty::REAL, 1);
                let reciprocal = apply(dag, Op::Div, [one, y]);
                &[size, apply(dag, Op::Div, [reciprocal, y])]
            }
            (Op::Pow, 0) if !is_constant => &[x, y],
            (Op::Pow, 1) if !is_constant => &[node],
            (Op::Pow, 0) if is_square_root && is_sum_of_squares && is_flat_at_zero => &[x],
            (Op::Math(Sqrt), _) if is_sum_of_squares && is_flat_at_zero => &[x],
            (Op::Math(Hypot), _) if !is_constant && is_flat_at_zero => &[node],
            (Op::Mul, _) if dag.op(operand) == Op::Math(Sqrt) && dag.operands(operand) == [other] => &[other],

            _ => &[],
        };
        let conditions: SmallVec<[Condition; 2]> = tested.iter().map(|&node| Condition::nonzero(dag, node)).collect();
        conditions.into_iter().reduce(|a, b| a.or(b, dag))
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
