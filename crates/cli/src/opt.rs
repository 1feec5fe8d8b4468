//! `dagopt opt`.

use dagopt::{Algebra, Counts, EmitOptions, Level, Target};

use crate::args::{Opt, names};
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::output::{self, extension, multiple, row, tell};
use crate::progress;

const LABEL_WIDTH: usize = 16;

pub fn opt(args: &Opt) -> Outcome {
    let mut input = Input::read(&args.source, &args.meaning.with_readers(args.effort.jobs()))?;
    let options = args.effort.options(Level::O2, args.meaning.quiet).digits(args.digits.unwrap_or(0));
    if !args.wrt.is_empty() {
        input.program =
            input.checked(input.program.derivatives(&names(&args.wrt).collect::<Vec<_>>(), args.order, &options))?;
    }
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
        return Err(Failure::usage("`--batch` needs `--to c`, `--to fortran` or `--to rust`"));
    }
    let mut emit = EmitOptions::from(target)
        .arrays(args.arrays)
        .precision(args.effort.precision)
        .header(args.header || matches!(extension(args.output.as_deref()).as_str(), "h" | "hpp"))
        .indexes_from_one(args.index_from_one)
        .batch(args.batch)
        .jobs(args.effort.jobs())
        .uniform(names(&args.uniform))
        .split(args.split.unwrap_or(0))
        .machine(args.machine.options().unwrap_or_default());
    if let Some(name) = &args.name {
        emit = emit.name(name);
    }
    let optimized = input.checked(input.program.optimize(&options))?;
    let minimality = args.prove.then(|| optimized.prove(&options));
    let optimized = match &minimality {
        Some(Ok(found)) => found.program.clone(),
        _ => optimized,
    };
    let is_at_risk = args.effort.algebra == Algebra::Exact
        && args.digits.is_none()
        && !matches!(
            target,
            Target::Same | Target::Tac | Target::Quad | Target::Triple | Target::Asm | Target::Mathematica
        );
    let rounding = (args.stats || is_at_risk).then(|| input.program.rounding(&optimized).ok()).flatten();
    let counts = args.stats.then(|| table(input.program.counts(), optimized.counts()));
    // The written program goes first, so that a long one is not in memory beside the new text.
    input.program = optimized;
    output::write(args.output.as_deref(), &input.checked(input.program.emit(&emit))?)?;
    match &minimality {
        Some(Ok(found)) => tell(&found.describe(output::language())),
        Some(Err(error)) => tell(&format!("not proved minimal: {}", error.diagnostics()[0].message())),
        None => {}
    }
    if progress::was_interrupted() && !args.meaning.quiet {
        tell("note: the search was interrupted; this is its best result so far");
    }
    if let Some(loss) = rounding.as_ref().and_then(|rounding| rounding.loss.as_ref()).filter(|_| is_at_risk) {
        tell(&format!(
            "warning: in floating point this code is much less accurate than the input: {}",
            loss.describe(output::language())
        ));
        tell("help: `--algebra stable` keeps the accuracy, and `--range` says where the inputs lie");
    }
    if let Some(counts) = counts {
        tell(&counts);
        if let Some(rounding) = rounding {
            tell(&row("rounding", LABEL_WIDTH, &[&multiple(rounding.first), &multiple(rounding.second)]));
        }
    }
    Ok(())
}

fn table(before: Counts, after: Counts) -> String {
    let pairs = before.named().into_iter().zip(after.named());
    let rows = pairs.map(|((kind, before), (_, after))| row(kind, LABEL_WIDTH, &[&before, &after]));
    rows.fold(row("", LABEL_WIDTH, &[&"before", &"after"]), |table, row| table + "\n" + &row)
}
