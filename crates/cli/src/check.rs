//! `dagopt check`.

use std::collections::BTreeMap;

use clap::ArgMatches;
use dagopt::{Comparison, Counts, Error, Level, Message, Platform, Report, Request, Rounding};

use crate::args::{Check, Marks, Source, in_floating_point};
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::marks;
use crate::output::{self, row};
use crate::say::{self, verbatim};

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
    platform: Platform,
    /// What messages call it.
    name: String,
    pub report: Report,
}

/// What was found of one answer.
pub struct Mark {
    pub comparison: Comparison,
    pub counts: Counts,
    pub cost: u64,
    pub is_as_short: bool,
    /// Whether it is proved that no program has fewer operations.
    pub is_minimal: bool,
    /// Only if it was asked for, and the answer is equivalent.
    pub rounding: Option<Rounding>,
    pub passes: bool,
}

impl Exercise<'_> {
    fn failure(&self, error: &Error) -> Failure {
        Failure::of(error, &self.name)
    }

    pub fn too_long(&self, mark: &Mark) -> Message {
        say::too_long(mark.cost, self.report.cost_to_match())
    }

    pub fn mark(&self, source: &Source) -> Outcome<Mark> {
        let (program, answer) = (&self.report.written, Input::read(source, &self.args.meaning.of_answer())?.program);
        let comparison = program.check(&answer).map_err(|error| self.failure(&error))?;
        let rounding =
            (self.args.rounding && comparison.is_equivalent()).then(|| program.rounding_on(&answer, self.platform));
        let (rounding, counts) = (rounding.transpose().map_err(|error| self.failure(&error))?, answer.counts());
        let cost = answer.cost_as_written();
        let is_as_short = cost <= self.report.cost_to_match();
        let is_accurate = rounding.as_ref().is_none_or(|rounding| rounding.loss.is_none());
        let passes = comparison.is_equivalent() && is_accurate && (is_as_short || !self.args.shortest);
        let is_minimal = self.report.is_minimal(&answer, &comparison);
        Ok(Mark { comparison, counts, cost, is_as_short, is_minimal, rounding, passes })
    }

    /// The verdict on one answer, and the counts beside those of the exercise.
    fn report(&self, mark: &Mark, answer: &Source) -> Outcome<String> {
        let counts = [self.report.written.counts(), mark.counts, self.report.optimized.counts()];
        let mut verdict = vec![mark.comparison.finding()];
        let mut table = vec![
            row(verbatim(""), LABEL_WIDTH, [say::first(), say::second(), verbatim("dagopt")]),
            row(say::operations(), LABEL_WIDTH, counts.map(|counts| verbatim(counts.operations()))),
            row(say::instructions(), LABEL_WIDTH, counts.map(|counts| verbatim(counts.instructions))),
        ];
        if self.args.shortest || self.args.prove {
            let costs = [self.report.written.cost_as_written(), mark.cost, self.report.cost_to_match()];
            table.push(row(say::cost(), LABEL_WIDTH, costs.map(verbatim)));
        }
        if let Some(rounding) = &mark.rounding {
            let ours = self.report.rounding().map_err(|error| self.failure(error))?.second;
            table.push(row(
                say::rounding(),
                LABEL_WIDTH,
                [rounding.first, rounding.second, ours].map(output::multiple),
            ));
            verdict.push(rounding.finding());
        }
        if self.args.shortest && mark.comparison.is_equivalent() && !mark.is_as_short {
            verdict.extend([self.too_long(mark), say::with_indent(say::note(say::what_costs()))]);
        }
        if let Some(finding) = self.report.finding()
            && mark.comparison.is_equivalent()
        {
            verdict.push(match (mark.is_minimal, mark.is_as_short) {
                (true, _) => say::second_minimal(),
                (_, true) => say::second_not_proved_minimal(),
                _ => say::second_not_minimal(),
            });
            verdict.push(say::about("dagopt", finding));
        }
        if !mark.passes && !self.args.meaning.quiet {
            output::tell(say::note(say::which_is_which(&self.name, answer.name())));
        }
        let verdict: Vec<String> = verdict.iter().map(|line| line.text(output::language())).collect();
        Ok(format!("{}\n\n{}\n", verdict.join("\n"), table.join("\n")))
    }
}

pub fn check(args: &Check, matches: &ArgMatches) -> Outcome<u8> {
    let sources = sources(args, matches);
    let [first, answers @ ..] = &sources[..] else { return Err(too_few()) };
    let answer = answers.first().ok_or_else(too_few)?;
    if args.files.iter().filter(|file| file.as_os_str() == "-").count() > 1 {
        return Err(Failure::usage(say::one_standard_input()));
    }
    let (Input { program, name }, path) = (Input::read(first, &args.meaning)?, args.output.as_deref());
    let options = args.effort.options(Level::O2, args.meaning.quiet);
    let options = if args.rounding { in_floating_point(options) } else { options };
    let platform = options.platform;
    let request = Request::default().options(options).prove(args.prove);
    let exercise =
        Exercise { args, platform, report: request.run(program).map_err(|error| Failure::of(&error, &name))?, name };
    if let Some(Err(error)) = &exercise.report.minimality {
        return Err(exercise.failure(error));
    }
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
    Failure::usage(say::two_programs_needed())
}
