//! The interference graph, and its colouring.

use dagopt::{Analysis, ExplainFormat, RegisterMachine, ViewOptions};
use dagopt_core::Random;

use super::{analysed, assert_has, example, parse, told};

/// A program in which exactly these pairs interfere: each is read together, on a path of its own.
fn with_edges(edges: &[[usize; 2]]) -> dagopt::Program {
    let paths = edges
        .iter()
        .zip(0..)
        .map(|([a, b], n)| format!("if 1 goto L{n}; read v{a}; read v{b}; write v{a}; write v{b}; L{n}:"));
    parse(&format!("live: \n{}", paths.collect::<Vec<_>>().join("\n")))
}

#[test]
fn a_copy_shares_the_register_of_its_source() {
    let text = told(&parse("live: y; read a; b = a; c = b + 1; y = a + c"), Analysis::Interference);
    assert_has(&text, "; b R0 (none);");
    assert_has(&text, "The least number of registers is 2. No fewer will do, since a, c all interfere");
}

#[test]
fn too_few_registers_spill() {
    let view = ViewOptions::default().analysis(Analysis::Interference).machine(RegisterMachine::default().registers(3));
    let text = example("loop.tac").explain(ExplainFormat::Text, &view).unwrap();
    for part in ["prod i, t2, t3, t4 may be spilled", "spilled; t5 i R2 R0", "least number of registers is 4"] {
        assert_has(&text, part);
    }
}

#[test]
fn a_ring_of_five_needs_three() {
    let text = told(&with_edges(&[[0, 1], [1, 2], [2, 3], [3, 4], [4, 0]]), Analysis::Interference);
    assert_has(&text, "The least number of registers is 3. Every colouring with fewer was tried");
}

#[test]
fn the_least_number_is_that_of_a_full_search() {
    const NODES: usize = 7;
    for seed in 0..60 {
        let random = &mut Random::new(seed);
        let pairs = (0..NODES).flat_map(|a| (0..a).map(move |b| [a, b]));
        let edges: Vec<[usize; 2]> = pairs.filter(|&pair| pair == [1, 0] || random.percent(50)).collect();
        let is_enough = |count: usize| {
            let colour = |digits: usize, node: usize| digits / count.pow(node as u32) % count;
            (0..count.pow(NODES as u32))
                .any(|digits| edges.iter().all(|&[a, b]| colour(digits, a) != colour(digits, b)))
        };
        let (least, graph) =
            ((1..).find(|&count| is_enough(count)).unwrap(), analysed(&with_edges(&edges), Analysis::Interference));
        assert!(graph["functions"][0]["needed"] == least && graph["functions"][0]["enough"] == least, "{edges:?}");
        let register = |node: usize| {
            let variable =
                graph["variables"].as_array().unwrap().iter().find(|variable| variable["name"] == format!("v{node}"));
            variable.unwrap()["register"].as_u64().filter(|&register| register < least as u64).unwrap()
        };
        assert!(edges.iter().all(|&[a, b]| register(a) != register(b)), "{edges:?}");
    }
}

#[test]
fn a_call_parts_a_copy_from_its_source_and_arrays_need_no_register() {
    assert_has(&told(&parse("x = y; f(); write x; write y"), Analysis::Interference), "registers is 2");
    assert_has(
        &told(&parse("live: y; t1 = addr(A); t2 = addr(B); y = t1[t2]"), Analysis::Interference),
        "with; t1 R1 t2; t2 R0 t1; y",
    );
}
