//! Exact arithmetic on packed polynomials. Each operation gives `None` where a number or an exponent overflows.

use std::collections::BTreeMap;

use dagopt_core::{Rational, modular};

use super::roots::roots;
use crate::algebra::forms::packed::{Exponents, Packed, Polynomial, Variable};

/// The highest degree in which linear factors are looked for.
const MOST_DEGREE: usize = 24;
/// A longer coefficient in a factor is more likely an accident of the prime.
const COEFFICIENT_BITS: usize = 24;

fn collect(mut terms: Polynomial) -> Option<Polynomial> {
    terms.sort_by_key(|term| term.0);
    let like = terms.chunk_by(|a, b| a.0 == b.0);
    let sums = like.map(|like| {
        Some((
            like[0].0,
            like.iter().try_fold(0i64, |sum, term| sum.checked_add(term.1)).filter(|&sum| sum != i64::MIN)?,
        ))
    });
    sums.filter(|term| term.is_none_or(|term| term.1 != 0)).collect()
}

pub(super) fn difference(a: &[(Exponents, i64)], b: &[(Exponents, i64)]) -> Option<Polynomial> {
    collect(a.iter().copied().chain(b.iter().map(|term| (term.0, -term.1))).collect())
}

/// The highest power of a variable, and what it multiplies.
pub(super) fn leading(polynomial: &Polynomial, variable: Variable) -> (u32, Polynomial) {
    let top = polynomial.iter().map(|term| term.0 & variable.mask).max().unwrap_or(0);
    let terms = polynomial.iter().filter(|term| term.0 & variable.mask == top);
    (variable.exponent(top), terms.map(|term| (term.0 - top, term.1)).collect())
}

impl Packed<'_> {
    fn times_term(&self, a: (Exponents, i64), b: (Exponents, i64)) -> Option<(Exponents, i64)> {
        Some((Some(a.0 + b.0).filter(|sum| sum & self.guards == 0)?, a.1.checked_mul(b.1)?))
    }

    fn over_term(&self, a: (Exponents, i64), b: (Exponents, i64)) -> Option<(Exponents, i64)> {
        let divides = ((a.0 | self.guards) - b.0) & self.guards == self.guards && a.1.checked_rem(b.1)? == 0;
        divides.then(|| (a.0 - b.0, a.1 / b.1))
    }

    pub(super) fn product(&self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        collect(b.iter().flat_map(|&b| a.iter().map(move |&a| self.times_term(a, b))).collect::<Option<_>>()?)
    }

    /// `None` unless it divides evenly, into no more terms than the dividend has.
    pub(super) fn quotient(&self, dividend: &Polynomial, divisor: &Polynomial, work: &mut usize) -> Option<Polynomial> {
        let (&lead, rest) = divisor.split_last()?;
        self.over_term(dividend[0], divisor[0])?;
        let (mut quotient, mut taken) = (Vec::new(), BTreeMap::<Exponents, i64>::new());
        let mut terms = dividend.iter().copied().rev().peekable();
        while let Some(top) = terms.peek().map(|term| term.0).max(taken.last_key_value().map(|entry| *entry.0)) {
            let coefficient = terms
                .next_if(|term| term.0 == top)
                .map_or(0, |term| term.1)
                .checked_sub(taken.remove(&top).unwrap_or(0))?;
            if coefficient == 0 {
                continue;
            }
            if quotient.len() >= dividend.len() {
                return None;
            }
            let factor = self.over_term((top, coefficient), lead)?;
            *work += 4 * divisor.len();
            for &term in rest {
                let (exponents, coefficient) = self.times_term(factor, term)?;
                let sum = taken.entry(exponents).or_default();
                *sum = sum.checked_add(coefficient)?;
            }
            quotient.push(factor);
        }
        quotient.reverse();
        Some(quotient)
    }

    /// The primitive polynomial whose coefficients are in the ratios of these residues, if those are short.
    pub(super) fn reconstructed(&self, terms: impl Iterator<Item = (Exponents, u64)>) -> Option<Polynomial> {
        let short = |residue| modular::reconstruct(residue).filter(|small| small.bits() <= COEFFICIENT_BITS);
        let terms: Vec<_> = terms.map(|term| Some((term.0, short(term.1)?))).collect::<Option<_>>()?;
        let scale = terms.iter().fold(Rational::ONE, |scale, term| scale.gcd(&term.1));
        let whole = terms.iter().map(|term| Some((term.0, (&term.1 / &scale).to_i64()?)));
        let mut form = collect(whole.collect::<Option<_>>()?).filter(|form| form.len() > 1)?;
        self.take_content(&mut form, false);
        Some(form)
    }

    /// Linear forms with `variable` that probably divide the polynomial.
    ///
    /// Along a random line each such factor gives a root, and the gradient there gives its coefficients.
    pub(super) fn linear_factors(&self, polynomial: &Polynomial, variable: usize, work: &mut usize) -> Vec<Polynomial> {
        let (main, degree) = (self.variables[variable], leading(polynomial, self.variables[variable]).0 as usize);
        if !(2..=MOST_DEGREE).contains(&degree) {
            return Vec::new();
        }
        *work += 100 * degree * degree + polynomial.len() * self.variables.len() / 2;
        // The polynomial on the line, and for each other variable y, y times the derivative by y.
        let (mut line, mut slopes) = (vec![0; degree + 1], vec![vec![0; degree + 1]; self.variables.len()]);
        for &(exponents, coefficient) in polynomial {
            let powers = self
                .variables
                .iter()
                .map(|variable| u64::from(variable.exponent(exponents & !main.mask)))
                .enumerate()
                .filter(|power| power.1 > 0);
            let times_power =
                |value, (index, exponent)| modular::mul(value, modular::pow(modular::point(2, index), exponent));
            let (value, at) =
                (powers.clone().fold(modular::of_integer(coefficient), times_power), main.exponent(exponents) as usize);
            line[at] = modular::add(line[at], value);
            powers.for_each(|(index, exponent)| {
                slopes[index][at] = modular::add(slopes[index][at], modular::mul(value, exponent))
            });
        }
        let form = |root: u64| {
            let order = (1..=degree).find(|&order| derivative(&line, order, root) != 0)?;
            let (unit, mut constant) = (modular::inverse(derivative(&line, order, root)), modular::neg(root));
            let mut terms = vec![(1 << main.shift, 1)];
            for (index, slope) in slopes.iter().enumerate() {
                let share = modular::mul(derivative(slope, order - 1, root), unit);
                if share != 0 {
                    constant = modular::sub(constant, share);
                    let coefficient = modular::mul(share, modular::inverse(modular::point(2, index)));
                    terms.push((1 << self.variables[index].shift, coefficient));
                }
            }
            self.reconstructed(terms.into_iter().chain([(0, constant)]))
        };
        roots(line.clone()).into_iter().filter_map(form).collect()
    }
}

/// The value at `x` of a derivative of a polynomial in one variable.
fn derivative(coefficients: &[u64], order: usize, x: u64) -> u64 {
    coefficients.iter().enumerate().skip(order).rev().fold(0, |value, (power, &coefficient)| {
        let falling = (0..order).fold(coefficient, |product, step| modular::mul(product, (power - step) as u64));
        modular::add(modular::mul(value, x), falling)
    })
}
