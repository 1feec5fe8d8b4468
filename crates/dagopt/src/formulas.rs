//! A block as one DAG with named inputs and results, and back.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dag::{Dag, NodeId, Operands};
use crate::error::{Diagnostic, shorten};
use crate::ir::{Function, Head, Instr, Op, Operand, Role, Var, translate};
use crate::number::Ty;
use crate::{Arith, Builder, Error, Notation, ParseOptions, Program};

/// A variable, or an element at constant indices.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub name: String,
    pub indices: Vec<i64>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)?;
        self.indices.iter().try_for_each(|index| write!(out, "[{index}]"))
    }
}

impl Place {
    pub fn derivative(&self, by: &[&Place]) -> Place {
        let (order, names) = (
            if by.len() > 1 { by.len().to_string() } else { String::new() },
            by.iter().map(|input| format!("_d{}", input.name)),
        );
        let indices = self.indices.iter().chain(by.iter().flat_map(|input| &input.indices)).copied().collect();
        Place { name: format!("d{order}{}{}", self.name, names.collect::<String>()).replace('\'', "_prime"), indices }
    }
}

#[derive(Clone)]
pub(crate) struct Formulas {
    pub dag: Dag,
    pub inputs: Vec<(Place, NodeId)>,
    pub results: Vec<(Place, NodeId)>,
    /// How many of the results are no derivatives.
    written: usize,
}

struct Recorder<'a> {
    function: &'a Function,
    formulas: Formulas,
    variables: Vec<Option<NodeId>>,
    elements: FxHashMap<Place, NodeId>,
}

impl Formulas {
    pub fn of(program: &Program) -> Result<Formulas, Error> {
        if program.notation != Notation::Tac || program.arith != Arith::Real {
            return Err(Error::new("this needs three-address code under `--arith real`"));
        }
        let function = &*translate(&program.functions[0]);
        let formulas = Formulas {
            dag: Dag::new(program.dialect, false, function.code.len()),
            inputs: Vec::new(),
            results: Vec::new(),
            written: 0,
        };
        let mut recorder = Recorder {
            function,
            formulas,
            variables: vec![None; function.variable_count()],
            elements: FxHashMap::default(),
        };
        let (mut stored, mut returned) = (Vec::new(), None);
        for instr in &function.code {
            if matches!(instr.head.op, Op::Return | Op::Halt) {
                returned = function.operands(instr).first().map(|&value| recorder.node(value));
                break;
            }
            recorder.record(instr, &mut stored).ok_or_else(|| {
                let fault = Diagnostic::at(
                    function.span(instr),
                    "this needs one block of arithmetic, with constant indices and no side effects",
                );
                Error::in_source(vec![fault], &program.source)
            })?;
        }
        let scalar = |name: &str| Place { name: name.into(), indices: Vec::new() };
        let mut results: Vec<_> = function
            .frame
            .interface
            .outputs
            .iter()
            .map(|&var| (scalar(function.name(var)), recorder.node(var.into())))
            .collect();
        let mut is_listed = FxHashSet::default();
        results.extend(
            stored
                .into_iter()
                .filter(|place| is_listed.insert(place.clone()))
                .map(|place| (place.clone(), recorder.elements[&place])),
        );
        results.extend(returned.map(|value| (scalar("result"), value)));
        Ok(Formulas { written: results.len(), results, ..recorder.formulas })
    }

    /// `original` gives the ranges of the inputs, and the names of the functions.
    pub fn program(&self, original: &Program) -> Result<Program, Error> {
        let (dag, function) = (&self.dag, &original.functions[0]);
        let mut names = FxHashSet::default();
        let inputs: FxHashSet<&String> = self.inputs.iter().map(|input| &input.0.name).collect();
        let is_taken = |&(index, (place, _)): &(usize, &(Place, NodeId))| {
            !names.insert(place.clone()) || index >= self.written && inputs.contains(&place.name)
        };
        if let Some((_, (place, _))) = self.results.iter().enumerate().find(is_taken) {
            return Err(Error::new(format!(
                "a derivative would be called `{}`, but that name is taken",
                shorten(&place.name)
            )));
        }
        let scalars = self.results.iter().filter(|result| result.0.indices.is_empty()).map(|result| &result.0.name);
        let ranged = self.inputs.iter().filter_map(|(place, _)| {
            Some((&place.name, function.frame.ranges.get(&Var(function.frame.names.find(&place.name)?))?))
        });
        let options = ranged.fold(ParseOptions::default().pure(["*"]).live(scalars), |options, (name, range)| {
            options.range(name, range.low..=range.high)
        });
        let (mut builder, uses) =
            (Builder::new(&options), dag.count_uses(self.results.iter().chain(&self.inputs).map(|result| result.1)));
        let indices = |builder: &mut Builder, place: &Place| {
            place.indices.iter().map(|&index| builder.integer(index)).collect::<Vec<_>>()
        };
        let mut values = vec![None; dag.len()];
        for node in dag.ids().filter(|node| uses[node.index()] > 0) {
            let (head, operands) = (
                dag.head(node),
                dag.operands(node).iter().filter_map(|operand| values[operand.index()]).collect::<Vec<_>>(),
            );
            values[node.index()] = Some(match (head.op, dag.value(node)) {
                (_, Some(value)) => builder.number(value.clone()),
                (Op::Input, _) => {
                    let place = &self.inputs[head.aux as usize].0;
                    let indices = indices(&mut builder, place);
                    if indices.is_empty() { builder.variable(&place.name) } else { builder.load(&place.name, &indices) }
                }
                (Op::PureCall, _) => builder.call(function.symbol(head.aux), &operands),
                _ => builder.compute(head, &operands),
            });
        }
        for (place, node) in &self.results {
            let (indices, value) = (indices(&mut builder, place), values[node.index()].expect("a result is in use"));
            if indices.is_empty() {
                builder.assign(&place.name, value)
            } else {
                builder.store(&place.name, &indices, value)
            }
        }
        builder.finish()
    }
}

impl Recorder<'_> {
    fn input(&mut self, place: Place) -> NodeId {
        let node =
            self.formulas.dag.append(Head::new(Op::Input, Ty::REAL).with_aux(self.formulas.inputs.len() as u32), &[]);
        self.formulas.inputs.push((place, node));
        node
    }

    fn node(&mut self, operand: Operand) -> NodeId {
        let Some(var) = operand.var() else {
            return self
                .formulas
                .dag
                .constant(Ty::REAL, self.function.value(operand).expect("it is a constant").clone());
        };
        let node = self.variables[var.index()]
            .unwrap_or_else(|| self.input(Place { name: self.function.name(var).into(), indices: Vec::new() }));
        *self.variables[var.index()].insert(node)
    }

    /// `stored` gets the elements that are results. `None` for an instruction that is no formula.
    fn record(&mut self, instr: &Instr, stored: &mut Vec<Place>) -> Option<()> {
        let (function, head) = (self.function, instr.head);
        let array = function.array(instr);
        let mut nodes: Operands = function.operands(instr)[usize::from(array.is_some())..]
            .iter()
            .map(|&operand| self.node(operand))
            .collect();
        let value = (head.op == Op::Store).then(|| nodes.pop()).flatten();
        let place = |dag: &Dag| {
            Some(Place {
                name: function.name(array?).into(),
                indices: nodes.iter().map(|&index| dag.integer(index)).collect::<Option<_>>()?,
            })
        };
        let node = match head.op {
            Op::Label | Op::Nop => return Some(()),
            _ if head.clobbers() => return None,
            Op::Copy => nodes[0],
            Op::Load => {
                let place = place(&self.formulas.dag)?;
                let node = self.elements.get(&place).copied().unwrap_or_else(|| self.input(place.clone()));
                *self.elements.entry(place).or_insert(node)
            }
            Op::Store => {
                let place = place(&self.formulas.dag)?;
                stored.extend((!function.role(array?).is(Role::SCRATCH)).then(|| place.clone()));
                self.elements.insert(place, value?);
                return Some(());
            }
            op if op.is_infix() || matches!(op, Op::Neg | Op::Select | Op::Math(_) | Op::PureCall) => {
                self.formulas.dag.insert(head, &nodes)
            }
            _ => return None,
        };
        instr.dest.some().into_iter().for_each(|dest| self.variables[dest.index()] = Some(node));
        Some(())
    }
}
