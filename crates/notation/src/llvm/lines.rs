//! Reads lines of arithmetic ahead of the reader, on a thread of their own.
//!
//! What a line says depends only on its text. So the reader may take any that begins where it stands, and reads all
//! others itself.

use super::arithmetic::{self, Arithmetic};
use super::lex::{LOCAL, Lexer, Token};

/// The lines that are handed over at once.
const BATCH: usize = 1024;

pub(super) struct Line<'a> {
    /// Where its first token stands, and the token after its last.
    pub first: Lexer<'a>,
    pub end: Lexer<'a>,
    pub arithmetic: Arithmetic<'a>,
}

pub(super) fn batches(text: &str) -> impl Iterator<Item = Vec<Line<'_>>> + Send {
    let mut lexer = Lexer::new(text);
    let mut lines = std::iter::from_fn(move || {
        while lexer.token != Token::End {
            lexer.skip_newlines();
            let first = lexer;
            if lexer.eat(LOCAL)
                && lexer.eat(Token::Mark(b'='))
                && let Ok(Some(arithmetic)) = arithmetic::read(&mut lexer)
            {
                return Some(Line { first, end: lexer, arithmetic });
            }
            lexer.skip_line();
        }
        None
    });
    std::iter::from_fn(move || {
        let mut batch = Vec::with_capacity(BATCH);
        batch.extend(lines.by_ref().take(BATCH));
        Some(batch).filter(|batch| !batch.is_empty())
    })
}

/// The lines that have been read ahead, in order.
#[derive(Default)]
pub(super) struct Lines<'a> {
    pub batches: Option<std::sync::mpsc::IntoIter<Vec<Line<'a>>>>,
    batch: std::vec::IntoIter<Line<'a>>,
}

impl<'a> Lines<'a> {
    /// The line whose first token begins at `start`.
    #[inline]
    pub fn take(&mut self, start: usize) -> Option<Line<'a>> {
        loop {
            match self.batch.as_slice().first().map(|line| line.first.start) {
                Some(next) if next > start => return None,
                Some(next) if next == start => return self.batch.next(),
                Some(_) => drop(self.batch.next()),
                None => self.batch = self.batches.as_mut()?.next()?.into_iter(),
            }
        }
    }
}
