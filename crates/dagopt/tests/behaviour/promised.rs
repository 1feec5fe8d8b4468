//! The names that the manual gives only in its text. Its listings and the crates' front pages are doctests.

use dagopt::{Algebra, ErrorKind, Options, limits};

#[test]
fn the_options_that_the_manual_names() {
    let program = dagopt::parse("y = (x - 1)*(x + 1) + 1", &Default::default()).unwrap();
    let options = Options::default().algebra(Algebra::Exact).jobs(2);
    assert_eq!(program.optimize(&options).unwrap().counts().operations(), 1);
    assert_eq!(program.optimize(&options.cancel(|| true)).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn the_methods_that_the_manual_names() {
    let program = dagopt::parse("f = x * y", &Default::default()).unwrap();
    let signature = program.derivatives(&["x"], 1, &Options::default()).unwrap().signature();
    assert_eq!((signature.inputs, signature.outputs), (vec!["x".into(), "y".into()], vec!["f".into(), "df_dx".into()]));
    assert!(program.rounding(&program).unwrap().loss.is_none());
}

#[test]
fn the_limits_are_those_that_apply() {
    let nested = |depth| format!("y = {}x{}", "(".repeat(depth), ")".repeat(depth));
    assert!(dagopt::parse(nested(limits::NESTING), &Default::default()).is_ok());
    assert!(dagopt::parse(nested(limits::NESTING + 1), &Default::default()).is_err());
}
