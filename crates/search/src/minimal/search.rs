//! Tries every program of a given length.
//!
//! A value is known by its residue at one random point, up to its sign, since negations are free. Programs that are
//! equal have equal residues, so if none of them gives the residues of the results, none computes the results.

use dagopt_core::modular::{self, size};
use dagopt_core::{Op, Options};

/// An operator, and the places of its operands among the values.
pub(super) type Step = (Op, usize, usize);

pub(super) enum Outcome {
    Found(Vec<Step>),
    None,
    OutOfWork,
}

pub(super) struct Search<'a> {
    /// The inputs, then the constants, and then the value of each step.
    pub values: Vec<u64>,
    /// The inverse of each value, if division is allowed.
    inverses: Vec<u64>,
    constants: std::ops::Range<usize>,
    targets: Vec<u64>,
    divides: bool,
    steps: Vec<Step>,
    /// How many more values may be tried.
    work: u64,
    options: &'a Options,
}

/// How many values are tried for each step of effort. The default effort takes a few seconds.
const WORK: u64 = 25_000_000;
/// So many are tried between two looks at whether the search is cancelled.
const UNWATCHED_WORK: u64 = 1 << 16;
/// An inverse takes as long as trying this many values.
const INVERSE_WORK: u64 = 40;

impl<'a> Search<'a> {
    pub fn new(
        inputs: Vec<u64>,
        constants: Vec<u64>,
        targets: &[u64],
        divides: bool,
        options: &'a Options,
    ) -> Search<'a> {
        let (range, values) = (inputs.len()..inputs.len() + constants.len(), [inputs, constants].concat());
        let mut targets: Vec<u64> = targets
            .iter()
            .copied()
            .map(size)
            .filter(|&target| target != 0 && values.iter().all(|&known| size(known) != target))
            .collect();
        targets.sort_unstable();
        targets.dedup();
        Search {
            inverses: values.iter().copied().map(modular::inverse).collect(),
            values,
            constants: range,
            targets,
            divides,
            steps: Vec::new(),
            work: WORK * u64::from(options.effort),
            options,
        }
    }

    /// Each result that is no input and no constant takes a step of its own.
    pub fn least_steps(&self) -> usize {
        self.targets.len()
    }

    /// Looks for a program of exactly `length` steps. No shorter one may exist.
    pub fn run(&mut self, length: usize) -> Outcome {
        match self.extend(length, self.targets.len()) {
            Some(true) => Outcome::Found(self.steps.clone()),
            Some(false) => Outcome::None,
            None => Outcome::OutOfWork,
        }
    }

    /// `None` if the work is used up or cancelled.
    fn spend(&mut self, work: u64) -> Option<()> {
        if work > self.work % UNWATCHED_WORK {
            self.options.unless_cancelled().ok()?;
        }
        self.work = self.work.checked_sub(work)?;
        Some(())
    }

    fn extend(&mut self, left: usize, missing: usize) -> Option<bool> {
        if missing == 0 || self.values.is_empty() {
            return Some(missing == 0);
        }
        let last = self.values.len() - 1;
        // A step that is no result must be read by a later one, and one step reads at most two.
        let is_spare = |at: &usize| {
            self.targets.binary_search(&size(self.values[*at])).is_err()
                && self.steps.iter().all(|(_, a, b)| a != at && b != at)
        };
        let unread = (self.constants.end..=last).filter(is_spare).count();
        if left < missing || unread > left + missing {
            return Some(false);
        }
        let must_read_last = left == 1 && last >= self.constants.end && is_spare(&last);
        for b in if must_read_last { last } else { 0 }..=last {
            self.spend(b as u64 + 1)?;
            for a in (0..=b)
                .filter(|a| !(self.constants.contains(a) && self.constants.contains(&b)))
                .collect::<smallvec::SmallVec<[usize; 32]>>()
            {
                let (x, y) = (self.values[a], self.values[b]);
                let plain = [
                    (modular::add(x, y), (Op::Add, a, b)),
                    (modular::sub(x, y), (Op::Sub, a, b)),
                    (modular::mul(x, y), (Op::Mul, a, b)),
                ];
                let quotients = self.divides.then(|| {
                    [
                        (modular::mul(x, self.inverses[b]), (Op::Div, a, b)),
                        (modular::mul(y, self.inverses[a]), (Op::Div, b, a)),
                    ]
                });
                for (value, step) in plain.into_iter().chain(quotients.into_iter().flatten()) {
                    let own = size(value);
                    let is_target = self.targets.contains(&own);
                    // Two steps that do not depend on each other are tried in one order only.
                    let is_ordered = || b == last || self.steps.is_empty() || own > size(self.values[last]);
                    if (is_target || left > missing)
                        && own != 0
                        && is_ordered()
                        && self.values.iter().all(|&known| size(known) != own)
                        && self.try_step(value, step, left, missing - usize::from(is_target))?
                    {
                        return Some(true);
                    }
                }
            }
        }
        Some(false)
    }

    fn try_step(&mut self, value: u64, step: Step, left: usize, missing: usize) -> Option<bool> {
        self.spend(if self.divides { INVERSE_WORK } else { 1 })?;
        self.inverses.push(if self.divides { modular::inverse(value) } else { 0 });
        self.values.push(value);
        self.steps.push(step);
        let is_found = self.extend(left - 1, missing)?;
        if !is_found {
            self.values.pop();
            self.inverses.pop();
            self.steps.pop();
        }
        Some(is_found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use dagopt_core::random::Random;

    /// Whether some program of at most `left` steps gives all targets, with nothing pruned.
    fn enumerate(values: &mut Vec<u64>, targets: &[u64], left: usize) -> bool {
        if targets.iter().all(|&target| target == 0 || values.iter().any(|&value| size(value) == size(target))) {
            return true;
        }
        let pairs = (0..values.len() * usize::from(left > 0)).flat_map(|b| (0..=b).map(move |a| (a, b)));
        pairs.into_iter().any(|(a, b)| {
            [modular::add, modular::sub, modular::mul].into_iter().any(|op| {
                values.push(op(values[a], values[b]));
                (enumerate(values, targets, left - 1), values.pop()).0
            })
        })
    }

    #[test]
    fn the_least_length_is_that_of_plain_enumeration() {
        let (random, inputs) = (&mut Random::new(1), Vec::from_iter((0..2).map(|atom| modular::point(0, atom))));
        for _ in 0..60 {
            let mut values = inputs.clone();
            for _ in 0..4 {
                let [a, b] = [0, 1].map(|_| values[values.len() - 1 - random.below(values.len().min(3))]);
                values.push([modular::add, modular::sub, modular::mul][random.below(3)](a, b));
            }
            let targets = [values[5], values[2 + random.below(4)]];
            let options = Options::default();
            let mut search = Search::new(inputs.clone(), Vec::new(), &targets, false, &options);
            let least = (search.least_steps()..).find(|&length| matches!(search.run(length), Outcome::Found(_)));
            assert_eq!(least, (0..).find(|&length| enumerate(&mut inputs.clone(), &targets, length)));
        }
    }
}
