//! A program under construction, and what its names turn out to mean: results, arrays, and pure calls.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::parse::Parsed;
use crate::error::{Diagnostic, nearest, shorten};
use crate::ir::{Dialect, Extra, Frame, Function, Head, Instr, Math, Op, Operand, Role, Span, Style, Var};
use crate::number::{Ty, Value};
use crate::{Notation, ParseOptions, Program};

/// How many names a note lists.
const LISTED: usize = 12;

/// The operators that algebra may bring into code that lacks them.
const INTRODUCED: [Op; 11] = {
    use Op::*;
    [Neg, Add, Sub, Mul, Div, Pow, And, Or, Xor, Shl, Math(crate::ir::Math::Sqrt)]
};

pub(crate) struct Draft<'a> {
    pub options: std::borrow::Cow<'a, ParseOptions>,
    pub ty: Ty,
    pub frame: Frame,
    pub function: Function,
    pub style: Style,
    pub notes: Vec<String>,
    /// The names on `live:` lines.
    pub live: Option<Vec<(String, Option<Span>)>>,
    labels: FxHashSet<u32>,
}

/// `t` or `T`, then digits.
pub(crate) fn is_temporary(name: &str) -> bool {
    matches!(name.as_bytes(), [b't' | b'T', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

/// The first of `count` names.
fn listing(names: &[&str], count: usize) -> String {
    let more = if count > names.len() { format!(" and {} more", count - names.len()) } else { String::new() };
    names.join(", ") + &more
}

/// Matches a pattern in which `*` is any text and `?` any character.
fn matches(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    let mut retry = None;
    loop {
        match (pattern.next(), name.clone().next()) {
            (None, None) => return true,
            (Some('*'), _) => retry = Some((pattern.clone(), name.clone())),
            (Some(wanted), Some(found)) if wanted == found || wanted == '?' => drop(name.next()),
            _ => match &mut retry {
                Some((after_star, rest)) => {
                    if rest.next().is_none() {
                        return false;
                    }
                    (pattern, name) = (after_star.clone(), rest.clone());
                }
                None => return false,
            },
        }
    }
}

impl<'a> Draft<'a> {
    pub fn new(options: &'a ParseOptions) -> Draft<'a> {
        Draft::with_options(std::borrow::Cow::Borrowed(options))
    }

    pub fn with_options(options: std::borrow::Cow<'a, ParseOptions>) -> Draft<'a> {
        let (frame, function, style, notes, labels) = Default::default();
        Draft { ty: options.arith.ty(), options, frame, function, style, notes, live: None, labels }
    }

    pub fn head(&self, op: Op) -> Head {
        Head::new(op, self.ty)
    }

    #[inline]
    pub fn variable(&mut self, name: &str) -> Var {
        Var(self.frame.names.intern(name))
    }

    pub fn constant(&mut self, value: Value) -> Operand {
        self.function.constant(self.ty, value)
    }

    #[inline]
    pub fn emit(&mut self, head: Head, dest: Var, operands: &[Operand]) {
        self.function.push(head, dest, operands, self.frame.statements.len() as u32);
    }

    pub fn effect(&mut self, op: Op, aux: u32, operands: &[Operand]) {
        self.emit(Head::new(op, Ty::VOID).with_aux(aux), Var::NONE, operands);
    }

    /// Emits an instruction whose result goes to a new temporary.
    #[inline]
    pub fn compute(&mut self, head: Head, operands: &[Operand]) -> Operand {
        let dest = Var(self.frame.names.add_nameless());
        self.emit(head, dest, operands);
        dest.into()
    }

    /// The last instruction, if `value` is the temporary that it computes.
    #[inline]
    pub fn last_for(&self, value: Operand) -> Option<&Instr> {
        self.function
            .code
            .last()
            .filter(|last| value == last.dest.into() && self.frame.names.text(last.dest.0).is_empty())
    }

    /// Sends the result of the last instruction to `dest` instead of its temporary.
    #[inline]
    pub fn redirect_last(&mut self, dest: Var) {
        if let Some(last) = self.function.code.last_mut() {
            self.frame.names.remove_nameless(std::mem::replace(&mut last.dest, dest).0);
        }
    }

    /// Removes the last instruction, and returns its operands.
    pub fn take_last(&mut self) -> Vec<Operand> {
        self.function.code.pop().map_or(Vec::new(), |last| self.function.operands(&last).to_vec())
    }

    pub fn end_statement(&mut self, span: Span) {
        self.frame.statements.push(span);
    }

    pub(super) fn define_label(&mut self, name: &str, span: Span) -> Parsed<()> {
        let symbol = self.frame.symbols.intern(name);
        if !super::is_name(name) || !self.labels.insert(symbol) {
            let cause = if super::is_name(name) { "is defined twice" } else { "is not a name" };
            return Err(Diagnostic::at(span, format!("the label `{}` {cause}", shorten(name))).into());
        }
        self.function.push(Head::new(Op::Label, Ty::VOID).with_aux(symbol), Var::NONE, &[], Instr::GENERATED);
        Ok(())
    }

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
    fn join_pure_calls(&mut self) {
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
                    if let Some(pure) = self.pure_callee(instr.head, count).filter(|_| taken.len() == count) {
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

    pub fn finish(mut self, source: &Arc<String>) -> Result<Program, Vec<Diagnostic>> {
        if self.frame.symbols.len() > 0 {
            self.join_pure_calls();
        }
        self.frame.roles = vec![Role::default(); self.frame.names.len()];
        let read_since_assigned = self.find_roles();
        self.apply_purity();
        self.review_calls();
        self.mark_accesses_that_reach_variables();
        self.choose_results(&read_since_assigned)?;
        let is_overloaded = |op: &Op| self.is_declared_impure(if *op == Op::Neg { "-" } else { op.symbol() });
        self.frame.overloaded = INTRODUCED.into_iter().filter(is_overloaded).collect();
        self.frame.interface = crate::ir::Interface::of(&self.function, &self.frame);
        self.function.frame = Arc::new(self.frame);
        Ok(Program {
            functions: vec![self.function],
            notation: Notation::Tac,
            arith: self.options.arith,
            dialect: Dialect::plain(self.ty),
            style: self.style,
            source: source.clone(),
            extra: Extra::None,
            notes: self.notes,
        })
    }

    /// The variable that a property or a method belongs to.
    fn owner(&self, head: Head) -> Option<usize> {
        let path =
            matches!(head.op, Op::Property | Op::Call | Op::CallParams).then(|| self.frame.symbols.text(head.aux))?;
        self.frame.names.find(path.split_once('.')?.0).map(|var| var as usize)
    }

    /// Returns which variables are read after their last assignment.
    fn find_roles(&mut self) -> Vec<bool> {
        let mut read = vec![false; self.frame.names.len()];
        for instr in &self.function.code {
            self.function.reads(instr).for_each(|var| read[var.index()] = true);
            let marked = match instr.head.op {
                Op::Load | Op::Store => self.function.operands(instr)[0].var().map(|base| (base.index(), Role::ARRAY)),
                Op::Address => Some((instr.head.aux as usize, Role::ESCAPES)),
                _ => self.owner(instr.head).map(|owner| (owner, Role::ESCAPES)),
            };
            if let Some((var, role)) = marked {
                self.frame.roles[var].set(role, true);
                read[var] = true;
            }
            if let Some(dest) = instr.dest.some() {
                self.frame.roles[dest.index()].set(Role::ASSIGNED, true);
                read[dest.index()] = false;
            }
        }
        for (index, role) in self.frame.roles.iter_mut().enumerate() {
            let name = self.frame.names.text(index as u32);
            role.set(Role::ARRAY, role.is(Role::ARRAY) && !role.is(Role::ASSIGNED) && !role.is(Role::ESCAPES));
            role.set(
                Role::VISIBLE,
                role.is(Role::ESCAPES) || !name.is_empty() && !is_temporary(name) && !role.is(Role::ARRAY),
            );
        }
        read
    }

    fn apply_purity(&mut self) {
        if self.options.pure.is_empty() && self.options.impure.is_empty() {
            return;
        }
        let is_impure = |head: Head| match head.op {
            Op::Call | Op::Property => !self.is_declared_pure(self.frame.symbols.text(head.aux)),
            _ => head.clobbers(),
        };
        let objects_can_change = self.function.code.iter().any(|instr| is_impure(instr.head));
        for index in 0..self.function.code.len() {
            let instr = self.function.code[index];
            let (mut head, roles) = (instr.head, &self.frame.roles);
            match head.op {
                Op::Call | Op::Property if self.is_declared_pure(self.frame.symbols.text(head.aux)) => {
                    // Such a call depends on more than the values of its operands, so it must keep its place.
                    let sees_changes = self.owner(head).is_some_and(|owner| roles[owner].is(Role::ASSIGNED))
                        || objects_can_change && self.frame.symbols.text(head.aux).contains('.')
                        || self.function.reads(&instr).any(|var| roles[var.index()].is(Role::ARRAY));
                    if !sees_changes {
                        head.op = if head.op == Op::Call { Op::PureCall } else { Op::PureProperty };
                    }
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
    fn review_calls(&mut self) {
        let mut assumed = BTreeSet::new();
        for index in 0..if self.frame.symbols.len() > 0 { self.function.code.len() } else { 0 } {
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
            let names = listing(&names, assumed.len());
            self.notes.push(format!("taken to have side effects: {names} (--pure names what has none)"));
        }
    }

    /// Once an address is taken, a computed base is as good as a pointer.
    fn mark_accesses_that_reach_variables(&mut self) {
        if self.function.code.iter().any(|instr| instr.head.op == Op::Address) {
            for index in 0..self.function.code.len() {
                let instr = self.function.code[index];
                let is_array = |base: Var| self.frame.roles[base.index()].is(Role::ARRAY);
                if matches!(instr.head.op, Op::Load | Op::Store)
                    && !self.function.reads(&instr).next().is_some_and(is_array)
                {
                    self.function.code[index].head.aux = Head::IMPURE;
                }
            }
        }
    }

    /// The variables that a name or a pattern stands for.
    fn select(&self, pattern: &str, span: Option<Span>, list: &str) -> Result<Vec<usize>, Diagnostic> {
        let names = &self.frame.names;
        let all = || (0..names.len() as u32).map(|index| (index as usize, names.text(index)));
        if pattern.contains(['*', '?']) {
            return Ok(all()
                .filter(|(_, name)| !name.is_empty() && matches(pattern, name))
                .map(|(index, _)| index)
                .collect());
        }
        let clean = super::clean::Clean::new(pattern);
        names.find(clean.text.trim()).map(|index| vec![index as usize]).ok_or_else(|| {
            let fault =
                Diagnostic::at(span, format!("the {list} name `{}` does not occur in the program", shorten(pattern)));
            match nearest(pattern, all().map(|(_, name)| name)) {
                Some(name) => fault.with_help(format!("did you mean `{name}`?")),
                None => fault.with_help("names are case-sensitive; part them with commas"),
            }
        })
    }

    fn choose_results(&mut self, read_since_assigned: &[bool]) -> Result<(), Vec<Diagnostic>> {
        let listed = |names: &[String]| names.iter().map(|name| (name.clone(), None)).collect::<Vec<_>>();
        let live = self.options.live.as_deref().map(listed).or(self.live.take());
        self.frame.has_live_list = live.is_some();
        let (mut assumed_dead, mut assumed_count) = (Vec::new(), 0);
        for (index, role) in self.frame.roles.iter_mut().enumerate().filter(|_| live.is_none()) {
            let name = self.frame.names.text(index as u32);
            if name.is_empty() || !role.is(Role::ASSIGNED) {
                continue;
            }
            if !is_temporary(name) || !read_since_assigned[index] {
                role.set(Role::RESULT, true);
            } else {
                assumed_count += 1;
                assumed_dead.extend((assumed_count <= LISTED).then_some(name));
            }
        }
        if assumed_count > 0 {
            let names = listing(&assumed_dead, assumed_count);
            self.notes.push(format!("taken as dead afterwards: {names} (--live names what is needed)"));
        }
        let mut faults = Vec::new();
        for (patterns, is_live) in [(live.unwrap_or_default(), true), (listed(&self.options.dead), false)] {
            for (pattern, span) in patterns.iter().filter(|(pattern, _)| !pattern.trim().is_empty()) {
                match self.select(pattern, *span, if is_live { "live" } else { "dead" }) {
                    Ok(selected) => selected.into_iter().for_each(|index| {
                        self.frame.roles[index].set(Role::RESULT, is_live);
                        self.frame.roles[index].set(Role::SCRATCH, !is_live);
                    }),
                    Err(fault) if faults.len() < LISTED => faults.push(fault),
                    Err(_) => return Err(faults),
                }
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }
}
