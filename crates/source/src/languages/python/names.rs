//! Which names a module or a function of Python binds, and what shows that one is a float.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{ARRAY_MODULES, resolve};
use crate::header::Origin;
use crate::languages::tree::{children, descendants, fields};
use crate::library::is_listed;
use crate::syntax::{Names, Storage, Unit, Variable};
use crate::text::words;
use crate::types::{Base, NumberType, Type};

/// Stands for a module of which nothing is known.
const FOREIGN: &str = "?";

fn opens_scope(node: Node) -> bool {
    matches!(node.kind(), "function_definition" | "class_definition" | "lambda")
}

/// The nodes of a module or of a function's body, but not those within the scopes that it holds.
pub(super) fn own_nodes(body: Node) -> impl Iterator<Item = Node> {
    descendants(body, |node| !opens_scope(node))
}

impl Unit {
    /// The names that a node binds, but for imports. `a.b = c` and `a[i] = c` bind none.
    pub(super) fn bound_by(&self, node: Node) -> Vec<String> {
        let targets = match node.kind() {
            "assignment" | "augmented_assignment" | "for_statement" | "type_alias_statement" => fields(node, "left"),
            "function_definition" | "class_definition" | "named_expression" => fields(node, "name"),
            "as_pattern_target" | "delete_statement" | "case_pattern" | "global_statement" | "nonlocal_statement" => {
                vec![node]
            }
            "except_clause" => fields(node, "alias"),
            _ => Vec::new(),
        };
        let parts = targets
            .into_iter()
            .flat_map(|target| descendants(target, |part| !is_listed("attribute subscript", part.kind())));
        parts
            .filter(|part| matches!(part.kind(), "identifier" | "as_pattern_target"))
            .map(|name| self.spelling(name))
            .collect()
    }

    /// Each name that an import binds, with what it stands for.
    pub(super) fn imported_by(&self, node: Node) -> Vec<[String; 2]> {
        if !matches!(node.kind(), "import_statement" | "import_from_statement") {
            return Vec::new();
        }
        let module = node.child_by_field_name("module_name").map(|module| self.spelling(module));
        let mut imports = Vec::new();
        for item in fields(node, "name") {
            let name = self.spelling(item.child_by_field_name("name").unwrap_or(item));
            let full = module.as_ref().map_or(name.clone(), |module| format!("{module}.{name}"));
            imports.push(match item.child_by_field_name("alias") {
                Some(alias) => [self.spelling(alias), full],
                // `import jax.numpy` binds `jax`.
                None if let Some((package, _)) = name.split_once('.') => [package.into(), package.into()],
                None => [name, full],
            });
        }
        if children(node).iter().any(|item| item.kind() == "wildcard_import") {
            imports.push(["*".into(), module.unwrap_or_default()]);
        }
        imports
    }

    /// Learns the imports, and returns the module's float constants. A name that is bound in two ways is neither.
    pub(super) fn learn_module(&mut self, root: Node) -> Names {
        let mut bindings: FxHashMap<String, usize> = FxHashMap::default();
        let elsewhere = descendants(root, |_| true).filter(|node| node.kind() == "global_statement");
        for node in own_nodes(root).chain(elsewhere) {
            self.bound_by(node).into_iter().for_each(|name| *bindings.entry(name).or_default() += 1);
        }
        for node in descendants(root, |_| true) {
            for [name, meaning] in self.imported_by(node) {
                self.add_import(name, meaning);
            }
            // After `math.sin = f`, nothing is known of `math`.
            if let Some(target) = node.child_by_field_name("left").filter(|_| node.kind() == "assignment")
                && target.kind() == "attribute"
            {
                *bindings.entry(self.field_text(target, "object")).or_default() += 1;
            }
        }
        let mut constants = FxHashMap::default();
        for assignment in children(root).into_iter().filter_map(|statement| statement.named_child(0)) {
            let name = self.field_text(assignment, "left");
            let value = assignment.child_by_field_name("right").filter(|value| value.kind() == "float");
            if assignment.kind() == "assignment" && bindings.get(&name) == Some(&1) && !self.imports.contains_key(&name)
            {
                let constant = value.filter(|value| !self.spelling(*value).ends_with(['j', 'J']));
                if let Some(constant) = constant.and_then(|value| self.parse(value.byte_range())) {
                    let variable = Variable::new(&name, Base::double().into(), Storage::Static);
                    constants.insert(name, Variable { constant: Some(constant), ..variable });
                }
            }
        }
        self.imports.retain(|name, _| !bindings.contains_key(name));
        // In a pasted formula, the names that are assigned are its variables.
        self.defined.extend(bindings.into_keys());
        Rc::new(constants)
    }

    fn add_import(&mut self, name: String, mut meaning: String) {
        if name == "*" {
            if meaning != "math" && !is_listed(ARRAY_MODULES, &meaning) {
                meaning = FOREIGN.into();
            }
            // It may replace any function that was imported before.
            for known in self.imports.values_mut().filter(|known| known.contains('.') && !known.starts_with(&meaning)) {
                *known = FOREIGN.into();
            }
        }
        let known = self.imports.entry(name).or_insert(meaning.clone());
        if *known != meaning {
            *known = FOREIGN.into();
        }
    }

    /// The type that an annotation shows. An array may hold integers, unless a program wrote the file.
    pub(super) fn annotated(&self, annotation: &str) -> Type {
        let annotation = annotation.trim_matches(['"', '\'']);
        let full = resolve(self, annotation).unwrap_or_default();
        let parts: Vec<&str> = words(annotation).collect();
        let has = |list: &str| parts.iter().any(|part| is_listed(list, part));
        let is_one_array =
            has("NDArray ndarray Tensor Array") && !has("Optional Union None list List tuple Tuple Sequence dict");
        let holds_floats = has("float64 double") || !annotation.contains('[') && self.origin >= Origin::Generated;
        if full == "builtins.float" {
            Base::Real(NumberType { may_be_whole: true, ..NumberType::named("double") }).into()
        } else if full == "numpy.float64" || full == "numpy.double" {
            Base::double().into()
        } else if is_one_array && !annotation.contains('|') && holds_floats {
            Type::floats()
        } else {
            Type::default()
        }
    }
}
