//! Splits LLVM IR into tokens.

use dagopt_core::limits::NESTING;
use dagopt_core::{Diagnostic, Message, Span, shorten};

use crate::say;

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// A keyword, a type, a number or a label.
    Word,
    /// One of `% @ ! # ^` with the name after it.
    Sigil(u8),
    Quoted,
    UnclosedQuote,
    Mark(u8),
    Newline,
    End,
}

pub(super) const LOCAL: Token = Token::Sigil(b'%');
pub(super) const COMMA: Token = Token::Mark(b',');

/// Copy it to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    pub token: Token,
    pub start: usize,
    end: usize,
    pub previous_end: usize,
}

const IS_WORD_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'$' | b'.' | b'_' | b'\\');
        byte += 1;
    }
    table
};

/// The words that begin the later lines of an `invoke`, a `callbr` or a `landingpad`.
const CONTINUATIONS: [&str; 5] = ["to", "unwind", "cleanup", "catch", "filter"];

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        let end = text.len() - text.trim_start_matches('\u{feff}').len();
        Lexer { text, token: Token::Newline, start: 0, end, previous_end: 0 }.ahead()
    }

    #[inline]
    pub fn word(&self) -> &'a str {
        &self.text[self.start..self.end]
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.end)
    }

    /// The name that the token stands for: without its sigil, and without quotes that it does not need.
    #[inline]
    pub fn name(&self) -> &'a str {
        let name = &self.text[self.start + usize::from(matches!(self.token, Token::Sigil(_)))..self.end];
        if !name.starts_with('"') {
            return name;
        }
        let is_plain = |inner: &&str| {
            inner.starts_with(|c: char| !c.is_ascii_digit())
                && inner.bytes().all(|byte| IS_WORD_BYTE[byte as usize] && !b"+\\".contains(&byte))
        };
        name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(is_plain).unwrap_or(name)
    }

    pub fn is_label(&self) -> bool {
        matches!(self.token, Token::Word | Token::Quoted) && self.text.as_bytes().get(self.end) == Some(&b':')
    }

    pub fn ahead(mut self) -> Lexer<'a> {
        self.advance();
        self
    }

    #[inline]
    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(Token::Word)
    }

    pub fn skip_newlines(&mut self) {
        while self.eat(Token::Newline) {}
    }

    /// Goes on to the end of the line.
    pub fn skip_line(&mut self) {
        if self.token != Token::Newline {
            self.end +=
                memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[self.end..]).unwrap_or(self.text.len() - self.end);
            self.advance();
        }
    }

    #[inline]
    pub fn advance(&mut self) {
        let bytes = self.text.as_bytes();
        let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
        let word_end = |mut at: usize| {
            while IS_WORD_BYTE[byte(at) as usize] {
                at += 1;
            }
            at
        };
        let quoted = |token, at: usize| match memchr::memchr(b'"', &bytes[at + 1..]) {
            Some(length) => (token, at + length + 2),
            None => (Token::UnclosedQuote, at + 1),
        };
        let mut at = self.end;
        while matches!(byte(at), b' ' | b'\t') {
            at += 1;
        }
        if byte(at) == b';' {
            at += memchr::memchr2(b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at);
        }
        (self.previous_end, self.start) = (self.end, at);
        (self.token, self.end) = match byte(at) {
            first if IS_WORD_BYTE[first as usize] => (Token::Word, word_end(at)),
            sigil @ (b'%' | b'@' | b'!') if byte(at + 1) == b'"' => quoted(Token::Sigil(sigil), at + 1),
            sigil @ (b'%' | b'@' | b'!' | b'#' | b'^') => (Token::Sigil(sigil), word_end(at + 1)),
            b'"' => quoted(Token::Quoted, at),
            b'\n' | b'\r' => (Token::Newline, at + 1),
            mark => self.text[at..].chars().next().map_or((Token::End, at), |c| (Token::Mark(mark), at + c.len_utf8())),
        };
    }

    /// Passes over the rest of an instruction or a top-level line, and shows `visit` each token with its depth.
    pub fn finish_statement(&mut self, mut visit: impl FnMut(&Lexer<'a>, usize) -> Parsed<()>) -> Parsed<usize> {
        let (mut open, mut end, mut after_comma) = (smallvec::SmallVec::<[Span; 8]>::new(), self.previous_end, false);
        loop {
            match self.token {
                Token::Newline => {
                    self.skip_newlines();
                    let continues = self.token == COMMA || CONTINUATIONS.contains(&self.word()) && !self.is_label();
                    if open.is_empty() && !after_comma && !continues {
                        return Ok(end);
                    }
                    continue;
                }
                Token::End | Token::Mark(b'}') if open.is_empty() => return Ok(end),
                Token::End => return Err(Diagnostic::at(open[0], say::unclosed_bracket()).into()),
                Token::UnclosedQuote => return Err(self.fault(say::unclosed_quote())),
                _ if open.len() > NESTING => {
                    return Err(self.fault(say::brackets_too_deep(NESTING)));
                }
                Token::Mark(b'(' | b'[' | b'{') => open.push(self.span()),
                Token::Mark(close @ (b')' | b']' | b'}')) => match open.pop() {
                    Some(open)
                        if matches!((&self.text[open.range()], close), ("(", b')') | ("[", b']') | ("{", b'}')) => {}
                    Some(open) => return Err(Diagnostic::at(open, say::unclosed_bracket()).into()),
                    None => return Err(self.fault(say::unmatched_bracket())),
                },
                _ => {}
            }
            visit(self, open.len())?;
            (end, after_comma) = (self.end, self.token == COMMA);
            self.advance();
        }
    }

    pub fn fault(&self, message: Message) -> Box<Diagnostic> {
        Diagnostic::at(self.span(), message).into()
    }

    pub fn expected(&self, what: Message) -> Box<Diagnostic> {
        self.fault(match self.token {
            Token::Newline => say::expected_before_line_end(what),
            Token::End => say::expected_before_text_end(what),
            _ => say::expected_but_found(what, shorten(self.word()).escape_debug()),
        })
    }
}
