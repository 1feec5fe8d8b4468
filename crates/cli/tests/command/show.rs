//! `dag`, `explain` and `check`.

use super::{dagopt, finish, start};

#[test]
fn the_extension_picks_the_format() {
    let folder = tempfile::tempdir().unwrap();
    for (command, file, beginning) in [
        ("dag", "g.svg", "<svg"),
        ("dag", "g.dot", "digraph"),
        ("dag", "g.mmd", "flowchart"),
        ("dag", "g.json", "{"),
        ("dag", "g.txt", "node"),
        ("explain", "steps.html", "<!DOCTYPE html>"),
        ("explain", "steps.txt", "Building"),
    ] {
        let path = folder.path().join(file);
        assert_eq!(dagopt(&[command, "-e", "x = a + b", "-o", path.to_str().unwrap()]).status, 0);
        assert!(std::fs::read_to_string(path).unwrap().starts_with(beginning), "{file}");
    }
}

#[test]
fn flags_pick_the_graph() {
    let table = |flag| dagopt(&["dag", flag, "-e", "x = (a + b) * (b + a)"]).stdout;
    assert_eq!(["--ast", "-O1", "-O2"].map(|flag| table(flag).matches("\nn").count()), [7, 5, 4]);
    assert!(table("--flow").contains("EXIT"));
    assert!(table("--lang=zh").starts_with("结点"));
}

#[test]
fn check_exits_with_its_verdict() {
    let done = dagopt(&["check", "-e", "x = a*b + a*b", "-e", "x = b*a + b*a"]);
    assert_eq!(done.status, 0);
    let words: Vec<&str> = done.stdout.split_whitespace().collect();
    assert!(words.join(" ").contains("proved for every input first second dagopt operations 3 3 2"), "{}", done.stdout);
    let done = dagopt(&["check", "-e", "x=a+b+c+d+e+f; y=a+c+e", "-e", "x=a+b+c+d+e+f; y=(a+c)+(c+e)"]);
    assert_eq!((done.status, done.stdout.lines().next()), (1, Some("not equivalent: y differs")));
    assert_eq!(dagopt(&["check", "-e", "x = 1"]).status, 2);
    assert_eq!(dagopt(&["check", "-", "-"]).status, 2);
}

#[test]
fn the_live_names_are_those_of_the_program_that_stands_first() {
    let status = |arguments: &[&str]| finish(start(arguments, b"x = 1")).status;
    assert_eq!(status(&["check", "-", "-e", "x = 1; y = 2"]), 0);
    assert_eq!(status(&["check", "-e", "x = 1; y = 2", "-"]), 1);
    assert_eq!(status(&["check", "-e", "x = 1; y = 2", "-", "--dead", "y"]), 0);
}

#[test]
fn many_answers_are_marked_one_by_one() {
    let folder = tempfile::tempdir().unwrap();
    let answers = [
        ("=short.tac", "t1 = a + b; y = t1 * c"),
        ("long.tac", "y = c*a + c*b"),
        ("wrong.tac", "y = a*c"),
        ("torn.tac", "y = (a"),
    ];
    answers.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mark = |more: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_dagopt"));
        let done = command.current_dir(folder.path()).args(["check", "-e", "a*c + b*c"]).args(more).output().unwrap();
        (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap())
    };
    let (status, csv) = mark(&["--to", "csv", "=short.tac", "torn.tac", "long.tac", "wrong.tac", "absent.tac"]);
    let starts = [
        "answer,verdict,",
        "'=short.tac,proved,2,2,2,yes,yes,",
        "torn.tac,unreadable,",
        "long.tac,proved,3,3,2,no,yes,",
        "wrong.tac,different,",
        "absent.tac,unreadable,",
    ];
    assert!(
        status == 1 && csv.lines().count() == 6 && csv.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{csv}"
    );
    assert_eq!(mark(&["=short.tac", "long.tac"]).0, 0);
    assert_eq!(mark(&["--shortest", "=short.tac", "long.tac"]).0, 1);
    assert!(mark(&["--shortest", "long.tac"]).1.contains("too long"));
}

#[test]
fn a_verdict_says_what_was_asked_and_assumed() {
    let changed = dagopt(&["check", "-e", "y = a + b", "-e", "a = a + b; y = a"]);
    assert!(changed.stdout.contains("must leave it unchanged") && changed.stderr.contains("the second is the answer"));
    let called = dagopt(&["check", "--lang", "zh", "-e", "x = a; f(); y = a", "-e", "x = a; f(); y = x"]).stdout;
    assert!(called.contains("假定调用 `f`") && !called.contains("first"), "{called}");
    assert!(dagopt(&["check", "-e", "a[i] = x", "-e", "t4[i] = x; t4 = 1"]).stdout.contains(": a["));
}

#[test]
fn messages_follow_the_language() {
    let failed = dagopt(&["opt", "--lang", "zh", "-e", "x = (a + b"]).stderr;
    assert!(
        failed.starts_with("错误：这个括号没有闭合")
            && failed.contains("提示：请补上 `)`")
            && failed.contains("x = (a + b"),
        "{failed}"
    );
    assert!(
        dagopt(&["run", "--lang", "zh", "-e", "t1 = 1 / x; y = t1", "x=0"])
            .stderr
            .starts_with("说明：假定出口处不活跃：t1（")
    );
}

#[test]
fn a_store_can_name_its_array_first() {
    assert_eq!(dagopt(&["opt", "--array-first", "--to", "tac", "-e", "([]=, a, i, x)"]).stdout, "a[i] = x\n");
    assert_eq!(dagopt(&["opt", "--array-first", "-e", "([]=, a, i, x)"]).stdout, "([]=, a, i, x)\n");
}

#[test]
fn an_analysis_is_a_table_in_dag_and_has_its_passes_in_explain() {
    let shown = |command: &[&str]| {
        dagopt(&[command, &["--analysis", "live", "-e", "L: i = i + 1; if i < n goto L"]].concat()).stdout
    };
    let (table, told) = (shown(&["dag", "--flow"]), shown(&["explain"]));
    assert!(table.contains("B1     {i, n}  {i}  {i, n}  {i, n}") && !table.contains("Pass"), "{table}");
    assert!(told.contains("Pass 2 changes no in set") && table == shown(&["dag"]), "{told}");
}

#[test]
fn a_proof_does_not_vouch_for_arrays_that_may_overlap() {
    for (language, start, end, is_qualified) in [
        ("c", "void f(double *a, double *b) {\n", "}", true),
        ("c", "void f(double *restrict a, double *restrict b) {\n", "}", false),
        ("python", "", "", true),
        ("tac", "", "", false),
    ] {
        let [first, second] = ["a[0] = 1; b[0] = 2;", "b[0] = 2; a[0] = 1;"].map(|body| format!("{start}{body}{end}"));
        let verdict = dagopt(&["check", "--from", language, "-e", &first, "-e", &second]).stdout;
        assert!(verdict.starts_with("equivalent: proved"), "{first}: {verdict}");
        assert_eq!(verdict.contains("do not overlap"), is_qualified, "{first}");
    }
}

#[test]
fn two_functions_are_compared_as_their_caller_sees_them() {
    const QUALIFIED: &str = "proved for every input in which different names do not overlap";
    for (language, head, first, second, expected) in [
        ("c", "void f(double *a, double *b)", "*a = *b + 1;", "*a = *b + 1; *b = 3;", "b differs"),
        ("c", "void f(double *a, double *b)", "*a = 1;", "*a = 1; *b = 2;", "b differs"),
        ("c", "double g; void f(double *a)", "*a = 1;", "*a = 1; g = 2;", "g differs"),
        ("c", "double g; void f(double x)", "g = x;", "double g = x;", "g"),
        ("c", "void f(double *a, double *b)", "*a = 1; *b = 2;", "*b = 2; *a = 1;", QUALIFIED),
        ("c", "double g; double f(double *a)", "g = 1; return a[0];", "double t = a[0]; g = 1; return t;", QUALIFIED),
        (
            "c",
            "double f(double **a)",
            "a[0][0] = 1; return a[1][0];",
            "double t = a[1][0]; a[0][0] = 1; return t;",
            QUALIFIED,
        ),
        ("c++", "double f(double &a, double &b)", "a = 1; return b;", "double t = b; a = 1; return t;", QUALIFIED),
        ("c", "double f(double *a, double *b)", "return a[0] + b[0];", "return b[0] + a[0];", "every input\n"),
        ("c", "void f(double x, double *y)", "*y = 2*x;", "x += x; *y = x;", "every input\n"),
    ] {
        let [first, second] = [first, second].map(|body| format!("{head} {{ {body} }}"));
        let done = dagopt(&["check", "--from", language, "-e", &first, "-e", &second]);
        assert_eq!(done.status == 0, expected.contains("every input"), "{second}: {}{}", done.stdout, done.stderr);
        assert!((done.stdout + &done.stderr).contains(expected), "{second}");
    }
    let swapped =
        ["double a, double b", "double b, double a"].map(|list| format!("double f({list}) {{ return a - b; }}"));
    let done = dagopt(&["check", "--from", "c", "-e", &swapped[0], "-e", &swapped[1]]);
    assert!(done.status == 2 && done.stderr.contains("(a, b)"), "{}", done.stderr);
}
