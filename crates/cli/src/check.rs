//! `dagopt check`.

use std::collections::BTreeMap;
use std::process::ExitCode;

use clap::ArgMatches;
use dagopt::Level;

use crate::args::{Check, Source};
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::output;

/// The files and the texts, in the order of the command line.
fn sources(args: &Check, matches: &ArgMatches) -> Vec<Source> {
    let places = |id| matches.subcommand().and_then(|(_, own)| own.indices_of(id)).into_iter().flatten();
    let files = args.files.iter().map(|file| Source { file: Some(file.clone()), text: None });
    let texts = args.texts.iter().map(|text| Source { file: None, text: Some(text.clone()) });
    let placed: BTreeMap<usize, Source> = places("files").zip(files).chain(places("texts").zip(texts)).collect();
    placed.into_values().collect()
}

pub fn check(args: &Check, matches: &ArgMatches) -> Outcome<ExitCode> {
    let [first, second] = &sources(args, matches)[..] else {
        return Err(Failure::usage("`check` needs two programs: each a file, `-`, or `-e TEXT`"));
    };
    if args.files.iter().filter(|file| file.as_os_str() == "-").count() > 1 {
        return Err(Failure::usage("only one of the two programs can come from standard input"));
    }
    let (first, second) = (Input::read(first, &args.meaning)?, Input::read(second, &args.meaning.of_answer())?);
    let comparison = first.checked(first.program.check(&second.program))?;
    let optimized = first.checked(first.program.optimize(&args.effort.options(Level::O2, args.meaning.quiet)))?;
    let counts = [&first.program, &second.program, &optimized].map(|program| program.counts());
    let [a, b, c] = counts.map(|counts| counts.operations());
    let [x, y, z] = counts.map(|counts| counts.instructions);
    let mut table = format!(
        "{:<12}{:>10}{:>10}{:>10}\n{:<12}{a:>10}{b:>10}{c:>10}\n{:<12}{x:>10}{y:>10}{z:>10}",
        "", "first", "second", "dagopt", "operations", "instructions"
    );
    let (mut verdict, mut passes) = (comparison.describe(args.lang), comparison.is_equivalent());
    if args.rounding && passes {
        let rounding = first.checked(first.program.rounding(&second.program))?;
        let errors = [rounding.first, rounding.second].map(output::multiple);
        let ours = output::multiple(first.checked(first.program.rounding(&optimized))?.second);
        table += &format!("\n{:<12}{:>10}{:>10}{ours:>10}", "rounding", errors[0], errors[1]);
        verdict += &format!("\n{}", rounding.describe(args.lang));
        passes = rounding.loss.is_none();
    }
    output::write(None, &format!("{verdict}\n\n{table}\n"))?;
    Ok(ExitCode::from(u8::from(!passes)))
}
