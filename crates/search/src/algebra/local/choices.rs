//! Laws of choices. Each gives the very same value, so they also hold in floating point.

use dagopt_core::{Op, Relation};
use rustc_hash::FxHashMap;

use crate::dag::{Dag, NodeId, Operands, Rebuilder};

#[derive(Default)]
pub(super) struct Choices {
    /// The first comparison with each relation and operands.
    comparisons: FxHashMap<(Relation, NodeId, NodeId), NodeId>,
}

/// Whether a node is plain arithmetic, whose value its operands alone decide.
fn is_arithmetic(dag: &Dag, node: NodeId) -> bool {
    let head = dag.head(node);
    head.is_open() && head.is_arithmetic()
}

impl Choices {
    /// The new node for an old one, if a law applies. `uses` are those of the old nodes.
    pub fn simplify(&mut self, out: &mut Rebuilder, node: NodeId, uses: &[u32]) -> Option<NodeId> {
        let (dag, head) = (&out.old.dag, out.old.dag.head(node));
        // LLVM has these laws itself, and knows what they do to poison.
        if dag.dialect.poison || !is_arithmetic(dag, node) {
            return None;
        }
        let simpler = match (head.op, dag.operands(node)) {
            (Op::Select, &[condition, a, b]) => {
                let (condition, a, b) = self.opposite(dag, condition).map_or((condition, a, b), |other| (other, b, a));
                let is_changed = condition != dag.operands(node)[0];
                let plain = |out: &mut Rebuilder| {
                    let operands = [condition, a, b].map(|operand| out.copy(operand));
                    out.new.dag.insert(head, &operands)
                };
                hoist(out, node, [condition, a, b], uses).or_else(|| is_changed.then(|| plain(out)))
            }
            (op, &[a, b]) => {
                if let Op::Compare(relation) = op {
                    self.comparisons.entry((relation, a, b)).or_insert(node);
                    self.comparisons.entry((relation.mirrored(), b, a)).or_insert(node);
                }
                merge(out, node, [a, b], uses)
            }
            _ => None,
        }?;
        Some(simpler)
    }

    /// An earlier comparison that holds exactly where `condition` does not, as `a > b` is to `a <= b`.
    fn opposite(&self, dag: &Dag, condition: NodeId) -> Option<NodeId> {
        let head = dag.head(condition);
        let (Op::Compare(relation), &[a, b]) = (head.op, dag.operands(condition)) else { return None };
        // With a NaN, both of two opposite orders are false.
        let is_total =
            !head.operand_ty().is_float() && !head.is_fragile() || matches!(relation, Relation::Eq | Relation::Ne);
        self.comparisons
            .get(&(relation.negated(), a, b))
            .copied()
            .filter(|&other| other < condition && is_total && head.is_open())
    }
}

/// If two arms are the same operation, and differ in one operand only: its place, and that operand of each.
fn alike(dag: &Dag, [a, b]: [NodeId; 2], uses: &[u32]) -> Option<(usize, [NodeId; 2])> {
    let (head, left, mut right) = (dag.head(a), dag.operands(a), Operands::from_slice(dag.operands(b)));
    let is_private = |arm: NodeId| uses[arm.index()] == 1 && is_arithmetic(dag, arm);
    if !is_private(a) || !is_private(b) || head != dag.head(b) || left.len() != right.len() {
        return None;
    }
    if head.op.mirrored() == Some(head.op) && (left[0] == right[1] || left[1] == right[0]) {
        right.reverse();
    }
    let mut different = (0..left.len()).filter(|&slot| left[slot] != right[slot]);
    // A constant exponent makes a power cheap.
    let slot = different.next().filter(|&slot| different.next().is_none() && (head.op, slot) != (Op::Pow, 1))?;
    Some((slot, [left[slot], right[slot]]))
}

/// `c ? a + x : a + y` ==> `a + (c ? x : y)`, and so on into `x` and `y`.
fn hoist(out: &mut Rebuilder, node: NodeId, [condition, a, b]: [NodeId; 3], uses: &[u32]) -> Option<NodeId> {
    let (dag, mut arms, mut common) = (&out.old.dag, [a, b], Vec::new());
    while let Some((slot, inner)) = alike(dag, arms, uses) {
        common.push((std::mem::replace(&mut arms, inner)[0], slot));
    }
    common.first()?;
    let operands = [condition, arms[0], arms[1]].map(|operand| out.copy(operand));
    let choice = out.new.dag.insert(dag.head(node), &operands);
    Some(common.into_iter().rev().fold(choice, |inner, (outer, slot)| {
        let mut operands: Operands = dag.operands(outer).iter().map(|&operand| out.copy(operand)).collect();
        operands[slot] = inner;
        out.new.dag.insert(dag.head(outer), &operands)
    }))
}

/// `(c ? a : 0) + (c ? b : 0)` ==> `c ? a + b : 0`, wherever the operation on one pair of arms folds.
fn merge(out: &mut Rebuilder, node: NodeId, operands: [NodeId; 2], uses: &[u32]) -> Option<NodeId> {
    let head = out.old.dag.head(node);
    if operands.iter().any(|operand| uses[operand.index()] > 1) {
        return None;
    }
    // The new nodes are looked at, so that a long sum merges one term after another.
    let [first, second] = operands.map(|operand| out.copy(operand));
    let dag = &mut out.new.dag;
    let (choice, &[condition, a, b], &[same, c, d]) = (dag.head(first), dag.operands(first), dag.operands(second))
    else {
        return None;
    };
    let folds = |pair: [NodeId; 2]| pair.iter().all(|&arm| dag.value(arm).is_some());
    if choice.op != Op::Select
        || !choice.is_open()
        || choice != dag.head(second)
        || same != condition
        || !(folds([a, c]) || folds([b, d]))
    {
        return None;
    }
    let arms = [[a, c], [b, d]].map(|pair| dag.insert(head, &pair));
    Some(dag.insert(choice, &[condition, arms[0], arms[1]]))
}
