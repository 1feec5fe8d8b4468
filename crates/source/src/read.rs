//! Reads a file into a [`Unit`], with the reader of its language. What all readers need is here too.

use dagopt::Error;
use dagopt::limits::INPUT_BYTES;

use crate::expression::lex::{Token, tokens};
use crate::expression::{Id, Parser};
use crate::header::Origin;
use crate::languages::Rules;
use crate::syntax::{Function, Kind, Obstacle, Reach, Statement, Unit};
use crate::text::{Span, Text, words};
use crate::{SourceOptions, say};

/// A statement that lies deeper than this is not looked into.
pub(crate) const NESTING: usize = 200;

/// With `is_pasted`, the text need not be a whole file.
pub(crate) fn read(
    bytes: &[u8],
    rules: &'static Rules,
    options: &SourceOptions,
    is_pasted: bool,
) -> Result<Unit, Error> {
    if bytes.len() > INPUT_BYTES {
        return Err(Error::new(say::input_too_large(INPUT_BYTES >> 20)));
    }
    let text = Text::new(bytes, rules);
    let mut unit = Unit {
        rules,
        options: options.clone(),
        origin: Origin::of(&text.file),
        text,
        is_pasted,
        has_hidden_macros: false,
        expressions: Default::default(),
        functions: Vec::new(),
        script: Default::default(),
        type_names: Default::default(),
        aliases: Default::default(),
        records: Default::default(),
        inlines: Default::default(),
        defined: Default::default(),
        enumerators: Default::default(),
        macros: Default::default(),
        open_macros: Default::default(),
        returns: Default::default(),
        imports: Default::default(),
        annotations: Default::default(),
    };
    (rules.read)(&mut unit)?;
    let rounding = unit.find_word(0..unit.text.code.len(), unit.rules.library.rounding_modes);
    for function in &mut unit.functions {
        for obstacle in unit.text.obstacles_in(&function.span) {
            function.hinder(obstacle.clone());
        }
        if let Some(word) = &rounding {
            function.hinder(Obstacle::Rigid(word.clone()));
        }
    }
    for obstacle in &unit.text.obstacles {
        unit.script.hinder(obstacle.clone());
    }
    Ok(unit)
}

impl Unit {
    pub fn parse(&mut self, span: Span) -> Option<Id> {
        Parser::new(&self.text.code, span, self.rules, &self.type_names, &mut self.expressions).whole().ok()
    }

    pub fn tokens(&self, span: Span) -> Vec<Token> {
        tokens(&self.text.code, span, &self.rules.lexicon)
    }

    /// The statement that an expression is. If that does not parse, it can do what `reach` says.
    pub fn expression_statement(&mut self, span: Span, reach: Reach) -> Statement {
        Statement::new(self.parse(span.clone()).map_or(Kind::Opaque(reach), Kind::Expression), span)
    }

    /// Where in the file the first of these words stands within a span of the code.
    pub fn find_word(&self, span: Span, list: &str) -> Option<Span> {
        let list: Vec<&str> = list.split_ascii_whitespace().collect();
        let is_listed = |word: &&str| {
            list.iter().any(|own| own == word || self.rules.lexicon.ignores_case && own.eq_ignore_ascii_case(word))
        };
        let word = words(&self.text.code[span]).find(is_listed)?;
        Some(self.text.in_file(&self.text.span_of(word)))
    }

    /// Leaves a function whole, because of this span of the code.
    pub fn hinder(&self, function: &mut Function, obstacle: fn(Span) -> Obstacle, span: &Span) {
        function.hinder(obstacle(self.text.in_file(span)));
    }
}
