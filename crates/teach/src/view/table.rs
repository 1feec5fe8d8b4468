//! Tables of text, and the table of value numbers.

use std::fmt;

use dagopt_core::Language;
use unicode_width::UnicodeWidthStr;

use super::Graph;
use crate::say;

/// A cell wider than this pushes its own row out of line, instead of widening every row.
const WIDEST_COLUMN: usize = 48;

/// The first row is the header.
pub(crate) struct Table(pub Vec<Vec<String>>);

impl Table {
    /// `header` parts its cells with `|`.
    pub fn new(header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Table {
        Table([header.split('|').map(String::from).collect()].into_iter().chain(rows).collect())
    }

    pub fn of_graph(graph: &Graph, language: Language) -> Table {
        let rows = graph.nodes.iter().enumerate().map(|(index, node)| {
            let killed = node.killed.map(|_| say::killed().text(language));
            let marks: Vec<String> =
                killed.into_iter().chain(node.is_dead.then(|| say::dead().text(language))).collect();
            vec![graph.id(index), node.text(), graph.operand_list(index), node.name_list(), marks.join(", ")]
        });
        Table::new(&say::nodes_header().text(language), rows)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| {
            self.0.iter().map(|row| row[column].width()).filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        let mut line = String::new();
        for row in &self.0 {
            line.clear();
            for (cell, width) in row.iter().zip(&widths) {
                line.push_str(cell);
                line.extend(std::iter::repeat_n(' ', width.saturating_sub(cell.width()) + 2));
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// The names with commas between them, or a word for none.
pub(crate) fn list(names: &[impl AsRef<str>], language: Language) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    if names.is_empty() { say::none().text(language) } else { names.join(", ") }
}

pub(crate) fn of_graphs(graphs: &[Graph], language: Language) -> String {
    let block = |graph: &Graph| {
        let title = if graphs.len() > 1 { graph.title() + "\n" } else { String::new() };
        let [reads, defines, live] = [&graph.reads, &graph.defines, &graph.live].map(|names| list(names, language));
        let names = say::block_names(reads, defines, live).text(language);
        let (nodes, edges) = (graph.nodes.len(), graph.nodes.iter().map(|node| node.operands.len()).sum::<usize>());
        let counted = |count: usize, thing: &str| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        let totals = match language {
            Language::Chinese => format!("合计：{nodes} 个结点，{edges} 条边"),
            _ => format!("total:    {}, {}", counted(nodes, "node"), counted(edges, "edge")),
        };
        format!("{title}{}\n{names}\n{totals}\n", Table::of_graph(graph, language))
    };
    graphs.iter().map(block).collect::<Vec<_>>().join("\n")
}
