//! Liveness, one variable at a time: walk back from its uses until its assignments.

use super::{Budget, FlowGraph};
use crate::ir::{Dialect, Function, Role, Var};

const NEVER: u32 = u32::MAX;
/// The work that each use of a variable adds to the budget.
const WORK_PER_USE: usize = 32;

/// Walks back through the flow graph for one variable after another.
pub struct Walker<'a> {
    function: &'a Function,
    graph: &'a FlowGraph,
    /// The blocks that read a variable before they assign it, and those that assign it; sorted.
    uses: Vec<(Var, u32)>,
    definitions: Vec<(Var, u32)>,
    exits: Vec<u32>,
    /// The blocks with a call or a pointer, which may read every visible variable.
    observers: Vec<u32>,
    /// The definitions that come before all such reads in their block; sorted.
    early_definitions: Vec<(Var, u32)>,
    /// For each block, the last variable found to be assigned in it, live on entry, and live on exit.
    assigned: Vec<u32>,
    live_in: Vec<u32>,
    live_out: Vec<u32>,
}

fn blocks_of(pairs: &[(Var, u32)], var: Var) -> impl ExactSizeIterator<Item = u32> {
    pairs[pairs.partition_point(|pair| pair.0 < var)..pairs.partition_point(|pair| pair.0 <= var)]
        .iter()
        .map(|pair| pair.1)
}

impl<'a> Walker<'a> {
    pub fn new(function: &'a Function, graph: &'a FlowGraph) -> Walker<'a> {
        let (mut uses, mut definitions, mut observers) = (Vec::new(), Vec::new(), Vec::new());
        let mut early_definitions = Vec::new();
        let (mut met, mut defined) = (vec![NEVER; function.variable_count()], vec![NEVER; function.variable_count()]);
        for block in 0..graph.blocks.len() as u32 {
            let first_definition = definitions.len();
            for instr in graph.code(function, block as usize) {
                uses.extend(
                    function
                        .reads(instr)
                        .filter(|var| std::mem::replace(&mut met[var.index()], block) != block)
                        .map(|var| (var, block)),
                );
                if instr.head.observes() && observers.last() != Some(&block) {
                    observers.push(block);
                    early_definitions.extend_from_slice(&definitions[first_definition..]);
                }
                if let Some(var) = instr.dest.some().filter(|var| defined[var.index()] != block) {
                    (met[var.index()], defined[var.index()]) = (block, block);
                    definitions.push((var, block));
                }
            }
        }
        uses.sort_unstable();
        definitions.sort_unstable();
        early_definitions.sort_unstable();
        let exits = (0..graph.blocks.len() as u32).filter(|&block| graph.blocks[block as usize].exits).collect();
        let [assigned, live_in, live_out] = [(); 3].map(|()| vec![NEVER; graph.blocks.len()]);
        Walker { function, graph, uses, definitions, exits, observers, early_definitions, assigned, live_in, live_out }
    }

    /// Tells whether a variable is live on entry to a block.
    pub fn live_in(&mut self, var: Var) -> impl Fn(usize) -> bool {
        [&mut self.assigned, &mut self.live_in].into_iter().for_each(|marks| marks.fill(NEVER));
        self.walk(var, &mut Budget(usize::MAX));
        move |block| self.live_in[block] == var.0
    }

    /// Marks where `var` is live. Returns `false` if the budget ran out first.
    fn walk(&mut self, var: Var, budget: &mut Budget) -> bool {
        let role = self.function.role(var);
        let exits = if role.is(Role::RESULT) { self.exits.as_slice() } else { &[] };
        let observers = if role.is(Role::VISIBLE) { self.observers.as_slice() } else { &[] };
        if !budget.spend(exits.len() + observers.len()) {
            return false;
        }
        blocks_of(&self.early_definitions, var).for_each(|block| self.assigned[block as usize] = var.0);
        let observers = observers.iter().copied().filter(|&block| self.assigned[block as usize] != var.0);
        let mut entries: Vec<u32> = blocks_of(&self.uses, var).chain(observers).collect();
        blocks_of(&self.definitions, var).for_each(|block| self.assigned[block as usize] = var.0);
        let mut leaving = exits;
        loop {
            for &block in leaving {
                self.live_out[block as usize] = var.0;
                entries.extend((self.assigned[block as usize] != var.0).then_some(block));
            }
            let Some(block) = entries.pop() else { return true };
            let is_new = std::mem::replace(&mut self.live_in[block as usize], var.0) != var.0;
            leaving = if is_new { &self.graph.blocks[block as usize].predecessors } else { &[] };
            if !budget.spend(1 + leaving.len()) {
                return false;
            }
        }
    }
}

/// Where each variable is assigned once, it is live after its block if it is a result or another block reads it.
pub fn read_elsewhere(function: &Function, graph: &FlowGraph) -> Vec<bool> {
    let mut is_live: Vec<bool> = function.variables().map(|var| function.role(var).is(Role::RESULT)).collect();
    let mut assigned_in = vec![NEVER; function.variable_count()];
    for block in 0..graph.blocks.len() {
        for instr in graph.code(function, block) {
            function.reads(instr).for_each(|var| is_live[var.index()] |= assigned_in[var.index()] != block as u32);
            instr.dest.some().into_iter().for_each(|dest| assigned_in[dest.index()] = block as u32);
        }
    }
    is_live
}

/// Which of the variables that a block assigns are needed after it. In a huge function it may err towards live.
pub struct Liveness {
    /// By block; `None` where the answer is the same for all blocks.
    live_out: Option<Vec<Vec<Var>>>,
    is_live: Vec<bool>,
    entered: usize,
}

impl Liveness {
    pub fn new(function: &Function, graph: &FlowGraph, dialect: Dialect) -> Liveness {
        if graph.is_straight() {
            let is_live = function.variables().map(|var| function.role(var).is(Role::RESULT)).collect();
            return Liveness { live_out: None, is_live, entered: 0 };
        }
        if dialect.single_assignment {
            return Liveness { live_out: None, is_live: read_elsewhere(function, graph), entered: 0 };
        }
        let (mut walker, mut budget) = (Walker::new(function, graph), Budget::new(function));
        let mut live_out = vec![Vec::new(); graph.blocks.len()];
        for definitions in walker.definitions.clone().chunk_by(|a, b| a.0 == b.0) {
            let var = definitions[0].0;
            let uses = blocks_of(&walker.uses, var).len();
            budget.allow(WORK_PER_USE * (uses + 1));
            let is_always_live = !walker.walk(var, &mut budget);
            for &(_, block) in definitions {
                if is_always_live || walker.live_out[block as usize] == var.0 {
                    live_out[block as usize].push(var);
                }
            }
        }
        Liveness { live_out: Some(live_out), is_live: vec![false; function.variable_count()], entered: 0 }
    }

    /// Tells whether a variable that `block` assigns is live after it.
    pub fn after(&mut self, block: usize) -> impl Fn(Var) -> bool + Copy + '_ {
        if let Some(live_out) = &self.live_out {
            live_out[std::mem::replace(&mut self.entered, block)]
                .iter()
                .for_each(|var| self.is_live[var.index()] = false);
            live_out[block].iter().for_each(|var| self.is_live[var.index()] = true);
        }
        |var: Var| self.is_live[var.index()]
    }
}

/// All the named variables that are live on entry to a block and on exit from it, for showing.
#[derive(Clone, Default)]
pub struct LiveSets {
    pub live_in: Vec<Var>,
    pub live_out: Vec<Var>,
}

impl LiveSets {
    /// `None` if listing them would take more than `most_bytes`.
    pub fn of_blocks(function: &Function, graph: &FlowGraph, mut most_bytes: usize) -> Option<Vec<LiveSets>> {
        let mut walker = Walker::new(function, graph);
        let mut sets = vec![LiveSets::default(); graph.blocks.len()];
        for var in function.variables().filter(|&var| !function.name(var).is_empty()) {
            walker.walk(var, &mut Budget(usize::MAX));
            for (block, sets) in sets.iter_mut().enumerate() {
                for (set, marks) in [(&mut sets.live_in, &walker.live_in), (&mut sets.live_out, &walker.live_out)] {
                    if marks[block] == var.0 {
                        set.push(var);
                        most_bytes = most_bytes.checked_sub(function.name(var).len() + ", ".len())?;
                    }
                }
            }
        }
        Some(sets)
    }
}
