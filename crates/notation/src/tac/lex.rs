//! Splits clean text into tokens.

use dagopt_core::{Op, Relation, Span, starts_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// `foo.Value` or `std::pow`.
    Path,
    Number,
    Operator(Op),
    Caret,
    Assign,
    /// `<-`: an assignment after a place, and otherwise `<` and `-`.
    Arrow,
    /// ILOC's `=>`.
    Yields,
    Question,
    /// `¬`.
    Not,
    /// `&&`.
    Both,
    /// `||`.
    Either,
    Tilde,
    Bang,
    Open,
    Close,
    OpenSquare,
    CloseSquare,
    Comma,
    Colon,
    Semicolon,
    At,
    Newline,
    End,
    UnclosedComment,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

impl Kind {
    /// Whether an operator after it has a left operand.
    pub fn ends_value(self) -> bool {
        matches!(self, Kind::Name | Kind::Path | Kind::Number | Kind::Close | Kind::CloseSquare)
    }
}

impl Token {
    pub fn ends_statement(self) -> bool {
        matches!(self.kind, Kind::Newline | Kind::Semicolon | Kind::End)
    }
}

/// Copy it to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    pub token: Token,
    /// Where the token before this one ended.
    pub previous_end: u32,
}

impl<'a> Lexer<'a> {
    /// Reads `text` from `at` to its end.
    pub fn new(text: &'a str, at: usize) -> Lexer<'a> {
        let mut lexer =
            Lexer { text, at, token: Token { kind: Kind::Newline, span: Span::new(at, at) }, previous_end: 0 };
        lexer.advance();
        lexer
    }

    pub fn kind(&self) -> Kind {
        self.token.kind
    }

    pub fn spelling(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    pub fn word(&self) -> &'a str {
        self.spelling(self.token)
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.kind() == Kind::Name && self.word().eq_ignore_ascii_case(word)
    }

    /// Whether it is a word that stands between two operands.
    pub fn is_operator_word(&self) -> bool {
        let is_one_of = |words: &[&str]| words.iter().any(|word| self.is_word(word));
        let has_operand =
            |next: Lexer| matches!(next.kind(), Kind::Name | Kind::Number | Kind::Open) && !next.is_word("goto");
        is_one_of(&["xor", "mod"]) || is_one_of(&["div", "and", "or"]) && has_operand(self.ahead())
    }

    /// Whether it is a word that comes after an operand, and so begins none.
    pub fn follows_operand(&self) -> bool {
        self.is_operator_word() || self.is_word("goto") || self.is_word("then")
    }

    /// The lexer one token further on.
    pub fn ahead(mut self) -> Lexer<'a> {
        self.advance();
        self
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.is_word(word) && self.eat(Kind::Name)
    }

    /// Moves on, and returns the token that was current.
    #[inline]
    pub fn advance(&mut self) -> Token {
        let current = self.token;
        self.previous_end = current.span.end;
        loop {
            while self.byte(0) == b' ' {
                self.at += 1;
            }
            let start = self.at;
            let kind = if self.byte(0).is_ascii_alphabetic() { Some(self.name()) } else { self.scan() };
            if let Some(kind) = kind {
                self.token = Token { kind, span: Span::new(start, self.at) };
                return current;
            }
        }
    }

    #[inline]
    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_line(&mut self) -> Option<Kind> {
        self.at += memchr::memchr2(b'\n', b'\r', self.rest().as_bytes()).unwrap_or(self.rest().len());
        None
    }

    /// Passes over Fortran's `&` at the end of a line, unless it stands between two values and so is an operator.
    fn skip_continuation(&mut self) -> bool {
        let after = self.rest()[1..].trim_start_matches([' ', '\t']);
        if !after.starts_with(['\r', '\n']) {
            return false;
        }
        let next = after.trim_start();
        let follows_value = matches!(self.token.kind, Kind::Name | Kind::Number | Kind::Close | Kind::CloseSquare);
        let continues = !follows_value || next.starts_with(['+', '-', '*', '/', '&', ')', ',']);
        if continues {
            self.at = self.text.len() - next.strip_prefix('&').unwrap_or(next).len();
        }
        continues
    }

    /// Whether this `#` marks a constant, as in `x := #5`. It does only where an operand must come.
    fn is_immediate(&self) -> bool {
        let wants_operand = match self.token.kind {
            Kind::Name => [
                "if", "iffalse", "return", "write", "print", "param", "minus", "mod", "div", "xor", "and", "or",
                "loadi",
            ]
            .iter()
            .any(|word| self.is_word(word)),
            Kind::Operator(_)
            | Kind::Assign
            | Kind::Arrow
            | Kind::Caret
            | Kind::Question
            | Kind::Comma
            | Kind::Open
            | Kind::OpenSquare => true,
            _ => false,
        };
        wants_operand && is_immediate(self.rest())
    }

    /// Reads a token, or passes over something that is none.
    fn scan(&mut self) -> Option<Kind> {
        let compare = |relation| Kind::Operator(Op::Compare(relation));
        let first_in_line = self.token.kind == Kind::Newline;
        let (kind, length) = match (self.byte(0), self.byte(1)) {
            (b'\n' | b'\r', _) => (Kind::Newline, 1),
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => return Some(self.number()),
            (b'=', b'=') => (compare(Relation::Eq), 2),
            (b'=', b'>') => (Kind::Yields, 2),
            (b'=', _) => (Kind::Assign, 1),
            (b'+', _) => (Kind::Operator(Op::Add), 1),
            (b'-', _) => (Kind::Operator(Op::Sub), 1),
            (b'*', b'*') if !first_in_line => (Kind::Operator(Op::Pow), 2),
            (b'*', _) => (Kind::Operator(Op::Mul), 1),
            (b'#', _) if self.is_immediate() => {
                self.at += 1;
                return None;
            }
            (b'/', b'/') | (b'#', _) => return self.skip_line(),
            (b'%', _) if first_in_line || self.token.kind == Kind::Semicolon => return self.skip_line(),
            (b'`', b'`') | (b'~', b'~') if self.byte(2) == self.byte(0) => return self.skip_line(),
            (b'.', b'.') if self.byte(2) == b'.' => {
                self.skip_line();
                self.at = self.text.len() - self.rest().trim_start().len();
                return None;
            }
            (b'/', b'*') => match self.rest()[2..].find("*/") {
                Some(length) => {
                    self.at += length + 4;
                    return None;
                }
                None => (Kind::UnclosedComment, self.rest().len()),
            },
            (b'\t' | b'\x0b' | b'\x0c' | b'\x1a' | b'`', _) | (b'.', b'*' | b'/' | b'^') => {
                self.at += 1;
                return None;
            }
            (b'/', _) => (Kind::Operator(Op::Div), 1),
            (b'%', _) => (Kind::Operator(Op::Rem), 1),
            (b'&', b'&') => (Kind::Both, 2),
            (b'|', b'|') => (Kind::Either, 2),
            (b'?', _) => (Kind::Question, 1),
            (b'&', _) if self.skip_continuation() => return None,
            (b'&', _) => (Kind::Operator(Op::And), 1),
            (b'|', _) => (Kind::Operator(Op::Or), 1),
            (b'^', _) => (Kind::Caret, 1),
            (b'<', b'<') => (Kind::Operator(Op::Shl), 2),
            (b'>', b'>') => (Kind::Operator(Op::Shr), 2),
            (b'<', b'=') => (compare(Relation::Le), 2),
            (b'>', b'=') => (compare(Relation::Ge), 2),
            (b'<', b'>') | (b'!' | b'~', b'=') => (compare(Relation::Ne), 2),
            (b'<', b'-') => (Kind::Arrow, 2),
            (b'<', _) => (compare(Relation::Lt), 1),
            (b'>', _) => (compare(Relation::Gt), 1),
            (b':', _) => match self.rest()[1..].trim_start_matches([' ', '\t']) {
                after if after.starts_with('=') => (Kind::Assign, self.rest().len() - after.len() + 1),
                _ => (Kind::Colon, 1),
            },
            (b'(', _) => (Kind::Open, 1),
            (b')', _) => (Kind::Close, 1),
            (b'[', _) => (Kind::OpenSquare, 1),
            (b']', _) => (Kind::CloseSquare, 1),
            (b',', _) => (Kind::Comma, 1),
            (b';', _) => (Kind::Semicolon, 1),
            (b'@', _) => (Kind::At, 1),
            (b'~', _) => (Kind::Tilde, 1),
            (b'!', _) => (Kind::Bang, 1),
            _ => match self.rest().chars().next() {
                None => (Kind::End, 0),
                Some(c) if starts_name(c) => return Some(self.name()),
                Some(c @ '∧') => (Kind::Both, c.len_utf8()),
                Some(c @ '∨') => (Kind::Either, c.len_utf8()),
                Some(c @ ('¬' | '￢' | '┐')) => (Kind::Not, c.len_utf8()),
                Some(c) => (Kind::Unknown, c.len_utf8()),
            },
        };
        self.at += length;
        Some(kind)
    }

    #[inline]
    fn name(&mut self) -> Kind {
        let mut kind = Kind::Name;
        loop {
            while self.byte(0).is_ascii_alphanumeric() || self.byte(0) == b'_' {
                self.at += 1;
            }
            let separator = match self.byte(0) {
                b'\'' if kind == Kind::Name => {
                    self.skip_while(|&byte| byte == b'\'');
                    return kind;
                }
                b'.' => 1,
                b':' if self.byte(1) == b':' => 2,
                0x80.. => match self.rest().chars().next() {
                    Some(c) if unicode_ident::is_xid_continue(c) => {
                        self.at += c.len_utf8();
                        continue;
                    }
                    _ => return kind,
                },
                _ => return kind,
            };
            if !self.rest()[separator..].starts_with(starts_name) {
                return kind;
            }
            self.at += separator;
            kind = Kind::Path;
        }
    }

    fn skip_while(&mut self, wanted: fn(&u8) -> bool) {
        while wanted(&self.byte(0)) {
            self.at += 1;
        }
    }

    fn number(&mut self) -> Kind {
        if self.byte(0) == b'0' && self.byte(1) | 0x20 == b'x' && self.byte(2).is_ascii_hexdigit() {
            self.at += 2;
            self.skip_while(u8::is_ascii_hexdigit);
            return Kind::Number;
        }
        self.skip_while(u8::is_ascii_digit);
        let has_point = self.byte(0) == b'.' && self.byte(1) != b'.';
        if has_point {
            self.at += 1;
            self.skip_while(u8::is_ascii_digit);
        }
        let sign = usize::from(matches!(self.byte(1), b'+' | b'-'));
        let marker = self.byte(0) | 0x20;
        if (marker == b'e' || marker == b'd' && has_point) && self.byte(1 + sign).is_ascii_digit() {
            // In `1.e2=a+b` the `1.` numbers the statement, and `e2` is a name.
            let mut exponent = Lexer { at: self.at + 1 + sign, ..*self };
            exponent.skip_while(u8::is_ascii_digit);
            let after = exponent.rest().trim_start_matches([' ', ':']);
            if !after.starts_with('=') || after.starts_with("==") || self.token.kind != Kind::Newline {
                self.at = exponent.at;
            }
        }
        Kind::Number
    }
}

/// Whether a text begins as `#5` or `#-5` does.
pub(super) fn is_immediate(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#', b'0'..=b'9', ..] | [b'#', b'-', b'0'..=b'9', ..])
}
