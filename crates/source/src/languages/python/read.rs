//! The functions and statements of Python.

use dagopt::Error;
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::names::own_nodes;
use super::resolve;
use crate::deeper;
use crate::expression::Node as Expression;
use crate::header::Origin;
use crate::languages::tree::{children, descendants, fault, fields, tree};
use crate::library::is_listed;
use crate::read::NESTING;
use crate::syntax::{
    Arm, Block, Count, Function, Kind, Loop, Names, Obstacle, Reach, Statement, Storage, Unit, Variable,
};
use crate::text::words;
use crate::types::{Base, Type};

/// These reach variables by their names.
const REFLECTION: &str = "locals vars dir eval exec evaluate _getframe currentframe";

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let tree = tree(&unit.text.code, tree_sitter_python::LANGUAGE);
    let root = tree.root_node();
    let constants = unit.learn_module(root);
    let is_function = |node: &Node| node.kind() == "function_definition";
    for node in descendants(root, |node| !is_function(&node)).filter(is_function) {
        unit.python_function(node, &constants);
    }
    let mut script = Function::default();
    match fault(root) {
        Some(span) => unit.hinder(&mut script, Obstacle::Fault, &span),
        None => script.body = unit.python_block(root, 0),
    }
    unit.script = script;
    Ok(())
}

impl Unit {
    fn python_function(&mut self, node: Node, constants: &Names) {
        let [Some(list), Some(body)] = ["parameters", "body"].map(|field| node.child_by_field_name(field)) else {
            return;
        };
        let (name, span) = (self.field_text(node, "name"), node.byte_range());
        let mut function = Function { name, span, outer: constants.clone(), ..Function::default() };
        // After an error, the grammar may have ended the function too early.
        let is_indented = |next: &Node| next.start_position().column > node.start_position().column;
        let neighbours =
            [node.parent(), node.next_sibling().filter(is_indented)].into_iter().flatten().filter(Node::is_error);
        if let Some(span) = fault(node).or(neighbours.map(|error| error.byte_range()).next()) {
            self.hinder(&mut function, Obstacle::Fault, &span);
            return self.functions.push(function);
        }
        let mut variables = FxHashMap::default();
        for parameter in children(list) {
            let text = self.spelling(parameter);
            let Some(name) = words(&text).next() else { continue };
            let ty = self.parameter_type(parameter, name);
            let var = function.add(Variable { is_pointer: true, ..Variable::new(name, ty, Storage::Parameter) });
            function.parameters.push(var);
            variables.insert(name.to_owned(), var);
        }
        // A nested function can assign a variable of this one at any time.
        let mut shared = FxHashSet::default();
        for part in descendants(body, |_| true) {
            if matches!(part.kind(), "global_statement" | "nonlocal_statement") {
                shared.extend(self.bound_by(part));
            } else if let Some(called) = part.child_by_field_name("function").filter(|called| called.kind() != "call") {
                let name = called.child_by_field_name("attribute").unwrap_or(called);
                if is_listed(REFLECTION, &self.spelling(name)) {
                    self.hinder(&mut function, Obstacle::Rigid, &name.byte_range());
                }
            }
        }
        for name in own_nodes(body).flat_map(|part| self.bound_by(part)) {
            let variable = Variable { is_pointer: true, ..Variable::new(&name, Type::default(), Storage::Local) };
            variables.entry(name).or_insert_with(|| function.add(variable));
        }
        for variable in function.variables.iter_mut().filter(|variable| shared.contains(&variable.name)) {
            (variable.ty, variable.storage) = (Base::Other.into(), Storage::Static);
        }
        function.body = self.python_block(body, 0);
        self.functions.push(function);
    }

    fn parameter_type(&self, parameter: Node, name: &str) -> Type {
        let default = parameter.child_by_field_name("value").map(|value| value.kind());
        let may_be_number = default.is_none_or(|kind| is_listed("float integer unary_operator", kind));
        if self.spelling(parameter).starts_with('*') {
            Base::Other.into()
        } else if !may_be_number {
            Type::default()
        } else if let Some(annotation) = parameter.child_by_field_name("type") {
            self.annotated(&self.spelling(annotation))
        } else if self.origin == Origin::Formulas && !is_listed("self cls", name) {
            Type::floats()
        } else {
            Type::default()
        }
    }

    fn python_block(&mut self, node: Node, depth: usize) -> Block {
        let mut statements = Vec::new();
        for part in children(node) {
            let kind = if depth < NESTING { deeper(|| self.python_statement(part, depth + 1)) } else { None };
            match kind {
                Some(kind) => statements.push(self.statement(kind, part)),
                None => statements.extend(self.unread(part)),
            }
        }
        // No block may be empty.
        statements.last_mut().into_iter().for_each(|last| last.must_stay = true);
        Block { statements, bare_after: None }
    }

    /// A statement that is not parsed reads all the names in it, and may assign those in its targets.
    fn unread(&self, node: Node) -> Vec<Statement> {
        let mut statements = vec![self.statement(Kind::Opaque(Reach::Read), node)];
        for part in
            own_nodes(node).filter(|&part| !self.bound_by(part).is_empty() || !self.imported_by(part).is_empty())
        {
            let target = part.child_by_field_name("left").or(part.child_by_field_name("name")).unwrap_or(part);
            statements.push(self.statement(Kind::Opaque(Reach::Assign), target));
        }
        statements
    }

    fn python_statement(&mut self, node: Node, depth: usize) -> Option<Kind> {
        match node.kind() {
            "pass_statement" => Some(Kind::Idle),
            "import_statement" | "import_from_statement" if self.is_pasted => Some(Kind::Idle),
            "expression_statement" => self.python_expression(node),
            "return_statement" => Some(self.return_statement(node, Reach::Assign)),
            "if_statement" => {
                let mut arms = Vec::new();
                for clause in std::iter::once(node).chain(fields(node, "alternative")) {
                    let body = clause.child_by_field_name("consequence").or(clause.child_by_field_name("body"))?;
                    let condition = clause.child_by_field_name("condition");
                    let condition = condition.map(|test| self.expression_statement(test.byte_range(), Reach::Assign));
                    arms.push(Arm { condition, body: self.python_block(body, depth), results_over: None });
                }
                Some(Kind::If(arms))
            }
            "for_statement" | "while_statement" if node.child_by_field_name("alternative").is_none() => {
                let mut head = Vec::new();
                for part in ["right", "condition"].iter().filter_map(|field| node.child_by_field_name(field)) {
                    head.extend(self.unread(part));
                }
                head.extend(
                    node.child_by_field_name("left").map(|target| self.statement(Kind::Opaque(Reach::Assign), target)),
                );
                let body = self.python_block(node.child_by_field_name("body")?, depth);
                Some(Kind::Loop(Box::new(Loop { head, count: self.python_count(node), body })))
            }
            _ => None,
        }
    }

    fn python_expression(&mut self, node: Node) -> Option<Kind> {
        match children(node)[..] {
            [only] if only.kind() == "string" && !self.spelling(only).starts_with(['f', 'F']) => Some(Kind::Idle),
            [only] if let Some(annotation) = only.child_by_field_name("type") => {
                let [target, value] =
                    ["left", "right"].map(|field| self.parse(only.child_by_field_name(field)?.byte_range()));
                self.annotations.insert(target?, self.annotated(&self.spelling(annotation)));
                Some(Kind::Expression(
                    self.expressions.add(Expression::Assign(None, target?, value?), node.byte_range()),
                ))
            }
            _ => self.parse(node.byte_range()).map(Kind::Expression),
        }
    }

    /// `for i in range(a, b)`
    fn python_count(&mut self, node: Node) -> Option<Count> {
        let counter = node.child_by_field_name("left").filter(|name| name.kind() == "identifier")?;
        let range = self.parse(node.child_by_field_name("right")?.byte_range())?;
        let Expression::Call(callee, bounds) = &self.expressions[range] else { return None };
        if !resolve(self, self.expressions.name(*callee)?)?.ends_with(".range") {
            return None;
        }
        let (first, limit, step) = match bounds[..] {
            [limit] => (None, limit, None),
            [first, limit, ..] => (Some(first), limit, bounds.get(2).copied()),
            [] => return None,
        };
        Some(Count { name: self.spelling(counter), own: None, first, limit, includes_limit: false, step })
    }
}
