//! The tokens of any of the languages, and the pieces from which each describes its own.

use crate::languages::Lexicon;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Number,
    /// In C++, with its namespaces and the arguments of its template.
    Name,
    /// A string, or one of Mathematica's associations.
    Text,
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
    /// A comment and a continuation count as a space.
    pub follows_space: bool,
    pub starts_line: bool,
}

/// The last token is always [`Kind::End`].
pub(crate) fn tokens(code: &str, span: Span, lexicon: &Lexicon) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::new(), span.start);
    let (mut follows_space, mut starts_line) = (false, false);
    while let Some(first) = code[at..span.end].chars().next() {
        let rest = &code[at..span.end];
        let blank = if first.is_whitespace() {
            Some(first.len_utf8())
        } else {
            (lexicon.comment)(rest, starts_line || at == 0)
        };
        if let Some(length) = blank {
            at += length;
            follows_space = true;
            starts_line |= first == '\n';
            continue;
        }
        let follows_value = !follows_space && code[span.start..at].ends_with(|c| is_word(c) || ")]}'\".".contains(c));
        let (kind, length) = if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            (Kind::Number, number(rest, lexicon))
        } else if let Some(length) = (lexicon.string)(rest, follows_value) {
            (Kind::Text, length)
        } else if let length @ 1.. = (lexicon.name)(rest) {
            (Kind::Name, length)
        } else {
            (Kind::Symbol, symbol(rest, lexicon).unwrap_or(first.len_utf8()))
        };
        tokens.push(Token { kind, span: at..at + length, follows_space, starts_line });
        at += length;
        (follows_space, starts_line) = (false, false);
    }
    tokens.push(Token { kind: Kind::End, span: at..at, follows_space, starts_line });
    tokens
}

fn symbol(rest: &str, lexicon: &Lexicon) -> Option<usize> {
    let is_there = |symbol: &&&str| rest.get(..symbol.len()).is_some_and(|start| start.eq_ignore_ascii_case(symbol));
    lexicon.symbols.iter().find(is_there).map(|symbol| symbol.len())
}

fn number(rest: &str, lexicon: &Lexicon) -> usize {
    let digits =
        |from: usize| from + length_while(&rest[from..], |c| c.is_ascii_digit() || lexicon.digit_marks.contains(&c));
    let mut end = digits(0);
    // The point of `2.^x` and `1.eq.n` belongs to the operator.
    if rest[end..].starts_with('.') && symbol(&rest[end..], lexicon).is_none() {
        end = digits(end + 1);
    }
    if let Some(power) = lexicon.exponent_marks.iter().find_map(|mark| rest[end..].strip_prefix(mark)) {
        let unsigned = power.strip_prefix(['+', '-']).unwrap_or(power);
        if unsigned.starts_with(|c: char| c.is_ascii_digit()) {
            end = digits(rest.len() - unsigned.len());
        }
    }
    if lexicon.has_suffixes { end + word(&rest[end..]) } else { end }
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub(crate) fn length_while(text: &str, holds: impl Fn(char) -> bool) -> usize {
    text.find(|c| !holds(c)).unwrap_or(text.len())
}

pub(crate) fn length_through(text: &str, end: &str) -> usize {
    text.find(end).map_or(text.len(), |at| at + end.len())
}

pub(crate) fn word(rest: &str) -> usize {
    length_while(rest, is_word)
}

/// Up to the end of the line.
pub(crate) fn line(rest: &str) -> usize {
    length_while(rest, |c| c != '\n')
}

/// A backslash at the end of a line.
pub(crate) fn splice(rest: &str) -> Option<usize> {
    ["\\\n", "\\\r\n"].iter().find(|splice| rest.starts_with(**splice)).map(|splice| splice.len())
}

/// From an opening mark to the one that closes it.
pub(crate) fn nested(rest: &str, open: &str, close: &str) -> Option<usize> {
    rest.strip_prefix(open)?;
    let mut depth = 0;
    for (at, _) in rest.char_indices() {
        depth += i32::from(rest[at..].starts_with(open)) - i32::from(rest[at..].starts_with(close));
        if depth == 0 {
            return Some(at + close.len());
        }
    }
    Some(rest.len())
}

/// A string between two of `quote`, which ends with its line at the latest. A quote within it follows a backslash
/// if `has_escapes`, and is doubled otherwise.
pub(crate) fn quoted(rest: &str, quote: char, has_escapes: bool) -> Option<usize> {
    rest.strip_prefix(quote)?;
    let mut letters = rest.char_indices().skip(1);
    while let Some((at, c)) = letters.next() {
        if c == '\\' && has_escapes || c == quote && !has_escapes && rest[at + 1..].starts_with(quote) {
            letters.next();
        } else if c == quote {
            return Some(at + 1);
        } else if c == '\n' {
            return Some(at);
        }
    }
    Some(rest.len())
}
