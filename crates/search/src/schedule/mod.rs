//! Turns a block's DAG back into instructions.
//!
//! Nodes come out in the order of their ids, each computed straight into a variable that needs it. Where that
//! variable still holds a value that is needed, the node waits. Only when everything left is waiting is a value
//! saved to a temporary, which breaks the cycle. Calls, pointers and the closing jump are barriers: every
//! assignment before one is made before it.

mod pass;

use dagopt_core::{Function, Var};

use crate::dag::{Block, NodeId};
use pass::Pass;

/// A second way of breaking cycles is tried only in blocks of at most this many nodes.
const RETRY_NODES: usize = 10_000;

/// What a variable holds, and what it must hold at the next barrier.
#[derive(Clone, Copy)]
struct Cell {
    holds: NodeId,
    wants: NodeId,
}

const EMPTY: Cell = Cell { holds: NodeId::NONE, wants: NodeId::NONE };

/// Schedules the blocks of one function.
pub(crate) struct Scheduler {
    /// All empty between blocks.
    cells: Vec<Cell>,
}

impl Scheduler {
    pub fn new(function: &Function) -> Scheduler {
        Scheduler { cells: vec![EMPTY; function.variable_count()] }
    }

    /// Appends the code of `block` to `out`. It writes only variables that the block assigned, and new ones.
    pub fn schedule(&mut self, block: &Block, is_live: &impl Fn(Var) -> bool, out: &mut Function) {
        let start = out.code.len();
        let saves = Pass::new(block, &mut self.cells, is_live, out, false).run();
        if saves > 1 && block.dag.len() <= RETRY_NODES {
            let first = out.code.split_off(start);
            Pass::new(block, &mut self.cells, is_live, out, true).run();
            if out.code.len() - start >= first.len() {
                out.code.truncate(start);
                out.code.extend(first);
            }
        }
    }
}
