//! Tells a comment after `//` from Python's floor division.

use dagopt_core::{Op, Span, is_name, is_temporary};

use super::foreign::lines_with;
use super::lex::{Kind, Lexer};
use super::parse::Parser;

/// A remark is taken for a word, and not for a name, from this many letters on.
const WORD_LETTERS: usize = 3;
/// The ideographs begin here. A sentence of them has no spaces, and so looks like one name.
const FIRST_IDEOGRAPH: char = '\u{2E80}';

/// A `//` between a value and a formula.
struct Slashes<'a> {
    /// What stands before it on its line.
    code: &'a str,
    formula: Formula<'a>,
    /// From the `//` to the end of the line.
    span: Span,
}

impl Slashes<'_> {
    /// Whether one name or a bracket stands before it, as in `q = n // k`. Such a copy seldom gets a remark.
    fn has_plain_dividend(&self) -> bool {
        let dividend = self.code.rsplit('=').next().unwrap_or(self.code).trim();
        is_name(dividend) || dividend.starts_with('(')
    }
}

struct Formula<'a> {
    text: &'a str,
    first: Lexer<'a>,
    tokens: usize,
}

impl<'a> Formula<'a> {
    /// `None` if the statement that begins `rest` is no formula of Python.
    fn read(rest: &'a str) -> Option<Formula<'a>> {
        let first = Lexer::new(rest, 0);
        let (mut lexer, mut wants_value, mut tokens) = (first, true, 0);
        let mut last = Kind::Newline;
        while !lexer.token.ends_statement() {
            let is_infix =
                matches!(lexer.word(), "and" | "or" | "else") || lexer.word() == "if" && rest.contains("else");
            let is_joined = lexer.token.span.start == lexer.previous_end;
            let kind = lexer.advance().kind;
            wants_value = match (kind, wants_value) {
                (Kind::Name | Kind::Path | Kind::Number, true) | (Kind::Close | Kind::CloseSquare, false) => false,
                (Kind::Name, false) if is_infix => true,
                // These end `f()`, `1_000` and `0b10`.
                (Kind::Close, true) if last == Kind::Open => false,
                (Kind::Name, false) if last == Kind::Number && is_joined => false,
                (Kind::Open | Kind::Operator(Op::Add | Op::Sub) | Kind::Tilde, _)
                | (Kind::Operator(_) | Kind::Caret | Kind::OpenSquare | Kind::Comma, false) => true,
                _ => return None,
            };
            tokens += 1;
            last = kind;
        }
        if wants_value { None } else { Some(Formula { text: &rest[..lexer.previous_end as usize], first, tokens }) }
    }

    fn name(&self) -> Option<&'a str> {
        if self.tokens == 1 && self.first.kind() == Kind::Name { Some(self.first.word()) } else { None }
    }

    /// Whether it is like the books' names of blocks, definitions and statements: `B1`, `d2` or `(3)`.
    fn is_mark(&self) -> bool {
        let text = self.text.trim();
        let digits = text.strip_prefix(['B', 'd']).or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
        digits.is_some_and(|digits| digits.parse::<u32>().is_ok())
    }
}

/// Follows the tokens of a text, to tell where a formula goes on in the next line.
struct Continuation<'a> {
    lexer: Lexer<'a>,
    open_brackets: usize,
    follows_value: bool,
}

impl Continuation<'_> {
    /// Whether Python would take an operator here, at the start of a line. The places must come in order.
    fn takes_operator(&mut self, at: usize) -> bool {
        while (self.lexer.token.span.start as usize) < at && self.lexer.kind() != Kind::End {
            let kind = self.lexer.advance().kind;
            match kind {
                Kind::Open | Kind::OpenSquare => self.open_brackets += 1,
                Kind::Close | Kind::CloseSquare => self.open_brackets = self.open_brackets.saturating_sub(1),
                Kind::Newline if self.open_brackets > 0 => continue,
                _ => {}
            }
            self.follows_value = kind.ends_value();
        }
        self.follows_value
    }
}

impl Parser<'_> {
    /// The first `//` that may be meant to divide.
    ///
    /// Any formula after it may be a divisor, unless the text has another `//` that can only begin a comment.
    pub(super) fn floor_division(&self) -> Option<Span> {
        let mut continuation = Continuation { lexer: Lexer::new(self.text, 0), open_brackets: 0, follows_value: false };
        let (mut doubtful, mut has_comments) = (Vec::new(), self.doubts.has_iloc);
        for (code, at, line) in lines_with(self.text, "//").filter(|(code, ..)| !code.contains('#')) {
            let (span, rest) = (Span::new(at, at + line.len()), &line["//".len()..]);
            let ends_in_value = code.trim_end().ends_with(|c: char| c.is_alphanumeric() || ")]_.".contains(c));
            if rest.starts_with('=') && ends_in_value && !code.contains('=') {
                return Some(span);
            }
            match Formula::read(rest) {
                Some(formula) if ends_in_value || code.trim().is_empty() && continuation.takes_operator(at) => {
                    let slashes = Slashes { code, formula, span };
                    if self.is_sure_remark(&slashes) {
                        has_comments = true;
                    } else {
                        doubtful.push(slashes);
                    }
                }
                _ => has_comments = true,
            }
        }
        let division = doubtful.iter().find(|slashes| !has_comments || self.is_divisor_among_comments(slashes));
        division.map(|slashes| slashes.span)
    }

    /// Whether the text has what only the books write, and Python does not.
    fn is_textbook(&self) -> bool {
        self.style.colon_equals || self.numbering.has_begun() || !self.doubts.targets.is_empty()
    }

    fn is_variable(&self, formula: &Formula) -> bool {
        formula.name().is_some_and(|name| self.draft.frame.names.find(name).is_some())
    }

    fn is_sure_remark(&self, slashes @ Slashes { code, formula, .. }: &Slashes) -> bool {
        // Nothing can divide a quadruple or the target of a jump.
        let follows_jump = code.split_whitespace().nth_back(1).is_some_and(|word| word.eq_ignore_ascii_case("goto"));
        if self.doubts.has_iloc || self.style.quadruples && code.trim_end().ends_with(')') || follows_jump {
            return true;
        }
        if self.is_variable(formula) {
            return false;
        }
        if formula.text.chars().any(|c| c >= FIRST_IDEOGRAPH) {
            return code.is_ascii() || self.is_textbook() || !slashes.has_plain_dividend();
        }
        let is_word = formula.name().is_some_and(|name| name.len() >= WORD_LETTERS);
        self.is_textbook() && (formula.is_mark() || is_word && !slashes.has_plain_dividend())
    }

    /// In a text that has comments after `//`, one word is a divisor only if something else suggests so.
    fn is_divisor_among_comments(&self, slashes @ Slashes { code, formula, .. }: &Slashes) -> bool {
        if self.is_variable(formula) {
            return true;
        }
        if formula.is_mark() || !formula.text.is_ascii() {
            return false;
        }
        let assigns_temporary = code.split('=').next().is_some_and(|dest| is_temporary(dest.trim()));
        if self.is_textbook() || assigns_temporary {
            // The books' remarks are often formulas.
            return match formula.first.kind() {
                Kind::Number => formula.tokens == 1,
                Kind::Open => true,
                _ => formula.name().is_some_and(|name| name.len() == 1),
            };
        }
        formula.name().is_none_or(|name| name.len() < WORD_LETTERS) || slashes.has_plain_dividend()
    }
}
