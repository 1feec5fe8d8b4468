//! Chooses how a DAG or a flow graph is shown. `known` is the optimized program, if a view need not search for it.

#[cfg(feature = "pictures")]
use crate::draw::{self, Look, export};
use crate::view::{BlockNames, Flow, Graph, Listing, flow, json, table};
use dagopt_core::{Error, GraphFormat, Level, Notation, Program, Role, ViewOptions};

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
pub fn flow_graph(program: &Program, format: GraphFormat, options: &ViewOptions) -> Result<String, Error> {
    let listing = shown(program, None, options)?;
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
    Ok(match format {
        GraphFormat::Table => flow::tables(&flows, options.language),
        GraphFormat::Json => json::of_flows(&flows),
        #[cfg(feature = "pictures")]
        GraphFormat::Dot => export::dot_of_flows(&flows),
        #[cfg(feature = "pictures")]
        GraphFormat::Mermaid => export::mermaid_of_flows(&flows),
        #[cfg(feature = "pictures")]
        GraphFormat::Svg => draw::flow::picture(&flows, options.language)?,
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
