//! The tables of a problem of data flow, each pass to its fixed point, and the chains of uses and definitions.

use dagopt_core::{Analysis, Error, Language, Message, Var};
use fixedbitset::FixedBitSet as Set;

use super::Part;
use crate::analysis::chains::Chains;
use crate::analysis::{Definition, Definitions, Problem, Sets, Solution, available_expressions, live_variables};
use crate::say;
use crate::view::{Flow, Outline, Table};

/// For reaching definitions, this also puts the name of each before its statement.
pub(crate) fn solve(
    analysis: Analysis,
    outline: &Outline,
    flow: &mut Flow,
    keeps_passes: bool,
) -> Result<Solution, Error> {
    let problem = match analysis {
        Analysis::Reaching => {
            let definitions = Definitions::new(outline.function);
            let (problem, numbers) = (definitions.reaching(outline.function), outline.numbers());
            for (definition, name) in definitions.0.iter().zip(&problem.items).rev() {
                if let Definition::Assignment(index) | Definition::Possible(index) = *definition {
                    let block = &mut flow.blocks[outline.block_of(index)];
                    block.statements[numbers[index] - block.leader].insert_str(0, &format!("{name}: "));
                }
            }
            problem
        }
        Analysis::Available => available_expressions(outline),
        _ => live_variables(outline),
    };
    let mut solution = problem.solve_to_show(outline, keeps_passes)?;
    if analysis == Analysis::Live {
        // What a phi takes from a block is read at its end, and is live after it too.
        for sets in solution.passes.iter_mut().chain([&mut solution.sets]) {
            for (sets, block) in sets.iter_mut().zip(&outline.blocks) {
                sets.bottom.extend(outline.passed_on(block).map(Var::index));
            }
        }
    }
    Ok(solution)
}

fn braced(names: &[&str]) -> String {
    if names.is_empty() { "∅".to_owned() } else { format!("{{{}}}", names.join(", ")) }
}

fn listed(problem: &Problem, set: &Set) -> String {
    braced(&problem.names(set))
}

/// Lets a picture show the solution.
pub(crate) fn show_sets(flow: &mut Flow, solution: &Solution) {
    for (block, Sets { top, bottom }) in flow.blocks.iter_mut().zip(&solution.sets) {
        block.sets = vec![
            format!("in: {}", listed(&solution.problem, top)),
            format!("out: {}", listed(&solution.problem, bottom)),
        ];
    }
}

/// The statements of each block, with their numbers.
pub(super) fn code_table(flow: &Flow, language: Language) -> Table {
    let mut rows = Vec::new();
    for block in &flow.blocks {
        let successors: Vec<&str> = block.edges.iter().map(|&edge| flow.target(edge)).collect();
        let labels: String = block.labels.iter().map(|label| format!("{label}: ")).collect();
        for (place, statement) in block.statements.iter().enumerate() {
            let first = |text: &str| if place == 0 { text.to_owned() } else { String::new() };
            let last = if place + 1 == block.statements.len() { successors.join(", ") } else { String::new() };
            rows.push(vec![
                first(&block.name),
                first(labels.trim_end()),
                format!("({}) {statement}", block.leader + place),
                last,
            ]);
        }
    }
    Table::new(&say::code_header().text(language), rows)
}

fn passes<'p>(flow: &Flow, solution: &Solution, language: Language) -> Vec<Part<'p>> {
    let problem = &solution.problem;
    let mut parts = Vec::new();
    for (pass, sets) in solution.passes.iter().enumerate() {
        let mut rows: Vec<Vec<String>> = Vec::new();
        for (block, Sets { top, bottom }) in flow.blocks.iter().zip(sets) {
            rows.push(vec![block.name.clone(), listed(problem, top), listed(problem, bottom)]);
        }
        if !problem.is_forward {
            rows.reverse();
        }
        let is_last = pass + 1 == solution.passes.len();
        let side = if problem.is_forward { "out" } else { "in" };
        let sentence = if is_last { say::last_pass(pass + 1, side) } else { say::pass(pass + 1) };
        parts.extend([
            Part::Sentence(sentence.text(language)),
            Part::Table(Table::new(&say::pass_header().text(language), rows)),
        ]);
    }
    parts
}

fn chain_tables<'p>(outline: &Outline, language: Language) -> Vec<Part<'p>> {
    let (Chains { definitions, names, uses }, numbers) = (Chains::new(outline), outline.numbers());
    let place = |index: Option<usize>| index.map_or_else(|| "EXIT".to_owned(), |index| format!("({})", numbers[index]));
    let (mut forward, mut backward) = (vec![Vec::new(); definitions.len()], Vec::new());
    for chain in &uses {
        let reaching: Vec<&str> = chain.definitions.iter().map(|&item| names[item].as_str()).collect();
        backward.push(vec![place(chain.index), outline.name(chain.var), braced(&reaching)]);
        chain.definitions.iter().for_each(|&item| forward[item].push(place(chain.index)));
    }
    let forward = definitions.iter().zip(names.iter().zip(forward)).filter_map(|(definition, (name, mut uses))| {
        let Definition::Assignment(index) = *definition else { return None };
        uses.dedup();
        let uses: Vec<&str> = uses.iter().map(String::as_str).collect();
        Some(vec![name.clone(), outline.name(outline.function.code[index].dest), braced(&uses)])
    });
    vec![
        Part::Sentence(say::use_definition_chains().text(language)),
        Part::Table(Table::new(&say::uses_header().text(language), backward)),
        Part::Sentence(say::definition_use_chains().text(language)),
        Part::Table(Table::new(&say::definitions_header().text(language), forward)),
    ]
}

/// With `has_steps`, the equations and the passes too.
pub(super) fn parts<'p>(
    analysis: Analysis,
    outline: &Outline,
    has_steps: bool,
    language: Language,
) -> Result<Vec<Part<'p>>, Error> {
    let mut flow = Flow::new(outline);
    let solution = solve(analysis, outline, &mut flow, has_steps)?;
    let (problem, sentence) = (&solution.problem, |message: Message| Part::Sentence(message.text(language)));
    let (guide, names) = match analysis {
        Analysis::Reaching => (say::reaching_guide(), "gen|kill"),
        Analysis::Available => {
            (say::available_guide(braced(&Vec::from_iter(problem.items.iter().map(String::as_str)))), "e_gen|e_kill")
        }
        _ => (say::live_guide(), "use|def"),
    };
    let mut parts = vec![Part::Table(code_table(&flow, language))];
    parts.extend(has_steps.then(|| sentence(guide)));
    if !problem.is_forward {
        parts.push(sentence(say::live_at_exit(listed(problem, &problem.boundary))));
    }
    if outline.function.code.iter().any(|instr| instr.head.observes()) {
        parts.push(sentence(if analysis == Analysis::Reaching {
            say::possible_definitions()
        } else {
            say::calls_reach_variables()
        }));
    }
    if has_steps {
        parts.extend(passes(&flow, &solution, language));
        parts.push(sentence(say::the_solution()));
    }
    let rows =
        flow.blocks.iter().zip(solution.transfers.iter().zip(&solution.sets)).map(|(block, (transfer, sets))| {
            let sets = [&transfer.generated, &transfer.killed, &sets.top, &sets.bottom].map(|set| listed(problem, set));
            [block.name.clone()].into_iter().chain(sets).collect()
        });
    parts.push(Part::Table(Table::new(&say::solution_header(names).text(language), rows)));
    if analysis == Analysis::Reaching {
        parts.extend(chain_tables(outline, language));
    }
    parts.extend(flow.irreducibility(language).map(Part::Sentence));
    Ok(parts)
}
