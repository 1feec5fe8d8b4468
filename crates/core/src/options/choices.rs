//! The choices that have names, such as those of `--arith`.

use std::fmt;
use std::str::FromStr;

use crate::number::Ty;
use crate::{Error, say};

/// Defines an enum whose values have the names that the command line uses.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident, $what:ident { $($(#[$attribute:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$attribute])* $variant),* }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                match text {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(Error::new(say::unknown_choice(text, say::$what(), [$($text),*].join(", ")))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str(match self { $(Self::$variant => $text),* })
            }
        }
    };
}

named! {
    /// What the operators of three-address code mean.
    Arith, an_arithmetic {
        /// Exact rationals of any size.
        #[default]
        Real = "real",
        /// Wrapping 32-bit integers.
        I32 = "i32",
        /// Wrapping 64-bit integers.
        I64 = "i64",
        /// IEEE 754 single precision, rounded at each step.
        F32 = "f32",
        /// IEEE 754 double precision, rounded at each step.
        F64 = "f64",
    }
}

impl Arith {
    #[doc(hidden)]
    pub fn ty(self) -> Ty {
        match self {
            Arith::Real => Ty::REAL,
            Arith::I32 => Ty::I32,
            Arith::I64 => Ty::I64,
            Arith::F32 => Ty::F32,
            Arith::F64 => Ty::F64,
        }
    }
}

named! {
    /// A notation that dagopt reads.
    Notation, an_input_notation {
        /// Statements, formulas and quadruples.
        #[default]
        Tac = "tac",
        /// Bril's text form.
        Bril = "bril",
        /// Bril's JSON form.
        BrilJson = "bril-json",
        /// LLVM IR as text.
        Llvm = "llvm",
    }
}

named! {
    /// A notation or language that dagopt writes.
    Target, a_target {
        /// The notation of the input.
        #[default]
        Same = "same",
        /// Plain three-address code.
        Tac = "tac",
        /// Quadruples.
        Quad = "quad",
        /// Triples.
        Triple = "triple",
        /// Bril's text form, from Bril.
        Bril = "bril",
        /// Bril's JSON form, from Bril.
        BrilJson = "bril-json",
        /// LLVM IR: the module that was read, or a function made from a block.
        Llvm = "llvm",
        /// A C99 function.
        C = "c",
        /// A Rust function.
        Rust = "rust",
        /// A Python function that works on NumPy arrays.
        Python = "python",
        /// A Fortran 2008 module.
        Fortran = "fortran",
        /// Code for the textbooks' [`RegisterMachine`](super::RegisterMachine).
        Asm = "asm",
        /// A function of MATLAB and Octave that works on arrays.
        Matlab = "matlab",
        /// A function of Mathematica, with exact constants.
        Mathematica = "mathematica",
    }
}

named! {
    /// How hard to optimize. A higher level gives no more operations, but for the tests that it repeats in loops.
    Level, a_level {
        /// Translate only.
        O0 = "0",
        /// The textbook: fold constants, share equal nodes, propagate copies and drop dead code.
        O1 = "1",
        /// Adds the algebra that the arithmetic allows.
        #[default]
        O2 = "2",
        /// Adds search.
        O3 = "3",
    }
}

named! {
    /// Which laws the algebra may use on real numbers, and on LLVM's fast floats.
    Algebra, an_algebra {
        /// Only so far as the result stays as accurate in floating point as the code that was written.
        #[default]
        Stable = "stable",
        /// Every law of a field, for code that runs in exact or modular arithmetic.
        Exact = "exact",
    }
}

named! {
    /// What the optimizer minimizes.
    Objective, a_cost {
        /// The number of operations.
        #[default]
        Operations = "operations",
        /// An estimate of the time that floating-point code takes on a processor with vectors.
        Time = "time",
    }
}

named! {
    /// The type in which generated code computes real numbers.
    Precision, a_precision {
        /// 64 bits.
        #[default]
        Double = "double",
        /// 32 bits.
        Single = "single",
    }
}

named! {
    /// A way to show a DAG or a flow graph.
    GraphFormat, a_graph_format {
        /// A table of value numbers.
        #[default]
        Table = "table",
        /// JSON.
        Json = "json",
        /// Graphviz's DOT.
        Dot = "dot",
        /// A Mermaid flowchart.
        Mermaid = "mermaid",
        /// A picture.
        Svg = "svg",
    }
}

named! {
    /// The look of a picture.
    PictureStyle, a_picture_style {
        /// The operator in the circle, as in the Dragon Book.
        #[default]
        Dragon = "dragon",
        /// The node's number in the circle and the operator under it, as in Chinese textbooks.
        Chinese = "chinese",
    }
}

named! {
    /// The language of an explanation.
    Language, a_language {
        /// English.
        #[default]
        English = "en",
        /// Chinese.
        Chinese = "zh",
    }
}

named! {
    /// A way to give an explanation.
    ExplainFormat, an_explanation_format {
        /// Plain text.
        #[default]
        Text = "text",
        /// One self-contained page.
        Html = "html",
    }
}

named! {
    /// An analysis of a flow graph, as the textbooks do it.
    Analysis, an_analysis {
        /// Live variables.
        #[default]
        Live = "live",
        /// Reaching definitions, and the chains of uses and definitions.
        Reaching = "reaching",
        /// Available expressions.
        Available = "available",
        /// The interference graph, and its colouring with registers.
        Interference = "interference",
        /// Code motion, induction variables and strength reduction.
        Loops = "loops",
    }
}

impl Precision {
    #[doc(hidden)]
    pub fn ty(self) -> Ty {
        if self == Precision::Single { Ty::F32 } else { Ty::F64 }
    }
}

impl Target {
    /// Whether it is a function that computes real numbers in floating point.
    pub fn is_floating_point(self) -> bool {
        matches!(self, Target::C | Target::Rust | Target::Python | Target::Fortran | Target::Matlab | Target::Llvm)
    }
}
