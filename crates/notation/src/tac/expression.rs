//! Expressions, by the shunting-yard method, so that no depth of brackets can overflow the stack.

use dagopt_core::limits::NESTING;
use dagopt_core::{Diagnostic, FIELD_PREFIX, Flags, Head, Op, Operand, Relation, Span, Ty, Value, Var, literal};

use super::calls::in_library;
use super::choices::Choice;
use super::foreign::Doubt;
use super::lex::{Kind, Token};
use super::parse::{Parsed, Parser};
use crate::say;

/// What may end an expression besides the end of the statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Value,
    /// It may turn out to be the place that a statement assigns.
    Place,
    /// Here `=` compares.
    Condition,
}

#[derive(Clone, Copy)]
pub(super) enum Pending {
    Binary(Op),
    /// `a div b`.
    WholeQuotient,
    Negate,
    Dereference,
    /// `~x` and `!x`: a binary operator with this constant on its right.
    WithConstant(Op, i8),
    Bracket(Bracket),
    /// The `?` at this place, until its `:` comes.
    Question(u32),
    Choice(Choice),
}

#[derive(Clone, Copy)]
pub(super) struct Bracket {
    /// The function or array before it.
    name: Option<Span>,
    open: u32,
    square: bool,
    /// How many values lie under its contents.
    height: u32,
}

#[derive(Default)]
pub(super) struct Stacks {
    pub values: Vec<Operand>,
    /// The values under this height are all temporaries, which nothing can change.
    settled: usize,
    pub pending: Vec<Pending>,
    /// The last result of `&&` or `||`, which is 1 or 0.
    pub truth: Option<Operand>,
    depth: usize,
    kept: usize,
    line_break: Option<u32>,
}

impl Stacks {
    #[inline]
    pub fn clear(&mut self) {
        self.values.clear();
        self.pending.clear();
        (self.settled, self.depth, self.kept, self.line_break, self.truth) = (0, 0, 0, None, None);
    }
}

/// The operators bind more tightly than every [`Choice`], whose precedences lie below this.
const OPERATORS: u8 = 4;
const UNARY: u8 = OPERATORS + 9;

fn precedence(op: Op) -> u8 {
    OPERATORS
        + match op {
            Op::Or => 1,
            Op::Xor => 2,
            Op::And => 3,
            Op::Compare(Relation::Eq | Relation::Ne) => 4,
            Op::Compare(_) => 5,
            Op::Shl | Op::Shr => 6,
            Op::Add | Op::Sub => 7,
            Op::Pow => 10,
            _ => 8,
        }
}

impl Parser<'_> {
    /// Emits the code of one expression, and returns its value.
    pub(super) fn expression(&mut self, context: Context) -> Parsed<Operand> {
        self.stacks.clear();
        loop {
            while !self.operand()? {}
            if !self.operator(context)? {
                self.reduce(0);
                return self.unanswered().map_or(Ok(self.stacks.values[0]), Err);
            }
        }
    }

    /// Replaces the values above `height` with the result of an instruction on them.
    pub(super) fn apply(&mut self, mut head: Head, height: usize) {
        self.settle(height);
        let mut values = std::mem::take(&mut self.stacks.values);
        if self.stacks.kept > 0 {
            head.flags = Flags::KEEP;
        }
        let result = self.draft.compute(head, &values[height..]);
        values.truncate(height);
        values.push(result);
        (self.stacks.values, self.stacks.settled) = (values, height + 1);
    }

    /// Operands are read left to right, so whatever waits under `height` is read before what comes next.
    #[inline]
    pub(super) fn settle(&mut self, height: usize) {
        for index in self.stacks.settled..height {
            self.stacks.values[index] = self.snapshot(self.stacks.values[index]);
        }
        self.stacks.settled = height;
    }

    pub(super) fn snapshot(&mut self, value: Operand) -> Operand {
        self.draft.compute(Head { flags: Flags::IMPLICIT, ..self.draft.head(Op::Copy) }, &[value])
    }

    #[inline]
    pub(super) fn reduce(&mut self, down_to: u8) {
        while let Some(&pending) = self.stacks.pending.last() {
            let top = self.stacks.values.len().wrapping_sub(1);
            match pending {
                Pending::Bracket(_) | Pending::Question(_) => return,
                Pending::Choice(choice) if choice as u8 >= down_to => self.finish_choice(choice),
                Pending::Binary(op) if precedence(op) >= down_to => self.apply(self.draft.head(op), top - 1),
                Pending::WholeQuotient if precedence(Op::Div) >= down_to => {
                    self.settle(top - 1);
                    let quotient = self.whole_quotient(self.stacks.values[top - 1], self.stacks.values[top]);
                    self.stacks.values.splice(top - 1.., [quotient]);
                    self.stacks.settled = top;
                }
                Pending::Binary(_) | Pending::WholeQuotient | Pending::Choice(_) => return,
                _ if UNARY < down_to => return,
                Pending::Negate => match self.draft.function.value(self.stacks.values[top]) {
                    Some(value) => self.stacks.values[top] = self.draft.constant(value.negated(self.draft.ty)),
                    None => self.apply(self.draft.head(Op::Neg), top),
                },
                Pending::Dereference => self.apply(self.draft.head(Op::LoadPointer), top),
                Pending::WithConstant(op, constant) => {
                    self.stacks.values.push(self.draft.constant(Value::of(self.draft.ty, constant.into())));
                    self.apply(self.draft.head(op), top);
                }
            }
            self.stacks.pending.pop();
        }
    }

    /// Reads a value, or else a prefix operator or an opening bracket, for which it returns `false`.
    #[inline]
    fn operand(&mut self) -> Parsed<bool> {
        let before = self.lexer;
        let token = self.lexer.advance();
        let prefix = match token.kind {
            Kind::Name | Kind::Path => return self.named(token),
            Kind::Number => return self.number(token).map(|()| true),
            Kind::Open if self.cast()? => return Ok(false),
            Kind::Open => return self.open(None, token).map(|()| false),
            Kind::Operator(sign @ (Op::Add | Op::Sub)) => {
                self.doubt_sign(token);
                if sign == Op::Add {
                    return Ok(false);
                }
                Pending::Negate
            }
            Kind::Newline if !self.follows_increment(before.previous_end) => {
                self.stacks.line_break.get_or_insert(token.span.start);
                return Ok(false);
            }
            Kind::Operator(Op::And) if self.lexer.kind() == Kind::Name => {
                let name = self.lexer.advance();
                if matches!(self.lexer.kind(), Kind::OpenSquare | Kind::Open) {
                    let fault = Diagnostic::at(name.span, say::only_variables_have_addresses());
                    return Err(fault.with_help(say::address_of_element()).into());
                }
                let var = self.draft.variable(self.lexer.spelling(name));
                self.apply(self.draft.head(Op::Address).with_aux(var.0), self.stacks.values.len());
                return Ok(true);
            }
            Kind::At => Pending::Negate,
            Kind::Not => Pending::Choice(Choice::Not),
            Kind::Operator(Op::Mul) => {
                let is_apart = self.lexer.token.span.start > token.span.end;
                if is_apart && matches!(self.stacks.pending.last(), Some(Pending::Binary(_))) {
                    let fault = Diagnostic::at(token.span, say::two_operators());
                    return Err(fault.with_help(say::power_or_pointer()).into());
                }
                if self.text[before.previous_end as usize..token.span.start as usize].contains('&') {
                    self.doubts.add(Doubt::SplitPower, token.span);
                }
                Pending::Dereference
            }
            Kind::Tilde => Pending::WithConstant(self.allowed(Op::Xor, token.span)?, -1),
            Kind::Bang => Pending::WithConstant(Op::Compare(Relation::Eq), 0),
            _ => {
                self.lexer = before;
                let at_end = token.ends_statement().then(|| self.unclosed().or_else(|| self.incomplete())).flatten();
                return Err(at_end.unwrap_or_else(|| self.expected(say::a_value())));
            }
        };
        self.nest(prefix, token.span).map(|()| false)
    }

    /// After an opening bracket: passes over a cast of C that changes nothing.
    fn cast(&mut self) -> Parsed<bool> {
        let changes_nothing = match self.lexer.word() {
            "double" => matches!(self.draft.ty, Ty::REAL | Ty::F64),
            "float" => matches!(self.draft.ty, Ty::REAL | Ty::F32),
            "int" | "long" | "unsigned" => false,
            _ => return Ok(false),
        };
        let close = self.lexer.ahead();
        if close.kind() == Kind::Close && !changes_nothing {
            let fault = Diagnostic::at(self.lexer.token.span, say::cast());
            return Err(fault.with_help(say::remove_cast()).into());
        }
        if close.kind() == Kind::Close {
            self.lexer = close.ahead();
        }
        Ok(close.kind() == Kind::Close)
    }

    /// Pushes what must wait for all that follows it.
    pub(super) fn nest(&mut self, pending: Pending, span: Span) -> Parsed<()> {
        if self.stacks.pending.len() >= NESTING {
            self.gave_up = true;
            let message = say::nesting_too_deep(NESTING);
            return Err(Diagnostic::at(span, message).into());
        }
        self.stacks.pending.push(pending);
        Ok(())
    }

    fn number(&mut self, token: Token) -> Parsed<()> {
        let text = self.lexer.spelling(token);
        if self.lexer.kind() == Kind::Name && self.lexer.token.span.start == token.span.end {
            let suffix = self.lexer.word().to_ascii_lowercase();
            let is_integer = text.bytes().all(|byte| byte.is_ascii_digit());
            // `2u` and `2L` are C only under integer arithmetic; in a formula they are products that lack a `*`.
            let suffixes: &[&str] = match (is_integer, self.draft.ty.is_int()) {
                (true, true) => &["u", "l", "ul", "ll", "ull"],
                (true, false) => &[],
                (false, _) => &["f", "l", "_dp", "_wp"],
            };
            if suffixes.contains(&suffix.as_str()) {
                self.lexer.advance();
            }
        }
        let value = literal::parse(self.draft.ty, text).map_err(|message| Diagnostic::at(token.span, message))?;
        self.stacks.values.push(self.draft.constant(value));
        Ok(())
    }

    #[inline]
    fn named(&mut self, token: Token) -> Parsed<bool> {
        let name = self.lexer.spelling(token);
        let follows = self.lexer.kind();
        if matches!(follows, Kind::Name | Kind::Number | Kind::Open)
            && ["minus", "uminus", "neg"].iter().any(|word| name.eq_ignore_ascii_case(word))
            && !self.lexer.follows_operand()
        {
            return self.nest(Pending::Negate, token.span).map(|()| false);
        }
        if name.eq_ignore_ascii_case("not") && self.at_operand_of_not(token) {
            return self.nest(Pending::Choice(Choice::Not), token.span).map(|()| false);
        }
        if self.is_conversion(token)? {
            return Ok(false);
        }
        match (token.kind, follows) {
            (Kind::Path, Kind::OpenSquare) => {
                let fault = Diagnostic::at(token.span, say::indexed_property());
                return Err(fault.with_help(say::assign_it_first()).into());
            }
            (_, Kind::Open | Kind::OpenSquare) if !self.at_next_column() => {
                let open = self.lexer.advance();
                self.open(Some(token.span), open)?;
                if name == "keep" && follows == Kind::Open {
                    self.stacks.kept += 1;
                }
                let is_empty = follows == Kind::Open && self.lexer.kind() == Kind::Close;
                return Ok(is_empty);
            }
            (_, Kind::Name | Kind::Path)
                if name.eq_ignore_ascii_case("call")
                    && !["xor", "mod", "goto"].iter().any(|word| self.lexer.is_word(word)) =>
            {
                return self.call_statement();
            }
            (Kind::Path, _) => match in_library(name).filter(|constant| dagopt_core::is_name(constant)) {
                Some(constant) => {
                    let var = self.draft.variable(constant);
                    self.doubts.constants.entry(var).or_insert(token.span);
                    self.stacks.values.push(var.into());
                }
                None => {
                    let head = self.draft.head(Op::Property).with_aux(self.draft.frame.symbols.intern(name));
                    self.apply(head, self.stacks.values.len());
                }
            },
            _ => {
                let value = self.truth_value(name).unwrap_or_else(|| self.draft.variable(name).into());
                self.stacks.values.push(value);
            }
        }
        Ok(true)
    }

    /// After `call`: either `f, 2` or `f(a, b)`.
    fn call_statement(&mut self) -> Parsed<bool> {
        if self.lexer.ahead().kind() == Kind::Open {
            return Ok(false);
        }
        let name = self.lexer.advance().span;
        let count =
            if self.lexer.eat(Kind::Comma) || self.lexer.kind() == Kind::Number { Some(self.count()?) } else { None };
        let (head, count) = self.call_with_params(name, count);
        let height = self.stacks.values.len();
        self.stacks.values.push(count);
        self.apply(head, height);
        Ok(true)
    }

    fn open(&mut self, name: Option<Span>, open: Token) -> Parsed<()> {
        self.stacks.depth += 1;
        let (square, height) = (open.kind == Kind::OpenSquare, self.stacks.values.len() as u32);
        self.nest(Pending::Bracket(Bracket { name, open: open.span.start, square, height }), open.span)
    }

    fn innermost(&self) -> Option<Bracket> {
        self.stacks
            .pending
            .iter()
            .rev()
            .find_map(|pending| if let Pending::Bracket(open) = pending { Some(*open) } else { None })
    }

    /// Goes back to the line break that a faulty statement ran over, so that the next line is still read.
    fn back_to_line_break(&mut self) {
        if let Some(at) = self.stacks.line_break {
            self.seek(at as usize);
        }
    }

    fn unclosed(&mut self) -> Option<Box<Diagnostic>> {
        let bracket = self.innermost()?;
        self.back_to_line_break();
        let fault = Diagnostic::at(Span { start: bracket.open, end: bracket.open + 1 }, say::unclosed_bracket());
        Some(fault.with_help(say::close_bracket(if bracket.square { ']' } else { ')' })).into())
    }

    fn incomplete(&mut self) -> Option<Box<Diagnostic>> {
        let at = self.stacks.line_break?;
        self.back_to_line_break();
        let fault = Diagnostic::at(Span { start: at, end: at }, say::incomplete());
        Some(fault.with_help(say::write_missing_operand()).into())
    }

    /// Reads up to the next operand. Returns `false` where the expression ends instead.
    #[inline]
    fn operator(&mut self, context: Context) -> Parsed<bool> {
        loop {
            let token = self.lexer.token;
            let nested = self.stacks.depth > 0;
            let may_assign = context == Context::Place && !nested;
            let op = match token.kind {
                Kind::Operator(_) if may_assign && self.lexer.ahead().kind() == Kind::Assign => return Ok(false),
                Kind::Operator(Op::Sub) if self.text[token.span.end as usize..].starts_with('>') => {
                    self.field()?;
                    continue;
                }
                Kind::Operator(op) => self.allowed(op, token.span)?,
                Kind::Caret => {
                    if self.doubts.has_declarations {
                        self.doubts.add(Doubt::ExclusiveOr, token.span);
                    }
                    self.caret(token.span)?
                }
                Kind::Newline if nested || self.line_continues(self.lexer) => {
                    if nested {
                        self.stacks.line_break.get_or_insert(token.span.start);
                    }
                    while self.lexer.eat(Kind::Newline) {}
                    continue;
                }
                Kind::Newline => return Ok(false),
                Kind::Name if self.lexer.is_word("xor") => self.allowed(Op::Xor, token.span)?,
                Kind::Name if self.lexer.is_word("mod") => Op::Rem,
                Kind::Name if self.lexer.is_word("div") => {
                    self.lexer.advance();
                    self.reduce(precedence(Op::Div));
                    self.stacks.pending.push(Pending::WholeQuotient);
                    return Ok(true);
                }
                Kind::Name
                    if self.lexer.is_word("x")
                        && matches!(self.lexer.ahead().kind(), Kind::Name | Kind::Number | Kind::Open)
                        && !self.follows_line_break() =>
                {
                    Op::Mul
                }
                Kind::Question | Kind::Both | Kind::Either => return self.begin_choice().map(|()| true),
                Kind::Name if self.lexer.is_word("and") || self.lexer.is_word("or") => {
                    return self.begin_choice().map(|()| true);
                }
                Kind::Colon if self.second_arm() => return Ok(true),
                Kind::Assign if context == Context::Condition => Op::Compare(Relation::Eq),
                Kind::Arrow
                    if may_assign && self.stacks.pending.iter().all(|op| matches!(op, Pending::Dereference)) =>
                {
                    return Ok(false);
                }
                Kind::Arrow => Op::Compare(Relation::Lt),
                Kind::Comma | Kind::Close | Kind::CloseSquare if nested => {
                    if self.close()? {
                        return Ok(true);
                    }
                    continue;
                }
                _ if nested => {
                    let ran_on = self.stacks.line_break.is_some() && self.follows_line_break();
                    let is_over = ran_on
                        || token.ends_statement()
                        || token.kind == Kind::Assign
                        || self.lexer.is_word("goto")
                        || self.at_next_column();
                    return Err(is_over.then(|| self.unclosed()).flatten().unwrap_or_else(|| self.expected_operator()));
                }
                Kind::Assign if context == Context::Value => return self.incomplete().map_or(Ok(false), Err),
                _ => return Ok(false),
            };
            self.lexer.advance();
            self.doubt_chain(op, token.span);
            self.reduce(precedence(op) + u8::from(op == Op::Pow));
            if op == Op::Pow {
                return self.nest(Pending::Binary(op), token.span).map(|()| true);
            }
            self.stacks.pending.push(Pending::Binary(op));
            if token.kind == Kind::Arrow {
                self.stacks.pending.push(Pending::Negate);
            }
            return Ok(true);
        }
    }

    fn follows_line_break(&self) -> bool {
        self.text[..self.lexer.token.span.start as usize].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
    }

    /// Reads `-> f` as an element of an array that holds this field of every record. So `p->f` and `q->f` may be one
    /// place, and `p->f` and `p->g` never are.
    fn field(&mut self) -> Parsed<()> {
        self.lexer = self.lexer.ahead().ahead();
        if self.lexer.kind() != Kind::Name {
            return Err(self.expected(say::field_name()));
        }
        let (array, top) =
            (self.draft.variable(&format!("{FIELD_PREFIX}{}", self.lexer.word())), self.stacks.values.len() - 1);
        self.lexer.advance();
        self.stacks.values.insert(top, array.into());
        self.apply(self.draft.head(Op::Load), top);
        self.draft.note(say::fields_are_arrays());
        Ok(())
    }

    /// Looks at an operator that may follow one of its own kind without brackets, which languages group differently.
    #[inline]
    fn doubt_chain(&mut self, op: Op, span: Span) {
        match op {
            Op::Compare(_) => {
                self.reduce(precedence(Op::Shl));
                if matches!(self.stacks.pending.last(), Some(Pending::Binary(Op::Compare(_)))) {
                    self.doubts.add(Doubt::ChainOfComparisons, span);
                }
            }
            Op::Pow if self.text[..span.start as usize].ends_with('.') => {
                let before = self.stacks.pending.iter().rfind(|pending| !matches!(pending, Pending::Negate));
                if matches!(before, Some(Pending::Binary(Op::Pow))) {
                    self.doubts.add(Doubt::ChainOfPowers, span);
                }
            }
            _ => {}
        }
    }

    pub(super) fn allowed(&self, op: Op, span: Span) -> Parsed<Op> {
        if self.draft.ty.is_float() && op.needs_integers() {
            let fault = Diagnostic::at(span, say::bitwise_on_floats());
            return Err(fault.with_help(say::choose_integer_arithmetic()).into());
        }
        Ok(op)
    }

    pub(super) fn caret(&self, span: Span) -> Parsed<Op> {
        if self.draft.ty.is_int() {
            let fault = Diagnostic::at(span, say::ambiguous_caret());
            return Err(fault.with_help(say::power_or_xor()).into());
        }
        Ok(Op::Pow)
    }

    /// Reads a comma or a closing bracket. Returns whether another operand must follow.
    fn close(&mut self) -> Parsed<bool> {
        self.reduce(0);
        self.unanswered().map_or(Ok(()), Err)?;
        let token = self.lexer.token;
        let bracket = self.innermost().expect("a bracket is open");
        if token.kind == Kind::Comma && bracket.name.is_none() {
            let fault = Diagnostic::at(token.span, say::comma_outside_call());
            return Err(fault.with_help(say::point_or_quadruple()).into());
        }
        if token.kind != Kind::Comma && bracket.square != (token.kind == Kind::CloseSquare) {
            return Err(self.unclosed().expect("a bracket is open"));
        }
        self.lexer.advance();
        if token.kind == Kind::Comma || bracket.square && self.lexer.eat(Kind::OpenSquare) {
            return Ok(true);
        }
        self.stacks.pending.pop();
        self.stacks.depth -= 1;
        let height = bracket.height as usize;
        match bracket.name {
            Some(name) if bracket.square => {
                self.doubt_array(name);
                let base = self.draft.variable(&self.text[name.range()]);
                self.stacks.values.insert(height, base.into());
                self.apply(self.draft.head(Op::Load), height);
            }
            Some(name) if &self.text[name.range()] == "keep" => {
                self.arity(name, 1, height)?;
                self.apply(self.draft.head(Op::Copy), height);
                self.stacks.kept -= 1;
            }
            Some(name) => self.call(name, height)?,
            None => {}
        }
        Ok(false)
    }

    /// Gives `value` to `dest`: by naming the instruction that has just computed it, or else by a copy.
    #[inline]
    pub(super) fn assign(&mut self, dest: Var, value: Operand) {
        match self.draft.last_for(value) {
            Some(_) => self.draft.redirect_last(dest),
            None => self.draft.emit(self.draft.head(Op::Copy), dest, &[value]),
        }
    }
}
