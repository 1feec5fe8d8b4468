//! The pipeline: which passes run at each level, and in what order.

use crate::algebra::{self, Ranges, Search};
use crate::cost::CostModel;
use crate::dag::{Block, Builder, Rules};
use crate::flow::{FlowGraph, Liveness, hoist, propagate, prune, tidy_jumps};
use crate::ir::{Dialect, Function, Op, translate};
use crate::schedule::Scheduler;
use crate::{Algebra, Error, Level, Options, Program};

/// How often the passes across blocks are repeated while they still shorten the code.
const GLOBAL_ROUNDS: usize = 4;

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
    /// Only [`ErrorKind::Internal`](crate::ErrorKind::Internal), if a result of the search fails its check.
    pub fn optimize(&self, options: &Options) -> Result<Program, Error> {
        Ok(self.optimize_with_rules(options)?.0)
    }

    /// Also says which rules of algebra applied.
    pub(crate) fn optimize_with_rules(&self, options: &Options) -> Result<(Program, Rules), Error> {
        let dialect = Dialect { keeps_accuracy: options.algebra == Algebra::Stable, ..self.dialect };
        let size = self.functions.iter().map(|function| function.code.len()).sum();
        let (mut search, mut rules) = (Search::new(options, CostModel::new(self.dialect), size), Rules::default());
        let functions =
            self.functions.iter().map(|function| optimize_function(function, dialect, &mut search, &mut rules));
        let functions = functions.collect::<Result<_, _>>()?;
        if options.level == Level::O3 {
            options.report(1.0);
        }
        Ok((self.with_functions(functions), rules))
    }
}

fn optimize_function(
    function: &Function,
    dialect: Dialect,
    search: &mut Search,
    rules: &mut Rules,
) -> Result<Function, Error> {
    let level = search.options.level;
    if level == Level::O0 {
        return Ok(translate(function).into_owned());
    }
    let graph = FlowGraph::new(function);
    if graph.is_straight() && !function.code.last().is_some_and(|last| level > Level::O1 && last.head.op.has_target()) {
        return optimize_blocks(function, &graph, dialect, level, search, rules);
    }
    let mut locally = |mut function: Function, level| {
        prune(&mut function);
        optimize_blocks(&function, &FlowGraph::new(&function), dialect, level, search, rules)
    };
    // Each level starts from the result of the one below, and so cannot end with more operations.
    let mut best = function.clone();
    for stage in [Level::O1, Level::O2].into_iter().filter(|&stage| stage <= level) {
        for _ in 0..GLOBAL_ROUNDS {
            let length = best.code.len();
            if stage == Level::O2 {
                if !dialect.single_assignment {
                    best = hoist(best, dialect);
                }
                best = propagate(best, dialect);
                if !dialect.single_assignment {
                    best = tidy_jumps(&best, dialect);
                }
            }
            best = locally(best, stage)?;
            if best.code.len() >= length || dialect.single_assignment && stage == Level::O1 {
                break;
            }
        }
    }
    if level == Level::O3 { locally(best, level) } else { Ok(best) }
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
    rules: &mut Rules,
) -> Result<Function, Error> {
    let mut liveness = Liveness::new(function, graph, dialect);
    let mut builder = Builder::new(function, dialect, level > Level::O1);
    let mut scheduler = Scheduler::new(function);
    let mut out = function.emptied();
    for index in 0..graph.blocks.len() {
        let (code, is_live) = (graph.code(function, index), liveness.after(index));
        let start = out.code.len();
        code.iter().take(1).filter(|first| first.head.op == Op::Label).for_each(|label| out.push_from(function, label));
        let mut block = builder.build(code, is_live, graph.blocks[index].successors.is_empty(), &mut ());
        if level > Level::O1 {
            let reads_pointers = block.steps.iter().any(|step| block.dag.op(step.node) == Op::LoadPointer);
            search.enter_block(code.len());
            block = simplify(block, function, &|var| function.range(var, graph.is_straight()), level, search)?;
            rules.extend(block.dag.rules);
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
