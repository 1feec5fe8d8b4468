//! A program, and all that can be done with one. The work is done in the crates below this one.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use dagopt_check::run;
use dagopt_core::{Placed, Scalars};
use dagopt_notation::Straight;

use crate::origin::Origin;
use crate::{
    Comparison, Counts, Diagnostic, EmitOptions, Error, ExplainFormat, Formulas, GraphFormat, Level, Message, Node,
    Notation, Number, Options, ParseOptions, Platform, Precision, Request, Rounding, Run, Signature, Target,
    ViewOptions, Voice, say,
};

/// Code in any notation, with its meaning: its arithmetic, its results and which calls are pure.
///
/// Get one from [`parse`] or a [`Builder`](crate::Builder).
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) code: Arc<dagopt_core::Program>,
    /// What it was made from, and how.
    pub(crate) origin: Option<Arc<Origin>>,
}

/// Reads a program.
///
/// ```
/// use dagopt::{Arith, ParseOptions};
///
/// let program = dagopt::parse("x = a*b + 7/2", &ParseOptions::default().arith(Arith::I32).live(["x"]))?;
/// assert_eq!(program.counts().multiplications, 1);
/// # Ok::<(), dagopt::Error>(())
/// ```
///
/// # Errors
///
/// For faults in the text, with their places, and for input past one of the [`limits`](crate::limits).
pub fn parse(text: impl Into<String>, options: &ParseOptions) -> Result<Program, Error> {
    dagopt_notation::parse(text.into(), options).map(Program::of)
}

impl Program {
    pub(crate) fn of(code: dagopt_core::Program) -> Program {
        Program { code: Arc::new(code), origin: None }
    }

    /// The block that these formulas make. The options give the arithmetic, the live names and the pure functions.
    ///
    /// # Errors
    ///
    /// For a bad name, constant or operand, an operator that the arithmetic lacks, or a live name that does not occur.
    pub fn new(formulas: &Formulas, options: &ParseOptions) -> Result<Program, Error> {
        formulas.program(options).map(Program::of)
    }

    /// The same program with fewer operations.
    ///
    /// ```
    /// use dagopt::{Level, Target};
    ///
    /// let program = dagopt::parse("y = a*c + a*d + b*c + b*d", &Default::default())?;
    /// let optimized = program.optimize(&Level::O2.into())?;
    /// assert_eq!(optimized.counts().operations(), 3);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it is [cancelled](Options::cancel), and if a result of the search fails its check, which is a bug.
    pub fn optimize(&self, options: &Options) -> Result<Program, Error> {
        let code = Arc::new(dagopt_search::optimize(&self.code, options)?);
        Ok(self.successor(code, Request::default().options(options.clone())))
    }

    /// The same block with more results: the derivatives of each result `f` by the inputs that `wrt` names, as `df_dx`.
    /// With an `order` of 2 it also has `d2f_dx_dy`, for each `y` that does not come before `x`. The elements of an
    /// array keep their indices: `df_dx[i][j]` is the derivative of `f[i]` by `x[j]`.
    ///
    /// Of several ways to compute them, it has the one that optimizes best under `options`. It is not optimized yet.
    ///
    /// ```
    /// let program = dagopt::parse("f = x*x*y", &Default::default())?.derivatives(&["x"], 1, &Default::default())?;
    /// let results = program.run(&["x=3", "y=5"], &mut String::new())?.results;
    /// assert_eq!(results[1], ("df_dx".into(), "30".into()));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless it is one block of real arithmetic with constant indices, and each name is that of an input.
    pub fn derivatives(&self, wrt: &[&str], order: u32, options: &Options) -> Result<Program, Error> {
        self.derived(Request::default().options(options.clone()).wrt(wrt.iter().copied()).order(order))
    }

    pub(crate) fn derived(&self, request: Request) -> Result<Program, Error> {
        let wanted = dagopt_search::Wanted {
            wrt: &request.wrt,
            order: request.order,
            is_sparse: request.sparse,
            is_alone: request.derivatives_alone,
            direction: request.direction.as_deref(),
        };
        let code = Arc::new(dagopt_search::derivatives(&self.code, &wanted, &request.options)?);
        let options = request.options.clone().level(Level::O0);
        Ok(self.successor(code, request.options(options)))
    }

    /// For each array of [sparse](Request::sparse) derivatives, the indices of its elements, in the order in which a
    /// function in this precision packs them.
    pub fn pattern(&self, precision: Precision) -> Result<BTreeMap<String, Vec<Vec<i64>>>, Error> {
        let options = self.with_packed_arrays(EmitOptions::from(Target::C).precision(precision));
        let mut pattern = BTreeMap::<String, Vec<Vec<i64>>>::new();
        if !options.packed.is_empty()
            && let Ok(scalars) = Scalars::of(&self.fit_for(&options)?.code)
        {
            for Placed { place, .. } in
                scalars.results.into_iter().filter(|result| options.packed.contains(&result.place.name))
            {
                pattern.entry(place.name).or_default().push(place.indices);
            }
        }
        pattern.values_mut().for_each(|indices| indices.sort_unstable());
        Ok(pattern)
    }

    /// Writes the program as code. For a function in floating point, one that was optimized for another [`Platform`] is
    /// first optimized again from its written form.
    ///
    /// ```
    /// use dagopt::Target;
    ///
    /// let program = dagopt::parse("x := a * (b + c)", &Default::default())?;
    /// assert_eq!(program.emit(&Target::Same.into())?, "t1 := b + c\nx := a * t1\n");
    /// assert_eq!(program.emit(&Target::Quad.into())?, "(+, b, c, t1)\n(*, a, t1, x)\n");
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the target cannot express something in the program.
    pub fn emit(&self, options: &EmitOptions) -> Result<String, Error> {
        let (program, target) = (&*self.code, options.target);
        match dagopt_codegen::language(target) {
            Some(language) if program.notation == Notation::Tac => dagopt_codegen::generate(
                &self.fit_for(options)?.code,
                &self.with_packed_arrays(options.clone()),
                language,
            ),
            Some(language) if (program.notation, target) != (Notation::Llvm, Target::Llvm) => {
                let (name, block) = Straight::chosen(program, options.name.as_deref())?;
                dagopt_codegen::generate(&block, &options.clone().name(name), language)
            }
            _ if target == Target::Asm => dagopt_codegen::registers::write(program, options.machine),
            _ => dagopt_notation::write(program, options),
        }
    }

    /// A basic block as a list of nodes, in the order in which it runs. Temporaries and copies do not appear.
    ///
    /// ```
    /// use dagopt::{Binary, Node};
    ///
    /// let nodes = dagopt::parse("t1 = a; y = t1 * 3", &Default::default())?.nodes()?;
    /// let (a, three, y) = (Node::Variable("a".into()), Node::Constant(3.into()), Node::Assign("y".into(), 2));
    /// assert_eq!(nodes, [a, three, Node::Binary(Binary::Mul, 0, 1), y]);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For what a [`Builder`](crate::Builder) cannot make, such as a jump or a pointer.
    pub fn nodes(&self) -> Result<Vec<Node>, Error> {
        Ok(Formulas::for_caller(&self.code)?.nodes)
    }

    /// Runs three-address code or Bril. What the program prints goes to `output`; if that fails, the run ends.
    ///
    /// For three-address code an argument is `x=3`, `a[2]=1/3`, `a=1,2,3`, `p=&x`, or a bare value for `read`.
    /// For Bril the arguments are those of `main`.
    ///
    /// ```
    /// let program = dagopt::parse("y = x * x; write y + 1", &Default::default())?;
    /// let mut printed = String::new();
    /// let run = program.run(&["x=3"], &mut printed)?;
    /// assert_eq!((printed.as_str(), run.results), ("10\n", vec![("y".into(), "9".into())]));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Input`](crate::ErrorKind::Input) for a bad argument or for LLVM IR, and [`Runtime`](crate::ErrorKind::Runtime)
    /// if the program fails.
    pub fn run(&self, arguments: &[&str], output: &mut dyn fmt::Write) -> Result<Run, Error> {
        self.run_until(arguments, output, &Options::default())
    }

    /// The same, unless `watch` cancels it.
    #[doc(hidden)]
    pub fn run_until(&self, arguments: &[&str], output: &mut dyn fmt::Write, watch: &Options) -> Result<Run, Error> {
        run::run(&self.code, arguments, output, watch)
    }

    /// Runs three-address code on numbers, and returns what [`Run::results`] names. An input is a
    /// variable, or an element such as `a[2]`. Under real arithmetic a float stands for its shortest decimal.
    ///
    /// ```
    /// let program = dagopt::parse("y = a[1] * x + 1", &Default::default())?;
    /// assert_eq!(program.evaluate(&[("x", 2.into()), ("a[1]", 0.25.into())])?, [("y".into(), 1.5.into())]);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run), and for another notation.
    pub fn evaluate(&self, inputs: &[(&str, Number)]) -> Result<Vec<(String, Number)>, Error> {
        run::evaluate(&self.code, inputs)
    }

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
        self.check_until(other, &Options::default())
    }

    /// The same, unless `watch` cancels it.
    #[doc(hidden)]
    pub fn check_until(&self, other: &Program, watch: &Options) -> Result<Comparison, Error> {
        dagopt_check::check(&self.code, &other.code, watch)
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
        dagopt_check::test(&self.code, &other.code)
    }

    /// Compares the rounding errors that this program and an equivalent one make in double precision.
    ///
    /// It looks at ordinary inputs, at ones of very different or extreme sizes, and at ones where a sum of this program
    /// cancels or a decision is at its boundary, all within this program's [ranges](crate::ParseOptions::range). It may miss a worse input.
    ///
    /// ```
    /// let parse = |text| dagopt::parse(text, &Default::default());
    /// let careful = parse("y = (1 - x) * (1 + x)")?;
    /// assert!(careful.rounding(&parse("y = 1 - x*x")?)?.loss.is_some());
    /// assert!(careful.rounding(&parse("y = (x + 1) * (1 - x)")?)?.loss.is_none());
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless both are one block of three-address code under `real`, made of arithmetic, mathematical functions,
    /// choices and elements with constant indices.
    pub fn rounding(&self, other: &Program) -> Result<Rounding, Error> {
        self.rounding_on(other, Platform::ANY.floating_point(true))
    }

    /// [`rounding`](Self::rounding) in the precision of a platform.
    ///
    /// # Errors
    ///
    /// As for `rounding`.
    pub fn rounding_on(&self, other: &Program, platform: Platform) -> Result<Rounding, Error> {
        dagopt_check::rounding(&self.code, &other.code, platform)
    }

    /// Shows the DAG of each block. Nodes are numbered from 1 in the order of their creation.
    ///
    /// ```
    /// use dagopt::{GraphFormat, ViewOptions};
    ///
    /// let program = dagopt::parse("x = (a + b) * (a + b)", &Default::default())?;
    /// let table = program.dag(GraphFormat::Table, &ViewOptions::default())?;
    /// assert!(table.contains("n4    *      n3, n3    x"));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For an SVG picture of more than [`PICTURE_NODES`](crate::limits::PICTURE_NODES) nodes.
    pub fn dag(&self, format: GraphFormat, options: &ViewOptions) -> Result<String, Error> {
        dagopt_teach::dag(&self.code, None, format, options)
    }

    /// Shows the basic blocks of each function, the jumps between them, and the names that are live around them.
    /// With an [analysis](ViewOptions::analysis) it shows that instead.
    ///
    /// ```
    /// use dagopt::{GraphFormat, ViewOptions};
    ///
    /// let program = dagopt::parse("i = 0; L: i = i + 1; if i < n goto L", &Default::default())?;
    /// assert!(program.flow_graph(GraphFormat::Mermaid, &ViewOptions::default())?.contains("B2 -->|true| B2"));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For an SVG picture of more than [`PICTURE_NODES`](crate::limits::PICTURE_NODES) blocks, and for live sets past
    /// [`LIVE_SET_SIZE`](crate::limits::LIVE_SET_SIZE) or [`LIVE_SET_BYTES`](crate::limits::LIVE_SET_BYTES).
    pub fn flow_graph(&self, format: GraphFormat, options: &ViewOptions) -> Result<String, Error> {
        dagopt_teach::flow_graph(&self.code, None, format, options)
    }

    /// Tells what each statement does to the DAG, which dead roots go, and what code is rebuilt.
    ///
    /// ```
    /// use dagopt::{ExplainFormat, ViewOptions};
    ///
    /// let program = dagopt::parse("x = a + b; y = a + b", &Default::default())?;
    /// let text = program.explain(ExplainFormat::Text, &ViewOptions::default())?;
    /// assert!(text.contains("Found n3 = n1 + n2: a common subexpression."));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Past [`EXPLAINED_STATEMENTS`](crate::limits::EXPLAINED_STATEMENTS), and for a page with a picture past [`PICTURE_NODES`](crate::limits::PICTURE_NODES).
    pub fn explain(&self, format: ExplainFormat, options: &ViewOptions) -> Result<String, Error> {
        dagopt_teach::explain(&self.code, None, format, options)
    }

    /// Each name that three-address code assigns, and whether it is needed afterwards. Other notations have none.
    ///
    /// ```
    /// let program = dagopt::parse("t1 = a + b; x = t1 * t1", &Default::default())?;
    /// assert_eq!(program.assigned_names(), [("t1", false), ("x", true)]);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn assigned_names(&self) -> Vec<(&str, bool)> {
        dagopt_teach::assigned_names(&self.code)
    }

    /// Counts the operations in the code.
    ///
    /// ```
    /// let counts = dagopt::parse("y = x**4 - 2*x", &Default::default())?.counts();
    /// assert_eq!((counts.additions, counts.multiplications), (1, 3));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn counts(&self) -> Counts {
        self.code.counts()
    }

    /// The cost by which an answer is marked. Each operator, load, store and call counts 1 as it is written; copies and
    /// jumps are free. In a loop everything counts ten times, and a product or a quotient twenty. A product that sets up
    /// a counter of a loop, or its bound, is free.
    ///
    /// ```
    /// assert_eq!(dagopt::parse("x = 2 * 3.14 * a[i]; y = x", &Default::default())?.cost_as_written(), 3);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn cost_as_written(&self) -> u64 {
        self.code.cost_as_written()
    }

    /// The inputs and outputs of three-address code. Optimizing does not change them. Other notations have none.
    ///
    /// ```
    /// let signature = dagopt::parse("y = x10 * w[0]; s = s + x2", &Default::default())?.signature();
    /// assert_eq!(signature.inputs, ["s", "x2", "x10"]);
    /// assert_eq!(signature.arrays, ["w"]);
    /// assert_eq!(signature.outputs, ["y", "s"]);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn signature(&self) -> Signature {
        self.code.signature()
    }

    /// What dagopt assumed while it read the program, such as which names are dead. One sentence each.
    pub fn notes(&self) -> &[Message] {
        &self.code.notes
    }

    /// Where the text may not mean what its writer meant, such as a jump to a name that is no label.
    ///
    /// ```
    /// let program = dagopt::parse("if x > 0 goto L1", &Default::default())?;
    /// assert_eq!(program.warnings()[0].span(), Some(14..16));
    /// assert!(program.render_warnings("jump.tac", dagopt::Language::English)[0].contains("jump.tac:1:15"));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.code.warnings
    }

    /// Shows each warning under its line, with a caret. `file` names the source.
    pub fn render_warnings(&self, file: &str, voice: impl Into<Voice>) -> Vec<String> {
        let voice = voice.into();
        self.code.warnings.iter().map(|warning| warning.render(say::warning, &self.code.source, file, voice)).collect()
    }

    /// The text that it was read from, in which its faults have their places.
    pub fn source(&self) -> &str {
        &self.code.source
    }

    /// The notation that the program was read from.
    pub fn notation(&self) -> Notation {
        self.code.notation
    }
}
