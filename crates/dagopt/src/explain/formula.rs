//! Formulas as text, with the brackets that they need.

use crate::ir::Op;

/// A longer formula explains nothing.
const LONGEST: usize = 400;

/// How tightly a formula holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Loose,
    Sum,
    Product,
    Atom,
}

#[derive(Clone)]
pub(super) struct Formula {
    pub text: String,
    binding: Binding,
}

impl Formula {
    /// A name or a constant.
    pub fn atom(text: String) -> Formula {
        Formula { binding: if text.starts_with('-') { Binding::Loose } else { Binding::Atom }, text }
    }

    /// The same, but in brackets wherever it is an operand, to show where it was put in.
    pub fn set_off(self) -> Formula {
        Formula { binding: if self.binding == Binding::Atom { Binding::Atom } else { Binding::Loose }, ..self }
    }

    fn at_least(&self, binding: Binding) -> String {
        if self.binding >= binding { self.text.clone() } else { format!("({})", self.text) }
    }

    /// `callee` names the function of a call. `None` for what is no formula, or is too long.
    pub fn apply(op: Op, callee: &str, operands: &[Formula]) -> Option<Formula> {
        use Binding::*;
        let infix = |a: &Formula, b: &Formula, own: Binding, right: Binding| {
            (
                format!("{} {} {}", a.at_least(if own == Loose { Atom } else { own }), op.symbol(), b.at_least(right)),
                own,
            )
        };
        let texts = |operands: &[Formula]| Vec::from_iter(operands.iter().map(|operand| operand.text.clone()));
        let (text, binding) = match (op, operands) {
            (Op::Copy, [a]) => return Some(a.clone()),
            (Op::Add | Op::Sub, [a, b]) => infix(a, b, Sum, Product),
            (Op::Mul | Op::Div | Op::Rem, [a, b]) => infix(a, b, Product, Atom),
            (_, [a, b]) if op.is_infix() => infix(a, b, Loose, Atom),
            (Op::Neg, [a]) => (format!("-{}", a.at_least(Atom)), Loose),
            (Op::Select, [c, a, b]) => {
                (format!("{} ? {} : {}", c.at_least(Sum), a.at_least(Sum), b.at_least(Sum)), Loose)
            }
            (Op::Load, [array, indices @ ..]) => {
                (format!("{}[{}]", array.at_least(Atom), texts(indices).join("][")), Atom)
            }
            (Op::Math(_) | Op::PureCall, _) => (format!("{callee}({})", texts(operands).join(", ")), Atom),
            _ => return None,
        };
        (text.len() <= LONGEST).then_some(Formula { text, binding })
    }
}
