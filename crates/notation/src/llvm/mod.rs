//! LLVM IR as text.
//!
//! Arithmetic and pure intrinsics become ordinary instructions. Every other instruction is opaque: its text is kept, with the
//! places at which it names values. Phis and debug records stay out of the code altogether, so to the optimizer
//! a phi is an input and its operands are results. The text outside function bodies is copied as it is.

mod access;
mod arithmetic;
mod attributes;
mod body;
mod expand;
mod intrinsics;
mod lanes;
mod lex;
mod lines;
mod phis;
mod read;
mod types;
mod write;

use std::ops::Range;

use dagopt_core::{Cost, CostModel, Dialect, Function, Span, Ty, Var};
use rustc_hash::FxHashMap;

pub(crate) use read::parse;

#[derive(Debug)]
pub(crate) struct Module {
    /// One for each function of the program.
    bodies: Vec<Body>,
    /// The `uselistorder` directives, which would be wrong once uses have changed.
    use_orders: Vec<Span>,
    /// How many functions are only copied.
    skipped: usize,
    /// The attributes of each group, such as `#0`.
    groups: FxHashMap<String, Span>,
    has_unusual_layout: bool,
}

/// What it takes to write a function back.
#[derive(Debug, Default)]
struct Body {
    /// Between the braces.
    text: Span,
    /// What stands before its name, each parameter, and what stands between those and its body.
    result: Span,
    parameters: Vec<Span>,
    attributes: Span,
    /// The number of the first unnamed value after the parameters.
    first_number: u32,
    /// By the symbol of their label.
    blocks: Vec<BlockText>,
    /// Beside the frame's statements.
    statements: Vec<Statement>,
    references: Vec<Reference>,
    /// The values that statements define, in order, but for scalar arithmetic.
    dests: Vec<(u32, Var)>,
    /// As it was read.
    cost: Cost,
    /// The lanes of the values that are vectors.
    lanes: FxHashMap<Var, u32>,
    /// The types of the arguments of each intrinsic, by its symbol. The result has that of the first.
    signatures: FxHashMap<u32, Vec<types::Type>>,
    /// The parameters that are `noalias`.
    unaliased: Vec<Var>,
}

impl Body {
    /// Whether this is new code. The optimizer gives the old back unless it has found some that is cheaper.
    fn is_improved_by(&self, function: &Function) -> bool {
        cost(function) < self.cost
    }

    fn lanes_of(&self, var: Var) -> u32 {
        self.lanes.get(&var).copied().unwrap_or(0)
    }

    fn dest(&self, statement: u32) -> Var {
        self.dests.binary_search_by_key(&statement, |entry| entry.0).map_or(Var::NONE, |place| self.dests[place].1)
    }

    /// What is copied of a statement.
    fn text(&self, function: &Function, statement: u32) -> Range<usize> {
        let index = statement as usize;
        (self.statements[index].start_and_kind >> 2) as usize..function.frame.statements[index].end as usize
    }

    fn references_of(&self, statement: u32) -> &[Reference] {
        let first = (statement as usize).checked_sub(1).map_or(0, |before| self.statements[before].references_end);
        &self.references[first as usize..self.statements[statement as usize].references_end as usize]
    }
}

/// Marks the product and the sum of an `llvm.fmuladd` that must round as it did. They are written as one call again.
const FUSED: u32 = 1;

#[derive(Clone, Debug, Default)]
struct BlockText {
    /// The variable that has its name.
    label: u32,
    is_labelled: bool,
    statements: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Arithmetic,
    Opaque,
    /// A phi or a landing pad, which must stand at the top of its block.
    Leading,
    /// Its uses keep no value alive.
    Debug,
}

/// There is one for each line, so it is packed.
#[derive(Clone, Copy, Debug)]
struct Statement {
    /// Where the text that is copied begins, times four, and the kind. That text is all after the `=`, or of
    /// arithmetic only its `!dbg`.
    start_and_kind: u32,
    /// Where its references end; they begin after those of the statement before.
    references_end: u32,
}

const _: () = assert!(dagopt_core::limits::INPUT_BYTES < 1 << 30);

impl Statement {
    fn new(kind: Kind, start: u32, references_end: usize) -> Statement {
        Statement { start_and_kind: start << 2 | kind as u32, references_end: references_end as u32 }
    }

    fn kind(self) -> Kind {
        [Kind::Arithmetic, Kind::Opaque, Kind::Leading, Kind::Debug][(self.start_and_kind & 3) as usize]
    }
}

/// A `%name` in text that is copied.
#[derive(Clone, Copy, Debug)]
struct Reference {
    span: Span,
    var: Var,
    /// Whether it is the next operand of the opaque instruction, and not a label or a use outside the code.
    is_operand: bool,
}

const DIALECT: Dialect = Dialect {
    single_assignment: true,
    poison: true,
    undefined_values: true,
    fast_math: true,
    constants_last: true,
    prefers_shifts: true,
    division_traps: true,
    has_negation: false,
    bare_calls: false,
    ..Dialect::plain(Ty::I64)
};

fn cost(function: &Function) -> Cost {
    let model = CostModel::new(DIALECT);
    function.code.iter().map(|instr| model.of_class(instr.head.op.class())).sum()
}

fn is_number(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit()) && name.bytes().all(|byte| byte.is_ascii_digit())
}
