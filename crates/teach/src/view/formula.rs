//! Instructions as formulas.

use dagopt_core::{Instr, Op, Operand, Precedence, Printed, Speller};
use rustc_hash::FxHashMap;

/// A longer formula explains nothing.
const LONGEST_FORMULA: usize = 400;

/// A name or a constant. One with a sign is bracketed wherever it is an operand.
pub(crate) fn atom(text: String) -> Printed {
    set_off(Printed::atom(text))
}

/// The same, but in brackets wherever it is an operand, to show where it was put in.
pub(crate) fn set_off(formula: Printed) -> Printed {
    if formula.precedence == Precedence::Atom { formula } else { Printed::new(formula.text, Precedence::Loose) }
}

/// `callee` names the function of a call. `None` for what is no formula, or is too long.
pub(crate) fn applied(op: Op, callee: &str, operands: &[Printed]) -> Option<Printed> {
    use Precedence::{Atom, Loose, Product, Sum};
    let symbol = format!(" {} ", op.symbol());
    let formula = match (op, operands) {
        (Op::Copy, [a]) => return Some(a.clone()),
        (Op::Add | Op::Sub, [a, b]) => a.infix(&symbol, Sum, b),
        (Op::Mul | Op::Div | Op::Rem, [a, b]) => a.infix(&symbol, Product, b),
        (_, [a, b]) if op.is_infix() => a.infix(&symbol, Loose, b),
        (Op::Neg, [a]) => set_off(a.negated()),
        (Op::Select, [c, a, b]) => {
            Printed::new(format!("{} ? {} : {}", c.within(Sum), a.within(Sum), b.within(Sum)), Loose)
        }
        (Op::Load, [array, indices @ ..]) => {
            Printed::new(format!("{}[{}]", array.within(Atom), Printed::list(indices, "][")), Atom)
        }
        (Op::Math(_) | Op::PureCall, _) => Printed::call(callee, operands, ", "),
        _ => return None,
    };
    (formula.text.len() <= LONGEST_FORMULA).then_some(formula)
}

/// The instructions of one statement, as that statement.
pub(super) fn statement(code: &[&Instr], speller: &mut Speller) -> Option<String> {
    let (function, mut computed) = (speller.function, FxHashMap::<Operand, Printed>::default());
    for instr in code {
        let shown = |operand: &Operand| computed.remove(operand).unwrap_or_else(|| atom(speller.operand(*operand)));
        let mut operands: Vec<Printed> = function.operands(instr).iter().map(shown).collect();
        if instr.head.op == Op::Store {
            let value = operands.pop()?;
            return Some(format!("{} = {}", applied(Op::Load, "", &operands)?.text, value.text));
        }
        let formula = match instr.head.op {
            Op::Call | Op::PureCall => applied(Op::PureCall, function.symbol(instr.head.aux), &operands)?,
            Op::Pow => operands[0].infix(" ** ", Precedence::Power, &operands[1]),
            op => applied(op, op.symbol(), &operands)?,
        };
        match function.name(instr.dest.some()?) {
            "" => computed.insert(instr.dest.into(), formula),
            name => return Some(format!("{name} = {}", formula.text)),
        };
    }
    None
}
