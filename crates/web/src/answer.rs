//! Computes what the page shows: its `Answer` (web/src/types.d.ts).

use dagopt::{
    Comparison, Diagnostic, EmitOptions, Error, ExplainFormat, GraphFormat, Level, RegisterMachine, Report, Target,
    ViewOptions, Voice,
};
use serde_json::{Value, json};

use crate::outputs::{Refusal, refusals};
use crate::request::{choice, text};
use crate::say;
use crate::search::{Search, reading, search};

fn faults<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, voice: Voice) -> Value {
    let fault = |fault: &Diagnostic| {
        let span = fault.span().map(|span| [span.start, span.end]);
        json!({ "message": fault.message().text(voice), "help": fault.help(voice), "span": span })
    };
    diagnostics.into_iter().map(fault).collect()
}

pub fn answer(request: &Value) -> Value {
    let voice = say::voice(choice(request, "language").unwrap_or_default());
    results(request, voice).unwrap_or_else(|error| json!({ "faults": faults(error.diagnostics(), voice) }))
}

fn results(request: &Value, voice: Voice) -> Result<Value, Error> {
    let search = search(request)?;
    let (Search { typed, report, .. }, program) = (&*search, &search.report.written);
    let target = choice::<Target>(request, "to")?;
    let machine = RegisterMachine::default();
    let machine = text(request, "registers").parse().map_or(machine, |count| machine.registers(count));
    let view = ViewOptions::default().language(voice.language).style(choice(request, "style")?);
    // A part that fails, such as a picture that is too large, leaves the others standing.
    let failed = |error: &Error| json!({ "faults": faults(error.diagnostics(), voice) });
    let part =
        |result: Result<String, Error>| result.map_or_else(|error| failed(&error), |text| json!({ "text": text }));
    let dag = || part(report.dag(GraphFormat::Svg, view.clone()));
    let parts = match text(request, "view") {
        "tree" => vec![part(program.dag(GraphFormat::Svg, &view.clone().optimize(Level::O0.into()))), dag()],
        "flow" => vec![part(report.flow_graph(GraphFormat::Svg, view))],
        "analysis" => {
            let view = if target == Target::Asm { view.machine(machine) } else { view };
            vec![part(program.explain(ExplainFormat::Html, &view.analysis(choice(request, "analysis")?)))]
        }
        "steps" if target == Target::Asm => vec![part(report.explain(ExplainFormat::Html, view.machine(machine)))],
        "steps" => vec![part(report.explain(ExplainFormat::Html, view))],
        "check" => vec![verdict(request, report, voice).unwrap_or_else(|error| failed(&error))],
        _ => vec![dag()],
    };
    let code = report.code(&EmitOptions::from(target).machine(machine));
    let warnings = faults(typed.warnings().iter().chain(code.iter().flat_map(|code| &code.warnings)), voice);
    let counts = program.counts().named().into_iter().zip(report.optimized.counts().named());
    let switch = |(name, is_live)| json!({ "name": name, "isLiveByDefault": is_live });
    let refusal = |Refusal { target, error }: &Refusal| (target.to_string(), faults(error.diagnostics(), voice));
    let refusals = search.refusals.get_or_init(|| refusals(&report.optimized));
    Ok(json!({
        "code": part(code.map(|code| code.text)),
        "counts": counts.map(|((kind, before), (_, after))| json!([kind, before, after])).collect::<Value>(),
        "minimality": report.finding().map(|finding| finding.text(voice)),
        "names": typed.assigned_names().into_iter().map(switch).collect::<Value>(),
        "notes": program.notes().iter().map(|note| note.text(voice)).collect::<Value>(),
        "warnings": warnings,
        "refusals": refusals.iter().map(refusal).collect::<Value>(),
        "showsOptimized": report.shows_optimized(),
        "parts": parts,
    }))
}

fn verdict(request: &Value, report: &Report, voice: Voice) -> Result<Value, Error> {
    let answer = dagopt::parse(text(request, "answer"), &reading(request)?)?;
    let comparison = report.written.check(&answer)?;
    Ok(json!({
        "text": say::finding(&comparison).text(voice),
        "warnings": faults(answer.warnings(), voice),
        "isEquivalent": comparison.is_equivalent(),
        "isProved": comparison == Comparison::Proved,
        "isMinimal": report.is_minimal(&answer, &comparison),
        "operations": answer.counts().operations(),
    }))
}
