//! C99. Integers are computed as unsigned, which is the only way to wrap them without undefined behaviour.

use dagopt_core::{Diagnostic, Relation, Ty, combine};

use super::header::Header;
use super::kernel::{Action, Array, Batch, Kernel, Purpose};
use super::lines::{listed, push_line};
use super::names::{Namer, is_listed};
use super::operator::{FloatOp as F, IntegerOp as I, Library, Operator};
use super::text::{Form, Statement, Syntax, Writer, arguments, indexed, picks_second};
use super::{Ability, Language, c_names};

pub(super) const LANGUAGE: Language = Language {
    title: "C",
    names: c_names::RULES,
    needs_extents: true,
    lacks: &[],
    is_elementwise: false,
    abilities: &[Ability::MachineNumbers, Ability::Parts, Ability::Batches],
    write,
};

const NO_FUSING: &str = "\
// A fused multiply-add would round once where the program rounds twice.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize(\"fp-contract=off\")
#elif defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#else
#pragma STDC FP_CONTRACT OFF
#endif
";

/// What a header sets must not hold for the file that includes it. Two compilers can save their settings and restore
/// them, and the others take the standard's pragma for one function at a time.
const SAVE_SETTINGS: &str = "\
// A fused multiply-add would round once where the program rounds twice.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC optimize(\"fp-contract=off\")
#elif defined(_MSC_VER) && !defined(__clang__)
#pragma float_control(push)
#pragma fp_contract(off)
#endif
";
const RESTORE_SETTINGS: &str = "\
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC pop_options
#elif defined(_MSC_VER) && !defined(__clang__)
#pragma float_control(pop)
#endif
";
const NO_FUSING_HERE: &str = "\
#if defined(__clang__) || !(defined(__GNUC__) || defined(_MSC_VER))
#pragma STDC FP_CONTRACT OFF
#endif
";
const C_LINKAGE: [&str; 2] = ["#ifdef __cplusplus\nextern \"C\" {\n#endif\n", "#ifdef __cplusplus\n}\n#endif\n"];

const NO_INLINING: &str = "\
#if defined(__GNUC__)
#define DAGOPT_NOINLINE __attribute__((noinline))
#elif defined(_MSC_VER)
#define DAGOPT_NOINLINE __declspec(noinline)
#else
#define DAGOPT_NOINLINE
#endif
";

/// The functions of which glibc has vector versions, and the minor version from which it does.
const VECTOR_FUNCTIONS: [(&str, u32); 2] = [
    ("sin cos exp log pow", 22),
    ("tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp2 expm1 log2 log10 log1p cbrt hypot erf erfc", 35),
];

const VECTOR_FLAGS: &str = "\
// For vectors, compile with: -O2 -march=native -fopenmp-simd -fno-math-errno -fno-trapping-math
";

struct C<'a> {
    kernel: &'a Kernel,
    /// The types of the parameters and of the temporaries.
    outer: &'static str,
    inner: &'static str,
}

fn write(kernel: &Kernel, header: &Header, namer: Namer) -> Result<String, Diagnostic> {
    let (outer, inner) = match kernel.ty {
        Ty::I32 => ("int32_t", "uint32_t"),
        Ty::I64 => ("int64_t", "uint64_t"),
        Ty::F32 => ("float", "float"),
        _ => ("double", "double"),
    };
    let c = C { kernel, outer, inner };
    let mut writer = Writer::new(kernel, &c, namer);
    let mut functions = Vec::new();
    let vector_functions = c.vector_functions();
    for part in &kernel.parts {
        let parameters: Vec<String> = kernel.arrays_of(part).map(|array| c.array(array)).collect();
        let head = listed(&format!("static DAGOPT_NOINLINE void {}(", part.name), &parameters, ")", "");
        functions.push(format!("{head}{}{}}}\n", c.opening(), c.body(writer.statements(&part.steps))));
    }
    functions.push(c.main(writer.statements(&kernel.body)));

    let is_declared = |name: &str, arity| kernel.ty.is_float() && c_names::is_in_math_library(name, arity);
    let mut declarations = format!("#include <{}.h>\n", if kernel.ty.is_int() { "stdint" } else { "math" });
    declarations.extend(kernel.batch.is_some().then_some("#include <stddef.h>\n"));
    if writer.helpers.iter().any(|helper| helper.contains("abort()")) {
        declarations.push_str(if kernel.is_header { "#include <stdlib.h>\n" } else { "\nvoid abort(void);\n" });
    }
    if kernel.is_header {
        declarations.extend(["\n", C_LINKAGE[0]]);
    }
    for callee in kernel.callees.iter().filter(|callee| !is_declared(&callee.name, callee.arity)) {
        let types = if callee.arity == 0 { "void".into() } else { vec![outer; callee.arity].join(", ") };
        declarations.push_str(&format!("\n{outer} {}({types});\n", callee.name));
    }
    let mut sections = vec![declarations];
    sections.extend(vector_functions);
    if !kernel.may_fuse {
        sections.push(if kernel.is_header { SAVE_SETTINGS } else { NO_FUSING }.into());
    }
    sections.extend((!kernel.parts.is_empty()).then(|| NO_INLINING.into()));
    sections.extend(writer.helpers.into_iter().chain(functions));
    if kernel.is_header && !kernel.may_fuse {
        sections.push(RESTORE_SETTINGS.into());
    }
    let comment = header.comment("//") + kernel.batch.as_ref().map_or("", |_| VECTOR_FLAGS);
    let code = sections.join("\n");
    Ok(format!("{comment}\n{}", if kernel.is_header { guarded(&kernel.name, &code) } else { code }))
}

/// The guard holds a hash of the code, so that another function of the same name is an error, and not left out.
fn guarded(name: &str, code: &str) -> String {
    let guard = format!("DAGOPT_{name}_{:08X}_H", code.bytes().fold(0, |hash, byte| combine(hash, byte.into())) as u32);
    format!("#ifndef {guard}\n#define {guard}\n\n{code}\n{}\n#endif\n", C_LINKAGE[1])
}

impl C<'_> {
    /// GCC moves a call into the branch that needs it, and then cannot vectorize the loop. So a batch masks bits.
    fn avoids_branches(&self) -> bool {
        self.kernel.batch.is_some() && self.kernel.ty.is_float()
    }

    /// What follows the parameters of a function.
    fn opening(&self) -> String {
        format!("\n{{\n{}", if self.kernel.is_header && !self.kernel.may_fuse { NO_FUSING_HERE } else { "" })
    }

    /// C++ has no `restrict`, but all its compilers have `__restrict`.
    fn restrict(&self) -> &'static str {
        if self.kernel.is_header { "__restrict" } else { "restrict" }
    }

    /// The name of a function of the library, and from which version glibc has it for vectors.
    fn library_name(&self, function: Library) -> (String, Option<u32>) {
        let suffix = if self.kernel.ty == Ty::F32 && !self.kernel.widens_calls() { "f" } else { "" };
        let version = VECTOR_FUNCTIONS.iter().find(|known| is_listed(known.0, function.name())).map(|known| known.1);
        // The vector versions round differently, so code that must keep its bits does without.
        let is_fragile = self.kernel.fragile_calls.contains(&Operator::Float(F::Library(function)));
        let uses_vectors = self.kernel.batch.is_some() && !self.kernel.is_strict && !is_fragile;
        (format!("{}{suffix}", function.name()), if uses_vectors { version } else { None })
    }

    /// glibc declares its vector functions only under `-ffast-math`. They get other names here, which also keeps GCC
    /// from joining `sin` and `cos` into a call that it cannot vectorize.
    fn vector_functions(&self) -> Vec<String> {
        let is_called = |function: &Library| {
            self.kernel
                .body
                .iter()
                .flat_map(|step| step.actions())
                .any(|action| action == Action::Apply(Operator::Float(F::Library(*function))))
        };
        let declaration = |function: Library| {
            let ((name, version), ty) = (self.library_name(function), self.outer);
            let (version, parameters) = (version?, vec![ty; function.arity()].join(", "));
            Some(format!(
                "#if defined(__x86_64__) && __GNUC__ >= 6 && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 2{version}\n\
                 {ty} dagopt_{name}({parameters}) __asm__(\"{name}\") __attribute__((const, nothrow, simd(\"notinbranch\")));\n\
                 #else\n#define dagopt_{name} {name}\n#endif\n"
            ))
        };
        Library::all()
            .filter(|function| self.kernel.batch.is_some() && is_called(function))
            .filter_map(declaration)
            .collect()
    }

    fn array(&self, array: &Array) -> String {
        let start = format!("{}{}", if array.is_written() { "" } else { "const " }, self.outer);
        match array.inner_lengths().map(|length| format!("[{length}]")).collect::<String>() {
            rows if rows.is_empty() || array.varies => format!("{start} *{} {}", self.restrict(), array.name),
            rows if self.kernel.is_header => format!("{start} (*__restrict {}){rows}", array.name),
            rows => format!("{start} {}[restrict]{rows}", array.name),
        }
    }

    fn main(&self, statements: Vec<Statement>) -> String {
        let (kernel, outer) = (self.kernel, self.outer);
        let mut parameters = Vec::from_iter(kernel.batch.as_ref().map(|batch| format!("size_t {}", batch.count)));
        let restrict = kernel.batch.as_ref().map_or(String::new(), |_| format!("{} ", self.restrict()));
        let input = |(index, name): (usize, &String)| {
            if kernel.input_varies(index) {
                format!("const {outer} *{restrict}{name}")
            } else {
                format!("{outer} {name}")
            }
        };
        parameters.extend(kernel.inputs.iter().enumerate().map(input));
        parameters.extend(kernel.array_parameters().map(|array| self.array(array)));
        if kernel.result().is_none() {
            parameters.extend(kernel.outputs.iter().map(|name| format!("{outer} *{restrict}{name}")));
        }
        parameters.extend(parameters.is_empty().then(|| "void".into()));
        let start = format!(
            "{}{} {}(",
            if kernel.is_header { "static inline " } else { "" },
            kernel.result().map_or("void", |_| outer),
            kernel.name
        );
        let mut out = listed(&start, &parameters, ")", "") + &self.opening();
        out.extend(
            kernel.array_for(Purpose::Work).map(|work| format!("    {outer} {}[{}];\n", work.name, work.length())),
        );
        out.extend(kernel.unused_parameters().iter().map(|name| format!("    (void){name};\n")));
        out.push_str(&self.body(statements));
        out.extend(kernel.result().map(|name| format!("    return {name};\n")));
        out + if kernel.batch.is_some() { "    }\n}\n" } else { "}\n" }
    }

    fn body(&self, statements: Vec<Statement>) -> String {
        let (mut out, mut indent) = (String::new(), 4);
        for statement in statements {
            let line = match statement {
                Statement::Declare { name, value, .. } => format!("{} {name} = {value};", self.inner),
                Statement::Loop(Batch { count, index, .. }) => {
                    // A function of the user's may not be safe to call out of order.
                    out.extend(self.kernel.callees.is_empty().then_some("#pragma omp simd\n"));
                    out.push_str(&format!("    for (size_t {index} = 0; {index} < {count}; {index}++) {{\n"));
                    indent += 4;
                    continue;
                }
                Statement::Test { name, value } => format!("int {name} = {value};"),
                Statement::Branch { .. } => unreachable!("every choice is an expression"),
                Statement::Assign { place, value } => format!("{place} = {value};"),
                Statement::Output { name, value } if self.kernel.result().is_some() => {
                    format!("{} {name} = {value};", self.outer)
                }
                Statement::Output { name, value } => format!("*{name} = {value};"),
                Statement::Part(part) => {
                    let arrays: Vec<&str> = self.kernel.arrays_of(part).map(|array| array.name.as_str()).collect();
                    format!("{}({});", part.name, arrays.join(", "))
                }
            };
            push_line(&mut out, indent, &line, "");
        }
        out
    }

    /// In `body`, `{signed}` and `{unsigned}` stand for the two types.
    fn helper(&self, arity: usize, body: &str) -> Form {
        let inner = self.inner;
        let parameters = if arity == 1 { format!("{inner} a") } else { format!("{inner} a, {inner} b") };
        let body = body.replace("{signed}", self.outer).replace("{unsigned}", inner).replace('\n', "\n    ");
        Form::Helper(format!("static inline {inner} {{name}}({parameters})\n{{\n    {body}\n}}\n"))
    }
}

impl Syntax for C<'_> {
    fn integer(&self, n: i64) -> String {
        format!("{n}{}", if self.kernel.ty == Ty::I32 { "u" } else { "ull" })
    }

    fn float(&self, x: f64) -> String {
        match x {
            _ if x.is_finite() => self.kernel.digits(x) + if self.kernel.ty == Ty::F32 { "f" } else { "" },
            _ if x.is_nan() => "NAN".into(),
            _ => if x > 0.0 { "INFINITY" } else { "-INFINITY" }.into(),
        }
    }

    fn integer_form(&self, op: I) -> Form {
        let last_bit = self.kernel.width() - 1;
        let body = match op {
            I::Neg => return Form::Minus,
            I::Add => return Form::Sum("+"),
            I::Sub => return Form::Sum("-"),
            I::Mul => return Form::Product("*"),
            I::And => return Form::Template("({A} & {B})".into()),
            I::Or => return Form::Template("({A} | {B})".into()),
            I::Xor => return Form::Template("({A} ^ {B})".into()),
            I::Abs => return self.helper(1, "return ({signed})a < 0 ? -a : a;"),
            I::Min => "return ({signed})b < ({signed})a ? b : a;",
            I::Max => "return ({signed})b > ({signed})a ? b : a;",
            I::Shl => &format!("return a << (b & {last_bit});"),
            I::Shr => &format!("return ({{unsigned}})(({{signed}})a >> (b & {last_bit}));"),
            I::Div => "if (b == 0) abort();\nreturn ({signed})b == -1 ? -a : ({unsigned})(({signed})a / ({signed})b);",
            I::Rem => "if (b == 0) abort();\nreturn ({signed})b == -1 ? 0 : ({unsigned})(({signed})a % ({signed})b);",
            I::Pow => {
                "{unsigned} power = 1;\n\
                 for ({unsigned} n = ({signed})b < 0 ? -b : b; n != 0; n >>= 1, a *= a)\n    if (n & 1) power *= a;\n\
                 if (({signed})b >= 0) return power;\n\
                 if (power == 0) abort();\n\
                 return ({unsigned})(1 / ({signed})power);"
            }
            I::Compare(relation) => &format!("return ({{signed}})a {} ({{signed}})b;", relation.symbol()),
        };
        self.helper(2, body)
    }

    fn float_form(&self, op: F) -> Form {
        match op {
            F::Neg => Form::Minus,
            F::Add => Form::Sum("+"),
            F::Sub => Form::Sum("-"),
            F::Mul => Form::Product("*"),
            F::Div => Form::Product("/"),
            F::Compare(relation) => self.helper(2, &format!("return a {} b;", relation.symbol())),
            F::Extreme(extreme, _) => {
                self.helper(2, &format!("return {} ? b : a;", picks_second(extreme, " || {} != {}")))
            }
            F::Sign => self.helper(1, "return a > 0 ? 1 : a < 0 ? -1 : a;"),
            F::Library(function) => Form::Template(match (self.library_name(function), function.arity()) {
                ((name, Some(_)), arity) => format!("dagopt_{name}({})", arguments(arity, "{}")),
                ((name, _), arity) if self.kernel.widens_calls() => {
                    format!("(float){name}({})", arguments(arity, "(double){}"))
                }
                ((name, _), arity) => format!("{name}({})", arguments(arity, "{}")),
            }),
        }
    }

    fn comparison(&self, relation: Relation) -> Form {
        let [a, b] = if self.kernel.ty.is_int() {
            ["{A}", "{B}"].map(|side| format!("({}){side}", self.outer))
        } else {
            ["{(a)}", "{(b)}"].map(String::from)
        };
        Form::Loose(format!("{a} {} {b}", relation.symbol()))
    }

    fn logic(&self) -> [&'static str; 3] {
        if self.avoids_branches() { ["&", "|", "!"] } else { ["&&", "||", "!"] }
    }

    fn choice(&self, is_lazy: bool) -> Option<Form> {
        if self.avoids_branches() && !is_lazy {
            let (real, bits) = (self.inner, if self.kernel.ty == Ty::F32 { "unsigned" } else { "unsigned long long" });
            return Some(Form::Helper(format!(
                "static inline {real} {{name}}(int test, {real} a, {real} b)\n{{\n    \
                 union {{ {real} real; {bits} bits; }} x = {{a}}, y = {{b}};\n    \
                 y.bits ^= (x.bits ^ y.bits) & -({bits})test;\n    return y.real;\n}}\n"
            )));
        }
        Some(Form::Loose("{A} ? {(b)} : {(c)}".into()))
    }

    fn element(&self, array: &Array, subscripts: &[String]) -> String {
        indexed(array, subscripts, self.kernel.batch_of(array))
    }

    fn subscript(&self) -> &str {
        if self.kernel.ty == Ty::I32 { "(int32_t){A}" } else { "(long long){A}" }
    }

    fn inward(&self) -> String {
        if self.kernel.ty.is_int() { format!("({}){{A}}", self.inner) } else { "{a}".into() }
    }

    fn outward(&self) -> String {
        if self.kernel.ty.is_int() { format!("({}){{A}}", self.outer) } else { "{a}".into() }
    }

    fn returned(&self) -> String {
        if self.kernel.ty == Ty::F32 { "(float){a}".into() } else { self.inward() }
    }
}
