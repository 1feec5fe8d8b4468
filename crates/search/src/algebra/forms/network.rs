//! A part as named sums of products, in a normal form.
//!
//! A sum has no content and starts with a positive term, so `a - b`, `b - a` and `2*a - 2*b` are one sum.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::Arc;

use dagopt_core::Rational;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use crate::algebra::parts::circuit::Law;

/// An atom or a sum, or the reciprocal of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Factor(pub u32);

impl Factor {
    pub fn of(symbol: usize) -> Factor {
        Factor((symbol as u32) << 1)
    }

    /// The index among the atoms, and after them the sums.
    pub fn symbol(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_reciprocal(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn reciprocal(self) -> Factor {
        Factor(self.0 ^ 1)
    }
}

/// Factors in order, with positive exponents. None stands beside its reciprocal.
#[derive(Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Monomial(pub SmallVec<[(Factor, u32); 4]>);

/// The derived one copies a factor at a time.
impl Clone for Monomial {
    fn clone(&self) -> Monomial {
        Monomial(SmallVec::from_slice(&self.0))
    }
}

impl Monomial {
    pub fn power(factor: Factor, exponent: u32) -> Monomial {
        Monomial((exponent > 0).then_some((factor, exponent)).into_iter().collect())
    }

    pub fn degree(&self) -> usize {
        self.0.iter().map(|&(_, exponent)| exponent as usize).sum()
    }

    pub fn exponent(&self, factor: Factor) -> u32 {
        self.0.iter().find(|power| power.0 == factor).map_or(0, |power| power.1)
    }

    pub fn times(&self, other: &Monomial) -> Monomial {
        let (mut left, mut right) = (self.0.as_slice(), other.0.as_slice());
        let mut product = SmallVec::with_capacity(left.len() + right.len());
        while let ([(a, m), left_rest @ ..], [(b, n), right_rest @ ..]) = (left, right) {
            match a.symbol().cmp(&b.symbol()) {
                Ordering::Less => (product.push((*a, *m)), left = left_rest),
                Ordering::Greater => (product.push((*b, *n)), right = right_rest),
                Ordering::Equal => {
                    let exponent = if a == b { m + n } else { m.abs_diff(*n) };
                    (
                        product.extend((exponent > 0).then_some((if m > n { *a } else { *b }, exponent))),
                        (left, right) = (left_rest, right_rest),
                    )
                }
            };
        }
        product.extend_from_slice(left);
        product.extend_from_slice(right);
        Monomial(product)
    }

    pub fn reciprocal(&self) -> Monomial {
        Monomial(self.0.iter().map(|&(factor, exponent)| (factor.reciprocal(), exponent)).collect())
    }

    /// `divisor` must divide it.
    pub fn over(&self, divisor: &Monomial) -> Monomial {
        let powers = self.0.iter().map(|&(factor, exponent)| (factor, exponent - divisor.exponent(factor)));
        Monomial(powers.filter(|power| power.1 > 0).collect())
    }

    pub fn shared<'a>(&'a self, other: &'a Monomial) -> impl Iterator<Item = (Factor, u32)> + 'a {
        self.0
            .iter()
            .map(|&(factor, exponent)| (factor, exponent.min(other.exponent(factor))))
            .filter(|power| power.1 > 0)
    }

    pub fn gcd(&self, other: &Monomial) -> Monomial {
        Monomial(self.shared(other).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub coefficient: Rational,
    pub monomial: Monomial,
}

impl Term {
    pub fn constant(coefficient: Rational) -> Term {
        Term { coefficient, monomial: Monomial::default() }
    }

    pub fn symbol(symbol: usize) -> Term {
        Monomial::power(Factor::of(symbol), 1).into()
    }

    pub fn times(&self, other: &Term) -> Term {
        match &self.coefficient * &other.coefficient {
            zero if zero.is_zero() => Term::constant(zero),
            coefficient => Term { coefficient, monomial: self.monomial.times(&other.monomial) },
        }
    }

    pub fn scaled(mut self, factor: &Rational) -> Term {
        self.coefficient = &self.coefficient * factor;
        self
    }

    pub fn negated_if(self, negates: bool) -> Term {
        if negates { Term { coefficient: -&self.coefficient, ..self } } else { self }
    }

    /// `divisor` must divide it.
    pub fn over(&self, divisor: &Term) -> Term {
        Term { coefficient: &self.coefficient / &divisor.coefficient, monomial: self.monomial.over(&divisor.monomial) }
    }
}

impl From<Monomial> for Term {
    fn from(monomial: Monomial) -> Term {
        Term { coefficient: Rational::ONE, monomial }
    }
}

pub(crate) type Sum = Vec<Term>;

/// Sorts the terms and collects like ones.
pub(crate) fn collect(mut sum: Sum) -> Sum {
    sum.sort_by(|a, b| a.monomial.cmp(&b.monomial));
    sum.dedup_by(|term, kept| {
        let is_like = term.monomial == kept.monomial;
        if is_like {
            kept.coefficient = &kept.coefficient + &term.coefficient;
        }
        is_like
    });
    sum.retain(|term| !term.coefficient.is_zero());
    sum
}

pub(crate) fn product(a: &[Term], b: &[Term]) -> Sum {
    collect(a.iter().flat_map(|a| b.iter().map(|b| a.times(b))).collect())
}

/// Coefficients longer than this are measured values, which a common denominator would only make longer.
const CONTENT_BITS: usize = 24;

/// Divides a collected sum by its content, and returns that.
pub(crate) fn take_content(sum: &mut [Term], law: Law) -> Term {
    let Some(first) = sum.first() else { return Term::constant(Rational::ZERO) };
    let mut content = Term { coefficient: first.coefficient.abs(), monomial: first.monomial.clone() };
    let is_short = |content: &Rational| law == Law::Ring || content.is_integer() || content.bits() <= CONTENT_BITS;
    let mut is_whole = true;
    for term in &sum[1..] {
        is_whole &= is_short(&content.coefficient);
        if is_whole && !(content.coefficient.is_one() && term.coefficient.is_integer()) {
            content.coefficient = content.coefficient.gcd(&term.coefficient);
        }
        if !content.monomial.0.is_empty() {
            content.monomial = content.monomial.gcd(&term.monomial);
        }
    }
    if !is_whole || !is_short(&content.coefficient) {
        content.coefficient = Rational::ONE;
    }
    if first.coefficient.is_negative() {
        content.coefficient = -&content.coefficient;
    }
    if !content.monomial.0.is_empty() {
        sum.iter_mut().for_each(|term| *term = term.over(&content));
        sum.sort_by(|a, b| a.monomial.cmp(&b.monomial));
        content.coefficient = &content.coefficient * &take_content(sum, law).coefficient;
    } else if !content.coefficient.is_one() {
        let factor = content.coefficient.reciprocal();
        sum.iter_mut().for_each(|term| term.coefficient = &term.coefficient * &factor);
    }
    content
}

#[derive(Clone)]
pub(crate) struct Network {
    pub law: Law,
    pub atoms: usize,
    /// No sum depends on itself. Unless a pass says otherwise, each comes after those that it uses.
    pub sums: Vec<Sum>,
    pub outputs: Vec<Term>,
    pub may_cancel: bool,
    /// The pairs of terms that must be added as they stand, before anything else is done with them.
    pub sealed: Arc<FxHashSet<Sum>>,
    /// The hash and the place of each sum that `intern` has made.
    table: HashTable<(u64, u32)>,
}

impl Network {
    pub fn new(law: Law, atoms: usize, may_cancel: bool) -> Network {
        Network {
            law,
            atoms,
            sums: Vec::new(),
            outputs: Vec::new(),
            may_cancel,
            sealed: Arc::default(),
            table: HashTable::new(),
        }
    }

    pub fn emptied(&self) -> Network {
        Network { sealed: self.sealed.clone(), ..Network::new(self.law, self.atoms, self.may_cancel) }
    }

    pub fn is_sealed(&self, sum: &Sum) -> bool {
        sum.len() == 2 && self.sealed.contains(sum)
    }

    pub fn symbols(&self) -> usize {
        self.atoms + self.sums.len()
    }

    pub fn terms(&self) -> usize {
        self.sums.iter().map(Vec::len).sum()
    }

    /// Names a sum as it stands.
    pub fn push(&mut self, sum: Sum) -> Term {
        self.sums.push(sum);
        Term::symbol(self.symbols() - 1)
    }

    /// A term with the value of `sum`. It names a new sum only if there is none of the same normal form.
    pub fn intern(&mut self, sum: Sum) -> Term {
        let mut sum = collect(sum);
        if sum.len() <= 1 {
            return sum.pop().unwrap_or(Term::constant(Rational::ZERO));
        }
        let content = take_content(&mut sum, self.law);
        let hash = FxBuildHasher.hash_one(&sum);
        let known = self.table.find(hash, |&(theirs, place)| theirs == hash && self.sums[place as usize] == sum);
        let place = known.map_or(self.sums.len(), |&(_, place)| place as usize);
        if place == self.sums.len() {
            self.table.insert_unique(hash, (hash, place as u32), |entry| entry.0);
            self.sums.push(sum);
        }
        content.times(&Term::symbol(self.atoms + place))
    }

    /// The places of the sums that the outputs need, each after those that it uses.
    pub fn order(&self) -> Vec<usize> {
        enum Visit {
            Enter(usize),
            Leave(usize),
        }
        let enter = |terms: &[Term], pending: &mut Vec<Visit>| {
            for term in terms.iter().rev() {
                let sums =
                    term.monomial.0.iter().rev().filter_map(|(factor, _)| factor.symbol().checked_sub(self.atoms));
                pending.extend(sums.map(Visit::Enter));
            }
        };
        let (mut pending, mut order, mut is_seen) = (Vec::new(), Vec::new(), vec![false; self.sums.len()]);
        enter(&self.outputs, &mut pending);
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Leave(place) => order.push(place),
                Visit::Enter(place) if !std::mem::replace(&mut is_seen[place], true) => {
                    pending.push(Visit::Leave(place));
                    enter(&self.sums[place], &mut pending);
                }
                Visit::Enter(_) => {}
            }
        }
        order
    }
}
