//! Imports run one way: a module of the library names only modules of lower layers.

use std::collections::BTreeMap;
use std::path::Path;

/// From the lowest up, as in docs/architecture.md.
const LAYERS: [&[&str]; 14] = [
    &["limits", "parallel", "json"],
    &["error"],
    &["number"],
    &["options"],
    &["ir", "message"],
    &["cost"],
    &["dag"],
    &["rounding"],
    &["algebra", "schedule", "flow"],
    &["tac", "bril", "llvm", "codegen", "registers"],
    &["optimize", "notation", "run", "builder", "accuracy"],
    &["view", "check", "formulas", "typed"],
    &["draw", "derivative", "minimal"],
    &["show", "explain"],
];

/// The first segment of each path that follows `prefix`, also within braces.
fn roots<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let word = |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list[..list.find('}').unwrap()].split(',').collect(),
        None => vec![rest],
    });
    paths.map(word).filter(|word| !word.is_empty()).collect()
}

/// The code of a file, or of all files in a folder, without comments and tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") || path.ends_with("testing.rs") {
        return String::new();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

#[test]
fn imports_run_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    // A public name stands for the module that `lib.rs` takes it from.
    let (library, mut homes) = (code(&source.join("lib.rs")), BTreeMap::new());
    for export in library.split("pub use ").skip(1) {
        let module = export.split("::").next().unwrap();
        homes.extend(roots(export, "::").into_iter().map(|name| (name, module)));
    }
    let layer = |module: &str| {
        LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("`{module}` has no layer"))
    };
    let mut imports = 0;
    for path in source.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "properties"].contains(&module) {
            continue;
        }
        for name in roots(&code(&path), "crate::") {
            let other = homes.get(name).copied().unwrap_or(name);
            assert!(other == module || layer(other) < layer(module), "`{module}` must not import `{other}`");
            imports += 1;
        }
    }
    assert!(imports > 100, "only {imports} imports were seen");
}
