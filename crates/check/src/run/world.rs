//! What surrounds a run of three-address code: where things lie in memory, and, in a test, what the unknowns are.
//!
//! It knows things by name, so that two programs can run in the same world.

use std::cell::RefCell;
use std::collections::BTreeMap;

use dagopt_core::limits::RUNNING_BITS;
use dagopt_core::{Names, Op, Program, Random, Rational, Role, Ty, Value, Var, combine, hash_text};

use super::ball::Balls;

/// The bits to which a test rounds irrational values, and how many more long constants may add.
const PRECISION: usize = 256;
const MOST_ADDED_PRECISION: usize = 2_200;
/// A test gives up on a number longer than this.
const TESTING_BITS: usize = RUNNING_BITS / 64;

/// What an address points into.
#[derive(Clone, Copy)]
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
    /// Arrays first, then the variables that pointers can reach.
    objects: Names,
    arrays: usize,
    pointers: Names,
}

impl World {
    /// A world in which every input must be given.
    pub fn given(program: &Program) -> World {
        World::new(program, program)
    }

    /// The variables that calls and pointers see are those of `first`.
    pub fn new(first: &Program, second: &Program) -> World {
        let (mut objects, mut pointers) = (Names::default(), Names::default());
        let function = &first.functions[0];
        for program in [first, second] {
            let other = &program.functions[0];
            for name in other.variables().filter(|&var| other.role(var).is(Role::ARRAY)).map(|var| other.name(var)) {
                if function.frame.names.find(name).is_none_or(|var| function.role(Var(var)).is(Role::ARRAY)) {
                    objects.intern(name);
                }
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
        World { ty: first.arith.ty(), seed: None, chosen, drawn, balls, objects, arrays, pointers }
    }

    /// Each object has a stretch of addresses of this length around its own.
    fn stretch(&self) -> i64 {
        match self.ty {
            Ty::F32 => 1 << 14,
            Ty::I32 => 1 << 18,
            _ => 1 << 32,
        }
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

    /// The object that `address` lies in, and how far from its start.
    pub(super) fn locate(&self, address: &Value) -> Option<(Object<'_>, Value)> {
        let address = address.to_i64()?;
        let place = address.checked_add(self.stretch() / 2)?.div_euclid(self.stretch());
        let object = u32::try_from(place / 2 - 1).ok().filter(|&object| (object as usize) < self.objects.len())?;
        let object = Object { name: self.objects.text(object), is_foreign: place % 2 == 1 };
        Some((object, Value::of(self.ty, address - place * self.stretch())))
    }

    /// The value that a variable has until it is assigned, after `calls` calls.
    pub fn initial(&self, name: &str, calls: u64) -> Option<Value> {
        if self.is_array(name) {
            return Some(self.address_of(name));
        }
        let key = combine(hash_text(name), if self.is_visible(name) { calls } else { 0 });
        if self.pointers.find(name).is_some() && !self.objects.is_empty() {
            let object = Random::new(combine(self.seed?, key)).below(self.objects.len());
            return Some(self.pointer_to(self.objects.text(object as u32)));
        }
        self.draw(key)
    }

    /// Whether the unknowns are small numbers that a person might try.
    pub fn is_simple(&self) -> bool {
        self.seed.is_some_and(|seed| seed % 4 < 2) && self.chosen.is_empty()
    }

    /// The value of the unknown `key`.
    pub fn draw(&self, key: u64) -> Option<Value> {
        let value = self.chosen.get(&key).cloned().or_else(|| self.random(key))?;
        if let Some(drawn) = self.drawn.borrow_mut().as_mut() {
            drawn.insert(key, value.clone());
        }
        Some(value)
    }

    /// The seeds take turns: simple numbers, tiny ones that often coincide, wide ones, edges.
    fn random(&self, key: u64) -> Option<Value> {
        let (seed, ty) = (self.seed?, self.ty);
        let mut random = Random::new(combine(seed, key));
        let wide = random.bits() as i64;
        Some(match seed % 4 {
            0 => Value::of(ty, 1 + random.below(9) as i64),
            1 => Value::of(ty, random.below(4) as i64 - 1),
            3 if ty.is_float() && random.percent(60) => Value::float(
                ty,
                random.pick(&[0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e16, 1e38, 1e308, 0.1]),
            ),
            3 if ty.is_int() && random.percent(60) => {
                let least = i64::MIN >> (64 - ty.width().unwrap_or(64));
                Value::Int(random.pick(&[0, 1, -1, least, !least]))
            }
            3 if ty == Ty::REAL => {
                Value::Real(&Rational::from(wide >> 52) / &Rational::from(1 + random.below(16) as i64))
            }
            _ if ty.is_float() => Value::float(ty, (wide >> 11) as f64 / (1u64 << 46) as f64),
            _ => Value::of(ty, wide >> random.pick(&[0, 40, 54]).max(if ty.is_int() { 0 } else { 40 })),
        })
    }
}
