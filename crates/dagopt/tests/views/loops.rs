//! The steps of optimizing a loop.

use dagopt::{Analysis, Arith, Comparison, ParseOptions};
use dagopt_core::Random;

use super::{assert_has, example, parse, told};

#[test]
fn the_dot_product_ends_as_in_the_books() {
    let text = told(&example("loop.tac"), Analysis::Loops);
    for step in [
        "i is a basic induction variable",
        "t1 is set to 4 * i before the loop, and t1 := t1 + 4 keeps it so",
        "the test if i <= 20 goto L3 becomes if t1 <= 80 goto L3",
        "prod := t6; t1 := t1 + 4; if t1 <= 80 goto L3",
    ] {
        assert_has(&text, step);
    }
}

#[test]
fn each_condition_of_code_motion_has_its_reason() {
    for (body, reason) in [
        ("x = a*b; y = x + 1", "x = a * b; y = x + 1; L:"),
        ("if c goto M; x = 2; M:", "its block does not dominate every exit, and x is live after the loop"),
        ("x = 2; write x; x = i", "something else in the loop may assign x too"),
        ("write x; x = 2", "a use in the loop may see the value that x had before"),
        ("if c goto M; t1 = a / b; write t1; M:", "it can fail, and the loop does not always run it"),
        ("if c goto M; t1 = a + b; write t1; M:", "t1 is dead wherever the loop can be left without running it"),
        ("x = a + b; f()", "No statement is invariant"),
        ("t1 = addr(A); x = t1[k]", "t1 = addr(A); x = t1[k]; L:"),
        ("t1 = p + i; x = t2[k]; t1[0] = x", "No statement is invariant"),
    ] {
        assert_has(&told(&parse(&format!("L: {body}; i = i + 1; if i < n goto L")), Analysis::Loops), reason);
    }
}

#[test]
fn a_pure_function_that_reads_an_array_changes_no_variable() {
    let text = "L: x = f(a); t1 = k*n; a[i] = x + t1; i = i + 1; if i < n goto L";
    let text = told(&dagopt::parse(text, &ParseOptions::default().pure(["f"])).unwrap(), Analysis::Loops);
    assert_has(&text, "t1 = k * n; L:; x = f(a)");
    assert_has(&text, "i is a basic induction variable");
}

fn body(random: &mut Random, name: &str) -> String {
    let statement = |line: usize| {
        let (t, u) = (format!("t{name}{line}"), random.pick(&["x", "y"]));
        let (i, k) = (random.pick(&["i", "i", "j"]), random.pick(&["2", "4", "-3", "p", "q"]));
        match random.below(13) {
            0..=2 => format!("{t} = {k} * {i}; a[{t}] = {u}"),
            3 => format!("{t} = {i} - {k}; {u} = {t} * 8"),
            4 => format!("{u} = {i} * {k}"),
            5 => format!("{t} = p / q; write {t} + {k}"),
            6 => format!("{u} = p + {k}"),
            7 => format!("j = j + {k}"),
            8 => format!("write {u} + b[{k}]"),
            9 => format!("if {u} > {k} goto S{name}"),
            10 => format!("if {i} > 7 goto E"),
            11 => format!("{t} = {k} * j; j = j - 1; write {t}"),
            _ => random.pick(&["b[x] = 1", "y = q ? p / q : 0", "write j"]).to_owned(),
        }
    };
    (0..4).map(statement).collect::<Vec<_>>().join("; ") + &format!("; S{name}:")
}

#[test]
fn the_code_after_each_step_does_what_the_user_wrote() {
    let mut listings = 0;
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let (inner, other) = (body(random, "1"), body(random, "2"));
        let code = match seed % 5 {
            0 => format!("i = 0; L: {inner} t9 = i + 1; i = t9; if i < 4 goto L"),
            1 => format!("i = n % 3; L: if i >= 3 goto E; {inner} i = i + 2; goto L"),
            2 => format!("i = n % 3; goto T; L: {inner} i = i - 1; T: if -2 < i goto L"),
            3 => format!("i = 1; if p goto T; if q goto T; goto E; L: {inner} i = i + 1; T: if i < 3 goto L"),
            _ => format!("k = 0; K: i = 0; L: {inner} i = i + 1; if i < 3 goto L; {other} k = k + 1; if k < 2 goto K"),
        };
        let text = format!("{}; {code}; E:", random.pick(&["live: ", "live: i", "x = y"]));
        let reading = ParseOptions::default().arith(random.pick(&[Arith::Real, Arith::Real, Arith::I32]));
        let program = dagopt::parse(&text, &reading).unwrap();
        for listing in told(&program, Analysis::Loops).split("\n\n").filter(|paragraph| paragraph.starts_with("    ")) {
            let comparison = program.test(&dagopt::parse(listing, &reading).unwrap());
            assert!(matches!(comparison, Ok(Comparison::Tested { .. })), "{text}\n{listing}\n{comparison:?}");
            listings += 1;
        }
    }
    assert!(listings > 300, "{listings}");
}
