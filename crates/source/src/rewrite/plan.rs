//! The edits that give a function its new arithmetic.

use std::collections::BTreeMap;

use dagopt_core::Precedence;

use super::edit::{Edit, Piece, SPACE, indent, line_start, removals};
use super::graph::Value;
use super::place::Temporary;
use super::print::Printer;
use super::reading::{Context, Reading};
use super::scopes::Site;
use crate::Language;
use crate::syntax::Declarator;
use crate::text::Span;

/// How many temporaries one declaration lists.
const DECLARED: usize = 8;
/// By how much a block that had no keywords of its own is indented.
const BLOCK_INDENT: &str = "  ";

struct Plan<'a> {
    reading: &'a Reading<'a>,
    printer: Printer<'a>,
    file: &'a str,
    function: usize,
    /// Whether temporaries are declared at the top, and not where they are computed.
    declares_first: bool,
    edits: Vec<Edit>,
}

/// `function` is the index of the function that was read, and `values` are the new values of its holes.
pub(super) fn edits(reading: &Reading, function: usize, values: &[Value], temporaries: &[Temporary]) -> Vec<Edit> {
    let (unit, graph) = (reading.unit, &reading.graph);
    let printer = Printer {
        reading,
        names: temporaries.iter().map(|temporary| (temporary.value, temporary.name.as_str())).collect(),
    };
    let mut declarators = reading.declarations.iter().flat_map(|declaration| declaration.1);
    let is_old_c = declarators.any(|declarator| {
        declarator.value.is_none()
            && reading.is_removed(declarator.var)
            && reading.variables[declarator.var].ty.scalar().is_some()
    });
    // Threads would share a variable that is declared outside their loop.
    let declares_first =
        unit.language.is_fortran() || is_old_c && !unit.text.code[reading.function.span.clone()].contains("#pragma");
    let mut plan = Plan { reading, printer, file: &unit.text.file, function, declares_first, edits: Vec::new() };
    plan.declare(temporaries);
    let mut by_site: BTreeMap<usize, Vec<&Temporary>> = BTreeMap::new();
    temporaries.iter().for_each(|temporary| by_site.entry(temporary.site.span.start).or_default().push(temporary));
    by_site.values().for_each(|group| plan.compute(&group[0].site, group));
    for (hole, &value) in reading.holes.iter().zip(values) {
        if !hole.stands_alone || hole.value != value || plan.printer.reads_temporary(value) {
            let least = if hole.context == Context::Operand { Precedence::Atom } else { Precedence::Loose };
            let formula = plan.printer.reference(value).within(least);
            plan.edit(unit.text.in_file(&hole.span), vec![Piece::Formula(formula, Some(graph[value].digest))]);
        }
    }
    let mut removed: Vec<Span> = reading.absorbed.iter().map(|span| unit.text.in_file(span)).collect();
    for (statement, declarators) in &reading.declarations {
        if declarators.iter().all(|declarator| reading.is_removed(declarator.var)) {
            removed.push(unit.text.in_file(&statement.span));
        } else {
            plan.thin_out(declarators);
        }
    }
    removals(plan.file, removed).into_iter().for_each(|span| plan.edit(span, Vec::new()));
    plan.edits
}

impl Plan<'_> {
    fn edit(&mut self, span: Span, pieces: Vec<Piece>) {
        self.edits.push(Edit { span, pieces, function: self.function });
    }

    fn insert(&mut self, at: usize, code: String) {
        self.edit(at..at, vec![Piece::Code(code)]);
    }

    fn in_file(&self, span: &Span) -> Span {
        self.reading.unit.text.in_file(span)
    }

    /// The indent of a statement, which in fixed form must not be that of a label.
    fn indent(&self, at: usize) -> String {
        let is_fixed = self.reading.unit.language == Language::FixedFortran;
        let own = indent(self.file, at);
        if is_fixed && !own.contains('\t') { format!("{own:0$}", crate::text::MARGIN) } else { own.into() }
    }

    /// A keyword of Fortran, in the case that the function's first one has.
    fn keyword(&self, word: &str) -> String {
        let unit = self.reading.unit;
        let is_upper = unit.language.is_fortran()
            && unit.text.code[self.reading.function.span.clone()].trim_start().starts_with(char::is_uppercase);
        if is_upper { word.to_uppercase() } else { word.into() }
    }

    fn declare(&mut self, temporaries: &[Temporary]) {
        let (function, is_c) = (self.reading.function, self.reading.unit.language.is_c());
        if !self.declares_first || temporaries.is_empty() {
            return;
        }
        let end = self.in_file(&(function.preamble_end - 1..function.preamble_end)).end;
        let model = match self.reading.declarations.last() {
            Some(declaration) if !is_c => Some(declaration.0),
            _ => function.body.statements.first(),
        };
        let indent = model.map_or(String::new(), |statement| self.indent(self.in_file(&statement.span).start));
        let start = format!("{}{}", self.keyword(&self.printer.type_name()), if is_c { " " } else { " :: " });
        let lines = temporaries.chunks(DECLARED).map(|chunk| {
            let names: Vec<&str> = chunk.iter().map(|temporary| temporary.name.as_str()).collect();
            format!("{start}{}{}", names.join(&format!(",{SPACE}")), if is_c { ";" } else { "" })
        });
        let rest = self.file[end..].split_inclusive('\n').next().unwrap_or_default();
        if is_c && !rest.trim().is_empty() {
            self.insert(end, lines.map(|line| format!(" {line}")).collect());
        } else {
            self.insert(end + rest.len(), lines.map(|line| format!("{indent}{line}\n")).collect());
        }
    }

    /// Computes temporaries before a statement.
    fn compute(&mut self, site: &Site, temporaries: &[&Temporary]) {
        let (language, statement) = (self.reading.unit.language, self.in_file(&site.span));
        let mut indent = self.indent(statement.start);
        let mut starts_line = self.file[line_start(self.file, statement.start)..statement.start].trim().is_empty();
        let scope = &self.reading.scopes.0[site.scope];
        if let Some(head_end) = scope.bare_after.map(|end| self.in_file(&(end - 1..end)).end) {
            let outer = self.indent(self.in_file(&scope.site.span).start);
            if language.is_c() {
                self.insert(head_end, " {".into());
                self.insert(statement.end, if starts_line { format!("\n{outer}}}") } else { " }".into() });
            } else {
                (indent, starts_line) = (format!("{outer}{BLOCK_INDENT}"), true);
                // Comment lines may stand between the condition and its continued statement.
                let gap = &self.file[head_end..statement.start];
                let comments = head_end + gap.find('\n').map_or(0, |end| end + 1)
                    ..head_end + gap.rfind('\n').map_or(0, |end| end + 1);
                let then = Piece::Code(format!("{SPACE}{}\n", self.keyword("then")));
                self.edit(head_end..statement.start, vec![then, Piece::Copy(comments), Piece::Code(indent.clone())]);
                self.insert(statement.end, format!("\n{outer}{}", self.keyword("end if")));
            }
        }
        let has_semicolon = language.is_c() || language == Language::Matlab || !starts_line;
        let end = format!(
            "{}{}",
            if has_semicolon { ";" } else { "" },
            if starts_line { format!("\n{indent}") } else { " ".into() }
        );
        let ty = if language.is_c() && !self.declares_first {
            format!("const {} ", self.printer.type_name())
        } else {
            String::new()
        };
        let assignment = |temporary: &&Temporary| {
            [
                Piece::Code(format!("{ty}{} = ", temporary.name)),
                Piece::Formula(self.printer.formula(temporary.value).text, None),
                Piece::Code(end.clone()),
            ]
        };
        self.edit(statement.start..statement.start, temporaries.iter().flat_map(assignment).collect());
    }

    /// Takes the removed variables out of a declaration that has others.
    fn thin_out(&mut self, declarators: &[Declarator]) {
        let spans: Vec<Span> = declarators.iter().map(|declarator| self.in_file(&declarator.span)).collect();
        let staying: Vec<usize> =
            (0..spans.len()).filter(|&index| !self.reading.is_removed(declarators[index].var)).collect();
        let (first, last) = (staying[0], staying[staying.len() - 1]);
        if first > 0 {
            self.edit(spans[0].start..spans[first].start, vec![Piece::Code(String::new())]);
        }
        for pair in staying.windows(2).filter(|pair| pair[1] > pair[0] + 1) {
            self.edit(spans[pair[0]].end..spans[pair[1]].start, vec![Piece::Code(", ".into())]);
        }
        if last + 1 < spans.len() {
            self.edit(spans[last].end..spans[spans.len() - 1].end, Vec::new());
        }
    }
}
