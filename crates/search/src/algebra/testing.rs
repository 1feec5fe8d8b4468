//! What the tests of the stages share.

use dagopt_core::{Arith, CostModel, ParseOptions, Role};

use super::lower::{Lowering, verify};
use super::parts::circuit::Circuit;
use super::parts::{Part, Partition};
use crate::dag::{Block, Builder};

/// A block that has one part.
pub(super) struct Sample(pub Block);

impl Sample {
    pub fn new(text: &str, arith: Arith) -> Sample {
        Sample(super::local::simplify(&Sample::as_written(text, arith), &Default::default()).unwrap())
    }

    pub fn as_written(text: &str, arith: Arith) -> Block {
        let program = dagopt_notation::parse(text.into(), &ParseOptions::default().arith(arith)).unwrap();
        let function = &program.functions[0];
        let is_live = |var| function.role(var).is(Role::RESULT);
        Builder::new(function, program.dialect, true).build(&function.code, is_live, true, &mut ())
    }

    pub fn part(&self) -> Part {
        let partition = Partition::new(&self.0);
        assert_eq!(partition.members.len(), 1);
        partition.part(&self.0, 0, CostModel::new(self.0.dag.dialect))
    }

    pub fn is_computed_by(&self, circuit: Circuit) -> bool {
        verify::agrees(&self.0.dag, &Lowering::new(self.part(), circuit))
    }

    /// The cost of a circuit, which must compute the part.
    pub fn cost_of(&self, circuit: Circuit) -> usize {
        let cost = self.part().cost_of(&circuit).total;
        assert!(self.is_computed_by(circuit));
        cost
    }
}
