//! `dagopt dag` and `dagopt explain`.

use std::path::Path;

use dagopt::{ExplainFormat, GraphFormat, Level, RegisterMachine, ViewOptions};

use crate::args::{Dag, Explain};
use crate::failure::Outcome;
use crate::input::Input;
use crate::output::{self, extension};

pub fn dag(args: &Dag) -> Outcome {
    let input = Input::read(&args.source, &args.meaning)?;
    let path = args.view.output.as_deref();
    let format = args.to.unwrap_or(match extension(path).as_str() {
        "json" => GraphFormat::Json,
        "dot" | "gv" => GraphFormat::Dot,
        "mmd" | "mermaid" => GraphFormat::Mermaid,
        "svg" => GraphFormat::Svg,
        _ => GraphFormat::Table,
    });
    let options = args.view.options(if args.ast { Level::O0 } else { Level::O1 }, args.meaning.quiet);
    let machine = args.registers.map(|count| RegisterMachine::default().registers(count));
    let options = machine.into_iter().fold(options, ViewOptions::machine);
    let shown = if args.flow || options.analysis.is_some() {
        input.program.flow_graph(format, &options)
    } else {
        input.program.dag(format, &options)
    };
    output::write(path, &input.checked(shown)?)
}

pub fn explain(args: &Explain) -> Outcome {
    let input = Input::read(&args.source, &args.meaning)?;
    let path = args.view.output.as_deref();
    let format = args.to.unwrap_or(match extension(path).as_str() {
        "html" | "htm" => ExplainFormat::Html,
        _ => ExplainFormat::Text,
    });
    let file = args.source.file.as_deref().and_then(Path::file_name).filter(|name| *name != "-");
    let options = args.view.options(Level::O1, args.meaning.quiet).title(file.unwrap_or_default().to_string_lossy());
    let options = args.machine.options().into_iter().fold(options, ViewOptions::machine);
    output::write(path, &input.checked(input.program.explain(format, &options))?)
}
