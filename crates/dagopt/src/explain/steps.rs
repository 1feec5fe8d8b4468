//! Puts the history of a DAG into words.

use crate::Language;
use crate::ir::Op;
use crate::message::say;
use crate::view::{Act, FlowBlock, Graph, Kind};

/// The steps of one block: one for each operator or copy, then one for each dead root.
pub(super) struct Chapter<'a> {
    pub graph: &'a Graph,
    pub steps: Vec<Step>,
}

pub(super) struct Step {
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
            return (
                say!(language, "Folded {expression} to the constant {value}.", "合并已知量：{expression} 得 {value}。"),
                None,
            );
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
        (Act::Leaf(_), Kind::Constant) => {
            say!(language, "Created the leaf {id} for the constant {label}.", "为常数 {label} 建立叶结点 {id}。")
        }
        (Act::Leaf(_), Kind::Input(Some(1..))) => say!(
            language,
            "Created the leaf {id} for {formula}, the value that {label} has by now.",
            "{label} 可能已被改变，为它此时的值 {formula} 建立叶结点 {id}。"
        ),
        (Act::Leaf(_), _) => {
            say!(language, "Created the leaf {id} for the value of {label}.", "为 {label} 的值建立叶结点 {id}。")
        }
        (Act::LookedUp { text, .. }, _) => {
            say!(language, "Looked up {text}: it is {id}.", "查找 {text}：已有结点 {id}。")
        }
        (Act::Chosen { condition, .. }, _) => say!(
            language,
            "The condition is the constant {condition}, so the choice is {id}.",
            "条件是常数 {condition}，所以选择 {id}。"
        ),
        (Act::Found(_), _) => say!(
            language,
            "Found {id} = {formula}: a common subexpression.",
            "找到 {id} = {formula}：这是公共子表达式，不再建立新结点。"
        ),
        (Act::Rewritten(_), _) => say!(
            language,
            "By an identity, the value is that of {id} = {formula}.",
            "由代数恒等式，其值就是 {id} = {formula}。"
        ),
        (Act::Forwarded { store, .. }, _) => {
            let store = graph.id(*store);
            say!(
                language,
                "The store {store} put {id} into this element, so no load is needed.",
                "{store} 已把 {id} 存入该元素，不必再取数。"
            )
        }
        (Act::Killed(_), _) => say!(
            language,
            "Killed {id} = {formula}: what it read may have changed, so it cannot be reused.",
            "注销 {id} = {formula}：它读取的内容可能已被改变，不能再作为公共子表达式。"
        ),
        (Act::Clobbered(_), _) => say!(
            language,
            "{id} may change any memory, and any variable that a pointer can reach.",
            "{id} 可能改变任何数组元素，以及指针能访问的任何变量。"
        ),
        (Act::Attached { name, from: None, .. }, _) => {
            say!(language, "Attached {name} to {id}.", "把 {name} 作为附加标识符标在 {id} 上。")
        }
        (Act::Attached { name, from: Some(from), .. }, _) if *from == node => {
            say!(language, "{name} is on {id} already.", "{name} 已经是 {id} 的附加标识符。")
        }
        (Act::Attached { name, from: Some(from), .. }, _) => {
            let from = graph.id(*from);
            say!(
                language,
                "Relabelled: {name} moves from {from} to {id}.",
                "把 {name} 从 {from} 的附加标识符中删去，改标在 {id} 上。"
            )
        }
        _ => say!(language, "Created {id} = {formula}.", "建立结点 {id} = {formula}。"),
    };
    (sentence, Some(node))
}

fn removal(graph: &Graph, node: usize, language: Language) -> Step {
    let (id, formula, names) = (graph.id(node), formula(graph, node), graph.nodes[node].name_list());
    let sentence = match graph.nodes[node].op {
        Op::Store => say!(language, "Nothing reads what it stores.", "它存入的值不会再被引用，是无用代码。"),
        _ if names.is_empty() => {
            say!(language, "No node uses it, and it has no name.", "它没有父结点，也没有附加标识符，是无用代码。")
        }
        _ => say!(
            language,
            "No node uses it, and no name on it ({names}) is live.",
            "它没有父结点，附加标识符 {names} 也不活跃，是无用代码。"
        ),
    };
    let title = say!(language, "Remove the dead root {id} = {formula}", "删除无用的根结点 {id} = {formula}");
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
            let text = block.statements.get(moment.statement).filter(|_| part == 1).cloned();
            let title = text.unwrap_or_else(|| say!(language, "... its operator {part}", "……第 {part} 个运算"));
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
