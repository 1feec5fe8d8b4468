//! Identities between the factors of a product, and between the terms of a sum.
//!
//! Sums and products keep their brackets. Only some of their leaves are replaced, by a new call or by 0 or 1.

use dagopt_core::Math::*;
use dagopt_core::{Math, Op, Ty, modular};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Calls, call, is_real, make};
use crate::dag::{Dag, NodeId, Rebuilder};

/// A product of more nodes than this is not looked into.
const MOST_NODES: usize = 48;
/// With more factors that are no constants, a partial product could leave the range of a double.
const MOST_STABLE_FACTORS: usize = 3;

pub(super) fn is_product(dag: &Dag, node: NodeId) -> bool {
    is_real(dag, node) && matches!(dag.op(node), Op::Mul | Op::Div | Op::Neg)
}

pub(super) fn is_sum(dag: &Dag, node: NodeId) -> bool {
    is_real(dag, node) && matches!(dag.op(node), Op::Add | Op::Sub)
}

#[derive(Clone, Copy)]
struct Factor {
    node: NodeId,
    is_divisor: bool,
    /// Whether only this product reads it.
    is_private: bool,
    /// The new node that takes its place.
    substitute: Option<NodeId>,
}

/// The leaves of a product, from left to right.
#[derive(Clone)]
struct Product {
    node: NodeId,
    factors: SmallVec<[Factor; 6]>,
    is_negated: bool,
}

/// A term of a sum: the operation that reads it and in which place, and its factors.
type Term = ((NodeId, usize), Product);

/// The place of a factor, its function and its argument.
type Call = (usize, (Math, NodeId));

/// What two terms must have in common to become one: the kind of their calls, the arguments, and the other factors.
type Key = (Math, Math, u64, u64, u64);

impl Calls<'_> {
    fn is_opened(&self, node: NodeId) -> bool {
        self.holds_call[node.index()] && is_product(self.dag, node)
    }

    fn product(&self, node: NodeId) -> Option<Product> {
        let mut product = Product { node, factors: SmallVec::new(), is_negated: false };
        let mut pending = SmallVec::<[Factor; 8]>::new();
        pending.push(Factor { node, is_divisor: false, is_private: true, substitute: None });
        for _ in 0..MOST_NODES {
            let Some(factor) = pending.pop() else { return Some(product) };
            if !self.is_opened(factor.node) {
                product.factors.push(factor);
                continue;
            }
            let op = self.dag.op(factor.node);
            product.is_negated ^= op == Op::Neg;
            pending.extend(self.dag.operands(factor.node).iter().enumerate().rev().map(|(slot, &node)| Factor {
                node,
                is_divisor: factor.is_divisor != (op == Op::Div && slot == 1),
                is_private: factor.is_private && self.is_private(node),
                substitute: None,
            }));
        }
        None
    }

    fn build(&self, out: &mut Rebuilder, node: NodeId, factors: &mut std::slice::Iter<Factor>) -> NodeId {
        if !self.is_opened(node) {
            return factors.next().and_then(|factor| factor.substitute).unwrap_or_else(|| out.copy(node));
        }
        let operands: SmallVec<[NodeId; 2]> =
            self.dag.operands(node).iter().map(|&x| self.build(out, x, factors)).collect();
        make(&mut out.new.dag, self.dag.op(node), &operands)
    }

    /// The factors stand for `substitute` together.
    fn substitute(&self, out: &mut Rebuilder, product: &mut Product, places: [usize; 2], substitute: NodeId) {
        product.factors[places[1]].substitute = Some(out.new.dag.number(Ty::REAL, 1));
        product.factors[places[0]].substitute = Some(substitute);
    }

    pub(super) fn simplify_product(&self, out: &mut Rebuilder, node: NodeId) -> Option<NodeId> {
        let mut product = self.product(node)?;
        let count = product.factors.len();

        let variables = product.factors.iter().filter(|factor| self.dag.value(factor.node).is_none()).count();
        if !self.is_exact && variables > MOST_STABLE_FACTORS {
            return None;
        }
        for places in (0..count).flat_map(|first| (0..count).map(move |second| [first, second])) {
            let [a, b] = places.map(|place| product.factors[place]);
            let is_free = places[0] != places[1] && a.substitute.or(b.substitute).is_none();
            if let Some(joined) = is_free.then(|| self.join(out, a, b)).flatten() {
                self.substitute(out, &mut product, places, joined);
            }
        }
        product.factors.iter().find_map(|factor| factor.substitute)?;
        Some(self.build(out, node, &mut product.factors.iter()))
    }

    /// What stands in the place of `a` for both factors.
    fn join(&self, out: &mut Rebuilder, a: Factor, b: Factor) -> Option<NodeId> {
        let (is_product, are_private) = (a.is_divisor == b.is_divisor, a.is_private && b.is_private);
        let (second, y) = call(self.dag, b.node)?;
        // a / sqrt(a) ==> sqrt(a)
        if second == Sqrt && y == a.node && !is_product && b.is_divisor {
            return Some(out.copy(b.node));
        }
        let (first, x) = call(self.dag, a.node)?;
        let (function, op) = match (first, second, is_product) {
            (Sqrt, Sqrt, true) if x == y => return Some(out.copy(x)),
            (Abs, Abs, true) if x == y => {
                let x = out.copy(x);
                return Some(make(&mut out.new.dag, Op::Mul, &[x, x]));
            }
            _ if !are_private => return None,
            (Sin, Cos, false) if x == y && self.has(Tan) => (Tan, None),
            (Sinh, Cosh, false) if x == y && self.has(Tanh) => (Tanh, None),
            (Tan, Cos, true) if x == y && self.has(Sin) => (Sin, None),
            _ if !self.is_exact || first != second => return None,
            (Exp | Exp2, ..) => (first, Some(if is_product { Op::Add } else { Op::Sub })),
            (Sqrt | Cbrt | Abs, _, true) => (first, Some(Op::Mul)),
            _ => return None,
        };
        let ([x, y], dag) = ([x, y].map(|argument| out.copy(argument)), &mut out.new.dag);
        let argument = op.map_or(x, |op| make(dag, op, &[x, y]));
        Some(make(dag, Op::Math(function), &[argument]))
    }

    /// The operations of a sum, in order, and those of its terms that hold calls.
    fn terms(&self, sum: NodeId) -> (Vec<NodeId>, Vec<Term>) {
        let (mut operations, mut terms, mut pending) = (Vec::new(), Vec::new(), vec![(sum, false)]);
        while let Some((node, is_negated)) = pending.pop() {
            operations.push(node);
            for (slot, &operand) in self.dag.operands(node).iter().enumerate() {
                let is_negated = is_negated != (slot == 1 && self.dag.op(node) == Op::Sub);
                if self.is_inner_sum[operand.index()] {
                    pending.push((operand, is_negated));
                } else if let Some(product) = self.holds_call[operand.index()].then(|| self.product(operand)).flatten()
                {
                    terms.push(((node, slot), Product { is_negated: product.is_negated != is_negated, ..product }));
                }
            }
        }
        operations.sort_unstable();
        (operations, terms)
    }

    /// The residue of a term without two of its factors.
    fn rest(&self, product: &Product, places: [usize; 2]) -> u64 {
        let others = product.factors.iter().enumerate().filter(|(place, _)| !places.contains(place));
        let residue = |factor: &Factor| match self.residue(factor.node) {
            divisor if factor.is_divisor => modular::point(divisor, 0),
            residue => residue,
        };
        modular::negated_if(others.fold(1, |rest, (_, factor)| modular::mul(rest, residue(factor))), product.is_negated)
    }

    /// Each way to see a term as a multiple of a logarithm, or of a product of two sines or cosines.
    fn keys(&self, product: &Product) -> Vec<(Key, [usize; 2])> {
        let factors = product.factors.iter().enumerate().filter(|(_, factor)| !factor.is_divisor);
        let calls = || factors.clone().filter_map(|(place, factor)| Some((place, call(self.dag, factor.node)?)));
        let key = |((i, (f, x)), (j, (g, y))): (Call, Call)| {
            let arguments = match (f, g) {
                (Log | Log2 | Log10, _) if i == j && self.is_exact && product.factors[i].is_private => (0, 0),
                (Sin | Cos, Sin | Cos) | (Sinh | Cosh, Sinh | Cosh) if i != j && (self.is_exact || x == y) => {
                    (self.residue(x), self.residue(y))
                }
                _ => return None,
            };
            Some(((f, g, arguments.0, arguments.1, self.rest(product, [i, j])), [i, j]))
        };
        calls().flat_map(|first| calls().map(move |second| (first, second))).filter_map(key).collect()
    }

    /// `r*sin(a)*cos(b) + r*cos(a)*sin(b)` ==> `r*sin(a + b)`, and `r*log(a) + r*log(b)` ==> `r*log(a*b)`. With `a`
    /// for `b`, the formula for `cos(a - b)` is `cos(a)**2 + sin(a)**2 = 1`.
    pub(super) fn simplify_sum(&self, out: &mut Rebuilder, sum: NodeId) -> Option<NodeId> {
        let (operations, terms) = self.terms(sum);
        let keys: Vec<_> = terms.iter().map(|term| self.keys(&term.1)).collect();
        let mut holders = FxHashMap::<Key, Vec<(usize, usize)>>::default();
        for (term, (key, places)) in
            keys.iter().enumerate().flat_map(|(term, keys)| keys.iter().map(move |key| (term, key)))
        {
            holders.entry(*key).or_default().push((term, places[0]));
        }
        let mut new = FxHashMap::<(NodeId, usize), NodeId>::default();
        for (own, &((f, g, x, y, rest), places)) in
            keys.iter().enumerate().flat_map(|(own, keys)| keys.iter().map(move |key| (own, key)))
        {
            let (function, [p, q]) = match (f, g) {
                _ if new.contains_key(&terms[own].0) => continue,
                (Sin, Cos) => (Sin, [Cos, Sin]),
                (Cos, Cos) => (Cos, [Sin, Sin]),
                (Sinh, Cosh) => (Sinh, [Cosh, Sinh]),
                (Cosh, Cosh) => (Cosh, [Sinh, Sinh]),
                (Log | Log2 | Log10, _) => (f, [f, f]),
                _ => continue,
            };
            let partner = [false, true].into_iter().find_map(|is_subtracted| {
                let holders = holders.get_mut(&(p, q, x, y, modular::negated_if(rest, is_subtracted)))?;
                let mut unused = std::iter::from_fn(|| holders.pop());
                Some((unused.find(|&(other, _)| other != own && !new.contains_key(&terms[other].0))?, is_subtracted))
            });
            let Some(((other, place), is_subtracted)) = partner else { continue };
            let mut product = terms[own].1.clone();
            let (second, op) = match places[0] == places[1] {
                true => (terms[other].1.factors[place], if is_subtracted { Op::Div } else { Op::Mul }),
                false => {
                    (product.factors[places[1]], if is_subtracted != (function == Cos) { Op::Sub } else { Op::Add })
                }
            };
            let arguments =
                [product.factors[places[0]], second].map(|factor| out.copy(self.dag.operands(factor.node)[0]));
            let argument = make(&mut out.new.dag, op, &arguments);
            let joined = make(&mut out.new.dag, Op::Math(function), &[argument]);
            self.substitute(out, &mut product, places, joined);
            new.insert(terms[own].0, self.build(out, product.node, &mut product.factors.iter()));
            new.insert(terms[other].0, out.new.dag.number(Ty::REAL, 0));
        }
        if new.is_empty() {
            return None;
        }
        let mut sums = FxHashMap::default();
        for node in operations {
            let operands = [0, 1].map(|slot| {
                let old = self.dag.operands(node)[slot];
                new.get(&(node, slot)).or(sums.get(&old)).copied().unwrap_or_else(|| out.copy(old))
            });
            sums.insert(node, make(&mut out.new.dag, self.dag.op(node), &operands));
        }
        sums.get(&sum).copied()
    }
}
