//! From formulas to instructions, in the order of the formulas.

use dagopt_core::{Binary, Error, Formulas, Math, Node, Precision, Relation};

use super::{Builder, Condition, Instruction, Op, Value};
use crate::math::{self, Function};
use crate::say;

/// The instructions of a function, and how many rows they read and write.
pub struct Lowered {
    pub code: Vec<Instruction>,
    pub inputs: usize,
    pub outputs: usize,
}

struct Lowering<'a> {
    builder: &'a Builder,
    formulas: &'a Formulas,
    precision: Precision,
    readers: Vec<u32>,
    /// One for each node so far. An output has that of its operand.
    values: Vec<Value<'a>>,
}

pub fn lower(formulas: &Formulas, precision: Precision) -> Result<Lowered, Error> {
    let (mut inputs, mut readers) = (0, vec![0; formulas.nodes.len()]);
    let mut written = Vec::new();
    for (place, node) in formulas.nodes.iter().enumerate() {
        let operands = node.operands();
        // Each input and each output has a node, so none can have a higher number.
        let has_wrong_number = matches!(*node, Node::Input(n) | Node::Output(n, _) if n >= formulas.nodes.len());
        if has_wrong_number || place >= formulas.marks.len() || operands.iter().any(|&operand| operand >= place) {
            return Err(Error::new(say::not_compilable(place)));
        }
        operands.iter().for_each(|&operand| readers[operand] += 1);
        match *node {
            Node::Input(number) => inputs = inputs.max(number + 1),
            Node::Output(number, _) => written.push(number),
            _ => {}
        }
    }
    written.sort_unstable();
    if let Some(number) = (0..written.len()).find(|&number| written[number] != number) {
        return Err(Error::new(say::missing_output(number)));
    }
    let builder = Builder::default();
    let mut lowering = Lowering { builder: &builder, formulas, precision, readers, values: Vec::new() };
    for (place, node) in formulas.nodes.iter().enumerate() {
        let value = lowering.node(place, node, inputs).ok_or_else(|| Error::new(say::not_compilable(place)))?;
        lowering.values.push(value);
    }
    Ok(Lowered { code: builder.finish(), inputs, outputs: written.len() })
}

impl<'a> Lowering<'a> {
    fn node(&self, place: usize, node: &Node, inputs: usize) -> Option<Value<'a>> {
        let values = &self.values;
        Some(match *node {
            Node::Input(number) => self.builder.apply(Op::Load(number as u32), self.precision, &[]),
            Node::Output(number, value) => {
                values[value].unary(Op::Store((inputs + number) as u32));
                values[value]
            }
            Node::Constant(ref number) => self.builder.number(number.to_f64(), self.precision),
            Node::Negate(x) => -values[x],
            Node::Choose(condition, a, b) => values[condition].truth().choose(values[a], values[b]),
            Node::Binary(Binary::Add, a, b) => self.sum(place, a, b, false),
            Node::Binary(Binary::Sub, a, b) => self.sum(place, a, b, true),
            Node::Binary(operator, a, b) => binary(operator, values[a], values[b])?,
            Node::Math(function, ref operands) if operands.len() == function.arity() => {
                call(function, values[operands[0]], values[operands[operands.len() - 1]])
            }
            _ => return None,
        })
    }

    /// A product that is fused is computed as well, but nothing then needs that instruction.
    fn sum(&self, place: usize, a: usize, b: usize, subtracts: bool) -> Value<'a> {
        let (left, right) = (self.values[a], self.values[b]);
        let signed = |value: Value<'a>| if subtracts { -value } else { value };
        if !self.formulas.marks[place].is_fragile {
            // Of two products the later is fused, since its factors are more likely to be in registers.
            match (self.factors(a), self.factors(b)) {
                (Some([x, y]), other) if other.is_none() || a > b => return x.mul_add(y, signed(right)),
                (_, Some([x, y])) => return signed(x).mul_add(y, left),
                _ => {}
            }
        }
        if subtracts { left - right } else { left + right }
    }

    /// The factors of a product, or of its negation, if it has one reader and need not be rounded.
    fn factors(&self, place: usize) -> Option<[Value<'a>; 2]> {
        let is_free = |place: usize| self.readers[place] == 1 && !self.formulas.marks[place].is_fragile;
        let product = if let Node::Negate(operand) = self.formulas.nodes[place] { operand } else { place };
        let Node::Binary(Binary::Mul, a, b) = self.formulas.nodes[product] else { return None };
        if !is_free(place) || !is_free(product) {
            return None;
        }
        Some([if product == place { self.values[a] } else { -self.values[a] }, self.values[b]])
    }
}

fn binary<'a>(operator: Binary, a: Value<'a>, b: Value<'a>) -> Option<Value<'a>> {
    let number = |condition: Condition<'a>| condition.choose(1.0, 0.0);
    Some(match operator {
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Rem => math::apply(Function::Rem, a, b),
        Binary::Pow => math::apply(Function::Pow, a, b),
        Binary::Lt => number(a.less(b)),
        Binary::Le => number(a.less_or_equal(b)),
        Binary::Gt => number(a.greater(b)),
        Binary::Ge => number(a.greater_or_equal(b)),
        Binary::Eq if b.is(0.0) => number(a.truth().negated()),
        Binary::Eq => number(a.equal(b)),
        Binary::Ne => number(a.equal(b).negated()),
        _ => return None,
    })
}

/// A function of one argument has it twice.
fn call<'a>(function: Math, x: Value<'a>, y: Value<'a>) -> Value<'a> {
    if let Some(extreme) = function.extreme() {
        let picks_second = if extreme.relation == Relation::Lt { y.less(x) } else { y.greater(x) };
        let picked = picks_second.choose(y, x);
        return match extreme.tested_slot {
            Some(slot) => [x, y][slot].equal([x, y][slot]).choose(picked, y),
            None => picked,
        };
    }
    match function {
        Math::Abs => x.abs(),
        Math::Sqrt => x.sqrt(),
        Math::Floor => x.floor(),
        Math::Ceil => x.unary(Op::Ceil),
        Math::Sign => x.greater(0.0).choose(1.0, x.less(0.0).choose(-1.0, x)),
        _ => math::apply(Function::Math(function), x, y),
    }
}
