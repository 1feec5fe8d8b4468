//! Whether an answer is as short as dagopt's, and minimal.

use dagopt::{Level, Report, Request};

fn parse(text: &str) -> dagopt::Program {
    dagopt::parse(text, &Default::default()).unwrap()
}

fn report(exercise: &str, level: Level) -> Report {
    Request::default().options(level.into()).prove(true).run(parse(exercise)).unwrap()
}

fn is_as_short(exercise: &str, answer: &str) -> bool {
    assert!(parse(exercise).check(&parse(answer)).unwrap().is_equivalent(), "{answer}");
    parse(answer).cost_as_written() <= report(exercise, Level::O2).cost_to_match()
}

#[test]
fn an_answer_is_judged_as_it_is_written() {
    for (exercise, answer) in [
        ("x = a[i]; y = a[i]", "t1 = a[i]; x = t1; y = t1"),
        ("y = 2*3.14*r", "y = 6.28*r"),
        ("y = x * (2/6) + z * (1/3)", "y = (1/3) * (x + z)"),
        ("x = f(-c); y = -d; z = -d", "x = f(-c); y = -d; z = y"),
        ("L: t1 = a*b; s = s + t1; if s < n goto L", "t1 = a*b; L: s = s + t1; if s < n goto L"),
    ] {
        assert!(!is_as_short(exercise, exercise) && is_as_short(exercise, answer), "{exercise}");
    }
}

#[test]
fn the_books_strength_reduction_is_short_enough() {
    let exercise = "p = 0; i = 1; L: t1 = 4*i; t2 = a[t1]; p = p + t2; i = i + 1; if i <= 20 goto L";
    let reduced = "p = 0; i = 1; t1 = 4*i; L: t2 = a[t1]; p = p + t2; i = i + 1; t1 = t1 + 4; if i <= 20 goto L";
    assert!(is_as_short(exercise, reduced));
    let eliminated = "p = 0; t1 = 4; L: t2 = a[t1]; p = p + t2; t1 = t1 + 4; if t1 <= 80 goto L";
    assert!(is_as_short(&format!("live: p; {exercise}"), eliminated));
    let unfolded = "i = 0; t1 = 4*i; t2 = 4*n; L: a[t1] = 0; t1 = t1 + 4; if t1 < t2 goto L";
    assert!(is_as_short("live: ; i = 0; L: t1 = 4*i; a[t1] = 0; i = i + 1; if i < n goto L", unfolded));
    // Figure 9.9 of the Dragon book.
    let quicksort = "i = m - 1; j = n; t1 = 4*n; v = a[t1]; t2 = 4*i; t4 = 4*j
        B2: t2 = t2 + 4; t3 = a[t2]; if t3 < v goto B2
        B3: t4 = t4 - 4; t5 = a[t4]; if t5 > v goto B3
        if t2 >= t4 goto B6; a[t2] = t5; a[t4] = t3; goto B2
        B6: t14 = a[t1]; a[t2] = t14; a[t1] = t3";
    assert!(is_as_short(include_str!("../../../../examples/quicksort.tac"), quicksort));
}

#[test]
fn a_second_way_into_a_loop_does_not_hide_it() {
    let exercise = "i = 0; L: t1 = a*b; s = s + t1; i = i + 1; if i < 9 goto L";
    assert!(!is_as_short(exercise, "i = 0; if 0 goto M; L: t1 = a*b; M: s = s + t1; i = i + 1; if i < 9 goto L"));
}

#[test]
fn minimal_means_the_same_at_every_level() {
    for level in [Level::O0, Level::O1, Level::O2] {
        for (exercise, answer, is_minimal) in [
            ("y = a + a + a", "t1 = a + a; y = t1 + a", false),
            ("y = a + a + a", "y = 3 * a", true),
            ("y = 2*3.14*r", "y = 2*3.14*r", false),
            ("y = a - b", "t1 = -b; y = a + t1", false),
        ] {
            let (report, answer) = (report(exercise, level), parse(answer));
            assert_eq!(
                report.is_minimal(&answer, &report.written.check(&answer).unwrap()),
                is_minimal,
                "{exercise} at {level}"
            );
        }
    }
}
