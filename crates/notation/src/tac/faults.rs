//! Names the likely cause when a token is not what the grammar needs.

use dagopt_core::{Diagnostic, Message, Op, Span, shorten};

use super::lex::Kind;
use super::parse::Parser;
use crate::say;

impl Parser<'_> {
    pub(super) fn follows_increment(&self, at: u32) -> bool {
        matches!(self.text.as_bytes()[..at as usize], [.., b'+', b'+'] | [.., b'-', b'-'])
    }

    pub(super) fn expected(&self, what: Message) -> Box<Diagnostic> {
        let (token, found) = (self.lexer.token, shorten(self.lexer.word()));
        let at = |message: Message| Diagnostic::at(token.span, message);
        Box::new(match (token.kind, found.as_str()) {
            (Kind::UnclosedComment, _) => at(say::unclosed_comment()).with_help(say::close_comment()),
            (Kind::Unknown, "{" | "}") => at(say::braces()).with_help(say::paste_without_function()),
            (Kind::Unknown, "√") => at(say::unclear_root()).with_help(say::write_sqrt()),
            (Kind::Operator(Op::Or), _) => at(say::expected_but_bar(what)).with_help(say::abs_or_row()),
            (Kind::OpenSquare, _) => at(say::stray_square_bracket()).with_help(say::round_brackets()),
            _ if self.follows_increment(self.lexer.previous_end) => {
                at(say::increment()).with_help(say::write_increment())
            }
            (Kind::Unknown, "\0") => at(say::zero_byte()).with_help(say::try_utf_16()),
            (Kind::Unknown, _) => at(say::stray_character(found.escape_debug())).with_help(say::remove_or_comment()),
            (Kind::Newline | Kind::End, _) => {
                let end = self.lexer.previous_end;
                Diagnostic::at(Span { start: end, end }, say::expected_before_statement_end(what))
            }
            _ => at(say::expected_but_found(what, found)),
        })
    }

    pub(super) fn expected_operator(&self) -> Box<Diagnostic> {
        let (token, found) = (self.lexer.token, shorten(self.lexer.word()));
        let (message, help) = match token.kind {
            Kind::Name if self.lexer.ahead().kind() == Kind::Assign => {
                (say::statements_run_together(), say::part_statements())
            }
            Kind::Name | Kind::Path | Kind::Number | Kind::Open => {
                (say::missing_operator(&found), say::write_product(found))
            }
            Kind::Close | Kind::CloseSquare => (say::unmatched(found), say::remove_or_open()),
            Kind::Assign => (say::two_assignments(), say::part_or_compare()),
            Kind::Colon => (say::stray_colon(), say::choice_or_label()),
            Kind::Comma => (say::stray_comma(), say::write_point()),
            _ => return self.expected(say::an_operator()),
        };
        Box::new(Diagnostic::at(token.span, message).with_help(help))
    }
}
