//! Tells a loop that is only long from one that will not end.
//!
//! A loop ends when some test that has always gone one way goes the other. Before that, its two sides must draw
//! together. If no such test's sides do, nothing suggests that the loop will ever end.

use std::collections::BTreeMap;

use dagopt_core::{Op, Rational};

use super::trial::Silence;
use crate::run::{Machine, Stop};

/// For how many instructions a run is watched.
const WINDOW: u64 = 20_000;

/// The gap between the sides of one test, when it was first and last made.
struct Watch {
    first: Rational,
    last: Option<Rational>,
    has_turned: bool,
}

/// The gap that the next instruction tests, if it is a test.
fn gap(machine: &mut Machine) -> Option<Rational> {
    let instr = machine.function.code.get(machine.next)?;
    let operands = machine.function.operands(instr);
    let sides = match instr.head.op {
        Op::Compare(_) | Op::If(_) | Op::IfFalse(_) => operands,
        Op::Select => &operands[..1],
        _ => return None,
    };
    let mut values = sides.iter().map(|&side| machine.operand(side).ok()?.centre.to_rational());
    Some(&values.next()?? - &values.next().unwrap_or(Some(Rational::ZERO))?)
}

/// Lets a run that was cut go on for a while. Returns whether it is still running, and no nearer to an end.
pub(super) fn is_stuck(machine: &mut Machine) -> bool {
    let mut watches = BTreeMap::<usize, Watch>::new();
    for _ in 0..WINDOW {
        if let Some(gap) = gap(machine) {
            let side = |gap: &Rational| gap.cmp(&Rational::ZERO);
            let watch = watches.entry(machine.next).and_modify(|watch| {
                watch.has_turned |= side(&gap) != side(&watch.first);
                watch.last = Some(gap.clone());
            });
            watch.or_insert(Watch { first: gap, last: None, has_turned: false });
        }
        if !matches!(machine.run(machine.instructions + 1, &mut Silence), Err(Stop::Cut)) {
            return false;
        }
    }
    // Integers wrap, so a gap that widens comes round again.
    let wraps = machine.ty.is_int();
    let is_no_nearer =
        |first: &Rational, last: &Rational| if wraps { last == first } else { last.abs() >= first.abs() };
    watches
        .values()
        .all(|watch| watch.has_turned || watch.last.as_ref().is_some_and(|last| is_no_nearer(&watch.first, last)))
}
