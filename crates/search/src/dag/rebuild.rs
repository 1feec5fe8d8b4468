//! Copies a block into a new DAG, through the identities, with some nodes replaced.

use dagopt_core::{Effect, Op, Var};

use super::{Block, Dag, NodeId, Operands, Outcome, Step};

pub struct Rebuilder<'a> {
    pub old: &'a Block,
    pub new: Block,
    /// The new node for each old one that has been copied.
    copies: Vec<NodeId>,
    merges: usize,
}

/// A block, and how many of the nodes that were only copied have turned out to be equal to others, or trivial.
pub struct Rebuilt {
    pub block: Block,
    pub merges: usize,
}

/// `replace` sees every live node in order. It answers `None` to have it copied, and `NONE` to drop it.
pub fn rebuild(old: &Block, mut replace: impl FnMut(&mut Rebuilder, NodeId) -> Option<NodeId>) -> Rebuilt {
    let dag = Dag::new(old.dag.dialect, true, old.dag.len());
    let mut out = Rebuilder { old, new: Block::new(dag), copies: vec![NodeId::NONE; old.dag.len()], merges: 0 };
    let (uses, mut is_new) = (old.count_uses(), vec![false; old.dag.len()]);
    for node in old.dag.ids().filter(|&node| uses[node.index()] > 0 || old.dag.op(node) == Op::Input) {
        let known = out.new.dag.len();
        let Some(copy) = replace(&mut out, node).unwrap_or_else(|| out.copy(node)).some() else { continue };
        out.copies[node.index()] = copy;
        is_new[node.index()] = copy.index() >= known && out.new.dag.op(copy) == old.dag.op(node);
        for new in known..out.new.dag.len() {
            out.new.origin_mut(NodeId(new as u32)).statement = old.origins[node.index()].statement;
        }
        out.inherit_name(copy, node);
    }
    let Rebuilder { mut new, copies, merges, .. } = out;
    let steps = old.steps.iter().filter(|step| !step.is_effect() || is_new[step.node.index()]);
    new.steps = steps.map(|step| Step { node: copies[step.node.index()], var: step.var }).collect();
    new.late_inputs =
        old.late_inputs.iter().map(|(input, call)| (copies[input.index()], copies[call.index()])).collect();
    new.followed =
        old.followed.iter().map(|node| node.some().map_or(NodeId::NONE, |node| copies[node.index()])).collect();
    new.close();
    Rebuilt { block: new, merges }
}

impl Rebuilder<'_> {
    /// The new node for an old one. If its turn has not come, it must be a leaf, or have only leaves as operands.
    pub fn copy(&mut self, node: NodeId) -> NodeId {
        if let Some(copy) = self.copies[node.index()].some() {
            return copy;
        }
        let (old, head) = (&self.old.dag, self.old.dag.head(node));
        let mut operands = Operands::new();
        for &operand in old.operands(node) {
            operands.push(self.copies[operand.index()].some().unwrap_or_else(|| self.copy(operand)));
        }
        let dag = &mut self.new.dag;
        let copy = match old.value(node) {
            Some(value) => dag.constant(head.ty, value.clone()),
            None if head.op == Op::Input || head.effect() == Effect::Ordered => dag.append(head, &operands),
            None => dag.insert(head, &operands),
        };
        self.merges += usize::from(head.op != Op::Const && dag.outcome != Outcome::Created);
        self.copies[node.index()] = copy;
        copy
    }

    pub fn has_copied(&self, node: NodeId) -> bool {
        self.copies[node.index()] != NodeId::NONE
    }

    /// A new node has the value of an old one, and takes its name unless it has one.
    pub fn inherit_name(&mut self, new: NodeId, old: NodeId) {
        let origin = self.new.origin_mut(new);
        if origin.name == Var::NONE {
            origin.name = self.old.origins[old.index()].name;
        }
    }
}
