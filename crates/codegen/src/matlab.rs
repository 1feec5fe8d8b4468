//! MATLAB and Octave. Each input may be an array, and the operators work element by element.

use dagopt_core::{Diagnostic, Math, Relation, Ty};

use super::Language;
use super::header::Header;
use super::kernel::{Array, Kernel};
use super::lines::push_line;
use super::names::{Namer, Rules, is_listed};
use super::operator::{FloatOp as F, IntegerOp, Library};
use super::text::{Form, Statement, Syntax, Writer, arguments, shifted};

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
    persistent return spmd switch try while do until endif endfor endwhile endfunction endswitch unwind_protect \
    nargin nargout varargin varargout zeros size any double single rem nthroot pow2 true Inf NaN";

struct Matlab<'a> {
    kernel: &'a Kernel,
}

fn write(kernel: &Kernel, header: &Header, namer: Namer) -> Result<String, Diagnostic> {
    let (matlab, (taken, made)) = (Matlab { kernel }, kernel.taken_and_made_arrays());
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
    for array in made {
        let lengths: Vec<String> = array.extents.iter().flatten().map(u64::to_string).collect();
        lines.push(format!("{} = zeros({}, 1, '{}');", array.name, lengths.join(", "), matlab.class()));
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
    lines.iter().for_each(|line| push_line(&mut out, 4, line, " ..."));
    Ok([out + "end\n"].into_iter().chain(writer.helpers).collect::<Vec<_>>().join("\n"))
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
        self.kernel.digits(x)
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
            F::Min => "min({a}, {b})".into(),
            F::Max => "max({a}, {b})".into(),
            F::Sign => "sign({a})".into(),
            F::Library(Library::Fmod) => "rem({a}, {b})".into(),
            F::Library(Library::Pow) => "({A} .^ {B})".into(),
            F::Library(Library::Math(Math::Cbrt)) => "nthroot({a}, 3)".into(),
            F::Library(Library::Math(Math::Exp2)) => "(2 .^ {A})".into(),
            F::Library(Library::Math(function)) => {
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
        const CHOICE: &str = "function b = {name}(test, a, b)\n    zero = zeros(size(test + a + b));\n    \
            test = test + zero ~= 0;\n    a = a + zero;\n    b = b + zero;\n    b(test) = a(test);\nend\n";
        (!is_lazy).then(|| Form::Helper(CHOICE.into()))
    }

    fn subscript(&self) -> &str {
        "{(a)}"
    }

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        format!(
            "{}({})",
            array.name,
            subscripts.iter().map(|subscript| shifted(subscript, 1)).collect::<Vec<_>>().join(", ")
        )
    }
}
