//! Keeps what may fail under a guard out of the parts that are needed elsewhere.
//!
//! The algebra takes every atom of a part to have a value, and every divisor not to be zero. In `x != 0 ? a/x : 0`
//! that holds only where `x != 0` does. So nodes are in one part only if they have the same scope: wherever any
//! node of a scope is needed, all of them have values.

use dagopt_core::{Failure, Guard, Guards, Op};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::dag::{Block, Dag, NodeId};

/// The nodes that are not zero wherever the program runs, since it always divides by them.
fn nonzero_nodes(dag: &Dag, guards: &Guards) -> Vec<bool> {
    let is_product = |node| dag.op(node) == Op::Mul && !dag.head(node).ty.is_int() && dag.head(node).is_plain();
    let mut is_nonzero: Vec<bool> =
        dag.ids().map(|node| dag.value(node).is_some_and(|value| !value.is_zero())).collect();
    for node in dag.ids().rev() {
        if dag.head(node).failure() == Failure::ZeroDivisor && guards.demands[node.index()].is_always() {
            is_nonzero[dag.operands(node)[1].index()] = true;
        } else if is_product(node) && is_nonzero[node.index()] {
            dag.operands(node).iter().for_each(|factor| is_nonzero[factor.index()] = true);
        }
    }
    for node in dag.ids().filter(|&node| is_product(node)) {
        is_nonzero[node.index()] |= dag.operands(node).iter().all(|factor| is_nonzero[factor.index()]);
    }
    is_nonzero
}

/// For each array and each place among its indices, the largest constant at which the program always reads it.
fn last_indices(dag: &Dag, guards: &Guards) -> FxHashMap<(NodeId, usize), i64> {
    let mut last = FxHashMap::default();
    for load in dag.ids().filter(|&node| dag.op(node) == Op::Load && guards.demands[node.index()].is_always()) {
        let operands = dag.operands(load);
        for (place, index) in
            operands[1..].iter().enumerate().filter_map(|(place, &index)| Some((place, dag.integer(index)?)))
        {
            let known = last.entry((operands[0], place)).or_insert(index);
            *known = index.max(*known);
        }
    }
    last
}

fn may_fail(dag: &Dag, node: NodeId, is_nonzero: &[bool], last_indices: &FxHashMap<(NodeId, usize), i64>) -> bool {
    let (head, operands) = (dag.head(node), dag.operands(node));
    match head.failure() {
        // One that traps runs in its place, whether it is chosen or not.
        Failure::ZeroDivisor => !dag.dialect.division_traps && !is_nonzero[operands[1].index()],
        Failure::Unknown if head.op == Op::Load => {
            let is_inside = |(place, &index): (usize, &NodeId)| {
                dag.integer(index).is_some_and(|index| Some(&index) <= last_indices.get(&(operands[0], place)))
            };
            !operands[1..].iter().enumerate().all(is_inside)
        }
        Failure::Domain | Failure::Unknown => true,
        // A float has a value there, but not one that obeys the laws of a field.
        Failure::Never => head.op == Op::Div && !is_nonzero[operands[1].index()],
    }
}

/// A number for the scope of each node; zero for those that have values wherever the program runs. It is empty if
/// the block has no choice.
pub(super) fn scopes(block: &Block) -> Vec<u32> {
    let dag = &block.dag;
    if dag.ids().all(|node| dag.op(node) != Op::Select) {
        return Vec::new();
    }
    let guards = Guards::new(dag.len(), block.roots().map(NodeId::index), |index| {
        let (op, operands) = (dag.op(NodeId(index as u32)), dag.operands(NodeId(index as u32)));
        let arm = move |slot: usize| (op == Op::Select && slot > 0).then(|| (operands[0].index(), slot == 1));
        let computed =
            operands.iter().enumerate().filter(|(_, operand)| !matches!(dag.op(**operand), Op::Input | Op::Const));
        computed.map(move |(slot, operand)| (operand.index(), arm(slot)))
    });
    let is_nonzero = nonzero_nodes(dag, &guards);
    let last_indices = last_indices(dag, &guards);
    let (mut scopes, mut by_cases) = (vec![0; dag.len()], FxHashMap::<SmallVec<[Guard; 2]>, u32>::default());
    for node in dag.ids().filter(|node| guards.scope(node.index()).is_some()) {
        let demand = &guards.demands[node.index()];
        let reads_failure = dag.operands(node).iter().any(|operand| scopes[operand.index()] != 0);
        if !demand.is_always() && (reads_failure || may_fail(dag, node, &is_nonzero, &last_indices)) {
            let (mut cases, own) = (demand.cases.clone(), node.0 + 1);
            cases.sort_unstable();
            scopes[node.index()] = if demand.rest.is_some() { own } else { *by_cases.entry(cases).or_insert(own) };
        }
    }
    // A node that cannot fail may join any scope that covers its uses, and has most in common with that one.
    for (index, scope) in scopes.iter_mut().enumerate().filter(|(_, scope)| **scope == 0) {
        let cases: Option<SmallVec<[Guard; 2]>> = guards.scope(index).map(|guard| smallvec![guard]);
        *scope = cases.and_then(|cases| by_cases.get(&cases).copied()).unwrap_or(0);
    }
    scopes
}
