//! Translates errors, warnings and notes. They are made in English, and looked up in `zh.tsv` as they are shown.
//!
//! Each line there has a message and its translation. In the message, `{}` stands for any text. In the translation,
//! `{1}` is the first such text as it is, and `«1»` is that text translated in turn.

use crate::Language;

const CHINESE: &str = include_str!("zh.tsv");

/// The texts that stand in the holes of a template, if the message fits it.
fn holes<'a>(template: &str, message: &'a str) -> Option<Vec<&'a str>> {
    let Some((first, rest)) = template.split_once("{}") else { return (template == message).then(Vec::new) };
    let (middle, last) = rest.rsplit_once("{}").map_or((None, rest), |(middle, last)| (Some(middle), last));
    let (mut rest, mut holes) = (message.strip_prefix(first)?.strip_suffix(last)?, Vec::new());
    for piece in middle.into_iter().flat_map(|middle| middle.split("{}")) {
        let (hole, after) = rest.split_once(piece)?;
        holes.push(hole);
        rest = after;
    }
    holes.push(rest);
    Some(holes)
}

/// Holes nest at most this deep.
const DEEPEST: usize = 6;

fn chinese(message: &str, depth: usize) -> String {
    let entries = CHINESE.lines().filter_map(|line| line.split_once('\t')).filter(|_| depth < DEEPEST);
    let fitting =
        entries.filter_map(|(template, translation)| Some((template, translation, holes(template, message)?)));
    // Of two that fit, the one that fits from the first word is the outer one, and else the longer says more.
    let best = fitting.max_by_key(|(template, ..)| (!template.starts_with("{}"), template.len()));
    let Some((_, mut rest, holes)) = best else { return message.to_owned() };
    let mut out = String::new();
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let number = rest.chars().next().and_then(|digit| digit.to_digit(10)).filter(|_| c == '{' || c == '«');
        match number.and_then(|number| holes.get(number as usize - 1)) {
            Some(hole) => {
                out += &if c == '{' { hole.to_string() } else { chinese(hole, depth + 1) };
                rest = &rest[if c == '{' { "1}".len() } else { "1»".len() }..];
            }
            None => out.push(c),
        }
    }
    out
}

impl Language {
    /// An error, a warning or a note of dagopt's in this language. Any other line stays as it is, and so does a line
    /// of source that a rendered error quotes.
    ///
    /// ```
    /// let error = dagopt::parse("x = (a + b", &Default::default()).unwrap_err();
    /// assert!(dagopt::Language::Chinese.translate(&error.to_string()).starts_with("错误：这个括号没有闭合"));
    /// ```
    pub fn translate(self, text: &str) -> String {
        let line = |line: &str| {
            let message = line.trim_start_matches([' ', '=']);
            let is_quoted = message.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').starts_with('|')
                || message.starts_with("-->");
            if self == Language::Chinese && !is_quoted {
                [&line[..line.len() - message.len()], &chinese(message, 0)].concat()
            } else {
                line.to_owned()
            }
        };
        text.split('\n').map(line).collect::<Vec<_>>().join("\n")
    }
}
