//! The drawing of one node, around the origin: its outline, its labels, and the slots that its edges leave from.

use dagopt_core::{PictureStyle, shorten};

use super::Look;
use super::canvas::{self, BOLD_WIDTH, FAINT_INK, FONT_SIZE, INK, LINE_HEIGHT, SMALL_FONT_SIZE, escape, text_width};
use super::geometry::{Point, Shape, at};
use crate::say;
use crate::view::{Graph, Kind, Node};

const RADIUS: f64 = 17.0;
const LABEL_GAP: f64 = 4.0;
/// Attached names wrap at about this width.
const NAMES_WIDTH: f64 = 110.0;
/// The widest label that fits in a circle, or under one between its two edges.
const NARROW_LABEL: f64 = 27.0;
const SLOT_SPACING: f64 = 18.0;

/// Where one operand's edge begins.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// Anywhere on the circle between two angles, counted from straight down.
    Arc(f64, f64),
    /// At a point, heading in about this direction.
    Fixed(Point, f64),
}

impl Slot {
    /// The point nearest to a direction, and the direction in which an edge leaves it.
    pub fn start(self, degrees: f64) -> (Point, f64) {
        match self {
            Slot::Arc(least, most) => (Point::towards(degrees.clamp(least, most)) * RADIUS, degrees.clamp(least, most)),
            Slot::Fixed(point, heading) => (point, heading),
        }
    }
}

/// From -0.5 for the first of several operands to 0.5 for the last.
pub(super) fn side(operand: usize, count: usize) -> f64 {
    if count < 2 { 0.0 } else { operand as f64 / (count - 1) as f64 - 0.5 }
}

/// Markup, and the room that it takes.
struct Run {
    markup: String,
    width: f64,
}

impl Run {
    fn plain(text: &str, size: f64) -> Run {
        Run { markup: escape(text), width: text_width(text, size) }
    }

    fn with_subscript(self, subscript: impl ToString) -> Run {
        let digits = subscript.to_string();
        Run {
            markup: format!(r#"{}<tspan dy="3.5" font-size="{SMALL_FONT_SIZE}">{digits}</tspan>"#, self.markup),
            width: self.width + text_width(&digits, SMALL_FONT_SIZE),
        }
    }

    fn of_label(node: &Node) -> Run {
        let label = match node.label.as_str() {
            "*" => "∗".to_owned(),
            "<=" => "≤".to_owned(),
            ">=" => "≥".to_owned(),
            label if label.starts_with('-') => shorten(&label.replacen('-', "−", 1)),
            label => shorten(label),
        };
        let run = Run::plain(&label, FONT_SIZE);
        if let Kind::Input(Some(subscript)) = node.kind { run.with_subscript(subscript) } else { run }
    }
}

struct Label {
    room: Shape,
    size: f64,
    attributes: String,
    markup: String,
    /// From -1 for text that starts at the left of its room to 1 for text that ends at the right.
    anchor: f64,
}

impl Label {
    fn new(run: Run, class: &str, point: Point, anchor: f64, size: f64) -> Label {
        let half = at(run.width / 2.0, size * 0.56);
        let room = Shape { centre: point - at(anchor * half.x, 0.0), half, radius: 0.0 };
        let side = ["", r#" text-anchor="middle""#, r#" text-anchor="end""#][(anchor + 1.0) as usize];
        Label { room, size, attributes: format!(r#"class="{class}"{side}"#), markup: run.markup, anchor }
    }

    fn draw(&self, origin: Point) -> String {
        let point = origin + self.room.centre + at(self.anchor * self.room.half.x, 0.0);
        canvas::text(point, self.size, &self.attributes, &self.markup)
    }
}

pub(super) struct Glyph {
    pub body: Shape,
    inside: Label,
    outside: Vec<Label>,
    pub slots: Vec<Slot>,
}

impl Glyph {
    pub fn new(graph: &Graph, index: usize, look: Look) -> Glyph {
        let (node, number) = (&graph.nodes[index], graph.first + index);
        let (label, count) = (Run::of_label(node), node.operands.len());
        let is_narrow = label.width <= NARROW_LABEL;
        let spread = SLOT_SPACING * count.saturating_sub(1) as f64;
        let fixed =
            |y: f64| (0..count).map(|n| Slot::Fixed(at(side(n, count) * spread, y), 70.0 * side(n, count))).collect();
        let mut body = Shape { centre: Point::default(), half: at(RADIUS, RADIUS), radius: RADIUS };
        let (inside, beside, slots);
        if look.style == PictureStyle::Chinese {
            let italic = Run { markup: r#"<tspan font-style="italic">n</tspan>"#.into(), width: 0.0 };
            inside = Label::new(italic.with_subscript(number), "number", at(0.0, -1.5), 0.0, FONT_SIZE);
            let run = Run { width: label.width.max(spread), ..label };
            beside = Label::new(run, "label", at(0.0, RADIUS + 10.5), 0.0, FONT_SIZE);
            slots = match count {
                2 if is_narrow => vec![Slot::Arc(-62.0, -52.0), Slot::Arc(52.0, 62.0)],
                _ => fixed(beside.room.max().y + 3.0),
            };
        } else {
            if node.kind != Kind::Operation {
                body = Shape { half: at((label.width / 2.0 + 5.0).max(13.0), 13.0), radius: 3.0, ..body };
            } else if !is_narrow || count > 3 {
                body.half.x = (label.width / 2.0 + 8.0).max(spread / 2.0 + 12.0).max(RADIUS + 1.0);
            }
            let corner = at(-body.half.x - LABEL_GAP + 1.0, 0.0);
            let mut small =
                Label::new(Run::plain(&format!("n{number}"), SMALL_FONT_SIZE), "number", corner, 1.0, SMALL_FONT_SIZE);
            small.attributes += &format!(r#" fill="{FAINT_INK}""#);
            (inside, beside) = (Label::new(label, "label", Point::default(), 0.0, FONT_SIZE), small);
            slots = match count {
                _ if body.half.x > RADIUS => fixed(RADIUS),
                1 => vec![Slot::Arc(-50.0, 50.0)],
                2 => vec![Slot::Arc(-58.0, -30.0), Slot::Arc(30.0, 58.0)],
                3 => vec![Slot::Arc(-58.0, -42.0), Slot::Arc(-10.0, 10.0), Slot::Arc(42.0, 58.0)],
                _ => Vec::new(),
            };
        }
        // The names grow upwards, away from the edges to the operands.
        let names = name_lines(node, look).into_iter().rev().enumerate().map(|(row, line)| {
            Label::new(line, "names", at(body.half.x + LABEL_GAP, -LINE_HEIGHT * row as f64), -1.0, FONT_SIZE)
        });
        let mut outside: Vec<Label> = names.chain([beside]).collect();
        outside.reverse();
        Glyph { body, inside, outside, slots }
    }

    /// The room of each label outside the body.
    pub fn labels(&self) -> impl Iterator<Item = Shape> {
        self.outside.iter().map(|label| label.room)
    }

    pub fn extent(&self) -> Shape {
        let slots = self.slots.iter().map(|slot| slot.start(0.0).0).map(|point| Shape::between(point, point));
        self.labels().chain(slots).fold(self.body, Shape::union)
    }

    pub fn draw(&self, origin: Point, is_dead: bool) -> String {
        let stroke = if is_dead { format!(r#"{FAINT_INK}" stroke-dasharray="4 3"#) } else { INK.into() };
        let body =
            canvas::outline(self.body.moved(origin), &format!(r##"class="body" fill="#fff" stroke="{stroke}""##));
        [&self.inside].into_iter().chain(&self.outside).fold(body, |markup, label| markup + &label.draw(origin))
    }
}

/// The attached names, and the note on a killed load. In a picture of steps a name stays where it once was.
fn name_lines(node: &Node, look: Look) -> Vec<Run> {
    let names = node.names.iter().filter(|name| look.has_steps || name.removed.is_none());
    let mut words: Vec<Run> = Vec::new();
    for name in names {
        let (comma, mut attributes) = (if words.is_empty() { "" } else { "," }, String::new());
        let Run { markup, width } = Run::plain(&shorten(&name.text), FONT_SIZE);
        if name.is_live {
            attributes += r#" font-weight="bold""#;
        }
        if let Some(step) = name.removed {
            attributes += &format!(r#" data-removed="{step}""#);
        }
        let step = look.step_attribute(name.attached);
        if let Some(last) = words.last_mut() {
            last.markup += &format!("<tspan{step}>{comma} </tspan>");
            last.width += text_width(", ", FONT_SIZE);
        }
        let markup = format!(r#"<tspan class="name"{step}{attributes}>{markup}</tspan>"#);
        words.push(Run { markup, width: if name.is_live { width * BOLD_WIDTH } else { width } });
    }
    if let Some(step) = node.killed {
        let Run { markup, width } = Run::plain(&say::killed_mark().text(look.language), SMALL_FONT_SIZE);
        let step = look.step_attribute(step);
        words.push(Run { markup: format!(r#"<tspan font-size="{SMALL_FONT_SIZE}"{step}>{markup}</tspan>"#), width });
    }
    // Many names make a square rather than a tower.
    let room = NAMES_WIDTH.max((2.0 * LINE_HEIGHT * words.iter().map(|word| word.width).sum::<f64>()).sqrt());
    let mut lines: Vec<Run> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line.width + word.width <= room) {
            Some(line) => {
                line.markup += &word.markup;
                line.width += word.width;
            }
            None => lines.push(word),
        }
    }
    lines
}
