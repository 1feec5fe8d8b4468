use dagopt::limits::EXPLAINED_STATEMENTS;
use dagopt::{ExplainFormat, Language, Level, Program, ViewOptions};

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
fn algebra_names_its_rules_and_shows_both_dags() {
    let text = explain(&parse("x = a * 1 + b"), ViewOptions::default().optimize(Level::O2.into()));
    assert_has(&text, "- identity element");
    assert_has(&text, "n5 + n3, n4 x; The DAG after");
    assert_has(&text, "n1 a; n2 b; n3 + n1, n2 x;");
}

#[test]
fn the_rules_named_are_those_that_did_the_work() {
    for (text, expected) in [
        ("y = a*b + a*c", ["factoring"].as_slice()),
        ("y = a + b + c; z = a + c + d", &["reassociation", "shared pair"]),
        ("y = a + b + 2*a", &["reassociation", "like terms"]),
    ] {
        let text = explain(&parse(text), ViewOptions::default().optimize(Level::O2.into()));
        let rules = text.lines().filter_map(|line| Some(line.strip_prefix("- ")?.split_once(':')?.0));
        assert_eq!(rules.filter(|&rule| rule != "strength reduction").collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_long_program_is_refused() {
    let copies = |count: usize| parse(&"x = y\n".repeat(count)).explain(ExplainFormat::Html, &ViewOptions::default());
    assert!(copies(EXPLAINED_STATEMENTS).is_ok());
    assert!(copies(EXPLAINED_STATEMENTS + 1).unwrap_err().to_string().contains("at most 2000"));
}
