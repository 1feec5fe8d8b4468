//! Orders of the variables to start from, and small changes to them. They come from how the variables occur.

use dagopt_core::Random;

use super::Plan;
use crate::algebra::forms::packed::Packed;

/// About how many terms are looked at.
const SAMPLE: usize = 2_000;
/// How many variables are tried as the first of an order.
const FIRST_VARIABLES: usize = 6;
/// How much of its weight a chosen variable keeps each time that another is chosen.
const PULL_DECAY: f64 = 0.97;

impl Packed<'_> {
    /// The most promising first. Also returns the work that it took.
    pub fn starting_orders(&self) -> (Vec<Vec<usize>>, usize) {
        let count = self.variables.len();
        let (mut frequency, mut covariance) = (vec![0; count], vec![vec![0.0; count]; count]);
        let total: usize = self.roots.iter().map(|root| root.polynomial.len()).sum();
        let (mut random, mut work) = (Random::new(0), 0);
        let mut companions = vec![0u128; count];
        for root in &self.roots {
            let (mut sums, mut taken) = (vec![0.0; count], 0.0);
            for term in root.polynomial.iter().filter(|_| random.below(total) < SAMPLE) {
                let exponents = self.variables.iter().map(|variable| f64::from(variable.exponent(term.0)));
                let powers: Vec<(usize, f64)> = exponents.enumerate().filter(|power| power.1 > 0.0).collect();
                let present: u128 = powers.iter().map(|power| 1 << power.0).sum();
                for &(a, m) in &powers {
                    companions[a] |= present;
                    (frequency[a], sums[a]) = (frequency[a] + 1, sums[a] + m);
                    powers.iter().for_each(|&(b, n)| covariance[a][b] += m * n);
                }
                (taken, work) = (taken + 1.0, work + count / 4);
            }
            for a in (0..count).filter(|&a| sums[a] > 0.0) {
                (0..count).for_each(|b| covariance[a][b] -= sums[a] * sums[b] / taken);
                work += count / 8;
            }
        }
        let mut by_frequency: Vec<usize> = (0..count).collect();
        by_frequency.sort_by_key(|&variable| std::cmp::Reverse(frequency[variable]));
        let mut by_variance = by_frequency.clone();
        by_variance.sort_by(|&a, &b| covariance[b][b].total_cmp(&covariance[a][a]));
        let mut orders: Vec<Vec<usize>> =
            by_variance.iter().take(FIRST_VARIABLES).map(|&first| rivals_together(&covariance, first)).collect();
        orders.insert(orders.len().min(1), by_frequency.clone());
        orders.insert(orders.len().min(3), by_frequency.into_iter().rev().collect());
        orders.push((0..count).collect());
        let groups = exclusive_groups(&companions, &by_variance);
        orders.insert(if 2 * groups.len() <= count { 0 } else { orders.len() }, groups.concat());
        (orders, work)
    }
}

/// Variables that never occur together, like those of one row of a determinant, leave few cofactors once all of
/// them are out.
fn exclusive_groups(companions: &[u128], order: &[usize]) -> Vec<Vec<usize>> {
    let (mut rest, mut groups) = (order.to_vec(), Vec::new());
    while let Some(&first) = rest.first() {
        let grow = |second: usize| {
            let mut barred = 0;
            let mut joins = |&variable: &usize| {
                let is_free = barred >> variable & 1 == 0;
                barred |= if is_free { companions[variable] | 1 << variable } else { 0 };
                is_free
            };
            [first, second].iter().chain(&rest).copied().filter(&mut joins).collect::<Vec<usize>>()
        };
        let group = rest.iter().rev().map(|&second| grow(second)).max_by_key(Vec::len).unwrap_or_default();
        rest.retain(|variable| !group.contains(variable));
        groups.push(group);
    }
    groups
}

/// The same, by degrees: the next variable is the one that most goes against those chosen, the latest above all.
fn rivals_together(covariance: &[Vec<f64>], first: usize) -> Vec<usize> {
    let (mut order, mut pull) = (vec![first], vec![0.0; covariance.len()]);
    let mut rest: Vec<usize> = (0..covariance.len()).filter(|&variable| variable != first).collect();
    while !rest.is_empty() {
        let last = order[order.len() - 1];
        pull.iter_mut().zip(&covariance[last]).for_each(|(pull, covariance)| *pull = PULL_DECAY * *pull + covariance);
        let score = |place: usize| pull[rest[place]] / (covariance[rest[place]][rest[place]] + 1e-9).sqrt();
        let best = (0..rest.len()).min_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0);
        order.push(rest.remove(best));
    }
    order
}

impl Plan {
    /// A plan that differs a little.
    pub fn neighbour(&self, random: &mut Random) -> Plan {
        let (mut plan, count) = (self.clone(), self.order.len());
        let from = random.below(count);
        let reach = random.pick(&[1, 1, 2, 3, count]);
        let to = (from + 1 + random.below(reach)) % count;
        let (low, high) = (from.min(to), from.max(to));
        match random.below(32) {
            0..2 => plan.tolerance = random.pick(&[2, 4, 6, 8, 10, 12, 16]),
            2..6 => plan.order[low..=high].reverse(),
            6..12 => plan.order.swap(low, high),
            12..22 => plan.order[low..=high].rotate_left(1),
            _ => plan.order[low..=high].rotate_right(1),
        }
        plan
    }
}
