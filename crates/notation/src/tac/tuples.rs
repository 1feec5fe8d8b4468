//! Writes quadruples and triples. Both name the targets of jumps by number.

use dagopt_core::{Function, Instr, Op, Operand, Role, Speller, Style, Var};
use rustc_hash::FxHashMap;

use super::quad::is_empty;
use super::stores::Usage;

const EMPTY: &str = "";
/// Textbooks number quadruples from here.
const FIRST_QUADRUPLE: usize = 100;

/// The tuples of a function, with jumps whose targets are filled in at the end.
#[derive(Default)]
struct Rows {
    rows: Vec<Vec<String>>,
    labels: FxHashMap<u32, usize>,
    jumps: Vec<(usize, u32)>,
}

impl Rows {
    fn push(&mut self, slots: &[&str]) {
        self.rows.push(slots.iter().map(|&slot| slot.to_owned()).collect());
    }

    /// The last slot of the row just pushed is its target.
    fn jump_to(&mut self, label: u32) {
        self.jumps.push((self.rows.len() - 1, label));
    }

    fn finish(mut self, function: &Function, number: impl Fn(usize) -> String, numbered: bool) -> String {
        for &(row, label) in &self.jumps {
            self.rows[row]
                .push(self.labels.get(&label).map_or_else(|| function.symbol(label).to_owned(), |&at| number(at)));
        }
        let prefix = |index| if numbered { number(index) + " " } else { String::new() };
        for slot in self.rows.iter_mut().flat_map(|slots| &mut slots[1..]).filter(|slot| is_empty(slot)) {
            *slot = if slot == EMPTY { "_".into() } else { format!("({slot})") };
        }
        self.rows
            .iter()
            .enumerate()
            .map(|(index, slots)| format!("{}({})\n", prefix(index), slots.join(", ")))
            .collect()
    }
}

fn mnemonic(op: Op, style: Style) -> String {
    match op {
        Op::Copy if style.colon_equals => ":=".into(),
        Op::Neg => "minus".into(),
        Op::Address => "=&".into(),
        Op::Goto => "j".into(),
        Op::If(relation) => relation.map_or("jnz".into(), |relation| format!("j{}", relation.symbol())),
        Op::IfFalse(relation) => relation.map_or("jz".into(), |relation| format!("jf{}", relation.symbol())),
        _ => op.symbol().into(),
    }
}

/// The two source slots of an instruction. A call's `param`s are pushed on the way.
fn sources(speller: &mut Speller, instr: &Instr, operands: Vec<String>, mut param: impl FnMut(&str)) -> [String; 2] {
    let function = speller.function;
    let symbol = || function.symbol(instr.head.aux).to_owned();
    let slots = match instr.head.op {
        Op::Call | Op::PureCall => {
            operands.iter().for_each(|operand| param(operand));
            vec![symbol(), operands.len().to_string()]
        }
        Op::CallParams => vec![symbol(), operands[0].trim_end_matches(".0").to_owned()],
        Op::Property | Op::PureProperty => vec![symbol()],
        Op::Address => vec![speller.operand(Var(instr.head.aux))],
        _ => operands,
    };
    let mut slots = slots.into_iter();
    [(); 2].map(|()| slots.next().unwrap_or(EMPTY.into()))
}

fn element(operands: &[String]) -> String {
    format!("{}[{}]", operands[0], operands[1..].join("]["))
}

pub(crate) fn write_quadruples(function: &Function, style: Style) -> String {
    let (mut speller, mut rows) = (Speller::new(function), Rows::default());
    let (copy, usage) = (mnemonic(Op::Copy, style), Usage::of(function));
    // The reader would refuse a `[]=` that seems to have its array first.
    let seems_reversed = |store: &Instr| usage.is_reversed(function.operands(store)[0], function.operands(store)[2]);
    for instr in &function.code {
        let operands: Vec<String> = function.operands(instr).iter().map(|&operand| speller.operand(operand)).collect();
        let dest = instr.dest.some().map_or(EMPTY.into(), |dest| speller.operand(dest));
        let (op, sign) = (instr.head.op, mnemonic(instr.head.op, style));
        match (op, operands.as_slice()) {
            (Op::Label, _) => drop(rows.labels.insert(instr.head.aux, rows.rows.len())),
            (Op::Load, [_, _, _, ..]) => rows.push(&[&copy, &element(&operands), EMPTY, &dest]),
            (Op::Select, [condition, a, b]) => rows.push(&[&copy, &format!("{condition} ? {a} : {b}"), EMPTY, &dest]),
            (Op::Store, [array, index, value]) if style.stores_array_first => rows.push(&[&sign, array, index, value]),
            (Op::Store, [array, index, value]) if !seems_reversed(instr) => rows.push(&[&sign, value, index, array]),
            (Op::Store, [place @ .., value]) => rows.push(&[&copy, value, EMPTY, &element(place)]),
            (Op::StorePointer, [pointer, value]) => rows.push(&[&sign, value, EMPTY, pointer]),
            _ => {
                let [a, b] = sources(&mut speller, instr, operands, |value| rows.push(&["param", value, EMPTY, EMPTY]));
                let sign = if matches!(op, Op::Property | Op::PureProperty) { &copy } else { &sign };
                if op.has_target() {
                    rows.push(&[sign, &a, &b]);
                    rows.jump_to(instr.head.aux);
                } else {
                    rows.push(&[sign, &a, &b, &dest]);
                }
            }
        }
    }
    let numbered = !rows.jumps.is_empty();
    rows.finish(function, |index| (FIRST_QUADRUPLE + index).to_string(), numbered)
}

pub(crate) fn write_triples(function: &Function, style: Style) -> String {
    let (mut speller, mut rows) = (Speller::new(function), Rows::default());
    let (number, copy) = (|index: usize| format!("({index})"), mnemonic(Op::Copy, style));
    // A triple's number stands for a variable that is assigned once, before any use, and not needed by name.
    let mut writes = vec![0u32; function.variable_count()];
    for instr in &function.code {
        function.reads(instr).for_each(|var| writes[var.index()] += 2 * u32::from(writes[var.index()] == 0));
        instr.dest.some().into_iter().for_each(|dest| writes[dest.index()] += 1);
    }
    let observed = function.code.iter().any(|instr| instr.head.observes());
    let needs_name = |var: Var| {
        let role = function.role(var);
        writes[var.index()] != 1 || role.is(Role::RESULT) || observed && role.is(Role::VISIBLE)
    };
    let mut triple_of: FxHashMap<Operand, usize> = FxHashMap::default();
    for instr in &function.code {
        let spell =
            |operand: &Operand| triple_of.get(operand).map_or_else(|| speller.operand(*operand), |&row| number(row));
        let operands: Vec<String> = function.operands(instr).iter().map(spell).collect();
        let (op, sign) = (instr.head.op, mnemonic(instr.head.op, style));
        let last = |rows: &Rows| number(rows.rows.len() - 1);
        match (op, operands.as_slice()) {
            (Op::Label, _) => drop(rows.labels.insert(instr.head.aux, rows.rows.len())),
            (Op::Copy, [value]) => {
                rows.push(&[&copy, &speller.operand(instr.dest), value]);
                continue;
            }
            (Op::Select, [condition, a, b]) => rows.push(&["?:", condition, a, b]),
            (Op::Load, [array @ .., index]) => {
                rows.push(&[&sign, &if array.len() > 1 { element(array) } else { array[0].clone() }, index]);
            }
            (Op::Store, [array @ .., index, value]) => {
                rows.push(&[&sign, &if array.len() > 1 { element(array) } else { array[0].clone() }, index]);
                rows.push(&[&copy, &last(&rows), value]);
            }
            (Op::If(Some(relation)) | Op::IfFalse(Some(relation)), [a, b]) => {
                rows.push(&[relation.symbol(), a, b]);
                rows.push(&[if let Op::If(_) = op { "jnz" } else { "jz" }, &last(&rows)]);
            }
            _ => {
                let [a, b] = sources(&mut speller, instr, operands, |value| rows.push(&["param", value, EMPTY]));
                rows.push(&[sign.as_str(), &a, &b][..if op.has_target() { 2 } else { 3 }]);
            }
        }
        match instr.dest.some() {
            _ if op.has_target() => rows.jump_to(instr.head.aux),
            Some(dest) if needs_name(dest) => rows.push(&[&copy, &speller.operand(dest), &last(&rows)]),
            Some(dest) => drop(triple_of.insert(dest.into(), rows.rows.len() - 1)),
            None => {}
        }
    }
    rows.finish(function, number, true)
}
