//! Formulas as text, with the brackets that they need. Generated code, rewritten source and explanations all use it.

/// How tightly a formula holds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// Of a choice, and of an operator that readers may group in different ways, so that all around it is bracketed.
    Loose,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

#[derive(Clone, Debug)]
pub struct Printed {
    pub text: String,
    pub precedence: Precedence,
}

impl Printed {
    pub fn new(text: impl Into<String>, precedence: Precedence) -> Printed {
        Printed { text: text.into(), precedence }
    }

    /// A name, a literal, a call or an element, which may have a sign before it.
    pub fn atom(text: impl Into<String>) -> Printed {
        let text = text.into();
        Printed { precedence: if text.starts_with('-') { Precedence::Sign } else { Precedence::Atom }, text }
    }

    /// The text as an operand that must hold together at least so tightly.
    pub fn within(&self, least: Precedence) -> String {
        if self.precedence < least { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn negated(&self) -> Printed {
        Printed::new(format!("-{}", self.within(Precedence::Power)), Precedence::Sign)
    }

    /// `symbol` has its spaces. Sums and products group from the left, and nothing else groups by itself.
    pub fn infix(&self, symbol: &str, precedence: Precedence, other: &Printed) -> Printed {
        let (left, right) = match precedence {
            Precedence::Comparison => (Precedence::Sum, Precedence::Sum),
            Precedence::Sum => (Precedence::Sum, Precedence::Product),
            Precedence::Product => (Precedence::Product, Precedence::Power),
            _ => (Precedence::Atom, Precedence::Atom),
        };
        // Fortran allows no sign after an operator, and nobody reads one easily.
        let right = if other.text.starts_with('-') { format!("({})", other.text) } else { other.within(right) };
        Printed::new(format!("{}{symbol}{right}", self.within(left)), precedence)
    }

    pub fn list(items: &[Printed], separator: &str) -> String {
        items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join(separator)
    }

    pub fn call(name: &str, arguments: &[Printed], separator: &str) -> Printed {
        Printed::new(format!("{name}({})", Printed::list(arguments, separator)), Precedence::Atom)
    }
}
