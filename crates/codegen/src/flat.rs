//! A kernel as formulas over numbered inputs and outputs, from which machine code is made.

use std::collections::BTreeMap;

use dagopt_core::limits::COMPILED_ELEMENTS;
use dagopt_core::{Diagnostic, EmitOptions, Error, Formulas, Mark, Node, Place, Precision, Program, Ty};

use super::kernel::{Action, Array, Kernel, Step, Term};
use super::operator::Operator;
use super::{Ability, Language, c, lower, order};
use crate::say;

/// It has no text, so its names and its writer are never asked for.
const LANGUAGE: Language =
    Language { title: "machine code", abilities: &[Ability::MachineNumbers, Ability::Folding], ..c::LANGUAGE };

/// Formulas in an order that keeps few values alive.
pub struct Flat {
    pub formulas: Formulas,
    pub precision: Precision,
    /// The variables, and then the elements that are read.
    pub inputs: Vec<Place>,
    /// The variables, and then every element of the arrays that are written. One that is never stored is zero.
    pub outputs: Vec<Place>,
}

pub fn flatten(program: &Program, options: EmitOptions) -> Result<Flat, Error> {
    let placed = |fault| Error::in_source(vec![fault], &program.source);
    if program.arith.ty().is_int() {
        return Err(Error::new(say::cannot_have(LANGUAGE.title, say::other_arithmetic(program.arith))));
    }
    // As in a batch, both arms of a choice are computed.
    let options = options.batch(true);
    let mut kernel = lower::lower(program, &options, &LANGUAGE).map_err(placed)?;
    kernel.body = order::arrange(std::mem::take(&mut kernel.body));
    expect_flat(&kernel).map_err(placed)?;
    Ok(Flattening::new(&kernel).finish())
}

fn expect_flat(kernel: &Kernel) -> Result<(), Diagnostic> {
    if let Some(callee) = kernel.callees.first() {
        return Err(Diagnostic::new(say::undefined_function(&callee.name)));
    }
    let mut elements = 0u64;
    for (index, array) in kernel.arrays.iter().enumerate() {
        // An element that is only read is a term, and no step.
        if array.extents.contains(&None) || kernel.body.iter().any(|step| step.action == Action::Load(index)) {
            return Err(Diagnostic::new(say::array_not_compilable(&array.name)));
        }
        if array.is_written() {
            elements = elements.saturating_add(size(array));
        }
    }
    if elements > COMPILED_ELEMENTS as u64 {
        return Err(Diagnostic::new(say::too_many_elements(COMPILED_ELEMENTS)));
    }
    Ok(())
}

fn size(array: &Array) -> u64 {
    array.extents.iter().flatten().fold(1, |size, &length| length.saturating_mul(size))
}

/// The element at this place, counted with the last index fastest.
fn element(array: &Array, mut place: u64) -> Place {
    let mut indices = vec![0; array.extents.len()];
    for (index, length) in indices.iter_mut().zip(&array.extents).rev() {
        let length = length.expect("the indices are constants");
        (*index, place) = ((place % length) as i64, place / length);
    }
    Place { name: array.name.clone(), indices }
}

struct Flattening<'a> {
    kernel: &'a Kernel,
    flat: Flat,
    /// The number of the input that each element is.
    elements: BTreeMap<(usize, &'a [u64]), usize>,
    /// For each array that is written, the number of its first output.
    first_outputs: Vec<usize>,
    /// The node of each input that has been read, and of each step so far.
    input_nodes: Vec<Option<usize>>,
    step_nodes: Vec<usize>,
}

impl<'a> Flattening<'a> {
    fn new(kernel: &'a Kernel) -> Flattening<'a> {
        let places = |names: &[String]| names.iter().map(|name| Place::from(name.as_str())).collect::<Vec<_>>();
        let (mut inputs, mut outputs) = (places(&kernel.inputs), places(&kernel.outputs));
        let mut elements = BTreeMap::new();
        for term in kernel.body.iter().flat_map(Step::terms) {
            if let Term::Element(array, subscripts) = term {
                elements.insert((*array, &subscripts[..]), 0);
            }
        }
        for (&(array, subscripts), number) in &mut elements {
            *number = inputs.len();
            let indices = subscripts.iter().map(|&subscript| subscript as i64).collect();
            inputs.push(Place { name: kernel.arrays[array].name.clone(), indices });
        }
        let mut first_outputs = Vec::new();
        for array in &kernel.arrays {
            first_outputs.push(outputs.len());
            if array.is_written() {
                outputs.extend((0..size(array)).map(|place| element(array, place)));
            }
        }
        let precision = if kernel.ty == Ty::F32 { Precision::Single } else { Precision::Double };
        let input_nodes = vec![None; inputs.len()];
        let flat = Flat { formulas: Formulas::default(), precision, inputs, outputs };
        Flattening { kernel, flat, elements, first_outputs, input_nodes, step_nodes: Vec::new() }
    }

    fn finish(mut self) -> Flat {
        let mut has_value = vec![false; self.flat.outputs.len()];
        for step in &self.kernel.body {
            let node = self.node(step);
            if let Node::Output(number, _) = node {
                has_value[number] = true;
            }
            let mark = Mark { is_fragile: step.is_fragile || self.kernel.is_strict, ..Mark::default() };
            self.step_nodes.push(self.flat.formulas.push_marked(node, mark));
        }
        let zero = self.term(&Term::Float(0.0));
        for number in (0..has_value.len()).filter(|&number| !has_value[number]) {
            self.flat.formulas.push(Node::Output(number, zero));
        }
        // An input that nothing reads is still one.
        for number in 0..self.flat.inputs.len() {
            self.input(number);
        }
        self.flat
    }

    fn node(&mut self, step: &'a Step) -> Node {
        let values = step.operands.iter().filter(|term| !matches!(term, Term::Index(_)));
        let operands: Vec<usize> = values.map(|term| self.term(term)).collect();
        match step.action {
            Action::Apply(Operator::Float(op)) => Node::applying(op.op(), &operands).expect("it is arithmetic"),
            Action::Choose => Node::Choose(operands[0], operands[1], operands[2]),
            Action::Output(number) => Node::Output(number, operands[0]),
            Action::Store(array) => {
                let mut place = 0;
                for (subscript, length) in step.operands.iter().zip(self.kernel.arrays[array].extents.iter().flatten())
                {
                    let Term::Index(index) = subscript else { unreachable!("the indices are constants") };
                    place = place * length + index;
                }
                Node::Output(self.first_outputs[array] + place as usize, operands[0])
            }
            Action::Apply(Operator::Integer(_))
            | Action::Call(_)
            | Action::Load(_)
            | Action::Part(_)
            | Action::Loop => {
                unreachable!("these were refused, or never made")
            }
        }
    }

    fn term(&mut self, term: &'a Term) -> usize {
        match term {
            Term::Step(step) => self.step_nodes[*step],
            Term::Input(number) => self.input(*number),
            Term::Element(array, subscripts) => self.input(self.elements[&(*array, &subscripts[..])]),
            Term::Float(x) => self.flat.formulas.push(Node::Constant((*x).into())),
            Term::Integer(_) | Term::Exact(_) | Term::Index(_) | Term::Lazy(_) => unreachable!("these are no floats"),
        }
    }

    /// An input is read just before its first use.
    fn input(&mut self, number: usize) -> usize {
        *self.input_nodes[number].get_or_insert_with(|| self.flat.formulas.push(Node::Input(number)))
    }
}
