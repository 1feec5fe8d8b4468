//! Precedence climbing over each language's table of operators.

use dagopt::Binary;
use rustc_hash::FxHashSet;

use super::lex::{Kind, Token, tokens};
use super::{Expressions, Id, Level, Node, Operator, is_comparison};
use crate::deeper;
use crate::languages::{ChoiceForm, Grammar, Postfix, Rules, Spaces};
use crate::text::Span;

/// The most brackets and operators that wait at once for the rest of an expression.
const NESTING: usize = 10_000;

/// The error is the token that does not fit.
type Parsed<T = Id> = Result<T, Span>;

/// The innermost bracket that is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Nothing,
    Brackets,
    Matrix,
}

pub(crate) struct Parser<'a> {
    code: &'a str,
    grammar: &'a Grammar,
    ignores_case: bool,
    /// The names that a cast of C can have.
    types: &'a FxHashSet<String>,
    out: &'a mut Expressions,
    tokens: Vec<Token>,
    at: usize,
    depth: usize,
    within: Within,
}

impl<'a> Parser<'a> {
    pub fn new(
        code: &'a str,
        span: Span,
        rules: &'a Rules,
        types: &'a FxHashSet<String>,
        out: &'a mut Expressions,
    ) -> Parser<'a> {
        let (grammar, ignores_case) = (&rules.grammar, rules.lexicon.ignores_case);
        let tokens = tokens(code, span, &rules.lexicon);
        Parser { code, grammar, ignores_case, types, out, tokens, at: 0, depth: 0, within: Within::Nothing }
    }

    /// All of the text as one expression, which a semicolon may end.
    pub fn whole(mut self) -> Parsed {
        let expression = self.expression(Level::Sequence)?;
        self.eat(";");
        if self.token().kind == Kind::End { Ok(expression) } else { self.refuse() }
    }

    /// One expression for each of Mathematica's lines.
    pub fn lines(mut self) -> Parsed<Vec<Id>> {
        let mut lines = Vec::new();
        while self.token().kind != Kind::End {
            if !lines.is_empty() && !self.token().starts_line {
                return self.refuse();
            }
            lines.push(self.expression(Level::Sequence)?);
        }
        Ok(lines)
    }

    fn token(&self) -> &Token {
        &self.tokens[self.at]
    }

    fn text_at(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &self.code[token.span.clone()])
    }

    fn word(&self) -> String {
        if self.ignores_case { self.text_at(self.at).to_ascii_lowercase() } else { self.text_at(self.at).into() }
    }

    fn refuse<T>(&self) -> Parsed<T> {
        Err(self.token().span.clone())
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_there = self.text_at(self.at) == symbol;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.refuse() }
    }

    fn add(&mut self, node: Node, start: usize) -> Id {
        self.out.add(node, start..self.tokens[self.at - 1].span.end)
    }

    fn starts_value(&self) -> bool {
        matches!(self.token().kind, Kind::Name | Kind::Number | Kind::Text)
            || matches!(self.text_at(self.at), "(" | "{")
    }

    /// Whether a space ends the expression here.
    fn is_cut(&self) -> bool {
        let token = self.token();
        if self.within == Within::Matrix {
            let is_sign = matches!(self.text_at(self.at), "+" | "-") && !self.tokens[self.at + 1].follows_space;
            return token.starts_line || token.follows_space && (is_sign || self.starts_value());
        }
        self.grammar.spaces == Spaces::Multiply && self.within == Within::Nothing && token.starts_line
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn expression(&mut self, least: Level) -> Parsed {
        if self.depth == NESTING {
            return self.refuse();
        }
        self.depth += 1;
        let parsed = deeper(|| {
            let mut left = self.operand(least)?;
            while !self.is_cut()
                && let Some(node) = self.continuation(left, least)?
            {
                left = self.add(node, self.out.span(left).start);
            }
            Ok(left)
        });
        self.depth -= 1;
        parsed
    }

    fn infix(&self, symbol: &str) -> Option<(Operator, Level)> {
        self.grammar.infix.iter().find(|entry| entry.0 == symbol).map(|&(_, op, level)| (op, level))
    }

    /// `Some(None)` for a plain assignment.
    fn assignment(&self, symbol: &str) -> Option<Option<Operator>> {
        if symbol == "=" {
            return Some(None);
        }
        if !self.grammar.has_updates || self.infix(symbol).is_some() {
            return None;
        }
        self.infix(symbol.strip_suffix('=')?).map(|(op, _)| Some(op))
    }

    fn continuation(&mut self, left: Id, least: Level) -> Parsed<Option<Node>> {
        let (word, grammar) = (self.word(), self.grammar);
        if let Some(node) = self.postfix(left, &word, least)? {
            return Ok(Some(node));
        }
        let choice = if least <= Level::Choice { grammar.choice } else { None };
        Ok(Some(if let Some((op, level)) = self.infix(&word).filter(|&(_, level)| level >= least) {
            self.at += 1;
            self.binary(op, level, left)?
        } else if let Some(op) = self.assignment(&word)
            && least <= Level::Assignment
        {
            self.at += 1;
            Node::Assign(
                op,
                left,
                self.expression(if grammar.has_tuples { Level::Sequence } else { Level::Assignment })?,
            )
        } else if grammar.spaces == Spaces::Multiply && self.starts_value() && least <= Level::Product {
            Node::Binary(Operator::Plain(Binary::Mul), left, self.expression(Level::Product.tighter())?)
        } else if choice == Some(ChoiceForm::Question) && self.eat("?") {
            let chosen = self.expression(Level::Sequence)?;
            self.expect(":")?;
            Node::Choice([left, chosen, self.expression(Level::Assignment)?])
        } else if choice == Some(ChoiceForm::IfElse) && self.eat("if") {
            let condition = self.expression(Level::Or)?;
            self.expect("else")?;
            Node::Choice([condition, left, self.expression(Level::Choice)?])
        } else if grammar.has_tuples && least == Level::Sequence && word == "," {
            let mut items = vec![left];
            while self.eat(",") && self.token().kind != Kind::End && !matches!(self.text_at(self.at), ")" | "=") {
                items.push(self.expression(Level::Choice)?);
            }
            Node::List(items)
        } else if grammar.has_ranges && least <= Level::Shift && word == ":" {
            let mut parts = vec![left];
            while self.eat(":") {
                parts.push(self.expression(Level::Sum)?);
            }
            Node::Range(parts)
        } else {
            return Ok(None);
        }))
    }

    fn binary(&mut self, op: Operator, level: Level, left: Id) -> Parsed<Node> {
        let before = self.text_at(self.at - 1);
        if matches!((before, self.text_at(self.at)), ("is", "not") | ("not", "in")) {
            self.at += 1;
        }
        // Octave takes `[a +...` for the start of a new element, and MATLAB does not.
        if self.within == Within::Matrix && self.code[self.tokens[self.at - 1].span.end..].starts_with("...") {
            return self.refuse();
        }
        let ends = self.is_cut() || self.token().kind == Kind::End || matches!(self.text_at(self.at), "]" | ")");
        if before == ";" && ends {
            return Ok(Node::Group(left));
        }
        let groups_right = level == Level::Power && !self.grammar.powers_group_left;
        let right = self.expression(if groups_right { Level::Sign } else { level.tighter() })?;
        let compares = |op| matches!(op, Operator::Plain(op) if is_comparison(op)) || op == Operator::Relation;
        let last = if let Node::Binary(Operator::And, _, latest) = self.out[left] { latest } else { left };
        Ok(match self.out[last] {
            Node::Binary(earlier, _, middle)
                if compares(op) && compares(earlier) && self.grammar.chains_comparisons =>
            {
                Node::Binary(
                    Operator::And,
                    left,
                    self.add(Node::Binary(op, middle, right), self.out.span(middle).start),
                )
            }
            _ => Node::Binary(op, left, right),
        })
    }

    fn postfix(&mut self, left: Id, word: &str, least: Level) -> Parsed<Option<Node>> {
        let Some(&(_, postfix)) = self.grammar.postfix.iter().find(|entry| entry.0 == word) else { return Ok(None) };
        let fits = match postfix {
            Postfix::Construct(_) => self.out.name(left).is_some(),
            Postfix::Field => self.tokens[self.at + 1].kind == Kind::Name,
            Postfix::Unary(_, level) => level >= least,
            Postfix::Foreign => return self.refuse(),
            Postfix::Call(_) | Postfix::Index(_) | Postfix::CallOrPart => true,
        };
        if !fits {
            return Ok(None);
        }
        self.at += 1;
        Ok(Some(match postfix {
            Postfix::Call(close) | Postfix::Construct(close) => Node::Call(left, self.items(close)?),
            Postfix::Index(close) => Node::Index(left, self.items(close)?),
            Postfix::CallOrPart if self.eat("[") => {
                let indices = self.items("]")?;
                self.expect("]")?;
                Node::Index(left, indices)
            }
            Postfix::CallOrPart => Node::Call(left, self.items("]")?),
            Postfix::Unary(op, _) => Node::Unary(op, left),
            Postfix::Field | Postfix::Foreign => {
                let field = self.word();
                self.at += 1;
                Node::Field(left, field)
            }
        }))
    }

    /// What stands between brackets, once the first has been read.
    fn items(&mut self, close: &str) -> Parsed<Vec<Id>> {
        let (outer, mut items) = (std::mem::replace(&mut self.within, Within::Brackets), Vec::new());
        while !self.eat(close) {
            items.push(self.item()?);
            if !self.eat(",") && self.text_at(self.at) != close {
                return self.refuse();
            }
        }
        self.within = outer;
        Ok(items)
    }

    fn item(&mut self) -> Parsed {
        let (start, level) = (self.token().span.start, self.grammar.argument);
        if !self.grammar.has_slices {
            return self.expression(level);
        } else if self.token().kind == Kind::Name && self.text_at(self.at + 1) == "=" {
            let name = self.word();
            self.at += 2;
            let value = self.expression(level)?;
            return Ok(self.add(Node::Keyword(name, value), start));
        }
        let (mut parts, mut is_range) = (Vec::new(), false);
        loop {
            if self.eat(":") || self.eat("...") {
                is_range = true;
            } else if matches!(self.text_at(self.at), "," | ")" | "]" | "}") || !is_range && !parts.is_empty() {
                break;
            } else {
                parts.push(self.expression(level)?);
            }
        }
        if is_range { Ok(self.add(Node::Range(parts), start)) } else { parts.pop().map_or_else(|| self.refuse(), Ok) }
    }

    /// MATLAB's `[a, b; c d]`, once the bracket has been read.
    fn matrix(&mut self, close: &str) -> Parsed<Node> {
        let outer = std::mem::replace(&mut self.within, Within::Matrix);
        let (mut rows, mut row) = (Vec::new(), Vec::new());
        loop {
            let is_over = self.text_at(self.at) == close;
            if (is_over || self.token().starts_line || self.text_at(self.at) == ";") && !row.is_empty() {
                rows.push(std::mem::take(&mut row));
            }
            if self.eat(close) {
                break;
            } else if !self.eat(";") && !self.eat(",") {
                row.push(self.expression(Level::Or)?);
            }
        }
        self.within = outer;
        if rows.len() == 1 || rows.iter().all(|row| row.len() == 1) {
            return Ok(Node::List(rows.concat()));
        }
        let mut lists = Vec::new();
        for row in rows {
            let span = self.out.span(row[0]).start..self.out.span(row[row.len() - 1]).end;
            lists.push(self.out.add(Node::List(row), span));
        }
        Ok(Node::List(lists))
    }

    /// The type of a cast, if one follows the bracket that has been read.
    fn cast(&mut self) -> Option<String> {
        let words = (self.at..self.tokens.len()).take_while(|&at| self.tokens[at].kind == Kind::Name).count();
        let stars = (self.at + words..self.tokens.len()).take_while(|&at| self.text_at(at) == "*").count();
        let close = self.at + words + stars;
        let precedes_value =
            self.tokens.get(close + 1).is_some_and(|next| matches!(next.kind, Kind::Name | Kind::Number));
        let is_type = words + stars > 1 || precedes_value || self.types.contains(self.text_at(self.at));
        if words == 0 || self.text_at(close) != ")" || !is_type {
            return None;
        }
        let text = &self.code[self.token().span.start..self.tokens[close - 1].span.end];
        self.at = close + 1;
        Some(text.to_owned())
    }

    fn operand(&mut self, least: Level) -> Parsed {
        let (token, word, grammar) = (self.token().clone(), self.word(), self.grammar);
        if token.kind == Kind::End || grammar.keywords.contains(&word.as_str()) {
            return self.refuse();
        }
        self.at += 1;
        let node = if let Some(&(_, op, level)) = grammar.prefix.iter().find(|entry| entry.0 == word) {
            Node::Unary(op, self.expression(level.max(least))?)
        } else if token.kind == Kind::Number {
            Node::Number
        } else if token.kind == Kind::Name || grammar.truths.contains(&word.as_str()) {
            Node::Name(word)
        } else if token.kind == Kind::Text {
            Node::Text
        } else if word == "(" {
            self.bracketed()?
        } else if let Some([_, close]) = grammar.lists.iter().find(|brackets| brackets[0] == word) {
            if grammar.spaces == Spaces::SeparateElements {
                self.matrix(close)?
            } else {
                Node::List(self.items(close)?)
            }
        } else {
            return Err(token.span);
        };
        Ok(self.add(node, token.span.start))
    }

    /// A cast or a group, once the bracket has been read.
    fn bracketed(&mut self) -> Parsed<Node> {
        if self.grammar.has_casts
            && let Some(ty) = self.cast()
        {
            return Ok(Node::Cast(ty, self.expression(Level::Sign)?));
        }
        let outer = std::mem::replace(&mut self.within, Within::Brackets);
        let inner = self.expression(Level::Sequence)?;
        self.expect(")")?;
        self.within = outer;
        Ok(Node::Group(inner))
    }
}
