//! Factors of any degree, from a power series.
//!
//! All variables but one follow the curve `a * exp(l * t)`, with random `a` and `l`. A root in the last variable is
//! then a series in `t`, on which exactly one irreducible factor vanishes. Its coefficients are the first linear
//! relation among the series of the monomials (Kaltofen, 1985).

use std::collections::BTreeSet;

use dagopt_core::modular::{add, inverse, mul, neg, of_integer, point, pow, sub};

use super::arithmetic::leading;
use super::roots::roots;
use crate::algebra::forms::packed::{Exponents, Packed, Polynomial};

/// The most monomials among which a factor is looked for, and the highest degree in the last variable.
const MOST_MONOMIALS: usize = 160;
const MOST_DEGREE: usize = 16;
/// A factor has a root on about two curves in three.
const CURVES: u64 = 4;
/// The series have this many more terms than there are monomials, so that no relation holds by chance.
const SPARE_TERMS: usize = 2;
/// The products modulo the prime in one step of work.
const PRODUCTS_PER_STEP: usize = 12;

type Series = Vec<u64>;

fn coefficient_of_product(a: &[u64], b: &[u64], order: usize) -> u64 {
    (0..=order).fold(0, |sum, at| add(sum, mul(a[at], b[order - at])))
}

impl Packed<'_> {
    fn degree(&self, exponents: Exponents) -> u32 {
        self.variables.iter().map(|variable| variable.exponent(exponents)).sum()
    }

    /// The divisors of its monomials up to half its degree, the lowest first.
    fn small_monomials(&self, polynomial: &Polynomial) -> Option<Vec<Exponents>> {
        let half = polynomial.iter().map(|term| self.degree(term.0)).max()? / 2;
        let divides =
            |m: &Exponents| polynomial.iter().any(|term| ((term.0 | self.guards) - m) & self.guards == self.guards);
        let (mut all, mut layer) = (vec![0], BTreeSet::from([0]));
        for _ in 0..half {
            let next = layer.iter().flat_map(|m| self.variables.iter().map(move |variable| m + (1 << variable.shift)));
            layer =
                next.filter(|m| m & self.guards == 0).filter(divides).take(MOST_MONOMIALS * half as usize).collect();
            all.extend(&layer);
            if all.len() > MOST_MONOMIALS {
                return None;
            }
        }
        (half > 1).then_some(all)
    }

    /// Polynomials that probably divide this one. There are none unless `budget` steps are enough to look for them.
    pub(super) fn factors_by_series(
        &self,
        polynomial: &Polynomial,
        variable: usize,
        budget: usize,
        work: &mut usize,
    ) -> Vec<Polynomial> {
        let (main, degree) = (self.variables[variable], leading(polynomial, self.variables[variable]).0 as usize);
        let is_affordable = (2..=MOST_DEGREE).contains(&degree) && MOST_MONOMIALS * polynomial.len() < budget;
        let Some(monomials) = is_affordable.then(|| self.small_monomials(polynomial)).flatten() else {
            return Vec::new();
        };
        let length = monomials.len() + SPARE_TERMS;
        let steps = length * (length * length + 2 * polynomial.len()) / PRODUCTS_PER_STEP;
        let reciprocals: Vec<u64> = (1..=length as u64).map(inverse).collect();
        let mut factors = Vec::new();
        let curves = if CURVES as usize * steps < budget { CURVES } else { 0 };
        for curve in 0..curves {
            // The series of a term, with the last variable left out.
            let along = |exponents: Exponents, coefficient: u64| -> Series {
                let powers = self.variables.iter().map(|variable| u64::from(variable.exponent(exponents & !main.mask)));
                let (start, rate) = powers.enumerate().fold((coefficient, 0), |(start, rate), (index, exponent)| {
                    (
                        mul(start, pow(point(2 * curve + 3, index), exponent)),
                        add(rate, mul(point(2 * curve + 4, index), exponent)),
                    )
                });
                reciprocals
                    .iter()
                    .scan(start, |term, &by| Some(std::mem::replace(term, mul(mul(*term, rate), by))))
                    .collect()
            };
            let mut coefficients = vec![vec![0; length]; degree + 1];
            for &(exponents, coefficient) in polynomial {
                let sums = coefficients[main.exponent(exponents) as usize].iter_mut();
                sums.zip(along(exponents, of_integer(coefficient))).for_each(|(sum, term)| *sum = add(*sum, term));
            }
            *work += 100 * degree * degree;
            for root in roots(coefficients.iter().map(|series| series[0]).collect()) {
                *work += steps;
                let powers = powers_of_root(coefficients.clone(), root);
                let series = monomials.iter().map(|&monomial| {
                    let (others, power) = (along(monomial, 1), &powers[main.exponent(monomial) as usize]);
                    (0..length).map(|order| coefficient_of_product(&others, power, order)).collect()
                });
                let terms = first_relation(series).map(|relation| monomials.iter().copied().zip(relation));
                factors.extend(terms.and_then(|terms| self.reconstructed(terms)));
            }
            if !factors.is_empty() {
                break;
            }
        }
        factors
    }
}

/// The powers of the series that begins with `root`, and on which the polynomial with these coefficients is zero.
fn powers_of_root(mut coefficients: Vec<Series>, root: u64) -> Vec<Series> {
    let (count, length) = (coefficients.len(), coefficients[0].len());
    let derivative = |coefficients: &[Series]| -> Vec<Series> {
        (1..coefficients.len())
            .map(|power| coefficients[power].iter().map(|&c| mul(c, power as u64)).collect())
            .collect()
    };
    let slope =
        |coefficients: &[Series]| derivative(coefficients).iter().rev().fold(0, |value, c| add(mul(value, root), c[0]));
    // A repeated factor is a simple one of some derivative.
    while coefficients.len() > 2 && slope(&coefficients) == 0 {
        coefficients = derivative(&coefficients);
    }
    let scale = neg(inverse(slope(&coefficients)));
    let mut powers = vec![vec![0; length]; count];
    (0..count).for_each(|power| powers[power][0] = pow(root, power as u64));
    let raise = |powers: &mut [Series], order: usize| {
        (2..count)
            .for_each(|power| powers[power][order] = coefficient_of_product(&powers[power - 1], &powers[1], order));
    };
    for order in 1..length {
        raise(&mut powers, order);
        let terms = coefficients.iter().zip(&powers).map(|(c, power)| coefficient_of_product(c, power, order));
        powers[1][order] = mul(terms.fold(0, add), scale);
        raise(&mut powers, order);
    }
    powers
}

/// The coefficients of the first combination of the vectors that is zero. The last is 1.
fn first_relation(vectors: impl Iterator<Item = Series>) -> Option<Vec<u64>> {
    // Each reduced vector has a 1 at its pivot, and after its own entries those of the combination that made it.
    let mut basis: Vec<(usize, Vec<u64>)> = Vec::new();
    for (index, mut vector) in vectors.enumerate() {
        let length = vector.len();
        vector.extend((0..=index).map(|other| u64::from(other == index)));
        for (pivot, reduced) in &basis {
            let factor = vector[*pivot];
            vector.iter_mut().zip(reduced).for_each(|(own, &theirs)| *own = sub(*own, mul(factor, theirs)));
        }
        let Some(pivot) = vector[..length].iter().position(|&entry| entry != 0) else {
            return Some(vector.split_off(length));
        };
        let scale = inverse(vector[pivot]);
        basis.push((pivot, vector.into_iter().map(|entry| mul(entry, scale)).collect()));
    }
    None
}
