//! Statements, or one function, in dagopt's own notation and with the meaning that they have in their language.
//!
//! Loops are unrolled and branches become choices, so the result is one block.

mod expression;
mod statement;

use std::collections::BTreeSet;

use dagopt::{Error, ParseOptions, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::Id;
use crate::read::read;
use crate::syntax::{Function, Storage, Unit, Variable};
use crate::text::words;
use crate::{Language, SourceOptions};
use expression::Term;

/// What [`translate`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// The block, in the notation `tac`. That of a function lists its results on a line `live:`.
    pub text: String,
    /// The unknown functions that have no side effects in their language.
    pub pure: Vec<String>,
    /// What was assumed. One sentence each.
    pub notes: Vec<String>,
}

impl Translation {
    /// The block as a program. `pure` lists the functions that the caller declares pure.
    ///
    /// # Errors
    ///
    /// For a live or dead name that does not occur, and for a constant that the arithmetic lacks.
    pub fn parse(&self, options: &ParseOptions, pure: &[&str]) -> Result<Program, Error> {
        dagopt::parse(
            &*self.text,
            &options.clone().pure(self.pure.iter().map(String::as_str).chain(pure.iter().copied())),
        )
    }
}

struct Translator<'a> {
    unit: &'a Unit,
    function: &'a Function,
    lines: Vec<String>,
    /// The variables in scope, with the names that they have in the block.
    names: FxHashMap<String, (Variable, String)>,
    /// Every word of the text, and every name that has been made.
    taken: FxHashSet<String>,
    temporaries: usize,
    /// In Fortran, the first spelling of each name.
    spellings: FxHashMap<String, &'a str>,
    /// The values that differ from what the block's own variables hold: counters, and what the open branches assign.
    /// There is one map for the function, and one for each open branch.
    values: Vec<Vec<(String, Term)>>,
    /// The arguments of the macros that are being expanded.
    arguments: Vec<Vec<(&'a str, Id)>>,
    results: Vec<String>,
    pure: BTreeSet<String>,
    notes: BTreeSet<&'static str>,
    steps: usize,
}

/// Reads the statements of a text, or one function of it. If the options name no function and the text has no
/// statements outside its functions, it must have exactly one.
///
/// ```
/// use dagopt_source::{Language, SourceOptions, translate};
///
/// let translation = translate("q = (n + 1) // 2", &SourceOptions::new(Language::Python))?;
/// assert_eq!(translation.text, "q = floor((n + 1) / 2)\n");
/// # Ok::<(), dagopt::Error>(())
/// ```
///
/// # Errors
///
/// For text that cannot be parsed, and for whatever in it is no straight-line arithmetic. The error has its place.
pub fn translate(source: &str, options: &SourceOptions) -> Result<Translation, Error> {
    let unit = read(source.as_bytes(), options)?;
    let function = chosen(&unit)?;
    let mut spellings = FxHashMap::default();
    for word in words(&unit.text.code[function.span.clone()]).filter(|_| unit.language.is_fortran()) {
        spellings.entry(unit.key(word)).or_insert(word);
    }
    let (lines, names, temporaries, arguments, results, pure, notes, steps) = Default::default();
    let (taken, values) = (words(&unit.text.code).map(String::from).collect(), vec![Vec::new()]);
    let mut translator = Translator {
        unit: &unit,
        function,
        lines,
        names,
        taken,
        temporaries,
        spellings,
        values,
        arguments,
        results,
        pure,
        notes,
        steps,
    };
    let visible =
        if unit.language.is_c() { function.parameters.clone() } else { (0..function.variables.len()).collect() };
    visible.into_iter().for_each(|var| translator.declare(&function.variables[var]));
    translator.block(&function.body.statements.iter().collect::<Vec<_>>())?;
    let Translator { mut lines, results, pure, notes, .. } = translator;
    if !function.name.is_empty() || unit.functions.iter().any(|own| std::ptr::eq(own, function)) && unit.language.is_c()
    {
        // A line without names would list none, so a function that only stores names a pattern that fits nothing.
        lines.push(format!("live: {}", if results.is_empty() { "result*".into() } else { results.join(", ") }));
    }
    let text = lines.iter().map(|line| format!("{line}\n")).collect();
    Ok(Translation { text, pure: pure.into_iter().collect(), notes: notes.into_iter().map(String::from).collect() })
}

fn chosen(unit: &Unit) -> Result<&Function, Error> {
    use crate::syntax::Kind;
    let patterns = &unit.options.functions;
    let computes = |kind: &Kind| {
        matches!(kind, Kind::Expression(_) | Kind::If(_) | Kind::Loop(..)) && unit.language != Language::Python
    };
    let has_statements =
        unit.functions.is_empty() || unit.script.body.statements.iter().any(|statement| computes(&statement.kind));
    if patterns.is_empty() && has_statements {
        return Ok(&unit.script);
    }
    let fitting: Vec<&Function> =
        unit.functions.iter().filter(|function| patterns.is_empty() || patterns.contains(&function.name)).collect();
    let whole: Vec<&Function> =
        fitting.iter().copied().filter(|function| !unit.inlines.contains_key(&function.name)).collect();
    match (&fitting[..], &whole[..]) {
        ([only], _) | (_, [only]) => Ok(only),
        _ => Err(unit.no_such_function()),
    }
}

impl Translator<'_> {
    /// A name that nothing else has, made from `stem`.
    fn fresh(&mut self, stem: &str) -> String {
        let mut names = (1..).map(|number| if number == 1 { stem.into() } else { format!("{stem}_{number}") });
        names.find(|name| self.taken.insert(name.clone())).expect("there is no end of names")
    }

    /// Computes a term now, into a temporary unless it is a constant.
    fn saved(&mut self, term: Term) -> Term {
        if term.constant.is_some() {
            return term;
        }
        let name = loop {
            self.temporaries += 1;
            if self.taken.insert(format!("t{}", self.temporaries)) {
                break format!("t{}", self.temporaries);
            }
        };
        self.lines.push(format!("{name} = {}", term.text));
        Term::atom(name, term.is_integer)
    }

    /// The name that the block has for a name of the text.
    fn plain(&self, name: &str) -> String {
        /// Words that dagopt's notation reads as operators or keywords in some place.
        const RESERVED: [&str; 12] =
            ["goto", "mod", "xor", "minus", "uminus", "neg", "then", "not", "and", "or", "call", "live"];
        let spelled = self
            .spellings
            .get(name)
            .copied()
            .unwrap_or(name)
            .replace("\\[", "")
            .replace(']', "")
            .replace(['$', ':'], "_");
        if RESERVED.contains(&spelled.to_lowercase().as_str()) { spelled + "_" } else { spelled }
    }

    fn declare(&mut self, variable: &Variable) {
        let is_hiding = self.names.contains_key(&variable.name) && self.unit.language.is_c();
        let name = if is_hiding { self.fresh(&variable.name) } else { self.plain(&variable.name) };
        self.names.insert(variable.name.clone(), (variable.clone(), name));
    }

    /// Whether what is assigned to a variable itself is seen after the function.
    fn is_result(&self, name: &str) -> bool {
        self.names.get(name).map_or(self.unit.language.is_typed(), |(variable, _)| match variable.storage {
            Storage::Result | Storage::Shared => true,
            Storage::Parameter => self.unit.language.is_fortran(),
            Storage::Local => false,
        })
    }
}
