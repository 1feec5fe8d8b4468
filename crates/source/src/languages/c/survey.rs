//! A first pass over all of a file, for its macros, its types and the names that it defines.

use super::macros::Macro;
use super::read::{Reader, Surroundings};
use crate::deeper;
use crate::header::Origin;
use crate::languages::tree::children;
use crate::syntax::{Storage, Variable, agree};
use crate::text::words;
use crate::types::{Base, NumberType};
use tree_sitter::Node;

/// In a generator's file, a template's parameter is a real number if its name has one of these in it.
const SCALAR_WORDS: [&str; 3] = ["scalar", "real", "float"];

impl Reader<'_> {
    /// Notes what the text says about macros, types and the names of functions.
    pub fn learn(&mut self, node: Node, around: &Surroundings) {
        let mut inner = around.clone();
        match node.kind() {
            "preproc_def" | "preproc_function_def" => self.learn_macro(node, around),
            "preproc_call" if self.unit.field_text(node, "directive").ends_with("undef") => {
                let name = words(&self.unit.field_text(node, "argument")).next().unwrap_or_default().to_owned();
                self.unit.inlines.remove(&name);
                self.unit.aliases.remove(&name);
                self.plain_macros.remove(&name);
                self.unit.macros.insert(name);
            }
            "preproc_if" | "preproc_ifdef" => inner.is_conditional |= !self.is_include_guard(node),
            "preproc_else" | "preproc_elif" | "ERROR" => inner.is_conditional = true,
            "struct_specifier" | "class_specifier" | "union_specifier" => {
                let name = self.unit.record_name(node);
                // The members of a union share their memory, so it counts as defined twice.
                let count = if node.kind() == "union_specifier" { 2 } else { 1 };
                if node.child_by_field_name("body").is_some() {
                    *self.records.entry(name.clone()).or_default() += count;
                }
                inner.record = Some(name);
                inner.scope = node.byte_range();
            }
            "namespace_definition" | "template_declaration" => inner.scope = node.byte_range(),
            // A temporary may stand where a local type is not seen.
            "compound_statement" => inner.scope = 0..0,
            "function_declarator" => _ = self.unit.defined.insert(self.unit.field_text(node, "declarator")),
            "enumerator" => _ = self.unit.enumerators.insert(self.unit.field_text(node, "name")),
            "using_declaration" => {
                let text = self.unit.spelling(node);
                if let Some(name) = words(&text).last().filter(|_| !text.contains("std::")) {
                    self.unit.defined.insert(name.into());
                    agree(&mut self.globals, name, Base::Other.into());
                }
            }
            kind if kind.contains("expression") => return,
            _ => self.learn_type(node, around),
        }
        for part in children(node) {
            deeper(|| self.learn(part, &inner));
        }
    }

    /// `#ifndef NAME`, then `#define NAME`, with nothing but comments outside.
    fn is_include_guard(&self, node: Node) -> bool {
        let is_whole_file = node.parent().is_some_and(|file| file.parent().is_none());
        let defines_itself = children(node).get(1).is_some_and(|&first| {
            first.kind() == "preproc_def"
                && self.unit.field_text(first, "name") == self.unit.field_text(node, "name")
                && matches!(self.unit.field_text(first, "value").as_str(), "" | "1")
        });
        let mut after = std::iter::successors(node.next_named_sibling(), Node::next_named_sibling);
        is_whole_file && defines_itself && after.all(|other| other.kind() == "comment")
    }

    fn learn_macro(&mut self, node: Node, around: &Surroundings) {
        let list = node.child_by_field_name("parameters");
        if list.is_none() {
            self.plain_macros.insert(self.unit.field_text(node, "name"));
        }
        self.unit.add_macro(Macro {
            name: self.unit.field_text(node, "name"),
            parameters: list.map(|list| words(&self.unit.spelling(list)).map(String::from).collect()),
            body: node.child_by_field_name("value").map_or(0..0, |value| value.start_byte()..node.end_byte()),
            start: node.end_byte(),
            is_conditional: around.is_conditional,
        });
    }

    fn learn_type(&mut self, node: Node, around: &Surroundings) {
        let (scope, is_conditional) = (around.scope.clone(), around.is_conditional);
        match node.kind() {
            "type_definition" => {
                // A temporary could not be declared with a constant type, or with a reference.
                let is_const = self.unit.specifiers(node).any(|word| word == "const");
                for variable in self.variables(node) {
                    let is_unfit = variable.storage == Storage::Alias
                        || is_const && variable.ty.is_number()
                        || self.unit.spelling(node).contains('&');
                    self.unit.add_alias(
                        &variable.name,
                        if is_unfit { Base::Other.into() } else { variable.ty },
                        scope.clone(),
                        is_conditional,
                    );
                }
            }
            "declaration" | "function_definition" => {
                for declared in self.unit.declared(node).unwrap_or_default() {
                    let Variable { name, ty, .. } = declared.variable;
                    if declared.is_function {
                        agree(
                            &mut self.unit.returns,
                            &name,
                            if declared.is_reference { Base::Other.into() } else { ty },
                        );
                    } else if !scope.is_empty() {
                        agree(&mut self.globals, &name, ty);
                        self.unit.defined.insert(name);
                    }
                }
            }
            "alias_declaration" => {
                let text = self.unit.field_text(node, "type");
                let is_unfit =
                    text.contains('&') || words(&text).any(|word| word == "const") && !text.contains(['*', '<']);
                let ty = if is_unfit { Base::Other.into() } else { self.unit.c_type(&text, node.start_byte()) };
                self.unit.add_alias(&self.unit.field_text(node, "name"), ty, scope, is_conditional);
            }
            "type_parameter_declaration" | "optional_type_parameter_declaration" => {
                let name = children(node).first().map_or(String::new(), |&name| self.unit.spelling(name));
                let is_scalar = SCALAR_WORDS.iter().any(|word| name.to_lowercase().contains(word));
                let is_real =
                    self.unit.options.real.contains(&name) || is_scalar && self.unit.origin == Origin::Formulas;
                let base = if is_real { Base::Real(NumberType::named(&name)) } else { Base::Record(name.clone()) };
                self.unit.add_alias(&name, base.into(), scope, false);
                *self.records.entry(name).or_default() += 1;
            }
            "field_declaration" => {
                let is_bits = children(node).iter().any(|part| part.kind() == "bitfield_clause");
                for variable in self.variables(node) {
                    let ty = if is_bits || is_conditional { Base::Other.into() } else { variable.ty };
                    self.unit.add_field(around.record.as_deref().unwrap_or_default(), &variable.name, ty);
                }
            }
            _ => {}
        }
    }
}
