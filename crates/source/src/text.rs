//! The text that is parsed, and where each piece of it stands in the file.

use std::ops::Range;

use dagopt::{Error, Message};

use crate::Language;

pub(crate) type Span = Range<usize>;

/// In fixed form, this many columns hold the label and the continuation mark.
pub(crate) const MARGIN: usize = 6;
/// The last column of code in fixed form, and that of the card's sequence number after it.
pub(crate) const LAST_COLUMN: usize = 72;
const CARD_COLUMNS: usize = 80;

pub(crate) struct Text {
    /// The file, with `?` for each byte that is not UTF-8. So offsets are those of its bytes, in any encoding.
    pub file: String,
    /// The same, but in Fortran with continued lines joined, since a break may fall inside a name or a number.
    pub code: String,
    /// Where each piece starts in `code` and in `file`.
    pieces: Vec<(usize, usize)>,
}

impl Text {
    pub fn new(bytes: &[u8], language: Language) -> Text {
        let mut file = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            file.push_str(chunk.valid());
            file.extend(chunk.invalid().iter().map(|_| '?'));
        }
        let mut text = Text { code: String::new(), file, pieces: Vec::new() };
        let start = if text.file.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        if language.is_fortran() {
            text.join_lines(start, language == Language::FixedFortran);
        } else {
            text.copy(start..text.file.len());
        }
        text.code.push('\n');
        text
    }

    fn copy(&mut self, span: Span) {
        self.pieces.push((self.code.len(), span.start));
        self.code.push_str(&self.file[span]);
    }

    /// The bytes of the file that a span of the code stands for.
    pub fn in_file(&self, span: &Span) -> Span {
        let offset = |at: usize| {
            let piece = self.pieces.partition_point(|piece| piece.0 <= at).checked_sub(1);
            piece.map_or(0, |piece| self.pieces[piece].1 + at - self.pieces[piece].0).min(self.file.len())
        };
        offset(span.start)..if span.is_empty() {
            offset(span.start)
        } else {
            (offset(span.end - 1) + 1).min(self.file.len())
        }
    }

    pub fn error(&self, span: &Span, message: Message) -> Error {
        Error::new(message).at(&self.file, self.in_file(span))
    }

    /// Copies the statements of Fortran, one a line and without comments.
    fn join_lines(&mut self, mut start: usize, is_fixed: bool) {
        let file = self.file.clone();
        let has_numbers = is_fixed && has_sequence_numbers(&file);
        let (mut quote, mut is_continued, mut assigns) = (None, false, false);
        for whole in file[start..].split_inclusive('\n') {
            let offset = start;
            start += whole.len();
            let line = if has_numbers { whole.get(..LAST_COLUMN).unwrap_or(whole) } else { whole }.trim_end();
            let mark = if is_fixed { continuation_mark(line) } else { None };
            if mark.is_none() && is_comment(line, is_fixed) {
                continue;
            }
            let indent = line.len() - line.trim_start().len();
            let from = match mark {
                Some(mark) => line.len() - line[mark + 1..].trim_start().len(),
                None if is_continued && line[indent..].starts_with('&') => indent + 1,
                None => 0,
            };
            if mark.is_none() && !is_continued {
                (quote, assigns) = (None, false);
                self.code.push('\n');
            } else if is_fixed && !assigns || !is_fixed && from == 0 {
                // Blanks mean nothing in fixed form, but the parser needs them between keywords and names.
                self.code.push(' ');
            }
            let code = &line[from..];
            let code = if code.starts_with('#') { code } else { code[..comment_start(code, &mut quote)].trim_end() };
            is_continued = code.ends_with('&');
            assigns |= code.contains('=');
            self.copy(offset + from..offset + from + code.len() - usize::from(is_continued));
        }
    }
}

fn is_comment(line: &str, is_fixed: bool) -> bool {
    line.is_empty() || line.trim_start().starts_with('!') || is_fixed && line.starts_with(['c', 'C', '*', 'd', 'D'])
}

/// Where the mark is that continues a line of fixed form.
fn continuation_mark(line: &str) -> Option<usize> {
    match line.as_bytes() {
        [b'\t', b'1'..=b'9', ..] => Some(1),
        [b' ', b' ', b' ', b' ', b' ', mark, ..] if mark.is_ascii_graphic() && *mark != b'0' => Some(MARGIN - 1),
        _ => None,
    }
}

/// `quote` is the quotation mark of the string that is open, which may go on from the line before.
fn comment_start(code: &str, quote: &mut Option<char>) -> usize {
    for (at, c) in code.char_indices() {
        match (c, *quote) {
            ('!', None) => return at,
            ('\'' | '"', None) => *quote = Some(c),
            (_, Some(open)) if c == open => *quote = None,
            _ => {}
        }
    }
    code.len()
}

/// Whether all that stands after the last column of code is a card's number. Otherwise the lines are simply long.
fn has_sequence_numbers(file: &str) -> bool {
    let long = file.lines().map(str::trim_end).filter(|line| line.len() > LAST_COLUMN && !is_comment(line, true));
    long.into_iter().all(|line| {
        let number = &line.as_bytes()[LAST_COLUMN..];
        line.len() == CARD_COLUMNS && number.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b' ')
    })
}

/// Whether Fortran of unknown form has the margins of fixed form, and needs them.
pub(crate) fn looks_fixed(file: &str) -> bool {
    let lines = || file.lines().map(str::trim_end).filter(|line| !is_comment(line, false) && !line.starts_with('#'));
    let is_remark = |line: &str| {
        line.starts_with('*')
            || line.starts_with(['c', 'C'])
                && !line[1..].starts_with(|c: char| c.is_alphanumeric())
                && !line[1..].trim_start().starts_with(['=', '('])
    };
    let has_margin = |line: &str| line.bytes().take(MARGIN - 1).all(|byte| byte == b' ' || byte.is_ascii_digit());
    let is_marked = |line: &str| continuation_mark(line).is_some_and(|at| !line.as_bytes()[at].is_ascii_alphabetic());
    lines().all(|line| is_remark(line) || has_margin(line) && !line.ends_with('&'))
        && lines().any(|line| is_remark(line) || is_marked(line))
}

/// Every run of letters, digits and `_` that may be a name, also in strings and comments.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}
