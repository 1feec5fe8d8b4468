//! The optimized program of a request. It is kept, since only some of the page's settings change it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use dagopt::{Error, Level, Options, ParseOptions, Program, Report, Request, Target};
use serde_json::Value;

use crate::outputs::Refusal;
use crate::request::{choice, is_ticked, names, text, typed_names};

/// The fields of a request that the result depends on. web/src/state.js has the same list.
const FIELDS: [&str; 12] =
    ["source", "from", "arith", "pure", "anyway", "arrayFirst", "live", "dead", "level", "algebra", "wrt", "prove"];

pub struct Search {
    key: [Value; FIELDS.len()],
    /// As with the command, code for C and its like is optimized for floating point, and all panes then show that.
    is_floating_point: bool,
    /// As it was typed, with no regard to the user's switches.
    pub typed: Program,
    pub report: Report,
    /// Why each output is refused, once that has been asked.
    pub refusals: OnceCell<Vec<Refusal>>,
}

thread_local! {
    /// The searches for the last key, one for each kind of output.
    static KEPT: RefCell<Vec<Rc<Search>>> = const { RefCell::new(Vec::new()) };
}

pub fn reading(request: &Value) -> Result<ParseOptions, Error> {
    Ok(ParseOptions::default()
        .notation(choice(request, "from")?)
        .arith(choice(request, "arith")?)
        .pure(typed_names(request, "pure"))
        .is_surely_tac(is_ticked(request, "anyway"))
        .stores_array_first(is_ticked(request, "arrayFirst")))
}

pub fn search(request: &Value) -> Result<Rc<Search>, Error> {
    let key = FIELDS.map(|field| request[field].clone());
    let is_floating_point = choice::<Target>(request, "to")?.is_floating_point();
    let kept = KEPT.with_borrow_mut(|kept| {
        kept.retain(|search| search.key == key);
        kept.iter().find(|search| search.is_floating_point == is_floating_point).cloned()
    });
    if let Some(search) = kept {
        return Ok(search);
    }
    let options =
        Options::from(choice::<Level>(request, "level")?).algebra(choice(request, "algebra")?).progress(|share| {
            crate::progress(share);
            true
        });
    let platform = options.platform.floating_point(is_floating_point);
    let pipeline = Request::default().options(options.platform(platform));
    let pipeline = pipeline.wrt(typed_names(request, "wrt")).prove(is_ticked(request, "prove"));
    let typed = dagopt::parse(text(request, "source"), &reading(request)?)?;
    let report = pipeline.run(with_switches(request, &typed)?)?;
    let search = Rc::new(Search { key, is_floating_point, typed, report, refusals: OnceCell::new() });
    KEPT.with_borrow_mut(|kept| kept.push(search.clone()));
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
