//! The values that a function computes, before and after optimizing, each stored once.

use std::hash::BuildHasher;

use dagopt::{Binary, Math};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::scopes::Scope;
use crate::expression::is_comparison;

/// An index into a [`Graph`]. Operands come before their users.
pub(super) type Value = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// An index into the atoms of [`Memory`](super::memory::Memory).
    Atom(usize),
    /// Digits without a sign.
    Constant(String),
    Negate,
    Binary(Binary),
    Choice,
    /// An index into [`Graph::callees`].
    Call(usize),
    /// Its operand, as a value that exists only under this guard. So `1/x` cannot leave `if x != 0`.
    Seal(Scope),
}

/// What is known of a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub is_constant: bool,
    /// Whether it is a float for all inputs. Otherwise it is an integer if they are.
    pub is_float: bool,
    /// Whether it is one number for all inputs, and no array.
    pub is_scalar: bool,
    /// Whether it depends on a part that careful code writes for its rounding, such as `x - x`.
    pub is_delicate: bool,
}

pub(super) struct Node {
    pub op: Op,
    pub operands: Vec<Value>,
    pub traits: Traits,
    /// The same for the same operations on the same memory, in this text and in another.
    pub digest: u64,
}

pub(super) struct Callee {
    pub spelling: String,
    /// dagopt's name for it; empty for a function of the caller's.
    pub name: &'static str,
    /// Whether the optimizer may know what it computes.
    pub is_known: bool,
    /// Whether it gives an integer for integers, as `abs` does.
    pub keeps_type: bool,
    /// Whether it gives one number even for an array.
    pub gives_scalar: bool,
    /// Whether a compiler computes it once if its arguments are constants.
    pub is_folded: bool,
}

impl Callee {
    pub fn function(&self) -> Option<Math> {
        if self.is_known { Math::named(self.name) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub callees: Vec<Callee>,
    /// The values that stand in brackets which say only in which order to round.
    pub grouped: FxHashSet<Value>,
    index: FxHashMap<(Op, Vec<Value>), Value>,
}

impl std::ops::Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}

pub(super) fn digest(of: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(of)
}

fn commutes(op: &Op) -> bool {
    matches!(op, Op::Binary(Binary::Add | Binary::Mul))
}

impl Graph {
    pub fn atom(&mut self, atom: usize, digest: u64, traits: Traits) -> Value {
        self.nodes.push(Node { op: Op::Atom(atom), operands: Vec::new(), traits, digest });
        self.nodes.len() - 1
    }

    pub fn constant(&mut self, digits: &str) -> Value {
        match digits.strip_prefix('-') {
            Some(size) => {
                let size = self.constant(size);
                self.add(Op::Negate, vec![size])
            }
            None => self.add(Op::Constant(digits.into()), Vec::new()),
        }
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.add(Op::Binary(op), vec![a, b])
    }

    pub fn add(&mut self, op: Op, operands: Vec<Value>) -> Value {
        let mut key = (op.clone(), operands.clone());
        if commutes(&op) {
            key.1.sort_unstable();
        }
        if let Some(&known) = self.index.get(&key) {
            return known;
        }
        self.index.insert(key, self.nodes.len());
        self.append(op, operands)
    }

    /// Adds a node that nothing else will share.
    pub fn append(&mut self, op: Op, operands: Vec<Value>) -> Value {
        let all = |holds: fn(Traits) -> bool| operands.iter().all(|&operand| holds(self[operand].traits));
        let any_float = !all(|traits| !traits.is_float);
        let is_float = match &op {
            Op::Constant(digits) => digits.contains(['.', 'e']),
            Op::Binary(op) => *op == Binary::Div || any_float && !is_comparison(*op),
            Op::Call(callee) => any_float || !self.callees[*callee].keeps_type,
            Op::Choice => operands[1..].iter().all(|&arm| self[arm].traits.is_float),
            Op::Atom(_) | Op::Negate | Op::Seal(_) => any_float,
        };
        let callee = if let Op::Call(callee) = op { Some(&self.callees[callee]) } else { None };
        let cancels = matches!(op, Op::Binary(Binary::Sub | Binary::Div)) && operands[0] == operands[1];
        let traits = Traits {
            is_constant: all(|traits| traits.is_constant) && callee.is_none_or(|callee| callee.is_folded),
            is_float,
            is_scalar: all(|traits| traits.is_scalar) || callee.is_some_and(|callee| callee.gives_scalar),
            is_delicate: cancels || !all(|traits| !traits.is_delicate),
        };
        let mut parts: Vec<u64> = operands.iter().map(|&operand| self[operand].digest).collect();
        if commutes(&op) {
            parts.sort_unstable();
        }
        let digest = match &op {
            Op::Seal(_) => parts[0],
            Op::Constant(digits) => digest(digits.parse::<f64>().map(f64::to_bits).ok()),
            Op::Call(callee) => digest((&self.callees[*callee].spelling, parts)),
            _ => digest((&op, parts)),
        };
        self.nodes.push(Node { op, operands, traits, digest });
        self.nodes.len() - 1
    }

    /// The value of a constant that is a whole number.
    pub fn integer(&self, value: Value) -> Option<i64> {
        match &self[value].op {
            Op::Constant(digits) => {
                digits.parse::<f64>().ok().filter(|x| x.fract() == 0.0 && *x < f64::from(i32::MAX)).map(|x| x as i64)
            }
            Op::Negate if matches!(self[self[value].operands[0]].op, Op::Constant(_)) => {
                self.integer(self[value].operands[0]).map(|n| -n)
            }
            _ => None,
        }
    }

    pub fn is_test(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Binary(op) if is_comparison(op))
    }

    /// Whether a constant is written as an integer.
    pub fn is_written_whole(&self, value: Value) -> bool {
        self.integer(value).is_some() && !self[value].traits.is_float
    }

    /// Whether computing a node may raise an exception, or set `errno`.
    pub fn can_fail(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Binary(Binary::Div | Binary::Pow) | Op::Call(_))
    }

    /// How often each node is read, by `roots` and by what they need.
    pub fn uses(&self, roots: impl Iterator<Item = Value>) -> Vec<usize> {
        let mut uses = vec![0; self.nodes.len()];
        roots.for_each(|root| uses[root] += 1);
        for value in (0..self.nodes.len()).rev() {
            if uses[value] > 0 {
                self[value].operands.iter().for_each(|&operand| uses[operand] += 1);
            }
        }
        uses
    }
}
