//! `-O2` and `-O3`: the algebra of one block. docs/algorithm.md has a section for each of its folders.

mod anneal;
mod construct;
mod contest;
mod forms;
mod linear;
mod local;
mod lower;
mod parts;
mod relations;
mod rounded;
mod search;
mod stable;
#[cfg(test)]
mod testing;

use dagopt_core::{Error, ErrorKind, Level, Ty, parallel};

use crate::algebra::stable::Survey;
use crate::dag::{Block, Rebuilt};
use crate::ranges::InputRanges;
use crate::say;
use contest::Contest;
use lower::{Lowering, lower, verify};
use parts::Partition;
use search::Task;
use stable::{Care, LastGate, Probes};

pub(crate) use search::Search;

/// Work is counted, never timed, so that results repeat. A unit is one move of the annealer, about 100 ns. It has
/// 64 bits on every machine.
type Work = u64;

/// One part's result can show two atoms of another to be equal. How often the parts are then done again.
const MOST_ROUNDS: usize = 4;
/// Another round needs at least one such atom among this many nodes.
const NODES_PER_MERGE: usize = 2_000;

/// The parts of a block with fewer nodes than this are not worth a thread.
const THREADED_NODES: usize = 20_000;
/// Threads take whole parts only if each is less than one in this many of the block, so that none works alone for long.
const FEWEST_SCATTERED_PARTS: usize = 4;

/// The same block at no higher cost.
pub(crate) fn optimize(block: Block, ranges: InputRanges, level: Level, search: &mut Search) -> Result<Block, Error> {
    let (model, digits) = (search.model, search.options.digits);
    // With `digits`, the caller has asked for results that are right to only so many.
    let gate =
        LastGate::new(if digits > 0 { rounded::relate_constants(&block, model, search.options)? } else { block });
    let best = Contest { gate: &gate, ranges, search }.best(level)?;
    if level == Level::O3 {
        search.leave_block();
    }
    Ok(std::cmp::min_by_key(best, gate.written, |block| block.cost(model)))
}

/// The block with which the last round at -O2 began, and its result.
fn settle(mut start: Block, ranges: InputRanges, search: &Search) -> Result<(Block, Block), Error> {
    let mut result = improve_parts(&start, ranges, Level::O2, false, search)?;
    for _ in 1..MOST_ROUNDS {
        if result.merges * NODES_PER_MERGE < start.dag.len().max(1) {
            break;
        }
        start = result.block;
        result = improve_parts(&start, ranges, Level::O2, false, search)?;
    }
    Ok((start, result.block))
}

fn improve_parts(
    block: &Block,
    ranges: InputRanges,
    level: Level,
    is_cautious: bool,
    search: &Search,
) -> Result<Rebuilt, Error> {
    search.options.unless_cancelled()?;
    let (partition, options) = (Partition::new(block), search.options);
    options.unless_cancelled()?;
    let all: usize = partition.members.iter().map(Vec::len).sum();
    let budget = |level, index: usize| search.budget(level, partition.members[index].len(), all);
    let meter = search.meter((0..partition.members.len()).map(|index| budget(level, index) as f64).sum());
    // The threads share either the parts or the search within each.
    let is_scattered =
        all >= THREADED_NODES && partition.members.iter().all(|nodes| FEWEST_SCATTERED_PARTS * nodes.len() < all);
    let (outer_jobs, jobs) = if is_scattered { (options.jobs, 1) } else { (1, options.jobs) };
    let has_real_numbers = partition.members.iter().any(|nodes| !block.dag.head(nodes[0]).ty.is_int());
    let survey = (block.dag.dialect.keeps_accuracy && has_real_numbers).then(|| Survey::new(&block.dag, ranges));
    let lowerings = parallel::map(outer_jobs, 0..partition.members.len(), |index| {
        options.unless_cancelled().ok()?;
        let part = partition.part(block, index, search.model);
        let care = survey.as_ref().and_then(|survey| Care::new(&part, survey));
        let improve = |level, seed, meter, known| {
            let (care, budget) = (care.as_ref(), budget(level, index));
            let probes = care.map(|care| Probes::new(&part, care, budget, meter));
            Task { part: &part, probes: probes.as_ref(), budget, seed, jobs, meter, checks_each: false, is_cautious }
                .improve(known)
        };
        let quiet = search.silent_meter();
        let mut best = improve(Level::O2, 0, &quiet, None);
        if level == Level::O3 {
            best = improve(level, options.seed, &meter, best);
        }
        // Flags such as `nsw` let later passes vectorize, so they are put at risk only to save an operation.
        let has_flags = part.nodes.iter().any(|&node| block.dag.head(node).flags != part.head.flags);
        let is_at_risk = has_flags && part.head.ty.is_int();
        let best = best.filter(|best| !is_at_risk || part.cost_of(&best.circuit).total < part.cost.total)?;
        let mut lowering = Lowering::new(part, best.circuit);
        if !verify::agrees(&block.dag, &lowering) {
            return Some(None);
        }
        if has_flags && lowering.part.head.ty != Ty::REAL {
            lowering.keep_flags(&block.dag);
        }
        Some(Some(Box::new(lowering)))
    });
    options.unless_cancelled()?;
    let lowerings: Vec<Box<Lowering>> = lowerings.into_iter().flatten().collect::<Option<_>>().ok_or_else(|| {
        let message = say::failed_own_check();
        Error::new(message).of_kind(ErrorKind::Internal)
    })?;
    Ok(lower(block, &lowerings))
}
