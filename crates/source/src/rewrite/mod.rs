//! The same source file, with its arithmetic optimized.
//!
//! [`typing`] decides what is understood, [`reading`] finds a function's arithmetic, [`optimize`] hands it to dagopt,
//! [`place`] gives the result its temporaries, and [`plan`] turns that into edits. The new text is then read again,
//! and each formula in it must be exactly the one that was planned, on the same memory.

mod aliasing;
mod arrays;
mod assignments;
mod atoms;
mod calls;
mod cells;
mod edit;
mod effects;
mod evaluate;
mod evidence;
mod facts;
mod fragile;
mod graph;
mod holes;
mod integers;
mod memory;
mod names;
mod notes;
mod optimize;
mod place;
mod plan;
mod price;
mod print;
mod reading;
mod scopes;
mod typing;

use std::collections::BTreeMap;

use dagopt::{Error, Level, Message, Options};
pub(crate) use edit::SPACE;
use edit::{Edit, Edited};
use facts::Facts;
use notes::Notes;
use price::Price;
use reading::{Expected, Reading, Task};
use rustc_hash::FxHashSet;

use crate::header::switched_off;
use crate::languages::Style;
use crate::read::read;
use crate::syntax::Unit;
use crate::text::Span;
use crate::types::Base;
use crate::{SourceOptions, say};

/// Each round makes a function faster, so rounds end long before this.
const MOST_ROUNDS: usize = 100;

/// What [`rewrite`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewritten {
    /// The new file.
    pub source: Vec<u8>,
    /// The functions that were changed.
    pub changes: Vec<Change>,
    /// What was left alone, and why. One sentence each.
    pub notes: Vec<Message>,
}

/// A function that takes less time than before.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Its name; empty for a block outside any function.
    pub function: String,
    /// The operations that were understood in it.
    pub before: usize,
    /// The operations that stand in their place.
    pub after: usize,
}

/// The new text of one function, and what reading it back needs.
struct Draft {
    index: usize,
    before: Price,
    after: Price,
    edits: Vec<Edit>,
    temporaries: FxHashSet<String>,
    atoms: FxHashSet<String>,
    /// The type of the arithmetic in the new text.
    domain: Base,
    facts: Facts,
}

/// A file as it stands after some rounds.
struct File {
    bytes: Vec<u8>,
    unit: Unit,
    /// The parts that must not be touched.
    off: Vec<Span>,
}

struct Rewriter<'a> {
    reading: &'a SourceOptions,
    options: &'a Options,
    style: &'static Style,
}

/// Optimizes the arithmetic in each function of a file, and copies all else byte for byte. The file may be in any
/// encoding in which ASCII is itself. See the [crate's](crate) example.
///
/// At [`Level::O1`] every result keeps every bit. From [`Level::O2`] on, which is the default of [`Options`], formulas
/// are also regrouped. A function that does not parse is left as it is, with a note.
///
/// # Errors
///
/// If the text has no function with a name that the options ask for, or if a macro in the options is not valid.
pub fn rewrite(source: &[u8], reading: &SourceOptions, options: &Options) -> Result<Rewritten, Error> {
    let rules = reading.language.rules(source);
    let Some(style) = &rules.style else {
        return Err(Error::new(say::mathematica_not_rewritten()).with_help(say::use_opt_for_mathematica()));
    };
    let mut file = File::new(source.to_vec(), read(source, rules, reading, false)?);
    let is_chosen =
        |&index: &usize| reading.functions.is_empty() || reading.functions.contains(&file.unit.functions[index].name);
    let mut chosen: Vec<usize> = (0..file.unit.functions.len()).filter(is_chosen).collect();
    if chosen.is_empty() && !reading.functions.is_empty() {
        return Err(file.unit.no_such_function());
    }
    let mut notes = Notes::of_obstacles(&file.unit, &chosen);
    chosen.retain(|&index| file.unit.functions[index].obstacle.is_none() && options.level > Level::O0);
    let rewriter = Rewriter { reading, options, style };
    let (mut pending, mut changes) = (chosen.clone(), BTreeMap::<usize, Change>::new());
    // Rewriting goes on until it changes nothing, so that a second run finds nothing to do.
    for round in 0..MOST_ROUNDS {
        let mut drafts = Vec::new();
        for &index in &pending {
            drafts.extend(rewriter.draft(&file, index, if round == 0 { Some(&mut notes) } else { None })?);
        }
        let Some(new) = rewriter.apply(&file, &mut drafts, &mut notes) else { break };
        let functions = &file.unit.functions;
        for draft in &drafts {
            let (function, before) = (functions[draft.index].name.clone(), draft.before.operations);
            let change = changes.entry(draft.index).or_insert(Change { function, before, after: before });
            // Another type of arithmetic brings operations that were not counted before.
            let uncounted = before.saturating_sub(change.after);
            change.before += uncounted;
            change.after = change.after + uncounted + draft.after.operations - before;
        }
        let has_callers = drafts.iter().any(|draft| file.unit.inlines.contains_key(&functions[draft.index].name));
        pending = if has_callers { chosen.clone() } else { drafts.iter().map(|draft| draft.index).collect() };
        file = new;
    }
    Ok(Rewritten { source: file.bytes, changes: changes.into_values().collect(), notes: notes.messages(&file.unit) })
}

impl File {
    fn new(bytes: Vec<u8>, unit: Unit) -> File {
        File { off: switched_off(&unit.text.file), bytes, unit }
    }

    fn task(&self, index: usize, options: &Options) -> Task<'_> {
        Task {
            unit: &self.unit,
            function: &self.unit.functions[index],
            regroups: options.level >= Level::O2,
            off: &self.off,
        }
    }
}

impl Rewriter<'_> {
    /// A faster text for the first type of arithmetic in a function that has one.
    fn draft(&self, file: &File, index: usize, mut notes: Option<&mut Notes>) -> Result<Option<Draft>, Error> {
        let task = file.task(index, self.options);
        let whole = Price::of_function(task.unit, task.function);
        for domain in typing::number_types(task.unit, task.function) {
            self.options.unless_cancelled()?;
            let Some(mut reading) = Reading::settled(task, &domain) else { continue };
            if let Some(notes) = notes.take() {
                notes.add_unknowns(task.function, whole, std::mem::take(&mut reading.found.unknowns));
            }
            let before = reading.found.price;
            let needed = self.reading.min_gain / 100.0 * whole.time.max(before.time) as f64;
            let pays = |saved: usize| saved > 0 && saved as f64 >= needed;
            if !pays(before.time) {
                continue;
            }
            let solution = reading.solution(self.options)?;
            if !pays(before.time.saturating_sub(solution.price.time)) {
                continue;
            }
            let Some(temporaries) = reading.temporaries(&solution.values) else { continue };
            let domain = if solution.wraps { Base::Integer(reading.number_type().unsigned()) } else { domain };
            let edits = plan::edits(&reading, self.style, &domain, index, &solution.values, &temporaries);
            let is_off =
                |edit: &Edit| file.off.iter().any(|off| edit.span.start < off.end && off.start < edit.span.end);
            if edits.is_empty() || edits.iter().any(is_off) {
                continue;
            }
            let temporaries = temporaries.into_iter().map(|temporary| temporary.name).collect();
            return Ok(Some(Draft {
                index,
                before,
                after: solution.price,
                edits,
                temporaries,
                atoms: reading.memory.by_text.into_keys().collect(),
                domain,
                facts: reading.facts.of_names(),
            }));
        }
        Ok(None)
    }

    /// The file with the drafts whose new text says what was planned. The others are dropped.
    fn apply(&self, old: &File, drafts: &mut Vec<Draft>, notes: &mut Notes) -> Option<File> {
        while !drafts.is_empty() {
            let (edited, new) = self.edited(old, drafts);
            let is_right: Vec<bool> = match &new {
                Some(new) => drafts.iter().map(|draft| self.is_as_planned(new, &edited, draft)).collect(),
                None if drafts.len() == 1 => vec![false],
                None => (0..drafts.len()).map(|at| self.edited(old, &drafts[at..=at]).1.is_some()).collect(),
            };
            if is_right.iter().all(|&is_right| is_right) {
                return new.filter(|new| new.bytes != old.bytes);
            }
            let mut verdicts = is_right.into_iter();
            for draft in drafts.extract_if(.., |_| verdicts.next() == Some(false)) {
                notes.add_misread(&old.unit.functions[draft.index]);
            }
        }
        None
    }

    /// The edited text, and the file that it is if it still has the same functions.
    fn edited(&self, old: &File, drafts: &[Draft]) -> (Edited, Option<File>) {
        let edits = drafts.iter().flat_map(|draft| &draft.edits).collect();
        let edited = edit::apply(&old.bytes, &old.unit.text.file, self.style, edits);
        let unit = read(&edited.bytes, old.unit.rules, self.reading, false).ok();
        let new = unit
            .filter(|unit| unit.functions.len() == old.unit.functions.len())
            .map(|unit| File::new(edited.bytes.clone(), unit));
        (edited, new)
    }

    fn is_as_planned(&self, new: &File, edited: &Edited, draft: &Draft) -> bool {
        let holes = edited.holes.get(&draft.index).cloned().unwrap_or_default();
        let expected = Expected { temporaries: draft.temporaries.clone(), atoms: draft.atoms.clone(), holes };
        let task = new.task(draft.index, self.options);
        let reading = Reading::new(task, draft.domain.clone(), draft.facts.clone(), Some(expected));
        task.function.obstacle.is_none() && reading.expected.is_some_and(|expected| expected.holes.is_empty())
    }
}
