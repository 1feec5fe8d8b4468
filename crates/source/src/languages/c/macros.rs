//! The macros of a file, and those that the caller defines.

use dagopt::Error;

use crate::expression::lex::Kind;
use crate::expression::{Id, Node};
use crate::say;
use crate::syntax::{Inline, Unit};
use crate::text::{Span, words};

pub(super) struct Macro {
    pub name: String,
    pub parameters: Option<Vec<String>>,
    pub body: Span,
    /// From where on it is defined.
    pub start: usize,
    /// Whether it stands under `#if`, so that the compiler's flags may give it another meaning.
    pub is_conditional: bool,
}

impl Unit {
    /// Learns a macro. Its meaning is known only if it has one definition, which is a type or a closed expression.
    pub(super) fn add_macro(&mut self, definition: Macro) {
        let Macro { name, parameters, body, start, is_conditional } = definition;
        let is_first = self.macros.insert(name.clone());
        self.inlines.remove(&name);
        let text = self.text.code[body.clone()].split("/*").next().unwrap_or_default().to_owned();
        let is_type = !text.trim().is_empty() && text.split_whitespace().all(|word| self.type_names.contains(word));
        if parameters.is_none() && (is_type || self.aliases.contains_key(&name)) {
            return self.add_alias(&name, self.c_type(&text, start), start..usize::MAX, is_conditional);
        }
        match self.closed_expression(body, parameters.as_deref().unwrap_or_default()) {
            Some(body) if is_first && !is_conditional => {
                _ = self.inlines.insert(name, Inline { parameters, body, ty: None, start })
            }
            Some(_) => {}
            None => _ = self.open_macros.insert(name),
        }
    }

    /// An expression that no operator beside it can split, and in which none can split an argument.
    fn closed_expression(&mut self, body: Span, parameters: &[String]) -> Option<Id> {
        let all = self.tokens(body.clone());
        let text = |at: usize| all.get(at).map_or("", |token| &self.text.code[token.span.clone()]);
        let is_parameter = |&at: &usize| all[at].kind == Kind::Name && parameters.iter().any(|own| own == text(at));
        let is_enclosed =
            |at: usize| at > 0 && matches!(text(at - 1), "(" | "," | "[") && matches!(text(at + 1), ")" | "," | "]");
        if !(0..all.len()).filter(is_parameter).all(is_enclosed) || (0..all.len()).any(|at| text(at) == ";") {
            return None;
        }
        let parsed = self.parse(body)?;
        let is_open = matches!(self.expressions[parsed], Node::Binary(..) | Node::Choice(_) | Node::Assign(..));
        if is_open { None } else { Some(parsed) }
    }

    /// Learns the caller's macros, whose text goes after that of the file.
    pub(super) fn add_defines(&mut self) -> Result<(), Error> {
        for definition in self.options.defines.clone() {
            let (head, body) = definition.split_once('=').unwrap_or((&definition, "1"));
            let mut names = words(head).map(String::from);
            let name = names.next().unwrap_or_default();
            let parameters = if head.contains('(') { Some(names.collect()) } else { None };
            let start = self.text.code.len();
            self.text.code.push_str(body);
            self.text.code.push('\n');
            self.macros.remove(&name);
            self.aliases.remove(&name);
            let body = start..start + body.len();
            self.add_macro(Macro { name: name.clone(), parameters, body, start: 0, is_conditional: false });
            if !self.inlines.contains_key(&name) && !self.aliases.contains_key(&name) {
                return Err(Error::new(say::bad_definition(&definition)).with_help(say::bracket_definition()));
            }
        }
        Ok(())
    }
}
