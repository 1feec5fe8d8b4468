//! Walks SymPy expressions, once for each object and without recursion. Most are sums and products, and those take no
//! Python.
//!
//! Objects are known by their addresses, since comparing or hashing an expression recurses. The optimizer finds the
//! equal ones.

use dagopt::{Binary, Node};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use rustc_hash::FxHashMap;

use crate::builder::Builder;

type Object<'py> = Bound<'py, PyAny>;

struct Sympy<'py> {
    add: Object<'py>,
    mul: Object<'py>,
}

impl<'py> Sympy<'py> {
    fn new(py: Python<'py>) -> PyResult<Sympy<'py>> {
        static CLASSES: pyo3::sync::PyOnceLock<[Py<PyAny>; 2]> = pyo3::sync::PyOnceLock::new();
        let [add, mul] = CLASSES.get_or_try_init(py, || {
            let sympy = py.import("sympy")?;
            PyResult::Ok([sympy.getattr("Add")?.unbind(), sympy.getattr("Mul")?.unbind()])
        })?;
        Ok(Sympy { add: add.bind(py).clone(), mul: mul.bind(py).clone() })
    }

    /// `Add` or `Mul`, if it is exactly one of those.
    fn operator(&self, expression: &Object) -> Option<Binary> {
        match expression.get_type_ptr().cast() {
            class if class == self.add.as_ptr() => Some(Binary::Add),
            class if class == self.mul.as_ptr() => Some(Binary::Mul),
            _ => None,
        }
    }
}

fn arguments<'py>(expression: &Object<'py>) -> PyResult<Bound<'py, PyTuple>> {
    Ok(expression.getattr(intern!(expression.py(), "_args"))?.cast_into()?)
}

fn as_tuple<'py>(sequence: Object<'py>) -> PyResult<Bound<'py, PyTuple>> {
    match sequence.cast::<PyList>() {
        Ok(list) => Ok(list.to_tuple()),
        Err(_) => Ok(sequence.cast_into()?),
    }
}

/// Visits what is not yet known, each object after its operands. `visit` must make it known.
fn walk<'py>(
    root: Object<'py>,
    is_known: impl Fn(&Object) -> bool,
    operands: impl Fn(&Object<'py>) -> PyResult<Bound<'py, PyTuple>>,
    mut visit: impl FnMut(Object<'py>, Bound<'py, PyTuple>) -> PyResult<()>,
) -> PyResult<()> {
    let mut stack = vec![(root, None)];
    while let Some((expression, inner)) = stack.pop() {
        if let Some(inner) = inner {
            visit(expression, inner)?;
        } else if !is_known(&expression) {
            let inner = operands(&expression)?;
            stack.push((expression, Some(inner.clone())));
            stack.extend(inner.iter().rev().filter(|operand| !is_known(operand)).map(|operand| (operand, None)));
        }
    }
    Ok(())
}

/// Each object with its operands, and after them. `operands` gives those of all but sums and products.
#[pyfunction]
pub fn post_order<'py>(roots: &Object<'py>, operands: &Object<'py>) -> PyResult<Bound<'py, PyList>> {
    let (sympy, order) = (Sympy::new(roots.py())?, PyList::empty(roots.py()));
    let seen = std::cell::RefCell::new(rustc_hash::FxHashSet::default());
    for root in roots.try_iter()? {
        walk(
            root?,
            |expression| seen.borrow().contains(&expression.as_ptr()),
            |expression| match sympy.operator(expression) {
                Some(_) => arguments(expression),
                None => as_tuple(operands.call1((expression,))?),
            },
            |expression, inner| {
                seen.borrow_mut().insert(expression.as_ptr());
                order.append((expression, inner))
            },
        )?;
    }
    Ok(order)
}

struct Known {
    value: usize,
    /// While it lives, no other object can have its address.
    _expression: Py<PyAny>,
}

/// The base of `Reader`, whose methods `operands` and `build` say what everything else is.
#[pyclass(subclass, module = "dagopt._native")]
pub struct Reading {
    #[pyo3(get)]
    builder: Py<Builder>,
    /// Whether sums, and products that commute, are built without asking.
    #[pyo3(get, set)]
    takes_sums: bool,
    #[pyo3(get, set)]
    takes_products: bool,
    known: FxHashMap<usize, Known>,
    /// The operand of each negation and of each reciprocal, which a sum or a product takes apart.
    negations: FxHashMap<usize, usize>,
    reciprocals: FxHashMap<usize, usize>,
}

#[pymethods]
impl Reading {
    #[new]
    #[pyo3(signature = (*_arguments))]
    fn new(_arguments: &Bound<PyTuple>) -> PyResult<Reading> {
        let (builder, (known, negations, reciprocals)) =
            (Py::new(_arguments.py(), Builder::default())?, Default::default());
        Ok(Reading { builder, takes_sums: true, takes_products: true, known, negations, reciprocals })
    }

    fn read<'py>(this: &Bound<'py, Self>, root: &Object<'py>) -> PyResult<usize> {
        let value = |expression: &Object| this.borrow().known.get(&expression.as_ptr().addr()).map(|known| known.value);
        let (py, sympy) = (this.py(), Sympy::new(this.py())?);
        let operator = |expression: &Object| -> PyResult<Option<Binary>> {
            let Some(operator) = sympy.operator(expression) else { return Ok(None) };
            Ok(expression.getattr(intern!(py, "is_commutative"))?.is_truthy()?.then_some(operator))
        };
        let operands = |expression: &Object<'py>| match operator(expression)? {
            Some(_) => arguments(expression),
            None => as_tuple(this.call_method1(intern!(py, "operands"), (expression,))?),
        };
        let build = |expression: Object<'py>, inner: Bound<'py, PyTuple>| {
            let values: Vec<usize> =
                inner.iter().map(|operand| value(&operand).expect("operands come first")).collect();
            let value = match operator(&expression)? {
                Some(Binary::Add) if this.borrow().takes_sums => this.borrow_mut().sum(py, values),
                Some(Binary::Mul) if this.borrow().takes_products => this.borrow_mut().product(&expression, values)?,
                _ => this.call_method1(intern!(py, "build"), (&expression, values))?.extract()?,
            };
            this.borrow_mut()
                .known
                .insert(expression.as_ptr().addr(), Known { value, _expression: expression.unbind() });
            Ok(())
        };
        walk(root.clone(), |expression| value(expression).is_some(), operands, build)?;
        Ok(value(root).expect("it has been read"))
    }

    /// It has subtractions where SymPy has factors of -1.
    fn sum(&mut self, py: Python, terms: Vec<usize>) -> usize {
        let added =
            self.chain(py, Binary::Add, terms.iter().copied().filter(|term| !self.negations.contains_key(term)));
        let subtracted = terms.iter().filter_map(|term| self.negations.get(term).copied());
        match added {
            Some(added) => self.chain(py, Binary::Sub, [added].into_iter().chain(subtracted)).expect("it has a term"),
            None => self.negation(py, self.chain(py, Binary::Add, subtracted).expect("a sum has a term")),
        }
    }

    /// It has a division where SymPy has powers of -1.
    fn product(&mut self, expression: &Object, factors: Vec<usize>) -> PyResult<usize> {
        let py = expression.py();
        let is_negated = arguments(expression)?.get_item(0)?.get_type().name()? == "NegativeOne";
        let factors = &factors[usize::from(is_negated)..];
        let above = self.chain(
            py,
            Binary::Mul,
            factors.iter().copied().filter(|factor| !self.reciprocals.contains_key(factor)),
        );
        let above = above.unwrap_or_else(|| self.push(py, Node::Constant(1.into())));
        let below =
            self.chain(py, Binary::Mul, factors.iter().filter_map(|factor| self.reciprocals.get(factor).copied()));
        let value = below.map_or(above, |below| self.push(py, Node::Binary(Binary::Div, above, below)));
        Ok(if is_negated { self.negation(py, value) } else { value })
    }

    fn negation(&mut self, py: Python, operand: usize) -> usize {
        let value = self.push(py, Node::Negate(operand));
        self.negations.insert(value, operand);
        value
    }

    /// The operand, if the value is a negation.
    fn unnegated(&self, value: usize) -> Option<usize> {
        self.negations.get(&value).copied()
    }

    fn reciprocal(&mut self, py: Python, divisor: usize) -> usize {
        let one = self.push(py, Node::Constant(1.into()));
        let value = self.push(py, Node::Binary(Binary::Div, one, divisor));
        self.reciprocals.insert(value, divisor);
        value
    }

    /// The value, to be computed as it is written. No sum or product may then take its sign or its divisor apart.
    fn kept(&mut self, py: Python, value: usize) -> usize {
        self.builder.borrow_mut(py).0.keep(value);
        self.negations.remove(&value);
        self.reciprocals.remove(&value);
        value
    }
}

impl Reading {
    fn push(&self, py: Python, node: Node) -> usize {
        self.builder.borrow_mut(py).0.push(node)
    }

    /// Combines the operands from left to right.
    fn chain(&self, py: Python, operator: Binary, operands: impl Iterator<Item = usize>) -> Option<usize> {
        let formulas = &mut self.builder.borrow_mut(py).0;
        operands.reduce(|left, right| formulas.push(Node::Binary(operator, left, right)))
    }
}
