//! What the languages with expressions share: turning steps into statements, with few temporaries.

use rustc_hash::FxHashMap;

use super::kernel::{Action, Array, Kernel, Part, Step, Term};
use super::names::{Namer, Scope};
use super::operator::{FloatOp, IntegerOp, Operator};

/// The most steps in one statement.
const STATEMENT_STEPS: usize = 8;
/// The width at which lines are broken.
const WIDTH: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Sum,
    Product,
    Signed,
    Atom,
}

#[derive(Clone)]
struct Expression {
    text: String,
    precedence: Precedence,
}

impl Expression {
    fn atom(text: String) -> Expression {
        Expression { precedence: if text.starts_with('-') { Precedence::Signed } else { Precedence::Atom }, text }
    }

    fn bracketed_if(&self, condition: bool) -> String {
        if condition { format!("({})", self.text) } else { self.text.clone() }
    }
}

/// How a language writes an operator.
pub(super) enum Form {
    /// `-a`.
    Minus,
    /// This symbol between the operands, binding as `+` does.
    Sum(&'static str),
    /// The same, binding as `*` does.
    Product(&'static str),
    /// `{a}` and `{b}` stand for the operands; `{A}` and `{B}` bracket them unless they are atoms. It must be an
    /// atom itself, and use each operand once.
    Template(String),
    /// A call of a function with this definition, in which `{name}` stands for its name.
    Helper(String),
}

/// The templates here have `{a}` or `{A}` for their operand.
pub(super) trait Syntax {
    fn integer(&self, n: i64) -> String;
    fn float(&self, x: f64) -> String;
    fn integer_form(&self, op: IntegerOp) -> Form;
    fn float_form(&self, op: FloatOp) -> Form;
    /// Makes a subscript of a value.
    fn subscript(&self) -> &str;

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        format!("{}[{}]", array.name, subscripts.join("]["))
    }

    /// Reads an element that may be overwritten later.
    fn snapshot(&self) -> String {
        "{a}".into()
    }

    /// Converts from the type of the parameters to that of the temporaries.
    fn inward(&self) -> String {
        "{a}".into()
    }

    fn outward(&self) -> String {
        "{a}".into()
    }

    /// Takes in the value of one of the user's functions.
    fn returned(&self) -> String {
        self.inward()
    }
}

pub(super) enum Statement<'a> {
    /// The first assignment to a temporary. `changes` says whether there are more.
    Declare {
        name: String,
        value: String,
        changes: bool,
    },
    /// To a temporary, or to an element.
    Assign {
        place: String,
        value: String,
    },
    Output {
        name: &'a str,
        value: String,
    },
    Part(&'a Part),
}

pub(super) struct Writer<'a, S> {
    kernel: &'a Kernel,
    syntax: &'a S,
    pub namer: Namer,
    helper_names: FxHashMap<Operator, String>,
    /// The definitions of the helpers that the statements so far call.
    pub helpers: Vec<String>,
}

fn substitute(template: &str, operands: &[Expression]) -> String {
    let mut text = template.to_owned();
    for (operand, [plain, tight]) in operands.iter().zip([["{a}", "{A}"], ["{b}", "{B}"]]) {
        text = text.replace(plain, &operand.text);
        text = text.replace(tight, &operand.bracketed_if(operand.precedence < Precedence::Atom));
    }
    text
}

fn infix(symbol: &str, precedence: Precedence, operands: &[Expression]) -> Expression {
    let (left, right) = (&operands[0], &operands[1]);
    // Fortran allows no sign after an operator.
    let right = right.bracketed_if(right.precedence <= precedence || right.text.starts_with('-'));
    let text = format!("{} {symbol} {right}", left.bracketed_if(left.precedence < precedence));
    Expression { text, precedence }
}

/// Which steps are written inside the step that reads them. Only neighbours merge, so the order is kept.
fn inlined(steps: &[Step], uses: &[usize], most: usize) -> Vec<bool> {
    let mut is_inlined = vec![false; steps.len()];
    let mut starts = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        let room = if step.action.has_value() { most } else { most + 1 };
        let mut start = index;
        while let Some(previous) = start.checked_sub(1)
            && uses[previous] == 1
            && step.reads().any(|operand| operand == previous)
            && index - starts[previous] < room
        {
            is_inlined[previous] = true;
            start = starts[previous];
        }
        starts.push(start);
    }
    is_inlined
}

impl<'a, S: Syntax> Writer<'a, S> {
    pub fn new(kernel: &'a Kernel, syntax: &'a S, namer: Namer) -> Self {
        Writer { kernel, syntax, namer, helper_names: FxHashMap::default(), helpers: Vec::new() }
    }

    pub fn statements(&mut self, steps: &[Step]) -> Vec<Statement<'a>> {
        let kernel = self.kernel;
        let mut uses = vec![0; steps.len()];
        steps.iter().flat_map(Step::reads).for_each(|operand| uses[operand] += 1);
        // Compilers may fuse or widen the operations of one expression.
        let is_inlined = inlined(steps, &uses, if kernel.is_strict { 1 } else { STATEMENT_STEPS });
        let mut values: Vec<Option<Expression>> = vec![None; steps.len()];
        let (mut temporaries, mut free, mut declarations) = (vec![0; steps.len()], Vec::new(), Vec::new());
        let mut statements = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let operands: Vec<Expression> = step.operands.iter().map(|term| self.term(term, &values)).collect();
            for operand in step.reads() {
                uses[operand] -= 1;
                if uses[operand] == 0 {
                    values[operand] = None;
                    free.extend((!is_inlined[operand]).then_some(temporaries[operand]));
                }
            }
            let value = match step.action {
                Action::Apply(op) => self.apply(op, &operands),
                Action::Call(callee) => {
                    let arguments: Vec<String> = operands.into_iter().map(|value| self.outward(value)).collect();
                    let call = Expression::atom(format!("{}({})", kernel.callees[callee].name, arguments.join(", ")));
                    Expression::atom(substitute(&self.syntax.returned(), &[call]))
                }
                Action::Load(array) if kernel.arrays[array].is_written() => {
                    let element = Expression::atom(self.element(array, step, &operands));
                    self.inward(substitute(&self.syntax.snapshot(), &[element]))
                }
                Action::Load(array) => self.inward(self.element(array, step, &operands)),
                Action::Store(array) => {
                    let (value, subscripts) = operands.split_last().expect("a store has a value");
                    statements.push(Statement::Assign {
                        place: self.element(array, step, subscripts),
                        value: self.outward(value.clone()),
                    });
                    continue;
                }
                Action::Output(output) => {
                    statements.push(Statement::Output {
                        name: &kernel.outputs[output],
                        value: self.outward(operands[0].clone()),
                    });
                    continue;
                }
                Action::Part(part) => {
                    statements.push(Statement::Part(&kernel.parts[part]));
                    continue;
                }
            };
            if is_inlined[index] {
                values[index] = Some(value);
                continue;
            }
            temporaries[index] = free.pop().unwrap_or(declarations.len());
            let name = self.namer.temporary(temporaries[index]).to_owned();
            values[index] = Some(Expression::atom(name.clone()));
            if let Some(Statement::Declare { changes, .. }) =
                declarations.get(temporaries[index]).map(|&at| &mut statements[at])
            {
                *changes = true;
                statements.push(Statement::Assign { place: name, value: value.text });
            } else {
                declarations.push(statements.len());
                statements.push(Statement::Declare { name, value: value.text, changes: false });
            }
        }
        statements
    }

    fn inward(&self, text: String) -> Expression {
        Expression::atom(substitute(&self.syntax.inward(), &[Expression::atom(text)]))
    }

    fn outward(&self, value: Expression) -> String {
        substitute(&self.syntax.outward(), &[value])
    }

    fn term(&self, term: &Term, values: &[Option<Expression>]) -> Expression {
        match term {
            Term::Step(step) => values[*step].clone().expect("a value lives until its last use"),
            Term::Input(input) => self.inward(self.kernel.inputs[*input].clone()),
            Term::Integer(n) => Expression::atom(self.syntax.integer(*n)),
            Term::Float(x) => Expression::atom(self.syntax.float(*x)),
            Term::Index(index) => Expression::atom(index.to_string()),
            Term::Element(array, indices) => {
                let subscripts: Vec<String> = indices.iter().map(u64::to_string).collect();
                self.inward(self.syntax.element(&self.kernel.arrays[*array], &subscripts))
            }
        }
    }

    fn element(&self, array: usize, step: &Step, operands: &[Expression]) -> String {
        let subscript = |(operand, term): (&Expression, &Term)| {
            let template = if let Term::Index(_) = term { "{a}" } else { self.syntax.subscript() };
            substitute(template, std::slice::from_ref(operand))
        };
        let subscripts: Vec<String> = operands.iter().zip(&step.operands).map(subscript).collect();
        self.syntax.element(&self.kernel.arrays[array], &subscripts)
    }

    fn apply(&mut self, op: Operator, operands: &[Expression]) -> Expression {
        if !self.helper_names.contains_key(&op) {
            let form = match op {
                Operator::Integer(op) => self.syntax.integer_form(op),
                Operator::Float(op) => self.syntax.float_form(op),
            };
            match form {
                Form::Minus => return Expression::atom(substitute("-{A}", operands)),
                Form::Sum(symbol) => return infix(symbol, Precedence::Sum, operands),
                Form::Product(symbol) => return infix(symbol, Precedence::Product, operands),
                Form::Template(template) => return Expression::atom(substitute(&template, operands)),
                Form::Helper(definition) => {
                    let name = self.namer.claim(&format!("{}_{}", self.kernel.name, op.word()), Scope::Global);
                    self.helpers.push(definition.replace("{name}", &name));
                    self.helper_names.insert(op, name);
                }
            }
        }
        let arguments: Vec<&str> = operands.iter().map(|operand| operand.text.as_str()).collect();
        Expression::atom(format!("{}({})", self.helper_names[&op], arguments.join(", ")))
    }
}

/// The operands of a function in a template, each inside `wrapper`.
pub(super) fn arguments(arity: usize, wrapper: &str) -> String {
    let wrapped: Vec<String> = ["{a}", "{b}"][..arity].iter().map(|operand| wrapper.replace("{}", operand)).collect();
    wrapped.join(", ")
}

/// Breaks text at spaces into lines of at most `width` bytes, or of one word.
pub(super) fn fill(text: &str, width: usize) -> Vec<&str> {
    let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
    for (next, _) in text.match_indices(' ').chain([(text.len(), "")]) {
        if next - start > width && end > start {
            lines.push(&text[start..end]);
            start = end + 1;
        }
        end = next;
    }
    lines.push(&text[start..]);
    lines
}

/// Appends a line, broken where it is long. Each piece but the last ends with `continuation`.
pub(super) fn push_line(out: &mut String, indent: usize, text: &str, continuation: &str) {
    let separator = format!("{continuation}\n{:1$}", "", indent + 4);
    out.push_str(&format!("{:indent$}{}\n", "", fill(text, WIDTH - indent).join(&separator)));
}

/// `open`, the items and `close` on one line if they fit, and else one item a line.
pub(super) fn listed(open: &str, items: &[String], close: &str, last_comma: &str) -> String {
    let line = format!("{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH || items.is_empty() {
        return line;
    }
    format!("{open}\n    {}{last_comma}\n{close}", items.join(",\n    "))
}
