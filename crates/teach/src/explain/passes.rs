//! Tells what each pass did to a function with several blocks, by comparing the code before and after it.

use dagopt_core::{Function, Language, Op, Speller, Style, translate};
use dagopt_search::Pass;

use super::Part;
use crate::say;
use crate::view::Table;

pub(super) struct Passes<'p> {
    style: Style,
    language: Language,
    /// The statements after the last pass.
    lines: Vec<String>,
    pub parts: Vec<Part<'p>>,
}

/// The stretches in which two lists differ, around their longest common subsequence.
fn changes<'a>(old: &'a [String], new: &'a [String]) -> Vec<[Vec<(usize, &'a String)>; 2]> {
    let mut common = vec![vec![0u16; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        common[i][j] = if old[i] == new[j] { common[i + 1][j + 1] + 1 } else { common[i + 1][j].max(common[i][j + 1]) };
    }
    let (mut i, mut j, mut stretches) = (0, 0, vec![<[Vec<_>; 2]>::default()]);
    while i < old.len() || j < new.len() {
        let last = stretches.len() - 1;
        if old.get(i) == new.get(j) {
            (i, j) = (i + 1, j + 1);
            stretches.push(Default::default());
        } else if j == new.len() || i < old.len() && common[i + 1][j] >= common[i][j + 1] {
            stretches[last][0].push((i, &old[i]));
            i += 1;
        } else {
            stretches[last][1].push((j, &new[j]));
            j += 1;
        }
    }
    stretches
}

impl<'p> Passes<'p> {
    pub fn new(style: Style, language: Language) -> Passes<'p> {
        Passes { style, language, lines: Vec::new(), parts: Vec::new() }
    }

    pub fn see(&mut self, pass: Pass, function: &Function) {
        let (language, function) = (self.language, &*translate(function));
        let mut speller = Speller::new(function);
        // A statement that only moves across a label has changed too.
        let (mut new, mut place) = (Vec::new(), String::new());
        for instr in function.code.iter().filter(|instr| instr.head.op != Op::Nop) {
            if instr.head.op == Op::Label {
                let label = function.symbol(instr.head.aux);
                place = if label.is_empty() { place } else { say::after_label(label).text(language) };
            } else {
                new.push(speller.statement(instr, self.style) + &place);
            }
        }
        let old = std::mem::replace(&mut self.lines, new);
        let sentence = match pass {
            _ if old == self.lines => return,
            Pass::Start => return,
            Pass::Pruning => say::pruning(),
            Pass::Blocks => say::rebuilding(),
            Pass::Hoisting => say::hoisting(),
            Pass::Rotation => say::rotation(),
            Pass::Joins => say::joins(),
            Pass::Induction => say::induction(),
            Pass::Propagation => say::propagation(),
            Pass::Jumps => say::jumps(),
        };
        let rows = changes(&old, &self.lines).into_iter().flat_map(|sides| {
            let cell = |side: &[(usize, &String)], row: usize| {
                side.get(row).map_or(String::new(), |(index, text)| format!("({}) {text}", index + 1))
            };
            (0..sides[0].len().max(sides[1].len())).map(move |row| sides.iter().map(|side| cell(side, row)).collect())
        });
        let table = Table::new(&say::passes_header().text(language), rows);
        self.parts.extend([
            Part::Sentence(format!("{} {}", function.frame.name, sentence.text(language)).trim_start().to_owned()),
            Part::Table(table),
        ]);
    }
}
