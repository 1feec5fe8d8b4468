//! `Program::check`.

mod llvm;
mod marks;
mod mutants;

use dagopt::{Arith, Comparison, Difference, Level, ParseOptions, Program};

fn parse(text: &str, arith: Arith) -> Program {
    dagopt::parse(text, &ParseOptions::default().arith(arith)).unwrap()
}

fn check(arith: Arith, first: &str, second: &str) -> Comparison {
    parse(first, arith).check(&parse(second, arith)).unwrap()
}

fn difference(arith: Arith, first: &str, second: &str) -> Difference {
    match check(arith, first, second) {
        Comparison::Different(difference) => difference,
        other => panic!("{first}  against  {second}: {other:?}"),
    }
}

#[test]
fn straight_line_code_is_proved() {
    for (arith, first, second) in [
        (Arith::Real, "x = a+b+c+d+e+f; y = a+c+e", "u = a+c; y = u+e; t1 = b+d; t1 = t1+f; x = y+t1"),
        (Arith::Real, "x = (a+b)**3", "x = a**3 + 3*a*b*(a+b) + b**3"),
        (Arith::Real, "x = 1/a + 1/b", "x = (a+b) / (a*b)"),
        (Arith::Real, "x = (a*a - b*b) / (a-b)", "x = a + b"),
        (Arith::Real, "x = c / (a*a - b*b)", "x = c / (b+a) / (a-b)"),
        (Arith::Real, "x = c / (a-b) / (a+b)", "x = -c / (b*b - a*a)"),
        (Arith::Real, "x = sin(a*(b+c)) + sin(a*b + c*a)", "x = 2 * sin((c+b)*a)"),
        (Arith::Real, "x = a[i+1]; a[j] = y; z = a[j]", "x = a[1+i]; z = y; a[j] = y"),
        (Arith::Real, "a[0] = x; a[1] = y; b[i] = a[0]", "b[i] = x; a[1] = y; a[0] = x"),
        (Arith::Real, "x = a+b; y = f(x); z = a+b; write z", "x = b+a; y = f(x); z = b+a; write z"),
        (Arith::Real, "read a; x = *p + *p; if x > a goto L", "read a; t1 = *p; x = 2*t1; if x > a goto L"),
        (Arith::Real, "live: x; x = (a+b) * (a+b)", "a = a + b; x = a * a"),
        (Arith::I32, "x = a * 8 + a", "x = (a << 3) + a"),
        (Arith::I32, "x = a * 65536 * 65536 + b / c", "x = b / c"),
        (Arith::F64, "x = a*b + c; y = 2*x", "x = c + b*a; y = x + x"),
    ] {
        assert_eq!(check(arith, first, second), Comparison::Proved, "{first}  against  {second}");
    }
}

#[test]
fn the_rest_is_only_tested() {
    for (arith, first, second) in [
        (Arith::Real, "x = sin(a)**2 + cos(a)**2", "x = 1"),
        (Arith::Real, "x = a; if a > b goto L; x = b; L: write x", "x = max(a, b); write x"),
        (Arith::Real, "x = a", "x = a * (b*b + 1) / (b*b + 1)"),
        (Arith::I64, "x = (a & b)*(a | b) + (a & ~b)*(~a & b)", "x = a * b"),
        (Arith::I32, "x = 0; t1 = 0; L: x = x + a; t1 = t1 + 1; if t1 < n goto L", "x = a * max(n, 1)"),
    ] {
        let comparison = check(arith, first, second);
        assert!(matches!(comparison, Comparison::Tested { .. }), "{first}  against  {second}");
        let finding = comparison.finding().to_string();
        assert!(finding.starts_with("no difference found on ") && !finding.contains("equivalent"), "{finding}");
        assert_eq!(finding.contains("ran too long"), first.contains("t1 < n"), "{finding}");
    }
}

#[test]
fn a_difference_is_shown_on_small_numbers_where_some_serve() {
    for (arith, first, second, largest) in [
        (Arith::Real, "y = abs(a + 1)*b + c", "y = (a + 1)*b + c", 9.0),
        (Arith::Real, "y = floor(a) + b", "y = a + b", 9.0),
        (Arith::Real, "y = a + b", "y = a + b + (a > 1000)", 1001.0),
        (Arith::Real, "y = v[i] < -1 ? w[i] : 0", "y = 0", 9.0),
        (Arith::I32, "x = m[i]/1000", "x = 0", 1000.0),
        (Arith::I64, "y = (a + b) >> 2", "y = (a + b)/4", 9.0),
        (Arith::F64, "y = a + b + c", "y = a + (b + c)", 9.0),
    ] {
        let input = difference(arith, first, second).input;
        for argument in &input {
            let number = argument.split_once('=').unwrap().1;
            assert!(number.len() < 11 && number.parse::<f64>().unwrap().abs() <= largest, "{first}: {input:?}");
        }
        let arguments: Vec<&str> = input.iter().map(String::as_str).collect();
        let run = |text| parse(text, arith).run(&arguments, &mut String::new()).map(|run| run.results).ok();
        assert_ne!(run(first), run(second), "{first}: {input:?}");
    }
}

#[test]
fn an_empty_exercise_gets_no_verdict() {
    for answer in ["", "x = 1"] {
        let error = parse("# a remark", Arith::Real).check(&parse(answer, Arith::Real)).unwrap_err();
        assert_eq!(error.diagnostics()[0].message().id(), "empty_exercise");
    }
}

#[test]
fn a_difference_comes_with_an_input_that_shows_it() {
    for (arith, first, second, subject) in [
        (Arith::Real, "x = a+b+c+d+e+f; y = a+c+e", "x = a+b+c+d+e+f; y = (a+c) + (c+e)", "y"),
        (Arith::Real, "x = (a+b) * (a+b)", "a = a + b; x = a * a", "a"),
        (Arith::Real, "x = a[i]; a[j] = y; z = a[i]", "x = a[i]; a[j] = y; z = x", "z"),
        (Arith::Real, "x = a; *p = 1; y = a", "x = a; *p = 1; y = x", "y"),
        (Arith::Real, "a[0] = x", "a[0] = x + 1", "a[0]"),
        (Arith::Real, "read a; read b; write a - b", "read a; read b; write b - a", "effect 3"),
        (Arith::Real, "return a", "return -a", "return"),
        (Arith::Real, "x = sin(a)", "x = sin(a) * 1.000001", "x"),
        (Arith::I32, "x = a * 2 / 2", "x = a", "x"),
        (Arith::F64, "x = a + b + c", "x = a + (b + c)", "x"),
        (Arith::F64, "x = a + 0", "x = a", "x"),
        // Chance would never find these.
        (Arith::I32, "x = (a & 65535) == 4660", "x = a == 4660", "x"),
        (Arith::I32, "x = a*b == 1234567 && a > 1 && b > 1 && a < 5000 && b < 20000", "x = 0", "x"),
        (Arith::I64, "read p; read q; a[p & 255] = q; x = a[77]", "read p; read q; x = a[77]; a[p & 255] = q", "x"),
        (Arith::I32, "x = a", "x = a + 0 / ((a & 4095) xor (b >> 20) xor 1234)", "the run"),
        (Arith::Real, "x = a", "x = min(a, 1e30)", "x"),
        (Arith::Real, "x = a > 0", "x = a >= 1", "x"),
        (Arith::Real, "x = a > 0.3", "x = a >= 0.3000001", "x"),
        (Arith::Real, "x = a*a > 2", "x = a*a > 2.0000001", "x"),
        (Arith::F64, "x = a/2*2", "x = a", "x"),
        (Arith::F32, "x = a*2/2", "x = a", "x"),
        (Arith::F64, "x = 2*a*b", "x = 2*(a*b)", "x"),
        (Arith::F64, "x = a*a/4", "x = (a/2)*(a/2)", "x"),
        (Arith::F64, "x = a/2/4", "x = a/8", "x"),
        (Arith::Real, "t1 = a[8]; *p = 0; x = a[8]", "t1 = a[8]; *p = 0; x = t1", "x"),
        (Arith::Real, "x = a", "x = a * (3*b - 1000003) / (3*b - 1000003)", "the run"),
        (Arith::Real, "x = 0 * a", "x = a*a == 1522756", "x"),
        (Arith::I64, "x = a + 7 < 123456789", "x = a + 7 <= 123456789", "x"),
        (Arith::Real, "x = a[i]; a[j+90001] = y; z = a[i]", "x = a[i]; a[j+90001] = y; z = x", "z"),
        (
            Arith::I32,
            "read a; read b; x = 0",
            "read a; read b; x = 0; if a != 4711 goto E; if b != a + 999 goto E; x = 1; E:",
            "x",
        ),
    ] {
        let found = difference(arith, first, second);
        assert_eq!(found.subject.to_string(), subject, "{first}  against  {second}");
        let input: Vec<&str> = found.input.iter().map(String::as_str).collect();
        let run = |text: &str| {
            let mut printed = String::new();
            let program = parse(&format!("{text}\nwrite 0*({})", mentions(&input)), arith);
            program.run(&input, &mut printed).map(|run| (run.results, printed)).map_err(|error| error.to_string())
        };
        assert!(run(first).is_ok() && run(first) != run(second), "{first}: {found:?} {:?}", run(first));
    }
}

/// `run` refuses an input that its program does not mention.
fn mentions(input: &[&str]) -> String {
    let names =
        input.iter().filter_map(|argument| Some(argument.split_once('=')?.0)).filter(|name| !name.contains('['));
    names.chain(["0"]).collect::<Vec<_>>().join(" + ")
}

#[test]
fn side_effects_and_endings_count() {
    assert_eq!(difference(Arith::Real, "f(); g()", "g(); f()").subject.to_string(), "effect 1");
    assert!(!check(Arith::Real, "x = a + b; f(); y = a + b", "x = a + b; f(); y = x").is_equivalent());
    assert!(!check(Arith::Real, "x = 1; f(); x = 2", "f(); x = 2").is_equivalent());
    assert!(difference(Arith::Real, "x = a", "y = a").second.to_string().ends_with("(it is never assigned)"));
    assert!(difference(Arith::Real, "x = a", "x = a; L: goto L").second.to_string().starts_with("is still running"));
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let error = |first: Program, second| first.check(&second).unwrap_err().to_string();
    assert!(error(parse("x = a/0", Arith::Real), parse("x = 1", Arith::Real)).contains("division by zero"));
    assert!(error(parse("x = a", Arith::Real), parse("x = a", Arith::I32)).contains("real and the other in i32"));
}

#[test]
fn long_code_is_proved_against_its_optimized_form() {
    let terms: Vec<String> = (0..3000).map(|n| format!("{} * a{} * b{}", n % 7 + 1, n % 50, n % 61)).collect();
    let program = parse(&format!("x = {}", terms.join(" + ")), Arith::Real);
    assert_eq!(program.check(&program.optimize(&Level::O2.into()).unwrap()).unwrap(), Comparison::Proved);
}

#[test]
fn choices_are_proved_case_by_case() {
    for (arith, first, second) in [
        (Arith::Real, "y = x != 0 ? a/x + b/x : 0", "t1 = a + b; t2 = t1 / x; y = x ? t2 : 0"),
        (Arith::Real, "y = a < b ? p*q : p*r", "y = p * (b <= a ? r : q)"),
        (Arith::Real, "y = a > 0 && b > 0 ? 1 : 2", "y = not a > 0 ? 2 : b > 0 ? 1 : 2"),
        (Arith::Real, "live: y; y = x ? 1/x : 0", "u = 1 / x; y = x ? u : 0"),
        (Arith::I32, "y = x ? a / x : 0", "y = x == 0 ? 0 : a / x"),
    ] {
        assert_eq!(check(arith, first, second), Comparison::Proved, "{first}  against  {second}");
    }
}

#[test]
fn a_guard_that_is_lost_or_moved_is_a_difference() {
    for (arith, first, second, subject) in [
        (Arith::Real, "y = x != 0 ? x/x : 1", "y = x/x", "the run"),
        (Arith::Real, "y = x != 1000 ? 1/(x - 1000) : 0", "y = x != 999 ? 1/(x - 1000) : 0", "the run"),
        (Arith::Real, "y = x > 5000 ? 1 : 0", "y = x >= 5000 ? 1 : 0", "y"),
        (Arith::Real, "y = c ? f(1) : 0", "t1 = c; t2 = f(1); y = t1 ? t2 : 0", "effect 1"),
        (Arith::F64, "y = a < b ? 1 : 2", "y = a >= b ? 2 : 1", "y"),
    ] {
        assert_eq!(difference(arith, first, second).subject.to_string(), subject, "{first}  against  {second}");
    }
}

#[test]
fn an_answer_that_never_ends_on_some_inputs_differs() {
    for (first, second) in [
        ("y = abs(x)", "y = x; L: if y >= 0 goto E; goto L; E:"),
        ("y = 0", "y = x; L: if y == 0 goto E; y = y - 1; goto L; E:"),
        ("y = x", "y = x; t1 = x; L: t1 = t1 + 1; if t1 > 100000 goto L"),
        ("y = 0", "y = x; L: y = y / 2; if y != 0 goto L"),
    ] {
        let found = difference(Arith::Real, first, second);
        assert!(
            found.subject.to_string() == "the run" && found.second.to_string().contains("still running"),
            "{second}: {found:?}"
        );
    }
    let slow = "y = 0; t1 = 0; L: if t1 >= abs(floor(n)) goto E; y = y + x; t1 = t1 + 1; goto L; E:";
    assert!(check(Arith::Real, "y = abs(floor(n)) * x", slow).is_equivalent());
}

#[test]
fn a_difference_counts_however_small_it_is() {
    for (first, second) in [
        ("y = 1.38e-23*T*sqrt(2)", "y = 0"),
        ("M = 1.989e30; y = x/sqrt(2)", "M = 1.989e30; y = 5"),
        ("y = 1e300*sqrt(2) + x", "y = 1e300*sqrt(2) + 2*x"),
        ("y = exp(-50*x*x - 100)", "y = 2*exp(-50*x*x - 100)"),
        ("y = sqrt(2)", "y = 1.4142135623730951"),
        ("y = floor(sqrt(3)*sqrt(3))", "y = 2"),
        ("y = erf(x)*1e-40", "y = erf(x)*1.0001e-40"),
    ] {
        let found = difference(Arith::Real, first, second);
        assert!(found.subject.to_string() == "y" && found.first != found.second, "{first}: {found:?}");
    }
}

#[test]
fn rounding_is_no_difference() {
    for (first, second) in [
        ("y = floor(sqrt(3)*sqrt(3))", "y = 3"),
        ("y = sqrt(2)*sqrt(2) == 2", "y = 1"),
        ("y = sqrt(sqrt(2)*sqrt(2) - 2)", "y = 0"),
        ("y = sin(4*atan(1)) > 0", "y = 0"),
        ("y = exp(x)*exp(-x)", "y = 1"),
        ("y = 1", "y = exp(x)*exp(-x)"),
        ("y = 1", "y = tanh(x) < 1"),
        ("y = tan(atan(x))", "y = x"),
        ("y = 1/erfc(x)", "y = 1/(1 - erf(x))"),
        ("y = -20000*x*x", "y = log(exp(-20000*x*x))"),
        ("y = erf(x) < 1", "y = 1"),
        ("y = a[tan(x)] + a[exp(-x)]", "y = a[sin(x)/cos(x)] + a[1/exp(x)]"),
        ("y = (1e20 + sin(x)**2) + cos(x)**2 - 1e20", "y = 1"),
        ("y = a[sqrt(2)*sqrt(8)] + a[sqrt(2)**2 / 6] + a[sqrt(8)]", "y = a[4] + a[1/3] + a[2*sqrt(2)]"),
        ("y = erf(x) + erfc(x)", "y = 1"),
        ("y = (x*x + 1)**(1/3)", "y = exp(log(x*x + 1)/3)"),
        ("y = (sqrt(2)*sqrt(18)) % 3", "y = 0"),
    ] {
        let comparison = check(Arith::Real, first, second);
        assert!(comparison.is_equivalent(), "{first}  against  {second}: {comparison:?}");
    }
}

#[test]
fn integers_are_decided_bit_by_bit() {
    for arith in [Arith::I32, Arith::I64] {
        for (first, second) in [
            ("x = (a & b) + (a | b)", "x = a + b"),
            ("x = ((a | b) - (a & b)) * c", "x = c * (a xor b)"),
            ("x = a / 4", "x = (a + (a < 0 ? 3 : 0)) >> 2"),
            ("x = a % b", "x = a - a / b * b"),
            ("x = a > 0", "x = a >= 1"),
            ("x = b ? a / b : 0", "x = (b & -b) ? a / b : 0"),
            ("x = a; if a > b goto L; x = b; L: write x", "x = max(a, b); write x"),
            ("x = a[i]; a[j] = y; z = a[i]", "x = a[i]; a[j] = y; z = (i xor j) ? x : y"),
            ("f(a & a); x = a", "f(a); x = a"),
        ] {
            assert_eq!(check(arith, first, second), Comparison::Proved, "{first}  against  {second}");
        }
    }
}

#[test]
fn branches_and_counted_loops_are_proved_path_by_path() {
    for (first, second) in [
        ("if a < b goto L; x = p*q + p*r; goto E; L: x = 0; E:", "x = 0; if a < b goto exit; x = p*(q + r)"),
        ("s = 0; i = 0; L: s = s + x*i; i = i + 1; if i < 10 goto L", "s = 45*x; i = 10"),
    ] {
        assert_eq!(check(Arith::Real, first, second), Comparison::Proved, "{first}  against  {second}");
    }
    assert!(!check(Arith::I32, "if a goto A; if b goto B", "if a goto B; if b goto A").is_equivalent());
}

#[test]
fn an_input_counts_once() {
    let finding = check(Arith::Real, "x = sin(1)**2 + cos(1)**2", "x = 1").finding();
    assert_eq!(finding.to_string(), "no difference found on 1 input: tested, not proved");
}

#[test]
fn a_pure_function_reads_what_it_is_given_and_changes_nothing() {
    let options = ParseOptions::default().pure(["f"]);
    for (first, second, is_equivalent) in [
        ("t1 = a + i; x = *t1; y = f(i) + f(i)", "t1 = a + i; x = *t1; y = 2*f(i)", true),
        ("x = a[i]; y = f(a)", "y = f(a); x = a[i]", true),
        ("t1 = a[i]; t1 = 0; y = f(a) + t1", "y = f(a)", true),
        ("x = a[0]; y = f(a); b[0] = 1; z = f(a)", "x = a[0]; y = f(a); b[0] = 1; z = y", true),
        ("y = f(a); a[0] = 1; z = f(a)", "y = f(a); a[0] = 1; z = y", false),
        ("x = a[0]; t1 = f(a); g(); y = f(a) - t1", "x = a[0]; g(); y = 0", false),
        ("t1 = &x; t1 = a + i; b[0] = t1; y = f(i)", "y = f(i); b[0] = a + i", true),
        ("z = p->v; *p = y; x = 0", "z = p->v; *p = y; x = f(p) - f(p)", true),
        ("y = f(&x); x = 2; z = f(&x)", "y = f(&x); x = 2; z = y", false),
    ] {
        let [exercise, answer] = [first, second].map(|text| dagopt::parse(text, &options).unwrap());
        assert_eq!(exercise.check(&answer).unwrap().is_equivalent(), is_equivalent, "{first}");
    }
}

#[test]
fn the_address_of_an_array_leads_to_its_elements() {
    for (first, second) in [
        ("y = A[i]", "t1 = addr(A); y = t1[i]"),
        ("y = a[i]", "t1 = a + i; y = *t1"),
        ("t1 = 4*i; t2 = a + t1; *t2 = x; y = *t2", "t1 = 4*i; a[t1] = x; y = x"),
        ("y = *p", "y = p[0]"),
        ("t1 = &a; y = t1[i]", "y = a[i]"),
        ("t1 = addr(A); t2 = addr(B); t1[0] = 1; t2[0] = 2", "t1 = addr(A); t2 = addr(B); t2[0] = 2; t1[0] = 1"),
    ] {
        for arith in [Arith::Real, Arith::I32, Arith::I64] {
            assert!(
                check(arith, first, second).is_equivalent() && check(arith, second, first).is_equivalent(),
                "{second}"
            );
        }
    }
    difference(Arith::Real, "t1 = addr(A); x = t1[i]; A[i] = 0; y = t1[i]", "t1 = addr(A); x = t1[i]; A[i] = 0; y = x");
}

#[test]
fn a_long_run_is_awaited_if_there_is_no_other() {
    let sum = |last: u32| format!("s = 0; t1 = 0; L: s = s + t1; t1 = t1 + 1; if t1 <= {last} goto L");
    assert!(check(Arith::I64, &sum(20_000), "s = 200010000").is_equivalent());
    difference(Arith::I64, &sum(20_000), &sum(20_001));
}
