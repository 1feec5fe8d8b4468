//! A function's flow graph as it is shown.

use dagopt_core::{Error, Language, Loop, Op, Speller, find_loops, irreducible_cycles, loops_from};

use super::outline::Edge;
use super::table::list;
use super::{Outline, Table};
use crate::say;

/// A longer list of dominators is cut short.
const LISTED_DOMINATORS: usize = 24;

pub(crate) struct Flow {
    pub function: String,
    pub blocks: Vec<FlowBlock>,
    /// The immediate dominator of each block.
    pub dominators: Vec<Option<usize>>,
    /// In the order of their tails.
    pub loops: Vec<Loop>,
    /// An edge that closes a cycle and is no back edge, if the graph is irreducible.
    pub irreducible_edge: Option<[usize; 2]>,
}

pub(crate) struct FlowBlock {
    pub name: String,
    pub labels: Vec<String>,
    /// The number of its leader. Statements are counted from 1 in each function.
    pub leader: usize,
    pub statements: Vec<String>,
    pub edges: Vec<Edge>,
    pub is_jumped_to: bool,
    pub follows_jump: bool,
    /// Both are empty until [`Flow::find_live_sets`].
    pub live_in: Vec<String>,
    pub live_out: Vec<String>,
    /// What a picture shows under the statements, one set a line.
    pub sets: Vec<String>,
}

impl Flow {
    pub fn new(outline: &Outline) -> Flow {
        let function = outline.function;
        let (mut speller, mut leader, mut follows_jump) = (Speller::new(function), 1, false);
        let (mut blocks, mut targets) = (Vec::new(), Vec::new());
        for block in &outline.blocks {
            let code = outline.code(block);
            let labels =
                code.iter().filter(|instr| instr.head.op == Op::Label).map(|label| function.symbol(label.head.aux));
            let statements = outline.statements(code, &mut speller);
            let jumps = code.last().is_some_and(|last| last.head.op.ends_block());
            let is_two_way = outline.program.dialect.two_way_branches;
            let falls_through = |index: usize, edge: &Edge| !jumps || edge.when.is_some() && index == 1 && !is_two_way;
            targets.extend(
                block
                    .edges
                    .iter()
                    .enumerate()
                    .filter(|(n, edge)| !falls_through(*n, edge))
                    .filter_map(|(_, edge)| edge.to),
            );
            let count = statements.len();
            blocks.push(FlowBlock {
                name: block.name.clone(),
                labels: labels.filter(|label| !label.is_empty()).map(String::from).collect(),
                leader,
                statements,
                edges: block.edges.clone(),
                is_jumped_to: false,
                follows_jump,
                live_in: Vec::new(),
                live_out: Vec::new(),
                sets: Vec::new(),
            });
            (leader, follows_jump) = (leader + count, jumps);
        }
        targets.into_iter().for_each(|target| blocks[target].is_jumped_to = true);
        let successors: Vec<Vec<usize>> =
            blocks.iter().map(|block| block.edges.iter().filter_map(|edge| edge.to).collect()).collect();
        let (dominators, loops) = find_loops(&successors);
        let cycle = irreducible_cycles(&successors, &loops).into_iter().next();
        let irreducible_edge = cycle.map(|cycle| [cycle[cycle.len() - 1], cycle[0]]);
        Flow { function: function.frame.name.clone(), blocks, dominators, loops, irreducible_edge }
    }

    pub fn irreducibility(&self, language: Language) -> Option<String> {
        let [from, to] = self.irreducible_edge?.map(|block| &self.blocks[block].name);
        Some(say::irreducible(from, to).text(language))
    }

    /// The blocks of all natural loops with this header.
    pub fn loop_of(&self, header: usize) -> Vec<usize> {
        let loops = self.loops.iter().filter(|natural| natural.header == header);
        let mut blocks: Vec<usize> = loops.flat_map(|natural| natural.blocks.iter().copied()).collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }

    /// Lets a picture show the live sets.
    pub fn show_live_sets(&mut self, language: Language) {
        for block in &mut self.blocks {
            let [before, after] = [&block.live_in, &block.live_out].map(|names| names.join(", "));
            block.sets.extend((!before.is_empty()).then(|| say::live_in(before).text(language)));
            block.sets.extend((!after.is_empty()).then(|| say::live_out(after).text(language)));
        }
    }

    pub fn is_back_edge(&self, from: usize, to: Option<usize>) -> bool {
        loops_from(&self.loops, from).any(|natural| Some(natural.header) == to)
    }

    /// The back edge of a loop, and its blocks.
    pub fn describe(&self, natural: &Loop) -> [String; 2] {
        let name = |block: usize| self.blocks[block].name.as_str();
        let members: Vec<&str> = natural.blocks.iter().copied().map(name).collect();
        [
            format!("{} -> {}", name(natural.tail), name(natural.header)),
            if members.is_empty() { "...".into() } else { members.join(", ") },
        ]
    }

    pub fn loop_table(&self, language: Language) -> Table {
        Table::new(&say::loops_header().text(language), self.loops.iter().map(|natural| self.describe(natural).into()))
    }

    pub fn dominator_table(&self, language: Language) -> Table {
        let row = |(index, block): (usize, &FlowBlock)| {
            let chain = std::iter::successors(Some(index), |&block| self.dominators[block])
                .map(|block| self.blocks[block].name.as_str());
            let mut names: Vec<&str> = chain.take(LISTED_DOMINATORS + 1).collect();
            names.get_mut(LISTED_DOMINATORS).into_iter().for_each(|last| *last = "...");
            names.reverse();
            let is_reached = index == 0 || self.dominators[index].is_some();
            vec![block.name.clone(), if is_reached { names.join(", ") } else { say::never_reached().text(language) }]
        };
        Table::new(&say::dominators_header().text(language), self.blocks.iter().enumerate().map(row))
    }

    pub fn find_live_sets(&mut self, outline: &Outline) -> Result<(), Error> {
        for (block, sets) in self.blocks.iter_mut().zip(outline.live_sets()?) {
            (block.live_in, block.live_out) = (outline.names(&sets.live_in), outline.names(&sets.live_out));
        }
        Ok(())
    }

    pub fn target(&self, edge: Edge) -> &str {
        edge.to.map_or("EXIT", |to| &self.blocks[to].name)
    }

    pub fn table(&self, language: Language) -> Table {
        let row = |block: &FlowBlock| {
            let (first, last) = (block.leader, block.leader + block.statements.len().max(1) - 1);
            let successors: Vec<&str> = block.edges.iter().map(|&edge| self.target(edge)).collect();
            vec![
                block.name.clone(),
                if first == last { first.to_string() } else { format!("{first}-{last}") },
                list(&successors, language),
                list(&block.live_in, language),
                list(&block.live_out, language),
            ]
        };
        let header = say::blocks_header().text(language);
        Table::new(&header, self.blocks.iter().map(row))
    }
}

impl FlowBlock {
    /// Its labels and statements, one a line.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.labels.iter().map(|label| format!("{label}:")).chain(self.statements.iter().cloned())
    }
}

pub(crate) fn tables(flows: &[Flow], language: Language) -> String {
    let table = |flow: &Flow| {
        let loops = (!flow.loops.is_empty())
            .then(|| format!("\n{}\n{}", flow.dominator_table(language), flow.loop_table(language)));
        let irreducible = flow.irreducibility(language).map_or(String::new(), |sentence| format!("\n{sentence}\n"));
        format!("{}\n{}{}", flow.function, flow.table(language), loops.unwrap_or_default() + &irreducible)
            .trim_start()
            .to_owned()
    };
    flows.iter().map(table).collect::<Vec<_>>().join("\n")
}
