//! A source file in one form for all languages: its functions, their statements and their variables.

use std::ops::Range;
use std::rc::Rc;

use dagopt::{Error, Message};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::{Expressions, Id};
use crate::header::Origin;
use crate::languages::Rules;
use crate::text::{Span, Text};
use crate::types::{Base, Type};
use crate::{SourceOptions, say};

/// How many names a message lists.
pub(crate) const LISTED: usize = 12;

/// An index into [`Function::variables`].
pub(crate) type Var = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Storage {
    /// Nothing sees it after the function returns.
    #[default]
    Local,
    Parameter,
    /// The function returns it.
    Result,
    /// It outlives the call, as a global variable or a member does.
    Static,
    /// It is another name for memory that may have any name, as a local reference is.
    Alias,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
    /// Whether its elements lie in memory that is not its own.
    pub is_pointer: bool,
    /// Whether the language says that no other name leads to its elements.
    pub is_restricted: bool,
    /// Whether it is one number that nothing may assign.
    pub is_read_only: bool,
    /// The value of a named constant.
    pub constant: Option<Id>,
}

/// Variables by their names.
pub(crate) type Names = Rc<FxHashMap<String, Variable>>;

/// One variable in a declaration.
pub(crate) struct Declarator {
    pub var: Var,
    pub span: Span,
    pub value: Option<Id>,
}

/// `if`, `else if` or `else`.
pub(crate) struct Arm {
    pub condition: Option<Statement>,
    pub body: Block,
    /// The `k` of `if nargout > k`.
    pub results_over: Option<i64>,
}

/// The head of a loop that counts.
pub(crate) struct Count {
    pub name: String,
    /// The counter, if it exists only in the loop.
    pub own: Option<Var>,
    /// Zero where there is none.
    pub first: Option<Id>,
    pub limit: Id,
    pub includes_limit: bool,
    /// One where there is none.
    pub step: Option<Id>,
}

/// A block that may run any number of times.
pub(crate) struct Loop {
    /// All that runs beside the body.
    pub head: Vec<Statement>,
    pub count: Option<Count>,
    pub body: Block,
}

/// What text that was not parsed can do. It can always run unknown code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// It reads the variables that it names.
    Read,
    /// It may also assign them.
    Assign,
    /// It may read and assign any variable, and declare new ones.
    Anything,
}

pub(crate) enum Kind {
    Expression(Id),
    Return(Option<Id>),
    Declaration(Vec<Declarator>),
    /// It says something about the variables that it names, and does nothing when it runs.
    Specification,
    If(Vec<Arm>),
    /// Braces that only limit the scope of names.
    Block(Block),
    Loop(Box<Loop>),
    /// It does nothing when it runs, and names no variable.
    Idle,
    /// A place that a jump can reach.
    Label,
    Opaque(Reach),
}

pub(crate) struct Statement {
    pub kind: Kind,
    pub span: Span,
    /// Whether it cannot be removed, since its block would be empty or since it prints its value.
    pub must_stay: bool,
}

#[derive(Default)]
pub(crate) struct Block {
    pub statements: Vec<Statement>,
    /// If the language allows only this one statement here: where the head before it ends.
    pub bare_after: Option<usize>,
}

/// Why a function is left whole. Each place is one in the file.
#[derive(Clone)]
pub(crate) enum Obstacle {
    /// It does not parse.
    Fault(Span),
    /// Its meaning depends on text that is not here, or on the compiler's flags.
    Hidden(Span),
    /// Where a compiler takes lines of any length, it reads what follows the last column. Otherwise it does not.
    LongLine(Span),
    /// It can be read, but not edited.
    Rigid(Span),
}

#[derive(Default)]
pub(crate) struct Function {
    /// Empty for statements outside any function.
    pub name: String,
    pub span: Span,
    /// In a language with block scopes, only the parameters are visible from the start.
    pub variables: Vec<Variable>,
    pub parameters: Vec<Var>,
    pub returns: Type,
    pub body: Block,
    /// The variables of the file or the class around it.
    pub outer: Names,
    /// Whether a class or a module that is not here may give a name of the library another meaning.
    pub is_open: bool,
    /// The end of the last statement that a new declaration must follow.
    pub preamble_end: usize,
    /// Whether its variables are declared before its statements, so that new ones should be too.
    pub declares_first: bool,
    /// Where the statements start before which old C allows no declaration. Empty if the function is no old C.
    pub late_statements: FxHashSet<usize>,
    pub obstacle: Option<Obstacle>,
}

/// A macro, or a function that only returns an expression of its parameters.
pub(crate) struct Inline {
    /// `None` for a macro that takes no arguments.
    pub parameters: Option<Vec<String>>,
    pub body: Id,
    /// The type of a function's parameters and of its value.
    pub ty: Option<Type>,
    /// From where on it is defined.
    pub start: usize,
}

/// Another name for a type.
pub(crate) struct Alias {
    pub ty: Type,
    /// The parts of the text that see one of its definitions.
    pub scopes: Vec<Range<usize>>,
}

pub(crate) struct Unit {
    pub rules: &'static Rules,
    pub options: SourceOptions,
    pub text: Text,
    pub origin: Origin,
    /// Whether it may be a pasted formula, which comes without its imports and declarations.
    pub is_pasted: bool,
    /// Whether a name that it does not declare may be a macro.
    pub has_hidden_macros: bool,
    pub expressions: Expressions,
    pub functions: Vec<Function>,
    /// The statements outside any function.
    pub script: Function,
    /// The names of types, and what the aliases among them stand for.
    pub type_names: FxHashSet<String>,
    pub aliases: FxHashMap<String, Alias>,
    /// The fields of each structure.
    pub records: FxHashMap<String, FxHashMap<String, Type>>,
    pub inlines: FxHashMap<String, Inline>,
    /// The names that the text defines or declares outside its functions. None of them is the library's.
    pub defined: FxHashSet<String>,
    pub enumerators: FxHashSet<String>,
    pub macros: FxHashSet<String>,
    /// The macros whose text an operator beside them could split.
    pub open_macros: FxHashSet<String>,
    /// The type of the value of each function that the text declares.
    pub returns: FxHashMap<String, Type>,
    /// What each imported name stands for, such as `numpy.sin`; `*` for the module of which all is imported.
    pub imports: FxHashMap<String, String>,
    /// The type that an assignment's annotation gives to its target.
    pub annotations: FxHashMap<Id, Type>,
}

/// Notes the type of a name. One with two types, as under `#if` or in two scopes, has none that can be relied on.
pub(crate) fn agree(types: &mut FxHashMap<String, Type>, name: &str, ty: Type) {
    let known = types.entry(name.into()).or_insert(ty.clone());
    if *known != ty {
        *known = Base::Other.into();
    }
}

impl Variable {
    pub fn new(name: &str, ty: Type, storage: Storage) -> Variable {
        Variable { name: name.into(), ty, storage, ..Variable::default() }
    }
}

impl Statement {
    pub fn new(kind: Kind, span: Span) -> Statement {
        Statement { kind, span, must_stay: false }
    }
}

impl Block {
    /// One statement with no brackets or keywords around it, after a head that ends here.
    pub fn bare(mut statements: Vec<Statement>, head_end: usize) -> Block {
        statements.iter_mut().for_each(|statement| statement.must_stay = true);
        Block { statements, bare_after: Some(head_end) }
    }

    /// Calls `visit` with each statement, also in the blocks and heads within it.
    pub fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        for statement in &self.statements {
            visit(statement);
            match &statement.kind {
                Kind::If(arms) => {
                    for arm in arms {
                        arm.condition.iter().for_each(&mut *visit);
                        arm.body.each(visit);
                    }
                }
                Kind::Block(inner) => inner.each(visit),
                Kind::Loop(inner) => {
                    inner.head.iter().for_each(&mut *visit);
                    inner.body.each(visit);
                }
                _ => {}
            }
        }
    }
}

impl Obstacle {
    pub fn span(&self) -> &Span {
        let (Obstacle::Fault(span) | Obstacle::Hidden(span) | Obstacle::LongLine(span) | Obstacle::Rigid(span)) = self;
        span
    }

    pub fn cause(&self, file: &str) -> Message {
        match self {
            Obstacle::Fault(_) => say::cannot_parse(),
            Obstacle::Hidden(span) => say::meaning_hidden(file[span.clone()].trim()),
            Obstacle::LongLine(_) => say::line_too_long(),
            Obstacle::Rigid(span) => say::cannot_edit(file[span.clone()].trim()),
        }
    }
}

impl Function {
    pub fn add(&mut self, variable: Variable) -> Var {
        self.variables.push(variable);
        self.variables.len() - 1
    }

    /// Keeps the first obstacle, unless that allows reading and the new one does not.
    pub fn hinder(&mut self, obstacle: Obstacle) {
        let allows_reading = |obstacle: &Obstacle| matches!(obstacle, Obstacle::Rigid(_));
        if self.obstacle.as_ref().is_none_or(|known| allows_reading(known) && !allows_reading(&obstacle)) {
            self.obstacle = Some(obstacle);
        }
    }
}

impl Count {
    /// A longer loop is not unrolled.
    const MOST_TURNS: usize = 256;
    /// Nor is a loop within so many that are.
    pub const MOST_NESTED: usize = 2;

    /// The values of the counter, if `constant` knows the bounds and they are few. The last one ends the loop.
    pub fn values(&self, mut constant: impl FnMut(Id) -> Option<i64>) -> Option<Vec<i64>> {
        let mut value = self.first.map_or(Some(0), &mut constant)?;
        let step = self.step.map_or(Some(1), &mut constant)?;
        let limit = constant(self.limit)?;
        let mut values = vec![value];
        while value == limit && self.includes_limit || limit.cmp(&value) == step.cmp(&0) {
            if values.len() > Count::MOST_TURNS {
                return None;
            }
            value = value.checked_add(step)?;
            values.push(value);
        }
        if step == 0 { None } else { Some(values) }
    }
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
        self.records.get(record).and_then(|fields| fields.get(name)).cloned().unwrap_or_default()
    }

    pub fn add_field(&mut self, record: &str, name: &str, ty: Type) {
        agree(self.records.entry(record.into()).or_default(), name, ty);
    }

    /// The macro or the function that a name stands for at this place.
    pub fn inline(&self, name: &str, at: usize) -> Option<&Inline> {
        self.inlines.get(name).filter(|inline| inline.start <= at)
    }

    /// A name as it is looked up.
    pub fn key(&self, name: &str) -> String {
        if self.rules.lexicon.ignores_case { name.to_ascii_lowercase() } else { name.to_owned() }
    }

    pub fn no_such_function(&self) -> Error {
        let named = self.functions.iter().map(|function| function.name.as_str()).filter(|name| !name.is_empty());
        let names: Vec<&str> = named.take(LISTED).collect();
        let error = Error::new(say::name_one_function());
        if names.is_empty() { error } else { error.with_help(say::functions_are(names.join(", "))) }
    }
}
