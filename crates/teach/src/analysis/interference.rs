//! The interference graph: two variables are neighbours if they cannot share a register.

use dagopt_core::limits::INTERFERING_VARIABLES;
use dagopt_core::{Error, Language, Op, Role, Var};
use fixedbitset::FixedBitSet as Set;

use super::colouring::{Colouring, Least, colour, least_registers};
use super::live_variables;
use crate::say;
use crate::view::Outline;

pub(crate) struct Interference {
    pub function: String,
    pub names: Vec<String>,
    pub neighbours: Vec<Set>,
    pub least: Least,
    /// The books' way to colour it with so many registers.
    pub registers: usize,
    pub steps: Colouring,
    /// The register of each variable: by those steps, unless they spill where there is no need to.
    pub assignment: Vec<Option<usize>>,
}

/// The neighbours of each variable.
fn graph(outline: &Outline, variables: &[Var]) -> Vec<Set> {
    let (function, live) = (outline.function, live_variables(outline).solve(outline));
    // For each variable, those that are live where it gets a value.
    let mut met = vec![Set::new(); function.variable_count()];
    let mut join = |var: Var, live: &Set, but: Option<Var>| {
        if variables.binary_search(&var).is_err() {
            return;
        }
        let mut others = live.clone();
        [Some(var), but].into_iter().flatten().for_each(|own| others.remove(own.index()));
        met[var.index()].union_with(&others);
    };
    let on_entry = &live.sets[0].top;
    on_entry.ones().for_each(|var| join(Var(var as u32), on_entry, None));
    for (instr, live_after) in function.code.iter().zip(live.at_instructions(outline)) {
        // A copy and its source hold one value, so they may share a register.
        let source = if instr.head.op == Op::Copy { function.reads(instr).next() } else { None };
        join(instr.dest, &live_after, source);
        if function.may_change_all(instr) {
            let exposed =
                live_after.ones().map(|var| Var(var as u32)).filter(|&var| function.role(var).is(Role::VISIBLE));
            exposed.for_each(|var| join(var, &live_after, None));
        }
    }
    let meets = |a: Var, b: Var| met[a.index()].contains(b.index()) || met[b.index()].contains(a.index());
    let neighbours = |&var: &Var| (0..variables.len()).filter(|&node| meets(var, variables[node])).collect();
    variables.iter().map(neighbours).collect()
}

impl Interference {
    /// Without a number of registers, it is coloured with the least that is known to do.
    pub fn new(outline: &Outline, registers: Option<usize>) -> Result<Interference, Error> {
        let (function, is_array) = (outline.function, outline.function.arrays());
        let mentioned = function.code.iter().flat_map(|instr| function.reads(instr).chain(instr.dest.some()));
        let mut variables: Vec<Var> =
            mentioned.filter(|&var| !function.name(var).is_empty() && !is_array[var.index()]).collect();
        variables.sort_unstable();
        variables.dedup();
        if variables.len() > INTERFERING_VARIABLES {
            return Err(Error::new(say::too_many_variables(variables.len(), INTERFERING_VARIABLES)));
        }
        let neighbours = graph(outline, &variables);
        let least = least_registers(&neighbours);
        let registers = registers.unwrap_or(least.enough);
        let steps = colour(&neighbours, registers);
        let spills_needlessly = steps.registers.contains(&None) && least.enough <= registers;
        let assignment = if spills_needlessly { least.registers.clone() } else { steps.registers.clone() };
        Ok(Interference {
            function: function.frame.name.clone(),
            names: outline.names(&variables),
            neighbours,
            least,
            registers,
            steps,
            assignment,
        })
    }

    /// Each once.
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.neighbours
            .iter()
            .enumerate()
            .flat_map(|(a, neighbours)| neighbours.ones().filter(move |&b| a < b).map(move |b| [a, b]))
    }

    /// The register of a variable, or the word for none.
    pub fn place(&self, node: usize, language: Language) -> String {
        self.assignment[node].map_or_else(|| say::in_memory().text(language), register_name)
    }

    pub fn names_of(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<&str> {
        nodes.into_iter().map(|node| self.names[node].as_str()).collect()
    }
}

pub(crate) fn register_name(register: usize) -> String {
    format!("R{register}")
}
