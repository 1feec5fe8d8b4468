//! The specification part of a program unit: what each name is.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::DOUBLE;
use super::sentence::{Sentence, Word, bracketed, joined, names, span_of, split, text_at};
use crate::expression::lex;
use crate::library::is_listed;
use crate::syntax::{Declarator, Function, Kind, Storage, Unit, Var, Variable};
use crate::types::{Base, NumberType, Shape, Type};

/// The attributes, which can also be statements of their own.
const ATTRIBUTES: &str = "dimension allocatable intent optional value contiguous save common parameter target pointer \
    volatile asynchronous external protected";
const TYPES: &str = "real integer logical complex character doubleprecision doublecomplex byte type class procedure";
/// The modules of the standard, whose names are all known.
const INTRINSIC_MODULES: &str = "iso_fortran_env iso_c_binding ieee_arithmetic";
/// How many named constants may stand between a kind and its value.
const KIND_DEPTH: usize = 8;

/// A program unit that is being read.
#[derive(Default)]
pub(super) struct Scope {
    pub function: Function,
    pub index: FxHashMap<String, Var>,
    /// The type of an undeclared name, by its first letter.
    pub implicit: FxHashMap<char, Base>,
    /// Whether an undeclared name may belong to a module or to an included file.
    pub has_unknown_names: bool,
    /// The names whose values outlive the call, or that code elsewhere reads.
    pub shared: Vec<String>,
}

/// The type of a kind. Numbers mean bytes, as they do for nearly all compilers.
pub(super) fn real_type(unit: &Unit, function: &Function, kind: &str) -> NumberType {
    let mut written = kind.to_owned();
    let mut is_declared = false;
    for _ in 0..KIND_DEPTH {
        if !written.starts_with(char::is_alphabetic) || written == DOUBLE {
            break;
        }
        let own = function.variables.iter().find(|variable| variable.name == written);
        let variable = own.or(function.outer.get(&written));
        let Some(value) = variable.and_then(|variable| variable.constant) else {
            is_declared = variable.is_some();
            break;
        };
        written = unit.key(unit.source(value)).split_whitespace().collect();
    }
    let meaning = if is_declared { None } else { kind_meaning(&written) };
    // A literal can name its kind only by a word or a number.
    match meaning {
        _ if kind == DOUBLE || lex::word(kind) == kind.len() => {
            NumberType::spelled(kind, meaning.unwrap_or(&format!("kind {kind}")))
        }
        Some("float") => NumberType::spelled("", "float"),
        Some("double") => NumberType::spelled(DOUBLE, "double"),
        _ => NumberType::untracked(),
    }
}

fn kind_meaning(kind: &str) -> Option<&'static str> {
    if let Some(arguments) = kind.strip_prefix("selected_real_kind(") {
        let mut numbers = arguments.strip_suffix(')')?.split(',');
        let digits: u32 = numbers.next()?.trim_start_matches("p=").parse().ok()?;
        let range: i32 = numbers.next().map_or(Ok(0), |range| range.trim_start_matches("r=").parse()).ok()?;
        let fits = |most_digits: u32, most_range: i32| digits <= most_digits && range < most_range;
        return if fits(f32::DIGITS, f32::MAX_10_EXP) {
            Some("float")
        } else if fits(f64::DIGITS, f64::MAX_10_EXP) {
            Some("double")
        } else {
            None
        };
    }
    let example = kind.strip_prefix("kind(").and_then(|rest| rest.strip_suffix(')'));
    let is_number = |text: &str| text.contains(['.', 'e']) && text.parse::<f64>().is_ok();
    match (kind, example) {
        ("" | "4" | "real32" | "c_float", _) => Some("float"),
        (DOUBLE | "8" | "real64" | "c_double", _) => Some("double"),
        ("16" | "real128", _) => Some("long double"),
        (_, Some(example)) if is_number(example) => Some("float"),
        (_, Some(example)) if is_number(&example.replace('d', "e")) => Some("double"),
        _ => None,
    }
}

fn shape(extents: &[Word]) -> Shape {
    let first = |extent: &[Word]| match split(extent, ":")[..] {
        [first, _] if !first.is_empty() => joined(first).parse().ok(),
        _ => Some(1),
    };
    Shape::Array(split(extents, ",").into_iter().map(first).collect())
}

impl Scope {
    /// The variable of this unit with this name, which then hides any of the host's.
    pub fn variable(&mut self, name: &str) -> Var {
        if !self.index.contains_key(name) {
            self.hide(name);
            let var = self.function.add(Variable::new(name, Type::default(), Storage::Local));
            self.index.insert(name.into(), var);
        }
        self.index[name]
    }

    /// A kind that is not known is told from others by its name, which is about to get another meaning.
    fn hide(&mut self, name: &str) {
        if self.function.outer.contains_key(name) || self.function.is_open {
            let meaning = format!("kind {name}");
            let has_kind = |variable: &Variable| variable.ty.base.number().is_some_and(|ty| ty.meaning == meaning);
            if self.function.outer.values().any(has_kind) {
                let hidden = Rc::make_mut(&mut self.function.outer).values_mut().filter(|variable| has_kind(variable));
                hidden.for_each(|variable| variable.ty.base = Base::Other);
            }
        }
    }

    /// The type with which the words begin, and the words after it.
    pub fn base<'w>(&self, unit: &Unit, words: &'w [Word]) -> Option<(Base, &'w [Word])> {
        let length = if text_at(words, 0) == "double" { 2 } else { 1 };
        let (keyword, mut rest) = (joined(words.get(..length)?), &words[length..]);
        let mut kind = String::new();
        if text_at(rest, 0) == "*" && rest.len() > 1 {
            kind = rest[1].text.clone();
            rest = bracketed(&rest[1..]).map_or(&rest[2..], |(_, after)| after);
        } else if let Some((inner, after)) = bracketed(rest) {
            kind = joined(inner).trim_start_matches("kind=").into();
            rest = after;
        }
        let base = match keyword.as_str() {
            "real" => Base::Real(real_type(unit, &self.function, &kind)),
            "doubleprecision" => Base::Real(real_type(unit, &self.function, DOUBLE)),
            "integer" => Base::int(),
            "logical" => Base::Truth,
            // A type that a module gives is not always the one that the file defines under that name.
            "type" | "class" if self.function.outer.contains_key(&kind) => Base::Record(String::new()),
            "type" | "class" => Base::Record(kind),
            _ if is_listed(TYPES, &keyword) => Base::Other,
            _ => return None,
        };
        Some((base, rest))
    }

    /// What a statement is, if it is one of the specification part that is understood.
    pub fn specification(&mut self, unit: &mut Unit, sentence: &Sentence) -> Option<Kind> {
        let rest = sentence.rest();
        match sentence.keyword.as_str() {
            "use" => self.use_module(unit, rest)?,
            "implicit" => self.learn_implicit(unit, rest)?,
            "import" | "intrinsic" | "public" | "private" | "format" | "sequence" => {}
            "data" => self.shared.extend(names(rest).map(String::from)),
            "parameter" => _ = self.entities(unit, bracketed(rest)?.0, None, &[&sentence.words[..1]])?,
            // The names of the blocks stand between slashes.
            "common" | "save" => {
                let lists = split(rest, "/").into_iter().step_by(2).flat_map(|list| split(list, ","));
                for entity in lists.filter(|entity| !entity.is_empty()) {
                    self.entities(unit, split(entity, "::").last()?, None, &[&sentence.words[..1]])?;
                }
                // A bare `save` saves all variables.
                rest.first()?;
            }
            keyword if is_listed(ATTRIBUTES, keyword) => {
                let list = if keyword == "intent" { bracketed(rest)?.1 } else { rest };
                self.entities(unit, split(list, "::").last()?, None, &[&sentence.words[..1]])?;
            }
            keyword if is_listed(TYPES, keyword) => {
                let (base, rest) = self.base(unit, &sentence.words)?;
                let (attributes, list) = match split(rest, "::")[..] {
                    [attributes, list] => (split(attributes, ",")[1..].to_vec(), list),
                    _ => (Vec::new(), rest),
                };
                return Some(Kind::Declaration(self.entities(unit, list, Some(base), &attributes)?));
            }
            _ => return None,
        }
        Some(Kind::Specification)
    }

    fn entities(
        &mut self,
        unit: &mut Unit,
        list: &[Word],
        base: Option<Base>,
        attributes: &[&[Word]],
    ) -> Option<Vec<Declarator>> {
        let mut declarators = Vec::new();
        for entity in split(list, ",") {
            let name = entity.first().filter(|name| name.kind == lex::Kind::Name)?;
            let var = self.variable(&name.text);
            let variable = &mut self.function.variables[var];
            if let Some(base) = &base
                && variable.ty.base == Base::Unknown
            {
                variable.ty.base = base.clone();
            }
            for attribute in attributes {
                apply(attribute, variable)?;
            }
            let mut rest = &entity[1..];
            if let Some((extents, after)) = bracketed(rest) {
                (variable.ty.shape, rest) = (shape(extents), after);
            }
            match text_at(rest, 0) {
                "" => {}
                "=" if attributes.iter().any(|attribute| text_at(attribute, 0) == "parameter") => {
                    variable.constant = unit.parse(span_of(&rest[1..])?);
                }
                "=" | "=>" => self.shared.push(name.text.clone()),
                // It has a length of its own, as in `real x*8`.
                "*" => variable.ty.base = Base::Other,
                _ => return None,
            }
            declarators.push(Declarator { var, span: span_of(entity)?, value: None });
        }
        Some(declarators)
    }

    fn use_module(&mut self, unit: &mut Unit, rest: &[Word]) -> Option<()> {
        let parts = split(split(rest, "::").last()?, ",");
        let is_intrinsic = is_listed(INTRINSIC_MODULES, text_at(parts[0], 0));
        let is_listing = parts.get(1).is_some_and(|first| text_at(first, 0) == "only");
        if !is_intrinsic && !is_listing {
            // Any name of the host may now be one of the module's.
            self.function.outer = Rc::default();
            (self.function.is_open, self.has_unknown_names) = (true, true);
        }
        for item in &parts[1..] {
            let item = split(item, ":").pop()?;
            let name = text_at(item, 0);
            if is_intrinsic && item.len() == 1 || name.is_empty() {
                continue;
            }
            self.hide(name);
            let mut variable = Variable::new(name, Type::default(), Storage::Alias);
            if is_intrinsic {
                variable.constant = unit.parse(item.last()?.span.clone());
            }
            Rc::make_mut(&mut self.function.outer).insert(name.into(), variable);
        }
        Some(())
    }

    fn learn_implicit(&mut self, unit: &Unit, rest: &[Word]) -> Option<()> {
        if text_at(rest, 0) == "none" {
            self.implicit.clear();
            return Some(());
        }
        for rule in split(rest, ",") {
            let open = rule.iter().rposition(|word| word.text == "(")?;
            let (base, _) = self.base(unit, &rule[..open])?;
            for range in split(bracketed(&rule[open..])?.0, ",") {
                let [first, last] = [range.first()?, range.last()?].map(|letter| letter.text.chars().next());
                self.implicit.extend((first?..=last?).map(|letter| (letter, base.clone())));
            }
        }
        Some(())
    }
}

/// `None` for an attribute that is not known.
fn apply(attribute: &[Word], variable: &mut Variable) -> Option<()> {
    match text_at(attribute, 0) {
        "dimension" => {
            if let Some((extents, _)) = bracketed(&attribute[1..]) {
                variable.ty.shape = shape(extents);
            }
        }
        "allocatable" | "intent" | "optional" | "value" | "contiguous" | "public" | "private" | "protected" => {}
        "save" | "common" | "parameter" | "bind" if variable.storage != Storage::Alias => {
            variable.storage = Storage::Static
        }
        "save" | "common" | "parameter" | "bind" | "target" => variable.storage = Storage::Alias,
        "pointer" | "volatile" | "asynchronous" | "external" | "intrinsic" | "pass" | "nopass" => {
            (variable.ty.base, variable.storage) = (Base::Other, Storage::Alias);
        }
        _ => return None,
    }
    Some(())
}
