//! What comes into a function from outside: unknowns for the solver, or else the numbers of one input.

use dagopt_core::{Op, Options, Ty, Value, combine};
use rustc_hash::FxHashMap;

use super::run::Datum;
use crate::circuit::{Bit, Circuit, Point, Word, constant, value_of};
use crate::run::random_value;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Parameter(usize),
    /// What a parameter points to. Its argument is the offset.
    Element(usize),
    /// Whether another source gives poison.
    Poison(Box<Source>),
    /// An operation on these floats.
    Float(Op, Vec<Word>),
    /// Whether floats meet the NaN or the infinity that their flags exclude. One bit stands for all such places.
    BrokenFloatFlag,
}

/// The numbers of one input.
#[derive(Clone, Default)]
pub(super) struct Input {
    pub chosen: FxHashMap<(Source, Vec<i64>), i64>,
    /// The others are drawn from this, and are not poison.
    pub seed: u64,
    /// If it is set, some of them are this instead.
    pub special: Option<i64>,
}

impl Input {
    /// The one that the solver has found.
    pub fn at(points: Vec<Point<Source>>) -> Input {
        let chosen = points.into_iter().map(|point| ((point.function, point.arguments), point.value));
        Input { chosen: chosen.collect(), ..Input::default() }
    }

    fn value(&self, source: &Source, arguments: &[i64], width: usize) -> i64 {
        if let Some(&chosen) = self.chosen.get(&(source.clone(), arguments.to_vec())) {
            return chosen;
        }
        let (Source::Parameter(place) | Source::Element(place)) = *source else { return 0 };
        let key = arguments.iter().fold(place as u64, |key, &argument| combine(key, argument as u64));
        let drawn = random_value(Ty::int(width as u32).unwrap_or(Ty::I64), self.seed, key);
        let is_special = combine(self.seed, key).is_multiple_of(2);
        self.special.filter(|_| is_special).or(Value::to_i64(&drawn)).unwrap_or(0)
    }
}

pub(super) struct Sources<'a> {
    pub circuit: Circuit<'a, Source>,
    /// `None` if the solver is to find one.
    input: Option<Input>,
    /// Each parameter and element that has been read from that input, with its value.
    pub drawn: Vec<Point<Source>>,
    poisons: Vec<Bit>,
}

impl<'a> Sources<'a> {
    pub fn new(input: Option<Input>, watch: &'a Options) -> Sources<'a> {
        Sources { circuit: Circuit::new(watch), input, drawn: Vec::new(), poisons: Vec::new() }
    }

    pub fn word(&mut self, source: Source, arguments: &[Word], width: usize) -> Word {
        if let Some(input) = &self.input {
            let arguments: Vec<i64> = arguments.iter().filter_map(|word| value_of(word)).collect();
            let word = constant(input.value(&source, &arguments, width), width);
            if let (Source::Parameter(_) | Source::Element(_), Some(value)) = (&source, value_of(&word)) {
                self.drawn.push(Point { function: source, arguments, value });
            }
            return word;
        }
        self.circuit.unknown(source, arguments, width)
    }

    /// Whatever a caller passes or has stored may be poison.
    pub fn datum(&mut self, source: Source, arguments: &[Word], width: usize) -> Datum {
        let is_poison = self.word(Source::Poison(source.clone().into()), arguments, 1)[0];
        self.poisons.push(is_poison);
        Datum::new(self.word(source, arguments, width), is_poison)
    }

    pub fn merged(&mut self, word: Word) -> Word {
        if self.input.is_some() { word } else { self.circuit.merged(word) }
    }

    pub fn has_poison(&mut self) -> Bit {
        self.circuit.gates.any(&self.poisons)
    }
}
