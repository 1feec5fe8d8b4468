//! `c ? a : b`, and the logical operators: `a && b` is `a ? b != 0 : 0`, and `a || b` is `a ? 1 : b != 0`.
//!
//! The code of each of the three operands ends with an instruction that gives a temporary its value. That shows
//! where each arm begins and ends, should it turn out to have a side effect.

use dagopt_core::{Diagnostic, Op, Operand, Relation, Span, Value};

use super::expression::Pending;
use super::lex::{Kind, Lexer, Token};
use super::parse::{Parsed, Parser};
use crate::say;

/// How many tokens are looked at to tell the operator `not` from a name.
const LOOKAHEAD: usize = 200;

/// What waits for its last operand. The number is its precedence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    SecondArm = 1,
    Or,
    And,
    Not,
}

/// The tokens from `at` to the end of the statement or of the bracket, without those in inner brackets.
fn outer_tokens(at: Lexer) -> impl Iterator<Item = Lexer> {
    let tokens = std::iter::successors(Some(at), |at| Some(at.ahead())).take(LOOKAHEAD);
    let nested = tokens.take_while(|at| !at.token.ends_statement()).scan(0, |depth, at| {
        *depth += i32::from(matches!(at.kind(), Kind::Open | Kind::OpenSquare));
        *depth -= i32::from(matches!(at.kind(), Kind::Close | Kind::CloseSquare));
        (*depth >= 0).then_some((*depth, at))
    });
    nested.filter(|(depth, _)| *depth == 0).map(|(_, at)| at)
}

/// Whether the expression at `at` has a `?` or a logical operator between its operands.
pub(super) fn has_logic(at: Lexer) -> bool {
    outer_tokens(at).zip(outer_tokens(at).skip(1)).any(|(before, at)| {
        let follows_value = before.kind().ends_value();
        matches!(at.kind(), Kind::Question | Kind::Both | Kind::Either)
            || follows_value && !before.is_word("goto") && (at.is_word("and") || at.is_word("or"))
    })
}

impl Parser<'_> {
    /// After the word `not`: whether it is the operator. `not - 1` and `not(x)` use it as a name.
    pub(super) fn at_operand_of_not(&self, not: Token) -> bool {
        let (next, options) = (self.lexer, &self.draft.options);
        let is_operand = match next.kind() {
            Kind::Name => !next.follows_operand(),
            Kind::Path | Kind::Number | Kind::Bang | Kind::Tilde | Kind::Not => true,
            Kind::Open => {
                let has = |is_wanted: fn(Kind) -> bool| outer_tokens(next.ahead()).any(|at| is_wanted(at.kind()));
                let is_condition =
                    has_logic(next.ahead()) || has(|kind| matches!(kind, Kind::Operator(Op::Compare(_))));
                let is_declared = options.pure.iter().chain(&options.impure).any(|name| name == next.spelling(not));
                (is_condition || next.token.span.start > not.span.end)
                    && !is_declared
                    && !has(|kind| kind == Kind::Comma)
            }
            _ => false,
        };
        is_operand && !self.at_next_column()
    }

    /// Makes the last instruction the one that gives the top value.
    fn hold(&mut self) {
        let top = self.stacks.values.len() - 1;
        if self.draft.last_for(self.stacks.values[top]).is_none() {
            self.settle(top);
            self.settle(top + 1);
        }
    }

    fn push_number(&mut self, n: i64) {
        self.stacks.values.push(self.draft.constant(Value::of(self.draft.ty, n)));
    }

    fn compare_with_zero(&mut self, relation: Relation) {
        self.push_number(0);
        self.apply(self.draft.head(Op::Compare(relation)), self.stacks.values.len() - 2);
    }

    /// Reads a `?`, or a logical operator between two operands.
    pub(super) fn begin_choice(&mut self) -> Parsed<()> {
        let is_or = self.lexer.kind() == Kind::Either || self.lexer.is_word("or");
        let token = self.lexer.advance();
        let choice = if is_or || token.kind == Kind::Question { Choice::Or } else { Choice::And };
        self.reduce(choice as u8);
        self.hold_condition(is_or);
        self.draft.has_lazy_arms = true;
        let pending =
            if token.kind == Kind::Question { Pending::Question(token.span.start) } else { Pending::Choice(choice) };
        self.nest(pending, token.span)
    }

    /// The value of a logical operator whose operands have been computed.
    pub(super) fn logical(&mut self, choice: Choice, operands: &[Operand]) -> Operand {
        self.stacks.clear();
        self.stacks.values.push(operands[0]);
        if let Some(&second) = operands.get(1) {
            self.hold_condition(choice == Choice::Or);
            self.stacks.values.push(second);
        }
        self.finish_choice(choice);
        self.stacks.values[0]
    }

    fn hold_condition(&mut self, is_or: bool) {
        self.hold();
        if is_or {
            self.push_number(1);
            self.hold();
        }
    }

    /// Reads a `:`, if a `?` waits for it.
    pub(super) fn second_arm(&mut self) -> bool {
        self.reduce(0);
        let Some(pending @ Pending::Question(_)) = self.stacks.pending.last_mut() else { return false };
        *pending = Pending::Choice(Choice::SecondArm);
        self.hold();
        self.lexer.advance();
        true
    }

    pub(super) fn finish_choice(&mut self, choice: Choice) {
        if choice == Choice::Not {
            return self.compare_with_zero(Relation::Eq);
        }
        let last = self.stacks.values[self.stacks.values.len() - 1];
        let is_comparison = self.draft.last_for(last).is_some_and(|last| matches!(last.head.op, Op::Compare(_)));
        if choice != Choice::SecondArm && !is_comparison && self.stacks.truth != Some(last) {
            self.compare_with_zero(Relation::Ne);
        }
        self.hold();
        if choice == Choice::And {
            self.push_number(0);
            self.hold();
        }
        self.apply(self.draft.head(Op::Select), self.stacks.values.len() - 3);
        self.stacks.truth = if choice == Choice::SecondArm { None } else { self.stacks.values.last().copied() };
    }

    /// The fault, if an expression or a bracket ends while a `?` waits.
    pub(super) fn unanswered(&self) -> Option<Box<Diagnostic>> {
        let &Pending::Question(at) = self.stacks.pending.last()? else { return None };
        let fault = Diagnostic::at(Span { start: at, end: at + 1 }, say::unanswered_question());
        Some(fault.with_help(say::write_a_choice()).into())
    }
}
