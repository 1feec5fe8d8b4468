//! The results of a block as nodes of one DAG over its inputs, to which others can be added.

use dagopt_core::{
    Arith, Diagnostic, Dialect, Error, Flags, Formulas, Head, Mark, Names, Node, Notation, Number, Op, ParseOptions,
    Place, Placed, Program, Scalars, Ty, Var,
};

use crate::dag::{Dag, NodeId, Operands};
use crate::say;

#[derive(Clone)]
pub(crate) struct Equations {
    pub dag: Dag,
    pub inputs: Vec<Placed<NodeId>>,
    pub results: Vec<Placed<NodeId>>,
    /// The names of the functions that are called.
    functions: Names,
}

impl Equations {
    pub fn of(program: &Program, dialect: Dialect) -> Result<Equations, Error> {
        if program.notation != Notation::Tac || program.arith != Arith::Real {
            return Err(Error::new(say::needs_real_tac()));
        }
        let Scalars { formulas, same_as, inputs, mut results, .. } = Scalars::of(program).map_err(|obstacle| {
            let cause = say::needs_plain_block();
            Error::in_source(vec![Diagnostic::at(obstacle.span, cause)], &program.source)
        })?;
        let (mut dag, mut functions) = (Dag::new(dialect, false, formulas.nodes.len()), Names::default());
        let (mut ids, mut input_count) = (Vec::<NodeId>::new(), 0);
        for (index, node) in formulas.nodes.iter().enumerate() {
            let operands: Operands = node.operands().into_iter().map(|operand| ids[operand]).collect();
            let flags = match formulas.marks[index] {
                Mark { is_kept: true, .. } => Flags::KEEP,
                Mark { is_fragile: true, is_grouped: true, .. } => Flags(Flags::FRAGILE.0 | Flags::GROUPED.0),
                Mark { is_fragile: true, .. } => Flags::FRAGILE,
                _ => Flags::NONE,
            };
            let head = |op| Head { flags, ..Head::new(op, Ty::REAL) };
            ids.push(match node {
                _ if same_as[index] != index => ids[same_as[index]],
                Node::Constant(number) => dag.constant(Ty::REAL, number.value.clone()),
                Node::Variable(_) | Node::Load(..) => {
                    input_count += 1;
                    dag.append(Head::new(Op::Input, Ty::REAL).with_aux(input_count - 1), &[])
                }
                Node::Call(name, _) => dag.insert(head(Op::PureCall).with_aux(functions.intern(name)), &operands),
                _ => node.arithmetic().map_or(NodeId::NONE, |op| dag.insert(head(op), &operands)),
            });
        }
        results.extend(formulas.returned.map(|value| Placed { place: "result".into(), value }));
        let in_dag = |Placed { place, value }: Placed| Placed { place, value: ids[value] };
        let [inputs, results] = [inputs, results].map(|all| all.into_iter().map(in_dag).collect());
        Ok(Equations { dag, inputs, results, functions })
    }

    pub fn add_input(&mut self, place: Place) -> NodeId {
        let value = self.dag.append(Head::new(Op::Input, Ty::REAL).with_aux(self.inputs.len() as u32), &[]);
        self.inputs.push(Placed { place, value });
        value
    }

    /// An input stays one even if no result needs it.
    fn formulas(&self) -> Formulas {
        let (dag, mut formulas) = (&self.dag, Formulas::default());
        let uses = dag.count_uses(self.results.iter().chain(&self.inputs).map(|placed| placed.value));
        let indices = |formulas: &mut Formulas, place: &Place| -> Vec<usize> {
            place.indices.iter().map(|&index| formulas.push(Node::Constant(index.into()))).collect()
        };
        let mut places = vec![0; dag.len()];
        for id in dag.ids().filter(|id| uses[id.index()] > 0) {
            let head = dag.head(id);
            let operands: Vec<usize> = dag.operands(id).iter().map(|operand| places[operand.index()]).collect();
            let node = match (head.op, dag.value(id)) {
                (_, Some(value)) => Node::Constant(Number { ty: Ty::REAL, value: value.clone() }),
                (Op::Input, _) => match &self.inputs[head.aux as usize].place {
                    place if place.indices.is_empty() => Node::Variable(place.name.clone()),
                    place => Node::Load(place.name.clone(), indices(&mut formulas, place)),
                },
                (Op::PureCall, _) => Node::Call(self.functions.text(head.aux).into(), operands),
                (op, _) => Node::applying(op, &operands).expect("it is arithmetic"),
            };
            places[id.index()] = formulas
                .push_marked(node, Mark { is_kept: head.is_kept(), is_grouped: head.is_grouped(), ..Mark::default() });
        }
        for Placed { place, value } in &self.results {
            let (name, value) = (place.name.clone(), places[value.index()]);
            let node = match indices(&mut formulas, place) {
                indices if indices.is_empty() => Node::Assign(name, value),
                indices => Node::Store(name, indices, value),
            };
            formulas.push(node);
        }
        formulas
    }

    /// `original` gives the ranges of the inputs.
    pub fn program(&self, original: &Program) -> Result<Program, Error> {
        let frame = &original.functions[0].frame;
        let scalars = self.results.iter().filter(|result| result.place.indices.is_empty());
        let mut options = ParseOptions::default().pure(["*"]).live(scalars.map(|result| &result.place.name));
        for name in self.inputs.iter().map(|input| &input.place.name) {
            if let Some(range) = frame.names.find(name).and_then(|var| frame.ranges.get(&Var(var))) {
                options = options.range(name, range.low..=range.high);
            }
        }
        Ok(Program { dialect: original.dialect, ..self.formulas().program(&options)? })
    }
}
