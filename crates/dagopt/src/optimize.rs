//! The pipeline: which passes run at each level, and in what order.

use std::any::Any;
use std::sync::Arc;

use crate::algebra::{self, Ranges, Search};
use crate::cost::CostModel;
use crate::dag::{Block, Builder};
use crate::flow::{
    FlowGraph, Liveness, hoist, is_no_longer, propagate, prune, reduce_strength, reuse_at_joins, rotate_loops,
    tidy_jumps,
};
use crate::ir::{Dialect, Effect, Function, Instr, Op, translate};
use crate::number::Ty;
use crate::options::Shared;
use crate::schedule::Scheduler;
use crate::{Algebra, Error, Level, Options, Precision, Program, ViewOptions};

/// How often the passes across blocks are repeated while they still shorten the code.
const GLOBAL_ROUNDS: usize = 6;
/// A block of up to so many instructions is looked over before its DAG is built.
const SHORT_BLOCK: usize = 8;
/// Strength reduction tidies the whole function for each loop that it tries, so both are limited.
const MOST_REDUCTIONS: usize = 16;
const LONGEST_REDUCED: usize = 2000;

/// What has just been done to a function with several blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    Start,
    Pruning,
    Blocks,
    Rotation,
    Hoisting,
    Joins,
    Induction,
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
    let has_one_block = !function.code.iter().skip(1).any(|instr| instr.head.op == Op::Label);
    if let Some(graph) = has_one_block.then(|| FlowGraph::new(function)).filter(FlowGraph::is_straight)
        && !function.code.last().is_some_and(|last| level > Level::O1 && last.head.op.has_target())
    {
        return optimize_blocks(function, &graph, dialect, level, search);
    }
    let mut locally = |mut function: Function, level, watch: Watcher| {
        prune(&mut function);
        watch(Pass::Pruning, &function);
        optimize_blocks(&function, &FlowGraph::new(&function), dialect, level, search)
            .inspect(|function| watch(Pass::Blocks, function))
    };
    // Each level starts from the result of the one below, and so no path can end up longer.
    let mut best = function.clone();
    watch(Pass::Start, &best);
    for _ in 0..GLOBAL_ROUNDS {
        let length = best.code.len();
        best = locally(best, Level::O1, watch)?;
        if best.code.len() >= length || dialect.single_assignment {
            break;
        }
    }
    if level == Level::O1 {
        return Ok(best);
    }
    best = across_blocks(best, dialect, &mut locally, watch)?;
    // Each loop is tried on its own, and is reduced only if that lengthens no path.
    let mut skipped = 0;
    for _ in 0..if dialect.single_assignment || best.code.len() > LONGEST_REDUCED { 0 } else { MOST_REDUCTIONS } {
        let Some(reduced) = reduce_strength(&best, dialect, skipped) else { break };
        let tidied =
            (0..2).try_fold(reduced, |function, _| locally(propagate(function, dialect), Level::O2, &mut |_, _| ()))?;
        if is_no_longer(&tidied, &best) {
            watch(Pass::Induction, &tidied);
            best = across_blocks(tidied, dialect, &mut locally, watch)?;
        } else {
            skipped += 1;
        }
    }
    if level == Level::O3 { locally(best, level, watch) } else { Ok(best) }
}

/// Repeats the passes of -O2 while they change the code. `locally` optimizes each block.
fn across_blocks(
    mut function: Function,
    dialect: Dialect,
    locally: &mut dyn FnMut(Function, Level, Watcher) -> Result<Function, Error>,
    watch: Watcher,
) -> Result<Function, Error> {
    let has_own_jumps = !dialect.single_assignment;
    for round in 0..GLOBAL_ROUNDS {
        let (length, mut has_moved) = (function.code.len(), false);
        if has_own_jumps && round == 0 {
            // What leaves a loop's test beforehand is not copied with it.
            function = hoist(function, dialect).0;
            watch(Pass::Hoisting, &function);
            function = rotate_loops(function, dialect);
            watch(Pass::Rotation, &function);
        }
        for (pass, moving) in [(Pass::Hoisting, hoist as fn(_, _) -> _), (Pass::Joins, reuse_at_joins)]
            .into_iter()
            .filter(|_| has_own_jumps)
        {
            let (moved, has_changed) = moving(function, dialect);
            (function, has_moved) = (moved, has_moved || has_changed);
            watch(pass, &function);
        }
        function = propagate(function, dialect);
        watch(Pass::Propagation, &function);
        if has_own_jumps {
            function = tidy_jumps(&function, dialect);
            watch(Pass::Jumps, &function);
        }
        function = locally(function, Level::O2, watch)?;
        if function.code.len() >= length && !has_moved {
            break;
        }
    }
    Ok(function)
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

/// Whether a block whose values are all needed is so short that it plainly has nothing to share or to fold.
fn is_finished(function: &Function, code: &[Instr]) -> bool {
    let is_new = |(index, instr): (usize, &Instr)| {
        let is_folded =
            instr.head.op == Op::Copy || function.operands(instr).first().is_none_or(|first| first.var().is_none());
        instr.head.effect() == Effect::Ordered
            || !is_folded && code[..index].iter().all(|earlier| earlier.head.op != instr.head.op)
    };
    code.len() <= SHORT_BLOCK && code.iter().enumerate().all(is_new)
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
    // With one assignment for each variable, pruning has left nothing dead in a function of several blocks.
    let is_pruned =
        level == Level::O1 && dialect.single_assignment && !graph.is_straight() && !builder.applies_identities;
    let mut out = function.emptied();
    out.code.reserve(function.code.len());
    for index in 0..graph.blocks.len() {
        let (code, is_live) = (graph.code(function, index), liveness.after(index));
        let start = out.code.len();
        if is_pruned && is_finished(function, code) {
            code.iter().for_each(|instr| out.push_from(function, instr));
            continue;
        }
        code.iter().take(1).filter(|first| first.head.op == Op::Label).for_each(|label| out.push_from(function, label));
        let mut block = builder.build(code, is_live, graph.blocks[index].successors.is_empty(), &mut ());
        if graph.blocks.len() == 1 {
            builder.release();
        }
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
