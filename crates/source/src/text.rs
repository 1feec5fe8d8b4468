//! The text that is parsed, and where each piece of it stands in the file.

use std::ops::Range;

use dagopt::{Error, Message};

use crate::expression::lex::is_word;
use crate::languages::Rules;
use crate::syntax::Obstacle;

pub(crate) type Span = Range<usize>;

pub(crate) struct Text {
    /// The file, with `?` for each byte that is not UTF-8. So offsets are those of its bytes, in any encoding.
    pub file: String,
    /// The same, but in Fortran with continued lines joined, since a break may fall inside a name or a number.
    pub code: String,
    /// The lines that keep a function from being read or edited, in order.
    pub obstacles: Vec<Obstacle>,
    /// Where each piece starts in `code` and in `file`.
    pieces: Vec<(usize, usize)>,
}

impl Text {
    pub fn new(bytes: &[u8], rules: &Rules) -> Text {
        let mut file = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            file.push_str(chunk.valid());
            file.extend(chunk.invalid().iter().map(|_| '?'));
        }
        let mut text = Text { code: String::new(), file, obstacles: Vec::new(), pieces: Vec::new() };
        let start = if text.file.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        match rules.join_lines {
            Some(join_lines) => join_lines(&mut text, start),
            None => text.copy(start..text.file.len()),
        }
        // Some compilers end a line at a carriage return, and some do not.
        for (at, _) in text.file.match_indices('\r').filter(|&(at, _)| !text.file[at..].starts_with("\r\n")) {
            text.obstacles.push(Obstacle::Fault(at..at + 1));
        }
        text.obstacles.sort_by_key(|obstacle| obstacle.span().start);
        text.code.push('\n');
        text
    }

    pub fn copy(&mut self, span: Span) {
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

    /// The span of a slice of the code.
    pub fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr() as usize - self.code.as_ptr() as usize;
        start..start + part.len()
    }

    pub fn obstacles_in(&self, span: &Span) -> &[Obstacle] {
        let in_file = self.in_file(span);
        let before = |end: usize| self.obstacles.partition_point(|obstacle| obstacle.span().start < end);
        &self.obstacles[before(in_file.start)..before(in_file.end.max(in_file.start))]
    }
}

/// Every run of letters, digits and `_` that may be a name, also in strings and comments.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !is_word(c)).filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}
