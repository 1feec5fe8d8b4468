//! One statement of Fortran as a row of words, and what kind of statement it is.

use crate::expression::lex::Kind;
use crate::syntax::Unit;
use crate::text::Span;

#[derive(Clone)]
pub(super) struct Word {
    /// In lower case.
    pub text: String,
    pub span: Span,
    pub kind: Kind,
    /// How many brackets are open around it. A bracket is outside itself.
    depth: usize,
}

#[derive(Clone)]
pub(super) struct Sentence {
    pub label: Option<Word>,
    /// Never empty. The name of a construct is not among them.
    pub words: Vec<Word>,
    /// From after the label.
    pub span: Span,
    /// The keyword, in one word even if it is written as two. It is `=` for an assignment.
    pub keyword: String,
    /// How many words the keyword has.
    length: usize,
}

pub(super) fn sentences(unit: &Unit) -> Vec<Sentence> {
    let (mut all, mut words, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    for token in unit.tokens(0..unit.text.code.len()) {
        let text = unit.key(&unit.text.code[token.span.clone()]);
        if token.starts_line || token.kind == Kind::End || text == ";" {
            all.extend(Sentence::new(std::mem::take(&mut words)));
            depth = 0;
        }
        if text != ";" {
            depth = depth.saturating_sub(usize::from(matches!(text.as_str(), ")" | "]")));
            let opens = matches!(text.as_str(), "(" | "[");
            words.push(Word { text, span: token.span, kind: token.kind, depth });
            depth += usize::from(opens);
        }
    }
    all
}

pub(super) fn text_at(words: &[Word], at: usize) -> &str {
    words.get(at).map_or("", |word| &word.text)
}

pub(super) fn span_of(words: &[Word]) -> Option<Span> {
    Some(words.first()?.span.start..words.last()?.span.end)
}

pub(super) fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect()
}

/// The parts between the separators that stand in no further brackets.
pub(super) fn split<'a>(words: &'a [Word], separator: &str) -> Vec<&'a [Word]> {
    let depth = words.first().map_or(0, |first| first.depth);
    words.split(|word| word.depth == depth && word.text == separator).collect()
}

/// What stands in the brackets with which the words begin, and what follows those.
pub(super) fn bracketed(words: &[Word]) -> Option<(&[Word], &[Word])> {
    let open = words.first().filter(|first| first.text == "(")?;
    let close = 1 + words[1..].iter().position(|word| word.depth == open.depth)?;
    Some((&words[1..close], &words[close + 1..]))
}

pub(super) fn names(words: &[Word]) -> impl Iterator<Item = &str> {
    words.iter().filter(|word| word.kind == Kind::Name).map(|word| word.text.as_str())
}

/// A name with its subscripts and its fields, then `=` or `=>`.
fn is_assignment(words: &[Word]) -> bool {
    let mut rest = words;
    while rest.first().is_some_and(|name| name.kind == Kind::Name) {
        rest = &rest[1..];
        while let Some((_, after)) = bracketed(rest) {
            rest = after;
        }
        if text_at(rest, 0) != "%" {
            // In fixed form `do10i=1,5` is a loop.
            return matches!(text_at(rest, 0), "=" | "=>") && split(rest, ",").len() == 1;
        }
        rest = &rest[1..];
    }
    false
}

impl Sentence {
    pub fn new(mut words: Vec<Word>) -> Option<Sentence> {
        let has_label = words.len() > 1 && words[0].kind == Kind::Number;
        let label = if has_label { Some(words.remove(0)) } else { None };
        let span = span_of(&words)?;
        if words.len() > 2 && words[1].text == ":" {
            words.drain(..2);
        }
        let (first, second) = (text_at(&words, 0), text_at(&words, 1));
        let is_double = match first {
            "end" | "double" | "select" | "go" | "error" | "abstract" => {
                words.get(1).is_some_and(|word| word.kind == Kind::Name)
            }
            "else" => matches!(second, "if" | "where"),
            "block" => second == "data",
            _ => false,
        };
        let (keyword, length) = if is_assignment(&words) {
            ("=".into(), 0)
        } else if is_double {
            (format!("{first}{second}"), 2)
        } else {
            (first.into(), 1)
        };
        Some(Sentence { label, words, span, keyword, length })
    }

    /// What follows the keyword.
    pub fn rest(&self) -> &[Word] {
        &self.words[self.length..]
    }

    /// If it begins a program unit, the place of the word that says so.
    pub fn header(&self) -> Option<usize> {
        let names_procedure = |at: &usize| {
            matches!(text_at(&self.words, *at), "function" | "subroutine")
                && self.words[*at].depth == 0
                && self.words.get(at + 1).is_some_and(|name| name.kind == Kind::Name)
        };
        if self.keyword == "=" || self.keyword.starts_with("end") {
            return None;
        }
        let is_other = matches!(self.keyword.as_str(), "program" | "module" | "submodule" | "blockdata");
        (0..self.words.len()).find(names_procedure).or(if is_other { Some(0) } else { None })
    }

    pub fn ends_unit(&self) -> bool {
        let kind = self.keyword.strip_prefix("end");
        let is_block_data = self.keyword == "endblock" && text_at(self.rest(), 0) == "data";
        is_block_data
            || matches!(
                kind,
                Some("" | "function" | "subroutine" | "program" | "module" | "submodule" | "procedure" | "blockdata")
            )
    }
}
