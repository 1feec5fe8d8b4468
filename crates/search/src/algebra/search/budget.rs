//! How much work a program may take, and how far the search has come.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use dagopt_core::{CostModel, Level, Options};

use crate::algebra::Work;

/// The work that a level allows: for a whole program, for each operation, and at most for each pair of operations.
struct Allowance {
    program: u64,
    operation: u64,
    pair: u64,
}

/// The most work on one part, which keeps the sweeps of one annealing within 32 bits.
const MOST_WORK: Work = 1 << 34;

const QUICK: Allowance = Allowance { program: 140_000, operation: 14, pair: 100 };
/// For each step of effort.
const DEEP: Allowance = Allowance { program: 1_600_000, operation: 35, pair: 300 };

/// The search's options and its progress through a whole program.
pub(crate) struct Search<'a> {
    pub options: &'a Options,
    pub model: CostModel,

    /// Instructions: in the program, in the current block, and in the blocks that have been searched.
    total: usize,
    block: usize,
    searched: usize,
    is_stopped: AtomicBool,
}

impl<'a> Search<'a> {
    pub fn new(options: &'a Options, model: CostModel, instructions: usize) -> Search<'a> {
        let total = instructions.max(1);
        Search { options, model, total, block: total, searched: 0, is_stopped: AtomicBool::new(false) }
    }

    /// Says how many instructions the next block has.
    pub fn enter_block(&mut self, instructions: usize) {
        self.block = instructions.min(self.total);
    }

    /// The work for a part of `size` operations, in a block whose parts have `all`.
    pub(crate) fn budget(&self, level: Level, size: usize, all: usize) -> Work {
        let (allowance, effort) = if level == Level::O3 { (DEEP, self.options.effort) } else { (QUICK, 1) };
        let (size, effort) = (size as u64, u64::from(effort));
        let share = allowance.program * self.block as u64 / self.total as u64 * size / all as u64;
        let work = (share + allowance.operation * size).min(allowance.pair.saturating_mul(size * size));
        work.saturating_mul(effort).min(MOST_WORK)
    }

    /// A meter for the current block, which will take about `planned` work.
    pub(crate) fn meter(&self, planned: f64) -> Meter<'_> {
        let (start, length) = (self.searched as f64 / self.total as f64, self.block as f64 / self.total as f64);
        Meter {
            search: Some(self),
            options: Some(self.options),
            start,
            share_per_step: length * STEP as f64 / planned.max(1.0),
            steps: AtomicUsize::new(0),
        }
    }

    /// A meter that reports nothing, and stops only if all work is cancelled.
    pub(crate) fn silent_meter(&self) -> Meter<'_> {
        Meter { options: Some(self.options), ..Meter::default() }
    }

    pub(crate) fn leave_block(&mut self) {
        self.searched += self.block;
    }
}

/// Progress is counted in steps of this much work, so that the count fits a word.
const STEP: Work = 256;

/// Reports work as it is done, and learns when to stop. The default one does neither.
#[derive(Default)]
pub(crate) struct Meter<'a> {
    search: Option<&'a Search<'a>>,
    options: Option<&'a Options>,
    start: f64,
    share_per_step: f64,
    steps: AtomicUsize,
}

impl Meter<'_> {
    /// Returns whether to go on.
    pub fn spend(&self, work: Work) -> bool {
        let Some(search) = self.search else { return self.goes_on() };
        let share = self.start + self.share_per_step * self.steps.fetch_add((work / STEP) as usize, Relaxed) as f64;
        if self.goes_on() && !search.options.report(share.min(0.999)) {
            search.is_stopped.store(true, Relaxed);
        }
        self.goes_on()
    }

    pub fn goes_on(&self) -> bool {
        self.search.is_none_or(|search| !search.is_stopped.load(Relaxed)) && !self.is_cancelled()
    }

    /// Whether no result is wanted at all. A search that is only stopped gives the best so far.
    pub fn is_cancelled(&self) -> bool {
        self.options.is_some_and(Options::is_cancelled)
    }
}
