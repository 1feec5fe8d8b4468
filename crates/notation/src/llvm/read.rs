//! Reads a module: finds its functions, and checks the rest only as far as is needed to pass over it.

use std::sync::Arc;

use dagopt_core::{Diagnostic, Effect, Error, Flags, Function, Notation, Program, Span, parallel, shorten};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Module;
use super::attributes::is_unusual_layout;
use super::body::{Definition, Reader};
use super::lex::{LOCAL, Lexer, Parsed, Token};
use super::lines::{Lines, batches};
use crate::say;

const KEYWORDS: [&str; 5] = ["source_filename", "target", "module", "declare", "attributes"];
/// A shorter text is not worth a second thread.
const THREADED_BYTES: usize = 100_000;

/// What any part of a module can say about a function.
#[derive(Default)]
pub(super) struct Context<'a> {
    types: FxHashSet<&'a str>,
    /// The functions whose blocks are named from outside, and so cannot be renumbered.
    addressed: FxHashSet<&'a str>,
    pub use_orders: Vec<Span>,
    pub lines: Lines<'a>,
    groups: FxHashMap<String, Span>,
    has_unusual_layout: bool,
}

/// Whether attributes let subnormal numbers be flushed to zero, or let the rounding change.
fn alter_floats(attributes: &str) -> bool {
    let mut modes = attributes
        .split("denormal")
        .skip(1)
        .map(|rest| rest.split_once(if rest.starts_with('-') { ' ' } else { ')' }).map_or(rest, |mode| mode.0));
    attributes.contains("strictfp")
        || modes.any(|mode| ["preserve", "positive", "dynamic"].iter().any(|word| mode.contains(word)))
}

/// Lets float operations be shared, but not folded. Fast ones keep their laws, unless they read a subnormal constant.
fn keep_floats(function: &mut Function) {
    for index in 0..function.code.len() {
        let instr = function.code[index];
        let mut constants = function.operands(&instr).iter().filter_map(|&operand| function.value(operand));
        let is_free =
            instr.head.flags.contains(Flags::FIELD) && !constants.any(|value| value.is_subnormal(instr.head.ty));
        if instr.head.ty.is_float() && instr.head.effect() == Effect::Pure && !is_free {
            function.code[index].head.flags.0 |= Flags::KEEP.0;
        }
    }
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
            return Err(Diagnostic::at(span, say::never_defined(name)).into());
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

fn module<'a>(text: &'a str, mut context: Context<'a>) -> Parsed<(Vec<Function>, Module)> {
    let (mut lexer, mut definitions) = (Lexer::new(text), Vec::new());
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
                        return Err(lexer.fault(say::outside_function()));
                    }
                    context.types.insert(lexer.name());
                }
                let first = lexer;
                let end = lexer.finish_statement(|at, _| {
                    context.block_address(at);
                    Ok(())
                })?;
                context.has_unusual_layout |= word == "target" && is_unusual_layout(&text[first.start..end]);
                if word == "attributes" {
                    let start = first.ahead().ahead().start.min(end);
                    context.groups.insert(first.ahead().word().to_owned(), Span::new(start, end));
                }
            }
            _ => return Err(lexer.expected(say::a_declaration())),
        }
    }
    let (mut functions, mut bodies, count) = (Vec::new(), Vec::new(), definitions.len());
    for mut definition in definitions {
        let attributes = &text[definition.body.attributes.range()];
        let is_strict = |word: &str| context.groups.get(word).is_some_and(|group| alter_floats(&text[group.range()]));
        if alter_floats(attributes) || attributes.split([' ', '{', '\t', '\r', '\n']).any(is_strict) {
            keep_floats(&mut definition.function);
        }
        if context.admits(&definition)? {
            functions.push(definition.function);
            bodies.push(definition.body);
        }
    }
    let Context { use_orders, groups, has_unusual_layout, .. } = context;
    Ok((functions, Module { skipped: count - bodies.len(), bodies, use_orders, groups, has_unusual_layout }))
}

pub(crate) fn parse(source: &Arc<String>, jobs: usize) -> Result<Program, Error> {
    let read = |batches| {
        let mut context = Context::default();
        context.lines.batches = batches;
        module(source, context)
    };
    let is_shared = jobs > 1 && source.len() >= THREADED_BYTES;
    let read = if is_shared { parallel::ahead(batches(source), |batches| read(Some(batches))) } else { read(None) };
    let (functions, module) = read.map_err(|fault| Error::in_source(vec![*fault], source))?;
    Ok(Program { extra: Some(Arc::new(module)), ..Program::new(functions, Notation::Llvm, super::DIALECT, source) })
}
