//! Fortran 2008. Integers are computed in a kind twice as wide and then cut, since they may not overflow.

use dagopt_core::{Diagnostic, Relation, Ty};

use super::header::Header;
use super::kernel::{Array, Batch, Callee, Kernel, Purpose};
use super::lines::push_line;
use super::names::{Namer, Rules, Scope, is_listed};
use super::operator::{FloatOp as F, IntegerOp as I, Library};
use super::text::{Form, Statement, Syntax, Writer, arguments, picks_second, shifted};
use super::{Ability, Language};
use crate::say;

pub(super) const LANGUAGE: Language = Language {
    title: "Fortran",
    names: Rules {
        is_reserved: |name, scope| is_listed(IN_USE, name) || scope != Scope::Local && is_listed(INTRINSICS, name),
        allows_letter: |_| false,
        allows_leading_underscore: false,
        ignores_case: true,
        longest: 63,
    },
    needs_extents: false,
    lacks: &[],
    is_elementwise: false,
    abilities: &[Ability::MachineNumbers, Ability::Parts, Ability::Batches],
    write,
};

/// Fortran has no reserved words, but a name must not hide what the generated code uses.
const IN_USE: &str = "wp wide wrap unused int32 int64 real32 real64 iso_fortran_env iso_c_binding c_double abs acos \
    acosh asin asinh atan atanh btest cos cosh dble erf erfc exp hypot iand ibset ieor int ior log log10 max merge min mod \
    real selected_int_kind shifta shiftl sin sinh sqrt tan tanh transfer";

/// The other intrinsic procedures, which compilers warn about hiding with a procedure.
const INTRINSICS: &str = "achar adjustl adjustr aimag aint all allocated anint any associated atan2 bessel_j0 \
    bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn bge bgt bit_size ble blt ceiling char cmplx conjg count cpu_time \
    cshift date_and_time digits dim dot_product dprod eoshift epsilon erfc_scaled exponent findloc float floor \
    fraction gamma huge iachar iall iany ibclr ibits ichar index iparity ishft ishftc kind lbound leadz len len_trim \
    lge lgt lle llt log_gamma logical maskl maskr matmul maxloc maxval minloc minval modulo nearest nint norm2 not \
    null pack parity popcnt poppar precision present product radix random_number random_seed range rank repeat \
    reshape scale scan shape shiftr sign size spacing spread sum system_clock tiny trailz transpose trim ubound \
    unpack verify time second rand ran system exit abort free link signal sleep stat";

/// The most lines in a statement.
const CONTINUED_LINES: usize = 256;
/// How many names a declaration lists.
const DECLARED: usize = 50;

struct Fortran<'a> {
    kernel: &'a Kernel,
    ty: &'static str,
}

fn write(kernel: &Kernel, header: &Header, mut namer: Namer) -> Result<String, Diagnostic> {
    let fortran = Fortran { kernel, ty: if kernel.ty.is_int() { "integer(wp)" } else { "real(wp)" } };
    let module = namer.claim(&format!("{}_module", kernel.name), Scope::Global);
    let mut writer = Writer::new(kernel, &fortran, namer);
    let mut procedures = vec![fortran.main(writer.statements(&kernel.body))];
    for part in &kernel.parts {
        let arrays: Vec<&Array> = kernel.arrays_of(part).collect();
        let mut lines = vec![format!("pure subroutine {}({})", part.name, fortran.array_names(&arrays).join(", "))];
        lines.extend(arrays.iter().map(|array| fortran.array(array)));
        fortran.body(&mut lines, Vec::new(), writer.statements(&part.steps));
        procedures.push(procedure(&lines, "subroutine"));
    }
    let wraps = writer.helpers.iter().any(|helper| helper.contains("wrap("));
    procedures.append(&mut writer.helpers);
    procedures.extend(wraps.then(|| fortran.wrap()));

    let kind = format!("{}{}", if kernel.ty.is_int() { "int" } else { "real" }, kernel.width());
    let mut out = format!("{}\nmodule {module}\n", header.comment("!"));
    out.push_str(&format!("  use, intrinsic :: iso_fortran_env, only: wp => {kind}\n  implicit none\n  private\n"));
    // A private procedure that is called once would be inlined.
    for name in std::iter::once(&kernel.name).chain(kernel.parts.iter().map(|part| &part.name)) {
        out.push_str(&format!("  public :: {name}\n"));
    }
    if wraps {
        let digits = if kernel.ty == Ty::I32 { 18 } else { 38 };
        out.push_str(&format!("  integer, parameter :: wide = selected_int_kind({digits})\n"));
    }
    out.push_str(&fortran.interfaces());
    out.push_str(&format!("\ncontains\n\n{}\nend module {module}\n", procedures.join("\n")));
    if out.lines().collect::<Vec<_>>().split(|line| !line.ends_with('&')).any(|run| run.len() >= CONTINUED_LINES) {
        let message = say::too_many_parameters(CONTINUED_LINES);
        return Err(Diagnostic::new(message).with_help(say::pass_as_arrays()));
    }
    Ok(out)
}

/// The first line opens the procedure.
fn procedure(lines: &[impl AsRef<str>], kind: &str) -> String {
    let mut out = String::new();
    for (index, line) in lines.iter().enumerate() {
        let line = line.as_ref();
        // A line can only be broken at a space, and two long names do not fit on one.
        let is_tight = line.split(' ').any(|word| word.len() > 100);
        let spaced = if is_tight { &line.replace('(', "( ").replace(')', " )") } else { line };
        push_line(&mut out, if index == 0 { 2 } else { 4 }, spaced, " &");
    }
    format!("{out}  end {kind}\n")
}

fn condition(relation: Relation) -> String {
    match relation.symbol() {
        // Compilers warn about `==` between reals.
        "==" => "a <= b .and. a >= b".into(),
        "!=" => ".not. (a <= b .and. a >= b)".into(),
        symbol => format!("a {symbol} b"),
    }
}

fn declarations(attributes: &str, names: &[impl AsRef<str>]) -> Vec<String> {
    let list = |names: &[_]| names.iter().map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    names.chunks(DECLARED).map(|names| format!("{attributes} :: {}", list(names))).collect()
}

impl Fortran<'_> {
    fn array(&self, array: &Array) -> String {
        let intent = if array.is_written() { "inout" } else { "in" };
        format!("{}, intent({intent}) :: {}", self.ty, self.shape(array))
    }

    fn shape(&self, array: &Array) -> String {
        let first = self.kernel.first_index as i64;
        let bounds = |extent: &Option<u64>| match *extent {
            Some(length) if !array.is_users() || array.varies => format!("{first}:{}", length as i64 + first - 1),
            _ => format!("{first}:"),
        };
        let points = self.kernel.batch_of(array).into_iter().map(|batch| batch.count.clone());
        format!("{}({})", array.name, points.chain(array.extents.iter().map(bounds)).collect::<Vec<_>>().join(", "))
    }

    fn array_names<'a>(&self, arrays: &[&'a Array]) -> Vec<&'a str> {
        arrays.iter().map(|array| array.name.as_str()).collect()
    }

    fn interfaces(&self) -> String {
        let interface = |callee: &Callee| {
            // A dummy argument may not have the name of its function.
            let letter = if callee.name.starts_with(['x', 'X']) { 'y' } else { 'x' };
            let names: Vec<String> = (1..=callee.arity).map(|index| format!("{letter}{index}")).collect();
            let mut lines = vec![format!("pure function {}({})", callee.name, names.join(", ")), "import :: wp".into()];
            lines.extend(declarations(&format!("{}, intent(in)", self.ty), &names));
            lines.push(format!("{} :: {}", self.ty, callee.name));
            format!("\n  interface\n{}  end interface\n", procedure(&lines, "function"))
        };
        self.kernel.callees.iter().map(interface).collect()
    }

    fn main(&self, statements: Vec<Statement>) -> String {
        let (kernel, ty) = (self.kernel, self.ty);
        let (arrays, work) = (kernel.array_parameters().collect::<Vec<_>>(), kernel.array_for(Purpose::Work));
        let count = kernel.batch.as_ref().map(|batch| batch.count.as_str());
        let mut parameters: Vec<&str> = count.into_iter().chain(kernel.inputs.iter().map(String::as_str)).collect();
        parameters.extend(self.array_names(&arrays));
        let (kind, close, outputs) = match kernel.result() {
            Some(name) => ("function", format!(" result({name})"), ty.into()),
            None => {
                parameters.extend(kernel.outputs.iter().map(String::as_str));
                ("subroutine", String::new(), format!("{ty}, intent(out)"))
            }
        };
        let pure = if kind == "function" && arrays.iter().any(|array| array.is_written()) { "" } else { "pure " };
        // Otherwise a large local array would be static, and so shared between threads.
        let recursive = work.map_or("", |_| "recursive ");
        let mut lines = vec![format!("{pure}{recursive}{kind} {}({}){close}", kernel.name, parameters.join(", "))];
        lines.extend(count.map(|count| format!("integer, intent(in) :: {count}")));
        let shaped = |name: &String, varies: bool| match count {
            Some(count) if varies => format!("{name}({count})"),
            _ => name.clone(),
        };
        let inputs: Vec<String> =
            kernel.inputs.iter().enumerate().map(|(index, name)| shaped(name, kernel.input_varies(index))).collect();
        lines.extend(declarations(&format!("{ty}, intent(in)"), &inputs));
        lines.extend(arrays.iter().map(|array| self.array(array)));
        lines.extend(declarations(&outputs, &kernel.outputs.iter().map(|name| shaped(name, true)).collect::<Vec<_>>()));
        lines.extend(kernel.batch.as_ref().map(|batch| format!("integer :: {}", batch.index)));
        lines.extend(work.map(|work| format!("{ty} :: {}", self.shape(work))));
        let mention = |name: &&str| format!("associate (unused => {name}); end associate");
        self.body(&mut lines, kernel.unused_parameters().iter().map(mention).collect(), statements);
        procedure(&lines, kind)
    }

    /// Declares the temporaries, then adds `code` and the statements.
    fn body(&self, lines: &mut Vec<String>, mut code: Vec<String>, statements: Vec<Statement>) {
        let (mut temporaries, mut tests, mut loop_start) = (Vec::new(), Vec::new(), None);
        for statement in statements {
            let line = match statement {
                Statement::Declare { name, value, .. } => {
                    temporaries.push(name.clone());
                    format!("{name} = {value}")
                }
                Statement::Loop(Batch { count, index, .. }) => {
                    loop_start = Some(code.len() + 1);
                    format!("do {index} = 1, {count}")
                }
                Statement::Test { name, value } => {
                    tests.push(name.clone());
                    format!("{name} = {value}")
                }
                Statement::Branch { name, test, values: [a, b], is_first } => {
                    temporaries.extend(is_first.then(|| name.clone()));
                    code.extend([
                        format!("if ({test}) then"),
                        format!("  {name} = {a}"),
                        "else".into(),
                        format!("  {name} = {b}"),
                    ]);
                    "end if".into()
                }
                Statement::Assign { place, value } => format!("{place} = {value}"),
                Statement::Output { name, value } => format!("{name} = {value}"),
                Statement::Part(part) => {
                    let arrays: Vec<&Array> = self.kernel.arrays_of(part).collect();
                    format!("call {}({})", part.name, self.array_names(&arrays).join(", "))
                }
            };
            code.push(line);
        }
        if let Some(start) = loop_start {
            code[start..].iter_mut().for_each(|line| line.insert_str(0, "  "));
            code.push("end do".into());
        }
        lines
            .extend(declarations(self.ty, &temporaries).into_iter().chain(declarations("logical", &tests)).chain(code));
    }

    fn wrap(&self) -> String {
        let width = self.kernel.width();
        let cut = format!("wrap = int(shifta(shiftl(a, {width}), {width}), wp)");
        procedure(&["pure integer(wp) function wrap(a)", "integer(wide), intent(in) :: a", &cut], "function")
    }

    /// `body` assigns to `c`.
    fn helper(&self, arity: usize, body: &str) -> Form {
        self.helper_of_type(self.ty, arity, body)
    }

    fn helper_of_type(&self, result: &str, arity: usize, body: &str) -> Form {
        let (ty, parameters) = (self.ty, if arity == 1 { "a" } else { "a, b" });
        let head =
            format!("pure function {{name}}({parameters}) result(c)\n{ty}, intent(in) :: {parameters}\n{result} :: c");
        Form::Helper(procedure(&head.lines().chain(body.lines()).collect::<Vec<_>>(), "function"))
    }

    fn numeric_comparison(&self, relation: Relation) -> Form {
        self.helper(2, &format!("c = merge(1, 0, {})", condition(relation)))
    }

    /// Fortran lacks the function, or leaves some of its cases undefined, so C's is called.
    fn library_call(&self, function: Library) -> Form {
        let (name, arity) = (function.name(), function.arity());
        let (parameters, arguments) = if arity == 1 { ("x", "dble(a)") } else { ("x, y", "dble(a), dble(b)") };
        let body = format!(
            "interface\n  pure function library({parameters}) bind(c, name=\"{name}\")\n    \
             use, intrinsic :: iso_c_binding, only: c_double\n    real(c_double), value :: {parameters}\n    \
             real(c_double) :: library\n  end function\nend interface\nc = real(library({arguments}), wp)"
        );
        self.helper(arity, &body.replace("library", &format!("c{name}")))
    }
}

impl Syntax for Fortran<'_> {
    fn integer(&self, n: i64) -> String {
        let last_bit = self.kernel.width() - 1;
        // The range of literals is symmetric.
        if n == -1 << last_bit { format!("ibset(0_wp, {last_bit})") } else { format!("{n}_wp") }
    }

    fn float(&self, x: f64) -> String {
        let (is_normal, bits, digits) = match self.kernel.ty {
            Ty::F32 => ((x as f32).is_normal(), u64::from((x.abs() as f32).to_bits()), 9),
            _ => (x.is_normal(), x.abs().to_bits(), 18),
        };
        if is_normal || x == 0.0 {
            return self.kernel.digits(x) + "_wp";
        }
        let size = format!("int(z'{bits:x}', selected_int_kind({digits}))");
        let signed = if x < 0.0 { format!("ibset({size}, {})", self.kernel.width() - 1) } else { size };
        format!("transfer({signed}, 1.0_wp)")
    }

    fn integer_form(&self, op: I) -> Form {
        let last_bit = self.kernel.width() - 1;
        let wide = |symbol: &str| self.helper(2, &format!("c = wrap(int(a, wide) {symbol} b)"));
        Form::Template(match op {
            I::And => "iand({a}, {b})".into(),
            I::Or => "ior({a}, {b})".into(),
            I::Xor => "ieor({a}, {b})".into(),
            I::Shl => format!("shiftl({{a}}, iand({{b}}, {last_bit}_wp))"),
            I::Shr => format!("shifta({{a}}, iand({{b}}, {last_bit}_wp))"),
            I::Min => "min({a}, {b})".into(),
            I::Max => "max({a}, {b})".into(),
            I::Abs => return self.helper(1, "c = wrap(abs(int(a, wide)))"),
            I::Neg => return self.helper(1, "c = wrap(-int(a, wide))"),
            I::Add => return wide("+"),
            I::Sub => return wide("-"),
            I::Mul => return wide("*"),
            I::Div => return wide("/"),
            I::Rem => return self.helper(2, "c = wrap(mod(int(a, wide), int(b, wide)))"),
            I::Compare(relation) => return self.numeric_comparison(relation),
            I::Pow => {
                let body = format!(
                    "integer :: bit\nc = 1\ndo bit = {last_bit}, 0, -1\n  c = wrap(int(c, wide) * c)\n  \
                     if (btest(abs(int(b, wide)), bit)) c = wrap(int(c, wide) * a)\nend do\nif (b < 0) c = 1 / c"
                );
                return self.helper(2, &body);
            }
        })
    }

    fn float_form(&self, op: F) -> Form {
        match op {
            // The brackets keep a compiler from fusing a product with a sum.
            F::Mul if !self.kernel.may_fuse => Form::Template("({A} * {B})".into()),
            F::Div if self.kernel.is_strict => Form::Template("({A} / {B})".into()),
            F::Neg => Form::Minus,
            F::Add => Form::Sum("+"),
            F::Sub => Form::Sum("-"),
            F::Mul => Form::Product("*"),
            F::Div => Form::Product("/"),
            F::Compare(relation) => self.numeric_comparison(relation),
            F::Extreme(extreme, _) => {
                self.helper(2, &format!("c = merge(b, a, {})", picks_second(extreme, " .or. .not. {} <= {}")))
            }
            F::Sign => self.helper(1, "c = merge(1.0_wp, merge(-1.0_wp, a, a < 0), a > 0)"),
            F::Library(Library::Math(function)) if is_listed(IN_USE, function.name()) => {
                let (name, arity) = (function.name(), function.arity());
                Form::Template(match self.kernel.ty {
                    Ty::F32 if self.kernel.widens_calls() => {
                        format!("real({name}({}), wp)", arguments(arity, "dble({})"))
                    }
                    _ => format!("{name}({})", arguments(arity, "{}")),
                })
            }
            F::Library(function) => self.library_call(function),
        }
    }

    fn comparison(&self, relation: Relation) -> Form {
        match (relation.symbol(), self.kernel.ty.is_int()) {
            ("==" | "!=", false) => self.helper_of_type("logical", 2, &format!("c = {}", condition(relation))),
            (symbol, _) => Form::Loose(format!("{{(a)}} {} {{(b)}}", symbol.replace('!', "/"))),
        }
    }

    fn logic(&self) -> [&'static str; 3] {
        [".and.", ".or.", ".not. "]
    }

    fn choice(&self, is_lazy: bool) -> Option<Form> {
        (!is_lazy).then(|| Form::Template("merge({b}, {c}, {a})".into()))
    }

    fn subscript(&self) -> &str {
        if self.kernel.ty.is_int() { "{a}" } else { "int({a})" }
    }

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        let point = self.kernel.batch_of(array).into_iter().map(|batch| batch.index.clone());
        let subscripts = subscripts.iter().map(|subscript| shifted(subscript, self.kernel.first_index));
        format!("{}({})", array.name, point.chain(subscripts).collect::<Vec<_>>().join(", "))
    }

    fn at_point(&self, name: &str, index: &str) -> String {
        format!("{name}({index})")
    }
}
