//! The iterative algorithm that solves every problem of data flow with gen and kill sets.

use dagopt_core::Error;
use dagopt_core::limits::LIVE_SET_BYTES;
use fixedbitset::FixedBitSet as Set;

use crate::say;
use crate::view::Outline;

/// A set becomes `generated ∪ (set - killed)`.
#[derive(Clone)]
pub(crate) struct Transfer {
    pub generated: Set,
    pub killed: Set,
}

impl Transfer {
    pub fn nothing(items: usize) -> Transfer {
        Transfer { generated: Set::with_capacity(items), killed: Set::with_capacity(items) }
    }

    fn apply(&self, set: &mut Set) {
        set.difference_with(&self.killed);
        set.union_with(&self.generated);
    }
}

pub(crate) struct Problem {
    /// The name of each thing that a set can hold.
    pub items: Vec<String>,
    pub is_forward: bool,
    /// Whether an item must come along all paths, and not along any.
    pub needs_all_paths: bool,
    /// The set at the entry, or for a backward problem at the exit.
    pub boundary: Set,
    /// For each instruction.
    pub transfers: Vec<Transfer>,
}

/// The sets at the top and at the bottom of a block.
#[derive(Clone, PartialEq)]
pub(crate) struct Sets {
    pub top: Set,
    pub bottom: Set,
}

pub(crate) struct Solution {
    pub problem: Problem,
    /// Both by block.
    pub transfers: Vec<Transfer>,
    pub sets: Vec<Sets>,
    /// The sets after each pass, if those are kept. The last pass changes nothing that is passed on.
    pub passes: Vec<Vec<Sets>>,
}

impl Problem {
    /// The instructions of a block in the direction of the flow.
    fn indices(&self, outline: &Outline, block: usize) -> Vec<usize> {
        let code = outline.blocks[block].code.clone();
        if self.is_forward { code.collect() } else { code.rev().collect() }
    }

    fn transfer(&self, outline: &Outline, block: usize) -> Transfer {
        let mut whole = Transfer::nothing(self.items.len());
        for next in self.indices(outline, block).into_iter().map(|index| &self.transfers[index]) {
            next.apply(&mut whole.generated);
            whole.killed.union_with(&next.killed);
        }
        // The books do not call an expression killed that the block computes again.
        if self.needs_all_paths {
            whole.killed.difference_with(&whole.generated);
        }
        whole
    }

    /// The blocks from which each block gets its set. `None` is the boundary.
    fn sources(&self, outline: &Outline) -> Vec<Vec<Option<usize>>> {
        let mut sources = vec![Vec::new(); outline.blocks.len()];
        for (from, block) in outline.blocks.iter().enumerate() {
            if self.is_forward {
                sources[from].extend((from == 0).then_some(None));
                block.edges.iter().filter_map(|edge| edge.to).for_each(|to| sources[to].push(Some(from)));
            } else {
                sources[from].extend(block.edges.iter().map(|edge| edge.to));
            }
        }
        sources
    }

    /// Visits the blocks in their order, or backwards, until nothing changes.
    fn iterate(self, outline: &Outline, mut after_pass: impl FnMut(&Problem, &[Sets])) -> Solution {
        let (count, sources) = (outline.blocks.len(), self.sources(outline));
        let transfers: Vec<Transfer> = (0..count).map(|block| self.transfer(outline, block)).collect();
        let mut start = Set::with_capacity(self.items.len());
        start.set_range(.., self.needs_all_paths);
        let mut sets = vec![Sets { top: start.clone(), bottom: start.clone() }; count];
        loop {
            let mut has_changed = false;
            for block in (0..count).map(|place| if self.is_forward { place } else { count - 1 - place }) {
                let mut incoming = start.clone();
                for source in &sources[block] {
                    let set = source.map_or(&self.boundary, |source| self.leaving(&sets[source]));
                    if self.needs_all_paths { incoming.intersect_with(set) } else { incoming.union_with(set) }
                }
                let mut leaving = incoming.clone();
                transfers[block].apply(&mut leaving);
                has_changed |= leaving != *self.leaving(&sets[block]);
                sets[block] = if self.is_forward {
                    Sets { top: incoming, bottom: leaving }
                } else {
                    Sets { top: leaving, bottom: incoming }
                };
            }
            after_pass(&self, &sets);
            if !has_changed {
                return Solution { problem: self, transfers, sets, passes: Vec::new() };
            }
        }
    }

    fn leaving<'a>(&self, sets: &'a Sets) -> &'a Set {
        if self.is_forward { &sets.bottom } else { &sets.top }
    }

    pub fn solve(self, outline: &Outline) -> Solution {
        self.iterate(outline, |_, _| {})
    }

    /// About how many bytes these sets take as a table.
    fn bytes(&self, sets: &[Sets]) -> usize {
        const ROW_BYTES: usize = 128;
        let bytes = |set: &Set| set.ones().map(|item| self.items[item].len() + ", ".len()).sum::<usize>();
        sets.iter().map(|sets| ROW_BYTES + bytes(&sets.top) + bytes(&sets.bottom)).sum()
    }

    /// A solution that is small enough to be listed.
    pub fn solve_to_show(self, outline: &Outline, keeps_passes: bool) -> Result<Solution, Error> {
        let (mut passes, mut bytes) = (Vec::new(), 0);
        let solution = self.iterate(outline, |problem, sets| {
            if keeps_passes && bytes <= LIVE_SET_BYTES {
                bytes += problem.bytes(sets);
                passes.push(sets.to_vec());
            }
        });
        if bytes + solution.problem.bytes(&solution.sets) > LIVE_SET_BYTES {
            return Err(Error::new(say::sets_too_long(LIVE_SET_BYTES >> 20)));
        }
        Ok(Solution { passes, ..solution })
    }

    pub fn names(&self, set: &Set) -> Vec<&str> {
        set.ones().map(|item| self.items[item].as_str()).collect()
    }
}

impl Solution {
    /// For each instruction, the set that flows into it: the one before it, or for a backward problem after it.
    pub fn at_instructions(&self, outline: &Outline) -> Vec<Set> {
        let mut all = vec![Set::new(); outline.function.code.len()];
        for (block, sets) in self.sets.iter().enumerate() {
            let mut set = if self.problem.is_forward { &sets.top } else { &sets.bottom }.clone();
            for index in self.problem.indices(outline, block) {
                all[index] = set.clone();
                self.problem.transfers[index].apply(&mut set);
            }
        }
        all
    }
}
