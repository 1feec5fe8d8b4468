//! A small compiler with dagopt inside: from its own tree, through dagopt, to its own register code.
//!
//! Run it with `cargo run -p dagopt --example compiler`.

use dagopt::{Binary, Builder, Error, Level, Node, ParseOptions, Value};

enum Expression {
    Name(&'static str),
    Number(f64),
    Operation(Binary, Box<Expression>, Box<Expression>),
}

impl Expression {
    fn with(self, op: Binary, other: Expression) -> Expression {
        Expression::Operation(op, self.into(), other.into())
    }

    fn build(&self, block: &mut Builder) -> Value {
        match self {
            Expression::Name(name) => block.variable(name),
            Expression::Number(x) => block.float(*x),
            Expression::Operation(op, a, b) => {
                let (a, b) = (a.build(block), b.build(block));
                block.binary(*op, a, b)
            }
        }
    }
}

/// One instruction for each node, whose place in the list is its register.
fn instruction(register: usize, node: &Node) -> String {
    match node {
        Node::Variable(name) => format!("r{register} <- load {name}"),
        Node::Constant(number) => format!("r{register} <- {}", number.to_f64()),
        Node::Negate(x) => format!("r{register} <- Neg r{x}"),
        Node::Binary(op, a, b) => format!("r{register} <- {op:?} r{a}, r{b}"),
        Node::Assign(name, value) => format!("store {name}, r{value}"),
        other => unreachable!("arithmetic does not turn into {other:?}"),
    }
}

fn main() -> Result<(), Error> {
    use Binary::{Add, Mul};
    use Expression::{Name, Number};

    // area = 0.5*a*h + 0.5*b*h
    let half = |side| Number(0.5).with(Mul, Name(side)).with(Mul, Name("h"));
    let mut block = Builder::new(&ParseOptions::default());
    let area = half("a").with(Add, half("b")).build(&mut block);
    block.assign("area", area);

    let optimized = block.finish()?.optimize(&Level::O2.into())?;
    for (register, node) in optimized.nodes()?.iter().enumerate() {
        println!("{}", instruction(register, node));
    }
    let results = optimized.evaluate(&[("a", 3.into()), ("b", 5.into()), ("h", 2.5.into())])?;
    assert_eq!((optimized.counts().operations(), results[0].1.to_f64()), (3, 10.0));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
