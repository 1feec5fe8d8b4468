//! The versions of a block from which the search starts, and the choice among its results.
//!
//! Identities of functions and relations among atoms can hide what the search would share. So the block with them and
//! the block without them compete, and each result must pass the gate.

use std::cmp::min_by_key;

use dagopt_core::{Cost, Error, Level, Op};

use super::relations::Extent;
use super::stable::LastGate;
use super::{Search, improve_parts, local, relations, settle};
use crate::dag::Block;
use crate::ranges::InputRanges;

/// -O3 goes on with at most so many versions, and with none that is behind by more than one in this many after -O2.
const MOST_DEEPENED: usize = 2;
const CATCHING_UP: usize = 3;
/// The search does not start from the written form if the first reduction saves one in so many of its operations, and at
/// least so many.
const OUTDONE_SHARE: usize = 5;
const OUTDONE_OPERATIONS: usize = 32;
/// A block of more nodes than this gets its relations and local rewrites only before the search.
const MOST_POLISHED: usize = 20_000;

pub(super) struct Contest<'a> {
    pub gate: &'a LastGate,
    pub ranges: InputRanges<'a>,
    pub search: &'a Search<'a>,
}

/// The block after its local rewrites, or as the relations among its atoms reduce it.
struct Base {
    block: Block,
    has_passed_gate: bool,
}

/// A version of the block, and what -O2 has made of it.
struct Trial {
    start: Block,
    result: Block,
    total: usize,
}

impl Contest<'_> {
    pub fn best(&self, level: Level) -> Result<Block, Error> {
        let mut trials = Vec::new();
        for base in self.bases()? {
            let sound = base.has_passed_gate.then(|| base.block.clone());
            for start in local::with_fewer_calls(&base.block, self.search)?.into_iter().chain([base.block]) {
                let (start, result) = settle(start, self.ranges, self.search)?;
                let result = self.polished(result, &start)?;
                let result = self.mended_cautiously(result, sound.as_ref().unwrap_or(&self.gate.written))?;
                trials.push(Trial { total: self.cost(&result).total, start, result });
            }
        }
        trials.sort_by_key(|trial| trial.total);
        let Trial { start, result: mut best, total } = trials.remove(0);
        if level == Level::O3 {
            trials.retain(|trial| trial.total <= total + total / CATCHING_UP);
            for start in [start].into_iter().chain(trials.into_iter().map(|trial| trial.start)).take(MOST_DEEPENED) {
                best = self.deepened(&start, best)?;
            }
        }
        Ok(best)
    }

    fn cost(&self, block: &Block) -> Cost {
        block.cost(self.search.model)
    }

    fn bases(&self) -> Result<Vec<Base>, Error> {
        let simple = local::simplify(&self.gate.written, self.search.options)?;
        let extents: &[Extent] = if simple.dag.dialect.keeps_accuracy {
            &[Extent::Brackets]
        } else {
            &[Extent::Brackets, Extent::Degree, Extent::Sines]
        };
        let reduced = relations::reduced(&simple, extents, self.ranges, self.search);
        let mut bases = vec![Base { block: simple, has_passed_gate: false }];
        let written = self.cost(&bases[0].block).total;
        for block in reduced {
            bases.push(Base { block: self.mended(block, &self.gate.written, Level::O2)?, has_passed_gate: true });
        }
        let saving = bases.get(1).map_or(0, |first| written.saturating_sub(self.cost(&first.block).total));
        if saving >= (written / OUTDONE_SHARE).max(OUTDONE_OPERATIONS * self.search.model.unit()) {
            bases.remove(0);
        }
        Ok(bases)
    }

    /// The search can bring together what a relation or a local rewrite needs, as it does in `(x/r)*(y/r)` for a root `r`
    /// and in `c*(a & b) + c*(a | b)`.
    fn polished(&self, block: Block, start: &Block) -> Result<Block, Error> {
        if block.dag.len() > MOST_POLISHED || self.cost(&block) >= self.cost(start) {
            return Ok(block);
        }
        let mut versions = relations::reduced(&block, &[Extent::Brackets], self.ranges, self.search);
        let has_laws = |op: Op| matches!(op, Op::And | Op::Or | Op::Xor) || op.extreme().is_some();
        if block.dag.ids().any(|node| has_laws(block.dag.op(node))) {
            versions.push(local::simplify(versions.last().unwrap_or(&block), self.search.options)?);
        }
        Ok(versions.into_iter().fold(block, |best, version| min_by_key(best, version, |block| self.cost(block).total)))
    }

    /// What -O3 makes of `start`, unless `best` is better.
    fn deepened(&self, start: &Block, best: Block) -> Result<Block, Error> {
        let search =
            |start| improve_parts(start, self.ranges, Level::O3, false, self.search).map(|result| result.block);
        let mut deeper = self.polished(search(start)?, start)?;
        if self.cost(&deeper) >= self.cost(&best) {
            return Ok(best);
        }
        let is_spoilt = self.spoilt(&deeper, Level::O3)?;
        if is_spoilt.contains(&true) {
            // The mended results share little with the others, until they are searched together.
            let mended = self.gate.mend(&deeper, &is_spoilt, &best);
            let again = self.mended(search(&mended)?, &mended, Level::O3)?;
            deeper = min_by_key(mended, again, |block| self.cost(block));
        }
        Ok(min_by_key(best, deeper, |block| self.cost(block)))
    }

    fn spoilt(&self, block: &Block, level: Level) -> Result<Vec<bool>, Error> {
        self.search.options.unless_cancelled()?;
        let size = self.gate.written.dag.len().max(1);
        self.gate.spoilt(block, self.ranges, self.search.budget(level, size, size), self.search.options)
    }

    /// A block whose spoilt results are taken from a `sound` form.
    fn mended(&self, block: Block, sound: &Block, level: Level) -> Result<Block, Error> {
        let is_spoilt = self.spoilt(&block, level)?;
        Ok(if is_spoilt.contains(&true) { self.gate.mend(&block, &is_spoilt, sound) } else { block })
    }

    /// The same, but they may also come from a cautious search on that form, which passes the gate too.
    fn mended_cautiously(&self, block: Block, sound: &Block) -> Result<Block, Error> {
        let is_spoilt = self.spoilt(&block, Level::O2)?;
        if !is_spoilt.contains(&true) {
            return Ok(block);
        }
        let simple = local::simplify(sound, self.search.options)?;
        let cautious = improve_parts(&simple, self.ranges, Level::O2, true, self.search)?.block;
        let cautious = self.mended(cautious, sound, Level::O2)?;
        let [from_sound, from_cautious] = [sound, &cautious].map(|sound| self.gate.mend(&block, &is_spoilt, sound));
        let mended = min_by_key(from_sound, from_cautious, |block| self.cost(block));
        let best = min_by_key(mended, cautious, |block| self.cost(block));
        // Results in two forms share little, so no search at all may do better.
        if self.cost(&simple) < self.cost(&best) && !self.spoilt(&simple, Level::O2)?.contains(&true) {
            return Ok(simple);
        }
        Ok(best)
    }
}
