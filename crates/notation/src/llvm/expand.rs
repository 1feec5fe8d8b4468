//! Turns a call of an intrinsic into instructions: the arithmetic that it stands for, or else a pure call.

use dagopt_core::{Flags, Function, Head, Op, Operand, Value, Var, power};

use super::FUSED;
use super::arithmetic::CONTRACT;
use super::intrinsics::stem;

/// The highest `llvm.powi` that is multiplied out.
const HIGHEST_POWER: u64 = 64;

/// `temporary` makes a variable. Only the last instruction assigns `dest`.
pub(super) fn call(
    function: &mut Function,
    (head, callee): (Head, &str),
    (dest, statement): (Var, u32),
    operands: &mut [Operand],
    mut temporary: impl FnMut() -> Var,
) {
    let is_fast = head.flags.contains(Flags::FIELD);
    let exponent = operands.last().and_then(|&last| function.value(last)).and_then(Value::to_i64);
    let exponent = exponent.filter(|exponent| is_fast && (2..=HIGHEST_POWER).contains(&exponent.unsigned_abs()));
    let mut push = |function: &mut Function, head: Head, operands: &[Operand]| -> Operand {
        let var = temporary();
        function.push(head, var, operands, statement);
        var.into()
    };
    let plain = |op: Op| Head { op, aux: 0, ..head };
    match (stem(callee), &*operands, exponent) {
        ("fmuladd", &[a, b, c], _) => {
            let kept = Head { flags: Flags(head.flags.0 | Flags::KEEP.0), aux: FUSED, ..head };
            let like = if is_fast && head.flags.contains(CONTRACT) { plain(Op::Add) } else { kept };
            let product = push(function, Head { op: Op::Mul, ..like }, &[a, b]);
            function.push(Head { op: Op::Add, ..like }, dest, &[product, c], statement);
        }
        ("powi", &[base, _], Some(exponent)) => {
            let power = power(&base, exponent.unsigned_abs(), |&a, &b| push(function, plain(Op::Mul), &[a, b]));
            if exponent < 0 {
                let one = function.constant(head.ty, Value::of(head.ty, 1));
                push(function, plain(Op::Div), &[one, power]);
            }
            function.code.last_mut().into_iter().for_each(|last| last.dest = dest);
        }
        (name, ..) => {
            if matches!(name, "smax" | "smin" | "umax" | "umin") {
                operands.sort_unstable_by_key(|&operand| u32::from(operand));
            }
            function.push(head, dest, operands, statement);
        }
    }
}
