//! What stands in a file of C or C++ outside its functions, and the heads of those.

use std::rc::Rc;

use dagopt::Error;
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::extensions::blank;
use super::macros::Macro;
use super::statements::Body;
use super::types::PRIMITIVES;
use crate::deeper;
use crate::header::Origin;
use crate::languages::tree::{children, descendants, fault, tree};
use crate::library::is_listed;
use crate::syntax::{Block, Function, Inline, Kind, Names, Obstacle, Reach, Statement, Storage, Unit, Variable, agree};
use crate::text::{Span, words};
use crate::types::{Base, NumberType, Type};

/// In a generator's file, a template's parameter is a real number if its name has one of these in it.
const SCALAR_WORDS: [&str; 3] = ["scalar", "real", "float"];

/// What surrounds a node.
#[derive(Clone, Default)]
struct Surroundings {
    /// The text that sees a name which is declared here.
    scope: Span,
    /// The structure whose member it is.
    record: Option<String>,
    is_conditional: bool,
    names: Names,
    /// Whether it is a member of a class whose other members are not all known.
    is_open: bool,
}

pub(super) fn read(unit: &mut Unit, grammar: tree_sitter::Language) -> Result<(), Error> {
    let blanked = blank(&unit.text.code);
    let tree = tree(&blanked.code, grammar);
    let mut reader = Reader {
        unit,
        macros: blanked.macros,
        script: Function::default(),
        globals: FxHashMap::default(),
        records: FxHashMap::default(),
        plain_macros: FxHashSet::default(),
        whole_classes: FxHashSet::default(),
        functions: FxHashSet::default(),
    };
    reader.unit.has_hidden_macros = true;
    reader.unit.type_names.extend(PRIMITIVES.split_ascii_whitespace().map(String::from));
    if blanked.code.contains("using namespace Eigen") {
        reader.unit.imports.insert("Eigen".into(), String::new());
    }
    let file = Surroundings { scope: 0..usize::MAX, ..Surroundings::default() };
    // The caller's macros may name the file's types, and overrule its macros.
    reader.unit.add_defines()?;
    reader.learn(tree.root_node(), &file);
    for (_, fields) in reader.unit.records.iter_mut().filter(|(name, _)| reader.records.get(*name) != Some(&1)) {
        fields.values_mut().for_each(|ty| *ty = Base::Other.into());
    }
    reader.unit.add_defines()?;
    reader.scope(tree.root_node(), file, true);
    if let Some(span) = fault(tree.root_node()) {
        reader.unit.hinder(&mut reader.script, Obstacle::Fault, &span);
    }
    reader.unit.script = reader.script;
    Ok(())
}

struct Reader<'a> {
    unit: &'a mut Unit,
    /// The macros that stand before declarations, which the grammar does not see.
    macros: Vec<Span>,
    script: Function,
    /// The type of each variable outside the functions, in any namespace.
    globals: FxHashMap<String, Type>,
    /// How often each name of a structure is defined.
    records: FxHashMap<String, usize>,
    /// The macros that take no arguments.
    plain_macros: FxHashSet<String>,
    /// The classes all of whose members are known.
    whole_classes: FxHashSet<String>,
    /// The names of the functions that have been read.
    functions: FxHashSet<String>,
}

/// The macro that stands directly before a declaration, or among its first words.
pub(super) fn macro_before(macros: &[Span], code: &str, node: Node) -> Option<Span> {
    let end = node.child_by_field_name("declarator").map_or(node.end_byte(), |first| first.start_byte());
    let last = macros[..macros.partition_point(|span| span.start < end)].last()?;
    let is_adjacent = !code[last.end.min(node.start_byte())..node.start_byte()].contains([';', '{', '}']);
    if is_adjacent { Some(last.clone()) } else { None }
}

impl Reader<'_> {
    /// Notes what the text says about macros, types and the names of functions.
    fn learn(&mut self, node: Node, around: &Surroundings) {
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

    /// The variables that a declaration outside a function names. A macro before it may change their type.
    fn variables(&self, node: Node) -> Vec<Variable> {
        let has_macro = macro_before(&self.macros, &self.unit.text.code, node).is_some();
        let mut variables = Vec::new();
        for declared in self.unit.declared(node).unwrap_or_default() {
            let mut variable = declared.variable;
            variable.storage = if declared.is_reference { Storage::Alias } else { Storage::Static };
            if has_macro || declared.is_function {
                variable.ty = Base::Other.into();
            }
            if !declared.is_function || node.kind() == "type_definition" {
                variables.push(variable);
            }
        }
        variables
    }

    /// Reads what stands in a file, a namespace or a class. Only the file's own statements make its script.
    fn scope(&mut self, scope: Node, mut around: Surroundings, is_file: bool) {
        let outside = around.clone();
        for node in children(scope) {
            match node.kind() {
                "declaration" => self.declare(node, &mut around.names),
                "template_parameter_list" => {
                    children(node).into_iter().for_each(|part| self.declare(part, &mut around.names))
                }
                _ => {}
            }
        }
        for node in children(scope) {
            match node.kind() {
                "function_definition" => self.function(node, &around),
                "compound_statement" => self.bare_block(node),
                "declaration" | "template_parameter_list" => {}
                "struct_specifier" | "class_specifier" | "union_specifier" => {
                    let name = self.unit.record_name(node);
                    let is_whole = self.shows_all_members(node, &name);
                    let inner = self.within_class(&around, &name, !is_whole);
                    if is_whole {
                        self.whole_classes.insert(name);
                    }
                    deeper(|| self.scope(node, inner, false));
                }
                // The grammar may have lost the declarations that hide those of the file.
                "ERROR" => deeper(|| self.scope(node, Surroundings::default(), false)),
                "preproc_else" | "preproc_elif" => deeper(|| self.scope(node, outside.clone(), false)),
                kind if kind.ends_with("_statement") => {}
                _ => deeper(|| self.scope(node, around.clone(), false)),
            }
            if is_file {
                self.add_to_script(node);
            }
        }
    }

    /// A base, a macro or a structure with no name may add members to a class.
    fn shows_all_members(&self, class: Node, name: &str) -> bool {
        let Some(body) = class.child_by_field_name("body") else { return false };
        let is_plain = |member: Node| match member.kind() {
            "field_declaration" => {
                member.child_by_field_name("declarator").is_some()
                    || member.child_by_field_name("type").is_some_and(|ty| ty.child_by_field_name("name").is_some())
            }
            // It has no type, so it is a constructor, a destructor or a macro.
            "declaration" => words(&self.unit.spelling(member)).any(|word| word == name || word == "operator"),
            kind => !kind.starts_with("preproc"),
        };
        let has_base = children(class).iter().any(|part| part.kind() == "base_class_clause");
        !has_base
            && self.records.get(name) == Some(&1)
            && children(body)
                .into_iter()
                .all(|member| is_plain(member) && (!member.has_error() || member.kind() == "function_definition"))
    }

    fn add_to_script(&mut self, node: Node) {
        let is_statement = |node: Node| node.kind().ends_with("_statement") && node.kind() != "compound_statement";
        let mut statements = std::mem::take(&mut self.script.body.statements);
        if is_statement(node) || node.kind() == "declaration" && !self.variables(node).is_empty() {
            Body::new(self.unit, &self.macros, &mut self.script).statement(node, &mut statements);
        } else if node.kind().starts_with("preproc_if") {
            let mut inner = descendants(node, |part| part.kind().starts_with("preproc_"));
            if inner.any(|part| is_statement(part) || part.kind() == "declaration") {
                statements.push(self.unit.statement(Kind::Opaque(Reach::Anything), node));
            }
        }
        self.script.body.statements = statements;
    }

    fn declare(&mut self, node: Node, names: &mut Names) {
        let is_constant = self.unit.specifiers(node).any(|word| matches!(word, "const" | "constexpr"));
        let declared = self.unit.declared(node).unwrap_or_default();
        for mut variable in self.variables(node) {
            let own = declared.iter().find(|own| own.variable.name == variable.name);
            let value = own.and_then(|own| own.node.child_by_field_name("value"));
            if is_constant && variable.ty.is_number() {
                variable.constant = value.and_then(|value| self.unit.parse(value.byte_range()));
            }
            // A namespace that is opened again may hide it with another variable.
            if self.globals.get(&variable.name).is_some_and(|ty| *ty != variable.ty) && node.kind() == "declaration" {
                variable = Variable::new(&variable.name, Base::Other.into(), Storage::Static);
            }
            Rc::make_mut(names).insert(variable.name.clone(), variable);
        }
    }

    /// The members of a class hide the variables of the file. Members that are not known may hide any.
    fn within_class(&self, around: &Surroundings, class: &str, has_unknown_members: bool) -> Surroundings {
        let mut inner = around.clone();
        inner.is_open |= has_unknown_members;
        if has_unknown_members {
            inner.names = Names::default();
        }
        let names = Rc::make_mut(&mut inner.names);
        for (name, ty) in self.unit.records.get(class).into_iter().flatten() {
            let member = Variable { is_pointer: true, ..Variable::new(name, ty.clone(), Storage::Static) };
            names.insert(name.clone(), member);
        }
        let this = Variable::new("this", Type::from(Base::Record(class.into())).pointer(), Storage::Alias);
        names.insert("this".into(), Variable { is_pointer: true, ..this });
        inner
    }

    /// Braces outside any function, as in a file that is included into one.
    fn bare_block(&mut self, node: Node) {
        let mut function = Function { span: node.byte_range(), ..Function::default() };
        self.read_body(node, node, &mut function);
        self.unit.functions.push(function);
    }

    fn function(&mut self, node: Node, around: &Surroundings) {
        let (Some(head), Some(body)) = (node.child_by_field_name("declarator"), node.child_by_field_name("body"))
        else {
            return;
        };
        let Some(declared) = self.unit.declared(node).and_then(|mut all| all.pop()) else { return };
        if body.kind() != "compound_statement" || !declared.is_function {
            return;
        }
        let full_name = &declared.variable.name;
        // A macro that only renames a function, such as to give it a prefix, renames its calls too.
        if self.plain_macros.remove(full_name) {
            self.unit.macros.remove(full_name);
            self.unit.inlines.remove(full_name);
        }

        let (around, name) = match full_name.rsplit_once("::") {
            Some((class, name)) => (self.within_class(around, class, !self.whole_classes.contains(class)), name),
            None => (around.clone(), full_name.as_str()),
        };
        let mut function = Function {
            name: name.into(),
            span: node.byte_range(),
            returns: declared.variable.ty.clone(),
            outer: around.names,
            is_open: around.is_open,
            ..Function::default()
        };
        let list =
            descendants(head, |part| part.kind() != "parameter_list").find(|part| part.kind() == "parameter_list");
        // Old C declares its parameters between the head and the body.
        let between = children(node).into_iter().filter(|part| part.kind() == "declaration");
        for parameter in list.map(children).unwrap_or_default().into_iter().chain(between) {
            self.add_parameters(parameter, &mut function);
        }
        if let Some(word) = self.unit.find_word(node.start_byte()..head.start_byte(), "constexpr consteval") {
            function.hinder(Obstacle::Rigid(word));
        }
        self.read_body(node, body, &mut function);
        let is_plain = macro_before(&self.macros, &self.unit.text.code, node).is_none() && !declared.is_reference;
        self.learn_inline(&function, is_plain && node.parent().is_some_and(|outer| outer.parent().is_none()));
        self.unit.functions.push(function);
        if node.has_error() {
            // After a missing brace, the functions that follow lie within this one.
            let inner = descendants(body, |part| part.kind() != "function_definition")
                .filter(|part| part.kind() == "function_definition");
            for lost in inner.filter(|lost| lost.start_position().column == 0) {
                deeper(|| self.function(lost, &Surroundings::default()));
            }
        }
    }

    fn add_parameters(&mut self, node: Node, function: &mut Function) {
        let all = self.unit.declared(node).unwrap_or_default();
        if all.is_empty() {
            // It is a parameter of old C, or a macro. Either may hide a variable of the file.
            for word in words(&self.unit.spelling(node)) {
                if function.outer.contains_key(word) {
                    Rc::make_mut(&mut function.outer).remove(word);
                }
            }
        }
        for declared in all {
            let mut variable = declared.variable;
            variable.is_pointer = variable.ty.scalar().is_none();
            variable.storage = if declared.is_reference { Storage::Static } else { Storage::Parameter };
            if declared.is_function {
                variable.ty = Base::Other.into();
            }
            let var = function.add(variable);
            function.parameters.push(var);
        }
    }

    fn read_body(&mut self, whole: Node, body: Node, function: &mut Function) {
        if let Some(span) = fault(whole) {
            return self.unit.hinder(function, Obstacle::Fault, &span);
        }
        // C++ forbids a jump past a new declaration, and a macro may hold the jump.
        let is_jump = |part: &Node| matches!(part.kind(), "goto_statement" | "labeled_statement");
        let jump = descendants(body, |part| !part.kind().contains("expression")).find(is_jump);
        if let Some(word) = jump.and_then(|jump| jump.child(0)) {
            self.unit.hinder(function, Obstacle::Rigid, &word.byte_range());
        }
        function.body = Body::new(self.unit, &self.macros, function).block(body);
        function.preamble_end = body.start_byte() + 1;
        // Threads would share a variable that is declared outside their loop.
        let has_pragma = words(&self.unit.text.code[body.byte_range()]).any(|word| is_listed("pragma _Pragma", word));
        function.declares_first = !has_pragma && is_old_style(&function.body, function);
        if !has_pragma && !self.unit.rules.semantics.has_overloading {
            function.late_statements = late_statements(&function.body).unwrap_or_default();
        }
    }

    /// A function such as `double square(double x) { return x*x; }` means its expression, unless it is overloaded.
    /// One under `#if`, in a class or in a namespace is not `is_plain`.
    fn learn_inline(&mut self, function: &Function, is_plain: bool) {
        if self.unit.macros.contains(&function.name) {
            return;
        }
        if !self.functions.insert(function.name.clone()) {
            self.unit.inlines.remove(&function.name);
            return;
        }
        let [Statement { kind: Kind::Return(Some(body)), .. }] = function.body.statements[..] else { return };
        let has_one_type = function.variables.iter().all(|parameter| parameter.ty == function.returns);
        if is_plain && has_one_type && function.returns.is_number() && function.returns.base.is_real() {
            let parameters = Some(function.variables.iter().map(|parameter| parameter.name.clone()).collect());
            let inline = Inline { parameters, body, ty: Some(function.returns.clone()), start: 0 };
            self.unit.inlines.insert(function.name.clone(), inline);
        }
    }
}

/// Whether a number is declared without a value, and no declaration follows a statement.
fn is_old_style(body: &Block, function: &Function) -> bool {
    let is_declaration = |statement: &&Statement| matches!(statement.kind, Kind::Declaration(_));
    let has_no_value = |statement: &Statement| {
        matches!(&statement.kind, Kind::Declaration(all)
            if all.iter().any(|own| own.value.is_none() && function.variables[own.var].ty.is_number()))
    };
    body.statements.iter().take_while(is_declaration).any(has_no_value)
        && !body.statements.iter().skip_while(is_declaration).any(|statement| is_declaration(&statement))
}

/// Where the statements start that follow one which is no declaration. `None` if a declaration is among them, or
/// stands in the head of a loop, since the function is then no old C.
fn late_statements(block: &Block) -> Option<FxHashSet<usize>> {
    let is_declaration = |statement: &Statement| matches!(statement.kind, Kind::Declaration(_));
    let mut late = FxHashSet::default();
    for statement in block.statements.iter().skip_while(|statement| is_declaration(statement)).skip(1) {
        if is_declaration(statement) {
            return None;
        }
        late.insert(statement.span.start);
    }
    for statement in &block.statements {
        match &statement.kind {
            Kind::If(arms) => {
                for arm in arms {
                    late.extend(late_statements(&arm.body)?);
                }
            }
            Kind::Block(inner) => late.extend(late_statements(inner)?),
            Kind::Loop(inner) if inner.head.iter().any(is_declaration) => return None,
            Kind::Loop(inner) => late.extend(late_statements(&inner.body)?),
            _ => {}
        }
    }
    Some(late)
}
