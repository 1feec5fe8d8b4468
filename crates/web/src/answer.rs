//! Computes what the page shows. The request is the page's `State`, and the answer its `Answer` (web/src/types.d.ts).

use std::str::FromStr;

use dagopt::{Error, ExplainFormat, GraphFormat, Level, Notation, Options, ParseOptions, Program, Target, ViewOptions};
use serde_json::{Value, json};

fn text<'a>(request: &'a Value, key: &str) -> &'a str {
    request[key].as_str().unwrap_or_default()
}

fn choice<T: FromStr<Err = Error>>(request: &Value, key: &str) -> Result<T, Error> {
    text(request, key).parse()
}

fn faults(error: &Error) -> Value {
    let fault = |fault: &dagopt::Diagnostic| json!({ "message": fault.message(), "help": fault.help(), "span": fault.span().map(|span| [span.start, span.end]) });
    error.diagnostics().iter().map(fault).collect()
}

pub fn answer(request: &Value) -> Value {
    results(request).unwrap_or_else(|error| json!({ "faults": faults(&error) }))
}

fn reading(request: &Value) -> Result<ParseOptions, Error> {
    Ok(ParseOptions::default().notation(choice(request, "from")?).arith(choice(request, "arith")?))
}

/// The program, with the names that the user has made live or dead.
fn program(request: &Value) -> Result<Program, Error> {
    let (source, options) = (text(request, "source"), reading(request)?);
    let program = dagopt::parse(source, &options)?;
    let lists =
        |key: &str, name: &str| request[key].as_array().is_some_and(|names| names.iter().any(|item| item == name));
    let is_live = |&(name, by_default): &(&str, bool)| lists("live", name) || by_default && !lists("dead", name);
    let names = program.assigned_names();
    if names.iter().all(|name| is_live(name) == name.1) {
        return Ok(program);
    }
    dagopt::parse(source, &options.live(names.into_iter().filter(is_live).map(|(name, _)| name)))
}

fn results(request: &Value) -> Result<Value, Error> {
    let (program, level) = (program(request)?, choice::<Level>(request, "level")?);
    let algebra = request["algebra"].as_str().map(str::parse).transpose()?.unwrap_or_default();
    let options = Options::from(level).algebra(algebra).progress(|share| {
        crate::progress(share);
        true
    });
    let optimized = program.optimize(&options)?;
    let counts = program.counts().named().into_iter().zip(optimized.counts().named());
    let plain = ViewOptions::default().language(choice(request, "language")?).style(choice(request, "style")?);
    let view = plain.clone().optimize(options);
    let dag = || match program.notation() {
        // This is the same picture, without a second search.
        Notation::Tac if level > Level::O1 => optimized.dag(GraphFormat::Svg, &plain),
        _ => program.dag(GraphFormat::Svg, &view),
    };
    // A part that fails, such as a picture that is too large, leaves the others standing.
    let part = |result: Result<String, Error>| {
        result.map_or_else(|error| json!({ "faults": faults(&error) }), |text| json!({ "text": text }))
    };
    let parts = match text(request, "view") {
        "tree" => vec![part(program.dag(GraphFormat::Svg, &plain.clone().optimize(Level::O0.into()))), part(dag())],
        "flow" => vec![part(program.flow_graph(GraphFormat::Svg, &view))],
        "steps" => vec![part(program.explain(ExplainFormat::Html, &view))],
        "check" => vec![verdict(request, &program).unwrap_or_else(|error| part(Err(error)))],
        _ => vec![part(dag())],
    };
    Ok(json!({
        "code": part(optimized.emit(&choice::<Target>(request, "to")?.into())),
        "counts": counts.map(|((kind, before), (_, after))| json!([kind, before, after])).collect::<Value>(),
        "names": program.assigned_names(),
        "parts": parts,
    }))
}

fn verdict(request: &Value, program: &Program) -> Result<Value, Error> {
    let answer = dagopt::parse(text(request, "answer"), &reading(request)?)?;
    let comparison = program.check(&answer)?;
    Ok(json!({
        "text": comparison.describe(choice(request, "language")?),
        "isEquivalent": comparison.is_equivalent(),
        "operations": answer.counts().operations(),
    }))
}
