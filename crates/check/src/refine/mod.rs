//! Whether one function of LLVM IR refines another: it may do anything where the first has undefined behaviour, and
//! give anything in the place of poison. Elsewhere it must do the same.

mod contract;
mod flags;
mod run;
mod sources;
mod undef;

use dagopt_core::{Error, Message, Options, Ty, Value};
use dagopt_notation::Straight;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::shrink::shrink;
use crate::check::special::special_values;
use crate::circuit::{Answer, Bit, value_of};
use crate::{Comparison, Difference, say};
use run::{Datum, Outcome, Touch, run};
use sources::{Input, Source, Sources};

const RANDOM_TRIALS: u64 = 256;
/// How often each special value is tried.
const SPECIAL_TRIALS: u64 = 4;
/// However long the functions are, so many inputs are tried. More are while the gates are asked fewer times than this.
const FEWEST_TRIALS: usize = 8;
const TRIAL_REQUESTS: usize = 20_000_000;

/// A result of both functions.
struct Pair<'a> {
    /// `None` for what is returned.
    element: Option<&'a Touch>,
    data: [Datum; 2],
}

fn pairs<'a>(outcomes: &'a [Outcome; 2], sources: &mut Sources) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    if let [Some(old), Some(new)] = outcomes.each_ref().map(|outcome| outcome.returned.clone()) {
        pairs.push(Pair { element: None, data: [old, new] });
    }
    for store in outcomes.iter().flat_map(|outcome| &outcome.touches).filter(|touch| touch.stored.is_some()) {
        if !sources.circuit.gates.is_full() {
            pairs.push(Pair {
                element: Some(store),
                data: outcomes.each_ref().map(|outcome| outcome.element(sources, store)),
            });
        }
    }
    pairs
}

/// Where the second goes wrong, while the first has no undefined behaviour.
struct Faults {
    other_value: Bit,
    poison_or_undefined: Bit,
    /// An element may not exist unless the first accesses it too, in the same way.
    new_access: Bit,
}

/// Which results must be shown to have equal values. The others have been compared in another way.
#[derive(Clone, Copy, PartialEq)]
enum Values {
    All,
    /// No flag lets a float change that the first only passes on.
    Copied,
    None,
}

fn faults(outcomes: &[Outcome; 2], compared: Values, sources: &mut Sources) -> Faults {
    let ([first, second], pairs) = (outcomes, pairs(outcomes, sources));
    let gates = &mut sources.circuit.gates;
    let (mut values, mut poisons, mut accesses) = (Vec::new(), vec![second.is_undefined], Vec::new());
    for Pair { data: [old, new], .. } in &pairs {
        if compared == Values::All || compared == Values::Copied && !old.is_computed_float {
            let is_harmless = [gates.equal(&old.word, &new.word), old.is_poison, new.is_poison, second.is_undefined];
            values.push(!gates.any(&is_harmless));
        }
        poisons.push(gates.and(!old.is_poison, new.is_poison));
    }
    for new in &second.touches {
        let is_like = |old: &&Touch| {
            (old.parameter, old.stored.is_some()) == (new.parameter, new.stored.is_some())
                && old.is_as_aligned_as(new)
                && new.promises.iter().all(|promise| old.promises.contains(promise))
        };
        if !gates.is_full() {
            let meets: Vec<Bit> =
                first.touches.iter().filter(is_like).map(|old| gates.equal(&old.offset, &new.offset)).collect();
            accesses.push(!gates.any(&meets));
        }
    }
    let [other_value, poison_or_undefined, new_access] = [values, poisons, accesses].map(|bits| {
        let any = gates.any(&bits);
        gates.and(any, !first.is_undefined)
    });
    Faults { other_value, poison_or_undefined, new_access }
}

enum Trial {
    /// With the input in words.
    Agrees(Vec<String>),
    /// The first is undefined, or the run was too long.
    Void,
    OtherValue(Difference),
    PoisonOrUndefined(Difference),
}

pub(crate) struct Refinement<'a> {
    functions: [&'a Straight<'a>; 2],
    watch: &'a Options,
}

fn shown(datum: &Datum) -> String {
    match value_of(&datum.word) {
        Some(value) if datum.is_poison == Bit::FALSE => {
            if datum.word.len() == 1 { value & 1 } else { value }.to_string()
        }
        _ => "poison".to_owned(),
    }
}

impl<'a> Refinement<'a> {
    /// Refuses what is not modelled.
    pub fn new(functions: [&'a Straight<'a>; 2], watch: &'a Options) -> Result<Refinement<'a>, Error> {
        for code in functions {
            if code.program.extra.as_ref().is_some_and(|extra| extra.is_unusual(code.program, code.index)) {
                return Err(Error::new(say::unusual_function(code.name())));
            }
        }
        contract::compare(functions[0], functions[1])?;
        let refinement = Refinement { functions, watch };
        refinement.check_arrays(&refinement.outcomes(&mut Sources::new(Some(Input::default()), watch))?)?;
        Ok(refinement)
    }

    fn outcomes(&self, sources: &mut Sources) -> Result<[Outcome; 2], Error> {
        Ok([run(self.functions[0], sources)?, run(self.functions[1], sources)?])
    }

    /// Each pointer must lead to an array of its own, with one type.
    fn check_arrays(&self, outcomes: &[Outcome; 2]) -> Result<(), Error> {
        let (first, mut types) = (self.functions[0], FxHashMap::<usize, Ty>::default());
        let (mut shared, mut is_written) = (FxHashSet::default(), false);
        for touch in outcomes.iter().flat_map(|outcome| &outcome.touches) {
            if *types.entry(touch.parameter).or_insert(touch.ty) != touch.ty {
                return Err(Error::new(say::array_of_two_types(first.name())));
            }
            let parameter = first.function.frame.parameters[touch.parameter];
            if !first.program.extra.as_ref().is_some_and(|extra| extra.is_unaliased(first.index, parameter)) {
                shared.insert(touch.parameter);
                is_written |= touch.stored.is_some();
            }
        }
        if shared.len() > 1 && is_written {
            return Err(Error::new(say::arrays_may_overlap(first.name())));
        }
        Ok(())
    }

    /// The input of a run on numbers, in words.
    fn arguments(&self, outcomes: &[Outcome; 2], sources: &mut Sources) -> Vec<String> {
        let (first, names, mut arguments) = (self.functions[0].function, self.functions[0].names(), Vec::new());
        for (place, &var) in first.frame.parameters.iter().enumerate() {
            let width = first.type_of(var).and_then(Ty::width);
            let datum = sources.datum(Source::Parameter(place), &[], width.unwrap_or(1) as usize);
            if width.is_some() || datum.is_poison == Bit::TRUE {
                arguments.push(format!("{}={}", names[place], shown(&datum)));
            }
        }
        let (start, mut listed) =
            (Outcome { is_undefined: Bit::FALSE, returned: None, touches: Vec::new() }, FxHashSet::default());
        for touch in outcomes
            .iter()
            .flat_map(|outcome| &outcome.touches)
            .filter(|touch| listed.insert((touch.parameter, &touch.offset)))
        {
            arguments.push(format!("{}={}", element_name(touch, &names), shown(&start.element(sources, touch))));
        }
        arguments
    }

    /// Runs both on numbers, and adds the work to `requests`.
    fn trial(&self, input: Input, requests: &mut usize) -> Result<Trial, Error> {
        let sources = &mut Sources::new(Some(input), self.watch);
        let outcomes = self.outcomes(sources)?;
        let pairs = pairs(&outcomes, sources);
        *requests += sources.circuit.gates.requests;
        if outcomes[0].is_undefined == Bit::TRUE || sources.circuit.gates.is_full() {
            return Ok(Trial::Void);
        }
        let input = self.arguments(&outcomes, sources);
        let difference = |subject: Message, [first, second]: [Message; 2]| Difference {
            input: input.clone(),
            subject,
            first,
            second,
            notes: Vec::new(),
            values: None,
        };
        if outcomes[1].is_undefined == Bit::TRUE {
            return Ok(Trial::PoisonOrUndefined(difference(
                say::the_run(),
                [say::ends_normally(), say::undefined_behaviour()],
            )));
        }
        let differs = |Pair { data: [old, new], .. }: &&Pair| old.is_poison == Bit::FALSE && shown(old) != shown(new);
        let Some(pair) = pairs.iter().filter(differs).min_by_key(|pair| pair.data[1].is_poison) else {
            return Ok(Trial::Agrees(input));
        };
        let subject = pair
            .element
            .map_or_else(|| "return".to_owned(), |element| element_name(element, &self.functions[0].names()));
        let difference =
            difference(say::verbatim(subject), pair.data.each_ref().map(|datum| say::verbatim(shown(datum))));
        Ok(if pair.data[1].is_poison == Bit::TRUE {
            Trial::PoisonOrUndefined(difference)
        } else {
            Trial::OtherValue(difference)
        })
    }

    /// The difference in values that `input` shows, on smaller numbers if some show one too.
    fn shrunk(&self, mut input: Input, mut found: Difference) -> Result<Difference, Error> {
        let mut sources = Sources::new(Some(input.clone()), self.watch);
        self.outcomes(&mut sources)?;
        let (mut points, mut met, mut requests) = (sources.drawn, FxHashSet::default(), 0);
        points.retain(|point| met.insert((point.function.clone(), point.arguments.clone())));
        shrink(Ty::I64, points.iter().map(|point| Value::Int(point.value)).collect(), |values| {
            for (point, value) in points.iter().zip(values.iter().filter_map(Value::to_i64)) {
                input.chosen.insert((point.function.clone(), point.arguments.clone()), value);
            }
            if requests <= TRIAL_REQUESTS
                && let Ok(Trial::OtherValue(smaller)) = self.trial(input.clone(), &mut requests)
            {
                found = smaller;
                return true;
            }
            false
        });
        Ok(found)
    }

    /// Random inputs, and then some at the constants of both functions.
    fn inputs(&self) -> impl Iterator<Item = Input> {
        let special = special_values(Ty::I64, self.functions.map(|code| code.function));
        let special = special.into_iter().flat_map(|value| (0..SPECIAL_TRIALS).map(move |_| value.to_i64()));
        let all = (0..RANDOM_TRIALS).map(|_| None).chain(special);
        all.zip(0..).map(|(special, seed)| Input { seed, special, ..Input::default() })
    }

    pub fn different(&self, difference: Difference) -> Result<Comparison, Error> {
        contract::admit_difference(self.functions[0]).map(|()| Comparison::Different(difference))
    }

    /// The verdict, with no claim about `undef` that its proof does not cover.
    pub fn heeding_undef(&self, verdict: Comparison) -> Comparison {
        if verdict == Comparison::Proved && !undef::proof_holds(self.functions) {
            return Comparison::ProvedUnlessUndef;
        }
        verdict
    }

    /// Asks the solver for an input on which the second goes wrong.
    fn solve(&self, compared: Values) -> Result<Solution, Error> {
        let sources = &mut Sources::new(None, self.watch);
        let outcomes = self.outcomes(sources)?;
        if let Answer::Never = sources.circuit.ask(!outcomes[0].is_undefined, &[]) {
            return Err(Error::new(say::nothing_compared(say::undefined_or_long())));
        }
        let faults @ Faults { other_value, .. } = faults(&outcomes, compared, sources);
        // A plain input and another value can be repeated by running the two.
        let wishes = [!sources.has_poison(), other_value];
        let question = sources.circuit.gates.or(other_value, faults.poison_or_undefined);
        let is_proved = match sources.circuit.ask(question, &wishes) {
            Answer::At(points) => return Ok(Solution::Found(Input::at(points))),
            Answer::Never => true,
            Answer::OutOfWork => false,
        };
        match sources.circuit.ask(faults.new_access, &[]) {
            Answer::At(_) => Err(Error::new(say::new_access())),
            Answer::Never if is_proved => Ok(Solution::None),
            _ => Ok(Solution::OutOfWork),
        }
    }

    /// For functions of integers. `has_equal_values` tries to prove that by other means, poison aside.
    pub fn of_integers(&self, is_thorough: bool, has_equal_values: impl Fn() -> bool) -> Result<Comparison, Error> {
        let (mut agreements, mut poisoned, mut requests) = (FxHashSet::default(), None, 0);
        for (count, input) in self.inputs().enumerate() {
            self.watch.unless_cancelled()?;
            if count >= FEWEST_TRIALS && requests > TRIAL_REQUESTS {
                break;
            }
            match self.trial(input.clone(), &mut requests)? {
                Trial::Agrees(input) => _ = agreements.insert(input),
                Trial::Void => {}
                Trial::OtherValue(difference) => return self.different(self.shrunk(input, difference)?),
                Trial::PoisonOrUndefined(difference) => poisoned = poisoned.or(Some(difference)),
            }
        }
        match if is_thorough {
            self.solve(if has_equal_values() { Values::None } else { Values::All })?
        } else {
            Solution::OutOfWork
        } {
            Solution::None if poisoned.is_none() => return Ok(Comparison::Proved),
            Solution::Found(input) => match self.trial(input.clone(), &mut requests)? {
                Trial::OtherValue(difference) => return self.different(self.shrunk(input, difference)?),
                Trial::PoisonOrUndefined(difference) => return self.different(difference),
                Trial::Agrees(_) | Trial::Void => {}
            },
            _ => {}
        }
        match poisoned {
            Some(difference) => self.different(difference),
            None if agreements.is_empty() => Err(Error::new(say::nothing_compared(say::undefined_or_long()))),
            None => Ok(Comparison::Tested { inputs: agreements.len(), long_runs: 0 }),
        }
    }

    /// For functions of floats, whose values have been compared: whether the second adds no poison either.
    pub fn adds_no_poison(&self) -> Result<(), Error> {
        match self.solve(if self.functions[0].is_fast() { Values::Copied } else { Values::None })? {
            Solution::None => Ok(()),
            _ => Err(Error::new(say::may_be_poison())),
        }
    }
}

enum Solution {
    /// It is proved that no input makes the second go wrong.
    None,
    Found(Input),
    OutOfWork,
}

fn element_name(touch: &Touch, names: &[String]) -> String {
    let index = value_of(&touch.offset).zip(touch.ty.bytes()).map_or(0, |(offset, size)| offset / size);
    format!("{}[{index}]", names[touch.parameter])
}
