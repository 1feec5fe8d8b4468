//! `dagopt opt`.

use std::path::Path;

use dagopt::{EmitOptions, Level, Report, Request, Target};

use crate::args::{Opt, in_floating_point, names};
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::output::{self, extension, multiple, row, tell};
use crate::{progress, say};

const LABEL_WIDTH: usize = 16;

pub fn opt(args: &Opt) -> Outcome {
    let Input { program, name: file } = Input::read(&args.source, &args.meaning.with_readers(args.effort.jobs()))?;
    let target = args.to.unwrap_or(match extension(args.output.as_deref()).as_str() {
        "tac" => Target::Tac,
        "quad" => Target::Quad,
        "triple" => Target::Triple,
        "bril" => Target::Bril,
        "json" => Target::BrilJson,
        "ll" => Target::Llvm,
        "c" | "h" | "hpp" => Target::C,
        "rs" => Target::Rust,
        "py" => Target::Python,
        "f90" => Target::Fortran,
        "m" => Target::Matlab,
        "wl" => Target::Mathematica,
        "asm" => Target::Asm,
        _ if args.machine.options().is_some() => Target::Asm,
        _ => Target::Same,
    });
    if (args.batch || !args.uniform.is_empty())
        && matches!(target, Target::Same | Target::Tac | Target::Quad | Target::Triple | Target::Asm)
    {
        return Err(Failure::usage(say::batch_needs_language()));
    }
    let mut emit = EmitOptions::from(target)
        .arrays(args.arrays)
        .header(args.header || matches!(extension(args.output.as_deref()).as_str(), "h" | "hpp"))
        .indexes_from_one(args.index_from_one)
        .batch(args.batch)
        .jobs(args.effort.jobs())
        .uniform(names(&args.uniform))
        .split(args.split.unwrap_or(0))
        .machine(args.machine.options().unwrap_or_default());
    if let Some(name) = &args.name {
        emit = emit.name(name);
    } else if let Some(stem) = args.output.as_deref().and_then(Path::file_stem)
        && extension(args.output.as_deref()) == "m"
        && target == Target::Matlab
    {
        // MATLAB calls a function by the name of its file.
        emit = emit.name(stem.to_string_lossy());
    }
    let options = args.effort.options(Level::O2, args.meaning.quiet).digits(args.digits.unwrap_or(0));
    let options = if target.is_floating_point() { in_floating_point(options) } else { options };
    let request = Request::default().options(options).wrt(names(&args.wrt)).order(args.order);
    let request = request.sparse(args.sparse).prove(args.prove);
    let report = request.run(program).map_err(|error| Failure::of(&error, &file))?;
    let code = report.code(&emit).map_err(|error| Failure::of(&error, &file))?;
    output::write(args.output.as_deref(), &code.text)?;
    report.finding().into_iter().for_each(tell);
    if progress::was_interrupted() && !args.meaning.quiet {
        tell(say::note(say::interrupted()));
    }
    for warning in &code.warnings {
        tell(say::warning(warning.message().clone()));
        warning.help(output::language()).into_iter().for_each(|help| tell(say::help(say::verbatim(help))));
    }
    if args.stats {
        output::show(&table(&report));
    }
    Ok(())
}

fn table(report: &Report) -> String {
    use say::*;
    let labels =
        [operations, additions, multiplications, divisions, calls, other, negations, memory, copies, instructions];
    let mut rows = vec![row(verbatim(""), LABEL_WIDTH, [before(), after()])];
    let [old, new] = [&report.written, &report.optimized].map(|program| program.counts().named());
    for (label, ((_, old), (_, new))) in labels.into_iter().zip(old.into_iter().zip(new)) {
        rows.push(row(label(), LABEL_WIDTH, [old, new].map(verbatim)));
    }
    if let Ok(errors) = report.rounding() {
        rows.push(row(rounding(), LABEL_WIDTH, [errors.first, errors.second].map(multiple)));
    }
    rows.join("\n")
}
