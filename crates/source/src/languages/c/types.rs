//! The types and the declarators of C and C++.

use tree_sitter::Node;

use super::extensions::RESTRICT;
use crate::languages::tree::{children, fields};
use crate::library::is_listed;
use crate::syntax::{Alias, Unit, Variable};
use crate::text::{Span, words};
use crate::types::{Base, NumberType, Shape, Type};

pub(super) const PRIMITIVES: &str = "float double int long short char signed unsigned bool _Bool void auto size_t \
    int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";
const QUALIFIERS: &str = "const struct class typename";
/// A variable with one of these in its declaration is no number to compute with.
const SPECIAL: &str = "volatile _Complex complex __complex__ _Imaginary _Atomic __attribute__ __shared__";
/// A type with more templates around its scalar than this is not looked into.
const MOST_TEMPLATES: usize = 8;

/// What a declarator declares.
pub(super) struct Declared<'t> {
    pub variable: Variable,
    pub node: Node<'t>,
    pub is_reference: bool,
    pub is_function: bool,
}

impl Unit {
    /// The type that this text names, at this place.
    pub(super) fn c_type(&self, text: &str, at: usize) -> Type {
        let target = text.trim_end_matches(['*', ' ']);
        let mut ty = self.named_type(target, at);
        for _ in text[target.len()..].matches('*').take(MOST_TEMPLATES) {
            ty = ty.pointer();
        }
        ty
    }

    fn named_type(&self, text: &str, at: usize) -> Type {
        let parts: Vec<&str> = text.split_whitespace().filter(|word| !is_listed(QUALIFIERS, word)).collect();
        let name = parts.join(" ");
        let is_declared_real = self.options.real.contains(&name);
        if let Some(alias) = self.aliases.get(&name)
            && alias.scopes.iter().any(|scope| scope.contains(&at))
            && (!is_declared_real || alias.ty.base.number().is_some())
        {
            return alias.ty.clone();
        } else if let Some(base) = primitive(&parts) {
            return base.into();
        } else if let Some(matrix) = self.matrix_type(&name, at) {
            return matrix;
        }
        let base = if name == "auto" {
            Base::Unknown
        } else if name.contains(['<', '(']) || words(&name).any(|word| is_listed(SPECIAL, word)) {
            Base::Other
        } else if is_declared_real {
            Base::Real(NumberType::named(&name))
        } else {
            Base::Record(name)
        };
        base.into()
    }

    /// One of Eigen's matrices, or one of the standard containers with an index.
    fn matrix_type(&self, name: &str, at: usize) -> Option<Type> {
        let (outer, arguments) = name.split_once('<').unwrap_or((name, ""));
        let in_eigen = outer.strip_prefix("Eigen::").or(self.imports.get("Eigen").map(|_| outer)).map(str::trim);
        let size = ["Matrix", "Vector", "RowVector", "Array"].iter().find_map(|kind| in_eigen?.strip_prefix(kind));
        let is_size = |size: &str| size.chars().all(|c| c.is_ascii_digit() || c == 'X');
        if arguments.is_empty() {
            let scalar = if name.ends_with('d') { "double" } else { "float" };
            let base = Base::Real(NumberType::named(scalar));
            return if is_size(size?.strip_suffix(['d', 'f'])?) {
                Some(Type { base, shape: Shape::Matrix(0) })
            } else {
                None
            };
        }
        let is_container = size.is_some_and(is_size) || matches!(outer, "std::vector" | "std::array" | "std::span");
        if !is_container || name.matches('<').count() > MOST_TEMPLATES {
            return None;
        }
        let element = self.c_type(arguments.strip_suffix('>')?.split(',').next()?, at);
        Some(if element.is_number() { Type { shape: Shape::Matrix(0), ..element } } else { Base::Other.into() })
    }

    /// Makes `name` stand for a type in a part of the text. Where that is conditional, or the name has several
    /// meanings, a real type stays one of unknown precision, and any other is not known at all.
    pub(super) fn add_alias(&mut self, name: &str, mut ty: Type, scope: Span, is_conditional: bool) {
        let known = self.aliases.remove(name);
        let other = known.as_ref().map_or(&ty, |alias| &alias.ty).clone();
        if is_conditional || other != ty {
            let may_be_single = |ty: &NumberType| ty.may_be_single || ty.bits() == Some(32);
            ty = match (ty.scalar(), other.scalar()) {
                (Some(Base::Real(a)), Some(Base::Real(b))) => {
                    let may_be_single = may_be_single(a) || may_be_single(b);
                    Base::Real(NumberType { may_be_single, ..NumberType::named(name) }).into()
                }
                _ => Base::Other.into(),
            };
        } else if ty.shape == Shape::Scalar
            && let Base::Real(number) | Base::Integer(number) = &mut ty.base
        {
            number.name = name.into();
        }
        let mut scopes = known.map_or(Vec::new(), |alias| alias.scopes);
        scopes.push(scope);
        self.type_names.insert(name.into());
        self.aliases.insert(name.into(), Alias { ty, scopes });
    }

    pub(super) fn record_name(&self, node: Node) -> String {
        node.child_by_field_name("name").map_or(node.start_byte().to_string(), |name| self.spelling(name))
    }

    /// The words of a declaration before its first declarator.
    pub(super) fn specifiers(&self, node: Node) -> impl Iterator<Item = &str> {
        let end = node.child_by_field_name("declarator").map_or(node.end_byte(), |first| first.start_byte());
        let body = node.child_by_field_name("type").and_then(|ty| ty.child_by_field_name("body"));
        let inner = body.map_or(end..end, |body| body.byte_range());
        words(&self.text.code[node.start_byte()..inner.start]).chain(words(&self.text.code[inner.end..end]))
    }

    /// The type before the declarators.
    fn specified_type(&self, node: Node) -> Type {
        let is_special = self.specifiers(node).any(|word| is_listed(SPECIAL, word));
        match node.child_by_field_name("type") {
            Some(_) if is_special || children(node).iter().any(Node::is_error) => Base::Other.into(),
            Some(ty) if ty.child_by_field_name("body").is_some() => Base::Record(self.record_name(ty)).into(),
            Some(ty) => self.c_type(&self.spelling(ty), node.start_byte()),
            None => Base::Other.into(),
        }
    }

    /// All that a declaration declares. `None` if one of its declarators is not understood.
    pub(super) fn declared<'t>(&self, node: Node<'t>) -> Option<Vec<Declared<'t>>> {
        let ty = self.specified_type(node);
        let mut all: Vec<Declared> =
            fields(node, "declarator").into_iter().map(|part| self.declarator(part, &ty)).collect::<Option<_>>()?;
        // An attribute may also follow a declarator.
        let end = all.last().map_or(node.end_byte(), |last| last.node.end_byte());
        if words(&self.text.code[end..node.end_byte().max(end)]).next() == Some("__attribute__")
            && node.kind() != "function_definition"
        {
            all.iter_mut()
                .filter(|declared| !declared.is_function)
                .for_each(|declared| declared.variable.ty = Base::Other.into());
        }
        let is_const = self.specifiers(node).any(|word| word == "const");
        for declared in &mut all {
            declared.variable.is_read_only = is_const && declared.variable.ty.is_number() && !declared.is_reference;
        }
        Some(all)
    }

    fn declarator<'t>(&self, whole: Node<'t>, ty: &Type) -> Option<Declared<'t>> {
        let variable = Variable { ty: ty.clone(), is_pointer: ty.shape != Shape::Scalar, ..Variable::default() };
        let mut declared = Declared { variable, node: whole, is_reference: false, is_function: false };
        let (variable, mut node) = (&mut declared.variable, whole);
        while !node.kind().contains("identifier") && !node.kind().ends_with("_name") && node.kind() != "primitive_type"
        {
            match node.kind() {
                "pointer_declarator" => (variable.ty, variable.is_pointer) = (variable.ty.clone().pointer(), true),
                "array_declarator" => variable.ty = variable.ty.clone().pointer(),
                "reference_declarator" => declared.is_reference = true,
                "function_declarator" => declared.is_function = true,
                "init_declarator" | "parenthesized_declarator" => {}
                _ => return None,
            }
            node = node.child_by_field_name("declarator").or_else(|| children(node).pop())?;
        }
        variable.name = self.spelling(node);
        // The grammar did not see `restrict`, so it lies somewhere after the star or within the brackets.
        let end = whole.child_by_field_name("value").map_or(whole.end_byte(), |value| value.start_byte());
        let head = || words(&self.text.code[whole.start_byte()..end]);
        variable.is_restricted = head().any(|word| is_listed(RESTRICT, word));
        if head().any(|word| is_listed(SPECIAL, word)) {
            variable.ty = Base::Other.into();
        }
        Some(declared)
    }
}

fn primitive(parts: &[&str]) -> Option<Base> {
    let count = |word: &str| parts.iter().filter(|part| **part == word).count();
    let name = parts.join(" ");
    let name = name.strip_prefix("std::").unwrap_or(&name);
    let integer = match name {
        "float" | "double" | "long double" => return Some(Base::Real(NumberType::named(name))),
        "bool" | "_Bool" => return Some(Base::Truth),
        "size_t" | "int32_t" | "int64_t" | "uint32_t" | "uint64_t" => NumberType::spelled(&parts.join(" "), name),
        "int8_t" | "int16_t" | "uint8_t" | "uint16_t" => NumberType::narrow(),
        "ptrdiff_t" | "ssize_t" | "intptr_t" => NumberType::untracked(),
        _ if parts.is_empty() || !parts.iter().all(|word| is_listed("int long short char signed unsigned", word)) => {
            return None;
        }
        _ if count("short") + count("char") > 0 => NumberType::narrow(),
        _ => {
            let signed = NumberType::named(["int", "long", "long long"].get(count("long"))?);
            if count("unsigned") > 0 { signed.unsigned() } else { signed }
        }
    };
    Some(Base::Integer(integer))
}
