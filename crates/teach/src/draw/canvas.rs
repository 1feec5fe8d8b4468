//! What all SVG pictures share: the frame, the ink, and text.
//!
//! Pictures use attributes only. With no style sheet and no ids, one can stand in any page, which may restyle it.

use unicode_width::UnicodeWidthChar;

use super::geometry::{Point, Shape, short};

pub(super) const INK: &str = "#1a1a1a";
pub(super) const FAINT_INK: &str = "#666";
pub(super) const MARGIN: f64 = 14.0;
pub(super) const FONT_SIZE: f64 = 15.0;
pub(super) const SMALL_FONT_SIZE: f64 = 11.0;
pub(super) const LINE_HEIGHT: f64 = 18.0;
/// How much wider bold text is.
pub(super) const BOLD_WIDTH: f64 = 1.12;
/// From the middle of a line down to its baseline, in ems.
const BASELINE: f64 = 0.33;

const FONTS: &str = "'Times New Roman', 'Liberation Serif', 'Noto Serif CJK SC', 'Songti SC', SimSun, serif";

/// Makes text safe in the content and the attributes of XML and HTML.
pub(crate) fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\n' | '\t' => out.push(c),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
    out
}

/// The reader's fonts are unknown, so this allows for a wide one.
pub(super) fn text_width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        ' ' | ',' | '.' | ':' | '\'' | 'i' | 'j' | 'l' | '|' | '/' => 0.35,
        'f' | 't' | 'r' | 'I' | 'J' | '(' | ')' | '[' | ']' | '-' => 0.46,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '&' => 1.05,
        'a'..='z' | '0'..='9' | '_' => 0.65,
        _ if c.is_ascii() => 0.85,
        _ => [0.0, 0.88, 1.02][c.width().unwrap_or(1).min(2)],
    };
    size * text.chars().map(ems).sum::<f64>()
}

/// `middle` is the anchor, halfway up the line. `content` is markup.
pub(super) fn text(middle: Point, size: f64, attributes: &str, content: &str) -> String {
    let font = if size == FONT_SIZE { String::new() } else { format!(r#" font-size="{size}""#) };
    format!(
        r#"<text x="{}" y="{}"{font} {attributes}>{content}</text>"#,
        short(middle.x),
        short(middle.y + BASELINE * size)
    )
}

pub(super) fn outline(shape: Shape, attributes: &str) -> String {
    let (centre, corner, radius) = (shape.centre, shape.min(), short(shape.radius));
    if shape.half.x == shape.radius {
        return format!(r#"<circle cx="{}" cy="{}" r="{radius}" {attributes}/>"#, short(centre.x), short(centre.y));
    }
    let [x, y, width, height] = [corner.x, corner.y, 2.0 * shape.half.x, 2.0 * shape.half.y].map(short);
    format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {attributes}/>"#)
}

/// The white ground keeps a picture legible on a dark page.
pub(super) fn document(size: Point, description: &str, content: &str) -> String {
    let (width, height, description) = (size.x.ceil(), size.y.ceil(), escape(description));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" class="dagopt" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{description}" font-family="{FONTS}" font-size="{FONT_SIZE}" fill="{INK}" stroke-width="1.2">
<rect class="ground" width="{width}" height="{height}" rx="6" fill="#fff"/>
{content}</svg>
"##
    )
}

/// Sets boxes in rows, left to right. Returns the corner of each, and the size of the whole.
/// Within a row, `align` is 0 to line up the tops and 1 the bottoms.
pub(super) fn pack(sizes: &[Point], gap: f64, align: f64) -> (Vec<Point>, Point) {
    const ROW_WIDTH: f64 = 900.0;
    let area: f64 = sizes.iter().map(|size| (size.x + gap) * (size.y + gap)).sum();
    let room = ROW_WIDTH.max(1.4 * area.sqrt());
    let (mut corners, mut whole, mut rest) = (Vec::new(), Point::default(), sizes);
    while !rest.is_empty() {
        let ends = rest.iter().scan(-gap, |end, size| {
            *end += gap + size.x;
            Some(*end)
        });
        let (row, later) = rest.split_at(ends.take_while(|&end| end <= room).count().max(1));
        let (top, mut x) = (if corners.is_empty() { 0.0 } else { whole.y + gap }, 0.0);
        let height = row.iter().map(|size| size.y).fold(0.0, f64::max);
        for size in row {
            corners.push(Point { x, y: top + align * (height - size.y) });
            x += size.x + gap;
        }
        (whole, rest) = (Point { x: whole.x.max(x - gap), y: top + height }, later);
    }
    (corners, whole)
}
