//! Random LLVM IR on narrow integers keeps its values and gains no poison, at every input.
//!
//! The interpreter here reads the text itself, and shares nothing with dagopt.

use std::collections::HashMap;

use dagopt::{Level, Notation, ParseOptions, Target};
use dagopt_core::Random;

/// How many programs are tried in each of `DAGOPT_ROUNDS` rounds.
const PROGRAMS: u64 = 240;
const WIDTH: u32 = 3;
const INPUTS: u32 = 3;
const RESULTS: usize = 2;

/// The operators that a program draws from, and the flags that it may give them.
const KINDS: [(&[&str], &[&str]); 6] = [
    (&["add", "add", "mul", "shl"], &["nuw"]),
    (&["add", "add", "sub", "mul", "shl"], &["nsw"]),
    (&["add", "sub", "mul", "or"], &["nuw", "nsw", "disjoint"]),
    (&["or"], &["disjoint"]),
    (&["add", "add", "sub", "and", "or", "xor", "shl"], &[]),
    (&["add", "mul", "and", "and", "or", "xor", "shl", "lshr", "ashr"], &["nuw", "exact"]),
];

fn program(random: &mut Random) -> String {
    let (operators, flags) = random.pick(&KINDS);
    let (mut names, mut text) = (Vec::from_iter((0..INPUTS).map(|input| format!("%x{input}"))), String::new());
    for line in 0..4 + random.below(6) {
        let operator = random.pick(operators);
        let fits = |flag: &&&str| match **flag {
            "disjoint" => operator == "or",
            "exact" => operator.ends_with("shr"),
            _ => ["add", "sub", "mul", "shl"].contains(&operator),
        };
        let own: String =
            flags.iter().filter(fits).filter(|_| random.percent(85)).map(|flag| format!(" {flag}")).collect();
        let first = names[names.len() - 1 - random.below(names.len().min(4))].clone();
        let second = match (operator.contains("sh"), random.percent(25)) {
            (true, _) => random.below(WIDTH as usize).to_string(),
            (_, true) => (random.below(1 << WIDTH) as i64 - (1 << (WIDTH - 1))).to_string(),
            _ => names[random.below(names.len())].clone(),
        };
        text += &format!("  %v{line} = {operator}{own} i{WIDTH} {first}, {second}\n");
        names.push(format!("%v{line}"));
    }
    let list = |names: &[String]| Vec::from_iter(names.iter().map(|name| format!("i{WIDTH} {name}"))).join(", ");
    let (inputs, results) = (list(&names[..INPUTS as usize]), list(&names[names.len() - RESULTS..]));
    format!("define void @f({inputs}) {{\n{text}  call void @g({results})\n  ret void\n}}\n")
}

fn unsigned(x: i64) -> i64 {
    x & ((1 << WIDTH) - 1)
}

fn signed(x: i64) -> i64 {
    x << (64 - WIDTH) >> (64 - WIDTH)
}

/// `None` is poison.
fn apply(operator: &str, flags: &[&str], a: i64, b: i64) -> Option<i64> {
    let exact = |read: fn(i64) -> i64| match operator {
        "add" => read(a) + read(b),
        "sub" => read(a) - read(b),
        "mul" => read(a) * read(b),
        "shl" => read(a) << unsigned(b),
        "lshr" => unsigned(a) >> unsigned(b),
        "ashr" => signed(a) >> unsigned(b),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        other => panic!("`{other}` is not known"),
    };
    let holds = |&flag: &&str| match flag {
        "nuw" => exact(unsigned) == unsigned(exact(unsigned)),
        "nsw" => exact(signed) == signed(exact(signed)),
        "disjoint" => unsigned(a & b) == 0,
        _ => unsigned(a) % (1 << unsigned(b)) == 0,
    };
    flags.iter().all(holds).then(|| unsigned(exact(unsigned)))
}

/// The arguments of the call. `lines` are the words of each line.
fn run(lines: &[Vec<&str>], point: i64) -> Vec<Option<i64>> {
    let input = |(input, name)| (name, Some(unsigned(point >> (WIDTH * input))));
    let mut values: HashMap<&str, Option<i64>> = (0..).zip(["%x0", "%x1", "%x2"]).map(input).collect();
    for words in lines {
        let value = |word: &str| word.parse().map_or_else(|_| values[word], |constant| Some(unsigned(constant)));
        match words[..] {
            [name, "=", operator, ref flags @ .., _, a, b] => {
                let result = value(a).zip(value(b)).and_then(|(a, b)| apply(operator, flags, a, b));
                values.insert(name, result);
            }
            ["call", _, _, ref arguments @ ..] => return arguments.chunks(2).map(|pair| value(pair[1])).collect(),
            _ => {}
        }
    }
    panic!("the call is gone")
}

fn words(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect()).collect()
}

#[test]
fn values_stay_and_no_poison_comes() {
    let count = PROGRAMS * std::env::var("DAGOPT_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let mut shortened = 0;
    for seed in 0..count {
        let text = program(&mut Random::new(seed));
        let written = dagopt::parse(&text, &ParseOptions::default().notation(Notation::Llvm)).unwrap();
        let [plain, code] = [Level::O1, Level::O2]
            .map(|level| written.optimize(&level.into()).unwrap().emit(&Target::Same.into()).unwrap());
        shortened += u64::from(code.lines().count() < plain.lines().count());
        let (before, after) = (words(&text), words(&code));
        for point in 0..1 << (WIDTH * INPUTS) {
            let is_refined = |(old, new): (Option<i64>, Option<i64>)| old.is_none() || old == new;
            assert!(
                run(&before, point).into_iter().zip(run(&after, point)).all(is_refined),
                "{point:o}\n{text}\n{code}"
            );
        }
    }
    assert!(shortened > count / 3);
}
