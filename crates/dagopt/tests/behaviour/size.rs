//! Nothing recurses over user data: these run on a test thread's small stack.

use std::fmt::Write;

use dagopt::{Arith, Level, ParseOptions, Program, Target};

const MILLION: usize = 1_000_000;

fn optimized(text: String, level: Level) -> Program {
    let program = dagopt::parse(text, &ParseOptions::default().arith(Arith::I64)).unwrap();
    program.optimize(&level.into()).unwrap()
}

fn value_of_y(program: &Program, inputs: &[&str]) -> i64 {
    let results = program.run(inputs, &mut String::new()).unwrap().results;
    results.iter().find(|(name, _)| name == "y").unwrap().1.parse().unwrap()
}

#[test]
fn a_chain_a_million_operations_deep() {
    let text = format!("y = {}x{}", "(".repeat(MILLION / 2), " * a + b)".repeat(MILLION / 2));
    let program = optimized(text, Level::O2);
    let expected = (0..MILLION / 2).fold(2i64, |y, _| y.wrapping_mul(3).wrapping_add(5));
    assert_eq!(value_of_y(&program, &["x=2", "a=3", "b=5"]), expected);
    assert!(program.emit(&Target::Tac.into()).unwrap().lines().count() <= MILLION);
}

#[test]
fn a_sum_of_a_million_terms() {
    let mut text = String::from("y = 0");
    (0..MILLION).for_each(|term| write!(text, " + x{}", term % 1000).unwrap());
    let inputs: Vec<String> = (0..1000).map(|index| format!("x{index}={index}")).collect();
    let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
    assert_eq!(value_of_y(&optimized(text, Level::O2), &inputs), 1000 * (999 * 1000 / 2));
}

#[test]
fn a_rotation_of_many_names_needs_one_temporary() {
    let count = 100_000;
    let mut text = String::from("t1 = y\ny = x1\n");
    (1..count).for_each(|index| writeln!(text, "x{index} = x{}", index + 1).unwrap());
    writeln!(text, "x{count} = t1").unwrap();
    assert_eq!(optimized(text, Level::O2).counts().instructions, count + 2);
}

#[test]
fn a_hundred_thousand_blocks_that_each_dominate_the_next() {
    let mut text = String::from("y = a * b\n");
    (0..50_000)
        .for_each(|index| writeln!(text, "if y < {index} goto L{index}\nt1 = a * b\ny = y + t1\nL{index}:").unwrap());
    let program = optimized(text, Level::O2);
    assert_eq!(value_of_y(&program, &["a=2", "b=3"]), 6 * 50_001);
    assert!(program.counts().multiplications <= 50_001);
}

#[test]
fn threads_read_and_write_llvm_as_one_does() {
    let mut text = String::from("define i64 @f(i64 %v0) {\n");
    for n in 0..20_000 {
        writeln!(
            text,
            "%u{n} = mul i64 %v{n}, 3\n%w{n} = mul i64 %v{n}, 3 ; again\n%v{} = xor i64 %u{n},\n %w{n}",
            n + 1
        )
        .unwrap();
        text += if n % 100 == 0 { "call void asm \"\n%u1 = add i64 1, 2\n\", \"\"()\n" } else { "" };
    }
    let code = |text: &str, jobs| {
        let program = dagopt::parse(text, &dagopt::ParseOptions::default().notation(dagopt::Notation::Llvm).jobs(jobs));
        let code = program
            .and_then(|program| program.optimize(&Level::O1.into())?.emit(&dagopt::EmitOptions::default().jobs(jobs)));
        code.map_err(|error| error.to_string())
    };
    let whole = text.clone() + "ret i64 %v20000\n}";
    assert_eq!(code(&whole, 1).unwrap().matches("mul").count(), 20_000);
    assert!(code(&whole, 1) == code(&whole, 3));
    assert_eq!(code(&text.replace("%w9 =", "%w8 ="), 1), code(&text.replace("%w9 =", "%w8 ="), 3));
}
