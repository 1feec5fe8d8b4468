//! The procedures and statements of Fortran.

use std::rc::Rc;

use dagopt::Error;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{child, children, descendants, fields, tree};
use crate::deeper;
use crate::expression::Node as Expression;
use crate::syntax::{Arm, Block, Count, Declarator, Function, Kind, Statement, Storage, Unit};
use crate::text::words;
use crate::types::{Base, Precision, Shape, Type};

/// The attributes that leave a variable to its procedure alone.
const PRIVATE_ATTRIBUTES: [&str; 2] = ["dimension", "allocatable"];

/// What a procedure sees of the units around it.
#[derive(Clone)]
struct Host {
    names: Rc<FxHashMap<String, Type>>,
    /// The type of an undeclared name, by its first letter; `None` under `implicit none`.
    implicit: Option<FxHashMap<char, Base>>,
    /// Whether an undeclared name may belong to a module, an included file or a procedure around it.
    is_open: bool,
}

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let mut tree = tree(&unit.text.code, tree_sitter_fortran::LANGUAGE);
    let has_end = |line: &str| {
        words(line).next().is_some_and(|word| word.eq_ignore_ascii_case("end"))
            && words(line).nth(1).is_none_or(|word| !["if", "do"].contains(&&*word.to_lowercase()))
    };
    let is_script = !unit.text.code.lines().any(has_end) && tree.root_node().has_error();
    if is_script {
        // The grammar takes bare statements only as a main program.
        unit.text.code.push_str("end\n");
        tree = super::tree(&unit.text.code, tree_sitter_fortran::LANGUAGE);
    }
    let root = tree.root_node();
    unit.check_syntax(root, |_| false)?;
    for node in descendants(root, |node| !node.kind().ends_with("_statement")) {
        if matches!(node.kind(), "function_statement" | "subroutine_statement") {
            unit.defined.extend(node.child_by_field_name("name").map(|name| unit.spelling(name)));
        }
    }
    let default = |letter| {
        (letter, if ('i'..='n').contains(&letter) { Base::Integer } else { Base::Real(unit.fortran_precision("")) })
    };
    let host = Host {
        names: Rc::default(),
        implicit: (!is_script).then(|| ('a'..='z').map(default).collect()),
        is_open: false,
    };
    unit.fortran_units(root, &host);
    if is_script {
        unit.script = unit.functions.pop().unwrap_or_default();
    }
    Ok(())
}

impl Unit {
    /// The precision of a kind. Numbers mean bytes, as they do for nearly all compilers.
    pub fn fortran_precision(&self, kind: &str) -> Precision {
        let written: String =
            self.constants.get(kind).map_or(kind, |&value| self.source(value)).split_whitespace().collect();
        let written = written.to_lowercase();
        let digits = written
            .strip_prefix("selected_real_kind(")
            .and_then(|rest| rest.trim_start_matches("p=").split([',', ')']).next()?.parse::<u32>().ok());
        let meaning = match (written.as_str(), digits) {
            ("" | "4" | "real32" | "c_float" | "kind(1.0)" | "kind(0.0)", _) | (_, Some(..=6)) => "float",
            ("8" | "real64" | "c_double" | "dp" | "r8", _) | (_, Some(7..=15)) => "double",
            ("16" | "real128", _) | (_, Some(16..)) => "long double",
            _ if written.starts_with("kind(") && written.ends_with("d0)") => "double",
            _ => kind,
        };
        Precision { name: kind.into(), meaning: meaning.into() }
    }

    fn fortran_base(&self, node: Node) -> Base {
        let text: String = self.spelling(node).split_whitespace().collect();
        let kind = |rest: &str| {
            rest.strip_prefix('(')
                .and_then(|inner| inner.strip_suffix(')'))
                .unwrap_or(rest)
                .trim_start_matches('*')
                .trim_start_matches("kind=")
                .to_owned()
        };
        match () {
            () if text == "doubleprecision" => Base::Real(self.fortran_precision("8")),
            () if let Some(rest) = text.strip_prefix("real") => Base::Real(self.fortran_precision(&kind(rest))),
            () if text.starts_with("integer") => Base::Integer,
            () if let Some(rest) = text.strip_prefix("type").or(text.strip_prefix("class")) => Base::Record(kind(rest)),
            () => Base::Other,
        }
    }

    fn fortran_shape(&self, size: Node) -> Shape {
        let first = |extent: Node| match self.spelling(extent).split_once(':') {
            Some((first, _)) if !first.trim().is_empty() => first.trim().parse().ok(),
            _ => Some(1),
        };
        Shape::Array(children(size).into_iter().map(first).collect())
    }

    /// Each variable that a declaration names: its node, its name, its type, and whether others can see it.
    fn fortran_declared<'t>(&mut self, node: Node<'t>) -> Vec<(Node<'t>, String, Type, bool)> {
        let base = node.child_by_field_name("type").map_or(Base::Other, |ty| self.fortran_base(ty));
        let attributes = fields(node, "attribute");
        let common = attributes
            .iter()
            .find_map(|&attribute| child(attribute, "argument_list"))
            .map(|size| self.fortran_shape(size));
        let named: Vec<String> = attributes
            .iter()
            .filter_map(|&attribute| words(&self.spelling(attribute)).next().map(String::from))
            .collect();
        let has = |attribute: &str| named.iter().any(|name| name == attribute);
        let base = if has("volatile") || has("pointer") || has("external") { Base::Other } else { base };
        let is_shared = named.iter().any(|name| !PRIVATE_ATTRIBUTES.contains(&name.as_str()));
        let mut declared = Vec::new();
        for part in fields(node, "declarator") {
            let left = part.child_by_field_name("left").unwrap_or(part);
            let name = words(&self.spelling(left)).next().unwrap_or_default().to_owned();
            let shape = child(left, "size").map(|size| self.fortran_shape(size)).or(common.clone()).unwrap_or_default();
            if has("parameter")
                && let Some(value) = part.child_by_field_name("right").and_then(|value| self.parse(value.byte_range()))
            {
                // A name with two values in the file has none that can be relied on.
                match self.constants.get(&name) {
                    Some(&known) if self.source(known) != self.source(value) => {
                        let itself = self.expressions.add(Expression::Text, left.byte_range());
                        self.constants.insert(name.clone(), itself)
                    }
                    _ => self.constants.insert(name.clone(), value),
                };
            }
            declared.push((part, name, Type { base: base.clone(), shape }, is_shared || left != part));
        }
        declared
    }

    fn fortran_units(&mut self, scope: Node, host: &Host) {
        for node in children(scope) {
            deeper(|| match node.kind() {
                "function" | "subroutine" | "program" | "module" | "submodule" => self.fortran_unit(node, host.clone()),
                kind if kind.starts_with("preproc") => self.fortran_units(node, host),
                _ => {}
            });
        }
    }

    fn fortran_unit(&mut self, node: Node, mut host: Host) {
        let parts = children(node);
        let mut function = Function { span: node.byte_range(), preamble_end: node.start_byte(), ..Function::default() };
        let head = parts.first().copied().filter(|head| head.kind() == format!("{}_statement", node.kind()));
        let mut body = Vec::new();
        for &part in &parts[usize::from(head.is_some())..] {
            match part.kind() {
                "use_statement" | "include_statement" | "preproc_include" => {
                    // The names after `only` are known to be the module's, and no others are.
                    let listed = child(part, "included_items").map(|list| self.spelling(list));
                    host.is_open |= listed.is_none();
                    Rc::make_mut(&mut host.names)
                        .extend(listed.iter().flat_map(|list| words(list)).map(|name| (name.into(), Type::default())));
                }
                "implicit_statement" => self.learn_implicit(part, &mut host),
                "derived_type_definition" => self.learn_record(part),
                kind if kind.starts_with("end_") => continue,
                _ => body.push(part),
            }
            if matches!(
                part.kind(),
                "use_statement" | "implicit_statement" | "import_statement" | "variable_declaration"
            ) {
                function.preamble_end = self.trimmed(part).end;
            }
        }
        function.body = self.fortran_block(&body, &mut function);
        if let Some(head) = head {
            function.preamble_end = function.preamble_end.max(self.trimmed(head).end);
            self.learn_head(head, &mut function);
        }
        self.declare_implicitly(&body, &host, &mut function);
        let text = self.text.code[node.byte_range()].to_lowercase();
        let in_file = &self.text.file[self.text.in_file(&function.span)];
        let obstacle = words(&text)
            .find(|word| matches!(*word, "equivalence" | "entry"))
            .or(text.lines().map(str::trim).find(|&line| line == "save"));
        let has_directive =
            in_file.lines().any(|line| ["!$", "c$", "C$", "*$"].iter().any(|mark| line.trim_start().starts_with(mark)));
        function.obstacle =
            obstacle.or(has_directive.then_some("!$")).or(head.is_none().then_some("program")).map(String::from);
        function.outer = host.names.clone();
        Rc::make_mut(&mut host.names)
            .extend(function.variables.iter().map(|variable| (variable.name.clone(), variable.ty.clone())));
        if !node.kind().ends_with("module") {
            host.is_open = true;
            self.functions.push(function);
        }
        child(node, "internal_procedures").into_iter().for_each(|inner| self.fortran_units(inner, &host));
    }

    fn learn_record(&mut self, node: Node) {
        let name = descendants(node, |_| true)
            .find(|part| part.kind() == "type_name")
            .map_or(String::new(), |name| self.spelling(name));
        for declaration in children(node).into_iter().filter(|part| part.kind() == "variable_declaration") {
            let declared = self.fortran_declared(declaration);
            self.fields.extend(declared.into_iter().map(|(_, field, ty, _)| ((name.clone(), field), ty)));
        }
    }

    fn learn_implicit(&self, node: Node, host: &mut Host) {
        let mut base = Base::Other;
        for part in children(node) {
            match part.kind() {
                "none" => host.implicit = None,
                "implicit_range" => {
                    let letters: Vec<char> = self.spelling(part).chars().filter(char::is_ascii_alphabetic).collect();
                    let range =
                        letters.first().zip(letters.last()).into_iter().flat_map(|(&first, &last)| first..=last);
                    host.implicit.get_or_insert_default().extend(range.map(|letter| (letter, base.clone())));
                }
                _ => base = self.fortran_base(part),
            }
        }
    }

    fn learn_head(&self, head: Node, function: &mut Function) {
        function.name = child(head, "name").map_or(String::new(), |name| self.spelling(name));
        let mut mark =
            |name: &str, ty: Type, storage| match function.variables.iter().position(|known| known.name == name) {
                Some(var) => {
                    function.variables[var].storage = storage;
                    var
                }
                None => function.add(name, ty, storage),
            };
        let list = head.child_by_field_name("parameters").map_or(String::new(), |list| self.spelling(list));
        let parameters = words(&list).map(|name| mark(name, Type::default(), Storage::Parameter)).collect();
        if head.kind() == "function_statement" {
            let result =
                child(head, "function_result").and_then(|result| children(result).pop()).or(child(head, "name"));
            let ty = head.child_by_field_name("type").map_or(Base::Unknown, |ty| self.fortran_base(ty));
            mark(&result.map_or(String::new(), |name| self.spelling(name)), ty.into(), Storage::Result);
        }
        function.parameters = parameters;
    }

    /// Gives undeclared names the types of their first letters, and arrays the shapes that other statements give them.
    fn declare_implicitly(&self, body: &[Node], host: &Host, function: &mut Function) {
        let mut known: FxHashMap<String, usize> =
            function.variables.iter().enumerate().map(|(var, variable)| (variable.name.clone(), var)).collect();
        let mut declare = |name: &str, function: &mut Function| {
            *known.entry(name.into()).or_insert_with(|| function.add(name, Type::default(), Storage::Local))
        };
        for &part in body.iter().filter(|part| matches!(part.kind(), "variable_modification" | "common_statement")) {
            for sized in descendants(part, |_| true).filter(|inner| inner.kind() == "sized_declarator") {
                let var = declare(words(&self.spelling(sized)).next().unwrap_or_default(), function);
                function.variables[var].ty.shape =
                    child(sized, "size").map(|size| self.fortran_shape(size)).unwrap_or_default();
            }
        }
        let Some(implicit) = &host.implicit else { return };
        if !host.is_open {
            let mut assigned = Vec::new();
            self.each_assigned(&function.body, &mut |name| assigned.push(name.to_owned()));
            assigned.iter().filter(|name| !host.names.contains_key(*name)).for_each(|name| _ = declare(name, function));
        }
        // An included file may declare a parameter too.
        let is_included = self.text.code[function.span.clone()]
            .lines()
            .any(|line| words(line).next().is_some_and(|word| word.eq_ignore_ascii_case("include")));
        for variable in
            function.variables.iter_mut().filter(|variable| variable.ty.base == Base::Unknown && !is_included)
        {
            variable.ty.base =
                variable.name.chars().next().and_then(|letter| implicit.get(&letter)).cloned().unwrap_or_default();
        }
    }

    fn fortran_block(&mut self, nodes: &[Node], function: &mut Function) -> Block {
        let (mut block, mut label) = (Block::default(), None);
        for &node in nodes.iter().filter(|node| !node.kind().starts_with("end_")) {
            if node.kind() == "statement_label" {
                label = Some(node.start_byte());
                continue;
            }
            let kind = deeper(|| self.fortran_statement(node, function)).unwrap_or(Kind::Other(Vec::new()));
            let statement = self.statement(kind, node);
            block.statements.push(match label.take() {
                Some(start) => Statement { kind: Kind::Labelled, span: start..statement.span.end },
                None => statement,
            });
        }
        block
    }

    fn fortran_statement(&mut self, node: Node, function: &mut Function) -> Option<Kind> {
        let parts = children(node);
        Some(match node.kind() {
            "assignment_statement" => self.expression_statement(node),
            "keyword_statement" if self.spelling(node) == "return" => Kind::Return(None),
            "keyword_statement" if self.spelling(node) == "continue" => Kind::Idle,
            "variable_declaration" => {
                let declare = |(part, name, ty, is_shared): (Node, String, Type, bool)| {
                    let var = function.add(&name, ty, if is_shared { Storage::Shared } else { Storage::Local });
                    Declarator { var, span: part.byte_range(), value: None }
                };
                Kind::Declaration(self.fortran_declared(node).into_iter().map(declare).collect())
            }
            "if_statement" => {
                let is_clause = |part: &Node| matches!(part.kind(), "elseif_clause" | "else_clause");
                let mut arms = Vec::new();
                for clause in std::iter::once(node).chain(parts.iter().copied().filter(is_clause)) {
                    let inner: Vec<Node> = children(clause)
                        .into_iter()
                        .filter(|part| !is_clause(part) && !part.kind().starts_with("block_label"))
                        .collect();
                    let test = if clause.kind() == "else_clause" { None } else { inner.first().copied() };
                    let mut body = self.fortran_block(&inner[usize::from(test.is_some())..], function);
                    let is_bare = child(node, "end_if_statement").is_none();
                    body.bare_after = if is_bare { test.map(|test| test.end_byte()) } else { None };
                    arms.push(Arm { condition: test.and_then(|test| self.condition(test)), body });
                }
                Kind::If(arms)
            }
            "do_loop" => {
                let at = parts.iter().position(|part| part.kind() == "do_statement")?;
                if self.spelling(parts[at]).contains("concurrent") {
                    return None;
                }
                let body = self.fortran_block(&parts[at + 1..], function);
                match child(parts[at], "loop_control_expression").and_then(|head| self.fortran_count(head)) {
                    Some(count) if parts.last().is_some_and(|end| !self.spelling(*end).contains('=')) => {
                        Kind::Loop(count, body)
                    }
                    _ => Kind::Other(vec![body]),
                }
            }
            _ => return None,
        })
    }

    fn fortran_count(&mut self, head: Node) -> Option<Count> {
        let parts = children(head);
        let bounds: Vec<_> = parts[1..].iter().map(|bound| self.parse(bound.byte_range())).collect::<Option<_>>()?;
        let (name, first, step) = (self.spelling(parts[0]), bounds.first().copied(), bounds.get(2).copied());
        Some(Count { name, is_own: false, first, limit: *bounds.get(1)?, includes_limit: true, step })
    }
}
