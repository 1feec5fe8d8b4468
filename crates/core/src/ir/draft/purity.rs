//! Which calls and operators of a draft have side effects.

use std::collections::BTreeSet;

use super::{Draft, LISTED};
use crate::ir::{FIELD_PREFIX, Head, Instr, Math, Op, Operand, Role, Var, matches};
use crate::number::Value;
use crate::sets::Sets;
use crate::{Message, say};

/// The operators, beside the functions, that algebra may bring into code that lacks them.
const INTRODUCED: [Op; 11] =
    [Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Pow, Op::And, Op::Or, Op::Xor, Op::Shl];

impl Draft<'_> {
    fn is_declared_pure(&self, name: &str) -> bool {
        let member = name.rsplit('.').next().unwrap_or(name);
        let named = |pattern: &String| matches(pattern, name) || pattern == member;
        self.options.pure.iter().any(named) && !self.is_declared_impure(name)
    }

    fn is_declared_impure(&self, name: &str) -> bool {
        self.options
            .impure
            .iter()
            .any(|pattern| pattern == name || !matches!(pattern.as_str(), "*" | "**") && matches(pattern, name))
    }

    pub fn is_impure_call(&self, head: Head) -> bool {
        head.op == Op::CallParams || head.op == Op::Call && !self.is_declared_pure(self.frame.symbols.text(head.aux))
    }

    /// The ordinary call that stands for a `call` with `count` arguments, if its function is pure.
    fn pure_callee(&self, head: Head, count: usize) -> Option<Head> {
        let name = self.frame.symbols.text(head.aux);
        match Math::named(name) {
            _ if self.is_declared_impure(name) => None,
            Some(function) if function.arity() == count => Some(self.head(Op::Math(function))),
            Some(_) => None,
            None => self.is_declared_pure(name).then_some(Head { op: Op::Call, ..head }),
        }
    }

    /// Turns `call f, n` into an ordinary call where `f` is pure and its `param`s stand in the same block.
    pub(super) fn join_pure_calls(&mut self) {
        let (mut params, mut assigned_at, mut clobbered_at) = (Vec::new(), vec![0; self.frame.names.len()], 0);
        for index in 0..self.function.code.len() {
            let instr = self.function.code[index];
            match instr.head.op {
                Op::Param => params.push(index),
                op if op == Op::Label || op.ends_block() => params.clear(),
                Op::CallParams => {
                    let count = self.function.value(self.function.operands(&instr)[0]).and_then(Value::to_i64);
                    let count = count.unwrap_or(0) as usize;
                    let taken = params.split_off(params.len().saturating_sub(count));
                    if let Some(pure) = self.pure_callee(instr.head, count)
                        && taken.len() == count
                    {
                        let changed_at = |var: Var| clobbered_at.max(assigned_at[var.index()]);
                        let arguments: Vec<Operand> = taken.iter().map(|&at| self.argument(at, changed_at)).collect();
                        self.function.code[index].head = pure;
                        self.function.set_operands(index, &arguments);
                    }
                }
                _ => {}
            }
            let head = self.function.code[index].head;
            if matches!(head.op, Op::Store) || head.clobbers() || head.op.is_infix() && !self.options.impure.is_empty()
            {
                clobbered_at = index;
            }
            instr.dest.some().into_iter().for_each(|dest| assigned_at[dest.index()] = index);
        }
        self.function.code.retain(|instr| instr.head.op != Op::Nop);
    }

    /// Removes the `param` at `index` and returns its value, in a copy if that may change before the call.
    fn argument(&mut self, index: usize, changed_at: impl Fn(Var) -> usize) -> Operand {
        let value = self.function.operands(&self.function.code[index])[0];
        if value.var().is_none_or(|var| changed_at(var) <= index) {
            self.function.code[index].head.op = Op::Nop;
            return value;
        }
        let copy = Var(self.frame.names.add_nameless());
        (self.function.code[index].head, self.function.code[index].dest) = (self.head(Op::Copy), copy);
        copy.into()
    }

    /// For each variable, whether it may hold an address: copies and sums link it to an array, a pointer or a `&x`.
    fn addresses(&self) -> Vec<bool> {
        let (function, count) = (&self.function, self.frame.roles.len());
        let indices = |instr: &Instr| function.operands(instr).len() - 1 - usize::from(instr.head.op == Op::Store);
        let accesses = || function.code.iter().filter(|instr| matches!(instr.head.op, Op::Load | Op::Store));
        let mut ranks = vec![0; count];
        for instr in accesses() {
            if let Some(base) = function.operands(instr)[0].var() {
                ranks[base.index()] = ranks[base.index()].max(indices(instr));
            }
        }
        // After the variables come the elements of each, since `m[i]` may be stored and loaded again.
        let (mut groups, mut known) = (Sets::new(2 * count), Vec::<Var>::new());
        for instr in accesses() {
            let operands = function.operands(instr);
            let Some(base) = operands[0].var() else { continue };
            let element = instr.dest.some().or(operands[operands.len() - 1].var());
            if self.frame.names.text(base.0).starts_with(FIELD_PREFIX) {
                known.extend(operands[1].var());
            }
            if indices(instr) < ranks[base.index()] {
                known.extend(element);
            } else if let Some(element) = element {
                groups.join(element.0, count as u32 + base.0);
            }
        }
        for instr in &function.code {
            let (op, operands) = (instr.head.op, function.operands(instr));
            let is_address_of = op == Op::Call && self.frame.symbols.text(instr.head.aux) == "addr";
            if matches!(op, Op::Load | Op::Store | Op::LoadPointer | Op::StorePointer) {
                known.extend(operands[0].var());
            }
            let Some(dest) = instr.dest.some() else { continue };
            if op == Op::Address || is_address_of {
                known.push(dest);
            }
            if is_address_of || matches!(op, Op::Copy | Op::Add | Op::Sub | Op::Select) {
                for var in operands[usize::from(op == Op::Select)..].iter().filter_map(|operand| operand.var()) {
                    groups.join(dest.0, var.0);
                }
            }
        }
        let mut is_address = vec![false; 2 * count];
        known.into_iter().for_each(|var| is_address[groups.find(var.0) as usize] = true);
        (0..count as u32).map(|var| is_address[groups.find(var) as usize]).collect()
    }

    pub(super) fn apply_purity(&mut self) {
        if self.options.pure.is_empty() && self.options.impure.is_empty() {
            return;
        }
        let is_impure = |head: Head| match head.op {
            Op::Call | Op::Property => !self.is_declared_pure(self.frame.symbols.text(head.aux)),
            _ => head.clobbers(),
        };
        let objects_can_change = self.function.code.iter().any(|instr| is_impure(instr.head));
        let has_calls = self.function.code.iter().any(|instr| instr.head.op == Op::Call);
        let is_address = if has_calls { self.addresses() } else { Vec::new() };
        for index in 0..self.function.code.len() {
            let instr = self.function.code[index];
            let (mut head, roles) = (instr.head, &self.frame.roles);
            match head.op {
                Op::Call | Op::Property if self.is_declared_pure(self.frame.symbols.text(head.aux)) => {
                    // Such a call depends on more than the values of its operands, so it must keep its place.
                    let sees_changes = self.owner(head).is_some_and(|owner| roles[owner].is(Role::ASSIGNED))
                        || objects_can_change && self.frame.symbols.text(head.aux).contains('.')
                        || self.function.reads(&instr).any(|var| is_address[var.index()]);
                    if sees_changes {
                        self.frame.readers.insert(head.aux);
                    } else {
                        head.op = if head.op == Op::Call { Op::PureCall } else { Op::PureProperty };
                    }
                }
                Op::CallParams if self.is_declared_pure(self.frame.symbols.text(head.aux)) => {
                    self.frame.readers.insert(head.aux);
                }
                Op::Neg if self.is_declared_impure("-") => head.aux |= Head::IMPURE,
                op if (op.is_infix() || matches!(op, Op::Math(_))) && self.is_declared_impure(op.symbol()) => {
                    head.aux |= Head::IMPURE;
                }
                _ => {}
            }
            self.function.code[index].head = head;
        }
    }

    /// Says which functions are taken to have side effects. The textbooks' `addr(A)` of an input has none.
    pub(super) fn review_calls(&mut self) {
        if self.frame.symbols.is_empty() {
            return;
        }
        let mut assumed = BTreeSet::new();
        for index in 0..self.function.code.len() {
            let instr = self.function.code[index];
            let name = self.frame.symbols.text(instr.head.aux);
            if !matches!(instr.head.op, Op::Call | Op::CallParams | Op::Property) || self.is_declared_impure(name) {
                continue;
            }
            let is_input = |var: Var| !self.frame.roles[var.index()].is(Role::ASSIGNED);
            if name == "addr" && matches!(self.function.operands(&instr), [array] if array.var().is_some_and(is_input))
            {
                self.function.code[index].head.op = Op::PureCall;
            } else if !self.is_declared_pure(name) {
                assumed.insert(instr.head.aux);
            }
        }
        if !assumed.is_empty() {
            let names: Vec<&str> = assumed.iter().take(LISTED).map(|&symbol| self.frame.symbols.text(symbol)).collect();
            let names = Message::listing(&names, assumed.len());
            self.notes.push(say::taken_as_impure(names));
        }
    }

    /// The operators of which no new use may appear.
    pub(super) fn impure_operators(&self) -> Vec<Op> {
        let is_impure = |op: &Op| self.is_declared_impure(if *op == Op::Neg { "-" } else { op.symbol() });
        INTRODUCED.into_iter().chain(Math::ALL.iter().copied().map(Op::Math)).filter(is_impure).collect()
    }
}
