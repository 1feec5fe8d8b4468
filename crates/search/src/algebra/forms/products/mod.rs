//! Recovers products that were multiplied out, and sums of such products.
//!
//! The factors of a polynomial, and of its leading coefficient in each variable, make a pool of forms. What does not
//! factor is peeled: a leading coefficient times forms from the pool is subtracted, if that leaves far fewer terms.

mod arithmetic;
mod roots;
mod series;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use arithmetic::{difference, leading};

use crate::algebra::forms::network::{Network, Term};
use crate::algebra::forms::packed::{Packed, Polynomial, Unpacker, Variable};
use crate::algebra::search::Meter;

/// The deepest that factors and remainders nest, which bounds the recursion.
const MOST_DEPTH: usize = 24;
/// A longer factor is unlikely to occur again, and stays out of the pool.
const LONGEST_FORM: usize = 12;
/// How many forms of the pool are tried as divisors of each polynomial.
const TRIED_DIVISORS: usize = 256;
/// How many forms, and how many products of them, are tried for one variable.
const PEELED_FORMS: usize = 8;
const PEELED_PRODUCTS: usize = 120;
/// The search for factors of any degree may take one in this many of the steps that are left.
const SERIES_SHARE: usize = 4;

struct Recovery<'a> {
    packed: &'a Packed<'a>,
    /// The factors of each primitive polynomial that has been looked at.
    factors: FxHashMap<Polynomial, Rc<[Polynomial]>>,
    /// The short factors, and how often each was met.
    pool: Vec<(Polynomial, usize)>,
    peels: bool,
    has_found: bool,
    work: usize,
    budget: usize,
    meter: &'a Meter<'a>,
}

/// The network with its products restored, if there are any, and the work that it took.
pub(crate) fn recover_products(
    network: &Network,
    peels: bool,
    budget: usize,
    meter: &Meter,
) -> (Option<Network>, usize) {
    let Some(packed) = &Packed::new(network, true) else { return (None, 0) };
    let mut recovery = Recovery {
        packed,
        factors: FxHashMap::default(),
        pool: Vec::new(),
        peels,
        has_found: false,
        work: 0,
        budget: budget / 2,
        meter,
    };
    let mut by_length: Vec<Polynomial> = packed.roots.iter().map(|root| root.polynomial.clone()).collect();
    by_length.sort_by_key(Vec::len);
    for mut polynomial in by_length {
        packed.take_content(&mut polynomial, true);
        recovery.factor(&polynomial, 0);
    }
    recovery.budget = budget;
    let mut new = packed.rewrite(|out, root| recovery.express(packed.roots[root].polynomial.clone(), 0, out));
    new.iter_mut().for_each(|new| new.may_cancel = true);
    (if recovery.has_found { new } else { None }, recovery.work)
}

impl Recovery<'_> {
    fn goes_on(&self) -> bool {
        self.work <= self.budget && self.meter.goes_on()
    }

    fn is_linear(&self, polynomial: &Polynomial) -> bool {
        let units = self.packed.guards << 1 | 1;
        polynomial.iter().all(|term| term.0.count_ones() <= 1 && term.0 & !units == 0)
    }

    /// For each variable that occurs: its index, its degree, and its leading coefficient; the shortest first.
    fn leads(&mut self, polynomial: &Polynomial) -> Vec<(usize, u32, Polynomial)> {
        let support = polynomial.iter().fold(0, |support, term| support | term.0);
        let present = self.packed.variables.iter().enumerate().filter(|(_, variable)| variable.mask & support != 0);
        let mut leads: Vec<_> = present
            .map(|(index, &variable)| (index, leading(polynomial, variable)))
            .map(|(index, (degree, lead))| (index, degree, lead))
            .collect();
        self.work += leads.len() * (4 + polynomial.len() / 4);
        leads.sort_by_key(|(_, _, lead)| lead.len());
        leads
    }

    /// The factors of a primitive polynomial, as far as they are found and worth having.
    fn factor(&mut self, polynomial: &Polynomial, depth: usize) -> Rc<[Polynomial]> {
        let factors = self.factors.get(polynomial).cloned().unwrap_or_else(|| {
            let is_hopeless =
                polynomial.len() <= 2 || self.is_linear(polynomial) || depth > MOST_DEPTH || !self.goes_on();
            let factors = (!is_hopeless)
                .then(|| self.split(polynomial, depth))
                .flatten()
                .unwrap_or_else(|| [polynomial.clone()].into());
            self.factors.insert(polynomial.clone(), factors.clone());
            factors
        });
        if let [form] = &*factors
            && (2..=LONGEST_FORM).contains(&form.len())
        {
            self.work += self.pool.len() / 8;
            match self.pool.iter_mut().find(|known| known.0 == *form) {
                Some(known) => known.1 += 1,
                None => self.pool.push((form.clone(), 1)),
            }
        }
        factors
    }

    fn split(&mut self, polynomial: &Polynomial, depth: usize) -> Option<Rc<[Polynomial]>> {
        let mut candidates = Vec::new();
        let leads = self.leads(polynomial);
        let steepest = leads.iter().max_by_key(|lead| lead.1)?.0;
        for (.., mut lead) in leads.into_iter().take(if depth == 0 { usize::MAX } else { 2 }) {
            if lead.len() > 1 && self.goes_on() {
                self.packed.take_content(&mut lead, true);
                candidates.extend(self.factor(&lead, depth + 1).iter().cloned());
            }
        }
        candidates.extend(self.packed.linear_factors(polynomial, steepest, &mut self.work));
        let (packed, pool) = (self.packed, self.pool.iter().take(TRIED_DIVISORS).map(|known| &known.0));
        let divide = |divisor: &Polynomial, work: &mut usize| {
            *work += 1;
            let quotient = (divisor.len() < polynomial.len()).then(|| packed.quotient(polynomial, divisor, work))??;
            (divisor.len() + quotient.len() <= polynomial.len() + 1).then(|| (divisor.clone(), quotient))
        };
        let found = candidates.iter().chain(pool).find_map(|divisor| divide(divisor, &mut self.work));
        let (divisor, quotient) = found.or_else(|| {
            let budget = self.budget.saturating_sub(self.work) / SERIES_SHARE;
            let factors = packed.factors_by_series(polynomial, steepest, budget, &mut self.work);
            factors.iter().find_map(|divisor| divide(divisor, &mut self.work))
        })?;
        let factors = [divisor, quotient].map(|factor| self.factor(&factor, depth + 1));
        Some(factors.iter().flat_map(|factors| factors.iter().cloned()).collect())
    }

    fn express(&mut self, mut polynomial: Polynomial, depth: usize, out: &mut Unpacker) -> Option<Term> {
        let (exponents, scale) = self.packed.take_content(&mut polynomial, true);
        let mut product = out.term(exponents, scale.into())?;
        let factors = self.factor(&polynomial, 0);
        self.has_found |= factors.len() > 1;
        for factor in factors.iter() {
            let sum = match (self.peels && depth < MOST_DEPTH).then(|| self.peel(factor)).flatten() {
                Some((pieces, rest)) => {
                    self.has_found = true;
                    let pieces = pieces.into_iter().map(|piece| self.express(piece, depth + 1, out));
                    let peeled = pieces.reduce(|a, b| Some(a?.times(&b?)))??;
                    if rest.is_empty() { vec![peeled] } else { vec![peeled, self.express(rest, depth + 1, out)?] }
                }
                None => factor.iter().map(|term| out.term(term.0, term.1.into())).collect::<Option<_>>()?,
            };
            product = product.times(&out.network.intern(sum));
        }
        Some(product)
    }

    /// The factors of the product whose removal shortens the polynomial most, and what is left.
    fn peel(&mut self, polynomial: &Polynomial) -> Option<(Vec<Polynomial>, Polynomial)> {
        if polynomial.len() < 4 || self.is_linear(polynomial) || !self.goes_on() {
            return None;
        }
        let (mut best, mut shortest) = (None, polynomial.len() - 1);
        for (variable, degree, lead) in self.leads(polynomial) {
            let forms = self.forms_with(self.packed.variables[variable], polynomial);
            // A product so far, with the coefficient that it still lacks; the forms in it; the degree to go.
            let mut pending = vec![(vec![(0, 1)], lead, Vec::<usize>::new(), degree)];
            let mut tried = 0;
            while let Some((product, lead, chosen, degree)) = pending.pop()
                && tried < PEELED_PRODUCTS
                && self.goes_on()
            {
                if degree == 0 {
                    (tried, self.work) = (tried + 1, self.work + product.len() * lead.len() + polynomial.len());
                    let rest = self.packed.product(&product, &lead).and_then(|peeled| difference(polynomial, &peeled));
                    if let Some(rest) = rest.filter(|rest| {
                        rest.len() + lead.len() < polynomial.len() - 1 && rest.len() + lead.len() / 4 < shortest
                    }) {
                        shortest = rest.len() + lead.len() / 4;
                        best = Some((chosen.iter().map(|&form| forms[form].0.clone()).chain([lead]).collect(), rest));
                    }
                    continue;
                }
                for (index, (form, step, unit)) in
                    forms.iter().enumerate().skip(chosen.last().copied().unwrap_or(0)).rev()
                {
                    self.work += 2 + product.len() * form.len();
                    if *step <= degree && lead.iter().all(|term| term.1 % unit == 0) {
                        let lead = lead.iter().map(|term| (term.0, term.1 / unit)).collect();
                        pending.extend(
                            self.packed
                                .product(&product, form)
                                .map(|product| (product, lead, [&chosen[..], &[index]].concat(), degree - step)),
                        );
                    }
                }
            }
        }
        best
    }

    /// The commonest forms whose leading coefficient in `variable` is a number, with their degrees and those numbers.
    fn forms_with(&mut self, variable: Variable, within: &Polynomial) -> Vec<(Polynomial, u32, i64)> {
        let fields =
            self.packed.variables.iter().filter(|variable| within.iter().any(|term| term.0 & variable.mask != 0));
        let support = fields.fold(0, |support, variable| support | variable.mask);
        self.work += self.pool.len();
        self.pool.sort_by_key(|known| std::cmp::Reverse(known.1));
        let usable = self
            .pool
            .iter()
            .filter(|known| known.0.len() < within.len() && known.0.iter().all(|term| term.0 & !support == 0));
        let forms = usable.filter_map(|(form, _)| match leading(form, variable) {
            (degree @ 1.., lead) if lead.len() == 1 && lead[0].0 == 0 => Some((form.clone(), degree, lead[0].1)),
            _ => None,
        });
        forms.take(PEELED_FORMS).chain([(vec![(1 << variable.shift, 1)], 1, 1)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::recover_products;
    use crate::algebra::construct::assemble::assemble;
    use crate::algebra::forms::flatten::flatten;
    use crate::algebra::testing::Sample;
    use dagopt_core::Arith;

    fn cost_of_products(text: &str, peels: bool) -> Option<usize> {
        let sample = Sample::new(text, Arith::Real);
        let flat = flatten(&sample.part().written, true, &[]).unwrap();
        let (network, _) = recover_products(&flat, peels, 1_000_000, &Default::default());
        Some(sample.cost_of(assemble(&network?)))
    }

    #[test]
    fn factors_are_found() {
        assert_eq!(cost_of_products("y = a*c + a*d + b*c + b*d", false), Some(3));
        assert_eq!(cost_of_products("y = a**3 + 3*a**2*b + 3*a*b**2 + b**3", false), Some(3));
        assert_eq!(cost_of_products("y = x*x - 5*x + 6", false), Some(3));
    }

    #[test]
    fn factors_need_be_neither_linear_nor_leading_coefficients() {
        let text = "y = a**4 + a**3*b + 3*a*a*b*b + a*b**3 + 2*b**4 - a*b*c*c - b*b*c*c - c**4";
        // It is (a*a + b*b - c*c) * (a*a + a*b + 2*b*b + c*c).
        assert_eq!(cost_of_products(text, false), Some(11));
    }

    #[test]
    fn what_has_no_factors_is_left() {
        assert_eq!(cost_of_products("y = a*a + a*b + b*b", false), None);
    }

    #[test]
    fn a_product_is_peeled_from_a_remainder() {
        let text = "y = a*c + a*d + a*e + b*c + b*d + b*e + f";
        assert_eq!((cost_of_products(text, false), cost_of_products(text, true)), (None, Some(5)));
    }
}
