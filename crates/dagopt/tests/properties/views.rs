//! Random programs can be shown and explained, and `check` is right about them.

use dagopt_check::{Comparison, check};
use dagopt_core::{ExplainFormat, GraphFormat, Level, ParseOptions, Program, ViewOptions};
use dagopt_notation::parse;
use dagopt_search::optimize;

use super::ARITHMETICS;
use super::generate::Generator;

const KINDS: [fn(&mut Generator) -> String; 4] =
    [Generator::block, Generator::formulas, Generator::structured_program, Generator::tangled_program];

fn sample(seed: u64, kind: fn(&mut Generator) -> String) -> (Generator, String, Program) {
    let arith = ARITHMETICS[seed as usize % ARITHMETICS.len()];
    let mut generator = Generator::new(seed, arith);
    let text = kind(&mut generator);
    let program = parse(text.clone(), &ParseOptions::default().arith(arith)).unwrap();
    (generator, text, program)
}

#[test]
fn every_program_can_be_shown() {
    for seed in 0..120 {
        let (mut generator, text, program) = sample(seed, KINDS[seed as usize % KINDS.len()]);
        let options = ViewOptions::default().optimize(generator.random.pick(&[Level::O0, Level::O1, Level::O2]).into());
        let json: serde_json::Value =
            serde_json::from_str(&dagopt_teach::dag(&program, None, GraphFormat::Json, &options).unwrap()).unwrap();
        for (node, id) in json["nodes"].as_array().unwrap().iter().zip(1..) {
            assert_eq!(node["id"], id, "{text}");
            assert!(node["operands"].as_array().unwrap().iter().all(|operand| operand.as_u64() < Some(id)), "{text}");
        }
        assert!(dagopt_teach::explain(&program, None, ExplainFormat::Text, &options).is_ok(), "{text}");
        for picture in [
            dagopt_teach::dag(&program, None, GraphFormat::Svg, &options),
            dagopt_teach::flow_graph(&program, None, GraphFormat::Svg, &options),
        ] {
            match picture {
                Ok(svg) => assert!(!svg.contains("NaN") && !svg.contains("inf"), "{text}"),
                Err(error) => assert!(error.to_string().contains("limit"), "{text}"),
            }
        }
    }
}

#[test]
fn check_accepts_the_optimizer_and_proves_most_blocks() {
    let (count, mut proved) = (150, 0);
    for seed in 0..count {
        let (_, text, program) = sample(seed, KINDS[seed as usize % 2]);
        let comparison = check(&program, &optimize(&program, &Level::O2.into()).unwrap(), &Default::default());
        assert!(!matches!(comparison, Ok(Comparison::Different(_))), "seed {seed}: {comparison:?}\n{text}");
        proved += u64::from(matches!(comparison, Ok(Comparison::Proved)));
    }
    assert!(proved > count / 2, "only {proved} of {count} were proved");
}

#[test]
fn what_differs_is_never_proved() {
    let mut different = 0;
    for seed in 0..1500 {
        let (mut generator, text, program) = sample(seed, Generator::block);
        let mut lines: Vec<&str> = text.lines().collect();
        let [a, b] = [(); 2].map(|()| generator.random.below(lines.len()));
        if generator.random.percent(50) {
            lines.swap(a, b)
        } else {
            lines[a] = lines[b]
        }
        let Ok(changed) = parse(lines.join("\n"), &ParseOptions::default().arith(program.arith)) else {
            continue;
        };
        if super::compare(&program, &changed).is_err() {
            different += 1;
            assert!(
                !dagopt_check::is_proved(&program, &changed),
                "seed {seed}:\n{text}\nagainst\n{}",
                lines.join("\n")
            );
        }
    }
    assert!(different > 300, "only {different} changes made a difference");
}
