//! Tells which language a text that is no `tac` is probably in, by how one of its lines begins.

use dagopt_core::{Diagnostic, Span};

use crate::say;

const C_TYPES: [&str; 8] = ["double", "float", "int", "long", "void", "unsigned", "static", "inline"];

/// The name of the language that begins a line so, and the `--from` that reads it.
fn language_of(line: &str) -> Option<[&'static str; 2]> {
    let word = line.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    let rest = &line[word.len()..];
    let names_something = rest.starts_with([' ', '\t']) && rest.trim_start().starts_with(char::is_alphabetic);
    let defines_function = names_something && rest.split('=').next()?.contains('(');
    let code = line.split('#').next()?.trim_end();
    Some(match word.to_ascii_lowercase().as_str() {
        "define" | "declare" if rest.contains('@') => ["LLVM IR", "llvm"],
        "" if line.starts_with('@') && code.ends_with('{') => ["Bril", "bril"],
        "" if line.trim_start_matches(['{', ' ']).starts_with("\"functions\"") => ["Bril", "bril-json"],
        "" if line.starts_with("#include") => ["C", "c"],
        "def" | "import" | "from" if names_something => ["Python", "python"],
        "if" | "for" | "while" if code.ends_with(':') => ["Python", "python"],
        "if" | "for" | "while" if code.ends_with('{') => ["C", "c"],
        "subroutine" | "implicit" | "module" if names_something => ["Fortran", "fortran"],
        "real" | "integer" | "double" if rest.contains("::") && !rest.contains("std::") || rest.starts_with("*8") => {
            ["Fortran", "fortran"]
        }
        "function" if rest.contains('=') => ["MATLAB", "matlab"],
        "function" if defines_function && !code.ends_with('{') => ["Fortran", "fortran"],
        "template" | "namespace" if !rest.contains('=') => ["C++", "c++"],
        _ if C_TYPES.contains(&word) && defines_function => ["C", "c"],
        _ if line.contains("Module[{") || line.contains("_] :=") || line.contains("_]:=") => {
            ["Mathematica", "mathematica"]
        }
        _ => return None,
    })
}

/// One fault that says what the text is, which tells more than those of its statements.
pub(super) fn other_language(text: &str) -> Option<Diagnostic> {
    text.split(['\n', '\r']).map(str::trim).find_map(|line| {
        let [language, reader] = language_of(line)?;
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        let fault = Diagnostic::at(Span::new(start, start + line.len()), say::other_language(language));
        Some(fault.with_help(say::read_as(reader)))
    })
}
