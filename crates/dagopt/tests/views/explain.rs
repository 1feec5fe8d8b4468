use dagopt::limits::EXPLAINED_STATEMENTS;
use dagopt::{ExplainFormat, Language, Level, Options, Program, ViewOptions};

use super::blocks::{NAMES, random_block};
use super::{assert_has, example, parse};

fn explain(program: &Program, options: ViewOptions) -> String {
    program.explain(ExplainFormat::Text, &options).unwrap()
}

#[test]
fn each_statement_says_what_it_did() {
    let text = explain(&example("ring.tac"), ViewOptions::default());
    assert_has(
        &text,
        "(2) T1:=2*T0; Looked up T0: it is n1.; Folded 2 * 3.14 to the constant 6.28.; Created the leaf n2",
    );
    assert_has(&text, "Found n6 = n2 * n5: a common subexpression.; Attached T5 to n6.");
    assert_has(&text, "Created n8 = n6 * n7.; Relabelled: B moves from n6 to n8.; Remove the dead root n1 = 3.14");
    assert_has(&text, "T2:=R+r; A:=6.28*T2; T6:=R-r; B:=A*T6; Operations: 8 before, 4 after.");
    assert_has(&text, "The code reads R, r and defines T2, A, T6, B.");
    assert_has(&text, "(2) A:=6.28*T2 A (4, live) T2 (-, dead);");
    assert_has(&text, "(4) B:=A*T6 B (-, live) A (-, live) T6 (-, dead)");
}

#[test]
fn memory_and_calls_are_explained() {
    for (text, expected) in [
        ("x = a[i]; a[j] = y", "Created n6 = (n1[n4] = n5).; Killed n3 = n1[n2]"),
        ("a[1] = y; x = a[1]", "The store n4 put n3 into this element"),
        ("x = a; f(); y = a", "n2 may change any memory"),
        ("x = a; f(); y = a", "Created the leaf n3 for a₁, the value that a has by now."),
        // The call may read x.
        ("x = 1; f(); x = 2", "(1) x = 1 x (2, live)"),
    ] {
        assert_has(&explain(&parse(text), ViewOptions::default()), expected);
    }
}

#[test]
fn dead_roots_go_one_after_another() {
    let text = explain(&example("dead.tac"), ViewOptions::default());
    assert_has(
        &text,
        "root n7 = n5 + n6; No node uses it, and no name on it (e) is live.; Remove the dead root n6 = n2 + n4",
    );
}

#[test]
fn chinese_has_the_terms_of_the_textbooks() {
    let text = explain(&example("ring.tac"), ViewOptions::default().language(Language::Chinese));
    ["合并已知量", "公共子表达式", "无用代码", "附加标识符", "待用信息"]
        .iter()
        .for_each(|term| assert_has(&text, term));
}

#[test]
fn algebra_tells_its_steps_and_shows_both_dags() {
    let text = explain(&parse("x = a * 1 + b"), ViewOptions::default().optimize(Level::O2.into()));
    assert_has(&text, "- x = a * 1 + b = a + b");
    assert_has(&text, "n5 + n3, n4 x; The DAG after");
    assert_has(&text, "n1 a; n2 b; n3 + n1, n2 x;");
}

#[test]
fn a_derivation_is_in_the_names_of_the_input() {
    for (text, expected) in [
        ("a = b + c; c = a + d; d = b + c; e = d - b; a = e + b", "- e = d - b = (b + c) - b = c"),
        ("y = p + q - q", "- y = p + q - q = p"),
        ("y = a*b + a*c; z = (b + c)*d", "= b + c is computed once, and 2 statements use it."),
        ("s = x; x = x + 1; s = 0; y = x - 1", "- y = x - 1 = (x₀ + 1) - 1 = x₀"),
    ] {
        assert_has(&explain(&parse(text), ViewOptions::default().optimize(Level::O2.into())), expected);
    }
}

#[test]
fn every_printed_step_is_an_equality() {
    let (entry, mut checked) = (NAMES.map(|name| format!("{name}0 = {name}\n")).concat(), 0);
    for block in (0..300).map(|seed| random_block(seed, false)) {
        let text = explain(&parse(&block.join("\n")), ViewOptions::default().optimize(Level::O2.into()));
        for line in
            text.lines().filter_map(|line| line.strip_prefix("- ")).filter(|line| !line.contains("computed once"))
        {
            let (name, steps) = line.split_once(" = ").unwrap();
            let last = block.iter().rposition(|statement| statement.starts_with(name)).unwrap();
            let ending_with = |value: &str| parse(&format!("{entry}{}\ny = {value}", block[..last].join("\n")));
            for step in steps.split(" = ") {
                let comparison = ending_with(&block[last][4..]).check(&ending_with(step)).unwrap();
                assert!(comparison.is_equivalent(), "{line} in {block:?}");
                checked += 1;
            }
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn each_pass_across_blocks_shows_what_it_changed() {
    let program = parse("k = 2; L: s = s + k * n; i = i + 1; if i < n goto L");
    let text = explain(&program, ViewOptions::default().optimize(Level::O2.into()));
    assert_has(&text, "back edge natural loop; B2 -> B2 B2");
    assert_has(&text, "What a loop does not change is moved out of it:");
    assert_has(&text, "carried from block to block:");
}

#[test]
fn a_long_expression_is_told_in_the_order_of_its_nodes() {
    let text = explain(&parse("y = 2 + a * (3 - b)"), ViewOptions::default());
    let created = text
        .lines()
        .filter(|line| line.contains("Created"))
        .map(|line| line.split(' ').find(|word| word.starts_with('n')).unwrap());
    assert_eq!(created.collect::<Vec<_>>(), ["n1", "n2", "n3", "n4", "n5", "n6", "n7"]);
    assert_has(&text, "(1) ... its operator 3; Created n7 = n1 + n6.; Attached y to n7.");
}

#[test]
fn the_identities_can_be_switched_on() {
    let (program, options) =
        (parse("x = a * 1; y = x + b; z = b + a; w = y * c + z * d"), Options::from(Level::O1).identities(true));
    assert_eq!(program.optimize(&options).unwrap().counts().operations(), 4);
    let text = explain(&program, ViewOptions::default().optimize(options));
    assert_has(&text, "By an identity, the value is that of n1 = a.");
    assert_has(&text, "Found n3 = n1 + n2: a common subexpression.; Attached z to n3.");
}

#[test]
fn a_name_leaves_its_node_after_a_call_too() {
    assert_has(
        &explain(&parse("x = a+b; y = f(x); x = c*d"), ViewOptions::default()),
        "Relabelled: x moves from n3 to n7.",
    );
}

#[test]
fn a_long_program_is_refused() {
    let copies = |count: usize| parse(&"x = y\n".repeat(count)).explain(ExplainFormat::Html, &ViewOptions::default());
    assert!(copies(EXPLAINED_STATEMENTS).is_ok());
    assert!(copies(EXPLAINED_STATEMENTS + 1).unwrap_err().to_string().contains("at most 2000"));
}

#[test]
fn a_name_that_is_only_read_is_live_on_exit() {
    let text = |source| super::parse(source).explain(dagopt::ExplainFormat::Text, &Default::default()).unwrap();
    super::assert_has(&text("x = a + b"), "x = a + b x (-, live) a (-, live) b (-, live)");
    super::assert_has(&text("live: x; x = a + b"), "x = a + b x (-, live) a (-, dead) b (-, dead)");
}
