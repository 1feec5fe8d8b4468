//! An explanation as plain text.

use dagopt_core::Language;
use unicode_width::UnicodeWidthStr;

use super::Part;
use super::steps::{Chapter, Step};
use crate::view::{Graph, Table};

fn titled(graph: &Graph, count: usize, body: String) -> String {
    if count > 1 { format!("{}:\n{body}", graph.title()) } else { body }
}

fn step(step: &Step) -> String {
    let number = step.number.map_or(String::new(), |number| format!("({number}) "));
    step.sentences.iter().fold(format!("{number}{}\n", step.title), |text, sentence| text + "      " + sentence + "\n")
}

pub(crate) fn write(parts: &[Part], language: Language) -> String {
    let mut paragraphs = Vec::new();
    for part in parts {
        match part {
            Part::Heading(heading) => paragraphs.push(format!("{heading}\n{}\n", "=".repeat(heading.width()))),
            Part::Sentence(sentence) => paragraphs.push(format!("{sentence}\n")),
            Part::List(items) => paragraphs.push(items.iter().map(|item| format!("- {item}\n")).collect()),
            Part::Table(table) => paragraphs.push(table.to_string()),
            Part::Subheading(heading) => paragraphs.push(format!("{heading}\n{}\n", "-".repeat(heading.width()))),
            Part::Listing(code) => paragraphs.push(code.lines().map(|line| format!("    {line}\n")).collect()),
            Part::FlowPicture(_) | Part::InterferencePicture(_) => {}
            Part::Steps(chapters) => paragraphs.extend(
                chapters
                    .iter()
                    .map(|Chapter { graph, steps }| titled(graph, chapters.len(), steps.iter().map(step).collect())),
            ),
            Part::Graphs(graphs) => paragraphs.extend(
                graphs.iter().map(|graph| titled(graph, graphs.len(), Table::of_graph(graph, language).to_string())),
            ),
            Part::Code { rebuilt, .. } => paragraphs.push(rebuilt.clone()),
        }
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}
