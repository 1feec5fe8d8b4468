//! Writes statements, one operator each.

use dagopt_core::{Function, Speller, Style};

pub(crate) fn write(function: &Function, style: Style) -> String {
    let mut speller = Speller::new(function);
    let mut out = String::with_capacity(function.code.len() * 28);
    for instr in &function.code {
        speller.push_statement(&mut out, instr, style);
        out.push('\n');
    }
    out
}
