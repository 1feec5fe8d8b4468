//! LLVM IR as text. The function has the signature of the one in C.

use std::collections::BTreeMap;

use dagopt_core::{Diagnostic, Math, Relation, Ty};

use super::header::Header;
use super::kernel::{Action, Array, Kernel, Purpose, Step, Term};
use super::lines::listed;
use super::names::Namer;
use super::operator::{FloatOp as F, IntegerOp as I, Library, Operator, relation_word};
use super::{Ability, Language, c_names};

pub(super) const LANGUAGE: Language = Language {
    title: "LLVM IR",
    names: c_names::RULES,
    needs_extents: true,
    lacks: &[],
    is_elementwise: false,
    abilities: &[Ability::MachineNumbers, Ability::Parts],
    write,
};

/// `sdiv` and `srem` are undefined for a divisor of zero, and for the least number over -1.
const DIVISION: &str = "\
define internal {ty} {name}({ty} %a, {ty} %b) alwaysinline {
  switch {ty} %b, label %other [ {ty} 0, label %zero {ty} -1, label %unit ]
zero:
  call void @llvm.trap()
  unreachable
unit:
  %negated = sub {ty} 0, %a
  ret {ty} {unit}
other:
  %result = {opcode} {ty} %a, %b
  ret {ty} %result
}
";

const POWER: &str = "\
define internal {ty} {name}({ty} %a, {ty} %b) {
start:
  %is_negative = icmp slt {ty} %b, 0
  %negated = sub {ty} 0, %b
  %size = select i1 %is_negative, {ty} %negated, {ty} %b
  br label %step
step:
  %n = phi {ty} [ %size, %start ], [ %next_n, %step ]
  %square = phi {ty} [ %a, %start ], [ %next_square, %step ]
  %power = phi {ty} [ 1, %start ], [ %next_power, %step ]
  %is_odd = trunc {ty} %n to i1
  %factor = select i1 %is_odd, {ty} %square, {ty} 1
  %next_power = mul {ty} %power, %factor
  %next_square = mul {ty} %square, %square
  %next_n = lshr {ty} %n, 1
  %is_done = icmp eq {ty} %next_n, 0
  br i1 %is_done, label %done, label %step
done:
  br i1 %is_negative, label %invert, label %end
invert:
  %inverse = call {ty} {divide}({ty} 1, {ty} %next_power)
  ret {ty} %inverse
end:
  ret {ty} %next_power
}
";

struct Module<'a> {
    kernel: &'a Kernel,
    ty: &'static str,
    /// The declaration or definition of each function that is called.
    functions: BTreeMap<String, String>,
    /// The body of the current function, and how many values it has named.
    code: String,
    count: usize,
}

fn write(kernel: &Kernel, header: &Header, _: Namer) -> Result<String, Diagnostic> {
    let ty = match kernel.ty {
        Ty::I32 => "i32",
        Ty::I64 => "i64",
        Ty::F32 => "float",
        _ => "double",
    };
    let mut module = Module { kernel, ty, functions: BTreeMap::new(), code: String::new(), count: 0 };
    let mut parameters: Vec<String> = kernel.inputs.iter().map(|name| format!("{ty} %{name}")).collect();
    parameters.extend(kernel.array_parameters().map(array_parameter));
    if kernel.result().is_none() {
        parameters.extend(kernel.outputs.iter().map(|name| format!("ptr %{name}")));
    }
    if let Some(work) = kernel.array_for(Purpose::Work) {
        module.line(&format!("%{} = alloca [{} x {ty}]", work.name, work.length()));
    }
    let start = format!("define {} @{}(", kernel.result().map_or("void", |_| ty), kernel.name);
    let mut sections = vec![header.comment(";")];
    sections.push(listed(&start, &parameters, ") nounwind", "") + &module.body(&kernel.body));
    for part in &kernel.parts {
        let parameters: Vec<String> = kernel.arrays_of(part).map(array_parameter).collect();
        let head = listed(&format!("define internal void @{}(", part.name), &parameters, ") noinline nounwind", "");
        sections.push(head + &module.body(&part.steps));
    }
    sections.extend(module.functions.into_values());
    Ok(sections.join("\n"))
}

fn array_parameter(array: &Array) -> String {
    format!("ptr noalias{} %{}", if array.is_written() { "" } else { " readonly" }, array.name)
}

impl Module<'_> {
    fn line(&mut self, instruction: &str) {
        self.code.extend(["  ", instruction, "\n"]);
    }

    /// No name of the user's has a dot.
    fn value(&mut self, instruction: String) -> String {
        self.count += 1;
        let name = format!("%t.{}", self.count);
        self.line(&format!("{name} = {instruction}"));
        name
    }

    fn body(&mut self, steps: &[Step]) -> String {
        let (mut values, mut returned) = (Vec::with_capacity(steps.len()), "void".to_owned());
        for step in steps {
            values.push(self.step(step, &values));
            if matches!(step.action, Action::Output(_)) && self.kernel.result().is_some() {
                returned = format!("{} {}", self.ty, values[values.len() - 1]);
            }
        }
        self.count = 0;
        format!(" {{\n{}  ret {returned}\n}}\n", std::mem::take(&mut self.code))
    }

    /// Returns the value that it gives or delivers.
    fn step(&mut self, step: &Step, values: &[String]) -> String {
        let (kernel, ty) = (self.kernel, self.ty);
        let eager = if step.action == Action::Choose { &step.operands[..1] } else { &step.operands[..] };
        let mut operands: Vec<String> = eager.iter().map(|term| self.term(term, values)).collect();
        match step.action {
            Action::Apply(Operator::Integer(op)) => return self.integer_operation(op, &operands),
            Action::Apply(Operator::Float(op)) => return self.float_operation(op, &operands),
            Action::Choose => return self.choice(step, &operands[0], values),
            Action::Call(callee) => {
                let callee = &kernel.callees[callee];
                let is_double = kernel.ty.is_float() && c_names::is_in_math_library(&callee.name, callee.arity);
                return if is_double {
                    self.call_on_doubles(&callee.name, &operands)
                } else {
                    self.call(&callee.name, ty, &operands)
                };
            }
            Action::Load(array) => {
                let address = self.computed_address(array, step, &operands);
                return self.value(format!("load {ty}, ptr {address}"));
            }
            Action::Store(array) => {
                let (subscripts, value) = operands.split_at(operands.len() - 1);
                let address = self.computed_address(array, step, subscripts);
                self.line(&format!("store {ty} {}, ptr {address}", value[0]));
            }
            Action::Output(_) if kernel.result().is_some() => {}
            Action::Output(output) => {
                self.line(&format!("store {ty} {}, ptr %{}", operands[0], kernel.outputs[output]))
            }
            Action::Loop => unreachable!("it has no batches"),
            Action::Part(part) => {
                let part = &kernel.parts[part];
                let arrays: Vec<String> = kernel.arrays_of(part).map(|array| format!("ptr %{}", array.name)).collect();
                self.line(&format!("call void @{}({})", part.name, arrays.join(", ")));
            }
        }
        operands.pop().unwrap_or_default()
    }

    fn choice(&mut self, step: &Step, condition: &str, values: &[String]) -> String {
        let zero = self.term(&self.kernel.number(0), values);
        if !step.is_lazy() {
            let [a, b] = [1, 2].map(|slot| self.term(&step.operands[slot], values));
            return self.select(Relation::Ne, [condition, &zero], [&a, &b]);
        }
        let (test, number) = (self.compare(Relation::Ne, condition, &zero), self.count);
        self.line(&format!("br i1 {test}, label %then.{number}, label %else.{number}"));
        let [a, b] = [("then", 1), ("else", 2)].map(|(label, slot)| {
            self.code.push_str(&format!("{label}.{number}:\n"));
            let value = self.term(&step.operands[slot], values);
            self.line(&format!("br label %end.{number}"));
            format!("[ {value}, %{label}.{number} ]")
        });
        self.code.push_str(&format!("end.{number}:\n"));
        self.value(format!("phi {} {a}, {b}", self.ty))
    }

    fn term(&mut self, term: &Term, values: &[String]) -> String {
        match term {
            Term::Step(step) => values[*step].clone(),
            Term::Lazy(step) => self.step(step, values),
            Term::Input(input) => format!("%{}", self.kernel.inputs[*input]),
            Term::Integer(n) => n.to_string(),
            Term::Exact(_) => unreachable!("its numbers are rounded"),
            Term::Float(x) if x.abs() < 1e15 && x.fract() == 0.0 => format!("{x:.1}"),
            Term::Float(x) => format!("0x{:016X}", x.to_bits()),
            Term::Index(index) => index.to_string(),
            Term::Element(array, indices) => {
                let address = self.address(*array, indices.iter().map(|index| format!("i64 {index}")).collect());
                self.value(format!("load {}, ptr {address}", self.ty))
            }
        }
    }

    fn address(&mut self, array: usize, subscripts: Vec<String>) -> String {
        let array = &self.kernel.arrays[array];
        let row = array.inner_lengths().rev().fold(self.ty.to_owned(), |row, length| format!("[{length} x {row}]"));
        self.value(format!("getelementptr inbounds {row}, ptr %{}, {}", array.name, subscripts.join(", ")))
    }

    fn computed_address(&mut self, array: usize, step: &Step, operands: &[String]) -> String {
        let ty = self.ty;
        let subscript =
            |(operand, term): (&String, &Term)| match (matches!(term, Term::Index(_)), self.kernel.ty.is_int()) {
                (true, _) => format!("i64 {operand}"),
                (_, true) => format!("{ty} {operand}"),
                _ => format!("i64 {}", self.value(format!("fptosi {ty} {operand} to i64"))),
            };
        let subscripts = operands.iter().zip(&step.operands).map(subscript).collect();
        self.address(array, subscripts)
    }

    /// Declares the function too, unless it is defined.
    fn call(&mut self, name: &str, ty: &str, operands: &[String]) -> String {
        let declaration = || format!("declare {ty} @{name}({})\n", vec![ty; operands.len()].join(", "));
        self.functions.entry(name.into()).or_insert_with(declaration);
        let arguments: Vec<String> = operands.iter().map(|operand| format!("{ty} {operand}")).collect();
        self.value(format!("call {ty} @{name}({})", arguments.join(", ")))
    }

    fn call_on_doubles(&mut self, name: &str, operands: &[String]) -> String {
        if self.kernel.ty == Ty::F64 {
            return self.call(name, "double", operands);
        }
        let widened: Vec<String> = operands.iter().map(|x| self.value(format!("fpext float {x} to double"))).collect();
        let result = self.call(name, "double", &widened);
        self.value(format!("fptrunc double {result} to float"))
    }

    /// Defines the helper for an integer operation, and returns its name.
    fn helper(&mut self, word: &str, definition: &str) -> String {
        let name = format!("dagopt.{word}");
        self.functions.insert(name.clone(), definition.replace("{ty}", self.ty).replace("{name}", &format!("@{name}")));
        self.functions.insert("llvm.trap".into(), "declare void @llvm.trap()\n".into());
        name
    }

    /// `unit` is the result for a divisor of -1.
    fn division_helper(&mut self, word: &str, unit: &str) -> String {
        self.helper(word, &DIVISION.replace("{unit}", unit).replace("{opcode}", &format!("s{word}")))
    }

    fn compare(&mut self, relation: Relation, a: &str, b: &str) -> String {
        let predicate = match (self.kernel.ty.is_int(), relation) {
            (true, Relation::Eq | Relation::Ne) => "icmp ",
            (true, _) => "icmp s",
            (false, Relation::Ne) => "fcmp u",
            (false, _) => "fcmp o",
        };
        self.value(format!("{predicate}{} {} {a}, {b}", relation_word(relation), self.ty))
    }

    /// `yes` if `a` stands in the relation to `b`, and else `no`.
    fn select(&mut self, relation: Relation, [a, b]: [&str; 2], [yes, no]: [&str; 2]) -> String {
        let (condition, ty) = (self.compare(relation, a, b), self.ty);
        self.value(format!("select i1 {condition}, {ty} {yes}, {ty} {no}"))
    }

    fn integer_operation(&mut self, op: I, operands: &[String]) -> String {
        let (ty, a, b) = (self.ty, operands[0].as_str(), operands[operands.len() - 1].as_str());
        let opcode = match op {
            I::Add => "add",
            I::Sub => "sub",
            I::Mul => "mul",
            I::And => "and",
            I::Or => "or",
            I::Xor => "xor",
            I::Neg => return self.value(format!("sub {ty} 0, {a}")),
            I::Shl | I::Shr => {
                let count = self.value(format!("and {ty} {b}, {}", self.kernel.width() - 1));
                return self.value(format!("{} {ty} {a}, {count}", if op == I::Shl { "shl" } else { "ashr" }));
            }
            I::Compare(relation) => return self.select(relation, [a, b], ["1", "0"]),
            I::Min => return self.select(Relation::Lt, [b, a], [b, a]),
            I::Max => return self.select(Relation::Gt, [b, a], [b, a]),
            I::Abs => {
                let negated = self.integer_operation(I::Neg, operands);
                return self.select(Relation::Lt, [a, "0"], [&negated, a]);
            }
            I::Div if b.parse::<i64>().is_ok_and(|divisor| divisor != -1) => "sdiv",
            I::Rem if b.parse::<i64>().is_ok_and(|divisor| divisor != -1) => "srem",
            I::Div | I::Rem => {
                let helper =
                    self.division_helper(Operator::Integer(op).word(), if op == I::Div { "%negated" } else { "0" });
                return self.call(&helper, ty, operands);
            }
            I::Pow => {
                let divide = format!("@{}", self.division_helper("div", "%negated"));
                let helper = self.helper("pow", &POWER.replace("{divide}", &divide));
                return self.call(&helper, ty, operands);
            }
        };
        self.value(format!("{opcode} {ty} {a}, {b}"))
    }

    fn float_operation(&mut self, op: F, operands: &[String]) -> String {
        let (ty, a, b) = (self.ty, operands[0].as_str(), operands[operands.len() - 1].as_str());
        let opcode = match op {
            F::Add => "fadd",
            F::Sub => "fsub",
            F::Mul => "fmul",
            F::Div => "fdiv",
            F::Library(Library::Fmod) => "frem",
            F::Neg => return self.value(format!("fneg {ty} {a}")),
            F::Compare(relation) => return self.select(relation, [a, b], ["1.0", "0.0"]),
            F::Extreme(extreme, _) => {
                let picked = self.select(extreme.relation, [b, a], [b, a]);
                let Some(slot) = extreme.tested_slot else { return picked };
                return self.select(Relation::Ne, [&operands[slot]; 2].map(String::as_str), [b, &picked]);
            }
            F::Sign => {
                let unless_positive = self.select(Relation::Lt, [a, "0.0"], ["-1.0", a]);
                return self.select(Relation::Gt, [a, "0.0"], ["1.0", &unless_positive]);
            }
            F::Library(function @ Library::Math(Math::Abs | Math::Sqrt | Math::Floor | Math::Ceil)) => {
                return self.call(&format!("llvm.{}.f{}", function.name(), self.kernel.width()), ty, operands);
            }
            F::Library(function) => return self.call_on_doubles(function.name(), operands),
        };
        self.value(format!("{opcode} {ty} {a}, {b}"))
    }
}
