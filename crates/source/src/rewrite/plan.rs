//! The edits that give a function its new arithmetic.

use std::collections::BTreeMap;

use dagopt_core::Precedence;

use super::edit::{Edit, Piece, SPACE, indent, line_start, removals};
use super::graph::Value;
use super::place::Temporary;
use super::print::Printer;
use super::reading::Reading;
use super::scopes::Site;
use crate::languages::Style;
use crate::syntax::Declarator;
use crate::text::Span;
use crate::types::Base;

/// How many temporaries one declaration lists.
const DECLARED: usize = 8;
/// By how much a block that had no keywords of its own is indented.
const BLOCK_INDENT: &str = "  ";

struct Plan<'a> {
    reading: &'a Reading<'a>,
    printer: Printer<'a>,
    file: &'a str,
    function: usize,
    style: &'a Style,
    /// Whether temporaries are declared at the top, and not where they are computed.
    declares_first: bool,
    edits: Vec<Edit>,
}

/// `function` is the index of the function that was read. `values` are the new values of its holes, which are computed
/// in the type `domain`.
pub(super) fn edits(
    reading: &Reading,
    style: &Style,
    domain: &Base,
    function: usize,
    values: &[Value],
    temporaries: &[Temporary],
) -> Vec<Edit> {
    let (unit, graph) = (reading.unit, &reading.graph);
    let names = temporaries.iter().map(|temporary| (temporary.value, temporary.name.as_str())).collect();
    let printer = Printer { reading, style, ty: domain.number().unwrap_or(reading.number_type()).clone(), names };
    let is_late = |temporary: &Temporary| reading.function.late_statements.contains(&temporary.site.span.start);
    let declares_first = reading.function.declares_first || temporaries.iter().any(is_late);
    let mut plan = Plan { reading, printer, file: &unit.text.file, function, style, declares_first, edits: Vec::new() };
    plan.declare(temporaries);
    let mut by_site: BTreeMap<usize, Vec<&Temporary>> = BTreeMap::new();
    temporaries.iter().for_each(|temporary| by_site.entry(temporary.site.span.start).or_default().push(temporary));
    by_site.values().for_each(|group| plan.compute(&group[0].site, group));
    for (hole, &value) in reading.found.holes.iter().zip(values) {
        if hole.stands_alone && hole.value == value && !plan.printer.reads_temporary(value) {
            continue;
        }
        let (formula, digest) = (plan.printer.reference(value), Some(graph[value].digest));
        let pieces = if *domain == reading.domain {
            vec![Piece::Formula(
                formula.within(if hole.is_operand { Precedence::Atom } else { Precedence::Loose }),
                digest,
            )]
        } else {
            // The value fits the signed type, since the written formula did not overflow.
            vec![
                Piece::Code(format!("({})", reading.number_type().name)),
                Piece::Formula(formula.within(Precedence::Atom), digest),
            ]
        };
        plan.edit(unit.text.in_file(&hole.span), pieces);
    }
    let mut removed: Vec<Span> = reading.found.absorbed.iter().map(|span| unit.text.in_file(span)).collect();
    for (statement, declarators) in &reading.found.declarations {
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
        let own = indent(self.file, at);
        if own.contains('\t') { own.into() } else { format!("{own:0$}", self.style.margin) }
    }

    /// A keyword of Fortran, in the case that the function's first one has.
    fn keyword(&self, word: &str) -> String {
        let unit = self.reading.unit;
        let is_upper = unit.rules.lexicon.ignores_case
            && unit.text.code[self.reading.function.span.clone()].trim_start().starts_with(char::is_uppercase);
        if is_upper { word.to_uppercase() } else { word.into() }
    }

    /// Declares the temporaries after the function's own variables, if it declares those first.
    fn declare(&mut self, temporaries: &[Temporary]) {
        let (function, terminator) = (self.reading.function, self.style.terminator);
        let Some(declaration) = self.style.declaration.filter(|_| self.declares_first && !temporaries.is_empty())
        else {
            return;
        };
        let end = self.in_file(&(function.preamble_end - 1..function.preamble_end)).end;
        let model = self
            .reading
            .found
            .declarations
            .first()
            .map(|declaration| declaration.0)
            .or(function.body.statements.first());
        let indent = model.map_or(String::new(), |statement| self.indent(self.in_file(&statement.span).start));

        let start = self.keyword(&declaration(&self.printer.ty));
        let lines = temporaries.chunks(DECLARED).map(|chunk| {
            let names: Vec<&str> = chunk.iter().map(|temporary| temporary.name.as_str()).collect();
            format!("{start}{}{terminator}", names.join(&format!(",{SPACE}")))
        });
        let rest = self.file[end..].split_inclusive('\n').next().unwrap_or_default();
        let code: String = if rest.trim().is_empty() || terminator.is_empty() && rest.trim().starts_with('!') {
            return self.insert(end + rest.len(), lines.map(|line| format!("{indent}{line}\n")).collect());
        } else if terminator.is_empty() {
            lines.map(|line| format!("\n{indent}{line}")).collect()
        } else {
            lines.map(|line| format!(" {line}")).collect()
        };
        self.insert(end, code);
    }

    /// Computes temporaries before a statement.
    fn compute(&mut self, site: &Site, temporaries: &[&Temporary]) {
        let (style, statement) = (self.style, self.in_file(&site.span));
        let mut indent = self.indent(statement.start);
        let mut starts_line = self.file[line_start(self.file, statement.start)..statement.start].trim().is_empty();
        let scope = &self.reading.scopes.0[site.scope];
        if let Some(head_end) = scope.bare_after.map(|end| self.in_file(&(end - 1..end)).end) {
            let outer = self.indent(self.in_file(&scope.site.span).start);
            if let Some([open, close]) = style.block_words {
                (indent, starts_line) = (format!("{outer}{BLOCK_INDENT}"), true);
                // Comment lines may stand between the condition and its continued statement.
                let gap = &self.file[head_end..statement.start];
                let comments = head_end + gap.find('\n').map_or(0, |end| end + 1)
                    ..head_end + gap.rfind('\n').map_or(0, |end| end + 1);
                let then = Piece::Code(format!("{SPACE}{}\n", self.keyword(open)));
                self.edit(head_end..statement.start, vec![then, Piece::Copy(comments), Piece::Code(indent.clone())]);
                self.insert(statement.end, format!("\n{outer}{}", self.keyword(close)));
            } else {
                self.insert(head_end, " {".into());
                self.insert(statement.end, if starts_line { format!("\n{outer}}}") } else { " }".into() });
            }
        }
        let has_semicolon = !style.terminator.is_empty() || !starts_line;
        let end = format!(
            "{}{}",
            if has_semicolon { ";" } else { "" },
            if starts_line { format!("\n{indent}") } else { " ".into() }
        );
        let ty = match style.declaration {
            Some(declaration) if !self.declares_first => {
                format!("const {}", declaration(&self.printer.ty))
            }
            _ => String::new(),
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
