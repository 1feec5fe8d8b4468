//! Moves constant factors into or out of sums, to where they need the fewest multiplications.

use dagopt_core::Rational;
use smallvec::SmallVec;

use crate::algebra::forms::network::{Factor, Network, Term};
use crate::algebra::parts::circuit::Law;

/// How many of a sum's own coefficients, and of its users', are tried as its scale.
const TRIED: usize = 4;

/// A scale whose power is longer than this is not worth moving.
const SCALE_BITS: usize = 256;

/// A term: the place of its sum, which is past the end for an output, and its index there.
type Place = (usize, usize);

fn multiplications(term: &Term, coefficient: &Rational) -> usize {
    usize::from(!coefficient.is_unit() && !term.monomial.0.is_empty())
}

pub(crate) fn place_scales(network: &mut Network) {
    let (order, atoms, law) = (network.order(), network.atoms, network.law);
    let mut sums = std::mem::take(&mut network.sums);
    sums.push(std::mem::take(&mut network.outputs));
    let mut users: Vec<SmallVec<[(Place, i64); 2]>> = vec![SmallVec::new(); sums.len()];
    for place in order.iter().copied().chain([sums.len() - 1]) {
        for (index, term) in sums[place].iter().enumerate() {
            for &(factor, exponent) in term.monomial.0.iter().filter(|power| power.0.symbol() >= atoms) {
                let exponent =
                    if factor == Factor::of(factor.symbol()) { exponent.into() } else { -i64::from(exponent) };
                users[factor.symbol() - atoms].push(((place, index), exponent));
            }
        }
    }
    for &place in order.iter().chain(order.iter().rev()).chain(&order) {
        let (sum, users) = (&sums[place], &users[place]);
        let user = |&((place, index), exponent): &(Place, i64)| (&sums[place][index], exponent);
        // The sum is divided by `scale`, and its users make up for that.
        let count = |scale: &Rational| {
            let own = sum.iter().map(|term| (term, Some(&term.coefficient / scale)));
            let theirs = users.iter().map(user).map(|(term, exponent)| {
                (term, scale.pow(exponent, SCALE_BITS).map(|power| &power * &term.coefficient))
            });
            let is_allowed = |coefficient: &Rational| law == Law::Field || coefficient.is_integer();
            own.chain(theirs)
                .map(|(term, coefficient)| {
                    coefficient.filter(is_allowed).map(|coefficient| multiplications(term, &coefficient))
                })
                .sum::<Option<usize>>()
        };
        let own = sum
            .iter()
            .filter(|term| multiplications(term, &term.coefficient) > 0)
            .take(TRIED)
            .map(|term| term.coefficient.abs());
        let theirs = users
            .iter()
            .map(user)
            .filter(|(term, exponent)| exponent.abs() == 1 && multiplications(term, &term.coefficient) > 0)
            .take(TRIED);
        let theirs =
            theirs.map(
                |(term, exponent)| {
                    if exponent == 1 { term.coefficient.abs().reciprocal() } else { term.coefficient.abs() }
                },
            );
        // Only a power of two leaves the terms of a sealed pair exact.
        let is_sealed = network.is_sealed(sum);
        let is_exact = |scale: &Rational| !is_sealed || *scale == Rational::power_of_two(scale.log2() as i64);
        let best = own
            .chain(theirs)
            .filter(is_exact)
            .filter_map(|scale| Some((count(&scale)?, scale)))
            .min_by_key(|best| best.0);
        let Some((_, scale)) = best.filter(|best| Some(best.0) < count(&Rational::ONE)) else { continue };
        sums[place].iter_mut().for_each(|term| term.coefficient = &term.coefficient / &scale);
        for &((place, index), exponent) in users {
            let coefficient = &mut sums[place][index].coefficient;
            *coefficient = &*coefficient * &scale.pow(exponent, SCALE_BITS).expect("it was counted");
        }
    }
    network.outputs = sums.pop().unwrap_or_default();
    network.sums = sums;
}
