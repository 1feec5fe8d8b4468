//! `-O2` and `-O3`: the algebra of one block.

mod rebuild;

use crate::dag::Block;
use crate::{Error, Level, Options};

/// The search's options and its progress through a whole program.
pub(crate) struct Search<'a> {
    pub options: &'a Options,
}

impl<'a> Search<'a> {
    /// `size` is the number of instructions in the program.
    pub fn new(options: &'a Options, _size: usize) -> Search<'a> {
        Search { options }
    }
}

/// The same block with no more operations. `dag.rules` of the result names the rules that applied.
pub(crate) fn optimize(block: Block, _level: Level, _search: &mut Search) -> Result<Block, Error> {
    let simpler = rebuild::Rebuilder::new(&block).finish(|_, _| None);
    Ok(if simpler.cost() <= block.cost() { simpler } else { block })
}
