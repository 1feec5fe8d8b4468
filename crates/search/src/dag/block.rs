//! A basic block as a DAG and an ordered list of what it must do.

use dagopt_core::{Cost, CostModel, Effect, Instr, Op, Var};
use rustc_hash::FxHashMap;

use super::{Dag, NodeId};

/// Either a node that keeps its place among the effects, or a value that a variable must hold at the
/// next step that can see it: a call, a pointer, or the end of the block.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub node: NodeId,
    /// [`Var::NONE`] for an effect.
    pub var: Var,
}

impl Step {
    pub fn effect(node: NodeId) -> Step {
        Step { node, var: Var::NONE }
    }

    pub fn is_effect(self) -> bool {
        self.var == Var::NONE
    }
}

/// Where a node came from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// The first variable that was assigned this value.
    pub name: Var,
    pub statement: u32,
}

impl Origin {
    pub const UNKNOWN: Origin = Origin { name: Var::NONE, statement: Instr::GENERATED };
}

/// Pure nodes float; the effects among the steps are in the order of their ids.
#[derive(Clone)]
pub struct Block {
    pub dag: Dag,
    pub steps: Vec<Step>,
    /// One for each node.
    pub origins: Vec<Origin>,
    /// For an input that is read after a call may have changed it: that call.
    pub late_inputs: FxHashMap<NodeId, NodeId>,
    /// Nodes that someone follows from one form of the block to the next. One that has been dropped is `NONE`.
    pub followed: Vec<NodeId>,
}

impl Block {
    pub fn new(dag: Dag) -> Block {
        Block { dag, steps: Vec::new(), origins: Vec::new(), late_inputs: FxHashMap::default(), followed: Vec::new() }
    }

    #[inline]
    pub fn origin_mut(&mut self, node: NodeId) -> &mut Origin {
        if self.origins.len() < self.dag.len() {
            self.origins.resize(self.dag.len(), Origin::UNKNOWN);
        }
        &mut self.origins[node.index()]
    }

    pub fn close(&mut self) {
        self.origins.resize(self.dag.len(), Origin::UNKNOWN);
        self.dag.close();
    }

    /// The nodes that are needed whatever else is.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        let is_root = |step: &&Step| !step.is_effect() || self.dag.head(step.node).effect() == Effect::Ordered;
        self.steps.iter().filter(is_root).map(|step| step.node)
    }

    pub fn count_uses(&self) -> Vec<u32> {
        self.dag.count_uses(self.roots())
    }

    pub fn cost(&self, model: CostModel) -> Cost {
        let uses = self.count_uses();
        let (dag, mut keeping) = (&self.dag, Cost::default());
        let mut is_counted: Vec<bool> = uses.iter().map(|&count| count > 0).collect();
        for node in
            dag.ids().filter(|&node| model.is_time() && uses[node.index()] > 0 && !dag.operands(node).is_empty())
        {
            let is_fused = |operand: &&NodeId| {
                let is_product = dag.op(**operand) == Op::Mul && !dag.head(**operand).is_fragile();
                matches!(dag.op(node), Op::Add | Op::Sub) && is_product && uses[operand.index()] == 1
            };
            dag.operands(node)
                .iter()
                .find(is_fused)
                .into_iter()
                .for_each(|product| is_counted[product.index()] = false);
            keeping += model.of_keeping(uses[node.index()]);
        }
        keeping + dag.cost(model, dag.ids().filter(|node| is_counted[node.index()]))
    }
}

impl Dag {
    pub fn cost(&self, model: CostModel, nodes: impl Iterator<Item = NodeId>) -> Cost {
        nodes.map(|node| model.of(self.op(node), self.operands(node).last().and_then(|&last| self.value(last)))).sum()
    }
}
