//! The one typed form in which formulas pass between the optimizer and all that surrounds it.
//!
//! [`walk`] makes it from a block, and [`draft`] makes a block from it.

mod draft;
mod node;
mod number;
mod scalars;
mod walk;

use std::sync::Arc;

pub use node::{Binary, Node};
pub use number::Number;
pub use scalars::{Place, Placed, Scalars};
pub use walk::Obstacle;

use crate::error::Span;

/// A basic block as a list of nodes, in the order in which it runs.
///
/// ```
/// use dagopt_core::{Binary, Formulas, Node};
///
/// let mut square = Formulas::default();
/// let x = square.push(Node::Variable("x".into()));
/// let product = square.push(Node::Binary(Binary::Mul, x, x));
/// square.push(Node::Assign("y".into(), product));
/// assert_eq!(square.nodes.len(), 3);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Formulas {
    /// Operands come before the nodes that read them.
    pub nodes: Vec<Node>,
    /// One for each node.
    #[doc(hidden)]
    pub marks: Vec<Mark>,
    /// The value that the block returns, if it was made from code that does.
    #[doc(hidden)]
    pub returned: Option<usize>,
    /// The text of the statements, if the nodes are their trees from left to right. Each value then has one reader, and
    /// a choice runs only the arm that it takes.
    #[doc(hidden)]
    pub source: Option<Arc<String>>,
    #[doc(hidden)]
    pub foreign: Option<Arc<crate::Foreign>>,
}

/// What is known of a node beside its operation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    /// Its statement in the source.
    pub span: Option<Span>,
    /// Whether it must be computed as it is written.
    pub is_kept: bool,
    /// Whether it must give the bits that floating point gives for it as written. All that is kept must.
    pub is_fragile: bool,
    /// Whether it stands in brackets that say only in which order to round, as in `(a + b) + c`.
    pub is_grouped: bool,
    /// Whether only the arms of choices need it, so that it may have no value.
    pub is_guarded: bool,
}

impl Formulas {
    /// Adds a node, and returns its place.
    pub fn push(&mut self, node: Node) -> usize {
        self.push_marked(node, Mark::default())
    }

    #[doc(hidden)]
    pub fn push_marked(&mut self, node: Node, mark: Mark) -> usize {
        self.nodes.push(node);
        self.marks.push(mark);
        self.nodes.len() - 1
    }

    /// Makes every operation on the way to a value stay as it is, as `keep(...)` does.
    pub fn keep(&mut self, value: usize) {
        let mut pending = vec![value];
        while let Some(place) = pending.pop() {
            if self.marks.get_mut(place).is_some_and(|mark| !std::mem::replace(&mut mark.is_kept, true)) {
                pending.extend(self.nodes[place].operands());
            }
        }
    }
}
