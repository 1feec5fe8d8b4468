//! A block's DAG as it is shown.

use dagopt_core::{Function, Instr, Level, Liveness, Op, Span, Var, ViewOptions};
use dagopt_search::dag::Builder;
use rustc_hash::FxHashSet;

use super::Outline;
use super::record::Recorder;

pub(crate) struct Graph {
    pub function: String,
    pub block: String,
    /// The number of `nodes[0]`. The numbers run on from block to block.
    pub first: usize,
    pub nodes: Vec<Node>,
    pub reads: Vec<String>,
    pub defines: Vec<String>,
    /// The names of `defines` that are needed after the block.
    pub live: Vec<String>,
    /// What each operator did, if that was kept. A "step" is an index into this.
    pub history: Vec<Moment>,
}

pub(crate) struct Moment {
    /// The place of its statement in the block.
    pub statement: usize,
    pub acts: Vec<Act>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A value from outside, with a subscript where its name stands for other values too.
    Input(Option<u32>),
    Constant,
    Operation,
}

pub(crate) struct Node {
    pub op: Op,
    pub kind: Kind,
    /// The name, the constant or the operator.
    pub label: String,
    pub operands: Vec<usize>,
    /// Every name that was ever attached.
    pub names: Vec<Name>,
    /// The statements of the source that compute or name it.
    pub spans: Vec<Span>,
    /// The step that created it.
    pub step: usize,
    /// For a load, the step after which it could no longer be reused.
    pub killed: Option<usize>,
    pub is_dead: bool,
}

/// A name's stay on a node.
pub(crate) struct Name {
    pub text: String,
    pub attached: usize,
    pub removed: Option<usize>,
    pub is_live: bool,
}

/// One thing that the builder did. Nodes are indices into [`Graph::nodes`].
pub(crate) enum Act {
    /// A new leaf, for a constant or for a name's value from outside.
    Leaf(usize),
    LookedUp {
        text: String,
        node: usize,
    },
    Created(usize),
    Found(usize),
    /// An identity has given this node for the operation.
    Rewritten(usize),
    Folded {
        expression: String,
        value: String,
    },
    /// A constant condition has chosen an operand.
    Chosen {
        condition: String,
        node: usize,
    },
    Forwarded {
        store: usize,
        node: usize,
    },
    Killed(usize),
    /// A call or a pointer may have changed every variable that it can reach.
    Clobbered(usize),
    Attached {
        name: String,
        node: usize,
        from: Option<usize>,
    },
}

impl Node {
    /// The names that it has at the end of the block.
    pub fn final_names(&self) -> impl Iterator<Item = &Name> {
        self.names.iter().filter(|name| name.removed.is_none())
    }

    pub fn name_list(&self) -> String {
        self.final_names().map(|name| name.text.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// The label with its subscript, as plain text.
    pub fn text(&self) -> String {
        let Kind::Input(Some(subscript)) = self.kind else { return self.label.clone() };
        let lower = |digit: char| char::from_u32('₀' as u32 + digit.to_digit(10)?);
        self.label.chars().chain(subscript.to_string().chars().filter_map(lower)).collect()
    }
}

/// The names that some code reads before it assigns them, and those that it assigns.
#[derive(Default)]
pub(crate) struct BlockNames {
    pub reads: Vec<Var>,
    pub defines: Vec<Var>,
}

impl BlockNames {
    pub fn of(function: &Function, code: &[Instr]) -> BlockNames {
        let (mut names, mut met, mut defined) = (BlockNames::default(), FxHashSet::default(), FxHashSet::default());
        for instr in code.iter().filter(|instr| instr.head.op != Op::Nop) {
            names.reads.extend(function.reads(instr).filter(|&var| met.insert(var)));
            met.extend(instr.dest.some());
            names.defines.extend(instr.dest.some().filter(|&var| defined.insert(var)));
        }
        names
    }
}

impl Graph {
    /// At -O0 these are the syntax trees.
    pub fn of_blocks(outlines: &[Outline], options: &ViewOptions, keeps_history: bool) -> Vec<Graph> {
        let (mut graphs, mut first) = (Vec::new(), 1);
        for outline in outlines {
            let (function, dialect) = (outline.function, outline.program.dialect_under(&options.optimize));
            let mut liveness = Liveness::new(function, &outline.flow, dialect);
            let mut builder = Builder::new(function, dialect, false);
            builder.applies_identities = options.optimize.has_textbook_identities();
            for block in &outline.blocks {
                let (code, is_used) = (outline.flow.code(function, block.index), liveness.after(block.index));
                let passed_on: FxHashSet<Var> = outline.passed_on(block).collect();
                let is_live = |var: Var| is_used(var) || passed_on.contains(&var);
                let is_last = outline.flow.blocks[block.index].successors.is_empty();
                let (nodes, history) = if options.optimize.level == Level::O0 {
                    Recorder::<false>::new(outline, code, keeps_history).record(&mut builder, is_live, is_last)
                } else {
                    Recorder::<true>::new(outline, code, keeps_history).record(&mut builder, is_live, is_last)
                };
                let names = BlockNames::of(function, code);
                let count = nodes.len();
                graphs.push(Graph {
                    function: function.frame.name.clone(),
                    block: block.name.clone(),
                    first,
                    nodes,
                    reads: outline.names(&names.reads),
                    defines: outline.names(&names.defines),
                    live: outline.names(names.defines.iter().filter(|&&var| is_live(var))),
                    history,
                });
                first += count;
            }
        }
        graphs
    }

    /// `n1`, `n2`, ...
    pub fn id(&self, node: usize) -> String {
        format!("n{}", self.first + node)
    }

    pub fn operand_list(&self, node: usize) -> String {
        self.nodes[node].operands.iter().map(|&operand| self.id(operand)).collect::<Vec<_>>().join(", ")
    }

    /// The block's name, after that of its function.
    pub fn title(&self) -> String {
        format!("{} {}", self.function, self.block).trim_start().to_owned()
    }
}
