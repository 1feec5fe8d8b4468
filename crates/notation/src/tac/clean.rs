//! Replaces typographic and full-width characters with the ASCII that they stand for.
//!
//! The table is explicit because Unicode normalisation misses several of these, and turns `x²` into `x2`.

use std::borrow::Cow;

use dagopt_core::Span;

pub(super) struct Clean<'a> {
    pub text: Cow<'a, str>,
    /// Pairs of offsets, in the clean text and in the source, from which the two run in step.
    anchors: Vec<(u32, u32)>,
}

fn symbol(c: char) -> Option<&'static str> {
    Some(match c {
        '∶' | '︰' | '﹕' | '꞉' => ":",
        '≔' => ":=",
        '⇒' | '⟹' => "=>",
        '→' | '⟶' => "->",
        '←' | '⟵' | '⇐' | '﹦' | '═' => "=",
        '×' | '∗' | '·' | '⋅' | '∙' | '•' | '・' | '✕' | '⨯' | '﹡' | '⁎' => "*",
        '÷' | '∕' | '⁄' => "/",
        '−' | '–' | '—' | '‐' | '‑' | '‒' | '―' | '﹣' | '─' => "-",
        '﹢' => "+",
        '≤' | '⩽' | '≦' => "<=",
        '≥' | '⩾' | '≧' => ">=",
        '≠' => "!=",
        '↑' | 'ˆ' => "^",
        '⊕' => " xor ",
        '【' | '〔' => "[",
        '】' | '〕' => "]",
        '、' | '﹐' => ",",
        '。' | '\u{37e}' | '﹔' => ";",
        '‘' | '’' | '′' => "'",
        '“' | '”' => "\"",
        '\u{a0}' | '\u{1680}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => " ",
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "",
        '\u{85}' | '\u{2028}' | '\u{2029}' => "\n",
        _ => return None,
    })
}

fn superscript(c: char) -> Option<char> {
    let raised = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉⁱʲᵏᵐⁿᵖˣʸᶻ".chars();
    raised.zip("0123456789+-()abcdeijkmnpxyz".chars()).find(|&(raised, _)| raised == c).map(|(_, plain)| plain)
}

/// The number that a character such as `①`, `⑴` or `⒈` stands for.
fn enclosed(c: char) -> Option<u32> {
    let from = |first: char, value: u32| Some(c as u32 - first as u32 + value);
    match c {
        '①'..='⑳' => from('①', 1),
        '⑴'..='⒇' => from('⑴', 1),
        '⒈'..='⒛' => from('⒈', 1),
        '㉑'..='㉟' => from('㉑', 21),
        '㊱'..='㊿' => from('㊱', 36),
        '❶'..='❿' => from('❶', 1),
        '➀'..='➉' => from('➀', 1),
        '⓪' => Some(0),
        _ => None,
    }
}

fn shifted(c: char, first: char, to: char) -> char {
    char::from_u32(c as u32 - first as u32 + to as u32).unwrap_or(c)
}

/// How long the line break and indentation after a backslash are, if it ends its line outside a comment.
fn continuation(before: &str, after: &str) -> Option<usize> {
    let rest = after.trim_start_matches([' ', '\t']);
    if !rest.starts_with(['\r', '\n']) {
        return None;
    }
    let line = before.rsplit(['\r', '\n']).next().unwrap_or(before);
    (!line.contains('#') && !line.contains("//")).then(|| after.len() - rest.trim_start().len())
}

impl Clean<'_> {
    pub fn new(source: &str) -> Clean<'_> {
        if source.is_ascii() && memchr::memchr(b'\\', source.as_bytes()).is_none() {
            return Clean { text: source.into(), anchors: Vec::new() };
        }
        let (mut text, mut anchors) = (String::with_capacity(source.len()), Vec::new());
        let (mut at, mut raised) = (0, false);
        while let Some(c) = source[at..].chars().next() {
            let (start, length) = (at, text.len());
            at += c.len_utf8();
            let digit = if c.is_ascii() { None } else { superscript(c) };
            match c {
                '\\' => match continuation(&source[..start], &source[at..]) {
                    Some(length) => at += length,
                    None => text.push(c),
                },
                '\0'..='\x7f' => text.push(c),
                '！'..='～' => text.push(shifted(c, '！', '!')),
                '₀'..='₉' => text.push(shifted(c, '₀', '0')),
                '𝐴'..='𝑍' => text.push(shifted(c, '𝐴', 'A')),
                '𝑎'..='𝑧' => text.push(shifted(c, '𝑎', 'a')),
                'ℎ' => text.push('h'),
                _ => match (digit, symbol(c), enclosed(c)) {
                    (Some(digit), ..) => {
                        let is_last = source[at..].chars().next().and_then(superscript).is_none();
                        text.extend(
                            if raised { "" } else { "**(" }.chars().chain([digit]).chain(is_last.then_some(')')),
                        );
                    }
                    (_, Some(replacement), _) => text.push_str(replacement),
                    (.., Some(number)) => text.push_str(&format!(" ({number}) ")),
                    _ => text.push(c),
                },
            }
            raised = digit.is_some();
            if text.len() - length != at - start {
                anchors.push((text.len() as u32, at as u32));
            }
        }
        Clean { text: text.into(), anchors }
    }

    pub fn is_unchanged(&self) -> bool {
        self.anchors.is_empty()
    }

    /// Where a span of the clean text stands in `source`.
    pub fn original(&self, source: &str, span: Span) -> Span {
        let map = |offset: u32| {
            let passed = self.anchors.partition_point(|&(clean, _)| clean <= offset);
            let (clean, original) = passed.checked_sub(1).map_or((0, 0), |last| self.anchors[last]);
            let at = ((original + offset - clean) as usize).min(source.len());
            (0..=at).rfind(|&at| source.is_char_boundary(at)).unwrap_or(0)
        };
        Span::new(map(span.start), map(span.end).max(map(span.start)))
    }
}
