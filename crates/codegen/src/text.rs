//! What the languages with expressions share: turning steps into statements, with few temporaries.

use dagopt_core::{Extreme, Precedence, Printed, Relation};
use rustc_hash::FxHashMap;

use super::kernel::{Action, Array, Batch, Kernel, Part, Step, Term};
use super::names::{Namer, Scope};
use super::operator::{FloatOp, IntegerOp, Operator, relation_word};
use super::truth::{Logic, tested_slots, truth_values};

/// The most steps in one statement.
const STATEMENT_STEPS: usize = 8;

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
    /// The same, but it needs brackets wherever it is an operand. A third operand is `{c}`, and `{(a)}` is
    /// bracketed only if it is loose too.
    Loose(String),
    /// A call of a function with this definition, in which `{name}` stands for its name.
    Helper(String),
}

/// The templates here have `{a}` or `{A}` for their operand.
pub(super) trait Syntax {
    fn integer(&self, n: i64) -> String;
    fn float(&self, x: f64) -> String;
    fn integer_form(&self, op: IntegerOp) -> Form;
    fn float_form(&self, op: FloatOp) -> Form;
    /// A comparison that gives a truth value, which only choices and the logical operators take.
    fn comparison(&self, relation: Relation) -> Form;
    /// The logical operators: and, or, and the prefix for not.
    fn logic(&self) -> [&'static str; 3];
    /// `None` if no expression leaves a lazy arm alone, so that it takes a [`Statement::Branch`].
    fn choice(&self, is_lazy: bool) -> Option<Form>;
    /// Makes a subscript of a value.
    fn subscript(&self) -> &str;

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        indexed(array, subscripts, None)
    }

    /// The value of an input or an output at the current point of a batch.
    fn at_point(&self, name: &str, index: &str) -> String {
        format!("{name}[{index}]")
    }

    /// A call of one of the user's functions.
    fn call(&self, name: &str, arguments: &str) -> String {
        format!("{name}({arguments})")
    }

    /// Gives a constant in an arm of a choice its type.
    fn typed(&self) -> String {
        "{a}".into()
    }

    /// Gives what stands in for an element that is not read the type of one, if that needs saying.
    fn like_element(&self, _array: &Array) -> Option<String> {
        None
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
    /// The one assignment to a temporary that holds a truth value.
    Test {
        name: String,
        value: String,
    },
    /// Gives a temporary one of two values. `is_first` says whether that declares it.
    Branch {
        name: String,
        test: String,
        values: [String; 2],
        is_first: bool,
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
    /// Opens the loop of a batch, which the end of the function closes.
    Loop(&'a Batch),
}

pub(super) struct Writer<'a, S> {
    kernel: &'a Kernel,
    syntax: &'a S,
    pub namer: Namer,
    helper_names: FxHashMap<String, String>,
    /// The definitions of the helpers that the statements so far call.
    pub helpers: Vec<String>,
}

fn substitute(template: &str, operands: &[Printed]) -> String {
    let mut text = template.to_owned();
    for (operand, [plain, side, tight]) in
        operands.iter().zip([["{a}", "{(a)}", "{A}"], ["{b}", "{(b)}", "{B}"], ["{c}", "{(c)}", "{C}"]])
    {
        text = text.replace(plain, &operand.text);
        text = text.replace(side, &operand.within(Precedence::Comparison));
        text = text.replace(tight, &operand.within(Precedence::Atom));
    }
    text
}

/// Which steps are written inside the step that reads them. Only neighbours merge, so the order is kept.
fn inlined(steps: &[Step], uses: &[usize], most: usize, stands_alone: impl Fn(&Step) -> bool) -> Vec<bool> {
    let mut is_inlined = vec![false; steps.len()];
    let mut starts = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        let room = if step.action.has_value() { most } else { most + 1 };
        let mut start = index;
        while let Some(previous) = start.checked_sub(1)
            && uses[previous] == 1
            && !stands_alone(&steps[previous])
            && !step.is_lazy()
            && step.reads().any(|operand| operand == previous)
            && index - starts[previous] < room
        {
            is_inlined[previous] = true;
            start = starts[previous];
        }
        // Only the condition of a lazy choice is written inside it, which keeps its arms short.
        if step.is_lazy()
            && index > 0
            && step.operands[0] == Term::Step(index - 1)
            && uses[index - 1] == 1
            && !stands_alone(&steps[index - 1])
        {
            (is_inlined[index - 1], start) = (true, starts[index - 1]);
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
        let is_branch = |step: &Step| step.action == Action::Choose && self.syntax.choice(step.is_lazy()).is_none();
        // Compilers may fuse or widen the operations of one expression.
        let is_inlined = inlined(steps, &uses, if kernel.is_strict { 1 } else { STATEMENT_STEPS }, is_branch);
        let truths = truth_values(steps, kernel);
        let mut values: Vec<Option<Printed>> = vec![None; steps.len()];
        let (mut temporaries, mut free, mut declarations) = (vec![0; steps.len()], Vec::new(), Vec::new());
        let mut statements = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let mut operands: Vec<Printed> = step.operands.iter().map(|term| self.term(term, &values)).collect();
            let tested = tested_slots(step, truths[index]);
            for &slot in
                tested.iter().filter(|&&slot| !matches!(step.operands[slot], Term::Step(at) if truths[at].is_some()))
            {
                let sides = [operands[slot].clone(), self.term(&kernel.number(0), &values)];
                operands[slot] = self.write(self.syntax.comparison(Relation::Ne), "is_ne", &sides);
            }
            for operand in step.reads() {
                uses[operand] -= 1;
                if uses[operand] == 0 {
                    values[operand] = None;
                    free.extend((!is_inlined[operand] && truths[operand].is_none()).then_some(temporaries[operand]));
                }
            }
            if step.action == Action::Loop {
                // A value from before the loop is needed at every point, so its temporary is never free again.
                free.clear();
                uses[..index].iter_mut().for_each(|count| *count += 1);
            }
            if !step.action.has_value() {
                statements.push(self.effect(step, &operands));
                continue;
            }
            let value = match truths[index] {
                Some(logic) => Some(self.truth(logic, &operands)),
                None => self.value(step, &operands),
            };
            if is_inlined[index] {
                values[index] = value;
                continue;
            }
            temporaries[index] = truths[index].is_none().then(|| free.pop()).flatten().unwrap_or(declarations.len());
            let name = self.namer.temporary(temporaries[index]).to_owned();
            values[index] = Some(Printed::atom(name.clone()));
            let is_first = temporaries[index] == declarations.len();
            if is_first {
                declarations.push(statements.len());
            } else if let Statement::Declare { changes, .. } = &mut statements[declarations[temporaries[index]]] {
                *changes = true;
            }
            statements.push(match value.map(|value| value.text) {
                Some(value) if truths[index].is_some() => Statement::Test { name, value },
                Some(value) if is_first => Statement::Declare { name, value, changes: false },
                Some(value) => Statement::Assign { place: name, value },
                None => {
                    let [test, a, b] = [0, 1, 2].map(|slot| operands[slot].text.clone());
                    Statement::Branch { name, test, values: [a, b], is_first }
                }
            });
        }
        statements
    }

    /// `None` for a step that no expression can say.
    fn value(&mut self, step: &Step, operands: &[Printed]) -> Option<Printed> {
        Some(match step.action {
            Action::Apply(op @ Operator::Integer(integer)) => {
                self.write(self.syntax.integer_form(integer), op.word(), operands)
            }
            Action::Apply(op @ Operator::Float(float)) => {
                self.write(self.syntax.float_form(float), op.word(), operands)
            }
            Action::Choose => {
                let typed = |(operand, term): (&Printed, &Term)| match matches!(term, Term::Integer(_) | Term::Float(_))
                {
                    true => Printed::atom(substitute(&self.syntax.typed(), std::slice::from_ref(operand))),
                    false => operand.clone(),
                };
                let mut operands: Vec<Printed> = operands.iter().zip(&step.operands).map(typed).collect();
                if let Term::Lazy(lazy) = &step.operands[1]
                    && let Action::Load(array) = lazy.action
                    && let Some(template) = self.syntax.like_element(&self.kernel.arrays[array])
                {
                    operands[2] = Printed::atom(substitute(&template, &operands[2..]));
                }
                self.write(self.syntax.choice(step.is_lazy())?, "choose", &operands)
            }
            Action::Call(callee) => {
                let arguments: Vec<String> = operands.iter().map(|value| self.outward(value)).collect();
                let call = Printed::atom(self.syntax.call(&self.kernel.callees[callee].name, &arguments.join(", ")));
                Printed::atom(substitute(&self.syntax.returned(), &[call]))
            }
            Action::Load(array) if self.kernel.arrays[array].is_written() => {
                let element = Printed::atom(self.element(array, step, operands));
                self.inward(substitute(&self.syntax.snapshot(), &[element]))
            }
            Action::Load(array) => self.inward(self.element(array, step, operands)),
            Action::Store(_) | Action::Output(_) | Action::Part(_) | Action::Loop => return None,
        })
    }

    fn truth(&mut self, logic: Logic, operands: &[Printed]) -> Printed {
        let [and, or, not] = self.syntax.logic();
        let (form, word) = match logic {
            Logic::Compare(relation) => (self.syntax.comparison(relation), format!("is_{}", relation_word(relation))),
            Logic::And => (Form::Loose(format!("{{A}} {and} {{B}}")), String::new()),
            Logic::Or => (Form::Loose(format!("{{A}} {or} {{C}}")), String::new()),
            Logic::Not => (Form::Loose(format!("{not}{{A}}")), String::new()),
        };
        self.write(form, &word, operands)
    }

    fn effect(&self, step: &Step, operands: &[Printed]) -> Statement<'a> {
        let value = operands.last().map(|value| self.outward(value)).unwrap_or_default();
        match step.action {
            Action::Store(array) => {
                Statement::Assign { place: self.element(array, step, &operands[..operands.len() - 1]), value }
            }
            Action::Output(output) => match &self.kernel.batch {
                Some(batch) => {
                    Statement::Assign { place: self.syntax.at_point(&self.kernel.outputs[output], &batch.index), value }
                }
                None => Statement::Output { name: &self.kernel.outputs[output], value },
            },
            Action::Loop => Statement::Loop(self.kernel.batch.as_ref().expect("only a batch has a loop")),
            Action::Part(part) => Statement::Part(&self.kernel.parts[part]),
            Action::Apply(_) | Action::Choose | Action::Call(_) | Action::Load(_) => unreachable!("these have values"),
        }
    }

    fn inward(&self, text: String) -> Printed {
        Printed::atom(substitute(&self.syntax.inward(), &[Printed::atom(text)]))
    }

    fn outward(&self, value: &Printed) -> String {
        substitute(&self.syntax.outward(), std::slice::from_ref(value))
    }

    fn term(&mut self, term: &Term, values: &[Option<Printed>]) -> Printed {
        match term {
            Term::Step(step) => values[*step].clone().expect("a value lives until its last use"),
            Term::Lazy(step) => {
                let operands: Vec<Printed> = step.operands.iter().map(|term| self.term(term, values)).collect();
                self.value(step, &operands).expect("a lazy step is no choice")
            }
            Term::Input(input) => {
                let (name, batch) =
                    (&self.kernel.inputs[*input], self.kernel.batch.as_ref().filter(|batch| batch.varies[*input]));
                self.inward(batch.map_or_else(|| name.clone(), |batch| self.syntax.at_point(name, &batch.index)))
            }
            Term::Exact(digits) => Printed::atom(super::mathematica::exact(digits)),
            Term::Integer(n) => Printed::atom(self.syntax.integer(*n)),
            Term::Float(x) => Printed::atom(self.syntax.float(*x)),
            Term::Index(index) => Printed::atom(index.to_string()),
            Term::Element(array, indices) => {
                let subscripts: Vec<String> = indices.iter().map(u64::to_string).collect();
                self.inward(self.syntax.element(&self.kernel.arrays[*array], &subscripts))
            }
        }
    }

    fn element(&self, array: usize, step: &Step, operands: &[Printed]) -> String {
        let subscript = |(operand, term): (&Printed, &Term)| {
            let template = if let Term::Index(_) = term { "{a}" } else { self.syntax.subscript() };
            substitute(template, std::slice::from_ref(operand))
        };
        let subscripts: Vec<String> = operands.iter().zip(&step.operands).map(subscript).collect();
        self.syntax.element(&self.kernel.arrays[array], &subscripts)
    }

    /// `word` names the helper function, if the form needs one.
    fn write(&mut self, form: Form, word: &str, operands: &[Printed]) -> Printed {
        match form {
            Form::Minus => operands[0].negated(),
            Form::Sum(symbol) => operands[0].infix(&format!(" {symbol} "), Precedence::Sum, &operands[1]),
            Form::Product(symbol) => operands[0].infix(&format!(" {symbol} "), Precedence::Product, &operands[1]),
            Form::Template(template) => Printed::atom(substitute(&template, operands)),
            Form::Loose(template) => Printed::new(substitute(&template, operands), Precedence::Loose),
            Form::Helper(definition) => {
                let name = self.helper_names.entry(word.into()).or_insert_with(|| {
                    let name = self.namer.claim(&format!("{}_{word}", self.kernel.name), Scope::Global);
                    self.helpers.push(definition.replace("{name}", &name));
                    name
                });
                Printed::call(name, operands, ", ")
            }
        }
    }
}

/// An element in square brackets. In a batch the array has one dimension, with each element's points side by side.
pub(super) fn indexed(array: &Array, subscripts: &[String], batch: Option<&Batch>) -> String {
    let Some(batch) = batch else { return format!("{}[{}]", array.name, subscripts.join("][")) };
    let lengths = std::iter::once(0).chain(array.inner_lengths());
    let row = subscripts
        .iter()
        .zip(lengths)
        .fold(0, |row, (index, length)| row * length + index.parse::<u64>().expect("it is a constant"));
    let start = if row == 0 { String::new() } else { format!("{row} * {} + ", batch.count) };
    format!("{}[{start}{}]", array.name, batch.index)
}

/// The operands of a function in a template, each inside `wrapper`.
pub(super) fn arguments(arity: usize, wrapper: &str) -> String {
    let wrapped: Vec<String> = ["{a}", "{b}"][..arity].iter().map(|operand| wrapper.replace("{}", operand)).collect();
    wrapped.join(", ")
}

/// The condition on which a minimum or a maximum of `a` and `b` is `b`. In `or_is_nan`, `{}` stands for an operand.
pub(super) fn picks_second(extreme: Extreme, or_is_nan: &str) -> String {
    let or_is_nan = extreme.tested_slot.map_or(String::new(), |slot| or_is_nan.replace("{}", ["a", "b"][slot]));
    format!("b {} a{or_is_nan}", extreme.relation.symbol())
}

/// A subscript, in a language whose arrays begin at `first`.
pub(super) fn shifted(subscript: &str, first: u64) -> String {
    match subscript.parse::<u64>() {
        Ok(index) => (index + first).to_string(),
        Err(_) if first == 0 => subscript.into(),
        Err(_) => format!("{subscript} + {first}"),
    }
}
