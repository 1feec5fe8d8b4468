//! Turns formulas into a kernel, or says what a function cannot express.
//!
//! Most operations on literals alone disappear, since compilers would evaluate them by rules of their own.

use std::collections::BTreeMap;

use dagopt_core::limits::FOLDED_BITS;
use dagopt_core::slopes::{Arithmetic, Doubles};
use dagopt_core::{
    ACCURATE_POWER, ArrayUse, Diagnostic, EmitOptions, Failure, Fault, Formulas, Function, Head, Math, Message, Node,
    Obstacle, Op, Program, Rational, Relation, Role, Ty, Value, Var, eval, literal, matches, power, shorten,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::kernel::{Action, Array, Callee, Kernel, Purpose, Step, Term};
use super::operator::Operator;
use super::survey::{adds_fragile_product, fragile_calls, sure_extents};
use super::{Ability, Language};
use crate::say;

type Lowered<T> = Result<T, Diagnostic>;

/// The largest constant subscript, so that it fits the default integer of every language.
const LAST_INDEX: i64 = i32::MAX as i64 - 1;

#[derive(Clone)]
enum Known {
    /// Still exact.
    Constant(Value),
    Term(Term),
    /// A guarded statement that always fails.
    Undefined,
}

impl Known {
    fn constant(&self) -> Option<Value> {
        if let Known::Constant(value) = self { Some(value.clone()) } else { None }
    }
}

/// An element of an array all of whose subscripts are constants. Such an element is as good as a variable.
struct Cell {
    value: Known,
    /// The parameter that gets the value in the end, if it has been stored.
    stored_to: Option<usize>,
}

#[derive(Clone, Copy)]
struct Storage<'a> {
    usage: &'a ArrayUse,
    /// Its place in the kernel, unless it is local.
    parameter: Option<usize>,
}

struct Lowering<'a> {
    language: &'a Language,
    ty: Ty,
    kernel: Kernel,
    /// One for each node so far.
    values: Vec<Known>,
    inputs: FxHashMap<&'a str, Term>,
    /// The last value of each result.
    assigned: FxHashMap<&'a str, usize>,
    arrays: FxHashMap<&'a str, Storage<'a>>,
    callees: FxHashMap<&'a str, usize>,
    cells: BTreeMap<(Var, Box<[u64]>), Cell>,
    last_access: Option<usize>,
}

pub(super) fn lower(program: &Program, options: &EmitOptions, language: &Language) -> Lowered<Kernel> {
    let function = &program.functions[0];
    let (interface, signature, ty) = (function.sorted_interface(), program.signature(), program.arith.ty());
    let (formulas, end) = Formulas::of(program);
    let sure_extents = sure_extents(&formulas);
    let mut kernel = Kernel {
        name: options.name.clone().unwrap_or_else(|| "compute".into()),
        ty: if ty == Ty::REAL { options.precision.ty() } else { ty },
        is_strict: ty.is_float(),
        may_fuse: !ty.is_float() && !adds_fragile_product(&formulas),
        fragile_calls: fragile_calls(&formulas),
        inputs: signature.inputs,
        arrays: Vec::new(),
        outputs: signature.outputs,
        callees: Vec::new(),
        body: Vec::new(),
        parts: Vec::new(),
        batch: None,
        is_header: options.header,
        first_index: options.indexes_from_one.into(),
    };
    let mut inputs = FxHashMap::default();
    for (index, input) in interface.inputs.iter().enumerate() {
        let term = if options.arrays { Term::Element(0, [index as u64].into()) } else { Term::Input(index) };
        inputs.insert(function.name(*input), term);
    }
    if options.arrays {
        kernel.arrays.push(Array::of_length("inputs", std::mem::take(&mut kernel.inputs).len(), Purpose::Inputs));
    }
    let mut arrays = FxHashMap::default();
    for array in &interface.arrays {
        let parameter_index = (!array.is_local).then_some(kernel.arrays.len());
        arrays.insert(function.name(array.var), Storage { usage: array, parameter: parameter_index });
        if !array.is_local {
            let mut parameter = parameter(function, array, language)?;
            if options.packed.contains(&parameter.name) {
                parameter.pattern = Some(Vec::new());
            }
            let is_uniform = options.uniform.iter().any(|pattern| matches(pattern, &parameter.name));
            if options.batch && !is_uniform {
                // A batch computes both arms of a choice.
                parameter.sure_extents.fill(u64::MAX);
            } else if let Some(sure) = sure_extents.get(parameter.name.as_str()) {
                parameter.sure_extents.iter_mut().zip(sure).for_each(|(extent, &sure)| *extent = sure);
            }
            kernel.arrays.push(parameter);
        }
    }
    if options.arrays {
        kernel.arrays.push(Array::of_length("outputs", std::mem::take(&mut kernel.outputs).len(), Purpose::Outputs));
    }
    let mut callees = FxHashMap::default();
    for &(symbol, arity) in &interface.functions {
        callees.insert(function.symbol(symbol), kernel.callees.len());
        kernel.callees.push(Callee { name: function.symbol(symbol).into(), arity });
    }
    let (values, cells, assigned) = Default::default();
    let mut lowering =
        Lowering { language, ty, kernel, values, inputs, assigned, arrays, callees, cells, last_access: None };

    for (node, mark) in formulas.nodes.iter().zip(&formulas.marks) {
        let is_undefined = mark.is_guarded && lowering.always_fails(node);
        let first_step = lowering.kernel.body.len();
        let value = if is_undefined { lowering.undefined(node) } else { lowering.node(node, mark.is_fragile) };
        lowering.kernel.body[first_step..].iter_mut().for_each(|step| step.is_fragile = mark.is_fragile);
        lowering.values.push(value.map_err(|fault| fault.placed(mark.span))?);
    }
    end.map_err(|obstacle| lowering.obstacle(function, obstacle))?;
    let outputs = interface.outputs.iter().map(|&var| lowering.last_value(function.name(var)));
    let mut outputs = outputs.collect::<Lowered<Vec<Known>>>()?;
    outputs.extend(formulas.returned.map(|value| lowering.values[value].clone()));
    lowering.finish(&outputs, options.arrays)
}

fn parameter(function: &Function, array: &ArrayUse, language: &Language) -> Lowered<Array> {
    let name = function.name(array.var);
    if language.needs_extents && array.extents[1..].contains(&None) {
        let message = say::unknown_row_length(language.title, name);
        return Err(Diagnostic::new(message).with_help(say::only_first_index_computed()));
    }
    let is_forwarded = function.role(array.var).is(Role::SCRATCH) && array.has_constant_indices();
    let purpose = if array.is_written && !is_forwarded { Purpose::Written } else { Purpose::Read };
    Ok(Array {
        name: name.into(),
        extents: array.extents.clone(),
        sure_extents: vec![0; array.extents.len()],
        purpose,
        varies: false,
        pattern: None,
    })
}

impl<'a> Lowering<'a> {
    /// What has no value of its own is undefined.
    fn node(&mut self, node: &'a Node, is_fragile: bool) -> Lowered<Known> {
        let values: SmallVec<[Known; 3]> = node.operands().iter().map(|&at| self.values[at].clone()).collect();
        Ok(match node {
            Node::Variable(name) => self.input(name)?,
            Node::Constant(number) => Known::Constant(number.value.clone()),
            Node::Choose(..) => match &values[0] {
                Known::Constant(condition) => values[1 + usize::from(condition.is_zero())].clone(),
                Known::Term(_) | Known::Undefined => {
                    Known::Term(self.push(Step::new(Action::Choose, self.terms(&values)?)))
                }
            },
            Node::Call(name, _) => {
                let callee = self.callees[name.as_str()];
                if self.kernel.callees[callee].arity != values.len() {
                    return Err(self.refusal(say::varying_arguments(name)));
                }
                Known::Term(self.push(Step::new(Action::Call(callee), self.terms(&values)?)))
            }
            Node::Load(array, _) => self.load(array, &values)?,
            Node::Store(array, indices, value) => {
                self.store(array, &values[..indices.len()], self.values[*value].clone())?;
                Known::Undefined
            }
            Node::Assign(name, value) => {
                self.assigned.insert(name, *value);
                Known::Undefined
            }
            Node::Negate(_) | Node::Binary(..) | Node::Math(..) | _ => {
                self.arithmetic(node.arithmetic().expect("only its caller gets numbered nodes"), &values, is_fragile)?
            }
        })
    }

    fn finish(mut self, outputs: &[Known], packed: bool) -> Lowered<Kernel> {
        for ((_, mut indices), cell) in std::mem::take(&mut self.cells) {
            if let Some(array) = cell.stored_to.filter(|&array| self.kernel.arrays[array].is_written()) {
                let packed = &mut self.kernel.arrays[array];
                if let Some(pattern) = &mut packed.pattern {
                    let place = pattern.len() as u64;
                    pattern.push(std::mem::replace(&mut indices, [place].into()));
                    (packed.extents, packed.sure_extents) = (vec![Some(place + 1)], vec![place + 1]);
                }
                let operands = indices.iter().map(|&index| Term::Index(index)).chain([self.term(&cell.value)?]);
                self.access(Step::new(Action::Store(array), operands));
            }
        }
        for (index, output) in outputs.iter().enumerate() {
            let value = self.term(output)?;
            self.push(if packed {
                Step::new(Action::Store(self.kernel.arrays.len() - 1), [Term::Index(index as u64), value])
            } else {
                Step::new(Action::Output(index), [value])
            });
        }
        Ok(self.kernel)
    }

    fn refusal(&self, what: Message) -> Diagnostic {
        Diagnostic::new(say::cannot_have(self.language.title, what))
    }

    fn push(&mut self, step: Step) -> Term {
        self.kernel.body.push(step);
        Term::Step(self.kernel.body.len() - 1)
    }

    /// Adds a step that keeps its place among the accesses to arrays that change.
    fn access(&mut self, step: Step) -> Term {
        let after = self.last_access.replace(self.kernel.body.len());
        self.push(Step { after, ..step })
    }

    /// The type must have the operator.
    fn apply<const N: usize>(&mut self, op: Op, operands: [&Term; N]) -> Term {
        let operator = Operator::new(op, self.ty).expect("the type has the operator");
        self.push(Step::new(Action::Apply(operator), operands.map(Term::clone)))
    }

    fn input(&self, name: &str) -> Lowered<Known> {
        self.inputs.get(name).cloned().map(Known::Term).ok_or_else(|| {
            let (is_array, name) = (self.arrays.contains_key(name), shorten(name));
            if is_array { self.refusal(say::array_as_number(name)) } else { self.refusal(say::value_needs_jump(name)) }
        })
    }

    fn last_value(&self, name: &str) -> Lowered<Known> {
        self.assigned.get(name).map_or_else(|| self.input(name), |&value| Ok(self.values[value].clone()))
    }

    fn term(&self, known: &Known) -> Lowered<Term> {
        match known {
            Known::Term(term) => Ok(term.clone()),
            // Any integer will do, since the program fails wherever this one is chosen.
            Known::Undefined if self.ty.is_int() => Ok(self.kernel.number(0)),
            Known::Undefined => Ok(Term::Float(f64::NAN)),
            Known::Constant(Value::Int(n)) => Ok(Term::Integer(*n)),
            Known::Constant(value) if self.language.has(Ability::ExactNumbers) => {
                Ok(Term::Exact(literal::format(self.ty, value).into()))
            }
            Known::Constant(value) => {
                let is_single = self.ty == Ty::REAL && self.kernel.ty == Ty::F32;
                let x = if is_single { f64::from(value.to_f64() as f32) } else { value.to_f64() };
                if matches!(value, Value::Real(_)) && (!x.is_finite() || x == 0.0 && !value.is_zero()) {
                    let digits = shorten(&literal::format(self.ty, value));
                    return Err(self.refusal(if is_single {
                        say::out_of_single_range(digits)
                    } else {
                        say::out_of_double_range(digits)
                    }));
                }
                Ok(Term::Float(x))
            }
        }
    }

    fn terms(&self, values: &[Known]) -> Lowered<SmallVec<[Term; 2]>> {
        values.iter().map(|value| self.term(value)).collect()
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "every operator is refused")]
    fn obstacle(&self, function: &Function, Obstacle { head, span }: Obstacle) -> Diagnostic {
        let symbol = || shorten(function.symbol(head.aux));
        let refusal = match head.op {
            Op::Load | Op::Store => self.refusal(say::computed_address()),
            Op::Call | Op::CallParams => {
                self.refusal(say::impure_call(symbol())).with_help(say::declare_pure(symbol()))
            }
            Op::Param => self.refusal(say::impure_param()).with_help(say::declare_function_pure()),
            Op::Property | Op::PureProperty => self.refusal(say::property(symbol())),
            Op::Address | Op::LoadPointer | Op::StorePointer => self.refusal(say::pointer()),
            Op::Read | Op::Write => self.refusal(say::code(head.op.symbol())).with_help(say::inputs_and_outputs()),
            Op::Goto | Op::If(_) | Op::IfFalse(_) => self.refusal(say::jump()).with_help(say::only_straight_code()),
            _ if head.clobbers() => self.refusal(say::impure_operator(head.op.symbol())),
            op => self.refusal(say::code(op.symbol())),
        };
        refusal.placed(span)
    }

    /// What stands for a guarded node that always fails. In floating point, `-1/0` and `0/0` are ways to write an
    /// infinity and NaN.
    fn undefined(&mut self, node: &Node) -> Lowered<Known> {
        let is_rounded = self.ty == Ty::REAL && !self.language.has(Ability::ExactNumbers);
        let values: Vec<Known> = node.operands().iter().map(|&at| self.values[at].clone()).collect();
        let Some(op) = node.arithmetic().filter(|&op| is_rounded && op != Op::Select && !op.needs_integers()) else {
            return Ok(Known::Undefined);
        };
        if let Some(constants) = values.iter().map(Known::constant).collect::<Option<Vec<_>>>() {
            return Ok(Known::Constant(self.in_floats(op, &constants)));
        }
        let operator = Operator::new(op, self.ty).expect("floats have the operator");
        Ok(Known::Term(self.push(Step::new(Action::Apply(operator), self.terms(&values)?))))
    }

    fn in_floats(&self, op: Op, constants: &[Value]) -> Value {
        let ty = self.kernel.ty;
        let [a, b] = [0, constants.len() - 1].map(|slot| Value::float(ty, constants[slot].to_f64()).to_f64());
        Value::float(ty, Doubles.apply(op, a, b))
    }

    /// Whether a node has no value for any input, as `1 / 0` and `a[-1]` have none.
    fn always_fails(&self, node: &Node) -> bool {
        let values: Vec<&Known> = node.operands().iter().map(|&at| &self.values[at]).collect();
        let constants: Vec<Value> = values.iter().filter_map(|value| value.constant()).collect();
        let needed = if let Node::Choose(..) = node { &values[..1] } else { &values[..] };
        let fails = |op| match Head::new(op, self.ty).failure() {
            Failure::ZeroDivisor => values[1].constant().is_some_and(|divisor| divisor.is_zero()),
            Failure::Domain => constants.len() == values.len() && self.fold(op, &constants).is_err(),
            Failure::Never | Failure::Unknown => false,
        };
        needed.iter().any(|value| matches!(value, Known::Undefined))
            || matches!(node, Node::Load(..)) && constants.iter().any(|index| subscript(index).is_none())
            || node.arithmetic().is_some_and(fails)
    }

    fn arithmetic(&mut self, op: Op, values: &[Known], is_fragile: bool) -> Lowered<Known> {
        let is_exact = self.language.has(Ability::ExactNumbers);
        if let Some(constants) = values.iter().map(Known::constant).collect::<Option<Vec<_>>>()
            && !self.is_left_to_target(op, &constants, is_fragile)
        {
            if self.ty == Ty::REAL && constants.iter().any(|constant| matches!(constant, Value::Float(_))) {
                return Ok(Known::Constant(self.in_floats(op, &constants)));
            }
            if is_fragile
                && !is_exact
                && let Some(value) = eval::rounded(op, self.kernel.ty, &Vec::from_iter(&constants))
            {
                return Ok(Known::Constant(value));
            }
            return self.fold(op, &constants).map(Known::Constant);
        }
        let (terms, last) = (self.terms(values)?, values.last().and_then(Known::constant));
        if op.is_division() && !self.ty.is_float() && last.as_ref().is_some_and(Value::is_zero) {
            return Err(self.refusal(say::a_division_by_zero()));
        }
        let operator = match (op, Operator::new(op, self.ty)) {
            (Op::Math(Math::Floor | Math::Ceil), None) => return Ok(values[0].clone()),
            (Op::Math(Math::Sign), None) => {
                let zero = self.kernel.number(0);
                let [above, below] =
                    [Relation::Gt, Relation::Lt].map(|relation| self.apply(Op::Compare(relation), [&terms[0], &zero]));
                return Ok(Known::Term(self.apply(Op::Sub, [&above, &below])));
            }
            (Op::Math(function), None) => return Err(self.refusal(say::function_of_integer(function.name()))),
            (Op::Math(function), _) if self.language.lacks.contains(&function) => {
                return Err(self.refusal(say::function_missing(function.name())));
            }
            (_, None) if op.needs_integers() && !self.ty.is_int() => {
                let refusal = self.refusal(say::integer_operator(op.symbol()));
                return Err(refusal.with_help(say::choose_integers()));
            }
            (_, operator) => operator.ok_or_else(|| self.refusal(say::code(op.symbol())))?,
        };
        let term = match (op, last) {
            (Op::Pow, Some(exponent)) if exponent.is_zero() => return Ok(Known::Constant(Value::of(self.ty, 1))),
            (Op::Pow, Some(exponent)) if !is_exact => {
                // Only a few powers have the same bits as a product.
                let exponent = if is_fragile { Value::float(self.kernel.ty, exponent.to_f64()) } else { exponent };
                self.power(&terms[0], &exponent).unwrap_or_else(|| self.apply(op, [&terms[0], &terms[1]]))
            }
            // A coefficient reads better in front.
            (Op::Mul, Some(_)) => self.apply(op, [&terms[1], &terms[0]]),
            _ => self.push(Step::new(Action::Apply(operator), terms)),
        };
        Ok(Known::Term(term))
    }

    /// Whether an operation on constants is written out. A function must give a constant the digits that it gives a
    /// variable, or else `log(x)/log(3)` would not be 1 at 3.
    fn is_left_to_target(&self, op: Op, constants: &[Value], is_fragile: bool) -> bool {
        if self.ty == Ty::REAL && constants.iter().any(|constant| matches!(constant, Value::Float(_))) {
            return false;
        }
        let operands = Vec::from_iter(constants);
        let fault = eval::apply(Head::new(op, self.ty), &operands, FOLDED_BITS).err();
        if self.language.has(Ability::ExactNumbers) {
            return matches!(fault, Some(Fault::Inexact | Fault::TooLarge));
        }
        let is_approximated = matches!(fault, Some(Fault::Inexact)) && op != Op::Math(Math::Sqrt);
        let needs_same_digits = is_fragile && !self.kernel.is_strict || self.language.has(Ability::Folding);
        is_approximated && needs_same_digits && eval::rounded(op, self.kernel.ty, &operands).is_some()
    }

    fn fold(&self, op: Op, constants: &[Value]) -> Lowered<Value> {
        let (head, operands) = (Head::new(op, self.ty), constants.iter().collect::<Vec<_>>());
        let value = match eval::apply(head, &operands, FOLDED_BITS) {
            Err(Fault::Inexact) => eval::approximate(head, &operands),
            Err(Fault::TooLarge) if !op.needs_integers() => {
                let doubles = constants.iter().map(|value| Value::float(Ty::F64, value.to_f64())).collect::<Vec<_>>();
                let (head, doubles) = (Head::new(op, Ty::F64), doubles.iter().collect::<Vec<_>>());
                let double = eval::apply(head, &doubles, 0).or_else(|_| eval::approximate(head, &doubles));
                let rounded = double.ok().and_then(|double| double.to_rational());
                rounded.filter(|x| !x.is_zero()).map(Value::Real).ok_or(Fault::TooLarge)
            }
            value => value,
        };
        value.map_err(|fault| self.refusal(say::failing_constants(op.symbol(), fault.describe())))
    }

    /// A power as multiplications, where they mean the same. The exponent is not zero.
    fn power(&mut self, base: &Term, exponent: &Value) -> Option<Term> {
        let (whole, has_root) = match exponent {
            Value::Int(n) => (n.unsigned_abs(), false),
            Value::Float(_) => (exponent.to_i64().filter(|n| matches!(n, -1..=2))?.unsigned_abs(), false),
            Value::Real(x) => {
                let halves = (x * &Rational::from(2)).to_i64()?.unsigned_abs();
                (halves <= 2 * ACCURATE_POWER).then_some((halves / 2, halves % 2 == 1))?
            }
        };
        let mut product = power(base, whole, |a, b| self.apply(Op::Mul, [a, b]));
        if has_root {
            let root = self.apply(Op::Math(Math::Sqrt), [base]);
            product = if whole == 0 { root } else { self.apply(Op::Mul, [&product, &root]) };
        }
        let one = self.kernel.number(1);
        Some(if exponent.to_f64() < 0.0 { self.apply(Op::Div, [&one, &product]) } else { product })
    }

    /// The subscripts of a load or a store.
    fn subscripts(&self, array: &str, indices: &[Known]) -> Lowered<Vec<Term>> {
        let name = || shorten(array);
        if self.arrays.get(array).is_none_or(|storage| storage.usage.extents.len() != indices.len()) {
            return Err(self.refusal(say::varying_indices(name())));
        }
        let subscript = |index: &Known| match index.constant() {
            None => self.term(index),
            Some(value) => subscript(&value).map(Term::Index).ok_or_else(|| {
                self.refusal(say::bad_index(literal::format(self.ty, &value), name()))
                    .with_help(say::index_range(LAST_INDEX))
            }),
        };
        indices.iter().map(subscript).collect()
    }

    fn load(&mut self, name: &str, indices: &[Known]) -> Lowered<Known> {
        let subscripts = self.subscripts(name, indices)?;
        let (Storage { usage, parameter: array }, constants) = (self.arrays[name], constant_subscripts(&subscripts));
        let key =
            if usage.has_constant_indices() { constants.clone().map(|indices| (usage.var, indices)) } else { None };
        if let Some(cell) = key.as_ref().and_then(|key| self.cells.get(key)) {
            return Ok(cell.value.clone());
        }
        let array = array.ok_or_else(|| self.refusal(say::element_needs_jump()))?;
        let step = Step::new(Action::Load(array), subscripts);
        let value = Known::Term(match constants {
            _ if self.kernel.arrays[array].is_written() => self.access(step),
            Some(indices) if self.kernel.arrays[array].is_sure_of(&step.operands) => Term::Element(array, indices),
            _ => self.push(step),
        });
        self.cells.extend(key.map(|key| (key, Cell { value: value.clone(), stored_to: None })));
        Ok(value)
    }

    fn store(&mut self, name: &str, indices: &[Known], value: Known) -> Lowered<()> {
        let mut terms = self.subscripts(name, indices)?;
        let Storage { usage, parameter: array } = self.arrays[name];
        match (constant_subscripts(&terms), array) {
            (Some(indices), _) if usage.has_constant_indices() => {
                self.cells.insert((usage.var, indices), Cell { value, stored_to: array });
            }
            (_, Some(array)) => {
                terms.push(self.term(&value)?);
                self.access(Step::new(Action::Store(array), terms));
            }
            (_, None) => unreachable!("a local array has constant indices"),
        }
        Ok(())
    }
}

fn subscript(index: &Value) -> Option<u64> {
    let whole = if index.is_zero() { Some(0) } else { index.to_i64() };
    whole.filter(|whole| (0..=LAST_INDEX).contains(whole)).map(|whole| whole as u64)
}

fn constant_subscripts(subscripts: &[Term]) -> Option<Box<[u64]>> {
    subscripts.iter().map(|term| if let Term::Index(index) = term { Some(*index) } else { None }).collect()
}
