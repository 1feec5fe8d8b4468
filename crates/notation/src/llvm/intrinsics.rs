//! Calls of the intrinsics that only compute a value from their arguments.

use dagopt_core::{Head, Op};
use smallvec::SmallVec;

use super::arithmetic::{Arithmetic, read_end, read_flags};
use super::lex::{COMMA, Lexer, Token};
use super::types::{Type, read_argument, read_type};

const PURE: &str = "abs acos asin atan atan2 bitreverse bswap ceil copysign cos cosh ctlz ctpop cttz exp exp10 exp2 fabs \
    floor fma fmuladd fshl fshr ldexp log log10 log2 maximum maximumnum maxnum minimum minimumnum minnum nearbyint pow \
    powi rint round roundeven sin sinh smax smin sqrt tan tanh trunc umax umin";

/// `sqrt` for `llvm.sqrt.f64`.
pub(super) fn stem(name: &str) -> &str {
    name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()).unwrap_or("")
}

/// Passes over the attributes that only promise more about a value, and so may be dropped.
pub(super) fn skip_promises(lexer: &mut Lexer) {
    while matches!(lexer.word(), "noundef" | "nofpclass" | "range") {
        lexer.advance();
        if lexer.token == Token::Mark(b'(') {
            while !lexer.eat(Token::Mark(b')')) && !matches!(lexer.token, Token::Newline | Token::End) {
                lexer.advance();
            }
        }
    }
}

/// Reads from `call` or `tail` to the end of the line. After `None` the lexer is of no further use.
pub(super) fn read<'a>(lexer: &mut Lexer<'a>) -> Option<Arithmetic<'a>> {
    lexer.eat_word("tail");
    let flags = (lexer.word() == "call").then(|| read_flags(lexer, true))?;
    skip_promises(lexer);
    let (result, callee) = (read_type(lexer)?, lexer.name());
    let is_pure = lexer.eat(Token::Sigil(b'@')) && PURE.split(' ').any(|name| name == stem(callee));
    let mut arguments = SmallVec::<[(Type, _); 3]>::new();
    while is_pure && lexer.eat(if arguments.is_empty() { Token::Mark(b'(') } else { COMMA }) {
        let of = read_type(lexer)?;
        skip_promises(lexer);
        arguments.push((of, read_argument(lexer, of).ok()??));
    }
    if arguments.first()?.0 != result || !lexer.eat(Token::Mark(b')')) {
        return None;
    }
    lexer.eat(Token::Sigil(b'#'));
    let (head, location) = (Head { flags, ..Head::new(Op::PureCall, result.ty) }, read_end(lexer).ok()??);
    Some(Arithmetic { head, lanes: result.lanes, callee, arguments, location })
}
