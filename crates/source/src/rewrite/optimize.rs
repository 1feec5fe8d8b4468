//! Hands the values of the holes to dagopt, and takes its result back into the graph.

use dagopt::{Argument, Binary, Builder, Error, Operation, Options, ParseOptions, Precision, Program};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Op, Value};
use super::reading::{Context, Reading};
use crate::Language;

/// How often holes whose new values do not fit are given their written form, and the rest is optimized again.
const MOST_ATTEMPTS: usize = 3;

impl Reading<'_> {
    /// The new value of each hole. `None` if the result cannot be written in this function.
    /// If `is_fragile`, each keeps its written form, and only equal parts are shared.
    pub fn optimized(&mut self, options: &Options, is_fragile: bool) -> Result<Option<Vec<Value>>, Error> {
        let (written, mut is_kept) = (self.graph.nodes.len(), vec![is_fragile; self.holes.len()]);
        for _ in 0..MOST_ATTEMPTS {
            let program = self.program(&is_kept)?;
            let precision = if self.precision.bits() == Some(32) { Precision::Single } else { Precision::Double };
            let optimized = program.optimize(&options.clone().precision(precision))?;
            // An error here means that no input lay in the domain. The optimizer has still checked each part.
            if program.test(&optimized).is_ok_and(|comparison| !comparison.is_equivalent()) {
                return Ok(None);
            }
            let Some(mut values) = self.import(&optimized) else { return Ok(None) };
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

    fn program(&self, is_kept: &[bool]) -> Result<Program, Error> {
        let (graph, mut builder) = (&self.graph, Builder::new(&ParseOptions::default().pure(["*"])));
        let (uses, mut built) = (graph.uses(self.holes.iter().map(|hole| hole.value)), FxHashMap::default());
        for (value, node) in graph.nodes.iter().enumerate().filter(|&(value, _)| uses[value] > 0) {
            let operands: Vec<dagopt::Value> = node.operands.iter().map(|operand| built[operand]).collect();
            let new = match &node.op {
                Op::Atom(_) => builder.variable(&format!("a{value}")),
                Op::Constant(digits) => builder.constant(digits),
                Op::Negate => builder.negate(operands[0]),
                Op::Binary(op) => builder.binary(*op, operands[0], operands[1]),
                Op::Choice => builder.choose(operands[0], operands[1], operands[2]),
                Op::Call(callee) => builder
                    .call(&graph.callees[*callee].known_as.map_or(format!("call{callee}"), String::from), &operands),
                Op::Seal(scope) => builder.call(&format!("seal{scope}"), &operands),
            };
            built.insert(value, new);
        }
        for (index, hole) in self.holes.iter().enumerate() {
            let value = if is_kept[index] { builder.keep(built[&hole.value]) } else { built[&hole.value] };
            builder.assign(&format!("h{index}"), value);
        }
        builder.finish()
    }

    fn import(&mut self, program: &Program) -> Option<Vec<Value>> {
        let mut values: FxHashMap<String, Value> = FxHashMap::default();
        for statement in program.statements() {
            let mut operands = Vec::new();
            for (slot, operand) in statement.operands.iter().enumerate() {
                let value = match operand {
                    Argument::Variable(name) => {
                        values.get(name).copied().or_else(|| name.strip_prefix('a')?.parse().ok())?
                    }
                    Argument::Constant(digits) => self.rounded(digits)?,
                    _ => return None,
                };
                operands.push(match statement.operation {
                    Operation::Copy => value,
                    Operation::Choose if slot == 0 => as_test(&mut self.graph, value),
                    _ => as_number(&mut self.graph, value),
                });
            }
            let op = match statement.operation {
                Operation::Copy => None,
                Operation::Negate => Some(Op::Negate),
                Operation::Binary(op) => Some(Op::Binary(op)),
                Operation::Choose => Some(Op::Choice),
                Operation::Call(name) => self.called(&name, &mut operands)?,
                _ => return None,
            };
            values.insert(statement.target?, op.map_or(operands[0], |op| self.graph.add(op, operands)));
        }
        (0..self.holes.len()).map(|hole| Some(as_number(&mut self.graph, *values.get(&format!("h{hole}"))?))).collect()
    }

    /// The inner `None` stands for `keep`, which computes nothing.
    fn called(&mut self, name: &str, operands: &mut Vec<Value>) -> Option<Option<Op>> {
        let numbered = |prefix: &str| name.strip_prefix(prefix)?.parse().ok();
        let known = self.graph.callees.iter().position(|callee| callee.known_as == Some(name));
        Some(match (numbered("call").or(known), numbered("seal"), name) {
            (Some(callee), ..) => Some(Op::Call(callee)),
            (_, Some(scope), _) => Some(Op::Seal(scope)),
            (.., "keep") => None,
            // An identity has brought in a function that this file may have no name for, so it is undone.
            (.., "abs") => {
                *operands = vec![self.graph.add(Op::Binary(Binary::Mul), vec![operands[0]; 2])];
                self.called("sqrt", operands)?
            }
            (.., "tan" | "tanh" | "sin") => {
                let (names, op) = match name {
                    "tan" => (["sin", "cos"], Binary::Div),
                    "tanh" => (["sinh", "cosh"], Binary::Div),
                    _ => (["tan", "cos"], Binary::Mul),
                };
                let callees =
                    names.map(|name| self.graph.callees.iter().position(|callee| callee.known_as == Some(name)));
                *operands =
                    [callees[0]?, callees[1]?].map(|callee| self.graph.add(Op::Call(callee), operands.clone())).into();
                Some(Op::Binary(op))
            }
            // The root has come from a power, and the function may have no name for it.
            (.., "sqrt") => match self
                .graph
                .callees
                .iter()
                .find(|callee| callee.known_as == Some("pow"))
                .map(|pow| pow.spelling.replace("pow", "sqrt"))
            {
                Some(spelling) => {
                    self.graph.callees.push(super::graph::Callee {
                        spelling,
                        known_as: Some("sqrt"),
                        keeps_type: false,
                    });
                    Some(Op::Call(self.graph.callees.len() - 1))
                }
                None => {
                    operands.push(self.graph.constant("0.5"));
                    Some(Op::Binary(Binary::Pow))
                }
            },
            _ => return None,
        })
    }

    /// A constant as it will be written. Where the precision may be more than a double's, a fraction stays one.
    fn rounded(&mut self, digits: &str) -> Option<Value> {
        let (bits, language) = (self.precision.bits(), self.unit.language);
        let fraction = digits.split_once('/');
        let x = if fraction.is_some() { digits.parse::<RBig>().ok()?.to_f64().value() } else { digits.parse().ok()? };
        let is_short = |part: &str| part.parse::<i32>().is_ok();
        let text = match (bits, fraction) {
            _ if x != 0.0 && !x.is_normal() || x == 0.0 && digits != "0" => return None,
            _ if is_short(digits) || !language.is_typed() && digits.parse::<i64>().is_ok() => digits.into(),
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

    /// Where operands may be arrays, `x - x` is not `0` but `0 * x`, so a value that has lost an operand gets that
    /// added. Returns the holes that would still get another shape or type.
    fn keep_shapes(&mut self, values: &mut [Value]) -> Vec<usize> {
        let (graph, language) = (&mut self.graph, self.unit.language);
        if language.is_typed() {
            return Vec::new();
        }
        let mut arrays: Vec<Vec<u64>> = Vec::new();
        for node in &graph.nodes {
            let mut bits = Vec::new();
            if let (Op::Atom(atom), false) = (&node.op, node.traits.is_scalar) {
                bits.resize(atom / 64, 0);
                bits.push(1 << (atom % 64));
            }
            for &operand in &node.operands {
                bits.resize(bits.len().max(arrays[operand].len()), 0);
                bits.iter_mut().zip(&arrays[operand]).for_each(|(own, other)| *own |= other);
            }
            arrays.push(bits);
        }
        let (zero, mut misfits) = (graph.constant("0"), Vec::new());
        for (index, (hole, value)) in self.holes.iter().zip(values).enumerate() {
            let reads = |value: Value, atom: usize| {
                arrays[value].get(atom / 64).is_some_and(|bits| bits >> (atom % 64) & 1 == 1)
            };
            let is_widened =
                language == Language::Python && graph[*value].traits.is_float && !graph[hole.value].traits.is_float;
            let changed: Vec<usize> =
                (0..self.memory.atoms.len()).filter(|&atom| reads(hole.value, atom) != reads(*value, atom)).collect();
            if is_widened || changed.iter().any(|&atom| reads(*value, atom)) {
                misfits.push(index);
                continue;
            }
            for atom in changed {
                let nothing = graph.binary(Binary::Mul, zero, self.memory.atoms[atom].value);
                *value = if *value == zero { nothing } else { graph.binary(Binary::Add, *value, nothing) };
            }
        }
        misfits
    }

    /// Keeps Python's types. A float stays a float, a new array stays one of its own, and no new operation can
    /// overflow an array of small integers: `0.5*a + 0.5*b` must not become `0.5*(a + b)`.
    fn with_python_types(&mut self, values: Vec<Value>, written: usize) -> Vec<Value> {
        let (graph, holes) = (&mut self.graph, &self.holes);
        let uses = graph.uses(values.iter().copied());
        let in_integers = graph.uses(
            values.iter().zip(holes).filter(|(_, hole)| !graph[hole.value].traits.is_float).map(|(&value, _)| value),
        );
        let (mut typed, mut floats): (Vec<Value>, FxHashMap<Value, Value>) =
            ((0..uses.len()).collect(), FxHashMap::default());
        let float = |graph: &mut Graph, value: Value| match graph.integer(value) {
            Some(n) => graph.constant(&format!("{n}.0")),
            None => {
                let one = graph.constant("1.0");
                graph.binary(Binary::Mul, one, value)
            }
        };
        for value in
            (0..uses.len()).filter(|&value| uses[value] > 0 && !graph[value].operands.is_empty()).collect::<Vec<_>>()
        {
            let (op, mut operands) = (
                graph[value].op.clone(),
                graph[value].operands.iter().map(|&operand| typed[operand]).collect::<Vec<_>>(),
            );
            let can_overflow =
                matches!(op, Op::Negate | Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Pow))
                    && !graph[value].traits.is_constant;
            // The written `x**2` overflows where `x * x` does.
            let two = graph.constant("2");
            let is_square = op == Op::Binary(Binary::Mul) && operands[0] == operands[1];
            let is_new = value >= written && !(is_square && graph.binary(Binary::Pow, operands[0], two) < written);
            if can_overflow
                && is_new
                && in_integers[value] == 0
                && operands.iter().all(|&operand| !graph[operand].traits.is_float)
            {
                let is_free = |operand: &Value| {
                    graph[*operand].traits.is_constant && op != Op::Binary(Binary::Pow) || floats.contains_key(operand)
                };
                let slot = operands.iter().position(is_free).unwrap_or(0);
                operands[slot] = *floats.entry(operands[slot]).or_insert(float(graph, operands[slot]));
            }
            typed[value] = graph.add(op, operands);
        }
        let typed_hole = |(&value, hole): (&Value, &super::reading::Hole)| {
            if graph[hole.value].traits.is_float && !graph[typed[value]].traits.is_float {
                float(graph, typed[value])
            } else {
                typed[value]
            }
        };
        let values: Vec<Value> = values.iter().zip(holes).map(typed_hole).collect();
        let uses = graph.uses(values.iter().copied());
        let own = |(value, hole): (Value, &super::reading::Hole)| {
            let is_shared = uses[value] > 1 || matches!(graph[value].op, Op::Atom(_) | Op::Seal(_));
            if hole.context == Context::Kept && is_shared && !graph[value].traits.is_scalar {
                let one = graph.constant("1");
                return graph.append(Op::Binary(Binary::Mul), vec![one, value]);
            }
            value
        };
        values.into_iter().zip(holes).map(own).collect()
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
