//! Python with NumPy. Each value may be an array, and arrays broadcast.

use dagopt_core::{Diagnostic, Math, Relation, Ty};

use super::broadcast::whole_outputs;
use super::header::Header;
use super::kernel::{Kernel, Part, Purpose};
use super::lines::listed;
use super::names::{Namer, Rules, Scope, is_listed};
use super::operator::{FloatOp as F, IntegerOp as I, Library};
use super::text::{Form, Statement, Syntax, Writer, arguments, picks_second};
use super::{Ability, Language};

pub(super) const LANGUAGE: Language = Language {
    title: "Python",
    names: Rules {
        is_reserved: |name, _| is_listed(KEYWORDS, name),
        // Python normalizes names, which could make two the same. It leaves these letters alone.
        allows_letter: |letter| matches!(letter, 'α'..='ω' | 'Α'..='Ρ' | 'Σ'..='Ω' | '\u{4e00}'..='\u{9fa5}'),
        allows_leading_underscore: true,
        ignores_case: false,
        longest: 255,
    },
    needs_extents: false,
    lacks: &[],
    is_elementwise: true,
    abilities: &[Ability::MachineNumbers, Ability::Parts],
    write,
};

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield \
    __debug__ np math int range isinstance TypeError ValueError OverflowError ZeroDivisionError";

struct Python<'a> {
    kernel: &'a Kernel,
    dtype: String,
    /// The name of the shape that all outputs have.
    shape: String,
}

fn write(kernel: &Kernel, header: &Header, mut namer: Namer) -> Result<String, Diagnostic> {
    let dtype = format!("np.{}{}", if kernel.ty.is_int() { "int" } else { "float" }, kernel.width());
    let python = Python { kernel, dtype, shape: namer.claim("shape", Scope::Local) };
    let mut writer = Writer::new(kernel, &python, namer);
    let mut functions = vec![python.main(writer.statements(&kernel.body))];
    for part in &kernel.parts {
        let head = listed(&format!("def {}(", part.name), &python.part_parameters(part), "):", ",");
        functions.push(format!("{head}\n{}", python.body(writer.statements(&part.steps))));
    }
    let uses_math = writer.helpers.iter().any(|helper| helper.contains("math."));
    let imports = format!("{}import numpy as np\n", if uses_math { "import math\n\n" } else { "" });
    functions.append(&mut writer.helpers);
    Ok(format!("{}\n{imports}\n\n{}", header.comment("#"), functions.join("\n\n")))
}

fn helper(parameters: &str, body: &str) -> Form {
    Form::Helper(format!("def {{name}}({parameters}):\n    {}\n", body.replace('\n', "\n    ")))
}

/// NumPy lacks these. Where C gives an infinity or a NaN, Python's `gamma` raises an exception.
fn from_math(function: Math) -> String {
    let each = if function == Math::Gamma {
        "def each(x):\n    try:\n        return math.gamma(x)\n    except (OverflowError, ValueError):\n        \
             return math.nan if x <= -1 else math.copysign(math.inf, x)\n\n"
    } else {
        &format!("each = math.{}\n", function.name())
    };
    format!("{each}return np.vectorize(each, otypes=[np.float64])(a).astype(a.dtype)[()]")
}

impl Python<'_> {
    fn part_parameters(&self, part: &Part) -> Vec<String> {
        let arrays = self.kernel.arrays_of(part).map(|array| array.name.clone());
        arrays.chain(self.kernel.callees_of(part).map(|callee| callee.name.clone())).collect()
    }

    fn main(&self, statements: Vec<Statement>) -> String {
        let kernel = self.kernel;
        let names = |purposes: &'static [Purpose]| {
            kernel.arrays.iter().filter(|array| purposes.contains(&array.purpose)).map(|array| &array.name)
        };
        let arrays = names(&[Purpose::Inputs, Purpose::Read, Purpose::Written]);
        let callees = kernel.callees.iter().map(|callee| &callee.name);
        let parameters: Vec<String> = kernel.inputs.iter().chain(arrays).chain(callees).cloned().collect();
        // Integers wrap, and both arms of a choice are computed.
        let ignored = if kernel.ty.is_int() { Some("over") } else { kernel.has_choice().then_some("all") };
        let mut out = ignored.map_or(String::new(), |errors| format!("@np.errstate({errors}=\"ignore\")\n"));
        out.push_str(&(listed(&format!("def {}(", kernel.name), &parameters, "):", ",") + "\n"));
        for name in kernel.inputs.iter().chain(names(&[Purpose::Inputs, Purpose::Read])) {
            out.push_str(&format!("    {name} = np.asarray({name}, {})\n", self.dtype));
        }
        if !kernel.ty.is_int() {
            for name in names(&[Purpose::Written]) {
                out.push_str(&format!("    if isinstance({name}, np.ndarray) and {name}.dtype.kind in \"biu\":\n"));
                out.push_str(&format!("        raise TypeError(\"{name} must be an array of floats\")\n"));
            }
        }
        for array in [Purpose::Outputs, Purpose::Work].into_iter().filter_map(|purpose| kernel.array_for(purpose)) {
            out.push_str(&format!("    {} = [None] * {}\n", array.name, array.length()));
        }
        out.push_str(&self.body(statements));
        out.push_str(&self.broadcast_outputs());
        let returned = match (kernel.array_for(Purpose::Outputs), &kernel.outputs[..]) {
            (Some(outputs), _) => {
                let first = format!("np.empty({}.shape[1:])", kernel.arrays[0].name);
                format!("np.array(np.broadcast_arrays({first}, *{})[1:], {})", outputs.name, self.dtype)
            }
            (None, []) => "None".into(),
            (None, [only]) => only.clone(),
            (None, all) => listed("(", all, ")", ",").replace('\n', "\n    "),
        };
        format!("{out}    return {returned}\n")
    }

    /// Copies each output that may be an input, another output, or smaller than the inputs together.
    fn broadcast_outputs(&self) -> String {
        let (kernel, shape) = (self.kernel, &self.shape);
        let outputs = kernel.outputs.iter().zip(whole_outputs(kernel)).filter(|(_, is_whole)| !is_whole);
        let outputs: Vec<&String> = outputs.map(|(name, _)| name).collect();
        if outputs.is_empty() {
            return String::new();
        }
        let mut shapes: Vec<String> = kernel.inputs.iter().map(|name| format!("{name}.shape")).collect();
        for array in kernel.arrays.iter().filter(|array| array.purpose == Purpose::Read) {
            shapes.push(format!("{}.shape[{}:]", array.name, array.extents.len()));
        }
        if !kernel.callees.is_empty() || kernel.array_for(Purpose::Written).is_some() {
            shapes.extend(outputs.iter().map(|name| format!("np.shape({name})")));
        }
        let mut out = format!(
            "    {}\n",
            listed(&format!("{shape} = np.broadcast_shapes("), &shapes, ")", ",").replace('\n', "\n    ")
        );
        for name in outputs {
            out.push_str(&format!("    {name} = np.full({shape}, {name}, {})[()]\n", self.dtype));
        }
        out
    }

    fn body(&self, statements: Vec<Statement>) -> String {
        let line = |statement| match statement {
            Statement::Branch { .. } | Statement::Loop(_) => {
                unreachable!("every choice is an expression, and arrays need no loop")
            }
            Statement::Declare { name, value, .. } | Statement::Test { name, value } => {
                format!("    {name} = {value}\n")
            }
            Statement::Assign { place, value } => format!("    {place} = {value}\n"),
            Statement::Output { name, value } => format!("    {name} = {value}\n"),
            Statement::Part(part) => format!("    {}({})\n", part.name, self.part_parameters(part).join(", ")),
        };
        statements.into_iter().map(line).collect()
    }
}

impl Syntax for Python<'_> {
    fn integer(&self, n: i64) -> String {
        format!("{}({n})", self.dtype)
    }

    fn float(&self, x: f64) -> String {
        // For `f32` these are the digits of the same number as a double, so that it is not rounded twice.
        let digits = format!("{x:?}").replace("inf", "np.inf").replace("NaN", "np.nan");
        if self.kernel.ty == Ty::F32 { format!("np.float32({digits})") } else { digits }
    }

    fn integer_form(&self, op: I) -> Form {
        let (last_bit, one) = (self.integer(i64::from(self.kernel.width()) - 1), self.integer(1));
        let check = |divisor: &str| format!("if not np.all({divisor}):\n    raise ZeroDivisionError\n");
        match op {
            I::Neg => self.float_form(F::Neg),
            I::Add => self.float_form(F::Add),
            I::Sub => self.float_form(F::Sub),
            I::Mul => self.float_form(F::Mul),
            I::Min => Form::Template("np.minimum({a}, {b})".into()),
            I::Max => Form::Template("np.maximum({a}, {b})".into()),
            I::Abs => self.float_form(F::Library(Library::Math(Math::Abs))),
            I::Compare(relation) => self.float_form(F::Compare(relation)),
            I::And => Form::Template("({A} & {B})".into()),
            I::Or => Form::Template("({A} | {B})".into()),
            I::Xor => Form::Template("({A} ^ {B})".into()),
            I::Shl => Form::Template(format!("({{A}} << ({{B}} & {last_bit}))")),
            I::Shr => Form::Template(format!("({{A}} >> ({{B}} & {last_bit}))")),
            I::Div => helper("a, b", &(check("b") + "return (a - np.fmod(a, b)) // b")),
            I::Rem => helper("a, b", &(check("b") + "return np.fmod(a, b)")),
            I::Pow => {
                let body = format!(
                    "power = {one}\nfor bit in range({last_bit}, -1, -1):\n    \
                     power = power * power * np.where((np.abs(b) >> bit) & 1, a, {one})\n\
                     {}return np.where((b >= 0) | (np.abs(power) == 1), power, {})[()]",
                    check("(b >= 0) | (power != 0)"),
                    self.integer(0)
                );
                helper("a, b", &body)
            }
        }
    }

    fn float_form(&self, op: F) -> Form {
        let (name, arity) = match op {
            F::Neg => return Form::Minus,
            F::Add => return Form::Sum("+"),
            F::Sub => return Form::Sum("-"),
            F::Mul => return Form::Product("*"),
            F::Div => return Form::Product("/"),
            F::Compare(relation) => {
                return Form::Template(format!("{}({{a}} {} {{b}})", self.dtype, relation.symbol()));
            }
            F::Extreme(extreme, _) => {
                let test = picks_second(extreme, ") | np.isnan({}");
                let test = if extreme.tested_slot.is_some() { format!("({test})") } else { test };
                return helper("a, b", &format!("return np.where({test}, b, a)[()]"));
            }
            F::Sign => return helper("a", "return np.where(a == 0, a, np.sign(a))[()]"),
            F::Library(Library::Fmod) => ("fmod".into(), 2),
            // For an exponent of a half, `power` takes a square root, which differs at -0 and at -inf.
            F::Library(Library::Pow) if self.kernel.is_strict => ("float_power".into(), 2),
            F::Library(Library::Pow) => ("power".into(), 2),
            F::Library(Library::Math(Math::Abs)) => return Form::Template("np.abs({a})".into()),
            F::Library(Library::Math(function @ (Math::Erf | Math::Erfc | Math::Gamma))) => {
                return helper("a", &from_math(function));
            }
            F::Library(Library::Math(function)) => {
                let name = function.name();
                (name.strip_prefix('a').map_or(name.into(), |inverse| format!("arc{inverse}")), function.arity())
            }
        };
        Form::Template(match self.kernel.ty {
            Ty::F32 if self.kernel.widens_calls() => {
                format!("np.float32(np.{name}({}))", arguments(arity, "np.float64({})"))
            }
            _ => format!("np.{name}({})", arguments(arity, "{}")),
        })
    }

    fn comparison(&self, relation: Relation) -> Form {
        Form::Loose(format!("{{(a)}} {} {{(b)}}", relation.symbol()))
    }

    fn logic(&self) -> [&'static str; 3] {
        ["&", "|", "~"]
    }

    fn choice(&self, is_lazy: bool) -> Option<Form> {
        // A lazy arm only keeps a load or a call from failing, and another choice picks among the elements.
        Some(Form::Template(
            if is_lazy { "({b} if np.any({a}) else {c})" } else { "np.where({a}, {b}, {c})[()]" }.into(),
        ))
    }

    fn typed(&self) -> String {
        // A division by a plain zero would raise an exception.
        if self.kernel.ty == Ty::F64 { "np.float64({a})" } else { "{a}" }.into()
    }

    fn subscript(&self) -> &str {
        "int({a})"
    }

    fn snapshot(&self) -> String {
        format!("np.array({{a}}, {})", self.dtype)
    }

    fn returned(&self) -> String {
        format!("{}({{a}})", self.dtype)
    }
}
