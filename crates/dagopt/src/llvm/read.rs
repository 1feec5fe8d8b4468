//! Reads a module: finds its functions, and checks the rest only as far as is needed to pass over it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Module;
use super::body::{Definition, Reader};
use super::lex::{LOCAL, Lexer, Parsed, Token};
use crate::error::{Diagnostic, Span, shorten};
use crate::{Arith, Error, Notation, Program};

const KEYWORDS: [&str; 5] = ["source_filename", "target", "module", "declare", "attributes"];

/// What any part of a module can say about a function.
#[derive(Default)]
pub(super) struct Context<'a> {
    types: FxHashSet<&'a str>,
    /// The functions whose blocks are named from outside, and so cannot be renumbered.
    addressed: FxHashSet<&'a str>,
    pub use_orders: Vec<Span>,
}

impl<'a> Context<'a> {
    /// If `at` begins a `blockaddress`, returns where the label in it starts.
    pub fn block_address(&mut self, at: &Lexer<'a>) -> Option<usize> {
        let function = (at.word() == "blockaddress").then(|| at.ahead().ahead())?;
        self.addressed.insert(function.name());
        Some(function.ahead().ahead().start)
    }

    pub fn use_order(&mut self, lexer: &mut Lexer<'a>) -> Parsed<()> {
        let start = lexer.start;
        let end = lexer.finish_statement(|_, _| Ok(()))?;
        self.use_orders.push(Span::new(start, end));
        Ok(())
    }

    /// Whether the function can be optimized, once the whole module is known.
    fn admits(&self, definition: &Definition) -> Parsed<bool> {
        let frame = &definition.function.frame;
        if let Some(&(var, span)) =
            definition.undefined.iter().find(|(var, _)| !self.types.contains(frame.names.text(var.0)))
        {
            let name = shorten(frame.names.text(var.0));
            return Err(Diagnostic::at(span, format!("`%{name}` is never defined")).into());
        }
        // Only the grammar of every instruction could tell a type from a value of the same name.
        let is_type = |var: u32| self.types.contains(frame.names.text(var));
        let types =
            if self.types.is_empty() { 0 } else { (0..frame.names.len() as u32).filter(|&var| is_type(var)).count() };
        Ok(types == definition.undefined.len()
            && !definition.is_cyclic
            && !self.addressed.contains(frame.name.as_str()))
    }
}

fn module(text: &str) -> Parsed<(Vec<Definition>, Vec<Span>)> {
    let (mut lexer, mut context, mut definitions) = (Lexer::new(text), Context::default(), Vec::new());
    loop {
        lexer.skip_newlines();
        let is_assigned = lexer.ahead().token == Token::Mark(b'=');
        match (lexer.token, lexer.word()) {
            (Token::End, _) => break,
            (Token::Word, "define") => definitions.push(Reader::new(&mut lexer, &mut context).definition()?),
            (Token::Word, "uselistorder" | "uselistorder_bb") => context.use_order(&mut lexer)?,
            (token, word)
                if KEYWORDS.contains(&word)
                    || word.starts_with('$')
                    || is_assigned && matches!(token, Token::Sigil(_)) =>
            {
                if token == LOCAL {
                    if lexer.ahead().ahead().word() != "type" {
                        return Err(lexer.fault("an instruction cannot stand outside a function"));
                    }
                    context.types.insert(lexer.name());
                }
                lexer.finish_statement(|at, _| {
                    context.block_address(at);
                    Ok(())
                })?;
            }
            _ => return Err(lexer.expected("`define`, `declare`, a global, a type, attributes or metadata")),
        }
    }
    let mut admitted = Vec::new();
    for definition in definitions {
        if context.admits(&definition)? {
            admitted.push(definition);
        }
    }
    Ok((admitted, context.use_orders))
}

pub(crate) fn parse(source: &Arc<String>) -> Result<Program, Error> {
    let (definitions, use_orders) = module(source).map_err(|fault| Error::in_source(vec![*fault], source))?;
    let (functions, bodies) = definitions.into_iter().map(|definition| (definition.function, definition.body)).unzip();
    Ok(Program {
        functions,
        notation: Notation::Llvm,
        arith: Arith::I64,
        dialect: super::DIALECT,
        source: source.clone(),
        extra: Some(Arc::new(Module { bodies, use_orders })),
        notes: Vec::new(),
        warnings: Vec::new(),
    })
}
