//! A program under construction, in one arithmetic. Readers of statements and the builder all build through it.

mod branches;
mod purity;
mod roles;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Dialect, Frame, Function, Head, Instr, Interface, Op, Operand, Program, Role, Var, is_name};
use crate::error::{Diagnostic, Span};
use crate::number::{Ty, Value};
use crate::{Message, Notation, ParseOptions, say};

/// How many names a note lists.
const LISTED: usize = 12;

pub struct Draft<'a> {
    pub options: &'a ParseOptions,
    pub ty: Ty,
    pub frame: Frame,
    pub function: Function,
    pub notes: Vec<Message>,
    /// The names on `live:` lines.
    pub live: Option<Vec<(String, Option<Span>)>>,
    /// Whether the code of each operand of a choice stands right before it, and runs only if it is chosen.
    pub has_lazy_arms: bool,
    labels: FxHashSet<u32>,
}

impl<'a> Draft<'a> {
    pub fn new(options: &'a ParseOptions) -> Draft<'a> {
        let (frame, function, notes, labels) = Default::default();
        Draft { ty: options.arith.ty(), options, frame, function, notes, live: None, has_lazy_arms: false, labels }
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

    pub fn define_label(&mut self, name: &str, span: Span) -> Result<(), Box<Diagnostic>> {
        let symbol = self.frame.symbols.intern(name);
        if !is_name(name) || !self.labels.insert(symbol) {
            let cause = if is_name(name) { say::label_defined_twice(name) } else { say::label_is_no_name(name) };
            return Err(Diagnostic::at(span, cause).into());
        }
        self.function.push(Head::new(Op::Label, Ty::VOID).with_aux(symbol), Var::NONE, &[], Instr::GENERATED);
        Ok(())
    }

    pub fn has_label(&self, name: &str) -> bool {
        self.frame.symbols.find(name).is_some_and(|symbol| self.labels.contains(&symbol))
    }

    /// A label that nothing jumps to makes no leader.
    fn drop_unused_labels(&mut self) {
        if !self.labels.is_empty() {
            let code = &mut self.function.code;
            let targets: FxHashSet<u32> =
                code.iter().filter(|instr| instr.head.op.has_target()).map(|jump| jump.head.aux).collect();
            code.retain(|instr| instr.head.op != Op::Label || targets.contains(&instr.head.aux));
        }
    }

    pub fn note(&mut self, note: Message) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// `plain_name` gives the name that a live or dead name stands for.
    pub fn finish(mut self, source: &Arc<String>, plain_name: fn(&str) -> String) -> Result<Program, Vec<Diagnostic>> {
        if !self.frame.symbols.is_empty() {
            self.drop_unused_labels();
            self.join_pure_calls();
        }
        self.frame.roles = vec![Role::default(); self.frame.names.len()];
        let read_since_assigned = self.find_roles();
        self.apply_purity();
        self.review_calls();
        self.mark_accesses_that_reach_variables();
        self.choose_results(&read_since_assigned, plain_name)?;
        self.apply_ranges(plain_name).map_err(|fault| vec![fault])?;
        if self.has_lazy_arms {
            self.branch_around_effects();
        }
        self.frame.impure = self.impure_operators();
        self.frame.interface = Interface::of(&self.function, &self.frame);
        self.function.frame = Arc::new(self.frame);
        let program = Program::new(vec![self.function], Notation::Tac, Dialect::plain(self.ty), source);
        Ok(Program { arith: self.options.arith, notes: self.notes, ..program })
    }
}
