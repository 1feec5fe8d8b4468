//! Finds the holes that must be computed as written for a reason that the optimizer cannot see.
//!
//! It sees only formulas that end in holes. A value that other text reads later may there feed a decision, be rounded
//! to a whole number, or cancel against its own parts. So a hole is regrouped only if its value leaves the function.

use rustc_hash::FxHashMap;

use super::reading::Reading;
use crate::expression::literal::Literal;
use crate::expression::{Id, Node, Operator, Unary};
use crate::library::EPSILON;

/// Where a value goes.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Destination {
    /// The function returns it.
    Caller,
    /// A variable, or memory behind it, by the name of its class.
    Place(String),
    /// Text that stays computes with it.
    Unknown,
}

/// A variable whose value goes somewhere unchanged.
struct Transfer {
    source: String,
    destination: Destination,
    end: usize,
}

/// Which variables text that stays reads, and where.
#[derive(Default)]
pub(super) struct Flow {
    last_read: FxHashMap<String, usize>,
    /// The last place at which any variable may be read.
    last_read_of_all: Option<usize>,
    transfers: Vec<Transfer>,
    /// The end of the outermost loop. A read within it may come after any of its statements.
    pub loop_end: Option<usize>,
}

impl Flow {
    pub fn read(&mut self, name: &str, at: usize) {
        let at = self.loop_end.unwrap_or(at);
        match self.last_read.get_mut(name) {
            Some(last) => *last = at.max(*last),
            None => _ = self.last_read.insert(name.into(), at),
        }
    }

    pub fn read_all(&mut self, at: usize) {
        self.last_read_of_all = self.last_read_of_all.max(self.loop_end.or(Some(at)));
    }

    pub fn transfer(&mut self, source: &str, destination: &Destination, end: usize) {
        // In a loop, the copy counts as a read if its destination is read at all.
        match (destination, self.loop_end) {
            (Destination::Place(_), Some(_)) | (Destination::Unknown, _) => self.read(source, end),
            _ => self.transfers.push(Transfer { source: source.into(), destination: destination.clone(), end }),
        }
    }

    /// Whether a value that goes there at this place is read by text that stays.
    fn is_read(&self, destination: &Destination, after: usize) -> bool {
        match destination {
            Destination::Caller => false,
            Destination::Place(name) => self.last_read.get(name).copied().max(self.last_read_of_all) >= Some(after),
            Destination::Unknown => true,
        }
    }
}

impl Reading<'_> {
    /// For each hole, whether it must keep its bits.
    pub fn fragile_holes(&mut self) -> Vec<bool> {
        let flow = &mut self.flow;
        flow.loop_end = None;
        while let Some(Transfer { source, destination, end }) = flow.transfers.pop() {
            if flow.is_read(&destination, end) {
                flow.read(&source, end);
            }
        }
        let holes = self.found.holes.iter();
        holes
            .map(|hole| self.graph[hole.value].traits.is_delicate || flow.is_read(&hole.destination, hole.span.end))
            .collect()
    }

    /// Whether a name stands for a constant that may be the low part of another, a guard, or a way to overflow.
    pub fn is_delicate_constant(&self, name: &str) -> bool {
        /// The optimizer keeps products in range only for inputs up to this size.
        const LARGEST: f64 = 1e30;
        let unit = self.unit;
        let inline = unit.inline(name, self.function.span.start).map(|inline| inline.body);
        let Some(value) = self.typing.names.variable(name).and_then(|variable| variable.constant).or(inline) else {
            return unit.builtin_constant(name) == Some(EPSILON);
        };
        let is_single = self.domain.number().is_some_and(|ty| ty.bits() == Some(32) || ty.may_be_single);
        let smallest = if is_single { f64::from(f32::EPSILON) } else { f64::EPSILON }.sqrt();
        let values = if let Node::List(items) = &unit.expressions[value] { items.clone() } else { vec![value] };
        !values
            .into_iter()
            .all(|value| self.size(value).is_some_and(|size| size == 0.0 || (smallest..LARGEST).contains(&size)))
    }

    /// The size of a literal, or of a fraction of two.
    fn size(&self, id: Id) -> Option<f64> {
        let all = &self.unit.expressions;
        let literal = |mut id: Id| {
            while let Node::Group(inner) | Node::Unary(Unary::Minus, inner) = all[id] {
                id = inner;
            }
            let Node::Number = all[id] else { return None };
            match (self.unit.rules.lexicon.literal)(self.unit.source(id))? {
                Literal::Integer { value, .. } => Some(value as f64),
                Literal::Real { digits, .. } => digits.parse().ok(),
            }
        };
        match all[all.ungrouped(id)] {
            Node::Binary(Operator::Plain(dagopt::Binary::Div), a, b) => Some(literal(a)? / literal(b)?),
            _ => literal(id),
        }
    }
}
