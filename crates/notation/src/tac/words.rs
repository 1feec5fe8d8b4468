//! Words that are names in most places, and mean something else in some: `stop`, `true`, `div` and `inttoreal`.

use dagopt_core::{Diagnostic, Op, Operand, Span, Value};

use super::lex::{Kind, Lexer, Token};
use super::parse::{Parsed, Parser};
use crate::say;

/// What a word does that is a whole statement.
const LONE_KEYWORDS: [(&str, Op); 10] = [
    ("结束", Op::Halt),
    ("stop", Op::Halt),
    ("end", Op::Halt),
    ("exit", Op::Halt),
    ("ret", Op::Return),
    ("nop", Op::Nop),
    ("noop", Op::Nop),
    ("skip", Op::Nop),
    ("begin", Op::Nop),
    ("entry", Op::Nop),
];

pub(super) const CONVERSIONS: [&str; 2] = ["inttoreal", "inttofloat"];

/// Each spelling of `true` and `false` that the text gives a value, and so uses as a variable.
fn assigned_truths(text: &str) -> Vec<&str> {
    let (mut at, mut is_in_read, mut names) = (Lexer::new(text, 0), false, Vec::new());
    while at.kind() != Kind::End {
        let next = at.ahead();
        let is_assigned = is_in_read || matches!(next.kind(), Kind::Assign | Kind::Arrow);
        if is_assigned && truth(at.word()).is_some() && !names.contains(&at.word()) {
            names.push(at.word());
        }
        is_in_read = at.is_word("read") || is_in_read && !at.token.ends_statement();
        at = next;
    }
    names
}

#[inline]
fn truth(word: &str) -> Option<bool> {
    match word {
        "true" | "True" | "TRUE" => Some(true),
        "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

impl<'a> Parser<'a> {
    fn lone_keyword(&self, at: Lexer<'a>) -> Option<Op> {
        let &(_, op) = LONE_KEYWORDS.iter().find(|(word, _)| at.is_word(word))?;
        let is_variable = self.draft.frame.names.find(at.word()).is_some();
        let after = at.ahead();
        let next_column = || matches!(after.kind(), Kind::Open | Kind::Number) && self.numbering.line_is_numbered();
        (!is_variable && (after.token.ends_statement() || next_column())).then_some(op)
    }

    pub(super) fn is_lone_keyword(&self, at: Lexer<'a>) -> bool {
        self.lone_keyword(at).is_some()
    }

    /// Reads `stop`, `nop` or the like, if one stands here.
    pub(super) fn lone_statement(&mut self) -> bool {
        let after = self.lexer.ahead();
        let is_alone = |_: &Op| after.token.ends_statement() || self.is_next_column(after);
        let Some(op) = self.lone_keyword(self.lexer).filter(is_alone) else { return false };
        if op == Op::Halt {
            self.doubts.endings.insert(self.draft.frame.statements.len() as u32, self.lexer.token.span);
        }
        self.lexer = after;
        if op != Op::Nop {
            self.effect(op, &[]);
        }
        true
    }

    /// The constant that a name stands for, if it is `true` or `false`.
    #[inline]
    pub(super) fn truth_value(&mut self, name: &str) -> Option<Operand> {
        let truth = truth(name)?;
        let is_assigned = self.assigned_truths.get_or_insert_with(|| assigned_truths(self.text)).contains(&name);
        if is_assigned || self.draft.frame.names.find(name).is_some() {
            return None;
        }
        Some(self.draft.constant(Value::of(self.draft.ty, truth.into())))
    }

    /// After a name: whether it is `inttoreal` before its operand. That changes no value, so it is passed over.
    pub(super) fn is_conversion(&self, name: Token) -> Parsed<bool> {
        let word = self.lexer.spelling(name);
        if !CONVERSIONS.iter().any(|conversion| conversion.eq_ignore_ascii_case(word))
            || !matches!(self.lexer.kind(), Kind::Name | Kind::Number | Kind::Open)
            || self.lexer.follows_operand()
            || self.draft.options.impure.iter().any(|impure| impure == word)
        {
            return Ok(false);
        }
        self.require_reals(name.span).map(|()| true)
    }

    pub(super) fn require_reals(&self, conversion: Span) -> Parsed<()> {
        if self.draft.ty.is_int() {
            return Err(Diagnostic::at(conversion, say::cast()).with_help(say::remove_cast()).into());
        }
        Ok(())
    }

    /// `a div b`, which drops the fraction in every arithmetic.
    pub(super) fn whole_quotient(&mut self, a: Operand, b: Operand) -> Operand {
        let mut dividend = a;
        if !self.draft.ty.is_int() {
            let remainder = self.draft.compute(self.draft.head(Op::Rem), &[a, b]);
            dividend = self.draft.compute(self.draft.head(Op::Sub), &[a, remainder]);
            self.draft.note(say::whole_quotient());
        }
        self.draft.compute(self.draft.head(Op::Div), &[dividend, b])
    }
}
