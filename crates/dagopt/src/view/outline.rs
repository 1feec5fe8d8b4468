//! A function's basic blocks as its reader sees them, with no trace of how a notation was lowered.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::error::Span;
use crate::flow::{FlowGraph, LiveSets};
use crate::ir::{Function, Instr, Op, Speller, Var};
use crate::limits::{LIVE_SET_BYTES, LIVE_SET_SIZE};
use crate::tac::Style;
use crate::{Error, Notation, ParseOptions, Program, Target};

/// A program, made ready to be shown.
pub(crate) struct Listing<'a> {
    program: Cow<'a, Program>,
    /// Whether its source is the text of its statements.
    is_quoted: bool,
    /// Whether its source is the one that the user gave.
    has_spans: bool,
}

impl Listing<'_> {
    pub fn as_written(program: &Program) -> Listing<'_> {
        let program = match program.extra.as_ref().and_then(|extra| extra.shown(program)) {
            Some(functions) => Cow::Owned(program.with_functions(functions)),
            None => Cow::Borrowed(program),
        };
        Listing { program, is_quoted: true, has_spans: true }
    }

    pub fn optimized(mut program: Program) -> Result<Listing<'static>, Error> {
        if program.notation != Notation::Llvm {
            let has_blocks = |function: &&mut Function| function.code.iter().any(|instr| instr.head.op.has_target());
            program.functions.iter_mut().filter(has_blocks).for_each(Function::name_passing_temporaries);
            return Ok(Listing { program: Cow::Owned(program), is_quoted: false, has_spans: true });
        }
        // Only its own writer can spell LLVM IR.
        let again =
            crate::parse(program.emit(&Target::Same.into())?, &ParseOptions::default().notation(Notation::Llvm))?;
        Ok(Listing {
            program: Cow::Owned(Listing::as_written(&again).program.into_owned()),
            is_quoted: true,
            has_spans: false,
        })
    }

    pub fn outlines(&self) -> Vec<Outline<'_>> {
        self.program.functions.iter().map(|function| Outline::new(self, function)).collect()
    }
}

pub(crate) struct Outline<'a> {
    listing: &'a Listing<'a>,
    pub program: &'a Program,
    pub function: &'a Function,
    pub flow: FlowGraph,
    pub blocks: Vec<Part>,
    /// The statements whose choices have become jumps. They span several blocks, so none can quote them.
    branching: FxHashSet<u32>,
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

/// The labels of a conditional branch of LLVM that ends this code.
fn branch_targets(program: &Program, function: &Function, code: &[Instr]) -> Option<[u32; 2]> {
    let jump = code.last().filter(|last| last.head.op == Op::OpaqueJump)?;
    let is_branch = program.source.get(function.span(jump)?.range())?.trim_start().starts_with("br ");
    function.frame.successors.get(&jump.head.aux).filter(|_| is_branch)?[..].try_into().ok()
}

impl<'a> Outline<'a> {
    fn new(listing: &'a Listing, function: &'a Function) -> Outline<'a> {
        let (program, flow) = (&*listing.program, FlowGraph::new(function));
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
            let branch = branch_targets(program, function, flow.code(function, index));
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
                // LLVM's `br` names the block for true first.
                _ if branch.is_some() => [true, false]
                    .into_iter()
                    .zip(branch.into_iter().flatten())
                    .map(|(when, label)| Edge { to: part(flow.labelled(label)), when: Some(when) })
                    .collect(),
                _ => {
                    let inside = raw.successors.iter().map(|&next| part(Some(next)));
                    let leaves = raw.exits || raw.successors.is_empty();
                    inside.chain(leaves.then_some(None)).map(|to| Edge { to, when: None }).collect()
                }
            };
        }
        let labels =
            function.code.iter().filter(|instr| instr.head.op == Op::Label && program.notation == Notation::Tac);
        let branching = labels.map(|label| label.statement).collect();
        Outline { listing, program, function, flow, blocks, branching }
    }

    pub fn code(&self, block: &Part) -> &'a [Instr] {
        &self.function.code[block.code.clone()]
    }

    /// Empty for a temporary that has no name yet.
    pub fn name(&self, var: Var) -> String {
        let sigil = if self.program.notation == Notation::Llvm { "%" } else { "" };
        [sigil, self.function.name(var)].concat()
    }

    pub fn names<'v>(&self, vars: impl IntoIterator<Item = &'v Var>) -> Vec<String> {
        vars.into_iter().map(|&var| self.name(var)).filter(|name| !name.is_empty()).collect()
    }

    /// Where `instr` stands in the user's text.
    pub fn span(&self, instr: &Instr) -> Option<Span> {
        self.function.span(instr).filter(|_| self.listing.has_spans)
    }

    /// What the phis of the following blocks take from this one.
    pub fn passed_on(&self, block: &Part) -> impl Iterator<Item = Var> {
        self.code(block).iter().filter(|instr| instr.head.op == Op::Nop).flat_map(|instr| self.function.reads(instr))
    }

    /// One for each block.
    pub fn live_sets(&self) -> Result<Vec<LiveSets>, Error> {
        let (blocks, names) = (self.flow.blocks.len(), self.function.variable_count());
        let refusal = |size: String| Error::new(format!("the live sets are too large to list: {size}"));
        if blocks.saturating_mul(names) > LIVE_SET_SIZE {
            return Err(refusal(format!("{blocks} blocks times {names} names is more than {LIVE_SET_SIZE}")));
        }
        let mut sets = LiveSets::of_blocks(self.function, &self.flow, LIVE_SET_BYTES)
            .ok_or_else(|| refusal(format!("they take more than {} MiB, which is the limit", LIVE_SET_BYTES >> 20)))?;
        let of_block = |block: &Part| {
            let mut sets = std::mem::take(&mut sets[block.index]);
            sets.live_out.extend(self.passed_on(block));
            sets.live_out.sort_unstable();
            sets.live_out.dedup();
            sets
        };
        Ok(self.blocks.iter().map(of_block).collect())
    }

    /// Each statement of `code`, but for the labels: as it stands in the source, or else one for each instruction.
    pub fn statements(&self, code: &[Instr], speller: &mut Speller) -> Vec<String> {
        let as_written = self.listing.is_quoted;
        let is_quoted = as_written && self.program.notation != Notation::BrilJson;
        let code: Vec<&Instr> = code.iter().filter(|instr| !matches!(instr.head.op, Op::Label | Op::Nop)).collect();
        let text = |instrs: &[&Instr]| {
            let quoted =
                (is_quoted && !self.branching.contains(&instrs[0].statement)).then(|| self.source(instrs[0])).flatten();
            quoted
                .unwrap_or_else(|| instrs.iter().map(|instr| self.spell(instr, speller)).collect::<Vec<_>>().join("; "))
        };
        code.chunk_by(|a, b| as_written && a.statement == b.statement).map(text).collect()
    }

    /// An instruction in the plain notation. LLVM IR, which that cannot say, is quoted.
    pub fn spell(&self, instr: &Instr, speller: &mut Speller) -> String {
        let quoted = (self.program.notation == Notation::Llvm).then(|| self.source(instr)).flatten();
        quoted.unwrap_or_else(|| speller.statement(instr, Style::of(self.program)))
    }

    /// The text of the statement that `instr` comes from, on one line.
    pub fn source(&self, instr: &Instr) -> Option<String> {
        let text = self.program.source.get(self.function.span(instr)?.range())?;
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
