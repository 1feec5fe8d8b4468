//! Joins the lines of Fortran into statements, one a line and without comments.

use crate::syntax::Obstacle;
use crate::text::Text;

/// In fixed form, this many columns hold the label and the continuation mark.
pub(super) const MARGIN: usize = 6;
/// The last column of code in fixed form, and that of the card's sequence number after it.
pub(super) const LAST_COLUMN: usize = 72;
const CARD_COLUMNS: usize = 80;

/// A break may fall inside a name or a number, so nothing is put in its place.
pub(super) fn join(text: &mut Text, mut start: usize, is_fixed: bool) {
    let file = text.file.clone();
    let has_numbers = is_fixed && has_sequence_numbers(&file);
    let (mut quote, mut is_continued, mut assigns, mut is_directive) = (None, false, false, false);
    for whole in file[start..].split_inclusive('\n') {
        let (offset, full) = (start, whole.trim_end());
        start += whole.len();
        let mark = if is_fixed { continuation_mark(full) } else { None };
        if is_directive
            || mark.is_none() && full.trim_start().starts_with('#')
            || is_fixed && full.starts_with(['d', 'D'])
        {
            text.obstacles.push(Obstacle::Hidden(offset..offset + full.len()));
            is_directive = full.ends_with('\\');
            continue;
        }
        if mark.is_none() && is_comment(full, is_fixed) {
            // A directive such as `!$omp` or `!GCC$` belongs to the next statement, and `!$` makes code conditional.
            let remark = full.trim_start().get(1..).unwrap_or_default();
            if remark.trim_start_matches(|c: char| c.is_ascii_alphabetic()).starts_with('$') {
                text.obstacles.push(Obstacle::Rigid(offset..offset + full.len()));
            }
            continue;
        }
        let line = if has_numbers { full.get(..LAST_COLUMN).unwrap_or(full).trim_end() } else { full };
        let indent = line.len() - line.trim_start().len();
        let from = match mark {
            Some(mark) => line.len() - line[mark + 1..].trim_start().len(),
            None if is_continued && line[indent..].starts_with('&') => indent + 1,
            None => 0,
        };
        if mark.is_none() && !is_continued {
            (quote, assigns) = (None, false);
            text.code.push('\n');
        } else if is_fixed && !assigns || !is_fixed && from == 0 {
            // Blanks mean nothing in fixed form, but the reader needs them between keywords and names.
            text.code.push(' ');
        }
        let code = line[from..from + comment_start(&line[from..], &mut quote)].trim_end();
        is_continued = code.ends_with('&');
        assigns |= code.contains('=');
        let end = from + code.len() - usize::from(is_continued);
        // A tab at the start stands for the whole margin.
        let columns = end + if line.starts_with('\t') { MARGIN - 1 } else { 0 };
        if line.len() < full.len() {
            text.obstacles.push(Obstacle::Rigid(offset + line.len()..offset + full.len()));
        } else if is_fixed && columns > LAST_COLUMN {
            text.obstacles.push(Obstacle::LongLine(offset + from..offset + end));
        }
        text.copy(offset + from..offset + end);
    }
}

fn is_comment(line: &str, is_fixed: bool) -> bool {
    line.is_empty() || line.trim_start().starts_with('!') || is_fixed && line.starts_with(['c', 'C', '*'])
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

/// Whether all that stands after the last column of code is a card's number.
fn has_sequence_numbers(file: &str) -> bool {
    let mut long = file.lines().map(str::trim_end).filter(|line| line.len() > LAST_COLUMN && !is_comment(line, true));
    long.all(|line| {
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
                && !line[1..].starts_with(|c: char| c.is_alphanumeric() || c == '_')
                && !line[1..].trim_start().starts_with(['=', '(', '%', ':'])
    };
    let has_margin = |line: &str| line.bytes().take(MARGIN - 1).all(|byte| byte == b' ' || byte.is_ascii_digit());
    let is_marked = |line: &str| continuation_mark(line).is_some_and(|at| !line.as_bytes()[at].is_ascii_alphabetic());
    lines().all(|line| is_remark(line) || has_margin(line) && !line.ends_with('&'))
        && lines().any(|line| is_remark(line) || is_marked(line))
}
