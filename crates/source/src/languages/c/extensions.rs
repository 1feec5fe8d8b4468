//! Hides from the grammar what only a preprocessor or a CUDA compiler understands.

use super::C;
use crate::expression::lex::{Kind, Token, tokens};
use crate::library::is_listed;
use crate::text::Span;

/// The spellings of `restrict`, of which each grammar knows only some.
pub(super) const RESTRICT: &str = "restrict __restrict __restrict__";
/// The grammars lack these. A macro for `restrict` may be defined as nothing, so it promises nothing.
const FOREIGN: &str = "RESTRICT __RESTRICT __real__ __imag__ ";
/// A declaration may have these before its type.
const SPECIFIERS: &str = "static inline extern const constexpr";

pub(super) struct Blanked {
    /// As long as the text, so that a place is the same in both.
    pub code: String,
    /// The macros that stood before declarations, in order.
    pub macros: Vec<Span>,
}

pub(super) fn blank(code: &str) -> Blanked {
    let all = without_directives(code);
    let text = |at: usize| all.get(at).map_or("", |token: &Token| &code[token.span.clone()]);
    let (mut hidden, mut macros, mut joined) = (Vec::new(), Vec::new(), Vec::new());
    let (mut at, mut starts_declaration) = (0, true);
    while at < all.len() {
        let word = text(at);
        if starts_declaration && let Some(end) = macro_before_declaration(&all, at, &text) {
            macros.push(all[at].span.start..all[end - 1].span.end);
            at = end;
            continue;
        }
        if is_listed(RESTRICT, word) && text(at.wrapping_sub(1)) != "." || is_listed(FOREIGN, word) {
            hidden.push(all[at].span.clone());
        } else if is_complex_type(word, text(at + 1)) {
            joined.push(all[at].span.start..all[at + 1].span.end);
        } else if word == "<<" && text(at + 1) == "<" {
            let end = (at..all.len()).find(|&end| matches!(text(end), ">>" | ";")).filter(|&end| text(end + 1) == ">");
            hidden.extend(end.map(|end| all[at].span.start..all[end + 1].span.end));
        }
        starts_declaration =
            matches!(word, ";" | "{" | "}" | ">" | ":") || starts_declaration && is_listed(SPECIFIERS, word);
        at += 1;
    }
    hidden.extend(linkage_guards(code));
    let mut bytes = code.as_bytes().to_vec();
    for span in hidden.into_iter().chain(macros.iter().cloned()) {
        bytes[span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    // `double complex` becomes one name, which the grammar takes for a type.
    joined.into_iter().for_each(|span| bytes[span].fill(b'_'));
    Blanked { code: String::from_utf8_lossy(&bytes).into_owned(), macros }
}

fn without_directives(code: &str) -> Vec<Token> {
    let (mut kept, mut is_directive) = (Vec::new(), false);
    for token in tokens(code, 0..code.len(), &C.lexicon) {
        if token.starts_line || kept.is_empty() && !is_directive {
            is_directive = &code[token.span.clone()] == "#";
        }
        if !is_directive {
            kept.push(token);
        }
    }
    kept
}

fn is_complex_type(first: &str, second: &str) -> bool {
    let is_real = |word| matches!(word, "float" | "double");
    let is_complex = |word| matches!(word, "complex" | "_Complex" | "__complex__");
    is_real(first) && is_complex(second) || is_complex(first) && (is_real(second) || second == "long")
}

/// The token after `EXPORT` or `ALIGN(16)`, if a type and a name follow that.
fn macro_before_declaration<'a>(all: &[Token], at: usize, text: &impl Fn(usize) -> &'a str) -> Option<usize> {
    let word = text(at);
    let looks_like_macro = word.starts_with("__") || !word.contains(char::is_lowercase);
    if all[at].kind != Kind::Name || !looks_like_macro {
        return None;
    }
    let mut end = at + 1;
    if text(end) == "(" {
        let mut depth = 0;
        end = 1
            + (end..all.len()).find(|&part| {
                depth += i32::from(text(part) == "(") - i32::from(text(part) == ")");
                depth == 0 || text(part) == ";"
            })?;
    }
    let is_name = |part: usize| all.get(part).is_some_and(|token| token.kind == Kind::Name);
    let rest = (end..).take_while(|&part| is_name(part) || part > end && matches!(text(part), "*" | "&" | "::" | "<"));
    let names = rest.filter(|&part| is_name(part) && !is_listed("const volatile operator", text(part)));
    if text(end - 1) != ";" && names.take(2).count() == 2 { Some(end) } else { None }
}

/// The halves of `extern "C" { ... }`, each under its own `#ifdef __cplusplus`.
fn linkage_guards(code: &str) -> Vec<Span> {
    let mut guards = Vec::new();
    for (start, open) in code.match_indices("#ifdef __cplusplus") {
        let Some((inner, rest)) = code[start + open.len()..].split_once('#') else { break };
        if rest.starts_with("endif") && inner.matches('{').count() != inner.matches('}').count() {
            guards.push(start..code.len() - rest.len() + "endif".len());
        }
    }
    guards
}
