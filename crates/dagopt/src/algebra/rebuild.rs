//! Copies a block into a new DAG, through the identities.

use crate::dag::{Block, Dag, NodeId, Operands, Step};
use crate::ir::{Effect, Op, Var};

pub(super) struct Rebuilder<'a> {
    old: &'a Block,
    pub new: Block,
    /// The new node for each old one that has been copied.
    copies: Vec<NodeId>,
}

impl<'a> Rebuilder<'a> {
    pub fn new(old: &'a Block) -> Rebuilder<'a> {
        let mut dag = Dag::new(old.dag.dialect, true, old.dag.len());
        dag.rules = old.dag.rules;
        Rebuilder { old, new: Block::new(dag), copies: vec![NodeId::NONE; old.dag.len()] }
    }

    pub fn finish(mut self, mut replace: impl FnMut(&mut Self, NodeId) -> Option<NodeId>) -> Block {
        let (old, uses) = (self.old, self.old.count_uses());
        let mut is_new = vec![false; old.dag.len()];
        for node in old.dag.ids().filter(|&node| uses[node.index()] > 0 || old.dag.op(node) == Op::Input) {
            let (known, head) = (self.new.dag.len(), old.dag.head(node));
            let copy = replace(&mut self, node).unwrap_or_else(|| {
                let operands: Operands =
                    old.dag.operands(node).iter().map(|operand| self.copies[operand.index()]).collect();
                match old.dag.value(node) {
                    Some(value) => self.new.dag.constant(head.ty, value.clone()),
                    None if head.op == Op::Input || head.effect() == Effect::Ordered => {
                        self.new.dag.append(head, &operands)
                    }
                    None => self.new.dag.insert(head, &operands),
                }
            });
            self.copies[node.index()] = copy;
            is_new[node.index()] = copy.index() >= known && self.new.dag.op(copy) == head.op;
            let origin = old.origins[node.index()];
            (known..self.new.dag.len())
                .for_each(|new| self.new.origin_mut(NodeId(new as u32)).statement = origin.statement);
            if self.new.origin_mut(copy).name == Var::NONE {
                self.new.origin_mut(copy).name = origin.name;
            }
        }
        let steps = old.steps.iter().filter(|step| !step.is_effect() || is_new[step.node.index()]);
        self.new.steps = steps.map(|step| Step { node: self.copies[step.node.index()], var: step.var }).collect();
        let copy = |node: &NodeId| self.copies[node.index()];
        self.new.late_inputs = old.late_inputs.iter().map(|(input, call)| (copy(input), copy(call))).collect();
        self.new.close();
        self.new
    }
}
