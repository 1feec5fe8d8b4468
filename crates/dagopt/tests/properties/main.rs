//! Random programs behave the same before and after they are optimized, and after they are written and read again.
//!
//! `DAGOPT_ROUNDS=50 cargo test --test properties` tries fifty times as many.

mod bril;
mod generate;
mod views;

use dagopt_check::run::{Ball, Code, Machine, World};
use dagopt_check::with_results_of;
use dagopt_core::{Arith, Level, Options, ParseOptions, Program, Role, Target, Var};
use dagopt_notation::{parse, write};
use dagopt_search::{Pass, optimize_watched};

use generate::Generator;

const ARITHMETICS: [Arith; 5] = [Arith::Real, Arith::I32, Arith::I64, Arith::F32, Arith::F64];
const WORLDS: u64 = 8;

const MOST_INSTRUCTIONS: u64 = 2_000;

/// All that can be seen of a run of `program`, given that the results are those of `original`.
fn observe(program: &Program, original: &Program, world: &World, limit: u64) -> Option<Vec<(String, Vec<Ball>)>> {
    let code = Code::new(program);
    let (mut machine, function) = (Machine::new(&code, world), &original.functions[0]);
    machine.run(limit, &mut String::new()).ok()?;
    let results = function.variables().filter(|&var| function.role(var).is(Role::RESULT));
    let results =
        results.map(|var| (function.name(var).to_owned(), Vec::from_iter(machine.variable(function.name(var)))));
    let is_scratch =
        |name: &str| function.frame.names.find(name).is_some_and(|var| function.role(Var(var)).is(Role::SCRATCH));
    let cells =
        machine.changed_cells(|cell| !is_scratch(&cell.array)).into_iter().map(|(cell, value)| (cell, vec![value]));
    let returned = ("return".to_owned(), Vec::from_iter(machine.returned.clone()));
    let seen = machine
        .trace
        .iter()
        .map(|(event, values)| (event.to_string(), values.clone()))
        .chain(results)
        .chain(cells)
        .chain([returned])
        .collect();
    // Once an irrational value is rounded, equal programs may differ in the last digits.
    (!machine.is_inexact || !std::ptr::eq(program, original)).then_some(seen)
}

/// Returns in how many worlds the two could be compared.
fn compare(before: &Program, after: &Program) -> Result<usize, String> {
    let after = &with_results_of(before, after);
    let (mut world, mut compared) = (World::new(before, after), 0);
    for seed in 0..WORLDS {
        world.seed = Some(seed);
        let Some(expected) = observe(before, before, &world, MOST_INSTRUCTIONS) else { continue };
        let found = observe(after, before, &world, 8 * MOST_INSTRUCTIONS).ok_or(format!("it fails in world {seed}"))?;
        if let Some(at) = (0..expected.len().max(found.len())).find(|&at| expected.get(at) != found.get(at)) {
            return Err(format!("in world {seed}, expected {:?} but found {:?}", expected.get(at), found.get(at)));
        }
        compared += 1;
    }
    Ok(compared)
}

/// Reading options, and the flags that stand for them.
#[derive(Clone, Copy)]
struct Reading {
    arith: Arith,
    flag: &'static str,
}

impl Reading {
    const FLAGS: [&str; 10] =
        ["", "", "", "", "--live *", "--live r*,a*,x*", "--dead u*,b*", "--pure f", "--pure *", "--impure +"];

    fn parse(self, text: &str) -> Result<Program, String> {
        let options = ParseOptions::default().arith(self.arith);
        let options = match self.flag.split_once(' ') {
            Some(("--live", names)) => options.live(names.split(',')),
            Some(("--dead", names)) => options.dead(names.split(',')),
            Some(("--pure", names)) => options.pure([names]),
            Some((_, names)) => options.impure([names]),
            None => options,
        };
        parse(text.into(), &options).map_err(|error| format!("{error}\nin\n{text}"))
    }
}

fn examine(text: &str, reading: Reading) -> Result<usize, String> {
    let program = reading.parse(text)?;
    let (mut operations, mut compared, mut previous) = (usize::MAX, 0, String::new());
    // Without algebra to trade operations for copies, the passes across blocks can be held to their promise.
    let (mut lower, is_simple) = (program.clone(), text.starts_with(generate::SIMPLE));
    let mut allowed = 0;
    for level in [Level::O0, Level::O1, Level::O2, Level::O3] {
        // An inverted loop has its test twice, and only those copies may add to the operations.
        let (mut count, mut copied) = (0, 0);
        let optimized = optimize_watched(&program, &Options::from(level).effort(1), &mut |pass, function| {
            let before =
                std::mem::replace(&mut count, program.with_functions(vec![function.clone()]).counts().operations());
            copied += if pass == Pass::Rotation { count - before } else { 0 };
        });
        let newly_copied = copied - std::mem::replace(&mut allowed, copied);
        let optimized = optimized.map_err(|error| error.to_string())?;
        let written = |target: Target| write(&optimized, &target.into()).expect("three-address code can be written");
        let explain = |cause| format!("-O{level}: {cause}\nThe output:\n{}", written(Target::Tac));
        if std::mem::replace(&mut previous, written(Target::Tac)) == previous {
            continue;
        }
        compared += compare(&program, &optimized).map_err(explain)?;
        for target in [Target::Tac, Target::Quad] {
            let again = reading.parse(&written(target)).and_then(|again| compare(&program, &again));
            again.map_err(|cause| explain(format!("read again as {target}: {cause}")))?;
        }
        let now = optimized.counts().operations();
        if now > std::mem::replace(&mut operations, now).saturating_add(newly_copied) {
            return Err(explain("more operations than a level lower".into()));
        }
        let executed = |program: &Program, world: &World| {
            let code = Code::new(program);
            let mut machine = Machine::new(&code, world);
            machine.run(MOST_INSTRUCTIONS, &mut String::new()).ok().map(|()| machine.instructions)
        };
        let mut world = World::new(&lower, &optimized);
        if is_simple && level == Level::O2 {
            for seed in 0..WORLDS {
                world.seed = Some(seed);
                if executed(&lower, &world).is_some_and(|before| Some(before) < executed(&optimized, &world)) {
                    return Err(explain(format!("the path in world {seed} has become longer")));
                }
            }
        }
        lower = optimized;
    }
    Ok(compared)
}

/// Removes lines for as long as the program still shows a fault.
fn shrink(text: &str, reading: Reading) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    for _ in 0..3 {
        for index in (0..lines.len()).rev() {
            let shorter = [&lines[..index], &lines[index + 1..]].concat();
            if examine(&shorter.join("\n"), reading).is_err() {
                lines = shorter;
            }
        }
    }
    lines.join("; ")
}

fn rounds() -> u64 {
    std::env::var("DAGOPT_ROUNDS").map_or(1, |rounds| rounds.parse().expect("a number"))
}

fn holds_for(count: u64, generate: fn(&mut Generator) -> String) {
    let count = count * rounds();
    let (mut faults, mut compared) = (Vec::new(), 0);
    for seed in 0..count {
        let arith = ARITHMETICS[seed as usize % ARITHMETICS.len()];
        let mut generator = Generator::new(seed, arith);
        let (text, reading) =
            (generate(&mut generator), Reading { arith, flag: generator.random.pick(&Reading::FLAGS) });
        match examine(&text, reading) {
            Ok(worlds) => compared += u64::from(worlds > 0),
            Err(_) if faults.len() == 5 => break,
            Err(_) => {
                let text = shrink(&text, reading);
                let cause = examine(&text, reading).unwrap_err();
                faults.push(format!("seed {seed}: --arith {arith} {} -e '{text}'\n{cause}", reading.flag));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared > count * 2 / 3, "only {compared} of {count} programs ran to their end");
}

#[test]
fn blocks() {
    holds_for(1500, Generator::block);
}

#[test]
fn formulas() {
    holds_for(400, Generator::formulas);
}

#[test]
fn structured_programs() {
    holds_for(300, Generator::structured_program);
}

#[test]
fn loops_over_arrays() {
    holds_for(500, Generator::array_loops);
}

#[test]
fn bits_and_neighbouring_elements() {
    holds_for(600, Generator::bit_tricks);
}

#[test]
fn tangled_programs() {
    holds_for(600, Generator::tangled_program);
}
