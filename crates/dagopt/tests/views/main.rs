//! `Program::dag`, `Program::flow_graph` and `Program::explain`. tests/tools looks at the pictures themselves.

mod blocks;
mod dag;
mod dataflow;
mod explain;
mod flow;
mod interference;
mod loops;
mod registers;

use dagopt::{Analysis, ExplainFormat, GraphFormat, Notation, ParseOptions, Program, ViewOptions};

fn example(name: &str) -> Program {
    let text = std::fs::read_to_string(format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let notation = match name.rsplit('.').next() {
        Some("bril") => Notation::Bril,
        Some("ll") => Notation::Llvm,
        _ => Notation::Tac,
    };
    dagopt::parse(text, &ParseOptions::default().notation(notation)).unwrap()
}

fn parse(text: &str) -> Program {
    dagopt::parse(text, &ParseOptions::default()).unwrap()
}

/// Each line with single spaces, and `; ` between the lines.
fn squeezed(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_has(text: &str, expected: &str) {
    assert!(squeezed(text).contains(expected), "`{expected}` is not in\n{text}");
}

fn told(program: &Program, analysis: Analysis) -> String {
    program.explain(ExplainFormat::Text, &ViewOptions::default().analysis(analysis)).unwrap()
}

fn analysed(program: &Program, analysis: Analysis) -> serde_json::Value {
    serde_json::from_str(&program.flow_graph(GraphFormat::Json, &ViewOptions::default().analysis(analysis)).unwrap())
        .unwrap()
}
