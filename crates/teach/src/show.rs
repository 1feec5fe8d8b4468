//! Chooses how a DAG or a flow graph is shown. `known` is the optimized program, if a view need not search for it.

use crate::analysis::interference::Interference;
#[cfg(feature = "pictures")]
use crate::draw::{self, Look, export};
use crate::explain;
use crate::view::{BlockNames, Flow, Graph, Listing, Outline, flow, json, table};
use dagopt_core::{Analysis, Error, GraphFormat, Level, Notation, Program, Role, ViewOptions};

/// Shows the DAG of each block. Nodes are numbered from 1 in the order of their creation.
pub fn dag(
    program: &Program,
    known: Option<&Program>,
    format: GraphFormat,
    options: &ViewOptions,
) -> Result<String, Error> {
    let listing = shown(program, known, options)?;
    let graphs = Graph::of_blocks(&listing.outlines(), options, false);
    Ok(match format {
        GraphFormat::Table => table::of_graphs(&graphs, options.language),
        GraphFormat::Json => json::of_graphs(&graphs),
        #[cfg(feature = "pictures")]
        GraphFormat::Dot => export::dot_of_graphs(&graphs, Look::new(options)),
        #[cfg(feature = "pictures")]
        GraphFormat::Mermaid => export::mermaid_of_graphs(&graphs, Look::new(options)),
        #[cfg(feature = "pictures")]
        GraphFormat::Svg => draw::picture(&graphs, Look::new(options))?,
        _ => return Err(Error::left_out("pictures")),
    })
}

/// Shows the basic blocks of each function, the jumps between them, and the names that are live around them.
pub fn flow_graph(
    program: &Program,
    known: Option<&Program>,
    format: GraphFormat,
    options: &ViewOptions,
) -> Result<String, Error> {
    if let Some(analysis) = options.analysis {
        return analysed(program, analysis, format, options);
    }
    let listing = shown(program, known, options)?;
    let outlines = listing.outlines();
    let mut flows: Vec<Flow> = outlines.iter().map(Flow::new).collect();
    let mut find_live_sets =
        || flows.iter_mut().zip(&outlines).try_for_each(|(flow, outline)| flow.find_live_sets(outline));
    match format {
        GraphFormat::Table | GraphFormat::Json => find_live_sets()?,
        // A picture does without sets that are too large.
        GraphFormat::Svg => drop(find_live_sets()),
        _ => {}
    }
    if format == GraphFormat::Svg {
        flows.iter_mut().for_each(|flow| flow.show_live_sets(options.language));
    }
    written(&flows, format, options)
}

fn analysed(
    program: &Program,
    analysis: Analysis,
    format: GraphFormat,
    options: &ViewOptions,
) -> Result<String, Error> {
    explain::check_length(program)?;
    let is_optimized = options.optimize.level > Level::O1;
    let listing = Listing::three_address(if is_optimized {
        dagopt_search::optimize(program, &options.optimize)?
    } else {
        program.clone()
    });
    if format == GraphFormat::Table {
        return Ok(explain::text::write(
            &explain::chapters::chapter(analysis, &listing, false, options)?,
            options.language,
        ));
    }
    let outlines = listing.outlines();
    if analysis == Analysis::Interference {
        return interference(&outlines, format, options);
    }
    let (mut flows, mut solutions) = (Vec::from_iter(outlines.iter().map(Flow::new)), Vec::new());
    if analysis == Analysis::Loops {
        return written(&flows, format, options);
    }
    for (flow, outline) in flows.iter_mut().zip(&outlines) {
        let solution = explain::dataflow::solve(analysis, outline, flow, false)?;
        explain::dataflow::show_sets(flow, &solution);
        solutions.push(solution);
    }
    if format == GraphFormat::Json {
        Ok(json::of_solutions(&flows, &solutions))
    } else {
        written(&flows, format, options)
    }
}

fn interference(outlines: &[Outline], format: GraphFormat, options: &ViewOptions) -> Result<String, Error> {
    let registers = options.machine.map(|machine| machine.registers);
    let graphs = outlines.iter().map(|outline| Interference::new(outline, registers)).collect::<Result<Vec<_>, _>>()?;
    match format {
        GraphFormat::Json => Ok(json::of_interference(&graphs)),
        #[cfg(feature = "pictures")]
        GraphFormat::Dot => Ok(export::dot_of_interference(&graphs, options.language)),
        #[cfg(feature = "pictures")]
        GraphFormat::Mermaid => Ok(export::mermaid_of_interference(&graphs, options.language)),
        #[cfg(feature = "pictures")]
        GraphFormat::Svg => draw::interference::picture(&graphs, options.language),
        _ => Err(Error::left_out("pictures")),
    }
}

fn written(flows: &[Flow], format: GraphFormat, options: &ViewOptions) -> Result<String, Error> {
    Ok(match format {
        GraphFormat::Table => flow::tables(flows, options.language),
        GraphFormat::Json => json::of_flows(flows),
        #[cfg(feature = "pictures")]
        GraphFormat::Dot => export::dot_of_flows(flows),
        #[cfg(feature = "pictures")]
        GraphFormat::Mermaid => export::mermaid_of_flows(flows),
        #[cfg(feature = "pictures")]
        GraphFormat::Svg => draw::flow::picture(flows, options.language)?,
        _ => return Err(Error::left_out("pictures")),
    })
}

/// Each name that three-address code assigns, and whether it is needed afterwards. Other notations have none.
pub fn assigned_names(program: &Program) -> Vec<(&str, bool)> {
    let (Notation::Tac, Some(function)) = (program.notation, program.functions.first()) else { return Vec::new() };
    let assigned = BlockNames::of(function, &function.code).defines.into_iter();
    let names = assigned.map(|var| (function.name(var), function.role(var).is(Role::RESULT)));
    names.filter(|(name, _)| !name.is_empty()).collect()
}

/// Up to the textbook's level the code is shown as it was written.
fn shown<'a>(program: &'a Program, known: Option<&Program>, options: &ViewOptions) -> Result<Listing<'a>, Error> {
    Ok(match (options.optimize.level, known) {
        (Level::O0 | Level::O1, _) => Listing::as_written(program),
        (_, Some(known)) => Listing::optimized(known.clone()),
        (_, None) => Listing::optimized(dagopt_search::optimize(program, &options.optimize)?),
    })
}
