//! The optimizer keeps to what its caller says of the target, and to what only the caller knows.

use dagopt::{Algebra, Binary, Formulas, Math, Node, Options, Platform, Precision, Program, Target};

fn optimized(text: &str, platform: Platform) -> String {
    let options = Options::default().algebra(Algebra::Exact).platform(platform);
    let program = dagopt::parse(text, &Default::default()).unwrap();
    program.optimize(&options).unwrap().emit(&Target::Tac.into()).unwrap()
}

#[test]
fn no_function_is_brought_in_that_the_target_lacks() {
    for (text, function) in [("y = sin(x) / cos(x)", Math::Tan), ("y = sqrt(x * x)", Math::Abs)] {
        let call = format!("{}(x)", function.name());
        assert!(optimized(text, Platform::ANY).contains(&call), "{text}");
        let others = Math::ALL.iter().copied().filter(|&other| other != function);
        assert!(!optimized(text, Platform::ANY.functions(others)).contains(&call), "{text}");
    }
}

#[test]
fn among_complex_numbers_no_law_crosses_a_branch_cut() {
    let complex = Platform::ANY.complex(true);
    for (text, call) in [("y = log(exp(x))", "log("), ("y = sqrt(x * x)", "sqrt("), ("y = abs(x) * abs(x)", "abs(")] {
        assert!(!optimized(text, Platform::ANY).contains(call), "{text}");
        assert!(optimized(text, complex).contains(call), "{text}");
    }
    assert_eq!(optimized("y = sin(x)**2 + cos(x)**2", complex), "y = 1\n");
}

#[test]
fn numbered_nodes_come_back_with_their_numbers() {
    let mut formulas = Formulas::default();
    let x = formulas.push(Node::Input(7));
    let [first, second, other] = [3, 3, 4].map(|function| formulas.push(Node::Opaque(function, vec![x])));
    let difference = formulas.push(Node::Binary(Binary::Sub, first, second));
    let sum = formulas.push(Node::Binary(Binary::Add, difference, other));
    formulas.push(Node::Output(5, sum));
    let program = Program::new(&formulas, &Default::default()).unwrap();
    let nodes = program.optimize(&Default::default()).unwrap().nodes().unwrap();
    assert_eq!(nodes, [Node::Input(7), Node::Opaque(4, vec![0]), Node::Output(5, 1)]);
}

#[test]
fn a_node_must_read_earlier_values() {
    for node in [Node::Negate(2), Node::Negate(9), Node::Negate(1), Node::Math(Math::Sin, vec![0, 0])] {
        let mut formulas = Formulas::default();
        formulas.push(Node::Input(0));
        formulas.push(Node::Output(0, 0));
        formulas.push(node);
        assert!(Program::new(&formulas, &Default::default()).is_err());
    }
}

#[test]
fn products_are_regrouped_only_within_the_range_of_the_format() {
    let operations = |precision, reading: dagopt::ParseOptions| {
        let program = dagopt::parse("y = g*m1*m2; z = h*m1*m2", &reading).unwrap();
        program.optimize(&Options::default().precision(precision)).unwrap().counts().operations()
    };
    assert_eq!(operations(Precision::Double, Default::default()), 3);
    assert_eq!(operations(Precision::Single, Default::default()), 4);
    assert_eq!(operations(Precision::Single, dagopt::ParseOptions::default().range("m*", 1.0..=1e9)), 3);
}

#[test]
fn code_in_floats_is_optimized_for_floats() {
    let program = dagopt::parse("y = g*m1*m2; z = h*m1*m2", &Default::default()).unwrap();
    let in_floats = dagopt::EmitOptions::from(dagopt::Target::C).precision(Precision::Single);
    assert!(program.optimize(&Options::default()).unwrap().emit(&in_floats).unwrap().contains("4 operations"));
}

#[test]
fn rounding_is_measured_at_the_edges() {
    let is_spoilt = |precision, texts: [&str; 2]| {
        let [first, second] = texts.map(|text| dagopt::parse(format!("y = {text}"), &Default::default()).unwrap());
        first.rounding_on(&second, Platform::ANY.floating_point(true).precision(precision)).unwrap().loss.is_some()
    };
    let spoilt = [
        ["1 - p*p + 1e-20", "(1 + 1e-20) - p*p"],
        ["a + b + c", "a + (b + c)"],
        ["sqrt(0.1*0.1 - x*x)", "sqrt(0.01 - x*x)"],
        ["asin(x/7.9)", "asin(x*(10/79))"],
        ["x/100 > 0.7", "x*0.01 > 0.7"],
        ["x - k*0.693145751953125 - k*1.4286068203e-6", "x - k*0.6931471805599453"],
    ];
    for texts in spoilt {
        assert!(is_spoilt(Precision::Double, texts), "{texts:?}");
    }
    for texts in [["a*c + a*d", "a*(c + d)"], ["1 + 2*x + 3*x*x", "1 + x*(2 + 3*x)"], ["a + b + c", "c + (b + a)"]] {
        assert!(!is_spoilt(Precision::Double, texts) && !is_spoilt(Precision::Single, texts), "{texts:?}");
    }
    assert!(is_spoilt(Precision::Single, ["g*a*b", "g*(a*b)"]));
}

#[test]
fn derivatives_are_taken_again_for_floating_point() {
    let program = dagopt::parse("y = x > 0.1*0.1 ? x : 0", &Default::default()).unwrap();
    let report = dagopt::Request::default().wrt(["x"]).run(program).unwrap();
    assert!(report.code(&Target::C.into()).unwrap().text.contains("0.010000000000000002"));
}
