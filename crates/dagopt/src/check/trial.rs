//! Runs two programs in the same random world, and compares what they did.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Difference;
use crate::Program;
use crate::ir::{Role, Var};
use crate::number::Value;
use crate::run::{Machine, Stop, World};

const RANDOM_TRIALS: u64 = 256;
/// However long the programs are, each kind of random value is tried this often.
const FEWEST_TRIALS: u64 = 8;
/// How many instructions each phase of testing may run.
const INSTRUCTIONS: u64 = 1_000_000;
/// How many instructions a run may take beyond the length of its program.
const LOOP_INSTRUCTIONS: u64 = 20_000;
/// How far rounded results may lie apart: relative to themselves, and to the largest value in the run.
const TOLERANCE: (f64, f64) = (1e-9, 1e-13);

pub(super) struct Found {
    pub difference: Difference,
    /// Whether irrational values were rounded on the way.
    pub is_rounded: bool,
}

pub(super) struct Tester<'a> {
    pub programs: [&'a Program; 2],
    results: &'a [&'a str],
    pub world: World,
    pub agreements: usize,
    /// Why the last trial that gave no answer gave none.
    pub obstacle: String,
    /// How many more instructions may run.
    pub fuel: u64,
    /// A trial in which only the first program ended.
    unfinished: Option<Difference>,
}

struct Silence;

impl fmt::Write for Silence {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }
}

pub(super) fn execute<'a>(program: &'a Program, world: &'a World, slack: u64) -> (Machine<'a>, Result<(), Stop>) {
    let mut machine = Machine::new(program, world);
    let end = machine.run(program.functions[0].code.len() as u64 + slack * LOOP_INSTRUCTIONS, &mut Silence);
    (machine, end)
}

impl<'a> Tester<'a> {
    pub fn new(programs: [&'a Program; 2], results: &'a [&'a str]) -> Tester<'a> {
        let world = World::new(programs[0], programs[1]);
        Tester {
            programs,
            results,
            world,
            agreements: 0,
            obstacle: String::new(),
            fuel: INSTRUCTIONS,
            unfinished: None,
        }
    }

    pub fn at_random(&mut self) -> Option<Found> {
        for seed in 0..RANDOM_TRIALS {
            self.world.seed = Some(seed);
            if let Some(found) = self.trial() {
                return Some(found);
            }
            if self.fuel == 0 && seed + 1 >= FEWEST_TRIALS {
                break;
            }
        }
        self.fuel = INSTRUCTIONS;
        let endless = self.unfinished.take().filter(|_| self.agreements == 0);
        endless.map(|difference| Found { difference, is_rounded: false })
    }

    /// Runs both programs in the world as it is set now.
    pub fn trial(&mut self) -> Option<Found> {
        let (first, first_end) = execute(self.programs[0], &self.world, 1);
        self.fuel = self.fuel.saturating_sub(first.instructions + 1);
        if let Err(Stop::Fault(fault)) = &first_end {
            self.obstacle = format!("the first program fails: {}", fault.message());
            return None;
        }
        let (second, second_end) = execute(self.programs[1], &self.world, if first_end.is_ok() { 8 } else { 1 });
        self.fuel = self.fuel.saturating_sub(second.instructions);
        let pair = Pair::new(&first, &second);
        let run = |second: String| pair.difference("the run".into(), ["ends normally".into(), second]);
        let difference = match (first_end, second_end) {
            (Ok(()), Ok(())) => {
                self.agreements += 1;
                pair.effects(first.trace.len().max(second.trace.len())).or_else(|| pair.results(self.results))
            }
            (Ok(()), Err(Stop::Fault(fault))) => Some(run(format!("fails: {}", fault.message()))),
            (first_end, _) => {
                self.obstacle = "a program runs too long, or its numbers grow too large".into();
                if first_end.is_ok() && second.instructions > second.function.code.len() as u64 {
                    self.unfinished =
                        Some(run(format!("is still running after {} statements", second.instructions - 1)));
                }
                pair.effects(first.trace.len().min(second.trace.len()))
            }
        };
        Some(Found { difference: difference?, is_rounded: pair.slack.is_some() })
    }
}

/// Two finished runs.
struct Pair<'a> {
    machines: [&'a Machine<'a>; 2],
    /// The error that rounding may have caused in a small result, if anything was rounded.
    slack: Option<f64>,
}

impl<'a> Pair<'a> {
    fn new(first: &'a Machine, second: &'a Machine) -> Pair<'a> {
        let values = first.variables.iter().chain(&second.variables).flatten();
        let largest = || values.map(|value| value.to_f64().abs()).fold(1.0, f64::max);
        Pair {
            machines: [first, second],
            slack: (first.is_inexact || second.is_inexact).then(|| TOLERANCE.1 * largest()),
        }
    }

    fn agree(&self, a: &Value, b: &Value) -> bool {
        a == b
            || self.slack.is_some_and(|slack| {
                let (a, b) = (a.to_f64(), b.to_f64());
                !(a - b).is_finite() || (a - b).abs() <= slack + TOLERANCE.0 * a.abs().max(b.abs())
            })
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
                format!("{event}: {}", values.iter().map(|value| machine.show(value)).collect::<Vec<_>>().join(", "))
            }
            None => "nothing".into(),
        });
        Some(self.difference(format!("effect {}", index + 1), sides))
    }

    fn results(&self, names: &[&str]) -> Option<Difference> {
        let compare = |subject: &str, values: [Option<Value>; 2], absent: &str| {
            let is_same = match &values {
                [Some(a), Some(b)] => self.agree(a, b),
                [a, b] => a == b,
            };
            let show =
                |side: usize| values[side].as_ref().map_or(absent.into(), |value| self.machines[side].show(value));
            (!is_same).then(|| self.difference(subject.into(), [0, 1].map(show)))
        };
        let variable = |name: &&str| {
            let mut difference = compare(name, self.machines.map(|machine| machine.variable(name)), "")?;
            let function = self.machines[1].function;
            if function.frame.names.find(name).is_none_or(|var| !function.role(Var(var)).is(Role::ASSIGNED)) {
                difference.second += " (it is never assigned)";
            }
            Some(difference)
        };
        let element = || {
            let mut cells = BTreeMap::<String, [Option<Value>; 2]>::new();
            for (side, machine) in self.machines.iter().enumerate() {
                for (cell, value) in machine.changed_cells(|cell| !self.machines[0].is_scratch(cell)) {
                    cells.entry(cell).or_default()[side] = Some(value);
                }
            }
            cells.into_iter().find_map(|(cell, values)| compare(&cell, values, "unchanged"))
        };
        let returned = || compare("return", self.machines.map(|machine| machine.returned.clone()), "nothing");
        names.iter().find_map(variable).or_else(element).or_else(returned)
    }

    fn difference(&self, subject: String, [first, second]: [String; 2]) -> Difference {
        let machine = self.machines[0];
        let names = self.machines.iter().flat_map(|side| side.function.variables().map(|var| side.function.name(var)));
        let objects = names.filter(|name| machine.world.is_array(name) || machine.world.is_visible(name));
        let addresses: FxHashMap<Value, &str> = objects.map(|name| (machine.world.pointer_to(name), name)).collect();
        let mut listed = FxHashSet::default();
        let named = self.machines.iter().flat_map(|side| &side.inputs_read).filter(|(name, _)| !name.is_empty());
        let named = named.filter(|(name, _)| listed.insert(name)).map(|(name, value)| match addresses.get(value) {
            Some(object) => format!("{name}=&{object}"),
            None => format!("{name}={}", machine.show(value)),
        });
        let [these, those] = self.machines.map(|side| {
            let read = side.inputs_read.iter().filter(|(name, _)| name.is_empty());
            read.map(|(_, value)| machine.show(value)).collect::<Vec<_>>()
        });
        let read = if these.len() < those.len() { those } else { these };
        Difference { input: named.chain(read).collect(), subject, first, second }
    }
}
