//! A source file in one form for all languages: its functions, their statements and their variables.

use dagopt::{Error, Message};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::{Expressions, Id};
use crate::text::{Span, Text};
use crate::types::{Base, Precision, Type};
use crate::{Language, SourceOptions, say};

/// How many names a message lists.
pub(crate) const LISTED: usize = 12;

/// An index into [`Function::variables`].
pub(crate) type Var = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// Nothing sees it after the function returns.
    Local,
    Parameter,
    /// The function returns it.
    Result,
    /// It outlives the call, as a static variable does, or is another name for memory, as a reference is.
    Shared,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
}

/// One variable in a declaration.
pub(crate) struct Declarator {
    pub var: Var,
    pub span: Span,
    pub value: Option<Id>,
}

/// `if`, `else if` or `else`.
pub(crate) struct Arm {
    /// Where the condition stands, and the condition if it could be parsed.
    pub condition: Option<(Span, Option<Id>)>,
    pub body: Block,
}

/// The head of a loop that counts.
pub(crate) struct Count {
    pub name: String,
    /// Whether the counter exists only in the loop.
    pub is_own: bool,
    /// Zero where there is none.
    pub first: Option<Id>,
    pub limit: Id,
    pub includes_limit: bool,
    /// One where there is none.
    pub step: Option<Id>,
}

pub(crate) enum Kind {
    Expression(Id),
    Return(Option<Id>),
    Declaration(Vec<Declarator>),
    If(Vec<Arm>),
    /// Braces that only limit the scope of names.
    Block(Block),
    /// A statement that does nothing when it runs, and names no variable.
    Idle,
    /// One that a jump can reach.
    Labelled,
    /// Any other statement. The blocks within it may run any number of times.
    Other(Vec<Block>),
    Loop(Count, Block),
}

pub(crate) struct Statement {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Block {
    pub statements: Vec<Statement>,
    /// If the language allows only this one statement here: where the head before it ends.
    pub bare_after: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Function {
    /// Empty for statements outside any function.
    pub name: String,
    pub span: Span,
    /// In C, only the parameters are visible from the start.
    pub variables: Vec<Variable>,
    pub parameters: Vec<Var>,
    pub returns: Type,
    pub body: Block,
    /// The variables of the file or the class around it.
    pub outer: std::rc::Rc<FxHashMap<String, Type>>,
    /// The end of the last statement that a new declaration must follow.
    pub preamble_end: usize,
    /// A word in it that lets code reach variables in ways that cannot be followed.
    pub obstacle: Option<String>,
}

/// A macro, or a function that only returns an expression of its parameters.
pub(crate) struct Inline {
    /// `None` for a macro that takes no arguments.
    pub parameters: Option<Vec<String>>,
    pub body: Id,
    /// The type of a function's parameters and of its value.
    pub precision: Option<Precision>,
}

pub(crate) struct Unit {
    pub language: Language,
    pub options: SourceOptions,
    pub text: Text,
    pub expressions: Expressions,
    pub functions: Vec<Function>,
    /// The statements outside any function.
    pub script: Function,
    /// The names of types, and what the aliases among them stand for.
    pub type_names: FxHashSet<String>,
    pub aliases: FxHashMap<String, Type>,
    /// The type of each field, by the name of its structure and its own.
    pub fields: FxHashMap<(String, String), Type>,
    pub inlines: FxHashMap<String, Inline>,
    /// The functions that the text defines or declares. They are no macros, and none of the library's.
    pub defined: FxHashSet<String>,
    pub macros: FxHashSet<String>,
    /// The names that the text of some macro uses, which may then be read wherever the macro is.
    pub in_macros: FxHashSet<String>,
    /// What each imported name stands for, such as `numpy.sin`; `*` for the module of which all is imported.
    pub imports: FxHashMap<String, String>,
    /// The values of named constants.
    pub constants: FxHashMap<String, Id>,
    /// Whether it has complex numbers, or matrices that `*` multiplies, so that an unknown operand may be one.
    pub has_other_numbers: bool,
}

impl Unit {
    pub fn source(&self, id: Id) -> &str {
        &self.text.code[self.expressions.span(id)]
    }

    pub fn error(&self, id: Id, message: Message) -> Error {
        self.text.error(&self.expressions.span(id), message)
    }

    pub fn field(&self, owner: &Type, name: &str) -> Type {
        let Base::Record(record) = &owner.base else { return Type::default() };
        self.fields.get(&(record.clone(), name.to_owned())).cloned().unwrap_or_default()
    }

    /// A name as it is looked up.
    pub fn key(&self, name: &str) -> String {
        if self.language.is_fortran() { name.to_ascii_lowercase() } else { name.to_owned() }
    }
}

impl Function {
    pub fn add(&mut self, name: &str, ty: Type, storage: Storage) -> Var {
        self.variables.push(Variable { name: name.into(), ty, storage });
        self.variables.len() - 1
    }
}

impl Count {
    /// A longer loop is not unrolled.
    const MOST_TURNS: usize = 256;
    /// Nor is a loop within so many that are.
    pub const MOST_NESTED: usize = 2;

    /// The values of the counter, if `constant` knows the bounds and they are few.
    pub fn values(&self, mut constant: impl FnMut(Id) -> Option<i64>) -> Option<Vec<i64>> {
        let (first, step) = (self.first.map_or(Some(0), &mut constant)?, self.step.map_or(Some(1), &mut constant)?);
        let limit = constant(self.limit)?;
        let goes_on = |&i: &i64| i == limit && self.includes_limit || limit.cmp(&i) == step.cmp(&0);
        let values = std::iter::successors(Some(first), |i| i.checked_add(step)).take_while(goes_on);
        Some(values.take(Count::MOST_TURNS + 1).collect::<Vec<_>>())
            .filter(|all| step != 0 && all.len() <= Count::MOST_TURNS)
    }
}

impl Unit {
    pub fn no_such_function(&self) -> Error {
        let names: Vec<&str> = self
            .functions
            .iter()
            .map(|function| function.name.as_str())
            .filter(|name| !name.is_empty())
            .take(LISTED)
            .collect();
        let error = Error::new(say::name_one_function());
        if names.is_empty() { error } else { error.with_help(say::functions_are(names.join(", "))) }
    }
}
