//! Statements, or one function, as formulas with the meaning that they have in their language.
//!
//! Loops are unrolled and branches become choices, so the result is one block.

mod call;
mod control;
mod expression;
mod overlap;
mod place;
mod statement;
mod term;

use std::collections::BTreeSet;

use dagopt::{Error, Formulas, Message, Node, ParseOptions, Program};
use dagopt_core::{Mark, Placed};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::Id;
use crate::languages::Semantics;
use crate::read::read;
use crate::syntax::{Function, Kind, Obstacle, Storage, Unit, Variable};
use crate::text::{Span, words};
use crate::types::Base;
use crate::{SourceOptions, say};
use dagopt_core::Foreign;
use overlap::SharedMemory;
use term::{Term, Terms};

/// What [`translate`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    formulas: Formulas,
    /// The results, if it is a function.
    results: Option<Vec<String>>,
    /// The unknown functions that have no side effects in their language.
    pure: BTreeSet<String>,
    /// What was assumed. One sentence each.
    pub notes: Vec<Message>,
}

impl Translation {
    /// The block as a program. Its faults have their places in the source.
    ///
    /// # Errors
    ///
    /// For a live or dead name that does not occur, and for a constant that the arithmetic lacks.
    pub fn program(&self, options: &ParseOptions) -> Result<Program, Error> {
        let mut options = options.clone();
        options.pure.extend(self.pure.iter().cloned());
        options.live = options.live.or_else(|| self.results.clone());
        Program::new(&self.formulas, &options)
    }
}

/// A variable of the text, and what it is in the block: a name, and indices if it refers to a part of an array.
#[derive(Clone)]
struct Declared<'a> {
    variable: Variable,
    name: String,
    indices: Vec<Term<'a>>,
}

struct Translator<'a> {
    unit: &'a Unit,
    function: &'a Function,
    semantics: &'a Semantics,
    /// Whether most of its real variables are doubles, so that a float among them is rounded on purpose.
    is_double: bool,
    /// For each name of the block that has been used, whether it was as an array.
    is_array: FxHashMap<String, bool>,
    shared_memory: SharedMemory,
    /// How many ways past a `return` have been followed.
    paths: usize,
    terms: &'a Terms,
    formulas: Formulas,
    /// The statement in hand, in the file.
    statement: Span,
    /// The variables in scope.
    names: FxHashMap<String, Declared<'a>>,
    /// The variables that the block has assigned.
    assigned: FxHashSet<String>,
    /// Every word of the text, and every name that has been made.
    taken: FxHashSet<String>,
    temporaries: usize,
    /// In Fortran, the first spelling of each name.
    spellings: FxHashMap<String, &'a str>,
    /// The values that differ from what the block's own variables hold: counters, and what the open branches assign.
    /// There is one map for the function, and one for each open branch.
    values: Vec<Vec<Placed<Term<'a>>>>,
    /// The arguments of the macros that are being expanded.
    arguments: Vec<Vec<(&'a str, Id)>>,
    results: Vec<String>,
    pure: BTreeSet<String>,
    /// What has been assumed.
    has_optionals: bool,
    has_shifted_indices: bool,
    steps: usize,
    /// Whether the statement in hand has read a constant that is unsigned.
    has_unsigned: bool,
}

/// Reads the statements of a text, or one function of it. If the options name no function and the text has no
/// statements outside its functions, it must have exactly one.
///
/// ```
/// use dagopt_source::{Language, SourceOptions, translate};
///
/// let translation = translate("q = (n + 1) // 2", &SourceOptions::new(Language::Python))?;
/// assert_eq!(translation.program(&Default::default())?.evaluate(&[("n", 4.into())])?, [("q".into(), 2.into())]);
/// # Ok::<(), dagopt::Error>(())
/// ```
///
/// # Errors
///
/// For text that cannot be parsed, and for whatever in it is no straight-line arithmetic. The error has its place.
pub fn translate(source: &str, options: &SourceOptions) -> Result<Translation, Error> {
    let unit = read(source.as_bytes(), options.language.rules(source.as_bytes()), options, true)?;
    let (function, semantics) = (chosen(&unit)?, &unit.rules.semantics);
    refuse_obstacle(&unit, function)?;
    let bits = |bits: u8| {
        function
            .variables
            .iter()
            .filter(|own| matches!(&own.ty.base, Base::Real(ty) if ty.bits() == Some(bits)))
            .count()
    };
    let mut spellings = FxHashMap::default();
    if unit.rules.lexicon.ignores_case {
        for word in words(&unit.text.code[function.span.clone()]) {
            spellings.entry(unit.key(word)).or_insert(word);
        }
    }
    let terms = Terms::default();
    let mut translator = Translator {
        unit: &unit,
        function,
        semantics,
        is_double: bits(64) > 0 && bits(64) >= bits(32),
        is_array: FxHashMap::default(),
        shared_memory: SharedMemory::default(),
        paths: 0,
        terms: &terms,
        formulas: Formulas::default(),
        statement: Span::default(),
        names: FxHashMap::default(),
        assigned: FxHashSet::default(),
        taken: words(&unit.text.code).map(String::from).collect(),
        temporaries: 0,
        spellings,
        values: vec![Vec::new()],
        arguments: Vec::new(),
        results: Vec::new(),
        pure: BTreeSet::new(),
        has_optionals: false,
        has_shifted_indices: false,
        steps: 0,
        has_unsigned: false,
    };
    let visible =
        if semantics.has_block_scopes { function.parameters.clone() } else { (0..function.variables.len()).collect() };
    visible.into_iter().for_each(|var| translator.declare(&function.variables[var]));
    translator.run(&function.body.statements, None)?;
    let may_overlap = translator.shared_memory.may_overlap();
    let parameters = function.parameters.iter().map(|&var| translator.plain(&function.variables[var].name)).collect();
    let Translator { mut formulas, results, pure, has_optionals, has_shifted_indices, .. } = translator;
    formulas.source = Some(unit.text.file.clone().into());
    let is_function = !function.name.is_empty() || semantics.has_block_scopes && !std::ptr::eq(function, &unit.script);
    formulas.foreign = Some(Foreign { parameters: is_function.then_some(parameters), may_overlap }.into());
    let notes = has_optionals
        .then(say::optional_is_there)
        .into_iter()
        .chain(has_shifted_indices.then(say::first_index_is_zero));
    Ok(Translation { formulas, results: is_function.then_some(results), pure, notes: notes.collect() })
}

fn refuse_obstacle(unit: &Unit, function: &Function) -> Result<(), Error> {
    let Some(obstacle) = function.obstacle.as_ref().filter(|obstacle| !matches!(obstacle, Obstacle::Rigid(_))) else {
        return Ok(());
    };
    let error = Error::new(obstacle.cause(&unit.text.file)).at(&unit.text.file, obstacle.span().clone());
    Err(if matches!(obstacle, Obstacle::Fault(_)) {
        error.with_help(say::name_language_or_preprocess())
    } else {
        error
    })
}

fn chosen(unit: &Unit) -> Result<&Function, Error> {
    let patterns = &unit.options.functions;
    let computes = |kind: &Kind| {
        matches!(kind, Kind::Expression(_) | Kind::If(_) | Kind::Loop(..)) && !unit.rules.semantics.prefers_functions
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
        // The function may be in the text that does not parse.
        _ => Err(refuse_obstacle(unit, &unit.script)
            .err()
            .filter(|_| fitting.is_empty())
            .unwrap_or_else(|| unit.no_such_function())),
    }
}

impl<'a> Translator<'a> {
    /// A name that nothing else has, made from `stem`.
    fn fresh(&mut self, stem: &str) -> String {
        let mut names = (1..).map(|number| if number == 1 { stem.into() } else { format!("{stem}_{number}") });
        names.find(|name| self.taken.insert(name.clone())).expect("there is no end of names")
    }

    /// Computes a term now, into a temporary unless it is a constant.
    fn saved(&mut self, term: Term<'a>) -> Term<'a> {
        if term.constant.is_some() {
            return term;
        }
        let name = loop {
            self.temporaries += 1;
            if self.taken.insert(format!("t{}", self.temporaries)) {
                break format!("t{}", self.temporaries);
            }
        };
        self.compute(&name, &[], term);
        self.terms.read(&name, &[]).typed(term.is_integer)
    }

    /// Adds the statement `name[indices] = term` to the block.
    fn compute(&mut self, name: &str, indices: &[Term], term: Term) {
        let (block, span) = (&mut self.formulas, dagopt_core::Span::new(self.statement.start, self.statement.end));
        let mark = Mark { span: Some(span), ..Mark::default() };
        // The value comes before the place, as in Python and C++17: a call in either may change the other.
        let value = term.compute(block, mark);
        let places = indices.iter().map(|index| index.compute(block, mark));
        let node = if indices.is_empty() {
            self.assigned.insert(name.into());
            Node::Assign(name.into(), value)
        } else {
            Node::Store(name.into(), places.collect(), value)
        };
        block.push_marked(node, mark);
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
        let is_parameter =
            self.function.parameters.iter().any(|&var| std::ptr::eq(&self.function.variables[var], variable));
        let is_hiding = self.semantics.has_block_scopes && self.is_variable(&variable.name) && !is_parameter;
        let name = if is_hiding { self.fresh(&variable.name) } else { self.plain(&variable.name) };
        self.names.insert(variable.name.clone(), Declared { variable: variable.clone(), name, indices: Vec::new() });
    }

    /// Whether what is assigned to a variable itself is seen after the function.
    fn is_result(&self, name: &str) -> bool {
        self.names.get(name).map_or(self.semantics.is_typed, |declared| match declared.variable.storage {
            Storage::Result | Storage::Static | Storage::Alias => true,
            Storage::Parameter => self.semantics.passes_by_reference,
            Storage::Local => false,
        })
    }
}
