//! Decides questions about integers of a fixed width, by turning them into gates for a SAT solver.

mod gates;
mod solver;
mod words;

use std::hash::Hash;

use dagopt_core::{Options, Random, combine};
use rustc_hash::FxHashMap;

pub(crate) use gates::{Bit, Gates};
use solver::{Solver, Verdict};
pub(crate) use words::{Word, constant, sign, value_of};

/// How many propagations the solver may make for one comparison of two programs.
const PROPAGATIONS: u64 = 8_000_000;
/// How many of them may go into showing that two inner words are equal: for one pair, and for all.
const MERGING_PROPAGATIONS: u64 = 400_000;
const ALL_MERGING_PROPAGATIONS: u64 = PROPAGATIONS / 2;
/// How many more it may make for each wish about an input that it has found.
const WISH_PROPAGATIONS: u64 = 200_000;
/// An input is easier to follow if its numbers fit into the first of these widths that serves.
const SMALL_WIDTHS: [usize; 3] = [4, 8, 16];

/// The value of an unknown function at some arguments.
pub(crate) struct Point<F> {
    pub function: F,
    pub arguments: Vec<i64>,
    pub value: i64,
}

pub(crate) enum Answer<F> {
    Never,
    /// The question holds where the unknowns have these values.
    At(Vec<Point<F>>),
    OutOfWork,
}

struct Application {
    arguments: Vec<Word>,
    value: Word,
}

/// An `F` names an unknown function. A plain unknown is one without arguments.
pub(crate) struct Circuit<'a, F> {
    pub gates: Gates,
    solver: Solver<'a>,
    /// The unknown functions are numbered in the order in which they are met.
    numbers: FxHashMap<F, usize>,
    applications: Vec<Vec<Application>>,
    /// The first word with each list of samples, by their hash.
    by_samples: FxHashMap<u64, Word>,
    merging_left: u64,
    random: Random,
}

impl<'a, F: Clone + Eq + Hash> Circuit<'a, F> {
    pub fn new(watch: &'a Options) -> Circuit<'a, F> {
        Circuit {
            gates: Gates::new(),
            solver: Solver::new(watch),
            numbers: FxHashMap::default(),
            applications: Vec::new(),
            by_samples: FxHashMap::default(),
            merging_left: ALL_MERGING_PROPAGATIONS,
            random: Random::new(0),
        }
    }

    /// The value of a function of which nothing is known, but that equal arguments give equal values.
    pub fn unknown(&mut self, function: F, arguments: &[Word], width: usize) -> Word {
        let number = *self.numbers.entry(function).or_insert_with(|| {
            self.applications.push(Vec::new());
            self.applications.len() - 1
        });
        let earlier = &mut self.applications[number];
        if let Some(known) = earlier.iter().find(|known| known.arguments == arguments) {
            return known.value.clone();
        }
        let value: Word = (0..width).map(|_| self.gates.input(&mut self.random)).collect();
        for known in earlier.iter().filter(|known| known.arguments.len() == arguments.len()) {
            let meets = self.gates.equal(&known.arguments.concat(), &arguments.concat());
            if self.gates.is_full() {
                break;
            }
            if meets != Bit::FALSE {
                let agrees = self.gates.equal(&known.value, &value);
                self.solver.assume_always(self.gates.or(!meets, agrees));
            }
        }
        earlier.push(Application { arguments: arguments.to_vec(), value: value.clone() });
        value
    }

    /// An earlier word that is proved equal to this one, or else this one. What follows two merged words is then
    /// built only once, and needs no proof. No solver could compare two products otherwise.
    pub fn merged(&mut self, word: Word) -> Word {
        let Some(hash) = self.gates.hash_of_samples(&word) else { return word };
        let earlier = self.by_samples.entry(combine(hash, word.len() as u64)).or_insert_with(|| word.clone()).clone();
        if earlier == word || earlier.len() != word.len() || self.merging_left == 0 {
            return word;
        }
        let (differs, before) = (!self.gates.equal(&earlier, &word), self.solver.propagations());
        let verdict = self.solver.solve(&self.gates, &[differs], MERGING_PROPAGATIONS.min(self.merging_left));
        self.merging_left = self.merging_left.saturating_sub(self.solver.propagations() - before);
        if let Verdict::Unsatisfiable = verdict { earlier } else { word }
    }

    /// Whether a bit can be true. If so, the input grants each of the `wishes` in turn that it can.
    pub fn ask(&mut self, question: Bit, wishes: &[Bit]) -> Answer<F> {
        let left = PROPAGATIONS.saturating_sub(self.solver.propagations());
        let mut model = match self.solver.solve(&self.gates, &[question], left) {
            Verdict::Unsatisfiable => return Answer::Never,
            Verdict::Unknown => return Answer::OutOfWork,
            Verdict::Satisfiable(model) => model,
        };
        let small = SMALL_WIDTHS.map(|width| self.all_fit(width));
        let mut granted = vec![question];
        for &wish in wishes.iter().chain(&small) {
            granted.push(wish);
            match self.solver.solve(&self.gates, &granted, WISH_PROPAGATIONS) {
                Verdict::Satisfiable(better) => model = better,
                _ => _ = granted.pop(),
            }
        }
        let number = |word: &Word| {
            let bits: Word = word.iter().map(|&bit| Bit::from(bit.is_true_in(&model))).collect();
            value_of(&bits).expect("they are constants")
        };
        let (mut points, mut functions) = (Vec::new(), Vec::from_iter(&self.numbers));
        functions.sort_unstable_by_key(|&(_, &number)| number);
        for ((function, _), applications) in functions.into_iter().zip(&self.applications) {
            for Application { arguments, value } in applications {
                points.push(Point {
                    function: function.clone(),
                    arguments: arguments.iter().map(number).collect(),
                    value: number(value),
                });
            }
        }
        Answer::At(points)
    }

    /// Whether every unknown is a signed number of this width.
    fn all_fit(&mut self, width: usize) -> Bit {
        let mut all_fit = Bit::TRUE;
        for Application { value, .. } in self.applications.iter().flatten().filter(|known| known.value.len() > width) {
            let fits = self.gates.equal(&value[width..], &value[width - 1..value.len() - 1]);
            all_fit = self.gates.and(all_fit, fits);
        }
        all_fit
    }
}
