//! The SVG picture of interference graphs: the variables on a circle, each ringed in the colour of its register.

use dagopt_core::limits::{PICTURE_EDGES, PICTURE_NODES};
use dagopt_core::{Error, Language};

use super::canvas::{self, FAINT_INK, FONT_SIZE, INK, LINE_HEIGHT, MARGIN, SMALL_FONT_SIZE, escape, pack, text_width};
use super::check_size;
use super::geometry::{Point, Shape, at};
use crate::analysis::interference::Interference;
use crate::say;

/// Okabe and Ito's colours, which the colour-blind can tell apart. They repeat, so a node also names its register.
const COLOURS: [&str; 7] = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#c8b900"];
const HALF_HEIGHT: f64 = 20.0;
const PADDING: f64 = 9.0;
const GAP: f64 = 22.0;
/// How far an edge between distant nodes is bent towards the centre, so that it passes no other node.
const BEND: f64 = 0.6;

struct Ring<'a> {
    graph: &'a Interference,
    /// Around the centre.
    nodes: Vec<Shape>,
    half: Point,
}

impl Ring<'_> {
    fn new(graph: &Interference, language: Language) -> Ring<'_> {
        let count = graph.names.len();
        let half_width = |node: usize| {
            let label = text_width(&graph.place(node, language), SMALL_FONT_SIZE);
            (text_width(&graph.names[node], FONT_SIZE).max(label) / 2.0 + PADDING).max(HALF_HEIGHT)
        };
        let widest = (0..count).map(half_width).fold(HALF_HEIGHT, f64::max);
        let radius = if count < 2 { 0.0 } else { (widest + GAP) / libm::sin(std::f64::consts::PI / count as f64) };
        let node = |node: usize| {
            let centre = Point::towards(180.0 - 360.0 * node as f64 / count as f64) * radius;
            Shape { centre, half: at(half_width(node), HALF_HEIGHT), radius: HALF_HEIGHT }
        };
        let title = if graph.function.is_empty() { 0.0 } else { LINE_HEIGHT };
        let half =
            at((radius + widest).max(text_width(&graph.function, FONT_SIZE) / 2.0), radius + HALF_HEIGHT + title);
        Ring { graph, nodes: (0..count).map(node).collect(), half }
    }

    fn draw(&self, centre: Point, language: Language) -> String {
        let (centred, mut out) = (r#"text-anchor="middle""#, String::new());
        if !self.graph.function.is_empty() {
            out += &canvas::text(
                centre - at(0.0, self.half.y - PADDING / 2.0),
                FONT_SIZE,
                centred,
                &escape(&self.graph.function),
            );
        }
        for [a, b] in self.graph.edges() {
            let are_adjacent = b - a == 1 || b - a == self.nodes.len() - 1;
            let [from, to] = [a, b].map(|node| self.nodes[node].centre);
            let middle = centre + (from + to) * 0.5 * if are_adjacent { 1.0 } else { 1.0 - BEND };
            out += &format!(
                "<path class=\"edge\" d=\"M{}Q{middle} {}\" fill=\"none\" stroke=\"{INK}\"/>\n",
                centre + from,
                centre + to
            );
        }
        for (node, shape) in self.nodes.iter().map(|shape| shape.moved(centre)).enumerate() {
            out += r#"<g class="variable">"#;
            out += &canvas::outline(shape, &format!(r##"class="body" fill="#fff" stroke="{INK}""##));
            if let Some(register) = self.graph.assignment[node] {
                out += &canvas::outline(
                    shape,
                    &format!(r#"fill="none" stroke="{}" stroke-width="4""#, COLOURS[register % COLOURS.len()]),
                );
            }
            out += &canvas::text(shape.centre - at(0.0, 6.0), FONT_SIZE, centred, &escape(&self.graph.names[node]));
            let attributes = format!(r#"{centred} fill="{FAINT_INK}""#);
            out += &canvas::text(
                shape.centre + at(0.0, 9.0),
                SMALL_FONT_SIZE,
                &attributes,
                &self.graph.place(node, language),
            );
            out += "</g>\n";
        }
        out
    }
}

pub(crate) fn picture(graphs: &[Interference], language: Language) -> Result<String, Error> {
    let count = graphs.iter().map(|graph| graph.names.len()).sum();
    check_size(count, PICTURE_NODES, say::nodes())?;
    check_size(graphs.iter().flat_map(Interference::edges).count(), PICTURE_EDGES, say::edges())?;
    let rings: Vec<Ring> = graphs.iter().map(|graph| Ring::new(graph, language)).collect();
    let (corners, size) = pack(&rings.iter().map(|ring| ring.half * 2.0).collect::<Vec<_>>(), GAP, 0.0);
    let margin = at(MARGIN, MARGIN);
    let drawn: String =
        rings.iter().zip(corners).map(|(ring, corner)| ring.draw(margin + corner + ring.half, language)).collect();
    Ok(canvas::document(size + margin * 2.0, &say::interference_title(count).text(language), &drawn))
}
