//! From the rebuilt code to the register machine: the order of the nodes, their Ershov numbers, and the code.

use super::Part;
use crate::message::say;
use crate::registers::{Allocation, Values, allocate, ershov_numbers, heuristic_order};
use crate::view::{Table, list};
use crate::{Error, Language, Program, RegisterMachine};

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
    let header =
        say!(language, "order|node|Ershov number|with memory operands", "次序|结点|Ershov 数|可用内存操作数时");
    let mut parts = vec![
        Part::Heading(say!(language, "The order of the nodes", "结点的计算次序")),
        Part::Sentence(say!(
            language,
            "The heuristic lists a node once all its parents are listed, and then its left child if it can. The nodes are computed in the reverse of that list, which is the order below. An Ershov number is how many registers the node takes as a tree, with no spill.",
            "启发式排序：一个结点的父结点都已列出时就列出它，接着尽量列出它的最左子结点；按所得序列的逆序计算，即下表的次序。Ershov 数是把该结点当作树、不溢出地计算所需的寄存器个数。"
        )),
        Part::Table(Table::new(&header, reordered.iter().enumerate().map(row))),
    ];
    let count = machine.registers;
    let titles = [
        say!(
            language,
            "Machine code in the written order (registers: {count})",
            "按原次序生成的目标代码（{count} 个寄存器）"
        ),
        say!(
            language,
            "Machine code in the heuristic order (registers: {count})",
            "按启发式次序生成的目标代码（{count} 个寄存器）"
        ),
    ];
    for (order, title) in
        [Some(&written), Some(&reordered).filter(|&order| *order != written)].into_iter().flatten().zip(titles)
    {
        let allocation = allocate(&values, order, count, true);
        let (instructions, spills) = (allocation.instructions().count(), allocation.spills);
        parts.extend([
            Part::Heading(title),
            Part::Table(table(&values, &allocation, language)),
            Part::Sentence(say!(
                language,
                "Instructions: {instructions}. Spills: {spills}.",
                "指令 {instructions} 条，溢出 {spills} 次。"
            )),
        ]);
    }
    Ok(parts)
}

/// One instruction a row. The descriptors stand beside the last one of each statement.
fn table(values: &Values, allocation: &Allocation, language: Language) -> Table {
    let rows = allocation.steps.iter().flat_map(|step| {
        let title = step.value.map_or(say!(language, "(end of the block)", "（基本块出口）"), |value| {
            values.all[value].text.clone()
        });
        step.code.iter().enumerate().map(move |(index, instruction)| {
            let descriptor =
                |entries: &[String]| if index + 1 == step.code.len() { list(entries, language) } else { String::new() };
            let title = if index == 0 { title.clone() } else { String::new() };
            vec![title, instruction.clone(), descriptor(&step.registers), descriptor(&step.addresses)]
        })
    });
    Table::new(
        &say!(
            language,
            "statement|code|register descriptors|address descriptors",
            "语句|目标代码|寄存器描述符|地址描述符"
        ),
        rows,
    )
}
