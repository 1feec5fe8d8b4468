//! Identities of one call: it undoes another, or its argument is related to those of other calls.

use dagopt_core::Math::*;
use dagopt_core::{Math, Op, Ty, modular};

use super::{Calls, call, is_real, make};
use crate::dag::{NodeId, Rebuilder};

/// `exp(k*a)` becomes a power of `exp(a)` up to this `k`. The power has about `2k` roundings.
const STABLE_MULTIPLE: i64 = 4;
const EXACT_MULTIPLE: i64 = 16;
/// The base may be a power in its turn. Under stable algebra, the exponents together go up to this.
const STABLE_CHAIN: i64 = 16;

/// The first function undoes the second.
#[rustfmt::skip]
const INVERSES: [(Math, Math); 14] = [
    (Log, Exp), (Exp, Log), (Log2, Exp2), (Exp2, Log2), (Log1p, Expm1), (Expm1, Log1p), (Sin, Asin), (Cos, Acos),
    (Tan, Atan), (Sinh, Asinh), (Asinh, Sinh), (Cosh, Acosh), (Tanh, Atanh), (Atanh, Tanh),
];
const ODD: [Math; 11] = [Sin, Tan, Asin, Atan, Sinh, Tanh, Asinh, Atanh, Erf, Cbrt, Sign];
const EVEN: [Math; 3] = [Cos, Cosh, Abs];

impl Calls<'_> {
    pub(super) fn simplify_call(&mut self, out: &mut Rebuilder, function: Math, argument: NodeId) -> Option<NodeId> {
        // Where the inner value is read elsewhere, its rounding may be meant to cancel, as in `(u - 1) / log(u)`.
        let inner = if self.is_exact || self.is_private(argument) { call(self.dag, argument) } else { None };
        if let Some((_, undone)) = inner.filter(|inner| INVERSES.contains(&(function, inner.0))) {
            return Some(out.copy(undone));
        }
        if let (Sqrt, Op::Mul, &[a, b]) = (function, self.dag.op(argument), self.dag.operands(argument))
            && a == b
            && is_real(self.dag, argument)
            && self.has(Abs)
        {
            let a = out.copy(a);
            return Some(make(&mut out.new.dag, Op::Math(Abs), &[a]));
        }
        let known = out.new.dag.len();
        let plain = [out.copy(argument)];
        let new = self
            .related(out, function, argument)
            .unwrap_or_else(|| self.share(out, function, self.residue(argument), plain[0]));
        let is_plain =
            new.index() >= known && out.new.dag.op(new) == Op::Math(function) && out.new.dag.operands(new) == plain;
        (!is_plain).then_some(new)
    }

    /// A call with the new node `argument`, whose residue is `residue`, from the calls made so far if that is possible.
    fn share(&mut self, out: &mut Rebuilder, function: Math, residue: u64, argument: NodeId) -> NodeId {
        let dag = &mut out.new.dag;
        let opposite = self.made.get(&(function, modular::neg(residue))).copied();
        let new = match (self.made.get(&(function, residue)), opposite) {
            (Some(&same), _) => same,
            (_, Some(opposite)) if EVEN.contains(&function) => opposite,
            (_, Some(opposite)) if ODD.contains(&function) => make(dag, Op::Neg, &[opposite]),
            (_, Some(opposite)) if self.is_exact && matches!(function, Exp | Exp2) => {
                let one = dag.number(Ty::REAL, 1);
                make(dag, Op::Div, &[one, opposite])
            }
            _ => make(dag, Op::Math(function), &[argument]),
        };
        *self.made.entry((function, residue)).or_insert(new)
    }

    /// The call from others that the block makes in any case, earlier or later.
    fn related(&mut self, out: &mut Rebuilder, function: Math, argument: NodeId) -> Option<NodeId> {
        if self.made.contains_key(&(function, self.residue(argument))) {
            return None;
        }
        let new = self.as_power(out, function, argument).or_else(|| self.by_operands(out, function, argument))?;
        self.made.insert((function, self.residue(argument)), new);
        Some(new)
    }

    /// An argument as the largest multiple of another at which the block calls the function.
    fn as_multiple(&self, function: Math, residue: u64) -> Option<(i64, u64)> {
        let most = if self.is_exact { EXACT_MULTIPLE } else { STABLE_MULTIPLE };
        let mut divided = (2..=most).rev().map(|k| (k, modular::mul(residue, modular::inverse(k as u64))));
        divided.find(|&(_, base)| self.written.contains(&(function, base)))
    }

    /// `exp(3*a)` ==> `exp(a)**3`
    fn as_power(&mut self, out: &mut Rebuilder, function: Math, argument: NodeId) -> Option<NodeId> {
        let residue = Some(self.residue(argument)).filter(|&residue| residue != 0 && matches!(function, Exp | Exp2))?;
        let (k, base) = self.as_multiple(function, residue)?;
        let (mut exponent, mut below) = (k, base);
        while !self.is_exact
            && let Some((factor, next)) = self.as_multiple(function, below)
        {
            (exponent, below) = (exponent * factor, next);
            if exponent > STABLE_CHAIN {
                return None;
            }
        }
        let (multiple, k) = (out.copy(argument), out.new.dag.number(Ty::REAL, k));
        let argument = make(&mut out.new.dag, Op::Div, &[multiple, k]);
        let base = self.share(out, function, base, argument);
        Some(make(&mut out.new.dag, Op::Pow, &[base, k]))
    }

    /// `exp(a + b)`, `log(a * b)` and `sin(a + b)` from the same functions of `a` and `b`.
    fn by_operands(&mut self, out: &mut Rebuilder, function: Math, argument: NodeId) -> Option<NodeId> {
        let (op, &[a, b]) = (self.dag.op(argument), self.dag.operands(argument)) else { return None };
        let is_doubled_sine = a == b && matches!(function, Sin | Sinh);
        let functions: &[Math] = match (function, op) {
            _ if !is_real(self.dag, argument) || !(self.is_exact && self.is_unguarded || is_doubled_sine) => {
                return None;
            }
            (Exp | Exp2, Op::Add | Op::Sub) | (Log | Log2 | Log10, Op::Mul | Op::Div) => &[function],
            (Sin | Cos, Op::Add | Op::Sub) if self.is_time => &[Sin, Cos],
            (Sinh | Cosh, Op::Add | Op::Sub) if self.is_time => &[Sinh, Cosh],
            _ => return None,
        };
        let wanted = || functions.iter().flat_map(|&function| [(function, a), (function, b)]);
        if !wanted().all(|(function, x)| self.written.contains(&(function, self.residue(x)))) {
            return None;
        }
        let mut made = |(function, x): (Math, NodeId)| {
            let argument = out.copy(x);
            self.share(out, function, self.residue(x), argument)
        };
        let (calls, dag): (Vec<NodeId>, _) = (wanted().map(&mut made).collect(), &mut out.new.dag);
        let &[sin_a, sin_b, cos_a, cos_b] = &calls[..] else {
            let ops = [(Op::Add, Op::Mul), (Op::Sub, Op::Div), (Op::Mul, Op::Add), (Op::Div, Op::Sub)];
            return Some(make(dag, ops.iter().find(|ops| ops.0 == op)?.1, &calls));
        };
        let pairs =
            if function == functions[0] { [[sin_a, cos_b], [cos_a, sin_b]] } else { [[cos_a, cos_b], [sin_a, sin_b]] };
        let products = pairs.map(|pair| make(dag, Op::Mul, &pair));
        Some(make(dag, if (op == Op::Add) != (function == Cos) { Op::Add } else { Op::Sub }, &products))
    }
}
