//! Python with NumPy. Each value may be an array, and arrays broadcast.

mod decorator;

use dagopt_core::{Diagnostic, Math, Relation, Ty};

use self::decorator::{IS_TRACED, decorator};
use super::broadcast::whole_outputs;
use super::header::Header;
use super::kernel::{Array, Kernel, Part, Purpose};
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
    __debug__ IS_TRACED np math int range hasattr TypeError ValueError OverflowError ZeroDivisionError";

struct Python<'a> {
    kernel: &'a Kernel,
    dtype: String,
    /// The name of an array of ones, in the shape that all outputs have.
    ones: String,
    /// With `--arrays`, the name of each output. A list of them would need one type for all under Numba.
    packed: Vec<String>,
}

fn write(kernel: &Kernel, header: &Header, mut namer: Namer) -> Result<String, Diagnostic> {
    let dtype = format!("np.{}{}", if kernel.ty.is_int() { "int" } else { "float" }, kernel.width());
    let (ones, mut packed) = (namer.claim("ones", Scope::Local), Vec::new());
    if let Some(outputs) = kernel.array_for(Purpose::Outputs) {
        for index in 0..outputs.length() {
            let is_local = kernel.parts.is_empty();
            packed.push(if is_local {
                namer.claim(&format!("y{index}"), Scope::Local)
            } else {
                format!("{}[{index}]", outputs.name)
            });
        }
    }
    let portable = namer.claim("portable", Scope::Global);
    let python = Python { kernel, dtype, ones, packed };
    let mut writer = Writer::new(kernel, &python, namer);
    let (statements, mut inner) = (writer.statements(&kernel.body), Vec::new());
    for part in &kernel.parts {
        let head = listed(&format!("def {}(", part.name), &python.part_parameters(part), "):", ",");
        inner.push(format!("{head}\n{}", python.body(writer.statements(&part.steps))));
    }
    let uses_math = writer.helpers.iter().any(|helper| helper.contains("math."));
    inner.append(&mut writer.helpers);
    let imports = if uses_math {
        format!("import math\n\nimport numpy as np\n\n{IS_TRACED} = False\n")
    } else {
        "import numpy as np\n".into()
    };
    let (comment, decorator) = (header.comment("#"), decorator(&portable, kernel, uses_math));
    Ok(format!("{comment}\n{imports}\n\n{decorator}\n\n@{portable}\n{}", python.main(&inner, statements)))
}

fn helper(parameters: &str, body: &str) -> Form {
    Form::Helper(format!("def {{name}}({parameters}):\n    {}\n", body.replace('\n', "\n    ")))
}

/// NumPy lacks these. Where C gives an infinity or a NaN, Python's `gamma` raises an exception.
fn from_math(function: Math, dtype: &str) -> String {
    let name = function.name();
    let each = if function == Math::Gamma {
        "\n    math.copysign(math.inf, x) if x > 171.6243769563027 or np.abs(x) <= 5.562684646268003e-309\n    \
         else math.nan if x < 0 and x == np.floor(x)\n    else math.gamma(x)\n   "
    } else {
        &format!("math.{name}(x)")
    };
    format!(
        "if {IS_TRACED}:\n    return math.{name}(a)\n\
         values = [{each} for x in np.asarray(a, np.float64).ravel()]\n\
         return np.array(values).astype({dtype}).reshape(np.shape(a))[()]"
    )
}

impl Python<'_> {
    /// Numba converts an array only with `asarray`.
    fn converted(&self, value: &str) -> String {
        format!("np.asarray({value}, {})[()]", self.dtype)
    }

    fn part_parameters(&self, part: &Part) -> Vec<String> {
        let arrays = self.kernel.arrays_of(part).map(|array| array.name.clone());
        arrays.chain(self.kernel.callees_of(part).map(|callee| callee.name.clone())).collect()
    }

    /// Helpers and parts are `inner` functions, since Numba calls no others that it has not compiled.
    fn main(&self, inner: &[String], statements: Vec<Statement>) -> String {
        let kernel = self.kernel;
        let names = |purposes: &'static [Purpose]| {
            kernel.arrays.iter().filter(|array| purposes.contains(&array.purpose)).map(|array| &array.name)
        };
        let arrays = names(&[Purpose::Inputs, Purpose::Read, Purpose::Written]);
        let callees = kernel.callees.iter().map(|callee| &callee.name);
        let parameters: Vec<String> = kernel.inputs.iter().chain(arrays).chain(callees).cloned().collect();
        let mut out = listed(&format!("def {}(", kernel.name), &parameters, "):", ",") + "\n";
        for function in inner {
            out.extend(
                function.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") }),
            );
            out.push('\n');
        }
        for name in kernel.inputs.iter().chain(names(&[Purpose::Inputs, Purpose::Read])) {
            out.push_str(&format!("    {name} = np.asarray({name}, {})\n", self.dtype));
        }
        if !kernel.ty.is_int() {
            for name in names(&[Purpose::Written]) {
                out.push_str(&format!("    if hasattr({name}, \"dtype\") and {name}.dtype.kind in \"biu\":\n"));
                out.push_str(&format!("        raise TypeError(\"{name} must be an array of floats\")\n"));
            }
        }
        if !kernel.parts.is_empty() {
            for array in &kernel.arrays {
                if matches!(array.purpose, Purpose::Outputs | Purpose::Work) {
                    out.push_str(&format!("    {} = [None] * {}\n", array.name, array.length()));
                }
            }
        }
        out.push_str(&self.body(statements));
        out.push_str(&self.broadcast_outputs());
        let returned = match (kernel.array_for(Purpose::Outputs), &kernel.outputs[..]) {
            (Some(_), []) if self.packed.is_empty() => format!("{}[:0]", self.ones),
            (Some(_), _) => {
                let rows: Vec<String> = self.packed.iter().map(|name| format!("{name} * {}", self.ones)).collect();
                let close = if rows.len() == 1 { ",))" } else { "))" };
                listed("np.concatenate((", &rows, close, if rows.len() == 1 { "" } else { "," }).replace('\n', "\n    ")
            }
            (None, []) => "None".into(),
            (None, [only]) => only.clone(),
            (None, all) => listed("(", all, ")", ",").replace('\n', "\n    "),
        };
        format!("{out}    return {returned}\n")
    }

    /// Copies each output that may be an input, another output, or smaller than the inputs together.
    fn broadcast_outputs(&self) -> String {
        let (kernel, ones, is_packed) = (self.kernel, &self.ones, self.kernel.array_for(Purpose::Outputs).is_some());
        let outputs = kernel.outputs.iter().zip(whole_outputs(kernel)).filter(|(_, is_whole)| !is_whole);
        let outputs: Vec<&String> = outputs.map(|(name, _)| name).collect();
        if outputs.is_empty() && !is_packed {
            return String::new();
        }
        let mut shapes: Vec<String> = kernel.inputs.iter().map(|name| format!("{name}.shape")).collect();
        for array in kernel.arrays.iter().filter(|array| !array.is_written()) {
            shapes.push(format!("{}.shape[{}:]", array.name, array.extents.len()));
        }
        if !kernel.callees.is_empty() || kernel.array_for(Purpose::Written).is_some() {
            shapes.extend(outputs.iter().copied().chain(&self.packed).map(|name| format!("np.shape({name})")));
        }
        let shape = match &shapes[..] {
            [] => "()".into(),
            [only] => only.clone(),
            _ => listed("np.broadcast_shapes(", &shapes, ")", ",").replace('\n', "\n    "),
        };
        let mut out =
            format!("    {ones} = np.ones({}{shape}, {})\n", if is_packed { "(1,) + " } else { "" }, self.dtype);
        out.extend(outputs.iter().map(|name| format!("    {name} = {name} * {ones}\n")));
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
            // Under Numba, `/` would raise an exception for a zero.
            F::Div => return Form::Template("np.divide({a}, {b})".into()),
            F::Compare(relation) => {
                return Form::Template(self.converted(&format!("{{a}} {} {{b}}", relation.symbol())));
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
                return helper("a", &from_math(function, &self.dtype));
            }
            F::Library(Library::Math(function)) => {
                let name = function.name();
                (name.strip_prefix('a').map_or(name.into(), |inverse| format!("arc{inverse}")), function.arity())
            }
        };
        Form::Template(match self.kernel.ty {
            Ty::F32 if self.kernel.widens_calls() => {
                self.converted(&format!("np.{name}({})", arguments(arity, "np.asarray({}, np.float64)")))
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

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        if array.purpose == Purpose::Outputs {
            return self.packed[subscripts[0].parse::<usize>().expect("it is a constant")].clone();
        }
        format!("{}[{}]", array.name, subscripts.join("]["))
    }

    fn subscript(&self) -> &str {
        "int(np.asarray({a})[()])"
    }

    fn like_element(&self, array: &Array) -> Option<String> {
        (!array.is_written()).then(|| format!("np.full({}.shape[{}:], {{a}})[()]", array.name, array.extents.len()))
    }

    fn snapshot(&self) -> String {
        format!("np.asarray({{a}}, {}).copy()", self.dtype)
    }

    fn returned(&self) -> String {
        self.converted("{a}")
    }
}
