//! Greedy Horner: takes out of each long sum the factor that most of its terms have. Each sum has its own order.

use std::collections::BinaryHeap;

use dagopt_core::combine;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::algebra::forms::network::{Factor, Network, Sum, Term};
use crate::algebra::search::Meter;

/// Past this degree in one factor, a sum is split by all its powers at once, so that the work stays near-linear.
const STEEP: u32 = 16;

/// Splits the sums of more than `longest` terms. A `seed` other than zero blurs the counts.
/// The new sums are in no order. Also returns the work that it took.
pub(crate) fn split_long_sums(old: &Network, longest: usize, seed: u64, meter: &Meter) -> (Network, usize) {
    let (mut network, mut work) = (old.clone(), 0);
    let mut pending = old.order();
    while let Some(place) = pending.pop() {
        if network.sums[place].len() <= longest {
            continue;
        }
        if !meter.goes_on() {
            break;
        }
        work += 4 * network.sums[place].len();
        let (groups, mut sum) = partition(std::mem::take(&mut network.sums[place]), seed);
        for (factor, mut group) in groups {
            let known = network.sums.len();
            group.sort_by_key(|term| term.monomial.exponent(factor));
            let is_steep = group[group.len() - 1].monomial.exponent(factor) > STEEP;
            // From the highest power down, each stretch takes in the one above it.
            let mut above = None;
            for stretch in
                group.chunk_by(|a, b| !is_steep || a.monomial.exponent(factor) == b.monomial.exponent(factor)).rev()
            {
                above = Some(network.intern(stretch.iter().cloned().chain(above).collect()));
            }
            sum.extend(above);
            pending.extend(known..network.sums.len());
        }
        network.sums[place] = sum;
    }
    (network, work)
}

/// The groups of terms that share a factor, largest first, and the terms that share none.
fn partition(sum: Sum, seed: u64) -> (Vec<(Factor, Sum)>, Sum) {
    let mut holders: FxHashMap<Factor, (usize, SmallVec<[u32; 4]>)> = FxHashMap::default();
    for (index, term) in sum.iter().enumerate() {
        for &(factor, _) in &term.monomial.0 {
            let entry = holders.entry(factor).or_default();
            entry.0 += 1;
            entry.1.push(index as u32);
        }
    }
    let weight = |factor: Factor, count: usize| {
        count as u64 * if seed == 0 { 64 } else { 64 + combine(seed, factor.0.into()) % 32 }
    };
    let mut queue: BinaryHeap<(u64, Factor)> = holders
        .iter()
        .filter(|(_, entry)| entry.0 > 1)
        .map(|(&factor, entry)| (weight(factor, entry.0), factor))
        .collect();
    let (length, mut groups) = (sum.len(), Vec::new());
    let mut terms: Vec<Option<Term>> = sum.into_iter().map(Some).collect();
    while let Some((queued, factor)) = queue.pop() {
        let count = holders[&factor].0;
        if count < 2 || count == length {
            continue;
        }
        if weight(factor, count) < queued {
            queue.push((weight(factor, count), factor));
            continue;
        }
        let group: Sum = holders[&factor].1.iter().filter_map(|&index| terms[index as usize].take()).collect();
        group.iter().flat_map(|term| &term.monomial.0).for_each(|power| holders.entry(power.0).or_default().0 -= 1);
        groups.push((factor, group));
    }
    (groups, terms.into_iter().flatten().collect())
}
