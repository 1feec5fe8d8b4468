//! The formulas of a compiled function as tuples, which is how they are pickled.
//!
//! A tuple is `("input", number)`, `("number", value)`, `("output", number, node)`, or the name of an operation and the
//! places of its operands.

use dagopt::{Formulas, Math, Node};
use dagopt_core::Mark;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::Error;
use crate::builder::binary;

pub fn tuple<'py>(py: Python<'py>, node: &Node) -> PyResult<Bound<'py, PyTuple>> {
    match *node {
        Node::Input(number) => ("input", number).into_pyobject(py),
        Node::Constant(ref number) => ("number", number.to_f64()).into_pyobject(py),
        Node::Output(number, value) => ("output", number, value).into_pyobject(py),
        Node::Negate(x) => ("negate", x).into_pyobject(py),
        Node::Choose(condition, a, b) => ("choose", condition, a, b).into_pyobject(py),
        Node::Binary(operator, a, b) => (operator.op().symbol(), a, b).into_pyobject(py),
        Node::Math(function, ref operands) => match operands[..] {
            [x, y] => (function.name(), x, y).into_pyobject(py),
            _ => (function.name(), operands[0]).into_pyobject(py),
        },
        _ => unreachable!("flat formulas have no other nodes"),
    }
}

/// Only the nodes at the places in `fusable` may go without their rounding.
pub fn formulas(tuples: &Bound<PyAny>, fusable: &[usize]) -> PyResult<Formulas> {
    let mut formulas = Formulas::default();
    for tuple in tuples.try_iter()? {
        formulas.push_marked(node(tuple?.cast()?)?, Mark { is_fragile: true, ..Mark::default() });
    }
    for &place in fusable {
        formulas.marks.get_mut(place).ok_or_else(|| Error::new_err("there is no such node"))?.is_fragile = false;
    }
    Ok(formulas)
}

fn node(tuple: &Bound<PyTuple>) -> PyResult<Node> {
    let name = tuple.get_item(0)?;
    let name: &str = name.extract()?;
    if name == "number" {
        return Ok(Node::Constant(tuple.get_item(1)?.extract::<f64>()?.into()));
    }
    let numbers = tuple.iter().skip(1).map(|item| item.extract()).collect::<PyResult<Vec<usize>>>()?;
    Ok(match (name, &numbers[..]) {
        ("input", &[number]) => Node::Input(number),
        ("output", &[number, value]) => Node::Output(number, value),
        ("negate", &[x]) => Node::Negate(x),
        ("choose", &[condition, a, b]) => Node::Choose(condition, a, b),
        (_, &[a, b]) if let Some(operator) = binary(name) => Node::Binary(operator, a, b),
        _ => Node::Math(Math::named(name).ok_or_else(|| Error::new_err(format!("`{name}` is not known")))?, numbers),
    })
}
