//! The fields of a request, which is the page's `State` (web/src/types.d.ts).

use std::str::FromStr;

use dagopt::Error;
use serde_json::Value;

pub fn text<'a>(request: &'a Value, key: &str) -> &'a str {
    request[key].as_str().unwrap_or_default()
}

pub fn is_ticked(request: &Value, key: &str) -> bool {
    text(request, key) == "yes"
}

/// The names that the user has typed into a field, with commas or spaces between them.
pub fn typed_names<'a>(request: &'a Value, key: &str) -> impl Iterator<Item = &'a str> {
    text(request, key)
        .split(|sign: char| sign.is_whitespace() || ",，、".contains(sign))
        .filter(|name| !name.is_empty())
}

pub fn choice<T: FromStr<Err = Error>>(request: &Value, key: &str) -> Result<T, Error> {
    text(request, key).parse()
}

pub fn names<'a>(request: &'a Value, key: &str) -> impl Iterator<Item = &'a str> {
    request[key].as_array().into_iter().flatten().filter_map(Value::as_str)
}
