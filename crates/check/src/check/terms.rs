//! Symbolic values, in which equal means identical.
//!
//! A new term that is built like an old one is that one. So is a new term whose fingerprint matches an old one's,
//! if the two expand to the same quotient of polynomials. This shares no rule with the optimizer that it checks.

use dagopt_core::limits::FOLDED_BITS;
use dagopt_core::{Failure, Head, Math, Op, Relation, Ty, Value, eval, modular, scramble};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::fraction::{Fraction, Polynomial, Ring, is_constant};

pub(super) type Term = u32;

/// What a term is of which nothing more is known. A count says how many calls, or reads, came before.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Name {
    /// The moment before all side effects.
    Start,
    Variable {
        name: String,
        calls: u64,
    },
    Address(String),
    /// The contents of an array that the program has not stored to.
    Array {
        name: String,
        calls: u64,
    },
    /// Contents with one more store. Operands: the contents before, the indices, and the value.
    Stored,
    /// Operands: the contents, and the indices.
    Loaded,
    Operation {
        op: Op,
        symbol: String,
        count: u64,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Constant(Value),
    /// Something known only by its name and by what it depends on.
    Named(Name, Vec<Term>),
    Apply(Op, SmallVec<[Term; 2]>),
}

impl Shape {
    pub fn operands(&self) -> &[Term] {
        match self {
            Shape::Constant(_) => &[],
            Shape::Named(_, operands) => operands,
            Shape::Apply(_, operands) => operands,
        }
    }
}

pub(super) struct Terms {
    ty: Ty,
    pub ring: Ring,
    shapes: Vec<Shape>,
    /// Each term's value at one random point.
    fingerprints: Vec<u64>,
    by_shape: FxHashMap<Shape, Term>,
    by_fingerprint: FxHashMap<u64, Term>,
    expansions: FxHashMap<Term, Fraction>,
    /// The terms that have been divided by, and so must not be zero.
    pub divisors: Vec<Term>,
    /// The other operations that can fail.
    pub partial: Vec<Term>,
}

impl Terms {
    pub fn new(ty: Ty) -> Terms {
        let (shapes, fingerprints, by_shape, by_fingerprint, expansions, divisors, partial) = Default::default();
        Terms { ty, ring: Ring::new(ty), shapes, fingerprints, by_shape, by_fingerprint, expansions, divisors, partial }
    }

    pub fn shape(&self, term: Term) -> &Shape {
        &self.shapes[term as usize]
    }

    pub fn value(&self, term: Term) -> Option<&Value> {
        if let Shape::Constant(value) = self.shape(term) { Some(value) } else { None }
    }

    pub fn named(&mut self, name: Name, operands: Vec<Term>) -> Term {
        self.intern(Shape::Named(name, operands))
    }

    pub fn constant(&mut self, value: Value) -> Term {
        self.intern(Shape::Constant(value))
    }

    pub fn number(&mut self, n: i64) -> Term {
        self.constant(Value::of(self.ty, n))
    }

    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Term {
        let (ty, is_exact) = (self.ty, !self.ty.is_float());
        let values: Option<SmallVec<[&Value; 2]>> = operands.iter().map(|&operand| self.value(operand)).collect();
        if let Some(value) = values.and_then(|values| eval::apply(Head::new(op, ty), &values, FOLDED_BITS).ok()) {
            return self.constant(value);
        }
        let count = operands.last().and_then(|&last| self.value(last)?.to_i64());
        let shape = match (op, operands, count) {
            (Op::Neg, &[x], _) if is_exact => Shape::Apply(Op::Sub, [self.number(0), x].into()),
            (Op::Pow, &[x, _], Some(n)) if is_exact || (-1..=2).contains(&n) => return self.power(x, n),
            (Op::Shl, &[x, count], Some(_)) if ty.is_int() => {
                let one = self.number(1);
                let factor = self.apply(Op::Shl, &[one, count]);
                return self.apply(Op::Mul, &[x, factor]);
            }
            // These three hold bit for bit.
            (Op::Mul, &[x, _], Some(2)) => Shape::Apply(Op::Add, [x, x].into()),
            (Op::Mul | Op::Div, &[x, _], Some(1)) => return x,
            (Op::Mul, &[a, b], _) if self.value(a).is_some() && self.value(b).is_none() => {
                return self.apply(op, &[b, a]);
            }
            // Without NaN, all minima are one function, and so are all maxima.
            (_, &[a, b], _) if is_exact && op.extreme().is_some() => {
                let is_minimum = op.extreme().is_some_and(|extreme| extreme.relation == Relation::Lt);
                let function = if is_minimum { Math::Min } else { Math::Max };
                Shape::Apply(Op::Math(function), [a.min(b), a.max(b)].into())
            }
            _ => match (op.mirrored(), operands) {
                (Some(mirrored), &[a, b]) if b < a => Shape::Apply(mirrored, [b, a].into()),
                _ => Shape::Apply(op, operands.into()),
            },
        };
        let term = self.intern(shape);
        match Head::new(op, ty).failure() {
            Failure::Never => {}
            Failure::ZeroDivisor => self.divisors.push(operands[1]),
            Failure::Domain | Failure::Unknown => self.partial.push(term),
        }
        term
    }

    /// A term that is zero exactly where `condition` is, or with `true` exactly where it is not. Conditions that are
    /// the same or opposite as written get the same one.
    pub fn test(&mut self, mut condition: Term) -> (Term, bool) {
        let mut is_negated = false;
        while let Shape::Apply(Op::Compare(relation), operands) = self.shape(condition) {
            let (relation, a, b) = (*relation, operands[0], operands[1]);
            let is_zero = |term| self.value(term).is_some_and(Value::is_zero);
            condition = match relation {
                Relation::Eq | Relation::Ne if is_zero(a) || is_zero(b) => {
                    is_negated ^= relation == Relation::Eq;
                    if is_zero(a) { b } else { a }
                }
                // With a NaN, both of two opposite orders are false.
                Relation::Le | Relation::Ge if self.ty.is_float() => break,
                Relation::Le | Relation::Ge | Relation::Ne => {
                    return (self.apply(Op::Compare(relation.negated()), &[a, b]), !is_negated);
                }
                _ => break,
            };
        }
        (condition, is_negated)
    }

    fn power(&mut self, x: Term, exponent: i64) -> Term {
        let (one, size) = (self.number(1), exponent.unsigned_abs());
        let mut product = one;
        for bit in (0..u64::BITS - size.leading_zeros()).rev() {
            product = self.apply(Op::Mul, &[product, product]);
            if size >> bit & 1 == 1 {
                product = self.apply(Op::Mul, &[product, x]);
            }
        }
        if exponent < 0 { self.apply(Op::Div, &[one, product]) } else { product }
    }

    /// The operator and operands of a shape that expands.
    fn arithmetic(&self, shape: &Shape) -> Option<(Op, [Term; 2])> {
        let Shape::Apply(op, operands) = shape else { return None };
        let expands =
            matches!(op, Op::Add | Op::Sub | Op::Mul) && !self.ty.is_float() || *op == Op::Div && self.ty == Ty::REAL;
        expands.then(|| (*op, [operands[0], operands[1]]))
    }

    fn fingerprint(&self, shape: &Shape) -> u64 {
        let print = |term: Term| self.fingerprints[term as usize];
        let fresh = scramble(self.shapes.len() as u64 + 1);
        match (shape, self.arithmetic(shape).map(|(op, operands)| (op, operands.map(print)))) {
            (Shape::Constant(Value::Real(x)), _) => modular::of(x),
            (Shape::Constant(Value::Int(n)), _) => *n as u64,
            (_, Some((op, [a, b]))) if self.ty == Ty::REAL => match op {
                Op::Add => modular::add(a, b),
                Op::Sub => modular::sub(a, b),
                Op::Mul => modular::mul(a, b),
                _ => modular::mul(a, modular::inverse(b)),
            },
            (_, Some((op, [a, b]))) => self.ty.wrap(match op {
                Op::Add => a.wrapping_add(b),
                Op::Sub => a.wrapping_sub(b),
                _ => a.wrapping_mul(b),
            } as i64) as u64,
            // Products of even numbers would soon all be zero.
            _ if self.ty.is_int() => self.ty.wrap(fresh as i64 | 1) as u64,
            _ => fresh % modular::PRIME,
        }
    }

    fn intern(&mut self, shape: Shape) -> Term {
        if let Some(&known) = self.by_shape.get(&shape) {
            return known;
        }
        let (new, fingerprint) = (self.shapes.len() as Term, self.fingerprint(&shape));
        self.shapes.push(shape.clone());
        self.fingerprints.push(fingerprint);
        let alike = *self.by_fingerprint.entry(fingerprint).or_insert(new);
        let term = if alike != new && self.are_equal(alike, new) == Some(true) { alike } else { new };
        if let Shape::Constant(_) = shape {
            self.shapes[term as usize] = shape.clone();
        }
        self.by_shape.insert(shape, term);
        term
    }

    fn are_equal(&mut self, a: Term, b: Term) -> Option<bool> {
        let (a, b) = (self.expand(a)?, self.expand(b)?);
        Some(self.ring.sum(a, -1, b)?.numerator.is_empty())
    }

    fn expand(&mut self, term: Term) -> Option<Fraction> {
        // How often each term that has no expansion yet is needed. One that is needed once is not kept, so that
        // a long sum grows in place.
        let (mut needs, mut pending) = (FxHashMap::<Term, u32>::default(), vec![term]);
        while let Some(next) = pending.pop() {
            self.ring.spend(1)?;
            if !self.expansions.contains_key(&next) && *needs.entry(next).and_modify(|n| *n += 1).or_insert(1) == 1 {
                pending.extend(self.arithmetic(self.shape(next)).into_iter().flat_map(|(_, operands)| operands));
            }
        }
        let mut order: Vec<Term> = needs.keys().copied().collect();
        order.sort_unstable();
        for next in order {
            let expansion = match self.arithmetic(self.shape(next)) {
                Some((op, operands)) => {
                    let [a, b] = operands.map(|operand| self.take(operand, needs.get(&operand) == Some(&1)));
                    match (op, a?, b?) {
                        (Op::Add, a, b) if a.numerator.len() < b.numerator.len() => self.ring.sum(b, 1, a)?,
                        (Op::Add | Op::Sub, a, b) => self.ring.sum(a, if op == Op::Add { 1 } else { -1 }, b)?,
                        (Op::Mul, a, b) => self.ring.times(&a, &b)?,
                        (_, a, b) => self.ring.reciprocal(&b).and_then(|inverse| self.ring.times(&a, &inverse))?,
                    }
                }
                None => self.value(next).map_or_else(|| self.ring.unknown(next), |value| self.ring.constant(value)),
            };
            self.expansions.insert(next, expansion);
        }
        self.take(term, false)
    }

    fn take(&mut self, term: Term, is_last_use: bool) -> Option<Fraction> {
        if is_last_use {
            return self.expansions.remove(&term);
        }
        self.ring.spend(self.expansions.get(&term)?.numerator.len() / 4)?;
        self.expansions.get(&term).cloned()
    }

    /// The terms that are zero exactly if one of `terms` is, where all have values.
    fn factors(&self, mut terms: Vec<Term>, is_known: impl Fn(Term) -> bool) -> (FxHashSet<Term>, Vec<Term>) {
        let (mut met, mut smallest) = (FxHashSet::default(), Vec::new());
        while let Some(term) = terms.pop() {
            match self.arithmetic(self.shape(term)) {
                _ if is_known(term) || !met.insert(term) => {}
                // Integers that are not zero can have a product that is.
                Some((Op::Mul, operands)) if self.ty == Ty::REAL => terms.extend(operands),
                Some((Op::Div, [dividend, _])) => terms.push(dividend),
                _ if self.value(term).is_some_and(|value| !value.is_zero()) => {}
                _ => smallest.push(term),
            }
        }
        (met, smallest)
    }

    /// Whether none of `needed` is zero where none of `given` is.
    pub fn are_nonzero(&mut self, needed: Vec<Term>, given: Vec<Term>) -> Option<bool> {
        let (known, given) = self.factors(given, |_| false);
        let (_, doubtful) = self.factors(needed, |term| known.contains(&term));
        if doubtful.is_empty() || self.ty != Ty::REAL {
            return Some(doubtful.is_empty());
        }
        let mut numerators = |terms: Vec<Term>| -> Option<Vec<Polynomial>> {
            terms.into_iter().map(|term| Some(self.expand(term)?.numerator)).collect()
        };
        let (given, doubtful) = (numerators(given)?, numerators(doubtful)?);
        for mut rest in doubtful {
            for factor in given.iter().filter(|factor| !is_constant(factor)) {
                while let Some(quotient) = self.ring.quotient(&rest, factor).filter(|quotient| !quotient.is_empty()) {
                    rest = quotient;
                }
                self.ring.spend(1)?;
            }
            let is_factor = is_constant(&rest) || given.iter().any(|whole| self.ring.quotient(whole, &rest).is_some());
            if rest.is_empty() || !is_factor {
                return Some(false);
            }
        }
        Some(true)
    }
}
