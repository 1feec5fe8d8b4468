//! Reads one function.

use std::sync::Arc;

use dagopt_core::{Diagnostic, Frame, Function, Head, Instr, Message, Op, Operand, Role, Span, Ty, Var};
use smallvec::SmallVec;

use super::arithmetic::{self, Arithmetic};
use super::lex::{COMMA, LOCAL, Lexer, Parsed, Token};
use super::lines::Line;
use super::read::Context;
use super::types::{self, Argument, Type};
use super::{BlockText, Body, Kind, Reference, Statement, cost, is_number};
use crate::say;

const TERMINATORS: &[&str] = &[
    "br",
    "ret",
    "switch",
    "unreachable",
    "invoke",
    "resume",
    "indirectbr",
    "callbr",
    "catchswitch",
    "catchret",
    "cleanupret",
];
const LEADING: &[&str] = &["phi", "landingpad", "catchpad", "cleanuppad"];
const CALLS: &[&str] = &["call", "tail", "musttail", "notail", "invoke", "callbr"];
const WITHOUT_VALUE: &[&str] =
    &["store", "fence", "br", "ret", "switch", "unreachable", "resume", "indirectbr", "catchret", "cleanupret"];
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "load", "store", "getelementptr", "alloca", "fcmp", "bitcast", "ptrtoint", "inttoptr", "addrspacecast", "fptrunc",
    "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "extractvalue", "insertvalue", "extractelement", "insertelement",
    "shufflevector", "freeze", "fence", "cmpxchg", "atomicrmw", "va_arg", "ptrtoaddr",
];

pub(super) struct Definition {
    pub function: Function,
    pub body: Body,
    /// The names that it uses but does not define, which must be types, each with its first use.
    pub undefined: Vec<(Var, Span)>,
    /// Whether a block uses a value before it defines it, as unreachable code may.
    pub is_cyclic: bool,
}

/// What is known of a name while its function is read.
#[derive(Clone, Copy)]
struct Local {
    first_seen: Span,
    /// The last block with an instruction that reads it, counted from one.
    read_in: u32,
    is_defined: bool,
}

pub(super) struct Reader<'a, 'b> {
    lexer: &'b mut Lexer<'a>,
    context: &'b mut Context<'a>,
    frame: Frame,
    function: Function,
    body: Body,
    locals: Vec<Local>,
    next_number: u32,
    blocks: u32,
    /// The symbol of the block that has not met its terminator yet.
    open_block: Option<u32>,
    /// Each label that is jumped to, and where.
    targets: Vec<(u32, Span)>,
    is_cyclic: bool,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub fn new(lexer: &'b mut Lexer<'a>, context: &'b mut Context<'a>) -> Self {
        let (frame, function, body, locals, targets, next_number, blocks, open_block, is_cyclic) = Default::default();
        Reader { lexer, context, frame, function, body, locals, next_number, blocks, open_block, targets, is_cyclic }
    }

    /// Reads from `define` to the closing brace.
    pub fn definition(mut self) -> Parsed<Definition> {
        self.header()?;
        let start = self.lexer.previous_end;
        loop {
            self.lexer.skip_newlines();
            match self.lexer.token {
                Token::Mark(b'}') if self.open_block.is_none() && self.blocks > 0 => break,
                Token::End => {
                    return Err(Diagnostic::at(Span::new(start - 1, start), say::unclosed_bracket()).into());
                }
                token if token == Token::Mark(b'}') || self.lexer.is_label() && self.open_block.is_some() => {
                    return Err(self.lexer.expected(say::a_terminator()));
                }
                _ if self.lexer.is_label() => {
                    self.begin_block(Some(self.lexer.name()))?;
                    *self.lexer = self.lexer.ahead().ahead();
                }
                Token::Word if self.lexer.word() == "uselistorder" => self.context.use_order(self.lexer)?,
                _ => self.instruction()?,
            }
        }
        self.body.text = Span::new(start, self.lexer.start);
        self.lexer.advance();
        self.finish()
    }

    fn skip_to(&mut self, token: Token, what: Message) -> Parsed<()> {
        let start = *self.lexer;
        while self.lexer.token != token {
            // The type and the value of such data may have braces of their own.
            if self.lexer.eat_word("prefix") || self.lexer.eat_word("prologue") {
                self.skip_group();
                self.skip_group();
            } else {
                self.lexer.advance();
            }
            if self.lexer.token == Token::End || self.lexer.word() == "define" {
                return Err(start.fault(say::expected_after(what)));
            }
        }
        Ok(())
    }

    /// Passes over one token, or over all up to the bracket that closes it.
    fn skip_group(&mut self) {
        let mut depth = 0;
        while self.lexer.token != Token::End {
            depth += i32::from(matches!(self.lexer.token, Token::Mark(b'(' | b'[' | b'{' | b'<')));
            depth -= i32::from(matches!(self.lexer.token, Token::Mark(b')' | b']' | b'}' | b'>')));
            self.lexer.advance();
            if depth <= 0 {
                break;
            }
        }
    }

    fn header(&mut self) -> Parsed<()> {
        let start = self.lexer.start;
        self.skip_to(Token::Sigil(b'@'), say::function_name())?;
        self.body.result = Span::new(start, self.lexer.start);
        self.frame.name = self.lexer.name().to_owned();
        self.lexer.advance();
        let open = *self.lexer;
        if !self.lexer.eat(Token::Mark(b'(')) {
            return Err(self.lexer.expected(say::code("(")));
        }
        let (mut depth, mut first, mut last, mut is_unaliased) = (1, None, open, false);
        while depth > 0 {
            let at = *self.lexer;
            self.lexer.advance();
            match at.token {
                Token::End => return Err(open.fault(say::unclosed_bracket())),
                Token::Newline => continue,
                Token::Mark(b'(' | b'[' | b'{' | b'<') => depth += 1,
                Token::Mark(b')' | b']' | b'}' | b'>') => depth -= 1,
                _ => {}
            }
            if depth > 1 || depth == 1 && at.token != COMMA {
                (first, last, is_unaliased) = (first.or(Some(at)), at, is_unaliased || at.word() == "noalias");
            } else if let Some(first) = first.take().filter(|first| first.word() != "...") {
                let name = (last.token == LOCAL && last.start > first.start).then(|| last.name());
                let parameter = self.define(name, last.span())?;
                self.frame.parameters.push(parameter);
                self.body.parameters.push(Span { start: first.span().start, ..last.span() });
                self.body.unaliased.extend(std::mem::take(&mut is_unaliased).then_some(parameter));
                let is_scalar = !matches!(first.ahead().token, Token::Mark(_));
                let ty = if is_scalar { types::scalar_type(first.word()) } else { None };
                self.frame.types[parameter.index()] = ty.unwrap_or(Ty::OTHER);
            }
        }
        self.body.first_number = self.next_number;
        let start = self.lexer.start;
        self.skip_to(Token::Mark(b'{'), say::function_body())?;
        self.lexer.advance();
        self.body.attributes = Span::new(start, self.lexer.previous_end);
        Ok(())
    }

    #[inline]
    fn local(&mut self, name: &str, span: Span) -> Var {
        let var = Var(self.frame.names.intern(name));
        if var.index() == self.locals.len() {
            self.locals.push(Local { first_seen: span, read_in: 0, is_defined: false });
            self.frame.types.push(Ty::OTHER);
            self.frame.roles.push(Role::default());
        }
        var
    }

    /// What has no name takes the next number.
    #[inline]
    fn define(&mut self, name: Option<&str>, span: Span) -> Parsed<Var> {
        let mut buffer = itoa::Buffer::new();
        let name = name.unwrap_or_else(|| buffer.format(self.next_number));
        if is_number(name) {
            let next = name.parse::<u32>().ok().filter(|&number| (self.next_number..1 << 30).contains(&number));
            let cause = || say::expected_number(self.next_number);
            self.next_number = next.ok_or_else(|| Diagnostic::at(span, cause()))? + 1;
        }
        let var = self.local(name, span);
        let local = &mut self.locals[var.index()];
        if std::mem::replace(&mut local.is_defined, true) || name.is_empty() {
            return Err(Diagnostic::at(span, say::defined_twice(name)).into());
        }
        if self.blocks > 0 && local.read_in == self.blocks {
            if self.blocks == 1 {
                return Err(Diagnostic::at(local.first_seen, say::used_before_defined()).into());
            }
            self.is_cyclic = true;
        }
        Ok(var)
    }

    #[inline]
    fn give_type(&mut self, var: Var, of: Type, span: Span) -> Parsed<()> {
        let ty = std::mem::replace(&mut self.frame.types[var.index()], of.ty);
        let known = Type { ty, lanes: self.body.lanes_of(var) };
        if of.lanes > 0 {
            self.body.lanes.insert(var, of.lanes);
        }
        if known == of || ty == Ty::OTHER {
            return Ok(());
        }
        let [first, second] = [known, of].map(|ty| {
            let mut text = String::new();
            types::write_type(&mut text, ty);
            text
        });
        Err(Diagnostic::at(span, say::value_with_two_types(self.frame.names.text(var.0), first, second)).into())
    }

    fn symbol(&mut self, label: Var) -> u32 {
        let symbol = self.frame.symbols.intern(self.frame.names.text(label.0));
        self.body.blocks.resize(self.frame.symbols.len(), BlockText::default());
        self.body.blocks[symbol as usize].label = label.0;
        symbol
    }

    fn begin_block(&mut self, name: Option<&str>) -> Parsed<()> {
        self.blocks += 1;
        let label = self.define(name, self.lexer.span())?;
        let (symbol, first) = (self.symbol(label), self.body.statements.len() as u32);
        self.body.blocks[symbol as usize] =
            BlockText { label: label.0, is_labelled: name.is_some(), statements: first..first };
        self.function.push(Head::new(Op::Label, Ty::VOID).with_aux(symbol), Var::NONE, &[], Instr::GENERATED);
        self.open_block = Some(symbol);
        Ok(())
    }

    fn instruction(&mut self) -> Parsed<()> {
        if self.open_block.is_none() {
            self.begin_block(None)?;
        }
        if let Some(Line { first, end, arithmetic }) = self.context.lines.take(self.lexer.start) {
            *self.lexer = end;
            return self.arithmetic(Some(first.name()), first.span(), arithmetic);
        }
        let first = *self.lexer;
        let name = self.lexer.eat(LOCAL).then(|| first.name());
        if name.is_some() && !self.lexer.eat(Token::Mark(b'=')) {
            return Err(self.lexer.expected(say::code("=")));
        }
        self.lexer.skip_newlines();
        let opcode = *self.lexer;
        match arithmetic::read(self.lexer)? {
            Some(arithmetic) => self.arithmetic(name, first.span(), arithmetic),
            None => {
                *self.lexer = opcode;
                self.opaque(name, first.span())
            }
        }
    }

    #[inline]
    fn arithmetic(&mut self, name: Option<&str>, first: Span, arithmetic: Arithmetic) -> Parsed<()> {
        let mut operands = SmallVec::<[Operand; 3]>::new();
        for &(of, ref argument) in &arithmetic.arguments {
            operands.push(match *argument {
                Argument::Constant(ref value) => self.function.constant(of.ty, value.clone()),
                Argument::Local(name, span) => {
                    let var = self.local(name, span);
                    self.locals[var.index()].read_in = self.blocks;
                    self.give_type(var, of, span)?;
                    var.into()
                }
            });
        }
        let dest = self.define(name, first)?;
        self.give_type(dest, Type { ty: arithmetic.head.ty, lanes: arithmetic.lanes }, first)?;
        self.frame.roles[dest.index()].set(Role::ASSIGNED, true);
        let statement = self.body.statements.len() as u32;
        if arithmetic.callee.is_empty() {
            self.function.push(arithmetic.head, dest, &operands, statement);
        } else {
            let head = arithmetic.head.with_aux(self.frame.symbols.intern(arithmetic.callee));
            self.body
                .signatures
                .entry(head.aux)
                .or_insert_with(|| arithmetic.arguments.iter().map(|argument| argument.0).collect());
            super::expand::call(
                &mut self.function,
                (head, arithmetic.callee),
                (dest, statement),
                &mut operands,
                || {
                    self.locals.push(Local { first_seen: first, read_in: 0, is_defined: true });
                    self.frame.types.push(head.ty);
                    self.frame.roles.push(Role::ASSIGNED);
                    Var(self.frame.names.add_nameless())
                },
            );
        }
        self.end_statement(Kind::Arithmetic, dest, first, arithmetic.location);
        Ok(())
    }

    fn opaque(&mut self, name: Option<&str>, first: Span) -> Parsed<()> {
        let (mut lexer, opcode, start) = (*self.lexer, self.lexer.word(), self.lexer.start);
        let (is_call, is_terminator) = (CALLS.contains(&opcode), TERMINATORS.contains(&opcode));
        let mut kind = match opcode {
            _ if is_call || is_terminator || OTHERS.contains(&opcode) || arithmetic::is_opcode(opcode) => Kind::Opaque,
            _ if LEADING.contains(&opcode) => Kind::Leading,
            _ if opcode.starts_with("#dbg_") => Kind::Debug,
            _ => return Err(lexer.expected(say::an_instruction())),
        };
        let mut has_value = kind != Kind::Debug && !WITHOUT_VALUE.contains(&opcode);
        let (known, mut previous, mut foreign_label, mut successors) =
            (self.body.references.len(), "", None, SmallVec::new());
        let end = lexer.finish_statement(|at, depth| {
            match at.token {
                LOCAL if foreign_label != Some(at.start) => {
                    let var = self.local(at.name(), at.span());
                    if previous == "label" {
                        let symbol = self.symbol(var);
                        successors.push(symbol);
                        self.targets.push((symbol, at.span()));
                    }
                    let is_operand = kind == Kind::Opaque && previous != "label";
                    self.body.references.push(Reference { span: at.span(), var, is_operand });
                }
                Token::Sigil(b'@') if is_call && depth == 0 && at.name().starts_with("llvm.dbg.") => kind = Kind::Debug,
                Token::Word if is_call && depth == 0 && at.word() == "void" => has_value = name.is_some(),
                Token::Word => foreign_label = self.context.block_address(at).or(foreign_label),
                Token::Mark(b'=') if previous.starts_with('%') => {
                    return Err(at.fault(say::second_instruction()));
                }
                _ => {}
            }
            previous = at.word();
            Ok(())
        })?;
        *self.lexer = lexer;
        if end == start + opcode.len() && opcode != "unreachable" || name.is_some() && !has_value {
            return Err(Diagnostic::at(Span::new(start, end), say::lacks_operands()).into());
        }
        let mut operands = SmallVec::<[Operand; 4]>::new();
        for reference in &self.body.references[known..] {
            if reference.is_operand {
                self.locals[reference.var.index()].read_in = self.blocks;
                operands.push(reference.var.into());
            } else if kind == Kind::Leading {
                self.frame.roles[reference.var.index()].set(Role::RESULT, true);
            }
        }
        let dest = if has_value { self.define(name, first)? } else { Var::NONE };
        let index = self.body.statements.len() as u32;
        if kind == Kind::Opaque {
            let head = Head::new(if is_terminator { Op::OpaqueJump } else { Op::Opaque }, Ty::VOID);
            self.function.push(head.with_aux(index), dest, &operands, index);
        }
        self.end_statement(kind, dest, first, Span::new(start, end));
        if let Some(symbol) = self.open_block.take_if(|_| is_terminator) {
            self.body.blocks[symbol as usize].statements.end = index + 1;
            self.frame.successors.insert(index, successors);
        }
        Ok(())
    }

    #[inline]
    fn end_statement(&mut self, kind: Kind, dest: Var, first: Span, text: Span) {
        self.frame.statements.push(Span { start: first.start, end: text.end });
        if dest != Var::NONE && (kind != Kind::Arithmetic || self.body.lanes_of(dest) > 0) {
            self.body.dests.push((self.body.statements.len() as u32, dest));
        }
        self.body.statements.push(Statement::new(kind, text.start, self.body.references.len()));
    }

    fn finish(mut self) -> Parsed<Definition> {
        let is_missing = |target: &&(u32, Span)| self.body.blocks[target.0 as usize].statements.is_empty();
        if let Some(&(_, span)) = self.targets.iter().find(is_missing) {
            return Err(Diagnostic::at(span, say::no_block_has_label()).into());
        }
        // The type of an opaque value is known from the arithmetic that uses it, if any does.
        for instr in self.function.code.iter_mut().filter(|instr| instr.head.ty == Ty::VOID && instr.dest != Var::NONE)
        {
            instr.head.ty = self.frame.types[instr.dest.index()];
        }
        let locals = self.locals.iter().enumerate().filter(|(_, local)| !local.is_defined);
        let undefined = locals.map(|(index, local)| (Var(index as u32), local.first_seen)).collect();
        self.function.frame = Arc::new(self.frame);
        self.body.cost = cost(&self.function);
        Ok(Definition { function: self.function, body: self.body, undefined, is_cyclic: self.is_cyclic })
    }
}
