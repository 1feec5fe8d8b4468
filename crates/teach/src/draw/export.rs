//! DAGs, flow graphs and interference graphs for Graphviz and Mermaid.

use dagopt_core::{Language, PictureStyle};

use super::{Look, escape};
use crate::analysis::interference::Interference;
use crate::say;
use crate::view::{Flow, Graph, Kind, Node};

/// Graphviz reads a backslash as an escape even in a label that is markup.
fn dot_text(text: &str) -> String {
    escape(text).replace('\\', "\\\\").replace(']', "&#93;")
}

/// Mermaid reads markup and Markdown in labels, so all punctuation is written by number.
fn mermaid_text(text: &str) -> String {
    let spell =
        |c: char| if c.is_alphanumeric() || " ,.()=/".contains(c) { c.into() } else { format!("#{};", u32::from(c)) };
    text.chars().map(spell).collect()
}

/// Wraps each part in a titled cluster if there are several.
fn dot(settings: &str, parts: Vec<(String, String)>) -> String {
    let is_alone = parts.len() == 1;
    let cluster = |(index, (title, body)): (usize, (String, String))| match is_alone {
        true => body,
        false => format!("  subgraph cluster{index} {{\n  label=<{} >\n{body}  }}\n", dot_text(&title)),
    };
    format!("digraph {{\n{settings}{}}}\n", parts.into_iter().enumerate().map(cluster).collect::<String>())
}

fn mermaid(parts: Vec<(String, String)>) -> String {
    let is_alone = parts.len() == 1;
    let subgraph = |(index, (title, body)): (usize, (String, String))| match is_alone {
        true => body,
        false => format!("  subgraph part{index} [\"{}\"]\n{body}  end\n", mermaid_text(&title)),
    };
    format!("flowchart TD\n{}", parts.into_iter().enumerate().map(subgraph).collect::<String>())
}

/// The attached names, and the words for what a picture shows by other means.
fn beside(node: &Node, look: Look) -> String {
    let killed = node.killed.map_or(String::new(), |_| say::killed_mark().text(look.language));
    (node.name_list() + &killed).trim_start().to_owned()
}

/// Each operand has a numbered port of its own; with plain edges Graphviz would exchange operands at will.
pub(crate) fn dot_of_graphs(graphs: &[Graph], look: Look) -> String {
    let statements = |graph: &Graph| {
        let mut out = String::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let (id, count, names) = (graph.id(index), node.operands.len(), dot_text(&beside(node, look)));
            let small = |text: &str| format!(r#"<font point-size="9">{text}</font>"#);
            let (label, number) = (dot_text(&node.text()), format!(r#"<font color="gray40">{id}</font>"#));
            let head = if look.style == PictureStyle::Chinese {
                format!("{id}<br/>{label}")
            } else {
                format!("{number}  {label}")
            };
            let names = if names.is_empty() { names } else { format!("   <i>{names} </i>") };
            let port = |slot: usize| {
                format!(r#"<td port="o{slot}" border="1" sides="T" width="22">{}</td>"#, small(&slot.to_string()))
            };
            let ports = if count > 1 {
                format!("<tr>{}</tr>", (1..=count).map(port).collect::<String>())
            } else {
                String::new()
            };
            let style = match (node.is_dead, node.kind) {
                (true, _) => r#" style="dashed""#,
                (_, Kind::Operation) => r#" style="rounded""#,
                _ => "",
            };
            out += &format!(
                r#"  {id} [label=<<table cellborder="0" cellspacing="0" cellpadding="3"{style}><tr><td colspan="{}">{head}{names}</td></tr>{ports}</table>>]"#,
                count.max(1)
            );
            for (slot, &operand) in node.operands.iter().enumerate() {
                let port = if count > 1 { format!(":o{}", slot + 1) } else { String::new() };
                out += &format!(
                    "\n  {id}{port}:s -> {}{}",
                    graph.id(operand),
                    if node.is_dead { " [style=dashed]" } else { "" }
                );
            }
            out.push('\n');
        }
        (graph.title(), out)
    };
    dot("  ordering=out\n  node [shape=plain]\n  edge [arrowsize=0.6]\n", graphs.iter().map(statements).collect())
}

/// Mermaid has no ports, so the edges are numbered.
pub(crate) fn mermaid_of_graphs(graphs: &[Graph], look: Look) -> String {
    let statements = |graph: &Graph| {
        let mut out = String::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let (id, names) = (graph.id(index), mermaid_text(&beside(node, look)));
            let label =
                format!("{id}: {}{}{names}", mermaid_text(&node.text()), if names.is_empty() { "" } else { "<br>" });
            out += &if node.kind == Kind::Operation {
                format!("  {id}([\"{label}\"])\n")
            } else {
                format!("  {id}[\"{label}\"]\n")
            };
            for (slot, &operand) in node.operands.iter().enumerate() {
                let number = if node.operands.len() > 1 { format!("|{}|", slot + 1) } else { String::new() };
                out += &format!("  {id} {}{number} {}\n", if node.is_dead { "-.->" } else { "-->" }, graph.id(operand));
            }
            if node.is_dead {
                out += &format!("  style {id} stroke-dasharray: 4 3\n");
            }
        }
        (graph.title(), out)
    };
    mermaid(graphs.iter().map(statements).collect())
}

/// How a format writes a flow graph's ends, blocks and edges.
struct FlowSyntax {
    end: fn(id: &str, name: &str) -> String,
    block: fn(id: &str, name: &str, lines: Vec<String>) -> String,
    edge: fn(from: &str, to: &str, when: Option<bool>) -> String,
}

fn flow_parts(flows: &[Flow], syntax: FlowSyntax) -> Vec<(String, String)> {
    let part = |(index, flow): (usize, &Flow)| {
        let id = |name: &str| if flows.len() > 1 { format!("f{index}_{name}") } else { name.to_owned() };
        let mut lines = Vec::from(["ENTRY", "EXIT"].map(|name| (syntax.end)(&id(name), name)));
        lines.push((syntax.edge)(&id("ENTRY"), &id("B1"), None));
        for block in &flow.blocks {
            lines.push((syntax.block)(
                &id(&block.name),
                &block.name,
                block.lines().chain(block.sets.iter().cloned()).collect(),
            ));
            lines.extend(
                block.edges.iter().map(|&edge| (syntax.edge)(&id(&block.name), &id(flow.target(edge)), edge.when)),
            );
        }
        (flow.function.clone(), lines.iter().map(|line| format!("  {line}\n")).collect())
    };
    flows.iter().enumerate().map(part).collect()
}

pub(crate) fn dot_of_flows(flows: &[Flow]) -> String {
    let syntax = FlowSyntax {
        end: |id, name| format!("{id} [label={name}, style=rounded]"),
        block: |id, name, lines| {
            let lines: String = lines.iter().map(|line| dot_text(line) + r#"<br align="left"/>"#).collect();
            format!(r#"{id} [label=<<b>{name}</b><br align="left"/>{lines}>]"#)
        },
        edge: |from, to, when| {
            format!("{from} -> {to}{}", when.map_or(String::new(), |when| format!(" [label={when}]")))
        },
    };
    dot("  node [shape=box, fontname=monospace]\n", flow_parts(flows, syntax))
}

pub(crate) fn mermaid_of_flows(flows: &[Flow]) -> String {
    let syntax = FlowSyntax {
        end: |id, name| format!("{id}([{name}])"),
        block: |id, name, lines| {
            format!(
                "{id}[\"{name}{}\"]",
                lines.iter().map(|line| format!("<br>{}", mermaid_text(line))).collect::<String>()
            )
        },
        edge: |from, to, when| format!("{from} -->{} {to}", when.map_or(String::new(), |when| format!("|{when}|"))),
    };
    mermaid(flow_parts(flows, syntax))
}

/// `node` gets an id and a label, and `link` is what stands between the ends of an edge.
fn interference_parts(
    graphs: &[Interference],
    language: Language,
    node: fn(&str, &str) -> String,
    link: &str,
) -> Vec<(String, String)> {
    let part = |(index, graph): (usize, &Interference)| {
        let id = |variable: usize| format!("v{index}_{variable}");
        let label = |variable: usize| format!("{} ({})", graph.names[variable], graph.place(variable, language));
        let nodes = (0..graph.names.len()).map(|variable| node(&id(variable), &label(variable)));
        let edges = graph.edges().map(|[a, b]| format!("{} {link} {}", id(a), id(b)));
        (graph.function.clone(), nodes.chain(edges).map(|line| format!("  {line}\n")).collect())
    };
    graphs.iter().enumerate().map(part).collect()
}

pub(crate) fn dot_of_interference(graphs: &[Interference], language: Language) -> String {
    let node = |id: &str, label: &str| format!("{id} [label=<{}>]", dot_text(label));
    dot("  edge [dir=none]\n", interference_parts(graphs, language, node, "->"))
}

pub(crate) fn mermaid_of_interference(graphs: &[Interference], language: Language) -> String {
    mermaid(interference_parts(graphs, language, |id, label| format!("{id}([\"{}\"])", mermaid_text(label)), "---"))
}
