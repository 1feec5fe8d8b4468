//! What a block takes and gives. It is found from the code as written, so that optimizing never changes it.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Frame, Function, Op, Role, Var};
use crate::Program;

#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The variables that are read before they are assigned.
    pub inputs: Vec<Var>,
    /// The results, in the order of their first assignments.
    pub outputs: Vec<Var>,
    /// Whether the inputs are parameters, which have an order of their own.
    pub has_ordered_inputs: bool,
    pub arrays: Vec<ArrayUse>,
    /// The symbol of each pure function, and how many arguments its first call has.
    pub functions: Vec<(u32, usize)>,
}

#[derive(Clone, Debug)]
pub struct ArrayUse {
    pub var: Var,
    /// For each index, one more than its largest value, unless it is computed somewhere.
    pub extents: Vec<Option<u64>>,
    pub is_written: bool,
    /// Whether it reads an element that it may not have stored.
    pub is_read: bool,
    /// Whether the block only reads elements that it has stored, and nobody needs them afterwards.
    pub is_local: bool,
}

impl ArrayUse {
    pub fn has_constant_indices(&self) -> bool {
        self.extents.iter().all(Option::is_some)
    }
}

impl Interface {
    pub fn of(function: &Function, frame: &Frame) -> Interface {
        let mut interface = Interface::default();
        let (mut has_value, mut is_output) = (vec![false; frame.roles.len()], vec![false; frame.roles.len()]);
        let mut is_called = vec![false; frame.symbols.len()];
        let (mut places, mut stored) = (FxHashMap::default(), FxHashSet::default());
        let role = |var: Var| frame.roles[var.index()];
        for instr in &function.code {
            let (op, operands) = (instr.head.op, function.operands(instr));
            for var in function.reads(instr) {
                if !std::mem::replace(&mut has_value[var.index()], true) && !role(var).is(Role::ARRAY) {
                    interface.inputs.push(var);
                }
            }
            if let Some(dest) = instr.dest.some() {
                has_value[dest.index()] = true;
                if role(dest).is(Role::RESULT) && !std::mem::replace(&mut is_output[dest.index()], true) {
                    interface.outputs.push(dest);
                }
            }
            if op == Op::PureCall && !std::mem::replace(&mut is_called[instr.head.aux as usize], true) {
                interface.functions.push((instr.head.aux, operands.len()));
            }
            let base = matches!(op, Op::Load | Op::Store).then(|| operands[0].var()).flatten();
            let Some(var) = base.filter(|&base| role(base).is(Role::ARRAY)) else { continue };
            let indices = &operands[1..operands.len() - usize::from(op == Op::Store)];
            let place = *places.entry(var).or_insert_with(|| {
                let (extents, is_local) = (vec![Some(0); indices.len()], role(var).is(Role::SCRATCH));
                interface.arrays.push(ArrayUse { var, extents, is_written: false, is_read: false, is_local });
                interface.arrays.len() - 1
            });
            let array = &mut interface.arrays[place];
            for (extent, &index) in array.extents.iter_mut().zip(indices) {
                let index = function.value(index).and_then(|value| u64::try_from(value.to_i64()?).ok());
                *extent = extent.zip(index).map(|(extent, index)| extent.max(index + 1));
            }
            array.is_written |= op == Op::Store;
            if op == Op::Store && !array.is_read {
                stored.insert(&operands[..operands.len() - 1]);
            }
            array.is_read =
                array.is_read || op == Op::Load && !(array.has_constant_indices() && stored.contains(operands));
            array.is_local &= array.has_constant_indices() && !array.is_read;
        }
        interface
    }
}

/// Compares by character, but a run of digits by its value: `x2` comes before `x10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn pieces(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| {
            let digits = &piece[piece.iter().take_while(|&&byte| byte == b'0').count()..];
            (if piece[0].is_ascii_digit() { b'0' } else { piece[0] }, digits.len(), digits)
        })
    }
    pieces(a).cmp(pieces(b)).then(a.cmp(b))
}

impl Function {
    /// The interface, with all but the outputs in the order of their names.
    pub fn sorted_interface(&self) -> Interface {
        let mut interface = self.frame.interface.clone();
        if !interface.has_ordered_inputs {
            interface.inputs.sort_by(|&a, &b| natural_order(self.name(a), self.name(b)));
        }
        interface.arrays.sort_by(|a, b| natural_order(self.name(a.var), self.name(b.var)));
        interface.functions.sort_by(|a, b| natural_order(self.symbol(a.0), self.symbol(b.0)));
        interface
    }

    /// Whether the block ends by returning a value.
    pub fn returns_value(&self) -> bool {
        let end = self.code.iter().find(|instr| instr.head.op.ends_block());
        end.is_some_and(|end| end.head.op == Op::Return && !self.operands(end).is_empty())
    }
}

/// What a generated function takes and gives, in order, by the names that the program uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The variables that are read before they are assigned, sorted by name, with `x2` before `x10`.
    pub inputs: Vec<String>,
    /// The arrays that are read or written, sorted likewise.
    pub arrays: Vec<String>,
    /// The live variables in the order of their first assignments; then `result`, if a value is returned.
    pub outputs: Vec<String>,
    /// The pure functions that the program calls and does not define, sorted by name.
    pub functions: Vec<String>,
    /// How each of the `arrays` is used.
    pub shapes: Vec<ArrayShape>,
}

/// How a block uses an array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArrayShape {
    /// The least length in each dimension; `None` where an index is computed.
    pub lengths: Vec<Option<u64>>,
    /// Whether the block needs the values that the array comes with.
    pub is_read: bool,
    /// Whether it leaves results there.
    pub is_written: bool,
}

impl Program {
    /// The inputs and outputs of three-address code. Optimizing does not change them. Other notations have none.
    pub fn signature(&self) -> Signature {
        if self.notation != crate::Notation::Tac {
            return Signature::default();
        }
        let function = &self.functions[0];
        let interface = function.sorted_interface();
        let name = |&var: &Var| function.name(var).to_owned();
        let returned = function.returns_value().then(|| "result".to_owned());
        let shape = |array: &ArrayUse| {
            let is_forwarded = function.role(array.var).is(Role::SCRATCH) && array.has_constant_indices();
            ArrayShape {
                lengths: array.extents.clone(),
                is_read: array.is_read,
                is_written: array.is_written && !is_forwarded,
            }
        };
        Signature {
            shapes: interface.arrays.iter().filter(|array| !array.is_local).map(shape).collect(),
            inputs: interface.inputs.iter().map(name).collect(),
            arrays: interface.arrays.iter().filter(|array| !array.is_local).map(|array| name(&array.var)).collect(),
            outputs: interface.outputs.iter().map(name).chain(returned).collect(),
            functions: interface.functions.iter().map(|&(symbol, _)| function.symbol(symbol).to_owned()).collect(),
        }
    }
}
