//! Precedence climbing over each language's table of operators.

use dagopt::Binary;
use rustc_hash::FxHashSet;

use super::lex::{Kind, Token, tokens};
use super::operators::{Level, assignment, infix, prefix};
use super::{Expressions, Id, Node, Operator, Unary, is_comparison};
use crate::text::Span;
use crate::{Language, deeper};

/// The most brackets and operators that wait at once for the rest of an expression.
const NESTING: usize = 10_000;
/// Words that begin an expression with variables or control flow of its own.
const KEYWORDS: [&str; 9] = ["lambda", "yield", "await", "sizeof", "new", "delete", "throw", "co_await", "co_yield"];

/// The error is the token that does not fit.
type Parsed<T = Id> = Result<T, Span>;

pub(crate) struct Parser<'a> {
    code: &'a str,
    language: Language,
    /// The names that a cast of C can have.
    types: &'a FxHashSet<String>,
    out: &'a mut Expressions,
    tokens: Vec<Token>,
    at: usize,
    depth: usize,
    /// The innermost bracket that is open.
    bracket: &'static str,
}

impl<'a> Parser<'a> {
    pub fn new(
        code: &'a str,
        span: Span,
        language: Language,
        types: &'a FxHashSet<String>,
        out: &'a mut Expressions,
    ) -> Parser<'a> {
        Parser { tokens: tokens(code, span, language), code, language, types, out, at: 0, depth: 0, bracket: "" }
    }

    /// All of the text as one expression, which a semicolon may end.
    pub fn whole(mut self) -> Parsed {
        let expression = self.expression(Level::Sequence)?;
        self.eat(";");
        if self.token().kind == Kind::End { Ok(expression) } else { self.refuse() }
    }

    /// One expression for each of Mathematica's lines.
    pub fn lines(mut self) -> Parsed<Vec<Id>> {
        std::iter::from_fn(|| (self.token().kind != Kind::End).then(|| self.expression(Level::Sequence))).collect()
    }

    fn token(&self) -> &Token {
        &self.tokens[self.at]
    }

    fn text_at(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &self.code[token.span.clone()])
    }

    fn word(&self) -> String {
        if self.language.is_fortran() {
            self.text_at(self.at).to_ascii_lowercase()
        } else {
            self.text_at(self.at).into()
        }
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

    /// Whether a space ends the expression here: `[a -b]` has two elements in MATLAB, and a line is one in Mathematica.
    fn is_cut(&self) -> bool {
        let token = self.token();
        match self.language {
            Language::Matlab if matches!(self.bracket, "[" | "{") => {
                let is_sign = matches!(self.text_at(self.at), "+" | "-") && !self.tokens[self.at + 1].follows_space;
                token.starts_line || token.follows_space && (is_sign || self.starts_value())
            }
            Language::Mathematica => self.bracket.is_empty() && token.starts_line,
            _ => false,
        }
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

    /// The right operand of an operator that groups to the left.
    fn tighter_than(&mut self, level: Level) -> Parsed {
        use Level::*;
        let order = [
            Assignment,
            Choice,
            Or,
            And,
            Not,
            LooseComparison,
            BitOr,
            BitXor,
            BitAnd,
            Equality,
            Comparison,
            Shift,
            Sum,
            Product,
            Sign,
            Atom,
        ];
        self.expression(order.into_iter().find(|&next| next > level).unwrap_or(Atom))
    }

    fn continuation(&mut self, left: Id, least: Level) -> Parsed<Option<Node>> {
        let (word, language) = (self.word(), self.language);
        if let Some(node) = self.postfix(left, &word)? {
            return Ok(Some(node));
        }
        Ok(Some(if let Some((op, level)) = infix(&word, language).filter(|found| found.1 >= least) {
            self.at += 1;
            self.binary(op, level, left)?
        } else if let Some(op) = assignment(&word, language)
            && least <= Level::Assignment
        {
            self.at += 1;
            Node::Assign(
                op,
                left,
                self.expression(if language == Language::Python { Level::Sequence } else { Level::Assignment })?,
            )
        } else if language == Language::Mathematica && self.starts_value() && least <= Level::Product {
            Node::Binary(Operator::Plain(Binary::Mul), left, self.tighter_than(Level::Product)?)
        } else if language.is_c() && least <= Level::Choice && self.eat("?") {
            let chosen = self.expression(Level::Sequence)?;
            self.expect(":")?;
            Node::Choice([left, chosen, self.expression(Level::Assignment)?])
        } else if language == Language::Python && least <= Level::Choice && self.eat("if") {
            let condition = self.expression(Level::Or)?;
            self.expect("else")?;
            Node::Choice([condition, left, self.expression(Level::Choice)?])
        } else if language == Language::Python && least == Level::Sequence && word == "," {
            let mut items = vec![left];
            while self.eat(",") && self.token().kind != Kind::End && !matches!(self.text_at(self.at), ")" | "=") {
                items.push(self.expression(Level::Choice)?);
            }
            Node::List(items)
        } else if language == Language::Matlab && least <= Level::Shift && word == ":" {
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
        if op == Operator::Other && self.language == Language::Python {
            // These are the second words of `is not` and `not in`.
            let _ = self.eat("not") || self.eat("in");
        }
        if op == Operator::Sequence
            && (self.is_cut() || self.token().kind == Kind::End || matches!(self.text_at(self.at), "]" | ")"))
        {
            return Ok(Node::Group(left));
        }
        let right = match level {
            Level::Power if self.language != Language::Matlab => self.expression(Level::Sign)?,
            _ => self.tighter_than(level)?,
        };
        // `a < b < c` means `a < b and b < c` in these languages.
        let compares = |op| matches!(op, Operator::Plain(op) if is_comparison(op));
        let mut last = left;
        if let Node::Binary(Operator::And, _, latest) = self.out[left] {
            last = latest;
        }
        Ok(match self.out[last] {
            Node::Binary(earlier, _, middle)
                if compares(op)
                    && compares(earlier)
                    && matches!(self.language, Language::Python | Language::Mathematica) =>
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

    fn postfix(&mut self, left: Id, word: &str) -> Parsed<Option<Node>> {
        use Language::*;
        let start = self.at;
        self.at += 1;
        Ok(Some(match (word, self.language) {
            ("[", Mathematica) if self.eat("[") => {
                let indices = self.items("[", "]")?;
                self.expect("]")?;
                Node::Index(left, indices)
            }
            ("[", Mathematica) => Node::Call(left, self.items("[", "]")?),
            ("(", C | Cpp | Fortran | FixedFortran | Python | Matlab) => Node::Call(left, self.items("(", ")")?),
            ("[", C | Cpp | Python) => Node::Index(left, self.items("[", "]")?),
            ("{", Cpp) if self.out.name(left).is_some() => Node::Call(left, self.items("{", "}")?),
            ("{", Matlab) => Node::Index(left, self.items("(", "}")?),
            ("." | "->", C | Cpp | Python | Matlab) | ("%", Fortran | FixedFortran)
                if self.token().kind == Kind::Name =>
            {
                let field = self.word();
                self.at += 1;
                Node::Field(left, field)
            }
            ("'" | ".'", Matlab) => Node::Unary(Unary::Transpose, left),
            ("++", _) => Node::Unary(Unary::Step(Binary::Add), left),
            ("--", _) => Node::Unary(Unary::Step(Binary::Sub), left),
            _ => {
                self.at = start;
                return Ok(None);
            }
        }))
    }

    /// What stands between brackets, once the first has been read.
    fn items(&mut self, open: &'static str, close: &str) -> Parsed<Vec<Id>> {
        let (outer, mut items) = (std::mem::replace(&mut self.bracket, open), Vec::new());
        while !self.eat(close) {
            items.push(self.item()?);
            if !self.eat(",") && self.text_at(self.at) != close {
                return self.refuse();
            }
        }
        self.bracket = outer;
        Ok(items)
    }

    fn item(&mut self) -> Parsed {
        let start = self.token().span.start;
        if self.language == Language::Mathematica {
            return self.expression(Level::Sequence);
        } else if self.language.is_c() {
            return self.expression(Level::Assignment);
        } else if self.token().kind == Kind::Name && self.text_at(self.at + 1) == "=" {
            let name = self.word();
            self.at += 2;
            let value = self.expression(Level::Choice)?;
            return Ok(self.add(Node::Keyword(name, value), start));
        }
        let (mut parts, mut is_range) = (Vec::new(), false);
        loop {
            if self.eat(":") || self.eat("...") {
                is_range = true;
            } else if matches!(self.text_at(self.at), "," | ")" | "]" | "}") || !is_range && !parts.is_empty() {
                break;
            } else {
                parts.push(self.expression(Level::Choice)?);
            }
        }
        if is_range { Ok(self.add(Node::Range(parts), start)) } else { parts.pop().map_or_else(|| self.refuse(), Ok) }
    }

    /// MATLAB's `[a, b; c d]`, once the bracket has been read.
    fn matrix(&mut self, open: &'static str, close: &str) -> Parsed<Node> {
        let (outer, mut rows) = (std::mem::replace(&mut self.bracket, open), Vec::<Vec<Id>>::new());
        let mut starts_row = true;
        while !self.eat(close) {
            starts_row |= self.token().starts_line;
            if self.eat(";") {
                starts_row = true;
            } else if !self.eat(",") {
                rows.extend(std::mem::take(&mut starts_row).then(Vec::new));
                let element = self.expression(Level::Or)?;
                rows.last_mut().into_iter().for_each(|row| row.push(element));
            }
        }
        self.bracket = outer;
        if rows.len() == 1 || rows.iter().all(|row| row.len() == 1) {
            return Ok(Node::List(rows.concat()));
        }
        let span = |row: &[Id], out: &Expressions| out.span(row[0]).start..out.span(row[row.len() - 1]).end;
        Ok(Node::List(
            rows.into_iter().map(|row| self.out.add(Node::List(row.clone()), span(&row, self.out))).collect(),
        ))
    }

    /// The type of a cast, if one follows the bracket that has been read.
    fn cast(&mut self) -> Option<String> {
        let is_part = |&at: &usize| self.tokens[at].kind == Kind::Name;
        let words = (self.at..self.tokens.len()).take_while(is_part).count();
        let stars = (self.at + words..self.tokens.len()).take_while(|&at| self.text_at(at) == "*").count();
        let close = self.at + words + stars;
        let precedes_value =
            self.tokens.get(close + 1).is_some_and(|next| matches!(next.kind, Kind::Name | Kind::Number));
        let is_type = words + stars > 1 || precedes_value || self.types.contains(self.text_at(self.at));
        (words > 0 && self.text_at(close) == ")" && is_type).then(|| {
            let text = &self.code[self.token().span.start..self.tokens[close - 1].span.end];
            self.at = close + 1;
            text.to_owned()
        })
    }

    fn operand(&mut self, least: Level) -> Parsed {
        use Language::*;
        let (token, word, language) = (self.token().clone(), self.word(), self.language);
        if token.kind == Kind::End || token.kind == Kind::Name && KEYWORDS.contains(&word.as_str()) {
            return self.refuse();
        }
        self.at += 1;
        let node = match (token.kind, word.as_str(), language) {
            _ if let Some((op, level)) = prefix(&word, language) => Node::Unary(op, self.expression(level.max(least))?),
            (Kind::Number, ..) => Node::Number,
            (Kind::Name, ..) => Node::Name(word),
            (Kind::Text, ..) | (_, ".true." | ".false.", _) => Node::Text,
            (_, "(", C | Cpp) if let Some(ty) = self.cast() => Node::Cast(ty, self.expression(Level::Sign)?),
            (_, "(", _) => {
                let outer = std::mem::replace(&mut self.bracket, "(");
                let inner = self.expression(Level::Sequence)?;
                self.expect(")")?;
                self.bracket = outer;
                Node::Group(inner)
            }
            (_, "[", Matlab) => self.matrix("[", "]")?,
            (_, "{", Matlab) => self.matrix("{", "}")?,
            (_, "[", Python | Fortran | FixedFortran) => Node::List(self.items("[", "]")?),
            (_, "{", C | Cpp | Mathematica) => Node::List(self.items("{", "}")?),
            _ => return Err(token.span),
        };
        Ok(self.add(node, token.span.start))
    }
}
