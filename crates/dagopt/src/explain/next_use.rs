//! The names that each block of the rebuilt code reads and defines, and its next-use table.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Part;
use crate::ir::{Instr, Op, Role, Speller, Var};
use crate::message::say;
use crate::view::{BlockNames, Outline, Table, list};
use crate::{Error, Language};

pub(super) fn parts(outlines: &[Outline], language: Language) -> Result<Vec<Part<'static>>, Error> {
    let mut parts = vec![
        Part::Heading(say!(language, "Names and next uses", "待用信息与活跃信息")),
        Part::Sentence(say!(
            language,
            "After each name: the statement that next uses its value, and whether it is live.",
            "括号内依次是：下一次引用该值的语句，以及它是否活跃。"
        )),
    ];
    for outline in outlines {
        let function = outline.function;
        let (sets, mut speller) = (outline.live_sets()?, Speller::new(function));
        let names: Vec<BlockNames> =
            outline.blocks.iter().map(|block| BlockNames::of(function, outline.code(block))).collect();
        // The live sets leave out fresh temporaries. One that a block gets from another is taken as live.
        let carried = || names.iter().flat_map(|names| &names.reads).filter(|&&var| function.name(var).is_empty());
        let mut first = 1;
        for ((block, names), sets) in outline.blocks.iter().zip(&names).zip(&sets) {
            let code: Vec<&Instr> =
                outline.code(block).iter().filter(|instr| !matches!(instr.head.op, Op::Label | Op::Nop)).collect();
            let live = sets.live_out.iter().chain(carried()).copied().collect();
            let table = table(outline, &code, first, &live, &mut speller, language);
            let mut spell = |vars: &[Var]| {
                list(&vars.iter().map(|&var| name(outline, &mut speller, var)).collect::<Vec<_>>(), language)
            };
            let (reads, defines) = (spell(&names.reads), spell(&names.defines));
            let subject = match outlines.len() > 1 || outline.blocks.len() > 1 {
                true => format!("{} {} ", function.frame.name, block.name).trim_start().to_owned(),
                false => say!(language, "The code ", "这段代码"),
            };
            parts.push(Part::Sentence(say!(
                language,
                "{subject}reads {reads} and defines {defines}.",
                "{subject}引用 {reads}，定值 {defines}。"
            )));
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
            let observer = observer.filter(|_| function.role(var).is(Role::VISIBLE));
            let name = name(outline, speller, var);
            match (observer.filter(|&at| mention.is_none_or(|(next, _)| number < next && at <= next)), mention) {
                (Some(next), _) | (_, Some((next, true))) => {
                    say!(language, "{name} ({next}, live)", "{name} ({next}, 活)")
                }
                (_, None) if live.contains(&var) => say!(language, "{name} (-, live)", "{name} (-, 活)"),
                _ => say!(language, "{name} (-, dead)", "{name} (-, 非活)"),
            }
        };
        let result = instr.dest.some().map_or(String::new(), |var| cell(var, mentions.insert(var, (number, false))));
        let operands: Vec<String> = function.reads(instr).map(|var| cell(var, mentions.get(&var).copied())).collect();
        mentions.extend(function.reads(instr).map(|var| (var, (number, true))));
        observer = instr.head.observes().then_some(number).or(observer);
        rows.push(vec![format!("({number})"), text, result, operands.join("  ")]);
    }
    Table::new(&say!(language, "|statement|result|operands", "|语句|结果|运算对象"), rows.into_iter().rev())
}
