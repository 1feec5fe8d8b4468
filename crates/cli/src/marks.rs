//! Marks many answers to one exercise, as a table or as CSV.

use console::{Alignment, measure_text_width, pad_str};
use dagopt::{Comparison, Message};

use crate::args::{Marks, Source};
use crate::check::{Exercise, Mark};
use crate::output::language;
use crate::say;

const HEADER: [fn() -> Message; 8] = {
    use say::*;
    [answer, verdict, operations, instructions, || verbatim("dagopt"), as_short, passes, detail]
};
/// A spreadsheet takes a cell that begins with one of these for a formula.
const FORMULA_SIGNS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

fn yes_or_no(holds: bool) -> String {
    if holds { say::yes() } else { say::no() }.text(language())
}

/// A message of several lines, on one.
fn one_line(text: &str, lines: usize) -> String {
    text.lines().take(lines).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn cells(exercise: &Exercise, mark: &Mark) -> [String; 7] {
    let (language, is_equivalent) = (language(), mark.comparison.is_equivalent());
    let (verdict, detail) = match (&mark.comparison, mark.rounding.as_ref().filter(|rounding| rounding.loss.is_some()))
    {
        (Comparison::Different(_), _) => (say::different(), one_line(&mark.comparison.finding().text(language), 4)),
        (_, Some(rounding)) => (say::inaccurate(), rounding.finding().text(language)),
        (Comparison::Proved, _) => (say::proved(), String::new()),
        _ => (say::tested(), one_line(&mark.comparison.finding().text(language), 2)),
    };
    let remark = match (mark.is_minimal, is_equivalent && !mark.is_as_short) {
        (true, _) => say::minimal().text(language),
        (_, true) => exercise.too_long(mark).text(language),
        _ => String::new(),
    };
    let detail = [detail, remark].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ");
    let [operations, instructions, ours] =
        [mark.counts.operations(), mark.counts.instructions, exercise.report.optimized.counts().operations()]
            .map(|count| count.to_string());
    let is_as_short = if is_equivalent { yes_or_no(mark.is_as_short) } else { String::new() };
    [verdict.text(language), operations, instructions, ours, is_as_short, yes_or_no(mark.passes), detail]
}

fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..HEADER.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| pad_str(cell, width, Alignment::Left, None).replace(char::is_control, "?"));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn csv(rows: &[Vec<String>], is_file: bool) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let cells = row.iter().map(|cell| {
            if cell.trim_start_matches(' ').starts_with(FORMULA_SIGNS) { format!("'{cell}") } else { cell.clone() }
        });
        writer.write_record(cells).expect("memory can be written to");
    }
    let text = String::from_utf8(writer.into_inner().expect("memory can be written to")).expect("the cells are text");
    // Without a byte order mark, Excel reads a file in the system's own encoding.
    if is_file && !text.is_ascii() { format!("\u{feff}{text}") } else { text }
}

/// One row for each answer, and whether all of them pass.
pub fn write(exercise: &Exercise, answers: &[Source], format: Marks, is_file: bool) -> (String, bool) {
    let (mut rows, mut all_pass) = (vec![Vec::from(HEADER.map(|word| word().text(language())))], true);
    for answer in answers {
        let mark = exercise.mark(answer);
        all_pass &= mark.as_ref().is_ok_and(|mark| mark.passes);
        let cells = mark.map(|mark| cells(exercise, &mark)).unwrap_or_else(|failure| {
            let (none, detail) = (String::new, one_line(&failure.message, 2));
            [say::unreadable().text(language()), none(), none(), none(), none(), yes_or_no(false), detail]
        });
        rows.push([answer.name()].into_iter().chain(cells).collect());
    }
    (if format == Marks::Csv { csv(&rows, is_file) } else { table(&rows) }, all_pass)
}
