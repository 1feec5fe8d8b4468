//! The last gate: compares the whole final block with the written one, so that no rule can go round it.
//!
//! A *result* is a value that arithmetic hands to a variable, a store or a call. A *leaf* is one that arithmetic only
//! takes in. Both are followed through every form of the block, so the two forms run on the same leaves.

use dagopt_core::rounding::{Format, Tape};
use dagopt_core::{Error, Op, Options, Ty, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::verdict::spoilt_results;
use crate::algebra::Work;
use crate::algebra::parts::is_always_available;
use crate::dag::{Block, Dag, NodeId, Operands, Rebuilder, rebuild};
use crate::ranges::{InputRanges, leaf_range};

fn is_arithmetic(dag: &Dag, node: NodeId) -> bool {
    dag.head(node).ty == Ty::REAL && dag.head(node).is_arithmetic()
}

/// A written block, whose [`Block::followed`] are its results and then its leaves.
pub(crate) struct LastGate {
    pub written: Block,
    results: usize,
}

impl LastGate {
    pub fn new(mut written: Block) -> LastGate {
        let (dag, uses) = (&written.dag, written.count_uses());
        let (mut is_result, mut is_leaf) = (vec![false; dag.len()], vec![false; dag.len()]);
        if dag.dialect.keeps_accuracy && dag.dialect.ty == Ty::REAL {
            written.steps.iter().for_each(|step| is_result[step.node.index()] = is_arithmetic(dag, step.node));
            for node in dag.ids().filter(|node| uses[node.index()] > 0) {
                let is_inner = is_arithmetic(dag, node);
                for &operand in dag.operands(node).iter().filter(|&&operand| dag.op(operand) != Op::Const) {
                    is_result[operand.index()] |= !is_inner && is_arithmetic(dag, operand);
                    is_leaf[operand.index()] |= is_inner && !is_arithmetic(dag, operand);
                }
            }
        }
        let mut followed: Vec<NodeId> = dag.ids().filter(|node| is_result[node.index()]).collect();
        let results = followed.len();
        followed.extend(dag.ids().filter(|node| is_leaf[node.index()]));
        written.followed = followed;
        LastGate { written, results }
    }

    /// Whether a later form of the block spoils each of the results that it still has.
    pub fn spoilt(
        &self,
        block: &Block,
        range_of: InputRanges,
        budget: Work,
        options: &Options,
    ) -> Result<Vec<bool>, Error> {
        if self.results == 0 {
            return Ok(Vec::new());
        }
        spoilt_results(&self.tapes(block, range_of), self.written.dag.dialect.is_floating_point, budget, options)
    }

    /// The written form and the new one. Leaves that have become one node are one input.
    fn tapes(&self, block: &Block, range_of: InputRanges) -> [Tape; 2] {
        let written = &self.written;

        let mut inputs = Tape::new(Format::of(written.dag.dialect.platform.precision.ty()));
        let [mut old_steps, mut new_steps] = [written, block].map(|form| vec![None; form.dag.len()]);
        for (old, new) in written.followed.iter().zip(&block.followed).skip(self.results) {
            let known = new.some().and_then(|new| new_steps[new.index()]);
            old_steps[old.index()] =
                known.or_else(|| Some(inputs.input(leaf_range(&written.dag, *old, range_of), false)));
            if let Some(new) = new.some() {
                new_steps[new.index()] = old_steps[old.index()];
            }
        }
        // A result whose reader has been dropped is no longer one.
        let live = || (0..self.results).filter(|&result| block.followed[result] != NodeId::NONE);
        [(written, old_steps), (block, new_steps)].map(|(form, steps)| {
            record(&form.dag, inputs.clone(), steps, &Vec::from_iter(live().map(|result| form.followed[result])))
        })
    }

    /// A `sound` form of the block, in which each result that `block` does not spoil is computed as there.
    pub fn mend(&self, block: &Block, is_spoilt: &[bool], sound: &Block) -> Block {
        let (dag, mut new_forms) = (&sound.dag, FxHashMap::default());
        let pairs = || sound.followed.iter().copied().zip(block.followed.iter().copied());
        let mut stays = vec![false; dag.len()];
        for ((old, new), &is_spoilt) in pairs().take(self.results).filter(|pair| pair.1 != NodeId::NONE).zip(is_spoilt)
        {
            if old != NodeId::NONE && is_arithmetic(dag, old) {
                // Two results may be one node here and two there.
                stays[old.index()] |= is_spoilt || new_forms.insert(old, new).is_some_and(|other| other != new);
            }
        }
        for node in dag.ids().rev().filter(|&node| is_arithmetic(dag, node)) {
            if stays[node.index()] {
                dag.operands(node).iter().for_each(|operand| stays[operand.index()] = true);
            }
        }
        let mut is_step = vec![false; dag.len()];
        sound.steps.iter().for_each(|step| is_step[step.node.index()] |= step.is_effect());
        let leaves = pairs()
            .skip(self.results)
            .rev()
            .filter(|pair| pair.0 != NodeId::NONE)
            .map(|(old, new)| (new, old))
            .collect();
        let mut import = Import { block, leaves, is_step, made: vec![NodeId::NONE; block.dag.len()] };
        let replace = |out: &mut Rebuilder, node: NodeId| {
            if stays[node.index()] { None } else { import.node(out, *new_forms.get(&node)?) }
        };
        rebuild(sound, replace).block
    }
}

/// Adds the arithmetic that `outputs` need to a tape. `steps` has the step of each leaf.
fn record(dag: &Dag, mut tape: Tape, mut steps: Vec<Option<u32>>, outputs: &[NodeId]) -> Tape {
    let mut is_needed = vec![false; dag.len()];
    outputs.iter().for_each(|output| is_needed[output.index()] = true);
    for node in dag.ids().rev() {
        if is_needed[node.index()] && is_arithmetic(dag, node) {
            dag.operands(node).iter().for_each(|operand| is_needed[operand.index()] = true);
        }
    }
    for node in dag.ids().filter(|node| is_needed[node.index()]) {
        if is_arithmetic(dag, node) {
            let operands =
                dag.operands(node).iter().map(|operand| steps[operand.index()].expect("operands come first"));
            let mut operands: SmallVec<[u32; 3]> = operands.collect();
            if let (Op::Pow, &[_, exponent]) = (dag.op(node), dag.operands(node))
                && let Some(exponent) = dag.value(exponent).and_then(Value::to_rational)
            {
                // This one counts, since `cbrt(x)` does not round the exponent of `x**(1/3)`.
                operands[1] = tape.constant(exponent.to_f64(), !exponent.fits(tape.format.ty));
            }
            let step = tape.push(dag.op(node), &operands);
            // Both forms round a fragile value alike, as they do a written constant, so neither rounding counts.
            tape.steps[step as usize].is_rounded &= !dag.head(node).is_fragile();
            steps[node.index()] = Some(step);
        } else if steps[node.index()].is_none() {
            steps[node.index()] = Some(tape.constant(dag.value(node).map_or(f64::NAN, |value| value.to_f64()), false));
        }
    }
    tape.outputs = outputs.iter().map(|output| steps[output.index()].expect("it is needed")).collect();
    if !dag.dialect.heeds_nan() {
        tape.spread_nans();
    }
    tape
}

/// Copies arithmetic from the final block into a new form of a sound one.
struct Import<'a> {
    block: &'a Block,
    /// The first leaf of the sound block that each leaf of the final one stands for.
    leaves: FxHashMap<NodeId, NodeId>,
    /// Whether each node of the sound block has a place among the effects.
    is_step: Vec<bool>,
    made: Vec<NodeId>,
}

impl Import<'_> {
    /// `None` if it needs a leaf whose turn has not come.
    fn node(&mut self, out: &mut Rebuilder, root: NodeId) -> Option<NodeId> {
        let (dag, mut pending) = (&self.block.dag, vec![root]);
        while let Some(&node) = pending.last() {
            let is_missing = |node: &NodeId| self.made[node.index()] == NodeId::NONE;
            if !is_missing(&node) {
                pending.pop();
            } else if let Some(value) = dag.value(node) {
                self.made[node.index()] = out.new.dag.constant(Ty::REAL, value.clone());
            } else if !is_arithmetic(dag, node) {
                let leaf = *self.leaves.get(&node)?;
                if !out.has_copied(leaf) && !is_always_available(out.old, leaf, &self.is_step) {
                    return None;
                }
                self.made[node.index()] = out.copy(leaf);
            } else if let Some(operand) = dag.operands(node).iter().copied().find(is_missing) {
                pending.push(operand);
            } else {
                let operands: Operands = dag.operands(node).iter().map(|operand| self.made[operand.index()]).collect();
                self.made[node.index()] = out.new.dag.insert(dag.head(node), &operands);
            }
        }
        Some(self.made[root.index()])
    }
}
