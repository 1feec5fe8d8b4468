//! What stands in a file of C or C++ outside its functions, and the heads of those.

use std::rc::Rc;

use dagopt::Error;
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::extensions::blank;
use super::old_style::{is_old_style, late_statements};
use super::statements::Body;
use super::types::PRIMITIVES;
use crate::deeper;
use crate::languages::tree::{children, descendants, fault, tree};
use crate::library::is_listed;
use crate::syntax::{Function, Inline, Kind, Names, Obstacle, Reach, Statement, Storage, Unit, Variable};
use crate::text::{Span, words};
use crate::types::{Base, Type};

/// What surrounds a node.
#[derive(Clone, Default)]
pub(super) struct Surroundings {
    /// The text that sees a name which is declared here.
    pub scope: Span,
    /// The structure whose member it is.
    pub record: Option<String>,
    pub is_conditional: bool,
    pub names: Names,
    /// Whether it is a member of a class whose other members are not all known.
    pub is_open: bool,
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

pub(super) struct Reader<'a> {
    pub unit: &'a mut Unit,
    /// The macros that stand before declarations, which the grammar does not see.
    pub macros: Vec<Span>,
    pub script: Function,
    /// The type of each variable outside the functions, in any namespace.
    pub globals: FxHashMap<String, Type>,
    /// How often each name of a structure is defined.
    pub records: FxHashMap<String, usize>,
    /// The macros that take no arguments.
    pub plain_macros: FxHashSet<String>,
    /// The classes all of whose members are known.
    pub whole_classes: FxHashSet<String>,
    /// The names of the functions that have been read.
    pub functions: FxHashSet<String>,
}

/// The macro that stands directly before a declaration, or among its first words.
pub(super) fn macro_before(macros: &[Span], code: &str, node: Node) -> Option<Span> {
    let end = node.child_by_field_name("declarator").map_or(node.end_byte(), |first| first.start_byte());
    let last = macros[..macros.partition_point(|span| span.start < end)].last()?;
    let is_adjacent = !code[last.end.min(node.start_byte())..node.start_byte()].contains([';', '{', '}']);
    if is_adjacent { Some(last.clone()) } else { None }
}

impl Reader<'_> {
    /// The variables that a declaration outside a function names. A macro before it may change their type.
    pub fn variables(&self, node: Node) -> Vec<Variable> {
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
