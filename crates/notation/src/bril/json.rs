//! Bril's JSON form.

use std::collections::BTreeMap;

use dagopt_core::{Diagnostic, Json, Span, json, object};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Definition, Instruction, Literal, Type};
use crate::say;

/// A JSON object whose members are still text, so that each fault has a place.
struct Object<'a> {
    source: &'a str,
    span: Span,
    members: BTreeMap<String, &'a RawValue>,
}

fn span_of(source: &str, part: &str) -> Span {
    let start = part.as_ptr() as usize - source.as_ptr() as usize;
    Span::new(start, start + part.len())
}

/// The fault that reading `part` ran into, at its place in `source`.
fn fault(source: &str, part: &str, error: &serde_json::Error) -> Diagnostic {
    let line_start: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = span_of(source, part).start as usize + line_start + error.column().saturating_sub(1);
    let message = error.to_string();
    Diagnostic::at(Span::new(at, at + 1), say::not_bril_json(message.split(" at line ").next().unwrap_or_default()))
}

/// Reads the member `$key` as `$ty`, if it is there.
macro_rules! member {
    ($object:expr, $key:expr, $ty:ty) => {
        $object
            .members
            .get($key)
            .map(|raw| serde_json::from_str::<$ty>(raw.get()).map_err(|error| fault($object.source, raw.get(), &error)))
            .transpose()?
    };
}

impl<'a> Object<'a> {
    fn new(source: &'a str, part: &'a str) -> Result<Object<'a>, Diagnostic> {
        let members = serde_json::from_str(part).map_err(|error| fault(source, part, &error))?;
        Ok(Object { source, span: span_of(source, part), members })
    }

    fn missing(&self, key: &str) -> Diagnostic {
        Diagnostic::at(self.span, say::missing_member(key))
    }

    fn name(&self, key: &str) -> Result<String, Diagnostic> {
        member!(self, key, String).filter(|name| !name.is_empty()).ok_or_else(|| self.missing(key))
    }

    fn names(&self, key: &str) -> Result<Vec<String>, Diagnostic> {
        Ok(member!(self, key, Vec<String>).unwrap_or_default())
    }

    fn objects(&self, key: &str) -> Result<impl Iterator<Item = Result<Object<'a>, Diagnostic>>, Diagnostic> {
        Ok(member!(self, key, Vec<&'a RawValue>)
            .unwrap_or_default()
            .into_iter()
            .map(|raw| Object::new(self.source, raw.get())))
    }

    fn ty(&self) -> Result<Option<Type>, Diagnostic> {
        let Some(value) = member!(self, "type", Value).filter(|value| !value.is_null()) else { return Ok(None) };
        let layers: Vec<&Value> = std::iter::successors(Some(&value), |value| value.get("ptr")).collect();
        let base = layers.last().and_then(|base| base.as_str()).ok_or_else(|| self.missing("type"))?;
        Ok(Some(Type { base: base.to_owned(), pointers: layers.len() - 1 }))
    }

    fn instruction(&self) -> Result<Instruction, Diagnostic> {
        if self.members.contains_key("label") {
            return Ok(Instruction { labels: vec![self.name("label")?], span: self.span, ..Instruction::default() });
        }
        let value = match member!(self, "value", Value) {
            None => None,
            Some(Value::Bool(value)) => Some(Literal::Bool(value)),
            Some(Value::Number(_)) => Some(Literal::Number(self.members["value"].get().to_owned())),
            Some(other) => Some(Literal::Char(
                other.as_str().and_then(|text| text.parse().ok()).ok_or_else(|| self.missing("value"))?,
            )),
        };
        let dest = if self.members.contains_key("dest") { Some((self.name("dest")?, self.ty()?)) } else { None };
        let (args, funcs, labels) = (self.names("args")?, self.names("funcs")?, self.names("labels")?);
        Ok(Instruction { op: self.name("op")?, dest, args, funcs, labels, value, span: self.span })
    }

    fn definition(&self) -> Result<Definition, Diagnostic> {
        let parameter =
            |object: Object| Ok((object.name("name")?, object.ty()?.ok_or_else(|| object.missing("type"))?));
        Ok(Definition {
            name: self.name("name")?,
            parameters: self.objects("args")?.map(|object| parameter(object?)).collect::<Result<_, _>>()?,
            returns: self.ty()?,
            body: self.objects("instrs")?.map(|object| object?.instruction()).collect::<Result<_, _>>()?,
            span: self.span,
        })
    }
}

pub(super) fn read(source: &str) -> Result<Vec<Definition>, Diagnostic> {
    let program = Object::new(source, source.trim_start_matches('\u{feff}'))?;
    if let Some(imports) = program.members.get("imports").filter(|imports| imports.get().contains('{')) {
        return Err(Diagnostic::at(span_of(source, imports.get()), say::imports_unsupported()));
    }
    program.members.get("functions").ok_or_else(|| program.missing("functions"))?;
    program.objects("functions")?.map(|object| object?.definition()).collect()
}

fn type_value(ty: &Type) -> Json {
    (0..ty.pointers).fold(json!(ty.base), |inner, _| json! { "ptr": inner })
}

fn instruction_value(instruction: &Instruction) -> Json {
    if instruction.op.is_empty() {
        return json! { "label": instruction.labels[0] };
    }
    let mut members = vec![("op", json!(instruction.op))];
    if let Some((dest, ty)) = &instruction.dest {
        members.push(("dest", json!(dest)));
        members.extend(ty.iter().map(|ty| ("type", type_value(ty))));
    }
    let lists = [("funcs", &instruction.funcs), ("args", &instruction.args), ("labels", &instruction.labels)];
    members.extend(lists.into_iter().filter(|list| !list.1.is_empty()).map(|(key, names)| (key, json!(names))));
    let value = instruction.value.as_ref().map(|value| match value {
        Literal::Bool(value) => json!(value),
        Literal::Char(value) => json!(value),
        Literal::Number(text) => json!(text.parse::<Value>().unwrap_or_default()),
    });
    object(members.into_iter().chain(value.map(|value| ("value", value))))
}

/// One instruction a line.
pub(super) fn write(definitions: &[Definition]) -> String {
    let function = |definition: &Definition| {
        let parameters = definition.parameters.iter().map(|(name, ty)| json! { "name": name, "type": type_value(ty) });
        let mut header = vec![("name", json!(definition.name))];
        header.extend((!definition.parameters.is_empty()).then(|| ("args", json!(parameters.collect::<Vec<_>>()))));
        header.extend(definition.returns.iter().map(|ty| ("type", type_value(ty))));
        let body: Vec<String> =
            definition.body.iter().map(|instruction| format!("\n    {}", instruction_value(instruction))).collect();
        let header = object(header).to_string();
        format!("\n  {},\"instrs\":[{}\n  ]}}", &header[..header.len() - 1], body.join(","))
    };
    format!("{{\"functions\":[{}\n]}}\n", definitions.iter().map(function).collect::<Vec<_>>().join(","))
}
