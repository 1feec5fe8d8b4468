//! A block as the values that the machine must compute, and the variables that must hold them in the end.

use dagopt_core::limits::{EXPLAINED_STATEMENTS, REGISTERS};
use dagopt_core::{
    Diagnostic, Error, Function, Instr, Notation, Op, Operand, Program, RegisterMachine, Relation, Role, Speller, Ty,
    Var, translate,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::say;

pub struct Value {
    /// `Input`, `Const`, or its operator.
    pub op: Op,
    /// The variable, the constant, or the name that the block gives it. An effect has none.
    pub name: String,
    /// For an element, its index comes last, and the array is not among them.
    pub operands: Vec<usize>,
    pub array: String,
    /// The values other than its operands that must be computed before it.
    pub after: Vec<usize>,
    /// The statement that computes it.
    pub text: String,
}

#[derive(Default)]
pub struct Values {
    /// Operands come first.
    pub all: Vec<Value>,
    pub results: Vec<(String, usize)>,
    /// Every name of the program, which no new temporary may take.
    pub names: FxHashSet<String>,
}

impl Value {
    pub fn is_leaf(&self) -> bool {
        matches!(self.op, Op::Input | Op::Const)
    }

    pub fn mnemonic(&self) -> Option<String> {
        let word = match self.op {
            Op::Add => "ADD",
            Op::Sub => "SUB",
            Op::Mul => "MUL",
            Op::Div => "DIV",
            Op::Rem => "MOD",
            Op::Pow => "POW",
            Op::Neg => "NEG",
            Op::And => "AND",
            Op::Or => "OR",
            Op::Xor => "XOR",
            Op::Shl => "SHL",
            Op::Shr => "SHR",
            Op::Load => "LD",
            Op::Store => "ST",
            Op::Read => "IN",
            Op::Write => "OUT",
            Op::Compare(Relation::Lt) => "LT",
            Op::Compare(Relation::Le) => "LE",
            Op::Compare(Relation::Gt) => "GT",
            Op::Compare(Relation::Ge) => "GE",
            Op::Compare(Relation::Eq) => "EQ",
            Op::Compare(Relation::Ne) => "NE",
            Op::Math(function) => function.name(),
            _ => return None,
        };
        Some(word.to_ascii_uppercase())
    }
}

struct Reader<'a> {
    function: &'a Function,
    speller: Speller<'a>,
    values: Values,
    current: FxHashMap<Operand, usize>,
    /// The last store, `read` or `write`, and the loads since then.
    last_effect: Option<usize>,
    loads: Vec<usize>,
}

impl Values {
    pub fn new(program: &Program, machine: RegisterMachine) -> Result<Values, Error> {
        if program.notation != Notation::Tac {
            return Err(Error::new(say::machine_needs_tac()));
        }
        let function = &*translate(&program.functions[0]);
        if !(1..=REGISTERS).contains(&machine.registers) || function.code.len() > EXPLAINED_STATEMENTS {
            return Err(Error::new(say::machine_limits(REGISTERS, EXPLAINED_STATEMENTS)));
        }
        let (values, current, last_effect, loads) = Default::default();
        let mut reader = Reader { function, speller: Speller::new(function), values, current, last_effect, loads };
        for instr in &function.code {
            reader.read(instr, machine.shifts && !program.arith.ty().is_float()).ok_or_else(|| {
                let fault = Diagnostic::at(function.span(instr), say::no_machine_instruction());
                let help = say::machine_takes();
                Error::in_source(vec![fault.with_help(help)], &program.source)
            })?;
        }
        let results = function.variables().filter(|&var| function.role(var).is(Role::RESULT));
        let results =
            results.filter_map(|var| Some((function.name(var).to_owned(), *reader.current.get(&var.into())?)));
        let mut values = Values { results: results.collect(), ..reader.values };
        values.names = function.variables().map(|var| function.name(var).to_owned()).collect();
        let register = |name: &&String| (0..machine.registers).any(|number| **name == format!("R{number}"));
        match values.names.iter().filter(register).min() {
            Some(name) => Err(Error::new(say::named_as_register(name))),
            None => Ok(values),
        }
    }

    pub fn operations(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.all.len()).filter(|&value| !self.all[value].is_leaf())
    }
}

/// The signed binary digits of a positive number, no two of them side by side: each sign and its place, highest first.
fn signed_digits(mut n: i128) -> Vec<(i128, u32)> {
    let mut digits = Vec::new();
    while n != 0 {
        let place = n.trailing_zeros();
        let sign = 2 - (n >> place) % 4;
        digits.insert(0, (sign, place));
        n -= sign << place;
    }
    digits
}

impl Reader<'_> {
    fn add(&mut self, op: Op, name: String, operands: Vec<usize>, text: String) -> usize {
        self.values.all.push(Value { op, name, operands, array: String::new(), after: Vec::new(), text });
        self.values.all.len() - 1
    }

    fn operand(&mut self, operand: Operand) -> usize {
        if let Some(&known) = self.current.get(&operand) {
            return known;
        }
        let name = self.speller.operand(operand).trim_matches(['(', ')']).to_owned();
        let leaf =
            self.add(if operand.var().is_some() { Op::Input } else { Op::Const }, name, Vec::new(), String::new());
        self.current.insert(operand, leaf);
        leaf
    }

    /// `x * factor` by Horner's rule on the digits: `x * 10` is `((x << 2) + x) << 1`.
    fn shifted_product(&mut self, x: usize, factor: i64, dest: Var) -> usize {
        let (name, digits, mut product) = (self.speller.operand(dest), signed_digits(factor.unsigned_abs().into()), x);
        let mut steps = Vec::new();
        for (index, &(_, place)) in digits.iter().enumerate() {
            let next = digits.get(index + 1);
            let count = place - next.map_or(0, |next| next.1);
            steps.extend(
                (count > 0).then(|| (Op::Shl, Some(self.add(Op::Const, count.to_string(), Vec::new(), String::new())))),
            );
            steps.extend(next.map(|next| (if next.0 > 0 { Op::Add } else { Op::Sub }, Some(x))));
        }
        for (op, second) in steps.into_iter().chain((factor < 0).then_some((Op::Neg, None))) {
            let [a, b] = [product, second.unwrap_or(product)].map(|value| &self.values.all[value].name);
            let text =
                if second.is_some() { format!("{name} = {a} {} {b}", op.symbol()) } else { format!("{name} = -{a}") };
            product = self.add(op, name.clone(), [product].into_iter().chain(second).collect(), text);
        }
        product
    }

    fn read(&mut self, instr: &Instr, shifts: bool) -> Option<()> {
        let (function, op) = (self.function, instr.head.op);
        let operands = function.operands(instr);
        let factor = |side: usize| {
            let factor = function.value(operands[side])?.to_i64().filter(|&factor| factor != 0)?;
            // A shift by the whole width would do nothing.
            (instr.head.ty == Ty::REAL || factor.unsigned_abs() < 1 << (instr.head.ty.width()? - 2))
                .then_some((factor, operands[1 - side]))
        };
        let product = (shifts && op == Op::Mul).then(|| factor(1).or_else(|| factor(0))).flatten();
        let value = match (op, operands, product) {
            _ if instr.head.clobbers() && !matches!(op, Op::Read | Op::Write) => return None,
            (Op::Copy, ..) => self.operand(operands[0]),
            (.., Some((factor, x))) => {
                let x = self.operand(x);
                self.shifted_product(x, factor, instr.dest)
            }
            (Op::Load, &[_, index], _) => self.operation(instr, &[index], function.array(instr)?.some()),
            (Op::Store, &[_, index, value], _) => self.operation(instr, &[value, index], function.array(instr)?.some()),
            (Op::Load | Op::Store, ..) => return None,
            _ => self.operation(instr, operands, None),
        };
        self.current.extend(instr.dest.some().map(|dest| (dest.into(), value)));
        (op == Op::Copy || product.is_some() || self.values.all[value].mnemonic().is_some()).then_some(())
    }

    fn operation(&mut self, instr: &Instr, operands: &[Operand], array: Option<Var>) -> usize {
        let (op, operands): (Op, Vec<usize>) =
            (instr.head.op, operands.iter().map(|&operand| self.operand(operand)).collect());
        let name = instr.dest.some().map_or(String::new(), |dest| self.speller.operand(dest));
        let (names, array_name): (Vec<&str>, _) = (
            operands.iter().map(|&operand| &*self.values.all[operand].name).collect(),
            array.map_or("", |array| self.function.name(array)),
        );
        let text = match (op, &names[..]) {
            (Op::Load, [index]) => format!("{name} = {array_name}[{index}]"),
            (Op::Store, [value, index]) => format!("{array_name}[{index}] = {value}"),
            (Op::Read, _) => format!("read {name}"),
            (Op::Write, [value]) => format!("write {value}"),
            (Op::Neg, [a]) => format!("{name} = -{a}"),
            (_, [a, b]) if op.is_infix() => format!("{name} = {a} {} {b}", op.symbol()),
            _ => format!("{name} = {}({})", op.symbol(), names.join(", ")),
        };
        let value = self.add(op, name, operands, text);
        let entry = &mut self.values.all[value];
        entry.array = array_name.to_owned();
        if op == Op::Load {
            entry.after.extend(self.last_effect);
            self.loads.push(value);
        } else if matches!(op, Op::Store | Op::Read | Op::Write) {
            entry.after.extend(self.last_effect.replace(value).into_iter().chain(self.loads.drain(..)));
        }
        value
    }
}
