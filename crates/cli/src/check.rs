//! `dagopt check`.

use std::collections::BTreeMap;

use clap::ArgMatches;
use dagopt::{Comparison, Counts, Level, Minimality, Program, Rounding};

use crate::args::{Check, Marks, Source};
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::marks;
use crate::output::{self, row};

/// The files and the texts, in the order of the command line.
fn sources(args: &Check, matches: &ArgMatches) -> Vec<Source> {
    let places = |id| matches.subcommand().and_then(|(_, own)| own.indices_of(id)).into_iter().flatten();
    let files = args.files.iter().map(|file| Source { file: Some(file.clone()), text: None });
    let texts = args.texts.iter().map(|text| Source { file: None, text: Some(text.clone()) });
    let placed: BTreeMap<usize, Source> = places("files").zip(files).chain(places("texts").zip(texts)).collect();
    placed.into_values().collect()
}

const LABEL_WIDTH: usize = 12;

/// An exercise, and dagopt's own answer to it.
pub struct Exercise<'a> {
    args: &'a Check,
    input: Input,
    pub optimized: Program,
    minimality: Option<Minimality>,
}

/// What was found of one answer.
pub struct Mark {
    pub comparison: Comparison,
    pub counts: Counts,
    pub is_as_short: bool,
    /// Whether it is proved that no program has fewer operations.
    pub is_minimal: bool,
    /// Only if it was asked for, and the answer is equivalent.
    pub rounding: Option<Rounding>,
    pub passes: bool,
}

impl Exercise<'_> {
    pub fn mark(&self, source: &Source) -> Outcome<Mark> {
        let (program, answer) = (&self.input.program, Input::read(source, &self.args.meaning.of_answer())?.program);
        let comparison = self.input.checked(program.check(&answer))?;
        let rounding = (self.args.rounding && comparison.is_equivalent()).then(|| program.rounding(&answer));
        let (rounding, counts) = (self.input.checked(rounding.transpose())?, answer.counts());
        let is_as_short = counts.operations() <= self.optimized.counts().operations();
        let is_accurate = rounding.as_ref().is_none_or(|rounding| rounding.loss.is_none());
        let passes = comparison.is_equivalent() && is_accurate && (is_as_short || !self.args.shortest);
        let is_minimal = comparison.is_equivalent()
            && self.minimality.as_ref().is_some_and(|found| counts.operations() <= found.lower_bound);
        Ok(Mark { comparison, counts, is_as_short, is_minimal, rounding, passes })
    }

    /// The verdict on one answer, and the counts beside those of the exercise.
    fn report(&self, mark: &Mark, answer: &Source) -> Outcome<String> {
        let (language, [a, b, c]) =
            (output::language(), [self.input.program.counts(), mark.counts, self.optimized.counts()]);
        let mut verdict = vec![mark.comparison.describe(language)];
        let mut table = vec![
            row("", LABEL_WIDTH, &[&"first", &"second", &"dagopt"]),
            row("operations", LABEL_WIDTH, &[&a.operations(), &b.operations(), &c.operations()]),
            row("instructions", LABEL_WIDTH, &[&a.instructions, &b.instructions, &c.instructions]),
        ];
        if let Some(rounding) = &mark.rounding {
            let ours = self.input.checked(self.input.program.rounding(&self.optimized))?.second;
            let [a, b, c] = [rounding.first, rounding.second, ours].map(output::multiple);
            table.push(row("rounding", LABEL_WIDTH, &[&a, &b, &c]));
            verdict.push(rounding.describe(language));
        }
        if self.args.shortest && mark.comparison.is_equivalent() && !mark.is_as_short {
            verdict.push(language.translate("too long: the second has more operations than dagopt needs"));
        }
        if let Some(minimality) = self.minimality.as_ref().filter(|_| mark.comparison.is_equivalent()) {
            verdict.push(language.translate(match (mark.is_minimal, mark.is_as_short) {
                (true, _) => "the second is minimal",
                (_, true) => "the second is not proved minimal",
                _ => "the second is not minimal",
            }));
            verdict.push(format!("dagopt: {}", minimality.describe(language)));
        }
        if !mark.passes && !self.args.meaning.quiet {
            let (first, second) = (&self.input.name, answer.name());
            output::tell(&format!(
                "note: the first program is the exercise, {first}, and the second is the answer, {second}"
            ));
        }
        Ok(format!("{}\n\n{}\n", verdict.join("\n"), table.join("\n")))
    }
}

pub fn check(args: &Check, matches: &ArgMatches) -> Outcome<u8> {
    let sources = sources(args, matches);
    let [first, answers @ ..] = &sources[..] else { return Err(too_few()) };
    let answer = answers.first().ok_or_else(too_few)?;
    if args.files.iter().filter(|file| file.as_os_str() == "-").count() > 1 {
        return Err(Failure::usage("only one of the programs can come from standard input"));
    }
    let (input, path) = (Input::read(first, &args.meaning)?, args.output.as_deref());
    let options = args.effort.options(Level::O2, args.meaning.quiet);
    let optimized = input.checked(input.program.optimize(&options))?;
    let minimality = input.checked(args.prove.then(|| optimized.prove(&options)).transpose())?;
    let optimized = minimality.as_ref().map_or(optimized, |found| found.program.clone());
    let exercise = Exercise { args, input, optimized, minimality };
    let by_default =
        if output::extension(path) == "csv" { Some(Marks::Csv) } else { (answers.len() > 1).then_some(Marks::Table) };
    let (text, passes) = match args.to.or(by_default) {
        Some(format) => marks::write(&exercise, answers, format, path.is_some()),
        None => exercise.mark(answer).and_then(|mark| Ok((exercise.report(&mark, answer)?, mark.passes)))?,
    };
    output::write(path, &text)?;
    Ok(u8::from(!passes))
}

fn too_few() -> Failure {
    Failure::usage("`check` needs two programs: each a file, `-`, or `-e TEXT`")
}
