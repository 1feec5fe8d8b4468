//! Puts the history of a DAG into words.

use dagopt_core::{Language, Op};

use crate::say;
use crate::view::{Act, FlowBlock, Graph, Kind};

/// The steps of one block: one for each operator or copy, then one for each dead root.
pub(crate) struct Chapter<'a> {
    pub graph: &'a Graph,
    pub steps: Vec<Step>,
}

pub(crate) struct Step {
    /// A statement's number; `None` for a dead root, which is then the only one of `nodes`.
    pub number: Option<usize>,
    pub title: String,
    pub sentences: Vec<String>,
    /// The nodes that it concerns.
    pub nodes: Vec<usize>,
}

/// A node in terms of its operands.
fn formula(graph: &Graph, index: usize) -> String {
    let node = &graph.nodes[index];
    let ids: Vec<String> = node.operands.iter().map(|&operand| graph.id(operand)).collect();
    match (node.op, &ids[..]) {
        (_, []) => node.text(),
        (op, [a, b]) if op.is_infix() => format!("{a} {} {b}", node.label),
        (Op::Select, [condition, a, b]) => format!("{condition} ? {a} : {b}"),
        (Op::Neg, [a]) => format!("-{a}"),
        (Op::LoadPointer, [pointer]) => format!("*{pointer}"),
        (Op::StorePointer, [pointer, value]) => format!("(*{pointer} = {value})"),
        (Op::Load, [base, indices @ ..]) if !indices.is_empty() => format!("{base}[{}]", indices.join("][")),
        (Op::Store, [base, indices @ .., value]) if !indices.is_empty() => {
            format!("({base}[{}] = {value})", indices.join("]["))
        }
        _ if node.label.contains(' ') => format!("{} ({})", node.label, ids.join(", ")),
        _ => format!("{}({})", node.label.trim_end_matches("()"), ids.join(", ")),
    }
}

/// What happened, and to which node.
fn tell(act: &Act, graph: &Graph, language: Language) -> (String, Option<usize>) {
    let node = match *act {
        Act::Folded { ref expression, ref value } => {
            return (say::folded(expression, value).text(language), None);
        }
        Act::Leaf(node)
        | Act::Created(node)
        | Act::Found(node)
        | Act::Killed(node)
        | Act::Clobbered(node)
        | Act::Rewritten(node) => node,
        Act::Chosen { node, .. }
        | Act::LookedUp { node, .. }
        | Act::Forwarded { node, .. }
        | Act::Attached { node, .. } => node,
    };
    let (id, formula, label) = (graph.id(node), formula(graph, node), &graph.nodes[node].label);
    let sentence = match (act, graph.nodes[node].kind) {
        (Act::Leaf(_), Kind::Constant) => say::constant_leaf(id, label).text(language),
        (Act::Leaf(_), Kind::Input(Some(1..))) => say::late_leaf(id, formula, label).text(language),
        (Act::Leaf(_), _) => say::input_leaf(id, label).text(language),
        (Act::LookedUp { text, .. }, _) => say::looked_up(text, id).text(language),
        (Act::Chosen { condition, .. }, _) => say::chosen(condition, id).text(language),
        (Act::Found(_), _) => say::found(id, formula).text(language),
        (Act::Rewritten(_), _) => say::rewritten(id, formula).text(language),
        (Act::Forwarded { store, .. }, _) => {
            let store = graph.id(*store);
            say::forwarded(store, id).text(language)
        }
        (Act::Killed(_), _) => say::killed_load(id, formula).text(language),
        (Act::Clobbered(_), _) => say::clobbered(id).text(language),
        (Act::Attached { name, from: None, .. }, _) => say::attached(name, id).text(language),
        (Act::Attached { name, from: Some(from), .. }, _) if *from == node => {
            say::attached_already(name, id).text(language)
        }
        (Act::Attached { name, from: Some(from), .. }, _) => {
            let from = graph.id(*from);
            say::relabelled(name, from, id).text(language)
        }
        _ => say::created(id, formula).text(language),
    };
    (sentence, Some(node))
}

fn removal(graph: &Graph, node: usize, language: Language) -> Step {
    let (id, formula, names) = (graph.id(node), formula(graph, node), graph.nodes[node].name_list());
    let sentence = match graph.nodes[node].op {
        Op::Store => say::dead_store().text(language),
        _ if names.is_empty() => say::dead_unnamed().text(language),
        _ => say::dead_named(names).text(language),
    };
    let title = say::remove_dead_root(id, formula).text(language);
    Step { number: None, title, sentences: vec![sentence], nodes: vec![node] }
}

impl<'a> Chapter<'a> {
    pub fn new(graph: &'a Graph, block: &FlowBlock, language: Language) -> Chapter<'a> {
        let statements = graph.history.iter().enumerate().map(|(index, moment)| {
            let told = moment.acts.iter().map(|act| tell(act, graph, language));
            let (mut sentences, nodes): (Vec<String>, Vec<Option<usize>>) = told.unzip();
            sentences.dedup();
            let part =
                graph.history[..index].iter().rev().take_while(|before| before.statement == moment.statement).count()
                    + 1;
            let text = if part == 1 { block.statements.get(moment.statement).cloned() } else { None };
            let title = text.unwrap_or_else(|| say::operator_number(part).text(language));
            Step {
                number: Some(block.leader + moment.statement),
                title,
                sentences,
                nodes: nodes.into_iter().flatten().collect(),
            }
        });
        // Users come after their operands, so from the back each dead node is a root by the time that it is reached.
        let dead = (0..graph.nodes.len()).rev().filter(|&node| graph.nodes[node].is_dead);
        Chapter { graph, steps: statements.chain(dead.map(|node| removal(graph, node, language))).collect() }
    }
}
