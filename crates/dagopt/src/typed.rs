//! A program's results and its DAG as numbers and typed nodes, for callers who want no text.

use std::fmt;

use crate::ir::{Instr, Op, Operand, Role, Var, translate};
use crate::number::{Ty, Value, literal};
use crate::{Binary, Error, Notation, Program};

/// An integer, a float or a fraction of any size. Its `Display` is exact.
///
/// ```
/// let third = &dagopt::parse("y = 1 / x", &Default::default())?.evaluate(&[("x", 3.into())])?[0].1;
/// assert_eq!((third.to_string(), third.to_f64(), third.to_i64()), ("1/3".into(), 1.0 / 3.0, None));
/// # Ok::<(), dagopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Number {
    ty: Ty,
    value: Value,
}

impl Number {
    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        self.value.to_f64()
    }

    /// The number as an integer, if it is exactly one and fits.
    pub fn to_i64(&self) -> Option<i64> {
        self.value.to_i64()
    }
}

/// Numbers are equal if their values are, whatever their kinds.
impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        let exact = self.value.to_rational().zip(other.value.to_rational());
        exact.map_or(self.to_f64() == other.to_f64(), |(own, other)| own == other)
    }
}

impl From<i32> for Number {
    fn from(n: i32) -> Number {
        i64::from(n).into()
    }
}

impl From<i64> for Number {
    fn from(n: i64) -> Number {
        Number { ty: Ty::I64, value: Value::Int(n) }
    }
}

impl From<f64> for Number {
    fn from(x: f64) -> Number {
        Number { ty: Ty::F64, value: Value::float(Ty::F64, x) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(literal::format(self.ty, &self.value).trim_matches(['(', ')']))
    }
}

/// One step of a block. Its operands are the places of earlier nodes in the same list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Node {
    /// The value that a variable has at this point.
    Variable(String),
    /// A number.
    Constant(Number),
    /// `-x`.
    Negate(usize),
    /// `a op b`.
    Binary(Binary, usize, usize),
    /// `condition ? a : b`. The operand that is not chosen may have no value, as `1 / x` has none at zero.
    Choose(usize, usize, usize),
    /// A call of the function with this name.
    Call(String, Vec<usize>),
    /// An element of the array with this name, at these indices.
    Load(String, Vec<usize>),
    /// Gives such an element the last value. It has no value of its own.
    Store(String, Vec<usize>, usize),
    /// Gives a variable a value that is needed after the block, or by a call. It has no value of its own.
    Assign(String, usize),
}

impl Program {
    /// Runs three-address code on numbers, and returns what [`Run::results`](crate::Run::results) names. An input is a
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
        self.expect_three_address_code()?;
        let arguments: Vec<String> = inputs.iter().map(|(name, number)| format!("{name}={number}")).collect();
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let number = |(name, value): (String, &Value)| (name, Number { ty: self.arith.ty(), value: value.clone() });
        self.run_machine(&arguments, &mut String::new(), |machine| machine.values().into_iter().map(number).collect())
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
        self.expect_three_address_code()?;
        let function = &*translate(&self.functions[0]);
        let is_observed = function.code.iter().any(|instr| instr.head.observes());
        let (mut nodes, mut held) = (Vec::new(), vec![None; function.variable_count()]);
        // The visible variables whose values are held, and which a call may change.
        let mut exposed: Vec<Var> = Vec::new();
        for instr @ &Instr { head, dest, .. } in &function.code {
            let array = function.array(instr).map(|array| function.name(array).to_owned());
            let mut read = |&operand: &Operand| {
                let mut add = |node| (nodes.len(), nodes.push(node)).0;
                let constant =
                    function.value(operand).map(|value| Number { ty: self.arith.ty(), value: value.clone() });
                let var = operand.var().unwrap_or(Var::NONE);
                exposed.extend(var.some().filter(|&var| function.role(var).is(Role::VISIBLE)));
                match constant {
                    Some(number) => add(Node::Constant(number)),
                    None => {
                        *held[var.index()].get_or_insert_with(|| add(Node::Variable(function.name(var).to_owned())))
                    }
                }
            };
            let operands: Vec<usize> =
                function.operands(instr)[usize::from(array.is_some())..].iter().map(&mut read).collect();
            nodes.extend(match (head.op, Binary::of(head.op), array, &operands[..]) {
                (Op::Copy, ..) => None,
                (_, Some(binary), _, &[a, b]) => Some(Node::Binary(binary, a, b)),
                (Op::Neg, .., &[x]) => Some(Node::Negate(x)),
                (Op::Select, .., &[condition, a, b]) => Some(Node::Choose(condition, a, b)),
                (Op::Math(math), ..) => Some(Node::Call(math.name().into(), operands.clone())),
                (Op::Call | Op::PureCall, ..) => Some(Node::Call(function.symbol(head.aux).into(), operands.clone())),
                (Op::Load, _, Some(array), _) => Some(Node::Load(array, operands.clone())),
                (Op::Store, _, Some(array), [indices @ .., value]) => {
                    Some(Node::Store(array, indices.to_vec(), *value))
                }
                _ => return Err(Error::new(format!("a list of nodes cannot hold `{}`", head.op.symbol()))),
            });
            if head.clobbers() {
                exposed.drain(..).for_each(|var| held[var.index()] = None);
            }
            let Some(dest) = dest.some() else { continue };
            let (value, role) = (if head.op == Op::Copy { operands[0] } else { nodes.len() - 1 }, function.role(dest));
            held[dest.index()] = Some(value);
            exposed.extend(role.is(Role::VISIBLE).then_some(dest));
            if role.is(Role::RESULT) || is_observed && role.is(Role::VISIBLE) {
                nodes.push(Node::Assign(function.name(dest).to_owned(), value));
            }
        }
        Ok(nodes)
    }

    fn expect_three_address_code(&self) -> Result<(), Error> {
        if self.notation == Notation::Tac { Ok(()) } else { Err(Error::new("this needs three-address code")) }
    }
}
