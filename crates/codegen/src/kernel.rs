//! The function to be written: its parameters, and its steps in single assignment.

use dagopt_core::Ty;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::operator::Operator;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Term {
    /// The value of an earlier step of the same routine.
    Step(usize),
    Input(usize),
    Integer(i64),
    Float(f64),
    /// A whole number or a fraction, in a language that does not round.
    Exact(Box<str>),
    /// A constant subscript.
    Index(u64),
    /// An element of an array, which does not change between here and the step that gave it its value.
    Element(usize, Box<[u64]>),
    /// In an arm of a choice: a step that runs only if that arm is chosen. These nest only a few deep.
    Lazy(Box<Step>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Apply(Operator),
    /// The operands are the condition and the two arms.
    Choose,
    /// Calls one of the user's functions.
    Call(usize),
    /// Reads this array. The operands are the subscripts.
    Load(usize),
    /// Writes this array. The operands are the subscripts, then the value.
    Store(usize),
    Output(usize),
    /// Runs a part of a split function.
    Part(usize),
    /// All later steps run once for each point of a batch.
    Loop,
}

impl Action {
    pub fn has_value(self) -> bool {
        matches!(self, Action::Apply(_) | Action::Choose | Action::Call(_) | Action::Load(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Step {
    pub action: Action,
    pub operands: SmallVec<[Term; 2]>,
    /// The access to memory that must come before this one.
    pub after: Option<usize>,
    /// Whether it must be rounded as it stands.
    pub is_fragile: bool,
}

impl Step {
    pub fn new(action: Action, operands: impl IntoIterator<Item = Term>) -> Step {
        Step { action, operands: operands.into_iter().collect(), after: None, is_fragile: false }
    }

    /// Its operands, and those of its lazy steps.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let mut pending: SmallVec<[&Term; 4]> = self.operands.iter().rev().collect();
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            if let Term::Lazy(step) = term {
                pending.extend(step.operands.iter().rev());
            }
            Some(term)
        })
    }

    /// Its action, and those of its lazy steps.
    pub fn actions(&self) -> impl Iterator<Item = Action> {
        let lazy = self.terms().filter_map(|term| if let Term::Lazy(step) = term { Some(step.action) } else { None });
        std::iter::once(self.action).chain(lazy)
    }

    pub fn is_lazy(&self) -> bool {
        self.operands.iter().any(|term| matches!(term, Term::Lazy(_)))
    }

    /// The same step with other terms, and no place among the accesses.
    pub fn mapped(&self, map: &impl Fn(&Term) -> Term) -> Step {
        let mapped =
            |term: &Term| if let Term::Lazy(step) = term { Term::Lazy(step.mapped(map).into()) } else { map(term) };
        Step { is_fragile: self.is_fragile, ..Step::new(self.action, self.operands.iter().map(mapped)) }
    }

    /// The steps whose values it reads.
    pub fn reads(&self) -> impl Iterator<Item = usize> {
        self.terms().filter_map(|term| if let Term::Step(step) = term { Some(*step) } else { None })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// An array of the user's that is only read.
    Read,
    Written,
    /// Holds the scalar inputs.
    Inputs,
    Outputs,
    /// Holds the values that pass between the parts. It is local to the function.
    Work,
}

#[derive(Clone, Debug)]
pub(super) struct Array {
    pub name: String,
    /// The least length in each dimension, where that is known.
    pub extents: Vec<Option<u64>>,
    /// The same for the elements that are needed whatever is chosen. The array may end before the others.
    pub sure_extents: Vec<u64>,
    pub purpose: Purpose,
    /// Whether each element has one value for each point of a batch. Those stand side by side.
    pub varies: bool,
    /// If it is packed into one dimension, the subscripts in the program of each of its elements.
    pub pattern: Option<Vec<Box<[u64]>>>,
}

impl Array {
    pub fn of_length(name: &str, length: usize, purpose: Purpose) -> Array {
        Array {
            name: name.into(),
            extents: vec![Some(length as u64)],
            sure_extents: vec![length as u64],
            purpose,
            varies: false,
            pattern: None,
        }
    }

    pub fn length(&self) -> u64 {
        self.extents[0].unwrap_or(0)
    }

    /// Whether the array is sure to have the element at these subscripts.
    pub fn is_sure_of(&self, subscripts: &[Term]) -> bool {
        let is_inside =
            |(subscript, &extent): (&Term, &u64)| matches!(subscript, &Term::Index(index) if index < extent);
        subscripts.iter().zip(&self.sure_extents).all(is_inside)
    }

    /// The lengths in all dimensions but the first.
    pub fn inner_lengths(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.extents[1..].iter().flatten().copied()
    }

    pub fn is_written(&self) -> bool {
        !matches!(self.purpose, Purpose::Read | Purpose::Inputs)
    }

    pub fn is_users(&self) -> bool {
        matches!(self.purpose, Purpose::Read | Purpose::Written)
    }
}

/// A pure function that the user supplies.
#[derive(Clone, Debug)]
pub(super) struct Callee {
    pub name: String,
    pub arity: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub name: String,
    pub steps: Vec<Step>,
    /// The arrays and the functions that it uses, in order. It has no other parameters.
    pub arrays: Vec<usize>,
    pub callees: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Kernel {
    pub name: String,
    /// `real` has become `f64` or `f32`.
    pub ty: Ty,
    /// Whether each operation must be rounded as it stands.
    pub is_strict: bool,
    /// Whether a product and a sum may round only once.
    pub may_fuse: bool,
    /// The operators that must give the same digits in a batch as at one point.
    pub fragile_calls: FxHashSet<Operator>,
    pub inputs: Vec<String>,
    pub arrays: Vec<Array>,
    pub outputs: Vec<String>,
    pub callees: Vec<Callee>,
    pub body: Vec<Step>,
    pub parts: Vec<Part>,
    pub batch: Option<Batch>,
    /// Whether C goes into a header.
    pub is_header: bool,
    /// What is added to each subscript in Fortran.
    pub first_index: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Batch {
    /// The names of the number of points, and of the counter.
    pub count: String,
    pub index: String,
    /// Whether each input has one value for each point.
    pub varies: Vec<bool>,
}

impl Kernel {
    pub fn array_for(&self, purpose: Purpose) -> Option<&Array> {
        self.arrays.iter().find(|array| array.purpose == purpose)
    }

    pub fn array_parameters(&self) -> impl Iterator<Item = &Array> {
        self.arrays.iter().filter(|array| array.purpose != Purpose::Work)
    }

    pub fn arrays_of<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a Array> {
        part.arrays.iter().map(|&array| &self.arrays[array])
    }

    pub fn callees_of<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a Callee> {
        part.callees.iter().map(|&callee| &self.callees[callee])
    }

    /// The output that is the value of the function, in languages that can return only one.
    pub fn result(&self) -> Option<&str> {
        if let ([only], None) = (&self.outputs[..], &self.batch) { Some(only) } else { None }
    }

    /// The inputs and arrays that are parameters although no step uses them.
    pub fn unused_parameters(&self) -> Vec<&str> {
        let mut is_read = vec![false; self.inputs.len()];
        for term in self.body.iter().flat_map(Step::terms) {
            if let Term::Input(input) = term {
                is_read[*input] = true;
            }
        }
        let used = arrays_used(self.body.iter().chain(self.parts.iter().flat_map(|part| &part.steps)));
        let inputs = self.inputs.iter().zip(is_read).filter(|(_, is_read)| !is_read).map(|(name, _)| name.as_str());
        let arrays = self.arrays.iter().enumerate().filter(|(index, _)| used.binary_search(index).is_err());
        inputs.chain(arrays.map(|(_, array)| array.name.as_str())).collect()
    }

    /// The batch, if the array has a value for each of its points.
    pub fn batch_of(&self, array: &Array) -> Option<&Batch> {
        if array.varies { self.batch.as_ref() } else { None }
    }

    pub fn input_varies(&self, input: usize) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.varies[input])
    }

    /// Whether a function of floats computes in doubles and then rounds, which gives the same bits everywhere.
    pub fn widens_calls(&self) -> bool {
        self.ty == Ty::F32 && self.is_strict
    }

    /// For a language that passes arrays by value: those that the function takes, and those that it makes itself.
    pub fn taken_and_made_arrays(&self) -> (Vec<&Array>, Vec<&Array>) {
        let is_made = |&index: &usize| {
            self.arrays[index].is_written() && !self.arrays[index].extents.contains(&None) && !self.is_read(index)
        };
        let (made, taken): (Vec<usize>, Vec<usize>) = (0..self.arrays.len()).partition(is_made);
        [taken, made].map(|list| list.into_iter().map(|index| &self.arrays[index]).collect()).into()
    }

    fn is_read(&self, array: usize) -> bool {
        let reads = |step: &Step| {
            step.actions().any(|action| action == Action::Load(array))
                || step.terms().any(|term| matches!(term, Term::Element(own, _) if *own == array))
        };
        self.body.iter().any(reads)
    }

    pub fn number(&self, n: i32) -> Term {
        if self.ty.is_int() { Term::Integer(n.into()) } else { Term::Float(n.into()) }
    }

    pub fn has_choice(&self) -> bool {
        self.body.iter().chain(self.parts.iter().flat_map(|part| &part.steps)).any(|step| step.action == Action::Choose)
    }

    pub fn width(&self) -> u32 {
        if matches!(self.ty, Ty::I32 | Ty::F32) { 32 } else { 64 }
    }

    /// The shortest digits that read back as `x`, with a point or an exponent.
    pub fn digits(&self, x: f64) -> String {
        if self.ty == Ty::F32 { format!("{:?}", x as f32) } else { format!("{x:?}") }
    }
}

/// In order, each once.
pub(super) fn arrays_used<'a>(steps: impl Iterator<Item = &'a Step>) -> Vec<usize> {
    let mut used = std::collections::BTreeSet::new();
    for step in steps {
        for action in step.actions() {
            if let Action::Load(array) | Action::Store(array) = action {
                used.insert(array);
            }
        }
        for term in step.terms() {
            if let Term::Element(array, _) = term {
                used.insert(*array);
            }
        }
    }
    used.into_iter().collect()
}
