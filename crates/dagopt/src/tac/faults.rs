//! Names the likely cause when a token is not what the grammar needs.

use super::lex::Kind;
use super::parse::Parser;
use crate::error::{Diagnostic, Span, shorten};
use crate::ir::Op;

impl Parser<'_> {
    pub(super) fn follows_increment(&self, at: u32) -> bool {
        matches!(self.text.as_bytes()[..at as usize], [.., b'+', b'+'] | [.., b'-', b'-'])
    }

    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        let (token, found) = (self.lexer.token, shorten(self.lexer.word()));
        let at = |message: String| Diagnostic::at(token.span, message);
        Box::new(match (token.kind, found.as_str()) {
            (Kind::UnclosedComment, _) => at("this comment is never closed".into()).with_help("end it with `*/`"),
            (Kind::Unknown, "{" | "}") => at("braces have no meaning here".into())
                .with_help("paste the statements without the function around them, and group with `(` and `)`"),
            (Kind::Unknown, "√") => {
                at("it is not clear how far this root extends".into()).with_help("write `sqrt(...)`")
            }
            (Kind::Operator(Op::Or), _) => at(format!("expected {what}, but found `|`"))
                .with_help("write an absolute value as `abs(x)`, and a row of a table as `(op, a, b, result)`"),
            (Kind::OpenSquare, _) => at("square brackets can only follow the name of an array".into())
                .with_help("group with `(` and `)`, and give each entry of a list or a matrix a statement of its own"),
            _ if self.follows_increment(self.lexer.previous_end) => {
                at("`++` and `--` are not operators here".into()).with_help("write `i = i + 1`")
            }
            (Kind::Unknown, "\0") => at("the text holds a zero byte".into())
                .with_help("if the file is UTF-16 without a byte order mark, add `--encoding utf-16le`"),
            (Kind::Unknown, _) => at(format!("the character `{}` has no meaning here", found.escape_debug()))
                .with_help("remove it, or begin a comment with `#`"),
            (Kind::Newline | Kind::End, _) => {
                let end = self.lexer.previous_end;
                Diagnostic::at(Span { start: end, end }, format!("expected {what}, but the statement ends"))
            }
            _ => at(format!("expected {what}, but found `{found}`")),
        })
    }

    pub(super) fn expected_operator(&self) -> Box<Diagnostic> {
        let (token, found) = (self.lexer.token, shorten(self.lexer.word()));
        let (message, help) = match token.kind {
            Kind::Name if self.lexer.ahead().kind() == Kind::Assign => {
                ("two statements run together here".into(), "put each on a line of its own, or end it with `;`".into())
            }
            Kind::Name | Kind::Path | Kind::Number | Kind::Open => (
                format!("an operator is missing before `{found}`"),
                format!("for a product, write `*` before `{found}`; begin a title or a remark with `#`"),
            ),
            Kind::Close | Kind::CloseSquare => {
                (format!("this `{found}` is unmatched"), "remove it, or add the opening bracket".into())
            }
            Kind::Assign => (
                "a statement can have only one assignment".into(),
                "put each statement on a line of its own; to compare, write `==`".into(),
            ),
            Kind::Colon => (
                "this `:` has no `?` before it".into(),
                "write a choice as `c ? a : b`, and a label first in its line".into(),
            ),
            Kind::Comma => ("a comma cannot stand here".into(), "write a decimal point as `.`".into()),
            _ => return self.expected("an operator"),
        };
        Box::new(Diagnostic::at(token.span, message).with_help(help))
    }
}
