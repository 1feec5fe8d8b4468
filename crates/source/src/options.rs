//! What callers choose.

use std::path::Path;
use std::str::FromStr;

use dagopt::Error;
use wildmatch::WildMatch;

use crate::say;

/// A language of source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// C. Text that is no C is tried as C++.
    C,
    /// C++ and CUDA.
    Cpp,
    /// Fortran in free form. Text that has the margins of fixed form is read as that.
    Fortran,
    /// Fortran in fixed form.
    FixedFortran,
    /// Python.
    Python,
    /// MATLAB and Octave.
    Matlab,
    /// Mathematica, which can be read but not rewritten.
    Mathematica,
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Language, Error> {
        Ok(match name {
            "c" => Language::C,
            "c++" => Language::Cpp,
            "fortran" => Language::Fortran,
            "python" => Language::Python,
            "matlab" => Language::Matlab,
            "mathematica" => Language::Mathematica,
            _ => {
                let choices = ["c", "c++", "fortran", "python", "matlab", "mathematica"].join(", ");
                return Err(Error::new(say::unknown_choice(name, say::a_language(), choices)));
            }
        })
    }
}

impl Language {
    /// The language that a file's extension stands for. A `.h` file may be included from C++, so it is read as that.
    ///
    /// ```
    /// use dagopt_source::Language;
    ///
    /// assert_eq!(Language::of_file("jacobian.F90".as_ref()), Some(Language::Fortran));
    /// ```
    pub fn of_file(path: &Path) -> Option<Language> {
        let extension = path.extension()?.to_str()?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "c" if extension == "c" => Language::C,
            "c" | "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "inl" | "ipp" | "tcc" | "cu" | "cuh" => {
                Language::Cpp
            }
            "f90" | "f95" | "f03" | "f08" | "f18" => Language::Fortran,
            "f" | "for" | "ftn" | "f77" => Language::FixedFortran,
            "py" => Language::Python,
            "m" => Language::Matlab,
            _ => return None,
        })
    }

    /// The same language in the form that a file's extension stands for: Fortran may be in fixed form.
    pub fn in_file(self, path: &Path) -> Language {
        let is_fixed = self == Language::Fortran && Language::of_file(path) == Some(Language::FixedFortran);
        if is_fixed { Language::FixedFortran } else { self }
    }
}

/// How to read source text. In lists of names, `*` and `?` are wildcards.
#[derive(Clone, Debug)]
pub struct SourceOptions {
    pub(crate) language: Language,
    pub(crate) functions: Patterns,
    pub(crate) pure: Patterns,
    pub(crate) real: Patterns,
    pub(crate) defines: Vec<String>,
    pub(crate) may_overlap: bool,
    pub(crate) min_gain: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns(Vec<WildMatch>);

impl Patterns {
    fn new(names: impl IntoIterator<Item = impl AsRef<str>>, language: Language) -> Patterns {
        let pattern =
            if language.rules(b"").lexicon.ignores_case { WildMatch::new_case_insensitive } else { WildMatch::new };
        Patterns(names.into_iter().map(|name| pattern(name.as_ref())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(name))
    }
}

impl SourceOptions {
    /// The [gain](Self::min_gain) that a function must make unless another is set.
    pub const DEFAULT_MIN_GAIN: f64 = 10.0;

    /// Nothing is declared, and every function is taken.
    pub fn new(language: Language) -> SourceOptions {
        let (functions, pure, real, defines) = Default::default();
        SourceOptions {
            language,
            functions,
            pure,
            real,
            defines,
            may_overlap: true,
            min_gain: SourceOptions::DEFAULT_MIN_GAIN,
        }
    }

    /// The functions to rewrite, or the one to translate.
    #[must_use]
    pub fn functions(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { functions: Patterns::new(names, self.language), ..self }
    }

    /// Functions and macros that take numbers, give a real number, and have no side effects.
    #[must_use]
    pub fn pure(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { pure: Patterns::new(names, self.language), ..self }
    }

    /// Variables, arrays, fields, macros and types that the text does not declare, and that are real numbers.
    #[must_use]
    pub fn real(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { real: Patterns::new(names, self.language), ..self }
    }

    /// A macro of C that the text uses but does not define, written as for a compiler: `SQ(x)=((x)*(x))`.
    #[must_use]
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.defines.push(definition.into());
        self
    }

    /// How many percent of its time a function must save to be changed.
    #[must_use]
    pub fn min_gain(self, percent: f64) -> Self {
        Self { min_gain: percent, ..self }
    }

    /// Whether arrays, pointers and references with different names may share memory. By default they may, unless the
    /// language says otherwise.
    #[must_use]
    pub fn may_overlap(self, may_overlap: bool) -> Self {
        Self { may_overlap, ..self }
    }
}
