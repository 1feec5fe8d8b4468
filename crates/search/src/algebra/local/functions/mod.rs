//! Identities of functions. Each holds wherever the written code has a value.
//!
//! Stable algebra applies only those that add no more than a few roundings. An angle sum is not among them:
//! `sin(a + b)` rounds `a + b`, which for a large `a` loses all of `b`.

mod arguments;
mod terms;

use dagopt_core::{CostModel, Error, Head, Math, Op, Ty, modular};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{has_choices, verify};
use crate::algebra::Search;
use crate::dag::{Block, Dag, NodeId, Rebuilder};

/// One identity can make way for another. How often the block is gone through.
const MOST_PASSES: usize = 4;

/// The block with the identities applied, or `None` if none applies.
pub(super) fn simplify(block: &Block, search: &Search) -> Result<Option<Block>, Error> {
    let mut simplest: Option<Block> = None;
    for _ in 0..MOST_PASSES {
        search.options.unless_cancelled()?;
        let block = simplest.as_ref().unwrap_or(block);
        if block.dag.ids().all(|node| call(&block.dag, node).is_none()) {
            break;
        }
        let mut calls = Calls::new(block, search.model);
        let (simpler, has_changed) = verify::rewrite(block, |out, node| calls.simplify(out, node));
        if !has_changed {
            break;
        }
        simplest = Some(simpler);
    }
    Ok(simplest)
}

fn is_real(dag: &Dag, node: NodeId) -> bool {
    dag.head(node).ty == Ty::REAL && dag.head(node).is_plain()
}

/// The function and the argument of a call with one argument, if its identities hold there.
fn call(dag: &Dag, node: NodeId) -> Option<(Math, NodeId)> {
    match (dag.op(node), dag.operands(node)) {
        (Op::Math(function), &[argument]) if is_real(dag, node) && dag.dialect.platform.knows(function) => {
            Some((function, argument))
        }
        _ => None,
    }
}

fn make(dag: &mut Dag, op: Op, operands: &[NodeId]) -> NodeId {
    dag.insert(Head::new(op, Ty::REAL), operands)
}

/// What is known of the calls of a block. A value is known by its residue at a random point.
struct Calls<'a> {
    dag: &'a Dag,
    uses: Vec<u32>,
    residues: Vec<u64>,
    /// Whether each node is a call, or a product or a quotient that holds one.
    holds_call: Vec<bool>,
    /// Whether each node is a sum that only another sum reads.
    is_inner_sum: Vec<bool>,
    written: FxHashSet<(Math, u64)>,
    made: FxHashMap<(Math, u64), NodeId>,
    is_exact: bool,
    /// Whether every call is made wherever the block runs, and so is known to have a value.
    is_unguarded: bool,
    is_time: bool,
}

impl<'a> Calls<'a> {
    fn new(block: &'a Block, model: CostModel) -> Calls<'a> {
        let (dag, uses) = (&block.dag, block.count_uses());
        let (is_exact, is_unguarded) = (!dag.dialect.keeps_accuracy, !has_choices(block));
        let (mut holds_call, mut is_inner_sum) = (vec![false; dag.len()], vec![false; dag.len()]);
        let (residues, mut written) = (residues(dag, is_exact && is_unguarded), FxHashSet::default());
        for node in dag.ids().filter(|&node| uses[node.index()] > 0) {
            let operands = || dag.operands(node).iter().map(|operand| operand.index());
            written.extend(call(dag, node).map(|(function, argument)| (function, residues[argument.index()])));
            holds_call[node.index()] =
                call(dag, node).is_some() || terms::is_product(dag, node) && operands().any(|index| holds_call[index]);
            if terms::is_sum(dag, node) {
                for index in operands() {
                    is_inner_sum[index] = uses[index] == 1 && terms::is_sum(dag, NodeId(index as u32));
                }
            }
        }
        let (made, is_time) = (FxHashMap::default(), model.is_time());
        Calls { dag, uses, residues, holds_call, is_inner_sum, written, made, is_exact, is_unguarded, is_time }
    }

    fn residue(&self, node: NodeId) -> u64 {
        self.residues[node.index()]
    }

    /// Whether a new call of this function may appear.
    fn has(&self, function: Math) -> bool {
        self.dag.dialect.platform.has(function)
    }

    fn is_private(&self, node: NodeId) -> bool {
        self.uses[node.index()] == 1
    }

    fn simplify(&mut self, out: &mut Rebuilder, node: NodeId) -> Option<NodeId> {
        match call(self.dag, node) {
            Some((function, argument)) => self.simplify_call(out, function, argument),
            None if self.holds_call[node.index()] => self.simplify_product(out, node),
            None if terms::is_sum(self.dag, node) && !self.is_inner_sum[node.index()] => self.simplify_sum(out, node),
            None => None,
        }
    }
}

/// Equal residues are equal values. Unless sums are `opened`, they are also made of the same factors, so that one is
/// as accurate as the other, and has a value wherever the other has one.
fn residues(dag: &Dag, are_opened: bool) -> Vec<u64> {
    let mut residues: Vec<u64> = Vec::with_capacity(dag.len());
    let opaque = |a: u64, b: u64| modular::point(a, (b ^ b >> 32) as usize);
    for node in dag.ids() {
        let [a, b] =
            [dag.operands(node).first(), dag.operands(node).last()].map(|x| x.map_or(0, |x| residues[x.index()]));
        let constant = dag.value(node).and_then(|value| value.to_rational());
        residues.push(match (dag.op(node), constant) {
            (_, Some(constant)) => modular::of(&constant),
            _ if !is_real(dag, node) => modular::point(0, node.index()),
            (Op::Div, _) if b == 0 || dag.value(dag.operands(node)[1]).is_none() => {
                modular::mul(a, modular::point(b, 0))
            }
            (Op::Add, _) if !are_opened && a != b => modular::point(0, node.index()),
            (Op::Sub, _) if !are_opened => modular::negated_if(opaque(a.min(b), a.max(b)), a < b),
            (op, _) => modular::apply(op, a, b).unwrap_or_else(|| modular::point(0, node.index())),
        });
    }
    residues
}
