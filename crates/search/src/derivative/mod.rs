//! Derivatives of a block's results, computed on its DAG.
//!
//! Each edge of the DAG is labelled with a partial derivative, and the inner nodes are eliminated one by one until
//! only edges from inputs to results are left (Griewank and Reese, 1991). Eliminating in the order of computation is
//! the forward mode, and in the opposite order the reverse mode. Several orders compete.

mod eliminate;
mod partials;
mod roles;
mod slope;

use dagopt_core::limits::{DENSE_DERIVATIVES, DERIVATIVE_OPERATIONS};
use dagopt_core::{CostModel, Error, Level, Options, Place, Placed, Program, Ty, matches, natural_order, shorten};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dag::NodeId;
use crate::equations::Equations;
use crate::optimize::optimize;
use crate::{fragile, say};
use eliminate::Order;
use partials::Pass;
use slope::Slope;

/// An order is given up once it has taken so many times the work of the best so far, unless that is next to nothing.
const WORK_FACTOR: usize = 3;
const FREE_WORK: usize = 20_000;
/// Without the algebra, only so many orders compete.
const QUICK_ORDERS: usize = 2;
/// From so many nodes on, only the first order is tried.
const HUGE_NODES: usize = 50_000;
/// Up to so many nodes, the orders are compared after the algebra. Else the one with the fewest nodes is taken.
const TRIAL_NODES: usize = 3_000;

/// Which derivatives are wanted.
pub struct Wanted<'a> {
    /// The names of the inputs, or patterns.
    pub wrt: &'a [String],
    pub order: u32,
    /// Whether those that are always zero are left out.
    pub is_sparse: bool,
    /// Whether only those of the highest order are results.
    pub is_alone: bool,
    /// The name of a new array of inputs. There is then one derivative, along the direction that the array holds.
    pub direction: Option<&'a str>,
}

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

/// The same block with more results: the derivatives of each result.
pub fn derivatives(program: &Program, wanted: &Wanted, options: &Options) -> Result<Program, Error> {
    if !(1..=2).contains(&wanted.order) {
        return Err(Error::new(say::derivative_order()));
    }
    // A fragile constant that was folded here could not be rounded as it is written later.
    let dialect = program.dialect_under(options);
    let marked = program.functions.iter().map(|function| fragile::marked(function, dialect).into_owned());
    let mut equations = Equations::of(&program.with_functions(marked.collect()), dialect)?;
    options.unless_cancelled()?;
    let inputs = chosen_inputs(&equations, wanted.wrt)?;
    if let Some(direction) = wanted.direction {
        add_directional(&mut equations, &inputs, direction, wanted)?;
    } else {
        let dense = inputs.len().saturating_pow(wanted.order).saturating_mul(equations.results.len());
        if !wanted.is_sparse && dense > DENSE_DERIVATIVES {
            let refusal = Error::new(say::too_many_derivatives(dense, DENSE_DERIVATIVES));
            return Err(refusal.with_help(say::leave_out_zeros()));
        }
        let entry =
            |result: &Placed<NodeId>| Entry { result: result.place.clone(), by: Vec::new(), value: result.value };
        let mut derived = Derived { entries: equations.results.iter().map(entry).collect(), equations };
        for _ in 0..wanted.order {
            derived = differentiated(program, derived, &inputs, wanted, options)?;
        }
        equations = derived.equations;
    }
    options.unless_cancelled()?;
    Ok(Program { notes: program.notes.clone(), ..equations.program(program)? })
}

/// The inputs that the patterns name, in the order of the patterns.
fn chosen_inputs(equations: &Equations, wrt: &[String]) -> Result<Vec<Placed<NodeId>>, Error> {
    let mut named = FxHashMap::<String, Vec<&Placed<NodeId>>>::default();
    for input in &equations.inputs {
        named.entry(input.place.name.clone()).or_default().push(input);
        if !input.place.indices.is_empty() {
            named.entry(input.place.to_string()).or_default().push(input);
        }
    }
    let (mut inputs, mut taken) = (Vec::new(), FxHashSet::default());
    for pattern in wrt {
        let mut fitting = match named.get(pattern) {
            Some(exact) => exact.clone(),
            None => equations.inputs.iter().filter(|input| matches(pattern, &input.place.name)).collect(),
        };
        if fitting.is_empty() {
            return Err(Error::new(say::not_an_input(pattern)));
        }
        fitting.sort_by(|a, b| natural_order(&a.place.name, &b.place.name).then(a.place.indices.cmp(&b.place.indices)));
        inputs.extend(fitting.into_iter().filter(|input| taken.insert(input.value)).cloned());
    }
    Ok(inputs)
}

/// Adds the product of the Jacobian with a new array, which has the indices of the inputs.
fn add_directional(
    equations: &mut Equations,
    inputs: &[Placed<NodeId>],
    name: &str,
    wanted: &Wanted,
) -> Result<(), Error> {
    let sources: Vec<NodeId> = inputs.iter().map(|input| input.value).collect();
    let values: Vec<NodeId> = equations.results.iter().map(|result| result.value).collect();
    let edges = partials::edges(&mut equations.dag, &sources, &values, Pass::Only)?;
    let mut tangents = vec![None; edges.len()];
    for input in inputs {
        let component = equations.add_input(Place { name: name.into(), indices: input.place.indices.clone() });
        tangents[input.value.index()] = Some(Slope::of(&equations.dag, component));
    }
    let dag = &mut equations.dag;
    for (node, edges) in edges.iter().enumerate().filter(|(_, edges)| !edges.is_empty()) {
        tangents[node] = partials::tangent(dag, edges, &tangents);
    }
    let zero = dag.number(Ty::REAL, 0);
    let product = |result: &Placed<NodeId>| Placed {
        place: place_of(&result.place, &[&name.into()]),
        value: tangents[result.value.index()].map_or(zero, |slope: Slope| slope.node(dag)),
    };
    let is_kept = |result: &&Placed<NodeId>| !wanted.is_sparse || tangents[result.value.index()].is_some();
    let products: Vec<_> = equations.results.iter().filter(is_kept).map(product).collect();
    if wanted.is_alone {
        equations.results.clear();
    }
    equations.results.extend(products);
    Ok(())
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
    known: Derived,
    inputs: &[Placed<NodeId>],
    wanted: &Wanted,
    options: &Options,
) -> Result<Derived, Error> {
    let Derived { mut equations, entries } = known;
    if wanted.is_alone {
        equations.results.clear();
    }
    let orders = match equations.dag.len() {
        HUGE_NODES.. => &Order::ALL[..1],
        _ if options.level < Level::O2 => &Order::ALL[..QUICK_ORDERS],
        _ => &Order::ALL,
    };
    let mut candidates = candidates(&mut equations, &entries, inputs, wanted, orders, options)?;
    options.unless_cancelled()?;
    if candidates.is_empty() {
        return Err(Error::new(say::derivatives_too_large(DERIVATIVE_OPERATIONS)));
    }
    candidates.sort_by_key(|candidate| candidate.nodes);
    if candidates[0].nodes > TRIAL_NODES || options.level < Level::O2 {
        candidates.truncate(1);
    }
    let needs_trial = candidates.len() > 1;
    let trial = options.clone().level(Level::O2);
    let model = CostModel::new(program.dialect).minimizing(options.cost);
    let (mut best, mut least) = (None, None);
    for candidate in candidates {
        let mut derived = Derived { equations: equations.clone(), entries: Vec::new() };
        let zero = derived.equations.dag.number(Ty::REAL, 0);
        for (entry, row) in entries.iter().zip(candidate.rows) {
            let mut add = |by: usize, value: NodeId| {
                derived.entries.push(Entry {
                    result: entry.result.clone(),
                    by: [&entry.by[..], &[by]].concat(),
                    value,
                });
            };
            if wanted.is_sparse {
                row.into_iter().for_each(|slope| add(slope.by, slope.value));
                continue;
            }
            for by in first_wanted(entry)..inputs.len() {
                add(by, row.binary_search_by_key(&by, |slope| slope.by).map_or(zero, |place| row[place].value));
            }
        }
        add_results(&mut derived.equations, &derived.entries, inputs)?;
        if !needs_trial {
            return Ok(derived);
        }
        let cost = optimize(&derived.equations.program(program)?, &trial)?.cost(model);
        if least.is_none_or(|least| cost < least) {
            (best, least) = (Some(derived), Some(cost));
        }
    }
    Ok(best.expect("there is a candidate"))
}

/// The second derivatives are symmetric, so an input that comes before the first is not asked for.
fn first_wanted(entry: &Entry) -> usize {
    entry.by.last().copied().unwrap_or(0)
}

/// A derivative that is not always zero.
#[derive(PartialEq, Eq)]
struct Nonzero {
    /// The place of its input.
    by: usize,
    value: NodeId,
}

/// The derivatives of each entry as one order makes them.
struct Candidate {
    rows: Vec<Vec<Nonzero>>,
    /// How many the block then needs.
    nodes: usize,
}

/// All are made in one DAG, so that equal ones have equal nodes.
fn candidates(
    equations: &mut Equations,
    entries: &[Entry],
    inputs: &[Placed<NodeId>],
    wanted: &Wanted,
    orders: &[Order],
    options: &Options,
) -> Result<Vec<Candidate>, Error> {
    let (dag, values) = (&mut equations.dag, Vec::from_iter(entries.iter().map(|entry| entry.value)));
    let sources: Vec<NodeId> = inputs.iter().map(|input| input.value).collect();
    let places: FxHashMap<usize, usize> = sources.iter().map(|source| source.index()).zip(0..).collect();
    let is_second = entries.first().is_some_and(|entry| !entry.by.is_empty());
    let pass = if is_second {
        Pass::Second
    } else if wanted.order == 1 {
        Pass::Only
    } else {
        Pass::First
    };
    let edges = partials::edges(dag, &sources, &values, pass)?;
    let (mut candidates, mut most_work) = (Vec::<Candidate>::new(), DERIVATIVE_OPERATIONS);
    for &order in orders {
        let Some(jacobian) = eliminate::jacobian(dag, &edges, &sources, &values, order, most_work, options) else {
            continue;
        };
        most_work = most_work.min(FREE_WORK + WORK_FACTOR * jacobian.work);
        let mut rows = Vec::with_capacity(entries.len());
        for (entry, slopes) in entries.iter().zip(jacobian.rows) {
            let asked = slopes.into_iter().filter(|(source, _)| places[source] >= first_wanted(entry));
            let mut row: Vec<_> =
                asked.map(|(source, slope)| Nonzero { by: places[&source], value: slope.node(dag) }).collect();
            row.retain(|slope| dag.integer(slope.value) != Some(0));
            row.sort_unstable_by_key(|slope| slope.by);
            rows.push(row);
        }
        if candidates.iter().all(|other| other.rows != rows) {
            let slopes = rows.iter().flatten().map(|slope| slope.value);
            let uses = dag.count_uses(equations.results.iter().map(|result| result.value).chain(slopes));
            candidates.push(Candidate { rows, nodes: uses.iter().filter(|&&uses| uses > 0).count() });
        }
    }
    Ok(candidates)
}
