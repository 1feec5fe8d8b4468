//! Each verdict on a changed program agrees with a search of all its inputs.
//!
//! The programs read only three bits of each input, so 512 runs are all that there are.

use dagopt::{Arith, Comparison, Level, Number, ParseOptions, Program, Target};
use dagopt_core::Random;

const OPERATORS: [&str; 16] = ["+", "-", "*", "/", "%", "&", "|", "xor", "<<", ">>", "<", "<=", "==", "!=", "+", "&"];
const CONSTANTS: [&str; 8] = ["0", "1", "2", "3", "-1", "7", "31", "2147483647"];
/// The lowest bit that is read of each input. High ones are the hardest for chance to hit.
const WINDOWS: [(&str, u32); 3] = [("a", 0), ("b", 13), ("c", 27)];
const START: &str = "live: x, y; x = a & 7; y = (b >> 13 & 7) - 4; z = c >> 27 & 7; m[0] = x; m[1] = y";

fn statement(random: &mut Random, line: usize) -> String {
    let [p, q, r] =
        [(); 3].map(|()| if random.percent(75) { random.pick(&["x", "y", "z"]) } else { random.pick(&CONSTANTS) });
    let (dest, op) = (random.pick(&["x", "y", "z"]), random.pick(&OPERATORS));
    let statement = match random.below(14) {
        0 => format!("{dest} = {p} ? {q} {op} {p} : {r}"),
        1 => format!("{dest} = {}({p}, {q})", random.pick(&["min", "max"])),
        2 => format!("{dest} = {}({p})", random.pick(&["abs", "sign", "-", "~"])),
        3 => format!("if {p} {} {q} goto L{}", random.pick(&["<", "==", ">="]), line + 1 + random.below(2)),
        4 => format!("m[{p} & 1] = {q}"),
        5 => format!("{dest} = m[{p} & 1]"),
        // This holds for one input in 512.
        6 => format!("{dest} = {dest} + (x == {} && y == -2 && z == {})", random.below(8), random.below(8)),
        _ => format!("{dest} = {p} {op} {q}"),
    };
    format!("L{line}: {statement}")
}

fn program(lines: &[String], arith: Arith) -> Program {
    let text = format!("{START}; {}; L{}: L{}:", lines.join("; "), lines.len(), lines.len() + 1);
    dagopt::parse(text, &ParseOptions::default().arith(arith)).unwrap()
}

fn results(program: &Program, inputs: &[(&str, Number)]) -> Option<Vec<(String, Number)>> {
    // An optimized program may have lost an input.
    let read: Vec<_> = inputs
        .iter()
        .filter(|input| program.source().split(|c: char| !c.is_alphanumeric()).any(|word| word == input.0))
        .cloned()
        .collect();
    let mut results = program.evaluate(&read).ok()?;
    results.retain(|(name, _)| ["x", "y", "m[0]", "m[1]"].contains(&name.as_str()));
    results.sort_by(|a, b| a.0.cmp(&b.0));
    Some(results)
}

fn differ(first: &Program, second: &Program, inputs: &[(&str, Number)]) -> bool {
    results(first, inputs).is_some_and(|expected| Some(expected) != results(second, inputs))
}

#[test]
fn no_verdict_is_false() {
    let rounds: u64 = std::env::var("DAGOPT_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (count, mut proved, mut different) = (120 * rounds, 0, 0);
    for seed in 0..count {
        let (random, arith) = (&mut Random::new(seed), [Arith::I32, Arith::I64][seed as usize % 2]);
        let mut lines: Vec<String> = (0..6).map(|line| statement(random, line)).collect();
        let first = program(&lines, arith);
        let changed = random.below(lines.len());
        lines[changed] = statement(random, changed);
        // Optimizing the mutant hides how alike the two are.
        let text = program(&lines, arith).optimize(&Level::O2.into()).unwrap().emit(&Target::Tac.into()).unwrap();
        let second = dagopt::parse(format!("live: x, y\n{text}"), &ParseOptions::default().arith(arith)).unwrap();
        let input = |bits: i64| {
            Vec::from_iter(
                WINDOWS
                    .iter()
                    .zip([0, 3, 6])
                    .map(|(&(name, low), from)| (name, Number::from((bits >> from & 7) << low))),
            )
        };
        let is_different = (0..512).any(|bits| differ(&first, &second, &input(bits)));
        let case = format!("seed {seed}:\n{}\nagainst\n{text}", first.source());
        match first.check(&second) {
            Ok(Comparison::Proved) => {
                assert!(!is_different, "{case}");
                proved += 1;
            }
            Ok(Comparison::Different(difference)) => {
                let given = |name: &str| {
                    difference
                        .input
                        .iter()
                        .find_map(|argument| argument.strip_prefix(name)?.strip_prefix('=')?.parse::<i64>().ok())
                };
                assert!(
                    differ(&first, &second, &WINDOWS.map(|(name, _)| (name, given(name).unwrap().into()))),
                    "{case}"
                );
                different += 1;
            }
            Ok(tested) => panic!("{tested:?} for {case}"),
            Err(_) => assert!((0..512).all(|bits| results(&first, &input(bits)).is_none()), "{case}"),
        }
    }
    assert!(proved > count / 8 && different > count / 3, "{proved} were proved, and {different} differ");
}
