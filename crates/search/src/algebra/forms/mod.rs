//! The networks from which a part can be built anew. Each forgets more of how it was written.

pub(crate) mod basis;
pub(crate) mod flatten;
pub(crate) mod network;
pub(crate) mod packed;
pub(crate) mod parameters;
mod products;
mod substitute;

use dagopt_core::Random;

use super::Work;
use super::parts::circuit::Circuit;
use super::search::Meter;
use flatten::{Depth, expand, flatten};
use network::{Factor, Network};
use products::recover_products;
use substitute::substitute_binomials;

/// The work to make one term.
const TERM: usize = 4;
/// Steps of product recovery in one unit of work.
const RECOVERY_STEPS: usize = 4;
/// Product recovery needs this many steps for each term before it can find anything.
const FEWEST_RECOVERY_STEPS: usize = 32;
/// Substitution may take one in this many of the work that is left.
const SUBSTITUTION_SHARE: usize = 2;
/// A form with more terms than this for each operation, and so many more, is too far multiplied out to win.
const TERMS_PER_OPERATION: usize = 16;
const SPARE_TERMS: usize = 200;
/// The work of writing sums out where they are terms of others, for each term.
const LINEAR_GROWTH: usize = 4;
/// A form that opens sealed sums is tried only if it has at most this many times the terms of the shortest other one.
const OPEN_GROWTH: usize = 2;
/// More work than this finds no more forms. It keeps every count within 32 bits.
const MOST_WORK: Work = 1 << 28;

/// The most promising first; none if the circuit always divides by zero. Also returns the work that it took.
///
/// The first keep the sums whole that `is_sealed` marks. Those that open them follow, since terms may cancel there.
pub(crate) fn forms(written: &Circuit, is_sealed: &[bool], budget: Work, meter: &Meter) -> (Vec<Network>, usize) {
    let budget = budget.min(MOST_WORK) as usize;
    let (mut forms, mut work) = forms_with(written, is_sealed, budget, meter);
    if is_sealed.contains(&true) && work < budget && meter.goes_on() {
        let (open, more) = forms_with(written, &[], budget - work, meter);
        let fewest = forms.iter().map(Network::terms).min().unwrap_or(0);
        forms.extend(
            open.into_iter()
                .filter(|form| form.terms() <= OPEN_GROWTH * fewest && !is_among(form, &forms))
                .collect::<Vec<_>>(),
        );
        work += more;
    }
    (forms, work)
}

fn is_among(form: &Network, forms: &[Network]) -> bool {
    forms.iter().any(|known| known.sums == form.sums)
}

fn forms_with(written: &Circuit, is_sealed: &[bool], budget: usize, meter: &Meter) -> (Vec<Network>, usize) {
    let Some(flat) = flatten(written, true, is_sealed) else { return (Vec::new(), 0) };
    let mut work = written.size() + TERM * flat.terms();
    let nests = flat.sums.iter().flatten().chain(flat.outputs.iter().filter(|output| output.monomial.degree() > 1));
    let is_nested = nests.flat_map(|term| &term.monomial.0).any(|power| power.0.symbol() >= flat.atoms);
    let matrix = is_nested.then(|| as_matrix(&flat)).flatten();
    // Where many values are results, few sums melt into others, and more forms would be more of the same.
    if work > budget {
        return (vec![matrix.unwrap_or(flat)], work);
    }
    let mut forms = Vec::from_iter(matrix);
    let add = |forms: &mut Vec<Network>, form: Network| {
        let is_new = !is_among(&form, forms);
        forms.extend(is_new.then_some(form));
        is_new
    };
    let mut depths = vec![Depth::Private, Depth::Compound, Depth::Linear, Depth::Full, Depth::Unshared];
    let mut powers = flat.sums.iter().flatten().flat_map(|term| &term.monomial.0);
    let is_open_square = |&(factor, exponent): &(Factor, u32)| {
        let sum = factor.symbol().checked_sub(flat.atoms).map(|place| &flat.sums[place]);
        exponent > 1 && !factor.is_reciprocal() && sum.is_some_and(|sum| !flat.is_sealed(sum))
    };
    // Where nothing is sealed, the terms of a square do no harm.
    if !is_sealed.is_empty() && powers.any(is_open_square) {
        depths.insert(1, Depth::Unsquared);
    }
    for depth in
        depths.into_iter().filter(|depth| is_nested && (!written.law.has_one_operator() || !depth.multiplies()))
    {
        let terms = (budget.saturating_sub(work) / TERM / 2).min(SPARE_TERMS + TERMS_PER_OPERATION * written.size());
        let form = expand(&flat, depth, terms);
        work += TERM * form.as_ref().map_or(terms.min(2 * flat.terms()), Network::terms);
        form.map(|form| add(&mut forms, form));
        if work > budget || !meter.goes_on() {
            break;
        }
    }
    if forms.is_empty() {
        forms.push(flat);
    }
    let mut recovered = Vec::new();
    let polynomial_forms = if written.law.has_one_operator() { &[] } else { &forms[..] };
    for form in polynomial_forms {
        for peels in [true, false] {
            let steps = budget.saturating_sub(work) * RECOVERY_STEPS / 2;
            if steps < FEWEST_RECOVERY_STEPS * form.terms() || !meter.goes_on() {
                break;
            }
            let (products, steps) = recover_products(form, peels, steps, meter);
            work += TERM * form.terms() + steps / RECOVERY_STEPS;
            let products =
                products.and_then(|products| expand(&products, Depth::Private, LINEAR_GROWTH * products.terms()));
            if !products
                .filter(|products| products.terms() <= form.terms())
                .is_some_and(|products| add(&mut recovered, products))
            {
                break;
            }
        }
    }
    let longest = polynomial_forms.iter().max_by_key(|form| form.terms());
    for (seed, form) in longest.into_iter().chain(recovered.first()).cloned().collect::<Vec<_>>().iter().enumerate() {
        let steps = budget.saturating_sub(work) * RECOVERY_STEPS / SUBSTITUTION_SHARE;
        let (substituted, steps) = substitute_binomials(form, steps, &mut Random::new(seed as u64), meter);
        work += steps / RECOVERY_STEPS;
        substituted.map(|form| add(&mut recovered, form));
    }
    recovered.sort_by_key(Network::terms);
    let rest = recovered.split_off(recovered.len().min(1));
    // The best recovered form goes first only if it has lost a quarter of the terms.
    let place = usize::from(recovered.iter().any(|form| 4 * form.terms() > 3 * forms[0].terms()));
    forms.splice(place..place, recovered);
    forms.extend(rest);
    if work < budget && meter.goes_on() {
        flatten(written, false, is_sealed).map(|form| add(&mut forms, form));
    }
    (forms, work)
}

/// A linear map with every row written out, unless that doubles it. Rows that share less mostly share by chance.
fn as_matrix(flat: &Network) -> Option<Network> {
    let is_linear = flat.sums.iter().flatten().all(|term| term.monomial.degree() <= 1);
    let matrix = is_linear.then(|| expand(flat, Depth::Linear, LINEAR_GROWTH * flat.terms()))??;
    (matrix.terms() < 2 * flat.terms()).then_some(matrix)
}
