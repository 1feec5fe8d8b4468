//! The builder, with numbers for values and symbols for operators.

use dagopt::{Binary, Value};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;

use crate::program::{Meaning, Program};
use crate::worker;

pub const OPERATORS: [(&str, Binary); 12] = {
    use Binary::*;
    [
        ("+", Add),
        ("-", Sub),
        ("*", Mul),
        ("/", Div),
        ("%", Rem),
        ("**", Pow),
        ("<", Lt),
        ("<=", Le),
        (">", Gt),
        (">=", Ge),
        ("==", Eq),
        ("!=", Ne),
    ]
};

#[pyclass(module = "dagopt._native")]
pub struct Builder {
    block: dagopt::Builder,
    values: Vec<Value>,
}

impl Builder {
    fn value(&self, number: usize) -> PyResult<Value> {
        self.values.get(number).copied().ok_or_else(|| PyIndexError::new_err("no such value"))
    }

    fn values(&self, numbers: &[usize]) -> PyResult<Vec<Value>> {
        numbers.iter().map(|&number| self.value(number)).collect()
    }

    fn add(&mut self, build: impl FnOnce(&mut dagopt::Builder) -> Value) -> usize {
        self.values.push(build(&mut self.block));
        self.values.len() - 1
    }
}

#[pymethods]
impl Builder {
    #[new]
    fn new(meaning: &Meaning) -> Builder {
        Builder { block: dagopt::Builder::new(&meaning.0), values: Vec::new() }
    }

    fn variable(&mut self, name: &str) -> usize {
        self.add(|block| block.variable(name))
    }

    fn constant(&mut self, text: &str) -> usize {
        self.add(|block| block.constant(text))
    }

    fn negate(&mut self, operand: usize) -> PyResult<usize> {
        let operand = self.value(operand)?;
        Ok(self.add(|block| block.negate(operand)))
    }

    fn keep(&mut self, operand: usize) -> PyResult<usize> {
        let operand = self.value(operand)?;
        Ok(self.add(|block| block.keep(operand)))
    }

    /// Combines the operands from left to right.
    fn combine(&mut self, operator: &str, operands: Vec<usize>) -> PyResult<usize> {
        let (known, operands) = (OPERATORS.iter().find(|known| known.0 == operator), self.values(&operands)?);
        let (Some(&(_, operator)), Some((&first, rest))) = (known, operands.split_first()) else {
            return Err(PyValueError::new_err("an operator and an operand are needed"));
        };
        Ok(self.add(|block| rest.iter().fold(first, |left, &right| block.binary(operator, left, right))))
    }

    fn choose(&mut self, condition: usize, a: usize, b: usize) -> PyResult<usize> {
        let (condition, a, b) = (self.value(condition)?, self.value(a)?, self.value(b)?);
        Ok(self.add(|block| block.choose(condition, a, b)))
    }

    fn call(&mut self, function: &str, arguments: Vec<usize>) -> PyResult<usize> {
        let arguments = self.values(&arguments)?;
        Ok(self.add(|block| block.call(function, &arguments)))
    }

    fn load(&mut self, array: &str, indices: Vec<usize>) -> PyResult<usize> {
        let indices = self.values(&indices)?;
        Ok(self.add(|block| block.load(array, &indices)))
    }

    fn store(&mut self, array: &str, indices: Vec<usize>, value: usize) -> PyResult<()> {
        self.block.store(array, &self.values(&indices)?, self.value(value)?);
        Ok(())
    }

    fn assign(&mut self, name: &str, value: usize) -> PyResult<()> {
        self.block.assign(name, self.value(value)?);
        Ok(())
    }

    /// Leaves the builder empty.
    fn finish(&mut self, py: Python) -> PyResult<Program> {
        self.values.clear();
        let block = std::mem::replace(&mut self.block, dagopt::Builder::new(&Default::default()));
        worker::run(py, move |_| block.finish()).map(Program::from)
    }
}
