//! What surrounds a run of three-address code: where things lie in memory, and, in a test, what the unknowns are.
//!
//! It knows things by name, so that two programs can run in the same world.

use std::cell::RefCell;
use std::collections::BTreeMap;

use dagopt_core::limits::RUNNING_BITS;
use dagopt_core::{
    Class, Function, Head, Names, Op, Program, Random, Rational, Role, Ty, Value, combine, eval, is_exit,
};
use rustc_hash::FxHashSet;

use super::ball::Balls;
use super::{Ball, Code, Unknown, random_value};

/// The bits to which a test rounds irrational values, and how many more long constants may add.
const PRECISION: usize = 256;
const MOST_ADDED_PRECISION: usize = 2_200;
/// A test gives up on a number longer than this.
const TESTING_BITS: usize = RUNNING_BITS / 64;

/// What an address points into.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Object<'a> {
    pub name: &'a str,
    /// Whether only `*p` reaches the variable, since the program did not take its address.
    pub is_foreign: bool,
}

pub struct World {
    ty: Ty,
    /// In a test: the seed from which unknown values are drawn.
    pub seed: Option<u64>,
    /// In a test: the unknowns that are set instead of drawn, by key.
    pub chosen: BTreeMap<u64, Value>,
    /// While this is set, it collects each unknown that is asked for.
    pub drawn: RefCell<Option<BTreeMap<u64, Value>>>,
    /// In a test under `real`: the arithmetic of irrational values.
    pub balls: Balls,
    /// The bits of the longest constant.
    pub longest_constant: usize,
    /// Arrays first, then the variables that pointers can reach.
    objects: Names,
    arrays: usize,
    pointers: Names,
    /// The pure functions that either program may give an address.
    readers: Names,
    /// Whether each program leaves by no other jump than one to `exit` or the like.
    has_one_exit: bool,
    computes_addresses: bool,
}

fn has_one_exit(function: &Function) -> bool {
    let heads = || function.code.iter().map(|instr| instr.head);
    let mut outside: FxHashSet<u32> = heads().filter(|head| head.op.has_target()).map(|jump| jump.aux).collect();
    heads().filter(|head| head.op == Op::Label).for_each(|label| _ = outside.remove(&label.aux));
    outside.len() <= 1 && outside.iter().all(|&label| is_exit(function.symbol(label)))
}

/// Whether it has an access that names no array.
fn computes_addresses(function: &Function) -> bool {
    function.code.iter().any(|instr| instr.head.op.class() == Class::Memory && function.array(instr).is_none())
}

/// For each variable, whether another program may index it. `*(a + i)` and `(&a)[i]` do not say that `a` is an array.
fn possible_arrays(function: &Function) -> Vec<bool> {
    if !computes_addresses(function) {
        return function.arrays();
    }
    let mut is_possible: Vec<bool> = function.variables().map(|var| !function.role(var).is(Role::ASSIGNED)).collect();
    for var in function.code.iter().flat_map(|instr| function.reads(instr)) {
        is_possible[var.index()] &= !function.role(var).is(Role::ESCAPES);
    }
    is_possible
}

impl World {
    /// A world in which every input must be given.
    pub fn given(program: &Program) -> World {
        World::new(program, program)
    }

    /// The variables that calls and pointers see are those of `first`.
    pub fn new(first: &Program, second: &Program) -> World {
        let (mut objects, mut pointers, mut readers) = (Names::default(), Names::default(), Names::default());
        let function = &first.functions[0];
        let own_arrays = possible_arrays(function);
        for program in [first, second] {
            let (other, is_array) = (&program.functions[0], program.functions[0].arrays());
            for name in other.variables().filter(|var| is_array[var.index()]).map(|var| other.name(var)) {
                if function.frame.names.find(name).is_none_or(|var| own_arrays[var as usize]) {
                    objects.intern(name);
                }
            }
            for &symbol in &other.frame.readers {
                readers.intern(other.symbol(symbol));
            }
            for instr in other.code.iter().filter(|instr| matches!(instr.head.op, Op::LoadPointer | Op::StorePointer)) {
                pointers.intern(other.operands(instr)[0].var().map_or("", |pointer| other.name(pointer)));
            }
        }
        let arrays = objects.len();
        for var in function.variables().filter(|&var| function.role(var).is(Role::VISIBLE)) {
            objects.intern(function.name(var));
        }
        // A small term beside a large or tiny constant must not be lost in the precision.
        let constants = [first, second].into_iter().flat_map(|program| program.functions[0].constants.values());
        let range = constants.filter_map(|value| value.to_rational()).map(|value| value.bits()).max().unwrap_or(0);
        let balls = Balls::new(PRECISION + (2 * range).min(MOST_ADDED_PRECISION), TESTING_BITS);
        let (chosen, drawn) = Default::default();
        let has_one_exit = [first, second].iter().all(|program| has_one_exit(&program.functions[0]));
        World {
            ty: first.arith.ty(),
            seed: None,
            chosen,
            drawn,
            balls,
            longest_constant: range,
            objects,
            arrays,
            pointers,
            readers,
            has_one_exit,
            computes_addresses: [first, second].iter().any(|program| computes_addresses(&program.functions[0])),
        }
    }

    /// Each object has a stretch of addresses of this length around its own.
    fn stretch(&self) -> i64 {
        match self.ty {
            Ty::F32 => 1 << 14,
            Ty::I32 => 1 << 18,
            _ => 1 << 32,
        }
    }

    /// Whether a jump to this label goes on to other code, so that it matters whether it is taken.
    pub fn is_destination(&self, code: &Code, label: u32) -> bool {
        !self.has_one_exit && code.labelled(label).is_none()
    }

    pub fn arrays(&self) -> impl Iterator<Item = &str> {
        (0..self.arrays as u32).map(|array| self.objects.text(array))
    }

    pub fn is_array(&self, name: &str) -> bool {
        self.objects.find(name).is_some_and(|object| (object as usize) < self.arrays)
    }

    pub fn is_visible(&self, name: &str) -> bool {
        self.objects.find(name).is_some_and(|object| object as usize >= self.arrays)
    }

    fn address(&self, name: &str, is_foreign: bool) -> Value {
        let object = self.objects.find(name).map_or(self.objects.len() as i64, i64::from);
        Value::of(self.ty, (2 * object + 2 + i64::from(is_foreign)) * self.stretch())
    }

    pub fn address_of(&self, name: &str) -> Value {
        self.address(name, false)
    }

    /// An address that comes from outside the program.
    pub fn pointer_to(&self, name: &str) -> Value {
        self.address(name, !self.is_array(name))
    }

    pub fn pointer_to_element(&self, array: &str, index: i64) -> Value {
        Value::of(self.ty, self.pointer_to(array).to_i64().expect("an address is whole") + index)
    }

    /// A pointer from outside as an argument spells it: `&x` or `&a[2]`.
    pub fn spell_pointer(&self, address: &Value) -> Option<String> {
        let (object, offset) = self.locate(address)?;
        match offset.to_i64()? {
            0 if *address == self.pointer_to(object.name) => Some(format!("&{}", object.name)),
            index if self.is_array(object.name) => Some(format!("&{}[{index}]", object.name)),
            _ => None,
        }
    }

    /// Whether a sum takes an address so far that it seems to lie in another array, or in none.
    pub(super) fn leaves_array(&self, operands: &[Ball], sum: &Ball) -> bool {
        let array = |ball: &Ball| {
            let (object, _) = self.locate(&ball.centre)?;
            (self.is_array(object.name) && !object.is_foreign).then_some(object.name)
        };
        self.computes_addresses && operands.iter().filter_map(array).any(|own| array(sum) != Some(own))
    }

    /// Whether an index leads elsewhere than the sum of the base and the index would. For an array, see [`World::leaves_array`].
    pub(super) fn index_strays(&self, base: &Value, index: &Value) -> bool {
        let object = |address: &Value| self.locate(address).map(|(object, _)| object);
        self.computes_addresses
            && !object(base).is_some_and(|object| self.is_array(object.name))
            && eval::apply(Head::new(Op::Add, self.ty), &[base, index], usize::MAX)
                .is_ok_and(|sum| object(&sum) != object(base))
    }

    /// Whether a pure function reads memory in this test. Among large inputs, a number may look like an address.
    pub(super) fn reads_memory(&self, function: &str) -> bool {
        self.is_simple() && self.readers.find(function).is_some()
    }

    pub fn is_pointer(&self, name: &str) -> bool {
        self.pointers.find(name).is_some()
    }

    /// The object that `address` lies in, and how far from its start.
    pub(super) fn locate(&self, address: &Value) -> Option<(Object<'_>, Value)> {
        let exact = address.to_rational()?;
        let place = exact.floor().to_i64()?.checked_add(self.stretch() / 2)?.div_euclid(self.stretch());
        let object = u32::try_from(place / 2 - 1).ok().filter(|&object| (object as usize) < self.objects.len())?;
        let object = Object { name: self.objects.text(object), is_foreign: place % 2 == 1 };
        Some((object, Value::from_rational(self.ty, &(&exact - &Rational::from(place * self.stretch())))?))
    }

    /// The value that a variable has until it is assigned, after `calls` calls.
    pub fn initial(&self, name: &str, calls: u64) -> Option<Value> {
        if self.is_array(name) {
            return Some(self.address_of(name));
        }
        let unknown = Unknown::Variable { name, calls: if self.is_visible(name) { calls } else { 0 } };
        if self.pointers.find(name).is_some() && !self.objects.is_empty() {
            let object = Random::new(combine(self.seed?, unknown.key(self.ty))).below(self.objects.len());
            let name = self.objects.text(object as u32);
            let index = self
                .draw(unknown)?
                .to_i64()
                .filter(|index| self.is_array(name) && (0..self.stretch() / 2).contains(index));
            return Some(self.pointer_to_element(name, index.unwrap_or(0)));
        }
        self.draw(unknown)
    }

    /// Begins a test with a seed that gives simple numbers, another for each round.
    pub fn seed_simply(&mut self, round: u64) {
        self.seed = Some(4 * round);
    }

    /// Whether the unknowns are small numbers that a person might try.
    pub fn is_simple(&self) -> bool {
        self.seed.is_some_and(|seed| seed % 4 < 2) && self.chosen.is_empty()
    }

    pub fn draw(&self, unknown: Unknown) -> Option<Value> {
        let (seed, key) = (self.seed?, unknown.key(self.ty));
        let value = self.chosen.get(&key).cloned().unwrap_or_else(|| random_value(self.ty, seed, key));
        if let Some(drawn) = self.drawn.borrow_mut().as_mut() {
            drawn.insert(key, value.clone());
        }
        Some(value)
    }
}
