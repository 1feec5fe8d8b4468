//! Derivatives of a block's results, computed on its DAG.
//!
//! Each edge of the DAG is labelled with a partial derivative, and the inner nodes are eliminated one by one until
//! only edges from inputs to results are left (Griewank and Reese, 1991). Eliminating in the order of computation is
//! the forward mode, and in the opposite order the reverse mode. Several orders compete.

mod eliminate;
mod partials;

use dagopt_core::limits::DERIVATIVE_OPERATIONS;
use dagopt_core::{Error, Level, Options, Place, Placed, Program, matches, natural_order, shorten};
use rustc_hash::FxHashSet;

use crate::dag::NodeId;
use crate::equations::Equations;
use crate::optimize::optimized_cost;
use crate::{fragile, say};
use eliminate::Order;

/// A result whose derivatives are wanted: its own name and value, and the inputs by which it is one already.
struct Entry {
    result: Place,
    by: Vec<usize>,
    value: NodeId,
}

/// A block with derivatives, and the last of those.
struct Derived {
    equations: Equations,
    entries: Vec<Entry>,
}

/// The same block with more results: the derivatives of each result by the inputs that `wrt` names.
pub fn derivatives(program: &Program, wrt: &[&str], order: u32, options: &Options) -> Result<Program, Error> {
    if !(1..=2).contains(&order) {
        return Err(Error::new(say::derivative_order()));
    }
    // A fragile constant that was folded here could not be rounded as it is written later.
    let dialect = program.dialect_under(options);
    let marked = program.functions.iter().map(|function| fragile::marked(function, dialect).into_owned());
    let equations = Equations::of(&program.with_functions(marked.collect()), dialect)?;
    let mut inputs: Vec<Placed<NodeId>> = Vec::new();
    for pattern in wrt {
        let fits = |place: &Place| matches(pattern, &place.name) || place.to_string() == *pattern;
        let mut fitting: Vec<_> = equations.inputs.iter().filter(|input| fits(&input.place)).cloned().collect();
        if fitting.is_empty() {
            return Err(Error::new(say::not_an_input(pattern)));
        }
        fitting.retain(|input| inputs.iter().all(|known| known.value != input.value));
        fitting.sort_by(|a, b| natural_order(&a.place.name, &b.place.name).then(a.place.indices.cmp(&b.place.indices)));
        inputs.extend(fitting);
    }
    let entry = |result: &Placed<NodeId>| Entry { result: result.place.clone(), by: Vec::new(), value: result.value };
    let mut derived = Derived { entries: equations.results.iter().map(entry).collect(), equations };
    for _ in 0..order {
        derived = differentiated(program, &derived, &inputs, options)?;
    }
    Ok(Program { notes: program.notes.clone(), ..derived.equations.program(program)? })
}

/// `df_dx`, `d2f_dx_dy` and so on, with the indices of the result and then those of the inputs.
fn place_of(result: &Place, by: &[&Place]) -> Place {
    let order = if by.len() > 1 { by.len().to_string() } else { String::new() };
    let inputs: String = by.iter().map(|input| format!("_d{}", input.name)).collect();
    let indices = result.indices.iter().chain(by.iter().flat_map(|input| &input.indices)).copied().collect();
    Place { name: format!("d{order}{}{inputs}", result.name).replace('\'', "_prime"), indices }
}

/// Makes results of the entries.
fn add_results(equations: &mut Equations, entries: &[Entry], inputs: &[Placed<NodeId>]) -> Result<(), Error> {
    let mut places: FxHashSet<Place> = equations.results.iter().map(|result| result.place.clone()).collect();
    let input_names: FxHashSet<&String> = equations.inputs.iter().map(|input| &input.place.name).collect();
    for entry in entries {
        let by: Vec<&Place> = entry.by.iter().map(|&input| &inputs[input].place).collect();
        // The Hessian by one array is a matrix, which has both its halves.
        let mirrored = match by[..] {
            [x, y] if x.name == y.name && x != y => Some(place_of(&entry.result, &[y, x])),
            _ => None,
        };
        for place in std::iter::once(place_of(&entry.result, &by)).chain(mirrored) {
            if !places.insert(place.clone()) || input_names.contains(&place.name) {
                let name = shorten(&place.name);
                return Err(Error::new(say::derivative_name_taken(name)));
            }
            equations.results.push(Placed { place, value: entry.value });
        }
    }
    Ok(())
}

/// Adds the derivatives of the entries in the cheapest way that is found.
fn differentiated(
    program: &Program,
    known: &Derived,
    inputs: &[Placed<NodeId>],
    options: &Options,
) -> Result<Derived, Error> {
    let first_wanted = |entry: &Entry| entry.by.last().copied().unwrap_or(0);
    let wanted: Vec<(NodeId, usize)> = known.entries.iter().map(|entry| (entry.value, first_wanted(entry))).collect();
    let sources: Vec<NodeId> = inputs.iter().map(|input| input.value).collect();
    let trial = options.clone().level(options.level.clamp(Level::O1, Level::O2));
    let (mut best, mut least) = (None, None);
    for order in Order::ALL {
        let (mut equations, mut entries) = (known.equations.clone(), Vec::new());
        let Some(rows) = eliminate::jacobian(&mut equations.dag, &sources, &wanted, order)? else { continue };
        for (entry, row) in known.entries.iter().zip(rows) {
            for (by, value) in (first_wanted(entry)..).zip(row) {
                entries.push(Entry { result: entry.result.clone(), by: [&entry.by[..], &[by]].concat(), value });
            }
        }
        add_results(&mut equations, &entries, inputs)?;
        let cost = optimized_cost(&equations.program(program)?, &trial)?;
        if least.is_none_or(|least| cost < least) {
            (best, least) = (Some(Derived { equations, entries }), Some(cost));
        }
    }
    best.ok_or_else(|| Error::new(say::derivatives_too_large(DERIVATIVE_OPERATIONS)))
}
