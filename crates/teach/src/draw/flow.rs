//! The SVG picture of flow graphs: the blocks in a column, forward jumps to its right and loops to its left.

use dagopt_core::limits::PICTURE_NODES;
use dagopt_core::{Error, Language};
use unicode_width::UnicodeWidthStr;

use super::canvas::{
    self, BOLD_WIDTH, FAINT_INK, FONT_SIZE, INK, LINE_HEIGHT, MARGIN, SMALL_FONT_SIZE, escape, pack, text_width,
};
use super::geometry::{Point, Shape, at};
use crate::say;
use crate::view::Flow;

const CODE_SIZE: f64 = 13.0;
const COLUMN_WIDTH: f64 = 0.61 * CODE_SIZE;
const LONGEST_LINE: usize = 64;
/// A longer block shows its beginning and its end.
const MOST_LINES: usize = 40;
const PADDING: f64 = 8.0;
const BLOCK_GAP: f64 = 34.0;
/// From the column to the first lane, and from lane to lane.
const LANES: (f64, f64) = (38.0, 13.0);
const BEND: f64 = 7.0;
/// Half of the narrowest block, which has room for its name and its dominator.
const LEAST_HALF_WIDTH: f64 = 58.0;
const BACK_EDGE_WIDTH: f64 = 2.4;
/// The most loops that are listed under a graph.
const MOST_LOOPS: usize = 12;
const CODE_FONT: &str = r#"font-family="'DejaVu Sans Mono', Menlo, Consolas, 'Noto Sans Mono CJK SC', monospace""#;

struct Arrow {
    from: usize,
    to: usize,
    when: Option<bool>,
    /// Counted outwards; negative on the left, and zero for an arrow straight down.
    lane: i32,
}

/// One function. Box 0 is ENTRY and the last is EXIT.
struct Column<'a> {
    flow: &'a Flow,
    lines: Vec<Vec<String>>,
    /// Under the lines of each block: its sets.
    live: Vec<Vec<String>>,
    boxes: Vec<Shape>,
    arrows: Vec<Arrow>,
    /// The lines under the graph.
    legend: Vec<String>,
    extent: Shape,
}

fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES / 2..=lines.len() - MOST_LINES / 2, ["…".to_owned()]);
    }
    wrapped(&lines)
}

/// Breaks each long line at its spaces, and indents what follows.
fn wrapped(lines: &[String]) -> Vec<String> {
    let mut wrapped = Vec::new();
    for line in lines {
        let (mut rest, mut indent) = (line.as_str(), "");
        while let Some((most, _)) = rest.char_indices().nth(LONGEST_LINE) {
            let end = rest[..most].rfind(' ').filter(|&space| space > 0).unwrap_or(most);
            wrapped.push([indent, &rest[..end]].concat());
            (rest, indent) = (rest[end..].trim_start(), "\u{a0}\u{a0}");
        }
        wrapped.push([indent, rest].concat());
    }
    wrapped
}

/// Short jumps get the inner lanes.
fn arrows(flow: &Flow) -> Vec<Arrow> {
    let mut arrows = vec![Arrow { from: 0, to: 1, when: None, lane: 0 }];
    for (index, block) in flow.blocks.iter().enumerate() {
        let to = |to: Option<usize>| to.unwrap_or(flow.blocks.len()) + 1;
        arrows.extend(block.edges.iter().rev().map(|edge| Arrow {
            from: index + 1,
            to: to(edge.to),
            when: edge.when,
            lane: 0,
        }));
    }
    arrows.sort_by_key(|arrow| arrow.from.abs_diff(arrow.to));
    for index in 0..arrows.len() {
        let (placed, [arrow, ..]) = arrows.split_at_mut(index) else { break };
        let (top, bottom) = (arrow.from.min(arrow.to), arrow.from.max(arrow.to));
        if arrow.to != arrow.from + 1 || placed.iter().any(|other| (other.from, other.to) == (arrow.from, arrow.to)) {
            let side = if arrow.to > arrow.from { 1 } else { -1 };
            // Jumps to one block share a lane, since they cannot be mistaken for one another.
            let meets = |other: &&Arrow| other.from.min(other.to) <= bottom && top <= other.from.max(other.to);
            let taken = placed.iter().filter(meets).map(|other| side * other.lane + i32::from(other.to != arrow.to));
            arrow.lane = side * taken.max().unwrap_or(1).max(1);
        }
    }
    arrows
}

impl Column<'_> {
    fn new(flow: &Flow, language: Language) -> Column<'_> {
        let lines: Vec<Vec<String>> = flow.blocks.iter().map(|block| abridged(block.lines().collect())).collect();
        let longest = lines.iter().flatten().map(|line| line.width()).max().unwrap_or(0);
        let live: Vec<Vec<String>> = flow.blocks.iter().map(|block| wrapped(&block.sets)).collect();
        let widest = live
            .iter()
            .flatten()
            .map(|line| text_width(line, SMALL_FONT_SIZE))
            .fold(COLUMN_WIDTH * longest as f64, f64::max);
        let half = (widest / 2.0 + PADDING).max(LEAST_HALF_WIDTH);
        let heights = lines
            .iter()
            .zip(&live)
            .map(|(lines, live)| LINE_HEIGHT * (lines.len() + live.len() + 1) as f64 + 1.5 * PADDING);
        let mut y = if flow.function.is_empty() { 0.0 } else { LINE_HEIGHT + PADDING };
        let mut boxes = Vec::new();
        for height in [None].into_iter().chain(heights.map(Some)).chain([None]) {
            let (half, radius) = height.map_or((at(38.0, 13.0), 13.0), |height| (at(half, height / 2.0), 2.0));
            boxes.push(Shape { centre: at(0.0, y + half.y), half, radius });
            y += 2.0 * half.y + BLOCK_GAP;
        }
        let arrows = arrows(flow);
        let describe = |[edge, blocks]: [String; 2]| {
            let edge = edge.replace("->", "→");
            say::back_edge(edge, blocks).text(language)
        };
        let loops = flow.loops.iter().take(MOST_LOOPS).map(|natural| describe(flow.describe(natural)));
        let legend = abridged(
            loops
                .chain((flow.loops.len() > MOST_LOOPS).then(|| "…".into()))
                .chain(flow.irreducibility(language))
                .collect(),
        );
        let legend_half = legend.iter().map(|line| text_width(line, SMALL_FONT_SIZE) / 2.0).fold(0.0, f64::max);
        y += if legend.is_empty() { 0.0 } else { PADDING + LINE_HEIGHT * legend.len() as f64 };
        let reach = |side: i32| {
            let lanes = arrows.iter().map(|arrow| side * arrow.lane).max().unwrap_or(0);
            let title = BOLD_WIDTH * text_width(&flow.function, FONT_SIZE) / 2.0;
            title.max(legend_half).max(half + if lanes > 0 { LANES.0 + LANES.1 * f64::from(lanes - 1) } else { 0.0 })
        };
        let extent = Shape::between(at(-reach(-1), 0.0), at(reach(1), y - BLOCK_GAP));
        Column { flow, lines, live, boxes, arrows, legend, extent }
    }

    fn draw(&self, origin: Point, language: Language) -> String {
        let centred = r#"text-anchor="middle""#;
        let mut out = String::new();
        if !self.flow.function.is_empty() {
            out += &canvas::text(
                origin + at(0.0, 8.0),
                FONT_SIZE,
                &format!(r#"{centred} font-weight="bold""#),
                &escape(&self.flow.function),
            );
        }
        for (index, shape) in self.boxes.iter().map(|shape| shape.moved(origin)).enumerate() {
            out += r#"<g class="block">"#;
            out += &canvas::outline(shape, &format!(r##"class="body" fill="#fff" stroke="{INK}""##));
            if let Some(block) = index.checked_sub(1).filter(|&block| block < self.lines.len()) {
                let row = |row: usize| shape.min() + at(PADDING, 0.75 * PADDING + LINE_HEIGHT * (row as f64 + 0.5));
                out += &canvas::text(row(0), FONT_SIZE, r#"font-weight="bold""#, &self.flow.blocks[block].name);
                if let Some(dominator) = self.flow.dominators[block].map(|dominator| &self.flow.blocks[dominator].name)
                {
                    let (place, note) = (at(shape.max().x - PADDING, row(0).y), say::idom(dominator).text(language));
                    out += &canvas::text(
                        place,
                        SMALL_FONT_SIZE,
                        &format!(r#"class="legend" text-anchor="end" fill="{FAINT_INK}""#),
                        &note,
                    );
                }
                for (number, line) in self.lines[block].iter().enumerate() {
                    out += &canvas::text(row(number + 1), CODE_SIZE, CODE_FONT, &escape(line));
                }
                for (number, line) in (self.lines[block].len() + 1..).zip(&self.live[block]) {
                    out += &canvas::text(
                        row(number),
                        SMALL_FONT_SIZE,
                        &format!(r#"class="live" fill="{FAINT_INK}""#),
                        &escape(line),
                    );
                }
            } else {
                out += &canvas::text(shape.centre, CODE_SIZE, centred, if index == 0 { "ENTRY" } else { "EXIT" });
            }
            out += "</g>\n";
        }
        for (row, line) in self.legend.iter().rev().enumerate() {
            let place = origin + at(0.0, self.extent.max().y - LINE_HEIGHT * (row as f64 + 0.5));
            out +=
                &canvas::text(place, SMALL_FONT_SIZE, &format!(r#"class="legend" {centred} fill="{FAINT_INK}""#), line);
        }
        self.arrows.iter().fold(out, |out, arrow| out + &self.draw_arrow(arrow, origin, language))
    }

    fn draw_arrow(&self, arrow: &Arrow, origin: Point, language: Language) -> String {
        let (from, to) = (self.boxes[arrow.from].moved(origin), self.boxes[arrow.to].moved(origin));
        let (data, tip, heading, note, anchor);
        if arrow.lane == 0 {
            let start = at(origin.x, from.max().y);
            (tip, heading, note, anchor) = (at(origin.x, to.min().y), at(0.0, 1.0), start + at(6.0, 12.0), "start");
            data = format!("M{start}L{tip}");
        } else {
            let side = f64::from(arrow.lane.signum());
            // A second jump to the same side leaves a little higher up.
            let is_earlier =
                |other: &&Arrow| other.from == arrow.from && other.lane * arrow.lane > 0 && other.to < arrow.to;
            let rise = (15.0 * self.arrows.iter().filter(is_earlier).count() as f64).min(2.0 * from.half.y - 30.0);
            let start = at(origin.x + side * from.half.x, from.max().y - 9.0 - rise.max(0.0));
            tip = at(origin.x + side * to.half.x, to.min().y + 13.0);
            let x = origin.x + side * (self.boxes[1].half.x + LANES.0 + LANES.1 * f64::from(arrow.lane.abs() - 1));
            let (inwards, along) = (at(-side * BEND, 0.0), at(0.0, side * BEND));
            let (first, second) = (at(x, start.y), at(x, tip.y));
            data = format!(
                "M{start}L{}Q{first} {}L{}Q{second} {}L{tip}",
                first + inwards,
                first + along,
                second - along,
                second + inwards
            );
            (heading, note, anchor) =
                (at(-side, 0.0), start + at(side * 4.0, -7.0), if side > 0.0 { "start" } else { "end" });
        }
        let is_back_edge = arrow.from > 0 && self.flow.is_back_edge(arrow.from - 1, Some(arrow.to - 1));
        let width = if is_back_edge { format!(r#" stroke-width="{BACK_EDGE_WIDTH}""#) } else { String::new() };
        let (base, across) = (tip - heading * 9.0, at(heading.y, heading.x) * 3.5);
        let word = arrow
            .when
            .map(|when| if when { say::edge_true().text(language) } else { say::edge_false().text(language) });
        let attributes = format!(r#"class="legend" text-anchor="{anchor}" fill="{FAINT_INK}""#);
        format!(
            r#"<path class="edge" d="{data}" fill="none" stroke="{INK}"{width}/><path class="slot" d="M{tip}L{}L{}Z"/>{}{}"#,
            base + across,
            base - across,
            word.map_or(String::new(), |word| canvas::text(note, SMALL_FONT_SIZE, &attributes, &word)),
            '\n'
        )
    }
}

pub(crate) fn picture(flows: &[Flow], language: Language) -> Result<String, Error> {
    let count = flows.iter().map(|flow| flow.blocks.len()).sum();
    super::check_size(count, PICTURE_NODES, say::blocks())?;
    let columns: Vec<Column> = flows.iter().map(|flow| Column::new(flow, language)).collect();
    let sizes: Vec<Point> = columns.iter().map(|column| column.extent.half * 2.0).collect();
    let ((corners, size), margin) = (pack(&sizes, BLOCK_GAP, 0.0), at(MARGIN, MARGIN));
    let drawn = columns
        .iter()
        .zip(corners)
        .map(|(column, corner)| column.draw(margin + corner - column.extent.min(), language));
    let description = say::flow_graph_title(count).text(language);
    Ok(canvas::document(size + margin * 2.0, &description, &drawn.collect::<String>()))
}
