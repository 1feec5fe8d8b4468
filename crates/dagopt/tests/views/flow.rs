use dagopt::{ExplainFormat, GraphFormat, Level, Program, ViewOptions};

use super::{assert_has, example, parse};

fn table(program: &Program) -> String {
    program.flow_graph(GraphFormat::Table, &ViewOptions::default()).unwrap()
}

#[test]
fn blocks_have_successors_and_live_sets() {
    assert_has(
        &table(&example("loop.tac")),
        "B1 1-2 B2 a, b prod, i, a, b; B2 3-12 B2, B3 prod, i, a, b prod, i, a, b; B3 13 EXIT prod prod",
    );
}

#[test]
fn a_label_alone_is_no_block() {
    assert_has(&table(&parse("if a goto E; A: B: x = 1; goto A; E:")), "B1 1 EXIT, B2 a, x x; B2 2-3 B2 (none) (none)");
}

#[test]
fn a_bril_branch_is_one_statement() {
    assert_has(&table(&example("squares.bril")), "B2 4-7 B3, B4 n, total, i n, total, i; B3 8-16 B2");
}

#[test]
fn a_phi_reads_along_its_edges_only() {
    assert_has(
        &table(&example("polynomial.ll")),
        "B1 1-11 B2, B3 %a, %b, %c %a, %b, %sum; B2 12-14 B3 %a, %b, %sum %less; B3 15-16 EXIT (none) (none)",
    );
}

#[test]
fn above_the_first_level_the_graph_is_that_of_the_optimized_code() {
    let (program, options) = (parse("x = 1; if x > 2 goto L; y = 3; L: write y"), ViewOptions::default());
    let json = |options| program.flow_graph(GraphFormat::Json, &options).unwrap();
    assert_has(&json(options.clone()), r#""successors":[{"name":"B3","when":true},{"name":"B2","when":false}]"#);
    assert!(!json(options.optimize(Level::O2.into())).contains("B2"));
}

#[test]
fn explain_says_why_each_leader_is_one() {
    assert_has(
        &example("loop.tac").explain(ExplainFormat::Text, &ViewOptions::default()).unwrap(),
        "B1 (1) prod := 0 the first statement; B2 (3) t1 := 4 * i the target of a jump; B3 (13) write prod follows a jump",
    );
}

#[test]
fn a_label_that_nothing_jumps_to_is_no_leader() {
    let program = parse("L1: i = 0\nL2: s = s + i\nL3: i = i + 1\nL4: if i < n goto L2\nL5: r = s");
    let table = program.flow_graph(GraphFormat::Table, &Default::default()).unwrap();
    assert!(table.contains("B3") && !table.contains("B4"), "{table}");
}

#[test]
fn loops_are_those_of_the_back_edges() {
    let table = |text| parse(text).flow_graph(GraphFormat::Table, &Default::default()).unwrap();
    let nested = table("i = 0; A: j = 0; B: j = j + 1; if j < n goto B; i = i + 1; if i < n goto A; r = i");
    super::assert_has(&nested, "B4 B1, B2, B3, B4; B5 B1, B2, B3, B4, B5");
    super::assert_has(&nested, "B3 -> B3 B3; B4 -> B2 B2, B3, B4");
    // This cycle has two ways in, so neither of its blocks dominates the other.
    assert!(!table("if c goto B; A: x = x + 1; B: if x < n goto A").contains("back edge"));
}
