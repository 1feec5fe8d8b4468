//! Whether any program has fewer operations than a small block.

use dagopt_core::{Ty, Value, literal};

use crate::{Algebra, Comparison, Error, Level, Message, Options, Program, Request, say};

/// What [`Program::prove`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimality {
    /// The shortest program that is known.
    pub program: Program,
    /// No program has fewer operations than this, among those that [`finding`](Self::finding) names.
    pub lower_bound: usize,
    constants: Vec<String>,
    divides: bool,
}

impl Minimality {
    /// Whether [`program`](Self::program) is proved to have the fewest operations.
    pub fn is_proved(&self) -> bool {
        self.program.counts().operations() <= self.lower_bound
    }

    /// The finding in words, with the programs among which it holds.
    pub fn finding(&self) -> Message {
        let (bound, count, constants) =
            (self.lower_bound, self.program.counts().operations(), self.constants.join(", "));
        let operators = if self.divides { "+ - * /" } else { "+ - *" };
        let among = say::among_programs(operators, constants);
        if self.is_proved() { say::proved_minimal(count, among) } else { say::not_proved_minimal(count, bound, among) }
    }
}

impl Program {
    /// Searches all programs with fewer operations than this one, which is best [optimized](Program::optimize) first.
    /// That is feasible up to five or six operations; the effort of `options` says how long to try. A shorter program
    /// takes this one's place if it is proved equivalent and, under stable algebra, as accurate.
    ///
    /// ```
    /// let minimality = dagopt::parse("y = x**15", &Default::default())?.prove(&Default::default())?;
    /// assert!(minimality.is_proved());
    /// assert_eq!(minimality.lower_bound, 5);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless it is one block of real arithmetic with no operators but `+ - * /` and whole powers.
    pub fn prove(&self, options: &Options) -> Result<Minimality, Error> {
        // The algebra makes constants that the text lacks, such as the 3 of `a + a + a`.
        let with_algebra = |algebra| self.optimize(&options.clone().level(Level::O2).algebra(algebra));
        let (permitted, exact) = (with_algebra(options.algebra)?, with_algebra(Algebra::Exact)?);
        let size = |program: &Program| (program.counts().operations(), program.cost_as_written());
        let best = if size(&permitted) < size(self) { &permitted } else { self };
        let bound = dagopt_search::lower_bound(&best.code, &[&self.code, &exact.code], options)?;
        // The search knows nothing of marks, so it cannot stand for a block that has any.
        let is_fragile =
            self.code.functions.iter().flat_map(|function| &function.code).any(|instr| instr.head.is_fragile());
        let is_accurate = |shorter: &Program| {
            let loses_nothing = || self.rounding_on(shorter, options.platform).is_ok_and(|found| found.loss.is_none());
            options.algebra == Algebra::Exact || !is_fragile && loses_nothing()
        };
        // A new division could fail where the block does not, which the search does not see.
        let program = match bound.candidate.map(Program::of) {
            Some(shorter)
                if matches!(
                    self.check_until(&shorter, options),
                    Ok(Comparison::Proved | Comparison::ProvedUnlessOverlap)
                ) && is_accurate(&shorter) =>
            {
                shorter.optimize(&options.clone().level(Level::O1))?
            }
            _ => best.clone(),
        };
        let program = self.successor(program.code, Request::default().options(options.clone()).prove(true));
        let spelled = |constant| literal::format(Ty::REAL, &Value::Real(constant));
        let constants = bound.constants.into_iter().map(spelled).collect();
        Ok(Minimality { program, lower_bound: bound.operations, constants, divides: bound.divides })
    }
}
