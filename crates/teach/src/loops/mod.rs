//! The textbooks' optimizations of a loop, done one after another on the user's code, each with its reasons.
//!
//! The optimizer has passes for the same, but those decide by what pays, and in an order that no book follows.

mod edit;
mod induction;
mod motion;
mod site;

use dagopt_core::{Message, Program};

use crate::view::{Flow, Listing};
use edit::Edit;
use site::Site;

pub(crate) struct Step {
    pub title: Message,
    pub sentences: Vec<Message>,
    /// The whole program afterwards, if the step has changed it.
    pub program: Option<Program>,
}

pub(crate) struct Story {
    /// The names that the loop's blocks have in the code as it was written.
    pub blocks: Vec<String>,
    pub steps: Vec<Step>,
}

/// One loop of a program that is being changed.
struct Teller {
    listing: Listing<'static>,
    /// A label of its header, by which it is found again after each change.
    header: String,
    steps: Vec<Step>,
}

impl Teller {
    /// Lets `step` look at the loop, say what it finds, and edit the code. Returns whether it has edited.
    fn tell(&mut self, title: Message, step: impl FnOnce(&Site, &mut Edit) -> Vec<Message>) -> bool {
        let outline = &self.listing.outlines()[0];
        let Some(site) = Site::new(outline, &self.header) else { return false };
        let mut edit = Edit::new(outline.function);
        let sentences = step(&site, &mut edit);
        let program = edit.finish(&site).map(|function| outline.program.with_functions(vec![function]));
        let has_changed = program.is_some();
        if let Some(program) = &program {
            self.listing = Listing::three_address(program.clone());
        }
        match self.steps.last_mut() {
            _ if sentences.is_empty() => {}
            Some(last) if last.title == title => {
                last.sentences.extend(sentences);
                last.program = program.or(last.program.take());
            }
            _ => self.steps.push(Step { title, sentences, program }),
        }
        has_changed
    }
}

/// One for each of the first `most` loops of three-address code, inner ones first; and how many loops there are.
pub(crate) fn stories(program: &Program, most: usize) -> (Vec<Story>, usize) {
    let mut listing = Listing::three_address(program.clone());
    let flow = Flow::new(&listing.outlines()[0]);
    let mut headers: Vec<usize> = flow.loops.iter().map(|natural| natural.header).collect();
    headers.sort_unstable();
    headers.dedup();
    headers.sort_by_cached_key(|&header| flow.loop_of(header).len());
    let mut stories = Vec::new();
    for &header in headers.iter().take(most) {
        let mut teller = Teller {
            listing,
            header: flow.blocks[header].labels.last().cloned().unwrap_or_default(),
            steps: Vec::new(),
        };
        teller.tell(crate::say::code_motion(), motion::move_invariants);
        induction::tell(&mut teller);
        let blocks = flow.loop_of(header).into_iter().map(|block| flow.blocks[block].name.clone()).collect();
        stories.push(Story { blocks, steps: teller.steps });
        listing = teller.listing;
    }
    (stories, headers.len())
}
