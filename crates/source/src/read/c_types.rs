//! The types and the macros of C and C++.

use dagopt::Error;
use tree_sitter::Node;

use super::children;
use crate::expression::lex::{self, tokens};
use crate::expression::{self, Id};
use crate::say;
use crate::syntax::{Inline, Unit};
use crate::text::{Span, words};
use crate::types::{Base, Precision, Shape, Type};

pub(super) const PRIMITIVES: [&str; 12] =
    ["float", "double", "int", "long", "short", "char", "signed", "unsigned", "bool", "void", "size_t", "auto"];
const QUALIFIERS: [&str; 5] = ["const", "struct", "class", "typename", "signed"];
/// A type with more templates around its scalar than this is not looked into.
const MOST_TEMPLATES: usize = 8;

/// What a declarator declares.
pub(super) struct Declared {
    pub name: String,
    pub ty: Type,
    pub is_reference: bool,
    pub is_pointer: bool,
    pub is_function: bool,
}

impl Unit {
    /// The type that this text names.
    pub fn c_type(&self, text: &str) -> Type {
        if let Some(target) = text.trim_end().strip_suffix('*') {
            return self.c_type(target.trim_end_matches(['*', ' '])).pointer();
        }
        let parts: Vec<&str> = text.split_whitespace().filter(|word| !QUALIFIERS.contains(word)).collect();
        let name = parts.join(" ");
        let (outer, arguments) = name.split_once('<').unwrap_or((&name, ""));
        let last = outer.rsplit("::").next().unwrap_or(outer).trim();
        let is_eigen = |prefix: &&str| {
            last.starts_with(*prefix) && (outer.starts_with("Eigen::") || self.imports.contains_key("Eigen"))
        };
        let is_matrix = ["Matrix", "Vector", "RowVector", "Array"].iter().any(is_eigen);
        let base = match name.as_str() {
            _ if let Some(alias) = self.aliases.get(&name) => return alias.clone(),
            "float" | "double" | "long double" => Base::Real(Precision::named(&name)),
            _ if self.options.real.contains(&name) => Base::Real(Precision::named(&name)),
            "auto" => Base::Unknown,
            _ if name.ends_with('>')
                && name.matches('<').count() <= MOST_TEMPLATES
                && (is_matrix || matches!(outer, "std::vector" | "std::array" | "std::span")) =>
            {
                let inner = arguments.strip_suffix('>').unwrap_or(arguments);
                let mut depth = 0;
                let end = inner.find(|c| {
                    depth += i32::from(c == '<') - i32::from(c == '>');
                    c == ',' && depth == 0
                });
                let element = self.c_type(&inner[..end.unwrap_or(inner.len())]);
                return if element.shape == Shape::Scalar {
                    Type { shape: Shape::Matrix(0), ..element }
                } else {
                    Base::Other.into()
                };
            }
            _ if is_matrix && !last.ends_with("cd") && !last.ends_with("cf") && last.ends_with(['d', 'f']) => {
                let base = Base::Real(Precision::named(if last.ends_with('d') { "double" } else { "float" }));
                return Type { base, shape: Shape::Matrix(0) };
            }
            _ if !arguments.is_empty() || name.to_lowercase().contains("complex") => Base::Other,
            _ if parts.contains(&"unsigned")
                || last == "size_t"
                || last.starts_with("uint") && last.ends_with("_t") =>
            {
                Base::Unsigned
            }
            _ if parts.iter().all(|word| ["int", "long", "short"].contains(word))
                || last.starts_with("int") && last.ends_with("_t") =>
            {
                Base::Integer
            }
            _ => Base::Record(last.into()),
        };
        base.into()
    }

    /// Makes `name` stand for a type. A name with two meanings, as under `#if`, is a type of its own.
    pub(super) fn add_alias(&mut self, name: &str, mut ty: Type) {
        if let Base::Real(precision) = &mut ty.base
            && ty.shape == Shape::Scalar
        {
            precision.name = name.into();
        }
        let ty = match (self.aliases.get(name), &ty.base) {
            (Some(known), _) if *known == ty => ty,
            (Some(Type { base: Base::Real(_), shape: Shape::Scalar }), Base::Real(_)) => {
                Base::Real(Precision::named(name)).into()
            }
            (Some(_), _) => Base::Other.into(),
            (None, _) => ty,
        };
        self.type_names.insert(name.into());
        self.aliases.insert(name.into(), ty);
    }

    pub(super) fn declared(&self, mut node: Node, ty: &Type) -> Option<Declared> {
        let mut declared = Declared {
            name: String::new(),
            ty: ty.clone(),
            is_reference: false,
            is_pointer: false,
            is_function: false,
        };
        loop {
            match node.kind() {
                "pointer_declarator" => (declared.ty, declared.is_pointer) = (declared.ty.pointer(), true),
                "array_declarator" => declared.ty = declared.ty.pointer(),
                "reference_declarator" => declared.is_reference = true,
                "function_declarator" => declared.is_function = true,
                "init_declarator" | "parenthesized_declarator" | "attributed_declarator" => {}
                kind if kind.contains("identifier")
                    || kind.ends_with("_name")
                    || kind == "template_function"
                    || kind == "primitive_type" =>
                {
                    return Some(Declared { name: self.spelling(node), ..declared });
                }
                _ => return None,
            }
            node = node.child_by_field_name("declarator").or_else(|| children(node).pop())?;
        }
    }

    /// Learns a macro whose text is one closed expression, with each use of a parameter closed too.
    pub(super) fn add_macro(&mut self, name: &str, parameters: Option<Vec<String>>, body: Span) {
        let text = self.text.code[body.clone()].to_owned();
        let is_parameter = |word: &str| parameters.iter().flatten().any(|parameter| parameter == word);
        self.in_macros.extend(words(&text).filter(|word| !is_parameter(word)).map(String::from));
        let is_type = |word| self.type_names.contains(word);
        if parameters.is_none() && words(&text).count() > 0 && text.split_whitespace().all(is_type) {
            // Such a macro is there to be defined otherwise, so its precision is not taken as known.
            let ty = self.c_type(&text);
            let is_real = matches!(ty.base, Base::Real(_));
            return self.add_alias(name, if is_real { Base::Real(Precision::named(name)).into() } else { ty });
        }
        let all = tokens(&self.text.code, body.clone(), self.language);
        let text_at = |at: usize| all.get(at).map_or("", |token| &self.text.code[token.span.clone()]);
        let is_enclosed = |at: usize| {
            at > 0 && matches!(text_at(at - 1), "(" | "," | "[") && matches!(text_at(at + 1), ")" | "," | "]")
        };
        let is_hygienic =
            (0..all.len()).all(|at| all[at].kind != lex::Kind::Name || !is_parameter(text_at(at)) || is_enclosed(at));
        let is_closed = |unit: &Unit, id: Id| {
            !matches!(
                unit.expressions[id],
                expression::Node::Binary(..) | expression::Node::Choice(_) | expression::Node::Assign(..)
            )
        };
        let parsed = self.parse(body).filter(|&id| is_hygienic && is_closed(self, id));
        // A macro with two definitions is unknown, since the preprocessor has not chosen one.
        match parsed {
            Some(body) if !self.macros.contains(name) => {
                self.inlines.insert(name.into(), Inline { parameters, body, precision: None })
            }
            _ => self.inlines.remove(name),
        };
        self.macros.insert(name.into());
    }

    /// Learns the caller's macros, whose text goes after that of the file.
    pub(super) fn add_defines(&mut self) -> Result<(), Error> {
        for definition in self.options.defines.clone() {
            let (head, body) = definition.split_once('=').unwrap_or((&definition, "1"));
            let mut names = words(head).map(String::from);
            let name = names.next().unwrap_or_default();
            let start = self.text.code.len();
            self.text.code.push_str(body);
            self.macros.remove(&name);
            self.aliases.remove(&name);
            self.add_macro(&name, head.contains('(').then(|| names.collect()), start..start + body.len());
            self.text.code.push('\n');
            if !self.inlines.contains_key(&name) && !self.aliases.contains_key(&name) {
                let error = Error::new(say::bad_definition(definition));
                return Err(error.with_help(say::bracket_definition()));
            }
        }
        Ok(())
    }
}
