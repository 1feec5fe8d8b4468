//! The construction of the DAG, told step by step. One outline of [`Part`]s is written as text or as a page.

mod derivation;
mod formula;
mod next_use;
#[cfg(feature = "pictures")]
mod page;
mod passes;
mod registers;
mod steps;
mod text;

use crate::error::Diagnostic;
use crate::flow::FlowGraph;
use crate::ir::Op;
use crate::limits::EXPLAINED_STATEMENTS;
use crate::message::say;
use crate::tac::Style;
use crate::view::{Flow, Graph, Listing, Outline, Table, list};
use crate::{Error, ExplainFormat, Language, Level, Notation, Program, Target, ViewOptions};
use passes::Passes;
use steps::Chapter;

enum Part<'a> {
    Heading(String),
    Sentence(String),
    List(Vec<String>),
    Table(Table),
    /// Only a page shows it; the text has a table that says the same.
    FlowPicture(&'a Flow),
    Steps(&'a [Chapter<'a>]),
    Graphs(&'a [Graph]),
    Code {
        source: &'a str,
        rebuilt: String,
    },
}

impl Program {
    /// Tells what each statement does to the DAG, which dead roots go, and what code is rebuilt.
    ///
    /// ```
    /// use dagopt::{ExplainFormat, ViewOptions};
    ///
    /// let program = dagopt::parse("x = a + b; y = a + b", &Default::default())?;
    /// let text = program.explain(ExplainFormat::Text, &ViewOptions::default())?;
    /// assert!(text.contains("Found n3 = n1 + n2: a common subexpression."));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past [`EXPLAINED_STATEMENTS`], and for a page with a picture past [`PICTURE_NODES`](crate::limits::PICTURE_NODES).
    pub fn explain(&self, format: ExplainFormat, options: &ViewOptions) -> Result<String, Error> {
        self.check_length()?;
        let listing = Listing::as_written(self);
        let (language, outlines) = (options.language, listing.outlines());
        let (graphs, flows) = (Graph::of_blocks(&outlines, options, true), flows(&outlines)?);
        let blocks = flows.iter().flat_map(|flow| &flow.blocks);
        let chapters: Vec<Chapter> =
            graphs.iter().zip(blocks).map(|(graph, block)| Chapter::new(graph, block, language)).collect();
        let mut passes = Passes::new(Style::of(self), language);
        // Only its own writer can spell LLVM IR.
        let mut watch = |pass, function: &_| {
            if self.notation != Notation::Llvm {
                passes.see(pass, function)
            }
        };
        let optimized = match options.known_result() {
            Some(known) if flows.iter().all(|flow| flow.blocks.len() <= 1) => known,
            // The search of -O3 comes after all passes that there are to watch.
            Some(known) => self
                .optimize_watched(&options.optimize.clone().level(options.optimize.level.min(Level::O2)), &mut watch)
                .and(Ok(known))?,
            None => self.optimize_watched(&options.optimize, &mut watch)?,
        };
        let result = Listing::optimized(optimized.clone())?;
        let rebuilt = result.outlines();
        let after = (options.optimize.level > Level::O1).then(|| Graph::of_blocks(&rebuilt, options, false));

        let mut parts: Vec<Part> =
            flows.iter().filter(|flow| flow.blocks.len() > 1).flat_map(|flow| leaders(flow, language)).collect();
        parts.extend([Part::Heading(say!(language, "Building the DAG", "构造 DAG")), Part::Steps(&chapters)]);
        if let Some(after) = &after {
            parts.extend(self.algebra_parts(&optimized, language));
            parts.extend([
                Part::Heading(say!(language, "The DAG before", "化简前的 DAG")),
                Part::Graphs(&graphs),
                Part::Heading(say!(language, "The DAG after", "化简后的 DAG")),
                Part::Graphs(after),
            ]);
        } else if format == ExplainFormat::Text {
            parts.extend([Part::Heading(say!(language, "The DAG", "最终的 DAG")), Part::Graphs(&graphs)]);
        }
        if !passes.parts.is_empty() {
            parts.push(Part::Heading(say!(language, "Across blocks", "基本块之间的优化")));
            parts.extend(passes.parts);
        }
        let target = if self.notation == Notation::BrilJson { Target::Bril } else { Target::Same };
        let (before, now) = (self.counts().operations(), optimized.counts().operations());
        parts.extend([
            Part::Heading(say!(language, "The rebuilt code", "由 DAG 重写的代码")),
            Part::Code { source: &self.source, rebuilt: optimized.emit(&target.into())? },
            Part::Sentence(say!(
                language,
                "Operations: {before} before, {now} after.",
                "运算次数：优化前 {before}，优化后 {now}。"
            )),
        ]);
        parts.extend(next_use::parts(&rebuilt, language)?);
        if let Some(machine) = options.machine {
            parts.extend(registers::parts(&optimized, machine, language)?);
        }
        match format {
            ExplainFormat::Text => Ok(text::write(&parts, language)),
            #[cfg(feature = "pictures")]
            ExplainFormat::Html => page::write(&parts, &options.title, crate::draw::Look::new(options)),
            #[cfg(not(feature = "pictures"))]
            ExplainFormat::Html => Err(Error::left_out("pictures")),
        }
    }

    /// What algebra did to a program that is one block.
    fn algebra_parts<'p>(&self, optimized: &Program, language: Language) -> Vec<Part<'p>> {
        if self.notation != Notation::Tac || !FlowGraph::new(&self.functions[0]).is_straight() {
            return Vec::new();
        }
        let (lines, shared) = (derivation::derivations(self, optimized), derivation::shared(optimized));
        let mut parts = Vec::new();
        if !lines.is_empty() {
            let guide = say!(
                language,
                "Each result as it is written, and last as it is computed now. A name stands for its value just before that statement, and with ₀ for its value on entry.",
                "每个结果先按原式写出，最后是现在的算法。名字表示它在该语句之前的值，带下标 ₀ 的表示入口处的值。"
            );
            parts.extend([
                Part::Heading(say!(language, "Algebra", "代数化简")),
                Part::Sentence(guide),
                Part::List(lines),
            ]);
        }
        if !shared.is_empty() {
            let line = |(text, count)| {
                say!(
                    language,
                    "{text} is computed once, and {count} statements use it.",
                    "{text} 只计算一次，被 {count} 条语句引用。"
                )
            };
            parts.extend([
                Part::Heading(say!(language, "What is then shared", "化简后共用的值")),
                Part::List(shared.into_iter().map(line).collect()),
            ]);
        }
        parts
    }

    fn check_length(&self) -> Result<(), Error> {
        let code = self.functions.iter().flat_map(|function| &function.code);
        // One long formula is as much to read as many statements.
        let count = code.filter(|instr| instr.head.op != Op::Label && !instr.head.is_implicit()).count();
        if count <= EXPLAINED_STATEMENTS {
            return Ok(());
        }
        let cause = format!(
            "the program has {count} three-address statements, and at most {EXPLAINED_STATEMENTS} are explained"
        );
        let fault = Diagnostic::new(cause).with_help("`dagopt dag` shows the DAG of a program of any size");
        Err(Error::in_source(vec![fault], &Default::default()))
    }
}

fn flows(outlines: &[Outline]) -> Result<Vec<Flow>, Error> {
    let flow = |outline| {
        let mut flow = Flow::new(outline);
        flow.find_live_sets(outline).map(|()| flow)
    };
    outlines.iter().map(flow).collect()
}

/// How a function falls into blocks, and what is live between them.
fn leaders(flow: &Flow, language: Language) -> Vec<Part<'_>> {
    let rows = flow.blocks.iter().enumerate().map(|(index, block)| {
        let reasons = [
            (index == 0).then(|| say!(language, "the first statement", "第一条语句")),
            block.is_jumped_to.then(|| say!(language, "the target of a jump", "转移语句的目标")),
            block.follows_jump.then(|| say!(language, "follows a jump", "紧跟在转移语句之后")),
        ];
        let mut reasons: Vec<String> = reasons.into_iter().flatten().collect();
        reasons.extend(reasons.is_empty().then(|| say!(language, "has a label", "带有标号")));
        let statement = block.statements.first().map_or(String::new(), |text| format!("({}) {text}", block.leader));
        vec![block.name.clone(), statement, list(&reasons, language)]
    });
    let heading = format!("{} {}", say!(language, "Basic blocks", "划分基本块"), flow.function);
    let mut parts = vec![
        Part::Heading(heading.trim_end().to_owned()),
        Part::Table(Table::new(&say!(language, "block|leader|why", "基本块|入口语句|原因"), rows)),
        Part::Table(flow.table(language)),
        Part::FlowPicture(flow),
        Part::Table(flow.dominator_table(language)),
    ];
    parts.extend((!flow.loops.is_empty()).then(|| Part::Table(flow.loop_table(language))));
    parts
}
