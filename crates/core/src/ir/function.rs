//! A function: a flat list of instructions with one operator each.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Head, Names, Op};
use crate::error::Span;
use crate::number::{Ty, Value};

/// An index into a function's names. One with no text is a temporary that the writer will name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

impl Var {
    pub const NONE: Var = Var(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn some(self) -> Option<Var> {
        (self != Var::NONE).then_some(self)
    }
}

/// A variable or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand(u32);

impl Operand {
    const CONSTANT: u32 = 1 << 31;

    pub fn of_constant(index: u32) -> Operand {
        Operand(index | Operand::CONSTANT)
    }

    pub fn var(self) -> Option<Var> {
        (self.0 & Operand::CONSTANT == 0).then_some(Var(self.0))
    }

    pub fn constant(self) -> Option<u32> {
        (self.0 & Operand::CONSTANT != 0).then_some(self.0 & !Operand::CONSTANT)
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Operand {
        Operand(var.0)
    }
}

impl From<u32> for Operand {
    fn from(bits: u32) -> Operand {
        Operand(bits)
    }
}

impl From<Operand> for u32 {
    fn from(operand: Operand) -> u32 {
        operand.0
    }
}

/// Up to two operands in place, or the range of a side list that holds more.
#[derive(Clone, Copy, Debug)]
pub struct Slots<T>([T; 2]);

const EMPTY: u32 = u32::MAX;
/// No operand is this large, so a second slot at or above it is a marker.
const SPILLED: u32 = 0xf000_0000;

impl<T: Copy + From<u32> + Into<u32>> Slots<T> {
    pub fn new(items: &[T], spill: &mut Vec<T>) -> Slots<T> {
        match *items {
            [] => Slots([EMPTY.into(); 2]),
            [a] => Slots([a, EMPTY.into()]),
            [a, b] => Slots([a, b]),
            _ => {
                spill.extend_from_slice(items);
                Slots([((spill.len() - items.len()) as u32).into(), (SPILLED + items.len() as u32).into()])
            }
        }
    }

    #[inline]
    pub fn get<'a>(&'a self, spill: &'a [T]) -> &'a [T] {
        match (self.0[0].into(), self.0[1].into()) {
            (_, ..SPILLED) => &self.0,
            (EMPTY, _) => &[],
            (_, EMPTY) => &self.0[..1],
            (start, marker) => &spill[start as usize..][..(marker - SPILLED) as usize],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instr {
    pub head: Head,
    pub dest: Var,
    slots: Slots<Operand>,
    /// The statement of the source that this comes from, or [`Instr::GENERATED`].
    pub statement: u32,
}

impl Instr {
    pub const GENERATED: u32 = u32::MAX;
}

#[derive(Clone, Debug, Default)]
pub struct Constants {
    values: Vec<(Ty, Value)>,
    index: FxHashMap<(Ty, Value), u32>,
}

impl Constants {
    pub fn intern(&mut self, ty: Ty, value: Value) -> u32 {
        *self.index.entry((ty, value)).or_insert_with_key(|key| {
            self.values.push(key.clone());
            self.values.len() as u32 - 1
        })
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.values.iter().map(|constant| &constant.1)
    }

    pub fn get(&self, index: u32) -> &(Ty, Value) {
        &self.values[index as usize]
    }
}

/// What is known of a variable for the whole function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role(u8);

impl Role {
    /// Its value is needed when the function ends.
    pub const RESULT: Role = Role(1);
    /// Pointers and calls can reach it.
    pub const VISIBLE: Role = Role(2);
    /// An input that names an array of its own.
    pub const ARRAY: Role = Role(4);
    /// An array whose elements are not needed when the function ends.
    pub const SCRATCH: Role = Role(8);
    pub const ASSIGNED: Role = Role(16);
    /// Its address is taken.
    pub const ESCAPES: Role = Role(32);

    pub fn is(self, other: Role) -> bool {
        self.0 & other.0 != 0
    }

    pub fn set(&mut self, other: Role, on: bool) {
        self.0 = if on { self.0 | other.0 } else { self.0 & !other.0 };
    }
}

/// All of a function that optimizing leaves as it is.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub name: String,
    pub names: Names,
    /// The names of labels, functions and properties.
    pub symbols: Names,
    pub roles: Vec<Role>,
    /// Each variable's type in Bril. Elsewhere the instructions say all that is needed.
    pub types: Vec<Ty>,
    pub parameters: Vec<Var>,
    pub returns: Option<Ty>,
    /// Whether the results were listed, and not assumed.
    pub has_live_list: bool,
    /// Where each statement stands in the source.
    pub statements: Vec<Span>,
    /// The operators that `--impure` names, of which no new use may appear.
    pub impure: Vec<Op>,
    /// The symbols that `--pure` names, but that have a call which keeps its place since it may read memory.
    pub readers: FxHashSet<u32>,
    /// The labels that each [`Op::OpaqueJump`] can reach, by its `aux`.
    pub successors: FxHashMap<u32, SmallVec<[u32; 2]>>,
    pub interface: super::Interface,
    /// Where inputs lie, and the elements of arrays as they come in.
    pub ranges: FxHashMap<Var, super::Interval>,
    /// The caller's numbers for the inputs and outputs that only it knows, and for the symbols of such functions.
    pub numbered_variables: FxHashMap<Var, usize>,
    pub numbered_functions: FxHashMap<u32, usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub frame: Arc<Frame>,
    pub code: Vec<Instr>,
    pub constants: Constants,
    spill: Vec<Operand>,
    /// The types of the variables added after those of the frame.
    added: Vec<Ty>,
}

impl Function {
    /// The same function with no code yet. Operands keep their meaning.
    pub fn emptied(&self) -> Function {
        let (frame, constants, added) = (self.frame.clone(), self.constants.clone(), self.added.clone());
        Function { frame, constants, added, code: Vec::new(), spill: Vec::new() }
    }

    #[inline]
    pub fn variable_count(&self) -> usize {
        self.frame.names.len() + self.added.len()
    }

    pub fn variables(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.variable_count() as u32).map(Var)
    }

    pub fn add_variable(&mut self, ty: Ty) -> Var {
        self.added.push(ty);
        Var(self.variable_count() as u32 - 1)
    }

    /// Gives all variables new names, and so takes the added ones into the frame.
    pub(super) fn rename(&mut self, names: Names) {
        let (frame, added) = (Arc::make_mut(&mut self.frame), std::mem::take(&mut self.added));
        if frame.types.len() == frame.names.len() {
            frame.types.extend(added);
        }
        frame.roles.resize(names.len(), Role::default());
        frame.names = names;
    }

    /// The same code, whose variables are all those of another frame.
    pub fn with_frame(self, frame: Frame) -> Function {
        Function { frame: Arc::new(frame), added: Vec::new(), ..self }
    }

    #[inline]
    pub fn name(&self, var: Var) -> &str {
        self.frame.names.text(var.0)
    }

    pub fn symbol(&self, index: u32) -> &str {
        self.frame.symbols.text(index)
    }

    #[inline]
    pub fn role(&self, var: Var) -> Role {
        self.frame.roles.get(var.index()).copied().unwrap_or_default()
    }

    /// Whether it is an input that must still have its value at the end, as the books assume of all but temporaries.
    pub fn is_kept_input(&self, var: Var) -> bool {
        let (role, name) = (self.role(var), self.name(var));
        let is_input = !name.is_empty() && !role.is(Role::ASSIGNED) && !super::is_temporary(name);
        is_input && !self.frame.has_live_list && !role.is(Role::SCRATCH)
    }

    /// Where a variable lies whenever it is read, or the elements of an array. With `is_first`, no assignment has
    /// run yet.
    pub fn range(&self, var: Var, is_first: bool) -> super::Interval {
        let is_stored = || self.frame.interface.arrays.iter().any(|array| array.var == var && array.is_written);
        let holds = |_: &&super::Interval| (is_first || !self.role(var).is(Role::ASSIGNED)) && !is_stored();
        self.frame.ranges.get(&var).filter(holds).copied().unwrap_or(super::Interval::ALL)
    }

    pub fn type_of(&self, var: Var) -> Option<Ty> {
        match var.index().checked_sub(self.frame.names.len()) {
            Some(index) => self.added.get(index).copied(),
            None => self.frame.types.get(var.index()).copied(),
        }
    }

    #[inline]
    pub fn span(&self, instr: &Instr) -> Option<Span> {
        self.frame.statements.get(instr.statement as usize).copied()
    }

    pub fn constant(&mut self, ty: Ty, value: Value) -> Operand {
        Operand::of_constant(self.constants.intern(ty, value))
    }

    #[inline]
    pub fn value(&self, operand: Operand) -> Option<&Value> {
        operand.constant().map(|index| &self.constants.get(index).1)
    }

    #[inline]
    pub fn operands<'a>(&'a self, instr: &'a Instr) -> &'a [Operand] {
        instr.slots.get(&self.spill)
    }

    #[inline]
    pub fn reads<'a>(&'a self, instr: &'a Instr) -> impl Iterator<Item = Var> + 'a {
        self.operands(instr).iter().filter_map(|operand| operand.var())
    }

    #[inline]
    pub fn push(&mut self, head: Head, dest: Var, operands: &[Operand], statement: u32) {
        debug_assert!(head.op.takes(operands.len()));
        let slots = Slots::new(operands, &mut self.spill);
        self.code.push(Instr { head, dest, slots, statement });
    }

    /// Appends an instruction of the function that this one was emptied from.
    #[inline]
    pub fn push_from(&mut self, original: &Function, instr: &Instr) {
        self.push(instr.head, instr.dest, original.operands(instr), instr.statement);
    }

    pub fn set_operands(&mut self, index: usize, operands: &[Operand]) {
        self.code[index].slots = Slots::new(operands, &mut self.spill);
    }

    /// Whether it calls one of [`Frame::readers`].
    pub fn only_reads(&self, instr: &Instr) -> bool {
        matches!(instr.head.op, Op::Call | Op::CallParams | Op::Property)
            && self.frame.readers.contains(&instr.head.aux)
    }

    /// Whether it may change any array, and any variable that a call can reach.
    pub fn may_change_all(&self, instr: &Instr) -> bool {
        instr.head.clobbers() && !self.only_reads(instr)
    }

    /// Whether it is the textbooks' `addr(A)`.
    pub fn takes_address(&self, instr: &Instr) -> bool {
        instr.head.op == Op::PureCall && self.symbol(instr.head.aux) == "addr" && self.operands(instr).len() == 1
    }

    /// For each variable, whether it names an array: an input that is indexed, or given to `addr`.
    pub fn arrays(&self) -> Vec<bool> {
        let mut is_array: Vec<bool> = self.variables().map(|var| self.role(var).is(Role::ARRAY)).collect();
        for var in self.code.iter().filter(|instr| self.takes_address(instr)).flat_map(|instr| self.reads(instr)) {
            is_array[var.index()] = !self.role(var).is(Role::ASSIGNED) && !self.role(var).is(Role::ESCAPES);
        }
        is_array
    }

    /// The array that a load or a store names, unless its base is computed.
    #[inline]
    pub fn array(&self, instr: &Instr) -> Option<Var> {
        let base = matches!(instr.head.op, Op::Load | Op::Store).then(|| self.operands(instr)[0].var());
        base.flatten().filter(|&base| self.role(base).is(Role::ARRAY))
    }
}
