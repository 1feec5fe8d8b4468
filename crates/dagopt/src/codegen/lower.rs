//! Turns a block into a kernel, or says what a function cannot express.
//!
//! Copies disappear, and so do operations on literals alone, which compilers would evaluate by rules of their own.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::kernel::{Action, Array, Callee, Kernel, Purpose, Step, Term};
use super::operator::Operator;
use super::{Ability, Language};
use crate::error::{Diagnostic, shorten};
use crate::flow::Guarded;
use crate::ir::eval::{self, Fault};
use crate::ir::{
    ACCURATE_POWER, ArrayUse, Failure, Function, Head, Instr, Math, Op, Operand, Relation, Role, Var, translate,
};
use crate::limits::FOLDED_BITS;
use crate::number::{Rational, Ty, Value, literal};
use crate::{EmitOptions, Precision, Program};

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
    is_stored: bool,
}

struct Lowering<'a> {
    function: &'a Function,
    guarded: Guarded,
    language: &'a Language,
    ty: Ty,
    kernel: Kernel,
    variables: Vec<Option<Known>>,
    /// How each array is used, and its place in the kernel unless it is local.
    arrays: FxHashMap<Var, (&'a ArrayUse, Option<usize>)>,
    callees: FxHashMap<u32, usize>,
    cells: BTreeMap<(Var, Box<[u64]>), Cell>,
    last_access: Option<usize>,
}

pub(super) fn lower(program: &Program, options: &EmitOptions, language: &Language) -> Lowered<Kernel> {
    let function = &*translate(&program.functions[0]);
    let (interface, signature, ty) = (function.sorted_interface(), program.signature(), program.arith.ty());
    let mut kernel = Kernel {
        name: options.name.clone().unwrap_or_else(|| "compute".into()),
        ty: match options.precision {
            _ if ty != Ty::REAL => ty,
            Precision::Single => Ty::F32,
            Precision::Double => Ty::F64,
        },
        is_strict: ty.is_float(),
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
    let mut variables = vec![None; function.variable_count()];
    for (index, input) in interface.inputs.iter().enumerate() {
        let term = if options.arrays { Term::Element(0, [index as u64].into()) } else { Term::Input(index) };
        variables[input.index()] = Some(Known::Term(term));
    }
    if options.arrays {
        kernel.arrays.push(Array::of_length("inputs", std::mem::take(&mut kernel.inputs).len(), Purpose::Inputs));
    }
    let mut arrays = FxHashMap::default();
    for array in &interface.arrays {
        arrays.insert(array.var, (array, (!array.is_local).then_some(kernel.arrays.len())));
        if !array.is_local {
            kernel.arrays.push(parameter(function, array, language)?);
        }
    }
    if options.arrays {
        kernel.arrays.push(Array::of_length("outputs", std::mem::take(&mut kernel.outputs).len(), Purpose::Outputs));
    }
    let mut callees = FxHashMap::default();
    for &(symbol, arity) in &interface.functions {
        callees.insert(symbol, kernel.callees.len());
        kernel.callees.push(Callee { name: function.symbol(symbol).into(), arity });
    }
    let cells = BTreeMap::new();
    let mut lowering = Lowering {
        function,
        guarded: Guarded::new(function, program.dialect),
        language,
        ty,
        kernel,
        variables,
        arrays,
        callees,
        cells,
        last_access: None,
    };
    let returned = lowering.block()?;
    lowering.finish(interface.outputs.iter().map(|&var| var.into()).chain(returned), options.arrays)
}

fn parameter(function: &Function, array: &ArrayUse, language: &Language) -> Lowered<Array> {
    let name = function.name(array.var);
    if language.needs_extents && array.extents[1..].contains(&None) {
        let message = format!("{} needs the length of a row of `{}`, which is unknown", language.title, shorten(name));
        return Err(Diagnostic::new(message)
            .with_help("only the first index may be computed; write `m[i*3 + j]`, or choose Python or Fortran"));
    }
    let is_forwarded = function.role(array.var).is(Role::SCRATCH) && array.has_constant_indices();
    let purpose = if array.is_written && !is_forwarded { Purpose::Written } else { Purpose::Read };
    Ok(Array { name: name.into(), extents: array.extents.clone(), purpose, varies: false })
}

impl Lowering<'_> {
    /// Returns the operand of the closing `return`.
    #[expect(clippy::wildcard_enum_match_arm, reason = "`compute` takes or refuses the rest")]
    fn block(&mut self) -> Lowered<Option<Operand>> {
        let function = self.function;
        for (index, instr) in function.code.iter().enumerate() {
            let place = |mut fault: Diagnostic| {
                fault.span = function.span(instr);
                fault
            };
            match instr.head.op {
                Op::Label | Op::Nop => {}
                Op::Return | Op::Halt => return Ok(function.operands(instr).first().copied()),
                Op::Store => self.store(instr).map_err(place)?,
                _ => {
                    let is_undefined = self.guarded.contains(index) && self.always_fails(instr);
                    let value = if is_undefined { Known::Undefined } else { self.compute(instr).map_err(place)? };
                    if let Some(dest) = instr.dest.some() {
                        self.variables[dest.index()] = Some(value);
                    }
                }
            }
        }
        Ok(None)
    }

    fn finish(mut self, outputs: impl Iterator<Item = Operand>, packed: bool) -> Lowered<Kernel> {
        for ((var, indices), cell) in std::mem::take(&mut self.cells) {
            let array = self.arrays[&var].1.filter(|&array| cell.is_stored && self.kernel.arrays[array].is_written());
            if let Some(array) = array {
                let operands = indices.iter().map(|&index| Term::Index(index)).chain([self.term(&cell.value)?]);
                self.access(Step::new(Action::Store(array), operands));
            }
        }
        for (index, output) in outputs.enumerate() {
            let value = self.term(&self.operand(output)?)?;
            self.push(if packed {
                Step::new(Action::Store(self.kernel.arrays.len() - 1), [Term::Index(index as u64), value])
            } else {
                Step::new(Action::Output(index), [value])
            });
        }
        Ok(self.kernel)
    }

    fn refusal(&self, what: &str) -> Diagnostic {
        Diagnostic::new(format!("a generated function in {} cannot have {what}", self.language.title))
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

    fn operand(&self, operand: Operand) -> Lowered<Known> {
        if let Some(value) = self.function.value(operand) {
            return Ok(Known::Constant(value.clone()));
        }
        let var = Var(operand.into());
        self.variables[var.index()].clone().ok_or_else(|| {
            let name = shorten(self.function.name(var));
            if self.arrays.contains_key(&var) {
                self.refusal(&format!("the array `{name}` as a number"))
            } else {
                self.refusal(&format!("`{name}`, which has no value unless a jump is taken"))
            }
        })
    }

    fn operands(&self, operands: &[Operand]) -> Lowered<SmallVec<[Known; 2]>> {
        operands.iter().map(|&operand| self.operand(operand)).collect()
    }

    fn term(&self, known: &Known) -> Lowered<Term> {
        match known {
            Known::Term(term) => Ok(term.clone()),
            // Any number will do, since the program fails wherever this one is chosen.
            Known::Undefined => Ok(self.kernel.number(0)),
            Known::Constant(Value::Int(n)) => Ok(Term::Integer(*n)),
            Known::Constant(value) if self.language.has(Ability::ExactNumbers) => {
                Ok(Term::Exact(literal::format(self.ty, value).into()))
            }
            Known::Constant(value) => {
                let is_single = self.ty == Ty::REAL && self.kernel.ty == Ty::F32;
                let x = if is_single { f64::from(value.to_f64() as f32) } else { value.to_f64() };
                if self.ty == Ty::REAL && (!x.is_finite() || x == 0.0 && !value.is_zero()) {
                    let digits = shorten(&literal::format(self.ty, value));
                    return Err(self.refusal(&match is_single {
                        true => format!("`{digits}`, which is out of the range of single precision"),
                        false => format!("`{digits}`, which is out of the range of double precision"),
                    }));
                }
                Ok(Term::Float(x))
            }
        }
    }

    fn terms(&self, values: &[Known]) -> Lowered<SmallVec<[Term; 2]>> {
        values.iter().map(|value| self.term(value)).collect()
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "`Operator::new` refuses what no generator has")]
    fn compute(&mut self, instr: &Instr) -> Lowered<Known> {
        let (head, operands) = (instr.head, self.function.operands(instr));
        let symbol = || shorten(self.function.symbol(head.aux));
        match head.op {
            Op::Copy => self.operand(operands[0]),
            Op::Load => self.load(instr),
            Op::Select => {
                let values = self.operands(operands)?;
                Ok(match &values[0] {
                    Known::Constant(condition) => values[1 + usize::from(condition.is_zero())].clone(),
                    Known::Term(_) | Known::Undefined => {
                        Known::Term(self.push(Step::new(Action::Choose, self.terms(&values)?)))
                    }
                })
            }
            Op::PureCall => {
                let callee = self.callees[&head.aux];
                if self.kernel.callees[callee].arity != operands.len() {
                    return Err(self.refusal(&format!("calls of `{}` with different numbers of arguments", symbol())));
                }
                let arguments = self.terms(&self.operands(operands)?)?;
                Ok(Known::Term(self.push(Step::new(Action::Call(callee), arguments))))
            }
            Op::Call | Op::CallParams => Err(self
                .refusal(&format!("a call of `{}`, which may have side effects", symbol()))
                .with_help(format!("if it takes numbers and has no side effects, say `--pure {}`", symbol()))),
            Op::Param => Err(self
                .refusal("`param`, for a call that may have side effects")
                .with_help("if the function has none, name it with `--pure`")),
            Op::Property | Op::PureProperty => Err(self.refusal(&format!("the property `{}`", symbol()))),
            Op::Address | Op::LoadPointer | Op::StorePointer => Err(self.refusal("a pointer")),
            Op::Read | Op::Write => Err(self
                .refusal(&format!("`{}`", head.op.symbol()))
                .with_help("a name that is never assigned is an input, and a live name is an output")),
            Op::Goto | Op::If(_) | Op::IfFalse(_) => {
                Err(self.refusal("a jump").with_help("generated functions are straight-line code"))
            }
            _ if head.clobbers() => Err(self.refusal(&format!("`{}` with side effects", head.op.symbol()))),
            _ => self.arithmetic(head.op, &self.operands(operands)?),
        }
    }

    /// Whether an instruction has no value for any input, as `1 / 0` and `a[-1]` have none.
    fn always_fails(&self, instr: &Instr) -> bool {
        let (op, operands) = (instr.head.op, self.function.operands(instr));
        let Ok(values) = self.operands(&operands[usize::from(op == Op::Load)..]) else { return false };
        let constants: Vec<Value> = values.iter().filter_map(Known::constant).collect();
        let needed = if op == Op::Select { &values[..1] } else { &values[..] };
        let divides_by_zero = || values[1].constant().is_some_and(|divisor| divisor.is_zero());
        needed.iter().any(|value| matches!(value, Known::Undefined))
            || op == Op::Load && constants.iter().any(|index| subscript(index).is_none())
            || match instr.head.failure() {
                Failure::ZeroDivisor => divides_by_zero(),
                Failure::Domain => constants.len() == values.len() && self.fold(op, &constants).is_err(),
                Failure::Never | Failure::Unknown => false,
            }
    }

    fn arithmetic(&mut self, op: Op, values: &[Known]) -> Lowered<Known> {
        let is_inexact = |constants: &Vec<Value>| {
            matches!(
                eval::apply(Head::new(op, self.ty), &constants.iter().collect::<Vec<_>>(), FOLDED_BITS),
                Err(Fault::Inexact | Fault::TooLarge)
            )
        };
        let is_exact = self.language.has(Ability::ExactNumbers);
        if let Some(constants) = values
            .iter()
            .map(Known::constant)
            .collect::<Option<Vec<_>>>()
            .filter(|constants| !(is_exact && is_inexact(constants)))
        {
            return self.fold(op, &constants).map(Known::Constant);
        }
        let (terms, last) = (self.terms(values)?, values.last().and_then(Known::constant));
        if op.is_division() && !self.ty.is_float() && last.as_ref().is_some_and(Value::is_zero) {
            return Err(self.refusal("a division by zero"));
        }
        let operator = match (op, Operator::new(op, self.ty)) {
            (Op::Math(Math::Floor | Math::Ceil), None) => return Ok(values[0].clone()),
            (Op::Math(Math::Sign), None) => {
                let zero = self.kernel.number(0);
                let [above, below] =
                    [Relation::Gt, Relation::Lt].map(|relation| self.apply(Op::Compare(relation), [&terms[0], &zero]));
                return Ok(Known::Term(self.apply(Op::Sub, [&above, &below])));
            }
            (Op::Math(function), None) => return Err(self.refusal(&format!("`{}` of an integer", function.name()))),
            (Op::Math(function), _) if self.language.lacks.contains(&function) => {
                return Err(self.refusal(&format!("`{}`, which its standard library lacks", function.name())));
            }
            (_, None) if op.needs_integers() && !self.ty.is_int() => {
                let refusal = self.refusal(&format!("`{}` on floating-point numbers", op.symbol()));
                return Err(refusal.with_help("for integers, say `--arith i32` or `--arith i64`"));
            }
            (_, operator) => operator.ok_or_else(|| self.refusal(&format!("`{}`", op.symbol())))?,
        };
        let term = match (op, last) {
            (Op::Pow, Some(exponent)) if exponent.is_zero() => return Ok(Known::Constant(Value::of(self.ty, 1))),
            (Op::Pow, Some(exponent)) if !is_exact => {
                self.power(&terms[0], &exponent).unwrap_or_else(|| self.apply(op, [&terms[0], &terms[1]]))
            }
            // A coefficient reads better in front.
            (Op::Mul, Some(_)) => self.apply(op, [&terms[1], &terms[0]]),
            _ => self.push(Step::new(Action::Apply(operator), terms)),
        };
        Ok(Known::Term(term))
    }

    fn fold(&self, op: Op, constants: &[Value]) -> Lowered<Value> {
        let (head, operands) = (Head::new(op, self.ty), constants.iter().collect::<Vec<_>>());
        let value = match eval::apply(head, &operands, FOLDED_BITS) {
            Err(Fault::Inexact) => eval::approximate(head, &operands),
            Err(Fault::TooLarge) => {
                let doubles = constants.iter().map(|value| Value::float(Ty::F64, value.to_f64())).collect::<Vec<_>>();
                let (head, doubles) = (Head::new(op, Ty::F64), doubles.iter().collect::<Vec<_>>());
                let double = eval::apply(head, &doubles, 0).or_else(|_| eval::approximate(head, &doubles));
                let rounded = double.ok().filter(|_| !op.needs_integers()).and_then(|double| double.to_rational());
                rounded.filter(|x| !x.is_zero()).map(Value::Real).ok_or(Fault::TooLarge)
            }
            value => value,
        };
        value.map_err(|fault| self.refusal(&format!("this `{}` of constants: {}", op.symbol(), fault.describe())))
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
        let mut product = base.clone();
        for bit in (0..whole.checked_ilog2().unwrap_or(0)).rev() {
            product = self.apply(Op::Mul, [&product, &product]);
            if whole >> bit & 1 == 1 {
                product = self.apply(Op::Mul, [&product, base]);
            }
        }
        if has_root {
            let root = self.apply(Op::Math(Math::Sqrt), [base]);
            product = if whole == 0 { root } else { self.apply(Op::Mul, [&product, &root]) };
        }
        let one = self.kernel.number(1);
        Some(if exponent.to_f64() < 0.0 { self.apply(Op::Div, [&one, &product]) } else { product })
    }

    /// The array of a load or a store, and its subscripts.
    fn place(&self, instr: &Instr, indices: &[Operand]) -> Lowered<(Var, Vec<Term>)> {
        let var = self.function.array(instr).ok_or_else(|| self.refusal("an array whose address is computed"))?;
        let name = || shorten(self.function.name(var));
        let same_rank = |(array, _): &&(&ArrayUse, _)| array.extents.len() == indices.len();
        if self.arrays.get(&var).filter(same_rank).is_none() {
            return Err(self.refusal(&format!("`{}` with different numbers of indices", name())));
        }
        let subscript = |index: &Known| match index.constant() {
            None => self.term(index),
            Some(value) => subscript(&value).map(Term::Index).ok_or_else(|| {
                self.refusal(&format!("`{}` as an index of `{}`", shorten(&literal::format(self.ty, &value)), name()))
                    .with_help(format!("an index is a whole number from 0 to {LAST_INDEX}"))
            }),
        };
        Ok((var, self.operands(indices)?.iter().map(subscript).collect::<Lowered<_>>()?))
    }

    fn load(&mut self, instr: &Instr) -> Lowered<Known> {
        let (var, subscripts) = self.place(instr, &self.function.operands(instr)[1..])?;
        let (usage, array) = self.arrays[&var];
        let constants = constant_subscripts(&subscripts);
        let key = constants.clone().filter(|_| usage.has_constant_indices()).map(|indices| (var, indices));
        if let Some(cell) = key.as_ref().and_then(|key| self.cells.get(key)) {
            return Ok(cell.value.clone());
        }
        let array = array.ok_or_else(|| self.refusal("an element that has no value unless a jump is taken"))?;
        let step = Step::new(Action::Load(array), subscripts);
        let value = Known::Term(match constants {
            _ if self.kernel.arrays[array].is_written() => self.access(step),
            Some(indices) => Term::Element(array, indices),
            None => self.push(step),
        });
        self.cells.extend(key.map(|key| (key, Cell { value: value.clone(), is_stored: false })));
        Ok(value)
    }

    fn store(&mut self, instr: &Instr) -> Lowered<()> {
        let operands = self.function.operands(instr);
        let (var, mut terms) = self.place(instr, &operands[1..operands.len() - 1])?;
        let (value, (usage, array)) = (self.operand(operands[operands.len() - 1])?, self.arrays[&var]);
        match (constant_subscripts(&terms), array) {
            (Some(indices), _) if usage.has_constant_indices() => {
                self.cells.insert((var, indices), Cell { value, is_stored: true });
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
