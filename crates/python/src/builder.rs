//! Formulas, into which Python builds and from which it reads. A value is the place of its node.

use dagopt::{Binary, Formulas, Math, Node, Number};
use dagopt_core::Rational;
use dashu_int::IBig;
use dashu_ratio::RBig;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt};

use crate::program::{Meaning, Program};
use crate::{Error, worker};

const OPERATORS: [Binary; 12] = {
    use Binary::*;
    [Add, Sub, Mul, Div, Rem, Pow, Lt, Le, Gt, Ge, Eq, Ne]
};

pub fn binary(symbol: &str) -> Option<Binary> {
    OPERATORS.into_iter().find(|known| known.op().symbol() == symbol)
}

#[pyclass(module = "dagopt._native")]
#[derive(Default)]
pub struct Builder(pub Formulas);

/// An integer that fits no word passes as its bytes.
fn big(n: &Bound<PyInt>) -> PyResult<IBig> {
    if let Ok(small) = n.extract::<i64>() {
        return Ok(small.into());
    }
    let length = n.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
    let bytes = n.call_method("to_bytes", (length, "little"), Some(&[("signed", true)].into_py_dict(n.py())?))?;
    Ok(IBig::from_le_bytes(bytes.extract()?))
}

fn integer(py: Python, n: IBig) -> PyResult<Py<PyAny>> {
    if let Ok(small) = i64::try_from(&n) {
        return small.into_py_any(py);
    }
    let (arguments, keywords) = ((PyBytes::new(py, &n.to_le_bytes()), "little"), [("signed", true)].into_py_dict(py)?);
    Ok(py.get_type::<PyInt>().call_method("from_bytes", arguments, Some(&keywords))?.unbind())
}

#[pymethods]
impl Builder {
    fn variable(&mut self, name: String) -> usize {
        self.0.push(Node::Variable(name))
    }

    fn input(&mut self, number: usize) -> usize {
        self.0.push(Node::Input(number))
    }

    fn integer(&mut self, n: i64) -> usize {
        self.0.push(Node::Constant(n.into()))
    }

    /// The denominator must not be zero.
    fn fraction(&mut self, numerator: &Bound<PyInt>, denominator: &Bound<PyInt>) -> PyResult<usize> {
        let value = Rational::from_big(RBig::from_parts_signed(big(numerator)?, big(denominator)?));
        Ok(self.0.push(Node::Constant(value.into())))
    }

    fn float(&mut self, x: f64) -> usize {
        self.0.push(Node::Constant(x.into()))
    }

    fn negate(&mut self, operand: usize) -> usize {
        self.0.push(Node::Negate(operand))
    }

    /// Combines the operands from left to right.
    fn combine(&mut self, operator: &str, operands: Vec<usize>) -> PyResult<usize> {
        let (Some(operator), Some((&first, rest))) = (binary(operator), operands.split_first()) else {
            return Err(PyValueError::new_err("an operator and an operand are needed"));
        };
        Ok(rest.iter().fold(first, |left, &right| self.0.push(Node::Binary(operator, left, right))))
    }

    fn choose(&mut self, condition: usize, a: usize, b: usize) -> usize {
        self.0.push(Node::Choose(condition, a, b))
    }

    fn math(&mut self, function: &str, arguments: Vec<usize>) -> PyResult<usize> {
        let function = Math::named(function).ok_or_else(|| Error::new_err(format!("`{function}` is not known")))?;
        Ok(self.0.push(Node::Math(function, arguments)))
    }

    fn call(&mut self, function: String, arguments: Vec<usize>) -> usize {
        self.0.push(Node::Call(function, arguments))
    }

    fn opaque(&mut self, number: usize, arguments: Vec<usize>) -> usize {
        self.0.push(Node::Opaque(number, arguments))
    }

    fn load(&mut self, array: String, indices: Vec<usize>) -> usize {
        self.0.push(Node::Load(array, indices))
    }

    fn store(&mut self, array: String, indices: Vec<usize>, value: usize) {
        self.0.push(Node::Store(array, indices, value));
    }

    fn assign(&mut self, name: String, value: usize) {
        self.0.push(Node::Assign(name, value));
    }

    fn output(&mut self, number: usize, value: usize) {
        self.0.push(Node::Output(number, value));
    }

    /// Leaves the builder empty.
    fn finish(&mut self, py: Python, meaning: &Meaning) -> PyResult<Program> {
        let (formulas, options) = (std::mem::take(&mut self.0), meaning.0.clone());
        worker::run(py, move |_| dagopt::Program::new(&formulas, &options)).map(Program::from)
    }
}

/// A node for Python: its kind or its operator, which one of that kind it is, and its operands.
pub type Row = (&'static str, Py<PyAny>, Vec<usize>);

pub fn row(py: Python, node: &Node) -> PyResult<Row> {
    let (kind, which) = match node {
        Node::Input(number) => ("input", number.into_py_any(py)?),
        Node::Opaque(number, _) => ("opaque", number.into_py_any(py)?),
        Node::Output(number, _) => ("output", number.into_py_any(py)?),
        Node::Math(function, _) => ("math", function.name().into_py_any(py)?),
        Node::Constant(Number { value, .. }) if let Some(value) = value.to_rational() => {
            let (numerator, denominator) = value.to_big().into_parts();
            ("number", (integer(py, numerator)?, integer(py, denominator.into())?).into_py_any(py)?)
        }
        _ if let Some(op) = node.arithmetic() => (op.symbol(), py.None()),
        _ => return Err(Error::new_err("the program has more than arithmetic, choices and calls")),
    };
    Ok((kind, which, node.operands().into_vec()))
}
