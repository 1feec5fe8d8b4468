//! JSON objects whose members stay in the order in which they are given. Those of `serde_json` are sorted, unless a
//! feature is turned on that would change them for every crate in an embedder's build.

use serde_json::value::RawValue;

pub type Json = Box<RawValue>;

/// An object, or a value of any type that `serde_json` can write.
#[macro_export]
#[doc(hidden)]
macro_rules! json {
    ($($key:literal: $value:expr),+ $(,)?) => {
        $crate::object([$(($key, json!($value))),+])
    };
    ($value:expr) => {
        serde_json::value::to_raw_value(&$value).expect("it is plain data")
    };
}

/// The keys must need no escapes.
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
    let members: Vec<String> = members.into_iter().map(|(key, value)| format!("\"{key}\":{value}")).collect();
    RawValue::from_string(format!("{{{}}}", members.join(","))).expect("it is well formed")
}
