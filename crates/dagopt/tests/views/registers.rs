//! The register machine's code is run here, beside the block that it was made from.

use std::collections::HashMap;

use dagopt::{Arith, EmitOptions, ExplainFormat, Level, ParseOptions, Program, RegisterMachine, Target, ViewOptions};

use super::blocks::{NAMES, random_block};
use super::{assert_has, parse};

const INPUTS: [(&str, i64); 7] = [("a", 3), ("b", -8), ("c", 101), ("d", 14), ("e", -57), ("m[0]", 6), ("m[1]", 29)];

fn assembly(program: &Program, machine: RegisterMachine) -> String {
    program.emit(&EmitOptions::from(Target::Asm).machine(machine)).unwrap()
}

/// The registers and the memory in the end, and what was written.
fn execute(code: &str) -> (HashMap<String, i64>, String) {
    let (mut cells, mut written) = (HashMap::from(INPUTS.map(|(name, value)| (name.to_owned(), value))), String::new());
    for line in code.lines() {
        let plain = |text: &str| text.strip_prefix('#').map_or_else(|| cells[text], |number| number.parse().unwrap());
        let place = |text: &str| {
            text.split_once('(')
                .map_or(text.to_owned(), |(array, index)| format!("{array}[{}]", plain(index.trim_end_matches(')'))))
        };
        let words: Vec<String> = line.split([' ', ',']).filter(|word| !word.is_empty()).map(place).collect();
        let (x, y) = (|| plain(&words[1]), || plain(&words[2]));
        assert!(words[if words[0] == "ST" { 2 } else { 1 }].starts_with('R'), "{line}");
        let value = match words[0].as_str() {
            "LD" | "ST" => y(),
            "ADD" => x().wrapping_add(y()),
            "SUB" => x().wrapping_sub(y()),
            "MUL" => x().wrapping_mul(y()),
            "AND" => x() & y(),
            "SHL" => x() << y(),
            "NEG" => x().wrapping_neg(),
            "OUT" => {
                written += &format!("{}\n", x());
                x()
            }
            other => panic!("{other} is not known"),
        };
        cells.insert(words[1].clone(), value);
    }
    (cells, written)
}

#[test]
fn the_code_computes_what_the_block_does() {
    let arguments = INPUTS.map(|(name, value)| format!("{name}={value}"));
    for seed in 0..1500 {
        let text = random_block(seed, seed % 2 == 0).join("\n");
        let program = dagopt::parse(text.clone(), &ParseOptions::default().arith(Arith::I64)).unwrap();
        let is_read = |argument: &&str| text.replace("write", "").contains(&argument[..1]);
        let (mut written, arguments) =
            (String::new(), Vec::from_iter(arguments.iter().map(String::as_str).filter(is_read)));
        let expected = program.run(&arguments, &mut written).unwrap().results;
        for (registers, level) in [(1, Level::O0), (2, Level::O0), (1, Level::O1), (2, Level::O1), (3, Level::O1)] {
            let machine = RegisterMachine::default().registers(registers).shifts(seed % 3 == 0);
            let code = assembly(&program.optimize(&level.into()).unwrap(), machine);
            let (cells, output) = execute(&code);
            assert!(!code.contains(&format!("R{registers}")), "{code}");
            assert_eq!(output, written, "{text}\n{code}");
            for name in NAMES.into_iter().chain(["m[0]", "m[1]"]) {
                let unchanged = || INPUTS.iter().find(|input| input.0 == name).unwrap().1.to_string();
                let value =
                    expected.iter().find(|result| result.0 == name).map_or_else(unchanged, |result| result.1.clone());
                assert_eq!(cells[name].to_string(), value, "{name} in\n{text}\n{code}");
            }
        }
    }
}

#[test]
fn the_heuristic_order_saves_a_spill() {
    let (program, machine) = (parse("T1=A+B; T2=C+D; T3=E-T2; X=T1-T3"), RegisterMachine::default());
    let text = program.explain(ExplainFormat::Text, &ViewOptions::default().machine(machine)).unwrap();
    assert_has(&text, "1 T2 = C + D 2 1; 2 T3 = E - T2 2 2; 3 T1 = A + B 2 1; 4 X = T1 - T3 3 2");
    assert_has(&text, "T3 = E - T2 ST T1, R0; LD R0, E; SUB R0, R1 R0: T3, R1: T2 T1: T1, T3: R0");
    assert_has(&text, "Instructions: 10. Spills: 1.; Machine code in the heuristic order");
    assert_has(&text, "Instructions: 8. Spills: 0.");
    assert_eq!(assembly(&program, machine).lines().count(), 8);
}

#[test]
fn a_product_becomes_shifts_and_additions() {
    let code = assembly(&parse("y = x * 10"), RegisterMachine::default().shifts(true));
    assert_eq!(code, "LD R0, x\nSHL R0, #2\nADD R0, x\nSHL R0, #1\nST y, R0\n");
}

#[test]
fn what_the_machine_lacks_is_refused() {
    for (text, cause) in
        [("x = f(y)", "no instruction"), ("L: goto L", "no instruction"), ("x = R1 + 1", "name of a register")]
    {
        assert!(parse(text).emit(&Target::Asm.into()).unwrap_err().to_string().contains(cause), "{text}");
    }
}
