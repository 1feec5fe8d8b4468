//! Whether two programs are equivalent.
//!
//! Both run on random inputs. If that shows no difference, a proof is sought: by normal forms, and among integers by a
//! SAT solver. Failing that, inputs are aimed at the constants, comparisons, divisors and indices of the code.

mod aim;
mod blast;
mod foreign;
mod fraction;
mod functions;
mod numbering;
mod progress;
mod prove;
pub(crate) mod shrink;
pub(crate) mod special;
mod symbolic;
mod terms;
mod trial;

use std::sync::Arc;

use dagopt_core::{Error, Function, Head, Instr, Message, Notation, Op, Options, Program, Role, Value, Var};

use crate::run::Code;
use crate::say;
use prove::Decision;
use trial::Tester;

pub use numbering::{Numbered, number_values};
pub use prove::is_proved;

/// A smaller relative difference may come from a rounded constant.
const ROUNDING: f64 = 1e-4;

/// What a check found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparison {
    /// Equivalent on every input.
    Proved,
    /// Equivalent on every input of LLVM IR but `undef`, each of whose uses may be another number.
    ProvedUnlessUndef,
    /// Equivalent on every input in which different names lead to different memory. C and Python allow others.
    ProvedUnlessOverlap,
    /// No difference was found, but there is no proof.
    #[non_exhaustive]
    Tested {
        /// On how many inputs the two agreed.
        inputs: usize,
        /// How many more were left out, since a program ran too long on them.
        long_runs: usize,
    },
    /// Not equivalent.
    Different(Difference),
}

/// An input on which two programs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Arguments for a run, such as `x=3`.
    pub input: Vec<String>,
    /// What differs: a name, an element, `return`, `effect 2` for the second side effect, or `the run`.
    pub subject: Message,
    /// What the first program gives.
    pub first: Message,
    /// What the second program gives.
    pub second: Message,
    /// What was asked or assumed that may explain it.
    pub notes: Vec<Message>,
    /// The two as numbers, if they are.
    pub(crate) values: Option<[Value; 2]>,
}

impl Difference {
    /// Its notes, after a message of the subject, the input and the two values.
    #[doc(hidden)]
    pub fn worded(&self, message: fn(Message, Message, Message, Message) -> Message) -> Message {
        let Difference { input, subject, first, second, notes, .. } = self.clone();
        let input = if input.is_empty() { say::any_input() } else { say::verbatim(input.join(" ")) };
        notes.into_iter().fold(message(subject, input, first, second), say::with_note)
    }

    /// Whether a constant that was rounded in another way could explain it.
    fn is_slight(&self) -> bool {
        self.values.as_ref().is_some_and(|[a, b]| (a.to_f64() - b.to_f64()).abs() <= ROUNDING * a.to_f64().abs())
    }
}

impl Comparison {
    /// Whether no difference was found. Only [`Comparison::Proved`] shows that there is none.
    pub fn is_equivalent(&self) -> bool {
        !matches!(self, Comparison::Different(_))
    }

    /// The finding in words.
    pub fn finding(&self) -> Message {
        match self {
            Comparison::Proved => say::proved_equivalent(),
            Comparison::ProvedUnlessOverlap => say::proved_unless_overlap(),
            Comparison::ProvedUnlessUndef => say::with_note(say::proved_unless_undef(), say::undef_may_differ()),
            Comparison::Tested { inputs, long_runs } => {
                let tested = say::no_difference_found(say::inputs(*inputs));
                if *long_runs == 0 {
                    tested
                } else {
                    say::with_note(tested, say::long_runs_left_out(say::inputs(*long_runs)))
                }
            }
            Comparison::Different(difference) => difference.worded(say::not_equivalent),
        }
    }
}

/// Whether `other` can stand for this program: wherever this one runs without error, `other` gives the same
/// results and side effects. The live names are those of this program.
pub fn check(program: &Program, other: &Program, watch: &Options) -> Result<Comparison, Error> {
    if program.functions.iter().all(|function| function.code.is_empty()) {
        return Err(Error::new(say::empty_exercise()));
    }
    let comparison = compare(program, other, true, watch);
    watch.unless_cancelled()?;
    comparison
}

/// The first step of [`check`] alone, which is much quicker for large programs: it runs both on
/// random inputs, and neither looks for a proof nor aims at rare inputs.
pub fn test(program: &Program, other: &Program) -> Result<Comparison, Error> {
    compare(program, other, false, &Options::default())
}

fn compare(program: &Program, other: &Program, is_thorough: bool, watch: &Options) -> Result<Comparison, Error> {
    match [program, other]
        .map(|program| if program.notation == Notation::BrilJson { Notation::Bril } else { program.notation })
    {
        [Notation::Tac, Notation::Tac] => {}
        [first, second] if first == second => return functions::compare(program, other, is_thorough, watch),
        [first, second] => {
            return Err(Error::new(say::notations_differ(first, second)));
        }
    }
    if program.arith != other.arith {
        return Err(Error::new(say::arithmetics_differ(program.arith, other.arith)));
    }
    let further_results = foreign::further_results(program, other)?;
    let results = [&results(&program.functions[0])[..], &further_results].concat();
    let other = &with_results_of(program, &with_answer_to(program, other));
    let programs = [program, other].map(Code::new);
    let mut tester = Tester::new(programs.each_ref(), &results, watch);
    let mut found = tester.at_random();
    watch.unless_cancelled()?;
    if found.is_none() && is_thorough {
        match prove::decide(program, other, watch) {
            // Any answer would do for an exercise that always fails, which is a fault of the exercise.
            Decision::Proved
                if tester.agreements.is_empty()
                    && tester.obstacle.id() == "first_fails"
                    && program.arith.ty().is_int() => {}
            // The proof is only of the results of the first.
            Decision::Proved if !further_results.is_empty() => {}
            Decision::Proved if [program, other].into_iter().any(foreign::may_overlap) => {
                return Ok(Comparison::ProvedUnlessOverlap);
            }
            Decision::Proved => return Ok(Comparison::Proved),
            Decision::Suspect(input) => {
                (tester.world.seed, tester.world.chosen) = (Some(0), input);
                found = tester.trial();
            }
            Decision::Open => {}
        }
        found = found.or_else(|| special::search(tester.refuelled())).or_else(|| aim::search(tester.refuelled()));
    }
    match found {
        Some(mut difference) => {
            if is_thorough {
                difference = tester.refuelled().shrunk(difference);
            }
            Ok(Comparison::Different(Difference { notes: notes([program, other], &difference.subject), ..difference }))
        }
        None if tester.agreements.is_empty() => Err(Error::new(say::nothing_compared(tester.obstacle))),
        None => Ok(Comparison::Tested {
            inputs: tester.agreements.len(),
            long_runs: tester.long_runs.difference(&tester.agreements).count(),
        }),
    }
}

/// The rules of the comparison that a reader may not expect, as far as they bear on these programs.
fn notes(programs: [&Program; 2], subject: &Message) -> Vec<Message> {
    let [first, second] = programs.map(|program| &program.functions[0]);
    let is_subject = |&var: &Var| !first.role(var).is(Role::ASSIGNED) && *subject == say::verbatim(first.name(var));
    let input = first.variables().find(is_subject).map(|var| say::input_must_stay(first.name(var)));
    let call = [first, second].into_iter().find_map(|function| {
        let call = function
            .code
            .iter()
            .find(|instr| matches!(instr.head.op, Op::Call | Op::CallParams) && !function.only_reads(instr))?;
        let name = function.symbol(call.head.aux);
        Some(say::call_changes_all(name))
    });
    input.into_iter().chain(call).collect()
}

/// Where the exercise is a bare expression, the answer gives its value with its last statement, under any name.
fn with_answer_to(exercise: &Program, answer: &Program) -> Program {
    const RESULT: &str = "result";
    let (has_result, mut function) =
        (|program: &Program| program.functions[0].frame.names.find(RESULT).is_some(), answer.functions[0].clone());
    let is_wanted =
        has_result(exercise) && exercise.is_quoted && !exercise.source.contains(RESULT) && !has_result(answer);
    let last = function.code.last().and_then(|last| last.dest.some());
    if let Some(last) = last
        && is_wanted
        && function.variable_count() == function.frame.names.len()
    {
        let frame = Arc::make_mut(&mut function.frame);
        let result = Var(frame.names.intern(RESULT));
        frame.roles.push(Role::ASSIGNED);
        function.push(Head::new(Op::Copy, answer.arith.ty()), result, &[last.into()], Instr::GENERATED);
    }
    answer.with_functions(vec![function])
}

/// The same program with only the results of `original`, so that a choice may pass by any other value that fails.
pub fn with_results_of(original: &Program, program: &Program) -> Program {
    let mut function = program.functions[0].clone();
    let frame = Arc::make_mut(&mut function.frame);
    frame.roles.iter_mut().for_each(|role| role.set(Role::RESULT, false));
    results(&original.functions[0])
        .into_iter()
        .filter_map(|name| frame.names.find(name))
        .for_each(|var| frame.roles[var as usize].set(Role::RESULT, true));
    program.with_functions(vec![function])
}

/// The names whose final values count. Without a list of live names, the inputs must keep theirs too.
fn results(function: &Function) -> Vec<&str> {
    let results =
        function.variables().filter(|&var| function.role(var).is(Role::RESULT) || function.is_kept_input(var));
    results.map(|var| function.name(var)).collect()
}
