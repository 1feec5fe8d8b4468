//! The pipeline: which passes run at each level, and in what order.

use std::any::Any;
use std::sync::Arc;

use crate::algebra::{self, Ranges, Search};
use crate::cost::CostModel;
use crate::dag::{Block, Builder};
use crate::flow::{FlowGraph, Liveness, hoist, propagate, prune, tidy_jumps};
use crate::ir::{Dialect, Function, Op, translate};
use crate::number::Ty;
use crate::options::Shared;
use crate::schedule::Scheduler;
use crate::{Algebra, Error, Level, Options, Precision, Program, ViewOptions};

/// How often the passes across blocks are repeated while they still shorten the code.
const GLOBAL_ROUNDS: usize = 4;

/// What has just been done to a function with several blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    Start,
    Pruning,
    Blocks,
    Hoisting,
    Propagation,
    Jumps,
}

pub(crate) type Watcher<'a> = &'a mut dyn FnMut(Pass, &Function);

impl Program {
    /// The same program with fewer operations.
    ///
    /// ```
    /// use dagopt::{Level, Target};
    ///
    /// let program = dagopt::parse("y = a*c + a*d + b*c + b*d", &Default::default())?;
    /// let optimized = program.optimize(&Level::O2.into())?;
    /// assert_eq!(optimized.counts().operations(), 3);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it is [cancelled](Options::cancel), and if a result of the search fails its check, which is a bug.
    pub fn optimize(&self, options: &Options) -> Result<Program, Error> {
        self.optimize_watched(options, &mut |_, _| {})
    }

    /// `watch` sees a function with several blocks after each pass.
    pub(crate) fn optimize_watched(&self, options: &Options, watch: Watcher) -> Result<Program, Error> {
        let dialect = self.dialect_under(options);
        let size = self.functions.iter().map(|function| function.code.len()).sum();
        let mut search = Search::new(options, CostModel::new(self.dialect).minimizing(options.cost), size);
        let functions = self.functions.iter().map(|function| optimize_function(function, dialect, &mut search, watch));
        let functions = functions.collect::<Result<_, _>>()?;
        if options.level == Level::O3 {
            options.report(1.0);
        }
        Ok(self.with_functions(functions))
    }

    pub(crate) fn dialect_under(&self, options: &Options) -> Dialect {
        let real_as = if options.precision == Precision::Single { Ty::F32 } else { Ty::F64 };
        Dialect { keeps_accuracy: options.algebra == Algebra::Stable, real_as, ..self.dialect }
    }
}

fn optimize_function(
    function: &Function,
    dialect: Dialect,
    search: &mut Search,
    watch: Watcher,
) -> Result<Function, Error> {
    let level = search.options.level;
    search.options.unless_cancelled()?;
    if level == Level::O0 {
        return Ok(translate(function).into_owned());
    }
    let graph = FlowGraph::new(function);
    if graph.is_straight() && !function.code.last().is_some_and(|last| level > Level::O1 && last.head.op.has_target()) {
        return optimize_blocks(function, &graph, dialect, level, search);
    }
    let mut locally = |mut function: Function, level, watch: Watcher| {
        prune(&mut function);
        watch(Pass::Pruning, &function);
        optimize_blocks(&function, &FlowGraph::new(&function), dialect, level, search)
            .inspect(|function| watch(Pass::Blocks, function))
    };
    // Each level starts from the result of the one below, and so cannot end with more operations.
    let mut best = function.clone();
    watch(Pass::Start, &best);
    for stage in [Level::O1, Level::O2].into_iter().filter(|&stage| stage <= level) {
        for _ in 0..GLOBAL_ROUNDS {
            let length = best.code.len();
            if stage == Level::O2 {
                if !dialect.single_assignment {
                    best = hoist(best, dialect);
                    watch(Pass::Hoisting, &best);
                }
                best = propagate(best, dialect);
                watch(Pass::Propagation, &best);
                if !dialect.single_assignment {
                    best = tidy_jumps(&best, dialect);
                    watch(Pass::Jumps, &best);
                }
            }
            best = locally(best, stage, watch)?;
            if best.code.len() >= length || dialect.single_assignment && stage == Level::O1 {
                break;
            }
        }
    }
    if level == Level::O3 { locally(best, level, watch) } else { Ok(best) }
}

/// The algebra of the highest level that brings in no operator with side effects.
fn simplify(
    block: Block,
    function: &Function,
    ranges: Ranges,
    level: Level,
    search: &mut Search,
) -> Result<Block, Error> {
    let overloaded = &function.frame.overloaded;
    if overloaded.is_empty() {
        return algebra::optimize(block, ranges, level, search);
    }
    for level in [Level::O3, Level::O2].into_iter().filter(|&lower| lower <= level) {
        let simpler = algebra::optimize(block.clone(), ranges, level, search)?;
        let uses = simpler.count_uses();
        let mut heads = simpler.dag.ids().filter(|node| uses[node.index()] > 0).map(|node| simpler.dag.head(node));
        if heads.all(|head| head.clobbers() || !overloaded.contains(&head.op)) {
            return Ok(simpler);
        }
    }
    Ok(block)
}

/// Optimizes each block under its own live-out set.
fn optimize_blocks(
    function: &Function,
    graph: &FlowGraph,
    dialect: Dialect,
    level: Level,
    search: &mut Search,
) -> Result<Function, Error> {
    let mut liveness = Liveness::new(function, graph, dialect);
    let mut builder = Builder::new(function, dialect, level > Level::O1);
    builder.applies_identities = search.options.has_textbook_identities();
    let mut scheduler = Scheduler::new(function);
    let mut out = function.emptied();
    for index in 0..graph.blocks.len() {
        let (code, is_live) = (graph.code(function, index), liveness.after(index));
        let start = out.code.len();
        code.iter().take(1).filter(|first| first.head.op == Op::Label).for_each(|label| out.push_from(function, label));
        let mut block = builder.build(code, is_live, graph.blocks[index].successors.is_empty(), &mut ());
        search.options.unless_cancelled()?;
        if level > Level::O1 {
            let reads_pointers = block.steps.iter().any(|step| block.dag.op(step.node) == Op::LoadPointer);
            search.enter_block(code.len());
            block = simplify(block, function, &|var| function.range(var, graph.is_straight()), level, search)?;
            if reads_pointers {
                block.drop_unseen_assignments(function, is_live);
            }
        }
        scheduler.schedule(&block, &is_live, &mut out);
        // Where copies and constants cost an instruction, fewer operations can still mean more instructions.
        if search.model.counts_instructions() && out.code.len() - start > code.len() {
            out.code.truncate(start);
            code.iter().for_each(|instr| out.push_from(function, instr));
        }
    }
    Ok(out)
}

impl Shared for Program {}

impl ViewOptions {
    /// What the program optimizes to under these options, so that a view need not search again.
    #[must_use]
    pub fn result(self, optimized: Program) -> Self {
        Self { result: Some(Arc::new(optimized)), ..self }
    }

    pub(crate) fn known_result(&self) -> Option<Program> {
        (self.result.as_deref()? as &dyn Any).downcast_ref().cloned()
    }
}
