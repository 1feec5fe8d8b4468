//! Errors, with their places in the source.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Language, Message, Voice, say};

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What went wrong, in general.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or an option is wrong, unsupported, or past a limit.
    Input,
    /// The program failed while it ran.
    Runtime,
    /// dagopt caught a bug of its own, and wrote nothing rather than wrong code.
    Internal,
    /// The caller asked for that, through [`Options::cancel`](crate::Options::cancel).
    Cancelled,
}

/// One fault in the input, or one warning about it.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: Message,
    help: Option<Message>,
    #[doc(hidden)]
    pub span: Option<Span>,
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn new(message: Message) -> Diagnostic {
        Diagnostic { message, help: None, span: None }
    }

    #[doc(hidden)]
    pub fn at(span: impl Into<Option<Span>>, message: Message) -> Diagnostic {
        Diagnostic { span: span.into(), ..Diagnostic::new(message) }
    }

    #[doc(hidden)]
    pub fn placed(self, span: Option<Span>) -> Diagnostic {
        Diagnostic { span, ..self }
    }

    #[doc(hidden)]
    pub fn with_help(self, help: Message) -> Diagnostic {
        Diagnostic { help: Some(help), ..self }
    }

    /// The cause.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// How to mend it, unless that takes an option which this user lacks.
    pub fn help(&self, voice: impl Into<Voice>) -> Option<String> {
        self.help.as_ref()?.spoken(voice.into()).ok()
    }

    /// The bytes of the source that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.map(Span::range)
    }
}

/// One or more faults.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    source: Arc<String>,
}

/// How many bytes are shown on each side of a fault in a very long line.
const CONTEXT: usize = 60;

impl Error {
    #[doc(hidden)]
    pub fn left_out(feature: &str) -> Error {
        Error::new(say::feature_left_out(feature))
    }

    /// A fault in the input.
    #[doc(hidden)]
    pub fn new(message: Message) -> Error {
        Error::in_source(vec![Diagnostic::new(message)], &Arc::default())
    }

    /// The same error, at these bytes of `source`.
    #[must_use]
    #[doc(hidden)]
    pub fn at(mut self, source: &str, span: Range<usize>) -> Error {
        self.diagnostics[0].span = Some(Span::new(span.start, span.end));
        Error { source: Arc::new(source.into()), ..self }
    }

    /// The same error, with advice on how to mend it.
    #[must_use]
    #[doc(hidden)]
    pub fn with_help(mut self, help: Message) -> Error {
        self.diagnostics[0].help = Some(help);
        self
    }

    #[doc(hidden)]
    pub fn in_source(diagnostics: Vec<Diagnostic>, source: &Arc<String>) -> Error {
        Error { kind: ErrorKind::Input, diagnostics, source: source.clone() }
    }

    #[doc(hidden)]
    pub fn of_kind(self, kind: ErrorKind) -> Error {
        Error { kind, ..self }
    }

    /// What went wrong, in general.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The faults; at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The line and the column of the first fault, both counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.diagnostics[0].span.map(|span| position(&self.source, span.start as usize))
    }

    /// Shows each fault under its line, with a caret. `file` names the source.
    pub fn render(&self, file: &str) -> String {
        self.render_in(file, Language::English)
    }

    /// The same in the words of a user.
    pub fn render_in(&self, file: &str, voice: impl Into<Voice>) -> String {
        self.titled(say::error, file, voice.into())
    }

    /// The same with another first word, or none.
    #[doc(hidden)]
    pub fn titled(&self, title: fn(Message) -> Message, file: &str, voice: Voice) -> String {
        let rendered = self.diagnostics.iter().map(|fault| fault.render(title, &self.source, file, voice));
        rendered.collect::<Vec<_>>().join("\n\n")
    }
}

impl Diagnostic {
    /// `text` is the source.
    #[doc(hidden)]
    pub fn render(&self, title: fn(Message) -> Message, text: &str, file: &str, voice: Voice) -> String {
        let mut group =
            Group::with_title(Level::ERROR.no_name().primary_title(title(self.message.clone()).text(voice)));
        let mut place = String::new();
        if let Some(span) = self.span {
            let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
            let start = boundary(span.start as usize);
            let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
            let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at);
            let (line, column) = position(text, start);
            let end = boundary((span.end as usize).clamp(start, line_end).min(start + CONTEXT));
            let from = boundary(start.saturating_sub(CONTEXT).max(line_start));
            let shown = &text[from..boundary(line_end.min(end + CONTEXT))];
            place = format!("{file}:{line}:{column}");
            let caret = AnnotationKind::Primary.span(start - from..end - from);
            group = group.element(Snippet::source(shown).line_start(line).annotation(caret));
        }
        if let Some(help) = self.help(voice) {
            group = group.element(Level::HELP.no_name().message(say::help(say::verbatim(help)).text(voice)));
        }
        let rendered = Renderer::plain().term_width(4 * CONTEXT).render(&[group]);
        // The renderer would count the column from the start of the excerpt, so the place is added here.
        if place.is_empty() { rendered } else { rendered.replacen('\n', &format!("\n --> {place}\n"), 1) }
    }
}

fn position(text: &str, at: usize) -> (usize, usize) {
    let before = &text[..(0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)];
    let line = 1 + before.matches('\n').count().max(before.matches('\r').count());
    (line, 1 + before.chars().rev().take_while(|&c| c != '\n' && c != '\r').count())
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render("input"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}

/// What keeps the search for a suggestion quick.
const LONGEST_SUGGESTED: usize = 200;
const MOST_MISTYPED: usize = 6;
const MOST_COMPARED: usize = 100_000;
/// A suggestion differs from the name in at most one of so many letters.
const LETTERS_PER_SLIP: usize = 3;

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let is_close = |known: &&str| {
        (1..LONGEST_SUGGESTED).contains(&known.len()) && known.len().abs_diff(name.len()) <= MOST_MISTYPED
    };
    let scored = candidates
        .filter(is_close)
        .take(MOST_COMPARED)
        .map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known));
    scored
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= name.len().div_ceil(LETTERS_PER_SLIP))
        .map(|(_, known)| known)
}
