//! What a call means: a built-in operator, a mathematical function, or a function of the user's.

use dagopt_core::{Diagnostic, Math, Op, Operand, Span, shorten};

use super::parse::{Parsed, Parser};
use crate::say;

const LIBRARIES: [&str; 9] = ["std::", "math.", "Math.", "np.", "numpy.", "sympy.", "sp.", "mpmath.", "scipy.special."];

pub(super) fn in_library(path: &str) -> Option<&str> {
    LIBRARIES.iter().find_map(|library| path.strip_prefix(library))
}

/// The other names of `**`.
const POWERS: [&str; 5] = ["pow", "powf", "powl", "Pow", "power"];

/// Whether a call with this name would be read as something else than a function of the user's.
pub fn is_built_in(name: &str) -> bool {
    let others = ["fmod", "Float", "Rational", "Integer", "keep", "addr"];
    Math::named(name).is_some() || POWERS.contains(&name) || others.contains(&name)
}

impl Parser<'_> {
    pub(super) fn arity(&self, name: Span, wanted: usize, height: usize) -> Parsed<()> {
        let (given, text) = (self.stacks.values.len() - height, shorten(&self.text[name.range()]));
        if given != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(Diagnostic::at(name, say::wrong_arity(text, wanted, plural, given)).into());
        }
        Ok(())
    }

    pub(super) fn call(&mut self, span: Span, height: usize) -> Parsed<()> {
        let path = &self.text[span.range()];
        let name = match path {
            // In Java and JavaScript these give NaN if an operand is.
            "Math.min" => "minimum",
            "Math.max" => "maximum",
            _ => in_library(path).unwrap_or(path),
        };
        let count = self.stacks.values.len() - height;
        let builtin = match (name, Math::named(name)) {
            _ if self.draft.options.impure.iter().any(|impure| impure == path) => None,
            _ if POWERS.contains(&name) => Some((Op::Pow, 2)),
            ("Rational", _) if count == 2 => Some((Op::Div, 2)),
            ("fmod", _) => Some((Op::Rem, 2)),
            // No name is a call for some arguments and not for others, since optimizing changes the arguments.
            ("Float" | "Rational", _) if count == 1 => return Ok(()),
            ("Integer", _) if count == 1 => return self.require_whole_literal(span, self.stacks.values[height]),
            (_, Some(function)) if function.extreme().is_some() && count > 2 => {
                let rest = self.stacks.values.split_off(height + 1);
                for value in rest {
                    self.stacks.values.push(value);
                    self.apply(self.draft.head(Op::Math(function)), height);
                }
                return Ok(());
            }
            (_, function) => function.map(|function| (Op::Math(function), function.arity())),
        };
        let head = match builtin {
            Some((op, arity)) => self.arity(span, arity, height).map(|()| self.draft.head(op))?,
            None => self.draft.head(Op::Call).with_aux(self.function_symbol(span)),
        };
        self.apply(head, height);
        Ok(())
    }

    fn require_whole_literal(&self, span: Span, argument: Operand) -> Parsed<()> {
        let literal = self.draft.function.value(argument).and_then(|value| value.to_rational());
        if literal.is_some_and(|literal| literal.is_integer()) {
            return Ok(());
        }
        let fault = Diagnostic::at(span, say::integer_needs_whole());
        Err(fault.with_help(say::round_with_floor()).into())
    }
}
