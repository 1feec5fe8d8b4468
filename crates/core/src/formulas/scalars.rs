//! Formulas in which each element of an array is as good as a variable, since all indices are constants.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Formulas, Node, Obstacle};
use crate::Program;
use crate::ir::{Head, Op, Role, Var, eval};
use crate::limits::FOLDED_BITS;
use crate::number::Value;

/// A variable, or an element at constant indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub name: String,
    pub indices: Vec<i64>,
}

impl From<&str> for Place {
    fn from(name: &str) -> Place {
        Place { name: name.into(), indices: Vec::new() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)?;
        self.indices.iter().try_for_each(|index| write!(out, "[{index}]"))
    }
}

/// A place and its value.
#[derive(Clone, Debug)]
pub struct Placed<T = usize> {
    pub place: Place,
    pub value: T,
}

/// Formulas as functions of scalar inputs.
pub struct Scalars {
    pub formulas: Formulas,
    /// For each node, the first one that has its value. A load may have that of an earlier load, or of a store.
    pub same_as: Vec<usize>,
    /// The exact value of each node that is made of constants alone.
    pub constants: Vec<Option<Value>>,
    /// In the order of their nodes.
    pub inputs: Vec<Placed>,
    /// The live variables in the order of their first assignments, and then the elements likewise.
    pub results: Vec<Placed>,
    /// The last value of each live variable and of each element that is met.
    pub values: FxHashMap<Place, usize>,
}

impl Scalars {
    /// A computed index is an obstacle too, with the operator [`Op::Offset`].
    pub fn of(program: &Program) -> Result<Scalars, Obstacle> {
        let ((formulas, end), function, ty) = (Formulas::of(program), &program.functions[0], program.arith.ty());
        let (mut same_as, mut constants) = (Vec::<usize>::new(), Vec::<Option<Value>>::new());
        let (mut inputs, mut written, mut values) = (Vec::new(), Vec::new(), FxHashMap::<Place, usize>::default());
        let mut is_written = FxHashSet::default();
        for (index, node) in formulas.nodes.iter().enumerate() {
            let place = |name: &str, indices: &[usize]| {
                let indices = indices.iter().map(|&index| constants[index].as_ref()?.to_i64()).collect::<Option<_>>();
                let obstacle = Obstacle { head: Head::new(Op::Offset, ty), span: formulas.marks[index].span };
                Ok(Place { name: name.into(), indices: indices.ok_or(obstacle)? })
            };
            let mut first = index;
            match node {
                Node::Variable(name) => inputs.push(Placed { place: place(name, &[])?, value: index }),
                Node::Load(array, indices) => {
                    first = *values.entry(place(array, indices)?).or_insert_with_key(|place| {
                        inputs.push(Placed { place: place.clone(), value: index });
                        index
                    });
                }
                Node::Store(array, indices, value) => {
                    let place = place(array, indices)?;
                    values.insert(place.clone(), same_as[*value]);
                    let var = Var(function.frame.names.find(array).expect("it is an array of the program"));
                    if !function.role(var).is(Role::SCRATCH) && is_written.insert(place.clone()) {
                        written.push(place);
                    }
                }
                Node::Assign(name, value) => _ = values.insert(name.as_str().into(), same_as[*value]),
                _ => {}
            }
            constants.push(match node {
                _ if first != index => constants[first].clone(),
                Node::Constant(number) => Some(number.value.clone()),
                &Node::Choose(condition, a, b) => {
                    constants[condition].as_ref().and_then(|test| constants[if test.is_zero() { b } else { a }].clone())
                }
                _ => node.arithmetic().and_then(|op| {
                    let operands = node.operands().into_iter().map(|operand| constants[operand].as_ref());
                    let operands: SmallVec<[&Value; 2]> = operands.collect::<Option<_>>()?;
                    eval::apply(Head::new(op, ty), &operands, FOLDED_BITS).ok()
                }),
            });
            same_as.push(first);
        }
        end?;
        let variables = function.frame.interface.outputs.iter().map(|&var| Place::from(function.name(var)));
        // A variable that is assigned only after a `return` is no result.
        let placed = |place| Some(Placed { value: *values.get(&place)?, place });
        let results = variables.chain(written).filter_map(placed).collect();
        Ok(Scalars { formulas, same_as, constants, inputs, results, values })
    }
}
