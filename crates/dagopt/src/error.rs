//! Errors, with their places in the source.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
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
    message: String,
    help: Option<String>,
    pub(crate) span: Option<Span>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), help: None, span: None }
    }

    pub(crate) fn at(span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span: span.into(), ..Diagnostic::new(message) }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How to mend it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The bytes of the source that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.map(Span::range)
    }
}

/// One or more faults.
///
/// ```
/// let error = dagopt::parse("x = (a + b", &Default::default()).unwrap_err();
/// assert_eq!(error.diagnostics()[0].span(), Some(4..5));
/// assert!(error.render("block.tac").contains("block.tac:1:5"));
/// ```
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    source: Arc<String>,
}

/// How many bytes are shown on each side of a fault in a very long line.
const CONTEXT: usize = 60;

impl Error {
    #[cfg(not(all(feature = "bril", feature = "llvm", feature = "pictures")))]
    pub(crate) fn left_out(feature: &str) -> Error {
        Error::new(format!("dagopt was built without its feature `{feature}`"))
    }

    /// A fault in the input, for a reader of another language to report as dagopt does.
    ///
    /// ```
    /// let error = dagopt::Error::new("no operand").at("x = a +", 6..7).with_help("add one");
    /// assert!(error.render("block.c").contains("block.c:1:7"));
    /// ```
    pub fn new(message: impl Into<String>) -> Error {
        Error::in_source(vec![Diagnostic::new(message)], &Arc::default())
    }

    /// The same error, at these bytes of `source`.
    #[must_use]
    pub fn at(mut self, source: &str, span: Range<usize>) -> Error {
        self.diagnostics[0].span = Some(Span::new(span.start, span.end));
        Error { source: Arc::new(source.into()), ..self }
    }

    /// The same error, with advice on how to mend it.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Error {
        self.diagnostics[0].help = Some(help.into());
        self
    }

    pub(crate) fn in_source(diagnostics: Vec<Diagnostic>, source: &Arc<String>) -> Error {
        Error { kind: ErrorKind::Input, diagnostics, source: source.clone() }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Error {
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
    ///
    /// ```
    /// assert_eq!(dagopt::parse("x = 1\ny = (", &Default::default()).unwrap_err().position(), Some((2, 5)));
    /// ```
    pub fn position(&self) -> Option<(usize, usize)> {
        self.diagnostics[0].span.map(|span| position(&self.source, span.start as usize))
    }

    /// Shows each fault under its line, with a caret. `file` names the source.
    pub fn render(&self, file: &str) -> String {
        let rendered: Vec<String> =
            self.diagnostics.iter().map(|fault| fault.render(Level::ERROR, &self.source, file)).collect();
        rendered.join("\n\n")
    }
}

impl Diagnostic {
    pub(crate) fn render_warning(&self, text: &str, file: &str) -> String {
        self.render(Level::WARNING, text, file)
    }

    fn render(&self, level: Level, text: &str, file: &str) -> String {
        let mut group = Group::with_title(level.primary_title(&self.message));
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
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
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

/// Cuts text that a message quotes.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let close =
        candidates.filter(|known| !known.is_empty() && known.len().abs_diff(name.len()) <= 6 && known.len() < 200);
    let scored = close.take(100_000).map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known));
    scored
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= name.len().div_ceil(3))
        .map(|(_, known)| known)
}
