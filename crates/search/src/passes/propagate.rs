//! Carries constants, copies and values into dominated blocks, and decides branches.
//!
//! It walks the dominator tree with one DAG for the whole function. Every assignment stays, but a computation
//! whose value some variable still holds becomes a copy; what that leaves dead, the next pass removes.

use dagopt_core::{
    Budget, Dialect, Effect, FlowGraph, Function, Guarded, Head, Instr, Op, Operand, Role, Var, eval,
    immediate_dominators,
};
use smallvec::SmallVec;

use crate::dag::{Dag, NodeId, Operands, Outcome};

/// The times at which whole classes of facts were last forgotten.
#[derive(Clone, Copy, Default)]
struct Forgotten {
    variables: u32,
    visible: u32,
    memory: u32,
}

enum Undo {
    Value(Var, (NodeId, u32)),
    Holder(NodeId, Holder),
}

/// The variable that was first given a value, and the instruction that computed it.
#[derive(Clone, Copy)]
struct Holder {
    var: Var,
    computed_at: Option<usize>,
}

struct Walk<'a> {
    graph: &'a FlowGraph,
    guarded: Guarded,
    out: Function,
    dag: Dag,
    /// Each variable's value, and since when.
    values: Vec<(NodeId, u32)>,
    holders: Vec<Holder>,
    now: u32,
    forgotten: Forgotten,
    undo: Vec<Undo>,
    /// For each block, the join whose paths were last searched through it.
    searched_for: Vec<usize>,
    budget: Budget,
}

pub(crate) fn propagate(function: Function, dialect: Dialect) -> Function {
    let graph = FlowGraph::new(&function);
    let mut children = vec![Vec::new(); graph.blocks.len()];
    for (block, dominator) in immediate_dominators(&graph).into_iter().enumerate().rev() {
        dominator.into_iter().for_each(|dominator| children[dominator].push(block));
    }
    let mut walk = Walk {
        graph: &graph,
        guarded: Guarded::new(&function, dialect),
        dag: Dag::new(dialect, true, function.code.len()),
        values: vec![(NodeId::NONE, 0); function.variable_count()],
        holders: Vec::new(),
        now: 0,
        forgotten: Forgotten::default(),
        undo: Vec::new(),
        searched_for: vec![usize::MAX; graph.blocks.len()],
        budget: Budget::new(&function),
        out: function,
    };
    let mut stack = vec![(0, 0, 0, Forgotten::default())];
    while let Some((block, dominator, undo_height, forgotten)) = stack.pop() {
        walk.restore(undo_height, forgotten);
        if block != 0 && graph.blocks[block].predecessors.len() > 1 && !dialect.single_assignment {
            walk.forget_changes_between(dominator, block);
        }
        graph.blocks[block].code.clone().for_each(|index| walk.rewrite(index));
        stack.extend(children[block].iter().map(|&child| (child, block, walk.undo.len(), walk.forgotten)));
    }
    walk.out.code.retain(|instr| instr.head.op != Op::Nop);
    walk.out
}

impl Walk<'_> {
    fn restore(&mut self, height: usize, forgotten: Forgotten) {
        self.forgotten = forgotten;
        for undo in self.undo.drain(height..).rev() {
            match undo {
                Undo::Value(var, value) => self.values[var.index()] = value,
                Undo::Holder(node, holder) => self.holders[node.index()] = holder,
            }
        }
    }

    fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }

    fn value(&self, var: Var) -> Option<NodeId> {
        let (node, since) = self.values[var.index()];
        let is_visible = self.out.role(var).is(Role::VISIBLE);
        let is_known = since > self.forgotten.variables && (!is_visible || since > self.forgotten.visible);
        if is_known { node.some() } else { None }
    }

    fn set_value(&mut self, var: Var, node: NodeId) {
        let value = (node, self.tick());
        self.undo.push(Undo::Value(var, std::mem::replace(&mut self.values[var.index()], value)));
    }

    fn holder(&self, node: NodeId) -> Option<Holder> {
        self.holders
            .get(node.index())
            .copied()
            .filter(|holder| holder.var.some().and_then(|var| self.value(var)) == Some(node))
    }

    fn assign(&mut self, var: Var, node: NodeId, computed_at: Option<usize>) {
        self.set_value(var, node);
        if self.holder(node).is_none() {
            self.holders.resize(self.dag.len(), Holder { var: Var::NONE, computed_at: None });
            self.undo.push(Undo::Holder(
                node,
                std::mem::replace(&mut self.holders[node.index()], Holder { var, computed_at }),
            ));
        }
    }

    fn unknown(&mut self, var: Var) -> NodeId {
        let node = self.dag.append(Head::new(Op::Input, self.dag.dialect.ty), &[]);
        self.assign(var, node, None);
        node
    }

    fn forget_effects(&mut self, head: Head) {
        if head.clobbers() || matches!(head.op, Op::Store | Op::Free) {
            self.forgotten.memory = self.tick();
        }
        if head.clobbers() {
            self.forgotten.visible = self.tick();
        }
    }

    /// Forgets whatever some path from `dominator` to `join` may change.
    fn forget_changes_between(&mut self, dominator: usize, join: usize) {
        self.budget.allow(256);
        let mut pending = self.graph.blocks[join].predecessors.to_vec();
        while let Some(block) = pending.pop().map(|block| block as usize) {
            if block == dominator || std::mem::replace(&mut self.searched_for[block], join) == join {
                continue;
            }
            let block = &self.graph.blocks[block];
            if !self.budget.spend(block.code.len() + block.predecessors.len()) {
                self.forgotten.variables = self.tick();
                self.forgotten.memory = self.tick();
                return;
            }
            for index in block.code.clone() {
                let Instr { head, dest, .. } = self.out.code[index];
                self.forget_effects(head);
                if let Some(dest) = dest.some().filter(|&dest| self.value(dest).is_some()) {
                    self.set_value(dest, NodeId::NONE);
                }
            }
            pending.extend(&block.predecessors);
        }
    }

    fn literal(&mut self, node: NodeId) -> Option<Operand> {
        self.dag.value(node).map(|value| self.out.constant(self.dag.head(node).ty, value.clone()))
    }

    /// The node of an operand, and the best way to name it.
    fn resolve(&mut self, operand: Operand, may_be_literal: bool) -> (NodeId, Operand) {
        let Some(var) = operand.var() else {
            let (ty, value) = self.out.constants.get(operand.constant().unwrap_or_default());
            return (self.dag.constant(*ty, value.clone()), operand);
        };
        let node = self.value(var).unwrap_or_else(|| self.unknown(var));
        let literal = if may_be_literal { self.literal(node) } else { None };
        (node, literal.unwrap_or_else(|| self.holder(node).map_or(var, |holder| holder.var).into()))
    }

    fn replace(&mut self, index: usize, op: Op, operands: &[Operand]) {
        let instr = &mut self.out.code[index];
        instr.head = Head::new(op, instr.head.ty).with_aux(if op == Op::Goto { instr.head.aux } else { 0 });
        self.out.set_operands(index, operands);
    }

    fn rewrite(&mut self, index: usize) {
        let instr = self.out.code[index];
        let (mut head, dialect) = (instr.head, self.dag.dialect);
        let written: SmallVec<[Operand; 4]> = self.out.operands(&instr).into();
        let (nodes, operands): (Operands, SmallVec<[Operand; 4]>) = (written.iter().enumerate())
            .map(|(slot, &operand)| {
                let is_base = slot == 0 && matches!(head.op, Op::Load | Op::Store);
                self.resolve(operand, head.op == Op::Copy || dialect.immediates && !is_base)
            })
            .unzip();
        self.out.set_operands(index, &operands);
        if let Some(is_taken) = self.decide(head.op, &nodes) {
            return self.replace(index, if is_taken { Op::Goto } else { Op::Nop }, &[]);
        }
        if let (Op::If(None), true) = (head.op, dialect.two_way_branches) {
            self.bypass_negation(index, nodes[0]);
        }
        self.forget_effects(head);
        let Some(dest) = instr.dest.some() else { return };
        if head.effect() == Effect::Ordered || head.op == Op::LoadPointer {
            self.unknown(dest);
            return;
        }
        if head.op == Op::Load {
            head.aux = self.forgotten.memory;
        }
        let node = if head.op == Op::Copy { nodes[0] } else { self.dag.insert(head, &nodes) };
        let is_rewritten = head.op != Op::Copy && self.dag.outcome == Outcome::Rewritten;
        if self.value(dest) == Some(node) {
            return self.replace(index, Op::Nop, &[]);
        }
        let holder = if head.op == Op::Copy { None } else { self.holder(node) };
        if let Some(literal) = self.literal(node) {
            self.replace(index, Op::Copy, &[literal]);
        } else if is_rewritten && dialect.poison && !nodes.contains(&node) {
            // This instruction and one that computes the rewritten form may be poison for different inputs.
            self.unknown(dest);
            return;
        } else if let Some(holder) = holder {
            if !is_rewritten && let Some(first) = holder.computed_at {
                self.out.code[first].head.absorb(head.flags);
            }
            self.replace(index, Op::Copy, &[holder.var.into()]);
        }
        if self.guarded.contains(index) {
            // It may have no value, so no statement that did not read it may come to.
            return self.set_value(dest, NodeId::NONE);
        }
        self.assign(dest, node, (self.out.code[index].head.op != Op::Copy).then_some(index));
    }

    /// `br (not x) a b` ==> `br x b a`
    fn bypass_negation(&mut self, index: usize, condition: NodeId) {
        if self.dag.op(condition) == Op::Not
            && let Some(holder) = self.holder(self.dag.operands(condition)[0])
            && let [taken, otherwise, ..] = &mut self.out.code[index..]
        {
            std::mem::swap(&mut taken.head.aux, &mut otherwise.head.aux);
            self.out.set_operands(index, &[holder.var.into()]);
        }
    }

    /// Whether a branch is taken, if that is known.
    fn decide(&self, op: Op, nodes: &[NodeId]) -> Option<bool> {
        let (Op::If(relation) | Op::IfFalse(relation)) = op else { return None };
        let (first, ty) = (self.dag.value(nodes[0]), self.dag.dialect.ty);
        let holds = match relation {
            None => !first?.is_zero(),
            Some(relation) if nodes[0] == nodes[1] && !ty.is_float() => relation.accepts(std::cmp::Ordering::Equal),
            Some(relation) => eval::holds(relation, ty, first?, self.dag.value(nodes[1])?),
        };
        Some(holds == matches!(op, Op::If(_)))
    }
}
