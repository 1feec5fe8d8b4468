//! `dagopt dag` and `dagopt explain`.

use dagopt::{GraphFormat, Level};

use crate::args::Dag;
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
    let shown =
        if args.flow { input.program.flow_graph(format, &options) } else { input.program.dag(format, &options) };
    output::write(path, &input.checked(shown)?)
}
