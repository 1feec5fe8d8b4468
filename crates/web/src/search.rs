//! The optimized program of a request. The last one is kept, since only some of the page's settings change it.

use std::cell::RefCell;
use std::rc::Rc;

use dagopt::{Error, Level, Options, ParseOptions, Program, Report, Request};
use serde_json::Value;

use crate::request::{choice, names, text};

/// The fields of a request that the result depends on. web/src/state.js has the same list.
const FIELDS: [&str; 9] = ["source", "from", "arith", "live", "dead", "level", "algebra", "wrt", "prove"];

pub struct Search {
    key: [Value; FIELDS.len()],
    /// As it was typed, with no regard to the user's switches.
    pub typed: Program,
    pub report: Report,
}

thread_local! {
    static LAST: RefCell<Option<Rc<Search>>> = const { RefCell::new(None) };
}

pub fn reading(request: &Value) -> Result<ParseOptions, Error> {
    Ok(ParseOptions::default().notation(choice(request, "from")?).arith(choice(request, "arith")?))
}

pub fn search(request: &Value) -> Result<Rc<Search>, Error> {
    let key = FIELDS.map(|field| request[field].clone());
    if let Some(last) = LAST.take().filter(|last| last.key == key) {
        LAST.set(Some(last.clone()));
        return Ok(last);
    }
    let algebra = request["algebra"].as_str().map(str::parse).transpose()?.unwrap_or_default();
    let options = Options::from(choice::<Level>(request, "level")?).algebra(algebra).progress(|share| {
        crate::progress(share);
        true
    });
    let typed = dagopt::parse(text(request, "source"), &reading(request)?)?;
    let wrt = text(request, "wrt").split([',', '，', ' ']).filter(|name| !name.is_empty());
    let pipeline = Request::default().options(options).wrt(wrt).prove(text(request, "prove") == "yes");
    let search = Rc::new(Search { key, report: pipeline.run(with_switches(request, &typed)?)?, typed });
    LAST.set(Some(search.clone()));
    Ok(search)
}

/// The program, with the names that the user has made live or dead. Other names of those lists are passed over.
fn with_switches(request: &Value, written: &Program) -> Result<Program, Error> {
    let assigned = written.assigned_names();
    let switched = |key: &str, was_live: bool| {
        names(request, key).filter(|&name| assigned.contains(&(name, was_live))).collect::<Vec<_>>()
    };
    let (live, dead) = (switched("live", false), switched("dead", true));
    if live.is_empty() && dead.is_empty() {
        return Ok(written.clone());
    }
    dagopt::parse(text(request, "source"), &reading(request)?.also_live(live).dead(dead))
}
