//! The interference graph, how it is coloured, and the least number of registers.

use dagopt_core::{Error, Language, Message};

use super::Part;
use super::dataflow::code_table;
use crate::analysis::interference::{Interference, register_name};
use crate::say;
use crate::view::{Flow, Outline, Table, list};

fn least(graph: &Interference) -> Message {
    let (least, clique) = (&graph.least, graph.names_of(graph.least.clique.iter().copied()).join(", "));
    match least.enough {
        _ if least.needed < least.enough => say::registers_between(least.needed, least.enough),
        0 | 1 => say::least_registers(least.enough),
        count if count == least.clique.len() => {
            say::two_sentences(say::least_registers(count), say::all_interfere(clique))
        }
        count => say::two_sentences(say::least_registers(count), say::fewer_were_tried()),
    }
}

fn steps<'p>(graph: &Interference, language: Language) -> Vec<Part<'p>> {
    let (steps, count) = (&graph.steps, graph.registers);
    let removals = steps.removals.iter().map(|removal| {
        let remark = if removal.neighbours.len() < count { String::new() } else { say::may_spill().text(language) };
        vec![
            graph.names[removal.node].clone(),
            list(&graph.names_of(removal.neighbours.iter().copied()), language),
            remark,
        ]
    });
    let choices = steps.removals.iter().rev().map(|removal| {
        let holder = |&node: &usize| Some(format!("{} {}", graph.names[node], register_name(steps.registers[node]?)));
        let taken: Vec<String> = removal.neighbours.iter().filter_map(holder).collect();
        let register = steps.registers[removal.node].map_or_else(|| say::spilled().text(language), register_name);
        vec![graph.names[removal.node].clone(), list(&taken, language), register]
    });
    vec![
        Part::Sentence(say::simplify_guide(count).text(language)),
        Part::Table(Table::new(&say::removals_header().text(language), removals)),
        Part::Sentence(say::select_guide().text(language)),
        Part::Table(Table::new(&say::choices_header().text(language), choices)),
    ]
}

pub(super) fn parts<'p>(
    outline: &Outline,
    registers: Option<usize>,
    has_steps: bool,
    language: Language,
) -> Result<Vec<Part<'p>>, Error> {
    let graph = Interference::new(outline, registers)?;
    let mut parts = vec![Part::Table(code_table(&Flow::new(outline), language))];
    if has_steps {
        parts.push(Part::Sentence(say::interference_guide().text(language)));
    }
    let rows = (0..graph.names.len()).map(|node| {
        vec![
            graph.names[node].clone(),
            graph.place(node, language),
            list(&graph.names_of(graph.neighbours[node].ones()), language),
        ]
    });
    parts.push(Part::Table(Table::new(&say::interference_header().text(language), rows)));
    let mut after_picture = if has_steps { steps(&graph, language) } else { Vec::new() };
    if has_steps && graph.assignment != graph.steps.registers {
        after_picture.push(Part::Sentence(say::search_does_better().text(language)));
    }
    after_picture.push(Part::Sentence(least(&graph).text(language)));
    parts.push(Part::InterferencePicture(graph.into()));
    parts.extend(after_picture);
    Ok(parts)
}
