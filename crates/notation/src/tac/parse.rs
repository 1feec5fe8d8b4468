//! Statements, and how they are laid out in lines and columns.

use std::sync::Arc;

use dagopt_core::{
    Diagnostic, Draft, Error, Head, Op, Operand, ParseOptions, Program, Span, Style, Value, Var, shorten,
};

use super::choices::has_logic;
use super::clean::Clean;
use super::expression::{Context, Stacks};
use super::foreign::Doubts;
use super::languages::other_language;
use super::lex::{Kind, Lexer};
use super::numbering::Numbering;
use super::triples::triples;
use crate::say;

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(super) const MOST_ERRORS: usize = 20;
const TYPE_WORDS: &str = "const static constexpr register double float long int unsigned signed auto int32_t int64_t uint32_t uint64_t let mut var";

pub(super) fn is_type_word(at: Lexer) -> bool {
    TYPE_WORDS.split(' ').any(|word| word == at.word())
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub lexer: Lexer<'a>,
    pub draft: Draft<'a>,
    pub style: Style,
    pub stacks: Stacks,
    pub numbering: Numbering,
    pub doubts: Doubts,
    /// Set past a limit, where reading on would only waste time.
    pub gave_up: bool,
    /// Each function's symbol, and where it is first called.
    calls: Vec<Option<Span>>,
    /// The temporaries that hold the values of bare expressions.
    bare: Vec<Var>,
    /// How many `param`s no call has taken yet.
    params: usize,
    /// The spellings of `true` and `false` that are variables here, once one has been met.
    pub assigned_truths: Option<Vec<&'a str>>,
    saw_assignment: bool,
    saw_operator: bool,
}

pub(crate) fn parse(source: &Arc<String>, options: &ParseOptions) -> Result<Program, Error> {
    let clean = Clean::new(source);
    let start = || Parser {
        text: &clean.text,
        lexer: Lexer::new(&clean.text, 0),
        draft: Draft::new(options),
        style: Style::default(),
        stacks: Stacks::default(),
        numbering: Numbering::default(),
        doubts: Doubts::default(),
        gave_up: false,
        calls: Vec::new(),
        bare: Vec::new(),
        params: 0,
        assigned_truths: None,
        saw_assignment: false,
        saw_operator: false,
    };
    let mut parser = start();
    let mut faults = parser.statements();
    if let Some(triples) = (!faults.is_empty()).then(|| triples(&clean.text)).flatten() {
        parser = start();
        faults = Vec::from_iter(parser.read_triples(&triples).err().map(|fault| *fault));
    }
    faults.extend(parser.names_in_two_roles().take(MOST_ERRORS));
    parser.name_bare_expressions();
    if !faults.is_empty() {
        faults = other_language(&clean.text).map_or(faults, |fault| vec![fault]);
    }
    if faults.is_empty() {
        faults.extend(parser.numbering.apply(&mut parser.draft).err().map(|fault| *fault));
    }
    let mut warnings = parser.unknown_targets();
    if options.is_surely_tac {
        warnings.extend(parser.doubts(|help| help));
    } else if faults.is_empty() {
        faults = parser.doubts(say::or_keep_tac);
    }
    warnings.iter_mut().for_each(|warning| warning.span = warning.span.map(|span| clean.original(source, span)));
    let Parser { mut draft, style, .. } = parser;
    if !clean.is_unchanged() {
        draft.frame.statements.iter_mut().for_each(|span| *span = clean.original(source, *span));
    }
    let finished = if faults.is_empty() { draft.finish(source, plain_name) } else { Err(faults) };
    finished.map(|program| Program { style, warnings, ..program }).map_err(|mut faults| {
        faults.sort_by_key(|fault| fault.span.map(|span| span.start));
        faults.iter_mut().for_each(|fault| fault.span = fault.span.map(|span| clean.original(source, span)));
        Error::in_source(faults, source)
    })
}

/// The name that the text would have for one in an option: `T₁` is `T1`.
fn plain_name(name: &str) -> String {
    Clean::new(name).text.trim().to_owned()
}

impl<'a> Parser<'a> {
    fn statements(&mut self) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        self.skip_count_line();
        while self.lexer.kind() != Kind::End && faults.len() < MOST_ERRORS && !self.gave_up {
            if self.lexer.token.ends_statement() {
                if self.lexer.advance().kind == Kind::Newline {
                    self.numbering.begin_line(self.lexer.previous_end);
                }
            } else if let Err(fault) = self.statement() {
                faults.push(*fault);
                while !self.lexer.token.ends_statement() && !self.gave_up {
                    self.lexer.advance();
                }
            }
        }
        faults
    }

    fn skip_count_line(&mut self) {
        while self.lexer.eat(Kind::Newline) {}
        let mut next = self.lexer.ahead();
        if self.lexer.word().parse::<u32>().is_ok() && next.kind() == Kind::Newline {
            while next.eat(Kind::Newline) {}
            if next.kind() != Kind::End && !self.continues_formula(next) {
                self.lexer = next;
            }
        }
    }

    pub(super) fn seek(&mut self, at: usize) {
        self.lexer = Lexer::new(self.text, at);
        self.lexer.previous_end = at as u32;
    }

    fn statement(&mut self) -> Parsed<()> {
        let start = self.lexer.token.span.start;
        let after_first = self.lexer.ahead();
        let (first, second) = (self.lexer.kind(), after_first.kind());
        if first == Kind::Name && matches!(second, Kind::Assign | Kind::Arrow) {
            let dest = self.draft.variable(self.lexer.word());
            self.lexer = after_first;
            let value = self.assigned_value()?;
            self.assign(dest, value);
        } else if let Some((number, after)) = self.statement_number(self.lexer) {
            let span = Span { start, end: after.previous_end };
            self.numbering.begin(number, span, self.draft.function.code.len());
            self.lexer = after;
            return Ok(());
        } else if self.heading()? || self.spelled_label()? {
            return Ok(());
        } else if let Some(after) = self.item_mark() {
            self.lexer = after;
            return Ok(());
        } else if let Some(after) = live_heading(self.lexer) {
            self.live_names(after);
            return Ok(());
        } else if self.skip_table_marks() {
            return Ok(());
        } else if first == Kind::Name && second == Kind::Colon {
            let (name, span) = (self.lexer.word(), self.lexer.token.span);
            self.lexer = after_first.ahead();
            return self.label(name, span);
        } else if first == Kind::Name && second == Kind::Name && is_type_word(self.lexer) {
            self.declaration(after_first);
            return Ok(());
        } else if !self.lone_statement()
            && !self.iloc()?
            && !self.quadruple()?
            && !self.keyword_statement(after_first)?
        {
            self.expression_statement()?;
        }
        self.numbering.add_statement(Span { start, end: self.lexer.previous_end });
        if !self.lexer.token.ends_statement() && !self.at_next_column() && !self.at_next_quadruple() {
            let comma = self.lexer.kind() == Kind::Comma;
            let next = self.lexer.ahead();
            if !comma
                || !next.token.ends_statement() && (next.kind(), next.ahead().kind()) != (Kind::Name, Kind::Assign)
            {
                return Err(self.expected_operator());
            }
            self.draft.end_statement(Span { start, end: self.lexer.previous_end });
            self.lexer = next;
            return Ok(());
        }
        self.draft.end_statement(Span { start, end: self.lexer.previous_end });
        Ok(())
    }

    /// Whether the text so far has more than bare formulas.
    pub(super) fn has_statements(&self) -> bool {
        self.draft.frame.statements.len() > self.bare.len() || self.numbering.has_begun()
    }

    /// Reads an assignment sign and what follows it.
    #[inline]
    fn assigned_value(&mut self) -> Parsed<Operand> {
        let sign = self.lexer.advance();
        if !self.saw_assignment {
            self.saw_assignment = true;
            self.style.colon_equals = self.lexer.spelling(sign).starts_with(':');
        }
        if !self.saw_operator && matches!(self.lexer.ahead().kind(), Kind::Operator(_)) {
            self.saw_operator = true;
            let spaced = self.lexer.token.span.start > sign.span.end;
            self.style.tight = !spaced && self.lexer.ahead().token.span.start == self.lexer.token.span.end;
        }
        self.expression(Context::Value)
    }

    /// At a line break: whether the next line goes on with this formula.
    #[inline]
    pub(super) fn line_continues(&self, mut next: Lexer<'a>) -> bool {
        if self.text.as_bytes().get(next.token.span.end as usize).is_some_and(u8::is_ascii_alphabetic) {
            return false;
        }
        while next.eat(Kind::Newline) {}
        self.continues_formula(next)
    }

    fn continues_formula(&self, line: Lexer<'a>) -> bool {
        match line.kind() {
            Kind::Operator(Op::Mul) if line_assigns(line) => false,
            Kind::Operator(_) | Kind::Caret => !self.is_quadruple(line),
            Kind::Question | Kind::Colon | Kind::Both | Kind::Either => true,
            _ => false,
        }
    }

    fn live_names(&mut self, list: Lexer<'a>) {
        self.lexer = list;
        let names = self.draft.live.get_or_insert_default();
        let mut end = None;
        while !self.lexer.token.ends_statement() {
            let token = self.lexer.advance();
            let text = self.lexer.spelling(token);
            match names.last_mut() {
                _ if [",", "{", "}", "(", ")"].contains(&text) => continue,
                Some((pattern, _)) if end == Some(token.span.start) => pattern.push_str(text),
                _ => names.push((text.to_owned(), Some(token.span))),
            }
            end = Some(token.span.end);
        }
    }

    /// Passes over a word of a C type, and over the whole declaration if it assigns nothing.
    fn declaration(&mut self, after: Lexer<'a>) {
        self.doubts.has_declarations = true;
        self.lexer = after;
        if is_type_word(after) && after.ahead().kind() == Kind::Name {
            return;
        }
        let mut end = after;
        while matches!(end.kind(), Kind::Name | Kind::Comma | Kind::Number | Kind::OpenSquare | Kind::CloseSquare) {
            end.advance();
        }
        if end.token.ends_statement() {
            self.lexer = end;
        }
    }

    fn keyword_statement(&mut self, after: Lexer<'a>) -> Parsed<bool> {
        let assigns = matches!(after.kind(), Kind::Operator(_)) && after.ahead().kind() == Kind::Assign;
        if !is_keyword(self.lexer) || assigns || after.kind() == Kind::OpenSquare {
            return Ok(false);
        }
        let word = self.lexer.word().to_ascii_lowercase();
        self.lexer = after;
        match word.as_str() {
            "goto" | "go" => {
                if word == "go" {
                    self.lexer.advance();
                }
                self.jump(Op::Goto, &[])?;
            }
            "if" | "iftrue" | "ifnz" => self.conditional(false)?,
            "iffalse" | "if_false" | "ifnot" | "ifz" => self.conditional(true)?,
            "halt" => self.effect(Op::Halt, &[]),
            "return" if self.lexer.token.ends_statement() || self.at_next_column() => self.effect(Op::Return, &[]),
            "return" => self.expression(Context::Value).map(|value| self.effect(Op::Return, &[value]))?,
            "call" => {
                let name = self.lexer.token;
                if !matches!(name.kind, Kind::Name | Kind::Path) {
                    return Err(self.expected(say::function_name()));
                }
                self.seek(after.previous_end as usize - word.len());
                self.expression_statement()?;
            }
            _ => self.list(&word)?,
        }
        Ok(true)
    }

    /// The operands of `read`, `write` or `param`: one or more, in brackets or not.
    fn list(&mut self, keyword: &str) -> Parsed<()> {
        let bracketed = self.lexer.kind() == Kind::Open && brackets_whole_statement(self.lexer);
        if bracketed {
            self.lexer.advance();
        }
        loop {
            if keyword == "read" {
                let place = self.place()?;
                let value = self.draft.compute(self.draft.head(Op::Read), &[]);
                self.store(place, value);
            } else {
                let value = self.expression(Context::Value)?;
                self.effect(if keyword == "param" { Op::Param } else { Op::Write }, &[value]);
            }
            if !self.lexer.eat(Kind::Comma) {
                return if !bracketed || self.lexer.eat(Kind::Close) { Ok(()) } else { Err(self.expected_operator()) };
            }
        }
    }

    pub(super) fn effect(&mut self, op: Op, operands: &[Operand]) {
        self.params += usize::from(op == Op::Param);
        self.draft.effect(op, 0, operands);
    }

    fn conditional(&mut self, mut negated: bool) -> Parsed<()> {
        let after = self.lexer.ahead();
        if after.kind() == Kind::Name && !after.follows_operand() {
            negated ^= self.lexer.eat_word("false") || !has_logic(after) && self.lexer.eat_word("not");
        } else if matches!(after.kind(), Kind::Open | Kind::Number | Kind::Operator(Op::Sub | Op::Mul))
            && self.draft.frame.names.find(self.lexer.word()).is_none()
        {
            negated ^= self.lexer.eat_word("false");
        }
        let value = self.expression(Context::Condition)?;
        self.lexer.eat_word("then");
        if !(self.lexer.eat_word("goto") || self.lexer.eat_word("go") && self.lexer.eat_word("to")) {
            return Err(self.expected(say::code("goto")));
        }
        let (relation, operands) = match self.draft.last_for(value).map(|last| last.head.op) {
            Some(Op::Compare(relation)) => (Some(relation), self.draft.take_last()),
            _ => (None, vec![value]),
        };
        self.jump(if negated { Op::IfFalse(relation) } else { Op::If(relation) }, &operands)?;
        if self.lexer.eat_word("else") {
            self.lexer.eat_word("goto");
            self.jump(Op::Goto, &[])?;
        }
        Ok(())
    }

    /// Reads the target of a jump, and emits the jump.
    pub(super) fn jump(&mut self, op: Op, operands: &[Operand]) -> Parsed<()> {
        let bracketed = self.lexer.eat(Kind::Open);
        let symbol = match (self.lexer.kind(), self.lexer.word().parse()) {
            (Kind::Name, _) => {
                self.doubts.targets.push(self.lexer.token.span);
                self.draft.frame.symbols.intern(self.lexer.word())
            }
            (Kind::Number, Ok(number)) => self.numbering.target(number, &mut self.draft),
            _ => return Err(self.expected(say::label_or_number())),
        };
        self.lexer.advance();
        if bracketed && !self.lexer.eat(Kind::Close) {
            return Err(self.expected(say::code(")")));
        }
        self.draft.effect(op, symbol, operands);
        Ok(())
    }

    /// A bare expression, a call, or an assignment to an element, through a pointer, or by `+=`.
    fn expression_statement(&mut self) -> Parsed<()> {
        let (start, first) = (self.lexer.token.span.start, self.draft.function.code.len());
        let value = self.expression(Context::Place)?;
        let span = Span { start, end: self.lexer.previous_end };
        match self.lexer.kind() {
            Kind::Assign | Kind::Arrow => {
                let place = self.as_place(value, first, span)?;
                let value = self.assigned_value()?;
                self.store(place, value);
            }
            Kind::Operator(op) => {
                let op = self.allowed(op, self.lexer.token.span)?;
                let load = self.draft.last_for(value).copied();
                let mut place = self.as_place(value, first, span)?;
                self.draft.function.code.append(&mut place.code);
                let old = match load {
                    Some(load) => self.draft.compute(load.head, &place.operands),
                    None => self.snapshot(value),
                };
                self.lexer.advance();
                let change = self.assigned_value()?;
                let new = self.draft.compute(self.draft.head(op), &[old, change]);
                self.store(place, new);
            }
            _ => match self.draft.last_for(value).map(|last| last.head) {
                Some(head) if self.draft.is_impure_call(head) => self.draft.redirect_last(Var::NONE),
                _ if self.text[span.range()].contains("->") => {
                    let fault = Diagnostic::at(span, say::arrow_assigns_nothing());
                    return Err(fault.with_help(say::write_assignment()).into());
                }
                _ => {
                    self.doubt_bare_expression(span, value);
                    let holder = Var(self.draft.frame.names.add_nameless());
                    self.assign(holder, value);
                    self.bare.push(holder);
                }
            },
        }
        Ok(())
    }

    pub(super) fn place(&mut self) -> Parsed<Place> {
        let (start, first) = (self.lexer.token.span.start, self.draft.function.code.len());
        let value = self.expression(Context::Place)?;
        self.as_place(value, first, Span { start, end: self.lexer.previous_end })
    }

    /// Takes back the code of an expression, from `first` on, that has turned out to be a place.
    fn as_place(&mut self, value: Operand, first: usize, span: Span) -> Parsed<Place> {
        let op = match self.draft.last_for(value).map(|last| last.head.op) {
            None if value.var().is_some() => {
                return Ok(Place { op: Op::Copy, operands: vec![value], code: Vec::new() });
            }
            Some(Op::Load) => Op::Store,
            Some(Op::LoadPointer) => Op::StorePointer,
            other => {
                let fault = Diagnostic::at(span, say::not_assignable(&self.text[span.range()]));
                return Err(Box::new(fault.with_help(match other {
                    Some(Op::Call) => say::use_square_brackets(),
                    _ => say::left_side(),
                })));
            }
        };
        let operands = self.draft.take_last();
        Ok(Place { op, operands, code: self.draft.function.code.split_off(first) })
    }

    /// The value is computed first, and then the place.
    pub(super) fn store(&mut self, mut place: Place, mut value: Operand) {
        if let (Op::Copy, Some(dest)) = (place.op, place.operands[0].var()) {
            return self.assign(dest, value);
        }
        if !place.code.is_empty() && self.draft.last_for(value).is_none() {
            value = self.snapshot(value);
        }
        self.draft.function.code.append(&mut place.code);
        place.operands.push(value);
        self.draft.effect(place.op, 0, &place.operands);
    }

    pub(super) fn count(&mut self) -> Parsed<u16> {
        let count = self.lexer.word().parse().map_err(|_| self.expected(say::argument_count()))?;
        self.lexer.advance();
        Ok(count)
    }

    /// `call f, n`. With no count, it takes every `param` that no call has taken yet.
    pub(super) fn call_with_params(&mut self, name: Span, count: Option<u16>) -> (Head, Operand) {
        let count = count.map_or(self.params, usize::from);
        self.params = self.params.saturating_sub(count);
        let head = self.draft.head(Op::CallParams).with_aux(self.function_symbol(name));
        (head, self.draft.constant(Value::of(self.draft.ty, count as i64)))
    }

    pub(super) fn function_symbol(&mut self, name: Span) -> u32 {
        let symbol = self.draft.frame.symbols.intern(&self.text[name.range()]);
        self.calls.resize(self.calls.len().max(symbol as usize + 1), None);
        self.calls[symbol as usize].get_or_insert(name);
        symbol
    }

    fn names_in_two_roles(&self) -> impl Iterator<Item = Diagnostic> {
        let called = self.calls.iter().flatten().map(|&span| (span, &self.text[span.range()]));
        called.filter(|(_, name)| self.draft.frame.names.find(name).is_some()).map(|(span, name)| {
            let name = shorten(name);
            Diagnostic::at(span, say::variable_and_function(&name)).with_help(say::product_or_element(name))
        })
    }

    /// Calls their values `result`, `result2`, and so on.
    fn name_bare_expressions(&mut self) {
        let mut names = (1..).map(|n| if n == 1 { "result".to_owned() } else { format!("result{n}") });
        let mut holders = std::mem::take(&mut self.bare).into_iter().peekable();
        for index in 0..if holders.peek().is_some() { self.draft.function.code.len() } else { 0 } {
            if holders.next_if_eq(&self.draft.function.code[index].dest).is_some() {
                let name = names.find(|name| self.draft.frame.names.find(name).is_none()).unwrap_or_default();
                self.draft.function.code[index].dest = self.draft.variable(&name);
            }
        }
    }
}

/// What a statement assigns to, and the code that finds it.
pub(super) struct Place {
    /// `Copy` for a name; otherwise the store.
    pub op: Op,
    pub operands: Vec<Operand>,
    code: Vec<dagopt_core::Instr>,
}

/// What follows `live:`, `live out:` or the like, unless that is the label of a statement.
fn live_heading(mut at: Lexer) -> Option<Lexer> {
    if at.eat_word("live") {
        at.eat(Kind::Operator(Op::Sub));
        at.eat_word("out");
    } else if !at.eat_word("liveout") && !at.eat_word("live_out") {
        return None;
    }
    (at.eat(Kind::Colon) && !line_assigns(at) && !is_keyword(at)).then_some(at)
}

pub(super) fn is_keyword(at: Lexer) -> bool {
    const KEYWORDS: [&str; 15] = [
        "goto", "if", "iftrue", "ifnz", "iffalse", "if_false", "ifnot", "ifz", "halt", "return", "call", "read",
        "write", "print", "param",
    ];
    KEYWORDS.iter().any(|word| at.is_word(word)) || at.is_word("go") && at.ahead().is_word("to")
}

/// Whether the text at `at` begins with a place and an assignment sign.
pub(super) fn line_assigns(mut at: Lexer) -> bool {
    let mut depth = 0;
    for _ in 0..200 {
        match at.advance().kind {
            Kind::Assign | Kind::Arrow => return depth == 0,
            Kind::Open | Kind::OpenSquare => depth += 1,
            Kind::Close | Kind::CloseSquare => depth -= 1,
            Kind::Newline | Kind::Semicolon | Kind::End => break,
            _ => {}
        }
    }
    false
}

/// Whether the bracket at `at` closes at the end of the statement.
fn brackets_whole_statement(mut at: Lexer) -> bool {
    let mut depth = 0;
    while !at.token.ends_statement() {
        match at.advance().kind {
            Kind::Open => depth += 1,
            Kind::Close if depth == 1 => return at.token.ends_statement(),
            Kind::Close => depth -= 1,
            _ => {}
        }
    }
    false
}
