//! The names that each block of the rebuilt code reads and defines, and its next-use table.

use dagopt_core::{Error, Instr, Language, Notation, Op, Role, Speller, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Part;
use crate::say;
use crate::view::{BlockNames, Outline, Table, list};

pub(super) fn parts(outlines: &[Outline], language: Language) -> Result<Vec<Part<'static>>, Error> {
    let mut parts =
        vec![Part::Heading(say::next_uses().text(language)), Part::Sentence(say::next_uses_guide().text(language))];
    for outline in outlines {
        let function = outline.function;
        let (sets, mut speller) = (outline.live_sets()?, Speller::new(function));
        let names: Vec<BlockNames> =
            outline.blocks.iter().map(|block| BlockNames::of(function, outline.code(block))).collect();
        // The live sets leave out fresh temporaries. One that a block gets from another is taken as live.
        let carried = || names.iter().flat_map(|names| &names.reads).filter(|&&var| function.name(var).is_empty());
        let is_kept = |var: &Var| outline.program.notation == Notation::Tac && function.is_kept_input(*var);
        let mut first = 1;
        for ((block, names), sets) in outline.blocks.iter().zip(&names).zip(&sets) {
            let code: Vec<&Instr> =
                outline.code(block).iter().filter(|instr| !matches!(instr.head.op, Op::Label | Op::Nop)).collect();
            let live = sets
                .live_out
                .iter()
                .chain(carried())
                .chain(names.reads.iter().filter(|var| is_kept(var)))
                .copied()
                .collect();
            let table = table(outline, &code, first, &live, &mut speller, language);
            let mut spell = |vars: &[Var]| {
                list(&vars.iter().map(|&var| name(outline, &mut speller, var)).collect::<Vec<_>>(), language)
            };
            let (reads, defines) = (spell(&names.reads), spell(&names.defines));
            let subject = match outlines.len() > 1 || outline.blocks.len() > 1 {
                true => format!("{} {} ", function.frame.name, block.name).trim_start().to_owned(),
                false => say::the_code().text(language),
            };
            parts.push(Part::Sentence(say::reads_and_defines(subject, reads, defines).text(language)));
            parts.extend((!code.is_empty()).then_some(Part::Table(table)));
            first += code.len();
        }
    }
    Ok(parts)
}

/// The speller knows what the fresh temporaries are called.
fn name(outline: &Outline, speller: &mut Speller, var: Var) -> String {
    Some(outline.name(var)).filter(|name| !name.is_empty()).unwrap_or_else(|| speller.operand(var))
}

/// The usual backward scan. `first` is the number of the first statement.
fn table(
    outline: &Outline,
    code: &[&Instr],
    first: usize,
    live: &FxHashSet<Var>,
    speller: &mut Speller,
    language: Language,
) -> Table {
    let function = outline.function;
    let texts: Vec<String> = code.iter().map(|instr| outline.spell(instr, speller)).collect();
    // The next statement that mentions each name and whether it reads it, and the next that may read any variable.
    let (mut mentions, mut observer) = (FxHashMap::<Var, (usize, bool)>::default(), None);
    let mut rows = Vec::new();
    for (index, (instr, text)) in code.iter().zip(texts).enumerate().rev() {
        let number = first + index;
        let mut cell = |var: Var, mention: Option<(usize, bool)>| {
            let observer = if function.role(var).is(Role::VISIBLE) { observer } else { None };
            let name = name(outline, speller, var);
            match (observer.filter(|&at| mention.is_none_or(|(next, _)| number < next && at <= next)), mention) {
                (Some(next), _) | (_, Some((next, true))) => say::next_use(name, next).text(language),
                (_, None) if live.contains(&var) => say::live_unused(name).text(language),
                _ => say::dead_unused(name).text(language),
            }
        };
        let result = instr.dest.some().map_or(String::new(), |var| cell(var, mentions.insert(var, (number, false))));
        let operands: Vec<String> = function.reads(instr).map(|var| cell(var, mentions.get(&var).copied())).collect();
        mentions.extend(function.reads(instr).map(|var| (var, (number, true))));
        observer = instr.head.observes().then_some(number).or(observer);
        rows.push(vec![format!("({number})"), text, result, operands.join("  ")]);
    }
    Table::new(&say::next_uses_header().text(language), rows.into_iter().rev())
}
