//! What dagopt tells its users. A message is an identifier with typed fields, and becomes text only when it is shown.

use std::fmt;

use crate::Language;

/// How many characters of a user's text a message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// Defines a function for each message. A row has the identifier, the fields with their kinds, the options that it
/// names, and its English and Chinese. A part in `«»` is left out for a user who lacks an option that it names.
#[macro_export]
#[doc(hidden)]
macro_rules! messages {
    ($(
        $id:ident($($field:ident: $kind:ident),*) $([$($option:ident: $setting:ident $(($value:expr))?),+])?
        $english:literal $chinese:literal;
    )*) => {$(
        pub fn $id($($field: $crate::messages!(type $kind)),*) -> $crate::Message {
            // The compiler checks that each hole names a field.
            const _: fn() = || {
                $(let $field = "";)* $($(let $option = "";)+)?
                let _ = (format_args!($english), format_args!($chinese) $(, $field)*);
            };
            static TEMPLATE: $crate::message::Template = $crate::message::Template {
                id: stringify!($id),
                fields: &[$($(stringify!($option),)+)? $(stringify!($field)),*],
                english: $english,
                chinese: $chinese,
            };
            $crate::Message::new(&TEMPLATE, &mut [
                $($($crate::Field::Setting($crate::Setting::$setting, None$(.or(Some($value.to_string())))?),)+)?
                $($crate::message::$kind($field)),*
            ].into_iter())
        }
    )*};
    (type text) => { impl std::fmt::Display };
    (type quote) => { impl std::fmt::Display };
    (type count) => { impl TryInto<u64> };
    (type real) => { f64 };
    (type message) => { $crate::Message };
}

#[derive(Debug, PartialEq)]
pub struct Template {
    pub id: &'static str,
    pub fields: &'static [&'static str],
    pub english: &'static str,
    pub chinese: &'static str,
}

/// A value in a [`Message`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Field {
    /// A name, or other text that is the same in every language.
    Text(String),
    /// A whole number.
    Count(u64),
    /// A double.
    Real(f64),
    /// A part that is a message itself.
    Message(Message),
    /// An option that the user can set, perhaps with a value for it.
    Setting(Setting, Option<String>),
}

pub fn text(text: impl fmt::Display) -> Field {
    Field::Text(text.to_string())
}

/// A user's text, which may be of any length.
pub fn quote(text: impl fmt::Display) -> Field {
    Field::Text(shorten(&text.to_string()))
}

pub fn count(count: impl TryInto<u64>) -> Field {
    Field::Count(count.try_into().unwrap_or_default())
}

pub fn message(part: Message) -> Field {
    Field::Message(part)
}

pub fn real(x: f64) -> Field {
    Field::Real(x)
}

pub fn shorten(text: &str) -> String {
    text.char_indices()
        .nth(QUOTED_CHARACTERS)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

macro_rules! settings {
    ($($setting:ident $flag:literal)*) => {
        /// What each front end names in its own way: an option, a command, or one of two programs that are compared.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Setting { $(#[doc = concat!("`", $flag, "`")] $setting),* }

        impl Setting {
            /// How the command line spells it.
            pub fn flag(self) -> &'static str {
                match self { $(Setting::$setting => $flag),* }
            }
        }
    };
}

settings! {
    Algebra "--algebra" Arith "--arith" ArrayFirst "--array-first" Arrays "--arrays" Batch "--batch" Dead "--dead"
    Define "--define" Encoding "--encoding" From "--from" Function "--function" Impure "--impure" Live "--live"
    Name "--name" NoOverlap "--no-overlap" Pure "--pure" Range "--range" Real "--real" Sparse "--sparse"
    Split "--split"
    Uniform "--uniform" Dag "dagopt dag" Dot "dagopt dag --to dot" Rewrite "dagopt rewrite"
    Mathematica "dagopt opt --from mathematica --to mathematica"
    First "the first program" Second "the second program"
}

/// How a front end speaks to its user. One made from a [`Language`] names options as the command line does.
#[derive(Clone, Copy, Debug)]
pub struct Voice {
    /// The user's language.
    pub language: Language,
    /// The front end's words for an option, perhaps with a value. `None` if its user cannot set that.
    pub setting: fn(Setting, Option<&str>, Language) -> Option<String>,
}

fn flag(setting: Setting, value: Option<&str>, language: Language) -> String {
    match value {
        None if setting == Setting::First && language == Language::Chinese => "前者".into(),
        None if setting == Setting::Second && language == Language::Chinese => "后者".into(),
        Some(pattern) if pattern.contains('*') => format!("{} '{pattern}'", setting.flag()),
        Some(value) => format!("{} {value}", setting.flag()),
        None => setting.flag().into(),
    }
}

impl From<Language> for Voice {
    fn from(language: Language) -> Voice {
        Voice { language, setting: |setting, value, language| Some(flag(setting, value, language)) }
    }
}

/// Something that dagopt tells its user. Its `Display` is English, with the command's flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    template: &'static Template,
    fields: Box<[Field]>,
}

impl Eq for Message {}

impl Message {
    #[doc(hidden)]
    pub fn new(template: &'static Template, fields: &mut dyn Iterator<Item = Field>) -> Message {
        Message { template, fields: fields.collect() }
    }

    /// What it says, such as `unclosed_bracket`.
    pub fn id(&self) -> &'static str {
        self.template.id
    }

    /// The field with this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.template.fields.iter().position(|&own| own == name).map(|place| &self.fields[place])
    }

    /// Its text. An option that the user lacks, and that cannot be left out, is named as a flag.
    pub fn text(&self, voice: impl Into<Voice>) -> String {
        self.spoken(voice.into()).unwrap_or_else(|text| text)
    }

    /// Its text, which is the error if it names an option that the user lacks.
    pub(crate) fn spoken(&self, voice: Voice) -> Result<String, String> {
        let template = if voice.language == Language::Chinese { self.template.chinese } else { self.template.english };
        let (mut out, mut is_whole) = (String::new(), true);
        // Every second part is optional.
        for (index, part) in template.split(['«', '»']).enumerate() {
            let (start, has_options) = (out.len(), self.fill(part, voice, &mut out));
            if index % 2 == 0 {
                is_whole &= has_options;
            } else if !has_options {
                out.truncate(start);
            }
        }
        if is_whole { Ok(out) } else { Err(out) }
    }

    /// Appends a part of the template, and returns whether the user has all the options in it.
    fn fill(&self, mut part: &str, voice: Voice, out: &mut String) -> bool {
        let mut has_options = true;
        while let Some(at) = part.find(['{', '}']) {
            let (before, brace, rest) = (&part[..at], &part[at..=at], &part[at + 1..]);
            out.push_str(before);
            if let Some(after) = rest.strip_prefix(brace) {
                out.push_str(brace);
                part = after;
                continue;
            }
            let (name, after) = rest.split_once('}').expect("the compiler has checked it");
            let text = match self.field(name).expect("the compiler has checked it") {
                Field::Text(text) => Ok(text.clone()),
                Field::Count(count) => Ok(count.to_string()),
                Field::Real(x) => Ok(format!("{x:?}")),
                Field::Message(message) => message.spoken(voice),
                Field::Setting(setting, value) => {
                    let value = value.as_deref();
                    (voice.setting)(*setting, value, voice.language)
                        .ok_or_else(|| flag(*setting, value, voice.language))
                }
            };
            has_options &= text.is_ok();
            out.push_str(&text.unwrap_or_else(|text| text));
            part = after;
        }
        out.push_str(part);
        has_options
    }

    /// The first names of a list, and how many more there are.
    #[doc(hidden)]
    pub fn listing(names: &[&str], count: usize) -> Message {
        let (listed, more) = (names.join(", "), count - names.len());
        if more == 0 { crate::say::verbatim(listed) } else { crate::say::and_more(listed, more) }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text(Language::English))
    }
}
