//! Building a program, for callers who have an IR of their own.

use std::sync::atomic::{AtomicU32, Ordering};

use dagopt_core::literal;

use crate::{Binary, Error, Formulas, Math, Node, Number, ParseOptions, Program, say};

/// How many builders there have been. It only tells their values apart, and no result depends on it.
static BUILDERS: AtomicU32 = AtomicU32::new(0);

/// A value in a [`Builder`]. Any other builder refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    node: usize,
    builder: u32,
}

/// Builds one basic block, in the order in which it runs. Faults are reported by [`finish`](Builder::finish).
///
/// ```
/// use dagopt::{Binary, Builder, Level};
///
/// let mut block = Builder::new(&Default::default());
/// let (a, b) = (block.variable("a"), block.variable("b"));
/// let mut sum = a;
/// for term in [b, a, b] {
///     sum = block.binary(Binary::Add, sum, term);
/// }
/// block.assign("y", sum);
/// assert_eq!(block.finish()?.optimize(&Level::O2.into())?.counts().operations(), 2);
/// # Ok::<(), dagopt::Error>(())
/// ```
pub struct Builder {
    id: u32,
    options: ParseOptions,
    formulas: Formulas,
    fault: Option<Error>,
}

impl Builder {
    /// The options give the arithmetic, the live names and the pure functions.
    pub fn new(options: &ParseOptions) -> Builder {
        let id = BUILDERS.fetch_add(1, Ordering::Relaxed);
        Builder { id, options: options.clone(), formulas: Formulas::default(), fault: None }
    }

    /// Adds the node that `make` makes of the places of these values.
    fn add(&mut self, values: &[Value], make: impl FnOnce(Vec<usize>) -> Node) -> Value {
        if values.iter().any(|value| value.builder != self.id) {
            self.fault.get_or_insert_with(|| Error::new(say::foreign_value()));
        }
        Value { node: self.formulas.push(make(values.iter().map(|value| value.node).collect())), builder: self.id }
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
        self.add(&[], |_| Node::Variable(name.into()))
    }

    /// An integer.
    pub fn integer(&mut self, n: i64) -> Value {
        self.add(&[], |_| Node::Constant(n.into()))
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
        self.add(&[], |_| Node::Constant(x.into()))
    }

    /// A number of any size, such as `-2`, `6.28`, `1e-9` or `1/3`.
    pub fn constant(&mut self, text: &str) -> Value {
        let ty = self.options.arith.ty();
        match literal::parse_signed(ty, text) {
            Ok(value) => self.add(&[], |_| Node::Constant(Number { ty, value })),
            Err(cause) => {
                self.fault.get_or_insert_with(|| Error::new(cause));
                self.integer(0)
            }
        }
    }

    /// `-x`.
    pub fn negate(&mut self, x: Value) -> Value {
        self.add(&[x], |_| Node::Negate(x.node))
    }

    /// `a op b`.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.add(&[a, b], |_| Node::Binary(op, a.node, b.node))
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
        self.add(&[condition, a, b], |_| Node::Choose(condition.node, a.node, b.node))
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
        if x.builder == self.id {
            self.formulas.keep(x.node);
        }
        x
    }

    /// A call. It is pure if the function is mathematical, or if the options say so.
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Value {
        match Math::named(function).filter(|math| math.arity() == arguments.len()) {
            Some(math) => self.add(arguments, |arguments| Node::Math(math, arguments)),
            None => self.add(arguments, |arguments| Node::Call(function.into(), arguments)),
        }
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
        self.add(indices, |indices| Node::Load(array.into(), indices))
    }

    /// `array[i] = value`, `array[i][j] = value`, and so on.
    pub fn store(&mut self, array: &str, indices: &[Value], value: Value) {
        self.add(&[indices, &[value]].concat(), |all| {
            Node::Store(array.into(), all[..indices.len()].into(), value.node)
        });
    }

    /// `name = value`.
    pub fn assign(&mut self, name: &str, value: Value) {
        self.add(&[value], |_| Node::Assign(name.into(), value.node));
    }

    /// The program.
    ///
    /// # Errors
    ///
    /// For a value of another builder, and as for [`Program::new`].
    pub fn finish(self) -> Result<Program, Error> {
        self.fault.map_or_else(|| Program::new(&self.formulas, &self.options), Err)
    }
}
