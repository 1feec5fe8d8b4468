//! Addition chains: the fewest multiplications that give some powers of one base.

use std::collections::BTreeSet;

/// How many chains the exact search may try.
const SEARCH_STEPS: usize = 20_000;

/// Pairs whose sums, in order, reach every one of `exponents`. Each member is 1 or an earlier sum.
pub(crate) fn addition_chain(mut exponents: Vec<u32>) -> Vec<(u32, u32)> {
    exponents.sort_unstable();
    exponents.dedup();
    let mut best = by_halving(&exponents);
    let (mut steps, least) =
        (SEARCH_STEPS, exponents.len().max(exponents[exponents.len() - 1].next_power_of_two().ilog2() as usize));
    while best.len() - 1 > least && best.len() <= 24 {
        let mut chain = vec![1];
        if !extend(&mut chain, &exponents, best.len() - 2, &mut steps) {
            break;
        }
        best = chain;
    }
    let split = |(place, &sum): (usize, &u32)| {
        best[..place]
            .iter()
            .rev()
            .find(|&&part| best.binary_search(&(sum - part)).is_ok())
            .map(|&part| (part, sum - part))
    };
    best.iter().enumerate().filter_map(split).collect()
}

/// Works down from the largest, by the gap to the next or else by halving.
fn by_halving(exponents: &[u32]) -> Vec<u32> {
    let mut pending: BTreeSet<u32> = exponents.iter().copied().chain([1]).collect();
    let mut chain = Vec::new();
    while let Some(sum) = pending.pop_last() {
        chain.push(sum);
        let Some(&next) = pending.last() else { break };
        if !pending.range(sum.div_ceil(2)..).rev().take(32).any(|part| pending.contains(&(sum - part))) {
            pending.insert(if 2 * next > sum {
                sum - next
            } else if sum % 2 == 0 {
                sum / 2
            } else {
                sum - 1
            });
        }
    }
    chain.reverse();
    chain
}

/// Tries to reach the sorted `targets` in `spare` more steps. The depth is bounded by the length of a chain.
fn extend(chain: &mut Vec<u32>, targets: &[u32], spare: usize, steps: &mut usize) -> bool {
    let (last, Some(&next)) = (chain[chain.len() - 1], targets.first()) else { return true };
    if spare < targets.len() || u64::from(last) << spare < u64::from(targets[targets.len() - 1]) || *steps == 0 {
        return false;
    }
    *steps -= 1;
    let reaches_next = chain.iter().any(|part| chain.binary_search(&(next - part)).is_ok());
    let sums = chain.iter().rev().map(|part| last + part).filter(|&sum| sum < next);
    for sum in reaches_next.then_some(next).into_iter().chain(sums).collect::<Vec<_>>() {
        chain.push(sum);
        if extend(chain, &targets[usize::from(sum == next)..], spare - 1, steps) {
            return true;
        }
        chain.pop();
    }
    false
}

#[cfg(test)]
mod tests {
    use super::addition_chain;

    #[test]
    fn chains_are_valid_and_shortest() {
        let cases: [(&[u32], usize); 6] =
            [(&[2], 1), (&[15], 5), (&[23], 6), (&[127], 10), (&[2, 3, 4, 5], 4), (&[6, 12, 13], 5)];
        for (exponents, length) in cases {
            let mut known = vec![1];
            for (a, b) in addition_chain(exponents.to_vec()) {
                assert!(known.contains(&a) && known.contains(&b));
                known.push(a + b);
            }
            assert!(exponents.iter().all(|exponent| known.contains(exponent)));
            assert_eq!(known.len() - 1, length, "{exponents:?}");
        }
    }
}
