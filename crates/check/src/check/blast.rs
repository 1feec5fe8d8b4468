//! Hands a case of a proof over integers to the SAT solver, and reads an input from its answer.

use std::collections::BTreeMap;

use dagopt_core::{Head, Op, Options, Ty, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::prove::{Case, Decision};
use super::terms::{Name, Shape, Term, Terms};
use crate::circuit::{Answer, Bit, Circuit, Point, Word, constant};
use crate::run::Unknown;

/// What an unknown function of the circuit stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Meaning {
    Named(Name),
    /// The elements of an array. Arguments: the time, and the indices.
    Elements(Name),
    /// An operator that has no gates.
    Operator(Op),
    /// Contents after a store, as a call sees them. Relating each to all others would take too many gates.
    Contents(Vec<Word>),
}

pub(super) struct Blaster<'a> {
    ty: Ty,
    circuit: Circuit<'a, Meaning>,
    /// Those of the present case.
    words: FxHashMap<Term, Word>,
}

/// The stores that lead to some contents, from the first to the last, and the contents before them.
fn stores(terms: &Terms, mut contents: Term) -> (Vec<&[Term]>, Term) {
    let mut stores = Vec::new();
    while let Shape::Named(Name::Stored, operands) = terms.shape(contents) {
        stores.push(&operands[1..]);
        contents = operands[0];
    }
    stores.reverse();
    (stores, contents)
}

impl<'a> Blaster<'a> {
    pub fn new(ty: Ty, watch: &'a Options) -> Blaster<'a> {
        Blaster { ty, circuit: Circuit::new(watch), words: FxHashMap::default() }
    }

    fn width(&self) -> usize {
        self.ty.width().expect("they are integers") as usize
    }

    fn unknown(&mut self, meaning: Meaning, arguments: &[Word]) -> Word {
        self.circuit.unknown(meaning, arguments, self.width())
    }

    fn words_of(&self, terms: &[Term]) -> Vec<Word> {
        terms.iter().map(|term| self.words[term].clone()).collect()
    }

    fn element(&mut self, terms: &Terms, contents: Term, indices: &[Term]) -> Option<Word> {
        let (stores, array) = stores(terms, contents);
        let Shape::Named(name, time) = terms.shape(array) else { return None };
        let mut value = self.unknown(Meaning::Elements(name.clone()), &self.words_of(&[time, indices].concat()));
        let indices = self.words_of(indices);
        for store in stores.into_iter().filter(|store| store.len() == indices.len() + 1) {
            let (stored, place) = store.split_last()?;
            let place = self.words_of(place).concat();
            let meets = self.circuit.gates.equal(&place, &indices.concat());
            value = self.circuit.gates.choose(meets, &self.words[stored], &value);
        }
        (!self.circuit.gates.is_full()).then_some(value)
    }

    /// Builds the words of these terms, and of all that they depend on.
    fn build(&mut self, terms: &Terms, mut pending: Vec<Term>) -> Option<()> {
        let mut needed = FxHashSet::default();
        while let Some(term) = pending.pop() {
            if needed.insert(term) {
                pending.extend(terms.shape(term).operands());
            }
        }
        let mut order = Vec::from_iter(needed);
        order.sort_unstable();
        self.words.clear();
        for term in order {
            let operands = self.words_of(terms.shape(term).operands());
            let word = match terms.shape(term) {
                Shape::Constant(value) => constant(value.to_i64()?, self.width()),
                Shape::Named(Name::Loaded, place) => self.element(terms, place[0], &place[1..])?,
                Shape::Named(Name::Stored, _) => self.unknown(Meaning::Contents(operands), &[]),
                Shape::Named(name, _) => self.unknown(Meaning::Named(name.clone()), &operands),
                &Shape::Apply(op, _) => {
                    let slices: Vec<&[Bit]> = operands.iter().map(Vec::as_slice).collect();
                    let word = self.circuit.gates.apply(Head::new(op, self.ty), &slices);
                    word.unwrap_or_else(|| self.unknown(Meaning::Operator(op), &operands))
                }
            };
            if self.circuit.gates.is_full() {
                return None;
            }
            self.words.insert(term, self.circuit.merged(word));
        }
        Some(())
    }

    /// The ways in which two terms can differ. Two arrays can differ only where one was stored to.
    fn differences(&mut self, terms: &Terms, pair: [Term; 2]) -> Option<Vec<Bit>> {
        let [(these, old), (those, new)] = pair.map(|term| stores(terms, term));
        let mut differences = vec![!self.circuit.gates.equal(&self.words[&old], &self.words[&new])];
        for store in these.into_iter().chain(those) {
            let [old, new] = pair.map(|contents| self.element(terms, contents, &store[..store.len() - 1]));
            differences.push(!self.circuit.gates.equal(&old?, &new?));
        }
        Some(differences)
    }

    /// Whether the case can occur, the first program runs, and the second fails or gives something else.
    fn question(&mut self, case: &Case) -> Option<Bit> {
        let Case { terms, runs: [first, second], conditions } = case;
        let pairs = first.outcome.iter().zip(&second.outcome).filter(|(old, new)| old != new);
        let pairs: Vec<[Term; 2]> = pairs.map(|(&old, &new)| [old, new]).collect();
        let tested = conditions.iter().map(|condition| condition.term);
        self.build(
            terms,
            [pairs.concat(), first.divisors.clone(), second.divisors.clone(), tested.collect()].concat(),
        )?;
        let mut faults = Vec::new();
        for pair in pairs {
            faults.extend(self.differences(terms, pair)?);
        }
        let (gates, words) = (&mut self.circuit.gates, &self.words);
        let new_divisors = second.divisors.iter().filter(|divisor| !first.divisors.contains(divisor));
        faults.extend(new_divisors.map(|divisor| !gates.any(&words[divisor])));
        let mut excuses: Vec<Bit> = first.divisors.iter().map(|divisor| !gates.any(&words[divisor])).collect();
        for condition in conditions {
            let holds = gates.any(&words[&condition.term]);
            excuses.push(if condition.holds { !holds } else { holds });
        }
        let [is_faulty, is_excused] = [faults, excuses].map(|bits| gates.any(&bits));
        Some(gates.and(is_faulty, !is_excused))
    }

    /// The key of the unknown that a test would draw in the place of this one.
    fn key(&self, point: &Point<Meaning>) -> Option<u64> {
        let arguments: Vec<Value> = point.arguments.iter().copied().map(Value::Int).collect();
        let unknown = match &point.function {
            Meaning::Named(Name::Variable { name, calls }) => Unknown::Variable { name, calls: *calls },
            Meaning::Elements(Name::Array { name, calls }) => {
                Unknown::Element { array: name, indices: &arguments[1..], calls: *calls }
            }
            Meaning::Named(Name::Operation { op, symbol, count }) => match op {
                Op::Read => Unknown::Read(*count),
                Op::PureCall | Op::PureProperty => Unknown::Function(symbol, &arguments),
                Op::Call | Op::CallParams | Op::Property => Unknown::Returned(*count),
                _ => return None,
            },
            _ => return None,
        };
        Some(unknown.key(self.ty))
    }

    pub fn decide(&mut self, case: &Case) -> Decision {
        let Some(question) = self.question(case) else { return Decision::Open };
        match self.circuit.ask(question, &[]) {
            Answer::Never if case.fails_no_more() => Decision::Proved,
            Answer::Never | Answer::OutOfWork => Decision::Open,
            Answer::At(points) => {
                let values = points.iter().filter_map(|point| Some((self.key(point)?, Value::Int(point.value))));
                Decision::Suspect(BTreeMap::from_iter(values))
            }
        }
    }
}
