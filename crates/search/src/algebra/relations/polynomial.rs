//! A value as a polynomial in the atoms of one relation, and its reduction by that relation.
//!
//! All else stays inside the coefficients, unopened. So `(x*c + y*s)**2 + (y*c - x*s)**2` is found to be `x*x + y*y`
//! however long `x` and `y` are.

use std::collections::BTreeMap;

use dagopt_core::{Rational, modular};

use super::values::Values;
use super::{Extent, Relation};
use crate::algebra::parts::circuit::{Kind, Wire};

/// The exponents of a relation's two atoms, which are negative in a quotient.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Powers {
    pub sine: i8,
    pub cosine: i8,
}

impl Powers {
    pub const NONE: Powers = Powers { sine: 0, cosine: 0 };
    const SINE_SQUARED: Powers = Powers { sine: 2, cosine: 0 };
    const COSINE_SQUARED: Powers = Powers { sine: 0, cosine: 2 };

    fn times(self, other: Powers) -> Powers {
        Powers { sine: self.sine + other.sine, cosine: self.cosine + other.cosine }
    }

    fn over(self, other: Powers) -> Powers {
        Powers { sine: self.sine - other.sine, cosine: self.cosine - other.cosine }
    }

    /// One square of the cosine has become one of the sine.
    fn turned(self) -> Powers {
        self.times(Powers::SINE_SQUARED).over(Powers::COSINE_SQUARED)
    }

    pub fn degree(self) -> i8 {
        self.sine.abs() + self.cosine.abs()
    }
}

/// A sum of multiples of wires, which have no signs.
type Coefficient = BTreeMap<Wire, Rational>;

#[derive(Clone, Default)]
pub(super) struct Polynomial(BTreeMap<Powers, Coefficient>);

/// One of the three terms of `weight * sine**2 + cosine**2 - 1`.
#[derive(Clone, Copy)]
struct Side {
    powers: Powers,
    sign: i64,
}

fn residue(coefficient: &Coefficient, values: &Values) -> u64 {
    let terms = coefficient.iter().map(|(&wire, factor)| modular::mul(modular::of(factor), values.residue(wire)));
    terms.fold(0, modular::add)
}

fn sum(coefficient: &Coefficient, values: &mut Values) -> Wire {
    let mut total = values.constant(&Rational::ZERO);
    for (&wire, factor) in coefficient {
        let factor = values.constant(factor);
        let term = values.make(Kind::Mul, factor, wire);
        total = values.make(Kind::Add, total, term);
    }
    total
}

impl Polynomial {
    pub fn term(powers: Powers, wire: Wire, values: &Values) -> Polynomial {
        let mut term = Polynomial::default();
        term.add_wire(powers, wire, &Rational::ONE, values);
        term
    }

    pub fn terms(&self) -> usize {
        self.0.values().map(BTreeMap::len).sum()
    }

    pub fn monomials(&self) -> impl ExactSizeIterator<Item = Powers> {
        self.0.keys().copied()
    }

    pub fn factors(&self) -> impl Iterator<Item = &Rational> {
        self.0.values().flat_map(BTreeMap::values)
    }

    /// Whether it is a constant times powers of the atoms.
    pub fn is_bare(&self, values: &Values) -> bool {
        self.terms() == 1 && self.0.values().all(|coefficient| coefficient.contains_key(&values.one))
    }

    /// Its residue, if the atoms have gone from it.
    pub fn residue_without_atoms(&self, values: &Values) -> Option<u64> {
        let is_free = self.monomials().all(|powers| powers == Powers::NONE);
        is_free.then(|| self.residue_at(Powers::NONE, values))
    }

    fn residue_at(&self, powers: Powers, values: &Values) -> u64 {
        self.0.get(&powers).map_or(0, |coefficient| residue(coefficient, values))
    }

    fn add_wire(&mut self, powers: Powers, wire: Wire, factor: &Rational, values: &Values) {
        match values.as_constant(wire) {
            Some(constant) => self.add_term(powers, values.one, &(&constant * factor)),
            None if wire.is_negated() => self.add_term(powers, wire.plain(), &-factor),
            None => self.add_term(powers, wire, factor),
        }
    }

    fn add_term(&mut self, powers: Powers, wire: Wire, factor: &Rational) {
        let coefficient = self.0.entry(powers).or_default();
        let total = coefficient.entry(wire).or_insert(Rational::ZERO);
        *total = &*total + factor;
        if total.is_zero() {
            coefficient.remove(&wire);
        }
        if coefficient.is_empty() {
            self.0.remove(&powers);
        }
    }

    fn add_coefficient(&mut self, powers: Powers, coefficient: &Coefficient, sign: i64) {
        for (&wire, factor) in coefficient {
            self.add_term(powers, wire, &(factor * &sign.into()));
        }
    }

    pub fn add(&mut self, other: &Polynomial, sign: i64) {
        for (&powers, coefficient) in &other.0 {
            self.add_coefficient(powers, coefficient, sign);
        }
    }

    pub fn negate(&mut self) {
        for factor in self.0.values_mut().flat_map(BTreeMap::values_mut) {
            *factor = -&*factor;
        }
    }

    /// Makes each coefficient one wire, so that no later product multiplies it out.
    pub fn close(&mut self, values: &mut Values) {
        for (powers, coefficient) in std::mem::take(&mut self.0) {
            if coefficient.len() == 1 {
                self.0.insert(powers, coefficient);
            } else {
                let wire = sum(&coefficient, values);
                self.add_wire(powers, wire, &Rational::ONE, values);
            }
        }
    }

    /// The product or the quotient, as `kind` says. A divisor must have one term.
    pub fn times(&self, kind: Kind, other: &Polynomial, values: &mut Values) -> Polynomial {
        let mut product = Polynomial::default();
        for (powers, wire, factor) in self.each_term() {
            for (their_powers, their_wire, their_factor) in other.each_term() {
                let wire = values.make(kind, wire, their_wire);
                if kind == Kind::Div {
                    product.add_wire(powers.over(their_powers), wire, &(factor / their_factor), values);
                } else {
                    product.add_wire(powers.times(their_powers), wire, &(factor * their_factor), values);
                }
            }
        }
        product
    }

    fn each_term(&self) -> impl Iterator<Item = (Powers, Wire, &Rational)> {
        self.0.iter().flat_map(|(&powers, terms)| terms.iter().map(move |(&wire, factor)| (powers, wire, factor)))
    }

    /// The gates that compute it.
    pub fn build(&self, relation: &Relation, values: &mut Values) -> Wire {
        let mut total = values.constant(&Rational::ZERO);
        for (powers, coefficient) in &self.0 {
            let mut term = sum(coefficient, values);
            for (atom, exponent) in [(relation.sine, powers.sine), (relation.cosine, powers.cosine)] {
                let power = (0..exponent.abs()).fold(values.one, |power, _| values.make(Kind::Mul, power, atom));
                term = values.make(if exponent < 0 { Kind::Div } else { Kind::Mul }, term, power);
            }
            total = values.make(Kind::Add, total, term);
        }
        total
    }

    /// Applies the relation until no rule does, and returns whether any did. `square` is its right side.
    pub fn reduce(&mut self, relation: &Relation, square: Wire, extent: Extent, values: &mut Values) -> bool {
        let mut has_changed = false;
        loop {
            let monomials: Vec<Powers> = self.monomials().collect();
            let has_applied = monomials.into_iter().any(|powers| {
                if self.residue_at(powers, values) == 0 {
                    self.0.remove(&powers).is_some()
                } else if relation.weight == 0 {
                    self.replace_square_of_root(powers, square, values)
                } else if extent == Extent::Sines {
                    self.replace_square_of_cosine(powers, relation)
                } else {
                    self.divide(powers, relation, values) || self.merge_terms(powers, relation)
                }
            });
            if !has_applied {
                return has_changed;
            }
            has_changed = true;
        }
    }

    /// `r**2` ==> `s`, and `1/r**2` ==> `1/s`
    fn replace_square_of_root(&mut self, powers: Powers, square: Wire, values: &mut Values) -> bool {
        let (kind, rest) = match powers.cosine {
            2.. => (Kind::Mul, powers.over(Powers::COSINE_SQUARED)),
            ..=-2 => (Kind::Div, powers.times(Powers::COSINE_SQUARED)),
            _ => return false,
        };
        for (wire, factor) in self.0.remove(&powers).unwrap_or_default() {
            let wire = values.make(kind, wire, square);
            self.add_wire(rest, wire, &factor, values);
        }
        true
    }

    /// `c**2` ==> `1 - s**2`, which has no right digit near a right angle.
    fn replace_square_of_cosine(&mut self, powers: Powers, relation: &Relation) -> bool {
        if powers.cosine < 2 {
            return false;
        }
        let coefficient = self.0.remove(&powers).unwrap_or_default();
        self.add_coefficient(powers.over(Powers::COSINE_SQUARED), &coefficient, 1);
        self.add_coefficient(powers.turned(), &coefficient, -relation.weight);
        true
    }

    /// `p*c**2 + p*s**2` ==> `p`, and `p*c**4 + (p + q)*c**2*s**2 + q*s**4` ==> `p*c**2 + q*s**2`. The coefficients
    /// need only have these values, in any form, and those of the quotient are among them.
    fn divide(&mut self, first: Powers, relation: &Relation, values: &Values) -> bool {
        let (second, third) = (first.turned(), first.turned().turned());
        let weighted = |powers| modular::negated_if(self.residue_at(powers, values), relation.weight < 0);
        let (middle, lowered) = (self.residue_at(second, values), first.over(Powers::COSINE_SQUARED));
        let has_third = middle != weighted(first);
        if has_third && middle != modular::add(weighted(first), weighted(third)) {
            return false;
        }
        let [own, next] = [first, second].map(|powers| self.0.remove(&powers).unwrap_or_default());
        if has_third {
            let last = self.0.remove(&third).unwrap_or_default();
            self.add_coefficient(lowered.turned(), &last, relation.weight);
        }
        if !has_third && next.len() < own.len() {
            self.add_coefficient(lowered, &next, relation.weight);
        } else {
            self.add_coefficient(lowered, &own, 1);
        }
        true
    }

    /// Two terms of the relation make way for the third: `m - m*s**2` ==> `m*c**2`, and `3*m*s**2 + 2*m*c**2` ==>
    /// `m*s**2 + 2*m`. The sum of the sizes of the terms never grows, and so neither does the bound on its error.
    fn merge_terms(&mut self, powers: Powers, relation: &Relation) -> bool {
        let sine = Side { powers: Powers::SINE_SQUARED, sign: relation.weight };
        let cosine = Side { powers: Powers::COSINE_SQUARED, sign: 1 };
        let one = Side { powers: Powers::NONE, sign: -1 };
        let pairs = [[sine, cosine], [sine, one], [cosine, one]];
        // The last two bring in the other atom.
        for [first, second] in pairs.into_iter().take(if relation.are_both_at_hand { 3 } else { 1 }) {
            let base = powers.over(first.powers);
            let (Some(own), Some(other)) = (self.0.get(&powers), self.0.get(&base.times(second.powers))) else {
                continue;
            };
            let mut common = Coefficient::new();
            for (wire, x, y) in own.iter().filter_map(|(wire, x)| Some((*wire, x, other.get(wire)?))) {
                let (x, y) = (x * &first.sign.into(), y * &second.sign.into());
                if x == y || second.powers != Powers::NONE && x.is_negative() == y.is_negative() {
                    common.insert(wire, std::cmp::min_by_key(x, y, Rational::abs));
                }
            }
            if !common.is_empty() {
                for side in [sine, cosine, one] {
                    self.add_coefficient(base.times(side.powers), &common, -side.sign);
                }
                return true;
            }
        }
        false
    }
}
