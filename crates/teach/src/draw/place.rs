//! Gives ordered layers their coordinates.
//!
//! Each stretch of an edge is a spring that wants its operand a little to the side of its slot. The rows take turns
//! to settle where the springs pull least and no two items touch.

use super::geometry::{Point, Shape, at};
use super::glyph::Glyph;
use super::order::{Item, Layers};

const NODE_GAP: f64 = 16.0;
const LANE_GAP: f64 = 15.0;
/// How far apart the first and the last operand would like to be.
const SPREAD: f64 = 84.0;
const ROUNDS: usize = 60;
/// The least and the most room between two bands. It grows with the edges that must slant across it.
const BAND_GAP: (f64, f64) = (26.0, 120.0);
/// More room where edges cross, between the bands and between operands that are shared.
const CROSSING_GAP: f64 = 18.0;

pub(super) struct Placement {
    pub centres: Vec<Point>,
    /// The top and the bottom of each layer.
    pub bands: Vec<(f64, f64)>,
    pub extent: Shape,
}

/// The values nearest to the weighted `wishes` that never decrease: runs that would are pooled.
fn nearest_ascending(wishes: impl Iterator<Item = (f64, f64)>) -> impl Iterator<Item = f64> {
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for (mut value, mut weight) in wishes {
        let mut count = 1;
        while let Some((before, more, length)) = pools.pop_if(|pool| pool.0 > value) {
            (value, weight, count) =
                ((value * weight + before * more) / (weight + more), weight + more, count + length);
        }
        pools.push((value, weight, count));
    }
    pools.into_iter().flat_map(|(value, _, count)| std::iter::repeat_n(value, count))
}

pub(super) fn place(layers: &Layers, glyphs: &[Glyph]) -> Placement {
    let lane = Shape::between(Point::default(), Point::default());
    let extents: Vec<Shape> =
        layers.items.iter().map(|item| item.node.map_or(lane, |node| glyphs[node].extent())).collect();
    // Where each item would be if its row were packed tight.
    let mut packed = vec![0.0; extents.len()];
    for pair in layers.rows.iter().flat_map(|row| row.windows(2)) {
        let gap = if pair.iter().all(|&item| layers.items[item].node.is_some()) { NODE_GAP } else { LANE_GAP };
        let is_shared = pair.iter().all(|&item| layers.items[item].up.len() > 1);
        let gap = if is_shared { gap + CROSSING_GAP } else { gap };
        packed[pair[1]] = packed[pair[0]] + extents[pair[0]].max().x + gap - extents[pair[1]].min().x;
    }
    let mut xs = packed.clone();
    for round in 0..=ROUNDS {
        for step in 0..layers.rows.len() {
            let row = &layers.rows[if round % 2 == 1 { step } else { layers.rows.len() - 1 - step }];
            let wishes = row.iter().map(|&index| {
                let Item { node, up, down, .. } = &layers.items[index];
                // In the end a node moves to the middle of its operands, as far as its neighbours allow.
                let loyalty = if round == ROUNDS && node.is_some() && !down.is_empty() { 0.05 } else { 1.0 };
                let users = up.iter().map(|link| (xs[link.item] + SPREAD * link.side, loyalty));
                let pulls = users.chain(down.iter().map(|link| (xs[link.item] - SPREAD * link.side, 1.0)));
                let (sum, weight) =
                    pulls.fold((0.0, 0.0), |(sum, total), (x, weight)| (sum + x * weight, total + weight));
                if weight > 0.0 { (sum / weight - packed[index], weight) } else { (0.0, 1.0) }
            });
            let shifts: Vec<f64> = nearest_ascending(wishes).collect();
            row.iter().zip(shifts).for_each(|(&item, shift)| xs[item] = packed[item] + shift);
        }
    }
    let (mut centres, mut bands, mut top) = (vec![Point::default(); xs.len()], Vec::new(), 0.0);
    for row in &layers.rows {
        let whole = row.iter().map(|&item| extents[item]).fold(lane, Shape::union);
        let y = top - whole.min().y;
        row.iter().for_each(|&item| centres[item] = at(xs[item], y));
        bands.push((top, y + whole.max().y));
        let xs = &xs;
        let runs = row
            .iter()
            .flat_map(|&item| layers.items[item].down.iter().map(move |link| (xs[link.item] - xs[item]).abs()));
        let ends = row.iter().flat_map(|&item| &layers.items[item].down).map(|link| xs[link.item]);
        let least = if ends.is_sorted() { BAND_GAP.0 } else { BAND_GAP.0 + CROSSING_GAP };
        top = y + whole.max().y + (0.3 * runs.fold(0.0, f64::max)).clamp(least, BAND_GAP.1);
    }
    let rooms = extents.iter().zip(&centres).map(|(extent, &centre)| extent.moved(centre));
    Placement { extent: rooms.reduce(Shape::union).unwrap_or(lane), centres, bands }
}
