//! The tokens of an expression, in any of the languages.

use crate::Language;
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
    pub follows_space: bool,
    pub starts_line: bool,
}

/// The symbols of several characters, the longer first. Each language's parser refuses those that are not its own.
const SYMBOLS: [&str; 38] = [
    "<<=", ">>=", "**=", "//=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "~=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "**", "//", ".*", "./", ".^", ".\\", ".'", ":=", "=>", "::", "/.", "/@",
    "@@",
];

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn length_while(text: &str, holds: impl Fn(char) -> bool) -> usize {
    text.find(|c| !holds(c)).unwrap_or(text.len())
}

fn length_through(text: &str, end: &str) -> usize {
    text.find(end).map_or(text.len(), |at| at + end.len())
}

pub(crate) fn tokens(code: &str, span: Span, language: Language) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::new(), span.start);
    let (mut follows_space, mut starts_line) = (false, false);
    while let Some(first) = code[at..span.end].chars().next() {
        let rest = &code[at..span.end];
        if let Some(length) = blank(rest, first, language) {
            (at, follows_space, starts_line) = (at + length, true, starts_line || first == '\n');
            continue;
        }
        let follows_value = !follows_space && code[span.start..at].ends_with(|c| is_word(c) || ")]}'.".contains(c));
        let (kind, length) = match first {
            '0'..='9' => (Kind::Number, number(rest, language)),
            '.' if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => (Kind::Number, number(rest, language)),
            '.' if language.is_fortran() => (Kind::Symbol, dotted(rest).unwrap_or(1)),
            '\'' if language == Language::Matlab && follows_value || language == Language::Mathematica => {
                (Kind::Symbol, 1)
            }
            '\'' | '"' => (Kind::Text, string(rest, first, language)),
            '<' if language == Language::Mathematica && rest.starts_with("<|") => {
                (Kind::Text, nested(rest, "<|", "|>"))
            }
            _ if is_word(first) || language == Language::Mathematica && rest.starts_with("\\[") => {
                (Kind::Name, name(rest, language))
            }
            _ => (Kind::Symbol, symbol(rest, language).unwrap_or(first.len_utf8())),
        };
        tokens.push(Token { kind, span: at..at + length, follows_space, starts_line });
        (at, follows_space, starts_line) = (at + length, false, false);
    }
    tokens.push(Token { kind: Kind::End, span: at..at, follows_space, starts_line });
    tokens
}

/// The length of a space, a comment or a continuation.
fn blank(rest: &str, first: char, language: Language) -> Option<usize> {
    let line = || length_while(rest, |c| c != '\n');
    Some(match (first, language) {
        _ if first.is_whitespace() => first.len_utf8(),
        ('\\', _) if rest[1..].starts_with(['\n', '\r']) => length_through(rest, "\n"),
        ('/', Language::C | Language::Cpp) if rest.starts_with("//") => line(),
        ('/', Language::C | Language::Cpp) if rest.starts_with("/*") => 2 + length_through(&rest[2..], "*/"),
        ('#', Language::Python) | ('%', Language::Matlab) => line(),
        ('.', Language::Matlab) if rest.starts_with("...") => length_through(rest, "\n"),
        ('(', Language::Mathematica) if rest.starts_with("(*") => nested(rest, "(*", "*)"),
        _ => return None,
    })
}

fn nested(rest: &str, open: &str, close: &str) -> usize {
    let mut depth = 0;
    for (at, _) in rest.char_indices() {
        depth += i32::from(rest[at..].starts_with(open)) - i32::from(rest[at..].starts_with(close));
        if depth == 0 {
            return at + close.len();
        }
    }
    rest.len()
}

fn symbol(rest: &str, language: Language) -> Option<usize> {
    let is_own = |symbol: &str| match symbol {
        "**" | "**=" | "//" | "//=" => !language.is_c(),
        "++" | "--" | "->" => language.is_c() || language == Language::Mathematica,
        ".*" | "./" | ".^" | ".\\" | ".'" => language == Language::Matlab,
        "/." | "/@" => language == Language::Mathematica,
        "::" => language.is_c(),
        _ => true,
    };
    SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol) && is_own(symbol)).map(|symbol| symbol.len())
}

/// The length of one of Fortran's operators such as `.and.`.
fn dotted(rest: &str) -> Option<usize> {
    let letters = length_while(&rest[1..], |c| c.is_ascii_alphabetic());
    (letters > 0 && rest[1 + letters..].starts_with('.')).then_some(letters + 2)
}

fn number(rest: &str, language: Language) -> usize {
    let digits = |from: usize| {
        from + length_while(&rest[from..], |c| c.is_ascii_digit() || c == '_' && language == Language::Python)
    };
    let mut end = digits(0);
    // The point of `2.^x` and `1.eq.n` belongs to the operator.
    let is_operator = |tail: &str| match language {
        Language::Matlab => symbol(tail, language).is_some(),
        _ => language.is_fortran() && dotted(tail).is_some(),
    };
    if rest[end..].starts_with('.') && !is_operator(&rest[end..]) {
        end = digits(end + 1);
    }
    if language == Language::Mathematica && rest[end..].starts_with('`') {
        end += length_while(&rest[end..], |c| c == '`' || c == '.' || c.is_ascii_digit());
    }
    let marks: &[&str] = if language == Language::Mathematica { &["*^"] } else { &["e", "E", "d", "D"] };
    if let Some(power) = marks.iter().find_map(|mark| rest[end..].strip_prefix(mark)) {
        let unsigned = power.strip_prefix(['+', '-']).unwrap_or(power);
        if unsigned.starts_with(|c: char| c.is_ascii_digit()) {
            end = digits(rest.len() - unsigned.len());
        }
    }
    if language == Language::Mathematica { end } else { end + length_while(&rest[end..], is_word) }
}

fn string(rest: &str, quote: char, language: Language) -> usize {
    if let Some(triple) =
        ["'''", "\"\"\""].into_iter().find(|triple| language == Language::Python && rest.starts_with(triple))
    {
        return triple.len() + length_through(&rest[triple.len()..], triple);
    }
    let (has_escapes, mut letters) =
        (!language.is_fortran() && language != Language::Matlab, rest.char_indices().skip(1));
    while let Some((at, c)) = letters.next() {
        if c == '\\' && has_escapes || c == quote && !has_escapes && rest[at + 1..].starts_with(quote) {
            letters.next();
        } else if c == quote {
            return at + 1;
        }
    }
    rest.len()
}

fn name(rest: &str, language: Language) -> usize {
    let mut end = 0;
    loop {
        end += length_while(&rest[end..], is_word);
        let tail = &rest[end..];
        end += match language {
            Language::Mathematica if tail.starts_with("\\[") => length_through(tail, "]"),
            Language::Cpp if tail.starts_with("::") => 2,
            Language::Cpp => match template_arguments(tail) {
                Some(length) => length,
                None => return end,
            },
            _ => return end,
        };
    }
}

/// The length of `<double, 3>`, where a call or a member follows it.
fn template_arguments(rest: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, c) in rest.char_indices() {
        depth += i32::from(c == '<') - i32::from(c == '>');
        if depth <= 0 || !is_word(c) && !"<>,:* ".contains(c) {
            return (depth == 0 && c == '>' && rest[at + 1..].starts_with(['(', '{', ':'])).then_some(at + 1);
        }
    }
    None
}
