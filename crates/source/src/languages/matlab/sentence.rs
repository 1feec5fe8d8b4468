//! Splits MATLAB and Octave into statements, and the heads and ends of blocks.

use crate::expression::lex::{Kind, Token};
use crate::library::is_listed;
use crate::syntax::Unit;
use crate::text::Span;

/// These begin a block that `end` or `until` closes.
pub(super) const OPENERS: &str = "if for while parfor switch try do unwind_protect spmd";
/// A statement may follow one of these with no comma between them.
const LONE: &str = "else try do otherwise unwind_protect unwind_protect_cleanup";
const OTHERS: &str = "function elseif case catch until";
const ENDS: &str =
    "end endif endfor endwhile endparfor endswitch endspmd endfunction endarguments end_try_catch end_unwind_protect";

pub(super) struct Sentence {
    /// It is `end` for each word that ends a block, and empty for a plain statement.
    pub keyword: String,
    /// Never empty.
    pub tokens: Vec<Token>,
    /// With the semicolon that ends it, if there is one.
    pub span: Span,
    /// Whether a bracket in it is never closed.
    pub is_broken: bool,
}

impl Sentence {
    /// What follows the keyword.
    pub fn rest(&self) -> Span {
        self.tokens[0].span.end..self.tokens[self.tokens.len() - 1].span.end
    }

    pub fn opens(&self) -> bool {
        is_listed(OPENERS, &self.keyword)
    }

    pub fn closes(&self) -> bool {
        self.keyword == "end" || self.keyword == "until"
    }
}

pub(super) fn sentences(unit: &Unit) -> Vec<Sentence> {
    let code = &unit.text.code;
    let (mut all, mut open): (Vec<Sentence>, Option<Sentence>) = (Vec::new(), None);
    let (mut depth, mut previous) = (0_usize, "");
    for token in unit.tokens(0..code.len()) {
        let text = &code[token.span.clone()];
        // In `disp end`, the second word is a string.
        let is_command = !token.starts_line
            && open.as_ref().is_some_and(|sentence| {
                sentence.keyword.is_empty() && sentence.tokens.len() == 1 && sentence.tokens[0].kind == Kind::Name
            })
            && !is_listed("break continue return", previous);
        let is_reserved = token.kind == Kind::Name && previous != "." && !is_command;
        let is_end = is_reserved && is_listed(ENDS, text);
        let is_keyword = is_end || is_reserved && [OPENERS, LONE, OTHERS].iter().any(|list| is_listed(list, text));
        let is_separator = depth == 0 && matches!(text, "," | ";");
        // Octave goes on to the next line within any brackets, so only a keyword shows that one was never closed.
        let is_new = if depth == 0 { token.starts_line || is_keyword } else { token.starts_line && is_keyword };
        let follows_lone =
            open.as_ref().is_some_and(|sentence| sentence.keyword == "end" || is_listed(LONE, &sentence.keyword));
        if is_separator || is_new || follows_lone || token.kind == Kind::End {
            if let Some(mut sentence) = open.take() {
                sentence.is_broken = depth > 0;
                if text == ";" && !token.starts_line {
                    sentence.span.end = token.span.end;
                }
                all.push(sentence);
            }
            depth = 0;
        }
        previous = text;
        if is_separator || token.kind == Kind::End {
            continue;
        }
        let keyword = match () {
            () if is_end => "end",
            () if is_keyword => text,
            () => "",
        };
        let sentence = open.get_or_insert_with(|| Sentence {
            keyword: keyword.into(),
            tokens: Vec::new(),
            span: token.span.clone(),
            is_broken: false,
        });
        depth = (depth + usize::from(matches!(text, "(" | "[" | "{")))
            .saturating_sub(usize::from(matches!(text, ")" | "]" | "}")));
        sentence.span.end = token.span.end;
        sentence.tokens.push(token);
    }
    all
}
