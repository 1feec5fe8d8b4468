//! Writes a module back. Copies vanish, since their uses name what was copied, and values are numbered afresh.

use std::ops::Range;

use super::{Body, Kind, Module, arithmetic, cost, is_number};
use crate::Program;
use crate::error::Span;
use crate::ir::{Function, Instr, Op, Operand, Role, Var};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Name,
    Number(u32),
    Copy(Operand),
    /// Nothing computes it any more, so only debug records can still name it.
    Gone,
}

struct Writer<'a> {
    source: &'a str,
    function: &'a Function,
    body: &'a Body,
    spellings: Vec<Spelling>,
    /// The values that the current block has yet to compute.
    is_pending: Vec<bool>,
}

pub(crate) fn write(program: &Program, module: &Module) -> String {
    let source = program.source.as_str();
    let (mut out, mut copied) = (String::with_capacity(source.len()), 0);
    let copy = |out: &mut String, Range { mut start, end }: Range<usize>| {
        let first = module.use_orders.partition_point(|span| (span.start as usize) < start);
        for skipped in module.use_orders[first..].iter().map(|span| span.range()).take_while(|span| span.start < end) {
            out.push_str(&source[std::mem::replace(&mut start, skipped.end)..skipped.start]);
        }
        out.push_str(&source[start..end]);
    };
    for (function, body) in program.functions.iter().zip(&module.bodies) {
        if cost(function) < body.cost {
            copy(&mut out, copied..body.text.start as usize);
            Writer::new(source, function, body).body(&mut out);
            copied = body.text.end as usize;
        }
    }
    copy(&mut out, copied..source.len());
    out
}

impl<'a> Writer<'a> {
    fn new(source: &'a str, function: &'a Function, body: &'a Body) -> Writer<'a> {
        let unless_gone = |var| if function.role(var).is(Role::ASSIGNED) { Spelling::Gone } else { Spelling::Name };
        let (spellings, is_pending) =
            (function.variables().map(unless_gone).collect(), vec![false; function.variable_count()]);
        let mut writer = Writer { source, function, body, spellings, is_pending };
        writer.number_values();
        writer.shorten_copies();
        writer
    }

    fn label(&self, instr: &Instr) -> Var {
        Var(self.function.frame.names.find(self.function.symbol(instr.head.aux)).expect("a label is a local name"))
    }

    /// The statements of one kind in the block that `label` begins.
    fn statements(&self, label: &Instr, kind: Kind) -> impl Iterator<Item = u32> + use<'a> {
        let body = self.body;
        body.blocks[label.head.aux as usize]
            .statements
            .clone()
            .filter(move |&index| body.statements[index as usize].kind == kind)
    }

    fn number_values(&mut self) {
        let (function, mut numbers) = (self.function, self.body.first_number..);
        let mut define = |this: &mut Self, var: Var| {
            if let Some(name) = var.some().map(|var| function.name(var)) {
                let number = if name.is_empty() || is_number(name) { numbers.next() } else { None };
                this.spellings[var.index()] = number.map_or(Spelling::Name, Spelling::Number);
            }
        };
        for instr in &function.code {
            match instr.head.op {
                Op::Label => {
                    let label = self.label(instr);
                    define(self, label);
                    for index in self.statements(instr, Kind::Leading) {
                        let dest = self.body.statements[index as usize].dest;
                        define(self, dest);
                    }
                }
                Op::Copy => self.spellings[instr.dest.index()] = Spelling::Copy(function.operands(instr)[0]),
                _ => define(self, instr.dest),
            }
        }
    }

    /// Leaves no copy of a copy. Copies that form a cycle, as they can in unreachable code, have no value.
    fn shorten_copies(&mut self) {
        let mut path = Vec::new();
        for first in self.function.variables() {
            let (mut at, mut value) = (Some(first), Spelling::Gone);
            while let Some((var, Spelling::Copy(source))) = at.map(|var| (var, self.spellings[var.index()])) {
                self.spellings[var.index()] = Spelling::Gone;
                path.push(var);
                (at, value) = (source.var(), Spelling::Copy(source));
            }
            let is_gone = at.is_some_and(|var| self.spellings[var.index()] == Spelling::Gone);
            path.drain(..).for_each(|var| self.spellings[var.index()] = if is_gone { Spelling::Gone } else { value });
        }
    }

    fn body(&mut self, out: &mut String) {
        let function = self.function;
        for (index, block) in function.code.chunk_by(|_, next| next.head.op != Op::Label).enumerate() {
            let (label, code) = (&block[0], block[1..].iter().filter(|instr| instr.head.op != Op::Copy));
            out.push('\n');
            if index > 0 || self.body.blocks[label.head.aux as usize].is_labelled {
                self.name(out, self.label(label));
                out.push_str(":\n");
            }
            for index in self.statements(label, Kind::Leading) {
                self.copied(out, index, self.body.statements[index as usize].dest, &[]);
            }
            let mut records = self.statements(label, Kind::Debug).peekable();
            if records.peek().is_some() {
                code.clone()
                    .filter_map(|instr| instr.dest.some())
                    .for_each(|dest| self.is_pending[dest.index()] = true);
            }
            for instr in code {
                let is_opaque = matches!(instr.head.op, Op::Opaque | Op::OpaqueJump);
                let place = if is_opaque { instr.head.aux } else { instr.statement };
                while let Some(record) = records.next_if(|&record| record < place && place != Instr::GENERATED) {
                    self.copied(out, record, Var::NONE, &[]);
                }
                if is_opaque {
                    self.copied(out, place, instr.dest, function.operands(instr));
                } else {
                    self.arithmetic(out, instr);
                }
                instr.dest.some().into_iter().for_each(|dest| self.is_pending[dest.index()] = false);
            }
        }
    }

    #[inline]
    fn name(&self, out: &mut String, var: Var) {
        match self.spellings[var.index()] {
            Spelling::Number(number) => out.push_str(itoa::Buffer::new().format(number)),
            _ => out.push_str(self.function.name(var)),
        }
    }

    #[inline]
    fn operand(&self, out: &mut String, mut operand: Operand, is_weak: bool) {
        if let Some(Spelling::Copy(source)) = operand.var().map(|var| self.spellings[var.index()]) {
            operand = source;
        }
        match operand.var() {
            Some(var) if self.spellings[var.index()] == Spelling::Gone || is_weak && self.is_pending[var.index()] => {
                out.push_str("undef");
            }
            Some(var) => {
                out.push('%');
                self.name(out, var);
            }
            None => {
                let (ty, value) = self.function.constants.get(operand.constant().unwrap_or_default());
                arithmetic::write_constant(out, *ty, value);
            }
        }
    }

    #[inline]
    fn begin_line(&self, out: &mut String, dest: Var) {
        out.push_str("  ");
        if dest != Var::NONE {
            self.operand(out, dest.into(), false);
            out.push_str(" = ");
        }
    }

    fn arithmetic(&self, out: &mut String, instr: &Instr) {
        let operands = self.function.operands(instr);
        self.begin_line(out, instr.dest);
        arithmetic::write(out, instr.head, operands.len(), |out, index| self.operand(out, operands[index], false));
        let statement = self.body.statements.get(instr.statement as usize).filter(|from| from.kind == Kind::Arithmetic);
        out.push_str(&self.source[statement.map_or(Span::default(), |from| from.text).range()]);
        out.push('\n');
    }

    /// Writes a statement as it was read, but for the names in it.
    fn copied(&self, out: &mut String, index: u32, dest: Var, operands: &[Operand]) {
        let (statements, mut operands) = (&self.body.statements, operands.iter());
        let statement = statements[index as usize];
        let first = (index as usize).checked_sub(1).map_or(0, |before| statements[before].references_end);
        self.begin_line(out, dest);
        let mut at = statement.text.start as usize;
        for reference in &self.body.references[first as usize..statement.references_end as usize] {
            out.push_str(&self.source[at..reference.span.start as usize]);
            let operand = if reference.is_operand { operands.next().copied() } else { None };
            self.operand(out, operand.unwrap_or(reference.var.into()), statement.kind == Kind::Debug);
            at = reference.span.end as usize;
        }
        out.push_str(&self.source[at..statement.text.end as usize]);
        out.push('\n');
    }
}
