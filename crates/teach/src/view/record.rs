//! Watches the real builder, and keeps what a reader is shown of its work.

use dagopt_core::{Instr, Notation, Op, Role, Ty, Var, literal};
use dagopt_search::dag::{Builder, Dag, Event, NodeId, Observer, Outcome};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Act, Moment};
use super::{Kind, Name, Node, Outline};

/// Until the block ends, nodes are indexed as in the builder's DAG.
pub(super) struct Recorder<'a, const SHARES: bool> {
    outline: &'a Outline<'a>,
    code: &'a [Instr],
    keeps_history: bool,
    nodes: Vec<Node>,
    /// A constant is hidden until it has a user or a name.
    is_shown: Vec<bool>,
    history: Vec<Moment>,
    place: Place,
    /// How many nodes there were before the instruction's own.
    known: usize,
    holding: Holding,
    /// The loads that could still be reused.
    loads: Vec<NodeId>,
}

/// How far the block has been seen.
#[derive(Default)]
struct Place {
    /// A step has at most one operator. This one is in hand, and that one began its statement.
    step: usize,
    first_step: usize,
    /// How many statements came before, the last instruction that was seen, and whether this step has its operator.
    statements: usize,
    last: Option<(*const Instr, u32)>,
    has_operated: bool,
}

/// Which nodes the variables are attached to.
#[derive(Default)]
struct Holding {
    /// The node that each variable is attached to, and its place among that node's names.
    holders: FxHashMap<Var, (usize, usize)>,
    /// The same for those that a call may have changed since.
    former_holders: FxHashMap<Var, (usize, usize)>,
    /// The variables that a call can reach and that were attached since the last call.
    visible: Vec<Var>,
    /// How many leaves each variable has had after calls.
    late_leaves: FxHashMap<Var, u32>,
}

impl<const SHARES: bool> Observer for Recorder<'_, SHARES> {
    const SHARES: bool = SHARES;

    fn see(&mut self, instr: &Instr, event: Event, builder: &Builder) {
        match self.place.last.replace((instr, instr.statement)) {
            Some((_, statement)) if statement != instr.statement => {
                (self.place.step, self.place.first_step, self.place.has_operated) =
                    (self.place.step + 1, self.place.step + 1, false);
                self.place.statements += 1;
            }
            Some((before, _)) if self.place.has_operated && !std::ptr::eq(before, instr) => {
                (self.place.step, self.place.has_operated) = (self.place.step + 1, false)
            }
            _ => {}
        }
        if self.keeps_history {
            self.history
                .resize_with(self.place.step + 1, || Moment { statement: self.place.statements, acts: Vec::new() });
        }
        self.place.has_operated |= matches!(event, Event::Operation { .. });
        self.known = self.nodes.len();
        let dag = &builder.block.dag;
        while self.nodes.len() < dag.len() {
            self.add_node(instr, builder);
        }
        match event {
            Event::Operand { operand, node, created } => {
                let label = || self.nodes[node.index()].label.clone();
                let text = operand.var().map_or_else(label, |var| self.outline.name(var));
                if !created && !text.is_empty() && self.is_shown[node.index()] {
                    self.tell(Act::LookedUp { text, node: node.index() });
                }
                return;
            }
            Event::Operation { operands, node, outcome } => self.operate(instr, operands, node.index(), outcome),
            Event::Forwarded { store, node } => self.tell(Act::Forwarded { store: store.index(), node: node.index() }),
            Event::Changed { by, variables } if variables => {
                self.holding
                    .former_holders
                    .extend(self.holding.visible.drain(..).filter_map(|var| self.holding.holders.remove_entry(&var)));
                self.tell(Act::Clobbered(by.index()));
            }
            Event::Changed { .. } => {}
            Event::Attached { var, node } => self.attach(instr, var, node.index()),
        }
        // Looking after every statement takes quadratic time, and only a history needs it.
        if self.keeps_history || self.code.last().is_some_and(|last| std::ptr::eq(last, instr)) {
            let killed: Vec<NodeId> = self.loads.extract_if(.., |load| !builder.is_current(*load)).collect();
            for load in killed {
                self.nodes[load.index()].killed = Some(self.place.step);
                self.tell(Act::Killed(load.index()));
            }
        }
    }
}

impl<'a, const SHARES: bool> Recorder<'a, SHARES> {
    pub fn new(outline: &'a Outline, code: &'a [Instr], keeps_history: bool) -> Self {
        let code = &code[..code.iter().rposition(|instr| instr.head.op != Op::Nop).map_or(0, |last| last + 1)];
        let (nodes, is_shown, history, place, known, holding, loads) = Default::default();
        Self { outline, code, keeps_history, nodes, is_shown, history, place, known, holding, loads }
    }

    pub fn record(
        mut self,
        builder: &mut Builder,
        is_live: impl Fn(Var) -> bool + Copy,
        is_last: bool,
    ) -> (Vec<Node>, Vec<Moment>) {
        let block = builder.build(self.code, is_live, is_last, &mut self);
        if SHARES {
            self.nodes.iter_mut().zip(block.count_uses()).for_each(|(node, uses)| node.is_dead = uses == 0);
            let assigned: FxHashSet<Var> = self.code.iter().map(|instr| instr.dest).collect();
            for id in block.dag.ids() {
                let (var, node) = (Var(block.dag.head(id).aux), &mut self.nodes[id.index()]);
                if node.kind == Kind::Input(None)
                    && (assigned.contains(&var) || self.holding.late_leaves.contains_key(&var))
                {
                    node.kind = Kind::Input(Some(0));
                }
            }
            for step in block.steps.iter().filter(|step| !step.is_effect() && is_live(step.var)) {
                if let Some(&(node, place)) = self.holding.holders.get(&step.var) {
                    self.nodes[node].names[place].is_live = true;
                }
            }
        }
        self.renumber()
    }

    /// Leaves out the hidden nodes, and orders the others as they appeared.
    fn renumber(mut self) -> (Vec<Node>, Vec<Moment>) {
        let mut new = vec![0; self.nodes.len()];
        let mut shown: Vec<_> = self.nodes.into_iter().enumerate().filter(|&(old, _)| self.is_shown[old]).collect();
        shown.sort_by_key(|(_, node)| node.step);
        shown.iter().enumerate().for_each(|(index, &(old, _))| new[old] = index);
        let update = |node: &mut usize| *node = new[*node];
        for act in self.history.iter_mut().flat_map(|moment| &mut moment.acts) {
            match act {
                Act::Leaf(node) | Act::Created(node) | Act::Found(node) | Act::Killed(node) => update(node),
                Act::Clobbered(node) | Act::LookedUp { node, .. } | Act::Chosen { node, .. } | Act::Rewritten(node) => {
                    update(node)
                }
                Act::Forwarded { store, node } => [store, node].into_iter().for_each(update),
                Act::Attached { node, from, .. } => from.iter_mut().chain([node]).for_each(update),
                Act::Folded { .. } => {}
            }
        }
        shown.iter_mut().flat_map(|(_, node)| &mut node.operands).for_each(update);
        (shown.into_iter().map(|(_, node)| node).collect(), self.history)
    }

    fn tell(&mut self, act: Act) {
        if self.keeps_history {
            self.history[self.place.step].acts.push(act);
        }
    }

    /// A constant is shown late, but is told where its number puts it.
    fn show(&mut self, node: usize) {
        if !std::mem::replace(&mut self.is_shown[node], true) {
            let step = self.nodes[node].step.max(self.place.first_step);
            self.nodes[node].step = step;
            if let Some(Moment { acts, .. }) = self.history.get_mut(step) {
                let later =
                    acts.iter().position(|act| matches!(*act, Act::Leaf(other) | Act::Created(other) if other > node));
                acts.insert(later.unwrap_or(acts.len()), Act::Leaf(node));
            }
        }
    }

    fn add_node(&mut self, instr: &Instr, builder: &Builder) {
        let (dag, id) = (&builder.block.dag, NodeId(self.nodes.len() as u32));
        let head = dag.head(id);
        let kind = match head.op {
            Op::Const => Kind::Constant,
            Op::Input if SHARES && builder.block.late_inputs.contains_key(&id) => Kind::Input(Some(
                *self.holding.late_leaves.entry(Var(head.aux)).and_modify(|count| *count += 1).or_insert(1),
            )),
            Op::Input => Kind::Input(None),
            _ => Kind::Operation,
        };
        if SHARES && matches!(head.op, Op::Load | Op::LoadPointer) && !head.clobbers() {
            self.loads.push(id);
        }
        self.nodes.push(Node {
            op: head.op,
            kind,
            label: self.label(instr, dag, id),
            operands: dag.operands(id).iter().map(|operand| operand.index()).collect(),
            names: Vec::new(),
            spans: Vec::new(),
            step: self.place.step,
            killed: None,
            is_dead: false,
        });
        self.is_shown.push(kind == Kind::Operation);
        if head.op == Op::Input {
            self.show(id.index());
        }
    }

    fn label(&self, instr: &Instr, dag: &Dag, node: NodeId) -> String {
        let (function, head) = (self.outline.function, dag.head(node));
        let symbol = || function.symbol(head.aux);
        match (head.op, dag.value(node)) {
            (_, Some(value)) if head.ty == Ty::BOOL => (!value.is_zero()).to_string(),
            (_, Some(value)) => literal::format(head.ty, value).trim_matches(['(', ')']).to_owned(),
            (Op::Input, _) => self.outline.name(Var(head.aux)),
            (Op::Select, _) if self.outline.program.notation == Notation::Tac => "?:".to_owned(),
            (Op::Address, _) => format!("&{}", function.name(Var(head.aux))),
            (Op::Call | Op::PureCall, _) => format!("{}()", symbol()),
            (Op::Property | Op::PureProperty, _) => symbol().to_owned(),
            (Op::If(_), _) if self.outline.program.dialect.two_way_branches => "br".to_owned(),
            (Op::If(Some(relation)) | Op::IfFalse(Some(relation)), _) => {
                format!("{} {} goto {}", head.op.symbol(), relation.symbol(), symbol())
            }
            (Op::If(None) | Op::IfFalse(None), _) => format!("{} goto {}", head.op.symbol(), symbol()),
            (Op::Goto | Op::CallParams, _) => format!("{} {}", head.op.symbol(), symbol()),
            (Op::Opaque | Op::OpaqueJump, _) => {
                let text = self.outline.source(instr).unwrap_or_default();
                let is_opcode = |word: &&str| word.starts_with(char::is_alphabetic) && !word.ends_with("tail");
                text.split(' ').find(is_opcode).unwrap_or(head.op.symbol()).to_owned()
            }
            (op, _) => op.symbol().to_owned(),
        }
    }

    fn credit(&mut self, instr: &Instr, node: usize) {
        let spans = &mut self.nodes[node].spans;
        spans.extend(self.outline.span(instr).filter(|span| spans.last() != Some(span)));
    }

    fn operate(&mut self, instr: &Instr, operands: &[NodeId], node: usize, outcome: Outcome) {
        if outcome == Outcome::Rewritten {
            for new in self.known..self.nodes.len() {
                self.nodes[new].operands.clone().into_iter().for_each(|operand| self.show(operand));
                if self.nodes[new].kind == Kind::Operation {
                    self.tell(Act::Created(new));
                }
            }
            self.show(node);
            self.credit(instr, node);
            return self.tell(Act::Rewritten(node));
        }
        if outcome == Outcome::Folded && instr.head.op == Op::Select {
            self.show(node);
            return self.tell(Act::Chosen { condition: self.nodes[operands[0].index()].label.clone(), node });
        }
        if outcome == Outcome::Folded {
            let values: Vec<&str> = operands.iter().map(|operand| &*self.nodes[operand.index()].label).collect();
            let bracket =
                |value: &str| if value.contains(['-', '/']) { format!("({value})") } else { value.to_owned() };
            let (op, symbol) = (instr.head.op, instr.head.op.symbol());
            let expression = match values[..] {
                [a, b] if op.is_infix() => format!("{} {symbol} {}", bracket(a), bracket(b)),
                _ => format!("{}({})", if op == Op::Neg { "-" } else { symbol }, values.join(", ")),
            };
            return self.tell(Act::Folded { expression, value: self.nodes[node].label.clone() });
        }
        self.nodes[node].operands.clone().into_iter().for_each(|operand| self.show(operand));
        self.credit(instr, node);
        self.tell(if outcome == Outcome::Created { Act::Created(node) } else { Act::Found(node) });
    }

    fn attach(&mut self, instr: &Instr, var: Var, node: usize) {
        let name = self.outline.name(var);
        if name.is_empty() {
            return;
        }
        self.show(node);
        self.credit(instr, node);
        // In a forest each tree keeps the name that it was assigned to.
        if let Some(former) = self.holding.former_holders.remove(&var) {
            self.holding.holders.insert(var, former);
            self.holding.visible.push(var);
        }
        let before = if SHARES { self.holding.holders.get(&var).copied() } else { None };
        if before.is_none_or(|(holder, _)| holder != node) {
            if let Some((holder, place)) = before {
                self.nodes[holder].names[place].removed = Some(self.place.step);
            }
            self.holding.holders.insert(var, (node, self.nodes[node].names.len()));
            self.holding.visible.extend(self.outline.function.role(var).is(Role::VISIBLE).then_some(var));
            self.nodes[node].names.push(Name {
                text: name.clone(),
                attached: self.place.step,
                removed: None,
                is_live: false,
            });
        }
        self.tell(Act::Attached { name, node, from: before.map(|(holder, _)| holder) });
    }
}
