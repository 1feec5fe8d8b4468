//! The fields of a request, which is the page's `State` (web/src/types.d.ts).

use std::str::FromStr;

use dagopt::Error;
use serde_json::Value;

pub fn text<'a>(request: &'a Value, key: &str) -> &'a str {
    request[key].as_str().unwrap_or_default()
}

pub fn choice<T: FromStr<Err = Error>>(request: &Value, key: &str) -> Result<T, Error> {
    text(request, key).parse()
}

pub fn names<'a>(request: &'a Value, key: &str) -> impl Iterator<Item = &'a str> {
    request[key].as_array().into_iter().flatten().filter_map(Value::as_str)
}
