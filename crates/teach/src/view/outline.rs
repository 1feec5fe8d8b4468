//! A function's basic blocks as its reader sees them, with no trace of how a notation was lowered.

use std::borrow::Cow;
use std::ops::Range;

use dagopt_core::limits::{LIVE_SET_BYTES, LIVE_SET_SIZE};
use dagopt_core::{
    Error, FlowGraph, Function, Instr, LiveSets, Notation, Op, Program, Span, Speller, Var, read_elsewhere, translate,
};
use rustc_hash::FxHashSet;

use crate::say;

/// A program, made ready to be shown.
pub(crate) struct Listing<'a> {
    pub program: Cow<'a, Program>,
    /// Whether its instructions are still those of its statements.
    is_as_written: bool,
    /// Whether its source is the one that the user gave.
    has_spans: bool,
}

impl Listing<'_> {
    pub fn as_written(program: &Program) -> Listing<'_> {
        let shown = match &program.extra {
            Some(extra) => extra.shown(program),
            None if !program.source.is_empty() => None,
            None => Some(program.with_functions(vec![one_by_one(&program.functions[0])])),
        };
        Listing {
            program: shown.map_or(Cow::Borrowed(program), Cow::Owned),
            is_as_written: true,
            has_spans: !program.source.is_empty(),
        }
    }

    pub fn optimized(mut program: Program) -> Listing<'static> {
        // Only its own writer can spell LLVM IR.
        if let Some(shown) = program.extra.as_ref().and_then(|extra| extra.shown(&program)) {
            return Listing { program: Cow::Owned(shown), is_as_written: true, has_spans: false };
        }
        for function in
            program.functions.iter_mut().filter(|own| own.code.iter().any(|instr| instr.head.op.has_target()))
        {
            // A temporary that passes from one block to another is shown as a leaf.
            let passes = read_elsewhere(function, &FlowGraph::new(function));
            function.name_temporaries(|var| passes[var.index()]);
        }
        let has_spans = !program.source.is_empty();
        Listing { program: Cow::Owned(program), is_as_written: false, has_spans }
    }

    /// The code with one operator in each statement, and a name for each value. LLVM IR has that form already.
    pub fn three_address(program: Program) -> Listing<'static> {
        if program.notation == Notation::Llvm {
            return Listing::optimized(program);
        }
        // A branch of Bril stays one statement.
        let is_as_written = program.notation != Notation::Tac
            && program.functions.iter().all(|function| function.variable_count() == function.frame.names.len());
        let functions = program
            .functions
            .iter()
            .map(|function| if is_as_written { function.clone() } else { one_by_one(function) });
        Listing { program: Cow::Owned(program.with_functions(functions.collect())), is_as_written, has_spans: false }
    }

    pub fn outlines(&self) -> Vec<Outline<'_>> {
        self.program.functions.iter().map(|function| Outline::new(self, function)).collect()
    }
}

/// Code that was built and not written, with a statement for each instruction.
fn one_by_one(function: &Function) -> Function {
    let mut function = translate(function).into_owned();
    function.name_temporaries(|_| true);

    function.code.iter_mut().zip(0..).for_each(|(instr, index)| instr.statement = index);
    function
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
    if is_branch { function.frame.successors.get(&jump.head.aux)?[..].try_into().ok() } else { None }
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

    /// The block that holds the instruction at this index.
    pub fn block_of(&self, index: usize) -> usize {
        self.blocks.partition_point(|block| block.code.end <= index)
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
        if self.listing.has_spans { self.function.span(instr) } else { None }
    }

    /// What the phis of the following blocks take from this one.
    pub fn passed_on(&self, block: &Part) -> impl Iterator<Item = Var> {
        self.code(block).iter().filter(|instr| instr.head.op == Op::Nop).flat_map(|instr| self.function.reads(instr))
    }

    /// One for each block.
    pub fn live_sets(&self) -> Result<Vec<LiveSets>, Error> {
        let (blocks, names) = (self.flow.blocks.len(), self.function.variable_count());
        let refusal = |size| Error::new(say::live_sets_too_large(size));
        if blocks.saturating_mul(names) > LIVE_SET_SIZE {
            return Err(refusal(say::too_many_live_names(blocks, names, LIVE_SET_SIZE)));
        }
        let mut sets = LiveSets::of_blocks(self.function, &self.flow, LIVE_SET_BYTES)
            .ok_or_else(|| refusal(say::live_sets_too_long(LIVE_SET_BYTES >> 20)))?;
        let of_block = |block: &Part| {
            let mut sets = std::mem::take(&mut sets[block.index]);
            sets.live_out.extend(self.passed_on(block));
            sets.live_out.sort_unstable();
            sets.live_out.dedup();
            sets
        };
        Ok(self.blocks.iter().map(of_block).collect())
    }

    /// For each instruction, the number of its statement, as [`Outline::statements`] counts them. A label has that of
    /// the statement after it.
    pub fn numbers(&self) -> Vec<usize> {
        let (mut numbers, mut count, mut last) = (Vec::new(), 0, None);
        for instr in &self.function.code {
            if matches!(instr.head.op, Op::Label | Op::Nop) {
                numbers.push(count + 1);
                continue;
            }
            count += usize::from(!self.listing.is_as_written || last != Some(instr.statement));
            last = Some(instr.statement);
            numbers.push(count);
        }
        numbers
    }

    /// Each statement of `code`, but for the labels: as it stands in the source, or else one for each instruction.
    pub fn statements(&self, code: &[Instr], speller: &mut Speller) -> Vec<String> {
        let as_written = self.listing.is_as_written;
        let is_quoted = as_written && self.program.notation != Notation::BrilJson;
        let code: Vec<&Instr> = code.iter().filter(|instr| !matches!(instr.head.op, Op::Label | Op::Nop)).collect();
        let text = |instrs: &[&Instr]| {
            let whole = match instrs[0] {
                first if !is_quoted || self.branching.contains(&first.statement) => None,
                first if self.program.is_quoted => self.source(first),
                _ => super::formula::statement(instrs, speller),
            };
            whole
                .unwrap_or_else(|| instrs.iter().map(|instr| self.spell(instr, speller)).collect::<Vec<_>>().join("; "))
        };
        code.chunk_by(|a, b| as_written && a.statement == b.statement).map(text).collect()
    }

    /// An instruction in the plain notation. LLVM IR, which that cannot say, is quoted.
    pub fn spell(&self, instr: &Instr, speller: &mut Speller) -> String {
        let quoted = (self.program.notation == Notation::Llvm).then(|| self.source(instr)).flatten();
        quoted.unwrap_or_else(|| speller.statement(instr, self.program.style))
    }

    /// The text of the statement that `instr` comes from, on one line.
    pub fn source(&self, instr: &Instr) -> Option<String> {
        let text = self.program.source.get(self.function.span(instr)?.range())?;
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
