//! The one pipeline behind the command, Python and the page: derive, optimize, prove, write and warn.

use std::sync::{Arc, OnceLock};

use dagopt_core::{options, strings};

use crate::{
    Algebra, Comparison, Diagnostic, EmitOptions, Error, ExplainFormat, GraphFormat, Level, Message, Minimality,
    Options, Precision, Program, Rounding, ViewOptions, say,
};

options! {
    /// What is to be made of a program.
    #[derive(Clone, Debug)]
    Request {
        /// How to optimize.
        options: Options = Options::default(),
        /// The inputs by which [derivatives](Program::derivatives) are added. Patterns are allowed.
        wrt: Vec<String> = Vec::new() => strings(impl IntoIterator<Item = impl Into<String>>),
        /// The order of those derivatives: 1 or 2.
        order: u32 = 1,
        /// Whether the derivatives that are always zero are left out. A generated function then packs each array of
        /// them into one dimension, in the order of its [pattern](Program::pattern).
        sparse: bool = false,
        #[doc(hidden)]
        derivatives_alone: bool = false,
        #[doc(hidden)]
        direction: Option<String> = None,
        /// Whether to [search all shorter programs](Program::prove).
        prove: bool = false,
    }
}

/// What the pipeline has made of a program.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The program as it was written, with its derivatives.
    pub written: Program,
    /// The shortest program that was found.
    pub optimized: Program,
    /// If a proof was asked for: what it found, or why there is none.
    pub minimality: Option<Result<Minimality, Error>>,
    options: Options,
    rounding: OnceLock<Result<Rounding, Error>>,
}

/// Code, and what its user should know about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Code {
    /// The code itself.
    pub text: String,
    /// What it does worse than the program that was written.
    pub warnings: Vec<Diagnostic>,
}

impl Request {
    /// Runs the pipeline.
    ///
    /// ```
    /// use dagopt::{Algebra, Options, Request, Target};
    ///
    /// let program = dagopt::parse("y = (x - 1)*(x + 1) + 1", &Default::default())?;
    /// let report = Request::default().wrt(["x"]).options(Options::default().algebra(Algebra::Exact)).run(program)?;
    /// assert_eq!(report.code(&Target::Tac.into())?.text, "y = x * x\ndy_dx = x + x\n");
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Program::derivatives`] and [`Program::optimize`].
    pub fn run(&self, mut written: Program) -> Result<Report, Error> {
        let mut options = self.options.clone();
        if !self.wrt.is_empty() {
            written = written.derived(self.clone().prove(false))?;
        }
        let mut optimized = written.optimize(&options)?;
        let minimality = self.prove.then(|| optimized.prove(&options));
        options.unless_cancelled()?;
        if let Some(Ok(found)) = &minimality {
            // A shorter program from the proof is past what the textbook does, so it is shown as algebra's would be.
            if !Arc::ptr_eq(&found.program.code, &optimized.code) {
                options.level = options.level.max(Level::O2);
            }
            optimized = found.program.clone();
        }
        Ok(Report { written, optimized, minimality, options, rounding: OnceLock::new() })
    }
}

impl Report {
    /// The optimized program as code, in the precision for which it was optimized.
    ///
    /// # Errors
    ///
    /// As for [`Program::emit`].
    pub fn code(&self, options: &EmitOptions) -> Result<Code, Error> {
        let text = self.optimized.emit(&options.clone().precision(self.precision()))?;

        // With `digits`, the caller has asked for results that are right to only so many.
        let is_at_risk =
            self.options.algebra == Algebra::Exact && self.options.digits == 0 && options.target.is_floating_point();
        let mut warnings = Vec::new();
        if is_at_risk && let Ok(Rounding { loss: Some(loss), .. }) = self.rounding() {
            let cause = say::accuracy_lost(loss.finding());
            warnings.push(Diagnostic::new(cause).with_help(say::keep_accuracy()));
        }
        Ok(Code { text, warnings })
    }

    /// The precision for which it was optimized.
    pub fn precision(&self) -> Precision {
        self.options.platform.precision
    }

    /// The [rounding errors](Program::rounding) of the written and of the optimized program.
    pub fn rounding(&self) -> Result<&Rounding, &Error> {
        self.rounding.get_or_init(|| self.written.rounding_on(&self.optimized, self.options.platform)).as_ref()
    }

    /// What the proof of minimality found, if one was asked for.
    pub fn finding(&self) -> Option<Message> {
        let why_not = |error: &Error| say::no_proof(error.diagnostics()[0].message().clone());
        self.minimality.as_ref().map(|found| found.as_ref().map_or_else(why_not, Minimality::finding))
    }

    /// The [cost](Program::cost_as_written) that an answer must not exceed to be as short as dagopt's.
    pub fn cost_to_match(&self) -> u64 {
        self.optimized.cost_as_written().min(self.written.cost_as_written())
    }

    /// Whether it is proved that no program has fewer operations than an answer, given how that compares.
    pub fn is_minimal(&self, answer: &Program, comparison: &Comparison) -> bool {
        let Some(Ok(found)) = &self.minimality else { return false };
        // The proof takes negations and loads for free, so it cannot tell whether the answer has too many of those.
        // An answer below the bound has other constants, of which the proof says nothing.
        *comparison == Comparison::Proved
            && answer.counts().operations() == found.lower_bound
            && answer.cost_as_written() <= self.cost_to_match()
    }

    /// Whether the pictures show the optimized program. Up to `-O1` they show the written one, as textbooks do, unless
    /// the proof has found a shorter one.
    pub fn shows_optimized(&self) -> bool {
        self.options.level > Level::O1
    }

    /// [`Program::dag`] at the level of the request, with no new search.
    pub fn dag(&self, format: GraphFormat, view: ViewOptions) -> Result<String, Error> {
        dagopt_teach::dag(&self.written.code, Some(&self.optimized.code), format, &view.optimize(self.options.clone()))
    }

    /// [`Program::flow_graph`] likewise.
    pub fn flow_graph(&self, format: GraphFormat, view: ViewOptions) -> Result<String, Error> {
        dagopt_teach::flow_graph(
            &self.written.code,
            Some(&self.optimized.code),
            format,
            &view.optimize(self.options.clone()),
        )
    }

    /// [`Program::explain`] likewise.
    pub fn explain(&self, format: ExplainFormat, view: ViewOptions) -> Result<String, Error> {
        dagopt_teach::explain(
            &self.written.code,
            Some(&self.optimized.code),
            format,
            &view.optimize(self.options.clone()),
        )
    }
}
