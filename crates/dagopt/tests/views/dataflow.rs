//! The tables of data flow, against the Dragon book's section 9.2 and against a search of paths.

use std::collections::BTreeSet;

use dagopt::{Analysis, ExplainFormat, GraphFormat, Language, ViewOptions};
use dagopt_core::Random;

use super::{analysed, assert_has, example, parse, told};

/// Figure 9.13.
const LOOP: &str =
    "live: ; i = m - 1; j = n; a = u1; B2: i = i + 1; j = j - 1; if 1 goto B4; a = u2; B4: i = u3; if 1 goto B2";

#[test]
fn reaching_definitions_are_those_of_figures_9_13_and_9_15() {
    let text = told(&parse(LOOP), Analysis::Reaching);
    for table in [
        "B1 {d1, d2, d3} {d4, d5, d6, d7} ∅ {d1, d2, d3}; B2 {d4, d5} {d1, d2, d7} {d1, d2, d3, d5, d6, d7} {d3, d4, d5, d6}; \
         B3 {d6} {d3} {d3, d4, d5, d6} {d4, d5, d6}; B4 {d7} {d1, d4} {d3, d4, d5, d6} {d3, d5, d6, d7}",
        "Pass 1:; block in out; B1 ∅ {d1, d2, d3}; B2 {d1, d2, d3} {d3, d4, d5}; B3 {d3, d4, d5} {d4, d5, d6}; \
         B4 {d3, d4, d5, d6} {d3, d5, d6, d7}; Pass 2:",
        "Pass 3 changes no out set",
        "(4) i {d1, d7}; (5) j {d2, d5}; (7) u2 {ENTRY}",
        "d1 i {(4)}; d2 j {(5)}; d3 a ∅; d4 i ∅; d5 j {(5)}",
    ] {
        assert_has(&text, table);
    }
}

#[test]
fn a_block_kills_both_its_definitions_as_in_example_9_10() {
    assert_has(&told(&parse("a = 3; a = 4"), Analysis::Reaching), "B1 {d2} {d1, d2} ∅ {d2}");
}

#[test]
fn use_and_def_are_those_of_the_example_of_live_variables() {
    assert_has(&told(&parse(LOOP), Analysis::Live), "B2 {i, j} {i, j} {i, j, u2, u3} {j, u2, u3}");
}

#[test]
fn available_expressions_are_those_of_figure_9_18() {
    let statements = ["a = b + c", "b = a - d", "c = b + c", "d = a - d"];
    for (count, available) in [(1, vec!["b + c"]), (2, vec!["a - d"]), (3, vec!["a - d"]), (4, vec![])] {
        let tables = analysed(&parse(&statements[..count].join("; ")), Analysis::Available);
        assert_eq!(tables["blocks"][0]["out"], serde_json::json!(available));
    }
}

#[test]
fn an_expression_stays_available_around_a_loop_that_does_not_kill_it() {
    assert_has(&told(&parse("x = a + b; L: write x; if c goto L"), Analysis::Available), "B2 ∅ ∅ {a + b} {a + b}");
}

#[test]
fn calls_and_stores_count() {
    let program = parse("x = a[i]; y = p + q; t1 = b[1]; a[j] = 0; if c goto L; f(); L: write y");
    assert_has(
        &told(&program, Analysis::Available),
        "B1 {p + q, b[1]} {a[i]} ∅ {p + q, b[1]}; B2 ∅ {a[i], p + q, b[1]}",
    );
    assert_has(&told(&program, Analysis::Reaching), "(7) y {d2, c1}");
}

#[test]
fn live_variables_are_those_of_the_flow_graph_in_every_notation() {
    for name in ["quicksort.tac", "squares.bril", "polynomial.ll"] {
        let flow = example(name).flow_graph(GraphFormat::Json, &Default::default()).unwrap();
        let (flow, tables): (serde_json::Value, _) =
            (serde_json::from_str(&flow).unwrap(), analysed(&example(name), Analysis::Live));
        for (block, sets) in flow["blocks"].as_array().unwrap().iter().zip(tables["blocks"].as_array().unwrap()) {
            assert_eq!([&block["live_in"], &block["live_out"]], [&sets["in"], &sets["out"]], "{name}");
        }
    }
}

#[test]
fn explain_tells_every_analysis_of_a_program_with_jumps() {
    let text = |language| {
        example("loop.tac").explain(ExplainFormat::Text, &ViewOptions::default().language(language)).unwrap()
    };
    for heading in [
        "Reaching definitions",
        "Available expressions",
        "Live variables",
        "Optimizing the loops",
        "The interference graph",
    ] {
        assert_has(&text(Language::English), heading);
    }
    assert!(text(Language::Chinese).contains("不动点") && !text(Language::Chinese).contains("the "));
}

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// `dest = left + right`, and then a branch to `target`.
struct Block {
    assignments: Vec<[&'static str; 3]>,
    target: usize,
    falls_through: bool,
}

/// A place between statements: a block, and how many of its assignments have run.
type Place = (usize, usize);

type Names = BTreeSet<String>;

fn next(blocks: &[Block], (block, done): Place) -> Vec<Place> {
    match blocks.get(block) {
        None => Vec::new(),
        Some(own) if done < own.assignments.len() => vec![(block, done + 1)],
        Some(own) => [(own.target, 0)].into_iter().chain(own.falls_through.then_some((block + 1, 0))).collect(),
    }
}

fn assignment(blocks: &[Block], place: Place) -> Option<[&'static str; 3]> {
    blocks.get(place.0)?.assignments.get(place.1).copied()
}

/// All places that some path from `pending` gets to without running an assignment that `stops` it.
fn reached(blocks: &[Block], mut pending: Vec<Place>, stops: impl Fn([&str; 3]) -> bool) -> BTreeSet<Place> {
    let mut met = BTreeSet::new();
    while let Some(place) = pending.pop() {
        if met.insert(place) && !assignment(blocks, place).is_some_and(&stops) {
            pending.extend(next(blocks, place));
        }
    }
    met
}

/// Hecht and Ullman's test: drop self-loops, and merge each block that has one predecessor into that.
fn is_reducible(blocks: &[Block]) -> bool {
    let live = reached(blocks, vec![(0, 0)], |_| false);
    let ends = live.iter().filter(|place| place.0 < blocks.len() && place.1 == blocks[place.0].assignments.len());
    let mut edges: BTreeSet<(usize, usize)> =
        ends.flat_map(|&end| next(blocks, end).into_iter().map(move |to| (end.0, to.0))).collect();
    loop {
        edges.retain(|&(from, to)| from != to && to != 0 && to != blocks.len());
        let Some(&(into, merged)) =
            edges.iter().find(|edge| edges.iter().filter(|other| other.1 == edge.1).count() == 1)
        else {
            return edges.is_empty();
        };
        edges = edges
            .iter()
            .map(|&(from, to)| (if from == merged { into } else { from }, if to == merged { into } else { to }))
            .collect();
    }
}

#[test]
fn the_tables_agree_with_a_search_of_paths() {
    let mut irreducible = 0;
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let count = 1 + random.below(7);
        let block = |_| Block {
            assignments: (0..1 + random.below(3)).map(|_| [(); 3].map(|()| random.pick(&NAMES))).collect(),
            target: random.below(count + 1),
            falls_through: random.percent(80),
        };
        let blocks: Vec<Block> = (0..count).map(block).collect();
        let mut text = "live: ".to_owned() + blocks[0].assignments[0][0];
        for (index, block) in blocks.iter().enumerate() {
            text += &format!("\nL{index}: ");
            text.extend(block.assignments.iter().map(|[dest, left, right]| format!("{dest} = {left} + {right}; ")));
            text += &format!("{}goto L{}", if block.falls_through { "if 1 " } else { "" }, block.target);
        }
        let program = parse(&format!("{text}\nL{count}:"));
        let places = (0..count).flat_map(|block| (0..blocks[block].assignments.len()).map(move |done| (block, done)));
        let code: Vec<(Place, [&str; 3])> = places.map(|place| (place, assignment(&blocks, place).unwrap())).collect();
        let after = |place: Place| (place.0, place.1 + 1);
        let reaching = |place: Place| -> Names {
            let reaches = |(_, (from, own)): &(usize, &(Place, [&str; 3]))| {
                reached(&blocks, vec![after(*from)], |other| other[0] == own[0]).contains(&place)
            };
            code.iter().enumerate().filter(reaches).map(|(number, _)| format!("d{}", number + 1)).collect()
        };
        let live = |place: Place| -> Names {
            let is_used = |name: &&str| {
                let uses = |&at: &Place| {
                    assignment(&blocks, at)
                        .map_or(at.0 == count && *name == code[0].1[0], |own| own[1..].contains(name))
                };
                reached(&blocks, vec![place], |own| own[0] == *name).iter().any(uses)
            };
            NAMES.into_iter().filter(is_used).map(String::from).collect()
        };
        let available = |place: Place| -> Names {
            let is_available = |operands: &&[&str]| {
                let killers = code.iter().filter(|(_, own)| operands.contains(&own[0])).map(|(at, _)| after(*at));
                !reached(&blocks, killers.chain([(0, 0)]).collect(), |own| own[1..] == **operands).contains(&place)
            };
            code.iter().map(|(_, own)| &own[1..]).filter(is_available).map(|operands| operands.join(" + ")).collect()
        };
        let oracles: [(Analysis, &dyn Fn(Place) -> Names); 3] =
            [(Analysis::Reaching, &reaching), (Analysis::Live, &live), (Analysis::Available, &available)];
        for (analysis, oracle) in oracles {
            let tables = analysed(&program, analysis);
            for (block, (side, done)) in (0..count)
                .flat_map(|block| [("in", 0), ("out", blocks[block].assignments.len())].map(|side| (block, side)))
            {
                let found: Names = serde_json::from_value(tables["blocks"][block][side].clone()).unwrap();
                assert_eq!(found, oracle((block, done)), "{analysis}, {side} of B{} in\n{text}", block + 1);
            }
        }
        let says_irreducible =
            program.flow_graph(GraphFormat::Table, &Default::default()).unwrap().contains("is irreducible");
        assert_eq!(says_irreducible, !is_reducible(&blocks), "{text}");
        irreducible += usize::from(says_irreducible);
    }
    assert!(irreducible > 10, "{irreducible}");
}
