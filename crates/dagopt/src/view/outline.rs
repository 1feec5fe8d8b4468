//! A function's basic blocks as its reader sees them, with no trace of how a notation was lowered.

use std::ops::Range;

use crate::flow::FlowGraph;
use crate::ir::{Function, Instr, Op};
use crate::tac::Speller;
use crate::{Notation, Program};

pub(crate) struct Outline<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub flow: FlowGraph,
    pub blocks: Vec<Part>,
}

/// One block.
pub(crate) struct Part {
    /// `B1`, `B2`, ... within its function.
    pub name: String,
    /// Its index in the [`FlowGraph`].
    pub index: usize,
    /// With the labels before it, and both halves of a two-way branch.
    pub code: Range<usize>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Edge {
    /// `None` leaves the function.
    pub to: Option<usize>,
    /// The value of the condition for which it is taken.
    pub when: Option<bool>,
}

impl<'a> Outline<'a> {
    pub fn of_functions(program: &'a Program) -> Vec<Outline<'a>> {
        program.functions.iter().map(|function| Outline::new(program, function)).collect()
    }

    fn new(program: &'a Program, function: &'a Function) -> Outline<'a> {
        let flow = FlowGraph::new(function);
        let count = flow.blocks.len();
        let last_op = |index: usize| flow.code(function, index).last().map(|last| last.head.op);
        let is_else = |index: usize| {
            program.dialect.two_way_branches && index > 0 && matches!(last_op(index - 1), Some(Op::If(_)))
        };
        let mut blocks: Vec<Part> = Vec::new();
        // A block that is only a label belongs to the next one.
        let mut part_of = Vec::with_capacity(count);
        for index in 0..count {
            part_of.push(blocks.len());
            let end = flow.blocks[index].code.end;
            match blocks.last_mut() {
                Some(branch) if is_else(index) => branch.code.end = end,
                _ if last_op(index) == Some(Op::Label) && count > 1 => {}
                before => {
                    let code = before.map_or(0, |before| before.code.end)..end;
                    blocks.push(Part { name: format!("B{}", blocks.len() + 1), index, code, edges: Vec::new() });
                }
            }
        }
        let parts = blocks.len();
        let part = |index: Option<u32>| part_of.get(index? as usize).copied().filter(|&part| part < parts);
        for block in &mut blocks {
            let (index, raw) = (block.index, &flow.blocks[block.index]);
            let target = |index: usize| part(flow.labelled(flow.code(function, index).last()?.head.aux));
            block.edges = match last_op(index) {
                Some(op @ (Op::If(_) | Op::IfFalse(_))) => {
                    let has_else = index + 1 < count && is_else(index + 1);
                    let otherwise = if has_else { target(index + 1) } else { part(Some(index as u32 + 1)) };
                    let jumps_if = matches!(op, Op::If(_));
                    vec![
                        Edge { to: target(index), when: Some(jumps_if) },
                        Edge { to: otherwise, when: Some(!jumps_if) },
                    ]
                }
                _ => {
                    let inside = raw.successors.iter().map(|&next| part(Some(next)));
                    let leaves = raw.exits || raw.successors.is_empty();
                    inside.chain(leaves.then_some(None)).map(|to| Edge { to, when: None }).collect()
                }
            };
        }
        Outline { program, function, flow, blocks }
    }

    pub fn code(&self, block: &Part) -> &'a [Instr] {
        &self.function.code[block.code.clone()]
    }

    /// Each statement of `code`, but for the labels: as it stands in the source, or else one for each instruction.
    pub fn statements(&self, code: &[Instr], as_written: bool, speller: &mut Speller) -> Vec<String> {
        let is_quoted = as_written && self.program.notation != Notation::BrilJson;
        let code: Vec<&Instr> = code.iter().filter(|instr| !matches!(instr.head.op, Op::Label | Op::Nop)).collect();
        let text = |instrs: &[&Instr]| {
            let quoted = is_quoted.then(|| self.source(instrs[0])).flatten();
            quoted
                .unwrap_or_else(|| instrs.iter().map(|instr| self.spell(instr, speller)).collect::<Vec<_>>().join("; "))
        };
        code.chunk_by(|a, b| as_written && a.statement == b.statement).map(text).collect()
    }

    /// An instruction in the plain notation. What that cannot say is quoted from the source.
    pub fn spell(&self, instr: &Instr, speller: &mut Speller) -> String {
        let quoted = matches!(instr.head.op, Op::Opaque | Op::OpaqueJump).then(|| self.source(instr)).flatten();
        quoted.unwrap_or_else(|| speller.statement(instr, self.program.style))
    }

    /// The text of the statement that `instr` comes from, on one line.
    pub fn source(&self, instr: &Instr) -> Option<String> {
        let text = self.program.source.get(self.function.span(instr)?.range())?;
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
