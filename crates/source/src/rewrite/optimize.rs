//! Hands the values of the holes to dagopt, and takes its result back into the graph.

use dagopt::{Binary, Error, Formulas, Node, Number, Options, ParseOptions, Platform, Precision, Program};
use dagopt_core::{Mark, literal};
use rustc_hash::FxHashMap;

use super::graph::{Callee, Graph, Op, Value};
use super::reading::Reading;
use crate::Language;

/// How often holes whose new values do not fit are given their written form, and the rest is optimized again.
const MOST_ATTEMPTS: usize = 3;

impl Reading<'_> {
    /// The new value of each hole. `None` if the result cannot be written in this function.
    /// If `is_fragile`, each keeps its written form, and only equal parts are shared.
    pub fn optimized(&mut self, options: &Options, is_fragile: bool) -> Result<Option<Vec<Value>>, Error> {
        let (written, mut is_kept) = (self.graph.nodes.len(), vec![is_fragile; self.holes.len()]);
        let (options, opaque) = (options.clone().platform(self.platform()), self.opaque());
        for _ in 0..MOST_ATTEMPTS {
            let program = Program::new(&self.formulas(&opaque, &is_kept)?, &ParseOptions::default())?;
            let optimized = program.optimize(&options)?;
            // An error here means that no input lay in the domain. The optimizer has still checked each part.
            if program.test(&optimized).is_ok_and(|comparison| !comparison.is_equivalent()) {
                return Ok(None);
            }
            let Some(mut values) = self.import(&optimized.nodes()?, &opaque) else { return Ok(None) };
            let misfits = self.keep_shapes(&mut values);
            if misfits.is_empty() {
                return Ok(Some(if self.unit.language == Language::Python {
                    self.with_python_types(values, written)
                } else {
                    values
                }));
            }
            misfits.into_iter().for_each(|hole| is_kept[hole] = true);
        }
        Ok(None)
    }

    /// The function may have no name for any other function than those that it calls. Where it has `pow`, it has `sqrt`.
    fn platform(&mut self) -> Platform {
        let callees = &mut self.graph.callees;
        if let Some(pow) = callees.iter().find(|callee| callee.known_as == Some("pow")) {
            let spelling = pow.spelling.replace("pow", "sqrt");
            callees.push(Callee { spelling, known_as: Some("sqrt"), keeps_type: false });
        }
        let precision = if self.precision.bits() == Some(32) { Precision::Single } else { Precision::Double };
        Platform::ANY.precision(precision).functions(callees.iter().filter_map(Callee::function))
    }

    /// The operations that the optimizer must not look into. It knows each by its place in this list.
    fn opaque(&self) -> Vec<Op> {
        let (callees, scopes) = (0..self.graph.callees.len(), 0..self.scopes.0.len());
        callees.map(Op::Call).chain(scopes.map(Op::Seal)).collect()
    }

    /// An input has the number of its value in the graph, and an output that of its hole.
    fn formulas(&self, opaque: &[Op], is_kept: &[bool]) -> Result<Formulas, Error> {
        let (graph, mut formulas) = (&self.graph, Formulas::default());
        let (uses, mut places) = (graph.uses(self.holes.iter().map(|hole| hole.value)), vec![0; graph.nodes.len()]);
        let numbers: FxHashMap<&Op, usize> = opaque.iter().zip(0..).collect();
        for (value, node) in graph.nodes.iter().enumerate().filter(|&(value, _)| uses[value] > 0) {
            let operands: Vec<usize> = node.operands.iter().map(|&operand| places[operand]).collect();
            let mark = Mark { is_grouped: graph.grouped.contains(&value), ..Mark::default() };
            let node = match &node.op {
                Op::Atom(_) => Node::Input(value),
                Op::Constant(digits) => Node::Constant(literal::exact(digits).map_err(Error::new)?.into()),
                Op::Negate => Node::Negate(operands[0]),
                Op::Binary(op) => Node::Binary(*op, operands[0], operands[1]),
                Op::Choice => Node::Choose(operands[0], operands[1], operands[2]),
                Op::Call(callee) if let Some(function) = graph.callees[*callee].function() => {
                    Node::Math(function, operands)
                }
                Op::Call(_) | Op::Seal(_) => Node::Opaque(numbers[&node.op], operands),
            };
            places[value] = formulas.push_marked(node, mark);
        }
        for (index, hole) in self.holes.iter().enumerate() {
            if is_kept[index] {
                formulas.keep(places[hole.value]);
            }
            formulas.push(Node::Output(index, places[hole.value]));
        }
        Ok(formulas)
    }

    /// `None` if a node cannot be written.
    fn import(&mut self, nodes: &[Node], opaque: &[Op]) -> Option<Vec<Value>> {
        let (mut values, mut holes) = (Vec::with_capacity(nodes.len()), vec![0; self.holes.len()]);
        for node in nodes {
            let op = match *node {
                Node::Negate(_) => Op::Negate,
                Node::Binary(op, ..) => Op::Binary(op),
                Node::Choose(..) => Op::Choice,
                Node::Math(math, _) => {
                    Op::Call(self.graph.callees.iter().position(|own| own.function() == Some(math))?)
                }
                Node::Opaque(number, _) => opaque[number].clone(),
                _ => {
                    values.push(match *node {
                        Node::Input(value) => value,
                        Node::Constant(ref number) => self.rounded(number)?,
                        Node::Output(hole, place) => {
                            holes[hole] = values[place];
                            values[place]
                        }
                        _ => return None,
                    });
                    continue;
                }
            };
            let mut operands = Vec::new();
            for (slot, place) in node.operands().into_iter().enumerate() {
                let as_operand = if op == Op::Choice && slot == 0 { as_test } else { as_number };
                operands.push(as_operand(&mut self.graph, values[place]));
            }
            values.push(self.graph.add(op, operands));
        }
        Some(holes.into_iter().map(|value| as_number(&mut self.graph, value)).collect())
    }

    /// A constant as it will be written. Where the precision may be more than a double's, a fraction stays one.
    fn rounded(&mut self, number: &Number) -> Option<Value> {
        let (bits, language) = (self.precision.bits(), self.unit.language);
        let (x, digits) = (number.to_f64(), &number.to_string());
        let fraction = digits.split_once('/');
        let is_short = |part: &str| part.parse::<i32>().is_ok();
        let text = match (bits, fraction) {
            _ if x != 0.0 && !x.is_normal() || x == 0.0 && !number.value.is_zero() => return None,
            _ if number.to_i64().is_some_and(|n| i32::try_from(n).is_ok() || !language.is_typed()) => digits.into(),
            (Some(32), _) => format!("{:?}", Some(x as f32).filter(|x| x.is_normal())?),
            (Some(64), _) => format!("{x:?}"),
            (_, Some((above, below)))
                if is_short(above) && is_short(below) || bits.is_some() || language.is_fortran() =>
            {
                let [above, below] = [above, below].map(|part| self.graph.constant(part));
                return Some(self.graph.binary(Binary::Div, above, below));
            }
            (None, _) if language.is_c() => format!("{x:?}"),
            _ => digits.into(),
        };
        Some(self.graph.constant(&text))
    }
}

fn as_test(graph: &mut Graph, value: Value) -> Value {
    let zero = graph.constant("0");
    if graph.is_test(value) { value } else { graph.binary(Binary::Ne, value, zero) }
}

fn as_number(graph: &mut Graph, value: Value) -> Value {
    let [one, zero] = ["1", "0"].map(|digits| graph.constant(digits));
    if graph.is_test(value) { graph.add(Op::Choice, vec![value, one, zero]) } else { value }
}
