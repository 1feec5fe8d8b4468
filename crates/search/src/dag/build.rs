//! The textbook construction: one pass over a block's instructions.

use dagopt_core::{Dialect, Effect, Function, Head, Instr, Op, Operand, Role, Var};
use rustc_hash::FxHashSet;

use super::memory::{Memory, Place};
use super::{Block, Dag, NodeId, Operands, Outcome, Step};

/// What the builder has just done.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// An operand was looked up; `created` if it needed a new leaf.
    Operand {
        operand: Operand,
        node: NodeId,
        created: bool,
    },
    Operation {
        operands: &'a [NodeId],
        node: NodeId,
        outcome: Outcome,
    },
    /// A load got its value from `store`.
    Forwarded {
        store: NodeId,
        node: NodeId,
    },
    /// A store or a call may have changed memory; `variables` if also the visible variables.
    Changed {
        by: NodeId,
        variables: bool,
    },
    Attached {
        var: Var,
        node: NodeId,
    },
}

/// Watches the construction. The observer `()` costs nothing.
pub trait Observer {
    /// Whether to share and fold. If not, the result is the tree as it was written.
    const SHARES: bool = true;

    fn see(&mut self, _instr: &Instr, _event: Event, _builder: &Builder) {}
}

impl Observer for () {}

/// Builds the blocks of one function, one after another.
pub struct Builder<'a> {
    function: &'a Function,
    dialect: Dialect,
    /// Whether indices that are not constant are compared too, and stores that change nothing are dropped.
    forwards_all: bool,
    /// Whether the local identities and commutativity apply as the DAG is built.
    pub applies_identities: bool,
    /// Whether every operation on real numbers counts as fragile, since it is not known yet which are.
    pub takes_all_as_fragile: bool,
    pub block: Block,
    /// Each variable's value; all `NONE` between blocks.
    current: Vec<NodeId>,
    /// The visible variables that have a value in `current`.
    visible: Vec<Var>,
    last_clobber: NodeId,
    memory: Memory,
    useless_stores: FxHashSet<NodeId>,
    scratch_stores: Vec<(Var, u32, NodeId)>,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a Function, dialect: Dialect, forwards_all: bool) -> Builder<'a> {
        Builder {
            function,
            dialect,
            forwards_all,
            applies_identities: false,
            takes_all_as_fragile: false,
            block: Block::new(Dag::new(dialect, false, 0)),
            current: vec![NodeId::NONE; function.variable_count()],
            visible: Vec::new(),
            last_clobber: NodeId::NONE,
            memory: Memory::default(),
            useless_stores: FxHashSet::default(),
            scratch_stores: Vec::new(),
        }
    }

    /// `is_live` says which variables are needed after `code`, and `is_last` that nothing runs after it.
    pub fn build<O: Observer>(
        &mut self,
        code: &[Instr],
        is_live: impl Fn(Var) -> bool,
        is_last: bool,
        observer: &mut O,
    ) -> Block {
        self.block.dag = Dag::new(self.dialect, self.applies_identities, code.len() * 7 / 8);
        let is_observed = code.iter().any(|instr| instr.head.observes());
        for instr in code.iter().filter(|instr| !matches!(instr.head.op, Op::Label | Op::Nop)) {
            let node = self.instruction(instr, observer);
            let Some(var) = instr.dest.some() else { continue };
            let is_visible = is_observed && self.function.role(var).is(Role::VISIBLE);
            if is_visible {
                self.memory.touch_variable();
                self.visible.push(var);
            }
            self.current[var.index()] = node;
            if is_visible || is_live(var) {
                self.block.steps.push(Step { node, var });
            }
            let origin = self.block.origin_mut(node);
            if origin.name == Var::NONE && !self.function.name(var).is_empty() {
                origin.name = var;
            }
            observer.see(instr, Event::Attached { var, node }, self);
        }
        if code.len() < self.current.len() / 4 {
            let mentioned = code.iter().flat_map(|instr| self.function.reads(instr).chain(instr.dest.some()));
            mentioned.for_each(|var| self.current[var.index()] = NodeId::NONE);
        } else {
            self.current.fill(NodeId::NONE);
        }
        self.drop_needless_steps(&is_live, is_last);
        if is_observed {
            self.block.drop_unseen_assignments(self.function, is_live);
        }
        (self.memory, self.last_clobber) = (Memory::default(), NodeId::NONE);
        self.visible.clear();
        self.block.close();
        std::mem::replace(&mut self.block, Block::new(Dag::new(self.dialect, false, 0)))
    }

    #[inline]
    fn operand<O: Observer>(&mut self, instr: &Instr, operand: Operand, observer: &mut O) -> NodeId {
        let known = self.block.dag.len();
        let node = match operand.var() {
            Some(var)
                if self.current[var.index()] != NodeId::NONE && (O::SHARES || self.function.name(var).is_empty()) =>
            {
                self.current[var.index()]
            }
            Some(var) => self.input(var),
            None => {
                let (ty, value) = self.function.constants.get(operand.constant().unwrap_or_default());
                let node = self.block.dag.constant(*ty, value.clone());
                if O::SHARES || node.index() >= known {
                    node
                } else {
                    self.block.dag.append(self.block.dag.head(node), &[])
                }
            }
        };
        observer.see(instr, Event::Operand { operand, node, created: node.index() >= known }, self);
        node
    }

    fn input(&mut self, var: Var) -> NodeId {
        let ty = self.function.type_of(var).unwrap_or(self.dialect.ty);
        let node = self.block.dag.append(Head::new(Op::Input, ty).with_aux(var.0), &[]);
        self.current[var.index()] = node;
        if self.function.role(var).is(Role::VISIBLE) {
            self.visible.push(var);
            self.block.late_inputs.extend(self.last_clobber.some().map(|clobber| (node, clobber)));
        }
        node
    }

    #[inline]
    fn instruction<O: Observer>(&mut self, instr: &Instr, observer: &mut O) -> NodeId {
        let mut operands = Operands::new();
        for &operand in self.function.operands(instr) {
            operands.push(self.operand(instr, operand, observer));
        }
        let mut head = instr.head;
        if head.op == Op::Copy {
            if head.is_kept() {
                self.block.dag.keep(operands[0]);
            }
            return operands[0];
        }
        if self.takes_all_as_fragile {
            head.set_fragile(true);
        }
        let effect = head.effect();
        if effect == Effect::Pinned && O::SHARES {
            if let Some(store) = self.forwarded(head.op, &operands) {
                let node = self.block.dag.operands(store)[operands.len()];
                observer.see(instr, Event::Forwarded { store, node }, self);
                return node;
            }
            match head.op {
                Op::Load => self.memory.read(self.place(&operands).array),
                Op::LoadPointer => self.memory.read(None),
                _ => {}
            }
            head.aux = self.version(head, &operands);
        }
        let dag = &mut self.block.dag;
        let is_shared = O::SHARES && effect != Effect::Ordered;
        let node = if is_shared { dag.insert(head, &operands) } else { dag.append(head, &operands) };
        let outcome = dag.outcome;
        if outcome == Outcome::Created {
            self.block.origin_mut(node).statement = instr.statement;
            if effect != Effect::Pure || self.dialect.division_traps && head.op.is_division() && head.ty.is_int() {
                self.block.steps.push(Step::effect(node));
            }
        }
        observer.see(instr, Event::Operation { operands: &operands, node, outcome }, self);
        if effect == Effect::Ordered && self.change_memory(head, node, &operands) {
            observer.see(instr, Event::Changed { by: node, variables: head.clobbers() }, self);
        }
        node
    }

    fn place(&self, nodes: &[NodeId]) -> Place {
        let (dag, base) = (&self.block.dag, self.block.dag.head(nodes[0]));
        let array = Some(Var(base.aux)).filter(|&var| base.op == Op::Input && self.function.role(var).is(Role::ARRAY));
        Place::new(dag, array, nodes, self.forwards_all)
    }

    fn forwarded(&self, op: Op, operands: &[NodeId]) -> Option<NodeId> {
        let place = (op == Op::Load).then(|| self.place(operands))?;
        let is_forwarded = self.forwards_all || place.has_constant_indices() && place.array.is_some();
        if is_forwarded { self.memory.source(&place) } else { None }
    }

    /// The `aux` that a read of memory has at this moment.
    fn version(&self, head: Head, operands: &[NodeId]) -> u32 {
        match head.op {
            Op::Load => self.memory.version(&self.place(operands)),
            Op::LoadPointer => self.memory.pointer_version(),
            _ => head.aux,
        }
    }

    /// Whether a load would still give the value of `node`.
    pub fn is_current(&self, node: NodeId) -> bool {
        let head = self.block.dag.head(node);
        self.version(head, self.block.dag.operands(node)) == head.aux
    }

    /// Returns whether the effect can change memory.
    fn change_memory(&mut self, head: Head, node: NodeId, operands: &[NodeId]) -> bool {
        if head.clobbers() || head.op == Op::Free {
            self.memory.clobber();
            self.last_clobber = node;
            self.visible.drain(..).for_each(|var| self.current[var.index()] = NodeId::NONE);
        } else if head.op == Op::Store {
            let (dag, place) = (&self.block.dag, self.place(&operands[..operands.len() - 1]));
            let (array, is_named) = (place.array, place.has_constant_indices() || self.forwards_all);
            let (value, may_go) = (operands[operands.len() - 1], self.forwards_all && array.is_some());
            // The version of the element that the value was loaded from, if it is this one.
            let is_reloaded = may_go && dag.op(value) == Op::Load && self.place(dag.operands(value)) == place;
            let loaded = is_reloaded.then(|| dag.head(value).aux);
            let is_held =
                may_go && self.memory.source(&place).is_some_and(|store| dag.operands(store).last() == Some(&value));
            if is_held || is_reloaded && loaded == Some(self.memory.version(&place)) {
                self.useless_stores.insert(node);
                return false;
            }
            let (time, useless, overwritten) = self.memory.store(place, node);
            self.useless_stores.extend(if is_named { useless } else { None });
            self.useless_stores.extend((loaded == Some(overwritten)).then_some(node));
            if let Some(array) = array.filter(|&array| self.function.role(array).is(Role::SCRATCH)) {
                self.scratch_stores.push((array, time, node));
            }
        }
        head.clobbers() || matches!(head.op, Op::Free | Op::Store)
    }

    /// Keeps only the last assignment before each step that can see it, and frees loads from constant arrays.
    fn drop_needless_steps(&mut self, is_live: impl Fn(Var) -> bool, is_last: bool) {
        let unread =
            self.scratch_stores.drain(..).filter(|&(array, time, _)| is_last && self.memory.is_unread(array, time));
        self.useless_stores.extend(unread.map(|(.., store)| store));
        let mut steps = std::mem::take(&mut self.block.steps);
        // `current` serves to mark the stretch, counted from the end, in which a variable was last met.
        let (mut stretch, mut marked) = (0, Vec::new());
        steps.reverse();
        steps.retain(|step| {
            if step.is_effect() {
                let head = self.block.dag.head(step.node);
                stretch += u32::from(head.observes());
                let array =
                    (head.op == Op::Load).then(|| self.place(self.block.dag.operands(step.node)).array).flatten();
                return !array.is_some_and(|array| self.memory.is_never_written(array))
                    && !self.useless_stores.contains(&step.node);
            }
            let met = std::mem::replace(&mut self.current[step.var.index()], NodeId(stretch));
            marked.push(step.var);
            if stretch > 0 && self.function.role(step.var).is(Role::VISIBLE) {
                met != NodeId(stretch)
            } else {
                met == NodeId::NONE && is_live(step.var)
            }
        });
        steps.reverse();
        marked.into_iter().for_each(|var| self.current[var.index()] = NodeId::NONE);
        self.useless_stores.clear();
        self.block.steps = steps;
    }
}
