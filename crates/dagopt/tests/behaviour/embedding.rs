//! What a caller with an IR of its own gets.

use dagopt::{Binary, Node, Target};

fn parse(text: &str) -> dagopt::Program {
    dagopt::parse(text, &Default::default()).unwrap()
}

#[test]
fn a_variable_is_read_again_after_a_call() {
    let variable = || Node::Variable("x".into());
    let expected = [
        variable(),
        Node::Call("f".into(), vec![0]),
        variable(),
        Node::Binary(Binary::Add, 1, 2),
        Node::Store("v".into(), vec![2], 3),
    ];
    assert_eq!(parse("t1 = f(x); t2 = t1 + x; v[x] = t2").nodes().unwrap(), expected);
    assert!(parse("L: goto L").nodes().is_err());
}

#[test]
fn evaluation_reports_faults() {
    let program = parse("y = 1 / x");
    assert_eq!(program.evaluate(&[("x", 0.into())]).unwrap_err().kind(), dagopt::ErrorKind::Runtime);
    assert_eq!(program.evaluate(&[("x", f64::NAN.into())]).unwrap_err().kind(), dagopt::ErrorKind::Input);
    assert_eq!(program.evaluate(&[("x", (-1e-30).into())]).unwrap()[0].1.to_f64(), -1e30);
}

#[test]
fn a_block_of_bril_is_written_as_c() {
    let text = "@area(w: int, h: int): int { p: int = mul w h; big: bool = gt p w; print big; ret p; }";
    let program = dagopt::parse(text, &dagopt::ParseOptions::default().notation(dagopt::Notation::Bril)).unwrap();
    let code = program.emit(&Target::C.into()).unwrap();
    assert!(code.contains("area(int64_t w, int64_t h, int64_t *printed1, int64_t *result)"), "{code}");
}
