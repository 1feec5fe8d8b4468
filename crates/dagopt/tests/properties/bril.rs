//! Random Bril programs print the same after they are optimized, and never run more instructions.

use std::fmt::Write;

use dagopt::{Level, Notation, Options, ParseOptions, Program, Target};
use dagopt_core::Random;

const PRELUDE: &str = "@noisy(n: int): int { print n; ret n; }
@main(a: int, b: int, x: float) {
  c: int = const 3; d: int = id b; y: float = const 0.5; p: bool = lt a b; q: bool = const true; k: char = const 'k';
  one: int = const 1; fuel: int = const 12;
  m: ptr<int> = alloc c; n: ptr<int> = alloc c; store m a; store n b;
  r: ptr<int> = ptradd m one; store r c;
";

/// `I`, `F`, `B` and `P` stand for any variable of a type, and `N` for a small number.
const INSTRUCTIONS: [&str; 30] = [
    "I: int = const N",
    "I: int = const N",
    "I: int = id I",
    "I: int = id I",
    "I: int = add I I",
    "I: int = add I I",
    "I: int = sub I I",
    "I: int = mul I I",
    "I: int = mul I I",
    "t: int = mul I I; u: int = mul I I; I: int = add t u",
    "t: int = const 3; I: int = div I t",
    "I: int = call @noisy I",
    "I: int = load P",
    "I: int = char2int k",
    "store P I",
    "r: ptr<int> = id P",
    "r: ptr<int> = ptradd m one",
    "B: bool = lt I I",
    "B: bool = eq I I",
    "B: bool = ge I I",
    "B: bool = not B",
    "B: bool = and B B",
    "B: bool = or B B",
    "B: bool = fle F F",
    "F: float = const N",
    "F: float = fsub F F",
    "F: float = fmul F F",
    "F: float = fdiv F F",
    "print I B F",
    "nop",
];

/// Every jump backwards uses up fuel, so the program ends.
fn generate(random: &mut Random) -> String {
    let (blocks, mut body) = (1 + random.below(7), String::new());
    for block in 0..blocks {
        writeln!(body, ".l{block}:").unwrap();
        (0..random.below(7)).for_each(|_| body.extend([random.pick(&INSTRUCTIONS), ";\n"]));
        let ([ahead, other], back) =
            ([0; 2].map(|_| block + 1 + random.below(blocks - block)), random.below(block + 1));
        body += &match random.below(6) {
            0 => format!("jmp .l{ahead};\n"),
            1 | 2 => format!("br B .l{ahead} .l{other};\n"),
            3 => format!("fuel: int = sub fuel one; go: bool = gt fuel one; br go .l{back} .l{ahead};\n"),
            _ => String::new(),
        };
    }
    let fill = |c| match c {
        'I' => random.pick(&['a', 'b', 'c', 'd']),
        'F' => random.pick(&['x', 'y']),
        'B' => random.pick(&['p', 'q']),
        'P' => random.pick(&['m', 'n', 'r']),
        'N' => random.pick(&['0', '1', '2']),
        _ => c,
    };
    let end = format!(".l{blocks}: print I I B F; free m; free n;\n}}");
    PRELUDE.chars().chain(body.chars().chain(end.chars()).map(fill)).collect()
}

fn parse(text: &str, notation: Notation) -> Program {
    dagopt::parse(text, &ParseOptions::default().notation(notation)).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn programs() {
    for seed in 0..super::rounds() * 400 {
        let text = generate(&mut Random::new(seed));
        let program = parse(&text, Notation::Bril);
        for level in [Level::O0, Level::O1, Level::O2, Level::O3] {
            let optimized = program.optimize(&Options::from(level).effort(1)).unwrap();
            let (target, notation) =
                [(Target::Bril, Notation::Bril), (Target::BrilJson, Notation::BrilJson)][seed as usize % 2];
            let written = optimized.emit(&target.into()).unwrap();
            let again = parse(&written, notation);
            for arguments in [["2", "7", "1.5"], ["0", "0", "-0.0"], ["9223372036854775807", "-1", "1e308"]] {
                let (mut expected, mut found) = (String::new(), String::new());
                let before = program.run(&arguments, &mut expected).unwrap().instructions;
                let after = again.run(&arguments, &mut found).map_or(u64::MAX, |run| run.instructions);
                assert!(found == expected && after <= before, "-O{level} on {arguments:?}:\n{text}\n{written}");
            }
        }
    }
}
