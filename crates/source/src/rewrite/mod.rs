//! The same source file, with its arithmetic optimized.
//!
//! [`reading`] finds a function's arithmetic, [`optimize`] hands it to dagopt, [`place`] gives the result its
//! temporaries, and [`plan`] turns that into edits. The new text is then read again, and each formula in it must be
//! exactly the one that was planned, on the same memory.

mod arrays;
mod atoms;
mod edit;
mod effects;
mod evaluate;
mod facts;
mod fragile;
mod graph;
mod memory;
mod optimize;
mod place;
mod plan;
mod print;
mod reading;
mod scopes;

use std::collections::BTreeSet;

use dagopt::{Algebra, Error, Message, Options};

use crate::read::read;
use crate::syntax::{LISTED, Unit};
use crate::text::LAST_COLUMN;
use crate::types::Precision;
use crate::{Language, SourceOptions, say};
use edit::{Edit, Edited};
use facts::Facts;
use reading::{Expected, Reading, Unknowns};

/// What [`rewrite`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewritten {
    /// The new file.
    pub source: Vec<u8>,
    /// The functions that were changed.
    pub changes: Vec<Change>,
    /// What was assumed, and what was left alone. One sentence each.
    pub notes: Vec<Message>,
}

/// A function that has fewer operations than before.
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
    change: Change,
    edits: Vec<Edit>,
    temporaries: Vec<String>,
    precision: Precision,
    facts: Facts,
}

/// Optimizes the arithmetic in each function of a file, and copies all else byte for byte. The file may be in any
/// encoding in which ASCII is itself. See the [crate's](crate) example.
///
/// # Errors
///
/// If the text cannot be parsed, or has no function with a name that the options ask for.
pub fn rewrite(source: &[u8], reading: &SourceOptions, options: &Options) -> Result<Rewritten, Error> {
    if reading.language == Language::Mathematica {
        return Err(Error::new(say::mathematica_not_rewritten()).with_help(say::use_opt_for_mathematica()));
    }
    let unit = read(source, reading)?;
    let is_chosen =
        |&index: &usize| reading.functions.is_empty() || reading.functions.contains(&unit.functions[index].name);
    let chosen: Vec<usize> = (0..unit.functions.len()).filter(is_chosen).collect();
    if chosen.is_empty() && !reading.functions.is_empty() {
        return Err(unit.no_such_function());
    }
    let (mut drafts, mut unknowns, mut notes) = (Vec::new(), Unknowns::default(), Vec::new());
    for index in chosen {
        let function = &unit.functions[index];
        match &function.obstacle {
            Some(word) => notes.push(say::left_because(word, &function.name)),
            None => drafts.extend(draft(&unit, index, options, &mut unknowns)?),
        }
    }
    let source = loop {
        let edited =
            edit::apply(source, &unit.text.file, unit.language, drafts.iter().flat_map(|draft| &draft.edits).collect());
        let Some(failed) = first_misread(&unit, &edited, &drafts, source) else { break edited.bytes };
        notes.push(say::left_after_check(drafts.remove(failed).change.function));
    };
    notes.extend(assumptions(&unit, &unknowns, !drafts.is_empty()));
    Ok(Rewritten { source, changes: drafts.into_iter().map(|draft| draft.change).collect(), notes })
}

fn draft(unit: &Unit, index: usize, options: &Options, unknowns: &mut Unknowns) -> Result<Option<Draft>, Error> {
    let Some(mut reading) = Reading::settled(unit, &unit.functions[index]) else { return Ok(None) };
    unknowns.operands.append(&mut reading.unknowns.operands);
    if reading.cost == 0 {
        return Ok(None);
    }
    unknowns.calls.append(&mut reading.unknowns.calls);
    let is_fragile = options.algebra == Algebra::Stable && reading.has_steps;
    unknowns.fragile.extend(is_fragile.then(|| unit.functions[index].name.clone()));
    let Some(values) = reading.optimized(options, is_fragile)? else { return Ok(None) };
    let uses = reading.graph.uses(values.iter().copied());
    let after = (0..uses.len()).filter(|&value| uses[value] > 0).map(|value| reading.graph.cost(value)).sum();
    if after >= reading.cost {
        return Ok(None);
    }
    let Some(temporaries) = reading.temporaries(&values) else { return Ok(None) };
    let change = Change { function: unit.functions[index].name.clone(), before: reading.cost, after };
    let edits = plan::edits(&reading, index, &values, &temporaries);
    let temporaries = temporaries.into_iter().map(|temporary| temporary.name).collect();
    Ok(Some(Draft { index, change, edits, temporaries, facts: reading.facts.of_names(), precision: reading.precision }))
}

/// The first draft whose new text does not say what was planned.
fn first_misread(old: &Unit, edited: &Edited, drafts: &[Draft], source: &[u8]) -> Option<usize> {
    let options = SourceOptions { language: old.language, ..old.options.clone() };
    let parsed = |bytes: &[u8]| {
        let long_lines = |file: &str| {
            file.lines().filter(|line| line.len() > LAST_COLUMN && line.starts_with(' ') && !line.contains('!')).count()
        };
        let fits = |new: &Unit| {
            old.language != Language::FixedFortran || long_lines(&new.text.file) <= long_lines(&old.text.file)
        };
        read(bytes, &options).ok().filter(|new| new.functions.len() == old.functions.len() && fits(new))
    };
    drafts.first()?;
    let Some(new) = parsed(&edited.bytes) else {
        let alone =
            |draft: &Draft| edit::apply(source, &old.text.file, old.language, draft.edits.iter().collect()).bytes;
        return Some(drafts.iter().position(|draft| parsed(&alone(draft)).is_none()).unwrap_or(0));
    };
    drafts.iter().position(|draft| {
        let own = edited.holes.iter().filter(|hole| hole.function == draft.index);
        let holes = own.map(|hole| (hole.span.clone(), hole.digest)).collect();
        let expected = Expected { temporaries: draft.temporaries.iter().cloned().collect(), holes };
        let reading = Reading::new(
            &new,
            &new.functions[draft.index],
            draft.precision.clone(),
            draft.facts.clone(),
            Some(expected),
        );
        reading.expected.is_some_and(|expected| !expected.holes.is_empty())
    })
}

fn assumptions(unit: &Unit, unknowns: &Unknowns, is_changed: bool) -> Vec<Message> {
    let listing = |names: &BTreeSet<String>| {
        Message::listing(&Vec::from_iter(names.iter().take(LISTED).map(String::as_str)), names.len())
    };
    let (language, mut notes) = (unit.language, Vec::new());
    if !unknowns.calls.is_empty() {
        let names = listing(&unknowns.calls);
        notes.push(match language.is_c() {
            true => say::unknown_calls_and_macros(names),
            false => say::unknown_calls(names),
        });
    }
    if !unknowns.fragile.is_empty() {
        notes.push(say::not_regrouped(listing(&unknowns.fragile)));
    }
    if !unknowns.operands.is_empty() {
        notes.push(say::not_known_real(listing(&unknowns.operands)));
    }
    if is_changed && !unit.options.may_overlap && language != Language::Matlab {
        notes.push(say::taken_not_to_overlap());
    }
    if is_changed && !language.is_typed() {
        notes.push(say::taken_as_floats());
    }
    notes
}
