//! The functions and statements of Python.

use dagopt::Error;
use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::{children, descendants, fields, tree};
use crate::deeper;
use crate::expression::Node as Expression;
use crate::syntax::{Arm, Block, Count, Function, Kind, Storage, Unit};
use crate::text::words;
use crate::types::{Base, Precision, Type};

/// These reach variables by their names.
const OBSTACLES: [&str; 5] = ["locals", "vars", "eval", "exec", "evaluate"];
const OTHER_TYPES: [&str; 8] = ["str", "bytes", "list", "tuple", "set", "dict", "bool", "path"];

pub(super) fn read(unit: &mut Unit) -> Result<(), Error> {
    let tree = tree(&unit.text.code, tree_sitter_python::LANGUAGE);
    let root = tree.root_node();
    unit.check_syntax(root, |_| false)?;
    for node in descendants(root, |_| true) {
        match node.kind() {
            "import_statement" | "import_from_statement" => unit.learn_import(node),
            "function_definition"
                if node.parent().is_some_and(|outer| outer.parent().is_none_or(|outer| outer.parent().is_none())) =>
            {
                unit.defined.extend(node.child_by_field_name("name").map(|name| unit.spelling(name)));
            }
            // With these, `*` is the product of matrices.
            "identifier" => {
                unit.has_other_numbers |= matches!(
                    &unit.text.code[node.byte_range()],
                    "matrix" | "Matrix" | "asmatrix" | "mat" | "sparse" | "sympy"
                )
            }
            _ => {}
        }
    }
    for node in descendants(root, |node| node.kind() != "function_definition")
        .filter(|node| node.kind() == "function_definition")
    {
        unit.python_function(node);
    }
    unit.script.body = unit.python_block(root);
    Ok(())
}

impl Unit {
    fn learn_import(&mut self, node: Node) {
        let module = node.child_by_field_name("module_name").map(|module| self.spelling(module));
        for item in fields(node, "name") {
            let name = self.spelling(item.child_by_field_name("name").unwrap_or(item));
            let alias = item.child_by_field_name("alias").map_or(name.clone(), |alias| self.spelling(alias));
            self.imports.insert(alias, module.as_ref().map_or(name.clone(), |module| format!("{module}.{name}")));
        }
        if children(node).iter().any(|item| item.kind() == "wildcard_import") {
            self.imports.insert("*".into(), module.unwrap_or_default());
        }
    }

    fn python_function(&mut self, node: Node) {
        let [Some(name), Some(list), Some(body)] =
            ["name", "parameters", "body"].map(|field| node.child_by_field_name(field))
        else {
            return;
        };
        let mut function = Function { name: self.spelling(name), span: node.byte_range(), ..Function::default() };
        let mut known = FxHashSet::default();
        for parameter in children(list) {
            let text = self.spelling(parameter);
            let Some(name) = words(&text).next() else { continue };
            let annotation =
                parameter.child_by_field_name("type").map_or(String::new(), |ty| self.spelling(ty).to_lowercase());
            let has_text = parameter
                .child_by_field_name("value")
                .is_some_and(|value| matches!(value.kind(), "string" | "list" | "tuple"));
            let base = match annotation.as_str() {
                "float" => Base::Real(Precision::named("double")),
                _ if text.starts_with('*')
                    || has_text
                    || words(&annotation).any(|word| OTHER_TYPES.contains(&word)) =>
                {
                    Base::Other
                }
                _ => Base::Unknown,
            };
            let var = function.add(name, base.into(), Storage::Parameter);
            function.parameters.push(var);
            known.insert(name.to_owned());
        }
        function.body = self.python_block(body);
        for part in descendants(body, |_| true) {
            if matches!(part.kind(), "global_statement" | "nonlocal_statement") {
                known.extend(words(&self.spelling(part)).map(String::from));
            } else if let Some(called) = part.child_by_field_name("function").filter(|called| called.kind() != "call") {
                let last = self.spelling(called.child_by_field_name("attribute").unwrap_or(called));
                function.obstacle = function.obstacle.or(OBSTACLES.contains(&last.as_str()).then_some(last));
            }
        }
        let mut locals = Vec::new();
        self.each_assigned(&function.body, &mut |name| {
            locals.extend(known.insert(name.to_owned()).then(|| name.to_owned()))
        });
        locals.iter().for_each(|name| _ = function.add(name, Type::default(), Storage::Local));
        self.functions.push(function);
    }

    fn python_block(&mut self, node: Node) -> Block {
        let statement = |part: Node| {
            let kind = deeper(|| self.python_statement(part)).unwrap_or(Kind::Other(Vec::new()));
            self.statement(kind, part)
        };
        Block { statements: children(node).into_iter().map(statement).collect(), bare_after: None }
    }

    fn python_statement(&mut self, node: Node) -> Option<Kind> {
        Some(match node.kind() {
            "pass_statement" | "import_statement" | "import_from_statement" => Kind::Idle,
            "expression_statement" => match children(node)[..] {
                [only]
                    if only.kind() == "string" && self.text.code[only.byte_range()].starts_with(['"', '\'', 'r']) =>
                {
                    Kind::Idle
                }
                [only] if only.child_by_field_name("type").is_some() => {
                    let [target, value] =
                        ["left", "right"].map(|field| self.parse(only.child_by_field_name(field)?.byte_range()));
                    Kind::Expression(self.expressions.add(Expression::Assign(None, target?, value?), node.byte_range()))
                }
                _ => self.expression_statement(node),
            },
            "return_statement" => self.return_statement(node),
            "if_statement" => {
                let mut arms = Vec::new();
                for clause in std::iter::once(node).chain(fields(node, "alternative")) {
                    let body = self.python_block(
                        clause.child_by_field_name("consequence").or(clause.child_by_field_name("body"))?,
                    );
                    arms.push(Arm {
                        condition: clause.child_by_field_name("condition").and_then(|test| self.condition(test)),
                        body,
                    });
                }
                Kind::If(arms)
            }
            "for_statement" | "while_statement" => {
                let body = self.python_block(node.child_by_field_name("body")?);
                match self.python_count(node) {
                    Some(count) => Kind::Loop(count, body),
                    None => Kind::Other(vec![body]),
                }
            }
            _ => return None,
        })
    }

    /// `for i in range(a, b)`
    fn python_count(&mut self, node: Node) -> Option<Count> {
        let counter = node
            .child_by_field_name("left")
            .filter(|name| name.kind() == "identifier" && node.child_by_field_name("alternative").is_none())?;
        let range = self.parse(node.child_by_field_name("right")?.byte_range())?;
        let Expression::Call(callee, bounds) = &self.expressions[range] else { return None };
        let (first, limit, step) = match bounds[..] {
            _ if self.expressions.name(*callee) != Some("range") => return None,
            [limit] => (None, limit, None),
            [first, limit, ..] => (Some(first), limit, bounds.get(2).copied()),
            [] => return None,
        };
        Some(Count { name: self.spelling(counter), is_own: false, first, limit, includes_limit: false, step })
    }
}
