//! Every stage asks whether it is cancelled, and a run that has been told so gives no result.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dagopt::{ErrorKind, Level, Options, Request};

use crate::edges::parse;

/// Options that are cancelled at one question, and at no later one. Also returns the count of the questions.
fn cancelled_at(question: usize) -> (Options, Arc<AtomicUsize>) {
    let asked = Arc::new(AtomicUsize::new(0));
    let count = asked.clone();
    (Options::from(Level::O3).effort(1).jobs(1).cancel(move || count.fetch_add(1, Relaxed) == question), asked)
}

#[test]
fn no_stage_goes_on_to_a_result() {
    let program = parse("y = (a*cos(t) + b*sin(t))**2 + (b*cos(t) - a*sin(t))**2 + a*c + a*d + b*c + b*d");
    let (options, asked) = cancelled_at(usize::MAX);
    program.optimize(&options).unwrap();
    let all = asked.load(Relaxed);
    for question in (0..all).step_by(all / 40) {
        assert_eq!(program.optimize(&cancelled_at(question).0).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn a_search_of_all_shorter_programs_ends() {
    // With this effort, it would run for years.
    let program = parse("x = a*e + b*g; y = a*f + b*h; z = c*e + d*g; w = c*f + d*h");
    let asked = AtomicUsize::new(0);
    let options = Options::from(Level::O1).effort(u32::MAX).cancel(move || asked.fetch_add(1, Relaxed) > 100);
    let error = Request::default().options(options).prove(true).run(program).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
