//! Puts the nodes of a connected DAG in layers, and orders each layer so that few edges cross.
//!
//! An edge's slot counts as part of its position, so operands on the wrong sides of their user are a crossing too.

use dagopt_core::Random;

use super::glyph::side;
use crate::view::Node;

/// Orders are tried until about this many items have been visited.
const EFFORT: usize = 2_400;
const MOST_TRIES: usize = 40;
const SWEEPS: usize = 4;

/// The other end of one stretch of an edge.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub item: usize,
    /// See [`side`]; zero below the first stretch.
    pub side: f64,
}

/// A node, or the lane of an edge through a layer.
pub(super) struct Item {
    pub node: Option<usize>,
    pub layer: usize,
    pub up: Vec<Link>,
    /// In the order of the operands.
    pub down: Vec<Link>,
}

pub(super) struct Layers {
    pub items: Vec<Item>,
    /// From the top down, and each from left to right.
    pub rows: Vec<Vec<usize>>,
    /// Each item's place in its row.
    position: Vec<usize>,
}

impl Layers {
    /// `members` are in ascending order. If `grounded`, all leaves stand in the bottom row.
    pub fn new(nodes: &[Node], members: &[usize], grounded: bool) -> Layers {
        let item_of = |node: &usize| members.partition_point(|member| member < node);
        let operands = |item: usize| nodes[members[item]].operands.iter().map(item_of);
        let mut heights = vec![0; members.len()];
        for item in 0..members.len() {
            heights[item] = operands(item).map(|operand| heights[operand] + 1).max().unwrap_or(0);
        }
        // Each node rises to just under its lowest user.
        let mut ceilings = vec![None; members.len()];
        for item in (0..members.len()).rev() {
            if !grounded && let Some(ceiling) = ceilings[item] {
                heights[item] = ceiling;
            }
            for operand in operands(item) {
                ceilings[operand] = Some(ceilings[operand].unwrap_or(usize::MAX).min(heights[item] - 1));
            }
        }
        // One with more operands than users sinks back, since that shortens more edges than it stretches.
        let mut users = vec![0; members.len()];
        (0..members.len()).flat_map(operands).for_each(|operand| users[operand] += 1);
        for item in (0..members.len()).filter(|&item| operands(item).len() > users[item]) {
            heights[item] = operands(item).map(|operand| heights[operand] + 1).max().unwrap_or(0);
        }
        let top = heights.iter().copied().max().unwrap_or(0);
        let item = |node, layer| Item { node, layer, up: Vec::new(), down: Vec::new() };
        let mut items: Vec<Item> =
            members.iter().zip(&heights).map(|(&node, height)| item(Some(node), top - height)).collect();
        for user in 0..members.len() {
            for (slot, operand) in operands(user).enumerate() {
                let (mut above, mut side) = (user, side(slot, operands(user).len()));
                while above != operand {
                    let layer = items[above].layer + 1;
                    let below = if layer == items[operand].layer { operand } else { items.len() };
                    items.extend((below != operand).then(|| item(None, layer)));
                    items[above].down.push(Link { item: below, side });
                    items[below].up.push(Link { item: above, side });
                    (above, side) = (below, 0.0);
                }
            }
        }
        let mut layers = Layers { position: vec![0; items.len()], items, rows: vec![Vec::new(); top + 1] };
        layers.search();
        layers
    }

    fn search(&mut self) {
        let mut roots: Vec<usize> = (0..self.items.len()).filter(|&item| self.items[item].up.is_empty()).collect();
        let (mut random, mut best) = (Random::new(0), (usize::MAX, Vec::new()));
        'tries: for attempt in 0..(EFFORT / self.items.len()).clamp(1, MOST_TRIES) {
            self.walk(&roots, (attempt > 1).then_some(&mut random));
            for sweep in 0..=SWEEPS {
                if sweep > 0 {
                    self.sort_by_neighbours((sweep + attempt) % 2 == 0);
                }
                self.exchange_neighbours();
                let crossings = self.crossings();
                if crossings < best.0 {
                    best = (crossings, self.rows.clone());
                }
                if crossings == 0 {
                    break 'tries;
                }
            }
            roots.reverse();
        }
        self.rows = best.1;
    }

    /// The order in which a depth-first walk meets the items, which is perfect for a tree.
    fn walk(&mut self, roots: &[usize], mut random: Option<&mut Random>) {
        self.rows.iter_mut().for_each(Vec::clear);
        let (mut met, mut pending) = (vec![false; self.items.len()], Vec::from_iter(roots.iter().rev().copied()));
        random.iter_mut().for_each(|random| random.shuffle(&mut pending));
        while let Some(item) = pending.pop() {
            if !std::mem::replace(&mut met[item], true) {
                let (row, known) = (&mut self.rows[self.items[item].layer], pending.len());
                self.position[item] = row.len();
                row.push(item);
                pending.extend(self.items[item].down.iter().rev().map(|link| link.item));
                if let Some(random) = &mut random
                    && random.percent(30)
                {
                    pending[known..].reverse();
                }
            }
        }
    }

    fn above(&self, link: &Link) -> f64 {
        self.position[link.item] as f64 + 0.8 * link.side
    }

    /// Sorts each row by the mean position of its items' neighbours in the row before.
    fn sort_by_neighbours(&mut self, downwards: bool) {
        for step in 1..self.rows.len() {
            let layer = if downwards { step } else { self.rows.len() - 1 - step };
            let key = |item: usize| {
                let links = if downwards { &self.items[item].up } else { &self.items[item].down };
                let place = |link: &Link| if downwards { self.above(link) } else { self.position[link.item] as f64 };
                (!links.is_empty()).then(|| links.iter().map(place).sum::<f64>() / links.len() as f64)
            };
            // An item with no such neighbour stays where it is.
            let mut keyed: Vec<(f64, usize)> =
                self.rows[layer].iter().filter_map(|&item| Some((key(item)?, item))).collect();
            let places: Vec<usize> = keyed.iter().map(|&(_, item)| self.position[item]).collect();
            keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (place, (_, item)) in places.into_iter().zip(keyed) {
                (self.rows[layer][place], self.position[item]) = (item, place);
            }
        }
    }

    /// The crossings among the edges of two items of a row, if they stand in this order.
    fn tangle(&self, left: usize, right: usize) -> usize {
        let (left, right) = (&self.items[left], &self.items[right]);
        let below = |a: &Link| right.down.iter().filter(|b| self.position[a.item] > self.position[b.item]).count();
        let above = |a: &Link| {
            right
                .up
                .iter()
                .filter(|b| self.above(a) > self.above(b))
                .map(|b| 1 + usize::from(a.item == b.item))
                .sum::<usize>()
        };
        left.down.iter().map(below).chain(left.up.iter().map(above)).sum()
    }

    fn exchange_neighbours(&mut self) {
        for _ in 0..2 * SWEEPS {
            let mut has_improved = false;
            for layer in 0..self.rows.len() {
                for place in 1..self.rows[layer].len() {
                    let (left, right) = (self.rows[layer][place - 1], self.rows[layer][place]);
                    if self.tangle(right, left) < self.tangle(left, right) {
                        self.rows[layer].swap(place - 1, place);
                        self.position.swap(left, right);
                        has_improved = true;
                    }
                }
            }
            if !has_improved {
                break;
            }
        }
    }

    /// Exchanged operands count twice.
    fn crossings(&self) -> usize {
        let mut count = 0;
        for row in &self.rows {
            let mut ends: Vec<usize> = Vec::new();
            for down in row.iter().map(|&item| &self.items[item].down) {
                count +=
                    down.windows(2).filter(|pair| self.position[pair[0].item] > self.position[pair[1].item]).count();
                for end in down.iter().map(|link| self.position[link.item]) {
                    let place = ends.partition_point(|&other| other <= end);
                    count += ends.len() - place;
                    ends.insert(place, end);
                }
            }
        }
        count
    }
}
