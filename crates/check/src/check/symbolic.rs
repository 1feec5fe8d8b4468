//! Runs straight-line code on symbols instead of numbers.

use std::collections::BTreeMap;

use dagopt_core::{Effect, Function, Instr, Op, Operand, Var};
use rustc_hash::FxHashMap;

use super::terms::{Name, Shape, Term, Terms};
use crate::run::World;

/// The contents of an array: a term, and then stores at constant indices, whose order does not matter.
struct Array {
    base: Term,
    elements: BTreeMap<Vec<Term>, Term>,
}

pub(super) struct State<'a> {
    function: &'a Function,
    world: &'a World,
    pub terms: &'a mut Terms,
    /// All side effects so far, as one term.
    pub effects: Term,
    /// The same, as of the last one that may have changed anything.
    epoch: Term,
    /// The same, as of the last one that may have changed any array.
    memory_epoch: Term,
    /// What has been assigned since `epoch` to the variables that calls and pointers can reach.
    visible: BTreeMap<&'a str, Term>,
    private: FxHashMap<Var, Term>,
    arrays: BTreeMap<String, Array>,
    calls: u64,
    reads: u64,
}

impl<'a> State<'a> {
    pub fn new(function: &'a Function, world: &'a World, terms: &'a mut Terms) -> State<'a> {
        let (start, (visible, private, arrays)) = (terms.named(Name::Start, Vec::new()), Default::default());
        State {
            function,
            world,
            terms,
            effects: start,
            epoch: start,
            memory_epoch: start,
            visible,
            private,
            arrays,
            calls: 0,
            reads: 0,
        }
    }

    fn initial(&mut self, name: &str) -> Term {
        let (calls, operands) =
            if self.world.is_visible(name) { (self.calls, vec![self.epoch]) } else { (0, Vec::new()) };
        self.terms.named(Name::Variable { name: name.to_owned(), calls }, operands)
    }

    pub fn variable(&mut self, name: &str) -> Term {
        let own = self.function.frame.names.find(name).and_then(|var| self.private.get(&Var(var)));
        own.or(self.visible.get(name)).copied().unwrap_or_else(|| self.initial(name))
    }

    pub fn operand(&mut self, operand: Operand) -> Option<Term> {
        match operand.var() {
            Some(var) => {
                Some(self.private.get(&var).copied().unwrap_or_else(|| self.variable(self.function.name(var))))
            }
            None => Some(self.terms.constant(self.function.value(operand)?.clone())),
        }
    }

    /// `chosen` is the operand that a choice takes, if that is settled.
    pub fn step(&mut self, instr: &'a Instr, chosen: Option<usize>) -> Option<()> {
        let (head, function) = (instr.head, self.function);
        let read = chosen.map_or(function.operands(instr), |slot| &function.operands(instr)[slot..=slot]);
        let mut operands: Vec<Term> = read.iter().map(|&operand| self.operand(operand)).collect::<Option<_>>()?;
        let count = match head.op {
            Op::Read => self.reads,
            Op::Call | Op::CallParams | Op::Property => self.calls,
            _ => 0,
        };
        let symbol = if head.op.has_symbol() { function.symbol(head.aux) } else { "" };
        let name = || Name::Operation { op: head.op, symbol: symbol.to_owned(), count };
        let array = match operands.first().map(|&base| self.terms.shape(base)) {
            Some(Shape::Named(Name::Variable { name: base, .. }, _))
                if self.world.is_array(base) && !head.clobbers() =>
            {
                Some(base.clone())
            }
            _ => None,
        };
        let value = match (head.op, array) {
            (Op::Label | Op::Nop | Op::Halt, _) => return Some(()),
            (Op::Return, _) if operands.is_empty() => return Some(()),
            (Op::Copy | Op::Select, _) if operands.len() == 1 => operands[0],
            (Op::Address, _) => {
                let variable = Some(function.name(Var(head.aux))).filter(|name| self.world.is_visible(name))?;
                self.terms.named(Name::Address(variable.to_owned()), Vec::new())
            }
            (Op::Load, Some(array)) => self.load(array, &operands[1..])?,
            (Op::Store, Some(array)) => return self.store(array, &operands[1..]),
            (Op::PureCall | Op::PureProperty, _) => self.terms.named(name(), operands),
            (op, _) if head.effect() == Effect::Pure => self.terms.apply(op, &operands),
            (op, _) => {
                if head.observes() {
                    operands.extend(self.changed_variables()?);
                }
                if head.observes() || matches!(op, Op::Load | Op::Store) {
                    operands.extend(self.memory()?);
                }
                let is_effect = head.effect() == Effect::Ordered;
                operands.push(if is_effect { self.effects } else { self.memory_epoch });
                let term = self.terms.named(name(), operands);
                if is_effect {
                    self.effects = term;
                }
                self.reads += u64::from(op == Op::Read);
                self.calls += u64::from(matches!(op, Op::Call | Op::CallParams | Op::Property));
                if head.clobbers() {
                    self.visible.clear();
                    self.epoch = term;
                }
                if head.clobbers() || op == Op::Store {
                    self.arrays.clear();
                    self.memory_epoch = term;
                }
                term
            }
        };
        match instr.dest.some() {
            Some(var) if self.world.is_visible(function.name(var)) => self.visible.insert(function.name(var), value),
            Some(var) => self.private.insert(var, value),
            None => None,
        };
        Some(())
    }

    /// Each variable that a call could find changed, with its value.
    fn changed_variables(&mut self) -> Option<Vec<Term>> {
        self.terms.ring.spend(self.visible.len())?;
        let pairs = self.visible.clone().into_iter().map(|(name, value)| [self.initial(name), value]);
        Some(pairs.filter(|[initial, value]| initial != value).flatten().collect())
    }

    /// The contents of each array that has been stored to.
    fn memory(&mut self) -> Option<Vec<Term>> {
        let names: Vec<String> = self.arrays.keys().cloned().collect();
        names.iter().map(|name| self.contents(name)).collect()
    }

    /// Jumps to a label that is not in the program.
    pub fn leave(&mut self, label: &str) {
        let jump = Name::Operation { op: Op::Goto, symbol: label.to_owned(), count: 0 };
        self.effects = self.terms.named(jump, vec![self.effects]);
    }

    fn base(&mut self, array: &str) -> Term {
        match self.arrays.get(array) {
            Some(known) => known.base,
            None => {
                self.terms.named(Name::Array { name: array.to_owned(), calls: self.calls }, vec![self.memory_epoch])
            }
        }
    }

    pub fn contents(&mut self, array: &str) -> Option<Term> {
        let mut contents = self.base(array);
        for (indices, &value) in self.arrays.get(array).iter().flat_map(|array| &array.elements) {
            self.terms.ring.spend(1)?;
            contents = self.terms.named(Name::Stored, [&[contents][..], indices, &[value]].concat());
        }
        Some(contents)
    }

    fn are_constant(&self, indices: &[Term]) -> bool {
        indices.iter().all(|&index| self.terms.value(index).is_some_and(|value| value.to_i64().is_some()))
    }

    fn load(&mut self, array: String, indices: &[Term]) -> Option<Term> {
        if let Some(&value) = self.arrays.get(&array).and_then(|array| array.elements.get(indices)) {
            return Some(value);
        }
        let contents = if self.are_constant(indices) { self.base(&array) } else { self.contents(&array)? };
        Some(match self.terms.shape(contents) {
            Shape::Named(Name::Stored, store) if store[1..store.len() - 1] == *indices => *store.last()?,
            _ => self.terms.named(Name::Loaded, [&[contents], indices].concat()),
        })
    }

    fn store(&mut self, array: String, operands: &[Term]) -> Option<()> {
        let (&value, indices) = operands.split_last()?;
        if self.are_constant(indices) {
            let base = self.base(&array);
            let array = self.arrays.entry(array).or_insert(Array { base, elements: BTreeMap::new() });
            array.elements.insert(indices.to_vec(), value);
        } else {
            let contents = self.contents(&array)?;
            let base = self.terms.named(Name::Stored, [&[contents], operands].concat());
            self.arrays.insert(array, Array { base, elements: BTreeMap::new() });
        }
        Some(())
    }
}
