//! Makes a binomial a new variable wherever it is hidden in the sums.
//!
//! For `v = m - r*n`, with monomials `m` and `n`, the terms of a sum fall into chains: those that differ only in how
//! many factors `m` stand for factors `n`. A chain is a polynomial in `m/n`, and is written in terms of `v` if that is
//! shorter. So `X*X*Z**4 - 2*X*Z*Z*U + U*U` becomes `v*v`. A longer sum is found a binomial at a time.

use dagopt_core::{Random, Rational, combine};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::flatten::renamed;
use super::network::{Factor, Monomial, Network, Sum, Term, collect};
use crate::algebra::parts::circuit::Law;
use crate::algebra::search::Meter;

/// So many terms are compared with the others of their sums, to find binomials.
const SAMPLED_TERMS: usize = 24;
/// How many of the commonest binomials are tried on all terms.
const TRIED_BINOMIALS: usize = 24;
/// Each term offers only its nearest neighbours, since a far one rarely recurs.
const NEIGHBOURS: usize = 24;
/// A binomial must save this much, since a single saving is plain factoring.
const LEAST_GAIN: usize = 2;
/// A runner-up may gain less than the best by one part in so many.
const RUNNER_UP_LOSS: usize = 3;
/// It must also save one in this many terms of the sums that it changes. Less does not make up for the cofactors that
/// Horner's rule could have shared.
const GAIN_SHARE: usize = 6;
/// The highest degree of a chain.
const LONGEST_CHAIN: usize = 16;
/// The steps to compare two terms, to find their binomials, and to put a term into its chain.
const COMPARISON: usize = 2;
const PAIRING: usize = 16;
const CHAINING: usize = 3;

/// `m - ratio * n`
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Binomial {
    m: Monomial,
    n: Monomial,
    ratio: Rational,
}

/// A coefficient, and the exponents of `v`, `m` and `n`.
type Chain = SmallVec<[(Rational, [usize; 3]); 4]>;

/// The hash of a product is the sum of those of its factors.
fn hash(monomial: &Monomial) -> u64 {
    let power = |&(factor, exponent): &(Factor, u32)| combine(0, factor.0.into()).wrapping_mul(exponent.into());
    monomial.0.iter().map(power).fold(0, u64::wrapping_add)
}

/// How often `divisor` divides a monomial. For 1 that is as often as is needed.
fn multiplicity(monomial: &Monomial, divisor: &Monomial) -> usize {
    let counts = divisor.0.iter().map(|&(factor, exponent)| (monomial.exponent(factor) / exponent) as usize);
    counts.min().unwrap_or(usize::MAX)
}

fn power(monomial: &Monomial, exponent: usize) -> Monomial {
    Monomial(
        monomial.0.iter().map(|&(factor, own)| (factor, own * exponent as u32)).filter(|power| power.1 > 0).collect(),
    )
}

/// Divides by `z - root` again and again. Returns how often that left no remainder, the quotient then, and the
/// coefficients in powers of `z - root`.
fn shifted(mut coefficients: Vec<Rational>, root: &Rational) -> (usize, Vec<Rational>, Vec<Rational>) {
    let (mut order, mut quotient) = (0, coefficients.clone());
    for done in 0..coefficients.len() - 1 {
        for at in (done..coefficients.len() - 1).rev() {
            coefficients[at] = &coefficients[at] + &(root * &coefficients[at + 1]);
        }
        if order == done && coefficients[done].is_zero() {
            (order, quotient) = (done + 1, coefficients[done + 1..].to_vec());
        }
    }
    (order, quotient, coefficients)
}

/// The term at a `place` of a sum. Terms with the same `chain` differ only in the `count` of steps from `n` to `m`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    chain: u64,
    count: usize,
    place: usize,
}

impl Binomial {
    /// Those that two terms may be the ends of a power of.
    fn between(a: &Term, b: &Term, law: Law) -> impl Iterator<Item = Binomial> {
        let (a, b) = if a.monomial > b.monomial { (a, b) } else { (b, a) };
        let common = a.monomial.gcd(&b.monomial);
        let (m, n) = (a.monomial.over(&common), b.monomial.over(&common));
        let degree = m.0.iter().chain(&n.0).fold(0, |gcd, power| dagopt_core::gcd(gcd, power.1.into())) as u32;
        let [m, n] =
            [m, n].map(|side| Monomial(side.0.iter().map(|&(factor, exponent)| (factor, exponent / degree)).collect()));
        let size = (&b.coefficient / &a.coefficient).abs().root(degree as usize);
        let sizes = [Rational::ONE]
            .into_iter()
            .chain(size.filter(|size| !size.is_one() && (law == Law::Field || size.is_integer())));
        sizes.flat_map(|size| [-&size, size]).map(move |ratio| Binomial { m: m.clone(), n: n.clone(), ratio })
    }

    /// The chain of these coefficients of the powers of `m/n` in terms of `v`, and what that gains, if it does.
    fn rewrite(&self, coefficients: Vec<Rational>) -> Option<(Chain, usize)> {
        let (degree, terms) = (coefficients.len() - 1, coefficients.iter().filter(|c| !c.is_zero()).count());
        let chain = |coefficients: Vec<Rational>, exponents: &dyn Fn(usize) -> [usize; 3]| -> Chain {
            coefficients
                .into_iter()
                .enumerate()
                .filter(|(_, c)| !c.is_zero())
                .map(|(at, c)| (c, exponents(at)))
                .collect()
        };
        let reversed = (self.ratio.is_unit() && terms > 2).then(|| {
            let (.., in_v) = shifted(coefficients.iter().rev().cloned().collect(), &self.ratio);
            let signed =
                in_v.into_iter().enumerate().map(|(at, c)| if at % 2 == 1 && self.ratio.is_one() { -&c } else { c });
            chain(signed.collect(), &|at| [at, degree - at, 0])
        });
        let (order, quotient, in_v) = shifted(coefficients, &self.ratio);
        let divided = chain(quotient, &|at| [order, at, degree - order - at]);
        let chains = [divided, chain(in_v, &|at| [at, 0, degree - at])].into_iter().chain(reversed);
        let best = chains.min_by_key(Chain::len)?;
        let gain = terms.checked_sub(best.len())?.max(order.min(1));
        (gain > 0).then_some((best, gain))
    }

    /// Calls `found` for each chain of a sum that gains: with the places of its terms, the lowest in `m` first, its
    /// degree, its new terms and the gain.
    fn chains(&self, sum: &Sum, hashes: &[u64], mut found: impl FnMut(&[Link], usize, Chain, usize)) {
        let step = hash(&self.m).wrapping_sub(hash(&self.n));
        let link = |(place, term): (usize, &Term)| {
            let count = multiplicity(&term.monomial, &self.m);
            let is_linked = count > 0 || multiplicity(&term.monomial, &self.n) > 0;
            is_linked.then(|| Link { chain: hashes[place].wrapping_sub(step.wrapping_mul(count as u64)), count, place })
        };
        let mut links: Vec<Link> = sum.iter().enumerate().filter_map(link).collect();
        links.sort_unstable();
        for links in links.chunk_by(|a, b| a.chain == b.chain).filter(|links| links.len() > 1) {
            let (low, degree) = (links[0].count, links[links.len() - 1].count - links[0].count);
            if degree <= LONGEST_CHAIN && multiplicity(&sum[links[0].place].monomial, &self.n) >= degree {
                let mut coefficients = vec![Rational::ZERO; degree + 1];
                links.iter().for_each(|link| coefficients[link.count - low] = sum[link.place].coefficient.clone());
                self.rewrite(coefficients).into_iter().for_each(|(chain, gain)| found(links, degree, chain, gain));
            }
        }
    }
}

struct Substitution {
    network: Network,
    /// The places of the sums that may change, and the hashes of their terms.
    open: Vec<(usize, Vec<u64>)>,
    work: usize,
}

impl Substitution {
    fn terms(&self) -> usize {
        self.open.iter().map(|open| open.1.len()).sum()
    }

    /// The binomials that most pairs of neighbouring terms offer.
    fn candidates(&mut self, random: &mut Random) -> Vec<Binomial> {
        let mut terms: Vec<(usize, usize)> =
            self.open.iter().flat_map(|(place, hashes)| (0..hashes.len()).map(|term| (*place, term))).collect();
        random.shuffle(&mut terms);
        let mut counts = FxHashMap::<Binomial, usize>::default();
        for &(place, own) in terms.iter().take(SAMPLED_TERMS) {
            let (sum, term) = (&self.network.sums[place], &self.network.sums[place][own]);
            let distance = |other: &Term| {
                let shared: u32 = term.monomial.shared(&other.monomial).map(|power| power.1).sum();
                term.monomial.degree() + other.monomial.degree() - 2 * shared as usize
            };
            let mut others: Vec<(usize, usize)> =
                (0..sum.len()).filter(|&other| other != own).map(|other| (distance(&sum[other]), other)).collect();
            others.sort_unstable();
            self.work += COMPARISON * sum.len() + PAIRING * others.len().min(NEIGHBOURS);
            for other in others.iter().take(NEIGHBOURS).map(|other| &sum[other.1]) {
                let is_exact =
                    |binomial: &Binomial| (&(&binomial.ratio * &term.coefficient) + &other.coefficient).is_zero();
                for binomial in Binomial::between(term, other, self.network.law) {
                    let weight = 1 + 2 * usize::from(is_exact(&binomial));
                    *counts.entry(binomial).or_default() += weight;
                }
            }
        }
        let mut ranked: Vec<_> =
            counts.into_iter().map(|(binomial, count)| (std::cmp::Reverse(count), binomial)).collect();
        ranked.sort_unstable();
        ranked.into_iter().take(TRIED_BINOMIALS).map(|entry| entry.1).collect()
    }

    fn gain(&mut self, binomial: &Binomial) -> usize {
        let (mut total, mut changed) = (0, 0);
        self.work += CHAINING * self.terms();
        for (place, hashes) in &self.open {
            let before = total;
            binomial.chains(&self.network.sums[*place], hashes, |_, _, _, gain| total += gain);
            changed += if total > before { hashes.len() } else { 0 };
        }
        if GAIN_SHARE * total >= changed { total } else { 0 }
    }

    fn substitute(&mut self, binomial: &Binomial) {
        self.work += 2 * CHAINING * self.terms();
        let Binomial { m, n, ratio } = binomial;
        let definition = collect(vec![m.clone().into(), Term { coefficient: -ratio, monomial: n.clone() }]);
        let v = self.network.push(definition).monomial;
        for (place, hashes) in &mut self.open {
            let sum = &self.network.sums[*place];
            let (mut is_kept, mut new) = (vec![true; sum.len()], Vec::new());
            binomial.chains(sum, hashes, |links, degree, chain, _| {
                let rest = sum[links[0].place].monomial.over(&power(n, degree));
                links.iter().for_each(|link| is_kept[link.place] = false);
                new.extend(chain.into_iter().map(|(coefficient, [i, j, k])| Term {
                    coefficient,
                    monomial: rest.times(&power(&v, i)).times(&power(m, j)).times(&power(n, k)),
                }));
            });
            if !new.is_empty() {
                new.extend(sum.iter().zip(is_kept).filter(|kept| kept.1).map(|kept| kept.0.clone()));
                self.network.sums[*place] = collect(new);
                *hashes = self.network.sums[*place].iter().map(|term| hash(&term.monomial)).collect();
            }
        }
    }
}

/// The network with new variables, if any pay, and the steps that it took.
pub(super) fn substitute_binomials(
    old: &Network,
    budget: usize,
    random: &mut Random,
    meter: &Meter,
) -> (Option<Network>, usize) {
    // A monomial with a reciprocal could cancel against its neighbours, and would leave its chain.
    let is_open = |sum: &Sum| {
        !old.is_sealed(sum) && sum.iter().flat_map(|term| &term.monomial.0).all(|power| !power.0.is_reciprocal())
    };
    let open = old.order().into_iter().filter(|&place| is_open(&old.sums[place]));
    let open = open.map(|place| (place, old.sums[place].iter().map(|term| hash(&term.monomial)).collect())).collect();
    let mut state = Substitution { network: old.clone(), open, work: 0 };
    while state.work + (SAMPLED_TERMS * COMPARISON + TRIED_BINOMIALS * CHAINING) * state.terms() < budget
        && meter.goes_on()
    {
        let candidates = state.candidates(random);
        let mut gains: Vec<(usize, Binomial)> = candidates
            .into_iter()
            .take_while(|_| meter.goes_on())
            .map(|binomial| (state.gain(&binomial), binomial))
            .collect();
        gains.sort_by_key(|gain| std::cmp::Reverse(gain.0));
        let Some(best) = gains.first().map(|gain| gain.0).filter(|&best| best >= LEAST_GAIN) else { break };
        // The runners-up are taken too while they keep most of that gain, which spares a round for each.
        let least = LEAST_GAIN.max(best - best / RUNNER_UP_LOSS);
        for (_, binomial) in gains.iter().take_while(|gain| gain.0 >= least && meter.goes_on()) {
            if state.gain(binomial) >= least {
                state.substitute(binomial);
            }
        }
    }
    let has_changed = state.network.sums.len() > old.sums.len();
    (has_changed.then(|| normalized(&state.network)).flatten(), state.work)
}

/// The same network with each sum in its normal form, and after those that it uses.
fn normalized(old: &Network) -> Option<Network> {
    let (mut new, mut names) = (old.emptied(), (0..old.symbols()).map(Term::symbol).collect::<Vec<Term>>());
    let renamed = |names: &[Term], term: &Term| renamed(term, |symbol| names.get(symbol));
    for place in old.order() {
        let sum = old.sums[place].iter().map(|term| renamed(&names, term)).collect::<Option<Sum>>()?;
        names[old.atoms + place] = new.intern(sum);
    }
    new.outputs = old.outputs.iter().map(|output| renamed(&names, output)).collect::<Option<_>>()?;
    new.may_cancel = true;
    Some(new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::construct::assemble::assemble;
    use crate::algebra::forms::flatten::flatten;
    use crate::algebra::testing::Sample;
    use dagopt_core::Arith;

    fn cost(text: &str, arith: Arith) -> Option<usize> {
        let sample = Sample::new(text, arith);
        let flat = flatten(&sample.part().written, true, &[]).unwrap();
        Some(
            sample.cost_of(assemble(
                &substitute_binomials(&flat, 1_000_000, &mut Random::new(0), &Default::default()).0?,
            )),
        )
    }

    #[test]
    fn a_factor_of_one_output_shortens_another() {
        for arith in [Arith::Real, Arith::I64] {
            assert_eq!(cost("u = a*b*e - c*d*e; v = a*a*b*b - 2*a*b*c*d + c*c*d*d + e", arith), Some(6));
            assert_eq!(cost("y = x**3 - 6*x*x*z + 12*x*z*z - 8*z**3 + w", arith), Some(5));
            assert_eq!(cost("y = a*b + c*d + e", arith), None);
        }
    }
}
