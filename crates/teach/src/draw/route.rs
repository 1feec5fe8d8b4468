//! Finds the plainest way for each edge that leaves from its own slot and touches nothing.

use super::geometry::{Curve, Point, Shape, at};
use super::glyph::{Glyph, Slot};
use super::order::Layers;
use super::place::Placement;

/// How near an edge may come to another node, and to the labels of its own two.
const CLEARANCE: (f64, f64) = (5.0, 1.0);
/// How far a straight edge may turn from the direction of its slot, in degrees.
const TURN: f64 = 54.0;
const PINNING_ROUNDS: usize = 7;

pub(super) struct Router<'a> {
    layers: &'a Layers,
    glyphs: &'a [Glyph],
    placement: &'a Placement,
    /// For each layer: the item, the shape, and whether that is its body.
    obstacles: Vec<Vec<(usize, Shape, bool)>>,
}

/// An edge to be routed.
struct Edge {
    user: usize,
    operand: usize,
    slot: Slot,
    side: f64,
    origin: Point,
    target: Shape,
    lanes: Vec<usize>,
}

impl Edge {
    fn start(&self, degrees: f64) -> (Point, f64) {
        let (point, heading) = self.slot.start(degrees);
        (self.origin + point, heading)
    }

    fn start_for(&self, aim: Point) -> (Point, f64) {
        self.start((aim - self.origin).degrees())
    }

    fn straight(&self) -> Option<Vec<Curve>> {
        let (start, heading) = self.start_for(self.target.centre);
        let end = self.target.crossing(self.target.centre, start);
        (((end - start).degrees() - heading).abs() <= TURN).then(|| vec![Curve::line(start, end)])
    }

    /// One curve. It goes `reach` out of its slot, and arrives at most `slant` degrees off the vertical.
    fn bowed(&self, reach: f64, steepness: f64, slant: f64) -> Vec<Curve> {
        let (start, heading) = self.start_for(self.target.centre);
        let out = start + Point::towards(heading * steepness) * reach;
        let back = Point::towards((self.target.centre - out).degrees().clamp(-slant, slant)) * -1.0;
        let end = self.target.entry(back * -1.0);
        vec![Curve([start, out, end + back * (0.4 * (end.y - out.y).max(20.0)), end])]
    }
}

/// A smooth curve down through `points`, which starts and ends with the given slopes (x over y).
fn spline(points: &[Point], first: f64, last: f64) -> Vec<Curve> {
    let slope = |from: usize| (points[from + 1].x - points[from].x) / (points[from + 1].y - points[from].y);
    let tangent = |index: usize| match index {
        0 => first,
        _ if index + 1 == points.len() => last,
        // The harmonic mean never overshoots.
        _ => match (slope(index - 1), slope(index)) {
            (before, after) if before * after > 0.0 => 2.0 * before * after / (before + after),
            _ => 0.0,
        },
    };
    let curve = |(index, pair): (usize, &[Point])| {
        let third = (pair[1].y - pair[0].y) / 3.0;
        Curve([
            pair[0],
            pair[0] + at(tangent(index), 1.0) * third,
            pair[1] - at(tangent(index + 1), 1.0) * third,
            pair[1],
        ])
    };
    points.windows(2).enumerate().map(curve).collect()
}

impl<'a> Router<'a> {
    pub fn new(layers: &'a Layers, glyphs: &'a [Glyph], placement: &'a Placement) -> Router<'a> {
        let mut obstacles = vec![Vec::new(); layers.rows.len()];
        for (index, item) in layers.items.iter().enumerate() {
            let Some(glyph) = item.node.map(|node| &glyphs[node]) else { continue };
            let shapes = glyph.labels().map(|label| (label, false)).chain([(glyph.body, true)]);
            obstacles[item.layer]
                .extend(shapes.map(|(shape, is_body)| (index, shape.moved(placement.centres[index]), is_body)));
        }
        Router { layers, glyphs, placement, obstacles }
    }

    /// The way from the item `user`, which is the node `node`, to one of its operands.
    pub fn route(&self, user: usize, node: usize, slot: usize) -> Vec<Curve> {
        let (items, centres) = (&self.layers.items, &self.placement.centres);
        let (mut operand, mut lanes) = (items[user].down[slot].item, Vec::new());
        let target = loop {
            match items[operand].node {
                Some(node) => break self.glyphs[node].body.moved(centres[operand]),
                None => lanes.push(operand),
            }
            operand = items[operand].down[0].item;
        };
        let is_twin = items[user].down.iter().filter(|link| link.item == operand).count() > 1;
        let (side, slot) = (items[user].down[slot].side, self.glyphs[node].slots[slot]);
        let edge = Edge { user, operand, slot, side, origin: centres[user], target, lanes };
        let plain = [
            if is_twin { None } else { edge.straight() },
            edge.lanes.is_empty().then(|| edge.bowed(if is_twin { 22.0 } else { 16.0 }, 0.8, 60.0)),
            edge.lanes.is_empty().then(|| edge.bowed(30.0, 0.6, 35.0)),
            self.arc(&edge, 1.2),
            self.arc(&edge, 1.7),
        ];
        let plain = plain.into_iter().flatten().find(|way| self.collisions(&edge, way).next().is_none());
        plain.or_else(|| self.winding(&edge)).unwrap_or_else(|| self.safe(&edge))
    }

    /// One curve that bulges towards the lane farthest from the straight line.
    fn arc(&self, edge: &Edge, bulge: f64) -> Option<Vec<Curve>> {
        let chord = edge.target.centre - edge.origin;
        let offset = |&lane: &usize| {
            let lane = self.placement.centres[lane] - edge.origin;
            lane.x - chord.x * lane.y / chord.y
        };
        let sideways = at(bulge * edge.lanes.iter().map(offset).max_by(|a, b| a.abs().total_cmp(&b.abs()))?, 0.0);
        let (out, back) = (edge.origin + chord * 0.3 + sideways, edge.origin + chord * 0.7 + sideways);
        let (start, heading) = edge.start_for(out);
        let curve = Curve([start, out, back, edge.target.crossing(edge.target.centre, back)]);
        (((out - start).degrees() - heading).abs() <= TURN).then(|| vec![curve])
    }

    /// A smooth curve that is pinned to its lane only in the layers where it would otherwise touch something.
    fn winding(&self, edge: &Edge) -> Option<Vec<Curve>> {
        let first = self.layers.items[edge.user].layer;
        let mut pins = vec![0; edge.lanes.len() + 2];
        for _ in 0..PINNING_ROUNDS {
            let way = self.pinned(edge, &pins);
            let mut layers: Vec<usize> = self.collisions(edge, &way).collect();
            layers.dedup();
            if layers.is_empty() {
                return Some(way);
            }
            layers.into_iter().try_for_each(|layer| pins.get_mut(layer.checked_sub(first)?).map(|pin| *pin += 1))?;
        }
        None
    }

    /// In each layer from the user's to the operand's, one pin holds the middle of the lane, and two hold all of it.
    fn pinned(&self, edge: &Edge, pins: &[u8]) -> Vec<Curve> {
        let mut points = Vec::new();
        for (&lane, pins) in edge.lanes.iter().zip(&pins[1..]) {
            let (centre, (top, bottom)) = (self.placement.centres[lane], self.band(lane));
            match pins {
                0 => {}
                1 => points.push(centre),
                _ => points.extend([at(centre.x, top + 4.0), at(centre.x, bottom - 4.0)]),
            }
        }
        let (start, heading) = edge.start_for(points.first().copied().unwrap_or(edge.target.centre));
        let foot = at(start.x + 8.0 * edge.side, self.band(edge.user).1.max(start.y + 8.0));
        points.splice(..0, [start].into_iter().chain((pins[0] > 0).then_some(foot)));
        let slant = if pins[pins.len() - 1] > 0 { 10.0 } else { 45.0 };
        let arrival = Point::towards((edge.target.centre - points[points.len() - 1]).degrees().clamp(-slant, slant));
        points.push(edge.target.entry(arrival));
        // A long first stretch would carry the slant of the slot too far.
        let limit = (50.0 / (points[1].y - start.y)).min(1.0);
        let leaving = Point::towards(heading.clamp(-45.0, 45.0));
        let chord = (points[1].x - start.x) / (points[1].y - start.y);
        let is_outwards = chord * edge.side > 0.0;
        spline(&points, if is_outwards { 1.4 * chord } else { limit * leaving.x / leaving.y }, arrival.x / arrival.y)
    }

    fn band(&self, item: usize) -> (f64, f64) {
        self.placement.bands[self.layers.items[item].layer]
    }

    /// Straight down through each band, and across only between bands, where there is nothing.
    fn safe(&self, edge: &Edge) -> Vec<Curve> {
        let (start, _) = edge.start(180.0 * edge.side);
        let mut points = vec![start, at(start.x, self.band(edge.user).1)];
        for &lane in &edge.lanes {
            let (x, (top, bottom)) = (self.placement.centres[lane].x, self.band(lane));
            points.extend([at(x, top), at(x, bottom)]);
        }
        let (centre, reach) = (edge.target.centre, 0.5 * edge.target.half.x);
        let x = centre.x + (0.15 * (points[points.len() - 1].x - centre.x)).clamp(-reach, reach);
        let top = at(x, self.band(edge.operand).0);
        points.extend([top, edge.target.crossing(at(x, centre.y), top)]);
        let curve = |(index, pair): (usize, &[Point])| {
            let half = at(0.0, (pair[1].y - pair[0].y) / 2.0);
            if index % 2 == 0 {
                Curve::line(pair[0], pair[1])
            } else {
                Curve([pair[0], pair[0] + half, pair[1] - half, pair[1]])
            }
        };
        points.windows(2).enumerate().map(curve).collect()
    }

    /// The layer of each point at which a way comes too near to something.
    fn collisions(&self, edge: &Edge, way: &[Curve]) -> impl Iterator<Item = usize> {
        let bands = &self.placement.bands;
        way.iter().flat_map(|curve| curve.samples(3.0)).filter_map(move |point| {
            let layer = bands.partition_point(|band| band.1 + CLEARANCE.0 < point.y).min(bands.len() - 1);
            let is_near = |&(item, shape, is_body): &(usize, Shape, bool)| {
                let least = match item == edge.user || item == edge.operand {
                    true if is_body => -0.2,
                    true => CLEARANCE.1,
                    false => CLEARANCE.0,
                };
                (point.x - shape.centre.x).abs() < shape.half.x + CLEARANCE.0 && shape.distance(point) < least
            };
            (point.y > bands[layer].0 - CLEARANCE.0 && self.obstacles[layer].iter().any(is_near)).then_some(layer)
        })
    }
}
