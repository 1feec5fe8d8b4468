//! The chains that link each use of a variable with the definitions that reach it.

use dagopt_core::{Role, Var};

use super::{Definition, Definitions};
use crate::view::Outline;

pub(crate) struct Chain {
    /// The instruction that uses the variable; `None` for the exit, where the results are used.
    pub index: Option<usize>,
    pub var: Var,
    /// Indices into [`Chains::definitions`].
    pub definitions: Vec<usize>,
}

pub(crate) struct Chains {
    pub definitions: Vec<Definition>,
    pub names: Vec<String>,
    pub uses: Vec<Chain>,
}

impl Chains {
    pub fn new(outline: &Outline) -> Chains {
        let (function, is_array) = (outline.function, outline.function.arrays());
        let is_scalar = |var: &Var| !function.name(*var).is_empty() && !is_array[var.index()];
        let mut definitions = Definitions::new(function);
        definitions.0.extend(function.variables().filter(is_scalar).map(Definition::Entry));
        let solution = definitions.reaching(function).solve(outline);
        let defines = |item: usize, var: Var| match definitions.0[item] {
            Definition::Assignment(index) => function.code[index].dest == var,
            Definition::Possible(_) => function.role(var).is(Role::VISIBLE),
            Definition::Entry(own) => own == var,
        };
        let mut uses = Vec::new();
        for (index, reaching) in solution.at_instructions(outline).iter().enumerate() {
            let mut read: Vec<Var> = function.reads(&function.code[index]).filter(is_scalar).collect();
            read.dedup();
            for var in read {
                uses.push(Chain {
                    index: Some(index),
                    var,
                    definitions: reaching.ones().filter(|&item| defines(item, var)).collect(),
                });
            }
        }
        let exits = outline
            .blocks
            .iter()
            .zip(&solution.sets)
            .filter(|(block, _)| block.edges.iter().any(|edge| edge.to.is_none()));
        let mut at_exit = solution.problem.boundary.clone();
        at_exit.clear();
        exits.for_each(|(_, sets)| at_exit.union_with(&sets.bottom));
        for var in function.variables().filter(is_scalar).filter(|&var| function.role(var).is(Role::RESULT)) {
            uses.push(Chain {
                index: None,
                var,
                definitions: at_exit.ones().filter(|&item| defines(item, var)).collect(),
            });
        }
        Chains { definitions: definitions.0, names: solution.problem.items, uses }
    }
}
