//! Runs two programs in the same random world, and compares what they did.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;

use dagopt_core::{Message, Options, Role, Var, combine};
use rustc_hash::FxHashSet;

use super::Difference;
use super::progress::is_stuck;
use super::shrink::shrink;
use crate::run::{Ball, Certainty, Code, Machine, Stop, World};
use crate::say;

const RANDOM_TRIALS: u64 = 256;
/// However long the programs are, each kind of random value is tried this often.
const FEWEST_TRIALS: u64 = 8;
/// How many instructions each phase of testing may run.
const INSTRUCTIONS: u64 = 1_000_000;
/// How many instructions a run may take beyond the length of its program.
const LOOP_INSTRUCTIONS: u64 = 20_000;
/// How many times as long as that the second program may run, where the first has ended.
const SECOND_SLACK: u64 = 8;
/// If no run has ended by then, a few may take so many times as long.
const PATIENCE: u64 = 40;
const PATIENT_TRIALS: u64 = 2;
const SHRINKING_PASSES: usize = 2;
/// How many instructions take as long as one on irrational values, as a side effect, and as a mathematical function.
const INEXACT_INSTRUCTION: u64 = 8;
const EFFECT_INSTRUCTIONS: u64 = 8;
const FUNCTION_INSTRUCTIONS: u64 = 1_000;

pub(super) struct Tester<'a> {
    pub programs: [&'a Code<'a>; 2],
    results: &'a [&'a str],
    pub world: World,
    /// The hash of each input on which the two agreed, and of each on which one ran too long.
    pub agreements: FxHashSet<u64>,
    pub long_runs: FxHashSet<u64>,
    /// Why the last trial that gave no answer gave none.
    pub obstacle: Message,
    /// How many more instructions may run.
    pub fuel: u64,
    /// How many functions have been paid for.
    calls: usize,
    /// How many times as long as usual a run may take.
    patience: u64,
    watch: &'a Options,
}

struct Trial {
    effort: u64,
    /// A hash of what the programs read.
    input: u64,
    /// The difference if there is one, or else why nothing can be said.
    verdict: Result<Option<Difference>, Message>,
}

pub(super) struct Silence;

impl fmt::Write for Silence {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }
}

pub(super) fn execute<'a>(code: &'a Code, world: &'a World, slack: u64) -> (Machine<'a>, Result<(), Stop>) {
    let mut machine = Machine::new(code, world);
    let end = machine.run(machine.function.code.len() as u64 + slack * LOOP_INSTRUCTIONS, &mut Silence);
    (machine, end)
}

/// The fuel that a run has taken, its functions aside.
pub(super) fn effort(machine: &Machine) -> u64 {
    1 + EFFECT_INSTRUCTIONS * machine.trace.len() as u64
        + machine.instructions * if machine.is_inexact { INEXACT_INSTRUCTION } else { 1 }
}

impl<'a> Tester<'a> {
    pub fn new(programs: [&'a Code; 2], results: &'a [&'a str], watch: &'a Options) -> Tester<'a> {
        let world = World::new(programs[0].program, programs[1].program);
        Tester {
            programs,
            results,
            world,
            agreements: FxHashSet::default(),
            long_runs: FxHashSet::default(),
            obstacle: say::runs_too_long(),
            fuel: INSTRUCTIONS,
            calls: 0,
            patience: 1,
            watch,
        }
    }

    pub fn spend(&mut self, effort: u64) {
        let calls = self.world.balls.calls() - std::mem::replace(&mut self.calls, self.world.balls.calls());
        self.fuel = self.fuel.saturating_sub(effort + FUNCTION_INSTRUCTIONS * calls as u64);
        if self.watch.is_cancelled() {
            self.fuel = 0;
        }
    }

    pub fn at_random(&mut self) -> Option<Difference> {
        for seed in 0..RANDOM_TRIALS {
            self.world.seed = Some(seed);
            if let Some(found) = self.trial() {
                return Some(found);
            }
            if self.fuel == 0 && (seed + 1 >= FEWEST_TRIALS || self.watch.is_cancelled()) {
                break;
            }
        }
        if !self.agreements.is_empty() || self.long_runs.is_empty() || self.watch.is_cancelled() {
            return None;
        }
        self.patience = PATIENCE;
        let found = (0..PATIENT_TRIALS).find_map(|round| {
            self.world.seed_simply(round);
            self.trial()
        });
        self.patience = 1;
        found
    }

    /// Lets another phase of testing begin.
    pub fn refuelled(&mut self) -> &mut Self {
        self.fuel = if self.watch.is_cancelled() { 0 } else { INSTRUCTIONS };
        self
    }

    /// Runs both programs in the world as it is set now.
    pub fn trial(&mut self) -> Option<Difference> {
        let Trial { effort, input, verdict } = self.compare();
        self.spend(effort);
        match verdict {
            Ok(None) => _ = self.agreements.insert(input),
            Ok(difference) => return difference,
            Err(obstacle) => {
                if obstacle == say::runs_too_long() {
                    self.long_runs.insert(input);
                }
                self.obstacle = obstacle;
            }
        }
        None
    }

    /// The same difference on smaller numbers, if some show it. The world must still be set as it was for `found`.
    pub fn shrunk(&mut self, mut found: Difference) -> Difference {
        // A new index reads another element, which the next pass makes small.
        for _ in 0..SHRINKING_PASSES {
            self.world.drawn.replace(Some(BTreeMap::new()));
            self.trial();
            let drawn = self.world.drawn.take().unwrap_or_default();
            shrink(self.programs[0].program.arith.ty(), drawn.values().cloned().collect(), |values| {
                let chosen = drawn.keys().copied().zip(values.iter().cloned()).collect();
                let before = std::mem::replace(&mut self.world.chosen, chosen);
                if self.fuel > 0
                    && let Some(smaller) = self.trial()
                    && smaller.subject == found.subject
                    && (found.is_slight() || !smaller.is_slight())
                {
                    found = smaller;
                    return true;
                }
                self.world.chosen = before;
                false
            });
        }
        found
    }

    fn compare(&self) -> Trial {
        let (first, first_end) = execute(self.programs[0], &self.world, self.patience);
        if let Err(Stop::Fault(fault)) = &first_end {
            return Trial { effort: effort(&first), input: 0, verdict: Err(say::first_fails(fault.message().clone())) };
        }
        let (mut second, second_end) = execute(
            self.programs[1],
            &self.world,
            if first_end.is_ok() {
                SECOND_SLACK * (1 + first.instructions / LOOP_INSTRUCTIONS).min(self.patience)
            } else {
                1
            },
        );
        let is_endless = match (&first_end, &second_end) {
            (Ok(()), Err(Stop::Cut)) => is_stuck(&mut second),
            // Halving a number until it is zero draws ever nearer to an end, and only makes the number longer.
            (Ok(()), Err(Stop::TooLarge)) => {
                self.world.is_simple() && second.instructions > LOOP_INSTRUCTIONS + SECOND_SLACK * first.instructions
            }
            _ => false,
        };
        let pair = Pair { machines: [&first, &second], certainty: first.certainty.max(second.certainty).into() };
        let run = |second: Message| Some(pair.difference(say::the_run(), [say::ends_normally(), second]));
        let (lengths, is_complete) = ([first.trace.len(), second.trace.len()], first_end.is_ok() && second_end.is_ok());
        let difference = match (first_end, second_end) {
            (Ok(()), Ok(())) => pair.effects(lengths[0].max(lengths[1])).or_else(|| pair.results(self.results)),
            (Ok(()), Err(Stop::Fault(fault))) => run(say::fails(fault.message().clone())),
            _ if is_endless => run(say::still_running(second.instructions)),
            _ => pair.effects(lengths[0].min(lengths[1])),
        };
        // Among small inputs and their roots, a value that is so close to an integer is one. `erf(9)` is not.
        let may_assume = self.world.is_simple() && !first.is_transcendental && !second.is_transcendental;
        let needed = if difference.is_some() && !may_assume { Certainty::Certain } else { Certainty::Assumed };
        let verdict = match difference {
            _ if pair.certainty.get() > needed => Err(say::rounding_decides()),
            None if !is_complete => Err(say::runs_too_long()),
            difference => Ok(difference),
        };

        let inputs = first.inputs_read.iter().chain(&second.inputs_read);
        let input = inputs.fold(0, |hash, (_, value)| {
            combine(hash, value.to_f64().to_bits() ^ value.to_rational().map_or(0, |x| x.digest()))
        });
        Trial { effort: effort(&first) + effort(&second), input, verdict }
    }
}

/// Two finished runs.
struct Pair<'a> {
    machines: [&'a Machine<'a>; 2],
    certainty: Cell<Certainty>,
}

impl Pair<'_> {
    fn agree(&self, a: &Ball, b: &Ball) -> bool {
        a.may_equal(b).unwrap_or_else(|| {
            self.certainty.set(Certainty::Lost);
            true
        })
    }

    /// Two values that differ, with enough digits to show it.
    fn show(&self, values: [&Ball; 2]) -> [String; 2] {
        let [first, second] = [0, 1].map(|side| self.machines[side].show(&values[side].centre));
        let gap = values[1].centre.to_rational().zip(values[0].centre.to_rational()).map(|(b, a)| (&b - &a).to_f64());
        match gap {
            Some(gap) if first == second => {
                [first, format!("{second} {} {:?}", if gap < 0.0 { '-' } else { '+' }, gap.abs())]
            }
            _ => [first, second],
        }
    }

    /// Compares the first `count` side effects.
    fn effects(&self, count: usize) -> Option<Difference> {
        let differs = |&index: &usize| match self.machines.map(|machine| machine.trace.get(index)) {
            [Some((a, these)), Some((b, those))] => {
                a != b || these.len() != those.len() || !these.iter().zip(those).all(|(a, b)| self.agree(a, b))
            }
            _ => true,
        };
        let index = (0..count).find(differs)?;
        let sides = self.machines.map(|machine| match machine.trace.get(index) {
            Some((event, values)) if values.is_empty() => event.clone(),
            Some((event, values)) => {
                let values: Vec<String> = values.iter().map(|value| machine.show(&value.centre)).collect();
                say::with_values(event.clone(), values.join(", "))
            }
            None => say::nothing(),
        });
        Some(self.difference(say::effect(index + 1), sides))
    }

    fn results(&self, names: &[&str]) -> Option<Difference> {
        let compare = |subject: &str, values: [Option<Ball>; 2], absent: fn() -> Message| {
            let is_same = match &values {
                [Some(a), Some(b)] => self.agree(a, b),
                [a, b] => a == b,
            };
            if is_same {
                return None;
            }
            let Some((a, b)) = values[0].as_ref().zip(values[1].as_ref()) else {
                let show = |side: usize| Some(say::verbatim(self.machines[side].show(&values[side].as_ref()?.centre)));
                return Some(
                    self.difference(say::verbatim(subject), [0, 1].map(|side| show(side).unwrap_or_else(absent))),
                );
            };
            let difference = self.difference(say::verbatim(subject), self.show([a, b]).map(say::verbatim));
            Some(Difference { values: Some([a, b].map(|value| value.centre.clone())), ..difference })
        };
        let variable = |name: &&str| {
            let mut difference =
                compare(name, self.machines.map(|machine| machine.variable(name)), || say::verbatim(""))?;
            let function = self.machines[1].function;
            if function.frame.names.find(name).is_none_or(|var| !function.role(Var(var)).is(Role::ASSIGNED)) {
                difference.second = say::never_assigned(difference.second);
            }
            Some(difference)
        };
        let element = || {
            let mut cells = BTreeMap::<String, [Option<Ball>; 2]>::new();
            for (side, machine) in self.machines.iter().enumerate() {
                for (cell, value) in machine.changed_cells(|cell| !self.machines[0].is_scratch(cell)) {
                    cells.entry(cell).or_default()[side] = Some(value);
                }
            }
            // An element of an array with a name tells more than one that only an address leads to.
            let (nameless, named): (Vec<_>, Vec<_>) = cells.into_iter().partition(|(cell, _)| cell.starts_with('['));
            let nameless = nameless.into_iter().map(|(cell, values)| (format!("memory{cell}"), values));
            named.into_iter().chain(nameless).find_map(|(cell, values)| compare(&cell, values, say::unchanged))
        };
        let returned = || compare("return", self.machines.map(|machine| machine.returned.clone()), say::nothing);
        names.iter().find_map(variable).or_else(element).or_else(returned)
    }

    fn difference(&self, subject: Message, [first, second]: [Message; 2]) -> Difference {
        let machine = self.machines[0];
        let mut listed = FxHashSet::default();
        let named = self.machines.iter().flat_map(|side| &side.inputs_read).filter(|(name, _)| !name.is_empty());
        let named = named.filter(|(name, _)| listed.insert(name)).map(|(name, value)| {
            let pointer = if machine.world.is_pointer(name) { machine.world.spell_pointer(value) } else { None };
            format!("{name}={}", pointer.unwrap_or_else(|| machine.show(value)))
        });
        let [these, those] = self.machines.map(|side| {
            let read = side.inputs_read.iter().filter(|(name, _)| name.is_empty());
            read.map(|(_, value)| machine.show(value)).collect::<Vec<_>>()
        });
        let read = if these.len() < those.len() { those } else { these };
        Difference { input: named.chain(read).collect(), subject, first, second, notes: Vec::new(), values: None }
    }
}
