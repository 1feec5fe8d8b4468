//! What each language's library calls its mathematical functions and constants.

use crate::Language;
use crate::syntax::Unit;

/// The functions that dagopt knows, under its own names, which are mostly those of C.
const KNOWN: &str = "sqrt cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh \
    asinh acosh atanh erf erfc gamma abs floor ceil sign min max fmin fmax minimum maximum pow fmod";
/// Those that every language has under the same name.
const UNIVERSAL: &str =
    "sqrt hypot exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc";
/// Pure functions of real numbers that dagopt does not look into.
const OTHERS: &str = "copysign fdim fma lgamma round trunc rint remainder aint anint dim modulo mod fix sec csc cot sech csch \
    coth asec acsc acot square reciprocal";
const PYTHON_MODULES: [&str; 7] = ["math", "numpy", "torch", "jax.numpy", "cupy", "scipy.special", "mpmath"];
/// Functions and methods of Python and its array libraries that change none of their arguments.
const PYTHON_READERS: &str = "len range float int tuple list sum isinstance print array asarray stack vstack hstack dstack \
    column_stack concatenate cat tensor zeros ones empty full zeros_like ones_like empty_like full_like where select \
    greater less greater_equal less_equal equal not_equal logical_and logical_or dot broadcast_arrays new_tensor new_zeros \
    new_ones new_full expand expand_as reshape copy astype";
/// Of those, the ones whose value is new memory.
const PYTHON_COPIERS: &str = "float array stack vstack hstack dstack column_stack concatenate cat tensor where select";

fn listed(list: &'static str, name: &str) -> Option<&'static str> {
    list.split_ascii_whitespace().find(|&known| known == name)
}

/// Whether dagopt knows what a function computes.
pub(crate) fn is_known(name: &str) -> bool {
    listed(KNOWN, name).is_some()
}

/// A number that is known exactly.
pub(crate) enum Constant {
    Whole(i64),
    Of(dagopt::Math, &'static Constant),
    Binary(dagopt::Binary, &'static Constant, &'static Constant),
}

/// A function of the language's own.
#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    /// dagopt's name for it; for one that it does not know, the language's.
    pub name: &'static str,
    /// The only type that it takes, if it is not generic.
    pub only: Option<&'static str>,
}

impl Builtin {
    pub fn is_known(self) -> bool {
        is_known(self.name)
    }

    pub fn is_extreme(self) -> bool {
        dagopt::Math::named(self.name).is_some_and(|function| function.extreme().is_some())
    }

    pub fn takes(self, count: usize) -> bool {
        match self.name {
            "min" | "max" => count >= 2,
            "fmin" | "fmax" | "minimum" | "maximum" => count == 2,
            "hypot" | "atan2" | "pow" | "fmod" => count == 2,
            _ => count == 1 || !self.is_known(),
        }
    }
}

impl Unit {
    /// The name of a function or a constant of Python within its numerical library.
    fn in_python_library(&self, path: &str) -> Option<String> {
        let (first, rest) =
            path.split_once('.').map_or((path, String::new()), |(first, rest)| (first, format!(".{rest}")));
        let full = match (self.imports.get(first), self.imports.get("*")) {
            (Some(module), _) => format!("{module}{rest}"),
            (None, _) if first == "np" => format!("numpy{rest}"),
            (None, Some(module)) if rest.is_empty() => format!("{module}.{path}"),
            // A pasted formula comes without its imports.
            (None, None) if rest.is_empty() && self.imports.is_empty() => format!("math.{path}"),
            (None, _) => path.into(),
        };
        let (module, name) = full.rsplit_once('.')?;
        PYTHON_MODULES.contains(&module).then(|| name.to_owned())
    }

    pub fn builtin(&self, path: &str) -> Option<Builtin> {
        if self.defined.contains(path) {
            return None;
        }
        let generic = |name| Builtin { name, only: None };
        let any = |name: &str| listed(KNOWN, name).or_else(|| listed(OTHERS, name));
        match self.language {
            Language::C | Language::Cpp => {
                let plain = path.split('<').next()?;
                let (name, is_generic) = plain.strip_prefix("std::").map_or((plain, false), |name| (name, true));
                let own = |name: &str| match name {
                    "fabs" => Some("abs"),
                    "tgamma" => Some("gamma"),
                    // In C, `abs` takes an integer.
                    "abs" | "min" | "max" if is_generic => any(name),
                    "abs" | "min" | "max" | "minimum" | "maximum" | "gamma" | "sign" => None,
                    _ => listed(KNOWN, name).or_else(|| listed("copysign fdim fma lgamma round trunc rint remainder", name)),
                };
                let double = (self.language == Language::C).then_some("double");
                let suffixed = |suffix, only| Some(Builtin { name: own(name.strip_suffix(suffix)?)?, only: Some(only) });
                own(name).map(|name| Builtin { name, only: double }).or_else(|| suffixed('f', "float")).or_else(|| suffixed('l', "long double"))
            }
            Language::Fortran | Language::FixedFortran => {
                let own = |name: &str| match name {
                    "mod" => Some("fmod"),
                    "sign" => Some("copysign"),
                    "max1" | "min1" => any(&name[..3]),
                    _ => listed(UNIVERSAL, name).or_else(|| listed("abs min max gamma aint anint dim modulo", name)),
                };
                let single = matches!(path, "alog" | "alog10" | "amax1" | "amin1" | "amod").then(|| &path[1..]);
                let direct = if path.ends_with('1') { None } else { own(path) };
                direct.or_else(|| own(single.or(path.strip_prefix('d'))?)).map(generic)
            }
            Language::Python => {
                let name = listed("abs min max", path).map(String::from).or_else(|| self.in_python_library(path))?;
                let name = match name.as_str() {
                    "fabs" | "absolute" => "abs".into(),
                    "power" => "pow".into(),
                    "remainder" if !path.starts_with("math") => "mod".into(),
                    // NumPy's `max` reduces an array.
                    "min" | "max" if path.contains('.') => return None,
                    _ => name.replace("arc", "a"),
                };
                any(&name).map(generic)
            }
            Language::Matlab => match path {
                "power" => Some("pow"),
                "rem" => Some("fmod"),
"min" => Some("fmin"),
"max" => Some("fmax"),
                _ => listed(UNIVERSAL, path).or_else(|| {
                    listed("abs floor ceil sign gamma log2 log1p expm1 mod fix round sec csc cot sech csch coth asec acsc acot", path)
                }),
            }
            .map(generic),
            Language::Mathematica => match path {
                "Ceiling" => Some("ceil"),
                "CubeRoot" => Some("cbrt"),
                "Power" => Some("pow"),
                _ if path.starts_with(char::is_uppercase) => any(&path.replace("Arc", "A").to_ascii_lowercase()),
                _ => None,
            }
            .map(generic),
        }
    }

    /// The value of one of the library's constants.
    pub fn builtin_constant(&self, path: &str) -> Option<&'static Constant> {
        use Constant::{Binary, Of, Whole};
        use dagopt::Binary::{Div, Pow};
        use dagopt::Math::{Acos, Exp, Log, Sqrt};
        const PI: &Constant = &Of(Acos, &Whole(-1));
        let python = if path.contains('.') || !self.imports.is_empty() { self.in_python_library(path) } else { None };
        Some(match (self.language, if self.language == Language::Python { python.as_deref()? } else { path }) {
            (Language::Python | Language::Matlab, "pi")
            | (Language::Mathematica, "Pi")
            | (Language::C | Language::Cpp, "M_PI") => PI,
            (Language::Python, "e") | (Language::Mathematica, "E") | (Language::C | Language::Cpp, "M_E") => {
                &Of(Exp, &Whole(1))
            }
            (Language::Matlab, "eps") | (Language::C | Language::Cpp, "DBL_EPSILON") => {
                &Binary(Pow, &Whole(2), &Whole(-52))
            }

            (Language::C | Language::Cpp, name) => match name {
                "M_PI_2" => &Binary(Div, PI, &Whole(2)),
                "M_PI_4" => &Binary(Div, PI, &Whole(4)),
                "M_1_PI" => &Binary(Div, &Whole(1), PI),
                "M_2_PI" => &Binary(Div, &Whole(2), PI),
                "M_2_SQRTPI" => &Binary(Div, &Whole(2), &Of(Sqrt, PI)),
                "M_SQRT2" => &Of(Sqrt, &Whole(2)),
                "M_SQRT1_2" => &Of(Sqrt, &Binary(Div, &Whole(1), &Whole(2))),
                "M_LN2" => &Of(Log, &Whole(2)),
                "M_LN10" => &Of(Log, &Whole(10)),
                "M_LOG2E" => &Binary(Div, &Whole(1), &Of(Log, &Whole(2))),
                "M_LOG10E" => &Binary(Div, &Whole(1), &Of(Log, &Whole(10))),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Whether a call changes no variable. It must still stay where it is, since it may be random, or print.
    pub fn only_reads(&self, path: &str) -> bool {
        let last = path.rsplit('.').next().unwrap_or(path);
        self.builtin(path).is_some()
            || self.options.pure.contains(path)
            || !self.defined.contains(last)
                && match self.language {
                    Language::Python => listed(PYTHON_READERS, last).is_some(),
                    Language::Fortran | Language::FixedFortran => {
                        listed("real dble int nint merge present size sum", path).is_some()
                    }
                    Language::C | Language::Cpp => listed("assert sizeof data size", last).is_some(),
                    Language::Matlab | Language::Mathematica => {
                        listed("reshape zeros ones size numel sparse", path).is_some()
                    }
                }
    }

    /// Whether a call of Python makes a new array, so that its arguments do not become part of its value.
    pub fn copies(&self, path: &str) -> bool {
        self.builtin(path).is_some()
            || self.only_reads(path)
                && path.rsplit('.').next().is_some_and(|last| listed(PYTHON_COPIERS, last).is_some())
    }
}
