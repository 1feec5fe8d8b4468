//! The construction of the DAG, told step by step. One outline of [`Part`]s is written as text or as a page.

pub(crate) mod chapters;
mod colouring;
pub(crate) mod dataflow;
mod derivation;
mod next_use;
#[cfg(feature = "pictures")]
mod page;
mod passes;
mod registers;
mod steps;
pub(crate) mod text;

use dagopt_core::limits::EXPLAINED_STATEMENTS;
use dagopt_core::{
    Analysis, Diagnostic, Error, ExplainFormat, FlowGraph, Language, Level, Notation, Op, Program, Target, ViewOptions,
};
use dagopt_notation::write;
use dagopt_search::optimize_watched;

use crate::analysis::interference::Interference;
use crate::say;
use crate::view::{Flow, Graph, Listing, Outline, Table, list};
use passes::Passes;
use steps::Chapter;

/// A longer program gets its analyses only if one is asked for, since each has a table for every pass.
const LONGEST_ANALYSED: usize = 100;

pub(crate) enum Part<'a> {
    Heading(String),
    Subheading(String),
    Listing(String),
    Sentence(String),
    List(Vec<String>),
    Table(Table),
    /// Only a page shows it; the text has a table that says the same.
    FlowPicture(&'a Flow),
    InterferencePicture(Box<Interference>),
    Steps(&'a [Chapter<'a>]),
    Graphs(&'a [Graph]),
    Code {
        source: &'a str,
        rebuilt: String,
    },
}

/// Tells what each statement does to the DAG, which dead roots go, and what code is rebuilt.
pub fn explain(
    program: &Program,
    known: Option<&Program>,
    format: ExplainFormat,
    options: &ViewOptions,
) -> Result<String, Error> {
    check_length(program)?;
    let listing = Listing::as_written(program);
    let (language, outlines) = (options.language, listing.outlines());
    if let Some(analysis) = options.analysis {
        let listing = Listing::three_address(program.clone());
        return written(&chapters::chapter(analysis, &listing, true, options)?, format, options);
    }
    let (graphs, flows) = (Graph::of_blocks(&outlines, options, true), flows(&outlines, language)?);
    let blocks = flows.iter().flat_map(|flow| &flow.blocks);
    let chapters: Vec<Chapter> =
        graphs.iter().zip(blocks).map(|(graph, block)| Chapter::new(graph, block, language)).collect();
    let mut passes = Passes::new(program.style, language);
    // Only its own writer can spell LLVM IR.
    let mut watch = |pass, function: &_| {
        if program.notation != Notation::Llvm {
            passes.see(pass, function)
        }
    };
    let optimized = match known {
        Some(known) => {
            // The search of -O3 comes after all passes that there are to watch.
            if flows.iter().any(|flow| flow.blocks.len() > 1) {
                let watched = options.optimize.clone().level(options.optimize.level.min(Level::O2));
                optimize_watched(program, &watched, &mut watch)?;
            }
            known.clone()
        }
        None => optimize_watched(program, &options.optimize, &mut watch)?,
    };
    let result = Listing::optimized(optimized.clone());
    let rebuilt = result.outlines();
    let after = (options.optimize.level > Level::O1).then(|| Graph::of_blocks(&rebuilt, options, false));

    let mut parts: Vec<Part> =
        flows.iter().filter(|flow| flow.blocks.len() > 1).flat_map(|flow| leaders(flow, language)).collect();
    parts.extend([Part::Heading(say::building_the_dag().text(language)), Part::Steps(&chapters)]);
    if let Some(after) = &after {
        parts.extend(algebra_parts(&listing.program, &optimized, language));
        parts.extend([
            Part::Heading(say::dag_before().text(language)),
            Part::Graphs(&graphs),
            Part::Heading(say::dag_after().text(language)),
            Part::Graphs(after),
        ]);
    } else if format == ExplainFormat::Text {
        parts.extend([Part::Heading(say::final_dag().text(language)), Part::Graphs(&graphs)]);
    }
    if !passes.parts.is_empty() {
        parts.push(Part::Heading(say::across_blocks().text(language)));
        parts.extend(passes.parts);
    }
    let target = if program.notation == Notation::BrilJson { Target::Bril } else { Target::Same };
    let source =
        if program.source.is_empty() { write(program, &target.into())?.into() } else { program.source.clone() };
    let (before, now) = (program.counts().operations(), optimized.counts().operations());
    parts.extend([
        Part::Heading(say::rebuilt_code().text(language)),
        Part::Code { source: &source, rebuilt: write(&optimized, &target.into())? },
        Part::Sentence(say::operation_counts(before, now).text(language)),
    ]);
    parts.extend(next_use::parts(&rebuilt, language)?);
    let has_jumps = flows.iter().any(|flow| flow.blocks.len() > 1 || !flow.loops.is_empty());
    if let Some(machine) = options.machine.filter(|_| !has_jumps) {
        parts.extend(registers::parts(&optimized, machine, language)?);
    }
    let has_loop = program.notation == Notation::Tac && flows.iter().any(|flow| !flow.loops.is_empty());
    let mut analyses =
        if has_jumps { vec![Analysis::Reaching, Analysis::Available, Analysis::Live] } else { Vec::new() };
    analyses.extend(has_loop.then_some(Analysis::Loops));
    analyses.extend((has_jumps || options.machine.is_some()).then_some(Analysis::Interference));
    if length(program) <= LONGEST_ANALYSED {
        let listing = Listing::three_address(program.clone());
        for analysis in analyses {
            parts.extend(chapters::chapter(analysis, &listing, true, options)?);
        }
    } else if !analyses.is_empty() {
        parts.push(Part::Sentence(say::analyses_left_out(LONGEST_ANALYSED).text(language)));
    }
    written(&parts, format, options)
}

fn written(parts: &[Part], format: ExplainFormat, options: &ViewOptions) -> Result<String, Error> {
    match format {
        ExplainFormat::Text => Ok(text::write(parts, options.language)),
        #[cfg(feature = "pictures")]
        ExplainFormat::Html => page::write(parts, &options.title, crate::draw::Look::new(options)),
        _ => Err(Error::left_out("pictures")),
    }
}

/// What algebra did to a program that is one block.
fn algebra_parts<'p>(program: &Program, optimized: &Program, language: Language) -> Vec<Part<'p>> {
    if program.notation != Notation::Tac || !FlowGraph::new(&program.functions[0]).is_straight() {
        return Vec::new();
    }
    let (lines, shared) = (derivation::derivations(program, optimized), derivation::shared(optimized));
    let mut parts = Vec::new();
    if !lines.is_empty() {
        let guide = say::algebra_guide().text(language);
        parts.extend([Part::Heading(say::algebra().text(language)), Part::Sentence(guide), Part::List(lines)]);
    }
    if !shared.is_empty() {
        let line = |(text, count)| say::computed_once(text, count).text(language);
        parts.extend([
            Part::Heading(say::what_is_shared().text(language)),
            Part::List(shared.into_iter().map(line).collect()),
        ]);
    }
    parts
}

/// One long formula is as much to read as many statements.
fn length(program: &Program) -> usize {
    let code = program.functions.iter().flat_map(|function| &function.code);
    code.filter(|instr| instr.head.op != Op::Label && !instr.head.is_implicit()).count()
}

pub(crate) fn check_length(program: &Program) -> Result<(), Error> {
    let count = length(program);
    if count <= EXPLAINED_STATEMENTS {
        return Ok(());
    }
    let cause = say::too_long_to_explain(count, EXPLAINED_STATEMENTS);
    let fault = Diagnostic::new(cause).with_help(say::use_dag());
    Err(Error::in_source(vec![fault], &Default::default()))
}

fn flows(outlines: &[Outline], language: Language) -> Result<Vec<Flow>, Error> {
    let flow = |outline| {
        let mut flow = Flow::new(outline);
        flow.find_live_sets(outline)?;
        flow.show_live_sets(language);
        Ok(flow)
    };
    outlines.iter().map(flow).collect()
}

/// How a function falls into blocks, and what is live between them.
fn leaders(flow: &Flow, language: Language) -> Vec<Part<'_>> {
    let rows = flow.blocks.iter().enumerate().map(|(index, block)| {
        let reasons = [
            (index == 0).then(|| say::first_statement().text(language)),
            block.is_jumped_to.then(|| say::jump_target().text(language)),
            block.follows_jump.then(|| say::follows_jump().text(language)),
        ];
        let mut reasons: Vec<String> = reasons.into_iter().flatten().collect();
        reasons.extend(reasons.is_empty().then(|| say::has_label().text(language)));
        let statement = block.statements.first().map_or(String::new(), |text| format!("({}) {text}", block.leader));
        vec![block.name.clone(), statement, list(&reasons, language)]
    });
    let heading = format!("{} {}", say::basic_blocks().text(language), flow.function);
    let mut parts = vec![
        Part::Heading(heading.trim_end().to_owned()),
        Part::Table(Table::new(&say::leaders_header().text(language), rows)),
        Part::Table(flow.table(language)),
        Part::FlowPicture(flow),
        Part::Table(flow.dominator_table(language)),
    ];
    parts.extend((!flow.loops.is_empty()).then(|| Part::Table(flow.loop_table(language))));
    parts.extend(flow.irreducibility(language).map(Part::Sentence));
    parts
}
