//! From the rebuilt code to the register machine: the order of the nodes, their Ershov numbers, and the code.

use dagopt_codegen::registers::{Allocation, Values, allocate, ershov_numbers, heuristic_order};
use dagopt_core::{Error, Language, Program, RegisterMachine};

use super::Part;
use crate::say;
use crate::view::{Table, list};

pub(super) fn parts<'p>(
    program: &Program,
    machine: RegisterMachine,
    language: Language,
) -> Result<Vec<Part<'p>>, Error> {
    let values = Values::new(program, machine)?;
    let (written, reordered): (Vec<usize>, _) = (values.operations().collect(), heuristic_order(&values));
    let [ershov, with_memory] = [1, 0].map(|right_leaf| ershov_numbers(&values, right_leaf));
    let row = |(place, &value): (usize, &usize)| {
        vec![
            (place + 1).to_string(),
            values.all[value].text.clone(),
            ershov[value].to_string(),
            with_memory[value].to_string(),
        ]
    };
    let header = say::order_header().text(language);
    let mut parts = vec![
        Part::Heading(say::node_order().text(language)),
        Part::Sentence(say::heuristic_guide().text(language)),
        Part::Table(Table::new(&header, reordered.iter().enumerate().map(row))),
    ];
    let count = machine.registers;
    let titles = [say::code_in_written_order(count).text(language), say::code_in_heuristic_order(count).text(language)];
    for (order, title) in
        [Some(&written), Some(&reordered).filter(|&order| *order != written)].into_iter().flatten().zip(titles)
    {
        let allocation = allocate(&values, order, count, true);
        let (instructions, spills) = (allocation.instructions().count(), allocation.spills);
        parts.extend([
            Part::Heading(title),
            Part::Table(table(&values, &allocation, language)),
            Part::Sentence(say::instructions_and_spills(instructions, spills).text(language)),
        ]);
    }
    Ok(parts)
}

/// One instruction a row. The descriptors stand beside the last one of each statement.
fn table(values: &Values, allocation: &Allocation, language: Language) -> Table {
    let rows = allocation.steps.iter().flat_map(|step| {
        let title = step.value.map_or(say::end_of_block().text(language), |value| values.all[value].text.clone());
        step.code.iter().enumerate().map(move |(index, instruction)| {
            let descriptor =
                |entries: &[String]| if index + 1 == step.code.len() { list(entries, language) } else { String::new() };
            let title = if index == 0 { title.clone() } else { String::new() };
            vec![title, instruction.clone(), descriptor(&step.registers), descriptor(&step.addresses)]
        })
    });
    Table::new(&say::machine_header().text(language), rows)
}
