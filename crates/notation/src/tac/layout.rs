//! What stands around the statements of an exercise: their numbers, the headings of blocks, and marks in the margin.

use dagopt_core::{Op, Span};
use rustc_hash::FxHashSet;

use super::lex::{Kind, Lexer};
use super::parse::{Parsed, Parser, is_keyword, line_assigns};

/// The words before the number of a block, as in `Block 1:` and `B1`.
const HEADINGS: [&str; 6] = ["block", "bb", "b", "基本块", "基本块b", "块"];

fn is_spelled_label(at: Lexer) -> bool {
    at.is_word("label") && at.ahead().kind() == Kind::Name && !at.ahead().is_operator_word()
}

fn begins_statement(at: Lexer) -> bool {
    at.kind() == Kind::Name && (line_assigns(at) || is_keyword(at) || is_spelled_label(at))
}

/// Whether a word is like `B1` or `Block1`.
fn names_block(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() < word.len() && HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(stem))
}

impl<'a> Parser<'a> {
    /// The number that `at` begins with, as in `(1)`, `1)`, `1.`, `1:` or `100 (j, ...)`, and what follows it.
    pub(super) fn statement_number(&self, at: Lexer<'a>) -> Option<(u32, Lexer<'a>)> {
        let bracketed = matches!(at.kind(), Kind::Open | Kind::OpenSquare);
        let digits = if bracketed { at.ahead() } else { at };
        if digits.kind() != Kind::Number {
            return None;
        }
        let number = digits.word().trim_end_matches('.').parse().ok()?;
        let mut after = digits.ahead();
        let closed = after.eat(Kind::Close) || bracketed && after.eat(Kind::CloseSquare);
        let colon = after.eat(Kind::Colon) || !bracketed && after.eat(Kind::Comma);
        if after.kind() == Kind::Unknown && after.word() == "." {
            after.advance();
        }
        let marked = closed || colon || digits.word().ends_with('.');
        let is_number = match after.kind() {
            _ if bracketed && !closed => false,
            _ if self.is_quadruple(after) => true,
            Kind::Name if after.is_operator_word() && !self.is_iloc(after) => false,
            Kind::Name | Kind::Path if marked => true,
            Kind::Name => {
                after.token.span.start > digits.token.span.end
                    && (begins_statement(after) || self.is_lone_keyword(after) || self.is_iloc(after))
            }
            Kind::Operator(Op::Mul) => line_assigns(after),
            Kind::Open | Kind::Number => closed,
            _ if !after.token.ends_statement() => false,
            _ => {
                colon
                    || closed && !bracketed
                    || self.numbering.has_begun() && (closed || !self.numbering.line_is_numbered())
                    || marked && is_next_line(after, number)
            }
        };
        is_number.then_some((number, after))
    }

    /// Reads the heading of a block, which is its label too: `B1`, `Block 1:` or `Basic block B1`.
    pub(super) fn heading(&mut self) -> Parsed<bool> {
        let mut at = self.lexer;
        at.eat_word("basic");
        let is_spelled_out = ["block", "基本块", "块"].iter().any(|word| at.eat_word(word));
        let word = at.word();
        let label = match at.kind() {
            Kind::Number if is_spelled_out && word.parse::<u32>().is_ok() => format!("B{word}"),
            Kind::Name if names_block(word) => word.find('B').map_or(word, |start| &word[start..]).to_owned(),
            _ => return Ok(false),
        };
        let span = Span { start: self.lexer.token.span.start, end: at.advance().span.end };
        let has_colon = at.eat(Kind::Colon);
        let numbered = self.statement_number(at).map(|(_, rest)| rest);
        let is_heading = if has_colon {
            is_spelled_out || label != word
        } else if at.token.ends_statement() {
            // `b1`, and `B1` among bare formulas, may be a formula or the start of one.
            let may_be_formula = word.starts_with('b')
                || self.draft.frame.names.find(word).is_some()
                || self.text[..span.start as usize].trim_end_matches([' ', '\t']).ends_with(';')
                || self.numbering.line_is_numbered()
                || self.line_continues(at);
            is_spelled_out || !may_be_formula && (self.has_statements() || is_next_statement(self, at))
        } else {
            begins_statement(at) && !at.is_operator_word()
                || numbered.is_some_and(|rest| begins_statement(rest) || self.is_quadruple(rest))
        };
        if !is_heading {
            return Ok(false);
        }
        self.lexer = at;
        // A margin may repeat the name beside each statement of the block.
        if has_colon || !self.draft.has_label(&label) {
            self.label(&label, span)?;
        }
        Ok(true)
    }

    pub(super) fn label(&mut self, name: &str, span: Span) -> Parsed<()> {
        self.numbering.add_label(self.draft.function.code.len(), span);
        self.draft.define_label(name, span)
    }

    /// Reads `label L1`, if it stands here.
    pub(super) fn spelled_label(&mut self) -> Parsed<bool> {
        if !is_spelled_label(self.lexer) || self.is_quadruple(self.lexer) {
            return Ok(false);
        }
        let name = self.lexer.ahead();
        self.lexer = name.ahead();
        self.lexer.eat(Kind::Colon);
        self.label(name.word(), name.token.span).map(|()| true)
    }

    /// What follows the letter of an item, as in `a)`.
    pub(super) fn item_mark(&self) -> Option<Lexer<'a>> {
        let mut at = self.lexer;
        let is_bracketed = at.eat(Kind::Open);
        let is_letter = matches!(at.word().as_bytes(), [letter] if letter.is_ascii_alphabetic());
        let mut after = at.ahead();
        (is_letter && after.eat(Kind::Close) && (!is_bracketed || begins_statement(after))).then_some(after)
    }

    /// The first comment after a statement that holds a numbered statement which the program lacks.
    pub(super) fn column_in_remark(&self, remarks: impl Iterator<Item = Span>) -> Option<Span> {
        let known: FxHashSet<u32> = self.numbering.numbers().collect();
        let is_missing = |at| {
            self.statement_number(at).is_some_and(|(number, after)| !known.contains(&number) && begins_statement(after))
        };
        for remark in remarks {
            let mut at = Lexer::new(&self.text[..remark.end as usize], remark.start as usize);
            while at.kind() != Kind::End {
                if is_missing(at) {
                    return Some(remark);
                }
                at.advance();
            }
        }
        None
    }

    /// Whether a numbered statement ends here because the next column begins.
    pub(super) fn at_next_column(&self) -> bool {
        self.is_next_column(self.lexer)
    }

    pub(super) fn is_next_column(&self, at: Lexer<'a>) -> bool {
        self.numbering.line_is_numbered()
            && self.statement_number(at).is_some_and(|(number, after)| {
                if after.token.ends_statement() {
                    // Only the layout tells an empty statement from the argument in `f (3)`.
                    let gap = &self.text[at.previous_end as usize..at.token.span.start as usize];
                    let is_later = self.numbering.in_columns() && self.numbering.numbers().next_back() < Some(number);
                    return is_later && (gap.len() > 1 || gap == "\t");
                }
                let is_label = after.kind() == Kind::Name && after.ahead().kind() == Kind::Colon;
                let is_statement = line_assigns(after) || is_keyword(after) || self.is_lone_keyword(after);
                is_label || is_statement || self.is_iloc(after) || self.is_quadruple(after)
            })
    }
}

/// Whether the line after the one that ends `at` has the number after this one.
fn is_next_line(mut at: Lexer, number: u32) -> bool {
    while at.eat(Kind::Newline) {}
    let _ = at.eat(Kind::Open) || at.eat(Kind::OpenSquare);
    let is_next = at.word().trim_end_matches('.').parse::<u32>().ok() == number.checked_add(1);
    is_next && (at.ahead().eat(Kind::Close) || at.ahead().kind() == Kind::Name)
}

/// Whether a statement, and no bare formula, follows the line that ends `at`.
fn is_next_statement<'a>(parser: &Parser<'a>, mut at: Lexer<'a>) -> bool {
    while at.eat(Kind::Newline) {}
    line_assigns(at)
        || is_keyword(at)
        || parser.statement_number(at).is_some()
        || parser.is_quadruple(at)
        || parser.is_iloc(at)
}
