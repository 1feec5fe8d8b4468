//! Building a program, and reading one back, for callers who have an IR of their own.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::error::{Span, shorten};
use crate::ir::{Draft, Flags, Head, Math, Op, Operand, Speller, Var, is_name, translate};
use crate::number::{Value as Number, literal};
use crate::tac::plain_name;
use crate::{Error, Notation, ParseOptions, Program};

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
}

impl Binary {
    const OPS: [(Binary, Op); 17] = {
        use crate::ir::Relation as R;
        use Binary as B;
        [
            (B::Add, Op::Add),
            (B::Sub, Op::Sub),
            (B::Mul, Op::Mul),
            (B::Div, Op::Div),
            (B::Rem, Op::Rem),
            (B::Pow, Op::Pow),
            (B::And, Op::And),
            (B::Or, Op::Or),
            (B::Xor, Op::Xor),
            (B::Shl, Op::Shl),
            (B::Shr, Op::Shr),
            (B::Lt, Op::Compare(R::Lt)),
            (B::Le, Op::Compare(R::Le)),
            (B::Gt, Op::Compare(R::Gt)),
            (B::Ge, Op::Compare(R::Ge)),
            (B::Eq, Op::Compare(R::Eq)),
            (B::Ne, Op::Compare(R::Ne)),
        ]
    };

    pub(crate) fn of(op: Op) -> Option<Binary> {
        Binary::OPS.iter().find(|pair| pair.1 == op).map(|pair| pair.0)
    }
}

/// How many builders there have been. It only tells their values apart, and no result depends on it.
static BUILDERS: AtomicU32 = AtomicU32::new(0);

/// A value in a [`Builder`]. Any other builder refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    operand: Operand,
    builder: u32,
}

/// Builds one basic block, in the order in which it runs. Faults are reported by [`finish`](Builder::finish).
///
/// ```
/// use dagopt::{Binary, Builder, Level, Operation};
///
/// let mut block = Builder::new(&Default::default());
/// let (a, b) = (block.variable("a"), block.variable("b"));
/// let mut sum = a;
/// for term in [b, a, b] {
///     sum = block.binary(Binary::Add, sum, term);
/// }
/// block.assign("y", sum);
/// let statements = block.finish()?.optimize(&Level::O2.into())?.statements();
/// assert_eq!(statements.len(), 2);
/// assert_eq!(statements[1].target.as_deref(), Some("y"));
/// assert_eq!(statements[1].operation, Operation::Binary(Binary::Add));
/// # Ok::<(), dagopt::Error>(())
/// ```
pub struct Builder {
    id: u32,
    draft: Draft<'static>,
    fault: Option<Error>,
    /// The instruction that computes each temporary, among the first `indexed`. Only `keep` needs it.
    computed_at: Vec<Option<usize>>,
    indexed: usize,
}

impl Builder {
    /// The options give the arithmetic, the live names and the pure functions.
    pub fn new(options: &ParseOptions) -> Builder {
        Builder {
            id: BUILDERS.fetch_add(1, Ordering::Relaxed),
            draft: Draft::with_options(Cow::Owned(options.clone())),
            fault: None,
            computed_at: Vec::new(),
            indexed: 0,
        }
    }

    fn fail(&mut self, message: String) {
        self.fault.get_or_insert_with(|| Error::new(message));
    }

    fn checked<'a>(&mut self, name: &'a str) -> &'a str {
        if !is_name(name) {
            self.fail(format!("`{}` is not a name: a name is letters, digits and `_`", shorten(name)));
        }
        name
    }

    fn var(&mut self, name: &str) -> Var {
        let name = self.checked(name);
        self.draft.variable(name)
    }

    pub(crate) fn compute(&mut self, head: Head, operands: &[Value]) -> Value {
        let operands: Vec<Operand> = operands.iter().map(|&value| self.operand(value)).collect();
        Value { operand: self.draft.compute(head, &operands), builder: self.id }
    }

    fn operand(&mut self, value: Value) -> Operand {
        if value.builder == self.id {
            return value.operand;
        }
        self.fail("a value of another builder was used".into());
        self.integer(0).operand
    }

    pub(crate) fn number(&mut self, value: Number) -> Value {
        Value { operand: self.draft.constant(value), builder: self.id }
    }

    /// The value that a variable has now. Later assignments do not change it.
    ///
    /// ```
    /// let mut block = dagopt::Builder::new(&Default::default());
    /// let (a, b) = (block.variable("a"), block.variable("b"));
    /// block.assign("a", b);
    /// block.assign("b", a);
    /// assert_eq!(block.finish()?.emit(&Default::default())?, "t1 = a\na = b\nb = t1\n");
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn variable(&mut self, name: &str) -> Value {
        let var = self.var(name);
        self.compute(
            Head { flags: Flags::IMPLICIT, ..self.draft.head(Op::Copy) },
            &[Value { operand: var.into(), builder: self.id }],
        )
    }

    /// An integer.
    pub fn integer(&mut self, n: i64) -> Value {
        self.number(Number::of(self.draft.ty, n))
    }

    /// A finite float. Under real arithmetic it stands for the shortest decimal that rounds to it, such as 0.1.
    ///
    /// ```
    /// let (mut block, mut other) = (dagopt::Builder::new(&Default::default()), dagopt::Builder::new(&Default::default()));
    /// let tenth = block.float(0.1);
    /// block.assign("y", tenth);
    /// assert_eq!(block.finish()?.emit(&Default::default())?, "y = 0.1\n");
    /// other.assign("y", tenth);
    /// assert!(other.finish().is_err());
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn float(&mut self, x: f64) -> Value {
        self.constant(&format!("{x:e}"))
    }

    /// A number of any size, such as `-2`, `6.28`, `1e-9` or `1/3`.
    pub fn constant(&mut self, text: &str) -> Value {
        let finite = |value: Number| if value.is_finite() { Ok(value) } else { Err(format!("`{text}` is not finite")) };
        match literal::parse_signed(self.draft.ty, text).and_then(finite) {
            Ok(value) => self.number(value),
            Err(message) => {
                self.fail(message);
                self.integer(0)
            }
        }
    }

    /// `-x`.
    pub fn negate(&mut self, x: Value) -> Value {
        self.compute(self.draft.head(Op::Neg), &[x])
    }

    /// `a op b`.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let op = Binary::OPS[op as usize].1;
        if self.draft.ty.is_float() && op.needs_integers() {
            self.fail("bitwise operators have no meaning in floating point".into());
        }
        self.compute(self.draft.head(op), &[a, b])
    }

    /// `condition ? a : b`. The operand that is not chosen may fail, as `1 / x` does at zero, without harm. A call
    /// with side effects happens where it was built, whichever is chosen.
    ///
    /// ```
    /// let mut block = dagopt::Builder::new(&Default::default());
    /// let (x, one, zero) = (block.variable("x"), block.integer(1), block.integer(0));
    /// let reciprocal = block.binary(dagopt::Binary::Div, one, x);
    /// let guarded = block.choose(x, reciprocal, zero);
    /// block.assign("y", guarded);
    /// assert_eq!(block.finish()?.run(&["x=0"], &mut String::new())?.results, [("y".into(), "0".into())]);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn choose(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.compute(self.draft.head(Op::Select), &[condition, a, b])
    }

    /// `keep(x)`: the same value, but every operation on the way to it stays as it was built.
    ///
    /// ```
    /// use dagopt::Binary;
    ///
    /// let mut block = dagopt::Builder::new(&Default::default());
    /// let (a, b) = (block.variable("a"), block.variable("b"));
    /// let sum = block.binary(Binary::Add, a, b);
    /// let kept = block.keep(sum);
    /// let rest = block.binary(Binary::Sub, kept, a);
    /// block.assign("y", rest);
    /// assert_eq!(block.finish()?.optimize(&Default::default())?.counts().additions, 2);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn keep(&mut self, x: Value) -> Value {
        let (kept, function) = (self.operand(x), &mut self.draft.function);
        self.computed_at.resize(self.draft.frame.names.len(), None);
        for (index, instr) in function.code.iter().enumerate().skip(self.indexed) {
            let temporary = instr.dest.some().filter(|dest| self.draft.frame.names.text(dest.0).is_empty());
            temporary.into_iter().for_each(|dest| self.computed_at[dest.index()] = Some(index));
        }
        self.indexed = function.code.len();
        let mut pending = Vec::from_iter(kept.var());
        while let Some(var) = pending.pop() {
            let Some(&Some(index)) = self.computed_at.get(var.index()) else { continue };
            let instr = function.code[index];
            if !instr.head.is_implicit() && !instr.head.is_kept() {
                function.code[index].head.flags = Flags::KEEP;
                pending.extend(function.reads(&instr));
            }
        }
        self.compute(Head { flags: Flags::KEEP, ..self.draft.head(Op::Copy) }, &[x])
    }

    /// A call. It is pure if the function is mathematical, or if the options say so.
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Value {
        let head = match Math::named(self.checked(function)).filter(|math| math.arity() == arguments.len()) {
            Some(math) => self.draft.head(Op::Math(math)),
            None => self.draft.head(Op::Call).with_aux(self.draft.frame.symbols.intern(function)),
        };
        self.compute(head, arguments)
    }

    fn element(&mut self, array: &str, indices: &[Value]) -> Vec<Operand> {
        if indices.is_empty() {
            self.fail(format!("an element of `{}` needs an index", shorten(array)));
        }
        std::iter::once(self.var(array).into()).chain(indices.iter().map(|&index| self.operand(index))).collect()
    }

    /// `array[i]`, `array[i][j]`, and so on.
    ///
    /// ```
    /// let mut block = dagopt::Builder::new(&Default::default());
    /// let (i, two, third) = (block.variable("i"), block.integer(2), block.constant("1/3"));
    /// let element = block.load("m", &[i, two]);
    /// let negated = block.negate(element);
    /// let least = block.call("min", &[negated, third]);
    /// block.store("v", &[i], least);
    /// let code = block.finish()?.emit(&Default::default())?;
    /// assert_eq!(code, "t1 = m[i][2]\nt2 = -t1\nt3 = min(t2, (1/3))\nv[i] = t3\n");
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn load(&mut self, array: &str, indices: &[Value]) -> Value {
        let operands = self.element(array, indices);
        Value { operand: self.draft.compute(self.draft.head(Op::Load), &operands), builder: self.id }
    }

    /// `array[i] = value`, `array[i][j] = value`, and so on.
    pub fn store(&mut self, array: &str, indices: &[Value], value: Value) {
        let operands = [self.element(array, indices), vec![self.operand(value)]].concat();
        self.draft.effect(Op::Store, 0, &operands);
        self.draft.end_statement(Span::default());
    }

    /// `name = value`.
    pub fn assign(&mut self, name: &str, value: Value) {
        let (dest, value) = (self.var(name), self.operand(value));
        self.draft.emit(self.draft.head(Op::Copy), dest, &[value]);
        self.draft.end_statement(Span::default());
    }

    /// A value that is used after its variable has been assigned again needs a real copy.
    fn keep_overwritten_values(&mut self) {
        let function = &mut self.draft.function;
        let mut assigned_at = vec![0; self.draft.frame.names.len()];
        for index in 0..function.code.len() {
            let instr = function.code[index];
            let is_stale = |&at: &usize| {
                let copy = &function.code[at];
                copy.head.is_implicit() && function.reads(copy).any(|var| assigned_at[var.index()] > at)
            };
            let stale: Vec<usize> =
                function.reads(&instr).map(|var| assigned_at[var.index()]).filter(is_stale).collect();
            stale.into_iter().for_each(|at| function.code[at].head.flags = Flags::NONE);
            instr.dest.some().into_iter().for_each(|dest| assigned_at[dest.index()] = index);
        }
    }

    /// The program.
    ///
    /// # Errors
    ///
    /// For a bad name or constant, a value of another builder, an operator that the arithmetic lacks, or a live name that does not occur.
    pub fn finish(mut self) -> Result<Program, Error> {
        let source = Arc::default();
        self.keep_overwritten_values();
        self.fault.map_or(Ok(()), Err)?;
        self.draft.finish(&source, plain_name).map_err(|faults| Error::in_source(faults, &source))
    }
}

/// What a [`Statement`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// Copies its operand.
    Copy,
    /// Negates its operand.
    Negate,
    /// Combines its two operands.
    Binary(Binary),
    /// Calls this function on its operands.
    Call(String),
    /// Its operands are the array and the indices.
    Load,
    /// Its operands are the array, the indices and the value.
    Store,
    /// Something that a [`Builder`] cannot make, such as a jump, as three-address text.
    Other(String),
    /// Gives its second operand where the first is not zero, and else its third. Only that one needs a value.
    Choose,
}

/// An operand of a [`Statement`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// A variable.
    Variable(String),
    /// A number, as [`Builder::constant`] reads it.
    Constant(String),
}

/// One instruction of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statement {
    /// The variable that it assigns.
    pub target: Option<String>,
    /// What it does.
    pub operation: Operation,
    /// What it reads, left to right.
    pub operands: Vec<Argument>,
}

impl Program {
    /// The instructions, in order; of a program with several functions, those of each in turn.
    /// See [`Builder`] for an example.
    pub fn statements(&self) -> Vec<Statement> {
        let mut statements = Vec::new();
        for function in self.functions.iter().map(translate) {
            let mut speller = Speller::new(&function);
            for instr in &function.code {
                let target = instr.dest.some().map(|dest| speller.operand(dest));
                let operation = match (instr.head.op, Binary::of(instr.head.op)) {
                    (_, Some(binary)) => Operation::Binary(binary),
                    (Op::Copy, _) => Operation::Copy,
                    (Op::Neg, _) => Operation::Negate,
                    (Op::Math(math), _) => Operation::Call(math.name().into()),
                    (Op::Call | Op::PureCall, _) => Operation::Call(function.symbol(instr.head.aux).into()),
                    (Op::Select, _) if self.notation == Notation::Tac => Operation::Choose,
                    (Op::Load, _) => Operation::Load,
                    (Op::Store, _) => Operation::Store,
                    _ => Operation::Other(speller.statement(instr, Default::default())),
                };
                let argument = |&operand: &Operand| match (operand.var(), speller.operand(operand)) {
                    (Some(_), name) => Argument::Variable(name),
                    (None, number) => Argument::Constant(number.trim_matches(['(', ')']).into()),
                };
                statements.push(Statement {
                    target,
                    operation,
                    operands: function.operands(instr).iter().map(argument).collect(),
                });
            }
        }
        statements
    }
}
