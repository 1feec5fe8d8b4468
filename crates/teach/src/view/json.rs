//! DAGs, flow graphs and their analyses as JSON. docs/pictures.md describes the fields.

use dagopt_core::{Json, json, loops_from};

use super::{Flow, Graph, Kind};
use crate::analysis::Solution;
use crate::analysis::interference::Interference;

const VERSION: u32 = 1;

/// A member whose value is an array with one item a line.
fn member(key: &str, items: impl Iterator<Item = Json>) -> String {
    let lines: Vec<String> = items.map(|item| format!("\n    {item}")).collect();
    format!("  \"{key}\": [{}\n  ]", lines.join(","))
}

fn document(members: &[String]) -> String {
    format!("{{\n  \"version\": {VERSION},\n{}\n}}\n", members.join(",\n"))
}

pub(crate) fn of_graphs(graphs: &[Graph]) -> String {
    let nodes = graphs.iter().enumerate().flat_map(|(block, graph)| {
        graph.nodes.iter().enumerate().map(move |(index, node)| {
            json! {
                "id": graph.first + index,
                "op": node.op.symbol(),
                "operands": node.operands.iter().map(|operand| graph.first + operand).collect::<Vec<_>>(),
                "names": node.final_names().map(|name| name.text.as_str()).collect::<Vec<_>>(),
                "label": node.label,
                "subscript": if let Kind::Input(subscript) = node.kind { subscript } else { None },
                "dead": node.is_dead,
                "killed": node.killed.is_some(),
                "block": block,
                "spans": node.spans.iter().map(|span| [span.start, span.end]).collect::<Vec<_>>(),
            }
        })
    });
    let blocks = graphs.iter().map(|graph| {
        let Graph { function, block, reads, defines, live, .. } = graph;
        json! { "function": function, "name": block, "reads": reads, "defines": defines, "live": live }
    });
    document(&[member("nodes", nodes), member("blocks", blocks)])
}

pub(crate) fn of_flows(flows: &[Flow]) -> String {
    let blocks = flows.iter().flat_map(|flow| {
        flow.blocks.iter().enumerate().map(move |(index, block)| {
            let name = |&block: &usize| flow.blocks[block].name.as_str();
            let loops = loops_from(&flow.loops, index).map(|natural| {
                json! { "header": name(&natural.header), "blocks": natural.blocks.iter().map(name).collect::<Vec<_>>() }
            });
            let successors = block.edges.iter().map(|&edge| json! { "name": flow.target(edge), "when": edge.when });
            json! {
                "function": flow.function,
                "name": block.name,
                "labels": block.labels,
                "leader": block.leader,
                "statements": block.statements,
                "successors": successors.collect::<Vec<_>>(),
                "live_in": block.live_in,
                "live_out": block.live_out,
                "dominator": flow.dominators[index].as_ref().map(name),
                "back_edges": loops.collect::<Vec<_>>(),
                "is_reducible": flow.irreducible_edge.is_none(),
            }
        })
    });
    document(&[member("blocks", blocks)])
}

pub(crate) fn of_solutions(flows: &[Flow], solutions: &[Solution]) -> String {
    let blocks = flows.iter().zip(solutions).flat_map(|(flow, Solution { problem, transfers, sets, .. })| {
        flow.blocks.iter().enumerate().map(move |(index, block)| {
            json! {
                "function": flow.function,
                "name": block.name,
                "statements": block.statements,
                "gen": problem.names(&transfers[index].generated),
                "kill": problem.names(&transfers[index].killed),
                "in": problem.names(&sets[index].top),
                "out": problem.names(&sets[index].bottom),
            }
        })
    });
    document(&[member("blocks", blocks)])
}

pub(crate) fn of_interference(graphs: &[Interference]) -> String {
    let variables = graphs.iter().flat_map(|graph| {
        graph.names.iter().enumerate().map(move |(node, name)| {
            let neighbours = graph.names_of(graph.neighbours[node].ones());
            json! { "function": graph.function, "name": name, "neighbours": neighbours, "register": graph.assignment[node] }
        })
    });
    let functions = graphs
        .iter()
        .map(|graph| json! { "name": graph.function, "needed": graph.least.needed, "enough": graph.least.enough });
    document(&[member("variables", variables), member("functions", functions)])
}
