//! What is done to a block of formulas besides optimizing: derivatives, proofs of minimality, and time as the cost.

use dagopt::{Objective, Options, Program};

fn read(text: &str) -> Program {
    dagopt::parse(text, &Default::default()).unwrap()
}

fn value(program: &Program, inputs: &[&str], name: &str) -> String {
    let results = program.run(inputs, &mut String::new()).unwrap().results;
    results.into_iter().find(|result| result.0 == name).unwrap().1
}

#[test]
fn derivatives_have_their_exact_values() {
    let options = Options::default();
    let program = read("f = x > 0 ? x**3 / y : y").derivatives(&["x", "y"], 2, &options).unwrap();
    let program = program.optimize(&options).unwrap();
    let names = ["df_dx", "df_dy", "d2f_dx_dx", "d2f_dx_dy", "d2f_dy_dy"];
    assert_eq!(names.map(|name| value(&program, &["x=2", "y=2"], name)), ["6", "-2", "6", "-3", "2"]);
    // The arm that divides by zero is not chosen here.
    assert_eq!(names.map(|name| value(&program, &["x=-1", "y=0"], name)), ["0", "1", "0", "0", "0"]);
}

#[test]
fn a_proof_finds_a_shorter_program_if_there_is_one() {
    let minimality = read("y = a*c + a*d + b*c + b*d").prove(&Options::default()).unwrap();
    assert!(minimality.is_proved());
    assert_eq!((minimality.lower_bound, minimality.program.counts().operations()), (3, 3));
    assert!(read("y = sin(x)").prove(&Options::default()).is_err());
}

#[test]
fn time_shares_roots_and_reciprocals() {
    let counts = |text| read(text).optimize(&Options::default().cost(Objective::Time)).unwrap().counts();
    assert_eq!(counts("a = x**(1/3); b = x**(4/3); c = x**(-2/3)").calls, 1);
    assert_eq!(counts("p = a/r; q = b/r; s = c/r").divisions, 1);
}

#[test]
fn sparse_derivatives_are_compiled_in_the_order_of_their_pattern() {
    let request = dagopt::Request::default().wrt(["x"]).sparse(true);
    let optimized = request.run(read("f[1] = max(x[0], 0) + min(x[0], 0); f[0] = x[7]*x[7]")).unwrap().optimized;
    assert_eq!(optimized.pattern(dagopt::Precision::Double).unwrap()["df_dx"], [[0, 7], [1, 0]]);
    let (function, mut outputs) = (optimized.compile::<f64>().unwrap(), [0.0; 4]);
    assert_eq!(function.inputs(), ["x[0]", "x[7]"]);
    assert_eq!(function.outputs(), ["df_dx[0]", "df_dx[1]", "f[0]", "f[1]"]);
    function.at_point(&[0.0, 3.0], &mut outputs).unwrap();
    assert_eq!(outputs, [6.0, 1.0, 9.0, 0.0]);
}

#[test]
fn a_root_that_a_parameter_holds_at_zero_is_flat() {
    for root in
        ["sqrt(k*x)", "sqrt(2*k*x/3)", "cbrt(k/x)", "sqrt(k*x - k)", "(k*x)**1.5", "sqrt(k*exp(x))", "(k*x*x)**0.25"]
    {
        let program = read(&format!("f = {root} + x")).derivatives(&["x"], 2, &Options::default()).unwrap();
        let program = program.optimize(&Options::default()).unwrap();
        assert_eq!(["df_dx", "d2f_dx_dx"].map(|name| value(&program, &["x=2", "k=0"], name)), ["1", "0"], "{root}");
    }
}

#[test]
fn a_bound_that_is_only_touched_keeps_the_curvature() {
    for (formula, curvature) in [
        ("max(0, x*x)", "2"),
        ("max(x*x, 0)", "2"),
        ("min(x*x, 0)", "0"),
        ("fmin(1, cos(x))", "-1"),
        ("max(0, 1 - cos(x))", "1"),
        ("abs(cos(x) - 1)", "1"),
    ] {
        let program = read(&format!("f = {formula}")).derivatives(&["x"], 2, &Options::default()).unwrap();
        assert_eq!(value(&program, &["x=0"], "d2f_dx_dx"), curvature, "{formula}");
    }
}
