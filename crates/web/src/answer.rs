//! Computes what the page shows: its `Answer` (web/src/types.d.ts).

use std::collections::HashSet;

use dagopt::{
    Diagnostic, EmitOptions, Error, ExplainFormat, GraphFormat, Language, Level, Notation, Program, RegisterMachine,
    Target, ViewOptions,
};
use serde_json::{Value, json};

use crate::request::{choice, text};
use crate::search::{Search, reading, search};

/// The outputs that the page offers.
const TARGETS: [&str; 14] = [
    "same",
    "tac",
    "quad",
    "triple",
    "asm",
    "c",
    "rust",
    "python",
    "fortran",
    "matlab",
    "mathematica",
    "llvm",
    "bril",
    "bril-json",
];
/// Writing a longer program in every language would delay the answer, so one of its notation stands in for it.
const TRIED_INSTRUCTIONS: usize = 300;

fn faults(diagnostics: &[Diagnostic], language: Language) -> Value {
    let fault = |fault: &Diagnostic| {
        let (message, help) = (language.translate(fault.message()), fault.help().map(|help| language.translate(help)));
        json!({ "message": message, "help": help, "span": fault.span().map(|span| [span.start, span.end]) })
    };
    diagnostics.iter().map(fault).collect()
}

pub fn answer(request: &Value) -> Value {
    let language = choice(request, "language").unwrap_or_default();
    results(request, language).unwrap_or_else(|error| json!({ "faults": faults(error.diagnostics(), language) }))
}

fn results(request: &Value, language: Language) -> Result<Value, Error> {
    let search = search(request)?;
    let Search { written, program, optimized, options, minimality, .. } = &*search;
    let (target, machine) = (
        choice::<Target>(request, "to")?,
        RegisterMachine::default().registers(text(request, "registers").parse().unwrap_or(2)),
    );
    let plain = ViewOptions::default().language(language).style(choice(request, "style")?);
    let view = plain.clone().optimize(options.clone()).result(optimized.clone());
    // A part that fails, such as a picture that is too large, leaves the others standing.
    let failed = |error: &Error| json!({ "faults": faults(error.diagnostics(), language) });
    let part =
        |result: Result<String, Error>| result.map_or_else(|error| failed(&error), |text| json!({ "text": text }));
    let dag = || part(program.dag(GraphFormat::Svg, &view));
    let parts = match text(request, "view") {
        "tree" => vec![part(program.dag(GraphFormat::Svg, &plain.clone().optimize(Level::O0.into()))), dag()],
        // The blocks are those that were written, as in the steps, so that a name means one block everywhere.
        "flow" => vec![part(program.flow_graph(GraphFormat::Svg, &plain))],
        "steps" => vec![part(program.explain(
            ExplainFormat::Html,
            &if target == Target::Asm { view.clone().machine(machine) } else { view.clone() },
        ))],
        "check" => vec![verdict(request, &search, language).unwrap_or_else(|error| failed(&error))],
        _ => vec![dag()],
    };
    let shortest = minimality.as_ref().and_then(|found| found.as_ref().ok()).map_or(optimized, |found| &found.program);
    let counts = program.counts().named().into_iter().zip(shortest.counts().named());
    let describe = |found: &Result<dagopt::Minimality, Error>| {
        found
            .as_ref()
            .map_or_else(|error| language.translate(error.diagnostics()[0].message()), |found| found.describe(language))
    };
    let is_derived = !text(request, "wrt").trim().is_empty();
    let notes = if is_derived { written } else { program }.notes().iter().map(|note| language.translate(note));
    let now: HashSet<(&str, bool)> = program.assigned_names().into_iter().collect();
    let names = written
        .assigned_names()
        .into_iter()
        .map(|(name, by_default)| json!([name, now.contains(&(name, true)), by_default]));
    Ok(json!({
        "code": part(shortest.emit(&EmitOptions::from(target).machine(machine))),
        "counts": counts.map(|((kind, before), (_, after))| json!([kind, before, after])).collect::<Value>(),
        "minimality": minimality.as_ref().map(describe),
        "names": names.collect::<Value>(),
        "notes": notes.collect::<Value>(),
        "warnings": faults(written.warnings(), language),
        "outputs": outputs(shortest),
        "parts": parts,
    }))
}

/// The targets that would not refuse the program.
fn outputs(program: &Program) -> Vec<&'static str> {
    let text = if program.notation() == Notation::BrilJson { r#"{"functions": []}"# } else { "" };
    let sample = (program.counts().instructions > TRIED_INSTRUCTIONS)
        .then(|| dagopt::parse(text, &dagopt::ParseOptions::default().notation(program.notation())).ok());
    let tried = sample.as_ref().and_then(Option::as_ref).unwrap_or(program);
    TARGETS
        .into_iter()
        .filter(|target| target.parse::<Target>().is_ok_and(|target| tried.emit(&target.into()).is_ok()))
        .collect()
}

fn verdict(request: &Value, search: &Search, language: Language) -> Result<Value, Error> {
    let answer = dagopt::parse(text(request, "answer"), &reading(request)?)?;
    let (comparison, operations) = (search.program.check(&answer)?, answer.counts().operations());
    let bound = search.minimality.as_ref().and_then(|found| found.as_ref().ok()).map(|found| found.lower_bound);
    Ok(json!({
        "text": comparison.describe(language),
        "isEquivalent": comparison.is_equivalent(),
        "isMinimal": comparison.is_equivalent() && bound.is_some_and(|bound| operations <= bound),
        "operations": operations,
    }))
}
