//! Which passes run at each level, and in what order.

use std::borrow::Cow;

use dagopt_core::{
    CostModel, Dialect, Effect, Error, FlowGraph, Function, Instr, Level, Liveness, Math, Op, Options, Program, Ty,
    Var, translate,
};

use crate::algebra::{self, Search};
use crate::dag::{Block, Builder};
use crate::fragile;
use crate::passes::{hoist, is_no_longer, propagate, prune, reduce_strength, reuse_at_joins, rotate_loops, tidy_jumps};
use crate::ranges::InputRanges;
use crate::schedule::Scheduler;

/// How often the passes across blocks are repeated while they still shorten the code.
const GLOBAL_ROUNDS: usize = 6;
/// A block of up to so many instructions is looked over before its DAG is built.
const SHORT_BLOCK: usize = 8;
/// Strength reduction tidies the whole function for each loop that it tries, so both are limited.
const MOST_REDUCTIONS: usize = 16;
const LONGEST_REDUCED: usize = 2000;
const TIDYING_ROUNDS: usize = 2;

/// What has just been done to a function with several blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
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

type Watcher<'a> = &'a mut dyn FnMut(Pass, &Function);

/// The same program with fewer operations.
pub fn optimize(program: &Program, options: &Options) -> Result<Program, Error> {
    optimize_watched(program, options, &mut |_, _| {})
}

/// `watch` sees a function with several blocks after each pass.
pub fn optimize_watched(program: &Program, options: &Options, watch: Watcher) -> Result<Program, Error> {
    let options = &options.for_one_run();
    let size = program.functions.iter().map(|function| function.code.len()).sum();
    let search = Search::new(options, CostModel::new(program.dialect).minimizing(options.cost), size);

    let mut optimizer = Optimizer { dialect: program.dialect_under(options), search };
    let mut functions = Vec::with_capacity(program.functions.len());
    for (index, function) in program.functions.iter().enumerate() {
        // A function that the user has declared to have side effects is as good as missing.
        let is_there = |&math: &Math| options.platform.has(math) && !function.frame.impure.contains(&Op::Math(math));
        optimizer.dialect.platform = options.platform.functions(Math::ALL.iter().copied().filter(is_there));
        let optimized = optimizer.function(function, watch)?;
        let is_taken = program.extra.as_ref().is_none_or(|extra| extra.takes(index, &optimized));
        functions.push(if is_taken { optimized } else { function.clone() });
    }
    if options.level == Level::O3 {
        options.report(1.0);
    }
    Ok(program.with_functions(functions))
}

struct Optimizer<'a> {
    dialect: Dialect,
    search: Search<'a>,
}

impl Optimizer<'_> {
    fn function(&mut self, function: &Function, watch: Watcher) -> Result<Function, Error> {
        let level = self.search.options.level;
        self.search.options.unless_cancelled()?;
        // From -O2 on, a block gets its marks when its DAG is built. That is too late only if other passes come first.
        let is_early = level < Level::O2 || function.code.iter().any(|instr| instr.head.op.has_target());
        let function = &*if is_early { fragile::marked(function, self.dialect) } else { Cow::Borrowed(function) };
        if level == Level::O0 {
            return Ok(translate(function).into_owned());
        }
        let has_labels = function.code.iter().skip(1).any(|instr| instr.head.op == Op::Label);
        let ends_with_jump = function.code.last().is_some_and(|last| last.head.op.has_target());
        if !has_labels && (level == Level::O1 || !ends_with_jump) {
            let graph = FlowGraph::new(function);
            if graph.is_straight() {
                return self.blocks(function, &graph, level);
            }
        }
        // Each level starts from the result of the one below, and so no path can end up longer.
        let mut best = function.clone();
        watch(Pass::Start, &best);
        for _ in 0..GLOBAL_ROUNDS {
            let length = best.code.len();
            best = self.locally(best, Level::O1, watch)?;
            if best.code.len() >= length || self.dialect.single_assignment {
                break;
            }
        }
        if level > Level::O1 {
            best = self.across_blocks(best, watch)?;
            best = self.reduce_loops(best, watch)?;
        }
        if level == Level::O3 {
            best = self.locally(best, level, watch)?;
        }
        Ok(best)
    }

    fn locally(&mut self, mut function: Function, level: Level, watch: Watcher) -> Result<Function, Error> {
        prune(&mut function);
        watch(Pass::Pruning, &function);
        let function = self.blocks(&function, &FlowGraph::new(&function), level)?;
        watch(Pass::Blocks, &function);
        Ok(function)
    }

    /// Repeats the passes of -O2 while they change the code.
    fn across_blocks(&mut self, mut function: Function, watch: Watcher) -> Result<Function, Error> {
        let (dialect, has_own_jumps) = (self.dialect, !self.dialect.single_assignment);
        let options = self.search.options;
        for round in 0..GLOBAL_ROUNDS {
            let length = function.code.len();
            let mut apply = |pass, edit: fn(&Function, Dialect) -> Option<Function>| {
                options.unless_cancelled()?;
                let has_changed = edit(&function, dialect).map(|new| function = new).is_some();
                watch(pass, &function);
                Ok::<bool, Error>(has_changed)
            };
            if has_own_jumps && round == 0 {
                // What leaves a loop's test beforehand is not copied with it.
                apply(Pass::Hoisting, hoist)?;
                apply(Pass::Rotation, rotate_loops)?;
            }
            let has_hoisted = has_own_jumps && apply(Pass::Hoisting, hoist)?;
            let has_reused = has_own_jumps && apply(Pass::Joins, reuse_at_joins)?;
            options.unless_cancelled()?;
            function = propagate(function, dialect);
            watch(Pass::Propagation, &function);
            if has_own_jumps {
                function = tidy_jumps(&function, dialect);
                watch(Pass::Jumps, &function);
            }
            function = self.locally(function, Level::O2, watch)?;
            if function.code.len() >= length && !has_hoisted && !has_reused {
                break;
            }
        }
        Ok(function)
    }

    /// Each loop is tried on its own, and is reduced only if that lengthens no path.
    fn reduce_loops(&mut self, mut best: Function, watch: Watcher) -> Result<Function, Error> {
        if self.dialect.single_assignment || best.code.len() > LONGEST_REDUCED {
            return Ok(best);
        }
        let mut skipped = 0;
        for _ in 0..MOST_REDUCTIONS {
            let Some(mut reduced) = reduce_strength(&best, self.dialect, skipped) else { break };
            for _ in 0..TIDYING_ROUNDS {
                reduced = self.locally(propagate(reduced, self.dialect), Level::O2, &mut |_, _| ())?;
            }
            if is_no_longer(&reduced, &best) {
                watch(Pass::Induction, &reduced);
                best = self.across_blocks(reduced, watch)?;
            } else {
                skipped += 1;
            }
        }
        Ok(best)
    }

    /// Optimizes each block under its own live-out set.
    fn blocks(&mut self, function: &Function, graph: &FlowGraph, level: Level) -> Result<Function, Error> {
        let mut liveness = Liveness::new(function, graph, self.dialect);
        let mut builder = Builder::new(function, self.dialect, level > Level::O1);
        builder.applies_identities = self.search.options.has_textbook_identities();
        builder.takes_all_as_fragile = level > Level::O1 && self.dialect.keeps_accuracy && self.dialect.ty == Ty::REAL;
        let mut scheduler = Scheduler::new(function);
        let mut out = function.emptied();
        out.code.reserve(function.code.len());
        for index in 0..graph.blocks.len() {
            let (code, is_live) = (graph.code(function, index), liveness.after(index));
            let start = out.code.len();
            if !builder.applies_identities && level == Level::O1 && is_finished(function, code, is_live) {
                code.iter().for_each(|instr| out.push_from(function, instr));
                continue;
            }
            if let Some(label) = code.first().filter(|first| first.head.op == Op::Label) {
                out.push_from(function, label);
            }
            let mut block = builder.build(code, is_live, graph.blocks[index].successors.is_empty(), &mut ());
            self.search.options.unless_cancelled()?;
            if level > Level::O1 {
                let reads_pointers = block.steps.iter().any(|step| block.dag.op(step.node) == Op::LoadPointer);
                self.search.enter_block(code.len());
                let ranges = &|var| function.range(var, graph.is_straight());
                if builder.takes_all_as_fragile {
                    fragile::mark(&mut block, &function.frame, ranges);
                }
                block = self.simplify(block, function, ranges, level)?;
                if reads_pointers {
                    block.drop_unseen_assignments(function, is_live);
                }
            }
            self.search.options.unless_cancelled()?;
            scheduler.schedule(&block, &is_live, &mut out);
            // Where copies and constants cost an instruction, fewer operations can still mean more instructions.
            if self.search.model.counts_instructions() && out.code.len() - start > code.len() {
                out.code.truncate(start);
                code.iter().for_each(|instr| out.push_from(function, instr));
            }
        }
        Ok(out)
    }

    /// The algebra of the highest level that brings in no operator with side effects.
    fn simplify(
        &mut self,
        block: Block,
        function: &Function,
        ranges: InputRanges,
        level: Level,
    ) -> Result<Block, Error> {
        let impure = &function.frame.impure;
        if impure.is_empty() {
            return algebra::optimize(block, ranges, level, &mut self.search);
        }
        for level in [Level::O3, Level::O2].into_iter().filter(|&lower| lower <= level) {
            let simpler = algebra::optimize(block.clone(), ranges, level, &mut self.search)?;
            let uses = simpler.count_uses();
            let mut heads = simpler.dag.ids().filter(|node| uses[node.index()] > 0).map(|node| simpler.dag.head(node));
            if heads.all(|head| head.clobbers() || !impure.contains(&head.op)) {
                return Ok(simpler);
            }
        }
        Ok(block)
    }
}

/// Whether a block is so short and plain that its DAG would give the same code back. Most blocks of a large function
/// are, and a look at them is much quicker than a DAG.
fn is_finished(function: &Function, code: &[Instr], is_live: impl Fn(Var) -> bool) -> bool {
    let stays = |(index, instr): (usize, &Instr)| {
        let (op, (before, after)) = (instr.head.op, (&code[..index], &code[index + 1..]));
        let mentions = |other: &Instr| other.dest == instr.dest || function.reads(other).any(|var| var == instr.dest);
        let is_needed = || is_live(instr.dest) || after.iter().any(mentions);
        let may_fold = op == Op::Copy || function.operands(instr).first().is_none_or(|first| first.var().is_none());
        let is_new = match instr.head.effect() {
            Effect::Pure => !may_fold && before.iter().all(|earlier| earlier.head.op != op) && is_needed(),
            Effect::Ordered => op != Op::Store && !instr.head.clobbers(),
            Effect::Pinned => false,
        };
        is_new && (instr.dest == Var::NONE || !before.iter().any(mentions))
    };
    code.len() <= SHORT_BLOCK && code.iter().enumerate().all(stays)
}
