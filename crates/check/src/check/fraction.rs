//! Exact polynomials and their quotients. Every operation gives `None` once the budget is spent.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use dagopt_core::limits::FOLDED_BITS;
use dagopt_core::{Head, Op, Ty, Value, eval};
use smallvec::SmallVec;

/// How many products and sums of terms a proof may take.
const BUDGET: usize = 4_000_000;

/// Unknowns with their exponents, the highest unknown first, so that comparing gives the lexicographic order.
type Monomial = SmallVec<[(u32, u32); 6]>;
/// No coefficient is zero.
pub(super) type Polynomial = BTreeMap<Monomial, Value>;

#[derive(Clone)]
pub(super) struct Fraction {
    pub numerator: Polynomial,
    /// The exponent of each of [`Ring::factors`].
    denominator: BTreeMap<usize, u32>,
}

/// The rationals, or the integers modulo a power of two.
pub(super) struct Ring {
    ty: Ty,
    budget: usize,
    /// What has been divided by, each with a leading coefficient of one.
    factors: Vec<Polynomial>,
}

/// The monomial whose exponents are `join` of those in `a` and in `b`, for each unknown of `b`.
fn joined(a: &Monomial, b: &Monomial, join: fn(u32, u32) -> Option<u32>) -> Option<Monomial> {
    let mut out = a.clone();
    for &(unknown, exponent) in b {
        match out.binary_search_by(|known| unknown.cmp(&known.0)) {
            Ok(place) => out[place].1 = join(out[place].1, exponent)?,
            Err(place) => out.insert(place, (unknown, join(0, exponent)?)),
        }
    }
    out.retain(|&mut (_, exponent)| exponent > 0);
    Some(out)
}

pub(super) fn is_constant(polynomial: &Polynomial) -> bool {
    polynomial.keys().all(|monomial| monomial.is_empty())
}

impl Ring {
    pub fn new(ty: Ty) -> Ring {
        Ring { ty, budget: BUDGET, factors: Vec::new() }
    }

    /// The share of its budget that it has used.
    pub fn spent_share(&self) -> f64 {
        (BUDGET - self.budget) as f64 / BUDGET as f64
    }

    pub fn spend(&mut self, work: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(work);
        (self.budget > 0).then_some(())
    }

    fn apply(&self, op: Op, a: &Value, b: &Value) -> Option<Value> {
        eval::apply(Head::new(op, self.ty), &[a, b], FOLDED_BITS).ok()
    }

    pub fn constant(&self, value: &Value) -> Fraction {
        let term = (!value.is_zero()).then(|| (Monomial::new(), value.clone()));
        Fraction { numerator: term.into_iter().collect(), denominator: BTreeMap::new() }
    }

    fn single(&self, unknown: u32) -> Polynomial {
        [(Monomial::from_slice(&[(unknown, 1)]), Value::of(self.ty, 1))].into()
    }

    pub fn unknown(&self, unknown: u32) -> Fraction {
        Fraction { numerator: self.single(unknown), denominator: BTreeMap::new() }
    }

    /// `sum += coefficient * monomial * polynomial`.
    fn accumulate(
        &mut self,
        sum: &mut Polynomial,
        coefficient: &Value,
        monomial: &Monomial,
        polynomial: &Polynomial,
    ) -> Option<()> {
        for (their_monomial, their_coefficient) in polynomial {
            let product = self.apply(Op::Mul, coefficient, their_coefficient)?;
            let words = if let Value::Real(x) = &product { x.bits() / 64 } else { 0 };
            self.spend(1 + 4 * words + (monomial.len() + their_monomial.len()) / 12)?;
            match sum.entry(joined(monomial, their_monomial, u32::checked_add)?) {
                Entry::Vacant(_) if product.is_zero() => {}
                Entry::Vacant(entry) => _ = entry.insert(product),
                Entry::Occupied(mut entry) => match self.apply(Op::Add, entry.get(), &product)? {
                    total if total.is_zero() => _ = entry.remove(),
                    total => _ = entry.insert(total),
                },
            }
        }
        Some(())
    }

    fn product(&mut self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        let mut product = Polynomial::new();
        a.iter().try_for_each(|(monomial, coefficient)| self.accumulate(&mut product, coefficient, monomial, b))?;
        Some(product)
    }

    /// `a / b`, if nothing remains.
    pub fn quotient(&mut self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        self.spend(a.len())?;
        let ((leader, scale), mut rest, mut quotient) = (b.last_key_value()?, a.clone(), Polynomial::new());
        while let Some((monomial, coefficient)) = rest.last_key_value() {
            let monomial = joined(monomial, leader, u32::checked_sub)?;
            let coefficient = self.apply(Op::Div, coefficient, scale)?;
            self.accumulate(&mut rest, &coefficient.negated(self.ty), &monomial, b)?;
            quotient.insert(monomial, coefficient);
        }
        Some(quotient)
    }

    /// The numerator that `x` has over a multiple of its denominator.
    fn widened(&mut self, x: Fraction, denominator: &BTreeMap<usize, u32>) -> Option<Polynomial> {
        let mut numerator = x.numerator;
        for (&factor, &exponent) in denominator {
            for _ in x.denominator.get(&factor).copied().unwrap_or(0)..exponent {
                self.spend(1)?;
                numerator = self.product(&self.factors[factor].clone(), &numerator)?;
            }
        }
        Some(numerator)
    }

    /// `a + sign * b`.
    pub fn sum(&mut self, a: Fraction, sign: i64, b: Fraction) -> Option<Fraction> {
        let mut denominator = a.denominator.clone();
        for (&factor, &exponent) in &b.denominator {
            denominator.entry(factor).and_modify(|known| *known = exponent.max(*known)).or_insert(exponent);
        }
        self.spend(denominator.len())?;
        let (mut numerator, addend) = (self.widened(a, &denominator)?, self.widened(b, &denominator)?);
        self.accumulate(&mut numerator, &Value::of(self.ty, sign), &Monomial::new(), &addend)?;
        Some(Fraction { numerator, denominator })
    }

    pub fn times(&mut self, a: &Fraction, b: &Fraction) -> Option<Fraction> {
        let mut denominator = a.denominator.clone();
        for (&factor, &exponent) in &b.denominator {
            let total = denominator.entry(factor).or_default();
            *total = total.checked_add(exponent)?;
        }
        self.spend(denominator.len())?;
        Some(Fraction { numerator: self.product(&a.numerator, &b.numerator)?, denominator })
    }

    pub fn reciprocal(&mut self, x: &Fraction) -> Option<Fraction> {
        let (leader, scale) = x.numerator.last_key_value()?;
        let inverse = self.constant(&self.apply(Op::Div, &Value::of(self.ty, 1), scale)?);
        let factors = match x.numerator.len() {
            1 => leader.iter().map(|&(unknown, exponent)| (self.single(unknown), exponent)).collect(),
            _ => vec![(self.product(&inverse.numerator, &x.numerator)?, 1)],
        };
        let mut denominator = BTreeMap::new();
        for (factor, exponent) in factors {
            self.spend(self.factors.len() / 8)?;
            let known = self.factors.iter().position(|known| *known == factor);
            denominator.insert(known.unwrap_or(self.factors.len()), exponent);
            self.factors.extend(known.is_none().then_some(factor));
        }
        Some(Fraction { numerator: self.widened(inverse, &x.denominator)?, denominator })
    }
}
