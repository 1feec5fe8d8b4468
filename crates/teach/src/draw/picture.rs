//! The SVG picture of some DAGs.

use dagopt_core::limits::{PICTURE_EDGES, PICTURE_NODES};
use dagopt_core::{Error, Language, Level, PictureStyle, ViewOptions};

use super::canvas::{
    self, BOLD_WIDTH, FAINT_INK, FONT_SIZE, INK, LINE_HEIGHT, MARGIN, SMALL_FONT_SIZE, escape, pack, text_width,
};
use super::check_size;
use super::geometry::{Curve, Point, Shape, at, path_data};
use super::glyph::Glyph;
use super::order::Layers;
use super::place::place;
use super::route::Router;
use crate::say;
use crate::view::{Graph, Node};

const PIECE_GAP: f64 = 26.0;
/// How far apart the points lie at which an edge's extent is measured.
const BOUNDS_STEP: f64 = 8.0;
/// Chinese textbooks set all leaves in one row. In a larger DAG that makes too many long edges.
const GROUNDED_NODES: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub style: PictureStyle,
    pub language: Language,
    pub is_tree: bool,
    /// Whether each part says at which step it appears, and names that were removed are there too.
    pub has_steps: bool,
}

impl Look {
    pub fn new(options: &ViewOptions) -> Look {
        let is_tree = options.optimize.level == Level::O0;
        let by_language =
            if options.language == Language::Chinese { PictureStyle::Chinese } else { PictureStyle::Dragon };
        Look { style: options.style.unwrap_or(by_language), language: options.language, is_tree, has_steps: false }
    }

    pub(super) fn step_attribute(self, step: usize) -> String {
        if self.has_steps { format!(r#" data-step="{step}""#) } else { String::new() }
    }
}

/// One block, laid out from the origin.
struct Panel<'a> {
    graph: &'a Graph,
    glyphs: Vec<Glyph>,
    centres: Vec<Point>,
    /// For each node, the way to each operand from where the node's piece has its origin.
    edges: Vec<(Point, Vec<Vec<Curve>>)>,
    size: Point,
}

/// The sets of nodes that edges connect, in the order of their first nodes.
fn pieces(nodes: &[Node]) -> Vec<Vec<usize>> {
    let mut firsts: Vec<usize> = (0..nodes.len()).collect();
    for (user, operand) in
        nodes.iter().enumerate().flat_map(|(user, node)| node.operands.iter().map(move |&to| (user, to)))
    {
        let (kept, merged) = (firsts[user].min(firsts[operand]), firsts[user].max(firsts[operand]));
        firsts.iter_mut().filter(|first| **first == merged).for_each(|first| *first = kept);
    }
    let piece = |first: usize| (first..nodes.len()).filter(|&node| firsts[node] == first).collect();
    (0..nodes.len()).filter(|&node| firsts[node] == node).map(piece).collect()
}

impl Panel<'_> {
    fn new(graph: &Graph, look: Look) -> Panel<'_> {
        let count = graph.nodes.len();
        let glyphs: Vec<Glyph> = (0..count).map(|node| Glyph::new(graph, node, look)).collect();
        let lay_out = |members: &Vec<usize>| {
            let grounded = look.style == PictureStyle::Chinese && !look.is_tree && members.len() <= GROUNDED_NODES;
            let layers = Layers::new(&graph.nodes, members, grounded);
            let placement = place(&layers, &glyphs);
            let router = Router::new(&layers, &glyphs, &placement);
            let nodes = layers.items.iter().enumerate().filter_map(|(index, item)| Some((index, item.node?)));
            let routes = |item, node: usize| {
                Vec::from_iter((0..glyphs[node].slots.len()).map(|slot| router.route(item, node, slot)))
            };
            let placed = Vec::from_iter(nodes.map(|(item, node)| (node, placement.centres[item], routes(item, node))));
            // An edge may bow out beyond every node.
            let points =
                placed.iter().flat_map(|(.., ways)| ways).flatten().flat_map(|curve| curve.samples(BOUNDS_STEP));
            (points.fold(placement.extent, |extent, point| extent.union(Shape::between(point, point))), placed)
        };
        let pieces: Vec<_> = pieces(&graph.nodes).iter().map(lay_out).collect();
        let sizes: Vec<Point> = pieces.iter().map(|(extent, _)| extent.half * 2.0).collect();
        let (corners, size) = pack(&sizes, PIECE_GAP, if look.is_tree { 0.0 } else { 1.0 });
        let (mut centres, mut edges) = (vec![Point::default(); count], vec![Default::default(); count]);
        for ((extent, placed), corner) in pieces.into_iter().zip(corners) {
            let origin = corner - extent.min();
            for (node, centre, ways) in placed {
                (centres[node], edges[node]) = (origin + centre, (origin, ways));
            }
        }
        Panel { graph, glyphs, centres, edges, size }
    }

    /// A group for each node, with the edges to its operands.
    fn draw(&self, corner: Point, look: Look) -> String {
        let mut out = String::new();
        for (index, node) in self.graph.nodes.iter().enumerate() {
            let is_dead = node.is_dead && !look.has_steps;
            let spans: Vec<String> = node.spans.iter().map(|span| format!("{}-{}", span.start, span.end)).collect();
            out += &format!(
                r#"<g class="node{}" data-node="{}" data-spans="{}"{}>"#,
                if is_dead { " dead" } else { "" },
                self.graph.first + index,
                spans.join(" "),
                look.step_attribute(node.step)
            );
            let (ink, dashes) = if is_dead { (FAINT_INK, r#" stroke-dasharray="4 3""#) } else { (INK, "") };
            let (offset, ways) = (corner + self.edges[index].0, &self.edges[index].1);
            for (way, operand) in ways.iter().zip(&node.operands) {
                let (to, data) = (self.graph.first + operand, path_data(way, offset));
                out += &format!(r#"<path class="edge" data-to="{to}" d="{data}" fill="none" stroke="{ink}"{dashes}/>"#);
            }
            out += &self.glyphs[index].draw(corner + self.centres[index], is_dead);
            if ways.len() > 1 {
                for way in ways.iter() {
                    let dot = Shape { centre: way[0].0[0] + offset, half: at(2.0, 2.0), radius: 2.0 };
                    out += &canvas::outline(dot, &format!(r#"class="slot" fill="{ink}""#));
                }
            }
            out += "</g>\n";
        }
        out
    }
}

fn legend(graphs: &[Graph], look: Look) -> Option<String> {
    let mut nodes = graphs.iter().flat_map(|graph| &graph.nodes);
    (!look.has_steps && nodes.any(|node| node.is_dead)).then(|| say::legend().text(look.language))
}

/// Several graphs each get a frame and a title.
pub(crate) fn picture(graphs: &[Graph], look: Look) -> Result<String, Error> {
    let count = graphs.iter().map(|graph| graph.nodes.len()).sum();
    check_size(count, PICTURE_NODES, say::nodes())?;
    check_size(graphs.len(), PICTURE_NODES, say::blocks())?;
    let edges = graphs.iter().flat_map(|graph| &graph.nodes).map(|node| node.operands.len()).sum();
    check_size(edges, PICTURE_EDGES, say::edges())?;
    let panels: Vec<Panel> = graphs.iter().map(|graph| Panel::new(graph, look)).collect();
    let (is_framed, margin) = (graphs.len() > 1, at(MARGIN, MARGIN));
    let heading = at(0.0, LINE_HEIGHT + 4.0);
    let framed = |panel: &Panel| {
        let width = panel.size.x.max(BOLD_WIDTH * text_width(&panel.graph.title(), FONT_SIZE));
        if is_framed { at(width, panel.size.y) + heading + margin * 2.0 } else { panel.size }
    };
    let sizes: Vec<Point> = panels.iter().map(framed).collect();
    let (corners, mut size) = pack(&sizes, MARGIN, 0.0);
    let mut content = String::new();
    for ((panel, corner), size) in panels.iter().zip(corners).zip(sizes) {
        let mut corner = corner + margin;
        if is_framed {
            let frame = Shape { radius: 4.0, ..Shape::between(corner, corner + size) };
            content += &canvas::outline(frame, r##"class="frame" fill="none" stroke="#bbb""##);
            content += &canvas::text(
                corner + margin + at(0.0, 4.0),
                FONT_SIZE,
                r#"font-weight="bold""#,
                &escape(&panel.graph.title()),
            );
            corner = corner + margin + heading;
        }
        content += &panel.draw(corner, look);
    }
    if let Some(legend) = legend(graphs, look) {
        size = at(size.x.max(text_width(&legend, SMALL_FONT_SIZE)), size.y + LINE_HEIGHT + 6.0);
        let attributes = format!(r#"class="legend" fill="{FAINT_INK}""#);
        content += &(canvas::text(margin + at(0.0, size.y - 4.0), SMALL_FONT_SIZE, &attributes, &legend) + "\n");
    }
    Ok(canvas::document(size + margin * 2.0, &say::graph_title(count).text(look.language), &content))
}
