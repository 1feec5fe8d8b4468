//! Finds the polynomials that are combinations of others, by elimination modulo a prime.

use dagopt_core::modular;
use rustc_hash::FxHashMap;

use crate::algebra::forms::packed::Exponents;

/// Entries in the order of their keys, none of them zero.
type Sparse<K> = Vec<(K, u64)>;

/// A combination of the polynomials that were given, whose last term has the coefficient one.
struct Row {
    terms: Sparse<Exponents>,
    recipe: Sparse<u32>,
}

#[derive(Default)]
pub(super) struct Span {
    rows: FxHashMap<Exponents, Row>,
    scratch: Sparse<Exponents>,
    pub work: usize,
}

/// `into` becomes `a + factor * b`.
fn add_multiple<K: Ord + Copy>(into: &mut Sparse<K>, mut a: &[(K, u64)], factor: u64, b: &[(K, u64)]) {
    into.clear();
    for &(key, value) in b {
        let mut value = modular::mul(factor, value);
        while let [first, rest @ ..] = a
            && first.0 <= key
        {
            if first.0 == key {
                value = modular::add(value, first.1)
            } else {
                into.push(*first)
            }
            a = rest;
        }
        if value != 0 {
            into.push((key, value));
        }
    }
    into.extend_from_slice(a);
}

impl Span {
    /// How the polynomial is made of earlier ones, by their labels. If it is not, it joins them.
    /// Labels must rise. A polynomial that needs more than `most_steps` is left out.
    pub fn express(
        &mut self,
        label: u32,
        polynomial: impl Iterator<Item = (Exponents, i64)>,
        most_steps: usize,
    ) -> Option<Sparse<u32>> {
        let mut terms: Sparse<Exponents> =
            polynomial.map(|(exponents, n)| (exponents, modular::of_integer(n))).collect();
        let (mut recipe, mut spare) = (Vec::new(), Vec::new());
        for _ in 0..most_steps {
            let Some(&(lead, coefficient)) = terms.last() else {
                return Some(recipe.into_iter().map(|(label, factor)| (label, modular::neg(factor))).collect());
            };
            self.work += terms.len();
            let Some(row) = self.rows.get(&lead) else {
                recipe.push((label, 1));
                if coefficient != 1 {
                    let factor = modular::inverse(coefficient);
                    let values =
                        terms.iter_mut().map(|term| &mut term.1).chain(recipe.iter_mut().map(|entry| &mut entry.1));
                    values.for_each(|value| *value = modular::mul(*value, factor));
                }
                self.rows.insert(lead, Row { terms, recipe });
                return None;
            };
            add_multiple(&mut self.scratch, &terms, modular::neg(coefficient), &row.terms);
            add_multiple(&mut spare, &recipe, modular::neg(coefficient), &row.recipe);
            std::mem::swap(&mut terms, &mut self.scratch);
            std::mem::swap(&mut recipe, &mut spare);
        }
        None
    }
}
