//! The functions and statements of C, C++ and CUDA.

use std::rc::Rc;

use dagopt::{Binary, Error};
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::c_types::PRIMITIVES;
use super::{children, descendants, fields, tree};
use crate::expression::{Node as Expression, Operator, Unary};
use crate::syntax::{Arm, Block, Count, Declarator, Function, Inline, Kind, Statement, Storage, Unit};
use crate::text::words;
use crate::types::{Base, Precision, Type};
use crate::{Language, deeper};

type Names = Rc<FxHashMap<String, Type>>;

/// Words of CUDA and of compilers that change nothing about arithmetic, and that the grammar lacks.
const ATTRIBUTES: [&str; 9] = [
    "__global__",
    "__device__",
    "__host__",
    "__forceinline__",
    "__noinline__",
    "__constant__",
    "__inline__",
    "__RESTRICT",
    "RESTRICT",
];
/// A template's parameter is taken for a real number if its name has one of these in it.
const SCALAR_WORDS: [&str; 3] = ["scalar", "real", "float"];

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let code = without_extensions(&unit.text.code);
    let tree = if unit.language == Language::C {
        tree(&code, tree_sitter_c::LANGUAGE)
    } else {
        tree(&code, tree_sitter_cpp::LANGUAGE)
    };
    let root = tree.root_node();
    // A macro before or among declarations confuses the grammar, but leaves the functions whole.
    unit.check_syntax(root, |fault| {
        let is_in_body =
            std::iter::successors(fault.parent(), Node::parent).any(|outer| outer.kind() == "compound_statement");
        let text = if fault.is_missing() { fault.kind() } else { &code[fault.byte_range()] };
        !is_in_body && !text.contains(['{', '}', '(', ')', '='])
    })?;
    unit.type_names.extend(PRIMITIVES.map(String::from));
    unit.has_other_numbers = words(&code).any(|word| matches!(word, "complex" | "_Complex"));
    unit.imports.extend(code.contains("using namespace Eigen").then(|| ("Eigen".into(), String::new())));
    unit.add_defines()?;
    for node in descendants(root, |node| !node.kind().contains("expression")) {
        unit.learn(node);
    }
    unit.add_defines()?;
    let mut script = Function::default();
    unit.c_scope(root, Names::default(), &mut script);
    unit.script = script;
    Ok(())
}

/// The same text with spaces for what only a preprocessor or a CUDA compiler understands.
fn without_extensions(code: &str) -> String {
    let mut blanked = Vec::new();
    let offset = |part: &str| part.as_ptr() as usize - code.as_ptr() as usize;
    blanked.extend(
        words(code).filter(|word| ATTRIBUTES.contains(word)).map(|word| offset(word)..offset(word) + word.len()),
    );
    for (open, close) in [("<<<", ">>>"), ("#ifdef __cplusplus", "#endif"), ("__launch_bounds__(", ")")] {
        for (start, _) in code.match_indices(open) {
            let inner = code[start + open.len()..].split_once(close).map(|(inner, _)| inner);
            let is_extension = |inner: &&str| {
                if open.starts_with('#') {
                    inner.matches('{').count() != inner.matches('}').count() && !inner.contains('#')
                } else {
                    !inner.contains(';')
                }
            };
            blanked.extend(inner.filter(is_extension).map(|inner| start..offset(inner) + inner.len() + close.len()));
        }
    }
    let mut code = code.to_owned();
    blanked.into_iter().for_each(|span| code.replace_range(span.clone(), &" ".repeat(span.len())));
    code
}

impl Unit {
    fn field_text(&self, node: Node, field: &str) -> String {
        node.child_by_field_name(field).map_or(String::new(), |part| self.spelling(part))
    }

    /// The type before the declarators. One that is volatile or complex is no number to compute with.
    fn type_of(&self, node: Node) -> Type {
        let end = node.child_by_field_name("declarator").map_or(node.end_byte(), |first| first.start_byte());
        let is_special = words(&self.text.code[node.start_byte()..end])
            .any(|word| matches!(word, "volatile" | "_Complex" | "complex" | "_Atomic"));
        match node.child_by_field_name("type") {
            Some(ty) if ty.child_by_field_name("body").is_some() => Base::Record(self.record_name(ty)).into(),
            Some(ty) if !is_special && !children(node).iter().any(Node::is_error) => self.c_type(&self.spelling(ty)),
            _ => Base::Other.into(),
        }
    }

    fn record_name(&self, node: Node) -> String {
        node.child_by_field_name("name").map_or(node.start_byte().to_string(), |name| self.spelling(name))
    }

    /// Notes what a node says about macros, types and the names of functions.
    fn learn(&mut self, node: Node) {
        match node.kind() {
            "preproc_def" | "preproc_function_def" => {
                let parameters = node
                    .child_by_field_name("parameters")
                    .map(|list| words(&self.spelling(list)).map(String::from).collect());
                let body = node.child_by_field_name("value").map_or(0..0, |value| value.start_byte()..node.end_byte());
                self.add_macro(&self.field_text(node, "name"), parameters, body);
            }
            "type_definition" => {
                let ty = self.type_of(node);
                for declared in fields(node, "declarator")
                    .into_iter()
                    .filter_map(|name| self.declared(name, &ty))
                    .collect::<Vec<_>>()
                {
                    self.add_alias(&declared.name, if declared.is_function { Base::Other.into() } else { declared.ty });
                }
            }
            "alias_declaration" => {
                self.add_alias(&self.field_text(node, "name"), self.c_type(&self.field_text(node, "type")))
            }
            "type_parameter_declaration" | "optional_type_parameter_declaration" => {
                let name = children(node).first().map_or(String::new(), |&name| self.spelling(name));
                let is_real = self.options.real.contains(&name)
                    || SCALAR_WORDS.iter().any(|word| name.to_lowercase().contains(word));
                self.add_alias(
                    &name,
                    if is_real { Base::Real(Precision::named(&name)) } else { Base::Record(name.clone()) }.into(),
                );
            }
            "field_declaration" => {
                let (ty, owner) = (self.type_of(node), node.parent().and_then(|list| list.parent()));
                let record = owner.map_or(String::new(), |owner| self.record_name(owner));
                for declared in fields(node, "declarator")
                    .into_iter()
                    .filter_map(|name| self.declared(name, &ty))
                    .collect::<Vec<_>>()
                {
                    let ty = if declared.is_function { Base::Other.into() } else { declared.ty };
                    let known = self.fields.entry((record.clone(), declared.name)).or_insert(ty.clone());
                    if *known != ty {
                        *known = Base::Other.into();
                    }
                }
            }
            "function_declarator" => drop(self.defined.insert(self.field_text(node, "declarator"))),
            _ => {}
        }
    }

    /// Reads what stands in a file, a namespace or a class.
    fn c_scope(&mut self, scope: Node, mut outer: Names, script: &mut Function) {
        for node in children(scope) {
            match node.kind() {
                "function_definition" => self.c_function(node, &outer),
                "compound_statement" => {
                    let mut function = Function {
                        span: node.byte_range(),
                        outer: outer.clone(),
                        preamble_end: node.start_byte() + 1,
                        ..Function::default()
                    };
                    function.body = self.c_block(node, &mut function);
                    self.functions.push(function);
                }
                "declaration" => {
                    let ty = self.type_of(node);
                    for declared in fields(node, "declarator")
                        .into_iter()
                        .filter_map(|name| self.declared(name, &ty))
                        .filter(|declared| !declared.is_function)
                    {
                        let known = Rc::make_mut(&mut outer).entry(declared.name).or_insert(declared.ty.clone());
                        if *known != declared.ty {
                            *known = Base::Other.into();
                        }
                    }
                    let statement = self.c_statement(node, script);
                    script.body.statements.push(statement);
                }
                "struct_specifier" | "class_specifier" => {
                    let inner = self.with_members(&outer, &self.record_name(node));
                    deeper(|| self.c_scope(node, inner, &mut Function::default()));
                }
                kind if kind.ends_with("_statement") || kind == "ERROR" => {
                    let statement = self.c_statement(node, script);
                    script.body.statements.push(statement);
                }
                kind => {
                    let mut inner = Function::default();
                    deeper(|| self.c_scope(node, outer.clone(), &mut inner));
                    if kind.starts_with("preproc_if") && !inner.body.statements.is_empty() {
                        script.body.statements.push(self.statement(Kind::Other(Vec::new()), node));
                    }
                }
            }
        }
    }

    fn with_members(&self, outer: &Names, class: &str) -> Names {
        let members = self
            .fields
            .iter()
            .filter(|((record, _), _)| record == class)
            .map(|((_, name), ty)| (name.clone(), ty.clone()));
        let this = ("this".to_owned(), Type::from(Base::Record(class.into())).pointer());
        Rc::new(outer.iter().map(|(name, ty)| (name.clone(), ty.clone())).chain(members).chain([this]).collect())
    }

    fn c_function(&mut self, node: Node, outer: &Names) {
        let (Some(head), Some(body)) = (node.child_by_field_name("declarator"), node.child_by_field_name("body"))
        else {
            return;
        };
        let Some(declared) = self.declared(head, &self.type_of(node)) else { return };
        if body.kind() != "compound_statement" {
            return;
        }
        let (class, name) = declared.name.rsplit_once("::").unwrap_or(("", &declared.name));
        let outer = if class.is_empty() { outer.clone() } else { self.with_members(outer, class) };
        let mut function = Function {
            name: name.into(),
            span: node.byte_range(),
            returns: declared.ty.clone(),
            outer,
            preamble_end: body.start_byte() + 1,
            ..Function::default()
        };
        let list =
            descendants(head, |part| part.kind() != "parameter_list").find(|part| part.kind() == "parameter_list");
        // Old C declares its parameters between the head and the body.
        for parameter in list
            .map(children)
            .unwrap_or_default()
            .into_iter()
            .chain(children(node).into_iter().filter(|part| part.kind() == "declaration"))
        {
            let ty = self.type_of(parameter);
            // A call of this name constructs a value.
            self.type_names.insert(self.field_text(parameter, "type"));
            for declared in fields(parameter, "declarator").into_iter().filter_map(|name| self.declared(name, &ty)) {
                let ty = if declared.is_function { Base::Other.into() } else { declared.ty };
                let var = function.add(
                    &declared.name,
                    ty,
                    if declared.is_reference { Storage::Shared } else { Storage::Parameter },
                );
                function.parameters.push(var);
            }
        }
        function.body = self.c_block(body, &mut function);
        let is_constant = words(&self.text.code[node.start_byte()..head.start_byte()]).any(|word| word == "constexpr");
        let jump =
            descendants(body, |part| !part.kind().contains("expression")).any(|part| part.kind() == "goto_statement");
        function.obstacle = if jump { Some("goto".into()) } else { is_constant.then(|| "constexpr".into()) };
        self.learn_inline(&function);
        self.functions.push(function);
    }

    /// A function such as `double square(double x) { return x*x; }` means its expression, unless it is overloaded.
    fn learn_inline(&mut self, function: &Function) {
        if self.functions.iter().any(|other| other.name == function.name) {
            self.inlines.remove(&function.name);
        } else if let ([Statement { kind: Kind::Return(Some(body)), .. }], Some(Base::Real(precision))) =
            (&function.body.statements[..], function.returns.scalar())
        {
            let names: Vec<String> = function.variables.iter().map(|parameter| parameter.name.clone()).collect();
            let is_own = |name: &str| names.iter().any(|own| own == name) || self.builtin(name).is_some();
            let is_closed = self.expressions.parts(*body).filter_map(|part| self.expressions.name(part)).all(is_own);
            if is_closed
                && !function.outer.contains_key("this")
                && function.variables.iter().all(|parameter| parameter.ty == function.returns)
            {
                self.inlines.insert(
                    function.name.clone(),
                    Inline { parameters: Some(names), body: *body, precision: Some(precision.clone()) },
                );
            }
        }
    }

    fn c_block(&mut self, node: Node, function: &mut Function) -> Block {
        if node.kind() != "compound_statement" {
            let head_end = node.prev_sibling().map_or(node.start_byte(), |head| head.end_byte());
            return Block { statements: vec![deeper(|| self.c_statement(node, function))], bare_after: Some(head_end) };
        }
        let (mut block, mut follows_pragma) = (Block::default(), false);
        for part in children(node) {
            let mut statement = deeper(|| self.c_statement(part, function));
            // Nothing may come between a pragma and its statement.
            if std::mem::replace(&mut follows_pragma, part.kind() == "preproc_call") {
                statement.kind = match statement.kind {
                    Kind::Loop(_, body) | Kind::Block(body) => Kind::Other(vec![body]),
                    kind @ Kind::Other(_) => kind,
                    _ => self.unread(part, function),
                };
            }
            block.statements.push(statement);
        }
        block
    }

    /// A statement that is not looked into. What it declares hides other variables, so the function must know that.
    fn unread(&mut self, node: Node, function: &mut Function) -> Kind {
        let is_open = |part: Node| part == node || part.kind().starts_with("preproc_");
        for declaration in descendants(node, is_open).filter(|part| part.kind() == "declaration") {
            let names =
                fields(declaration, "declarator").into_iter().filter_map(|name| self.declared(name, &Type::default()));
            for name in names.map(|declared| declared.name).collect::<Vec<_>>() {
                function
                    .variables
                    .iter_mut()
                    .filter(|hidden| hidden.name == name)
                    .for_each(|hidden| hidden.ty = Base::Other.into());
                Rc::make_mut(&mut function.outer).insert(name, Base::Other.into());
            }
        }
        Kind::Other(Vec::new())
    }

    fn c_statement(&mut self, node: Node, function: &mut Function) -> Statement {
        let kind = match node.kind() {
            "expression_statement" if children(node).is_empty() => Some(Kind::Idle),
            "expression_statement" => Some(self.expression_statement(node)),
            "return_statement" => Some(self.return_statement(node)),
            "compound_statement" => Some(Kind::Block(self.c_block(node, function))),
            "declaration" => self.c_declaration(node, function),
            "if_statement" => self.c_if(node, function),
            "for_statement" | "while_statement" | "do_statement" | "for_range_loop" => self.c_loop(node, function),
            _ => None,
        };
        let kind = kind.unwrap_or_else(|| self.unread(node, function));
        self.statement(kind, node)
    }

    fn c_declaration(&mut self, node: Node, function: &mut Function) -> Option<Kind> {
        let (ty, mut declarators) = (self.type_of(node), Vec::new());
        let start = &self.text.code[node.start_byte()..node.child_by_field_name("declarator")?.start_byte()];
        let is_static =
            words(start).any(|word| matches!(word, "static" | "extern" | "constexpr" | "thread_local" | "__shared__"));
        for part in fields(node, "declarator") {
            let declared = self.declared(part, &ty).filter(|declared| !declared.is_function)?;
            let value = match part.child_by_field_name("value") {
                Some(value) if part.kind() == "init_declarator" => Some(self.parse(value.byte_range())?),
                _ => None,
            };
            // A pointer that is not an array's own name leads to memory that others see.
            let storage = if is_static || declared.is_reference || declared.is_pointer {
                Storage::Shared
            } else {
                Storage::Local
            };
            let ty = if is_static && value.is_some() && declared.ty.base == Base::Unknown {
                Base::Other.into()
            } else {
                declared.ty
            };
            declarators.push(Declarator {
                var: function.add(&declared.name, ty, storage),
                span: part.byte_range(),
                value,
            });
        }
        Some(Kind::Declaration(declarators))
    }

    fn c_if(&mut self, mut node: Node, function: &mut Function) -> Option<Kind> {
        let mut arms = Vec::new();
        loop {
            let condition = self.condition(node.child_by_field_name("condition")?);
            // A condition that does not parse may declare a variable.
            condition.as_ref()?.1?;
            arms.push(Arm { condition, body: self.c_block(node.child_by_field_name("consequence")?, function) });
            match node.child_by_field_name("alternative").and_then(|clause| children(clause).pop()) {
                Some(next) if next.kind() == "if_statement" => node = next,
                Some(last) => break arms.push(Arm { condition: None, body: self.c_block(last, function) }),
                None => break,
            }
        }
        Some(Kind::If(arms))
    }

    fn c_loop(&mut self, node: Node, function: &mut Function) -> Option<Kind> {
        let body = node.child_by_field_name("body")?;
        let count = self.c_count(node);
        // Any other variable of the head would hide one that the body is taken to see.
        let declares = descendants(node, |part| part != body).any(|part| part.kind() == "declaration")
            || node.kind() == "for_range_loop";
        if declares && count.is_none() {
            let head = words(&self.text.code[node.start_byte()..body.start_byte()]);
            let is_real = |ty: &Type| !matches!(ty.base, Base::Integer | Base::Unsigned);
            let hides = |word: &str| {
                function.variables.iter().any(|known| known.name == word && is_real(&known.ty))
                    || function.outer.get(word).is_some_and(is_real)
            };
            if head.into_iter().any(hides) {
                return None;
            }
        }
        let body = self.c_block(body, function);
        Some(match count {
            Some(count) => Kind::Loop(count, body),
            None => Kind::Other(vec![body]),
        })
    }

    /// `for (int i = a; i < b; ++i)`
    fn c_count(&mut self, node: Node) -> Option<Count> {
        let [start, test, update] = ["initializer", "condition", "update"].map(|field| node.child_by_field_name(field));
        let is_own = start?.kind() == "declaration";
        let assignment = match fields(start?, "declarator")[..] {
            [only] if matches!(self.type_of(start?).base, Base::Integer | Base::Unsigned) => only,
            _ if is_own => return None,
            _ => start?,
        };
        let [assignment, test, update] = [assignment, test?, update?].map(|part| self.parse(part.byte_range()));
        let all = &self.expressions;
        let (
            &Expression::Assign(None, counter, first),
            &Expression::Binary(Operator::Plain(relation @ (Binary::Lt | Binary::Le)), tested, limit),
        ) = (&all[assignment?], &all[test?])
        else {
            return None;
        };
        let Expression::Unary(Unary::Step(Binary::Add), stepped) = all[update?] else { return None };
        let name =
            all.name(counter).filter(|&name| all.name(tested) == Some(name) && all.name(stepped) == Some(name))?;
        Some(Count {
            name: name.into(),
            is_own,
            first: Some(first),
            limit,
            includes_limit: relation == Binary::Le,
            step: None,
        })
    }
}
