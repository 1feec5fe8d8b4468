//! Turns a program back into Bril's records.

use dagopt_core::{Function, Instr, Op, Speller, Ty, Value, literal};

use super::{BASES, CHAR, Definition, GENERIC, Instruction, Literal, OPERATORS, Type, Types};

impl Types {
    fn spell(&self, ty: Ty) -> Option<Type> {
        let base = BASES.iter().find(|base| base.1 == ty).map(|base| Type { base: base.0.into(), pointers: 0 });
        base.or_else(|| self.0.get(ty.list_index()?).cloned())
    }
}

fn constant(ty: Ty, value: &Value) -> Literal {
    match (ty, value) {
        (Ty::BOOL, _) => Literal::Bool(!value.is_zero()),
        (CHAR, Value::Int(code)) => Literal::Char(char::from_u32(*code as u32).unwrap_or_default()),
        _ => Literal::Number(literal::format(ty, value)),
    }
}

fn instruction(speller: &mut Speller, instr: &Instr, types: &Types) -> Instruction {
    let (function, head) = (speller.function, instr.head);
    let dest = instr.dest.some().map(|dest| (speller.operand(dest), types.spell(head.ty)));
    let operands = function.operands(instr);
    if let Some(value) = operands.first().and_then(|&first| function.value(first)) {
        return Instruction {
            op: "const".into(),
            dest,
            value: Some(constant(head.ty, value)),
            ..Instruction::default()
        };
    }
    let typed =
        OPERATORS.iter().find(|&&(_, op, ty, _)| op == head.op && (ty == head.operand_ty() || op == Op::ToChar));
    let name = typed.map(|row| row.0).or_else(|| GENERIC.iter().find(|row| row.1 == head.op).map(|row| row.0));
    let op = match head.op {
        Op::Label => "",
        Op::If(_) => "br",
        _ => name.expect("algebra uses only the operators of the dialect"),
    };
    let symbol = Vec::from_iter(head.op.has_symbol().then(|| function.symbol(head.aux).to_owned()));
    let (funcs, labels) = if head.op == Op::Call { (symbol, Vec::new()) } else { (Vec::new(), symbol) };
    let args = operands.iter().map(|&operand| speller.operand(operand)).collect();
    Instruction { op: op.into(), dest, args, funcs, labels, ..Instruction::default() }
}

pub(super) fn raise(functions: &[Function], types: &Types) -> Vec<Definition> {
    let definition = |function: &Function| {
        let (frame, mut speller) = (&function.frame, Speller::new(function));
        let mut body: Vec<Instruction> = Vec::new();
        let mut is_defined = vec![false; function.variable_count()];
        let definitions = function.code.iter().filter_map(|instr| instr.dest.some());
        definitions.chain(frame.parameters.iter().copied()).for_each(|var| is_defined[var.index()] = true);
        for instr in &function.code {
            // Code that can never run may read a variable whose definitions have all gone. It still needs a type.
            for var in function.reads(instr).filter(|var| !std::mem::replace(&mut is_defined[var.index()], true)) {
                let (name, ty) = (speller.operand(var), function.type_of(var).and_then(|ty| types.spell(ty)));
                let (dest, args) = (Some((name.clone(), ty)), vec![name]);
                body.push(Instruction { op: "id".into(), dest, args, ..Instruction::default() });
            }
            let raised = instruction(&mut speller, instr, types);
            // Every `if` is followed by the `goto` that gives its other target.
            match body.last_mut().filter(|last| last.op == "br" && last.labels.len() == 1) {
                Some(branch) => branch.labels.extend(raised.labels),
                None => body.push(raised),
            }
        }
        let parameter = |&var| Some((function.name(var).to_owned(), types.spell(function.type_of(var)?)?));
        let parameters = frame.parameters.iter().filter_map(parameter).collect();
        Definition {
            name: frame.name.clone(),
            parameters,
            returns: frame.returns.and_then(|ty| types.spell(ty)),
            body,
            ..Definition::default()
        }
    };
    functions.iter().map(definition).collect()
}
