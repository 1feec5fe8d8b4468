//! The progress bar of -O3, and Ctrl-C.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::say;

static SEARCHING: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

const STEPS: u64 = 1000;
const INTERRUPTED_STATUS: i32 = 130;

/// The first Ctrl-C during the search ends the search; any other ends the process.
pub fn reporter(quiet: bool) -> impl Fn(f64) -> bool + Send + Sync {
    // Without a handler, Ctrl-C still stops the process.
    let _ = ctrlc::set_handler(|| {
        if !SEARCHING.load(Relaxed) || INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(INTERRUPTED_STATUS);
        }
    });
    let [doing, hint] = [say::searching(), say::interrupt_hint()].map(|text| text.text(crate::output::language()));
    let style = ProgressStyle::with_template(&format!("{doing} {{bar:40}} {{percent:>3}}%  {hint}"));
    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(STEPS) };
    let bar = bar.with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear);
    move |share| {
        SEARCHING.store(true, Relaxed);
        let goes_on = !INTERRUPTED.load(Relaxed);
        if share >= 1.0 || !goes_on {
            bar.finish_and_clear();
        } else {
            bar.set_position((share * STEPS as f64) as u64);
        }
        goes_on
    }
}

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}
