//! Whether two programs are equivalent.
//!
//! Both run on random inputs. If that shows no difference, straight-line code is brought to a normal form, which
//! proves the equivalence. Failing that, inputs are aimed at the comparisons, divisors and indices of the code.

mod aim;
mod fraction;
mod functions;
mod numbering;
mod progress;
mod prove;
mod symbolic;
mod terms;
mod trial;

use std::sync::Arc;

pub(crate) use numbering::{Numbered, number_values};
pub(crate) use prove::is_proved;
use trial::Tester;

use crate::ir::{Function, Head, Instr, Op, Role, Var, is_name, is_temporary};
use crate::message::say;
use crate::run::Code;
use crate::{Error, Language, Notation, Program};

/// What [`Program::check`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparison {
    /// Equivalent on every input.
    Proved,
    /// No difference was found, but there is no proof.
    #[non_exhaustive]
    Tested {
        /// On how many inputs the two agreed.
        inputs: usize,
    },
    /// Not equivalent.
    Different(Difference),
}

/// An input on which two programs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Arguments for [`Program::run`], such as `x=3`.
    pub input: Vec<String>,
    /// What differs: a name, an element, `return`, `effect 2` for the second side effect, or `the run`.
    pub subject: String,
    /// What the first program gives.
    pub first: String,
    /// What the second program gives.
    pub second: String,
    /// What was asked or assumed that may explain it.
    pub notes: Vec<String>,
}

impl Comparison {
    /// Whether no difference was found.
    ///
    /// ```
    /// let parse = |text| dagopt::parse(text, &Default::default());
    /// assert!(!parse("x = a - b")?.check(&parse("x = b - a")?)?.is_equivalent());
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn is_equivalent(&self) -> bool {
        !matches!(self, Comparison::Different(_))
    }

    /// The finding in words.
    ///
    /// ```
    /// let program = dagopt::parse("x = a - b", &Default::default())?;
    /// assert_eq!(program.check(&program)?.describe(dagopt::Language::English), "equivalent: proved for every input");
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn describe(&self, language: Language) -> String {
        match self {
            Comparison::Proved => say!(language, "equivalent: proved for every input", "等价：已对所有输入证明"),
            Comparison::Tested { inputs } => say!(
                language,
                "equivalent: tested on {inputs} inputs, not proved",
                "等价：已用 {inputs} 组输入测试，未经证明"
            ),
            Comparison::Different(Difference { input, subject, first, second, notes }) => {
                // A variable's name stays as it is, even if it is a word.
                let subject = if is_name(subject) { subject.clone() } else { language.translate(subject) };
                let [first, second] = [first, second].map(|text| language.translate(text));
                let notes: String = notes.iter().map(|note| language.translate(&format!("\n  note: {note}"))).collect();
                let input = if input.is_empty() { say!(language, "(any)", "（任意）") } else { input.join(" ") };
                say!(
                    language,
                    "not equivalent: {subject} differs\n  input:   {input}\n  first:   {first}\n  second:  {second}{notes}",
                    "不等价：{subject} 不同\n  输入：{input}\n  前者：{first}\n  后者：{second}{notes}"
                )
            }
        }
    }
}

impl Program {
    /// Whether `other` can stand for this program: wherever this one runs without error, `other` gives the same
    /// results and side effects. The live names are those of this program.
    ///
    /// ```
    /// use dagopt::Comparison;
    ///
    /// let parse = |text| dagopt::parse(text, &Default::default());
    /// let exercise = parse("x = a*a - b*b")?;
    /// assert_eq!(exercise.check(&parse("s = a + b; d = a - b; x = s * d")?)?, Comparison::Proved);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless both have one notation and one arithmetic, for LLVM IR or Bril with jumps, and if this program ran to
    /// its end on no input.
    pub fn check(&self, other: &Program) -> Result<Comparison, Error> {
        self.compare(other, true)
    }

    /// The first step of [`check`](Self::check) alone, which is much quicker for large programs: it runs both on
    /// random inputs, and neither looks for a proof nor aims at rare inputs.
    ///
    /// ```
    /// let parse = |text| dagopt::parse(text, &Default::default());
    /// assert!(parse("x = a*a - b*b")?.test(&parse("x = (a + b)*(a - b)")?)?.is_equivalent());
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `check`.
    pub fn test(&self, other: &Program) -> Result<Comparison, Error> {
        self.compare(other, false)
    }

    fn compare(&self, other: &Program, is_thorough: bool) -> Result<Comparison, Error> {
        match [self, other]
            .map(|program| if program.notation == Notation::BrilJson { Notation::Bril } else { program.notation })
        {
            [Notation::Tac, Notation::Tac] => {}
            [first, second] if first == second => return functions::compare(self, other, is_thorough),
            [first, second] => {
                return Err(Error::new(format!("one program is in `{first}` and the other in `{second}`")));
            }
        }
        if self.arith != other.arith {
            return Err(Error::new(format!("one program computes in {} and the other in {}", self.arith, other.arith)));
        }
        let results = results(&self.functions[0]);
        let other = &with_results_of(self, &with_answer_to(self, other));
        let programs = [self, other].map(Code::new);
        let mut tester = Tester::new(programs.each_ref(), &results);
        let found = tester.at_random();
        if found.is_none() && is_thorough && is_proved(self, other) {
            return Ok(Comparison::Proved);
        }
        match found.or_else(|| is_thorough.then(|| aim::search(&mut tester)).flatten()) {
            Some(difference) => {
                Ok(Comparison::Different(Difference { notes: notes([self, other], &difference.subject), ..difference }))
            }
            None if tester.agreements > 0 => Ok(Comparison::Tested { inputs: tester.agreements }),
            None => Err(Error::new(format!("nothing could be compared: on every input tried, {}", tester.obstacle))),
        }
    }
}

/// The rules of the comparison that a reader may not expect, as far as they bear on these programs.
fn notes(programs: [&Program; 2], subject: &str) -> Vec<String> {
    let [first, second] = programs.map(|program| &program.functions[0]);
    let is_input = first.frame.names.find(subject).is_some_and(|var| !first.role(Var(var)).is(Role::ASSIGNED));
    let input = is_input.then(|| format!("`{subject}` is an input of the first program, so the second must leave it unchanged (--live names what is needed)"));
    let call = [first, second].into_iter().find_map(|function| {
        let call = function.code.iter().find(|instr| matches!(instr.head.op, Op::Call | Op::CallParams))?;
        let name = function.symbol(call.head.aux);
        Some(format!("a call of `{name}` is taken to read and change any array, and any variable but a temporary (--pure {name} says that it does not)"))
    });
    input.into_iter().chain(call).collect()
}

/// Where the exercise is a bare expression, the answer gives its value with its last statement, under any name.
fn with_answer_to(exercise: &Program, answer: &Program) -> Program {
    const RESULT: &str = "result";
    let (has_result, mut function) =
        (|program: &Program| program.functions[0].frame.names.find(RESULT).is_some(), answer.functions[0].clone());
    let is_wanted =
        has_result(exercise) && !exercise.source.is_empty() && !exercise.source.contains(RESULT) && !has_result(answer);
    let last = function.code.last().and_then(|last| last.dest.some());
    if let Some(last) = last.filter(|_| is_wanted && function.variable_count() == function.frame.names.len()) {
        let frame = Arc::make_mut(&mut function.frame);
        let result = Var(frame.names.intern(RESULT));
        frame.roles.push(Role::ASSIGNED);
        function.push(Head::new(Op::Copy, answer.arith.ty()), result, &[last.into()], Instr::GENERATED);
    }
    answer.with_functions(vec![function])
}

/// The same program with only the results of `original`, so that a choice may pass by any other value that fails.
pub(crate) fn with_results_of(original: &Program, program: &Program) -> Program {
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
    let is_kept_input = |var: Var| {
        let (role, name) = (function.role(var), function.name(var));
        let is_input = !name.is_empty() && !role.is(Role::ASSIGNED) && !is_temporary(name);
        is_input && !function.frame.has_live_list && !role.is(Role::SCRATCH)
    };
    let results = function.variables().filter(|&var| function.role(var).is(Role::RESULT) || is_kept_input(var));
    results.map(|var| function.name(var)).collect()
}
