//! One attempt at scheduling a block.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use dagopt_core::{Effect, Function, Head, Op, Operand, Role, Ty, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Cell, EMPTY};
use crate::dag::{Block, NodeId, Step};

/// To put a node's value into a variable; with [`Var::NONE`], to compute it.
type Task = (NodeId, Var);

#[derive(Clone, Copy)]
struct State {
    /// The operands and assignments that still need the value.
    uses: u32,
    last_user: NodeId,
    /// The variable from which the value is read.
    home: Var,
    is_done: bool,
    is_pinned: bool,
    has_targets: bool,
}

pub(super) struct Pass<'a, L> {
    block: &'a Block,
    cells: &'a mut [Cell],
    is_live: &'a L,
    out: &'a mut Function,
    /// Whether to break a cycle at its last task instead of its first.
    breaks_last: bool,
    states: Vec<State>,
    /// The nodes before this one have had their turn.
    cursor: NodeId,
    /// The assignments that are due at the next barrier, sorted.
    targets: Vec<Task>,
    is_observed_later: bool,
    /// The effects that are still to come, in reverse.
    pinned: Vec<NodeId>,
    ready: BinaryHeap<Reverse<Task>>,
    /// The tasks that wait for a variable to become free.
    blocked: BTreeSet<Task>,
    /// The nodes that wait for each node.
    waiting: FxHashMap<NodeId, Vec<NodeId>>,
    /// How many operands of a long call are known to be done, so that they are not looked at again.
    ready_operands: FxHashMap<NodeId, usize>,
    /// The visible variables that hold a value; kept only while a barrier that sees them is to come.
    exposed: Vec<Var>,
    saves: usize,
}

/// Operands are searched one by one up to this many, and sorted beyond that.
const FEW_OPERANDS: usize = 8;

/// The operands in the order that [`occurrences`] needs.
#[inline]
fn searchable(operands: &[NodeId]) -> Cow<'_, [NodeId]> {
    let mut searchable = Cow::Borrowed(operands);
    if operands.len() > FEW_OPERANDS {
        searchable.to_mut().sort_unstable();
    }
    searchable
}

#[inline]
fn occurrences(operands: &[NodeId], node: NodeId) -> usize {
    if operands.len() > FEW_OPERANDS {
        return operands.partition_point(|&operand| operand <= node)
            - operands.partition_point(|&operand| operand < node);
    }
    operands.iter().filter(|&&operand| operand == node).count()
}

fn is_barrier(head: Head) -> bool {
    head.observes() || head.op.ends_block()
}

impl<'a, L: Fn(Var) -> bool> Pass<'a, L> {
    pub fn new(
        block: &'a Block,
        cells: &'a mut [Cell],
        is_live: &'a L,
        out: &'a mut Function,
        breaks_last: bool,
    ) -> Self {
        let dag = &block.dag;
        let unused = State {
            uses: 0,
            last_user: NodeId(0),
            home: Var::NONE,
            is_done: true,
            is_pinned: false,
            has_targets: false,
        };
        let mut states = vec![unused; dag.len()];
        for step in &block.steps {
            let state = &mut states[step.node.index()];
            state.uses += u32::from(!step.is_effect());
            state.is_pinned |= step.is_effect();
            state.is_done &= step.is_effect() && dag.head(step.node).effect() != Effect::Ordered;
        }
        for node in dag.ids().rev() {
            if states[node.index()].is_done {
                continue;
            }
            for operand in dag.operands(node) {
                let state = &mut states[operand.index()];
                (state.uses, state.last_user, state.is_done) = (state.uses + 1, state.last_user.max(node), false);
            }
            let is_immediate =
                dag.op(node) == Op::Const && (dag.dialect.immediates || states[node.index()].last_user.0 == 0);
            states[node.index()].is_done = is_immediate || dag.op(node) == Op::Input;
        }
        let effects = block.steps.iter().rev().filter(|step| step.is_effect() && !states[step.node.index()].is_done);
        let pinned = effects.map(|step| step.node).collect();
        let (targets, ready, blocked, waiting, ready_operands, exposed) = Default::default();
        Pass {
            block,
            cells,
            is_live,
            out,
            breaks_last,
            states,
            pinned,
            targets,
            ready,
            blocked,
            waiting,
            ready_operands,
            exposed,
            cursor: NodeId(0),
            is_observed_later: false,
            saves: 0,
        }
    }

    /// Returns how many values it had to save to break cycles.
    pub fn run(mut self) -> usize {
        let (block, dag) = (self.block, &self.block.dag);
        let last_observer = block.steps.iter().rposition(|step| step.is_effect() && dag.head(step.node).observes());
        self.is_observed_later = last_observer.is_some();
        let mut late_inputs: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for input in dag.ids().filter(|&node| dag.op(node) == Op::Input) {
            match block.late_inputs.get(&input) {
                Some(&clobber) => late_inputs.entry(clobber).or_default().push(input),
                None => self.hold(Var(dag.head(input).aux), input),
            }
        }
        let mut passed = 0;
        let mut barrier = NodeId::NONE;
        loop {
            let rest = &block.steps[passed..];
            let length = rest.iter().position(|step| step.is_effect() && is_barrier(dag.head(step.node)));
            let operands =
                barrier.some().filter(|node| !self.states[node.index()].is_done).map(|node| self.enter_barrier(node));
            self.is_observed_later = last_observer.is_some_and(|last| last >= passed);
            for input in late_inputs.remove(&barrier).unwrap_or_default() {
                self.hold(Var(dag.head(input).aux), input);
            }
            self.set_targets(&rest[..length.unwrap_or(rest.len())]);
            if let Some(operands) = operands {
                let dest = self.free_target(barrier, &[]).unwrap_or_else(|| self.name_for(barrier, &[]));
                self.emit(barrier, dest, &operands);
            }
            self.sweep(length.map_or(NodeId(dag.len() as u32), |length| rest[length].node));
            let Some(length) = length else { break };
            (barrier, passed) = (rest[length].node, passed + length + 1);
        }
        let inputs = dag.ids().filter(|&node| dag.op(node) == Op::Input).map(|node| Var(dag.head(node).aux));
        let written = block.steps.iter().map(|step| step.var).chain(block.origins.iter().map(|origin| origin.name));
        inputs.chain(written).filter_map(Var::some).for_each(|var| self.cells[var.index()] = EMPTY);
        self.saves
    }

    fn set_targets(&mut self, steps: &[Step]) {
        self.targets = steps.iter().filter(|step| !step.is_effect()).map(|step| (step.node, step.var)).collect();
        self.targets.sort_by_key(|&(node, _)| node);
        for &(node, var) in &self.targets {
            self.cells[var.index()].wants = node;
            self.states[node.index()].has_targets = true;
            if node < self.cursor {
                self.ready.push(Reverse((node, var)));
            }
        }
    }

    /// The places in `targets` of the variables that need `node`.
    fn targets_of(&self, node: NodeId) -> std::ops::Range<usize> {
        if !self.states[node.index()].has_targets {
            return 0..0;
        }
        self.targets.partition_point(|task| task.0 < node)..self.targets.partition_point(|task| task.0 <= node)
    }

    /// Emits every node before `end`, and makes every assignment that is due.
    fn sweep(&mut self, end: NodeId) {
        loop {
            while let Some(Reverse((node, var))) = self.ready.pop() {
                if var == Var::NONE { self.compute(node) } else { self.copy(node, var) }
            }
            if self.cursor < end {
                let node = self.cursor;
                self.cursor.0 += 1;
                if self.states[node.index()].is_done {
                    self.copy_to_targets(node)
                } else {
                    self.compute(node)
                }
                continue;
            }
            let stuck = if self.breaks_last { self.blocked.last() } else { self.blocked.first() };
            let Some(&(node, var)) = stuck else { return };
            let var = var.some().unwrap_or_else(|| self.targets[self.targets_of(node).start].1);
            self.save(self.cells[var.index()].holds, false);
            self.saves += 1;
            self.wake(var);
        }
    }

    fn compute(&mut self, node: NodeId) {
        let state = self.states[node.index()];
        if state.is_done {
            return;
        }
        let operands = self.block.dag.operands(node);
        let ready =
            if operands.len() > FEW_OPERANDS { self.ready_operands.get(&node).copied().unwrap_or(0) } else { 0 };
        if let Some(place) = (ready..operands.len()).find(|&place| !self.states[operands[place].index()].is_done) {
            self.ready_operands.extend((operands.len() > FEW_OPERANDS).then_some((node, place)));
            return self.waiting.entry(operands[place]).or_default().push(node);
        }
        if state.is_pinned && self.pinned.last() != Some(&node) {
            return;
        }
        let operands = &*searchable(operands);
        let dest = match self.free_target(node, operands) {
            Some(dest) => dest,
            None if self.targets_of(node).is_empty() => self.name_for(node, operands),
            None => {
                self.blocked.insert((node, Var::NONE));
                return;
            }
        };
        let operands = self.read_operands(node);
        self.emit(node, dest, &operands);
    }

    /// Whether `var` may be overwritten by an instruction that itself reads `operands`, which are [`searchable`].
    #[inline]
    fn is_free(&self, var: Var, operands: &[NodeId]) -> bool {
        self.cells[var.index()].holds.some().is_none_or(|held| {
            let state = &self.states[held.index()];
            state.home != var || state.uses as usize == occurrences(operands, held)
        })
    }

    fn free_target(&self, node: NodeId, operands: &[NodeId]) -> Option<Var> {
        self.targets[self.targets_of(node)].iter().map(|task| task.1).find(|&var| self.is_free(var, operands))
    }

    /// Whether `var` need not keep what it has now, though it may need something else later.
    fn is_spare(&self, var: Var) -> bool {
        let is_observed = self.is_observed_later && self.out.role(var).is(Role::VISIBLE);
        !is_observed && !(self.is_live)(var)
    }

    /// A home for a value that no variable needs: the user's own name for it, if that does no harm.
    #[inline]
    fn name_for(&mut self, node: NodeId, operands: &[NodeId]) -> Var {
        let (head, state) = (self.block.dag.head(node), self.states[node.index()]);
        let is_bare_call =
            state.uses == 0 && self.block.dag.dialect.bare_calls && matches!(head.op, Op::Call | Op::CallParams);
        if head.ty == Ty::VOID || is_bare_call {
            return Var::NONE;
        }
        let is_harmless = |var: Var| match self.cells[var.index()].wants.some() {
            wanted if self.block.dag.dialect.single_assignment => {
                wanted.is_none() && self.cells[var.index()].holds == NodeId::NONE && self.is_spare(var)
            }
            Some(wanted) => state.last_user <= wanted && state.last_user > node && self.blocked.is_empty(),
            None => self.is_spare(var),
        };
        let name = self.block.origins[node.index()].name.some();
        name.filter(|&var| self.is_free(var, operands) && is_harmless(var))
            .unwrap_or_else(|| self.out.add_variable(head.ty))
    }

    #[inline]
    fn source(&mut self, node: NodeId, as_literal: bool) -> Operand {
        match self.block.dag.value(node) {
            Some(value) if as_literal => self.out.constant(self.block.dag.head(node).ty, value.clone()),
            _ => self.states[node.index()].home.into(),
        }
    }

    #[inline]
    fn read_operands(&mut self, node: NodeId) -> SmallVec<[Operand; 4]> {
        let dag = &self.block.dag;
        let mut operands = SmallVec::new();
        for &operand in dag.operands(node) {
            operands.push(self.source(operand, dag.dialect.immediates));
        }
        if matches!(dag.op(node), Op::Load | Op::Store) && Operand::constant(operands[0]).is_some() {
            // `5[i]` cannot be written, so a constant base needs a name.
            let base = self.out.add_variable(dag.dialect.ty);
            self.push_copy(dag.operands(node)[0], base);
            operands[0] = base.into();
        }
        dag.operands(node).iter().for_each(|&operand| self.release(operand));
        operands
    }

    #[inline]
    fn release(&mut self, node: NodeId) {
        let state = &mut self.states[node.index()];
        state.uses -= 1;
        // The last uses may be operands of the very node that waits for this variable.
        let home = state.home;
        if state.uses <= 8 && !self.blocked.is_empty() {
            self.wake(home);
        }
    }

    /// Tries again the task that waits for `var`.
    fn wake(&mut self, var: Var) {
        let wanted = self.cells.get(var.index()).map_or(NodeId::NONE, |cell| cell.wants);
        for task in [(wanted, Var::NONE), (wanted, var)] {
            if self.blocked.remove(&task) {
                self.ready.push(Reverse(task));
            }
        }
    }

    #[inline]
    fn hold(&mut self, var: Var, node: NodeId) {
        self.states[node.index()].home = var;
        self.record(var, node);
    }

    #[inline]
    fn record(&mut self, var: Var, node: NodeId) {
        if let Some(cell) = self.cells.get_mut(var.index()) {
            cell.holds = node;
            if self.is_observed_later && self.out.role(var).is(Role::VISIBLE) {
                self.exposed.push(var);
            }
        }
    }

    #[inline]
    fn emit(&mut self, node: NodeId, dest: Var, operands: &[Operand]) {
        let mut head = self.block.dag.head(node);
        if head.op == Op::Const {
            self.push_copy(node, dest);
        } else {
            if matches!(head.op, Op::Load | Op::LoadPointer) {
                head.aux &= Head::IMPURE;
            }
            self.out.push(head, dest, operands, self.block.origins[node.index()].statement);
        }
        self.hold(dest, node);
        self.states[node.index()].is_done = true;
        if self.states[node.index()].is_pinned {
            self.pinned.pop();
            self.ready
                .extend(self.pinned.last().filter(|&&next| next < self.cursor).map(|&next| Reverse((next, Var::NONE))));
        }
        if !self.waiting.is_empty() {
            let users = self.waiting.remove(&node).unwrap_or_default();
            self.ready.extend(users.into_iter().map(|user| Reverse((user, Var::NONE))));
        }
        self.copy_to_targets(node);
    }

    #[inline]
    fn copy_to_targets(&mut self, node: NodeId) {
        for index in self.targets_of(node) {
            self.copy(node, self.targets[index].1);
        }
    }

    fn push_copy(&mut self, node: NodeId, dest: Var) {
        let source = self.source(node, true);
        self.out.push(
            Head::new(Op::Copy, self.block.dag.head(node).ty),
            dest,
            &[source],
            self.block.origins[node.index()].statement,
        );
    }

    fn copy(&mut self, node: NodeId, var: Var) {
        let cell = self.cells[var.index()];
        if cell.wants != node {
            return;
        }
        if cell.holds != node {
            if !self.is_free(var, &[]) {
                self.blocked.insert((node, var));
                return;
            }
            self.push_copy(node, var);
            self.record(var, node);
        }
        self.cells[var.index()].wants = NodeId::NONE;
        // The value moves house if its old home is about to be overwritten, or a call could overwrite it.
        let old = self.states[node.index()].home;
        let is_wanted = self.cells.get(old.index()).is_some_and(|cell| cell.wants != NodeId::NONE);
        let is_safer =
            self.is_observed_later && self.out.role(old).is(Role::VISIBLE) && !self.out.role(var).is(Role::VISIBLE);
        if is_wanted || is_safer {
            self.states[node.index()].home = var;
            self.wake(old);
        }
        self.release(node);
    }

    /// Moves a value out of the variable that holds it.
    fn save(&mut self, node: NodeId, from_calls: bool) {
        let is_safe = |var: Var| {
            let is_exposed = from_calls && self.out.role(var).is(Role::VISIBLE);
            !is_exposed && self.cells[var.index()].wants == NodeId::NONE && self.is_spare(var) && self.is_free(var, &[])
        };
        let name = self.block.origins[node.index()].name.some().filter(|&var| is_safe(var));
        let temporary = name.unwrap_or_else(|| self.out.add_variable(self.block.dag.head(node).ty));
        self.push_copy(node, temporary);
        self.hold(temporary, node);
    }

    /// Reads a barrier's operands, and saves what it may overwrite.
    fn enter_barrier(&mut self, barrier: NodeId) -> SmallVec<[Operand; 4]> {
        let dag = &self.block.dag;
        let exposed = if dag.head(barrier).clobbers() { std::mem::take(&mut self.exposed) } else { Vec::new() };
        let operands = searchable(dag.operands(barrier));
        for var in exposed {
            if !self.is_free(var, &operands) {
                self.save(self.cells[var.index()].holds, true);
            }
            self.cells[var.index()].holds = NodeId::NONE;
        }
        self.cursor = NodeId(barrier.0 + 1);
        self.read_operands(barrier)
    }
}
