//! Breaks long lines.

/// The width at which lines are broken.
const WIDTH: usize = 100;

/// Breaks text at spaces into lines of at most `width` bytes, or of one word.
pub(super) fn fill(text: &str, width: usize) -> Vec<&str> {
    let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
    for (next, _) in text.match_indices(' ').chain([(text.len(), "")]) {
        if next - start > width && end > start {
            lines.push(&text[start..end]);
            start = end + 1;
        }
        end = next;
    }
    lines.push(&text[start..]);
    lines
}

/// Appends a line, broken where it is long. Each piece but the last ends with `continuation`.
pub(super) fn push_line(out: &mut String, indent: usize, text: &str, continuation: &str) {
    let separator = format!("{continuation}\n{:1$}", "", indent + 4);
    out.push_str(&format!("{:indent$}{}\n", "", fill(text, WIDTH - indent).join(&separator)));
}

/// `open`, the items and `close` on one line if they fit, and else one item a line.
pub(super) fn listed(open: &str, items: &[String], close: &str, last_comma: &str) -> String {
    let line = format!("{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH || items.is_empty() {
        return line;
    }
    format!("{open}\n    {}{last_comma}\n{close}", items.join(",\n    "))
}
