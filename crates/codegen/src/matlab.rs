//! MATLAB and Octave. Each input may be an array, and the operators work element by element.

use dagopt_core::{Diagnostic, Math, Relation, Ty};

use super::Language;
use super::broadcast::whole_outputs;
use super::header::Header;
use super::kernel::{Array, Kernel, Purpose};
use super::lines::push_line;
use super::names::{Namer, Rules, Scope, is_listed};
use super::operator::{FloatOp as F, IntegerOp, Library};
use super::text::{Form, Statement, Syntax, Writer, arguments, picks_second, shifted};

pub(super) const LANGUAGE: Language = Language {
    title: "MATLAB",
    names: Rules {
        is_reserved: |name, _| is_listed(IN_USE, name) || Math::ALL.iter().any(|function| function.name() == name),
        allows_letter: |_| false,
        allows_leading_underscore: false,
        ignores_case: false,
        longest: 63,
    },
    needs_extents: false,
    lacks: &[],
    is_elementwise: true,
    abilities: &[],
    write,
};

/// The keywords, with Octave's, and the functions that generated code calls.
const IN_USE: &str = "break case catch classdef continue else elseif end for function global if otherwise parfor \
    persistent return spmd switch try while do until end_try_catch end_unwind_protect endarguments endclassdef \
    endenumeration endevents endfor endfunction endif endmethods endparfor endproperties endspmd endswitch endwhile \
    unwind_protect unwind_protect_cleanup nargin nargout varargin varargout zeros ones size numel isvector error any \
    double single isinf isnan fix mod nthroot Inf NaN";

/// Each helper's result is `y`. An operand is widened by a product with ones, which keeps the sign of a zero.
const CHOICE: &str =
    "each = ones(size(test + a + b));\ntest = test & each;\na = a .* each;\ny = b .* each;\ny(test) = a(test);";
const SIGN: &str = "y = sign(a);\ny(a == 0) = a(a == 0);";
const GAMMA: &str = "y = gamma(a);\ny(a < 0 & a == fix(a)) = NaN;";
const POWER: &str = "y = abs(a) .^ b .* (1 - 2 * ((a < 0 | 1 ./ a < 0) & mod(b, 2) == 1));\n\
    y(a < 0 & ~isinf(a) & b ~= fix(b)) = NaN;\ny(a == 1 | b == 0) = 1;";
/// `rem` rounds, and takes a near multiple for a multiple. Each of these subtractions is exact.
const REMAINDER: &str = "each = ones(size(a + b));\ny = abs(a) .* each;\nb = abs(b) .* each;\n\
    y(isinf(y) | isnan(b) | b == 0) = NaN;\nwhile any(y(:) >= b(:))\n    more = y >= b;\n    \
    [f, e] = log2(y(more));\n    [g, ~] = log2(b(more));\n    \
    y(more) = y(more) - 2 * g .* 2 .^ (e - 1 - (g > f));\nend\ny = y .* (1 - 2 * (a < 0 | 1 ./ a < 0));";

fn helper(parameters: &str, body: &str) -> Form {
    Form::Helper(format!("function y = {{name}}({parameters})\n    {}\nend\n", body.replace('\n', "\n    ")))
}

/// Where a function would give a complex number. One such element would change how all the others compare.
#[expect(clippy::wildcard_enum_match_arm, reason = "the other functions are real everywhere")]
fn complex_where(function: Math) -> Option<&'static str> {
    match function {
        Math::Sqrt | Math::Log | Math::Log2 | Math::Log10 => Some("a < 0"),
        Math::Asin | Math::Acos | Math::Atanh => Some("abs(a) > 1"),
        Math::Acosh => Some("a < 1"),
        Math::Log1p => Some("a < -1"),
        _ => None,
    }
}

struct Matlab<'a> {
    kernel: &'a Kernel,
}

fn write(kernel: &Kernel, header: &Header, mut namer: Namer) -> Result<String, Diagnostic> {
    let (matlab, (taken, made)) = (Matlab { kernel }, kernel.taken_and_made_arrays());
    let shape = namer.claim("shape", Scope::Local);
    let mut writer = Writer::new(kernel, &matlab, namer);
    let inputs: Vec<&str> =
        kernel.inputs.iter().chain(taken.iter().map(|array| &array.name)).map(String::as_str).collect();
    let written = kernel.arrays.iter().filter(|array| array.is_written()).map(|array| &array.name);
    let outputs: Vec<&str> = kernel.outputs.iter().chain(written).map(String::as_str).collect();
    let mut out = String::new();
    push_line(
        &mut out,
        0,
        &format!("function [{}] = {}({})", outputs.join(", "), kernel.name, inputs.join(", ")),
        " ...",
    );
    out.push_str(&header.comment("%"));
    // Integer inputs would round every result.
    let mut lines: Vec<String> = inputs.iter().map(|name| format!("{name} = {}({name});", matlab.class())).collect();
    if let Some(packed) = kernel.array_for(Purpose::Inputs) {
        lines.extend(points_as_columns(packed, &shape));
    }
    for array in made {
        let lengths: Vec<String> = array.extents.iter().flatten().map(u64::to_string).collect();
        let lengths = match array.purpose {
            Purpose::Outputs => format!("[{}, {shape}(2:end)]", lengths[0]),
            Purpose::Read | Purpose::Written | Purpose::Inputs | Purpose::Work => format!("{}, 1", lengths.join(", ")),
        };
        lines.push(format!("{} = zeros({lengths}, '{}');", array.name, matlab.class()));
    }
    for statement in writer.statements(&kernel.body) {
        match statement {
            Statement::Declare { name, value, .. }
            | Statement::Test { name, value }
            | Statement::Assign { place: name, value } => lines.push(format!("{name} = {value};")),
            Statement::Output { name, value } => lines.push(format!("{name} = {value};")),
            Statement::Branch { name, test, values: [a, b], .. } => {
                lines.extend([
                    format!("{name} = {test};"),
                    format!("if any({name}(:))"),
                    format!("    {name} = {a};"),
                    "else".into(),
                    format!("    {name} = {b};"),
                    "end".into(),
                ]);
            }
            Statement::Part(_) | Statement::Loop(_) => unreachable!("it has neither"),
        }
    }
    let is_whole = whole_outputs(kernel);
    if is_whole.contains(&false) && !kernel.inputs.is_empty() {
        lines.push(format!("{shape} = size({});", kernel.inputs.join(" + ")));
        for (name, _) in kernel.outputs.iter().zip(is_whole).filter(|(_, is_whole)| !is_whole) {
            lines.push(format!("{name} = {name} .* ones({shape});"));
        }
    }
    lines.iter().for_each(|line| push_line(&mut out, 4, line, " ..."));
    Ok([out + "end\n"].into_iter().chain(writer.helpers).collect::<Vec<_>>().join("\n"))
}

/// The first dimension of the inputs picks the name, and a vector of the right length is one point.
fn points_as_columns(inputs: &Array, shape: &str) -> Vec<String> {
    let (name, count) = (&inputs.name, inputs.length());
    if count == 0 {
        return vec![format!("{shape} = [0, max(1, size({name}, 2))];")];
    }
    vec![
        format!("if isvector({name}) && numel({name}) == {count}"),
        format!("    {name} = {name}(:);"),
        format!("elseif size({name}, 1) ~= {count}"),
        format!("    error('{name} needs {count} rows, and a column for each point');"),
        "end".into(),
        format!("{shape} = size({name});"),
    ]
}

impl Matlab<'_> {
    fn class(&self) -> &'static str {
        if self.kernel.ty == Ty::F32 { "single" } else { "double" }
    }
}

impl Syntax for Matlab<'_> {
    fn integer(&self, _: i64) -> String {
        unreachable!("its integers do not wrap")
    }

    fn float(&self, x: f64) -> String {
        if self.kernel.ty == Ty::F32 { format!("single({})", self.kernel.digits(x)) } else { self.kernel.digits(x) }
    }

    fn integer_form(&self, _: IntegerOp) -> Form {
        unreachable!("its integers do not wrap")
    }

    fn float_form(&self, op: F) -> Form {
        Form::Template(match op {
            F::Neg => return Form::Minus,
            F::Add => return Form::Sum("+"),
            F::Sub => return Form::Sum("-"),
            F::Mul => return Form::Product(".*"),
            F::Div => return Form::Product("./"),
            F::Compare(relation) => {
                format!("{}({{(a)}} {} {{(b)}})", self.class(), relation.symbol().replace('!', "~"))
            }
            F::Extreme(extreme, _) => {
                let test = picks_second(extreme, " | isnan({})");
                let body = format!(
                    "test = {test};\ny = a .* ones(size(test));\nb = b .* ones(size(test));\ny(test) = b(test);"
                );
                return helper("a, b", &body);
            }
            F::Sign => return helper("a", SIGN),
            F::Library(Library::Fmod) => return helper("a, b", REMAINDER),
            F::Library(Library::Pow) => return helper("a, b", POWER),
            F::Library(Library::Math(Math::Gamma)) => return helper("a", GAMMA),
            F::Library(Library::Math(Math::Cbrt)) => "nthroot({a}, 3)".into(),
            F::Library(Library::Math(Math::Exp2)) => "(2 .^ {A})".into(),
            F::Library(Library::Math(function)) => {
                if let Some(outside) = complex_where(function) {
                    return helper("a", &format!("a({outside}) = NaN;\ny = {}(a);", function.name()));
                }
                format!("{}({})", function.name(), arguments(function.arity(), "{}"))
            }
        })
    }

    fn comparison(&self, relation: Relation) -> Form {
        Form::Loose(format!("{{(a)}} {} {{(b)}}", relation.symbol().replace('!', "~")))
    }

    fn logic(&self) -> [&'static str; 3] {
        ["&", "|", "~"]
    }

    fn choice(&self, is_lazy: bool) -> Option<Form> {
        (!is_lazy).then(|| helper("test, a, b", CHOICE))
    }

    fn subscript(&self) -> &str {
        "{(a)}"
    }

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        let subscripts: Vec<String> = subscripts.iter().map(|subscript| shifted(subscript, 1)).collect();
        format!("{}({}{})", array.name, subscripts.join(", "), if array.is_users() { "" } else { ", :" })
    }
}
