//! Changes to the bytes of a file. New code is broken into lines as its language requires.

use rustc_hash::FxHashMap;

use crate::languages::Style;
use crate::text::Span;

/// A space in new code at which a line may be broken.
pub(crate) const SPACE: char = '\u{1f}';
/// A continued line is indented by this much more than its statement, but never by more than half the width.
const HANGING_INDENT: usize = 4;

pub(super) enum Piece {
    /// Code in which `\n` stands for the file's own line end.
    Code(String),
    /// A whole formula; and the digest that it must have when it is read back, if it fills a hole.
    Formula(String, Option<u64>),
    /// These bytes of the file.
    Copy(Span),
}

pub(super) struct Edit {
    /// The bytes that go.
    pub span: Span,
    pub pieces: Vec<Piece>,
    /// The index of the function that it belongs to.
    pub function: usize,
}

pub(super) fn line_start(file: &str, at: usize) -> usize {
    file[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The blanks at the start of the line that holds `at`.
pub(super) fn indent(file: &str, at: usize) -> &str {
    let line = &file[line_start(file, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The bytes to remove for each run of these statements: whole lines, where nothing else stands on them.
pub(super) fn removals(file: &str, mut statements: Vec<Span>) -> Vec<Span> {
    statements.sort_by_key(|span| span.start);
    let mut runs: Vec<Span> = Vec::new();
    for span in statements {
        let end = file.len() - file[span.end..].trim_start_matches([' ', '\t', ';']).len();
        match runs.last_mut().filter(|last| last.end >= span.start) {
            Some(last) => last.end = end,
            None => runs.push(span.start..end),
        }
    }
    let whole = |run: Span| {
        let (start, rest) = (line_start(file, run.start), &file[run.end..]);
        match rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')) {
            Some(after) if file[start..run.start].trim().is_empty() => start..file.len() - after.len(),
            _ => run,
        }
    };
    runs.into_iter().map(whole).collect()
}

pub(super) struct Edited {
    pub bytes: Vec<u8>,
    /// For each function, the digest of each hole that was filled, by its bytes.
    pub holes: FxHashMap<usize, FxHashMap<Span, u64>>,
}

struct Layout<'a> {
    out: Vec<u8>,
    style: &'a Style,
    line_end: &'a str,
    /// The indent of the statement that is being written.
    indent: String,
}

/// `file` is the text of `bytes`. The edits must not overlap, and those at one place keep their order.
pub(super) fn apply(bytes: &[u8], file: &str, style: &Style, mut edits: Vec<&Edit>) -> Edited {
    edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty()));
    let line_end = if file.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
    let mut layout = Layout { out: Vec::new(), style, line_end, indent: String::new() };
    let (mut holes, mut done) = (FxHashMap::<usize, FxHashMap<Span, u64>>::default(), 0);
    for (index, edit) in edits.iter().enumerate() {
        layout.out.extend(&bytes[done..edit.span.start.max(done)]);
        layout.indent = indent(file, edit.span.start).into();
        done = done.max(edit.span.end);
        for piece in &edit.pieces {
            match piece {
                Piece::Code(code) => layout.write(code),
                Piece::Copy(span) => layout.out.extend(&bytes[span.clone()]),
                Piece::Formula(formula, digest) => {
                    let span = layout.write_formula(formula);
                    holes.entry(edit.function).or_default().extend(digest.map(|digest| (span, digest)));
                }
            }
        }
        // Fortran ignores or refuses what follows the last column, so the rest of the line may have to move down.
        let rest = file[done..edits.get(index + 1).map_or(file.len(), |next| next.span.start.max(done))]
            .lines()
            .next()
            .unwrap_or_default();
        let code = rest.split('!').next().unwrap_or(rest).trim_end();
        let is_too_long = layout.column() + code.len() > style.width;
        if style.limits_lines && is_too_long && !edit.pieces.is_empty() && !matches!(code.trim(), "" | "&") {
            layout.continue_line();
        }
    }
    layout.out.extend(&bytes[done..]);
    Edited { bytes: layout.out, holes }
}

impl Layout<'_> {
    fn column(&self) -> usize {
        self.out.iter().rev().take(self.style.width + 1).take_while(|&&byte| byte != b'\n').count()
    }

    fn continue_line(&mut self) {
        let indent = &self.indent[..self.indent.len().min(self.style.width / 2)];
        let [end, start] = self.style.continuation;
        let text = format!("{end}\n{start}{}{:HANGING_INDENT$}", indent.get(start.len()..).unwrap_or_default(), "");
        self.out.extend(text.replace('\n', self.line_end).bytes());
    }

    fn fits(&self, text: &str) -> bool {
        self.column() + 1 + text.lines().next().unwrap_or(text).len() <= self.style.width
    }

    fn write(&mut self, code: &str) {
        for (index, word) in code.split(SPACE).enumerate() {
            if index > 0 && self.fits(word) {
                self.out.push(b' ');
            } else if index > 0 {
                self.continue_line();
            }
            self.out.extend(word.replace('\n', self.line_end).bytes());
        }
    }

    fn write_formula(&mut self, formula: &str) -> Span {
        if self.style.limits_lines && !self.fits(formula.split(SPACE).next().unwrap_or(formula)) {
            self.continue_line();
        }
        let start = self.out.len();
        if self.style.continues_in_brackets && !self.fits(formula) && formula.contains(SPACE) {
            self.write(&format!("({formula})"))
        } else {
            self.write(formula)
        }
        start..self.out.len()
    }
}
