//! Rust, with nothing but the standard library.

use dagopt_core::{Diagnostic, Math, Relation, Ty};

use super::header::Header;
use super::kernel::{Array, Batch, Callee, Kernel, Purpose};
use super::lines::{listed, push_line};
use super::names::{Namer, Rules, Scope, is_listed};
use super::operator::{FloatOp as F, IntegerOp as I, Library, Operator};
use super::text::{Form, Statement, Syntax, Writer, arguments, indexed, picks_second};
use super::{Ability, Language};

pub(super) const LANGUAGE: Language = Language {
    title: "Rust",
    names: Rules {
        is_reserved: |name, scope| is_listed(KEYWORDS, name) || scope == Scope::Global && name == "main",
        allows_letter: |_| false,
        allows_leading_underscore: true,
        ignores_case: false,
        longest: 255,
    },
    needs_extents: true,
    lacks: &[Math::Erf, Math::Erfc, Math::Gamma],
    is_elementwise: false,
    abilities: &[Ability::MachineNumbers, Ability::Parts, Ability::Batches],
    write,
};

/// Of every edition, with the variants of the prelude, which are patterns.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield Some None Ok Err";

const ALLOWED: &str = "#[allow(non_snake_case, unused_variables, clippy::all)]";

/// The standard library's own overflow near the largest double, and its `atanh` loses digits near -1. Above 1e8,
/// `sqrt(x*x + 1)` and `sqrt(x*x - 1)` round to `x`.
const ASINH: &str = "let x = a.abs();\n\
    let size = if x > 1e8 { x.ln() + std::f64::consts::LN_2 } else { (x + x * x / (1.0 + (x * x + 1.0).sqrt())).ln_1p() };\n\
    size.copysign(a)";
const ACOSH: &str = "let x = if a < 1.0 { f64::NAN } else { a - 1.0 };\n\
    if a > 1e8 { a.ln() + std::f64::consts::LN_2 } else { (x + (x * (x + 2.0)).sqrt()).ln_1p() }";
const ATANH: &str = "let x = a.abs();\n(0.5 * (2.0 * x / (1.0 - x)).ln_1p()).copysign(a)";

struct Rust<'a> {
    kernel: &'a Kernel,
    ty: String,
}

fn write(kernel: &Kernel, header: &Header, namer: Namer) -> Result<String, Diagnostic> {
    let rust = Rust { kernel, ty: format!("{}{}", if kernel.ty.is_int() { 'i' } else { 'f' }, kernel.width()) };
    let mut writer = Writer::new(kernel, &rust, namer);
    let mut sections = vec![header.comment("//"), rust.main(writer.statements(&kernel.body))];
    for part in &kernel.parts {
        let mut parameters: Vec<String> = kernel.arrays_of(part).map(|array| rust.array(array)).collect();
        parameters.extend(kernel.callees_of(part).map(|callee| rust.callee(callee, "&")));
        let head = listed(&format!("fn {}(", part.name), &parameters, ") {", ",");
        let (checks, body) = (length_checks(kernel.arrays_of(part)), rust.body(writer.statements(&part.steps)));
        sections.push(format!("{ALLOWED}\n#[inline(never)]\n{head}\n{checks}{body}}}\n"));
    }
    sections.append(&mut writer.helpers);
    Ok(sections.join("\n"))
}

/// One check of a slice spares all those of its elements.
fn length_checks<'a>(arrays: impl Iterator<Item = &'a Array>) -> String {
    let slices = arrays.filter(|array| array.is_users() && !array.varies && array.sure_extents[0] > 0);
    slices.map(|array| format!("    assert!({}.len() >= {});\n", array.name, array.sure_extents[0])).collect()
}

impl Rust<'_> {
    fn array(&self, array: &Array) -> String {
        let lengths = if array.varies { Vec::new() } else { array.inner_lengths().rev().collect() };
        let row = lengths.iter().fold(self.ty.clone(), |row, length| format!("[{row}; {length}]"));
        let length = if array.is_users() || array.varies { String::new() } else { format!("; {}", array.length()) };
        format!("{}: &{}[{row}{length}]", array.name, if array.is_written() { "mut " } else { "" })
    }

    fn callee(&self, callee: &Callee, reference: &str) -> String {
        let ty = self.ty.as_str();
        format!("{}: {reference}impl Fn({}) -> {ty}", callee.name, vec![ty; callee.arity].join(", "))
    }

    fn main(&self, statements: Vec<Statement>) -> String {
        let (kernel, ty) = (self.kernel, self.ty.as_str());
        let mut parameters = Vec::from_iter(kernel.batch.as_ref().map(|batch| format!("{}: usize", batch.count)));
        let input = |(index, name): (usize, &String)| {
            if kernel.input_varies(index) { format!("{name}: &[{ty}]") } else { format!("{name}: {ty}") }
        };
        parameters.extend(kernel.inputs.iter().enumerate().map(input));
        parameters.extend(kernel.array_parameters().map(|array| self.array(array)));
        if kernel.batch.is_some() {
            parameters.extend(kernel.outputs.iter().map(|name| format!("{name}: &mut [{ty}]")));
        }
        parameters.extend(kernel.callees.iter().map(|callee| self.callee(callee, "")));
        let (close, returned) = match &kernel.outputs[..] {
            all if all.is_empty() || kernel.batch.is_some() => (") {".into(), None),
            [only] => (format!(") -> {ty} {{"), Some(only.clone())),
            all => {
                let types = vec![self.ty.clone(); all.len()];
                (listed(") -> (", &types, ") {", ","), Some(format!("({})", all.join(", "))))
            }
        };
        let mut out = format!("{ALLOWED}\n{}\n", listed(&format!("pub fn {}(", kernel.name), &parameters, &close, ","));
        out.push_str(&length_checks(kernel.arrays.iter()));
        if let Some(work) = kernel.array_for(Purpose::Work) {
            out.push_str(&format!("    let {} = &mut [0_{ty}; {}];\n", work.name, work.length()));
        }
        if let Some(Batch { count, varies, .. }) = &kernel.batch {
            // Slices of a known length need no checks in the loop.
            let inputs = kernel.inputs.iter().zip(varies).filter(|input| *input.1).map(|input| (input.0, "", 1));
            let rows = |array: &'_ Array| array.length() * array.inner_lengths().product::<u64>();
            let arrays = kernel
                .arrays
                .iter()
                .filter(|array| array.varies)
                .map(|array| (&array.name, if array.is_written() { "mut " } else { "" }, rows(array)));
            for (name, access, rows) in inputs.chain(arrays).chain(kernel.outputs.iter().map(|name| (name, "mut ", 1)))
            {
                let length = if rows == 1 { count.clone() } else { format!("{rows} * {count}") };
                out.push_str(&format!("    let {name} = &{access}{name}[..{length}];\n"));
            }
        }
        out.push_str(&self.body(statements));
        out.extend(kernel.batch.is_some().then_some("    }\n"));
        returned.iter().for_each(|value| push_line(&mut out, 4, value, ""));
        out + "}\n"
    }

    fn body(&self, statements: Vec<Statement>) -> String {
        let (mut out, mut indent) = (String::new(), 4);
        for statement in statements {
            let line = match statement {
                Statement::Declare { name, value, changes: true } => format!("let mut {name} = {value};"),
                Statement::Loop(Batch { count, index, .. }) => {
                    out.push_str(&format!("    for {index} in 0..{count} {{\n"));
                    indent += 4;
                    continue;
                }
                Statement::Branch { .. } => unreachable!("every choice is an expression"),
                Statement::Declare { name, value, changes: false } | Statement::Test { name, value } => {
                    format!("let {name} = {value};")
                }
                Statement::Assign { place, value } => format!("{place} = {value};"),
                Statement::Output { name, value } => format!("let {name} = {value};"),
                Statement::Part(part) => {
                    let arrays = self.kernel.arrays_of(part).map(|array| array.name.clone());
                    let callees = self.kernel.callees_of(part).map(|callee| format!("&{}", callee.name));
                    format!("{}({});", part.name, arrays.chain(callees).collect::<Vec<_>>().join(", "))
                }
            };
            push_line(&mut out, indent, &line, "");
        }
        out
    }

    fn numeric_comparison(&self, relation: Relation) -> Form {
        self.helper(2, &format!("{}::from(a {} b)", self.ty, relation.symbol()))
    }

    /// A function of one argument, whose `body` is written for doubles.
    fn helper_in_doubles(&self, body: &str) -> Form {
        if self.kernel.ty == Ty::F64 {
            return self.helper(1, body);
        }
        self.helper(
            1,
            &format!("let a = f64::from(a);\nlet wide = {{\n    {}\n}};\nwide as f32", body.replace('\n', "\n    ")),
        )
    }

    fn helper(&self, arity: usize, body: &str) -> Form {
        let ty = &self.ty;
        let parameters = if arity == 1 { format!("a: {ty}") } else { format!("a: {ty}, b: {ty}") };
        let body = body.replace('\n', "\n    ");
        Form::Helper(format!("{ALLOWED}\n#[inline]\nfn {{name}}({parameters}) -> {ty} {{\n    {body}\n}}\n"))
    }
}

impl Syntax for Rust<'_> {
    fn integer(&self, n: i64) -> String {
        n.to_string()
    }

    fn float(&self, x: f64) -> String {
        match x {
            _ if x.is_finite() => self.kernel.digits(x) + if self.kernel.ty == Ty::F32 { "_f32" } else { "" },
            _ if x.is_nan() => format!("{}::NAN", self.ty),
            _ => format!("{}::{}INFINITY", self.ty, if x < 0.0 { "NEG_" } else { "" }),
        }
    }

    fn integer_form(&self, op: I) -> Form {
        let (ty, word) = (&self.ty, Operator::Integer(op).word());
        Form::Template(match op {
            I::Neg | I::Abs => format!("{ty}::wrapping_{word}({{a}})"),
            I::Add | I::Sub | I::Mul | I::Div | I::Rem => format!("{ty}::wrapping_{word}({{a}}, {{b}})"),
            I::Min | I::Max => format!("{ty}::{word}({{a}}, {{b}})"),
            I::Shl | I::Shr => return self.helper(2, &format!("a.wrapping_{word}(b as u32)")),
            I::And => return self.helper(2, "a & b"),
            I::Or => return self.helper(2, "a | b"),
            I::Xor => return self.helper(2, "a ^ b"),
            I::Compare(relation) => return self.numeric_comparison(relation),
            I::Pow => {
                let body = format!(
                    "let (mut power, mut square, mut n) = (1_{ty}, a, b.unsigned_abs());\n\
                     while n != 0 {{\n    if n & 1 == 1 {{\n        power = power.wrapping_mul(square);\n    }}\n    \
                     square = square.wrapping_mul(square);\n    n >>= 1;\n}}\n\
                     if b < 0 {{ 1 / power }} else {{ power }}"
                );
                return self.helper(2, &body);
            }
        })
    }

    fn float_form(&self, op: F) -> Form {
        let (name, arity) = match op {
            F::Neg => return Form::Minus,
            F::Add => return Form::Sum("+"),
            F::Sub => return Form::Sum("-"),
            F::Mul => return Form::Product("*"),
            F::Div => return Form::Product("/"),
            F::Compare(relation) => return self.numeric_comparison(relation),
            F::Extreme(extreme, _) => {
                return self
                    .helper(2, &format!("if {} {{ b }} else {{ a }}", picks_second(extreme, " || {}.is_nan()")));
            }
            F::Library(Library::Math(Math::Asinh)) => return self.helper_in_doubles(ASINH),
            F::Library(Library::Math(Math::Acosh)) => return self.helper_in_doubles(ACOSH),
            F::Library(Library::Math(Math::Atanh)) => return self.helper_in_doubles(ATANH),
            F::Sign => return self.helper(1, "if a > 0.0 { 1.0 } else if a < 0.0 { -1.0 } else { a }"),
            F::Library(Library::Fmod) => return self.helper(2, "a % b"),
            F::Library(Library::Pow) => ("powf", 2),
            F::Library(Library::Math(Math::Log)) => ("ln", 1),
            F::Library(Library::Math(Math::Log1p)) => ("ln_1p", 1),
            F::Library(Library::Math(Math::Expm1)) => ("exp_m1", 1),
            F::Library(Library::Math(function)) => (function.name(), function.arity()),
        };
        Form::Template(match self.kernel.ty {
            Ty::F32 if self.kernel.widens_calls() => {
                format!("f64::{name}({}) as f32", arguments(arity, "f64::from({})"))
            }
            _ => format!("{}::{name}({})", self.ty, arguments(arity, "{}")),
        })
    }

    fn comparison(&self, relation: Relation) -> Form {
        Form::Loose(format!("{{(a)}} {} {{(b)}}", relation.symbol()))
    }

    fn logic(&self) -> [&'static str; 3] {
        ["&&", "||", "!"]
    }

    fn choice(&self, _: bool) -> Option<Form> {
        Some(Form::Loose("if {a} { {b} } else { {c} }".into()))
    }

    fn typed(&self) -> String {
        if self.kernel.ty.is_int() { format!("{{a}}_{}", self.ty) } else { "{a}".into() }
    }

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        indexed(array, subscripts, self.kernel.batch_of(array))
    }

    fn subscript(&self) -> &str {
        // Through a signed type, so that a negative index fails its check rather than becoming zero.
        "{A} as isize as usize"
    }
}
