//! How much work a program may take, and how far the search has come.
//!
//! Work is counted, never timed, so that results repeat. A unit is one move of the annealer, about 100 ns.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::{Level, Options};

/// The work that a level allows: for a whole program, for each operation, and at most for each pair of operations.
struct Allowance {
    program: u64,
    operation: u64,
    pair: u64,
}

const QUICK: Allowance = Allowance { program: 140_000, operation: 14, pair: 100 };
/// For each step of effort.
const DEEP: Allowance = Allowance { program: 1_600_000, operation: 35, pair: 300 };

/// The search's options and its progress through a whole program.
pub(crate) struct Search<'a> {
    pub options: &'a Options,
    /// Instructions: in the program, in the current block, and in the blocks that have been searched.
    total: usize,
    block: usize,
    searched: usize,
    is_stopped: AtomicBool,
}

impl<'a> Search<'a> {
    pub fn new(options: &'a Options, instructions: usize) -> Search<'a> {
        let total = instructions.max(1);
        Search { options, total, block: total, searched: 0, is_stopped: AtomicBool::new(false) }
    }

    /// Says how many instructions the next block has.
    pub fn enter_block(&mut self, instructions: usize) {
        self.block = instructions.min(self.total);
    }

    /// The work for a part of `size` operations, in a block whose parts have `all`.
    pub(in crate::algebra) fn budget(&self, level: Level, size: usize, all: usize) -> usize {
        let (allowance, effort) = if level == Level::O3 { (DEEP, self.options.effort) } else { (QUICK, 1) };
        let (size, effort) = (size as u64, u64::from(effort));
        let share = allowance.program * self.block as u64 / self.total as u64 * size / all as u64;
        let work = (share + allowance.operation * size).min(allowance.pair.saturating_mul(size * size));
        // The same on 32-bit machines.
        work.saturating_mul(effort).min(u64::from(u32::MAX / 2)) as usize
    }

    /// A meter for the current block, which will take about `planned` work.
    pub(in crate::algebra) fn meter(&self, planned: f64) -> Meter<'_> {
        let (start, length) = (self.searched as f64 / self.total as f64, self.block as f64 / self.total as f64);
        Meter {
            search: Some(self),
            start,
            share_per_step: length * STEP as f64 / planned.max(1.0),
            steps: AtomicUsize::new(0),
        }
    }

    pub(in crate::algebra) fn leave_block(&mut self) {
        self.searched += self.block;
    }
}

const STEP: usize = 256;

/// Reports work as it is done, and learns when to stop. The default one does neither.
#[derive(Default)]
pub(in crate::algebra) struct Meter<'a> {
    search: Option<&'a Search<'a>>,
    start: f64,
    share_per_step: f64,
    steps: AtomicUsize,
}

impl Meter<'_> {
    /// Returns whether to go on.
    pub fn spend(&self, work: usize) -> bool {
        let Some(search) = self.search else { return true };
        let share = self.start + self.share_per_step * self.steps.fetch_add(work / STEP, Relaxed) as f64;
        if self.goes_on() && !search.options.report(share.min(0.999)) {
            search.is_stopped.store(true, Relaxed);
        }
        self.goes_on()
    }

    pub fn goes_on(&self) -> bool {
        self.search.is_none_or(|search| !search.is_stopped.load(Relaxed))
    }
}
