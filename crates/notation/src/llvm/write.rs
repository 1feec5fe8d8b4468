//! Writes a module back. Copies vanish, since their uses name what was copied, and values are numbered afresh.

use std::ops::Range;

use dagopt_core::{Frame, Function, Instr, Names, Op, Operand, Program, Role, Span, Var, parallel};
use rustc_hash::FxHashMap;

use super::intrinsics::stem;
use super::types::{Type, write_constant, write_type};
use super::{Body, FUSED, Kind, Module, arithmetic, is_number, lanes};

/// The instructions that one thread writes at a time.
const CHUNK: usize = 1 << 14;
/// Room for a typical line.
const LINE_BYTES: usize = 48;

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
    /// The lanes of each variable; empty if there are no vectors.
    lanes: Vec<u32>,
    /// The factors of each product that is written within the calls of `llvm.fmuladd` that read it.
    fused: FxHashMap<Var, &'a [Operand]>,
}

pub(crate) fn write(program: &Program, module: &Module, jobs: usize) -> String {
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
        if body.is_improved_by(function) {
            copy(&mut out, copied..body.text.start as usize);
            Writer::new(source, function, body).body(&mut out, jobs);
            copied = body.text.end as usize;
        }
    }
    copy(&mut out, copied..source.len());
    out
}

/// A function with its phis as it will be written: with no copies, and with the new numbers of its values. The line of
/// each instruction is added to `lines`, where its statement then stands.
pub(super) fn listing(function: &Function, body: &Body, source: &str, lines: &mut String) -> Function {
    let mut plain = function.clone();
    let is_phi =
        |instr: &Instr| instr.head.op == Op::Opaque && body.statements[instr.head.aux as usize].kind() == Kind::Leading;
    plain.code.retain(|instr| instr.head.op != Op::Nop && !is_phi(instr));
    let (writer, mut out) = (Writer::new(source, &plain, body), function.emptied());
    let mut frame = Frame { names: Names::default(), statements: Vec::new(), ..Frame::clone(&function.frame) };
    let mut vars = vec![Var::NONE; function.variable_count()];
    let mut renamed = |var: Var, names: &mut Names| {
        if vars[var.index()] == Var::NONE {
            let mut name = String::new();
            writer.name(&mut name, var);
            vars[var.index()] = Var(if name.is_empty() { names.add_nameless() } else { names.intern(&name) });
        }
        vars[var.index()]
    };
    frame.parameters = function.frame.parameters.iter().map(|&var| renamed(var, &mut frame.names)).collect();
    for instr in function.code.iter().filter(|instr| instr.head.op != Op::Copy) {
        // A constant in an opaque instruction is a part of its text.
        let is_opaque = matches!(instr.head.op, Op::Opaque | Op::OpaqueJump | Op::Nop);
        let operands = function.operands(instr).iter().map(|&operand| writer.original(operand));
        let operands = operands.filter(|operand| !is_opaque || operand.var().is_some());
        let operands =
            operands.map(|operand| operand.var().map_or(operand, |var| renamed(var, &mut frame.names).into()));
        let operands: Vec<Operand> = operands.collect();
        let dest = instr.dest.some().map_or(Var::NONE, |dest| renamed(dest, &mut frame.names));
        // What has no line of its own belongs to the next.
        out.push(instr.head, dest, &operands, frame.statements.len() as u32);
        if is_written(instr) && !matches!(instr.head.op, Op::Label | Op::Nop) {
            let start = lines.len();
            writer.instruction(lines, instr);
            frame.statements.push(Span::new(start, lines.len()));
        }
    }
    frame.roles = vec![Role::default(); frame.names.len()];
    out.with_frame(frame)
}

fn is_written(instr: &Instr) -> bool {
    instr.head.op != Op::Copy && !is_fused(instr, Op::Mul)
}

fn is_fused(instr: &Instr, op: Op) -> bool {
    instr.head.op == op && instr.head.aux == FUSED
}

impl<'a> Writer<'a> {
    fn new(source: &'a str, function: &'a Function, body: &'a Body) -> Writer<'a> {
        let lanes = lanes::infer(function, body).unwrap_or_default();
        let unless_gone = |var| if function.role(var).is(Role::ASSIGNED) { Spelling::Gone } else { Spelling::Name };
        let (spellings, is_pending) =
            (function.variables().map(unless_gone).collect(), vec![false; function.variable_count()]);
        let products = function.code.iter().filter(|instr| is_fused(instr, Op::Mul));
        let fused = products.map(|product| (product.dest, function.operands(product))).collect();
        let mut writer = Writer { source, function, body, spellings, is_pending, lanes, fused };
        writer.number_values();
        writer.shorten_copies();
        writer
    }

    fn label(&self, instr: &Instr) -> Var {
        Var(self.body.blocks[instr.head.aux as usize].label)
    }

    /// The statements of one kind in the block that `label` begins.
    fn statements(&self, label: &Instr, kind: Kind) -> impl Iterator<Item = u32> + use<'a> {
        let body = self.body;
        body.blocks[label.head.aux as usize]
            .statements
            .clone()
            .filter(move |&index| body.statements[index as usize].kind() == kind)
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
                        let dest = self.body.dest(index);
                        define(self, dest);
                    }
                }
                Op::Copy => self.spellings[instr.dest.index()] = Spelling::Copy(function.operands(instr)[0]),
                _ if is_fused(instr, Op::Mul) => self.spellings[instr.dest.index()] = Spelling::Name,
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

    fn body(&mut self, out: &mut String, jobs: usize) {
        let function = self.function;
        let has_records = self.body.statements.iter().any(|statement| statement.kind() == Kind::Debug);
        if has_records {
            return function
                .code
                .chunk_by(|_, next| next.head.op != Op::Label)
                .for_each(|block| self.block_with_records(out, block));
        }
        for wave in function.code.chunks(CHUNK.saturating_mul(jobs.max(1))) {
            let texts = parallel::map(jobs, wave.chunks(CHUNK), |code| {
                let mut text = String::with_capacity(code.len() * LINE_BYTES);
                code.iter().for_each(|instr| self.instruction(&mut text, instr));
                text
            });
            out.extend(texts);
        }
    }

    /// Each debug record goes before the first instruction that stood after it.
    fn block_with_records(&mut self, out: &mut String, block: &[Instr]) {
        let (code, mut records) =
            (block[1..].iter().filter(|instr| is_written(instr)), self.statements(&block[0], Kind::Debug).peekable());
        self.instruction(out, &block[0]);
        code.clone().filter_map(|instr| instr.dest.some()).for_each(|dest| self.is_pending[dest.index()] = true);
        for instr in code {
            let place =
                if matches!(instr.head.op, Op::Opaque | Op::OpaqueJump) { instr.head.aux } else { instr.statement };
            while let Some(record) = records.next_if(|&record| record < place && place != Instr::GENERATED) {
                self.copied(out, record, Var::NONE, &[]);
            }
            self.instruction(out, instr);
            instr.dest.some().into_iter().for_each(|dest| self.is_pending[dest.index()] = false);
        }
    }

    /// A label comes with the phis after it.
    #[inline]
    fn instruction(&self, out: &mut String, instr: &Instr) {
        match instr.head.op {
            Op::Label => {
                out.push('\n');
                if self.body.blocks[instr.head.aux as usize].is_labelled || !std::ptr::eq(instr, &self.function.code[0])
                {
                    self.name(out, self.label(instr));
                    out.push_str(":\n");
                }
                for index in self.statements(instr, Kind::Leading) {
                    self.copied(out, index, self.body.dest(index), &[]);
                }
            }
            Op::Opaque | Op::OpaqueJump => self.copied(out, instr.head.aux, instr.dest, self.function.operands(instr)),
            _ if is_written(instr) => self.arithmetic(out, instr),
            _ => {}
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
    fn original(&self, operand: Operand) -> Operand {
        if let Some(Spelling::Copy(source)) = operand.var().map(|var| self.spellings[var.index()]) {
            source
        } else {
            operand
        }
    }

    /// A constant gets so many `lanes`.
    #[inline]
    fn operand(&self, out: &mut String, operand: Operand, lanes: u32, is_weak: bool) {
        let operand = self.original(operand);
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
                write_constant(out, Type { ty: *ty, lanes }, value);
            }
        }
    }

    #[inline]
    fn begin_line(&self, out: &mut String, dest: Var) {
        out.push_str("  ");
        if dest != Var::NONE {
            self.operand(out, dest.into(), 0, false);
            out.push_str(" = ");
        }
    }

    fn arithmetic(&self, out: &mut String, instr: &Instr) {
        let operands = self.function.operands(instr);
        self.begin_line(out, instr.dest);
        let lanes = self.lanes.get(instr.dest.index()).copied().unwrap_or(0);
        if instr.head.op == Op::PureCall {
            self.call(out, instr, instr.head.aux, operands);
        } else if is_fused(instr, Op::Add) {
            let factors =
                |slot: usize| Some((*self.fused.get(&self.original(operands[slot]).var()?)?, operands[1 - slot]));
            let (factors, addend) = (0..2).find_map(factors).expect("a fused sum reads a fused product");
            let mut signatures = self.body.signatures.iter();
            let is_own = |(symbol, types): &(&u32, &Vec<Type>)| {
                stem(self.function.symbol(**symbol)) == "fmuladd" && types[0] == Type { ty: instr.head.ty, lanes }
            };
            self.call(out, instr, *signatures.find(is_own).expect("it was read").0, &[factors[0], factors[1], addend]);
        } else {
            arithmetic::write(out, instr.head, lanes, operands.len(), |out, index| {
                self.operand(out, operands[index], lanes, false)
            });
        }
        let statement =
            self.body.statements.get(instr.statement as usize).filter(|from| from.kind() == Kind::Arithmetic);
        out.push_str(statement.map_or("", |_| &self.source[self.body.text(self.function, instr.statement)]));
        out.push('\n');
    }

    fn call(&self, out: &mut String, instr: &Instr, symbol: u32, operands: &[Operand]) {
        let types = &self.body.signatures[&symbol];
        out.push_str("call");
        arithmetic::write_flags(out, instr.head);
        out.push(' ');
        write_type(out, types[0]);
        out.extend([" @", self.function.symbol(symbol)]);
        for (index, (&operand, &of)) in operands.iter().zip(types).enumerate() {
            out.push_str(if index == 0 { "(" } else { ", " });
            write_type(out, of);
            out.push(' ');
            self.operand(out, operand, of.lanes, false);
        }
        out.push(')');
    }

    /// Writes a statement as it was read, but for the names in it.
    fn copied(&self, out: &mut String, index: u32, dest: Var, operands: &[Operand]) {
        let (statement, mut operands) = (self.body.statements[index as usize], operands.iter());
        self.begin_line(out, dest);
        let Range { start: mut at, end } = self.body.text(self.function, index);
        for reference in self.body.references_of(index) {
            out.push_str(&self.source[at..reference.span.start as usize]);
            let operand = if reference.is_operand { operands.next().copied() } else { None };
            self.operand(
                out,
                operand.unwrap_or(reference.var.into()),
                self.body.lanes_of(reference.var),
                statement.kind() == Kind::Debug,
            );
            at = reference.span.end as usize;
        }
        out.push_str(&self.source[at..end]);
        out.push('\n');
    }
}
