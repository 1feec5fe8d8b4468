//! Hands the values of the holes to dagopt, and takes its result back into the graph.

use dagopt::{
    Algebra, Arith, Binary, Error, Formulas, Level, Node, Number, Options, ParseOptions, Platform, Precision, Program,
};
use dagopt_core::literal;
use rustc_hash::FxHashMap;

use super::graph::{Callee, Graph, Op, Value};
use super::price::Price;
use super::reading::Reading;

/// How often holes whose new values do not fit are given their written form, and the rest is optimized again.
const MOST_ATTEMPTS: usize = 3;

/// New values for the holes.
pub(super) struct Solution {
    pub values: Vec<Value>,
    pub price: Price,
    /// Whether they must be computed in an unsigned type, since a signed one could overflow.
    pub wraps: bool,
}

/// The formulas of the holes, and what their nodes stand for.
struct Export {
    formulas: Formulas,
    /// The operations that the optimizer must not look into. It knows each by its place in this list.
    opaque: Vec<Op>,
    /// The constants that were written, by their exact values.
    constants: FxHashMap<String, Value>,
}

impl Reading<'_> {
    /// The fastest values that were found. Sharing equal parts keeps every bit, and so does algebra on integers.
    pub fn solution(&mut self, options: &Options) -> Result<Solution, Error> {
        let written: Vec<Value> = self.found.holes.iter().map(|hole| hole.value).collect();
        let shared = self.finished(written.clone(), false);
        let better = if self.domain.is_integer() {
            let values = self.optimized(&options.clone().level(options.level.max(Level::O2)), &[])?;
            values.map(|values| {
                let wraps = self.may_overflow(&written, &values);
                self.finished(values, wraps)
            })
        } else if self.typing.regroups {
            self.regrouped(options)?.map(|values| self.finished(values, false))
        } else {
            None
        };
        Ok(better.filter(|better| better.price.time < shared.price.time).unwrap_or(shared))
    }

    fn finished(&mut self, mut values: Vec<Value>, wraps: bool) -> Solution {
        if self.typing.semantics.shares_values {
            values = self.with_own_objects(values);
        }
        Solution { price: self.price_with(&values), values, wraps }
    }

    /// `None` if the result cannot be written in this function.
    fn regrouped(&mut self, options: &Options) -> Result<Option<Vec<Value>>, Error> {
        let mut is_kept = self.fragile_holes();
        if options.algebra == Algebra::Exact {
            is_kept.fill(false);
        }
        let options = options.clone().platform(self.platform(options));
        for _ in 0..MOST_ATTEMPTS {
            if is_kept.iter().all(|&is_kept| is_kept) {
                break;
            }
            let Some(mut values) = self.optimized(&options, &is_kept)? else { break };
            let misfits = self.keep_shapes(&mut values);
            if misfits.is_empty() {
                return Ok(Some(values));
            }
            misfits.into_iter().for_each(|hole| is_kept[hole] = true);
        }
        Ok(None)
    }

    /// The holes for which `is_kept` holds keep their written form.
    fn optimized(&mut self, options: &Options, is_kept: &[bool]) -> Result<Option<Vec<Value>>, Error> {
        let Some(export) = self.export(is_kept, options.algebra == Algebra::Stable) else { return Ok(None) };
        let arith = if self.domain.is_integer() { Arith::I64 } else { Arith::Real };
        let Ok(program) = Program::new(&export.formulas, &ParseOptions::default().arith(arith)) else {
            return Ok(None);
        };
        let optimized = program.optimize(options)?;
        // An error here means that no input lay in the domain. The optimizer has still checked each part.
        if program.test(&optimized).is_ok_and(|comparison| !comparison.is_equivalent()) {
            return Ok(None);
        }
        Ok(optimized.nodes().ok().and_then(|nodes| self.import(&nodes, &export)))
    }

    /// The function may have no name for a function that it does not call. Where it has `pow`, it has `sqrt`.
    fn platform(&mut self, options: &Options) -> Platform {
        let precision = match self.number_type() {
            ty if ty.bits() == Some(32) || ty.may_be_single => Precision::Single,
            // The file does not say, so the caller may.
            ty if ty.bits().is_none() || !self.typing.semantics.is_typed => options.platform.precision,
            _ => Precision::Double,
        };
        let graph = &mut self.graph;
        if let Some(pow) = graph.callees.iter().find(|callee| callee.is_known && callee.name == "pow") {
            let spelling = pow.spelling.replace("pow", "sqrt");
            graph.callees.push(Callee { spelling, name: "sqrt", keeps_type: false, ..*pow });
        }
        // In Python a root of a negative number is complex if it is written as a power.
        let is_root =
            |node: &super::graph::Node| node.op == Op::Binary(Binary::Pow) && graph.integer(node.operands[1]).is_none();
        let semantics = self.typing.semantics;
        let is_complex = semantics.turns_complex || !semantics.is_typed && graph.nodes.iter().any(is_root);
        Platform::ANY
            .precision(precision)
            .complex(is_complex)
            .functions(graph.callees.iter().filter_map(Callee::function))
    }

    /// For each node, whether it is a constant that the optimizer must take for an input.
    fn hidden_constants(&self) -> Vec<bool> {
        /// A constant with more bits than this may round differently in each precision.
        const EXACT_BITS: i32 = 10;
        let (graph, mut sizes) = (&self.graph, Vec::<Option<f64>>::new());
        let is_emulated = matches!(self.number_type().bits(), Some(32 | 64));
        let mut hidden = Vec::new();
        for node in &graph.nodes {
            let operand = |slot: usize| sizes[node.operands[slot]];
            let size = match &node.op {
                Op::Constant(digits) => digits.parse().ok(),
                Op::Negate => operand(0),
                Op::Binary(Binary::Div) => operand(0).zip(operand(1)).map(|(a, b)| a / b),
                _ => None,
            };
            let is_exact = size.is_some_and(|size| (size * 2_f64.powi(EXACT_BITS)).fract() == 0.0);
            // Among real numbers zero has no sign, and `0 * x` is never NaN.
            let is_zero = matches!(node.op, Op::Constant(_)) && size == Some(0.0);
            hidden.push(self.domain.is_real() && (is_zero || node.traits.is_constant && !is_emulated && !is_exact));
            sizes.push(size);
        }
        hidden
    }

    /// An input has the number of its value in the graph, and an output that of its hole.
    fn export(&self, is_kept: &[bool], keeps_groups: bool) -> Option<Export> {
        let (graph, hidden) = (&self.graph, self.hidden_constants());
        let (callees, scopes) = (0..graph.callees.len(), 0..self.scopes.0.len());
        let opaque: Vec<Op> = callees.map(Op::Call).chain(scopes.map(Op::Seal)).collect();
        let numbers: FxHashMap<&Op, usize> = opaque.iter().zip(0..).collect();
        let (mut formulas, mut constants) = (Formulas::default(), FxHashMap::default());
        let (uses, mut places) =
            (graph.uses(self.found.holes.iter().map(|hole| hole.value)), vec![0; graph.nodes.len()]);
        for (value, node) in graph.nodes.iter().enumerate().filter(|&(value, _)| uses[value] > 0) {
            // To the optimizer `2` and `2.0` are one number, but a function of Python may give back the one that it gets.
            let passes_on = !self.typing.semantics.is_typed
                && match node.op {
                    Op::Call(callee) => !graph.callees[callee].is_known,
                    Op::Choice => true,
                    _ => false,
                };
            let place = |&operand: &Value| {
                if passes_on && graph[operand].traits.is_constant {
                    formulas.push(Node::Input(operand))
                } else {
                    places[operand]
                }
            };
            let operands: Vec<usize> = node.operands.iter().map(place).collect();
            places[value] = formulas.push(match &node.op {
                _ if hidden[value] => Node::Input(value),
                Op::Atom(_) => Node::Input(value),
                Op::Constant(digits) => {
                    let number = Number::from(literal::exact(digits).ok()?);
                    constants.entry(number.to_string()).or_insert(value);
                    Node::Constant(number)
                }
                Op::Negate => Node::Negate(operands[0]),
                Op::Binary(op) => Node::Binary(*op, operands[0], operands[1]),
                Op::Choice => Node::Choose(operands[0], operands[1], operands[2]),
                Op::Call(callee) if let Some(function) = graph.callees[*callee].function() => {
                    Node::Math(function, operands)
                }
                Op::Call(_) | Op::Seal(_) => Node::Opaque(numbers[&node.op], operands),
            });
            if keeps_groups && self.domain.is_real() && graph.grouped.contains(&value) {
                formulas.keep(places[value]);
            }
        }
        for (index, hole) in self.found.holes.iter().enumerate() {
            if is_kept.get(index) == Some(&true) {
                formulas.keep(places[hole.value]);
            }
            formulas.push(Node::Output(index, places[hole.value]));
        }
        Some(Export { formulas, opaque, constants })
    }

    /// `None` if a node cannot be written.
    fn import(&mut self, nodes: &[Node], export: &Export) -> Option<Vec<Value>> {
        let (mut values, mut holes) = (Vec::with_capacity(nodes.len()), vec![0; self.found.holes.len()]);
        for node in nodes {
            let value = match *node {
                Node::Input(value) => value,
                Node::Constant(ref number) => match export.constants.get(&number.to_string()) {
                    Some(&written) => written,
                    None => self.rounded(number)?,
                },
                Node::Output(hole, place) => {
                    holes[hole] = as_number(&mut self.graph, values[place]);
                    values[place]
                }
                _ => {
                    let operands = node.operands().into_iter().map(|place| values[place]).collect();
                    self.operation(node, operands, export)?
                }
            };
            values.push(value);
        }
        Some(holes)
    }

    fn operation(&mut self, node: &Node, mut operands: Vec<Value>, export: &Export) -> Option<Value> {
        let (graph, style) = (&mut self.graph, self.unit.rules.style.as_ref()?);
        let has_power =
            !style.power_is_call || graph.callees.iter().any(|callee| callee.is_known && callee.name == "pow");
        let op = match *node {
            Node::Negate(_) => Op::Negate,
            Node::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul), ..) => Op::Binary(op),
            _ if self.domain.is_integer() => return None,
            Node::Binary(Binary::Pow, ..) if !has_power => return None,
            Node::Binary(op, ..) => Op::Binary(op),
            Node::Choose(..) if style.choice.is_some() => Op::Choice,
            Node::Math(math, _) => Op::Call(graph.callees.iter().position(|own| own.function() == Some(math))?),
            Node::Opaque(number, _) => export.opaque[number].clone(),
            _ => return None,
        };
        for (slot, operand) in operands.iter_mut().enumerate() {
            *operand = match (&op, slot) {
                (Op::Choice, 0) => as_test(graph, *operand),
                (Op::Binary(Binary::Pow), 1)
                    if let Some(n) = graph.integer(*operand)
                        && style.has_integer_powers =>
                {
                    graph.constant(&n.to_string())
                }
                _ => as_number(graph, *operand),
            };
        }
        Some(graph.add(op, operands))
    }

    /// A constant as it will be written. Where the precision may be more than a double's, a fraction stays one.
    fn rounded(&mut self, number: &Number) -> Option<Value> {
        let (x, digits) = (number.to_f64(), number.to_string());
        if number.to_i64().is_some_and(|n| n.unsigned_abs() <= i32::MAX as u64) {
            return Some(self.graph.constant(&digits));
        } else if self.domain.is_integer() || !x.is_normal() {
            return None;
        }
        let text = match (self.number_type().bits(), digits.split_once('/')) {
            (Some(32), _) => format!("{:?}", Some(x as f32).filter(|x| x.is_normal())?),
            (Some(64), _) => format!("{x:?}"),
            (_, Some((above, below))) => {
                let [above, below] = [above, below].map(|part| self.graph.constant(part));
                return Some(self.graph.binary(Binary::Div, above, below));
            }
            _ => digits,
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
