//! Each language's operators, and how tightly they bind.

use dagopt::Binary as B;

use super::{Operator, Unary};
use crate::Language;

/// From the loosest to the tightest. A language has only some of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Sequence,
    Assignment,
    Choice,
    Or,
    And,
    Not,
    /// Python compares after its bitwise operators, and the others before.
    LooseComparison,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

const SYMBOLS: [(&str, B, Level); 16] = [
    ("+", B::Add, Level::Sum),
    ("-", B::Sub, Level::Sum),
    ("*", B::Mul, Level::Product),
    ("/", B::Div, Level::Product),
    ("%", B::Rem, Level::Product),
    ("**", B::Pow, Level::Power),
    ("<", B::Lt, Level::Comparison),
    ("<=", B::Le, Level::Comparison),
    (">", B::Gt, Level::Comparison),
    (">=", B::Ge, Level::Comparison),
    ("==", B::Eq, Level::Equality),
    ("!=", B::Ne, Level::Equality),
    ("&", B::And, Level::BitAnd),
    ("|", B::Or, Level::BitOr),
    ("<<", B::Shl, Level::Shift),
    (">>", B::Shr, Level::Shift),
];

/// `symbol` is in lower case.
pub(super) fn infix(symbol: &str, language: Language) -> Option<(Operator, Level)> {
    use Language::*;
    let common = match (symbol, language) {
        ("&&", C | Cpp | Matlab | Mathematica) | ("and", Python | Cpp) | (".and.", _) => {
            return Some((Operator::And, Level::And));
        }
        ("||", C | Cpp | Matlab | Mathematica) | ("or", Python | Cpp) | (".or.", _) => {
            return Some((Operator::Or, Level::Or));
        }
        (",", C | Cpp) | (";", Mathematica) => return Some((Operator::Sequence, Level::Sequence)),
        ("^", C | Cpp | Python) => return Some((Operator::Plain(B::Xor), Level::BitXor)),
        ("//", Python) => return Some((Operator::FloorDivision, Level::Product)),
        ("@", Python) | ("\\" | ".\\", Matlab) => return Some((Operator::Other, Level::Product)),
        ("is" | "in" | "not", Python) => return Some((Operator::Other, Level::LooseComparison)),
        ("*", Matlab) => return Some((Operator::Matrix(B::Mul), Level::Product)),
        ("/", Matlab) => return Some((Operator::Matrix(B::Div), Level::Product)),
        ("^", Matlab) => return Some((Operator::Matrix(B::Pow), Level::Power)),
        (".*", _) => "*",
        ("./", _) => "/",
        (".^", _) | ("^", Mathematica) => "**",
        (".lt.", _) => "<",
        (".le.", _) => "<=",
        (".gt.", _) => ">",
        (".ge.", _) => ">=",
        (".eq.", _) => "==",
        (".ne.", _) | ("/=", Fortran | FixedFortran) | ("~=", Matlab) => "!=",
        ("**" | "%" | "<<" | ">>", Matlab | Mathematica) | ("&" | "|", Mathematica) => return None,
        ("%" | "<<" | ">>" | "&" | "|" | "!=", Fortran | FixedFortran) => return None,
        _ => symbol,
    };
    let &(_, op, level) = SYMBOLS.iter().find(|known| known.0 == common)?;
    let level = match (level, language) {
        (Level::Equality | Level::Comparison, Python) => Level::LooseComparison,
        (Level::Equality, _) if !language.is_c() => Level::Comparison,
        _ => level,
    };
    Some((Operator::Plain(op), level))
}

/// The operator, and the level of its operand.
pub(super) fn prefix(symbol: &str, language: Language) -> Option<(Unary, Level)> {
    use Language::*;
    let op = match (symbol, language) {
        ("not", Python) | (".not.", _) | ("!", Mathematica) => return Some((Unary::Not, Level::Not)),
        ("-", _) => Unary::Minus,
        ("+", _) => Unary::Plus,
        ("!", C | Cpp | Matlab) | ("~", Matlab) | ("not", Cpp) => Unary::Not,
        ("~", C | Cpp | Python) => Unary::Other,
        ("*", C | Cpp) => Unary::Dereference,
        ("&", C | Cpp) => Unary::Address,
        ("++", _) => Unary::Step(B::Add),
        ("--", _) => Unary::Step(B::Sub),
        _ => return None,
    };
    Some((op, Level::Sign))
}

/// `Some(None)` for a plain assignment.
pub(super) fn assignment(symbol: &str, language: Language) -> Option<Option<Operator>> {
    match symbol {
        "=" => Some(None),
        ":=" => (language == Language::Mathematica).then_some(None),
        _ if language.is_fortran() || infix(symbol, language).is_some() => None,
        _ => infix(symbol.strip_suffix('=')?, language).map(|(op, _)| Some(op)),
    }
}
