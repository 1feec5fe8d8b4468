//! What the user is told about the code that was left alone.

use std::collections::BTreeSet;

use dagopt::Message;

use super::price::Price;
use super::reading::Unknowns;
use crate::say;
use crate::syntax::{Function, LISTED, Obstacle, Storage, Unit};

/// A function with fewer operations than this has nothing to share, so nothing is said about it.
const FEWEST_OPERATIONS: usize = 3;

#[derive(Default)]
pub(super) struct Notes {
    of_functions: Vec<Message>,
    calls: BTreeSet<String>,
    has_overlap: bool,
}

fn listing(names: &BTreeSet<String>) -> Message {
    Message::listing(&Vec::from_iter(names.iter().take(LISTED).map(String::as_str)), names.len())
}

fn name(function: &Function) -> Message {
    if function.name.is_empty() { say::a_block() } else { say::the_function(&function.name) }
}

impl Notes {
    /// The notes on the chosen functions that are left whole.
    pub fn of_obstacles(unit: &Unit, chosen: &[usize]) -> Notes {
        let file = &unit.text.file;
        let starts: Vec<usize> = file.match_indices('\n').map(|(at, _)| at + 1).collect();
        let line = |obstacle: &Obstacle| 1 + starts.partition_point(|&start| start <= obstacle.span().start);
        let mut notes = Notes::default();
        for function in chosen.iter().map(|&index| &unit.functions[index]) {
            let Some(obstacle) = &function.obstacle else { continue };
            if matches!(obstacle, Obstacle::Fault(_))
                || Price::of_function(unit, function).operations >= FEWEST_OPERATIONS
            {
                notes.of_functions.push(say::left_whole(name(function), line(obstacle), obstacle.cause(file)));
            }
        }
        // A fault outside all functions may be one that was not recognized.
        let is_within = |fault: &Obstacle| {
            unit.functions.iter().any(|function| unit.text.in_file(&function.span).contains(&fault.span().start))
        };
        if let Some(fault @ Obstacle::Fault(_)) = &unit.script.obstacle
            && !is_within(fault)
        {
            notes.of_functions.push(say::text_left(line(fault)));
        }
        notes
    }

    /// `price` is that of all the function's arithmetic.
    pub fn add_unknowns(&mut self, function: &Function, price: Price, mut unknowns: Unknowns) {
        if price.operations < FEWEST_OPERATIONS {
            return;
        }
        // What is computed from unknown parameters is unknown too, and declaring those is enough.
        let is_local =
            |name: &String| function.variables.iter().any(|own| own.name == *name && own.storage == Storage::Local);
        if !unknowns.operands.iter().all(is_local) {
            unknowns.operands.retain(|name| !is_local(name));
        }
        if !unknowns.operands.is_empty() {
            self.of_functions.push(say::not_known_real(name(function), listing(&unknowns.operands)));
        }
        self.calls.append(&mut unknowns.calls);
        self.has_overlap |= unknowns.has_overlap;
    }

    pub fn add_misread(&mut self, function: &Function) {
        self.of_functions.push(say::left_after_check(name(function)));
    }

    pub fn messages(self, unit: &Unit) -> Vec<Message> {
        let mut messages = self.of_functions;
        if !self.calls.is_empty() {
            let has_macros = unit.rules.semantics.has_block_scopes;
            messages.push(if has_macros {
                say::unknown_calls_and_macros(listing(&self.calls))
            } else {
                say::unknown_calls(listing(&self.calls))
            });
        }
        if self.has_overlap {
            messages.push(say::may_overlap());
        }
        messages
    }
}
