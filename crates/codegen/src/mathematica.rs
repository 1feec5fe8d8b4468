//! Mathematica, in which constants stay exact.

use dagopt_core::{Diagnostic, Math, Relation};

use super::header::Header;
use super::kernel::{Array, Kernel};
use super::lines::push_line;
use super::names::{Namer, Rules, Scope};
use super::operator::{FloatOp as F, IntegerOp, Library};
use super::text::{Form, Statement, Syntax, Writer, shifted};
use super::{Ability, Language};

pub(super) const LANGUAGE: Language = Language {
    title: "Mathematica",
    names: Rules {
        // Every built-in name is capitalized letters, and of the single ones only these are taken.
        is_reserved: |name, scope| {
            let is_word = name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphabetic);
            is_word && (name.len() > 1 || "CDEIKNO".contains(name)) && !matches!(scope, Scope::External(_))
        },
        allows_letter: |_| false,
        allows_leading_underscore: false,
        ignores_case: false,
        longest: 255,
    },
    needs_extents: false,
    lacks: &[],
    is_elementwise: false,
    abilities: &[Ability::ExactNumbers],
    write,
};

struct Mathematica;

/// A number of dagopt's notation without a decimal point, which would make it a float: `1.5e-3` is `15*^-4`.
pub(super) fn exact(digits: &str) -> String {
    let (mantissa, power) = digits.split_once('e').unwrap_or((digits, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
    let (sign, size) = mantissa.strip_prefix('-').map_or(("", mantissa), |size| ("-", size));
    match power.parse::<i64>().unwrap_or(0) - places {
        0 if digits.contains('/') => format!("({digits})"),
        0 => mantissa.replace('.', ""),
        power => format!("{sign}{}*^{power}", size.replace('.', "").trim_start_matches('0')),
    }
}

fn write(kernel: &Kernel, header: &Header, mut namer: Namer) -> Result<String, Diagnostic> {
    let (taken, made) = kernel.taken_and_made_arrays();
    let (mut parameters, mut locals, mut lines) = (kernel.inputs.clone(), Vec::new(), Vec::new());
    for array in taken {
        // A parameter cannot be assigned, so the function changes a copy.
        parameters.push(if array.is_written() {
            namer.claim(&format!("{}_in", array.name), Scope::Local)
        } else {
            array.name.clone()
        });
        locals.extend(array.is_written().then(|| format!("{} = {}", array.name, parameters[parameters.len() - 1])));
    }
    for array in made {
        let lengths: Vec<String> = array.extents.iter().flatten().map(u64::to_string).collect();
        locals.push(format!("{} = ConstantArray[0, {{{}}}]", array.name, lengths.join(", ")));
    }
    for statement in Writer::new(kernel, &Mathematica, namer).statements(&kernel.body) {
        let (name, value) = match statement {
            Statement::Declare { name, value, .. } | Statement::Test { name, value } => (name, value),
            Statement::Output { name, value } => (name.into(), value),
            Statement::Assign { place, value } => {
                lines.push(format!("{place} = {value};"));
                continue;
            }
            Statement::Branch { .. } | Statement::Part(_) | Statement::Loop(_) => unreachable!("it has none of them"),
        };
        lines.push(format!("{name} = {value};"));
        locals.push(name);
    }
    let written = kernel.arrays.iter().filter(|array| array.is_written()).map(|array| &array.name);
    let results: Vec<&str> = kernel.outputs.iter().chain(written).map(String::as_str).collect();
    lines.push(if let [only] = results[..] { only.into() } else { format!("{{{}}}", results.join(", ")) });
    // `_` makes a pattern, and `$` is a letter.
    let patterns: Vec<String> = parameters.iter().map(|name| name.replace('_', "$") + "_").collect();
    let mut body = String::new();
    push_line(&mut body, 2, &format!("{{{}}},", locals.join(", ")), "");
    lines.iter().for_each(|line| push_line(&mut body, 2, line, ""));
    let (name, body) = (kernel.name.replace('_', "$"), body.replace('_', "$"));
    Ok(format!("(*\n{} *)\n{name}[{}] := Module[\n{body}]\n", header.comment(" "), patterns.join(", ")))
}

impl Syntax for Mathematica {
    fn integer(&self, n: i64) -> String {
        n.to_string()
    }

    /// Only dagopt's own zeros and ones are floats here, and what has no value.
    fn float(&self, x: f64) -> String {
        if x.is_nan() { "Indeterminate".into() } else { x.to_string() }
    }

    fn integer_form(&self, _: IntegerOp) -> Form {
        unreachable!("its integers do not wrap")
    }

    fn float_form(&self, op: F) -> Form {
        let template = match op {
            F::Neg => return Form::Minus,
            F::Add => return Form::Sum("+"),
            F::Sub => return Form::Sum("-"),
            F::Mul => return Form::Product("*"),
            F::Div => return Form::Product("/"),
            F::Compare(relation) => &format!("Boole[{{(a)}} {} {{(b)}}]", relation.symbol()),
            F::Extreme(extreme, _) if extreme.relation == Relation::Lt => "Min[{a}, {b}]",
            F::Extreme(..) => "Max[{a}, {b}]",
            F::Sign => "Sign[{a}]",
            F::Library(Library::Fmod) => "((#1 - #2 IntegerPart[#1/#2]) &)[{a}, {b}]",
            F::Library(Library::Pow) => "Power[{a}, {b}]",
            F::Library(Library::Math(Math::Ceil)) => "Ceiling[{a}]",
            F::Library(Library::Math(Math::Cbrt)) => "CubeRoot[{a}]",
            F::Library(Library::Math(Math::Hypot)) => "Sqrt[{A}^2 + {B}^2]",
            F::Library(Library::Math(Math::Exp2)) => "Power[2, {a}]",
            F::Library(Library::Math(Math::Expm1)) => "Internal`Expm1[{a}]",
            F::Library(Library::Math(Math::Log1p)) => "Internal`Log1p[{a}]",
            F::Library(Library::Math(Math::Atan2)) => "ArcTan[{b}, {a}]",
            F::Library(Library::Math(function)) => {
                let name = function.name();
                let (arc, name) = match name.strip_prefix('a') {
                    Some(inner) if function != Math::Abs => ("Arc", inner),
                    _ => ("", name),
                };
                &format!("{arc}{}{}[{{a}}]", name[..1].to_uppercase(), &name[1..])
            }
        };
        Form::Template(template.into())
    }

    fn comparison(&self, relation: Relation) -> Form {
        Form::Loose(format!("{{(a)}} {} {{(b)}}", relation.symbol()))
    }

    fn logic(&self) -> [&'static str; 3] {
        ["&&", "||", "!"]
    }

    fn choice(&self, _: bool) -> Option<Form> {
        Some(Form::Template("If[{a}, {b}, {c}]".into()))
    }

    fn call(&self, name: &str, arguments: &str) -> String {
        format!("{name}[{arguments}]")
    }

    fn subscript(&self) -> &str {
        "Round[{a}]"
    }

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        format!(
            "{}[[{}]]",
            array.name,
            subscripts.iter().map(|subscript| shifted(subscript, 1)).collect::<Vec<_>>().join(", ")
        )
    }
}
