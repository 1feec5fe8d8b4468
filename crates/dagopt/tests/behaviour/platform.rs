//! The optimizer keeps to what its caller says of the target, and to what only the caller knows.

use dagopt::{Algebra, Binary, Formulas, Math, Node, Options, Platform, Program, Target};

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
